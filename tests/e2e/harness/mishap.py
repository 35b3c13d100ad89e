"""Runs the binary under test, which $MISHAP names."""

import json
import os
import queue
import socket
import subprocess
import threading
from dataclasses import dataclass
from pathlib import Path

from .origin import read_until
from .pki import secure
from .wire import PATIENCE, Http1Link, Http2Link

ROOT = Path(__file__).parents[3]
BINARY = os.path.abspath(os.environ.get("MISHAP", ROOT / "build/release/mishap"))
SANITIZED = "san/" in BINARY
SANITIZER_EXIT = 99


def environment(**extra):
    """Without the machine's own proxy and trust settings."""
    kept = {name: os.environ[name] for name in ("PATH", "HOME", "LANG") if name in os.environ}
    options = f"exitcode={SANITIZER_EXIT}"
    return kept | {"ASAN_OPTIONS": options, "UBSAN_OPTIONS": options, "TSAN_OPTIONS": options} | extra


def mishap(*arguments, env=None, timeout=90, **options):
    command = [BINARY, *map(str, arguments)]
    done = subprocess.run(
        command, env=environment(**env or {}), capture_output=True, text=True, timeout=timeout, **options
    )
    assert 0 <= done.returncode <= 4, done.stderr
    return done


def write_scenario(path, experiments):
    """An experiment without a match gets one for everything."""
    path.write_text(json.dumps({"name": path.stem, "experiments": [{"match": {"url": "*"}} | e for e in experiments]}))
    return path


class Running:
    """A mishap process, and ways to be its client. It has `process`, `port`, `ca`, `env` and `open`."""

    def dial(self, port=None):
        self.open.append(socket.create_connection(("127.0.0.1", port or self.port), timeout=PATIENCE))
        return self.open[-1]

    def dial_forward(self, number=1):
        return self.dial(int(self.env[f"MISHAP_FORWARD_{number}"].rsplit(":", 1)[1]))

    def tunnel(self, authority, keep=True):
        """Unless it is kept, closing it is up to the caller."""
        sock = self.dial() if keep else socket.create_connection(("127.0.0.1", self.port), timeout=PATIENCE)
        sock.sendall(f"CONNECT {authority} HTTP/1.1\r\nHost: {authority}\r\n\r\n".encode())
        answer = read_until(sock)
        assert answer.startswith(b"HTTP/1.1 200"), answer
        return sock

    def link(self, url, http2=False, tunnel=False):
        """A client's connection for requests to `url`. With TLS it trusts the run's CA alone."""
        scheme, authority = url.split("://")
        if scheme == "http" and not http2 and not tunnel:
            return Http1Link(self.dial(), authority, prefix=url)
        sock = self.tunnel(authority if ":" in authority else f"{authority}:443")
        if scheme == "https":
            sock = secure(
                sock, authority.rsplit(":", 1)[0].strip("[]"), self.ca, ["h2", "http/1.1"] if http2 else ["http/1.1"]
            )
        link = (Http2Link if http2 else Http1Link)(sock, authority)
        self.open.append(link)
        return link

    def memory_kib(self, figure="VmRSS"):
        lines = Path(f"/proc/{self.process.pid}/status").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if line.startswith(figure))


class Proxy(Running):
    """A run around a command that only waits, so that the test itself can be the client."""

    def __init__(self, folder, experiments, flags, env):
        self.report_file, self.lines, self.stderr, self.report = folder / "report.json", queue.Queue(), "", None
        command = [
            BINARY,
            "run",
            "--config",
            write_scenario(folder / "test.json", experiments),
            "--report",
            self.report_file,
        ]
        command += [*flags, "--", "sh", "-c", "env; echo; cat"]
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            list(map(str, command)), env=environment(**env), stdin=pipe, stdout=pipe, stderr=pipe, text=True
        )
        self.reader = threading.Thread(target=self._read_stderr)
        self.reader.start()
        self.env = {}
        while line := self.process.stdout.readline().strip():
            self.env.update([line.split("=", 1)])
        assert self.env, self.reader.join() or self.stderr
        self.port = int(self.env["http_proxy"].rsplit(":", 1)[1])
        marker = "-----BEGIN CERTIFICATE-----"
        self.ca = marker + Path(self.env["MISHAP_CA_BUNDLE"]).read_text().split(marker)[-1]
        self.open = []

    def _read_stderr(self):
        for line in self.process.stderr:
            self.stderr += line
            self.lines.put(line)

    def wait_for_log(self, words):
        """Needs --verbose."""
        while words not in self.lines.get(timeout=PATIENCE):
            pass

    def stop(self):
        """Ends the run, with the connections still open, and gives its report."""
        if self.report is None:
            self.process.stdin.close()
            code = self.process.wait(PATIENCE)
            self.reader.join()
            self.process.stdout.close()
            for connection in self.open:
                connection.close()
            assert code in (0, 3) and "internal error" not in self.stderr, self.stderr
            self.report = json.loads(self.report_file.read_text())
        return self.report

    def counts(self):
        return [(entry["matched"], entry["fired"]) for entry in self.stop()["experiments"]]

    def results(self):
        """What the log says of each match that was due, in the order of the requests."""
        events = self.stop()["events"] + self.stop()["let_through"]
        return [event["result"] for event in sorted(events, key=lambda event: event["request"] or event["connection"])]

    def problems(self):
        return "\n".join(problem["message"] for problem in self.stop()["problems"])


@dataclass
class Pairing:
    """The protocols on the two sides of mishap, and the way in."""

    name: str
    tls: bool = False
    client_http2: bool = False
    origin_http2: bool = False
    tunnel: bool = False
    forward: bool = False

    @property
    def cut_ending(self):
        """How a client sees a connection that is closed under a message."""
        return "reset" if self.client_http2 else "closed"


PAIRINGS = [
    Pairing("h1-h1"),
    Pairing("h1-h1-tunnel", tunnel=True),
    Pairing("h1-h1-tls", tls=True),
    Pairing("h2-h2-tls", tls=True, client_http2=True, origin_http2=True),
    Pairing("h2-h1-tls", tls=True, client_http2=True),
    Pairing("h1-h2-tls", tls=True, origin_http2=True),
    Pairing("h2c-h2c", client_http2=True, origin_http2=True),
    Pairing("forward-h1-h1-tls", tls=True, forward=True),
    Pairing("forward-h2c-h1", client_http2=True, forward=True),
]


class Chain:
    """A client, mishap and an origin, in one pairing."""

    def __init__(self, pairing, proxy, origin):
        self.pairing, self.proxy, self.origin = pairing, proxy, origin

    def link(self):
        if not self.pairing.forward:
            return self.proxy.link(self.origin.url, self.pairing.client_http2, self.pairing.tunnel)
        sock = self.proxy.dial_forward()
        return (Http2Link if self.pairing.client_http2 else Http1Link)(sock, "127.0.0.1:%d" % sock.getpeername()[1])

    def fetch(self, *args, **kwargs):
        return self.link().fetch(*args, **kwargs)
