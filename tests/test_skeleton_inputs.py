from dataclasses import replace

import numpy as np
import pytest
from helpers import skeleton
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from gaitzoo.core.errors import NothingToScore
from gaitzoo.data.datasets.gist import gist_skeleton
from gaitzoo.gait import features as gait_features
from gaitzoo.inputs import CycleFeatures, SkeletonWindows, Templates
from gaitzoo.recordings import Notes
from gaitzoo.recordings.joints import opposites

WALK = skeleton("steppage")
WINDOWS = SkeletonWindows()


def changed(positions=WALK.positions, times=None):
    times = np.arange(len(positions)) / 30 if times is None else times
    return replace(WALK, positions=positions, times=times, notes=Notes())


def values(recording, input=WINDOWS):
    return input.samples(recording).values.astype(float)


@given(
    angles=st.lists(st.floats(-180, 180), min_size=3, max_size=3),
    shift=st.floats(-20, 20),
    scale=st.sampled_from([0.6, 1, 100, 1000]),
    handedness=st.sampled_from([1, -1]),
)
def test_units_axes_place_direction_and_size_do_not_matter(angles, shift, scale, handedness):
    turn = Rotation.from_euler("xyz", angles, degrees=True).as_matrix() * [1, 1, handedness]
    moved = changed((WALK.positions @ turn + shift) * scale)
    for input in (WINDOWS, CycleFeatures()):
        assert values(moved, input) == pytest.approx(values(WALK, input), abs=5e-3)


def test_windows_are_in_leg_lengths_along_forward_up_and_left():
    pose = dict(zip(WINDOWS.joints, values(skeleton()).mean((0, 1)), strict=True))
    assert pose["left_hip"] == pytest.approx([0, 0, 0.1], abs=0.01)
    assert pose["left_ankle"][1] == pytest.approx(-0.92, abs=0.04)
    assert pose["left_foot"][0] > pose["left_ankle"][0]


@pytest.mark.parametrize("input", [WINDOWS, CycleFeatures()], ids=lambda input: input.kind)
def test_mirroring_samples_equals_sampling_the_mirrored_walk(input):
    mirrored = changed(WALK.positions[:, opposites(WALK.joints)] * [1, 1, -1])
    assert values(mirrored, input) == pytest.approx(input.mirror(values(WALK, input)), abs=5e-3)


def test_another_or_a_variable_frame_rate_is_resampled():
    fast = skeleton("steppage", fps=120)
    kept = np.r_[0, np.flatnonzero(np.random.default_rng(0).random(len(fast.times)) < 0.5)[1:]]
    assert values(changed(fast.positions[kept], fast.times[kept]))[0] == pytest.approx(
        values(WALK)[0], abs=0.02
    )


@pytest.mark.parametrize(
    ("fault", "note"),
    [(0, "zeros"), (np.nan, "NaN"), (np.inf, "garbage"), (3e38, "garbage"), (-40, "garbage")],
)
def test_a_broken_joint_is_missing_and_filled(fault, note):
    positions = WALK.positions.copy()
    positions[40:42, WALK.joints.index("left_knee")] = fault
    positions[70] = fault
    broken = changed(positions)
    assert values(broken) == pytest.approx(values(WALK), abs=0.04)
    assert sum(times for text, times in broken.notes.items() if note in text) == 3


def test_a_long_gap_divides_the_recording():
    twice = changed(np.concatenate([WALK.positions] * 2), np.r_[WALK.times, WALK.times + 20])
    assert values(twice) == pytest.approx(np.concatenate([values(WALK)] * 2), abs=2e-3)
    assert twice.notes["gaps too long to fill"] == 1


@pytest.mark.parametrize("frame", [0, 30])
@pytest.mark.parametrize("stamp", [9999, np.inf, np.nan])
def test_one_wild_timestamp_loses_one_frame(frame, stamp):
    times, others = WALK.times.copy(), np.arange(len(WALK.times)) != frame
    times[frame] = stamp
    without = changed(WALK.positions[others], times[others])
    assert np.array_equal(values(changed(times=times)), values(without))


def test_the_gist_clock_wraps():
    table = WALK.positions.reshape(-1, 75)
    found = gist_skeleton(np.column_stack([(WALK.times + 58) % 60, table]))
    assert found.times == pytest.approx(WALK.times + 58)


@pytest.mark.parametrize(("frames", "windows"), [(45, 1), (79, 1), (81, 2)])
def test_a_clip_shorter_than_or_exactly_the_window(frames, windows):
    assert len(values(changed(WALK.positions[:frames]))) == windows


def test_a_turn_is_left_out():
    long = skeleton(cycles=14)
    about_face = Rotation.from_euler(
        "y", np.interp(long.times, [7, 8], [0, 180])[:, None], degrees=True
    )
    centred = long.positions - long.positions[:, :1] + 0.001
    turning = changed(np.einsum("tij,tkj->tki", about_face.as_matrix(), centred))
    sideways = np.ptp(values(turning)[:, :, WINDOWS.joints.index("left_hip"), 2], axis=1)
    assert len(sideways) > 12
    assert sideways.max() < 0.05


def test_what_is_no_walk_gets_a_reason():
    rng = np.random.default_rng(0)
    still = WALK.positions[[9] * 120] + rng.normal(0, 0.005, (120, 25, 3))
    hopping = WALK.positions.copy()
    hopping[:, 16:20] = hopping[:, 12:16] * [1, 1, -1] + rng.normal(0, 0.001, (len(hopping), 4, 3))
    hopping[:, 18, 0] += 0.1 * np.sin(WALK.times * 5)
    for positions, reason in (
        (still, "standing"),
        (rng.normal(size=still.shape), "noise"),
        (hopping, "not walk"),
    ):
        assert reason in WINDOWS.samples(changed(positions)).quality_flag
    for positions, reason in (
        (WALK.positions[:20], "too short"),
        (WALK.positions[[9] * 90], "frozen"),
    ):
        with pytest.raises(NothingToScore, match=reason):
            values(changed(positions))


def test_a_frozen_leg_or_heavy_noise_is_not_taken_for_a_gait():
    frozen = WALK.positions.copy()
    frozen[:, 13:16] = frozen[:, :1] + (frozen[9, 13:16] - frozen[9, 0])
    assert "one leg never moves" in WINDOWS.samples(changed(frozen)).quality_flag
    noisy = WALK.positions + np.random.default_rng(0).normal(0, 0.1, frozen.shape)
    assert WINDOWS.samples(changed(noisy)).quality_flag.startswith("noise")


def test_cycle_features_know_the_simulators_truth():
    cycles = values(skeleton(cycles=5), CycleFeatures(cutoff=6, phases=40))
    feature = dict(zip(gait_features.FEATURES, cycles.mean(0), strict=True))
    assert 2 * feature["step_seconds"].mean() == pytest.approx(
        len(skeleton(cycles=5).times) / 150, abs=0.03
    )
    assert np.degrees(feature["left_knee_angle"].max()) == pytest.approx(60, abs=6)
    assert gait_features.triangle_area(*np.array([[0, 0, 0], [3, 0, 0], [0, 4, 0.0]])) == 6


def test_skeletons_are_drawn_as_silhouettes_and_as_sticks():
    solid, sticks = (
        values(WALK, Templates(template="gei", drawing=d)) for d in ("silhouette", "sticks")
    )
    assert solid[0, 60:90, 112].min() > 240  # the trunk is always there
    assert 0.1 < sticks.mean() / solid.mean() < 0.6
