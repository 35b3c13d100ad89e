"""Starts the origin and each proxy on loopback, and stops them again."""

import json
import os
import socket
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

CPUS = sorted(os.sched_getaffinity(0))
# The proxy has a core to itself; the origin and the load share another.
PROXY_CPU, LOAD_CPU = str(CPUS[0]), str(CPUS[-1])
ALL_CPUS = ",".join(map(str, CPUS))
HOST = "localhost"
TLS13 = "TLS_AES_128_GCM_SHA256"


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def clean_environment() -> dict[str, str]:
    """Without proxy settings, and without the system's OpenSSL configuration, which may prefer a slow curve."""
    kept = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    return kept | {"OPENSSL_CONF": "/dev/null", "PATH": kept["PATH"] + ":/usr/sbin"}


def pinned(cpu: str, command: Sequence[object]) -> list[str]:
    return ["taskset", "-c", cpu, *map(str, command)]


@contextmanager
def running(command: list[str], port: int) -> Iterator[int]:
    """Gives the process's id once it accepts connections."""
    with subprocess.Popen(command, env=clean_environment(), stdout=subprocess.DEVNULL) as process:
        try:
            deadline = time.monotonic() + 10
            while True:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"{command} did not start")
                time.sleep(0.02)
            yield process.pid
        finally:
            process.terminate()


@dataclass
class Origin:
    folder: Path
    plain: int = field(default_factory=free_port)
    tls: int = field(default_factory=free_port)
    h2c: int = field(default_factory=free_port)
    # Served by the benchmark itself.
    events: int = field(default_factory=free_port)

    @property
    def certificate(self) -> Path:
        return self.folder / "origin.pem"

    @property
    def key(self) -> Path:
        return self.folder / "origin.pem.key"

    def ports(self) -> dict[str, int]:
        return {"plain": self.plain, "tls": self.tls, "h2c": self.h2c, "events": self.events}


@dataclass
class Proxy:
    name: str
    pid: int
    # The port that leads to each of the origin's.
    ports: dict[str, int]
    roots: Path
    # Set if it is a forward proxy too.
    proxy_port: int | None = None

    def cpu_seconds(self) -> float:
        """User and system time of all its threads, from the scheduler's own nanosecond count."""
        return (
            sum(int(file.read_text().split()[0]) for file in Path(f"/proc/{self.pid}/task").glob("*/schedstat")) / 1e9
        )

    def memory_kib(self, figure: str = "VmRSS") -> int:
        lines = Path(f"/proc/{self.pid}/status").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if line.startswith(figure))


@contextmanager
def nginx(folder: Path) -> Iterator[Origin]:
    origin = Origin(folder)
    subprocess.run(
        f"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN={HOST}".split()
        + ["-addext", f"subjectAltName=DNS:{HOST}", "-keyout", str(origin.key), "-out", str(origin.certificate)],
        check=True,
        capture_output=True,
    )
    for name, size in {"1k": 2**10, "64k": 2**16, "1m": 2**20, "1g": 2**30}.items():
        with open(folder / name, "wb") as file:
            file.truncate(size)
    temporary = "".join(
        f"{kind}_temp_path {folder}/tmp;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (folder / "nginx.conf").write_text(
        f"""
        daemon off; master_process off; pid {folder}/nginx.pid; error_log {folder}/nginx.log;
        events {{ worker_connections 16000; }}
        http {{
          access_log off; sendfile on; open_file_cache max=16; keepalive_requests 1000000000; {temporary}
          ssl_certificate {origin.certificate}; ssl_certificate_key {origin.key}; ssl_protocols TLSv1.3;
          ssl_conf_command Ciphersuites {TLS13}; client_max_body_size 0;
          server {{
            listen 127.0.0.1:{origin.plain} backlog=4096; listen 127.0.0.1:{origin.tls} ssl http2 backlog=4096;
            listen 127.0.0.1:{origin.h2c} http2; root {folder};
            location = /1k {{ return 200 "{"x" * 1024}"; }}
          }}
        }}"""
    )
    with running(pinned(LOAD_CPU, ["nginx", "-e", folder / "nginx.log", "-c", folder / "nginx.conf"]), origin.plain):
        yield origin


@contextmanager
def haproxy(origin: Origin) -> Iterator[Proxy]:
    """One thread, origin connections shared by all clients, no logging."""
    ports = {name: free_port() for name in [*origin.ports(), "tls-h2"]}
    body = json.dumps({"error": {"message": "Service Unavailable", "type": "api_error"}}, separators=(",", ":"))
    secure_in = f"ssl crt {origin.certificate} alpn h2,http/1.1 curves X25519"
    secure_out = f"{origin.tls} ssl verify required ca-file {origin.certificate} sni str({HOST}) alpn"
    routes = {
        "plain": ("", origin.plain),
        "events": ("", origin.events),
        "h2c": ("proto h2", f"{origin.h2c} proto h2"),
        "tls": (secure_in, f"{secure_out} http/1.1"),
        "tls-h2": (secure_in, f"{secure_out} h2"),
    }
    text = f"""global
        nbthread 1
        maxconn 8000
        ssl-default-bind-ciphersuites {TLS13}
        defaults
        mode http
        http-reuse always
        timeout connect 5s
        timeout client 5m
        timeout server 5m
        """
    for name, (bind, server) in routes.items():
        text += f"""listen {name}
        bind 127.0.0.1:{ports[name]} {bind}
        http-request return status 503 content-type application/json string '{body}' if {{ path /fail }}
        server origin 127.0.0.1:{server}
        """
        # Without it, HAProxy corks each event for 200 ms.
        text += "option http-no-delay\n" if name == "events" else ""
    (origin.folder / "haproxy.cfg").write_text(text.rstrip(" "))
    with running(pinned(PROXY_CPU, ["haproxy", "-db", "-f", origin.folder / "haproxy.cfg"]), ports["plain"]) as pid:
        yield Proxy("HAProxy", pid, ports, origin.certificate)


@contextmanager
def nghttpx(origin: Origin, route: str) -> Iterator[Proxy]:
    """It takes one backend, so each route needs its own process."""
    port = free_port()
    backend = {
        "plain": f"{origin.plain}",
        "h2c": f"{origin.h2c};;proto=h2",
        "tls-h2": f"{origin.tls};;proto=h2;tls;sni={HOST}",
    }
    command: list[object] = [
        "nghttpx",
        f"--conf={origin.folder}/none",
        "--single-process",
        "--single-thread",
        "--log-level=ERROR",
    ]
    command += [
        "--no-via",
        "--no-ocsp",
        f"--cacert={origin.certificate}",
        f"--tls13-ciphers={TLS13}",
        "--backend-connections-per-host=1000",
    ]
    command += [f"-f127.0.0.1,{port}" + ("" if route == "tls-h2" else ";no-tls"), f"-b127.0.0.1,{backend[route]}"]
    with running(pinned(PROXY_CPU, [*command, origin.key, origin.certificate]), port) as pid:
        yield Proxy("nghttpx", pid, {route: port}, origin.certificate)


def experiments() -> list[dict[str, object]]:
    """Twenty, all on the benchmarked host. Five match every request and are counted; only /fail is ever broken."""
    made: list[dict[str, object]] = [{"match": {"url": f"{HOST}/fail"}, "fault": {"http_status": 503}}]
    for i in range(9):
        made.append({"match": {"url": f"{HOST}/v1/service{i}/*", "method": "POST"}, "fault": "reset"})
    for i in range(5):
        made.append(
            {"match": {"host": HOST, "conditions": [{"header": f"X-Canary-{i}", "is": "on"}]}, "fault": "timeout"}
        )
        made.append({"match": {"url": HOST}, "when": {"nth": 10**12 + i}, "fault": {"drop": "50%"}})
    return made


def write_scenario(origin: Origin) -> Path:
    file = origin.folder / "scenario.json"
    file.write_text(json.dumps({"name": "bench", "experiments": experiments()}))
    return file


@contextmanager
def mishap(binary: Path, origin: Origin, scenario: Path | None = None) -> Iterator[Proxy]:
    """Runs it around a shell that reports its environment and then waits."""
    scenario = scenario or write_scenario(origin)
    ports = {name: free_port() for name in origin.ports()}
    command: list[object] = [binary, "run", "--config", scenario, "--upstream-ca", origin.certificate]
    for name, port in origin.ports().items():
        command += ["--forward", f"{ports[name]}={'https' if name == 'tls' else 'http'}://{HOST}:{port}"]
    command += ["--", "sh", "-c", 'echo "${http_proxy##*:} $MISHAP_CA_BUNDLE"; cat']
    pipe, quiet = subprocess.PIPE, subprocess.DEVNULL
    with subprocess.Popen(
        pinned(PROXY_CPU, command), env=clean_environment(), stdin=pipe, stdout=pipe, stderr=quiet, text=True
    ) as process:
        assert process.stdout
        port_text, bundle = process.stdout.readline().split()
        # The run's CA comes last. A client that trusts it alone proves that mishap decrypts.
        marker = "-----BEGIN CERTIFICATE-----"
        roots = origin.folder / f"mishap-{process.pid}.pem"
        roots.write_text(marker + Path(bundle).read_text().split(marker)[-1])
        yield Proxy("mishap", process.pid, ports | {"tls-h2": ports["tls"]}, roots, int(port_text))


@contextmanager
def serve(
    binary: Path, origin: Origin, scenario: Path | None = None, workers: int = 1, cpus: str = PROXY_CPU
) -> Iterator[Proxy]:
    port, api_port = free_port(), free_port()
    home = origin.folder / f"home{port}"
    command: list[object] = [
        "env",
        f"MISHAP_HOME={home}",
        binary,
        "serve",
        "--workers",
        workers,
        "--port",
        port,
        "--api-port",
        api_port,
    ]
    command += ["--config", scenario or write_scenario(origin), "--upstream-ca", origin.certificate]
    with running(pinned(cpus, command), port) as pid:
        subprocess.run([binary, "scenarios"], env={"MISHAP_HOME": str(home)}, check=True, stdout=subprocess.DEVNULL)
        yield Proxy("mishap", pid, {"api": api_port}, home / "ca.pem", port)
