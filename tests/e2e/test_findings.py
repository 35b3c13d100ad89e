"""Real retry libraries as the judged: each misconfiguration draws its finding, and each sound set-up none."""

import json
import sys
from xml.etree import ElementTree

import pytest
from harness.mishap import ROOT, mishap, write_scenario

DOWN = {"fault": "http_status"}
TWICE = DOWN | {"when": {"first": 2}}
LIMITED = {"when": {"first": 1}, "fault": {"http_status": 429, "response_headers": {"Retry-After": 1}}}
STILL_LIMITED = {"fault": {"http_status": 429, "response_headers": {"Retry-After": 30}}}
BRIEFLY = {"fault": {"http_status": 503, "response_headers": {"retry-after-ms": 60}}}
FORBIDDEN = {"fault": {"http_status": 403}}
LOST = {"when": {"first": 1}, "fault": {"reset": True, "after_origin": True}}


def answer(stream):
    stream.read()
    stream.respond(b"{}", headers=[("content-type", "application/json")])


@pytest.fixture
def judged(origin, tmp_path):
    url = origin(answer).url + "/v1"

    def run(experiment, *command, flags=()):
        file, report = write_scenario(tmp_path / "s.json", [experiment]), tmp_path / "report.json"
        done = mishap("run", "--config", file, "--report", report, *flags, "--", *command, url)
        done.report = json.loads(report.read_text())
        done.kinds = {finding["kind"] for finding in done.report["findings"]}
        return done

    return run


def python(source):
    return sys.executable, "-c", "import os, sys, time, requests; url = sys.argv[1]\n" + source


def urllib3(retry, request="'GET', url"):
    return python(
        "import urllib3; pool = urllib3.ProxyManager(os.environ['http_proxy'])\n"
        f"pool.request({request}, retries=urllib3.Retry({retry}, raise_on_status=False))"
    )


def in_turn_on(connections):
    """A request on each numbered connection in turn, all kept open: threads, as a busy machine may run them."""
    return python(
        "sessions = [requests.Session() for _ in range(9)]\n"
        f"for number in '{connections}': sessions[int(number)].get(url)"
    )


CURL = "curl", "-sfo", "/dev/null"
RETRIED = """
for _ in range(2):
    try: requests.post(url, %s)
    except OSError: time.sleep(0.1)
"""
THREADS = """
import threading
together = threading.Barrier(8)
threads = [threading.Thread(target=lambda: (together.wait(), session.get(url))) for session in [requests.Session()] * 8]
"""


@pytest.mark.parametrize(
    "experiment, command, kinds",
    [
        (TWICE, (*CURL, "--retry", "2"), set()),
        (LIMITED, (*CURL, "--retry", "2"), set()),
        (FORBIDDEN, (*CURL, "--retry", "2"), set()),
        (FORBIDDEN, (*CURL, "--retry", "2", "--retry-all-errors", "--retry-delay", "1"), {"retried-permanent-error"}),
        (LOST, (*CURL, "--retry", "1", "--retry-all-errors", "-d", "tea"), {"duplicate-write"}),
        (LOST, (*CURL, "--retry", "1", "--retry-all-errors", "-d", "tea", "-H", "Idempotency-Key: 1"), set()),
        (LOST, (*CURL, "--retry", "1", "--retry-all-errors", "-d", '{"query": "query A { a }"}'), set()),
        (
            LOST,
            (*CURL, "--retry", "1", "--retry-all-errors", "-d", '{"query": "mutation A { a }"}'),
            {"duplicate-write"},
        ),
        (DOWN, urllib3("4, status_forcelist=[503], backoff_factor=0.05"), set()),
        (DOWN, urllib3("6, status_forcelist=[503]"), {"no-backoff"}),
        (DOWN, urllib3("30, status_forcelist=[503]"), {"no-backoff", "retry-storm"}),
        (LIMITED, urllib3("3"), set()),
        (LIMITED, urllib3("3, status_forcelist=[429], respect_retry_after_header=False"), {"ignored-retry-after"}),
        (LOST, urllib3("3, allowed_methods=None", "'POST', url, body='tea'"), {"duplicate-write"}),
        (
            STILL_LIMITED,
            python("for _ in range(20): requests.post(url, 'tea').close()"),
            {"ignored-retry-after", "no-backoff"},
        ),
        (LOST, python(RETRIED % "files={'a': b'1'}"), {"duplicate-write"}),
        (LOST, python(RETRIED % "json={'a': 1, 'request_id': os.urandom(8).hex()}"), {"duplicate-write"}),
        (LOST, python(RETRIED % "json={'a': 1, 'request_id': 'k'}"), set()),
        # None of these is a retry.
        (
            LIMITED,
            python("s = requests.Session()\nfor tongue in 'en', 'de': s.get(url, headers={'Accept-Language': tongue})"),
            set(),
        ),
        (STILL_LIMITED, ("sh", "-c", "for i in $(seq 15); do curl -s $0; done"), set()),
        (
            {"fault": STILL_LIMITED["fault"] | {"delay": "500ms"}},
            python(THREADS + "for thread in threads: thread.start()"),
            set(),
        ),
        *((STILL_LIMITED, in_turn_on(order), set()) for order in ("01234567", "00000111", "01022013", "00000001")),
        (STILL_LIMITED, python("for n in range(15): requests.post(url, str(n))"), set()),
        (
            STILL_LIMITED | {"when": {"after": 3}},
            python("for _ in range(20): requests.get(url); time.sleep(0.03)"),
            set(),
        ),
        (FORBIDDEN, python("for n in range(5): requests.get(url, auth=('u', str(n)))"), set()),
    ],
)
def test_curl_and_python(judged, experiment, command, kinds):
    assert judged(experiment, *command).kinds == kinds


@pytest.mark.skipif(sys.platform != "linux", reason="got needs --capture")
@pytest.mark.parametrize(
    "name, experiment, kinds",
    [
        ("got", TWICE, set()),
        ("got", LIMITED, set()),
        ("got-no-delay", DOWN, {"no-backoff"}),
        ("got-post", LOST, {"duplicate-write"}),
        ("got-post-key", LOST, set()),
        ("axios", TWICE, set()),
        ("axios", LIMITED, set()),
        ("axios-no-delay", DOWN, {"no-backoff"}),
        ("axios-anything", FORBIDDEN, {"retried-permanent-error"}),
        ("p-retry", DOWN, set()),
        ("p-retry", FORBIDDEN, set()),
        ("p-retry-fixed", LIMITED, {"ignored-retry-after"}),
        ("p-retry-endless", DOWN, {"retry-storm"}),
        ("p-retry-new-keys", LOST, {"duplicate-write"}),
        ("openai", DOWN, set()),
        ("openai", LIMITED, set()),
        ("openai", LOST, set()),
        ("openai-stacked", BRIEFLY, {"retry-storm"}),
        ("openai-by-hand", STILL_LIMITED, {"ignored-retry-after"}),
        ("parallel", STILL_LIMITED, set()),
        ("polling", STILL_LIMITED | {"when": {"first": 14}}, set()),
    ],
)
def test_node(judged, node, name, experiment, kinds):
    done = judged(experiment, node, ROOT / "tests/e2e/clients/retries.mjs", name, flags=["--capture"])
    assert (done.returncode, done.kinds) == (0, kinds), done.stderr


def test_a_finding_has_evidence_and_a_remedy_and_fails_a_strict_run(judged):
    done = judged(DOWN, *urllib3("6, status_forcelist=[503]"), flags=["--strict"])
    finding = done.report["findings"][0]
    assert done.returncode == 1 and finding["requests"] == [1, 2, 3, 4, 5, 6, 7]
    assert finding["message"] in done.stderr and finding["remedy"] in done.stderr and "#7 503 (injected)" in done.stderr


EVERYTHING = {
    "recovers": True,
    "max_attempts": 3,
    "min_backoff": "80ms",
    "honors_retry_after": True,
    "idempotent": True,
    "gives_up_within": "20s",
}


def test_a_client_that_meets_every_expectation_passes(judged):
    source = "while not requests.post(url, 'tea', headers={'Idempotency-Key': '1'}).ok: time.sleep(0.1)"
    done = judged(BRIEFLY | {"when": {"first": 2}, "expect": EVERYTHING}, *python(source))
    assert (done.returncode, done.report["broken_expectations"]) == (0, []), done.stderr


def test_a_broken_expectation_fails_a_command_that_passed(judged):
    expect = EVERYTHING | {"gives_up_within": "50ms"}
    done = judged(
        STILL_LIMITED | {"expect": expect}, *python("for _ in range(4): requests.post(url, 'tea'); time.sleep(0.03)")
    )
    assert {broken["kind"] for broken in done.report["broken_expectations"]} == set(expect)
    assert (done.returncode, done.report["target_exit"]) == (1, 0) and "+0.000 s  #1 429" in done.stderr


def test_an_expectation_counts_a_retry_that_is_too_doubtful_for_a_finding(judged):
    source = "sessions = requests.Session(), requests.Session()\nfor session in sessions: session.get(url)"
    assert judged(LIMITED | {"expect": {"honors_retry_after": True}}, *python(source)).returncode == 1


def test_another_process_may_be_the_one_that_recovers(judged):
    assert judged(TWICE | {"expect": {"recovers": True}}, "sh", "-c", "until curl -sf $0; do :; done").returncode == 0


def test_an_expectation_that_was_never_put_to_the_test_exits_3(origin, tmp_path):
    file = write_scenario(
        tmp_path / "s.json", [DOWN, {"match": {"url": "other.test"}, "expect": {"recovers": True}} | DOWN]
    )
    done = mishap("run", "--config", file, "--", "curl", "-s", origin().url)
    assert done.returncode == 3 and "has an expect and never fired" in done.stderr


def test_a_server_lists_findings_until_its_traffic_is_cleared(serve, origin):
    running = serve()
    running.add("s", STILL_LIMITED)
    link = running.link(origin().url)
    for _ in range(2):
        link.fetch()
    running.api("GET", "traffic")
    assert "ignored-retry-after: GET" in running.cli("traffic", "findings")
    running.cli("traffic", "clear")
    assert running.cli("traffic", "findings") == "No findings.\n"


def test_every_report_keeps_captured_text_as_text(judged, tmp_path):
    markup = "<script>alert(1)</script>|`@all]]>\x01"
    files = {extension: tmp_path / f"r.{extension}" for extension in ("xml", "html", "md")}
    experiment = DOWN | {"name": markup, "expect": {"recovers": True}}
    judged(
        experiment,
        *python("for _ in range(6): requests.get(url + '?token=' + 'hunter' * 2)"),
        flags=[f"--report={file}" for file in files.values()],
    )
    suite = ElementTree.parse(files["xml"]).getroot()[0]
    assert [case.get("name") for case in suite if case.find("failure") is not None] == [markup.replace("\x01", "\\x01")]
    assert (suite.get("tests"), suite.get("failures")) == ("3", "1")
    assert "<script" not in files["html"].read_text() and files["html"].read_text().count('class="attempt"') == 18
    assert "| `` <script>alert(1)</script>\\|`@all]]>\\x01 `` |" in files["md"].read_text()
    assert all("no-backoff" in file.read_text() and "hunterhunter" not in file.read_text() for file in files.values())


@pytest.mark.parametrize(
    "arguments",
    [
        "json={}, headers={'If-Match': 'v1', 'X-Request-Id': str(time.time())}",
        "json={'idempotency_key': 'k', 'request_id': 'r%f' % time.time()}",
    ],
    ids=["headers", "body"],
)
def test_a_fresh_request_id_beside_a_stable_key_is_no_duplicate(judged, arguments):
    done = judged(LOST | {"expect": {"idempotent": True, "recovers": True}}, *python(RETRIED % arguments))
    assert (done.returncode, done.kinds, done.report["calls"][0]["total"]) == (0, set(), 2)


def test_other_users_requests_are_not_attempts(judged):
    source = "for user in 'abcd': requests.get(url, headers={'Authorization': user})"
    assert judged(DOWN | {"expect": {"max_attempts": 1}}, *python(source)).returncode == 0


def test_experiments_with_one_name_are_told_apart(origin, tmp_path):
    url, report = origin().url, tmp_path / "r.xml"

    def run(*experiments):
        file = write_scenario(tmp_path / "s.json", experiments)
        return mishap(
            "run", "--config", file, "--report", report, "--", "curl", "-s", url + "/v1/chat/completions", "-d{}"
        )

    limited, elsewhere = {"failure": "rate-limited", "provider": "openai"}, {"match": {"url": "other.test"}}
    assert run(limited, limited | elsewhere | {"expect": {"recovers": True}}).returncode == 3
    assert run(DOWN | {"expect": {"recovers": True}}, DOWN | elsewhere).returncode == 1
    assert ElementTree.parse(report).getroot()[0].get("failures") == "1"
