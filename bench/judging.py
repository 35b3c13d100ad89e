"""What judging and exploring cost."""

import json
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import cpu
import servers
from servers import HOST, Origin


def judge(build: Path, origin: Origin, requests: int) -> tuple[float, float]:
    """CPU seconds and MiB, when every request fails and has a URL of its own: each is a call that stays open."""
    scenario = origin.folder / "down.json"
    scenario.write_text(json.dumps({"experiments": [{"match": {"url": "*"}, "fault": "http_status"}]}))
    case = cpu.Case("", "plain", "/orders/", requests, flags=("--status", "503", "--numbered"))
    with servers.mishap(build / "mishap", origin, scenario) as proxy:
        seconds = cpu.microseconds(cpu.load_command(build, origin, proxy, case), proxy, 1) / 1e6
        return seconds, proxy.memory_kib("VmHWM") / 1024


def scaling(build: Path, origin: Origin) -> tuple[str, str]:
    (small, small_mib), (large, large_mib) = (judge(build, origin, count) for count in (100_000, 1_000_000))
    return f"{large / small:.1f}x the CPU of 100,000; {large_mib:.0f} MiB against {small_mib:.0f} MiB", "12x, bounded"


def overhead(build: Path, origin: Origin) -> tuple[str, str]:
    script = "".join(f"curl -so /dev/null http://{HOST}:{origin.plain}/1k;" for _ in range(3)) + "true"

    def seconds_a_run(wrapper: list[object]) -> float:
        start = time.perf_counter()
        command = servers.pinned(servers.ALL_CPUS, [*wrapper, "sh", "-c", script])
        output = subprocess.run(command, env=servers.clean_environment(), capture_output=True, check=True).stdout
        return (time.perf_counter() - start) / (int(json.loads(output)["runs"]) if wrapper else 1)

    explore: list[object] = [build / "mishap", "explore", "--json", "--faults", "503,429,reset,drop,outage", "--"]
    pairs = [(seconds_a_run([]), seconds_a_run(explore)) for _ in range(20)]
    alone, added = statistics.median(a for a, _ in pairs), statistics.median(b - a for a, b in pairs)
    return f"{added * 1000:.1f} ms, on a command of {alone * 1000:.0f} ms", "20 ms or 10%"


MEASURES = {"Judging 1,000,000 failed calls": scaling, "What `explore` adds to a run": overhead}


def table(build: Path, origin: Origin, wanted: Callable[[str], bool]) -> Iterator[str]:
    yield "| Findings and `explore` | mishap | Target |"
    yield "|---|---|---|"
    for name in filter(wanted, MEASURES):
        yield "| {} | {} | {} |".format(name, *MEASURES[name](build, origin))
