"""Syscall faults and --capture through seccomp, as a user other than root."""

import errno
import json
import os
import re
import select
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest
from harness.calls import CLIENTS, ERRORS, breaking, build_static_client
from harness.mishap import BINARY, environment, mishap, write_scenario
from harness.tcp import echo, free_port
from harness.wire import PATIENCE

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
AS_USER = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}
# One that the user can reach. Before version 24 its fetch ignores proxy settings.
NODE = shutil.which("node", path="/usr/local/bin:/usr/bin")


@pytest.fixture(scope="session")
def programs(pki):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file in (BINARY, CLIENTS / "calls.py", CLIENTS / "calls.mjs"):
            shutil.copy(file, folder)
        shutil.copyfile(pki.ca, folder / "ca.pem")
        build_static_client(folder / "calls-c")
        subprocess.run(["go", "build", "-o", folder / "calls-go", CLIENTS / "calls.go"], check=True)
        subprocess.run(["chmod", "-R", "a+rX", folder], check=True)
        yield folder


class User:
    def __init__(self, programs, folder):
        self.programs, self.folder = programs, folder
        self.options = {
            "cwd": folder,
            "env": environment(HOME=str(folder), PATH="/usr/bin:/bin"),
            "text": True,
        } | AS_USER

    def command(self, experiments, words, flags=()):
        chosen = (
            ["--scenario", experiments]
            if isinstance(experiments, str)
            else ["--config", write_scenario(self.folder / "s.json", experiments)]
        )
        flags = [*chosen, *flags, "--report", "report.json", "--upstream-ca", self.programs / "ca.pem"]
        return list(map(str, [self.programs / "mishap", "run", *flags, "--", *words]))

    def run(self, experiments, *words, flags=()):
        done = subprocess.run(
            self.command(experiments, words, flags),
            capture_output=True,
            timeout=60,
            stdin=subprocess.DEVNULL,
            **self.options,
        )
        assert done.returncode in (0, 1, 3), done.stderr
        done.report = json.loads((self.folder / "report.json").read_text())
        done.counts = [(entry["matched"], entry["fired"]) for entry in done.report["experiments"]]
        return done

    def python(self, experiments, source, *arguments, flags=()):
        return self.run(experiments, sys.executable, "-c", source, *arguments, flags=flags)

    def client(self, language):
        if language == "node" and not NODE:
            pytest.skip("needs Node")
        runners = {"python": [sys.executable, self.programs / "calls.py"], "node": [NODE, self.programs / "calls.mjs"]}
        return runners.get(language, [self.programs / f"calls-{language}"])


@pytest.fixture
def user(programs):
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o777)
        yield User(programs, Path(folder))


@pytest.mark.parametrize("language", ["c", "python", "node", "go"])
def test_each_runtime_sees_each_fault(user, language):
    for call, error in ERRORS.items():
        if (language, call) == ("node", "accept"):
            continue  # libuv tries again without a word.
        done = user.run([breaking(call)], *user.client(language))
        assert done.stdout.split() == [call, str(getattr(errno, error)) if language == "go" else error], done.stderr
        event = done.report["events"][0]
        assert (done.returncode, event["syscall"], event["fault"]["Errno"]) == (0, call, error) and event["pid"] > 0


@pytest.mark.parametrize("language", ["c", "python", "node", "go"])
def test_short_reads_are_real(user, language):
    done = user.run([{"match": {"syscall": ["recvmsg", "read"]}, "fault": {"short": "3B"}}], *user.client(language))
    assert done.stdout == "ok 8 3 8 3\n", done.stderr


@pytest.mark.parametrize("language", ["c", "python"])
def test_short_writes_are_real(user, language):
    done = user.run([{"match": {"syscall": ["sendmsg", "write"]}, "fault": "short"}], *user.client(language))
    assert done.stdout == "ok 4 4 4 4\n" and (user.folder / "done.txt").read_text() == "1234"


def test_a_download_survives_short_transfers_byte_for_byte(user, origin):
    body = os.urandom(200_000)
    url = origin(lambda stream: stream.respond(body)).url
    done = user.run(
        [{"match": {"syscall": ["recvmsg", "sendmsg", "write"]}, "fault": "short"}], "curl", "-so", "out", url
    )
    assert done.returncode == 0 and (user.folder / "out").read_bytes() == body


def test_a_blocking_read_is_shortened_when_its_data_comes(user, server):
    port = server(lambda sock: (time.sleep(0.1), sock.sendall(b"abcdef"))).port
    source = f"import socket; print(socket.create_connection(('127.0.0.1', {port})).recv(9))"
    assert user.python([{"match": {"syscall": "recv"}, "fault": {"short": "2B"}}], source).stdout == "b'ab'\n"


def test_a_reset_ends_the_connection_at_both_ends(user):
    source = """
import socket
listener = socket.create_server(("127.0.0.1", 0))
client = socket.create_connection(listener.getsockname())
server = listener.accept()[0]
server.send(b"data")
for sock in (client, client, server):
    try: print(sock.recv(9))
    except OSError as error: print(type(error).__name__)
"""
    done = user.python([breaking("recvmsg") | {"when": {"nth": 1}}], source)
    assert done.stdout.split() == ["ConnectionResetError"] * 3 and done.counts == [(3, 1)]


def test_counts_are_exact_across_threads_and_children(user):
    done = user.run(
        [breaking("openat") | {"when": {"nth": 777}}, breaking("openat") | {"when": {"every": 100}}],
        *user.client("c"),
        200,
    )
    assert done.counts == [(1600, 1), (1600, 16)] and done.stdout.count("failed") == 17


def test_a_delay_holds_only_its_own_call(user):
    source = """
import os, threading, time
threading.Thread(target=lambda: open("slow", "w"), daemon=True).start()
start = time.monotonic()
open("late", "w")
print(time.monotonic() - start >= 0.2, os.path.exists("slow"), flush=True)
os._exit(0)
"""
    experiments = [
        {"match": {"syscall": "openat", "path": path}, "fault": {"delay": delay}}
        for path, delay in (("slow", "1h"), ("./late", "200ms"))
    ]
    assert user.python(experiments, source).stdout == "True False\n"


def test_path_destination_and_app_narrow_a_match(user, server):
    ports = [server(echo).port for _ in range(2)]
    experiments = [
        breaking("connect", destination=f"localhost:{ports[0]}"),
        breaking("write", path="logs/*.log", app="tee"),
    ]
    script = "mkdir logs; echo a > logs/a.log; echo b | tee logs/b.log logs/b.txt b.log >/dev/null; cat logs/* b.log;"
    script += "".join(f"echo 2>/dev/null >/dev/tcp/127.0.0.1/{port} && echo open;" for port in ports)
    done = user.run(experiments, "bash", "-c", script)
    assert done.stdout.split() == ["a", "b", "b", "open"] and done.counts == [(1, 1), (1, 1)]


def test_a_sibling_sees_nothing_and_a_descendant_that_outlives_the_run_works_on(user):
    (user.folder / "data").write_text("here\n")
    script = "(cat fifo; cat data) 2>&1 & cat data; echo ready; read go"
    command = user.command([breaking("openat", path="data")], ["sh", "-c", script])
    os.mkfifo(user.folder / "fifo")
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, **user.options) as process:
        assert process.stdout.readline() == "ready\n"
        assert subprocess.check_output(["cat", "data"], **user.options) == "here\n"
        print(file=process.stdin, flush=True)
        keeper = os.pidfd_open(int(re.search(r"process (\d+) stays", process.stderr.read())[1]))
        assert process.wait() == 0
        (user.folder / "fifo").write_text("")
        assert process.stdout.read() == "here\n"
        assert select.select([keeper], [], [], PATIENCE)[0]


def test_http_and_syscall_faults_work_together(user, origin):
    experiments = [{"when": {"first": 1}, "fault": {"http_status": 500}}, breaking("write", path="second")]
    url = origin(tls=True).url
    done = user.run(
        experiments, "sh", "-c", f"curl -so first -w '%{{http_code}} ' {url}; curl -so second {url}; echo $?"
    )
    assert done.stdout == "500 23\n" and done.counts == [(2, 1), (1, 1)]


@pytest.mark.parametrize("language", ["python", "node", "go"])
@pytest.mark.parametrize(
    "name, first",
    [
        ("tool-permission-denied", "openat"),
        ("disk-full", "write"),
        ("flaky-network", "recvmsg"),
        ("fd-exhaustion", "socket"),
    ],
)
def test_a_built_in_breaks_the_work_and_not_the_loader(user, language, name, first):
    assert user.run(name, *user.client(language), flags=["--when", "always"]).stdout.startswith(first)


def test_slow_dns_delays_a_look_up(user):
    done = user.python(
        "slow-dns", "import socket; socket.getaddrinfo('a.test', 1)", flags=["--offline", "--when", "first:1"]
    )
    assert done.returncode == 0 and done.report["duration_ns"] >= 3e9


def test_a_full_disk_has_no_room_for_source_files_either(user):
    assert user.run("disk-full", "sh", "-c", "echo 1 > bundle.js").counts == [(1, 1)]


def test_nothing_matched_is_said(user):
    done = user.run("disk-full", "true")
    assert done.returncode == 3 and "no system call matched" in done.stderr


@pytest.mark.parametrize(
    "experiment, words",
    [
        ({"match": {"syscall": "recvmgs"}}, "did you mean 'recvmsg'"),
        ({"fault": {"errno": "ECONRESET"}}, "did you mean 'ECONNRESET'"),
        ({"match": {"syscall": "read", "destination": "db:1"}}, "are about files"),
        ({"match": {"syscall": "connect"}, "fault": "short"}, "'short' is for"),
        ({"fault": "reset"}, "not system calls"),
    ],
)
def test_a_bad_experiment_exits_4(experiment, words):
    done = mishap("check", "/dev/stdin", input=json.dumps({"experiments": [breaking("read") | experiment]}))
    assert done.returncode == 4 and words in done.stderr


def test_an_unavailable_mode_gives_checks_reason_and_runs_nothing(user):
    def refusal(command):
        done = subprocess.run(command, capture_output=True, **user.options)
        assert "ran" not in done.stdout
        return done.returncode, done.stdout + done.stderr

    modes = json.loads(refusal([user.programs / "mishap", "check", "--json"])[1])["modes"]
    assert {mode["mode"]: mode["ok"] for mode in modes} == {
        "proxy": True,
        "seccomp": True,
        "ebpf": False,
        "capture": True,
    }
    code, text = refusal(user.command("disk-full", ["echo", "ran"], ["--mode", "ebpf"]))
    assert code == 2 and modes[2]["reason"] in text and "CAP_BPF" in text
    assert refusal(user.command("disk-full", ["echo", "ran"], ["--mode", "proxy"]))[0] == 2
    assert "only one supervisor" in refusal(user.command("slow-dns", user.command("disk-full", ["echo", "ran"])))[1]


def test_a_server_does_not_pretend_to_have_syscall_faults(serve):
    assert "for mishap run" in serve().cli("scenarios", "create", "--template", "disk-full", "--on", code=4)


NO_PROXY = ["env", *(f"-u{name}" for name in ("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"))]
FETCHERS = {
    "curl": lambda user: ["curl", "-so", "/dev/null", "-w", "%{http_code}\n"],
    "node": lambda user: [*user.client("node")[:1], "-e", "fetch(process.argv[1]).then((r) => console.log(r.status))"],
    "go": lambda user: user.client("go"),
    "aiohttp": lambda user: [
        sys.executable,
        "-c",
        """
import aiohttp, asyncio, sys
async def main():
    async with aiohttp.ClientSession() as session: print((await session.get(sys.argv[1])).status)
asyncio.run(main())""",
    ],
}


@pytest.mark.parametrize("tls", [False, True])
@pytest.mark.parametrize("client", FETCHERS)
def test_capture_catches_a_client_without_proxy_settings(user, origin, client, tls):
    url = origin(tls=tls).url
    experiments = [{"match": {"url": url + "/a"}, "when": {"first": 1}, "fault": "http_status"}]
    done = user.run(
        experiments, *NO_PROXY, "sh", "-c", '"$@"; "$@"', "-", *FETCHERS[client](user), url + "/a", flags=["--capture"]
    )
    assert done.stdout == "503\n200\n" and done.report["events"][0]["url"] == url + "/a", done.stderr


@pytest.mark.parametrize("client", ["curl", "node", "go"])
def test_offline_names_resolve_without_dns(user, origin, client):
    flags = ["--offline", "--connect-to", f"shop.test:80:127.0.0.1:{origin().port}"]
    script = '"$@" https://api.test/; "$@" https://other.test/; "$@" http://shop.test/'
    done = user.run(
        [{"match": {"url": "api.test"}, "fault": "http_status"}],
        *NO_PROXY,
        "sh",
        "-c",
        script,
        "-",
        *FETCHERS[client](user),
        flags=flags,
    )
    assert done.stdout == "503\n502\n200\n", done.stderr


def test_capture_gives_tcp_faults_and_hides_itself(user, server):
    port = server(lambda sock: sock.sendall(b"greeting")).port
    source = f"""
import socket
sock = socket.create_connection(("127.0.0.1", {port}))
print(sock.getpeername()[1], sock.makefile().read(), socket.socket().connect_ex(("127.0.0.1", {free_port()})))
"""
    done = user.python([{"match": {"tcp": f"localhost:{port}"}, "fault": {"drop": "5B"}}], source, flags=["--capture"])
    assert done.stdout == f"{port} greet {errno.ECONNREFUSED}\n" and done.counts == [(1, 1)], done.stderr


def test_capture_leaves_an_unmatched_host_undecrypted_and_at_its_own_address(user, origin):
    web, port = origin(tls=True), origin().port
    command = ["curl", "-s", "--cacert", user.programs / "ca.pem", web.url]
    command += ["--next", "--resolve", f"a.test:{port}:127.0.0.1", f"http://a.test:{port}/"]
    done = user.run([{"match": {"url": "b.test"}, "fault": "reset"}], *NO_PROXY, *command, flags=["--capture"])
    assert done.stdout == "hellohello" and done.report["tunnels"] == {"localhost": 1}


def test_a_client_that_slipped_past_is_told_of_capture(user, origin):
    done = user.run([{"fault": "reset"}], *user.client("go"), origin().url)
    assert done.returncode == 3 and "--capture" in done.stderr
