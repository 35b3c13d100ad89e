"""The schema, the examples and the manual agree with the product."""

import json
import re
import subprocess
import sys

import jsonschema
import pytest
import yaml
from harness.mishap import BINARY, ROOT, environment, mishap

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


def test_the_demo():
    done = subprocess.run(
        [sys.executable, ROOT / "examples/demo.py", BINARY], env=environment(), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "taken 2 order(s)" in done.stdout and "taken 1 order(s)" in done.stdout
