"""Each command, the API, MCP and each fault, on small and large inputs; many waits at once; two workers against one."""

import json
import shlex
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import cpu
import servers
from servers import Origin, Proxy

FAULTS: list[tuple[str, object, str, int]] = [
    ("`delay`", {"delay": "1ms"}, "/1k", 200),
    ("`trickle`", {"trickle": "1GB/s"}, "/64k", 200),
    ("`truncate`", "truncate", "/64k", 200),
    ("`truncate`", "truncate", "/1m", 200),
    ("`stale`", "stale", "/1k", 200),
    ("`stale`", "stale", "/1m", 200),
    ("`after_origin`", {"http_status": 503, "after_origin": True}, "/1k", 503),
]


def scenario(origin: Origin, experiment: dict[str, object]) -> Path:
    file = origin.folder / "one.json"
    file.write_text(json.dumps({"name": "one", "experiments": [{"match": {"url": "*"}} | experiment]}))
    return file


def cost(build: Path, origin: Origin, experiment: dict[str, object], case: cpu.Case) -> float:
    with servers.mishap(build / "mishap", origin, scenario(origin, experiment)) as proxy:
        command = cpu.load_command(build, origin, proxy, case)
        return statistics.median(cpu.microseconds(command, proxy, case.requests) for _ in range(3))


def fault_rows(build: Path, origin: Origin) -> Iterator[str]:
    yield "| CPU per request, µs | With it | Without |\n|---|--:|--:|"
    idle: dict[str, object] = {"fault": "reset", "probability": 0}
    for name, fault, path, status in FAULTS:
        requests = 400 if path == "/1m" else 5000
        broken = cost(
            build, origin, {"fault": fault}, cpu.Case("", "plain", path, requests, flags=("--status", str(status)))
        )
        without = cost(build, origin, idle, cpu.Case("", "plain", path, requests))
        yield f"| {name}, {path[1:-1]} {path[-1].upper()}iB | {broken:.0f} | {without:.0f} |"
    for kib in (1, 1024, 8192):
        body = origin.folder / "body.json"
        body.write_text(json.dumps({"items": [{"id": n, "name": "green tea"} for n in range(kib * 30)], "total": 5}))
        case = cpu.Case("", "plain", "/1k", max(24, 5000 // kib), flags=("--body", str(body), "--connections", "4"))
        for label, condition in (("json", {"json": "/total", "is": 6}), ("body_contains", {"body_contains": "coffee"})):
            matching = cost(build, origin, idle | {"match": {"url": "*", "conditions": [condition]}}, case)
            yield f"| A `{label}` condition on {kib:,} KiB | {matching:.0f} | {cost(build, origin, idle, case):.0f} |"


def milliseconds(command: list[object], home: Path, text: str = "") -> float:
    times = []
    for _ in range(5):
        start = time.perf_counter()
        subprocess.run(
            servers.pinned(servers.ALL_CPUS, command),
            input=text.encode(),
            env={"MISHAP_HOME": str(home), "PATH": "/usr/bin:/bin"},
            stdout=subprocess.DEVNULL,
            check=True,
        )
        times.append(time.perf_counter() - start)
    return statistics.median(times) * 1000


def command_rows(build: Path, origin: Origin) -> Iterator[str]:
    yield "| Time, ms | 10 requests captured | 10,000 |\n|---|--:|--:|"
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
    messages = [("initialize", hello), ("tools/call", {"name": "traffic", "arguments": {"action": "list"}})]
    mcp = "".join(
        json.dumps({"jsonrpc": "2.0", "id": i, "method": m, "params": p}) + "\n" for i, (m, p) in enumerate(messages)
    )
    commands = [
        "scenarios",
        "scenarios move one 1",
        "scenarios log one",
        "env",
        "rules export -",
        "traffic",
        "traffic --json",
        "traffic --status 5xx",
        "traffic show 9",
        "traffic findings",
        "traffic count '{url: a}'",
        "traffic export -",
        "mcp",
    ]
    figures: dict[str, list[str]] = {}
    with servers.serve(build / "mishap", origin, scenario(origin, {"fault": "reset", "probability": 0})) as proxy:
        for requests in (10, 9_990):
            subprocess.run(cpu.load_command(build, origin, proxy, cpu.Case("", "plain", "/1k", requests)), check=True)
            for command in commands:
                took = milliseconds([build / "mishap", *shlex.split(command)], proxy.roots.parent, mcp)
                figures.setdefault(command, []).append(f"{took:.0f}")
    for command, cells in figures.items():
        yield f"| `mishap {command}` | {' | '.join(cells)} |"


def wall_seconds(build: Path, origin: Origin, proxy: Proxy, case: cpu.Case) -> float:
    start = time.perf_counter()
    subprocess.run(cpu.load_command(build, origin, proxy, case), check=True)
    return time.perf_counter() - start


def load_lines(build: Path, origin: Origin) -> Iterator[str]:
    waiting = cpu.Case("", "plain", "/1k", 10_000, flags=("--connections", "10000", "--status", "503"))
    with servers.mishap(
        build / "mishap", origin, scenario(origin, {"fault": {"delay": "2s", "http_status": 503}})
    ) as proxy:
        took = wall_seconds(build, origin, proxy, waiting)
        mib = proxy.memory_kib("VmHWM") / 1024
        yield f"10,000 requests at once, each delayed 2 s, are done in {took:.2f} s and {mib:.0f} MiB."
    rates = []
    for workers in (1, 2):
        with servers.serve(build / "mishap", origin, workers=workers, cpus=servers.ALL_CPUS) as proxy:
            case = cpu.Case("", "tls", "/1k", 30_000)
            rates.append(case.requests / statistics.median(wall_seconds(build, origin, proxy, case) for _ in range(5)))
    yield f"Over TLS, `serve` passes {rates[0]:,.0f} requests a second with one worker and {rates[1]:,.0f} with two."


def table(build: Path, origin: Origin, wanted: Callable[[str], bool]) -> Iterator[str]:
    for name, rows in (("each fault", fault_rows), ("each command", command_rows), ("many at once", load_lines)):
        if wanted(name):
            yield from rows(build, origin)
            yield ""
