"""Real clients, with nothing but the environment that mishap gives them."""

import itertools
import subprocess
import sys
from pathlib import Path

import pytest
from harness.mishap import environment, mishap, write_scenario

CLIENTS = Path(__file__).parent / "clients"
CURL = ["curl", "-sS", "-o", "/dev/stdout", "-w", "%{stderr}%{http_code}\n"]

# What each client says, for: curl on HTTP/1.1, curl on HTTP/2, Python, Node.
SEEN = {
    "status": ({"http_status": 503}, ["503"] * 4),
    "timeout": ({"timeout": "50ms"}, ["curl: (5", "curl: (92)", "RemoteDisconnected", "UND_ERR_SOCKET"]),
    "reset": ("reset", ["Connection reset by peer", "curl: (92)", "ConnectionResetError", "ECONNRESET"]),
    "drop": (
        "drop",
        ["curl: (", "curl: (92)", "IncompleteRead(4 bytes read, 4 more expected)", "terminated UND_ERR_SOCKET"],
    ),
    "trickle": ({"trickle": "200B/s"}, ["version1"] * 4),
    "delay": ({"delay": "50ms"}, ["version1"] * 4),
    "truncate": ("truncate", ["vers200", "vers200", "200 vers\n", "200 vers\n"]),
    "stale": ("stale", ["version0"] * 4),
}


@pytest.mark.parametrize("fault", SEEN)
@pytest.mark.parametrize(
    "client, tls", [(0, False), (0, True), (1, True), (2, False), (2, True), (3, False), (3, True)]
)
def test_each_fault_as_a_client_sees_it(request, origin, proxy, fault, client, tls):
    versions = itertools.count()
    server = origin(lambda stream: stream.respond(b"version%d" % next(versions)), tls=tls)
    run = proxy({"when": {"after": 1}, "fault": SEEN[fault][0]})
    assert run.link(server.url).fetch().body == b"version0"
    commands = [[*CURL, "--http1.1"], [*CURL, "--http2"], [sys.executable, CLIENTS / "fetch.py", "urllib"]]
    command = (
        commands[client] if client < 3 else [request.getfixturevalue("node"), "--no-warnings", CLIENTS / "fetch.mjs"]
    )
    done = subprocess.run([*command, server.url], env=run.env, capture_output=True, text=True)
    expected = SEEN[fault][1][client]
    if (fault, client, tls) == ("reset", 2, True):
        # Debian 12's Python reports every failed TLS read as an early end.
        assert expected in done.stdout or "RemoteDisconnected" in done.stdout
    else:
        assert expected in done.stdout + done.stderr
    assert run.counts() == [(2, 1)]


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """Compiles a client once."""
    folder = tmp_path_factory.mktemp("clients")

    def go():
        if not (folder / "fetch").exists():
            subprocess.run(["go", "build", "-o", folder / "fetch", CLIENTS / "fetch.go"], check=True, env=environment())
        return [folder / "fetch"]

    def java():
        if not (folder / "Fetch.class").exists():
            subprocess.run(["javac", "-Xlint:all", "-Werror", "-d", folder, CLIENTS / "Fetch.java"], check=True)
        return ["java", "-cp", folder, "Fetch"]

    return {"go": go, "java": java}


def own_roots(client, pki, folder):
    """How a user of this client would have told it about a private CA."""
    if client == "wget":
        (folder / ".wgetrc").write_text(f"ca-certificate = {pki.ca}\nno_proxy = example.test\n")
    elif client == "git":
        (folder / ".gitconfig").write_text(f"[http]\n\tsslCAInfo = {pki.ca}\n")
    elif client == "java":
        store = ["-keystore", folder / "own.p12", "-storepass", "hunter2"]
        subprocess.run(
            ["keytool", "-importcert", "-noprompt", "-file", pki.ca, *store], check=True, capture_output=True
        )
        return {
            "JAVA_TOOL_OPTIONS": f"-Djavax.net.ssl.trustStore={store[1]} -Djavax.net.ssl.trustStorePassword=hunter2"
        }
    else:
        return {
            {"curl": "CURL_CA_BUNDLE", "requests": "REQUESTS_CA_BUNDLE", "node": "NODE_EXTRA_CA_CERTS"}.get(
                client, "SSL_CERT_FILE"
            ): pki.ca
        }
    return {"HOME": str(folder)}


@pytest.mark.parametrize("client", ["curl", "wget", "git", "urllib", "requests", "httpx", "node", "go", "java"])
def test_a_client_uses_the_proxy_and_keeps_its_own_roots(request, origin, pki, built, tmp_path, client):
    commands = {
        "curl": lambda: CURL,
        "wget": lambda: ["wget", "-O-"],
        "git": lambda: ["git", "ls-remote"],
        "node": lambda: [request.getfixturevalue("node"), CLIENTS / "fetch.mjs"],
        **built,
    }
    command = commands.get(client, lambda: [sys.executable, CLIENTS / "fetch.py", client])()
    server = origin(lambda stream: stream.respond(status=410), tls=True)
    scenario = write_scenario(
        tmp_path / "s.json", [{"match": {"host": "broken.example.test"}, "fault": {"http_status": 418}}]
    )
    script = (
        'for url in http://broken https://broken https://tunnelled; do "$@" $url.example.test/ 2>&1; echo ---; done'
    )
    (tmp_path / "a b").mkdir()
    env = own_roots(client, pki, tmp_path) | {"no_proxy": "*", "NO_PROXY": "*", "TMPDIR": str(tmp_path / "a b")}
    done = mishap(
        "run",
        "--config",
        scenario,
        "--connect-to",
        f"::127.0.0.1:{server.port}",
        "--",
        "sh",
        "-c",
        script,
        "sh",
        *command,
        env=env,
    )
    outputs = done.stdout.split("---")
    assert ["418" in outputs[0], "418" in outputs[1], "410" in outputs[2]] == [True] * 3, done.stdout
    assert "2 matched, 2 fired" in done.stderr and len(server.requests) == 1


def test_java_uses_the_proxy_for_localhost(origin, built):
    done = mishap("run", "--scenario", "server-down", "--url", "*", "--", *built["java"](), origin().url)
    assert done.stdout == "503\n"
