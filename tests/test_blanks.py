"""Windows that lack joints, an axis or frames, and the networks that take them."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from helpers import skeleton, without

from gaitzoo.core.errors import GaitzooError, RecordingError
from gaitzoo.inputs import SkeletonWindows
from gaitzoo.models.playback import played
from gaitzoo.models.skeleton_augment import SkeletonAugment
from gaitzoo.nets.joint_features import JointFeatures

INPUT = SkeletonWindows().updated(
    {
        "blanks": True,
        "takes_2d": True,
        "mend": True,
        "cleaning": {"shortest_stretch": 0.75},
        "bouts": {"shortest_bout": 0.8},
    }
)
ABOVE_THE_HIPS = ("head", "neck", "shoulder")


def blank_joints(values):
    return {joint for place, joint in enumerate(INPUT.joints) if not values[:, :, place].any()}


def test_a_whole_clean_walk_is_the_same_with_blanks_as_without():
    walk = skeleton()
    assert (INPUT.samples(walk).values == SkeletonWindows().samples(walk).values).all()


def test_legs_alone_leave_the_rest_blank_and_the_legs_as_they_were():
    walk = skeleton()
    legs = without(walk, *ABOVE_THE_HIPS, "foot")
    whole, samples = INPUT.samples(walk), INPUT.samples(legs)
    lacking = {"chest", "head", "left_shoulder", "right_shoulder", "left_foot", "right_foot"}
    assert blank_joints(samples.values) == lacking
    assert (whole.domain["body"], samples.domain["body"]) == ("legs and trunk", "legs alone")
    assert any("left blank: chest, head" in note for note in legs.notes)
    kept = [joint not in lacking for joint in INPUT.joints]
    assert abs(samples.values - whole.values)[:, :, kept].max() < 0.04  # "up" tilts a little


def test_a_knee_cannot_be_blank():
    with pytest.raises(RecordingError, match="knee"):
        INPUT.samples(without(skeleton(), "knee"))


def test_a_trunk_that_is_lost_for_a_while_is_blank_only_in_those_windows():
    walk = skeleton(cycles=10)
    positions = walk.positions.copy()
    shoulders = [joint.endswith("shoulder") for joint in walk.joints]
    positions[np.ix_((walk.times > 1) & (walk.times < 2), shoulders)] = np.nan
    samples = INPUT.samples(replace(walk, positions=positions))
    has_chest = samples.values[:, :, INPUT.joints.index("chest")].any((1, 2))
    assert has_chest.tolist() == (samples.times[:, 0] >= 2).tolist()
    assert np.isfinite(samples.values).all()


def test_one_cycle_fills_its_own_frames_and_no_others():
    walk = skeleton(cycles=1)
    samples = INPUT.samples(walk)
    assert (samples.quality_flag, samples.domain["length"]) == (None, "brief")
    (window,) = samples.values
    assert window.any((1, 2)).sum() == int(walk.times[-1] * INPUT.fps) + 1


def test_a_side_view_gives_the_first_two_axes_of_the_3d_walk():
    walk = skeleton()
    along = np.ptp(walk.positions[:, 0], axis=0).argmax()
    flat = INPUT.samples(replace(walk, positions=walk.positions[..., [along, 1]])).values
    assert not flat[..., 2].any()
    assert abs(flat - INPUT.samples(walk).values)[..., :2].max() < 0.05


def test_2d_poses_need_blanks():
    with pytest.raises(GaitzooError, match="needs blanks"):
        SkeletonWindows().updated({"takes_2d": True})


def test_a_joint_that_is_flung_away_for_a_frame_is_put_back():
    walk = skeleton()
    positions = walk.positions.copy()
    positions[40:42, walk.joints.index("left_knee"), 1] += 0.4
    flung = replace(walk, positions=positions)

    def change(input):
        return abs(input.samples(flung).values - input.samples(walk).values).max()

    assert change(INPUT) < 0.15 < 0.25 < change(SkeletonWindows())


def test_features_of_a_brief_window_are_those_of_its_own_frames_alone():
    torch.manual_seed(0)
    own = torch.randn(3, 12, 4, 3)
    padded = torch.nn.functional.pad(own, (0, 0, 0, 0, 5, 3))
    padded[:, :, 1] = padded[..., 2] = 0  # a joint, and the left axis
    plain, with_blanks = JointFeatures(4, 3).eval(), JointFeatures(4, 3, blanks=True).eval()
    plain.norm.running_mean += 0.5
    with_blanks.load_state_dict(plain.state_dict())

    expected = torch.nn.functional.pad(plain(own), (0, 0, 0, 0, 5, 3))
    expected[:, :, 1] = expected[..., 2::3] = 0
    assert torch.allclose(with_blanks(padded), expected, atol=1e-5)


def test_playing_at_half_speed_doubles_a_brief_window_and_keeps_the_rest_blank():
    window = torch.zeros(1, 21, 1, 1)
    window[0, 8:13, 0, 0] = torch.arange(1.0, 6)
    slower = played(window, torch.tensor([[0.5]]), 0, blanks=True).flatten()
    assert slower.tolist() == [0] * 6 + [1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5] + [0] * 6


def test_augmentation_never_fills_a_blank_and_sometimes_makes_one():
    torch.manual_seed(0)
    whole = torch.tensor(INPUT.samples(skeleton()).values[:1]).float()
    head, knee = INPUT.joints.index("head"), INPUT.joints.index("left_knee")
    windows = whole.repeat(400, 1, 1, 1)
    windows[:200, :, head] = windows[:200, ..., 2] = 0
    varied = SkeletonAugment(INPUT)(windows)
    assert not varied[:200, :, head].any() and not varied[:200, ..., 2].any()
    assert varied[:, :, knee, :2].flatten(1).any(1).all()
    lacks_left_axis = ~varied[200:, ..., 2].flatten(1).any(1)
    assert lacks_left_axis.float().mean() == pytest.approx(0.3, abs=0.08)
