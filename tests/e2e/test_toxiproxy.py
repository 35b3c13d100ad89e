"""Toxiproxy's API, under `serve --toxiproxy` and under the name toxiproxy-server."""

import json
import random
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness.mishap import BINARY, ROOT, environment
from harness.origin import read_all, read_until
from harness.tcp import abort, echo, free_port, is_silent, ping, read_exactly, round_trip
from harness.toxiproxy import Api
from harness.wire import quietly


@pytest.fixture
def api(serve, server):
    """With the proxy `p`, to an echo server."""
    running = serve("--toxiproxy=0", "--workers", 2)
    api = Api(int(running.addresses["toxiproxy"].rsplit(":", 1)[1]))
    api.serve, api.upstream = running, f"localhost:{server(echo).port}"
    api.listen = api(
        "POST", "/proxies", {"NAME": "p", "listen": "localhost:0", "upstream": api.upstream, "enabled": None}
    )["listen"]
    return api


def test_the_node_client(serve, server, node):
    command = [
        node,
        ROOT / "tests/e2e/clients/toxiproxy.mjs",
        serve("--toxiproxy=0").addresses["toxiproxy"],
        str(server(echo).port),
    ]
    done = subprocess.run(command, env=environment(), capture_output=True, text=True, timeout=60)
    assert done.stdout == "done\n", done.stderr


def test_replies_byte_for_byte(api):
    toxic = '{"attributes":{"latency":5,"jitter":0},'
    toxic += '"name":"latency_UpStream","type":"latency","stream":"UpStream","toxicity":0.3}'
    noop = '{"attributes":{},"name":"noop_downstream","type":"noop","stream":"downstream","toxicity":1}'
    assert api.raw("POST", "/proxies/p/toxics", '{"type":"noop","attributes":null} trailing') == (200, noop)
    body = {"type": "latency", "stream": "UpStream", "toxicity": 0.3, "attributes": {"Latency": 5, "other": 1}}
    assert api.raw("POST", "/proxies/p/toxics", body) == (200, toxic)
    proxy = f'{{"name":"p","listen":"{api.listen}","upstream":"{api.upstream}",'
    proxy += f'"enabled":true,"Logger":{{}},"toxics":[{toxic},{noop}]}}'
    assert api.listen.startswith("127.0.0.1:") and api.raw("GET", "/proxies") == (200, f'{{"p":{proxy}}}')
    assert api.latest.getheader("Content-Type") == "application/json" and api.latest.getheader("X-Toxiproxy-Request-Id")
    merged = api("PATCH", "/proxies/p/toxics/latency_UpStream", {"name": "x", "attributes": {"jitter": 2}})
    assert merged == json.loads(toxic) | {"attributes": {"latency": 5, "jitter": 2}}
    assert api.raw("GET", "/version") == (200, '{"version": "2.12.0"}\n')
    assert api.raw("POST", "/populate", []) == (201, '{"proxies":null}')
    assert api.raw("POST", "/reset") == (204, "") and api.raw("GET", "/proxies/p/toxics") == (200, "[]")
    assert api.raw("GET", "/proxies/") == (404, "404 page not found\n")
    assert api.raw("PUT", "/proxies") == api.raw("HEAD", "/version") == (405, "")
    assert api.raw("DELETE", "/proxies/p") == (204, "") and api.raw("GET", "/proxies") == (200, "{}")


def test_errors(api):
    api.toxic("latency")
    toxics, new = "/proxies/p/toxics", {"name": "q", "upstream": "a:1"}
    for path, body, status, text in [
        ("/proxies", "", 400, "bad request body: EOF"),
        ("/proxies", "{", 400, "bad request body: "),
        ("/proxies", {"name": 1}, 400, "bad request body: "),
        ("/proxies", {}, 400, "missing required field: name"),
        ("/proxies", {"name": "q"}, 400, "missing required field: upstream"),
        ("/proxies", new | {"name": "p"}, 409, "proxy already exists"),
        ("/proxies", new | {"listen": api.listen}, 500, f"listen tcp {api.listen}: bind: address already in use"),
        ("/proxies", new | {"listen": "local373"}, 500, "listen tcp: address local373: missing port in address"),
        ("/proxies/q/toxics", "{", 404, "proxy not found"),
        (toxics + "/none", {}, 404, "toxic not found"),
        (toxics, {"stream": ""}, 400, "stream was invalid, can be either upstream or downstream"),
        (toxics, {"type": "Latency"}, 400, "invalid toxic type"),
        (toxics, {"type": "noop", "name": "latency"}, 409, "toxic already exists"),
        *((toxics, {"type": "latency", "attributes": {"latency": n}}, 400, "bad request") for n in (1.0, "1", 2**63)),
        (toxics, {"type": "latency", "attributes": {"jitter": 2**62}}, 400, "bad request body: jitter"),
        (toxics, {"type": "bandwidth", "attributes": {"rate": -1}}, 400, "bad request body: rate"),
        (toxics, {"type": "slicer"}, 400, "bad request body: average_size"),
        (toxics, {"type": "scenario", "attributes": {"name": "x"}}, 400, "bad request body: unknown scenario"),
    ]:
        got, reply = api.raw("POST", path, body)
        assert (got, json.loads(reply)["status"]) == (status, status) and json.loads(reply)["error"].startswith(text)
        assert reply.endswith("}\n") and api.latest.getheader("Content-Type") == "text/plain; charset=utf-8"
    assert list(api("GET", "/proxies")) == ["p"] and len(api("GET", toxics)) == 1


def test_extreme_attributes_do_no_harm(api):
    for type, keys in {
        "latency": ["latency"],
        "bandwidth": ["rate"],
        "slow_close": ["delay"],
        "timeout": ["timeout"],
        "reset_peer": ["timeout"],
        "limit_data": ["bytes"],
        "slicer": ["average_size", "size_variation", "delay"],
    }.items():
        for value in (2**63 - 1, -(2**63)):
            api.raw("POST", "/proxies/p/toxics", {"type": type, "attributes": dict.fromkeys(keys, value)})
            with api.dial() as sock:
                sock.sendall(b"xx")
                quietly(is_silent, sock, 0.03)
                api("POST", "/reset")
    assert ping(api.dial())


def test_populate(api):
    sock, same = api.dial(), {
        "name": "p",
        "listen": api.listen.replace("127.0.0.1", "localhost"),
        "upstream": api.upstream,
    }
    api.toxic("noop")
    status, text = api.raw("POST", "/populate", [same, {"upstream": "a:1"}])
    assert (status, text) == (400, '{"error":"missing required field: name at proxy 2","status":400,"proxies":null}')
    status, text = api.raw("POST", "/populate", [same | {"enabled": False}, same | {"name": "q"}, same | {"name": "r"}])
    assert status == 500 and [(p["enabled"], len(p["toxics"])) for p in json.loads(text)["proxies"]] == [(True, 1)]
    assert ping(sock) and list(api("GET", "/proxies")) == ["p"]
    assert api("POST", "/populate", [same | {"upstream": "localhost:1"}])["proxies"][0]["toxics"] == []
    assert read_all(sock) == b"" and read_all(api.dial()) == b""


def test_rate_zero_holds_data_and_disabling_closes_and_refuses(api):
    sock = api.dial()
    api.toxic("bandwidth", rate=0)
    sock.sendall(b"held")
    assert is_silent(sock)
    api("DELETE", "/proxies/p/toxics/bandwidth")
    assert read_exactly(sock, 4) == b"held"
    assert api("POST", "/proxies/p", {"enabled": False})["listen"] == api.listen
    assert read_all(sock) == b""
    with pytest.raises(ConnectionRefusedError):
        api.dial()
    api("PATCH", "/proxies/p", {"enabled": True})
    assert ping(api.dial())


def test_each_toxic_on_a_connection_that_is_open(api):
    def opened(type, **attributes):
        api("POST", "/reset")
        sock = api.dial()
        assert ping(sock)
        api.toxic(type, **attributes)
        return sock

    sock = opened("reset_peer")
    assert is_silent(sock)
    with pytest.raises(ConnectionResetError):
        ping(sock)

    sock = opened("timeout")
    sock.sendall(b"lost")
    assert is_silent(sock)
    api("DELETE", "/proxies/p/toxics/timeout")
    assert read_all(sock) == b""

    sock = opened("limit_data", bytes=6)
    assert ping(sock)
    api("POST", "/proxies/p/toxics/limit_data", {"attributes": {"bytes": 5}})
    assert round_trip(sock, b"abc") == b"a"

    sock = opened("latency", latency=3_600_000)
    sock.sendall(b"late")
    assert is_silent(sock)
    api("POST", "/proxies/p/toxics/latency", {"attributes": {"latency": 1}})
    assert read_exactly(sock, 4) == b"late"

    assert round_trip(opened("packet_loss", loss_rate=1), b"gone") == b""
    for type, attributes in [("slow_close", {"delay": 200}), ("slicer", {"average_size": 1, "delay": 100_000})]:
        sock, start = opened(type, **attributes), time.monotonic()
        assert round_trip(sock, b"abc") == b"abc" and time.monotonic() - start >= 0.2


def test_toxicity_is_drawn_for_each_connection(api):
    api("POST", "/proxies/p/toxics", {"type": "limit_data", "toxicity": 0.5, "attributes": {"bytes": 1}})
    answers = [round_trip(api.dial(), b"ab") for _ in range(100)]
    assert 20 < answers.count(b"a") == 100 - answers.count(b"ab") < 80
    assert api.serve.api("GET", "scenarios/p")["experiments"][0]["fired"] == answers.count(b"a")


def test_changes_under_load_never_wait_and_lose_nothing(api):
    over, data = threading.Event(), random.Random(2).randbytes(100_000)

    def client(number):
        with api.dial() as sock:
            if number < 10:  # Writes, and never reads.
                sock.settimeout(0.5)
                quietly(lambda: [sock.sendall(data) for _ in range(1000)])
                over.wait()
            elif number < 20:
                sock.sendall(data)
                over.wait(number / 50)
                abort(sock)
            else:
                while not over.wait(0.05):
                    assert ping(sock, data[number:])

    with ThreadPoolExecutor(50) as pool:
        clients = [pool.submit(client, number) for number in range(50)]
        try:
            for turn in range(200):
                type, key = [("latency", "latency"), ("bandwidth", "rate")][turn % 2]
                api.toxic(type, ["upstream", "downstream"][turn // 2 % 2], **{key: 1000})
                api("POST", f"/proxies/p/toxics/{type}", {"attributes": {key: turn % 7}})
                api("DELETE", f"/proxies/p/toxics/{type}")
        finally:
            over.set()
        for finished in clients:
            finished.result()


def test_proxies_are_scenarios_with_a_log_and_metrics(api):
    api.toxic("limit_data", bytes=2)
    assert round_trip(api.dial(), b"hello") == b"he"
    assert "limit_data" in api.serve.cli("scenarios") and api.upstream in api.serve.cli("scenarios", "show", "p")
    assert "Toxiproxy API" in api.serve.cli("scenarios", "off", "p", code=4)
    api("POST", "/reset")
    assert "Closed after 2 B" in api.serve.cli("scenarios", "log", "p")
    labels = f'{{direction="downstream",listener="{api.listen}",proxy="p",upstream="{api.upstream}"}}'
    metrics = api.raw("GET", "/metrics")[1]
    assert f"received_bytes_total{labels} 5\n" in metrics and f"toxiproxy_proxy_sent_bytes_total{labels} 2\n" in metrics


def test_a_scenario_toxic_drives_an_http_scenario(api, origin):
    api.serve.add("Down", {"fault": "http_status"}, on=False)
    link = api.serve.link(origin().url)
    for undo in (("DELETE", "/proxies/p/toxics/scenario"), ("POST", "/reset")):
        assert api.toxic("scenario", name="down")["attributes"] == {"name": "down"}
        assert link.fetch().status == 503
        assert api("GET", "/proxies/p/toxics") == api("GET", "/proxies")["p"]["toxics"] == []
        api(*undo)
        assert link.fetch().status == 200


def test_browsers_and_foreign_hosts_are_refused(api):
    assert api.raw("GET", "/version", **{"User-Agent": "Mozilla/5.0"}) == (403, "User agent not allowed\n")
    assert api.raw("POST", "/reset", Origin="http://a.test")[0] == api.raw("GET", "/proxies", Host="a.test")[0] == 403
    assert api("POST", "/proxies", {"name": "any", "upstream": "a:1"})["listen"].startswith("127.0.0.1:")


def test_an_open_proxy_relays_to_the_api_only_for_its_own_machine(serve):
    running = serve("--toxiproxy=0", "--allow", "192.0.2.0/24")
    url = running.addresses["toxiproxy"]
    running.add("everything", {"fault": "reset"})
    assert running.link(url).fetch("/version").status == 200
    # Where a relayed connection came from cannot be told further on.
    api = Api(int(url.rsplit(":", 1)[1]))
    for name, port in {"api": api.port, "hop": running.port}.items():
        api.listen = api("POST", "/proxies", {"name": name, "listen": "127.0.0.1:0", "upstream": f"localhost:{port}"})[
            "listen"
        ]
        assert read_until(api.dial()) == b""
    assert "for this machine alone" in str(running.api("GET", "status")["problems"])


def test_under_the_name_toxiproxy_server(tmp_path, server):
    program, config, port = tmp_path / "toxiproxy-server", tmp_path / "proxies.json", free_port()
    program.symlink_to(BINARY)
    options = {"env": environment(HOME=str(tmp_path / "home")), "text": True}
    assert subprocess.check_output([program, "-version"], **options) == "toxiproxy-server version 2.12.0\n"
    entry = {"name": "p", "listen": "127.0.0.1:0", "upstream": f"localhost:{server(echo).port}"}
    config.write_text("\ufeff" + json.dumps([entry], indent=1).replace("\n", "\r\n"))
    with subprocess.Popen(
        [program, "-host", "127.0.0.1", f"--port={port}", "-config", config, "-seed=-1"],
        stdout=subprocess.PIPE,
        **options,
    ) as process:
        try:
            assert json.loads(process.stdout.readline())["address"] == f"127.0.0.1:{port}"
            api = Api(port)
            api.listen = api("GET", "/proxies/p")["listen"]
            assert ping(api.dial()) and api.raw("GET", "/metrics")[0] == 404
            second = subprocess.run([program, "-port", str(port)], capture_output=True, **options)
            assert second.returncode == 2 and "address already in use" in second.stderr
        finally:
            process.terminate()
    assert process.returncode == 0 and not (tmp_path / "home").exists()
    config.write_text('[{"name": "p"}]')
    bad = subprocess.run([program, "-port", "0", "-config", config], capture_output=True, **options)
    assert bad.returncode == 4 and "missing required field: upstream at proxy 1" in bad.stderr
