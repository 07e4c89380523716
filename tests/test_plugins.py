import json
import os
from pathlib import Path

import pytest
from helpers import ROOT, python

import gaitzoo
from gaitzoo.core.errors import GaitzooError
from gaitzoo.inference.loading import find_bundle


def test_installed_plugins_list_train_and_fuse(tmp_path, skeleton_run):
    packages = sorted((ROOT / "plugins").iterdir())
    installed = python(
        "-m", "pip", "install", "--no-deps", "--no-build-isolation", "--target", "site", *packages
    )
    assert installed.returncode == 0, installed.stderr

    def command(*arguments):
        done = python(*arguments, env=os.environ | {"PYTHONPATH": str(tmp_path / "site")})
        assert done.returncode == 0, done.stderr
        return done.stdout

    assert {"spectrum-mlp", "surest"} <= set(command("-m", "gaitzoo", "list").split())
    # With a worker that is started by spawn, as on Windows and macOS.
    Path("mine.yaml").write_text(
        "model: spectrum-mlp\ndata: gist\ntrainer: {max_epochs: 1, workers: 1}\n"
    )
    spawning = (
        "import multiprocessing as m, gaitzoo.cli as c; m.set_start_method('spawn'); c.main()"
    )
    command("-c", spawning, "train", "mine.yaml", "--out", "mine")
    command(
        "-m",
        "gaitzoo",
        "fuse",
        "mine",
        skeleton_run.folder,
        "--strategy",
        "surest",
        "--out",
        "both",
    )
    assert json.loads(Path("both/metrics.json").read_text())["accuracy"] > 0.7

    # This process has neither plugin.
    for folder, package in {"mine": "gaitzoo-spectrum", "both": "gaitzoo-surest"}.items():
        with pytest.raises(GaitzooError, match=f"Install the package {package}"):
            gaitzoo.load(folder)


@pytest.fixture
def outsider(tmp_path, monkeypatch):
    info = tmp_path / "outsider-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: outsider\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "[gaitzoo.models]\nbroken = absent:Net\nst-gcn = absent:Net\n"
        "[gaitzoo.weights]\ngait-tcn.ours = outsider:FOLDER\n"
    )
    (tmp_path / "outsider.py").write_text(f"FOLDER = {str(find_bundle('gait-tcn.gist'))!r}")
    monkeypatch.syspath_prepend(tmp_path)


def test_a_broken_plugin_fails_alone_and_a_clash_names_both(outsider):
    with pytest.raises(GaitzooError, match="'broken' from outsider failed to load"):
        gaitzoo.create_model("broken")
    with pytest.raises(GaitzooError, match="both outsider and gaitzoo"):
        gaitzoo.create_model("st-gcn")
    assert "lurch" in gaitzoo.load("gait-tcn.ours").classes
