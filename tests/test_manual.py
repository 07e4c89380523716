import json
import os
import re
import shlex
from pathlib import Path

import pytest
from helpers import ROOT, python

import gaitzoo


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text()
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def test_one_walk_becomes_a_report(cli, capsys):
    _, *said = (cli(*shlex.split(line)[1:]) for line in blocks("tutorials/one-walk.md", "sh"))
    assert [path.name for path in Path("demo").iterdir()] == ["lab"]
    assert [status for status, _, _ in said] == [0, 0, 0]
    assert "No arm swing" in said[0][1]
    assert re.search(r"march.c3d: atypical.*\n.*june.c3d: declined, unfamiliar", said[2][1])
    assert all(Path(f"{name}.html").exists() for name in ("march", "visits", "answers"))
    exec(*blocks("tutorials/one-walk.md", "python"), {})
    cadence, label = capsys.readouterr().out.split()
    assert float(cadence) == pytest.approx(110, abs=8) and label == "atypical"


def test_a_misspelt_cohort_writes_nothing(cli):
    status, _, said = cli("demo", "demo", "lab", "studie")
    assert status == 1 and "'study'" in said and not Path("demo").exists()


def test_the_plugin_installs_conforms_and_trains():
    Path("my-plugin").mkdir()
    files = {
        "python": "my-plugin/my_plugin.py",
        "toml": "my-plugin/pyproject.toml",
        "yaml": "ranges.yaml",
    }
    for language, name in files.items():
        Path(name).write_text(*blocks("tutorials/plugin.md", language))
    install, check, train = map(
        shlex.split, "".join(blocks("tutorials/plugin.md", "sh")).splitlines()
    )
    apart = ["--no-deps", "--no-build-isolation", "--target", "site"]
    assert python("-m", *install, *apart).returncode == 0
    # In one process, since each would spend seconds importing torch.
    program = f"{check[-1]}; import gaitzoo.cli; gaitzoo.cli.main()"
    done = python("-c", program, *train[1:], env=os.environ | {"PYTHONPATH": "site"})
    assert done.returncode == 0, done.stderr
    assert json.loads(Path("my-run/metrics.json").read_text())["accuracy"] > 0.6  # of six gaits


def test_the_reference_has_every_public_name():
    listed = set(re.findall(r"^::: .*\.(\w+)$", (ROOT / "docs/reference.md").read_text(), re.M))
    assert set(gaitzoo._HOMES) <= listed
