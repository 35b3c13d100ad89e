"""What a trapped system call costs beside strace, and what --capture adds to a connection."""

import json
import os
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import cpu
import servers
from servers import Origin

ROUNDS = 7
CALLS = 50_000
CONNECTIONS = 2_000

# Each prints the microseconds that one turn of its loop takes.
LOOP = """
import os, socket, sys, time
file = os.open(sys.argv[1], os.O_RDONLY)
port = int((os.environ.get("MISHAP_FORWARD_1") or sys.argv[2]).rsplit(":")[-1])
def fetch():
    with socket.socket() as sock:
        sock.connect(("127.0.0.1", port))
        sock.send(b"GET /1k HTTP/1.0\\r\\n\\r\\n")
        while sock.recv(4096): pass
start = time.perf_counter()
for _ in range({count}):
    try: {turn}
    except OSError: pass
print((time.perf_counter() - start) * 1e6 / {count})
"""


def take_turns(origin: Origin, wrappers: list[list[object]], turn: str, count: int) -> list[list[float]]:
    """The wrappers and the command may use every core, as they would for a user."""
    command = [sys.executable, "-c", LOOP.format(turn=turn, count=count), origin.folder / "1m", origin.plain]
    samples: list[list[float]] = [[] for _ in wrappers]
    for _ in range(ROUNDS):
        for wrapper, values in zip(wrappers, samples):
            words = servers.pinned(servers.ALL_CPUS, [*wrapper, *command])
            values.append(float(subprocess.run(words, env=servers.clean_environment(), capture_output=True).stdout))
    return samples


def under(build: Path, origin: Origin, experiment: dict[str, object], *flags: str) -> list[object]:
    file = origin.folder / f"syscalls{os.urandom(4).hex()}.json"
    file.write_text(json.dumps({"experiments": [experiment]}))
    return [build / "mishap", "run", "--config", file, *flags, "--"]


def call_row(build: Path, origin: Origin, name: str, call: str, nth: int) -> str:
    """The loop reads a file, so a fault on fsync leaves it untrapped."""
    experiment: dict[str, object] = {
        "match": {"syscall": call, "path": "1m"},
        "when": {"after": nth - 1},
        "fault": {"errno": "EIO"},
    }
    strace: list[object] = [
        "strace",
        "-f",
        "--seccomp-bpf",
        "-qqo/dev/null",
        f"-P{origin.folder}/1m",
        f"-etrace={call}",
        f"-einject={call}:error=EIO:when={min(nth, 65_535)}+",
    ]
    alone, ours, theirs = take_turns(origin, [[], under(build, origin, experiment), strace], "os.read(file, 1)", CALLS)
    cells = " | ".join(f"{statistics.median(values):.2f}" for values in (alone, ours, theirs))
    return f"| {name} | {cells} | {cpu.median_ratio(ours, theirs):.2f} |"


def capture_line(build: Path, origin: Origin) -> str:
    experiment: dict[str, object] = {"match": {"tcp": "*"}, "probability": 0, "fault": "reset"}
    port = under(build, origin, experiment, "--forward", f"0=tcp://127.0.0.1:{origin.plain}")
    samples = take_turns(origin, [[], port, under(build, origin, experiment, "--capture")], "fetch()", CONNECTIONS)
    direct, forwarded, captured = (statistics.median(values) for values in samples)
    return (
        f"\nA connection with one request takes {direct:.0f} µs directly, {forwarded:.0f} µs through a `tcp://` port, "
        f"and {captured:.0f} µs with `--capture`."
    )


def table(build: Path, origin: Origin, wanted: Callable[[str], bool]) -> Iterator[str]:
    yield "| Time per system call, µs | Alone | mishap | strace | Ratio |"
    yield "|---|--:|--:|--:|--:|"
    for name, call, nth in [
        ("Syscall matched, and let through", "read", 10**9),
        ("Syscall failed", "read", 1),
        ("Syscall that no experiment names", "fsync", 1),
    ]:
        if wanted(name):
            yield call_row(build, origin, name, call, nth)
    if wanted("--capture"):
        yield capture_line(build, origin)
