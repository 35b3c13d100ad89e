"""Every fault, in every pairing of protocols."""

import gzip
import json
import socket
import threading
import time
import zlib

import brotli
import pytest
import zstandard
from harness.origin import hello
from harness.tcp import is_silent
from harness.wire import PATIENCE

BODY = bytes(range(256)) * 40
EVENTS = [b"data: %d\n\n" % number for number in range(6)]
SSE = [("Content-Type", "text/event-stream")]


def sized(stream):
    stream.respond(BODY, headers=[("X-Real", "yes")])


def streamed(pieces, headers=()):
    def handler(stream):
        stream.send_response(200, headers)
        for piece in pieces:
            stream.send(piece)
        stream.end()

    return handler


unsized = streamed([BODY[:100], BODY[100:]], [("X-Real", "yes")])
both_framings = pytest.mark.parametrize("handler", [sized, unsized], ids=["sized", "unsized"])


def test_status_answers_without_the_origin(chain):
    run = chain(hello, {"when": {"first": 2}, "fault": {"http_status": 429, "response_headers": {"Retry-After": 7}}})
    link = run.link()
    first, second = link.fetch(), link.fetch(method="POST", body=b"x" * 300_000)
    assert run.origin.connections == 0
    assert (first.status, second.status, first.header("retry-after")) == (429, 429, "7")
    assert json.loads(first.body)["error"]["message"] == "Too Many Requests"
    assert link.fetch().body == b"hello"
    assert run.proxy.counts() == [(3, 2)]


def test_status_to_head_has_no_body(chain):
    link = chain(hello, {"fault": {"response_body": "written"}}).link()
    head = link.fetch(method="HEAD")
    assert (head.status, head.header("content-length"), head.body, head.ending) == (200, "7", b"", "complete")
    assert link.fetch().body == b"written"


def test_timeout(chain):
    run = chain(hello, {"fault": {"timeout": "200ms"}})
    start = time.monotonic()
    got = run.fetch()
    assert time.monotonic() - start >= 0.2
    assert (got.status, got.ending, run.origin.connections) == (None, run.pairing.cut_ending, 0)
    assert run.proxy.results() == ["Timed out: no answer for 200 ms"]


def test_reset_on_a_reused_connection(chain):
    run = chain(hello, {"when": {"nth": 2}, "fault": "reset"})
    link = run.link()
    assert link.fetch().body == b"hello"
    got = link.fetch()
    # Python reports a reset under TLS as an early end; the real clients' tests tell them apart.
    assert got.status is None and got.ending in ({"reset", "closed"} if run.pairing.tls else {"reset"})
    assert len(run.origin.requests) == 1


@both_framings
@pytest.mark.parametrize("portion, kept", [("50%", 5120), ("4KiB", 4096), ("0%", 0)])
def test_drop(chain, handler, portion, kept):
    run = chain(handler, {"fault": {"drop": portion}})
    got = run.fetch()
    assert (got.status, got.header("x-real"), got.body, got.ending) == (200, "yes", BODY[:kept], run.pairing.cut_ending)
    assert run.proxy.counts() == [(1, 1)]


@both_framings
def test_trickle(chain, handler):
    run = chain(handler, {"fault": {"trickle": "40KiB/s"}})
    start = time.monotonic()
    got = run.fetch()
    assert time.monotonic() - start >= 0.22
    assert (got.body, got.ending) == (BODY, "complete")
    assert got.header("connection") == (None if run.pairing.client_http2 else "close")
    assert run.proxy.counts() == [(1, 1)]


def test_delay_comes_before_the_origin(chain):
    arrivals = []
    run = chain(lambda stream: (arrivals.append(time.monotonic()), hello(stream)), {"fault": {"delay": "150ms..200ms"}})
    start = time.monotonic()
    assert run.fetch(method="POST", body=BODY).body == b"hello"
    assert arrivals[0] - start >= 0.15
    assert run.origin.requests[0].body == BODY


@both_framings
def test_truncate(chain, handler):
    link = chain(handler, {"when": {"first": 1}, "fault": "truncate"}).link()
    got = link.fetch()
    assert (got.body, got.header("content-length"), got.ending) == (BODY[:5120], "5120", "complete")
    assert link.fetch().body == BODY


def test_stale(chain):
    versions = iter(range(10))
    run = chain(lambda stream: stream.respond(b"v%d" % next(versions)), {"fault": "stale"})
    link = run.link()
    assert [link.fetch(target).body for target in ("/a", "/a", "/b", "/a", "/b")] == [b"v0", b"v0", b"v1", b"v0", b"v1"]
    assert run.proxy.counts() == [(5, 3)]


@pytest.mark.parametrize("fault", [{"http_status": 504}, {"timeout": "10ms"}, {"reset": True}], ids=str)
def test_after_origin(chain, fault):
    run = chain(hello, {"fault": fault | {"after_origin": True}})
    got = run.fetch(method="POST", body=b"order")
    assert got.status == fault.get("http_status") and b"hello" not in got.body
    assert [request.body for request in run.origin.requests] == [b"order"]
    assert run.proxy.results()[0].startswith("The origin answered 200. ")


def test_response_patch(chain):
    document = gzip.compress(
        b'{"total": 12, "id": 123456789012345678901234.10, "items": [1], "meta": {"a": 1, "b": 2}}'
    )
    patch = {"total": -1, "items": None, "meta": {"b": "two"}}
    got = chain(streamed([document], [("Content-Encoding", "gzip")]), {"fault": {"response_patch": patch}}).fetch()
    assert gzip.decompress(got.body) == b'{"total":-1,"id":123456789012345678901234.10,"meta":{"a":1,"b":"two"}}'


@pytest.mark.parametrize("cut", ["abrupt", "clean"])
def test_cutoff_counts_whole_events(chain, cut):
    kept = b": hello\n\nevent: a\ndata: 1\ndata: 2\n\ndata: 3\n\n"
    run = chain(
        streamed([kept[:20], kept[20:] + b"data: 4\n\n"], SSE), {"fault": {"stream_cutoff_tokens": 2, "cut": cut}}
    )
    got = run.fetch()
    assert (got.body, got.ending) == (kept, "complete" if cut == "clean" else run.pairing.cut_ending)
    assert run.proxy.counts() == [(1, 1)]


@pytest.mark.parametrize("after, kept", [(2, EVENTS[0] + EVENTS[1]), ("4B", b"data")])
def test_stall_stays_open_and_silent(chain, after, kept):
    run = chain(
        streamed(EVENTS, SSE), {"match": {"path": "/stall"}, "fault": {"stall_after": after}}, flags=["--verbose"]
    )
    stream = run.link().request("/stall")
    run.proxy.wait_for_log("Stalled after")
    stream.read(lambda got: got.body == kept)
    assert run.fetch("/other").body == b"".join(EVENTS)
    assert stream.link.is_quiet(stream) and (stream.got.body, stream.got.ending) == (kept, None)


@pytest.mark.parametrize(
    "experiment, events",
    [
        ({"fault": "reset", "probability": 0}, 6),
        ({"fault": {"trickle": "1KiB/s"}}, 6),
        ({"fault": {"stream_cutoff_tokens": 3}}, 3),
    ],
    ids=["no fault", "trickle", "cut"],
)
def test_each_event_arrives_before_the_next_is_sent(chain, experiment, events):
    seen = threading.Semaphore(0)

    def in_lockstep():
        for event in EVENTS:
            seen.acquire(timeout=PATIENCE)
            yield event

    stream = chain(streamed(in_lockstep(), SSE), experiment).link().request()
    assert stream.read_head().status == 200
    for count in range(1, events + 1):
        seen.release()
        assert stream.read(lambda got: got.body.count(b"\n\n") == count).body == b"".join(EVENTS[:count])
    assert (stream.read().ending == "complete") == (events == 6)


def raw_deflate(data):
    return zlib.compress(data, wbits=-15)


CODINGS = {
    "gzip": ("gzip", gzip.compress, gzip.decompress),
    "deflate": ("deflate", zlib.compress, zlib.decompress),
    "raw deflate": ("deflate", raw_deflate, zlib.decompress),
    "br": ("br", brotli.compress, brotli.decompress),
    "zstd": ("zstd", zstandard.compress, lambda data: zstandard.decompress(data, 1 << 20)),
    "two": (
        "gzip, br",
        lambda data: brotli.compress(gzip.compress(data)),
        lambda data: gzip.decompress(brotli.decompress(data)),
    ),
}


@pytest.mark.parametrize("coding", CODINGS)
@pytest.mark.parametrize(
    "fault", [{"truncate": "50%"}, {"stream_cutoff_tokens": 3, "cut": "clean"}], ids=["truncate", "cutoff"]
)
def test_compressed_bodies_stay_validly_encoded(origin, proxy, coding, fault):
    name, encode, decode = CODINGS[coding]
    server = origin(lambda stream: stream.respond(encode(b"".join(EVENTS)), headers=[*SSE, ("Content-Encoding", name)]))
    got = proxy({"fault": fault}).link(server.url).fetch()
    assert (got.header("content-encoding"), decode(got.body), got.ending) == (name, b"".join(EVENTS[:3]), "complete")


def test_abrupt_cutoff_of_a_compressed_stream_delivers_its_events(origin, proxy):
    server = origin(streamed([gzip.compress(b"".join(EVENTS))], [*SSE, ("Content-Encoding", "gzip")]))
    got = proxy({"fault": {"stream_cutoff_tokens": 2}}).link(server.url).fetch()
    assert (zlib.decompressobj(31).decompress(got.body), got.ending) == (b"".join(EVENTS[:2]), "closed")


def test_trickle_is_even(origin, proxy):
    """No part arrives sooner than the rate allows, and the first long before the last."""
    link = proxy({"fault": {"trickle": "20KiB/s"}}).link(origin(sized).url)
    start, stream, arrivals = time.monotonic(), link.request(), []
    stream.read(lambda got: arrivals.append((len(got.body), time.monotonic() - start)))
    assert all(size <= (elapsed + 0.02) * 20480 for size, elapsed in arrivals)
    assert any(0 < size < len(BODY) for size, _ in arrivals)


FAULTS = [
    {"timeout": "1h"},
    {"delay": "1h"},
    {"delay": "1h", "http_status": 500},
    {"reset": True, "after_origin": True},
    {"trickle": "1B/s"},
    {"drop": "50%"},
    {"drop": "1MiB"},
    {"truncate": "50%"},
    {"stale": True},
    {"stream_cutoff_tokens": 100},
    {"stall_after": 1},
    {"response_patch": {"a": 1}},
]


@pytest.mark.parametrize("reset", [False, True], ids=["close", "reset"])
def test_the_client_may_leave_in_any_phase(chain, reset):
    """Each fault is left during the upload, before the origin's head and within its body."""
    reached = threading.Semaphore(0)

    def never_finishes(stream):
        if stream.got.target == "/alive":
            return hello(stream)
        if stream.got.target.endswith("body"):
            stream.send_response(200, SSE)
            stream.send(EVENTS[0] + EVENTS[1])
        reached.release()
        stream.link.wait_for_departure(stream)

    experiments = [{"match": {"path": f"/{i}/*"}, "fault": fault} for i, fault in enumerate(FAULTS)]
    held = {"match": {"path": "/held", "conditions": [{"body_contains": "x"}]}, "fault": "reset"}
    run = chain(never_finishes, *experiments, held, flags=["--verbose"])
    for i, fault in enumerate(FAULTS):
        for phase in ("upload", "head", "body"):
            link = run.link()
            stream = link.request(f"/{i}/{phase}", "POST", keep_open=True)
            stream.send(b"part")
            if phase != "upload":
                stream.end()
            if not (phase == "upload" and "stale" in fault):
                run.proxy.wait_for_log(f"/{i}/{phase}")
                if not {"timeout", "delay"} & fault.keys():
                    assert reached.acquire(timeout=PATIENCE)
            link.close(reset)
    link = run.link()
    assert link.request("/held", "POST", [("Expect", "100-continue")], keep_open=True).read(
        lambda got: got.interim
    ).interim == [100]
    link.close(reset)
    assert run.fetch("/alive").body == b"hello"
    assert run.proxy.counts()[:3] == [(3, 3)] * 3, "a wait that the client abandons has fired"


def test_truncating_to_a_size_does_not_wait_for_the_rest(chain):
    def endless(stream):
        stream.send_response(200)
        stream.send(BODY)
        stream.link.wait_for_departure(stream)

    started, got = time.monotonic(), chain(endless, {"fault": {"truncate": "15B"}}).fetch()
    assert (got.body, got.ending) == (BODY[:15], "complete") and time.monotonic() - started < 10


def test_a_stall_holds_a_client_that_has_half_closed(origin, proxy):
    link = proxy({"fault": {"stall_after": "10B"}}).link(origin(sized).url)
    stream = link.request()
    link.wire.sock.shutdown(socket.SHUT_WR)
    stream.read(lambda got: got.body == BODY[:10])
    assert is_silent(link.wire.sock)


@pytest.mark.parametrize("size", [1_000, 500_000])
def test_a_request_that_is_abandoned_during_a_delay_never_arrives(origin, proxy, size):
    target = origin()
    run = proxy({"match": {"method": "POST"}, "fault": {"delay": "1h", "trickle": True}}, flags=["--verbose"])
    link = run.link(target.url)
    link.request(method="POST", body=b"x" * size)
    assert is_silent(link.wire.sock, 0.3)
    link.close()
    run.wait_for_log("the client left first")
    assert target.requests == []


def test_grpc_web_is_given_its_status_in_the_body(origin, proxy):
    message = b"\0\0\0\0\1a"
    target = origin(streamed([message * 3], [("Content-Type", "application/grpc-web+proto")]))
    got = proxy({"fault": {"stream_cutoff_tokens": 2, "cut": "error"}}).link(target.url).fetch()
    assert (got.body, got.trailers) == (message * 2 + b"\x80\0\0\0\x11grpc-status: 14\r\n", [])


def test_json_numbers_are_compared_exactly(origin, proxy):
    numbers = 102.32041826268917, 2**64 - 1
    run = proxy(*({"match": {"conditions": [{"json": "/a", "is": n}]}, "fault": "http_status"} for n in numbers))
    link = run.link(origin().url)
    statuses = [link.fetch(method="POST", body=json.dumps({"a": n}).encode()).status for n in (*numbers, 2**64 - 2)]
    assert statuses == [503, 503, 200]
