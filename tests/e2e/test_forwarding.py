"""With no fault firing, both ends see what they would have seen without mishap."""

import select
import socket
import subprocess
import threading

import pytest
from harness.mishap import SANITIZED, environment
from harness.origin import hello, read_all, read_until
from harness.wire import PATIENCE, Wire, quietly

OK = b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"


@pytest.fixture
def raw(server, proxy):
    """A decrypted tunnel to a scripted server."""

    def start(script, *experiments):
        start.proxy = proxy(*experiments)
        return start.proxy.tunnel(f"localhost:{server(script).port}")

    return start


def replies(response):
    return lambda sock: (read_until(sock), sock.sendall(response))


@pytest.mark.parametrize(
    "method, response",
    [
        (
            b"GET",
            b"HTTP/1.1 299 O  d\r\nset-COOKIE: a\r\nX:\r\nY:   b \r\nSet-Cookie: \xe9\r\nContent-Length: 1\r\n\r\nx",
        ),
        (
            b"GET",
            b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n1a\r\n"
            + b"b" * 26
            + b"\r\n0\r\nX-Sum: 1\r\n\r\n",
        ),
        (b"GET", b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nfffff\r\n" + b"c" * 0xFFFFF + b"\r\n0\r\n\r\n"),
        (b"GET", b"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\nHTTP/1.1 102 Processing\r\n\r\n" + OK),
        (b"GET", b"HTTP/1.0 200 OK\r\n\r\nuntil the close"),
        (b"GET", b"HTTP/1.1 200 OK\r\nTransfer-Encoding: gzip\r\n\r\nuntil the close"),
        (b"GET", b"HTTP/1.1 200 OK\r\nContent-Length: 10\r\n\r\nshort"),
        (b"GET", b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n9\r\nshort"),
        (b"GET", b"HTTP/1.1 204 No Content\r\n\r\n"),
        (b"GET", b"HTTP/1.1 304 Not Modified\r\nContent-Length: 99\r\n\r\n"),
        (b"HEAD", b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n"),
        (b"HEAD", b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"),
        (b"GET", b""),
    ],
    ids=lambda value: repr(value[:48]),
)
def test_the_same_bytes(raw, method, response):
    request, seen = (
        method + b" /a%2Fb/../c?f[0]=1&\xc3\xa9=%zz HTTP/1.1\r\nhOsT: x\r\nA: 1\r\na:2\r\nConnection: close\r\n\r\n",
        [],
    )
    client = raw(lambda sock: (seen.append(read_until(sock)), sock.sendall(response)))
    client.sendall(request)
    assert read_all(client) == response and seen == [request]


def test_what_clients_forgive_in_a_head_is_mended(raw):
    client = raw(replies(b"HTTP/1.1 200\nA : 1\n  2\nContent-Length: 2\n\nok"))
    client.sendall(b"GET / HTTP/1.1\r\nHost: x\r\n\r\n")
    assert read_until(client, b"ok") == b"HTTP/1.1 200 \r\nA: 1 2\r\nContent-Length: 2\r\n\r\nok"


@pytest.mark.parametrize("http2", [False, True])
@pytest.mark.parametrize(
    "response, body",
    [
        (b"200 OK\r\nContent-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nok\r\n0\r\n\r\n", b"ok"),
        (b"200 OK\r\nTransfer-Encoding: chunked\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nok\r\n0\r\n\r\n", b"ok"),
        (b"200 OK\r\nTransfer-Encoding: identity\r\nContent-Length: 2\r\n\r\nok", b"ok"),
        (b"200 OK\r\nContent-Length: 2\r\nContent-Length: 2\r\n\r\nok", b"ok"),
        (b"204 No Content\r\nContent-Length: 2\r\n\r\n", b""),
    ],
)
def test_sloppy_framing_that_clients_accept(server, proxy, response, body, http2):
    run = proxy(flags=["--forward", f"0=http://localhost:{server(replies(b'HTTP/1.1 ' + response)).port}"])
    curl = ["curl", "-sS", "--http2-prior-knowledge" if http2 else "--http1.1", run.env["MISHAP_FORWARD_1"]]
    assert subprocess.check_output(curl, env=environment()) == body


def test_an_empty_body_keeps_its_length(chain):
    run = chain(hello)
    assert run.fetch(method="POST", body=b"").body == b"hello"
    assert run.origin.requests[0].header("content-length") == "0"


@pytest.mark.parametrize("response", [b"SSH-2.0\r\n", b"HTTP/1.1 200 OK\r\nContent-Length: 1, 2\r\n\r\n"])
def test_a_response_that_is_not_http_is_a_reset(raw, response):
    client = raw(replies(response))
    client.sendall(b"GET / HTTP/1.1\r\nHost: x\r\n\r\n")
    with pytest.raises(ConnectionResetError):
        client.recv(1)
    assert "its response is not valid HTTP" in raw.proxy.problems()


def test_a_proxy_request_loses_only_what_was_for_the_proxy(server, proxy):
    seen = []
    port = server(lambda sock: (seen.append(read_until(sock)), sock.sendall(OK))).port
    client = proxy().dial()
    client.sendall(
        b"GET http://localhost:%d?q HTTP/1.0\r\nProxy-Connection: x\r\nA:1\r\nProxy-Authorization: y\r\n\r\n" % port
    )
    assert read_all(client) == OK
    assert seen == [b"GET /?q HTTP/1.0\r\nA:1\r\nHost: localhost:%d\r\n\r\n" % port]


def test_repeated_headers_and_trailers(chain):
    def handler(stream):
        stream.read()
        stream.send_response(103, [("link", "</a>")])
        stream.send_response(200, [("set-cookie", "a"), ("x", "1"), ("set-cookie", "b")])
        stream.send(b"body")
        stream.end([("x-sum", "1")])

    run = chain(handler)
    stream = run.link().request("/", "PUT", [("a", "1"), ("b", "2"), ("a", "3")], keep_open=True)
    stream.send(b"up")
    stream.end([("x-up", "2")])
    got, sent = stream.read(), run.origin.requests[0]
    assert (got.interim, got.headers[:3], got.trailers) == (
        [103],
        [("set-cookie", "a"), ("x", "1"), ("set-cookie", "b")],
        [("x-sum", "1")],
    )
    assert (sent.headers[1:4], sent.body, sent.trailers) == (
        [("a", "1"), ("b", "2"), ("a", "3")],
        b"up",
        [("x-up", "2")],
    )


def test_responses_without_a_body_keep_the_connection_in_step(chain):
    link = chain(
        lambda stream: stream.respond(b"hello" * (stream.got.target == "/200"), int(stream.got.target[1:]))
    ).link()
    for method, status in [("HEAD", 200), ("GET", 204), ("GET", 304), ("GET", 200)]:
        got = link.fetch(f"/{status}", method)
        assert (got.status, got.ending) == (status, "complete")
    assert got.body == b"hello"


@pytest.mark.parametrize("conditions", [[], [{"body_contains": "no"}]], ids=["streamed", "held"])
def test_expect_continue_is_answered_once(chain, conditions):
    def handler(stream):
        stream.send_response(100)
        stream.respond(stream.read().body)

    run = chain(handler, {"match": {"conditions": conditions}, "probability": 0, "fault": "reset"})
    stream = run.link().request("/", "POST", [("eXpect", "100-Continue"), ("Content-Length", "4")], keep_open=True)
    stream.read(lambda got: got.interim)
    stream.send(b"data")
    stream.end()
    assert (stream.read().interim, stream.got.body) == ([100], b"data")


def test_the_origin_may_refuse_a_body_before_it_is_sent(chain):
    run = chain(lambda stream: stream.respond(b"no", 413))
    got = (
        run.link().request("/", "POST", [("Expect", "100-continue"), ("Content-Length", "9999")], keep_open=True).read()
    )
    assert (got.interim, got.status, got.body) == ([], 413, b"no")


def test_an_upload_goes_on_after_an_early_answer(chain):
    done = threading.Event()
    run = chain(lambda stream: (stream.respond(b"early"), stream.read(), done.set()))
    stream = run.link().request("/", "POST", keep_open=True)
    stream.send(b"a")
    assert stream.read().body == b"early"
    stream.send(b"b" * 500_000)
    stream.end()
    assert done.wait(PATIENCE) and (len(run.origin.requests[0].body), run.origin.requests[0].ending) == (
        500_001,
        "complete",
    )


def test_an_early_answer_survives_the_origins_close(raw):
    refusal = b"HTTP/1.1 413 Too Large\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"
    client = raw(replies(refusal))
    client.sendall(b"POST / HTTP/1.1\r\nHost: x\r\nContent-Length: 9000000\r\n\r\n" + bytes(9_000_000))
    assert read_all(client) == refusal


def test_pipelining_then_a_half_close(origin, proxy):
    server = origin(lambda stream: stream.respond(b"<%s>" % stream.got.target.encode()))
    client = proxy({"when": {"nth": 2}, "fault": {"response_body": "<fault>"}}).tunnel(f"localhost:{server.port}")
    client.sendall(b"".join(b"GET /%d HTTP/1.1\r\nHost: x\r\n\r\n" % number for number in range(3)))
    client.shutdown(socket.SHUT_WR)
    assert [part.split(b">")[0] for part in read_all(client).split(b"<")[1:]] == [b"/0", b"fault", b"/2"]


@pytest.mark.parametrize("experiments", [[], [{"fault": {"delay": "200ms"}}]], ids=["no fault", "delay"])
def test_a_half_close_reaches_the_origin(raw, experiments):
    response = b"HTTP/1.1 200 OK\r\n\r\n" + bytes(1_000_000)
    client = raw(lambda sock: (read_all(sock), sock.sendall(response)), *experiments)
    client.sendall(b"GET / HTTP/1.1\r\nHost: x\r\n\r\n")
    client.shutdown(socket.SHUT_WR)
    assert read_all(client) == response


@pytest.mark.parametrize("reset", [False, True], ids=["close", "reset"])
def test_the_origin_learns_that_the_client_left(chain, reset):
    left = threading.Event()

    def handler(stream):
        stream.send_response(200)
        quietly(stream.link.wait_for_departure, stream)
        left.set()

    link = chain(handler).link()
    link.request().read_head()
    link.close(reset)
    assert left.wait(PATIENCE)


def test_connections_to_an_origin_are_shared(chain):
    run = chain(hello)
    first = run.link()
    assert [first.fetch().body, first.fetch().body, run.fetch().body] == [b"hello"] * 3
    assert run.origin.connections <= 2, "one more may have found out what the origin speaks"


def test_an_origin_that_closes_idle_connections_fails_no_request(server, proxy):
    closed, seen = threading.Semaphore(0), []

    def answer_once(sock):
        seen.append(read_until(sock, b"body"))
        sock.sendall(OK)
        sock.close()
        closed.release()

    link = proxy().link(f"http://localhost:{server(answer_once).port}")
    for _ in range(50):
        assert link.fetch(method="POST", body=b"body").body == b"ok"
        assert closed.acquire(timeout=PATIENCE)
    assert len(seen) == 50


@pytest.mark.parametrize("reset", [False, True], ids=["close", "reset"])
def test_a_request_that_the_origin_may_have_processed_is_never_repeated(origin, proxy, reset):
    server = origin(lambda stream: hello(stream) if stream.got.target == "/" else stream.link.close(reset))
    link = proxy().link(server.url)
    assert link.fetch().status == 200
    assert link.fetch("/lost").ending == ("reset" if reset else "closed")
    assert [request.target for request in server.requests] == ["/", "/lost"]


@pytest.mark.parametrize("name", ["[::1]", "localhost"])
@pytest.mark.parametrize("tls", [False, True])
def test_ipv6(origin, proxy, name, tls):
    # Or `localhost` could lead to another test's server, on the same port of 127.0.0.1.
    refusing = socket.socket()
    refusing.bind(("127.0.0.1", 0))
    server = origin(tls=tls, host="::1", port=refusing.getsockname()[1])
    link = proxy({"match": {"url": f"{name}:{server.port}"}, "when": {"nth": 2}, "fault": "http_status"}).link(
        server.url.replace("localhost", name)
    )
    assert [link.fetch().status, link.fetch().status] == [200, 503]


def test_an_offer_to_upgrade_to_h2c_is_declined(origin, proxy):
    server = origin()
    offer = [("Connection", "Upgrade, HTTP2-Settings"), ("Upgrade", "h2c"), ("HTTP2-Settings", "")]
    assert proxy().link(server.url).fetch(headers=offer).body == b"hello"
    assert [name for name, _ in server.requests[0].headers] == ["Host"]


def test_a_client_that_does_not_read_holds_the_origin_back(chain):
    blocked = threading.Event()

    def flood(stream):
        if stream.got.target == "/other":
            return hello(stream)
        stream.send_response(200)
        for _ in range(1024):
            timer = threading.Timer(0.3, blocked.set)
            timer.start()
            stream.send(bytes(1 << 20))
            timer.cancel()

    run = chain(flood)
    run.fetch("/other")
    before = run.proxy.memory_kib()
    run.link().request()
    assert blocked.wait(PATIENCE)
    assert run.fetch("/other").body == b"hello"
    assert SANITIZED or run.proxy.memory_kib() - before < 8192


def test_an_origin_that_does_not_read_holds_the_client_back(raw):
    done = threading.Event()
    client = Wire(raw(lambda sock: done.wait(PATIENCE))).sock
    client.send(b"POST / HTTP/1.1\r\nHost: x\r\nContent-Length: 99999999999\r\n\r\n")
    sent = 0
    while select.select([], [client], [], 0.3)[1] and sent < 1 << 30:
        sent += client.send(bytes(1 << 20))
    done.set()
    assert sent < 64 << 20


@pytest.mark.parametrize("size", [1_000, 50_000, 500_000])
def test_a_half_close_behind_a_body_reaches_the_origin(raw, size):
    def script(sock):
        read_until(sock)
        sock.sendall(b"HTTP/1.1 200 OK\r\n\r\n%d" % len(read_all(sock)))

    client = raw(script)
    client.sendall(b"POST / HTTP/1.1\r\nHost: a\r\nContent-Length: %d\r\n\r\n" % size + b"x" * size)
    client.shutdown(socket.SHUT_WR)
    assert read_all(client).endswith(b"\r\n\r\n%d" % size)


def test_declining_h2c_keeps_the_rest_of_the_connection_field(origin, proxy):
    target = origin()
    offer = [("Connection", "Upgrade, X-Hop, HTTP2-Settings"), ("Upgrade", "h2c"), ("HTTP2-Settings", "AA")]
    proxy().link(target.url).fetch(headers=offer)
    assert target.requests[0].headers[1:] == [("Connection", "X-Hop")]


def test_a_forwarded_port_under_another_name_counts_a_request_once(origin, proxy):
    run = proxy(flags=["--forward", f"0={origin().url}"])
    assert run.link(run.env["MISHAP_FORWARD_1"].replace("127.0.0.1", "http.localhost")).fetch().body == b"hello"
    assert run.counts() == [(1, 0)]
