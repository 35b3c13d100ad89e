"""npm's @grpc/grpc-js and ws, at both ends."""

import json
import subprocess
from pathlib import Path

import pytest
from harness.wire import PATIENCE

CLIENTS = Path(__file__).parent / "clients"
pytestmark = pytest.mark.parametrize("tls", [False, True], ids=["plain", "tls"])


@pytest.fixture
def peer(request, node, pki, tls):
    def start(script):
        process = subprocess.Popen(
            [node, CLIENTS / script, "serve", *[pki.key, pki.certificate] * tls], stdout=subprocess.PIPE
        )
        request.addfinalizer(lambda: (process.terminate(), process.communicate()))
        return int(process.stdout.readline())

    return start


def call(node, run, script, *arguments):
    output = subprocess.check_output(
        [node, "--no-warnings", CLIENTS / script, "call", *arguments], env=run.env, timeout=PATIENCE
    )
    return [json.loads(line) for line in output.splitlines()]


@pytest.fixture
def grpc(peer, node, tls):
    port = peer("grpc.mjs")
    return lambda run, *methods: call(node, run, "grpc.mjs", f"localhost:{port}", "tls" if tls else "plain", *methods)


@pytest.mark.parametrize("conditions", [[], [{"body_contains": "never"}]], ids=["streamed", "with a body condition"])
def test_grpc_passes(proxy, grpc, conditions):
    run = proxy({"match": {"conditions": conditions}, "probability": 0, "fault": "reset"})
    assert grpc(run, "Once", "Fail", "Chat") == [
        {"replies": ["HI"], "code": 0, "details": "OK", "cost": "7"},
        {"replies": [], "code": 5, "details": "no such thing"},
        {"replies": ["0", "1", "2", "3"], "code": 0, "details": "OK", "cost": "7"},
    ]
    assert run.stop()["requests"] == 3


def test_grpc_faults(proxy, grpc):
    faults = [
        {"grpc_status": "resource_exhausted", "grpc_message": "100% busy ☃"},
        {"grpc_status": 4},
        {"reset": True},
        {"stream_cutoff_tokens": 2, "cut": "clean"},
    ]
    run = proxy(*({"when": {"nth": number}, "fault": fault} for number, fault in enumerate(faults, 1)))
    results = grpc(run, "Once", "Chat", "Once", "Chat", "Once")
    assert [(result["code"], result["replies"]) for result in results] == [
        (8, []),
        (4, []),
        (13, []),
        (0, ["0", "1"]),
        (0, ["HI"]),
    ]
    assert results[0]["details"] == "100% busy ☃"


@pytest.mark.parametrize(
    "experiment, expected",
    [
        ({"fault": "reset", "probability": 0}, {"echoes": 4, "code": 4000}),
        ({"fault": "http_status"}, {"echoes": 0, "code": 1006, "error": "Unexpected server response: 503"}),
        ({"fault": "reset"}, {"echoes": 0, "code": 1006, "error": "read ECONNRESET"}),
        ({"fault": "drop"}, {"echoes": 0, "code": 1006}),
        ({"fault": {"drop": "100kB"}}, {"echoes": 1, "code": 1006}),
        ({"fault": {"trickle": "1MB/s"}}, {"echoes": 4, "code": 4000}),
        ({"fault": {"stream_cutoff_tokens": 2}}, {"echoes": 2, "code": 1006}),
        ({"fault": {"stream_cutoff_tokens": 2, "cut": "clean"}}, {"echoes": 2, "code": 1000}),
    ],
    ids=str,
)
def test_websocket(proxy, peer, node, tls, experiment, expected):
    run = proxy(experiment)
    assert call(node, run, "websocket.mjs", f"{'wss' if tls else 'ws'}://localhost:{peer('websocket.mjs')}/") == [
        expected
    ]
    assert run.counts() == [(1, experiment.get("probability", 1))]
