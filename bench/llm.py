"""What a provider's reply costs beside a plain written 503, and what a large prompt costs."""

import json
import statistics
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import cpu
import servers
from servers import HOST, Origin

TOOL = {"type": "object", "properties": {"city": {"type": "string"}, "days": {"type": "integer"}}, "required": ["city"]}
PATHS = {
    "openai": "/v1/chat/completions",
    "responses": "/v1/responses",
    "anthropic": "/v1/messages",
    "gemini": "/v1beta/models/m:streamGenerateContent",
    "bedrock": "/model/m/converse-stream",
}

# Name, API, failure (none: a plain 503), status, streamed, bytes of prompt.
CASES: list[tuple[str, str, str | None, int, bool, int]] = [
    ("OpenAI 429", "openai", "rate-limited", 429, False, 200),
    ("Anthropic 429", "anthropic", "rate-limited", 429, False, 200),
    ("OpenAI tool call", "openai", "malformed-tool-use", 200, False, 200),
    ("OpenAI stream", "openai", "max-tokens-truncation", 200, True, 200),
    ("Responses stream", "responses", "max-tokens-truncation", 200, True, 200),
    ("Anthropic stream", "anthropic", "max-tokens-truncation", 200, True, 200),
    ("Gemini stream", "gemini", "max-tokens-truncation", 200, True, 200),
    ("Bedrock stream", "bedrock", "max-tokens-truncation", 200, True, 200),
    ("OpenAI 429, 256 KiB prompt", "openai", "rate-limited", 429, False, 2**18),
    ("OpenAI 429, 1 MiB prompt", "openai", "rate-limited", 429, False, 2**20),
    ("OpenAI 429, 4 MiB prompt", "openai", "rate-limited", 429, False, 2**22),
    ("A failure that is not due, 1 MiB prompt", "openai", None, 503, False, 2**20),
]


def write_inputs(folder: Path, api: str, failure: str | None, stream: bool, size: int) -> tuple[Path, Path]:
    prompt = ('What is the "weather" in Zürich?\n' * size)[:size]
    request = {"model": "m", "stream": stream, "messages": [{"role": "user", "content": prompt}]}
    request["tools"] = [{"type": "function", "function": {"name": "forecast", "parameters": TOOL}}]
    llm = {
        "failure": failure or "rate-limited",
        "provider": "openai" if api == "responses" else api,
        "match": {"host": HOST},
    }
    plain = {"match": {"host": HOST}, "fault": {"http_status": 503}}
    for name, experiments in {"llm": [llm | {"probability": int(bool(failure))}, plain], "plain": [plain]}.items():
        (folder / f"{name}.json").write_text(json.dumps({"experiments": experiments}))
    (folder / "request.json").write_text(json.dumps(request, ensure_ascii=False))
    return folder / "llm.json", folder / "plain.json"


def table(build: Path, origin: Origin, wanted: Callable[[str], bool]) -> Iterator[str]:
    yield "| CPU per request, µs | mishap | A plain 503 to the same request | Ratio |"
    yield "|---|--:|--:|--:|"
    for name, api, failure, status, stream, size in CASES:
        if not wanted(f"LLM {name}"):
            continue
        scenario, plain = write_inputs(origin.folder, api, failure, stream, size)
        case = cpu.Case(name, "plain", PATHS[api], min(20_000, 2**27 // size))
        with servers.mishap(build / "mishap", origin, scenario) as ours, servers.mishap(
            build / "mishap", origin, plain
        ) as base:

            def measure(proxy: servers.Proxy) -> float:
                flags: tuple[str, ...] = (
                    "--body",
                    str(origin.folder / "request.json"),
                    "--status",
                    str(status if proxy is ours else 503),
                )
                flags += ("--connections", "64" if size < 2**16 else "8")
                return cpu.microseconds(
                    cpu.load_command(build, origin, proxy, replace(case, flags=flags)), proxy, case.requests
                )

            samples = cpu.take_turns([ours, replace(base, name="plain")], measure)
        medians = " | ".join(f"{statistics.median(values):.1f}" for values in samples.values())
        yield f"| {name} | {medians} | {cpu.median_ratio(*samples.values()):.2f} |"
