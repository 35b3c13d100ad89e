"""The web page, in Chromium, against a real server. The steps are in clients/page.mjs."""

import gzip
import os
import shutil
import subprocess
from urllib.request import ProxyHandler, build_opener

import pytest
from harness.mishap import ROOT, SANITIZED, environment

CATALOG = b'{"id":12345678901234567890,"items":[{"name":"Sencha","euros":4.50,"tags":["green","loose"]}],"next":null}'
BODIES = {
    "/events": (b"data: one\n\ndata: two\n\n", "text/event-stream"),
    "/binary": (bytes(range(256)) * 4000, "application/octet-stream"),
    "/huge": (b"[" + b"[1]," * 2_000_000 + b"1]", "application/json"),
}


def shop(stream):
    got = stream.read()
    body, kind = BODIES.get(got.target, (got.body or CATALOG, "application/json"))
    stream.respond(body, headers=[("content-type", kind), ("cache-control", "no-store")])


@pytest.fixture
def drive(node, origin):
    if SANITIZED:
        pytest.skip("the release build is tested")
    chromium = shutil.which("chromium")
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium")

    def start(name, running):
        command = [
            node,
            ROOT / "tests/e2e/clients/page.mjs",
            name,
            running.addresses["page"],
            str(running.port),
            origin(shop).url,
        ]
        env = environment(CHROMIUM=chromium, SCREENSHOTS=os.environ.get("SCREENSHOTS", ""))
        return subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)

    return start


@pytest.mark.parametrize("name", ["two clicks", "traffic", "editor", "two tabs", "rules", "hostile bodies"])
def test_in_a_browser(drive, serve, name):
    browser = drive(name, serve())
    output = browser.communicate(timeout=200)[0]
    assert browser.returncode == 0, output


def test_a_lost_server_is_shown_and_found_again(drive, serve):
    first = serve()
    browser = drive("reconnecting", first)
    assert browser.stdout.readline() == "stop\n"
    first.stop()
    assert browser.stdout.readline() == "start\n"
    serve(port=first.port, api_port=first.api_port)
    output = browser.communicate(timeout=200)[0]
    assert browser.returncode == 0, output


def test_the_page_is_small_and_has_no_secret(serve):
    running = serve()
    files = [
        build_opener(ProxyHandler({})).open(running.addresses["api"] + path) for path in ("/", "/main.js", "/style.css")
    ]
    assert "default-src 'none'" in files[0].headers["Content-Security-Policy"]
    everything = b"".join(file.read() for file in files)
    assert len(gzip.compress(everything)) < 150 * 1024 and running.token.strip().encode() not in everything


def test_open_keeps_the_token_off_the_command_line(serve, tmp_path):
    os.mkfifo(tmp_path / "opened")
    (tmp_path / "browser").write_text(f'#!/bin/sh\n(echo "$@"; cat "$1") > {tmp_path}/opened\n')
    (tmp_path / "browser").chmod(0o755)
    running = serve("--open", env={"BROWSER": str(tmp_path / "browser")})
    arguments, content = (tmp_path / "opened").read_text().split("\n", 1)
    assert "token" not in os.path.basename(arguments) and running.addresses["page"] in content
