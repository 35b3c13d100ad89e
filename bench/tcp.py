"""TCP ports: CPU beside HAProxy, how true latency and bandwidth are, and what an idle connection holds."""

import json
import os
import resource
import socket
import statistics
import subprocess
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import cpu
import servers
from servers import PROXY_CPU, Origin, Proxy

GIB = 2**30


@contextmanager
def haproxy(origin: Origin, name: str, options: str) -> Iterator[Proxy]:
    port = servers.free_port()
    file = origin.folder / f"haproxy{port}.cfg"
    file.write_text(
        f"""global
        nbthread 1
        maxconn 1000
        {"tune.pipesize 1048576" if options else ""}
        listen relay
        mode tcp
        timeout connect 5s
        timeout client 5m
        timeout server 5m
        {options}
        bind 127.0.0.1:{port}
        server origin 127.0.0.1:{origin.plain}\n"""
    )
    with servers.running(servers.pinned(PROXY_CPU, ["haproxy", "-db", "-f", file]), port) as pid:
        yield Proxy(name, pid, {"plain": port}, origin.certificate)


def call(proxy: Proxy, path: str, body: object = None) -> None:
    request = urllib.request.Request(f"http://127.0.0.1:{proxy.ports['api']}{path}", json.dumps(body).encode())
    urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request).close()


@contextmanager
def toxiproxy(build: Path, origin: Origin) -> Iterator[Proxy]:
    ports = {"api": servers.free_port(), "plain": servers.free_port()}
    program = origin.folder / f"toxiproxy-server-{ports['api']}"
    program.symlink_to((build / "mishap").resolve())
    with servers.running(servers.pinned(PROXY_CPU, [program, "-port", ports["api"]]), ports["api"]) as pid:
        proxy = Proxy("mishap", pid, ports, origin.certificate)
        call(
            proxy,
            "/proxies",
            {"name": "p", "listen": f"127.0.0.1:{ports['plain']}", "upstream": f"127.0.0.1:{origin.plain}"},
        )
        yield proxy


def set_toxic(proxy: Proxy, kind: str, **attributes: int) -> None:
    call(proxy, "/reset")
    call(proxy, "/proxies/p/toxics", {"type": kind, "attributes": attributes})


CASES = [
    (cpu.Case("TCP bulk, 1 connection, ms per GB", "plain", "/1g", 1, 0.5, ("--connections", "1")), 1e6 / GIB),
    (cpu.Case("TCP bulk, 64 connections, ms per GB", "plain", "/1m", 1024, 0.5), 1e6 / 2**20),
    (cpu.Case("TCP round trip, 1 KiB, µs", "plain", "/1k", 24_000), 1),
    (cpu.Case("TCP new connection, µs", "plain", "/1k", 3_000, 1.0, ("--reconnect",)), 1),
]


def cpu_row(build: Path, origin: Origin, case: cpu.Case, scale: float) -> str:
    splicing = "option splice-request\noption splice-response"
    with toxiproxy(build, origin) as ours, haproxy(origin, "plain", "") as plain, haproxy(
        origin, "splice", splicing
    ) as splice:
        figures = cpu.take_turns(
            [ours, plain, splice],
            lambda proxy: scale * cpu.microseconds(cpu.load_command(build, origin, proxy, case), proxy, case.requests),
        )
    ratio, to_splice = (cpu.median_ratio(figures["mishap"], figures[name]) for name in ("plain", "splice"))
    cells = " | ".join(f"{statistics.median(values):.1f}" for values in figures.values())
    target = f"{case.target}{'' if ratio <= case.target else ', missed'}"
    return f"| {case.name} | {cells} | {ratio:.2f} | {to_splice:.2f} | {target} |"


def request(path: str) -> bytes:
    return f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()


def round_trip_ms(proxy: Proxy, rounds: int, expected_ms: int = 0) -> float:
    samples = []
    with socket.create_connection(("127.0.0.1", proxy.ports["plain"])) as sock:
        for _ in range(rounds):
            start = time.perf_counter()
            sock.sendall(request("/1k"))
            if expected_ms:  # Or the time that the client's own core takes to wake would be counted.
                time.sleep((expected_ms - 0.5) / 1000)
            sock.recv(4096)
            samples.append(time.perf_counter() - start)
    return statistics.median(samples) * 1000


def latency(proxy: Proxy, milliseconds: int) -> str:
    call(proxy, "/reset")
    without = round_trip_ms(proxy, 1000)
    set_toxic(proxy, "latency", latency=milliseconds)
    error = round_trip_ms(proxy, 30 + 500 // milliseconds, milliseconds) - without - milliseconds
    return f"{error:+.2f} ms | 0.2 ms{'' if abs(error) <= 0.2 else ', missed'}"


def bandwidth(proxy: Proxy, kilobytes: int) -> str:
    set_toxic(proxy, "bandwidth", rate=kilobytes)
    buffer, received = bytearray(1 << 20), 0
    with socket.create_connection(("127.0.0.1", proxy.ports["plain"])) as sock:
        start = time.perf_counter()
        sock.sendall(request("/1g"))
        while (elapsed := time.perf_counter() - start) < 2 and received < GIB:
            received += sock.recv_into(buffer)
    return f"{received / elapsed / (kilobytes * 1000) - 1:+.1%} | 2%"


def idle(build: Path, origin: Origin, proxy: Proxy) -> str:
    call(proxy, "/reset")
    size, clients, readings = 250, [], []
    batches = min(10_000, resource.getrlimit(resource.RLIMIT_NOFILE)[1] // 2 - 2 * size) // size
    case = cpu.Case("", "plain", "/1k", size, flags=("--connections", str(size), "--hold"))
    for _ in range(batches + 1):
        clients.append(
            subprocess.Popen(
                cpu.load_command(build, origin, proxy, case), stdin=subprocess.PIPE, stdout=subprocess.PIPE
            )
        )
        assert clients[-1].stdout and clients[-1].stdout.readline() == b"holding\n"
        readings.append((proxy.memory_kib(), len(os.listdir(f"/proc/{proxy.pid}/fd"))))
    for client in clients:
        client.communicate()
    kib, descriptors = ((last - first) / (batches * size) for first, last in zip(readings[0], readings[-1]))
    return f"{kib:.1f} KiB, {descriptors:.2f} descriptors, of {batches * size:,} | 4 KiB, 2"


def table(build: Path, origin: Origin, wanted: Callable[[str], bool]) -> Iterator[str]:
    yield "| Proxy CPU | mishap | HAProxy | HAProxy with splice | Ratio | Ratio to splice | Target |"
    yield "|---|--:|--:|--:|--:|--:|--:|"
    for case, scale in CASES:
        if wanted(case.name):
            yield cpu_row(build, origin, case, scale)
    yield "\n| TCP faults | mishap | Target |\n|---|--:|--:|"
    with toxiproxy(build, origin) as proxy:
        if wanted(name := "TCP: an idle connection"):
            yield f"| {name} | {idle(build, origin, proxy)} |"
        for milliseconds in (1, 10, 100):
            if wanted(name := f"TCP latency of {milliseconds} ms: median error"):
                yield f"| {name} | {latency(proxy, milliseconds)} |"
        bandwidth(proxy, 10**9)  # The first reading of the origin's file is slow.
        for kilobytes in (10, 1_000, 50_000, 500_000):
            if wanted(name := f"TCP bandwidth of {kilobytes:,} kB/s: error"):
                yield f"| {name} | {bandwidth(proxy, kilobytes)} |"
