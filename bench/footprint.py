"""Start-up time, memory, and the delay that an event meets."""

import socket
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import cpu
import servers
from servers import HOST, Origin, Proxy


def start_up(build: Path, origin: Origin) -> tuple[str, str]:
    commands = [
        [str(build / "mishap"), "run", "--scenario", "flaky-api", "--url", "*", "--", "true"],
        ["curl", "--version"],
    ]
    times: list[list[float]] = [[], []]
    for _ in range(200):
        for command, samples in zip(commands, times):
            start = time.perf_counter()
            subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            samples.append(time.perf_counter() - start)
    ours, curl = (statistics.median(samples) * 1000 for samples in times)
    return f"{ours:.1f} ms, {ours / curl:.2f}x `curl --version`", "2x"


def slow_download(build: Path, origin: Origin) -> tuple[str, str]:
    with servers.mishap(build / "mishap", origin) as proxy:
        command = ["curl", "-sSf", "-o", "/dev/null", "--limit-rate", "150M", "--cacert", str(proxy.roots)]
        command += ["-x", f"127.0.0.1:{proxy.proxy_port}", f"https://{HOST}:{origin.tls}/1g"]
        subprocess.run(command, env=servers.clean_environment(), check=True)
        return f"{proxy.memory_kib('VmHWM') / 1024:.1f} MiB resident at most", "32 MiB"


def idle_connection(build: Path, origin: Origin, route: str) -> str:
    """Each connection has carried a request. They come in batches, as from a pool that fills over time."""
    batches, size = 40, 100
    case = cpu.Case("", route, "/1k", size, flags=("--connections", str(size), "--hold"))
    with servers.mishap(build / "mishap", origin) as proxy:
        clients, readings = [], []
        for _ in range(batches + 1):
            clients.append(
                subprocess.Popen(
                    cpu.load_command(build, origin, proxy, case), stdin=subprocess.PIPE, stdout=subprocess.PIPE
                )
            )
            assert clients[-1].stdout and clients[-1].stdout.readline() == b"holding\n"
            readings.append(proxy.memory_kib())
        for client in clients:
            client.communicate()
    return f"{(readings[-1] - readings[0]) / (batches * size):.1f} KiB"


def million_faults(build: Path, origin: Origin) -> tuple[str, str]:
    case = cpu.Case("", "plain", "/fail", 10_000, flags=("--status", "503"))
    readings = []
    with servers.mishap(build / "mishap", origin) as proxy:
        for step in (case, replace(case, requests=1_000_000)):
            subprocess.run(cpu.load_command(build, origin, proxy, step), check=True)
            readings.append(proxy.memory_kib() / 1024)
    return f"{readings[0]:.1f} MiB before, {readings[1]:.1f} MiB after", "flat"


def event_delay(listener: socket.socket, port: int) -> float:
    """Median microseconds from the origin's write of an event to the client's read of it."""
    event = b"d\r\ndata: hello\n\n\r\n"
    with socket.create_connection(("127.0.0.1", port), timeout=10) as client:
        client.sendall(b"GET /events HTTP/1.1\r\nHost: localhost\r\n\r\n")
        with listener.accept()[0] as server:
            server.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            server.recv(4096)
            server.sendall(b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n")
            client.recv(4096)
            samples = []
            for _ in range(2000):
                start = time.perf_counter()
                server.sendall(event)
                while b"hello" not in client.recv(4096):
                    pass
                samples.append(time.perf_counter() - start)
    return statistics.median(samples) * 1e6


def events(build: Path, origin: Origin) -> tuple[str, str]:
    with socket.create_server(("127.0.0.1", origin.events)) as listener:
        with servers.mishap(build / "mishap", origin) as ours, servers.haproxy(origin) as theirs:
            direct = Proxy("direct", 0, origin.ports(), origin.certificate)
            figures = cpu.take_turns([ours, theirs, direct], lambda proxy: event_delay(listener, proxy.ports["events"]))
    added = {name: [a - b for a, b in zip(figures[name], figures["direct"])] for name in ("mishap", "HAProxy")}
    ratio = cpu.median_ratio(added["mishap"], added["HAProxy"])
    return f"{statistics.median(added['mishap']):.1f} µs, {ratio:.2f}x HAProxy", "1x"


MEASURES: dict[str, Callable[[Path, Origin], tuple[str, str]]] = {
    "`mishap run … -- true`": start_up,
    "1 GiB over TLS to a client that takes 150 MiB/s": slow_download,
    "An idle connection, plain": lambda build, origin: (idle_connection(build, origin, "plain"), "4 KiB"),
    "An idle connection, TLS": lambda build, origin: (idle_connection(build, origin, "tls"), "20 KiB"),
    "A million fired faults": million_faults,
    "Delay added to a server-sent event": events,
}


def table(build: Path, origin: Origin, wanted: Callable[[str], bool]) -> Iterator[str]:
    yield "| Footprint | mishap | Target |"
    yield "|---|---|---|"
    for name in filter(wanted, MEASURES):
        yield "| {} | {} | {} |".format(name, *MEASURES[name](build, origin))
