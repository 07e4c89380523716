"""What the shipped weights say of walks that are hard to answer honestly."""

import json
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, masks, skeleton

import gaitzoo
from gaitzoo.data.reading import as_recording
from gaitzoo.inputs import Templates
from gaitzoo.readers import Reading, read
from gaitzoo.recordings import Pictures
from gaitzoo.recordings.joints import LAYOUTS

SIDE_JOINTS = [joint for joint in LAYOUTS["coco-17"] if joint in LAYOUTS["kinect-v2"]]


@pytest.fixture(scope="module")
def model():
    return gaitzoo.load("gait-tcn.gist")


def side_view_table(walk, size=(1, 1), clock=False):
    """Pixels of a 1920 x 1080 picture, divided by `size`."""
    points = walk.select(SIDE_JOINTS)[..., :2] * [300, -300] + [200, 800]
    header = [f"{joint}_{axis}" for joint in SIDE_JOINTS for axis in "xy"]
    table = (points / size).reshape(len(points), -1)
    if clock:
        header, table = ["time", *header], np.column_stack([walk.times, table])
    np.savetxt("walk.csv", table, "%.5f", ",", header=",".join(header), comments="")
    return "walk.csv"


def joined(*walks):
    parts = [walks[0].positions]
    for walk in walks[1:]:
        parts.append(walk.positions - walk.positions[0, 0] + parts[-1][-1, 0])
    positions = np.concatenate(parts)
    return replace(walks[0], positions=positions, times=np.arange(len(positions)) / 30)


def test_a_walk_that_changes_is_never_called_normal_and_says_when(model):
    normal = skeleton(cycles=8)
    mostly_ill = model.predict(joined(normal, skeleton("steppage", cycles=16)))
    assert mostly_ill.label == "steppage"
    assert [part.label for part in mostly_ill.parts] == ["normal", "steppage"]
    assert mostly_ill.parts[1].start == pytest.approx(normal.times[-1], abs=1.5)
    assert json.loads(json.dumps(mostly_ill.as_dict()))["parts"][0]["start"] == 0
    assert "steppage from" in str(mostly_ill)

    mostly_well = model.predict(joined(skeleton(cycles=20), skeleton("steppage", cycles=5)))
    assert mostly_well.label is None
    assert "normal from 0.0" in mostly_well.reason
    assert "steppage from" in mostly_well.reason


@pytest.mark.parametrize("fps", [15, 60, 120])
def test_an_answer_that_hangs_on_the_frame_rate_asks_for_it(model, fps):
    positions = skeleton(fps=fps, cycles=5).positions
    guessed = model.predict(positions, layout="kinect-v2")
    assert guessed.label is None
    assert "--fps" in guessed.reason
    assert model.predict(positions, layout="kinect-v2", fps=fps).label == "normal"


def test_a_walk_that_is_plausible_only_near_the_guess_is_answered(model):
    assert model.predict(skeleton().positions, layout="kinect-v2").label == "normal"


def test_coordinates_from_0_to_1_are_answered_only_at_an_aspect_that_fits():
    model = gaitzoo.load("gait-tcn.gist-2d")
    in_pixels = model.predict(side_view_table(skeleton(), clock=True))
    wide = model.predict(side_view_table(skeleton(), (1920, 1080), clock=True))
    assert wide.label == in_pixels.label == "normal"
    square = side_view_table(skeleton(), (1920, 1920), clock=True)
    assert "--aspect" in model.predict(square).reason
    assert model.predict(square, aspect="1:1").probabilities == pytest.approx(
        in_pixels.probabilities, abs=1e-3
    )


def test_a_model_that_never_saw_a_brief_walk_declines_one():
    model = gaitzoo.load("gait-tcn.koa-pd-nm")
    walk = skeleton(cycles=1.3)
    assert (
        "record more strides"
        in model.predict(replace(walk, positions=walk.positions[..., :2])).reason
    )


@pytest.mark.parametrize("gait", ["normal", "hemiplegic"])
def test_weights_trained_on_drawn_silhouettes_decline_filmed_ones(gait):
    said = gaitzoo.load("icbam-facn.gist").predict(masks(gait))
    assert said.label is None
    assert "filmed silhouettes" in said.reason
    assert "gait-tcn.gist-2d" in said.reason


def test_a_model_trained_from_the_side_declines_the_front(silhouette_run):
    model = silhouette_run.load()
    assert "film the walk from the side" in model.predict(masks(view=0)).reason
    assert "domain" not in (model.predict(masks()).reason or "")


@pytest.mark.parametrize("name", ["gait-tcn.gist", "fp-gcn.gist", "icbam-facn.gist"])
def test_a_gait_that_the_model_never_saw_is_not_called_normal(name):
    model = gaitzoo.load(name)
    ill = model.predict([skeleton("hemiplegic", seed) for seed in range(10)])
    well = model.predict([skeleton("normal", seed) for seed in range(10)])
    assert [said.label for said in ill].count("normal") == 0
    assert [said.label for said in well].count("normal") >= 6


@pytest.mark.parametrize("name", ["gait-tcn.gist", "fp-gcn.gist"])
def test_other_labs_healthy_people_are_answered_and_seldom_called_ill(real, name):
    model = gaitzoo.load(name)
    captured = Counter(said.label for said in model.predict(sorted(real.glob("cmu-walks/*_*.csv"))))
    assert captured["normal"] >= 0.8 * 69
    assert captured["normal"] + captured[None] >= 0.93 * 69
    paths = sorted(real.glob("kinect-v1-healthy/*/*.txt"))
    format = ROOT / "docs/formats/joint-a-row.yaml"
    followed = Counter(said.label for said in model.predict(paths, format=format))
    assert followed["normal"] >= 10
    assert followed["normal"] + followed[None] >= 0.95 * 82


@pytest.mark.parametrize("name", ["icbam-facn.gist", "gaf-adaboost-skeleton.gist"])
def test_a_model_that_hangs_on_its_tracker_declines_another(real, name):
    paths = sorted(real.glob("kinect-v1-healthy/*/*.txt"))[:10]
    said = gaitzoo.load(name).predict(paths, format=ROOT / "docs/formats/joint-a-row.yaml")
    assert [each.label for each in said] == [None] * 10
    assert any("a tracker of 20 joints" in each.reason for each in said)


def test_real_patients_are_seldom_called_normal_nor_their_controls_ill(real):
    paths = sorted(real.glob("koa-pd-nm/openpose/*.csv"))
    said = gaitzoo.load("gait-tcn.gist-2d").predict(paths)
    controls, patients = (
        Counter(each.label for each in said if ("_NM_" in Path(each.input).name) == healthy)
        for healthy in (True, False)
    )
    assert controls["normal"]  # it declines most of a pose estimator's walks, as its card says
    assert controls["normal"] + controls[None] >= 0.95 * 40
    assert patients["normal"] <= 0.05 * 89


def test_real_silhouettes_are_told_to_be_from_the_side_or_the_front(real):
    def view(path):
        recording = read(path)
        assert isinstance(recording, Pictures)
        return Templates(size=64).samples(recording).domain["view"]

    assert set(map(view, real.glob("casia-a/*/00_3"))) == {"side"}
    assert set(map(view, real.glob("casia-a/*/90_3"))) == {"front"}


def test_passes_in_opposite_directions_get_templates_of_their_own():
    there = masks(cycles=3)
    there_and_back = np.concatenate([there, 0 * there[:10], there[:, :, ::-1]])
    input = Templates(size=32, template="gei", span="walk")
    first, second = input.samples(as_recording(there_and_back, Reading())).values.astype(float)
    assert abs(first - second[:, ::-1]).mean() < abs(first - second).mean() / 2
