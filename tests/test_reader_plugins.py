"""Readers as a registry, and the conformance checks for readers, data sets, fusion and weights."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, masks, python, save_frames, skeleton
from markers import labelled, marked, write_trc

import gaitzoo
from gaitzoo.core import parallel, registry
from gaitzoo.core.errors import RecordingError
from gaitzoo.data.prepared import prepare
from gaitzoo.data.sources import open_source, recordings_in
from gaitzoo.demo import camera
from gaitzoo.fusion import Fused, Fusion
from gaitzoo.inputs import SkeletonWindows
from gaitzoo.readers import Reading, read
from gaitzoo.recordings import EnergyImages
from gaitzoo.testing import check_dataset, check_fusion, check_reader, check_weights

WALK = skeleton()


@pytest.fixture(autouse=True)
def own_registries(monkeypatch):
    for each in (registry.READERS, registry.DATASETS, registry.FUSION, registry.WEIGHTS):
        monkeypatch.setattr(each, "registered", {})


def built_in(names):
    return [name for name in names.names() if names.providers(name) == ["gaitzoo"]]


class Ours(gaitzoo.Reader):
    suffixes = (".csv", ".ours")

    def recognises(self, path):
        return path.read_bytes().startswith(b"OURS")

    def read(self, path, reading):
        return gaitzoo.Skeleton(WALK.positions, WALK.joints, WALK.times)


def ours(path="walk.csv"):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("OURS")
    return path


def test_a_plugin_claims_one_kind_of_table_and_leaves_the_rest(demo):
    gaitzoo.register_reader("ours")(Ours)
    assert read(ours()).positions is WALK.positions
    assert read(next(demo("kinect").rglob("*.csv"))).positions is not WALK.positions
    path = Path(ours("lab/normal/ann/walk.ours"))
    assert [row.path for row in open_source("kinect", Path("lab"), {}).rows] == [path]
    assert [row.path for row in recordings_in("lab")] == [path]
    assert gaitzoo.inspect(path).found["Recording"] == "skeleton"
    check_reader("ours", "walk.csv")


def test_two_claims_are_refused_unless_one_has_priority():
    gaitzoo.register_reader("ours")(Ours)
    gaitzoo.register_reader("twin")(type("Twin", (Ours,), {}))
    with pytest.raises(RecordingError, match="'ours' and 'twin' both recognise it"):
        read(ours())
    gaitzoo.register_reader("top")(type("Top", (Ours,), {"priority": 1, "read": lambda *_: WALK}))
    assert read("walk.csv") is WALK


def test_a_broken_reader_fails_alone_and_packages_are_scanned_once(demo, tmp_path, monkeypatch):
    (info := tmp_path / "outsider-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: outsider\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[gaitzoo.readers]\nabc = absent:Abc\n")
    monkeypatch.syspath_prepend(tmp_path)
    gaitzoo.register_reader("nosy")(type("Nosy", (Ours,), {"recognises": lambda *_: 1 / 0}))
    trips = {"suffixes": (".ours",), "read": lambda *_: [][0]}
    gaitzoo.register_reader("trips")(type("Trips", (Ours,), trips))
    first, second = sorted(demo("kinect").rglob("*.csv"))[:2]
    assert len(read(first).joints) == 25
    monkeypatch.setattr(registry, "entry_points", None)
    assert len(read(second).joints) == 25
    with pytest.raises(RecordingError, match="'abc' from outsider failed to load"):
        read(ours("walk.abc"))
    with pytest.raises(RecordingError, match="Trips failed on it: IndexError"):
        read(ours("walk.ours"))
    packages = [registry.READERS.package(name) for name in ("abc", "table", "nosy")]
    assert packages == ["outsider", None, None]


CELL = """
def lift(): return HEIGHT
@gaitzoo.register_reader("cell")
class Cell(gaitzoo.Reader):
    suffixes = (".ours",)
    def read(self, path, reading):
        positions = WALK.positions.copy()
        positions[:, WALK.joints.index("left_knee")] += lift()
        return gaitzoo.Skeleton(positions, WALK.joints, WALK.times)
"""


def test_a_notebooks_reader_serves_a_large_job_and_its_changes_reach_the_cache(monkeypatch):
    for name, value in {"WORTH_PROCESSES": 0, "TRIAL": 0, "WORKERS": 2}.items():
        monkeypatch.setattr(parallel, name, value)
    rows = [gaitzoo.Row(Path(ours(f"{k}.ours")), "a", "b", "c") for k in range(4)]

    def prepared(height):
        exec(CELL, {"__name__": "notebook", "gaitzoo": gaitzoo, "WALK": WALK, "HEIGHT": height})
        return prepare(rows, SkeletonWindows(), Reading())

    first = prepared(0)
    assert not first.skipped
    assert prepared(0).samples.key == first.samples.key
    assert not np.array_equal(prepared(0.05).samples.values, first.samples.values)


def test_processes_keep_the_order_and_do_not_run_far_ahead(monkeypatch):
    for name, value in {"WORTH_PROCESSES": 0, "TRIAL": 0, "PARCEL": 0, "WORKERS": 2}.items():
        monkeypatch.setattr(parallel, name, value)

    def work(number):
        Path(f"{number}.done").touch()
        return number, os.getpid()

    results = parallel.in_parallel(work, range(200), portable=True)
    numbers, pids = zip(*(next(results) for _ in range(18)), strict=True)
    assert numbers == tuple(range(18)) and pids[-1] != os.getpid()
    assert len(list(Path().glob("*.done"))) == 18
    assert [number for number, _ in results] == list(range(18, 200))


def test_gait_ists_picture_of_the_whole_walk_is_no_cycle():
    blur = np.mean(masks(shape=(64, 64))[:30], axis=0).astype(np.uint8)
    folder = save_frames(Path("geis"), [blur] * 3)
    (folder / "003.png").rename(folder / "Full.png")
    recording = read(folder, Reading(pictures="energy"))
    assert isinstance(recording, EnergyImages) and len(recording.images) == 2


def example_for(name, demo):
    import soundfile

    frames, points = masks()[:4], WALK.positions.tolist()
    if name in ("table", "gist"):
        return next(demo("kinect" if name == "table" else name).rglob("*.csv"))
    if name in ("frames", "picture", "gait-ist"):
        folder = save_frames(Path("frames"), frames)
        if name == "gait-ist":
            (folder / "001.png").rename(folder / "full.png")
        return folder / "001.png" if name == "picture" else folder
    if name == "markers":
        legs = "asis=?ASI, psis=?PSI, knee_lateral=?KNE, ankle_lateral=?ANK, heel=?HEE, toe=?TOE"
        return write_trc(labelled(marked()[1], legs))
    if name == "openpose":
        Path("poses").mkdir()
        for k, pose in enumerate(np.array(points)[:9, :, [0, 2]] * 100):
            person = {"pose_keypoints_2d": np.c_[pose, np.ones(25)].ravel().tolist()}
            Path(f"poses/{k}.json").write_text(json.dumps({"people": [person]}))
        return "poses"
    suffix = {"video": "avi", "sound": "wav", "numpy": "npy", "ntu": "skeleton"}.get(name, name)
    path = Path(f"walk.{suffix}")
    if name == "video":
        camera.write_video(path, np.repeat(np.array(frames)[..., None], 3, -1), 25)
    elif name == "sound":
        soundfile.write(path, np.sin(np.arange(8000)), 8000)
    elif name == "numpy":
        np.save(path, WALK.positions)
    elif name == "json":
        path.write_text(json.dumps(points))
    else:
        bodies = ("1\n7\n25\n" + "".join("{} {} {}\n".format(*j) for j in pose) for pose in points)
        path.write_text(f"{len(points)}\n" + "".join(bodies))
    return path


@pytest.mark.parametrize("name", built_in(registry.READERS))
def test_every_built_in_reader_conforms(name, demo):
    check_reader(name, example_for(name, demo), layout="kinect-v2")


LONE = {"suffixes": (".ours",), "recognises": lambda *_: True}


def changed(**fields):
    own = {"positions": WALK.positions, "joints": WALK.joints, "times": WALK.times}
    return {"read": lambda *_: gaitzoo.Skeleton(**own | fields)}


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"recognises": lambda *_: True}, "claims every .csv"),
        ({"suffixes": ".ours"}, "lower-case suffixes"),
        ({"read": lambda *_: WALK.positions}, "returns a ndarray"),
        ({"read": lambda _, path, __: {"OURS": WALK}[path.read_text()], **LONE}, "empty file"),
        (changed(times=1000 * WALK.times), "not in seconds"),
        (changed(joints=["Knie", *WALK.joints[1:]]), "no joints named"),
        (changed(positions=WALK.positions.swapaxes(0, 1)), "are shaped"),
    ],
)
def test_check_reader_catches_a_fault(fault, cause):
    gaitzoo.register_reader("faulty")(type("Faulty", (Ours,), fault))
    with pytest.raises(AssertionError, match=cause):
        check_reader("faulty", ours("walk.ours"))


@pytest.mark.parametrize("name", built_in(registry.DATASETS))
def test_every_built_in_data_set_conforms(name, demo):
    pictured = {"casia-b": "001/nm-01/090", "gait-ist": "normal/sub1/silhouettes/walk"}
    if name in pictured:
        save_frames(Path("set", pictured[name]), masks()[:3])
    else:
        Path("set").mkdir()
        Path("set/001_NM_01.csv").write_bytes(next(demo("kinect").rglob("*.csv")).read_bytes())
        Path("set/manifest.csv").write_text("path,label,subject\n001_NM_01.csv,a,b\n")
    settings = {
        "files": {"pattern": r"(?P<subject>\d+)_(?P<label>\w+)_01.csv"},
        "mix": {"sets": {"one": {"root": "manifest.csv"}}},
    }
    root = demo(name) if name in ("gist", "kinect") else "set"
    check_dataset(name, root, **settings.get(name, {}))


@pytest.mark.parametrize(
    ("pattern", "subject", "cause"), [("*", "ann", "other things"), ("*.csv", 7, "is not text")]
)
def test_check_dataset_catches_a_fault(pattern, subject, cause):
    @gaitzoo.register_dataset("faulty")
    class Faulty(gaitzoo.Dataset):
        layout = "walk.csv"

        def scan(self, root):
            return (gaitzoo.Row(path, "a", subject, path.stem) for path in root.glob(pattern))

    with pytest.raises(AssertionError, match=cause):
        check_dataset("faulty", Path(ours("set/walk.csv")).parent)


@pytest.mark.parametrize("name", built_in(registry.FUSION))
def test_every_built_in_fusion_strategy_conforms(name):
    check_fusion(name)


def test_check_fusion_catches_a_strategy_that_counts_absent_sources():
    @gaitzoo.register_fusion("faulty")
    class Faulty(Fusion):
        def combine(self, evidence):
            return Fused(evidence.probabilities.mean(1), np.full(evidence.present.shape, 0.5))

    with pytest.raises(AssertionError, match="probabilities are not shares"):
        check_fusion("faulty")


@pytest.mark.parametrize("name", built_in(registry.WEIGHTS))
def test_all_shipped_weights_conform(name, demo):
    cohort, pattern = ("footsteps", "*.wav") if "audio" in name else ("gist", "*.csv")
    check_weights(name, min(demo(cohort).rglob(pattern)))


def test_check_weights_catches_a_name_of_another_model(demo):
    registry.WEIGHTS.register("st-gcn.ours")(lambda: "gait-tcn.gist")
    with pytest.raises(AssertionError, match="its name is not 'gait-tcn.'"):
        check_weights("st-gcn.ours", min(demo("gist").rglob("*.csv")))


def bvh_leg(side, x):
    bone = "JOINT {}{} {{ OFFSET {} {} 0 CHANNELS 3 Zrotation Xrotation Yrotation\n"
    bones = [("UpLeg", x, 0), ("Leg", 0, -40), ("Foot", 0, -40)]
    return "".join(bone.format(side, *each) for each in bones) + "End Site { OFFSET 0 0 9 } } } }\n"


BVH_USER = """
import os, sys, gaitzoo, numpy as np
from gaitzoo.core import parallel
from gaitzoo.readers import read
gaitzoo.testing.check_reader("bvh", "walk.bvh")
gaitzoo.testing.check_dataset, gaitzoo.testing.check_fusion("mean"), gaitzoo.testing.check_weights
assert "torch" not in sys.modules
parallel.WORKERS, parallel.TRIAL, parallel.WORTH_PROCESSES = 2, 0, 0
work = lambda path: (os.getpid(), read(path))
*_, (pid, walk) = parallel.in_parallel(work, ["walk.bvh"] * 4, portable=True)
assert pid != os.getpid() and walk.times.tolist() == [0, 0.04]
print(np.round(walk.select(["left_knee", "left_ankle"])).astype(int).tolist())
"""


def test_the_installed_bvh_plugin_is_read_in_worker_processes(tmp_path):
    options = ["--no-deps", "--no-build-isolation", "--target", "site"]
    installed = python("-m", "pip", "install", *options, ROOT / "plugins/gaitzoo-bvh")
    assert installed.returncode == 0, installed.stderr
    still, raised = "0 90 0" + " 0" * 18, "0 90 5 0 -90 0 0 90 0" + " 0" * 12
    Path("walk.bvh").write_text(
        "HIERARCHY\nROOT Hips { OFFSET 0 0 0 CHANNELS 3 Xposition Yposition Zposition\n"
        f"{bvh_leg('Left', 10)}{bvh_leg('Right', -10)}}}\n"
        f"MOTION\nFrames: 2\nFrame Time: 0.04\n{still}\n{raised}\n"
    )
    search = os.pathsep.join([str(tmp_path / "site"), str(ROOT)])
    done = python("-c", BVH_USER, env=os.environ | {"PYTHONPATH": search})
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == [[[10, 50, 0], [10, 10, 0]], [[10, 90, 45], [10, 50, 45]]]
