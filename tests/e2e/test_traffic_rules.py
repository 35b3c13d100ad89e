"""Block List, Rewrite, Map Local and Network Conditions, and their order."""

import gzip
import time
from concurrent.futures import ThreadPoolExecutor

import pytest


def test_the_block_list_comes_before_everything(origin, serve):
    target, server = origin(), serve()
    server.add("s", {"fault": "http_status"})
    server.add_rule(name="ads", match={"path": "/ads/*"}, block=True)
    server.add_rule(match={"conditions": [{"body_contains": "spy"}]}, block="reset")
    link = server.link(target.url)
    assert link.fetch("/ads/1").status == 403 and server.json("traffic")[0]["rules"] == ["ads"]
    assert server.link(target.url).fetch(method="POST", body=b"a spy").ending == "reset"
    assert server.json("scenarios")[0]["experiments"][0]["matched"] == 0
    server.cli("rules", "off", "ads")
    assert link.fetch("/ads/1").status == 503


@pytest.mark.parametrize("http2", [False, True])
def test_rewrite(origin, serve, http2):
    def handler(stream):
        stream.read()
        stream.respond(gzip.compress(b"price 12, price 7"), headers=[("Content-Encoding", "gzip"), ("X-Old", "1")])

    named, actual, server = origin(tls=True), origin(handler), serve()
    request = {
        "set_headers": {"X-Set": "new"},
        "remove_headers": ["x-gone"],
        "set_query": {"a": "1 2"},
        "remove_query": "b",
        "replace_url": [{"find": f"{named.url}/v1", "with": f"{actual.url}/v2"}],
        "replace_body": [{"find": "$.", "with": "\\1"}],
    }
    response = {
        "status": 201,
        "remove_headers": "X-Old",
        "replace_body": {"find": r"(\d+)", "with": r"<\1>", "regex": True},
    }
    server.add_rule(rewrite={"request": request, "response": response})
    got = server.link(named.url, http2=http2).fetch(
        "/v1/x?a=0&b=1&c=%7e", "POST", [("x-set", "old"), ("x-gone", "1")], b"pay $. now"
    )
    sent = actual.requests[0]
    assert (sent.target, sent.body, named.requests) == ("/v2/x?c=%7e&a=1%202", b"pay \\1 now", [])
    assert [sent.header(name) for name in ("x-set", "x-gone", "host")] == ["new", None, f"localhost:{actual.port}"]
    assert (got.status, got.header("x-old"), gzip.decompress(got.body)) == (201, None, b"price <12>, price <7>")


def test_faults_match_the_request_as_sent_and_act_on_map_local(serve, tmp_path):
    (tmp_path / "orders.json").write_text("[1, 2, 3]")
    (tmp_path / "rules.yaml").write_text(
        """
        format: 1
        rules:
          - {match: {path: /old}, rewrite: {request: {replace_url: {find: /old, with: /new}}}}
          - {match: {path: /new}, map_local: {file: orders.json}}
          - {match: {path: /text}, map_local: {status: 404, body: gone, headers: {X: y}}}
          - {match: {url: '*'}, network: {latency: 1h}}
        """
    )
    server = serve()
    server.cli("rules", "import", "rules.yaml", cwd=tmp_path)
    server.add(
        "s",
        {"match": {"path": "/new"}, "fault": "reset"},
        {"match": {"path": "/old"}, "when": {"nth": 2}, "fault": "truncate"},
    )
    link = server.link("https://nowhere.invalid")
    first, second, text = link.fetch("/old"), link.fetch("/old"), link.fetch("/text")
    assert (first.body, first.header("content-type"), second.body) == (b"[1, 2, 3]", "application/json", b"[1, ")
    assert (text.status, text.body, text.header("x")) == (404, b"gone", "y")
    (tmp_path / "orders.json").unlink()
    assert b"cannot read" in link.fetch("/old").body


@pytest.mark.parametrize("direction", ["download", "upload"])
def test_bandwidth_is_shared(origin, serve, direction):
    body, server = bytes(20_000), serve("--workers", 2)
    target = origin(lambda stream: stream.respond(b"" if stream.read().body else body))
    server.add_rule(network={"latency": "50ms", direction: "200kB/s"})
    links, start = [server.link(target.url) for _ in range(4)], time.monotonic()
    with ThreadPoolExecutor(4) as pool:
        got = list(pool.map(lambda link: link.fetch("/", "POST", body=body if direction == "upload" else b""), links))
    assert time.monotonic() - start >= 0.05 + 0.4 - 0.02
    assert [message.body for message in (got if direction == "download" else target.requests)] == [body] * 4


def test_a_preset(origin, serve):
    server = serve()
    server.add_rule(network="3G")
    start = time.monotonic()
    assert server.link(origin().url).fetch().body == b"hello" and time.monotonic() - start >= 0.3


@pytest.mark.parametrize(
    "rule, words",
    [
        ({}, "exactly one of"),
        ({"network": "5g"}, "valid: 2g, 3g, 4g"),
        ({"map_local": {"file": "relative.json"}}, "file: write the file's whole path"),
        ({"rewrite": {"request": {"replace_body": {"find": "(", "with": "", "regex": True}}}}, "not a valid RE2"),
        ({"rewrite": {"response": {"remove_headers": "Content-Length"}}}, "cannot be removed"),
    ],
    ids=str,
)
def test_a_bad_rule_is_refused(serve, rule, words):
    status, text = serve().request("POST", "rules", {"match": {"url": "*"}} | rule)
    assert status == 400 and words in text


def test_map_local_sees_the_body_of_a_rewritten_request(origin, serve):
    server = serve()
    server.add_rule(match={"path": "/old"}, rewrite={"request": {"replace_url": [{"find": "/old", "with": "/new"}]}})
    server.add_rule(match={"path": "/new", "conditions": [{"body_contains": "tea"}]}, map_local={"body": "mapped"})
    assert server.link(origin().url).fetch("/old", "POST", body=b"tea").body == b"mapped"


def test_a_rules_default_name_has_no_secret(serve):
    assert "hunter2" not in serve().add_rule(match={"url": "a.test/?token=hunter2"}, block=True)["name"]
