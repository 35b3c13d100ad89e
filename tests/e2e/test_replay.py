import base64
import gzip
import itertools
import json
import sys

import pytest
from harness.mishap import mishap

EVENTS = [b"data: one\n\n", b"data: two\n\n", b"data: three\n\n"]
SCRIPT = """
curl -s $0/count $0/count -H 'Authorization: Bearer hunter2'
curl -s $0/echo?api_key=$1 -d '{"a": 1, "password": "'$1'"}'; curl -s $0/echo?api_key=$1 -d '{"a": 2}'
curl -s --compressed $0/zipped; curl -s $0/bytes | od -An -tx1; curl -sN $0/events
"""


@pytest.fixture
def recorded(origin, tmp_path, pki):
    numbers = itertools.count(1)

    def handler(stream):
        got = stream.read()
        if got.target == "/events":
            stream.send_response(200, [("content-type", "text/event-stream")])
            for event in EVENTS:
                stream.send(event)
            return stream.end()
        if got.target == "/zipped":
            return stream.respond(gzip.compress(b"unzipped"), headers=[("content-encoding", "gzip")])
        stream.respond(b"\xff\x00" if got.target == "/bytes" else b"%d " % next(numbers))

    server, har = origin(handler, tls=True), tmp_path / "r.har"
    done = mishap("run", "--record", har, "--upstream-ca", pki.ca, "--", "sh", "-c", SCRIPT, server.url, "hunter2")
    assert done.returncode == 0 and done.stdout.startswith("1 2 3 4 unzipped ff 00")
    server.requests.clear()
    return server, har, done.stdout


def test_a_replay_gives_the_same_with_other_credentials_and_no_origin(recorded):
    server, har, output = recorded
    assert har.stat().st_mode & 0o777 == 0o600 and "hunter2" not in har.read_text()
    done = mishap(
        "run",
        "--replay",
        har,
        "--offline",
        "--",
        "sh",
        "-c",
        SCRIPT.replace('"a": 1,', ' "a":1 ,'),
        server.url,
        "other",
    )
    assert (done.returncode, done.stdout, server.requests) == (0, output, []) and "7 replayed" in done.stderr


def test_faults_act_on_replayed_answers_and_use_up_none(recorded, proxy):
    server, har, _ = recorded
    cut = {"match": {"path": "/events"}, "when": {"nth": 2}, "fault": {"stream_cutoff_tokens": 2, "cut": "clean"}}
    link = proxy({"when": {"nth": 1}, "fault": "http_status"}, cut, flags=["--replay", har]).link(server.url)
    assert link.fetch("/count").status == 503
    assert [link.fetch("/count").body for _ in range(3)] == [b"1 ", b"2 ", b"2 "]
    stream = link.fetch("/events")
    assert (stream.body, stream.header("transfer-encoding")) == (b"".join(EVENTS), "chunked")
    assert link.fetch("/events").body == b"".join(EVENTS[:2])
    assert link.fetch("/new").body == b"5 " and len(server.requests) == 1


def test_offline_a_miss_names_the_nearest_entry(recorded, proxy):
    server, har, _ = recorded
    link = proxy(flags=["--replay", har, "--offline"]).link(server.url)
    miss = link.fetch("/zipper")
    assert miss.status == 502 and f"the nearest entry is GET {server.url}/zipped".encode() in miss.body
    assert b"another body" in link.fetch("/echo?api_key=1", "POST", body=b"{}").body and not server.requests


def test_what_is_no_credential_survives_a_recording(origin, tmp_path):
    body = b'{"key":"PROJ-1","secret":false,"token":null,"nextPageToken":"p2","password":"hunter2"}'

    def handler(stream):
        stream.respond(
            body + stream.got.target.encode() + (stream.got.header("range") or "").encode(),
            headers=[("set-cookie", "lang=hunter2; Path=/")],
        )

    url, har = origin(handler).url, tmp_path / "r.har"
    mishap(
        "run",
        "--record",
        har,
        "--",
        "sh",
        "-c",
        "curl $0/?key=A $0/?key=B -d '<password>hunter2</password>'; curl -r 0-1 $0; curl -r 2-3 $0",
        url,
    )
    done = mishap(
        "run",
        "--replay",
        har,
        "--offline",
        "--",
        "sh",
        "-c",
        "curl -i $0/?key=B -d '<password>x</password>'; curl -r 2-3 $0",
        url,
    )
    kept = body.decode().replace("hunter2", "REDACTED")
    assert done.stdout.endswith(f"{kept}/?key=B{kept}/bytes=2-3") and "lang=REDACTED; Path=/" in done.stdout
    assert "hunter2" not in har.read_text()


def entry(url, status=200, headers=(), request=(), **content):
    fields = [{"name": name, "value": value} for name, value in headers]
    return {
        "request": {"method": "GET", "url": url} | dict(request),
        "response": {"status": status, "headers": fields, "content": content},
    }


def test_a_browsers_file_loads(tmp_path):
    headers = [(":status", "200"), ("content-encoding", "br"), ("content-length", "3"), ("set-cookie", "a=1\nb=2")]
    form = {"method": "POST", "postData": {"params": [{"name": "q", "value": "tea"}]}}
    entries = [
        entry("data:image/png;base64,AAAA"),
        entry("https://site.test/#top", status=0),
        entry("https://site.test#top", headers=headers, text="<h1>home</h1>"),
        entry("https://site.test/a%20b", status=304, text=base64.b64encode(b" kept").decode(), encoding="base64"),
        entry("https://site.test/find", request=form, text=" found "),
        entry("https://site.test/big", size=10**7),
    ]
    har = tmp_path / "browser.har"
    har.write_text("\ufeff" + json.dumps({"log": {"entries": entries}}, indent=1).replace("\n", "\r\n"))
    script = "curl -s $0/ $0/a%20b; curl -s $0/find -d q=tea; curl -s $0/big"
    done = mishap("run", "--replay", har, "--offline", "--", "sh", "-c", script, "https://site.test")
    assert done.stdout.startswith("<h1>home</h1> kept found ") and "its body was not kept whole" in done.stdout


@pytest.mark.parametrize(
    "text, place",
    [
        ('{"log": {\n"entries": [}}', "line 2, column 13"),
        ("[]", "log.entries"),
        (
            json.dumps({"log": {"entries": [entry("http://a/"), entry("http://a/", status="200")]}}),
            "log.entries[1].response.status",
        ),
        (
            json.dumps({"log": {"entries": [entry("http://a/", text="?", encoding="base64")]}}),
            "entries[0].response.content.text",
        ),
        (
            json.dumps({"log": {"entries": [entry("http://a/", headers=[("a", "b\rc: d")])]}}),
            "entries[0].response.headers",
        ),
    ],
)
def test_a_damaged_file_is_refused_with_the_place(text, place):
    done = mishap("run", "--replay", "/dev/stdin", "--", "echo", "ran", input=text)
    assert (done.returncode, done.stdout) == (4, "") and place in done.stderr


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with open(tmp_path / "huge.har", "wb") as file:
        file.truncate(2**40)
    assert "limit of 1024 MiB" in mishap("run", "--replay", file.name, "--", "true").stderr


def test_a_form_that_is_not_utf8_is_redacted_and_replayed(origin, tmp_path):
    server, har, form = origin(), tmp_path / "r.har", tmp_path / "form"
    form.write_bytes(b"name=Jos\xe9&password=hunter2")
    command = "--", "curl", "-s", server.url, "-d", f"@{form}"
    mishap("run", "--record", har, *command)
    posted = json.loads(har.read_text())["log"]["entries"][0]["request"]["postData"]["text"]
    assert base64.b64decode(posted) == b"name=Jos\xe9&password=REDACTED"
    assert (mishap("run", "--replay", har, "--offline", *command).stdout, len(server.requests)) == ("hello", 1)


@pytest.mark.parametrize("kind, replayed", [("text/plain", False), ("text/event-stream", True)])
def test_only_a_stream_is_replayed_as_far_as_its_client_read(origin, tmp_path, kind, replayed):
    def unfinished(stream):
        stream.send_response(200, [("content-type", kind)])
        stream.send(EVENTS[0])
        stream.link.wait_for_departure(stream)

    har = tmp_path / "r.har"
    source = "import sys, urllib.request; print(urllib.request.urlopen(sys.argv[1]).read(9))"
    command = "--", sys.executable, "-c", source, origin(unfinished).url
    assert mishap("run", "--record", har, *command).returncode == 0
    done = mishap("run", "--replay", har, "--offline", *command)
    assert ("data: one" in done.stdout, "it has no whole response" in done.stderr) == (replayed, not replayed)
