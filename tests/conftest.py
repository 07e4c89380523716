import gc
import os
import sys
from functools import partial
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

import gaitzoo
from gaitzoo.cli import main
from gaitzoo.demo.cohorts import COHORTS, cached_cohort
from gaitzoo.evaluation.run_folder import Run

settings.register_profile("seeded", derandomize=True, max_examples=20, deadline=None, database=None)
settings.load_profile("seeded")

# No test may download the pose model from its makers. Set as the tests are collected, so that it
# holds in every fixture and every process that they start.
os.environ["GAITZOO_POSE_MODEL_URL"] = Path(__file__).with_name("no-download-in-tests").as_uri()

# The hub's client overflows on a timeout of over 24 days, which some machines set.
os.environ["HF_HUB_ETAG_TIMEOUT"] = "600"

# pyts, which checks the Gramian fields, would spend a minute compiling code that no test calls.
os.environ["NUMBA_DISABLE_JIT"] = "1"

# Videos are slow to draw and to read, so this cohort has half of its people.
COHORTS["casia-b"] = partial(COHORTS["casia-b"], subjects=4)

# Each search for garbage walks what torch has made. The default starts one every 2,000 objects.
gc.set_threshold(100_000)


def pytest_xdist_setupnodes():
    """The test processes fill the cores, so each keeps to one unless its test asks for more."""
    for count in ("PYTHON_CPU_COUNT", "OMP_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(count, "1")


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    """A folder that all the test processes have in common."""
    home = tmp_path_factory.getbasetemp()
    return home.parent if "PYTEST_XDIST_WORKER" in os.environ else home


@pytest.fixture(scope="session", autouse=True)
def own_cache(shared):
    """One for all the test processes, so that each cohort is simulated and preprocessed once."""
    os.environ["GAITZOO_CACHE"] = str(shared / "cache")


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def no_real_download():
    """Fail a test that leaves the pose model's address pointing off this machine."""
    yield
    address = os.environ.get("GAITZOO_POSE_MODEL_URL", "")
    assert address.startswith(("file:", "http://127.0.0.1:"))


@pytest.fixture(scope="session")
def pose_model():
    """The file or folder that holds BlazePose's real networks."""
    if not os.environ.get("GAITZOO_POSE_MODEL"):
        pytest.skip("GAITZOO_POSE_MODEL does not name the pose model")
    return Path(os.environ["GAITZOO_POSE_MODEL"])


@pytest.fixture(scope="session")
def real():
    if "GAITZOO_TEST_DATA" not in os.environ:
        pytest.skip("GAITZOO_TEST_DATA does not name the real data")
    return Path(os.environ["GAITZOO_TEST_DATA"])


@pytest.fixture(scope="session")
def demo(own_cache):
    """A simulated cohort's folder, by name."""
    return cached_cohort


@pytest.fixture
def cli(monkeypatch, capsys):
    """Run the command line in this process: (exit status, standard output, standard error)."""

    def run(*arguments):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["gaitzoo", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code or 0, *capsys.readouterr()

    return run


def _run(home, recipe, **changes):
    """Trained by the first test process that asks for it."""
    run = Run(home / recipe)
    with FileLock(home / f"{recipe}.lock"):
        return run if run.finished else gaitzoo.train(recipe, out=run.folder, set=changes)


@pytest.fixture(scope="session")
def skeleton_run(shared, own_cache):
    return _run(shared, "gait_tcn", **{"model.width": 32, "trainer.batch_size": 16})


@pytest.fixture(scope="session")
def sound_run(shared, own_cache):
    changes = {"trainer.max_epochs": 6, "trainer.least_batches": 0, "model.members": 2}
    return _run(shared, "gaf_audio", **changes)


@pytest.fixture(scope="session")
def silhouette_run(shared, own_cache):
    return _run(shared, "icbam", **{"trainer.max_epochs": 3, "input.size": 64})
