"""A malformed request gets a 400, reaches no origin and harms no other connection."""

import pytest
from harness.origin import read_all

LINE = b"POST ORIGIN/ HTTP/1.1\r\nHost: x\r\n"


@pytest.mark.parametrize(
    "request_bytes, status",
    [
        (b"nonsense\r\n", 400),
        (b"\x16\x03\x01\x02\x00", 400),
        (b"GET ORIGIN/ HTTP/9.9\r\n\r\n", 400),
        (b"GET ORIGIN/a b HTTP/1.1\r\n\r\n", 400),
        (b"GET ORIGIN/ HTTP/1.1\nHost: x\n\n", 400),
        (b"GET /relative HTTP/1.1\r\nHost: x\r\n\r\n", 400),
        (b"GET ftp://localhost/ HTTP/1.1\r\n\r\n", 400),
        (b"GET http://localhost:99999/ HTTP/1.1\r\n\r\n", 400),
        (b"CONNECT localhost HTTP/1.1\r\n\r\n", 400),
        (LINE + b"No colon\r\n\r\n", 400),
        (LINE + b"A: 1\r\n folded\r\n\r\n", 400),
        (LINE + b"A: \x00\r\n\r\n", 400),
        (LINE + b"Host: y\r\n\r\n", 400),
        (LINE + b"Content-Length : 1\r\n\r\nx", 400),
        (LINE + b"Content-Length: +1\r\n\r\nx", 400),
        (LINE + b"Content-Length: 99999999999999999999999\r\n\r\n", 400),
        (LINE + b"Content-Length: 1\r\nContent-Length: 2\r\n\r\nxx", 400),
        (LINE + b"Content-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n", 400),
        (LINE + b"Transfer-Encoding: gzip\r\nContent-Length: 1\r\n\r\nx", 400),
        (LINE + b"Transfer-Encoding: gzip\r\n\r\n", 400),
        (LINE + b"Transfer-Encoding: chunked, gzip\r\n\r\n", 400),
        (LINE + b"Transfer-Encoding: chunked, chunked\r\n\r\n", 400),
        (LINE.replace(b"1.1", b"1.0") + b"Transfer-Encoding: chunked\r\n\r\n0\r\n\r\n", 400),
        (LINE + b"Transfer-Encoding: chunked\r\n\r\nzz\r\n", 400),
        (LINE + b"Transfer-Encoding: chunked\r\n\r\n1;" + b"x" * 600_000, 400),
        (LINE + b"A: b\r\n" * 100_000, 431),
    ],
    ids=lambda value: repr(value.removeprefix(LINE)[:50]) if isinstance(value, bytes) else "",
)
def test_refused(origin, proxy, request_bytes, status):
    server, run = origin(), proxy()
    neighbour, client = run.link(server.url), run.dial()
    client.sendall(request_bytes.replace(b"ORIGIN", server.url.encode()))
    assert read_all(client).startswith(b"HTTP/1.1 %d " % status)
    assert not any(request.ending == "complete" for request in server.requests)
    assert neighbour.fetch().body == b"hello"
    assert "refused a request" in run.problems()


def test_a_head_just_under_the_limit_passes(origin, proxy):
    server = origin()
    assert proxy().link(server.url).fetch(headers=[("Big", "x" * 261_000)]).body == b"hello"
    assert len(server.requests[0].header("big")) == 261_000
