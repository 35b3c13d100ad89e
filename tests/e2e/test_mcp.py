"""npm's official MCP clients, one for each revision of the protocol."""

import json
import subprocess
from pathlib import Path

import pytest
from harness.mishap import BINARY, environment, mishap


@pytest.mark.parametrize("revision", ["2025-11-25", "2026-07-28"])
def test_every_action(node, origin, serve, revision):
    server = serve()
    link = server.link(origin().url)

    def call(*calls, tool="failure_scenarios"):
        command = [
            node,
            Path(__file__).parent / "clients/mcp.mjs",
            revision,
            BINARY,
            json.dumps([[tool, c] for c in calls]),
        ]
        output = json.loads(subprocess.check_output(command, env=environment(**server.env), timeout=60))
        assert [t["name"] for t in output["tools"]] == ["failure_scenarios", "traffic"] and output["server"][
            "name"
        ] == "mishap"
        return [r["content"][0]["text"] if r["isError"] else r["structuredContent"] for r in output["results"]]

    teapot = {"name": "pot", "experiments": [{"match": {"path": "/pot"}, "fault": {"http_status": 418}}]}
    templates, flaky, pot, _, bad, unknown = call(
        {"action": "templates"},
        {
            "action": "create",
            "template": "flaky-api",
            "url": "*/a",
            "conditions": [{"query": "n", "is": 1}],
            "on": True,
        },
        {"action": "create", "definition": teapot},
        {"action": "on", "name": "pot"},
        {
            "action": "create",
            "definition": teapot | {"name": "x", "experiments": [{"match": {"path": "/"}, "fault": {"drop": 5}}]},
        },
        {"action": "lsit"},
    )
    assert "flaky-api" in [t["id"] for t in templates["templates"]] and (flaky["on"], pot["on"]) == (True, False)
    assert "drop: '5' is not a size" in bad and "did you mean 'list'" in unknown
    assert [link.fetch(target).status for target in ("/a?n=1&token=SECRET", "/a?n=2", "/pot")] == [503, 200, 418]

    broken, shown = call({"action": "list", "broken": True}, {"action": "show", "number": 2}, tool="traffic")
    assert [r["number"] for r in broken["requests"]] == [1, 3] and shown["response"]["content"]["text"] == "hello"
    listed, log, reset, updated, off, _, gone = call(
        {"action": "list"},
        {"action": "log", "name": "flaky api"},
        {"action": "reset", "name": "Flaky API"},
        {"action": "update", "name": "pot", "template": "timeouts", "url": "*"},
        {"action": "off", "name": "pot"},
        {"action": "delete", "name": "pot"},
        {"action": "log", "name": "pot"},
    )
    assert [s["experiments"][0]["fired"] for s in listed["scenarios"]] == [1, 1] and log["log"][0][
        "result"
    ] == "Answered 503"
    assert (reset["experiments"][0]["matched"], updated["experiments"][0]["name"], off["on"]) == (
        0,
        "time out after 30 s",
        False,
    )
    assert "unknown scenario 'pot'" in gone and "SECRET" not in json.dumps([broken, log])


def test_protocol_errors_and_no_server(tmp_path):
    future = {"_meta": {"io.modelcontextprotocol/protocolVersion": "2099-01-01"}}
    requests = [
        {"id": 1, "method": "tools/list", "params": future},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "nothing"},
        {"id": 3, "method": "tools/call", "params": {"name": "nothing"}},
        [],
        {"id": 4, "method": "tools/call", "params": {"name": "traffic", "arguments": {"action": "list"}}},
    ]
    lines = "{broken\n" + "".join(json.dumps(request) + "\n" for request in requests)
    replies = [
        json.loads(line) for line in mishap("mcp", input=lines, env={"MISHAP_HOME": str(tmp_path)}).stdout.splitlines()
    ]
    assert [reply["error"]["code"] for reply in replies[:-1]] == [-32700, -32022, -32601, -32602, -32600]
    assert replies[-1]["result"] == {
        "content": [{"type": "text", "text": "mishap serve is not running"}],
        "isError": True,
    }
