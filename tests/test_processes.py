"""Being terminated, and running on a cluster."""

import os
import runpy
import signal
import time
from pathlib import Path

import pytest
from helpers import QUICK, arguments, predictions, quick
from pytorch_lightning.utilities import rank_zero_only

from gaitzoo.core.termination import exit_on_sigterm
from gaitzoo.demo import cohorts
from gaitzoo.models.gradient import Classifier
from gaitzoo.training import processes
from gaitzoo.training.recipe import Trainer

posix_only = pytest.mark.skipif(os.name != "posix", reason="Windows has no SIGTERM to handle")
EVERY_EPOCH = {"trainer.max_epochs": 3, "trainer.checkpoint_seconds": 0}


@pytest.fixture
def survives_sigterm():
    """So that a failing test does not end pytest."""
    previous = signal.signal(signal.SIGTERM, lambda *_: None)
    yield
    signal.signal(signal.SIGTERM, previous)


def terminate_in(patch, hook, epoch):
    def terminate(model, *_):
        if model.current_epoch >= epoch:
            signal.raise_signal(signal.SIGTERM)

    patch.setattr(Classifier, hook, terminate)


@posix_only
@pytest.mark.parametrize("hook", ["on_train_batch_end", "on_train_end"])
def test_sigterm_ends_training_from_python_with_143(survives_sigterm, monkeypatch, hook):
    terminate_in(monkeypatch, hook, epoch=1)
    with pytest.raises(SystemExit) as stop:
        quick(out="run")
    assert stop.value.code == 143
    assert not Path("run/metrics.json").exists()


@posix_only
def test_a_terminated_command_resumes_and_ends_as_an_unbroken_one(survives_sigterm, cli):
    with pytest.MonkeyPatch.context() as patch:
        terminate_in(patch, "on_train_batch_end", epoch=1)
        assert cli("train", "gait_tcn", "--out", "run", *arguments(QUICK | EVERY_EPOCH))[0] == 143
    assert list(Path("run").rglob("last.ckpt"))
    resumed = quick(set=EVERY_EPOCH, out="run", resume=True)
    assert predictions(resumed) == predictions(quick(set=EVERY_EPOCH))


@posix_only
def test_sigterm_leaves_nothing_half_written(survives_sigterm, cli, monkeypatch):
    def write(root):
        (root / "walk1.csv").touch()
        signal.raise_signal(signal.SIGTERM)

    monkeypatch.setattr(cohorts, "COHORTS", {"kinect": write})
    assert cli("demo", "demo")[0] == 143
    assert not list(Path("demo").iterdir())


@posix_only
def test_sigterm_that_lands_in_a_finaliser_is_not_lost(survives_sigterm):
    class Finalised:
        def __del__(self):
            signal.raise_signal(signal.SIGTERM)

    steps = []
    with pytest.raises(SystemExit, match="143"), exit_on_sigterm():
        Finalised()
        for step in range(1000):
            time.sleep(0.01)
            steps.append(step)
    assert len(steps) < 1000


@pytest.mark.parametrize(
    "job",
    [
        {"NTASKS": 4, "PROCID": 0},
        {"NTASKS": 8, "NTASKS_PER_NODE": 4, "NNODES": 2, "PROCID": 5, "LOCALID": 1, "NODEID": 1},
        {"NTASKS": 2, "PROCID": 1, "ARRAY_JOB_ID": 70, "ARRAY_TASK_ID": 3},
    ],
    ids=["several tasks", "a later task", "a job array"],
)
def test_one_device_trains_and_logs_under_slurm(monkeypatch, job):
    for name, value in (job | {"JOB_ID": 71, "JOB_NAME": "gait"}).items():
        monkeypatch.setenv(f"SLURM_{name}", str(value))
    monkeypatch.setattr(rank_zero_only, "rank", job["PROCID"])  # Lightning reads it on import
    run = quick()
    assert run.finished
    assert "train_loss" in next(run.folder.rglob("metrics.csv")).read_text()
    assert rank_zero_only.rank == job["PROCID"]


def test_a_job_that_a_training_script_submits_is_rank_zero_of_its_own_run(monkeypatch):
    monkeypatch.setenv("GAITZOO_RUNS", '["theirs"]')
    monkeypatch.setattr(rank_zero_only, "rank", 1)
    imported_there = runpy.run_path(processes.__file__)
    assert imported_there["is_rank_zero"](Trainer())
