import json
import os
import select
import shlex
import signal
import subprocess
import sys

import pytest
from harness.mishap import BINARY, ROOT, SANITIZED, environment, mishap
from harness.wire import PATIENCE

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs --capture")
SHOP = ROOT / "examples/shop"
CURL = "curl -sfo /dev/null"


@pytest.fixture
def explore(tmp_path):
    def run(*flags, script=None, url=""):
        command = ["--", "sh", "-c", script, url] if script else []
        done = mishap("explore", "--json", *flags, *command, cwd=tmp_path, timeout=400)
        done.report = json.loads(done.stdout or "{}")
        done.trials = {
            " + ".join(f"{part['fault']} {part['call'].split('/', 1)[1]}" for part in trial["faults"]): trial
            for trial in done.report.get("trials", [])
        }
        done.outcomes = {name: trial["outcome"] for name, trial in done.trials.items()}
        return done

    return run


@pytest.fixture
def shop():
    with subprocess.Popen(
        [sys.executable, SHOP / "server.py"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        yield server.stdout.readline().strip()
        server.terminate()


def reproduce(trial, folder):
    return mishap(*shlex.split(trial["repeat"])[1:], cwd=folder)


@pytest.mark.skipif(SANITIZED, reason="it takes a hundred runs")
def test_all_five_planted_bugs_are_found(explore, shop, tmp_path):
    # Patience and jobs only save time: the defaults find the same.
    done = explore("--depth", 2, "--patience", "6s", "--jobs", 3, "--", sys.executable, "-B", SHOP / "buggy.py", shop)
    weak = {
        name: trial["findings"][0]["kind"] if trial["findings"] else trial["outcome"]
        for name, trial in done.trials.items()
        if trial["repeat"]
    }
    expected = {
        "timeout stock/{id}": "hung",
        "429 graphql Reviews": "ignored-retry-after",
        "lost-answer orders": "duplicate-write",
    }
    for fault in ("503", "429", "reset", "drop", "truncate", "timeout"):
        expected |= {f"{fault} catalog": "failed", f"outage rates + {fault} backup-rates": "failed"}
    assert (done.returncode, weak) == (1, expected)
    assert "HTTP Error 503" in done.trials["503 catalog"]["output"]
    for name in (
        "503 catalog",
        "timeout stock/{id}",
        "429 graphql Reviews",
        "outage rates + 503 backup-rates",
        "lost-answer orders",
    ):
        assert reproduce(done.trials[name], tmp_path).returncode == 1


@pytest.mark.skipif(SANITIZED, reason="it takes a hundred runs")
def test_the_mended_client_has_none(explore, shop, tmp_path):
    done = explore("--depth", 2, "--strict", "--jobs", 3, "--", sys.executable, "-B", SHOP / "mended.py", shop)
    assert (done.returncode, set(done.outcomes.values())) == (0, {"survived", "gave up"}) and not list(
        tmp_path.iterdir()
    )


def test_ids_are_folded_and_operations_and_prompts_told_apart(explore, origin):
    script = f"{CURL} $0/users/17 && {CURL} $0/users/23 && {CURL} $0/users/me; {CURL} $0/users/17/orders/ord_8f3a21c9;"
    script += "".join(f'{CURL} $0/graphql -d \'{{"query": "query {name} {{ a }}"}}\';' for name in "AB")
    chat = '$0/v1/chat/completions -d \'{"model": "m", "messages": [{"role": "system", "content": "%s on \'$$\'"}]}\''
    script += f"{CURL} {chat % 'Plan'}; {CURL} {chat % 'Write'}"
    done = explore("--faults", "503", script=script, url=origin().url)
    survived = [
        "users/{id}",
        "users/me",
        "users/{id}/orders/{id}",
        "graphql A",
        "graphql B",
        'v1/chat/completions m "Plan on"',
    ]
    assert done.outcomes == {f"503 {call}": "survived" for call in survived} | {
        '503 v1/chat/completions m "Write on"': "failed"
    }


def test_other_hosts_are_contacted_once_unless_live(explore, origin):
    server = origin(lambda stream: stream.respond(b'{"access_token": "s3cret"}'))
    flags = "--faults", "503,drop", "--connect-to", f"api.test:80:127.0.0.1:{server.port}"
    script = "curl -sf http://api.test/a || curl -sf http://api.test/b | grep . || exit 1;"
    script += "curl -sf --retry 1 --retry-all-errors http://api.test/c | grep s3cret"
    done = explore(*flags, script=script)
    assert done.outcomes == {
        "503 a": "inconclusive",
        "drop a": "inconclusive",
        "503 c": "survived",
        "drop c": "survived",
    }
    assert done.returncode == 0 and "--live" in done.trials["503 a"]["why"] and len(server.requests) == 2
    assert set(explore(*flags, "--live", script=script).outcomes.values()) == {"survived"} and len(server.requests) > 4


def test_a_server_of_the_commands_own_may_change_its_port(explore):
    source = """
import http.server, threading, urllib.request
server = http.server.HTTPServer(("127.0.0.1", 0), http.server.SimpleHTTPRequestHandler)
threading.Thread(target=server.serve_forever, daemon=True).start()
urllib.request.urlopen(f"http://127.0.0.1:{server.server_port}/")
"""
    assert explore("--faults", "503", "--", sys.executable, "-c", source).outcomes == {"503 ": "failed"}


def test_a_flaky_command_is_not_blamed_on_a_fault(explore, origin):
    done = explore("--faults", "503", script=f"{CURL} $0/a; echo >> runs; [ $(wc -l < runs) != 2 ]", url=origin().url)
    assert (
        done.outcomes == {"503 a": "inconclusive"} and "flaky" in done.trials["503 a"]["why"] and done.returncode == 3
    )


def test_a_command_that_fails_by_itself_or_calls_nothing(explore):
    done = explore(script="echo the reason; exit 1")
    assert done.returncode == 2 and "the reason" in done.stderr
    assert explore(script="true").returncode == 3
    assert (
        explore("--faults", "5o3", script="true").returncode == explore("--shard", "0/2", script="true").returncode == 4
    )


def test_a_hung_command_is_ended_with_its_process_group(explore, origin, tmp_path):
    os.mkfifo(tmp_path / "alive")
    alive = os.open(tmp_path / "alive", os.O_RDONLY | os.O_NONBLOCK)
    done = explore(
        "--faults", "timeout", "--patience", "1s", script=f"sleep 600 > alive & {CURL} $0/a", url=origin().url
    )
    assert done.outcomes == {"timeout a": "hung"} and os.read(alive, 1) == b""


def test_ctrl_c_keeps_the_results_so_far(origin, tmp_path):
    os.mkfifo(tmp_path / "stuck")
    stuck = os.open(tmp_path / "stuck", os.O_RDWR)
    script = f"{CURL} $0/a; {CURL} $0/b || {{ echo > stuck; sleep 600; }}"
    command = [BINARY, "explore", "--faults", "503", "--report", "r.json", "--", "sh", "-c", script, origin().url]
    with subprocess.Popen(command, cwd=tmp_path, env=environment(), stdout=subprocess.PIPE, text=True) as process:
        assert select.select([stuck], [], [], PATIENCE)[0]
        process.send_signal(signal.SIGINT)
        assert "interrupted; 2 trials on 2 calls: 1 survived, 1 not run" in process.communicate(timeout=PATIENCE)[0]
    assert process.returncode == 2 and json.loads((tmp_path / "r.json").read_text())["interrupted"]


def test_a_budget_and_a_url_narrow_the_search(explore, origin):
    done = explore("--budget", 3, "--url", "*/a", script=f"{CURL} $0/a; {CURL} $0/b; true", url=origin().url)
    assert [name for name, outcome in done.outcomes.items() if outcome != "not run"] == ["503 a", "429 a"]


def test_shards_add_up_to_the_whole(explore, origin, tmp_path):
    job = {"script": f"{CURL} $0/a; {CURL} $0/b; {CURL} $0/c", "url": origin().url}
    flags = "--faults", "503,reset", "--depth", 2, "--jobs", 2
    parts = [explore(*flags, "--shard", f"{i}/2", "--report", f"{i}.json", **job).outcomes for i in (1, 2)]
    merged = explore("--merge", "1.json", "2.json", "--report", "all.xml", "--report", "all.html", "--report", "all.md")
    assert merged.outcomes == explore(*flags, **job).outcomes and len(merged.outcomes) == sum(map(len, parts)) == 7
    assert merged.returncode == 1 and 'failures="2"' in (tmp_path / "all.xml").read_text()
    assert "shard 2 of 2 is missing" in explore("--merge", "1.json").stderr


def test_a_merge_can_be_strict(explore, origin):
    script = f"{CURL} --retry 1 --retry-all-errors --retry-delay 1 -d order $0/orders"
    lenient = explore("--faults", "lost-answer", "--report", "1.json", script=script, url=origin().url)
    assert (lenient.returncode, explore("--merge", "1.json", "--strict").returncode) == (0, 1)


def test_a_given_recording_answers_what_only_a_fault_brings_out(explore, origin, tmp_path):
    har, route = tmp_path / "r.har", f"api.test:80:127.0.0.1:{origin().port}"
    mishap("run", "--record", har, "--connect-to", route, "--", "curl", "http://api.test/a", "http://api.test/spare")
    done = explore("--faults", "503", "--replay", har, script=f"{CURL} $0/a || {CURL} $0/spare", url="http://api.test")
    assert done.outcomes == {"503 a": "survived"}
