"""Which requests match, which fault applies, and what is counted."""

import gzip
import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness.mishap import environment
from harness.origin import read_until

STATUS = {"http_status": 503}


def statuses(link, count, *args, **kwargs):
    return [link.fetch(*args, **kwargs).status for _ in range(count)]


@pytest.mark.parametrize("tls", [False, True])
def test_counts_are_exact_with_64_connections(origin, proxy, tls):
    server = origin(tls=tls)
    run = proxy({"when": {"nth": 500}, "fault": STATUS}, {"when": {"every": 10}, "fault": {"http_status": 500}})
    links = [run.link(server.url) for _ in range(64)]
    with ThreadPoolExecutor(64) as pool:
        seen = sum(pool.map(lambda link: statuses(link, 20), links), [])
    assert (seen.count(503), seen.count(500), len(server.requests)) == (1, 127, 1280 - 128)
    assert run.counts() == [(1280, 1), (1280, 127)] and run.report["requests"] == 1280
    assert "Let through (an earlier fault applied)" in run.results()


def test_only_the_list_of_events_is_bounded(proxy):
    run = proxy({"fault": STATUS})
    assert set(statuses(run.link("http://nowhere.invalid"), 2100)) == {503}
    assert run.counts() == [(2100, 2100)]
    assert (len(run.report["events"]), run.report["events_dropped"]) == (2000, 100)


def test_the_seed_repeats_chance(origin, proxy):
    server = origin()
    experiment = {"probability": "30%", "fault": STATUS}
    first, again, other = (
        statuses(proxy(experiment, flags=["--seed", seed]).link(server.url), 60) for seed in (7, 7, 8)
    )
    assert first == again != other and 5 < first.count(503) < 35


def test_per_call_counts_each_distinct_request(origin, proxy):
    link = proxy({"when": {"first": 1, "per": "call"}, "fault": STATUS}).link(origin().url)
    calls = [
        ("/a", "GET", None),
        ("/b", "GET", None),
        ("/a?x", "GET", None),
        ("/a", "POST", b"1"),
        ("/a", "POST", b"2"),
    ]
    for expected in (503, 200):
        assert {link.fetch(target, method, body=body).status for target, method, body in calls} == {expected}


def test_during_is_a_window_of_time(origin, proxy):
    run = proxy({"when": {"during": "1h..2h"}, "fault": "reset"}, {"when": {"during": "0s..1h"}, "fault": STATUS})
    assert run.link(origin().url).fetch().status == 503


@pytest.mark.parametrize("order", [1, -1])
def test_a_delay_and_a_trickle_combine(origin, proxy, order):
    run = proxy(*[{"fault": {"delay": "10ms"}}, {"fault": {"trickle": "1KiB/s"}}][::order], {"fault": STATUS})
    assert run.link(origin().url).fetch().body == b"hello"
    assert run.counts() == [(1, 1), (1, 1), (1, 0)]


def test_a_delay_beside_another_fault_is_one_event(proxy):
    run = proxy({"fault": {"delay": "10ms", **STATUS}})
    assert run.link("http://nowhere.invalid").fetch().status == 503
    assert run.results() == ["Delayed 10 ms. Answered 503"] and run.counts() == [(1, 1)]


@pytest.mark.parametrize(
    "fault, status, headers, why",
    [
        ("drop", 204, [], "the response has no body"),
        ({"drop": "5B"}, 200, [], "the body is too short"),
        ({"truncate": "1KiB"}, 200, [], "the body is too short"),
        ("truncate", 200, [("Content-Encoding", "gzip")], "the response cannot be read: it cannot be decoded"),
        ("trickle", 204, [], "the response has no body"),
        ("stale", 200, [], "the first response is kept for later"),
        ({"stream_cutoff_tokens": 1}, 200, [], "the response is not a stream of events"),
        ({"stream_cutoff_tokens": 1}, 200, [("Content-Type", "text/event-stream")], "the stream is too short"),
        ({"response_patch": {"a": 1}}, 200, [], "the response is not JSON"),
        ("grpc_status", 200, [], "it is not a gRPC call"),
    ],
    ids=str,
)
def test_a_fault_with_nothing_to_do_is_let_through(origin, proxy, fault, status, headers, why):
    body = b"hello" if status == 200 else b""
    server = origin(lambda stream: stream.respond(body, status, headers))
    run = proxy({"fault": fault}, {"fault": STATUS})
    got = run.link(server.url).fetch()
    assert (got.status, got.body, got.ending) == (status, body, "complete")
    assert run.counts() == [(1, 0), (1, 0)] and f"Let through ({why})" in run.results()


@pytest.mark.parametrize("fault", ["drop", "truncate", "stale", {"reset": True, "after_origin": True}], ids=str)
def test_a_failed_origin_is_let_through(origin, proxy, fault):
    run = proxy({"fault": fault})
    assert run.link(origin(lambda stream: stream.reset()).url).fetch().ending == "reset"
    assert run.results() == ["Let through (the origin failed)"]


def test_a_body_past_the_hold_limit_is_cut_where_it_has_got_to(server, proxy):
    def endless(sock):
        sock.recv(4096)
        sock.sendall(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n")
        while True:
            sock.sendall(b"100000\r\n" + bytes(1 << 20) + b"\r\n")

    got = proxy({"fault": {"drop": "1%"}}).link(f"http://localhost:{server(endless).port}").fetch()
    assert got.ending == "closed" and 0.64 <= len(got.body) / 2**20 < 0.65


def test_a_client_that_gives_up_on_a_held_body_has_met_the_fault(origin, proxy):
    server = origin(lambda stream: (stream.send_response(200), stream.link.wait_for_departure(stream)))
    run = proxy({"fault": "drop"})
    run.link(server.url).request().read_head()
    assert run.results() == ["Held the body until the client left"] and run.counts() == [(1, 1)]


def test_a_body_that_goes_on_is_held_for_ten_seconds(origin, proxy):
    server = origin(lambda s: (s.send_response(200), s.send(b"12345678"), s.link.wait_for_departure(s)))
    got = proxy({"fault": "drop"}).link(server.url).fetch()
    assert (got.body, got.ending) == (b"1234", "closed")


def test_kept_bodies_share_one_budget(server, proxy):
    size = 60 << 20

    def large(sock):
        read_until(sock)
        sock.sendall(b"HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: %d\r\n\r\n" % size + bytes(size))

    run, url = proxy({"fault": "stale"}), f"http://localhost:{server(large).port}/[1-5]"
    sizes = subprocess.check_output(["curl", "-so", "/dev/null", "-w", "%{size_download} ", url], env=run.env)
    assert sizes.split() == [b"%d" % size] * 5
    assert ["memory for held bodies is used up" in result for result in run.results()] == [False] * 4 + [True]


def test_stale_keeps_the_first_response_even_before_its_turn(origin, proxy):
    versions = iter(range(10))
    server = origin(lambda stream: (stream.read(), stream.respond(b"%d" % next(versions))))
    link = proxy({"when": {"after": 3}, "fault": "stale"}).link(server.url)
    answers = [
        link.fetch("/graphql", "POST", body=b'{"query": "query %s {a}"}' % name).body for name in b"A A B A B".split()
    ]
    assert answers == [b"0", b"1", b"2", b"0", b"2"]


def test_cors(origin, proxy):
    run = proxy({"when": {"first": 1}, "fault": {"http_status": 429, "response_headers": {"Retry-After": "1"}}})
    link, page = run.link(origin().url), [("Origin", "https://app.example.test")]
    assert link.fetch(method="OPTIONS", headers=[*page, ("Access-Control-Request-Method", "PUT")]).body == b"hello"
    got = link.fetch(method="PUT", headers=page)
    assert (got.status, got.header("access-control-allow-origin")) == (429, "https://app.example.test")
    assert "Retry-After" in got.header("access-control-expose-headers") and run.counts() == [(1, 1)]


def test_a_preflight_matches_an_experiment_that_names_options(proxy):
    link = proxy({"match": {"method": ["options"]}, "fault": STATUS}).link("http://nowhere.invalid")
    assert (
        link.fetch(method="OPTIONS", headers=[("Origin", "null"), ("Access-Control-Request-Method", "PUT")]).status
        == 503
    )


def test_body_conditions_leave_the_body_as_it_was(chain):
    conditions = [
        {"operation": "CreateOrder"},
        {"json": "/variables/total", "greater_than": 100},
        {"body_contains": "gift"},
    ]
    run = chain(
        lambda stream: stream.respond(stream.read().body), {"match": {"conditions": conditions}, "fault": STATUS}
    )
    link = run.link()
    for total, status in [(101, 503), (100, 200)]:
        request = {"query": "mutation CreateOrder { a }", "variables": {"total": total, "note": "gift" * 100_000}}
        body = gzip.compress(json.dumps(request).encode(), compresslevel=0)
        got = link.fetch("/graphql", "POST", [("Content-Encoding", "gzip")], body)
        assert got.status == status
    assert got.body == body


@pytest.mark.parametrize("sized", [True, False])
def test_a_body_past_the_limit_streams_on_and_matches_no_condition(origin, proxy, sized):
    run = proxy({"match": {"conditions": [{"body_contains": "x"}]}, "fault": STATUS})
    body = b"x" * (16 * 2**20 + 1)
    server = origin(lambda stream: stream.respond(b"%d" % len(stream.read().body)))
    stream = run.link(server.url).request("/", "POST", [("Content-Length", str(len(body)))] * sized, keep_open=True)
    stream.send(body)
    stream.end()
    assert stream.read().body == b"%d" % len(body)
    assert "matched no body condition: it is larger than the limit of 16 MiB" in run.problems()


def test_app_is_the_clients_process(origin, proxy):
    server, run = origin(), proxy({"match": {"app": ["wget", "CUR?"]}, "fault": STATUS})
    assert run.link(server.url).fetch().status == 200
    command = ["curl", "-s", "-x", f"127.0.0.1:{run.port}", server.url]
    assert b"Service Unavailable" in subprocess.check_output(command, env=environment())
