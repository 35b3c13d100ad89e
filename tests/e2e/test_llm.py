"""The vendors' own SDKs judge every failure mode, and the offline stand-in."""

import json
import subprocess
from pathlib import Path

import jsonschema
import pytest
from harness.mishap import mishap, write_scenario
from harness.wire import Http1Link

SDKS = ["chat", "responses", "azure", "anthropic", "gemini", "bedrock"]
ARGUMENTS = {
    "type": "object",
    "properties": {"id": {"type": "integer", "minimum": 1000}, "note": {"type": "string"}},
    "required": ["id"],
    "additionalProperties": False,
}


def error(name, status=None, **more):
    return {"error": name} | ({"status": status} if status else {}) | more


def stops(*reasons):
    return [reason and {"stop": reason} for reason in reasons]


def server_errors(status, anthropic, bedrock):
    return [error(name, status) for name in ["InternalServerError"] * 3 + [anthropic, "ApiError", bedrock]]


LIMITED = error("RateLimitError", 429, retryAfter="1")
FINISHED = stops("stop", "completed", "stop", "end_turn", "STOP", "end_turn")
OUT_OF_TOKENS = stops("length", "max_output_tokens", "length", "max_tokens", "MAX_TOKENS", "max_tokens")
UNAVAILABLE = server_errors(503, "ServiceUnavailableError", "ServiceUnavailableException")
ERROR_EVENTS = [error("APIError")] * 3 + [
    error("APIError", code="overloaded_error"),
    error("ApiError", 503),
    error("ModelStreamErrorException"),
]

# What each SDK gives, in the order of SDKS. None: that provider has no such failure.
MODES = {
    "rate-limited": [LIMITED | {"code": "rate_limit_exceeded"}] * 2
    + [
        LIMITED | {"code": "429"},
        LIMITED | {"code": "rate_limit_error"},
        error("ApiError", 429),
        error("ThrottlingException", 429),
    ],
    "quota-exhausted": [error("RateLimitError", 429, code="insufficient_quota")] * 2
    + [
        LIMITED | {"retryAfter": "86400"},
        error("BadRequestError", 400),
        error("ApiError", 429),
        error("ThrottlingException", 429),
    ],
    "server-error": server_errors(500, "InternalServerError", "InternalServerException"),
    "unavailable": UNAVAILABLE,
    "gateway-timeout": server_errors(504, "GatewayTimeoutError", "InternalServerException"),
    "overloaded": [None] * 3 + [error("OverloadedError", 529, code="overloaded_error"), None, None],
    "request-too-large": [None] * 3 + [{"status": 413, "code": "request_too_large"}, None, None],
    "timeout": [error("APIConnectionError")] * 4 + [error("TypeError"), error("Error")],
    "context-overflow": [error("BadRequestError", 400, code="context_length_exceeded")] * 3
    + [error("BadRequestError", 400), error("ApiError", 400), error("ValidationException", 400)],
    "content-filtered": stops("content_filter", "content_filter")
    + [error("BadRequestError", 400, code="content_filter")]
    + stops("refusal", "SAFETY", "content_filtered"),
    "refusal": [{"refusal": "I can't help with that."}] * 3 + stops("refusal", None, None),
    "empty-response": FINISHED,
    "malformed-json": [stop | {"text": '{"status":"ok","count":3,}'} for stop in FINISHED],
    "max-tokens-truncation": OUT_OF_TOKENS,
    "malformed-tool-use": stops(
        "tool_calls", "completed", "tool_calls", "tool_use", "MALFORMED_FUNCTION_CALL", "tool_use"
    ),
    "tool-use-cutoff": OUT_OF_TOKENS[:4] + [None] + OUT_OF_TOKENS[5:],
    "stream-error": UNAVAILABLE[:3] + [error("OverloadedError", 529)] + UNAVAILABLE[4:],
    "streaming-cutoff": FINISHED,
    "slow-first-token": FINISHED,
}
STREAMED = {
    "stream-error": ERROR_EVENTS,
    "streaming-cutoff": [
        error("TypeError"),
        error("OpenAIError"),
        error("TypeError"),
        error("APIConnectionError"),
        error("TypeError"),
        error("Error"),
    ],
}


@pytest.fixture
def call(node):
    def run(proxy, calls):
        command = [
            node,
            "--no-warnings",
            Path(__file__).parent / "clients/sdks.mjs",
            json.dumps([{"model": "my-model"} | c for c in calls]),
        ]
        return json.loads(subprocess.check_output(command, env=proxy.env, timeout=60))

    return run


def fits(arguments):
    try:
        jsonschema.validate(json.loads(arguments), ARGUMENTS)
    except (ValueError, jsonschema.ValidationError):
        return False
    return True


@pytest.mark.parametrize("mode", MODES)
def test_each_mode_on_each_provider(proxy, call, mode):
    cases = [
        ({"sdk": sdk, "stream": stream, "tools": ARGUMENTS if "tool" in mode else None}, expected)
        for stream, table in [(False, MODES[mode]), (True, STREAMED.get(mode, MODES[mode]))]
        for sdk, expected in zip(SDKS, table, strict=True)
        if expected
    ]
    run = proxy({"failure": mode}, flags=["--offline"])
    for (asked, expected), got in zip(cases, call(run, [{k: v for k, v in asked.items() if v} for asked, _ in cases])):
        assert got == got | expected, asked
        assert got.get("model", "my-model") == "my-model"
        if "status" in got and asked["sdk"] != "gemini":
            assert got["id"], asked
        if mode == "empty-response":
            assert not got.get("text")
        if "tool" in mode and asked["sdk"] != "gemini":
            assert got["tool"] == "find_order", asked
            # Anthropic's SDK makes what it can of half a stream of arguments.
            assert not fits(got["args"]) or (mode == "tool-use-cutoff" and "note" not in got["args"]), asked
    assert sum(fired for _, fired in run.counts()) == len(cases) // (2 if mode == "streaming-cutoff" else 1)


def test_cut_error_ends_a_stream_with_the_vendors_event(proxy, call):
    run = proxy({"fault": {"stream_cutoff_tokens": 200, "cut": "error"}}, flags=["--offline"])
    for extra in ({}, {"tools": ARGUMENTS}, {"schema": ARGUMENTS}):
        for got, expected in zip(call(run, [{"sdk": sdk, "stream": True} | extra for sdk in SDKS]), ERROR_EVENTS):
            assert got == got | expected
    assert run.counts() == [(18, 18)]


def test_a_stalled_stream_has_ten_events(proxy):
    run = proxy({"failure": "stream-stall"}, flags=["--offline", "--verbose"])
    stream = run.link("https://api.anthropic.com").request("/v1/messages", "POST", body=b'{"stream": true}')
    run.wait_for_log("Stalled after 10 events")
    assert stream.read(lambda got: got.body.count(b"\n\n") == 10).ending is None and stream.link.is_quiet(stream)


@pytest.mark.parametrize("stream", [False, True])
def test_the_stand_in_fits_the_request(proxy, call, stream):
    kinds = [{}, {"tools": ARGUMENTS}, {"tools": ARGUMENTS, "afterTool": True}, {"schema": ARGUMENTS}]
    run = proxy(flags=["--offline"])
    results = call(run, [{"sdk": sdk, "stream": stream} | kind for sdk in SDKS for kind in kinds])
    for i, finished in enumerate(FINISHED):
        text, tool, after_tool, structured = results[4 * i : 4 * i + 4]
        assert text == text | finished and len(text["text"].split()) > 20
        assert tool["tool"] == "find_order" and fits(tool["args"]) and fits(structured["text"])
        assert after_tool["text"] and not after_tool.get("tool")
    assert (
        run.stop()["stand_in_replies"] == run.report["requests"] == 24
        and "24 answered by the offline stand-in" in run.stderr
    )


def test_embeddings(proxy, call):
    calls = [{"sdk": sdk, "embed": ["a", "b", "a"]} for sdk in ("chat", "azure", "gemini")]
    for got, size in zip(call(proxy(flags=["--offline"]), calls), (1536, 1536, 768)):
        a, b, again = got["vectors"]
        assert a == again != b and len(a) == size and sum(x * x for x in a) == pytest.approx(1, abs=1e-4)
    for got in call(proxy({"failure": "zero-embeddings"}, flags=["--offline"]), calls):
        assert [set(vector) for vector in got["vectors"]] == [{0}] * 3


def post(link, target, body):
    return link.fetch(target, "POST", body=body if isinstance(body, bytes) else json.dumps(body).encode())


def test_structured_output_fits_demanding_schemas(proxy):
    node = {
        "type": "object",
        "properties": {"next": {"anyOf": [{"$ref": "#/$defs/node"}, {"type": "null"}]}},
        "required": ["next"],
    }
    properties = {
        "chain": {"$ref": "#/$defs/node"},
        "map": {"type": "object", "minProperties": 2, "additionalProperties": {"type": "integer"}},
        "kind": {"enum": ["a", 2, None]},
        "fixed": {"const": {"a": [1.5]}},
        "share": {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1},
        "even": {"type": "integer", "multipleOf": 2, "maximum": -3},
        "tags": {
            "type": "array",
            "minItems": 3,
            "items": {"type": ["string", "null"], "minLength": 12, "maxLength": 12},
        },
        "pair": {"type": "array", "prefixItems": [{"type": "boolean"}, {"type": "string", "format": "email"}]},
        "both": {
            "allOf": [
                {"properties": {"a": {"type": "integer"}}, "required": ["a"]},
                {"properties": {'b"é': {}}, "required": ['b"é']},
            ]
        },
    }
    schema = {"type": "object", "properties": properties, "required": list(properties), "$defs": {"node": node}}
    request = {"response_format": {"type": "json_schema", "json_schema": {"schema": schema}}}
    texts = []
    for seed in (1, 1, 2):
        reply = post(
            proxy(flags=["--offline", "--seed", seed]).link("https://api.openai.com"), "/v1/chat/completions", request
        )
        texts.append(json.loads(reply.body)["choices"][0]["message"]["content"])
        jsonschema.validate(json.loads(texts[-1]), schema, format_checker=jsonschema.FormatChecker())
    assert texts[0] == texts[1] != texts[2]


@pytest.mark.parametrize("mode", ["rate-limited", "malformed-json", "malformed-tool-use"])
def test_a_body_that_is_not_json_still_gets_the_fault(proxy, mode):
    run = proxy({"failure": mode, "provider": "openai"}, flags=["--offline"])
    assert json.loads(post(run.link("https://api.openai.com"), "/v1/chat/completions", b"\xff not json").body)
    assert run.counts() == [(1, 1)]


def test_the_stand_in_calls_only_an_allowed_tool(proxy):
    tools = [{"type": "function", "function": {"name": name}} for name in "abcdefgh"]
    choice = {"type": "allowed_tools", "allowed_tools": {"mode": "required", "tools": tools[5:6]}}
    reply = post(
        proxy(flags=["--offline"]).link("https://api.openai.com"),
        "/v1/chat/completions",
        {"tools": tools, "tool_choice": choice},
    )
    assert json.loads(reply.body)["choices"][0]["message"]["tool_calls"][0]["function"] == {
        "name": "f",
        "arguments": "{}",
    }


def test_a_tool_failure_needs_a_tool(proxy):
    run = proxy({"failure": "malformed-tool-use"}, flags=["--offline"])
    assert b'"end_turn"' in post(run.link("https://api.anthropic.com"), "/v1/messages", {}).body
    assert run.results() == ["Let through (the request offers no tool)"]


def test_a_provider_and_a_match_aim_at_any_host(origin, proxy):
    server = origin()
    run = proxy(
        {
            "failure": "overloaded",
            "provider": "anthropic",
            "match": {"url": f"localhost:{server.port}"},
            "when": {"nth": 1},
        }
    )
    link = run.link(server.url)
    assert [post(link, "/v1/messages", {}).status, post(link, "/v1/messages", {}).body] == [529, b"hello"]


def test_a_bare_status_at_a_vendors_host_gets_its_body(proxy):
    run = proxy({"fault": {"http_status": 429, "response_headers": {"Retry-After": 9}}}, flags=["--offline"])
    got = post(run.link("https://api.anthropic.com"), "/v1/messages", {})
    assert json.loads(got.body)["request_id"] == got.header("request-id")
    assert [value for name, value in got.headers if name.lower() == "retry-after"] == ["9"]


def test_offline(origin, proxy):
    server, run = origin(tls=True), proxy(flags=["--offline"], env={"HTTPS_PROXY": "http://localhost:1"})
    assert run.link(server.url).fetch().body == b"hello"
    for url, words in [
        ("https://other.invalid", b"--offline keeps"),
        ("http://other.invalid", b"--offline keeps"),
        ("https://api.openai.com", b"no such endpoint"),
    ]:
        got = run.link(url).fetch("/v1/files")
        assert got.status == 502 and words in got.body


def test_base_url_forwards_to_the_users_own(origin, proxy, call):
    gateway, azure = origin(lambda stream: stream.respond(b"{}", 418)), origin(
        lambda stream: stream.respond(b"{}", 410)
    )
    # Anything that went to a vendor would arrive at a closed port.
    flags = ["--base-url", *(f"--connect-to={host}::127.0.0.1:1" for host in ("api.openai.com", "api.anthropic.com"))]
    faultkit_style = {
        "match": {"host": "api.openai.com", "path": "/v1/*"},
        "when": {"nth": 1},
        "fault": {"http_status": 402},
    }
    run = proxy(
        faultkit_style, flags=flags, env={"OPENAI_BASE_URL": f"{gateway.url}/llm/", "ANTHROPIC_BASE_URL": gateway.url}
    )
    assert [call(run, [{"sdk": sdk}])[0]["status"] for sdk in ("chat", "chat", "anthropic")] == [402, 418, 418]
    assert [request.target for request in gateway.requests] == ["/llm/chat/completions", "/v1/messages"]
    assert run.stop()["requests"] == 3, "a request to a base URL that comes through the proxy counts once"

    run = proxy(flags=flags, env={"AZURE_OPENAI_ENDPOINT": azure.url})
    assert call(run, [{"sdk": "azure"}])[0]["status"] == 410
    assert azure.requests[0].target == "/openai/deployments/my-model/chat/completions?api-version=2024-10-21"


def test_base_url_leads_to_the_vendor_by_default(origin, proxy):
    server = origin(tls=True)
    run = proxy(flags=["--base-url", "--provider", "openai", "--connect-to", f"::127.0.0.1:{server.port}"])
    assert "ANTHROPIC_BASE_URL" not in run.env and run.env["OPENAI_BASE_URL"].endswith("/v1")
    assert Http1Link(run.dial(int(run.env["OPENAI_BASE_URL"][17:-3])), "x").fetch("/v1/models").status is None
    assert server.server_names == ["api.openai.com"] and "hostname mismatch" in run.problems()


FAULTKIT_FILE = """
name: my-outage
description: Written for faultkit.
requires: {platform: linux}
experiments:
  - name: busy
    failure: overloaded
    probability: 1.0
  - name: teapot
    probability: 1
    match: {host: 127.0.0.1*, path: /v1/*}
    fault:
      http_status: 418
      response_headers: {Retry-After: 30}
      response_body: |
        {"error": "teapot"}
"""


def test_a_faultkit_file_runs_unchanged(tmp_path):
    (tmp_path / "mine.yaml").write_text(FAULTKIT_FILE)
    curl = ["curl", "-s", "-d", "{}", "https://api.anthropic.com/v1/messages", "http://127.0.0.1:1/v1/x"]
    done = mishap(
        "run", "--offline", "--mode=proxy", "--config=mine.yaml", "--report=out.json", "--", *curl, cwd=tmp_path
    )
    assert (
        done.returncode == 0 and '"overloaded_error"' in done.stdout and done.stdout.endswith('{"error": "teapot"}\n')
    )
    events = json.loads((tmp_path / "out.json").read_text())["events"]
    assert [(e["experiment"], e["fault"]["HTTPStatus"]) for e in events] == [("busy-anthropic", 529), ("teapot", 418)]


def run_built_in(name, url, count, *flags):
    curl = ["curl", "-s", "--parallel", "--parallel-immediate", "-d", "{}", "-w", " <%{http_code}>", *[url] * count]
    return mishap(
        "run", "--offline", "--scenario", name, "--seed", 1, *flags, "--", "sh", "-c", '"$@"; true', "sh", *curl
    )


def test_llm_api_degraded_mixes_its_failures_on_one_call_in_five():
    output = run_built_in("llm-api-degraded", "https://api.openai.com/v1/chat/completions", 300).stdout
    counts = [output.count(f"<{status}>") for status in ("429", "503", "000")]
    assert min(counts) > 8 and 40 < sum(counts) < 80


def test_llm_outage_outlasts_an_sdks_retries(proxy, call):
    run = proxy(flags=["--offline", "--scenario", "llm-outage"])
    first, second = (call(run, [{"sdk": "bedrock", "retries": 2}])[0] for _ in range(2))
    assert (first["error"], second["stop"]) == ("ServiceUnavailableException", "end_turn")


@pytest.mark.parametrize(
    "url, empty",
    [
        ("https://docs-1.svc.x.pinecone.io/query", '"matches":[]'),
        ("http://qdrant.invalid:6333/collections/docs/points/query", '"points":[]'),
    ],
)
def test_rag_empty_results(url, empty):
    assert empty in run_built_in("rag-empty-results", url, 1, "--when", "always").stdout


@pytest.mark.parametrize(
    "experiment, flags, words",
    [
        ({"failure": "rate-limit"}, [], "did you mean 'rate-limited'? (valid: rate-limited, quota-exhausted"),
        ({"failure": "refusal", "provider": "gogle"}, [], "(valid: openai, anthropic, gemini, azure, bedrock)"),
        ({"failure": "refusal"}, ["--provider", "gemini"], "it exists for: openai, anthropic, azure"),
        ({"failure": "refusal"}, ["--provider", "openia"], "did you mean 'openai'"),
        (
            {"failure": "refusal"},
            ["--provider", "openai", "--scenario", "anthropic-overloaded"],
            "exists only for anthropic",
        ),
        ({"failure": "refusal", "match": {"host": "gateway.invalid"}}, [], "needs a 'provider'"),
        ({"failure": "refusal", "fault": "reset"}, [], "not both"),
    ],
    ids=str,
)
def test_bad_input_exits_4(tmp_path, experiment, flags, words):
    done = mishap("run", "--config", write_scenario(tmp_path / "s.json", [experiment]), *flags, "--", "true")
    assert done.returncode == 4 and words in done.stderr
