"""Captured traffic, Repeat and Compose."""

import base64
import gzip
import json

import pytest
from harness.origin import hello


def echo(stream):
    stream.respond(gzip.compress(b"got " + stream.read().body), headers=[("Content-Encoding", "gzip")])


@pytest.mark.parametrize("http2", [False, True])
def test_a_request_is_captured_whole(origin, serve, http2):
    target, server = origin(echo, tls=True, http2=http2), serve()
    server.link(target.url, http2=http2).fetch("/graphql?a=1", "POST", [("x-note", "hi")], b'{"query": "query Me {a}"}')
    entry = server.json("traffic", "show", "1")
    assert entry == entry | {
        "url": f"{target.url}/graphql?a=1",
        "operations": ["Me"],
        "status": 200,
        "scenario": None,
        "failure": None,
    }
    assert entry["app"].startswith("python") and entry["duration_ms"] > 0
    assert {"name": "x-note", "value": "hi"} in entry["request"]["headers"]
    assert (
        entry["response"]["content"]["text"]
        == "got " + entry["request"]["postData"]["text"]
        == 'got {"query": "query Me {a}"}'
    )


@pytest.mark.parametrize(
    "fault, failure, body",
    [
        ("reset", 'Connection reset by failure scenario "My Name"', None),
        ({"timeout": "1s"}, "Timed out: no answer for 1 s", None),
        ({"drop": "3B"}, "Connection dropped after 3 of 5 bytes", "hel"),
        ("truncate", None, "he"),
    ],
    ids=str,
)
def test_a_broken_request_is_tagged_and_so_is_its_repeat(origin, serve, fault, failure, body):
    server = serve()
    server.add("My Name", {"fault": fault})
    server.link(origin().url).fetch(method="POST", body=b"order")
    for entry in (server.json("traffic", "show", "1"), server.json("traffic", "repeat", "1")):
        assert (entry["scenario"], entry["failure"], entry["request"]["postData"]["text"]) == (
            "My Name",
            failure,
            "order",
        )
        assert (entry["response"] and entry["response"]["content"]["text"]) == body


def test_an_origins_failure_and_a_request_in_flight(origin, serve):
    server = serve()
    server.link("http://localhost:1").fetch(method="POST", body=b"order")
    server.link(origin(lambda stream: stream.reset()).url).fetch()
    server.link(origin(lambda s: (s.send_response(200), s.link.wait_for_departure(s))).url).request().read_head()
    refused, reset, open_ = server.json("traffic")
    assert "Connection refused" in refused["failure"] and reset["failure"] == "Connection reset by the origin"
    assert server.json("traffic", "repeat", "1")["request"]["postData"]["text"] == "order"
    assert (open_["in_flight"], open_["status"], open_["failure"]) == (True, 200, None)


def test_filters_counting_and_har(origin, serve, tmp_path):
    server, binary = serve(), bytes(range(256))
    server.add("s", {"match": {"path": "/b"}, "fault": "http_status"})
    link = server.link(origin(lambda stream: (stream.read(), stream.respond(binary))).url)
    for target, method, body in [
        ("/a", "GET", None),
        ("/b", "GET", None),
        ("/a", "POST", b'{"operationName": "Op", "n": 5}'),
    ]:
        link.fetch(target, method, body=body)
    filters = {
        "--url=*/a": [1, 3],
        "--method=post": [3],
        "--status=5xx": [2],
        "--broken": [2],
        "--operation=Op": [3],
        "--app=curl": [],
        "--limit=2": [2, 3],
    }
    assert {flag: [entry["number"] for entry in server.json("traffic", flag)] for flag in filters} == filters
    assert server.json("traffic", "count", "{app: 'python*', conditions: [{json: /n, less_than: 6}]}") == {
        "matching": 1,
        "captured": 3,
    }

    file = tmp_path / "traffic.har"
    server.cli("traffic", "export", file, "--url", "*/a")
    entries = json.loads(file.read_text())["log"]["entries"]
    assert [entry["request"]["method"] for entry in entries] == ["GET", "POST"] and file.stat().st_mode & 0o777 == 0o600
    assert base64.b64decode(entries[0]["response"]["content"]["text"]) == binary
    assert "status" in server.cli("traffic", "--status", "404", "clear", code=4) and len(server.json("traffic")) == 3
    server.cli("traffic", "clear")
    assert server.json("traffic") == []


def test_capture_is_bounded(origin, serve):
    server = serve()
    link = server.link(origin(lambda stream: stream.respond(stream.read().body)).url)
    assert len(link.fetch(method="POST", body=b"x" * 2_000_000).body) == 2_000_000
    content = server.json("traffic", "show", "1")["response"]["content"]
    assert (content["size"], len(content["text"])) == (2_000_000, 256 * 1024) and "256 KiB" in content["comment"]
    assert "not captured whole" in server.cli("traffic", "repeat", "1", code=4)
    server.add("s", {"fault": "http_status"})
    for _ in range(135):
        link.fetch(method="POST", body=bytes(2**20))
    assert 60 < server.api("POST", "traffic/count", {"url": "*"})["captured"] < 128


def test_a_scenario_from_a_request_fails_it_twice(origin, serve):
    server = serve()
    link = server.link(origin().url)

    def status(operation):
        return link.fetch("/graphql", "POST", body=b'{"query": "mutation %s {a}"}' % operation).status

    status(b"Pay")
    assert server.json("scenarios", "create", "--request", "1", "--on")["name"] == "Fail Pay"
    assert [status(name) for name in (b"Other", b"Pay", b"Pay", b"Pay")] == [200, 503, 503, 200]
    assert server.json("scenarios", "create", "--request", "1")["name"] == "Fail Pay 2"


def test_compose_goes_through_the_scenarios(origin, serve):
    target, server = origin(hello, tls=True), serve()
    server.add("s", {"when": {"nth": 1}, "fault": "http_status"}, {"match": {"path": "/slow"}, "fault": "timeout"})
    compose = ["traffic", "compose", f"{target.url}/x?y", "-X", "put", "-H", "Authorization: Bearer real", "-d", "data"]
    assert "503 Service Unavailable" in server.cli(*compose)
    assert server.cli("traffic", "repeat", "1").endswith("\nhello\n")
    sent = target.requests[0]
    assert (sent.method, sent.target, sent.header("authorization"), sent.body) == (
        "PUT",
        "/x?y",
        "Bearer real",
        b"data",
    )
    assert server.json("traffic", "compose", f"{target.url}/slow", "--timeout", "50ms")["status"] is None
