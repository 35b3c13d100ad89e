"""The schema, the examples and the manual agree with the product."""

import json
import os
import re
import subprocess
import sys

import jsonschema
import pytest
import yaml
from harness.mishap import BINARY, ROOT, SANITIZED, environment, mishap

SCHEMA = json.loads((ROOT / "schema/scenario.schema.json").read_text())
FILES = {
    path.name: path.read_text() for path in sorted([*ROOT.glob("scenarios/*.yaml"), *ROOT.glob("examples/*/*.yaml")])
}
for page in sorted([ROOT / "README.md", *ROOT.glob("docs/*.md")]):
    FILES |= {
        f"{page.name}-{i}": text for i, text in enumerate(re.findall(r"```yaml\n(.*?)```", page.read_text(), re.S))
    }


@pytest.mark.parametrize("name", FILES)
def test_every_scenario_loads_and_fits_the_schema(name):
    if FILES[name].startswith("format:"):
        done = mishap(
            "run", "--tools", "/dev/stdin", "--offline", "--", "curl", "http://a.invalid/v1/orders", input=FILES[name]
        )
    else:
        jsonschema.validate(yaml.safe_load(FILES[name]), SCHEMA)
        done = mishap("check", "/dev/stdin", input=FILES[name])
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    "definition, experiment",
    [
        ("experiment", {"?": 1}),
        ("match", {"match": {"?": 1}}),
        ("condition", {"match": {"conditions": [{"?": 1}]}}),
        ("when", {"when": {"?": 1}}),
        ("fault", {"fault": {"?": 1}}),
        ("expect", {"expect": {"?": 1}}),
    ],
)
def test_the_schema_has_the_keys_that_mishap_takes(definition, experiment):
    document = {"experiments": [{"match": {"url": "*"}, "fault": "reset"} | experiment]}
    valid = re.search(r"\(valid: (.*)\)", mishap("check", "/dev/stdin", input=json.dumps(document)).stderr)[1]
    schema = SCHEMA["$defs"][definition]
    assert set(valid.split(", ")) == set(schema.get("anyOf", [schema])[-1]["properties"])


def commands_in(page):
    """From its plain blocks. In one with a prompt, the other lines are output."""
    commands = []
    for kind, block in re.findall(r"```(\w*)\n(.*?)```", page.read_text(), re.S):
        lines = [re.sub(r"\s+# .*", "", line) for line in block.replace("\\\n", "").splitlines()] if not kind else []
        commands += [line[2:] for line in lines if line.startswith("$ ")] if block.startswith("$ ") else lines
    # The scripts are what runs this test.
    return [command for command in commands if not command.startswith("scripts/")]


PAGES = {page.name: page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if commands_in(page)}


@pytest.mark.skipif(SANITIZED or sys.platform != "linux", reason="needs a network namespace, and is slow")
@pytest.mark.parametrize("name", PAGES)
def test_every_command_in_the_manual(name, tmp_path):
    alone = ["unshare", "--net", *(["--map-root-user"] if os.geteuid() else [])]
    if subprocess.run([*alone, "true"]).returncode != 0:
        pytest.skip("needs a network namespace")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/mishap").symlink_to(BINARY)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    (tmp_path / "slow-database.yaml").write_text(FILES["tcp.md-0"])
    (tmp_path / "proxies.json").write_text('[{"name": "a", "listen": "localhost:0", "upstream": "localhost:5432"}]')
    commands = commands_in(PAGES[name])
    env = environment(
        HOME=str(tmp_path),
        PATH=f"{tmp_path}/bin:/usr/bin:/usr/sbin",
        PYTHONPATH=str(ROOT / "tests/e2e"),
        PYTHONDONTWRITEBYTECODE="1",
    )
    done = subprocess.run(
        [*alone, sys.executable, "-m", "harness.manual_world"],
        input="\n".join(commands),
        cwd=tmp_path,
        env=env,
        capture_output=True,
        text=True,
        timeout=200,
    )
    statuses = list(map(int, (tmp_path / "statuses").read_text().split()))
    assert statuses == [1 if "buggy.py" in command else 0 for command in commands], done.stdout + done.stderr
    assert '{"error":"' not in done.stdout


def test_the_demo():
    done = subprocess.run(
        [sys.executable, ROOT / "examples/demo.py", BINARY], env=environment(), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "taken 2 order(s)" in done.stdout and "taken 1 order(s)" in done.stdout
