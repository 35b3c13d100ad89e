"""What a running server keeps to itself."""

import base64
import json
import os
import subprocess
import sys

import pytest
from harness.mishap import BINARY, environment, mishap
from harness.pki import secure
from harness.wire import Http1Link


def test_it_listens_on_loopback_and_its_secrets_are_its_owners(serve):
    server = serve()
    server.add("s", {"fault": "reset"})
    assert server.addresses["proxy"].startswith("http://127.0.0.1:") and server.addresses["api"].startswith(
        "http://127.0.0.1:"
    )
    assert {(server.home / name).stat().st_mode & 0o777 for name in ("ca-key.pem", "token", "rules.yaml")} == {0o600}
    assert "PRIVATE" not in server.ca
    assert (
        "needs --proxy-auth or --allow"
        in mishap("serve", "--host", "0.0.0.0", env={"MISHAP_HOME": f"{server.home}2"}).stderr
    )


def test_proxy_auth(origin, serve):
    target, server = origin(tls=True), serve("--proxy-auth", "me:p@ss")
    wrong = [("Proxy-Authorization", "Basic " + base64.b64encode(b"me:p@sx").decode())]
    assert [server.link("http://localhost:1").fetch(headers=headers).status for headers in ([], wrong)] == [407, 407]
    with pytest.raises(AssertionError, match="407"):
        server.link(target.url)
    variables = {name: value for name, value in server.json("env").items() if value}
    assert subprocess.check_output(["curl", "-s", target.url], env=environment(**variables)) == b"hello"
    assert target.requests[0].header("proxy-authorization") is None


ALLOW_SCRIPT = """
import json, socket, subprocess, sys
for words in ("link set lo up", "addr add 192.0.2.1/32 dev lo", "addr add 192.0.2.130/32 dev lo"):
    subprocess.run(["ip", *words.split()], check=True)
flags = "serve --json --host 0.0.0.0 --port 0 --api-port 0 --allow 192.0.2.0/25".split()
with subprocess.Popen([sys.argv[1], *flags], stdout=subprocess.PIPE) as server:
    addresses = json.loads(server.stdout.readline())
    for source in ("127.0.0.1", "192.0.2.1", "192.0.2.130"):
        for name in ("proxy", "api"):
            with socket.create_connection((source, addresses[name].rsplit(":")[-1]), 20, (source, 0)) as client:
                try:
                    client.sendall(b"GET / HTTP/1.0\\r\\n\\r\\n")
                    print(client.recv(4) == b"HTTP")
                except ConnectionError:
                    print(False)
    server.terminate()
"""


def test_allow(tmp_path):
    """In a network namespace of its own, where the other addresses lead nowhere else."""
    isolated = ["unshare", "--user", "--map-root-user", "--net"]
    if subprocess.run([*isolated, "true"], capture_output=True).returncode != 0:
        pytest.skip("needs user namespaces")
    env = environment(MISHAP_HOME=str(tmp_path), PATH=os.environ["PATH"] + ":/usr/sbin:/sbin")
    output = subprocess.check_output([*isolated, sys.executable, "-c", ALLOW_SCRIPT, BINARY], env=env, text=True)
    assert output.split() == ["True"] * 4 + ["False"] * 2


@pytest.mark.parametrize(
    "headers, status",
    [
        ({"Authorization": ""}, 401),
        ({"Authorization": "Bearer x"}, 401),
        ({"Host": "evil.example.test"}, 403),
        ({"Origin": "http://localhost:3000"}, 403),
    ],
    ids=str,
)
def test_the_api_checks_its_token_host_and_origin(serve, headers, status):
    server = serve()
    assert server.request("POST", "scenarios", {"template": "timeouts", "url": "*"}, **headers)[0] == status
    assert server.request("GET", "scenarios", Origin=server.addresses["api"]) == (200, "[]\n")


@pytest.mark.parametrize("tunnel", [False, True])
def test_an_api_call_through_the_proxy_needs_the_token_and_is_unseen(serve, tunnel):
    server = serve()
    server.add("s", {"fault": "reset"})
    server.add_rule(block=True)
    url, token = f"http://localhost:{server.api_port}", [("Authorization", f"Bearer {server.token}")]
    assert server.link(url, tunnel=tunnel).fetch("/api/status").status == 401
    assert json.loads(server.link(url, tunnel=tunnel).fetch("/api/status", headers=token).body)["requests"] == 0
    assert server.json("traffic") == []


def test_credentials_are_redacted_and_captured_text_stays_text(origin, serve):
    reply = b'{"access_token": "SECRET", "note": "\x1b[2J"}'
    target, server = origin(lambda s: (s.read(), s.respond(reply, headers=[("Set-Cookie", "id=SECRET")]))), serve()
    server.add("s", {"probability": 0, "fault": "reset"})
    link, headers = server.link(target.url), [
        ("Authorization", "Basic SECRET"),
        ("X-Api-Key", "SECRET"),
        ("Referer", "http://a/?token=SECRET"),
    ]
    multipart = b'--b\r\nContent-Disposition: form-data; name="password"\r\n\r\nSECRET\r\n--b--\r\n'
    for body in (b"user=me&password=SECRET", multipart):
        link.fetch("/login?client_secret=SECRET", "POST", headers, body)
    commands = [
        ["traffic"],
        ["traffic", "show", "1"],
        ["traffic", "show", "2"],
        ["traffic", "export", "-"],
        ["scenarios", "log", "s"],
    ]
    for command in commands:
        output = server.cli(*command) + server.cli(*command, "--json")
        assert "REDACTED" in output and "SECRET" not in output and "\x1b" not in output, command


def test_origins_are_verified_and_all_hosts_decrypted(origin, serve):
    target, server = origin(tls=True), serve("--connect-to", "::127.0.0.1:")
    assert server.link(target.url).fetch().body == b"hello"
    assert server.link(f"https://wrong.invalid:{target.port}").fetch().status is None
    assert "hostname mismatch" in server.json("traffic")[1]["failure"]


def test_a_browser_or_a_phone_can_fetch_the_ca(serve):
    server = serve("--proxy-auth", "me:pw")
    through, direct = server.link("http://mishap.test").fetch(), Http1Link(server.dial(), "x").fetch("/ca.crt")
    assert (
        through.body == direct.body == server.ca.encode()
        and direct.header("content-type") == "application/x-x509-ca-cert"
    )


def test_a_client_that_distrusts_the_ca_is_explained(serve, pki):
    server = serve()
    with open(pki.ca) as other, pytest.raises(OSError):
        secure(server.tunnel("a.invalid:443"), "a.invalid", other.read())
    assert "gave up on TLS for a.invalid" in mishap("traffic", env=server.env).stderr
