from dataclasses import replace

import numpy as np
import pytest
from helpers import skeleton
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from gaitzoo.gait.stretches import ANKLES, FRAME_JOINTS
from gaitzoo.inputs import CycleFeatures, SkeletonWindows, Templates
from gaitzoo.recordings import Notes

WALK = skeleton(cycles=6)
AT = WALK.joints.index
INPUTS = [SkeletonWindows(), CycleFeatures(), Templates(size=32)]


def recorded(positions, seed=0):
    jitter = np.random.default_rng(seed).normal(0, 0.005, positions.shape)
    times = np.arange(len(positions)) / 30
    return replace(WALK, positions=positions + jitter + 2, times=times, notes=Notes())


def one_after_another(*parts):
    """Each part starts where the pelvis was left."""
    joined = [parts[0]]
    for part in parts[1:]:
        joined.append(part - part[0, 0] + joined[-1][-1, 0])
    return np.concatenate(joined)


def standing(seconds):
    return np.repeat(WALK.positions.mean(0, keepdims=True), round(30 * seconds), axis=0)


def spans(positions):
    bouts, flag = SkeletonWindows().find_bouts(recorded(positions), (), 15)
    assert flag is None
    return np.array([(bout.start, bout.start + bout.seconds) for bout in bouts])


@pytest.mark.parametrize("gait", ["antalgic", "parkinsonian"])
def test_short_strides_in_a_long_walk_are_kept(gait):
    walk = one_after_another(WALK.positions, skeleton(gait, cycles=12).positions)
    windows = SkeletonWindows(joints=FRAME_JOINTS).samples(recorded(walk)).values
    strides = np.ptp(np.diff(windows[:, :, ANKLES, 0].astype(float)), axis=(1, 2))
    assert np.mean(strides < 0.8 * strides[0]) > 0.55


def test_standing_is_left_out_with_the_step_out_of_it_and_into_it():
    walk = one_after_another(standing(2), WALK.positions, standing(3))
    ((start, end),) = spans(walk)
    assert 2 <= start < 2.7
    assert len(walk) / 30 - 3.7 < end <= len(walk) / 30 - 3


def test_only_a_turn_and_the_steps_beside_it_are_left_out():
    long = skeleton(cycles=14)
    angles = np.interp(long.times, [7, 8], [0, 180])[:, None]
    turn = Rotation.from_euler("y", angles, degrees=True).as_matrix()
    before, after = spans(np.einsum("tij,tkj->tki", turn, long.positions - long.positions[:, :1]))
    assert before == pytest.approx([0, 6.4], abs=0.6)
    assert after == pytest.approx([8.6, long.times[-1]], abs=0.6)


def legs_guessed(seed):
    """A tracker that cannot see the legs lets them wander."""
    positions = standing(8)
    wander = np.random.default_rng(seed).normal(size=(len(positions), 2, 3))
    wander = gaussian_filter1d(wander, 6, axis=0) * [0.8, 0.2, 0.3]
    for side, path in zip(("left", "right"), wander.transpose(1, 0, 2), strict=True):
        for part, share in (("knee", 0.5), ("ankle", 1), ("foot", 1)):
            positions[:, AT(f"{side}_{part}")] += share * path
    return positions


def legs_in_turn(knee, ankle):
    """Standing, with each leg in turn moved by these offsets."""
    positions = standing(6)
    wave = np.sin(np.arange(len(positions)) / 30 * 5)
    for side, lift in (("left", wave.clip(0)), ("right", (-wave).clip(0))):
        for part, offset in (("knee", knee), ("ankle", ankle), ("foot", ankle)):
            positions[:, AT(f"{side}_{part}")] += lift[:, None] * offset
    return positions


def sitting():
    positions = legs_in_turn(knee=[0, 0, 0], ankle=[0.25, 0.1, 0])
    legs = [k for k, joint in enumerate(WALK.joints) if joint.endswith(("knee", "ankle", "foot"))]
    positions[:, legs] += [0.4, 0.42, 0]
    return positions


@pytest.mark.parametrize("input", INPUTS, ids=lambda input: input.kind)
@pytest.mark.parametrize(
    "positions",
    [
        *map(legs_guessed, range(4)),
        legs_in_turn(knee=[0.35, 0.25, 0], ankle=[0.2, 0.25, 0]),  # marching
        legs_in_turn(knee=[0.25, 0.1, 0], ankle=[0.55, 0.25, 0]),  # kicking
        sitting(),
    ],
    ids=[*"0123", "marching", "kicking", "sitting"],
)
def test_legs_that_move_without_walking_are_recognised(input, positions):
    assert input.samples(recorded(positions)).quality_flag.startswith("not walking")


@pytest.mark.parametrize("gait", ["normal", "antalgic", "steppage", "parkinsonian", "hemiplegic"])
@pytest.mark.parametrize("treadmill", [False, True])
def test_walking_backwards_is_told_from_walking_forwards(gait, treadmill):
    positions = skeleton(gait, cycles=4).positions
    if treadmill:
        positions = positions - positions[:, :1] * [1, 0, 0]
    forwards, backwards = (SkeletonWindows().samples(recorded(positions[::k])) for k in (1, -1))
    assert forwards.quality_flag is None
    assert forwards.domain["travel"] == ("in place" if treadmill else "past the sensor")
    assert backwards.quality_flag.startswith("walking backwards")


@pytest.mark.parametrize(("degrees", "frontal"), [(0, True), (40, True), (80, False), (90, False)])
def test_2d_poses_from_the_front_are_said_to_be(degrees, frontal):
    positions = skeleton().positions
    positions = positions - positions.mean((0, 1))
    turn = Rotation.from_euler("y", 90 - degrees, degrees=True).as_matrix()
    across, up, depth = (positions @ turn).transpose(2, 0, 1)
    pixels = np.stack([across, -up], axis=-1) / (4 + depth[..., None]) * 1000 + 500
    flag = SkeletonWindows(dimensions=2).samples(recorded(pixels)).quality_flag
    assert flag.startswith("filmed from the front") if frontal else flag is None


@pytest.mark.parametrize("followed, travel", [(0, "past the sensor"), (0.35, "in place")])
def test_a_camera_that_pans_part_of_the_way_counts_as_following(followed, travel):
    side_view = WALK.positions[..., :2] - followed * WALK.positions[:, :1, :1] * [1, 0]
    assert SkeletonWindows(dimensions=2).samples(recorded(side_view)).domain["travel"] == travel
