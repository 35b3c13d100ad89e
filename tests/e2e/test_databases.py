"""Real servers and their own clients, through a TCP port."""

import glob
import os
import shutil
import subprocess
import tempfile

import pytest
from harness.mishap import mishap, write_scenario
from harness.tcp import free_port


def run_until_stopped(command, ready, port, **options):
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options) as server:
        assert any(ready in line for line in server.stdout)
        yield port
        server.terminate()
        server.communicate()


@pytest.fixture(scope="module")
def redis(tmp_path_factory):
    port = free_port()
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    yield from run_until_stopped(command, "Ready to accept", port, cwd=tmp_path_factory.mktemp("redis"))


@pytest.fixture(scope="module")
def postgres():
    programs, port = max(glob.glob("/usr/lib/postgresql/*/bin")), free_port()
    with tempfile.TemporaryDirectory() as folder:
        user = {"user": "nobody", "cwd": folder} if os.geteuid() == 0 else {}
        if user:
            shutil.chown(folder, "nobody")
        subprocess.run(
            [f"{programs}/initdb", "--no-sync", "-U", "test", folder], check=True, capture_output=True, **user
        )
        command = [f"{programs}/postgres", "-D", folder, "-h", "127.0.0.1", "-p", str(port), "-k", "", "-F"]
        yield from run_until_stopped(command, "ready to accept", port, **user)


@pytest.fixture
def under(tmp_path):
    def run(port, experiment, script):
        file = write_scenario(tmp_path / "db.json", [{"match": {"tcp": f"localhost:{port}"}} | experiment])
        script = "PORT=${MISHAP_FORWARD_1##*:}; " + script
        return mishap("run", "--config", file, "--forward", f"0=tcp://127.0.0.1:{port}", "--", "sh", "-c", script)

    return run


REDIS = "redis-cli -e -p $PORT"
PSQL = "psql -XAt -h 127.0.0.1 -p $PORT -U test "
PSQL += "-d 'dbname=postgres sslmode=disable gssencmode=disable connect_timeout=2' -c"


def test_redis_works_through_faults_that_lose_nothing(redis, under):
    script = f"seq 20000 | {REDIS} -x set big && {REDIS} get big | tail -2"
    done = under(redis, {"fault": {"delay": "1ms..5ms", "slice": "100B..900B", "direction": "both"}}, script)
    assert (done.returncode, done.stdout) == (0, "OK\n20000\n\n")


def test_redis_does_the_work_whose_answer_is_lost(redis, under):
    done = under(
        redis,
        {"when": {"first": 1}, "fault": {"reset": True, "after_origin": True}},
        f"{REDIS} incr n || {REDIS} incr n",
    )
    assert (done.returncode, done.stdout) == (0, "2\n") and "reset by peer" in done.stderr


def test_a_driver_needs_no_port_of_its_own_under_capture(redis, tmp_path):
    file = write_scenario(tmp_path / "db.json", [{"match": {"tcp": redis}, "when": {"after": 2}, "fault": "reset"}])
    done = mishap(
        "run", "--config", file, "--capture", "--", "sh", "-c", f"for i in 1 2 3; do redis-cli -p {redis} ping; done"
    )
    assert (done.returncode, done.stdout) == (1, "PONG\nPONG\n")


def test_redis_is_refused(redis, under):
    done = under(redis, {"fault": "refuse"}, f"{REDIS} ping")
    assert done.returncode == 1 and "Connection refused" in done.stderr


def test_postgres_works_through_a_slow_line(postgres, under):
    done = under(
        postgres,
        {"fault": {"delay": "5ms", "trickle": "5MB/s"}},
        f"{PSQL} 'select generate_series(1, 50000)' | tail -1",
    )
    assert (done.returncode, done.stdout) == (0, "50000\n")


@pytest.mark.parametrize(
    "fault, words",
    [
        ({"drop": "10kB"}, "server closed the connection unexpectedly"),
        ({"reset": True, "after_origin": True}, "server closed the connection unexpectedly"),
        ("connect_timeout", "timeout expired"),
    ],
)
def test_postgres_fails_as_it_would(postgres, under, fault, words):
    done = under(postgres, {"fault": fault}, f"{PSQL} 'select generate_series(1, 50000)'")
    assert done.returncode == 1 and words in done.stderr and "1 matched, 1 fired" in done.stderr
