import json
import os
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from helpers import QUICK, arguments, predictions, python

import gaitzoo
from gaitzoo.core.errors import GaitzooError
from gaitzoo.evaluation.run_folder import Run

DDP = QUICK | {"trainer.strategy": "ddp", "trainer.accelerator": "cpu", "protocol.folds": 2}
SCRIPT = """
import gaitzoo
from gaitzoo.inputs import SkeletonWindows

def counted(self, recording, samples=SkeletonWindows.samples):
    with open("preprocessed", "a") as file:
        file.write(".")
    return samples(self, recording)

SkeletonWindows.samples = counted
for devices, protocol in (1, "holdout"), (2, "kfold"), (1, "holdout"), (2, "holdout"):
    run = gaitzoo.train("gait_tcn", protocol=protocol, set=%r | {"trainer.devices": devices,
        "trainer.strategy": "auto", "input.stride": 6 + devices})
    with open("said", "a") as file:
        file.write(f"{run.folder.name} {run.metrics['protocol']}\\n")
"""
TERMINATED_SCRIPT = """
import signal, gaitzoo

def terminate(model):
    if model.global_rank == 0:
        signal.raise_signal(signal.SIGTERM)

gaitzoo.Classifier.on_after_backward = terminate
gaitzoo.train("gait_tcn", set=%r)
print("returned")
"""


def test_two_processes_run_a_script_with_one_folder_and_one_cache_for_each_run():
    Path("script.py").write_text(SCRIPT % DDP)
    # Other tests leave rows in the shared cache, which would not be preprocessed again.
    done = python("script.py", env=os.environ | {"GAITZOO_CACHE": str(Path("cache").absolute())})
    assert done.returncode == 0, done.stderr
    runs = ["gait_tcn-1 holdout", "gait_tcn-2 kfold", "gait_tcn-3 holdout", "gait_tcn-4 holdout"]
    assert sorted(Path("said").read_text().splitlines()) == sorted(2 * runs)
    assert len(list(Path("runs").iterdir())) == 4
    assert len(Path("preprocessed").read_text()) == 2 * 36  # each file once for each stride
    paths = [row["path"] for row in predictions(Run(Path("runs/gait_tcn-2")))]
    assert len(paths) == len(set(paths)) == 36


def test_two_machines_on_loopback_score_every_sample_once_in_one_folder():
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        meeting = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(free.getsockname()[1])}
    command = ["-m", "gaitzoo", "train", "gait_tcn", "--protocol", "kfold", "--out", "run"]
    command += arguments(DDP | {"trainer.num_nodes": 2})

    def machine(rank):
        return python(*command, env=os.environ | meeting | {"NODE_RANK": rank})

    with ThreadPoolExecutor() as pool:
        first, second = pool.map(machine, "01")
    assert (first.returncode, second.returncode) == (0, 0), first.stderr + second.stderr
    assert ("Saved in" in first.stdout, second.stdout) == (True, "")
    paths = [row["path"] for row in predictions(Run(Path("run")))]
    assert len(paths) == len(set(paths)) == 36
    assert json.loads(Path("run/metrics.json").read_text())["n_test"] == 36


@pytest.mark.skipif(os.name != "posix", reason="Windows has no SIGTERM to handle")
def test_sigterm_to_the_first_of_two_processes_ends_both():
    Path("script.py").write_text(TERMINATED_SCRIPT % (DDP | {"trainer.devices": 2}))
    done = python("script.py")  # returns only once neither process holds its output open
    assert (done.returncode, done.stdout) == (143, ""), done.stderr


def test_a_model_that_cannot_be_distributed_says_so():
    with pytest.raises(GaitzooError, match="cannot be distributed"):
        gaitzoo.train("gaf_skeleton", set={"trainer.devices": 2, "data.name": "kinect"})
