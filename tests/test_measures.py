"""Events and measures, against the simulator's truth, sums by hand, and real force plates."""

import csv
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from helpers import person
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

import gaitzoo
from gaitzoo.core.errors import NothingToScore
from gaitzoo.demo.walker import GAITS, HALF_HIPS, walk
from gaitzoo.gait.analysis import analyse
from gaitzoo.gait.events import Event
from gaitzoo.gait.legs import LEG_JOINTS
from gaitzoo.gait.measures import STRIDE_MEASURES, summarise
from gaitzoo.gait.signals import smoothed
from gaitzoo.gait.strides import find_strides, stride_times
from gaitzoo.gait.swaps import mend_swaps
from gaitzoo.recordings import Skeleton
from gaitzoo.recordings.joints import opposites

WALKER = person()
WALK = walk(WALKER, cycles=8, fps=60)
POSITIONS, JOINTS, TIMES = WALK.skeleton.positions, WALK.skeleton.joints, WALK.skeleton.times


def true_speed(take):
    """The pelvis's travel over whole cycles."""
    seconds = take.cycle * (take.skeleton.times[-1] // take.cycle)
    return np.interp(seconds, take.skeleton.times, take.skeleton.positions[:, 0, 0]) / seconds


def recorded(positions, **facts):
    return Skeleton(positions + 2, JOINTS, np.arange(len(positions)) / 60, **facts)


def from_the_side(positions):
    return recorded(positions[..., :2] * [300, -300] + 900)


def filmed(positions, degrees, distance=7):
    """Through a lens at chest height. At 90 degrees the walk heads for it."""
    about_middle = positions - positions[:, 0].mean(0) - [0, 0.3, 0]
    turn = Rotation.from_euler("y", degrees, degrees=True).as_matrix()
    x, y, z = np.moveaxis(about_middle @ turn, -1, 0)
    return recorded(np.stack([x, -y], axis=-1) / (distance - z[..., None]) * 1500 + 900)


def values(analysis):
    return {name: summary.value for name, summary in analysis.summaries.items()}


def times_of(analysis, side, event):
    return np.array([each.time for each in analysis.events if each[:2] == (side, event)])


WAVERING = gaussian_filter1d(np.random.default_rng(0).normal(0, 0.02, (300, 25, 3)), 5, axis=0)
PLAIN = analyse(recorded(POSITIONS))


@pytest.mark.parametrize("seed, gait", list(enumerate(GAITS)))
def test_lengths_and_cadence_match_the_simulator(seed, gait):
    take = walk(person(seed), gait, cycles=6, seed=seed)
    found, speed = values(analyse(take.skeleton)), true_speed(take)
    assert found["cadence"] == pytest.approx(120 / take.cycle, rel=0.01)
    assert found["speed"] == pytest.approx(speed, rel=0.02)
    assert found["stride_length"] == pytest.approx(speed * take.cycle, rel=0.02)
    assert found["step_length"] == pytest.approx(speed * take.cycle / 2, rel=0.02)


def test_each_strike_is_found_once_and_the_feet_land_a_hips_width_apart():
    for side, strikes in WALK.heel_strikes.items():
        assert times_of(PLAIN, side, "strike") == pytest.approx(strikes, abs=0.06)
    assert values(PLAIN)["step_width"] == pytest.approx(2 * HALF_HIPS * WALKER.leg, rel=0.02)


def test_phases_by_hand():
    marks = [("left", 0, 0.7), ("right", 0.6, 1.35), ("left", 1.2, 1.9)]
    events = [Event("right", "off", 0.1)]
    for side, strike, off in marks:
        events += [Event(side, "strike", strike), Event(side, "off", off)]
    found = stride_times(find_strides([sorted(events, key=lambda event: event.time)]))
    expected = {"cadence": 100, "stride_time": 1.2, "step_time": 0.6, "stance": 100 * 0.7 / 1.2}
    expected |= {"swing": 100 * 0.5 / 1.2, "double_support": 100 * (0.1 + 0.1) / 1.2}
    assert {name: column[-1] for name, column in found.items()} == pytest.approx(expected)
    assert np.isnan(found["stride_time"][0])  # the first step has no stride


def test_summaries_by_hand_leave_out_a_turn():
    times = np.array([0.4, 0.6, 0.4, 0.6, 0.4, 0.6, 0.4, 9])
    strides = dict.fromkeys(STRIDE_MEASURES, times)
    strides |= {"side": np.array(["left", "right"] * 4), "turning": times == 9}
    found = summarise(strides, dict.fromkeys(STRIDE_MEASURES, ""))
    step = found["step_time"]
    assert (step.value, step.left, step.right, step.spread) == pytest.approx((0.5, 0.4, 0.6, 0.2))
    assert found["stride_time"].value == pytest.approx((4 * 0.4 + 3 * 0.6) / 7)
    assert found["step_time_asymmetry"].value == pytest.approx(-40)
    expected = 100 * times[:7].std(ddof=1) / times[:7].mean()
    assert found["stride_time_variability"].value == pytest.approx(expected)


@pytest.mark.parametrize(
    "change",
    [
        lambda at: at * 1000,
        lambda at: at * [1, 1, -1],
        lambda at: at[..., [2, 0, 1]] * -100,
        lambda at: at @ Rotation.from_euler("yx", [130, 14], degrees=True).as_matrix().T,
    ],
    ids=["millimetres", "left-handed", "z down in centimetres", "a tilted sensor"],
)
def test_units_and_axes_change_nothing(change):
    found = values(analyse(recorded(change(POSITIONS))))
    for name in ("cadence", "stance", "speed", "step_length", "step_width", "knee_range"):
        assert found[name] == pytest.approx(values(PLAIN)[name], rel=0.01)
    assert found["trunk_lean"] == pytest.approx(WALKER.posture, abs=0.5)


@pytest.mark.parametrize("direction", [1, -1])
def test_a_side_view_gives_leg_lengths_and_a_height_gives_metres(direction):
    picture = from_the_side(POSITIONS * [direction, 1, 1])
    found = analyse(picture).summaries
    assert found["speed_in_legs"].value == pytest.approx(true_speed(WALK) / WALKER.leg, rel=0.02)
    assert found["speed"].value is None and "--height" in found["speed"].reason
    found = analyse(picture, height=WALKER.leg / 0.491).summaries
    assert found["speed"].value == pytest.approx(true_speed(WALK), rel=0.02)
    assert found["step_width"].value is None and "from the side" in found["step_width"].reason


@pytest.mark.parametrize("share", [1, 0.4])
def test_a_camera_that_follows_gives_times_and_no_lengths(share):
    followed = POSITIONS - share * true_speed(WALK) * TIMES[:, None, None] * [1, 0, 0]
    found = analyse(from_the_side(followed), height=1.75).summaries
    assert found["cadence"].value == pytest.approx(120 / WALK.cycle, rel=0.01)
    for name in ("speed", "stride_length", "stride_length_in_legs", "step_length_asymmetry"):
        assert found[name].value is None and "follows" in found[name].reason


@pytest.mark.parametrize("degrees", [90, -90, 55])
def test_a_view_from_the_front_or_behind_gives_only_the_rhythm(degrees):
    found = analyse(filmed(POSITIONS[:300], degrees), height=1.75)
    known = {name for name, value in values(found).items() if value is not None}
    assert known == {"cadence", "stride_time", "stride_time_variability"}
    assert values(found)["cadence"] == pytest.approx(120 / WALK.cycle, rel=0.02)
    assert "from the front" in found.summaries["stance"].reason and not found.events


def test_a_path_at_an_angle_gives_times_and_neither_lengths_nor_angles():
    square, slanted = (analyse(filmed(POSITIONS[:240], angle, 4)).summaries for angle in (5, 28))
    true_stride = true_speed(WALK) * WALK.cycle / WALKER.leg
    assert square["stride_length_in_legs"].value == pytest.approx(true_stride, rel=0.03)
    assert slanted["stance"].value == pytest.approx(values(PLAIN)["stance"], abs=1.5)
    for name in ("stride_length_in_legs", "knee_range"):
        assert slanted[name].value is None and "at an angle to the picture" in slanted[name].reason


def test_markers_on_a_treadmill_give_the_speed_of_its_belt():
    in_place = POSITIONS - true_speed(WALK) * TIMES[:, None, None] * [1, 0, 0]
    legs = recorded(in_place).select(LEG_JOINTS)
    found = values(analyse(Skeleton(legs, LEG_JOINTS, TIMES, from_markers=True)))
    assert found["speed"] == pytest.approx(true_speed(WALK), rel=0.02)
    assert found["trunk_lean"] is None and found["ankle_range"] is None


def test_events_go_on_through_a_turn_whose_strides_are_marked():
    angles = np.interp(TIMES, [3, 5], [0, 180])[:, None]
    turn = Rotation.from_euler("y", angles, degrees=True).as_matrix()
    pelvis = POSITIONS[:, :1]
    path = np.cumsum(np.diff(pelvis, axis=0, prepend=0) @ turn.transpose(0, 2, 1), axis=0)
    found = analyse(recorded((POSITIONS - pelvis) @ turn.transpose(0, 2, 1) + path))
    assert [e.time for e in found.events] == pytest.approx([e.time for e in PLAIN.events], abs=0.02)
    ends = found.strides["end"][found.strides["turning"]]
    assert len(ends) >= 3 and ends.min() > 3 and ends.max() < 5 + 1.2 * WALK.cycle
    assert values(found)["speed"] == pytest.approx(true_speed(WALK), rel=0.02)


def test_out_and_back_in_a_picture_is_one_walk():
    back = POSITIONS * [-1, 1, 1] + [2 * POSITIONS[-1, 0, 0], 0, 0] - [POSITIONS[-1, 0, 0], 0, 0]
    found = analyse(from_the_side(np.concatenate([POSITIONS, back])))
    assert found.summaries["cadence"].strides >= 22
    assert found.strides["stride_time"][~np.isnan(found.strides["start"])] == pytest.approx(
        WALK.cycle, rel=0.03
    )


def test_standing_makes_no_events_and_no_stride():
    first = int(WALK.heel_strikes["left"][3] * 60)
    paused = np.concatenate([POSITIONS[:first], POSITIONS[[first] * 300], POSITIONS[first:]])
    found = analyse(recorded(paused + np.random.default_rng(0).normal(0, 0.004, paused.shape)))
    assert not [e for e in found.events if first / 60 + 0.3 < e.time < first / 60 + 4.7]
    assert np.nanmax(found.strides["stride_time"]) < 1.1 * WALK.cycle


def test_the_short_step_that_closes_a_walk_is_an_event_and_no_stride():
    last_strike = WALK.heel_strikes["left"][5]
    closing = np.interp(TIMES, [last_strike - 0.35, last_strike - 0.05], [0, 0.65])
    upright = POSITIONS.mean(0) - POSITIONS[:, :1].mean(0) + POSITIONS[:, :1]
    positions = POSITIONS + closing[:, None, None] * (upright - POSITIONS)
    found = analyse(recorded(positions[: round(60 * (last_strike + 0.2))]))
    assert times_of(found, "left", "strike")[-1] == pytest.approx(last_strike, abs=0.15)
    assert found.strides["end"][-1] == pytest.approx(last_strike - WALK.cycle / 2, abs=0.06)


def test_a_trial_cut_to_one_cycle_has_a_stride_and_no_variability():
    start, end = np.rint(times_of(PLAIN, "left", "strike")[1:3] * 60).astype(int)
    trial = recorded(POSITIONS[start + 2 : end + 1])
    found = analyse(trial)
    assert any("less exact" in note for note in trial.notes)
    assert values(found)["stride_time"] == pytest.approx(WALK.cycle, rel=0.03)
    assert all(0 <= event.time <= (end - start) / 60 for event in found.events)
    assert "needs 6 strides, and has 1" in found.summaries["stride_time_variability"].reason


def test_a_lost_arm_costs_only_its_own_measure():
    positions = POSITIONS.copy()
    positions[:, [JOINTS.index(f"left_{part}") for part in ("elbow", "wrist")]] = np.nan
    positions[100:300, JOINTS.index("right_shoulder")] = np.nan
    found = analyse(recorded(positions))
    assert [e.time for e in found.events] == pytest.approx([e.time for e in PLAIN.events])
    assert found.summaries["arm_swing"].left is None
    assert found.summaries["arm_swing"].right == pytest.approx(values(PLAIN)["arm_swing"], rel=0.02)


def test_a_walk_at_half_the_pace_has_the_same_stance():
    found = values(analyse(replace(recorded(POSITIONS), times=2 * TIMES)))
    assert found["stance"] == pytest.approx(values(PLAIN)["stance"], abs=1.5)


def test_a_guessed_clock_gives_shares_and_no_seconds():
    slow = walk(WALKER, cycles=5, fps=30).skeleton
    found = analyse(replace(slow, guessed_fps=30)).summaries
    assert found["stance"].value == pytest.approx(values(PLAIN)["stance"], abs=1)
    for name in ("cadence", "speed", "stride_time_variability"):
        assert found[name].value is None and "--fps" in found[name].reason
    quick = walk(WALKER, cycles=5, fps=120).skeleton
    with pytest.raises(NothingToScore, match="--fps"):
        analyse(replace(quick, times=quick.times * 4, guessed_fps=30))


@pytest.mark.parametrize(
    "skeleton, reason",
    [
        (recorded(POSITIONS[[0] * 200] + 1e-4 * POSITIONS[:200]), "standing still"),
        (recorded(POSITIONS[::-1]), "backwards"),
        (filmed(POSITIONS[[0] * 300] + WAVERING, 90), "from the front"),
        (recorded(np.random.default_rng(0).normal(size=POSITIONS.shape)), "noise"),
        (recorded(POSITIONS[:20]), "too short"),
        (replace(recorded(POSITIONS), times=4 * TIMES), "slow motion"),
    ],
)
def test_what_is_no_walk_is_refused_with_its_reason(skeleton, reason):
    with pytest.raises(NothingToScore, match=reason):
        analyse(skeleton)


def with_legs_swapped(positions, frames):
    legs = [at for at, name in enumerate(JOINTS) if name.endswith(("knee", "ankle", "foot"))]
    swapped = positions.copy()
    swapped[np.ix_(frames, legs)] = positions[np.ix_(frames, np.array(opposites(JOINTS))[legs])]
    return swapped


def test_swapped_legs_are_put_back_even_as_they_pass():
    apart = np.diff(POSITIONS[:, [JOINTS.index("left_ankle"), JOINTS.index("right_ankle")], 0])
    passes = np.flatnonzero(np.diff(np.sign(apart[:, 0]))) + 1
    frames = np.r_[passes[1] + 10 : passes[1] + 16, passes[8] : passes[9]]
    mended = mend_swaps(from_the_side(with_legs_swapped(POSITIONS, frames)))
    wrong = (mended.positions != from_the_side(POSITIONS).positions).any((1, 2))
    assert wrong.sum() <= 4 and abs(apart[wrong]).max(initial=0) < 0.15
    assert mended.notes["frames with swapped legs, mended"] >= len(frames) - 4


@pytest.mark.parametrize("fps", [15, 60])
@pytest.mark.parametrize("gait", GAITS)
def test_legs_that_are_not_swapped_are_left_alone(gait, fps):
    take = walk(WALKER, gait, cycles=5, fps=fps).skeleton
    picture = replace(take, positions=take.positions[..., :2] + 2)
    assert np.array_equal(mend_swaps(picture).positions, picture.positions)


def test_a_stray_stride_hardly_moves_the_cadence():
    strides = dict.fromkeys(STRIDE_MEASURES, np.array([100, 104, 108, 112, 200.0]))
    strides |= {"side": np.array(["left", "right"] * 3)[:5], "turning": np.zeros(5, bool)}
    found = summarise(strides, dict.fromkeys(STRIDE_MEASURES, ""))
    assert found["cadence"].value == pytest.approx((104 + 104 + 108 + 112 + 112) / 5)


def test_a_table_in_which_the_front_leg_is_always_the_left_has_the_true_cadence():
    left, right = (POSITIONS[:, JOINTS.index(f"{side}_ankle"), 0] for side in ("left", "right"))
    found = analyse(from_the_side(with_legs_swapped(POSITIONS, np.flatnonzero(right > left))))
    assert values(found)["cadence"] == pytest.approx(120 / WALK.cycle, rel=0.02)


def test_feet_that_never_pass_each_other_are_not_made_to():
    step_to = POSITIONS.copy()
    step_to[:, [JOINTS.index(f"left_{part}") for part in ("knee", "ankle", "foot")], 0] += 0.6
    assert not mend_swaps(from_the_side(step_to)).notes


def test_smoothing_is_a_gaussian_mean():
    series = np.random.default_rng(0).normal(size=(90, 2, 3))
    options = {"sigma": 4, "axis": 0, "mode": "constant", "truncate": 8}
    weights = gaussian_filter1d(np.ones_like(series), **options)
    assert smoothed(series, 4) == pytest.approx(
        gaussian_filter1d(series, **options) / weights, abs=1e-5
    )


def test_real_side_views_that_nothing_was_trained_on(real):
    with (real / "pose-events/events.csv").open() as file:
        marks = list(csv.DictReader(file))
    paths = list(Counter(mark["path"] for mark in marks))[::4]
    found = {path: analyse(gaitzoo.read(real / "pose-events" / path, fps=60)) for path in paths}
    errors = [
        abs(times_of(found[mark["path"]], mark["side"], mark["event"]) - float(mark["time"])).min()
        for mark in marks
        if mark["path"] in found and float(mark["time"]) > 0.15
    ]
    assert len(errors) > 50 and np.quantile(errors, 0.9) < 0.05
