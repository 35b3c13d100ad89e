import itertools
import os
import shutil
import signal
import subprocess

import pytest
from harness.mishap import PAIRINGS, Chain, Proxy
from harness.origin import Origin, Server, hello
from harness.pki import Pki
from harness.serve import Serve

# A shell starts a background job with SIGINT ignored, and mishap would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Matches everything, so that TLS is decrypted, and never fires.
NEVER = [{"fault": "reset", "probability": 0}]


@pytest.fixture(scope="session")
def pki(tmp_path_factory):
    return Pki(tmp_path_factory.mktemp("pki"))


@pytest.fixture
def server(request):
    def start(on_connection, **options):
        started = Server(on_connection, **options)
        request.addfinalizer(started.close)
        return started

    return start


@pytest.fixture
def origin(request, pki):
    def start(handler=hello, **options):
        started = Origin(pki, handler, **options)
        request.addfinalizer(started.close)
        return started

    return start


@pytest.fixture
def proxy(request, tmp_path, pki):
    numbers = itertools.count()

    def start(*experiments, flags=(), env=None, trust_origins=True):
        folder = tmp_path / f"run{next(numbers)}"
        folder.mkdir()
        trust = ["--upstream-ca", pki.ca] if trust_origins else []
        started = Proxy(folder, experiments or NEVER, [*trust, *flags], env or {})
        request.addfinalizer(started.stop)
        return started

    return start


@pytest.fixture
def serve(request, tmp_path, pki):
    """Every server of one test has the same state folder."""

    def start(*flags, **options):
        started = Serve(tmp_path / "home", ["--upstream-ca", pki.ca, *flags], **options)
        request.addfinalizer(started.stop)
        return started

    return start


@pytest.fixture(params=PAIRINGS, ids=lambda pairing: pairing.name)
def pairing(request):
    return request.param


@pytest.fixture
def chain(pairing, origin, proxy):
    """Runs the test once for each pairing of protocols."""

    def start(handler, *experiments, flags=()):
        server = origin(handler, tls=pairing.tls, http2=pairing.origin_http2)
        forward = ["--forward", f"0={server.url}"] if pairing.forward else []
        return Chain(pairing, proxy(*experiments, flags=[*forward, *flags]), server)

    return start


@pytest.fixture(scope="session")
def node():
    """Node 24, the first whose fetch follows proxy settings."""
    path = os.environ.get("MISHAP_TEST_NODE") or shutil.which("node")
    if not path or int(subprocess.check_output([path, "--version"], text=True)[1:].split(".")[0]) < 24:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Node 24 or later")
    return path
