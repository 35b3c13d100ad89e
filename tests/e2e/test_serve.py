"""Live scenarios: the commands, the API, and what is saved."""

import http.client
import itertools
import json
import os
import random
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml
from harness.mishap import BINARY, SANITIZED, environment, mishap, write_scenario
from harness.origin import read_all
from harness.wire import PATIENCE

STATUS = {"fault": "http_status"}


def names(server):
    return [(entry["name"], entry["on"]) for entry in server.json("scenarios")]


def test_a_session_in_a_shell(origin, pki, tmp_path):
    server = origin(tls=True)
    script = f"""
        mishap serve --port 0 --api-port 0 --upstream-ca {pki.ca} --connect-to ::127.0.0.1:{server.port} >ready &
        trap 'kill $!; wait $!' EXIT
        eval "$(mishap env)"
        [ "$(mishap env)" = "$(eval "$(mishap env)"; mishap env)" ]
        mishap scenarios create --template "Flaky API" --url 'api.example.test/v1/orders*' --on
        for i in 1 2 3; do curl -so /dev/null -w '%{{http_code}} ' https://api.example.test/v1/orders; done
        mishap scenarios log "Flaky API"
        mishap scenarios off "Flaky API"
        mishap scenarios
        mishap traffic
    """
    env = environment(PATH=f"{os.path.dirname(BINARY)}:{os.environ['PATH']}", XDG_STATE_HOME=str(tmp_path))
    done = subprocess.run(["sh", "-ec", script], env=env, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, "")
    lines = [" ".join(line.split()) for line in done.stdout.splitlines()]
    assert lines[2:7] == [
        "503 503 200 # Match Fault Request Result",
        "#3 3rd 503 GET https://api.example.test/v1/orders Let through (not its turn)",
        "#2 2nd 503 GET https://api.example.test/v1/orders Answered 503",
        "#1 1st 503 GET https://api.example.test/v1/orders Answered 503",
        "Flaky API is off",
    ]
    assert (
        "3 matched, 2 broken" in lines[8]
        and lines[10].startswith("1 curl 503")
        and "[Flaky API] Answered 503" in lines[10]
    )
    assert "mishap is ready" in (tmp_path / "ready").read_text() and (tmp_path / "mishap/rules.yaml").exists()


def test_the_life_of_a_scenario(origin, serve, tmp_path):
    server = serve()
    link = server.link(origin().url)
    server.cli("scenarios", "create", write_scenario(tmp_path / "teapot.json", [{"fault": {"http_status": 418}}]))
    server.cli("scenarios", "create", "--template", "server-down", "--url", "*", "--name", "A/B 100%")
    assert link.fetch().status == 200, "they start off"
    steps = [
        (["on", "a/b-100%"], 503),
        (["on", "TEAPOT"], 418),
        (["move", "A/B 100%", "1"], 503),
        (["update", "A/B 100%", "--template", "session-expires", "--url", "*"], 418),
        (["update", "teapot", "--name", "pot"], 418),
        (["off", "pot"], 200),
        (["delete", "pot"], 200),
    ]
    for arguments, status in steps:
        server.cli("scenarios", *arguments)
        assert link.fetch().status == status, arguments
    assert names(server) == [("A/B 100%", True)] and len(server.json("scenarios", "log", "A/B 100%")) == 4
    assert yaml.safe_load(server.cli("scenarios", "show", "A/B 100%"))["experiments"][0]["when"] == {"after": 5}
    assert server.json("scenarios", "reset", "A/B 100%")["experiments"][0]["matched"] == 0
    assert server.json("scenarios", "log", "A/B 100%") == []


def test_switching_on_clears_kept_responses(origin, serve):
    versions, server = itertools.count(), serve()
    link = server.link(origin(lambda stream: stream.respond(b"%d" % next(versions))).url)
    server.add("s", {"fault": "stale"})
    assert [link.fetch().body, link.fetch().body] == [b"0", b"0"]
    server.api("POST", "scenarios/s/on")
    assert link.fetch().body == b"1"


def test_the_log_keeps_the_last_2000_and_can_be_followed(serve):
    server = serve()
    server.add("s", STATUS)
    link = server.link("http://nowhere.invalid")
    link.fetch("/first")
    with subprocess.Popen(
        [BINARY, "scenarios", "log", "s", "--follow"], env=environment(**server.env), stdout=subprocess.PIPE, text=True
    ) as follower:
        assert "/first" in follower.stdout.readline()
        link.fetch("/second")
        assert follower.stdout.readline().split()[:2] == ["#2", "2nd"]
        server.api("DELETE", "scenarios/s")
    assert follower.returncode == 0
    server.add("t", STATUS)
    for _ in range(2005):
        link.fetch()
    assert [event["match"] for event in server.api("GET", "scenarios/t/log")] == list(range(2005, 5, -1))


def test_the_event_stream(serve):
    server = serve()
    connection = server.connect()
    connection.request("GET", "/api/events", headers={"Authorization": f"Bearer {server.token}"})
    stream = connection.getresponse()

    def next_event():
        name, data, _ = (stream.readline().decode().partition(" ")[2].strip() for _ in range(3))
        return name, json.loads(data)

    assert next_event()[0] == "change"
    server.add("s", STATUS)
    assert next_event()[0] == "change"
    server.link("http://nowhere.invalid").fetch()
    events = dict([next_event(), next_event()])
    assert (events["log"]["result"], events["request"]["scenario"]) == ("Answered 503", "s")
    connection.close()


def test_exit_codes(serve, tmp_path):
    for command in (["scenarios"], ["traffic"], ["rules", "export", "-"], ["env"]):
        done = mishap(*command, env={"MISHAP_HOME": str(tmp_path / "none")})
        assert (done.returncode, done.stdout) == (1, "") and "not running" in done.stderr
    server = serve()
    server.add("flaky", STATUS)
    assert "did you mean 'flaky'" in server.cli("scenarios", "on", "flakey", code=1)
    assert "no request 7" in server.cli("traffic", "show", "7", code=1)
    assert "needs --url" in server.cli("scenarios", "create", "--template", "timeouts", code=4)
    assert "did you mean 'create'" in server.cli("scenarios", "craete", code=4)
    server.stop(kill=True)
    assert "not running" in server.cli("scenarios", code=1)


@pytest.mark.parametrize(
    "method, path, change, status, words",
    [
        ("PUT", "scenarios/a", {"fault": {"timeout": 5}}, 400, "timeout: '5' is not a duration"),
        ("PUT", "scenarios/a", {"probability": 2}, 400, "probability: "),
        ("POST", "scenarios?name=A", {}, 409, "the name 'A' is taken"),
        ("PUT", "scenarios/a?name=b", {}, 409, "the name 'b' is taken"),
        ("POST", "scenarios?name=x%0Ay", {}, 400, "one line"),
        ("POST", "scenarios/a/move?position=3", {}, 400, "position"),
        ("POST", "scenarios?nmae=c", {}, 400, "did you mean 'name'"),
        ("PATCH", "scenarios/a", {}, 405, "PATCH"),
    ],
)
def test_a_bad_change_is_refused_and_changes_nothing(serve, method, path, change, status, words):
    server = serve()
    server.add("a", STATUS)
    server.add("b", STATUS)
    before = server.request("GET", "export")
    answer = server.request(method, path, {"experiments": [{"match": {"url": "*"}} | STATUS | change]})
    assert answer[0] == status and words in answer[1]
    assert server.request("GET", "export") == before


def test_everything_is_there_after_a_restart_and_scenarios_are_off(serve, tmp_path):
    first = serve("--config", write_scenario(tmp_path / "passing.json", [STATUS]))
    first.add("b: ☃", {"fault": {"response_body": '{"a":\n  "007"}\n', "response_headers": {"X": "1.10"}}})
    first.add("a", STATUS)
    first.add_rule(name="r", block=True)
    first.cli("scenarios", "move", "a", "1")
    definition = first.cli("scenarios", "show", "b: ☃")
    assert names(first) == [("a", True), ("passing", True), ("b: ☃", True)]
    first.stop()
    second = serve()
    assert names(second) == [("a", False), ("b: ☃", False)] and second.cli("scenarios", "show", "b: ☃") == definition
    assert (second.ca, second.token, second.json("rules")[0]["on"]) == (first.ca, first.token, True)
    assert yaml.safe_load((second.home / "rules.yaml").read_text())["format"] == 1


def test_sigkill_during_saves_loses_no_acknowledged_change(serve):
    rng, acknowledged, values = random.Random(1), -1, itertools.count()
    for _ in range(20 if SANITIZED else 200):
        server = serve("--workers", 1)
        if acknowledged < 0:
            server.add("s", STATUS | {"name": "0"})
        else:
            assert int(server.api("GET", "scenarios/s")["experiments"][0]["name"]) >= acknowledged
        saving = threading.Semaphore(0)

        def keep_saving():
            nonlocal acknowledged
            try:
                for value in values:
                    server.api(
                        "PUT", "scenarios/s", {"experiments": [{"name": str(value), "match": {"url": "*"}} | STATUS]}
                    )
                    acknowledged = value
                    saving.release()
            except (OSError, http.client.HTTPException):
                pass

        writer = threading.Thread(target=keep_saving)
        writer.start()
        assert saving.acquire(timeout=PATIENCE)
        writer.join(rng.random() * 0.004)  # Picks the moment.
        server.stop(kill=True)
        writer.join()


@pytest.mark.parametrize(
    "content, words",
    [
        ("format: 1\nscenarios: [{name: a, experiments: [", "rules.yaml:"),
        ("format: 2\n", "later version"),
        ("", "empty"),
    ],
)
def test_a_damaged_rules_file_is_reported_and_never_overwritten(serve, content, words):
    server = serve()
    server.add("a", STATUS)
    (server.home / "rules.yaml").write_text(content)
    assert "will not overwrite" in server.cli("scenarios", "delete", "a", code=2) and names(server) == [("a", True)]
    server.stop()
    assert words in server.cli("serve", "--port", 0, "--api-port", 0, code=4)
    assert (server.home / "rules.yaml").read_text() == content


def test_a_second_server_or_a_taken_port(serve, tmp_path):
    server = serve()
    assert "another mishap serve" in server.cli("serve", "--port", 0, "--api-port", 0, code=2)
    done = mishap("serve", "--port", server.port, "--api-port", 0, env={"MISHAP_HOME": str(tmp_path / "other")})
    assert done.returncode == 2 and f"127.0.0.1:{server.port}: Address already in use" in done.stderr
    assert server.json("scenarios") == []


def test_export_import_and_tools(serve, tmp_path):
    server, file = serve(), tmp_path / "team.yaml"
    server.add("down", {"match": {"path": "/a"}} | STATUS)
    server.add("teapot", {"match": {"path": "/b"}, "fault": {"http_status": 418}}, on=False)
    server.add_rule(name="local", map_local={"status": 202})
    server.cli("rules", "export", file)
    curl = ["--", "curl", "-s", "-w", "<%{http_code}>", "http://nowhere.invalid/a", "http://nowhere.invalid/b"]
    assert server.cli("run", "--tools", file, *curl).endswith("<503><202>")
    assert server.cli("run", "--tools", file, "--scenario", "Teapot", *curl).endswith("<418>")

    server.api("PUT", "scenarios/down", {"experiments": [{"match": {"url": "*"}, "fault": "reset"}]})
    assert server.json("rules", "import", file) == {"added": ["down 2"], "skipped": ["teapot", "local"]}
    assert names(server) == [("down", True), ("teapot", False), ("down 2", False)]
    assert "reset" in server.cli("scenarios", "show", "down") and server.json("rules", "import", file)["added"] == []


def test_a_file_on_the_command_line_and_the_same_saved(serve, tmp_path):
    file = tmp_path / "tools.yaml"
    file.write_text("format: 1\nscenarios: [{name: s, enabled: true, experiments: [{match: {url: a}, fault: reset}]}]")
    first = serve("--tools", file)
    assert first.json("rules", "import", file)["added"] == ["s"]
    first.stop()
    second = serve("--tools", file)
    assert [(entry["on"], entry["saved"]) for entry in second.json("scenarios")] == [(True, True)]
    second.stop()
    file.write_text(file.read_text().replace("reset", "drop"))
    assert "a different one of that name is saved" in second.cli(
        "serve", "--tools", file, "--port", 0, "--api-port", 0, code=4
    )


def test_switching_and_editing_under_load_keeps_counts_exact(origin, serve):
    target, server = origin(), serve("--workers", 2)
    server.add("steady", {"match": {"path": "/steady"}, "when": {"every": 7}} | STATUS)
    server.add("toggled", {"match": {"path": "/toggled"}} | STATUS, on=False)
    links = [server.link(target.url) for _ in range(12)]

    def load(link):
        return [link.fetch(path).status for _ in range(70) for path in ("/steady", "/toggled")][::2]

    with ThreadPoolExecutor(8) as pool:
        running = [pool.submit(load, link) for link in links[:8]]
        while not all(future.done() for future in running):
            for status, link in zip((418, 409), links[8:]):
                server.api(
                    "PUT",
                    "scenarios/toggled",
                    {"experiments": [{"match": {"path": "/toggled"}, "fault": {"http_status": status}}]},
                )
                server.api("POST", "scenarios/toggled/on")
                assert link.fetch("/toggled").status == status, "a change applies to the very next request"
            server.api("POST", "scenarios/toggled/off")
            assert [link.fetch("/toggled").status for link in links[8:]] == [200] * 4
            server.api("GET", "traffic?limit=3")
    counts = server.api("GET", "scenarios/steady")["experiments"][0]
    assert (counts["matched"], counts["fired"], sum(future.result().count(503) for future in running)) == (560, 80, 80)


def test_a_command_can_switch_scenarios_from_inside_a_run(origin, tmp_path):
    fetch = f"curl -so /dev/null -w '<%{{http_code}}>' {origin().url}"
    switch = (
        'curl -so /dev/null -X POST -H "Authorization: Bearer $MISHAP_TOKEN" $MISHAP_API/api/scenarios/server-down/'
    )
    script = f"{fetch}; {switch}off; {fetch}; {BINARY} scenarios on server-down >/dev/null; {fetch}"
    done = mishap(
        "run", "--scenario", "server-down", "--url", "*", "--", "sh", "-c", script, env={"HOME": str(tmp_path)}
    )
    assert (done.returncode, done.stdout) == (0, "<503><200><503>") and not list(tmp_path.iterdir())
    assert "2 matched, 2 fired" in done.stderr and "traffic  3 requests" in done.stderr


def test_switching_on_closes_the_tunnels_that_it_could_match(server, proxy):
    port = server(lambda sock: sock.sendall(read_all(sock))).port
    run = proxy({"match": {"host": "other.invalid"}} | STATUS)
    doomed, spared = run.tunnel(f"localhost:{port}"), run.tunnel(f"127.0.0.1:{port}")
    assert (
        mishap("scenarios", "create", "--template", "timeouts", "--url", "localhost", "--on", env=run.env).returncode
        == 0
    )
    assert doomed.recv(1) == b""
    spared.sendall(b"alive")
    spared.shutdown(1)
    assert read_all(spared) == b"alive"


def test_the_api_reads_true_and_false_as_clients_write_them(serve):
    server, template = serve(), {"template": "flaky-api", "url": "*"}
    assert server.api("POST", "scenarios?name=a&on=False", template)["on"] is False
    assert server.api("POST", "scenarios?name=b&on=True", template)["on"] is True
    assert server.request("POST", "scenarios?name=c&on=no", template)[0] == 400
    assert server.api("PUT", "scenarios/a", template)["name"] == "a"
