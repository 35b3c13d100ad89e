"""What the tests of both syscall modes share."""

import subprocess

from .mishap import ROOT

CLIENTS = ROOT / "tests/e2e/clients"
ERRORS = {
    "socket": "EMFILE",
    "connect": "ECONNREFUSED",
    "accept": "ENOBUFS",
    "sendmsg": "EPIPE",
    "recvmsg": "ECONNRESET",
    "openat": "EACCES",
    "write": "ENOSPC",
    "fsync": "EIO",
    "read": "EIO",
    "rename": "EXDEV",
}


def build_static_client(path):
    subprocess.run(
        ["gcc", "-static", "-pthread", "-Wall", "-Wextra", "-Werror", "-o", path, CLIENTS / "calls.c"], check=True
    )


def breaking(call, **match):
    return {"match": {"syscall": call} | match, "fault": {"errno": ERRORS[call]}}
