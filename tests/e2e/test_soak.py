"""Mixed protocols and faults, with clients that leave at random and rules that change. See scripts/soak."""

import os
import random
import time
from concurrent.futures import ThreadPoolExecutor

import h2.exceptions
import h11
from harness.mishap import SANITIZED
from harness.pki import secure
from harness.tcp import abort, echo, ping
from harness.toxiproxy import Api
from harness.wire import PATIENCE, Http1Link, Http2Link, quietly

SECONDS = float(os.environ.get("MISHAP_SOAK_SECONDS", 4))
BODY = b'{"text": "%s"}' % (b"x" * 100_000)
HTTP = [
    "http_status",
    "reset",
    "drop",
    "truncate",
    "stale",
    {"timeout": "50ms"},
    {"delay": "1ms..50ms"},
    {"trickle": "2MB/s"},
    {"stream_cutoff_tokens": 2},
    {"stall_after": "1kB"},
    {"response_patch": {"a": 1}},
    {"reset": True, "after_origin": True},
    {"tls": "expired"},
    {"tls": "stall"},
]
TCP = [
    "reset",
    {"delay": "0ms..9ms", "direction": "both"},
    {"drop": "9kB"},
    {"lifetime": "30ms"},
    {"slice": "999B"},
    {"slow_close": "20ms"},
    {"stall_after": "20ms"},
    {"timeout": "40ms"},
    {"trickle": "3MB/s", "shared": True},
    {"loss": "1%"},
]
TOXICS = {
    "latency": {"latency": 3, "jitter": 3},
    "bandwidth": {"rate": 0},
    "reset_peer": {},
    "limit_data": {"bytes": 9000},
    "timeout": {},
    "slow_close": {"delay": 20},
}
RULES = [
    {"block": 403},
    {"network": {"latency": "5ms", "download": "5MB/s"}},
    {"map_local": {"body": "{}"}},
    {"rewrite": {"response": {"replace_body": [{"find": "text", "with": "t"}]}}},
]


def handler(stream):
    if stream.read().target != "/events":
        return stream.respond(BODY)
    stream.send_response(200, [("content-type", "text/event-stream")])
    for _ in range(5):
        stream.send(b"data: tick\n\n")
    stream.end()


class Soak:
    def __init__(self, running, origins, echo_port):
        self.running, self.origins, self.echo_port = running, origins, echo_port
        self.toxiproxy = Api(int(running.addresses["toxiproxy"].rsplit(":", 1)[1]))
        self.toxiproxy.listen = self.toxiproxy("POST", "/proxies", {"name": "p", "upstream": f"localhost:{echo_port}"})[
            "listen"
        ]

    def visit(self, dice):
        """One connection. Under these faults anything may become of it, but mishap has to carry on."""
        origin = dice.choice([*self.origins, None, None])
        port = origin.port if origin else self.echo_port
        sock = (
            self.running.tunnel(f"localhost:{port}", keep=False)
            if origin or dice.random() < 0.5
            else self.toxiproxy.dial()
        )
        try:
            sock.settimeout(0.2)
            if not origin:
                return ping(sock, b"\0" + BODY[: dice.randrange(len(BODY))])
            if origin.tls:
                sock = secure(sock, "localhost", self.running.ca, ["h2" if origin.http2 else "http/1.1"])
            link = (Http2Link if origin.http2 else Http1Link)(sock, f"localhost:{port}")
            link.wire.patience = 0.2
            for _ in range(dice.randrange(4)):
                link.fetch(dice.choice(["/a", "/b", "/events"]), "POST", body=BODY[: dice.choice([9, 70_000])])
            link.request("/a")
        finally:
            quietly(abort if dice.random() < 0.5 else type(sock).close, sock)

    def client(self, seed, until):
        dice, visits = random.Random(seed), 0
        while time.monotonic() < until:
            try:
                self.visit(dice)
            except (OSError, AssertionError, h11.ProtocolError, h2.exceptions.ProtocolError):
                pass
            visits += 1
        return visits

    def change_everything(self, dice):
        experiments = [{"probability": 0.15, "fault": fault} for fault in dice.sample(HTTP, 4)]
        experiments += [{"match": {"tcp": "*"}, "probability": 0.15, "fault": fault} for fault in dice.sample(TCP, 2)]
        self.running.add("s", *experiments)
        self.running.add_rule(name="r", match={"path": "/b"}, **dice.choice(RULES))
        kind = dice.choice(list(TOXICS))
        self.toxiproxy.toxic(kind, dice.choice(["upstream", "downstream"]), **TOXICS[kind])
        time.sleep(dice.random() / 5)
        for path in ("scenarios/s/log?limit=9", "traffic?limit=9", "findings"):
            self.running.api("GET", path)
        self.toxiproxy("POST", "/proxies/p", {"enabled": dice.random() < 0.9})
        self.toxiproxy("POST", "/reset")
        for path in ("scenarios/s", "rules/r"):
            self.running.api("DELETE", path)

    def run(self, seconds, seed):
        until, dice = time.monotonic() + seconds, random.Random(seed)
        with ThreadPoolExecutor(6) as pool:
            clients = [pool.submit(self.client, dice.random(), until) for _ in range(6)]
            while time.monotonic() < until:
                self.change_everything(dice)
        return sum(client.result() for client in clients)


def test_soak(serve, origin, server):
    running = serve("--toxiproxy=0", "--workers", 2)
    origins = [origin(handler, tls=tls, http2=http2) for tls in (False, True) for http2 in (False, True)]
    soak = Soak(running, origins, server(echo).port)

    def descriptors():
        """The spares, since a thread may keep a pipe and a netlink socket, and the others."""
        netlink = [f"socket:[{row.split()[-1]}]" for row in open(f"/proc/{running.process.pid}/net/netlink")]
        links = [quietly(os.readlink, entry.path) or "" for entry in os.scandir(f"/proc/{running.process.pid}/fd")]
        spares = sum(link.startswith("pipe:") or link in netlink for link in links)
        return spares, len(links) - spares

    before, cold = descriptors(), running.memory_kib()
    visits = soak.run(SECONDS, seed=1)
    for one in origins:
        assert running.link(one.url, one.http2).fetch().body == BODY
        running.open.pop().close()
    while running.open:
        running.open.pop().close()
    deadline = time.monotonic() + 2 * PATIENCE + 60  # A stalled response outlasts its client's half-close by 60 s.
    while descriptors()[1] > before[1]:
        assert time.monotonic() < deadline, descriptors()
        time.sleep(0.05)
    running.api("DELETE", "traffic")
    print(
        f"{visits} connections; (spares, others) {before} to {descriptors()}; {cold} KiB to {running.memory_kib()} KiB"
    )
    assert visits > 10 and sum(descriptors()) <= sum(before) + 8
    # A sanitizer holds on to what is freed, and looks for leaks itself at the end. Each thread keeps some buffers.
    assert SANITIZED or running.memory_kib() < cold + 48 * 1024
