"""Templates of a walk from the side and from the front."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from helpers import masks, skeleton

import gaitzoo
from gaitzoo.core.errors import GaitzooError, NothingToScore, RecordingError
from gaitzoo.inputs import Templates, parse_input
from gaitzoo.models.picture_augment import augment_pictures
from gaitzoo.recordings import EnergyImages, Sound

SIZE = 64
SIDE = Templates(size=SIZE, template="gei")
BOTH = Templates(size=SIZE, template="gei", views=["side", "front"])
SHOULDER_ROWS = slice(12, 24)


def halves(samples):
    return np.split(samples.values[..., 0].astype(float), 2, axis=2)


def with_left_arm_out(walk):
    """The wrist and elbow level with the shoulder, in line with both shoulders."""
    left, right = walk.select(["left_shoulder", "right_shoulder"]).transpose(1, 0, 2)
    positions = walk.positions.copy()
    for joint, reach in (("left_elbow", 0.8), ("left_wrist", 1.5)):
        positions[:, walk.joints.index(joint)] = left + reach * (left - right)
    return replace(walk, positions=positions)


def in_a_mirror(walk):
    swapped = {"left": "right", "right": "left"}
    joints = ["_".join(swapped.get(w, w) for w in joint.split("_")) for joint in walk.joints]
    return replace(walk, positions=walk.positions * [1, 1, -1], joints=joints)


def test_a_skeleton_is_drawn_as_cameras_at_its_side_and_front_would_see_it():
    side, front = halves(BOTH.samples(skeleton()))
    assert np.array_equal(side, SIDE.samples(skeleton()).values[..., 0])
    filmed_side, filmed_front = (
        SIDE.samples(gaitzoo.read(masks(view=view))).values[0, ..., 0] for view in (90, 0)
    )
    assert np.abs(front[0] - filmed_front).mean() < np.abs(front[0] - filmed_side).mean() / 2


def test_the_walkers_left_is_on_the_right_of_the_front_view():
    _, front = halves(BOTH.samples(with_left_arm_out(skeleton())))
    columns = np.flatnonzero(front[0, SHOULDER_ROWS].max(0) > 127)
    head = front[0, :5].sum(0).argmax()
    assert columns.max() - head > 2 * (head - columns.min())


@pytest.mark.parametrize("as_batch", [np.asarray, torch.from_numpy])
def test_the_mirror_of_a_sample_is_the_sample_of_the_mirrored_walker(as_batch):
    walk = with_left_arm_out(skeleton("hemiplegic"))
    own = BOTH.samples(walk).values
    expected = BOTH.samples(in_a_mirror(walk)).values.astype(float)
    error = np.abs(np.asarray(BOTH.mirror(as_batch(own))) - expected).mean()
    assert error < np.abs(own - expected).mean() / 5


def test_each_filmed_cycle_gets_the_whole_front_view():
    filmed_side, filmed_front = masks(cycles=3.3), masks(view=0)
    samples = BOTH.samples(gaitzoo.read(filmed_side), gaitzoo.read(filmed_front))
    side, front = halves(samples)
    assert len(side) > 1
    assert np.array_equal(side, SIDE.samples(gaitzoo.read(filmed_side)).values[..., 0])
    assert (front == SIDE.samples(gaitzoo.read(filmed_front)).values[..., 0]).all()
    assert samples.quality_flag is None
    assert samples.domain == {"silhouettes": "filmed", "view": "side", "front_view": "front"}


def test_ready_energy_images_of_the_front_are_averaged():
    def images(*levels):
        return EnergyImages([np.full((SIZE, SIZE), level, np.uint8) for level in levels])

    side, front = halves(BOTH.samples(images(10, 20), images(100, 110, 150)))
    assert side[:, 0, 0].tolist() == [10, 20]
    assert (front == 120).all()


def test_a_fault_of_the_front_view_is_named_as_its_own():
    front = masks(view=0)
    with pytest.raises(NothingToScore, match="^the front view: too short"):
        BOTH.samples(gaitzoo.read(masks()), gaitzoo.read(front[:3]))
    still = BOTH.samples(gaitzoo.read(masks()), gaitzoo.read(front[[0] * 40]))
    assert still.quality_flag.startswith("the front view: standing still")


def test_what_has_no_front_view_is_refused():
    walk = skeleton()
    with pytest.raises(RecordingError, match="these poses are 2D"):
        BOTH.samples(replace(walk, positions=walk.positions[..., :2]))
    with pytest.raises(RecordingError, match="this is one view"):
        BOTH.samples(gaitzoo.read(masks()))
    with pytest.raises(RecordingError, match="not sound"):
        BOTH.samples(Sound(np.zeros(8000), 8000))


@pytest.mark.parametrize("views", [[], ["front"], ["front", "side"], ["side", "side"]])
def test_other_views_are_refused(views):
    with pytest.raises(GaitzooError, match=r"\[side\] or \[side, front\]"):
        parse_input({"kind": "templates", "views": views})


def test_augmentation_keeps_each_view_in_its_own_square():
    pictures = torch.zeros(50, SIZE, 2 * SIZE, 3)
    pictures[:, :, :SIZE] = 255
    side, front = augment_pictures(pictures).split(SIZE, dim=2)
    assert side.mean() > 200
    assert not front.any()
