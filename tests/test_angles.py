"""Joint angles, against bodies that are built from known angles."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from gaitzoo.demo import walker
from gaitzoo.gait.analysis import CLEANING, FPS
from gaitzoo.gait.angles import OPTIONAL_JOINTS, joint_angles
from gaitzoo.gait.cleaning import clean_stretches
from gaitzoo.gait.heading import orient
from gaitzoo.recordings import Skeleton

TIMES = np.arange(5 * FPS) / FPS
PHASE = TIMES[:, None] / 1.25 + [0, 0.5]  # (frames, sides)
HIP, KNEE, ANKLE = (
    walker._curve(tenths, PHASE.ravel()).reshape(PHASE.shape)
    for tenths in (walker.THIGH, walker.KNEE, walker.ANKLE)
)
ARM = -20 * np.cos(2 * np.pi * PHASE)
LEGS = ("hip", "knee", "ankle")
NEARLY_FLAT = 2.5  # degrees: these curves leave a standing foot about 2 off level
INNER = slice(10, -10)  # smoothing knows only one side of the first and last frames


def turned(axis, degrees):
    """Each frame's rotation about x (ahead), y (up) or z (right). About z, a limb swings ahead."""
    return Rotation.from_rotvec(np.outer(degrees + 0 * TIMES, np.eye(3)["xyz".index(axis)]), True)


def body(knee=KNEE, ankle=ANKLE, tilt=0, rotation=0, abduction=0, bow=0, toe_out=0, lean=0):
    """A chain of rigid segments on a treadmill: the positions of each named point."""
    origin = np.array([0.3, 1, 0.2])
    pelvis, trunk = turned("z", -tilt), turned("z", -lean)
    at = {"sacrum": origin + pelvis.apply([-0.12, 0.08, 0])}
    for own, (side, out) in enumerate((("left", -1), ("right", 1))):
        thigh = pelvis * turned("z", HIP[:, own]) * turned("x", -out * abduction)
        thigh = thigh * turned("y", out * rotation)
        shank = thigh * turned("z", -knee[:, own]) * turned("x", out * bow)
        foot = shank * turned("y", -out * toe_out) * turned("z", ankle[:, own])
        arm = trunk * turned("z", ARM[:, own])
        points = {
            "asis": origin + pelvis.apply([0.06, 0.08, out * 0.12]),
            "hip": origin + pelvis.apply([0, 0, out * 0.09]),
            "shoulder": origin + trunk.apply([0, 0.5, out * 0.18]),
        }
        points["knee"] = points["hip"] + thigh.apply([0, -0.43, 0])
        points["ankle"] = points["knee"] + shank.apply([0, -0.41, 0])
        points["heel"] = points["ankle"] + foot.apply([-0.06, -0.07, 0])
        points["foot"] = points["ankle"] + foot.apply([0.14, -0.07, 0])
        points["elbow"] = points["shoulder"] + arm.apply([0, -0.3, 0])
        points["wrist"] = points["elbow"] + arm.apply([0, -0.25, 0])
        at |= {f"{side}_{name}": point for name, point in points.items()}
    return at


def only(at, *parts):
    return {name: point for name, point in at.items() if name.split("_")[-1] in parts}


def measured(at, view=None):
    """The angles of a body, seen through a matrix (3, D)."""
    positions = np.stack(list(at.values()), axis=1) @ (np.eye(3) if view is None else view)
    return of_skeleton(Skeleton(positions, tuple(at), TIMES))


def of_skeleton(skeleton):
    (stretch,) = clean_stretches(skeleton, OPTIONAL_JOINTS, FPS, CLEANING, OPTIONAL_JOINTS)
    return joint_angles(orient(stretch, level_axes=True))


def assert_near(found, truth, degrees=1.0):
    np.testing.assert_allclose(found[INNER], (truth + 0 * found)[INNER], atol=degrees)
    assert not np.isnan(found[INNER]).any()


VIEWS = {
    "as built": np.eye(3),
    "turned": Rotation.from_euler("y", 130, True).as_matrix(),
    "left-handed": np.diag([1, 1, -1]) @ Rotation.from_euler("y", -70, True).as_matrix(),
    "z up, in millimetres": 1000 * np.eye(3)[:, [2, 0, 1]],
    "a picture of a walk to the right": np.array([[400, 0], [0, -400], [0, 0]]),
    "a picture of a walk to the left": np.array([[-400, 0], [0, -400], [0, 0]]),
}


@pytest.mark.parametrize("view", VIEWS)
def test_every_angle_is_the_same_in_any_axes(view):
    angles = measured(body(lean=12), VIEWS[view])
    for name, truth in {"hip": HIP, "knee": KNEE, "ankle": ANKLE, "trunk": 12, "arm": ARM}.items():
        assert_near(angles[name], truth)


def test_the_hip_is_against_the_pelvis_less_its_mean_tilt():
    rocking = 6 * np.sin(4 * np.pi * PHASE[:, 0])
    at = body(tilt=12 + rocking)
    assert_near(measured(at)["hip"], HIP - 12)
    assert_near(measured(only(at, *LEGS))["hip"], HIP - 12 - rocking[:, None])


def test_the_hip_outlasts_a_lost_pelvis_marker():
    at = body(tilt=12)
    at["sacrum"][100:200] = np.nan
    assert_near(measured(at)["hip"], HIP - 12)


@pytest.mark.parametrize(
    "posture",
    [
        {"rotation": 35},
        {"rotation": -35, "bow": 8},
        {"bow": -12},
        {"abduction": 25 * np.maximum(np.sin(2 * np.pi * PHASE[:, 0]), 0), "rotation": -25},
        {"knee": 0 * KNEE - 8, "bow": 8},  # locked, and bent backwards
        {"knee": 85 + KNEE / 6, "rotation": 25 + 10 * np.sin(2 * np.pi * PHASE[:, 0])},
        {"knee": 45 + 0 * KNEE, "rotation": 30},
    ],
    ids=["turned in", "turned out", "knock", "circumduction", "locked", "deep crouch", "fixed"],
)
def test_the_knee_flexes_about_its_own_axis(posture):
    assert_near(measured(body(**posture))["knee"], posture.get("knee", KNEE), 2)


def test_toes_that_point_outward_do_not_change_the_ankle():
    assert_near(measured(body(toe_out=40))["ankle"], ANKLE)


@pytest.mark.parametrize("view", ["turned", "a picture of a walk to the left"])
@pytest.mark.parametrize("front", ["foot", "toe"])
def test_a_foot_with_no_heel_has_the_same_zero(view, front):
    at = only(body(), *LEGS, "foot")  # its line slopes down by 27 degrees
    at = {name.replace("foot", front): point for name, point in at.items()}
    assert_near(measured(at, VIEWS[view])["ankle"], ANKLE, NEARLY_FLAT)


def test_one_heel_that_never_comes_down_shows_without_heel_points():
    equinus = ANKLE - [20, 0]
    assert_near(measured(only(body(ankle=equinus), *LEGS, "foot"))["ankle"], equinus, NEARLY_FLAT)


def test_a_foot_that_the_tracker_holds_level_in_swing_gives_no_ankle():
    at = only(body(), *LEGS)
    at |= {f"{side}_foot": at[f"{side}_ankle"] + [0.14, -0.07, 0] for side in ("left", "right")}
    assert np.isnan(measured(at)["ankle"]).all()


def test_legs_alone_give_hips_and_knees_and_nothing_else():
    angles = measured(only(body(), *LEGS))
    assert_near(angles["hip"], HIP)
    assert_near(angles["knee"], KNEE)
    assert all(np.isnan(angles[name]).all() for name in ("ankle", "trunk", "arm"))


def test_a_foot_that_is_put_on_its_ankle_gives_no_angle():
    at = only(body(), *LEGS, "foot")
    at["left_foot"] = at["left_ankle"]
    ankles = measured(at)["ankle"]
    assert np.isnan(ankles[:, 0]).all()
    assert_near(ankles[:, 1], ANKLE[:, 1], NEARLY_FLAT)


def test_one_shoulder_and_its_wrist_give_the_trunk_and_that_arm():
    at = body(lean=10)
    at = only(at, *LEGS) | {name: at[name] for name in ("left_shoulder", "left_wrist")}
    angles = measured(at, VIEWS["a picture of a walk to the left"])
    assert_near(angles["trunk"], 10)
    assert_near(angles["arm"][:, 0], ARM[:, 0])
    assert np.isnan(angles["arm"][:, 1]).all()


def test_a_lost_elbow_leaves_a_gap_and_does_not_bend_the_rest():
    at = body()
    at["left_elbow"][100:160] = np.nan
    arm = measured(at)["arm"][:, 0]
    assert np.isnan(arm[100:160]).all()
    assert_near(arm[:100], ARM[:100, 0])
    assert_near(arm[160:], ARM[160:, 0])


def test_jitter_does_not_inflate_ranges():
    rng = np.random.default_rng(0)
    at = {name: point + rng.normal(0, 0.01, point.shape) for name, point in body().items()}
    angles = measured(at)
    for name, truth in {"hip": HIP, "knee": KNEE, "ankle": ANKLE, "arm": ARM}.items():
        strides = angles[name].reshape(4, -1, 2)
        assert np.ptp(strides, axis=1).mean() == pytest.approx(np.ptp(truth), abs=2.5)


def test_a_joint_that_leaps_for_a_frame_or_two_is_passed_over():
    at = body()
    at["left_knee"][105:107] += [0.2, 0, 0]
    assert_near(measured(at)["knee"], KNEE, 2.5)


@pytest.mark.parametrize(("gait", "lean"), [("normal", 3), ("parkinsonian", 33)])
def test_the_simulated_kinect_gives_the_simulators_angles(gait, lean, monkeypatch):
    style = walker.GAITS[gait]
    monkeypatch.setattr(walker.Gait, "at", lambda self, severity: self)
    person = replace(walker.Person.random(np.random.default_rng(0)), stride=1, posture=3)
    take = walker.walk(person, gait, cycles=4, fps=30)
    angles = of_skeleton(take.skeleton)
    strikes = np.array([take.heel_strikes[side][0] for side in ("left", "right")])
    phase = (np.arange(len(angles["hip"]))[:, None] / FPS - strikes) / take.cycle
    hip, knee, ankle = (
        walker._curve(tenths, phase.ravel()).reshape(phase.shape)
        for tenths in (walker.THIGH, walker.KNEE, walker.ANKLE)
    )
    reach = 1 - style.short_steps
    assert_near(angles["hip"], reach * hip + 0.6 * style.crouch)
    assert_near(angles["knee"], (1 + reach) / 2 * knee + style.crouch, 1.5)
    assert_near(angles["trunk"], lean)
    assert_near(angles["ankle"] - angles["ankle"].mean(0), ankle - ankle.mean(0), 1.5)
