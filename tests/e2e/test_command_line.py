"""Exit codes, the summary, the report, and what the command inherits."""

import json
import os
import pty
import signal
import subprocess
import sys

import pytest
import yaml
from harness.mishap import BINARY, environment, mishap, write_scenario
from harness.wire import PATIENCE

ANYWHERE = ["--scenario", "flaky-api", "--url", "*"]


def test_the_main_job(origin, pki, tmp_path):
    server, report = origin(tls=True), tmp_path / "report.json"
    command = ["curl", "-sSf", "--retry", "3", "--retry-delay", "1", f"{server.url}/v1/orders"]
    flags = ["--scenario", "Flaky API", "--url", f"localhost:{server.port}/v1/orders*", "--report", report, "--verbose"]
    done = mishap("run", *flags, "--", *command, env={"SSL_CERT_FILE": pki.ca})
    assert (done.returncode, done.stdout, done.stderr.count("returned error: 503")) == (0, "hello", 2)
    assert "3 matched, 2 fired: 503" in done.stderr and f"2x GET {server.url}/v1/orders: Answered 503" in done.stderr
    assert "3rd match of Flaky API / 503: Let through (not its turn)" in done.stderr and "\x1b" not in done.stderr

    data = json.loads(report.read_text())
    assert f"repeat   mishap run --seed {data['seed']} --scenario 'Flaky API'" in done.stderr
    expected = {
        "format": 1,
        "scenario": "Flaky API",
        "target": command,
        "target_exit": 0,
        "exit_code": 0,
        "requests": 3,
    }
    assert data == data | expected | {"tunnels": {}, "findings": [], "events_dropped": 0}
    assert data["experiments"] == [{"scenario": "Flaky API", "name": "503", "matched": 3, "fired": 2}]
    fault = {"HTTPStatus": 503, "ResponseHeaders": None, "ResponseBody": "", "StreamCutoffTokens": 0, "Errno": ""}
    assert [(e["fault"], e["fired"], e["host"], e["path"]) for e in data["events"]] == [
        (fault, True, "localhost", "/v1/orders")
    ] * 2


@pytest.mark.parametrize(
    "command, code, words",
    [
        (["sh", "-c", "exit 7"], 1, "exit status 7"),
        (["sh", "-c", "kill -9 $$"], 1, "ended by signal 9"),
        (["/no/such/program"], 2, "cannot start /no/such/program: No such file"),
        (["true"], 3, "nothing reached the proxy"),
    ],
)
def test_exit_codes(command, code, words):
    done = mishap("run", *ANYWHERE, "--", *command)
    assert done.returncode == code and words in done.stderr and f"(exit {code})" in done.stderr


def test_exit_3_lists_the_nearest_requests_and_tunnels(origin, pki):
    plain, tls = origin(), origin(tls=True)
    urls = [f"{plain.url}/health", f"{plain.url}/v2/orders", tls.url]
    done = mishap(
        "run",
        "--scenario",
        "server-down",
        "--url",
        f"localhost:{plain.port}/v1/orders",
        "--",
        "curl",
        "--cacert",
        pki.ca,
        *urls,
    )
    assert done.returncode == 3 and "nothing matched" in done.stderr
    assert f"nearest  GET {plain.url}/v2/orders" in done.stderr and f"tunnels  localhost:{tls.port}" in done.stderr


@pytest.mark.parametrize(
    "flags, words", [(["--when", "nth:2"], "the trigger never fired"), ([], "the fault had nothing to do")]
)
def test_exit_3_when_requests_matched(origin, flags, words):
    done = mishap("run", "--scenario", "stale-data", "--url", "*", *flags, "curl", origin().url)
    assert done.returncode == 3 and words in done.stderr


@pytest.mark.parametrize(
    "flags, words",
    [
        ([], "--scenario NAME or --config FILE"),
        (["--scenario", "flaky-api"], "needs --url"),
        (["--scenario", "flakey", "--url", "*"], "did you mean 'flaky-api'"),
        (["--senario", "flaky-api"], "did you mean '--scenario'"),
        (["--config", "FILE", "--url", "*"], "--url narrows the HTTP built-ins"),
        (["--config", "missing.yaml"], "cannot read missing.yaml: No such file"),
        (["--config", "/dev/zero"], "larger than the limit of 16 MiB"),
        (["--config", "BAD"], "bad.yaml:3:13: unknown key 'http_statsu'; did you mean 'http_status'"),
        ([*ANYWHERE, "--when", "frist:2"], "did you mean 'first'"),
        ([*ANYWHERE, "--seed", "-1"], "--seed"),
        ([*ANYWHERE, "--mode", "proxi"], "did you mean 'proxy'"),
        ([*ANYWHERE, "--report", "out.txt"], "--report"),
        ([*ANYWHERE, "--connect-to", "a:b"], "is not HOST:PORT:TO_HOST:TO_PORT"),
        ([*ANYWHERE, "--upstream-ca", "FILE"], "holds no PEM certificate"),
        ([*ANYWHERE, "--forward", "9000"], "is not [HOST:]PORT=URL"),
        ([*ANYWHERE, "--forward", "0.0.0.0:0=http://localhost"], "not a loopback address"),
        ([*ANYWHERE, "--forward", "9000=http://localhost:9000"], "forward to itself"),
        ([*ANYWHERE, "stray"], "'stray' belongs to no flag"),
    ],
    ids=str,
)
def test_bad_input_exits_4_before_the_command_starts(tmp_path, flags, words):
    (tmp_path / "bad.yaml").write_text("experiments:\n  - match: {url: '*'}\n    fault: {http_statsu: 503}\n")
    files = {"FILE": write_scenario(tmp_path / "good.json", [{"fault": "reset"}]), "BAD": "bad.yaml"}
    done = mishap("run", *(files.get(flag, flag) for flag in flags), "--", "echo", "started", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (4, "") and words in done.stderr


def test_what_mishap_cannot_do_exits_2(server, tmp_path):
    for flags in (["--report", tmp_path / "no/report.json"], ["--forward", f"{server(print).port}=http://localhost:1"]):
        done = mishap("run", *ANYWHERE, *flags, "--", "echo", "started")
        assert (done.returncode, done.stdout) == (2, "") and "cannot" in done.stderr


def test_scenarios_are_tried_in_the_order_given(tmp_path):
    file = ["--config", write_scenario(tmp_path / "mine.json", [{"fault": {"http_status": 418}}])]
    curl = ["--", "curl", "-so", "/dev/null", "-w", "%{http_code}", "http://nowhere.invalid"]
    assert [mishap("run", *flags, *curl).stdout for flags in (file + ANYWHERE, ANYWHERE + file)] == ["418", "503"]


def test_operation_narrows_a_built_in(origin):
    url = origin().url
    done = mishap(
        "run",
        *ANYWHERE,
        "--operation",
        "B",
        "--",
        "curl",
        "-s",
        f"{url}?operationName=A",
        f"{url}?query=query+B%7Bx%7D",
    )
    assert done.stdout.startswith("hello{") and "1 matched, 1 fired" in done.stderr


def test_credentials_and_control_characters_are_not_printed(tmp_path):
    report = tmp_path / "report.json"
    command = [
        "curl",
        "-s",
        "-u",
        "me:SECRET",
        "-H",
        "Authorization: Bearer SECRET",
        "-d",
        '{"password": "SECRET"}',
        "-o",
        tmp_path / "\x1b[2J",
    ]
    done = mishap(
        "run",
        *ANYWHERE,
        "--verbose",
        "--report",
        report,
        "--",
        *command,
        "http://me:SECRET@nowhere.invalid/?access_token=SECRET&page=2",
    )
    assert done.returncode == 0 and "access_token=REDACTED&page=2" in done.stderr
    assert "SECRET" not in done.stderr + report.read_text() and "\x1b" not in done.stderr


def test_the_command_inherits_its_streams_and_nothing_of_mishaps():
    script = "cat; ls /proc/self/fd; grep -E 'SigBlk|SigIgn' /proc/self/status | cut -c18-; ulimit -n; echo $KEPT"
    direct = subprocess.run(
        ["sh", "-c", script], input="in\n", capture_output=True, text=True, env=environment(KEPT="1")
    )
    assert mishap("run", *ANYWHERE, "--", "sh", "-c", script, input="in\n", env={"KEPT": "1"}).stdout == direct.stdout


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_reaches_the_command_and_nothing_is_left(tmp_path, number):
    script = "import signal; signal.signal(2, signal.SIG_DFL); print(flush=True); signal.pause()"
    command = [BINARY, "run", *ANYWHERE, "--", sys.executable, "-c", script]
    with subprocess.Popen(
        command, env=environment(TMPDIR=str(tmp_path)), stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as run:
        run.stdout.readline()
        files = [path for path in tmp_path.rglob("*") if path.is_file()]
        assert files and not any(b"PRIVATE KEY" in path.read_bytes() for path in files)
        run.send_signal(number)
        assert f"ended by signal {int(number)}" in run.communicate(timeout=PATIENCE)[1]
    assert run.returncode == 1 and not list(tmp_path.iterdir())


@pytest.mark.parametrize("env, coloured", [({}, True), ({"NO_COLOR": "1"}, False)])
def test_on_a_terminal_ctrl_c_arrives_once(env, coloured):
    script = (
        "import os, signal; signal.pthread_sigmask(signal.SIG_BLOCK, [2]);"
        "print('ready', os.tcgetpgrp(0) == os.getpgrp());"
        "signal.sigwait([2]); print('again:', signal.sigtimedwait([2], 0.2))"
    )
    controller, terminal = pty.openpty()
    command = ["setsid", "--ctty", BINARY, "run", *ANYWHERE, "--", sys.executable, "-c", script]
    # The terminal outlasts the process: a hang-up's SIGCONT would cancel the stop that LeakSanitizer waits for.
    with open(controller, "r+b", 0) as screen, subprocess.Popen(
        command, env=environment(**env), stdin=terminal, stdout=terminal, stderr=terminal
    ):
        assert screen.readline() == b"ready True\r\n"
        screen.write(b"\x03")
        lines = list(iter(lambda: (line := screen.readline()) and b"--forward" not in line and line, False))
    os.close(terminal)
    assert b"again: None" in lines[0] and (b"\x1b[" in b"".join(lines)) == coloured


def test_the_run_ends_with_the_command_whatever_is_open(origin, proxy):
    server = origin(lambda stream: (stream.send_response(200), stream.link.wait_for_departure(stream)))
    run = proxy({"match": {"path": "/wait"}, "fault": {"delay": "1h"}}, flags=["--verbose"])
    run.link(server.url).request().read_head()
    run.link(server.url).request("/wait")
    run.tunnel(f"127.0.0.1:{server.port}")
    run.wait_for_log("Delayed")
    assert run.counts() == [(1, 1)]


def test_every_template_is_a_file_that_loads(tmp_path):
    listed = json.loads(mishap("templates", "--json").stdout)
    assert len(listed) >= 10 and mishap("scenario", "list").stdout == mishap("templates").stdout
    for entry in listed:
        (tmp_path / f"{entry['id']}.yaml").write_text(mishap("scenario", "show", entry["name"]).stdout)
    checked = json.loads(mishap("check", "--json", *sorted(tmp_path.iterdir())).stdout)["files"]
    assert sorted(file["scenario"] for file in checked) == sorted(entry["name"] for entry in listed)
    assert json.loads(mishap("templates", "timeouts", "--json").stdout) == yaml.safe_load(
        (tmp_path / "timeouts.yaml").read_text()
    )


def test_check_version_and_help():
    assert (
        "proxy mode:   ok" in mishap("check", "--mode", "proxy").stdout
        and mishap("check", "missing.yaml").returncode == 4
    )
    number = json.loads(mishap("version", "--json").stdout)["version"]
    assert (mishap("version").stdout, mishap("version", "--short").stdout) == (f"mishap {number}\n", f"{number}\n")
    assert (
        "templates" in mishap().stdout and "--scenario" in mishap("help", "run").stdout + mishap("run", "--help").stdout
    )
    assert "did you mean 'run'" in mishap("rnu").stderr
