import errno
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch
from helpers import QUICK, arguments, predictions, python, quick

import gaitzoo
from gaitzoo.core.files import write_csv
from gaitzoo.models.base import GaitModel


class Killed(BaseException):
    pass


@pytest.mark.parametrize(
    ("recipe", "fatal_step"), [("gait_tcn", 4), ("gait_tcn", 11), ("gaf_skeleton", 10)]
)
def test_a_resumed_run_ends_as_an_unbroken_one(recipe, fatal_step, monkeypatch):
    changes = {
        "data.name": "kinect",
        "trainer.checkpoint_seconds": 0,
        "trainer.max_epochs": 6,
        "trainer.batch_size": 32,
        "trainer.least_batches": 0,
        "protocol.folds": 2,
    }
    options = {"set": changes, "protocol": "kfold"}
    unbroken = gaitzoo.train(recipe, **options)
    steps, varied = iter(range(10**6)), GaitModel.varied

    def dying(self, batch):
        if next(steps) == fatal_step:
            raise Killed
        return varied(self, batch)

    monkeypatch.setattr(GaitModel, "varied", dying)
    with pytest.raises(Killed):
        gaitzoo.train(recipe, out="run", **options)
    resumed = gaitzoo.train(recipe, out="run", resume=True, **options)
    assert predictions(resumed) == predictions(unbroken)
    assert resumed.load().config.files == unbroken.load().config.files


def test_a_fold_whose_checkpoint_is_of_format_1_starts_again():
    unbroken = quick(out="run")
    expected = predictions(unbroken)
    for path in [Path("run/metrics.json"), *Path("run/folds").rglob("*.safetensors")]:
        path.unlink()
    torch.save({"epoch": 1, "state_dict": {}}, "run/folds/1/last.ckpt")
    assert predictions(quick(out="run", resume=True)) == expected


def test_a_process_killed_outright_resumes():
    changes = QUICK | {"trainer.max_epochs": 10, "trainer.checkpoint_seconds": 0}
    changes["protocol.validation"] = 0  # or it trains three more models, to calibrate
    command = [sys.executable, "-m", "gaitzoo", "train", "gait_tcn", *arguments(changes)]
    with subprocess.Popen(command) as process:
        while process.poll() is None and not list(Path().rglob("last.ckpt")):
            time.sleep(0.01)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert predictions(quick(set=changes, resume=True)) == predictions(quick(set=changes))


def test_reading_processes_end_with_a_parent_that_is_killed():
    script = """
import os, time
from gaitzoo.core import parallel
parallel.WORKERS = 2
work = lambda _: (time.sleep(0.03), os.getpid(), bytes(10**6))
for _, pid, _ in parallel.in_parallel(work, range(200), portable=True):
    if pid != os.getpid():
        os.kill(os.getpid(), 9)
"""
    # This returns only once no process holds the output open.
    assert python("-c", script).returncode == -signal.SIGKILL


def test_a_full_disk_leaves_the_old_file_whole(tmp_path):
    def rows():
        yield ["half"]
        raise OSError(28, "No space left on device")

    write_csv(tmp_path / "a.csv", ["old"], [])
    with pytest.raises(OSError, match="No space.*a.csv"):
        write_csv(tmp_path / "a.csv", ["new"], rows())
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("a.csv", "old\n")]


def test_a_run_that_is_stopped_at_each_of_its_writes_ends_as_an_unbroken_one(monkeypatch, demo):
    changes = {"protocol.folds": 2, "trainer.checkpoint_seconds": 0}
    options = {"data": demo("kinect"), "protocol": "kfold", "set": changes}
    unbroken = quick(**options)
    monkeypatch.setenv("GAITZOO_CACHE", "empty")
    failed, replace = set(), Path.replace

    def failing_once(self, target):
        if target not in failed:
            failed.add(target)
            raise OSError(errno.ENOSPC, "No space left on device")
        return replace(self, target)

    monkeypatch.setattr(Path, "replace", failing_once)
    resumed = None
    while not resumed:
        before = len(failed)
        try:
            resumed = quick(out="run", resume=True, **options)
        except OSError:
            assert len(failed) == before + 1
    kinds = {".bin", ".json", ".yaml", ".ckpt", ".safetensors", ".csv", ".html", ""}
    assert {path.suffix for path in failed} == kinds
    assert predictions(resumed) == predictions(unbroken)
    assert resumed.load().config.files == unbroken.load().config.files
