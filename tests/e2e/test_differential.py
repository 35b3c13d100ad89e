"""Generated exchanges give the same result directly and through mishap. The seed is the test's parameter."""

import random
import socket
import threading

import pytest
from harness.pki import secure
from harness.wire import PATIENCE, Http1Link, Http2Link

SIZES = [0, 1, 2, 100, 4096, 16383, 16384, 16385, 70_000, 300_000]
FRAMING = {"host", "transfer-encoding", "content-length"}


class Script:
    def __init__(self, rng):
        def headers():
            return [
                (rng.choice(["x-a", "X-A", "x-b", "Link"]), rng.randbytes(rng.choice([1, 5, 900])).hex())
                for _ in range(rng.randrange(5))
            ]

        def pieces():
            return [rng.randbytes(rng.choice(SIZES)) for _ in range(rng.randrange(4))]

        self.method = rng.choice(["GET", "GET", "POST", "PUT", "HEAD", "DELETE"])
        self.request_headers, self.response_headers, self.trailers = headers(), headers(), headers()
        self.upload = pieces() if self.method in ("POST", "PUT") else None
        self.status = rng.choice([200, 200, 200, 404, 500, 204, 304])
        self.download = pieces() if self.method != "HEAD" and self.status not in (204, 304) else None
        self.sized_upload, self.sized_download, self.lockstep = (rng.random() < 0.5 for _ in range(3))
        self.interim = rng.choice([[], [], [103], [102, 103]])
        self.abort = rng.choice([None, None, None, "before the head", "in the body" if self.download else None])
        self.abort_by_reset = rng.random() < 0.5
        self.received = threading.Semaphore(0)

    def serve(self, stream):
        received = self.received
        stream.read()
        for status in self.interim:
            stream.send_response(status)
        if self.abort != "before the head":
            total = sum(map(len, self.download or [])) + bool(self.abort)
            sized = self.sized_download and self.download is not None
            stream.send_response(self.status, self.response_headers + [("Content-Length", str(total))] * sized)
            for piece in self.download or []:
                stream.send(piece)
                if self.lockstep or self.abort:
                    assert received.acquire(timeout=PATIENCE)
            if not self.abort:
                return stream.end(self.trailers if self.download is not None and not sized else [])
        elif self.interim:
            assert received.acquire(timeout=PATIENCE)
        if self.abort_by_reset:
            stream.reset()
        else:
            stream.link.close()

    def call(self, link, target):
        self.received = threading.Semaphore(0)
        length = (
            [("Content-Length", str(sum(map(len, self.upload))))]
            if self.upload is not None and self.sized_upload
            else []
        )
        stream = link.request(target, self.method, self.request_headers + length, keep_open=self.upload is not None)
        if self.upload is not None:
            for piece in self.upload:
                stream.send(piece)
            stream.end()
        if self.abort == "before the head":
            stream.read(lambda got: got.interim == self.interim)
            self.received.release()
        expected = 0
        for piece in self.download or []:
            expected += len(piece)
            stream.read(lambda got: got.headers is not None and len(got.body) >= expected)
            self.received.release()
        return stream.read()


def comparable(message, exact, tls):
    """Between versions of HTTP, names lose their case, and framing and kinds of failure have no exact twin."""

    def fields(pairs):
        return [
            (name if exact else name.lower(), value)
            for name, value in pairs or []
            if name.lower() not in ({"host"} if exact else FRAMING)
        ]

    # Under TLS, Python cannot tell a reset from a close.
    ending = (message.ending, message.code) if exact and not tls else message.ending == "complete"
    return (
        message.method,
        message.target,
        message.status,
        message.interim,
        fields(message.headers),
        message.body,
        fields(message.trailers),
        ending,
    )


@pytest.mark.parametrize("seed", [1, 2])
def test_mishap_is_invisible(chain, pki, seed):
    rng = random.Random(seed)
    scripts = [Script(rng) for _ in range(30)]
    run = chain(lambda stream: scripts[int(stream.got.target[1:])].serve(stream))
    pairing, exact = run.pairing, run.pairing.client_http2 == run.pairing.origin_http2

    def direct():
        sock = socket.create_connection(("127.0.0.1", run.origin.port))
        if pairing.tls:
            with open(pki.ca) as roots:
                sock = secure(sock, "localhost", roots.read(), ["h2" if pairing.origin_http2 else "http/1.1"])
        return (Http2Link if pairing.origin_http2 else Http1Link)(sock, "localhost")

    links = {direct: direct(), run.link: run.link()}
    for number, script in enumerate(scripts):
        results = []
        for connect, link in list(links.items()):
            response = script.call(link, f"/{number}")
            results.append([comparable(message, exact, pairing.tls) for message in (run.origin.requests[-1], response)])
            if script.abort:
                link.close()
                links[connect] = connect()
        assert results[0] == results[1], f"exchange {number}"
    links[direct].close()
    assert len(run.origin.requests) == 2 * len(scripts) and run.proxy.counts() == [(len(scripts), 0)]
