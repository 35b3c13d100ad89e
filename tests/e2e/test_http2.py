"""What only HTTP/2 has: neighbours on a connection, reset codes, GOAWAY, stream limits and floods."""

import os
import struct
import subprocess
import threading

import pytest
from harness.mishap import SANITIZED, environment
from harness.origin import hello, read_all
from harness.wire import PATIENCE, Http2Link, quietly

PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
GET = b"\x82\x86\x84\x01\x09localhost"


def frame(kind, flags=0, stream=0, payload=b""):
    return struct.pack(">I", len(payload))[1:] + struct.pack(">BBI", kind, flags, stream) + payload


@pytest.mark.parametrize("origin_http2", [True, False])
@pytest.mark.parametrize(
    "fault", ["reset", "drop", {"timeout": "1h"}, {"trickle": "1B/s"}, {"stall_after": "1B"}], ids=str
)
def test_a_fault_spares_its_neighbours(origin, proxy, fault, origin_http2):
    go_on = threading.Event()

    def handler(stream):
        if stream.got.target == "/broken":
            return stream.respond(bytes(3_000_000))
        stream.send_response(200)
        go_on.wait(PATIENCE)
        stream.send(bytes(2_000_000))
        stream.end()

    run = proxy({"match": {"path": "/broken"}, "fault": fault}, flags=["--verbose"])
    link = run.link(origin(handler, tls=True, http2=origin_http2).url, http2=True)
    before, broken, after = (link.request(target) for target in ("/a", "/broken", "/b"))
    run.wait_for_log("/broken")
    if fault in ("reset", "drop"):
        assert (broken.read().ending, broken.got.code) == ("reset", 2)
    go_on.set()
    assert [(len(stream.read().body), stream.got.ending) for stream in (before, after)] == [(2_000_000, "complete")] * 2


@pytest.mark.parametrize("code", [2, 7, 8, 11])
def test_an_origins_reset_code_is_relayed(origin, proxy, code):
    server = origin(lambda stream: stream.reset(code), tls=True, http2=True)
    assert proxy().link(server.url, http2=True).fetch().code == code
    assert len(server.requests) == 1


def test_a_clients_reset_code_is_relayed(origin, proxy):
    ended = threading.Event()
    server = origin(lambda stream: (stream.send_response(200), stream.read(), ended.set()), tls=True, http2=True)
    stream = proxy().link(server.url, http2=True).request("/", "POST", keep_open=True)
    stream.read_head()
    stream.reset(11)
    assert ended.wait(PATIENCE) and server.requests[0].code == 11


def test_a_request_that_goaway_turned_down_goes_to_a_new_connection(origin, proxy):
    def handler(stream):
        stream.read()
        if stream.number == 1:
            return stream.respond(stream.got.body)
        stream.link.wire.send(frame(7, payload=struct.pack(">II", 1, 0)))

    server = origin(handler, tls=True, http2=True)
    link = proxy().link(server.url, http2=True)
    assert [link.fetch(method="POST", body=body).body for body in (b"one", b"two")] == [b"one", b"two"]
    assert server.connections == 2


def test_goaway_with_an_error_is_relayed(origin, proxy):
    def handler(stream):
        stream.link.wire.send(frame(7, payload=struct.pack(">II", 1, 11)))
        stream.link.close()

    link = proxy().link(origin(handler, tls=True, http2=True).url, http2=True)
    assert (link.fetch().ending, link.goaway) == ("closed", 11)


def test_an_origins_stream_limit_is_kept(origin, proxy):
    together = threading.Barrier(6, timeout=PATIENCE)
    server = origin(lambda stream: (together.wait(), hello(stream)), tls=True, http2=True, most_streams=2)
    link = proxy().link(server.url, http2=True)
    assert [stream.read().body for stream in [link.request() for _ in range(6)]] == [b"hello"] * 6
    assert server.connections == 3


def test_split_cookies_are_joined_for_http1(origin, proxy):
    server = origin(tls=True)
    proxy().link(server.url, http2=True).fetch(headers=[("cookie", "a=1"), ("cookie", "b=2")])
    assert server.requests[0].headers[1:] == [("cookie", "a=1; b=2")]


def test_an_unreachable_origin_ends_the_connection(proxy):
    link = proxy().link("http://localhost:1", http2=True)
    got = link.fetch()
    assert (got.status, got.code) == (None, None) and link.ended


FLOODS = {
    "resets": lambda n: frame(1, 5, 2 * n + 1, GET) + frame(3, 0, 2 * n + 1, struct.pack(">I", 8)),
    "endless headers": lambda n: frame(9, 0, 1, b"\x00\x01a\x7e" + b"b" * 126) if n else frame(1, 0, 1, GET),
    "pings": lambda n: frame(6, payload=bytes(8)),
    "settings": lambda n: frame(4),
    "requests": lambda n: frame(1, 5, 2 * n + 1, GET),
}


@pytest.mark.parametrize("flood", FLOODS)
def test_a_flood_from_a_peer_that_never_reads_closes_its_connection_alone(origin, proxy, flood):
    server, run = origin(), proxy({"match": {"path": "/"}, "fault": {"timeout": "1h"}})
    neighbour = run.link(server.url)
    assert neighbour.fetch("/ok").body == b"hello"
    before, sock = run.memory_kib(), run.tunnel(f"localhost:{server.port}")
    quietly(sock.sendall, PREFACE + frame(4) + b"".join(map(FLOODS[flood], range(600_000))))
    try:
        read_all(sock)
    except ConnectionError:
        pass
    assert neighbour.fetch("/ok").body == b"hello"
    assert SANITIZED or run.memory_kib("VmHWM") - before < 32 * 1024


def test_nghttp(origin, proxy):
    server = origin(http2=True)
    run = proxy({"match": {"path": "/broken"}, "fault": "reset"}, flags=["--forward", f"0={server.url}"])
    urls = [run.env["MISHAP_FORWARD_1"] + path for path in ("/a", "/broken", "/b")]
    output = subprocess.run(
        ["nghttp", "-v", *urls], capture_output=True, text=True, env=environment(), timeout=PATIENCE
    ).stdout
    assert (output.count("hello"), output.count("recv RST_STREAM"), output.count("INTERNAL_ERROR")) == (2, 1, 1)


def test_a_connection_that_hangs_does_not_hold_up_other_clients(server, proxy):
    hanging = threading.Event()

    def all_but_the_first(sock):
        if hanging.is_set():
            return Http2Link(sock).serve(hello)
        hanging.set()
        read_all(sock)

    url, run = f"http://127.0.0.1:{server(all_but_the_first).port}", proxy()
    run.link(url, http2=True).request()
    assert hanging.wait(PATIENCE)
    # One for each worker at least, so that some share a worker with the first.
    streams = [run.link(url, http2=True).request() for _ in range(os.cpu_count() + 1)]
    assert {stream.read().body for stream in streams} == {b"hello"}


def test_a_request_for_https_on_the_proxys_own_port_goes_over_tls(origin, proxy):
    target = origin(tls=True)
    link = Http2Link(proxy().dial(), f"localhost:{target.port}")
    link.scheme = "https"
    assert link.fetch("/ca.crt").body == b"hello"


def test_trailers_follow_an_empty_body(origin, proxy):
    def handler(stream):
        stream.send_response(200, [("content-length", "0")])
        stream.end([("x-sum", "0")])

    assert proxy().link(origin(handler, http2=True).url, http2=True).fetch().trailers == [("x-sum", "0")]
