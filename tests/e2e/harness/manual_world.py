"""Runs a page's shell commands, from standard input, in a network namespace that has only loopback.

The ports that the manual names are free there, and nothing real can be reached. A stand-in for a company's proxy
answers for every other host, and `pytest`, `npm` and `node` are an app that retries.
"""

import os
import subprocess
import sys
from pathlib import Path

from .origin import Origin, Server, read_until
from .pki import Pki
from .tcp import echo

APP = """#!/bin/sh
get() { curl -sf -m 1 --retry 3 --retry-all-errors --retry-delay 1 -o "out.$$" "$@"; }
[ -z "$PGPORT" ] || exec bash -c 'exec 3<>/dev/tcp/127.0.0.1/$PGPORT; echo hi >&3; read -r line <&3'
[ -z "$API_URL" ] || { get --noproxy '*' "$API_URL/v1/orders"; exit 0; }
if [ -n "$OPENAI_BASE_URL" ]; then curl -so /dev/null "$OPENAI_BASE_URL/chat/completions?[1-80]" -d '{"model": "m"}'; fi
if [ "${0##*/}" = node ]; then curl -sko /dev/null 'https://localhost:8443/?[1-80]'; exit 0; fi
get http://api.example.com/v1/orders || [ -n "$OPENAI_BASE_URL" ]
"""


def parent_proxy(sock):
    while read_until(sock):
        sock.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok")


def main():
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    for name in ("pytest", "npm", "node"):
        Path("bin", name).write_text(APP)
        Path("bin", name).chmod(0o755)
    pki = Pki(Path.cwd())
    Origin(pki, tls=True, port=8443)
    Server(echo, port=5432)
    env = os.environ | {
        "http_proxy": f"http://127.0.0.1:{Server(parent_proxy).port}",
        "no_proxy": "localhost,127.0.0.1",
        "SSL_CERT_FILE": str(pki.ca),
    }
    # Each command's status goes to a file. One that is sent to the background has to get as far as listening.
    script = "trap 'kill $(jobs -p) 2>/dev/null; wait' EXIT\nlisteners() { ss -Hltn | wc -l; }\n"
    for command in sys.stdin.read().splitlines():
        if command.endswith("&"):
            script += f"before=$(listeners); {command}\n"
            script += "while kill -0 $! && [ $(listeners) = $before ]; do sleep 0.05; done; kill -0 $!\n"
        else:
            script += command + "\n"
        script += "echo $? >> statuses\n"
    subprocess.run(["bash", "-c", script], env=env, stdin=subprocess.DEVNULL)


if __name__ == "__main__":
    main()
