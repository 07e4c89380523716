import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from helpers import python

import gaitzoo
from gaitzoo.core import parallel
from gaitzoo.core.files import SCRATCH_PREFIX, cache_folder
from gaitzoo.data import cache
from gaitzoo.data.prepared import prepare
from gaitzoo.data.sources import open_source
from gaitzoo.inputs import SkeletonWindows, Templates
from gaitzoo.readers import Reading
from gaitzoo.training.encoding import EncodedSamples

SLOW_MAKER = """
import time, numpy as np
from gaitzoo.data.cache import cached

def make():
    print("made")
    for start in range(0, 100, 10):
        time.sleep(0.1)
        yield np.arange(start, start + 10)

assert cached("ab" * 16, make).values.tolist() == list(range(100))
"""


@pytest.fixture
def own_rows(demo, tmp_path, monkeypatch):
    shutil.copytree(demo("kinect") / "lurch", tmp_path / "data/lurch")
    monkeypatch.setenv("GAITZOO_CACHE", str(tmp_path / "cache"))
    return open_source("kinect", tmp_path / "data", {}).rows


def windows(rows, **settings):
    return prepare(rows, SkeletonWindows(**settings), Reading())


def test_a_changed_file_or_setting_is_never_served_stale(own_rows):
    first = windows(own_rows)
    assert windows(own_rows).samples.key == first.samples.key
    assert windows(own_rows, frames=20).samples.values.shape[1] == 20
    own_rows[0].path.write_bytes(own_rows[1].path.read_bytes())
    again = windows(own_rows)
    assert np.array_equal(again.samples.values[0], first.samples.values[first.starts[1]])


def test_a_truncated_cache_is_made_again(own_rows):
    first = windows(own_rows, stride=5)
    expected, path = first.samples.values.copy(), cache_folder() / f"arrays/{first.samples.key}.bin"
    del first
    path.write_bytes(path.read_bytes()[:100])
    assert np.array_equal(windows(own_rows, stride=5).samples.values, expected)


def test_one_unreadable_file_is_named_and_left_out(own_rows):
    own_rows[2].path.write_text("nonsense")
    prepared = windows(own_rows)
    assert list(prepared.skipped) == [str(own_rows[2].path)]
    assert len(prepared.rows) == len(own_rows) - 1


def test_one_new_file_costs_one_files_work(own_rows, monkeypatch):
    windows(own_rows[1:])
    made, samples = [], SkeletonWindows.samples
    monkeypatch.setattr(SkeletonWindows, "samples", lambda *a: made.append(a) or samples(*a))
    grown = windows(own_rows)
    assert len(made) == 1
    monkeypatch.setenv("GAITZOO_CACHE", "empty")
    fresh = windows(own_rows)
    assert np.array_equal(grown.samples.values, fresh.samples.values)
    assert grown.samples.facts == fresh.samples.facts


def test_one_changed_file_is_all_that_goes_through_the_backbone_again(own_rows, monkeypatch):
    input = Templates(size=64)
    model = gaitzoo.create_model(
        "icbam-facn", 2, input=input, augmented_copies=2, pretrained_backbones=False
    )

    def features(rows):
        prepared = prepare(rows, input, Reading())
        served = EncodedSamples(model, prepared, [0], True, np.zeros(len(rows), int))
        return prepared, np.array([copy.values for copy in served.copies], float)

    features(own_rows[:5])
    encoded = []
    model.encoder.register_forward_hook(lambda _, given, out: encoded.append(len(out)))
    own_rows[2].path.write_bytes(own_rows[5].path.read_bytes())
    prepared, warm = features(own_rows[:5])
    assert sum(encoded) == 4 * prepared.counts[2]
    monkeypatch.setenv("GAITZOO_CACHE", "empty")
    _, cold = features(own_rows[:5])
    assert np.abs(warm - cold).max() < 0.01 * np.abs(cold[0] - cold[2]).max()


def test_two_runs_that_share_a_cache_make_an_array_once():
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: python("-c", SLOW_MAKER), range(2)))
    assert [run.returncode for run in runs] == [0, 0]
    assert sorted(run.stdout for run in runs) == ["", "made\n"]


def test_a_large_array_is_read_from_disk_a_batch_at_a_time(monkeypatch):
    values = np.arange(60, dtype=np.float16).reshape(10, 2, 3)
    stored = cache.cached("cd" * 16, lambda: [values])
    monkeypatch.setattr(cache, "LARGE_BYTES", 0)
    unmapped = cache.Stored(stored.key, np.zeros_like(values), {})
    assert np.array_equal(cache.rows_at(unmapped, np.array([7, 2])), values[[7, 2]])


def test_only_our_own_unused_and_half_made_files_are_deleted(monkeypatch):
    monkeypatch.setenv("GAITZOO_CACHE", "cache")
    unused, used, new = (letter * 32 for letter in "abc")
    for key in (unused, used):
        cache.cached(key, lambda: [np.ones(3)])
    home, long_ago = cache_folder() / "arrays", time.time() - 31 * 86400
    (home / "thesis.json").touch()
    for path in home.iterdir():
        os.utime(path, (long_ago, long_ago))
    (home / f"{SCRATCH_PREFIX}12345678-{new}.bin").touch()
    cache.cached(used, list)
    cache.cached(new, lambda: [np.ones(3)])
    left = sorted(path.stem for path in home.iterdir() if path.suffix != ".lock")
    assert left == [used, used, new, new, "thesis"]


def test_old_files_that_are_only_named_like_ours_are_kept(monkeypatch):
    monkeypatch.setenv("GAITZOO_CACHE", "cache")
    home, long_ago = cache_folder() / "arrays", time.time() - 400 * 86400
    home.mkdir()
    theirs = {
        f"{'1' * 32}.bin": "weights",
        f"{'2' * 32}.json": '{"shape": [7], "dtype": "uint8"}',
        f"{'2' * 32}.bin": "7 bytes",
        f"{'3' * 64}.json": "[1, 2]",
        f"{'4' * 32}.lock": "",
        "123e4567-e89b-12d3-a456-426614174000.json": "{}",
        f".{'5' * 32}.bin": "hidden",
    }
    for name, text in theirs.items():
        (home / name).write_text(text)
        os.utime(home / name, (long_ago, long_ago))
    cache.cached("c" * 32, lambda: [np.ones(3)])
    assert {name: (home / name).read_text() for name in theirs} == theirs


@pytest.mark.parametrize("way", ["WORTH_PROCESSES", "WORTH_THREADS"])
def test_processes_and_threads_give_what_one_thread_does(own_rows, monkeypatch, way):
    own_rows[4].path.write_text("nonsense")
    alone = windows(own_rows)
    monkeypatch.setenv("GAITZOO_CACHE", "empty")
    for name, value in {way: 0, "TRIAL": 0, "PARCEL": 0, "WORKERS": 2}.items():
        monkeypatch.setattr(parallel, name, value)
    together = windows(own_rows)
    assert together.samples.facts == alone.samples.facts
    pids = set(parallel.in_parallel(lambda _: os.getpid(), range(6), portable=True))
    assert (pids != {os.getpid()}) == (way == "WORTH_PROCESSES")


def test_all_of_real_gist_is_usable_and_its_faults_are_counted(real):
    prepared = windows(open_source("gist", real / "gist", {}).rows)
    assert len(prepared.rows) == 7200
    assert np.abs(prepared.samples.values).max() <= 2.01
    assert prepared.notes["wraps of the clock at 60 s"] == 486
    assert prepared.notes["frames with NaN joints"] == 104
