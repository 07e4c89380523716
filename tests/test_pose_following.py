"""From everyone in a video to one walker, on the simulator's joints."""

import numpy as np
import pytest
from helpers import skeleton

from gaitzoo.core.errors import NothingToScore
from gaitzoo.demo.walker import JOINTS
from gaitzoo.gait.alternation import alternate_legs
from gaitzoo.recordings import Pictures, Skeleton
from gaitzoo.recordings.joints import both, opposites
from gaitzoo.vision.poses import Pose, PoseEstimator, find_poses, follow

FPS, WIDTH, HEIGHT, PIXELS_A_METRE = 30, 900, 300, 100
LEGS = [JOINTS.index(joint) for joint in both("knee", "ankle", "foot")]
LEFT_ANKLE, RIGHT_ANKLE = LEGS[2:4]
CONFIDENCE = np.array([0.9 if joint.startswith("left") else 0.6 for joint in JOINTS])


class Scripted(PoseEstimator):
    """Gives the poses (T, J, 2) of several people, each from a first frame, and answers late."""

    joints, identity = JOINTS, "scripted:0"

    def __init__(self, people):
        self.people = people

    def estimate(self, frames, masks=False):
        for frame, _ in enumerate(list(frames)):
            poses = [own[frame - at] for at, own in self.people if 0 <= frame - at < len(own)]
            yield [Pose(pose, CONFIDENCE) for pose in poses if np.isfinite(pose).any()]


def seen(*people):
    frames = max(first + len(poses) for first, poses in people)
    blank = np.zeros((HEIGHT, WIDTH, 3), np.uint8)
    video = Pictures(lambda: ((5 + frame / FPS, blank) for frame in range(frames)))
    return find_poses(video, Scripted(people))


def filmed(start=100, leftward=False, **options):
    metres = skeleton(**options).positions[..., :2]
    metres = metres - [metres[0, 0, 0], 0]
    return metres * [-PIXELS_A_METRE if leftward else PIXELS_A_METRE, -PIXELS_A_METRE] + [
        start,
        250,
    ]


def standing(x, frames, jitter=1.0):
    pose = filmed(x, seed=3)[0]
    return pose + np.random.default_rng(0).normal(0, jitter, (frames, *pose.shape))


def exchanged(poses, frames):
    poses = poses.copy()
    poses[np.ix_(frames, LEGS)] = poses[np.ix_(frames, np.array(opposites(JOINTS))[LEGS])]
    return poses


def test_passes_there_and_back_are_one_walker_timed_from_the_first_frame():
    there, back = filmed(), filmed(800, leftward=True)
    walker = follow(seen((0, standing(700, 4)), (45, there), (200, back)))
    frames = np.r_[45 : 45 + len(there), 200 : 200 + len(back)]
    assert walker.times == pytest.approx(frames / FPS)
    assert walker.positions == pytest.approx(np.concatenate([there, back]), abs=1e-3)


def test_nobody_and_a_flicker_are_an_empty_scene():
    for poses in np.full((30, len(JOINTS), 2), np.nan), standing(400, 5):
        with pytest.raises(NothingToScore, match="nobody was found"):
            follow(seen((10, poses)))


def test_joints_outside_the_picture_and_legs_at_its_edge_are_missing():
    poses = filmed(start=-10)
    walker = follow(seen((0, poses)))
    poses = poses[np.round(walker.times * FPS).astype(int)]
    missing = np.isnan(walker.positions[..., 0])
    assert missing[poses[..., 0] < 0].all()
    assert missing[poses[:, 0, 0] < 8][:, LEGS].all()
    assert not missing[poses[:, 0, 0] > 70].any()
    assert np.array_equal(walker.confidence == 0, missing)


def test_two_walkers_are_declined_until_one_is_chosen():
    patient, helper = filmed(100, gait="parkinsonian"), filmed(170, seed=1)
    sightings = seen((0, patient), (0, helper))
    with pytest.raises(NothingToScore, match="two people walk: id 1 .* id 2 .*--person"):
        follow(sightings)
    assert follow(sightings, "2").positions == pytest.approx(helper, abs=1e-3)


@pytest.mark.parametrize("pan", [0, 1.5])
def test_a_bystander_is_ignored_even_if_the_camera_pans(pan):
    poses = filmed(300)
    shift = np.arange(len(poses))[:, None, None] * [pan, 0]
    walker = follow(seen((0, poses - shift), (0, standing(860, len(poses), jitter=1.3) - shift)))
    assert walker.positions == pytest.approx(poses - shift, abs=1e-3)


def test_a_walker_who_passes_behind_a_bystander_keeps_their_own_id():
    poses = filmed(cycles=4.5)
    bystander = standing(400, len(poses))
    # The estimator's pose of the bystander is drawn toward the walker before the two part.
    ahead = poses[:, 0, 0] - 400
    hidden = abs(ahead) < 45
    bystander[hidden & (ahead > 10)] = poses[hidden & (ahead > 10)]
    poses[hidden] = np.nan
    walker = follow(seen((0, poses), (0, bystander)))
    frames = np.round(walker.times * FPS).astype(int)
    assert walker.positions[~hidden[frames]] == pytest.approx(poses[~hidden], abs=1e-3)


def test_mended_legs_take_their_confidence_with_them():
    poses = filmed()
    apart = abs(poses[:, LEFT_ANKLE, 0] - poses[:, RIGHT_ANKLE, 0])
    frame = 20 + apart[20:60].argmax()
    walker = follow(seen((0, exchanged(poses, [frame]))))
    assert walker.positions == pytest.approx(poses, abs=1e-3)
    assert walker.confidence[frame - 1 : frame + 2, LEFT_ANKLE] == pytest.approx([0.9, 0.6, 0.9])


def test_legs_step_in_turn_although_the_one_in_front_is_nearly_always_called_right():
    poses = filmed(cycles=4.2)
    ahead = poses[:, LEFT_ANKLE, 0] - poses[:, RIGHT_ANKLE, 0]
    wrong = 35 + np.flatnonzero(ahead[35:] > 0)
    walker = follow(seen((0, exchanged(poses, wrong))))
    clear = abs(ahead) > 15
    assert walker.positions[clear] == pytest.approx(poses[clear], abs=1e-3)
    assert any("left and right may be exchanged" in note for note in walker.notes)


def test_slow_steps_whose_labels_flicker_are_put_in_turn():
    poses = filmed(fps=3 * FPS)
    ahead = poses[:, LEFT_ANKLE, 0] - poses[:, RIGHT_ANKLE, 0]
    flickers = np.flatnonzero((ahead > 0) & (np.arange(len(poses)) % 5 < 3))
    slow = Skeleton(exchanged(poses, flickers), JOINTS, np.arange(len(poses)) / FPS)
    clear = abs(ahead) > 15
    assert np.array_equal(alternate_legs(slow).positions[clear], poses[clear])


@pytest.mark.parametrize("gait", ["normal", "hemiplegic", "parkinsonian", "step-to", "pivot"])
def test_true_labels_are_left_alone(gait):
    if gait == "step-to":  # the left foot is only ever drawn up to the right one
        poses = filmed(cycles=4)
        poses = exchanged(poses, np.flatnonzero(poses[:, LEFT_ANKLE, 0] > poses[:, RIGHT_ANKLE, 0]))
        poses = poses.repeat(2, axis=0)
    elif gait == "pivot":  # in no time, so that the same leg is on the right twice running
        poses = filmed(cycles=3)
        passing = np.flatnonzero(np.diff(poses[:, LEFT_ANKLE, 0] > poses[:, RIGHT_ANKLE, 0]))
        poses = poses[: passing[-1]]
        poses = np.concatenate([poses, poses[passing[-3] :] * [-1, 1] + [1000, 0]])
    else:
        poses = filmed(gait=gait)
    walk = Skeleton(poses, JOINTS, np.arange(len(poses)) / FPS)
    assert np.array_equal(alternate_legs(walk).positions, poses)
