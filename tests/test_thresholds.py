"""Thresholds are an input's settings, and cleaning keeps what a measure in metres needs."""

import json
from dataclasses import replace

import numpy as np
import pytest
from helpers import ROOT, masks, skeleton

import gaitzoo
from gaitzoo.core.errors import GaitzooError, NothingToScore
from gaitzoo.gait.cycles import Step, pair_steps
from gaitzoo.inference.bundle import read_config, read_tensors, write_bundle
from gaitzoo.inputs import LogMel, SkeletonWindows, Templates, parse_input
from gaitzoo.readers import Reading
from gaitzoo.readers.arrays import from_array
from gaitzoo.recordings import Notes, Sound

WALK = skeleton(cycles=4)


def test_a_bundles_own_threshold_decides_its_answer(tmp_path):
    shipped = ROOT / "gaitzoo/weights/gait-tcn.gist"
    assert "standing" not in (gaitzoo.load(shipped).predict(WALK).reason or "")
    config = read_config(shipped)
    strict = config.preprocessing | {"quality": {"least_swing": 2.0}}
    tensors = read_tensors(shipped, config)
    write_bundle(tmp_path / "strict", config.model_copy(update={"preprocessing": strict}), tensors)
    assert gaitzoo.load(tmp_path / "strict").predict(WALK).reason.startswith("standing still")


def test_each_group_of_thresholds_is_obeyed():
    with pytest.raises(NothingToScore, match="under 60.0 s of unbroken"):
        SkeletonWindows(cleaning={"shortest_stretch": 60}).samples(WALK)
    assert "under 60.0 s" in SkeletonWindows(bouts={"shortest_bout": 60}).samples(WALK).quality_flag
    guessed = replace(WALK, guessed_fps=30)
    assert list(SkeletonWindows(guesses={"rates": [28]}).second_guesses(guessed).others) == [
        "at 28 Hz"
    ]
    filmed = from_array(masks(), Reading())
    strict = Templates(size=32, checks={"least_movement": 5})
    assert strict.samples(filmed).quality_flag.startswith("standing still")
    assert not Templates(size=32, rhythm={"least_rhythm": 2}).stepping(filmed).cycles
    with pytest.raises(NothingToScore, match="under 2.0 s of sound"):
        LogMel(checks={"shortest_sound": 2}).sound(Sound(np.ones(8000), 8000))


def test_nested_changes_are_merged_and_missing_groups_get_their_defaults():
    changed = SkeletonWindows(quality={"most_speed": 3}).updated({"quality": {"least_swing": 0.1}})
    assert (changed.quality.most_speed, changed.quality.least_swing) == (3, 0.1)
    assert parse_input(json.loads(changed.model_dump_json())) == changed
    assert parse_input({"kind": "skeleton"}).quality.least_swing == 0.05
    with pytest.raises(GaitzooError, match="least_swing"):
        changed.updated({"quality": {"least_swng": 0.1}})


def test_bouts_keep_the_files_units_and_the_walkers_path():
    positions = 1000 * WALK.positions + [500, 0, 3000]
    whole = replace(WALK, positions=positions, notes=Notes())
    gappy = replace(whole, positions=positions.copy())
    gappy.positions[30:33, WALK.joints.index("left_knee")] = np.nan
    (bout,), _ = SkeletonWindows().find_bouts(gappy, ["head"], 30)
    truth = whole.select(bout.joints)
    assert np.abs(bout.positions - truth[: len(bout)]).max() < 40  # millimetres
    hip, knee, ankle = whole.select(["left_hip", "left_knee", "left_ankle"])[0]
    leg = np.linalg.norm(hip - knee) + np.linalg.norm(knee - ankle)
    assert bout.leg_length == pytest.approx(leg, rel=0.02)
    assert np.linalg.norm(bout.path[-1] - bout.path[0]) > 3000


def test_two_steps_of_one_leg_are_no_cycle():
    steps = [Step(0, 1, True), Step(1, 2, False), Step(2.1, 3, False), Step(3, 4, True)]
    assert [cycle.span for cycle in pair_steps(steps)] == [(0, 2), (2.1, 4)]
