"""Faults on connections. Times are checked only from below, or with room for a busy machine."""

import random
import resource
import socket
import ssl
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness.mishap import mishap
from harness.origin import read_all
from harness.pki import secure
from harness.tcp import abort, echo, is_silent, ping, read_exactly, round_trip
from harness.wire import PATIENCE

DATA = random.Random(1).randbytes(1_000_000)


@pytest.fixture(params=["port", "tunnel", "sniffed tunnel"])
def way(request):
    return request.param


@pytest.fixture
def faulted(server, proxy):
    """Gives the run, and a function that connects through it."""

    def start(*experiments, on_connection=echo, way="port"):
        port = server(on_connection).port
        experiments = [{"match": {"tcp": f"localhost:{port}"}} | e for e in experiments]
        if way == "sniffed tunnel":
            experiments.append({"fault": "reset", "probability": 0})
        run = proxy(*experiments, flags=["--forward", f"0=tcp://127.0.0.1:{port}"])
        return run, run.dial_forward if way == "port" else lambda: run.tunnel(f"127.0.0.1:{port}")

    return start


@pytest.fixture
def live(server, serve):
    """A server with a TCP port, and a function that adds a scenario for it."""

    def start(on_connection=echo):
        port = server(on_connection).port
        running = serve("--forward", f"0=tcp://127.0.0.1:{port}")
        running.env["MISHAP_FORWARD_1"] = running.addresses["forwards"][0]
        running.origin_port = port
        return running, lambda fault, **more: running.add("s", {"match": {"tcp": port}, "fault": fault} | more)

    return start


def timed(call, *args):
    start = time.monotonic()
    return call(*args), time.monotonic() - start


def test_the_very_first_connection_meets_the_fault_and_counts_are_exact(faulted, way):
    run, dial = faulted({"when": {"first": 2}, "fault": {"drop": "3B"}}, way=way)
    for expected in (b"\0bc", b"\0bc", b"\0bcdef"):
        assert round_trip(dial(), b"\0bcdef") == expected
    assert run.counts()[0] == (3, 2)
    assert run.results() == ["Closed after 3 B"] * 2


def test_a_half_closed_client_gets_its_answer(faulted, way):
    def answer_at_the_end(sock):
        assert read_all(sock) == b"\0question"
        sock.sendall(DATA)

    run, dial = faulted(
        {"when": {"nth": 2}, "fault": {"delay": "20ms", "direction": "both"}}, on_connection=answer_at_the_end, way=way
    )
    for _ in range(2):
        assert round_trip(dial(), b"\0question") == DATA
    assert run.counts()[0] == (2, 1)


@pytest.mark.parametrize("fault", [{"fault": "reset", "probability": 0}, {"fault": {"delay": "5ms"}}])
def test_an_origins_reset_arrives_as_one_after_its_data(faulted, way, fault):
    def die(sock):
        sock.recv(1)
        sock.sendall(b"last words")
        sock.recv(1)
        abort(sock)

    sock = faulted(fault, on_connection=die, way=way)[1]()
    sock.sendall(b"\0")
    assert read_exactly(sock, 10) == b"last words"
    sock.sendall(b"\0")
    with pytest.raises(ConnectionResetError):
        sock.recv(1)


EVERY_FAULT = [
    "reset",
    "timeout",
    "trickle",
    "slice",
    {"delay": "1h"},
    {"drop": "1B"},
    {"stall_after": "1B"},
    {"slow_close": "1h"},
    {"lifetime": "1us"},
    {"loss": "100%"},
    {"delete_data": "100%"},
]


def test_at_probability_zero_no_fault_does_anything_nor_does_removing_it(live):
    running, _ = live()
    running.add("s", *({"match": {"tcp": "*"}, "probability": 0, "fault": fault} for fault in EVERY_FAULT))
    clients = [running.dial_forward() for _ in range(200)]
    assert all(ping(sock) for sock in clients)
    counts = {(e["matched"], e["fired"]) for e in running.api("GET", "scenarios/s")["experiments"]}
    assert counts == {(200, 0)}
    assert all(round_trip(sock, DATA[:5000]) == DATA[:5000] for sock in clients[:100])
    running.api("DELETE", "scenarios/s")
    assert all(round_trip(sock, DATA[:5000]) == DATA[:5000] for sock in clients[100:])


def test_a_reset_reaches_new_reused_tunnelled_and_tls_connections(live, origin):
    running, add = live()
    reused, tunnelled = running.dial_forward(), running.tunnel(f"localhost:{running.origin_port}")
    assert ping(reused) and ping(tunnelled, b"\0")
    web = origin(tls=True)
    plain = running.tunnel(f"localhost:{web.port}")
    below_tls = plain.dup()
    with secure(plain, "localhost", running.ca) as secured:
        secured.sendall(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")
        assert b"200" in secured.recv(1000)
        running.add("s", {"match": {"tcp": "localhost"}, "fault": "reset"})
        for connect in (lambda: reused, lambda: tunnelled, lambda: below_tls, running.dial_forward):
            with pytest.raises(ConnectionResetError):
                read_all(connect())


def test_a_reset_after_the_origin_lets_the_request_through(faulted):
    seen = []
    run, dial = faulted(
        {"fault": {"reset": True, "after_origin": True}},
        on_connection=lambda s: (seen.append(s.recv(9)), s.sendall(b"ok")),
    )
    sock = dial()
    assert is_silent(sock)
    sock.sendall(b"commit")
    with pytest.raises(ConnectionResetError):
        sock.recv(1)
    assert seen == [b"commit"] and run.counts() == [(1, 1)]


def test_latency_overlaps_and_jitter_keeps_the_order(faulted):
    run, dial = faulted(
        {"when": {"nth": 1}, "fault": {"delay": "200ms"}}, {"when": {"nth": 2}, "fault": {"delay": "1ms..30ms"}}
    )
    got, took = timed(round_trip, dial(), DATA * 8)
    assert got == DATA * 8 and 0.2 <= took < 5  # One delay for each read would take 7 s at the least.
    assert round_trip(dial(), DATA) == DATA
    assert run.counts() == [(2, 1), (2, 1)]


def test_direction_picks_the_stream(faulted):
    arrived = threading.Event()
    _, dial = faulted(
        {"fault": {"trickle": "0B/s", "direction": "upstream"}},
        on_connection=lambda s: (s.sendall(b"hi"), s.recv(1) and arrived.set()),
    )
    sock = dial()
    sock.sendall(b"x")
    assert sock.recv(2) == b"hi" and not arrived.wait(0.2)


def test_faults_on_a_connection_all_apply(faulted):
    run, dial = faulted({"fault": {"delay": "100ms"}}, {"fault": {"delay": "150ms"}}, {"fault": {"drop": "2B"}})
    got, took = timed(round_trip, dial(), b"abc")
    assert got == b"ab" and took >= 0.25
    assert run.counts() == [(1, 1)] * 3


def test_a_stalled_stream_blocks_its_sender_and_loses_nothing(live):
    running, add = live()
    add({"trickle": "0B/s", "direction": "upstream"})
    sock, sent = running.dial_forward(), bytearray()
    sock.settimeout(0.5)
    with pytest.raises(TimeoutError):
        while len(sent) < 64_000_000:
            sent += DATA[: sock.send(DATA)]
    sock.settimeout(PATIENCE)
    running.api("POST", "scenarios/s/off")
    assert read_exactly(sock, len(sent)) == sent and ping(sock)


def test_a_shared_rate_is_shared_and_starves_nobody(faulted):
    _, dial = faulted(
        {"fault": {"trickle": "1MB/s", "shared": True}}, on_connection=lambda s: (s.recv(1), s.sendall(DATA[:100_000]))
    )
    clients, start = [dial() for _ in range(10)], time.monotonic()
    for sock in clients:
        sock.sendall(b"x")
    with ThreadPoolExecutor(10) as pool:
        ends = list(pool.map(lambda sock: (len(read_all(sock)), time.monotonic() - start), clients))
    assert {size for size, _ in ends} == {100_000}
    assert max(end for _, end in ends) >= 0.97 and min(end for _, end in ends) >= 0.5


@pytest.mark.parametrize("limit", ["4B", "300ms"])
def test_after_the_cable_is_pulled_not_even_a_close_arrives(faulted, limit):
    go_on = threading.Event()
    run, dial = faulted(
        {"fault": {"stall_after": limit}}, on_connection=lambda s: (s.sendall(b"1234"), go_on.wait(), s.sendall(b"5"))
    )
    sock = dial()
    assert read_exactly(sock, 4) == b"1234" and is_silent(sock, 0.4)
    go_on.set()
    assert is_silent(sock, 0.4) and run.results() == ["Pulled the cable"]


def test_a_lifetime_cuts_a_busy_connection(faulted):
    start = time.monotonic()
    sock, pings = faulted({"fault": {"lifetime": "500ms"}})[1](), 0
    while ping(sock):
        pings += 1
        assert time.monotonic() - start < PATIENCE
    assert pings > 0 and time.monotonic() - start >= 0.5


def test_a_timeout_swallows_data_and_then_closes(faulted):
    heard = []
    sock = faulted({"fault": {"timeout": "300ms"}}, on_connection=lambda s: heard.append(read_all(s)))[1]()
    sock.sendall(b"anyone?")
    got, took = timed(read_all, sock)
    assert got == b"" and took > 0.1 and not any(heard)


def test_slices_and_a_slow_close(faulted):
    _, dial = faulted(
        {"fault": {"slice": "2B", "gap": "50ms"}},
        {"fault": {"slow_close": "300ms"}},
        on_connection=lambda s: (s.recv(1), s.sendall(b"abcdef")),
    )
    sock, start = dial(), time.monotonic()
    sock.sendall(b"x")
    assert read_exactly(sock, 6) == b"abcdef" and time.monotonic() - start >= 0.1
    assert read_all(sock) == b"" and time.monotonic() - start >= 0.4


def test_loss_stalls_and_only_delete_data_deletes(faulted):
    _, dial = faulted(
        {"when": {"nth": 1}, "fault": {"loss": "100%"}}, {"when": {"nth": 2}, "fault": {"delete_data": "50%"}}
    )
    got, took = timed(round_trip, dial(), DATA[:2000])
    assert got == DATA[:2000] and took >= 0.4
    assert 0 < len(round_trip(dial(), DATA)) < len(DATA)


@pytest.mark.parametrize("fault, error", [("refuse", ConnectionRefusedError), ("connect_timeout", TimeoutError)])
def test_a_shut_port_fails_in_connect_and_recovers(live, fault, error):
    running, add = live()
    earlier = running.dial_forward()
    assert ping(earlier)
    add(fault)
    with pytest.raises(error):
        socket.create_connection(earlier.getpeername(), timeout=0.3)
    assert ping(earlier)
    running.api("POST", "scenarios/s/off")
    assert ping(running.dial_forward())


def test_refusing_takes_a_port():
    done = mishap(
        "run", "--config", "/dev/stdin", "--", "true", input="experiments: [{match: {tcp: db}, fault: refuse}]"
    )
    assert done.returncode == 4 and "needs a port to shut" in done.stderr


def test_a_port_refuses_after_so_many(faulted):
    run, dial = faulted({"when": {"after": 2}, "fault": "refuse"})
    assert ping(dial()) and ping(dial())
    with pytest.raises(ConnectionRefusedError):
        dial()
    assert run.counts() == [(3, 1)]


def test_a_window_applies_to_a_connection_that_is_open(live):
    running, add = live()
    sock, start = running.dial_forward(), time.monotonic()
    add({"trickle": "0B/s"}, when={"during": "200ms..700ms"})
    while timed(ping, sock)[1] < 0.05 or time.monotonic() - start < 0.7:
        assert time.monotonic() - start < PATIENCE
    assert ping(sock) and running.api("GET", "scenarios/s")["experiments"][0]["fired"] == 1


def test_tcp_and_http_faults_meet_on_a_decrypted_connection(origin, proxy):
    web = origin(tls=True)
    run = proxy({"match": {"tcp": web.port}, "fault": {"delay": "100ms"}}, {"when": {"nth": 1}, "fault": "http_status"})
    link = run.link(web.url)
    assert link.fetch().status == 503
    got, took = timed(link.fetch)
    assert got.body == b"hello" and took >= 0.1
    assert run.counts() == [(1, 1), (2, 1)]


def test_a_port_recovers_from_running_out_of_descriptors(faulted):
    run, dial = faulted({"fault": "reset", "probability": 0})
    assert ping(dial())
    limits = resource.prlimit(run.process.pid, resource.RLIMIT_NOFILE)
    resource.prlimit(run.process.pid, resource.RLIMIT_NOFILE, (8, limits[1]))
    waiting = dial()
    waiting.sendall(b"x")
    assert is_silent(waiting)
    resource.prlimit(run.process.pid, resource.RLIMIT_NOFILE, limits)
    assert waiting.recv(1) == b"x" and "Too many open files" in run.problems()


def test_an_unreachable_origin_is_a_reset_and_spends_no_fault(proxy):
    run = proxy({"match": {"tcp": "*"}, "fault": "trickle"}, flags=["--forward", "0=tcp://127.0.0.1:1"])
    with pytest.raises(ConnectionResetError):
        run.dial_forward().recv(1)
    assert run.results() == ["Let through (the origin failed)"] and "cannot reach 127.0.0.1:1" in run.problems()


@pytest.mark.parametrize("url", ["tcp://db", "tcp://db:5432/name", "postgres://db:5432", "db:5432"])
def test_an_unusable_upstream_is_refused_at_once(url):
    done = mishap("run", "--forward", f"0={url}", "--", "true")
    assert done.returncode == 4 and url in done.stderr


@pytest.mark.parametrize(
    "experiment, words",
    [
        ("{match: {tcp: 'db:5432'}, fault: {latency: 1s}}", "2:39: unknown key 'latency'"),
        ("{match: {tcp: 'db:5432'}, fault: stale}", "'stale' is for requests, not connections"),
        ("{match: {url: db}, fault: slice}", "'slice' is for connections"),
        ("{match: {tcp: db, method: GET}, fault: reset}", "a connection has no 'method'"),
        ("{match: {tcp: db/x}, fault: reset}", "write HOST:PORT"),
        ("{match: {tcp: db}, fault: {drop: 50%}}", "no length"),
        ("{match: {tcp: db}, when: {nth: 2}, fault: refuse}", "always, after and during"),
        ("{match: {tcp: db}, when: {first: 1, per: call}, fault: reset}", "is for requests"),
        ("{match: {url: a.test/x}, fault: {tls: expired}}", "before any request"),
    ],
)
def test_a_bad_experiment_is_refused_with_its_place(experiment, words):
    done = mishap("check", "/dev/stdin", input=f"experiments:\n  - {experiment}\n")
    assert done.returncode == 4 and words in done.stderr and "stdin:2:" in done.stderr


@pytest.mark.parametrize(
    "kind, words",
    [("expired", "has expired"), ("wrong-host", "Hostname mismatch"), ("untrusted", "issuer|self.signed")],
)
def test_a_bad_certificate_fails_for_its_own_reason(origin, proxy, kind, words):
    web = origin(tls=True)
    run = proxy({"match": {"url": "localhost"}, "when": {"nth": 2}, "fault": {"tls": kind}})
    assert run.link(web.url).fetch().status == 200
    with pytest.raises(ssl.SSLCertVerificationError, match=words):
        run.link(web.url)
    assert run.link(web.url).fetch().status == 200
    assert run.counts() == [(3, 1)] and run.results()[0].endswith("The client refused it") and not run.problems()


@pytest.mark.parametrize(
    "name, flags, code, words",
    [
        ("tls-expired", [], 60, "The client refused it"),
        ("tls-wrong-host", [], 60, "The client refused it"),
        ("tls-untrusted", ["--insecure"], 0, "The client accepted it"),
        ("tls-stall", ["--connect-timeout", "0.5"], 28, "Never answered the handshake"),
    ],
)
def test_the_tls_built_ins_with_curl(origin, pki, name, flags, code, words):
    command = ["--url", "localhost", "--upstream-ca", pki.ca, "--", "curl", "-s", *flags, origin(tls=True).url]
    done = mishap("run", "--scenario", name, *command, stdin=subprocess.DEVNULL)
    assert f"exit status {code} " in done.stderr and words in done.stderr and "1 matched, 1 fired" in done.stderr


def test_a_pulled_cable_lets_go_once_both_ends_have_closed(faulted):
    _, connect = faulted({"fault": {"stall_after": "0B"}}, on_connection=lambda _: None)
    sock = connect()
    assert is_silent(sock)
    sock.shutdown(socket.SHUT_WR)
    assert read_all(sock) == b""
