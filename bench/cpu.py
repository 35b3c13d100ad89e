"""Proxy CPU per request, with the proxies taking turns."""

import statistics
import subprocess
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import servers
from servers import HOST, LOAD_CPU, Origin, Proxy

ROUNDS = 15


@dataclass
class Case:
    name: str
    route: str
    path: str
    requests: int
    target: float = 1.0
    flags: tuple[str, ...] = ()
    http2: bool = False


CASES = [
    Case("Plain, 1 KiB", "plain", "/1k", 24_000),
    Case("TLS in and out, 1 KiB", "tls", "/1k", 20_000),
    Case("Written 503, plain", "plain", "/fail", 40_000, flags=("--status", "503")),
    Case("Written 503, TLS", "tls", "/fail", 32_000, flags=("--status", "503")),
    Case("Plain, 64 KiB", "plain", "/64k", 6_000),
    Case("Plain, 1 MiB", "plain", "/1m", 800),
    Case("TLS in and out, 1 MiB", "tls", "/1m", 280),
    Case("New TLS connection", "tls", "/1k", 600, 1.2, ("--reconnect",)),
    Case("HTTP/2 with TLS in and out, 1 KiB", "tls-h2", "/1k", 32_000, http2=True),
    Case("HTTP/2 cleartext in and out, 1 KiB", "h2c", "/1k", 32_000, http2=True),
    Case("HTTP/2 in, HTTP/1.1 out, 1 KiB", "plain", "/1k", 24_000, http2=True),
    Case("HTTP/2 with TLS in and out, 1 MiB", "tls-h2", "/1m", 280, http2=True),
]


def load_command(build: Path, origin: Origin, proxy: Proxy, case: Case) -> list[str]:
    scheme = "https" if case.route.startswith("tls") else "http"
    command: list[object]
    if case.http2:
        command = ["h2load", "-n", case.requests, "-c", 64, "-m", 4, f"--tls13-ciphers={servers.TLS13}"]
        command += [f"{scheme}://127.0.0.1:{proxy.ports[case.route]}{case.path}"]
    else:
        command = [build / "mishap-load", f"{scheme}://{HOST}:{origin.ports()[case.route]}{case.path}"]
        command += ["--requests", case.requests, "--roots", proxy.roots, *case.flags]
        command += ["--proxy", "--port", proxy.proxy_port] if proxy.proxy_port else ["--port", proxy.ports[case.route]]
    return servers.pinned(LOAD_CPU, command)


def microseconds(command: list[str], proxy: Proxy, requests: int) -> float:
    before = proxy.cpu_seconds()
    output = subprocess.run(
        command, env=servers.clean_environment(), check=True, stdout=subprocess.PIPE, text=True, timeout=120
    ).stdout
    if "h2load" in command and not (f"{requests} 2xx" in output and "protocol: h2" in output):
        raise RuntimeError(f"{proxy.name} failed requests:\n{output}")
    return (proxy.cpu_seconds() - before) * 1e6 / requests


def take_turns(proxies: list[Proxy], measure: Callable[[Proxy], float]) -> dict[str, list[float]]:
    """Each one's figure in each round, after a round to warm up."""
    samples: dict[str, list[float]] = {proxy.name: [] for proxy in proxies}
    for turn in range(ROUNDS + 1):
        for proxy in proxies[:: 1 if turn % 2 else -1]:
            samples[proxy.name].append(measure(proxy))
    return {name: values[1:] for name, values in samples.items()}


def median_ratio(ours: list[float], theirs: list[float]) -> float:
    """Round by round, because a shared machine's speed drifts."""
    return statistics.median(a / b for a, b in zip(ours, theirs))


def row(name: str, samples: dict[str, list[float]], target: float) -> str:
    ratio = max(median_ratio(samples["mishap"], values) for proxy, values in samples.items() if proxy != "mishap")
    cells = [f"{statistics.median(samples[p]):.1f}" if p in samples else "" for p in ("mishap", "HAProxy", "nghttpx")]
    return f"| {name} | {' | '.join(cells)} | {ratio:.2f} | {target:.1f}{'' if ratio <= target else ', missed'} |"


def table(build: Path, origin: Origin, wanted: Callable[[str], bool]) -> Iterator[str]:
    yield "| CPU per request, µs | mishap | HAProxy | nghttpx | Ratio to the best | Target |"
    yield "|---|--:|--:|--:|--:|--:|"
    for case in filter(lambda case: wanted(case.name), CASES):
        with ExitStack() as stack:
            starters = [servers.mishap(build / "mishap", origin), servers.haproxy(origin)]
            starters += [servers.nghttpx(origin, case.route)] if case.http2 else []
            proxies = [stack.enter_context(starter) for starter in starters]
            figures = take_turns(
                proxies, lambda proxy: microseconds(load_command(build, origin, proxy, case), proxy, case.requests)
            )
        yield row(case.name, figures, case.target)
