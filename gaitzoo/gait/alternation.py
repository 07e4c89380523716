"""Making the legs take turns in front, where an estimator cannot tell them apart.

In dark trousers, the leg in front may be called the right one at every step, or either at random.
`mend_swaps` cannot undo that, since it learns the rhythm from the labels. Here the steps are found
from how far apart the ankles are, whatever they are called.
"""

from dataclasses import replace

import numpy as np

from gaitzoo.gait.legs import LEAST_POSES, LEG_JOINTS
from gaitzoo.gait.signals import runs, smoothed
from gaitzoo.gait.stretches import leg_lengths
from gaitzoo.gait.swaps import LEG_PARTS, cheapest_labels, exchange_sides, mend_swaps
from gaitzoo.recordings import Array, Skeleton, count
from gaitzoo.recordings.positions import seen_only

SMOOTHING = 0.04  # seconds: enough to bridge one bad frame in a step
WIDE = 0.3  # leg lengths between the ankles. Seen from the front, they are never so far apart.
STEP_SHARE = 0.55  # of the usual widest spread, above which the legs are in a step
APART = 0.1  # leg lengths. Closer ankles are passing, and are left to `mend_swaps`.
# Someone who only draws one foot up to the other spreads their legs once in a stride, and takes
# longer than this many seconds over it. So legs that spread again sooner have passed each other.
QUICKEST_STRIDE = 0.85
# Slower steps are relabelled only if the labels flip within many of them, and the feet do not rest
# side by side. Feet that pass are at under half of their spread for a third of the time, and those
# that are drawn up for over half.
STEADY_VOTE, UNSTEADY_STEPS, MOST_TOGETHER = 0.7, 0.3, 0.45
UNEVEN = 0.35  # a step whose time differs more from the usual one may be no step, or two
STEPS_TO_OVERRULE = 2.5  # so many steps of steady labels outweigh one turn that the legs must take
GUESSED_SIDES = 0.15  # of the frames relabelled. Labels that are pure chance need about 0.35.


def with_legs_mended(skeleton: Skeleton) -> Skeleton:
    """Undo both ways in which a tracker confuses the legs. Labelled markers are left alone."""
    return skeleton if skeleton.from_markers else mend_swaps(alternate_legs(skeleton))


def alternate_legs(skeleton: Skeleton) -> Skeleton:
    """Relabel the legs of a side view so that each step has the other one in front.

    Of the two ways to do so, it takes the one that agrees more with the estimator. Steps that
    are short or uneven keep their labels, as does a walk in which the feet may not pass.

    Returns:
        A copy, whose notes count the frames that were changed.
    """
    if skeleton.positions.shape[-1] != 2 or not set(LEG_JOINTS) <= set(skeleton.joints):
        return skeleton
    legs = seen_only(skeleton.positions[:, [skeleton.joints.index(each) for each in LEG_JOINTS]])
    times = np.where(np.isfinite(skeleton.times), skeleton.times, -np.inf)
    advances = times > np.maximum.accumulate(np.r_[-np.inf, times[:-1]])
    frames = np.flatnonzero(np.isfinite(legs).all((1, 2)) & advances)
    if len(frames) < LEAST_POSES:
        return skeleton
    with np.errstate(all="ignore"):  # garbage coordinates overflow, and then show no steps
        swapped = frames[_against_the_turns(legs[frames], times[frames])]
    positions = skeleton.positions.copy()
    exchange_sides(positions, skeleton.joints, swapped, LEG_PARTS)
    count(skeleton.notes, "frames whose legs were relabelled, to step in turn", len(swapped))
    if len(swapped) > GUESSED_SIDES * len(frames):
        count(skeleton.notes, "the legs look alike, so left and right may be exchanged", 1)
    return replace(skeleton, positions=positions)


def _against_the_turns(legs: Array, times: Array) -> Array:
    """Which frames of whole legs (T, 6, 2) have the wrong one in front."""
    hips, knees, ankles = np.split(legs, 3, axis=1)
    leg_length = np.median(leg_lengths(hips, knees, ankles)) or np.inf
    apart = (ankles[:, 0, 0] - ankles[:, 1, 0]) / leg_length
    spread = smoothed(abs(apart), SMOOTHING / np.median(np.diff(times)))
    steps = _steps(spread)
    wrong = np.zeros(len(times), bool)
    if len(steps) < 2:
        return wrong

    bend = (knees - (hips + ankles) / 2)[..., 0].sum(1)  # knees point the way of the walk
    faces_right = np.array([bend[step].sum() > 0 for step in steps])
    step_times = np.array([np.average(times[step], weights=spread[step]) for step in steps])
    intervals = np.diff(step_times)
    votes = np.array([apart[step].sum() / abs(apart[step]).sum() for step in steps])
    may_be_slow = _slow_feet_pass(votes, spread[steps[0].start : steps[-1].stop])
    # A longer interval among quick ones may hide a limp's short step.
    is_one_step = (np.maximum(intervals, np.median(intervals)) < QUICKEST_STRIDE) | may_be_slow
    is_even = abs(intervals / np.median(intervals) - 1) < UNEVEN
    must_pass = is_one_step & is_even & (faces_right[1:] == faces_right[:-1])

    in_turn = (-1) ** np.arange(len(steps))
    out_of_turn = cheapest_labels(STEPS_TO_OVERRULE * must_pass, votes * in_turn)
    signs = np.where(out_of_turn, -in_turn, in_turn)
    for index, step in enumerate(steps):
        if must_pass[max(index - 1, 0) : index + 1].any():
            wrong[step] = apart[step] * signs[index] < -APART
    return wrong


def _steps(spread: Array) -> list[slice]:
    """The frames of each wide step, from where the ankles pass to where they pass again."""
    wide = spread[spread > WIDE]
    if not len(wide):
        return []
    threshold = STEP_SHARE * np.quantile(wide, 0.75)
    steps = []
    for start, stop in runs(spread > threshold):
        while start > 0 and spread[start - 1] < spread[start]:
            start -= 1
        while stop < len(spread) and spread[stop] < spread[stop - 1]:
            stop += 1
        steps.append(slice(start, stop))
    return steps


def _slow_feet_pass(votes: Array, spread: Array) -> bool:
    """Whether the feet pass each other even in slow steps, and one is not drawn up to the other.

    Args:
        votes: For each step, from -1 if the left ankle is always on the left, to 1 if it never is.
        spread: Between the ankles, from the start of the first step to the end of the last.
    """
    are_labels_unsteady = np.mean(abs(votes) < STEADY_VOTE) > UNSTEADY_STEPS
    together = np.mean(spread < np.quantile(spread, 0.9) / 2)
    return bool(are_labels_unsteady and together < MOST_TOGETHER)
