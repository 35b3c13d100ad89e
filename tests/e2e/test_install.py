"""What is installed runs outside the checkout."""

import subprocess
import sys

import pytest
from harness.mishap import BINARY, ROOT, SANITIZED, environment, mishap


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, **{"env": environment()} | options)


@pytest.mark.skipif(SANITIZED or sys.platform != "linux", reason="the release build is packaged, on Linux")
def test_each_package_does_the_main_job(origin, pki, tmp_path):
    built = subprocess.run([ROOT / "scripts/package"], capture_output=True, text=True)
    assert built.returncode == 0, built.stderr
    tarball, deb = sorted((ROOT / line for line in built.stdout.split()), key=lambda path: path.suffix == ".deb")
    subprocess.run(["tar", "xf", tarball, "--strip-components=1", "--one-top-level=static"], cwd=tmp_path, check=True)
    subprocess.run(["dpkg-deb", "--extract", deb, tmp_path], check=True)
    assert "libc" not in run("ldd", tmp_path / "static/bin/mishap").stdout
    for prefix in (tmp_path / "static", tmp_path / "usr"):
        flags = "--scenario", "flaky-api", "--url", "localhost", "--when", "first:1", "--upstream-ca", pki.ca
        done = run(
            prefix / "bin/mishap", "run", *flags, "--", "curl", "-sf", "--retry", "1", origin(tls=True).url, cwd="/"
        )
        assert (done.returncode, done.stdout) == (0, "hello"), done.stderr
        assert "\\-\\-scenario NAME" in (prefix / "share/man/man1/mishap.1").read_text()
        assert {"libssl-dev", "preact"} <= {file.name for file in (prefix / "share/doc/mishap/licenses").iterdir()}


@pytest.mark.parametrize(
    "words, expected",
    [
        ("tra", "traffic"),
        ("run --scenario flaky-a", "flaky-api"),
        ("scenarios log x --f", "--follow"),
        ("run -- --s", ""),
    ],
)
def test_bash_completes(words, expected):
    script = f'mishap() {{ {BINARY} "$@"; }}; {mishap("completion", "bash").stdout}'
    script += f"COMP_WORDS=(mishap {words}); COMP_CWORD={len(words.split())}"
    assert run("bash", "-c", script + '; _mishap; echo -n "${COMPREPLY[@]}"').stdout == expected


def test_the_github_actions_script(origin, tmp_path):
    inputs = {
        "INPUT_BINARY": BINARY,
        "INPUT_VERB": "run",
        "INPUT_FLAGS": "--scenario 'Server down' --url '*'",
        "INPUT_RUN": f"curl -sf {origin().url}",
    }
    done = run(
        ROOT / "scripts/action",
        env=environment(**inputs, RUNNER_TEMP=str(tmp_path), GITHUB_STEP_SUMMARY=str(tmp_path / "summary")),
    )
    assert done.returncode == 1 and "## FAIL" in (tmp_path / "summary").read_text()
