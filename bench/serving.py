"""`mishap serve`, which captures every request and logs every match."""

import json
import statistics
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import cpu
import servers
from servers import Origin

CAPTURED = [
    case
    for case in cpu.CASES
    if case.name in ("Plain, 1 KiB", "TLS in and out, 1 KiB", "Plain, 1 MiB", "New TLS connection")
]


def on_other_hosts(folder: Path, count: int) -> Path:
    hosts = [f"api{i}.example.com" if i % 2 else f"*.zone{i}.example.com" for i in range(count)]
    file = folder / f"others{count}.json"
    file.write_text(
        json.dumps({"experiments": [{"match": {"url": f"{host}/v1/*"}, "fault": "reset"} for host in hosts]})
    )
    return file


def table(build: Path, origin: Origin, wanted: Callable[[str], bool]) -> Iterator[str]:
    def turns(case: cpu.Case, *proxies: servers.Proxy) -> dict[str, list[float]]:
        return cpu.take_turns(
            list(proxies), lambda p: cpu.microseconds(cpu.load_command(build, origin, p, case), p, case.requests)
        )

    def row(name: str, samples: dict[str, list[float]], target: float) -> str:
        ratio = cpu.median_ratio(*samples.values())
        medians = " | ".join(f"{statistics.median(values):.1f}" for values in samples.values())
        return f"| {name} | {medians} | {ratio:.2f} | {target}{'' if ratio <= target else ', missed'} |"

    yield "| `serve`: CPU per request, µs | mishap | Compared with | Ratio | Target |"
    yield "|---|--:|--:|--:|--:|"
    for case in CAPTURED:
        if wanted(f"serve {case.name}"):
            with servers.serve(build / "mishap", origin) as ours, servers.haproxy(origin) as theirs:
                yield row(f"{case.name}, against HAProxy", turns(case, ours, theirs), 1.3)
    if wanted("serve 1,000 experiments"):
        with servers.serve(build / "mishap", origin, on_other_hosts(origin.folder, 1000)) as many:
            with servers.serve(build / "mishap", origin, on_other_hosts(origin.folder, 1)) as one:
                yield row(
                    "1,000 experiments on other hosts, against one",
                    turns(CAPTURED[0], many, replace(one, name="one")),
                    1.1,
                )
    if wanted("serve memory"):
        with servers.serve(build / "mishap", origin) as ours:
            readings = []
            for requests in (50_000, 1_000_000):
                subprocess.run(
                    cpu.load_command(build, origin, ours, replace(CAPTURED[0], requests=requests)), check=True
                )
                readings.append(f"{ours.memory_kib() / 1024:.1f} MiB")
        yield f"\nResident memory after 50,000 requests: {readings[0]}. After a million more: {readings[1]}."
