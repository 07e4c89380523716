"""Mending legs that a tracker swaps from side to side, and joints that it flings out of place."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gaitzoo.gait.cycles import stride_frames
from gaitzoo.gait.legs import LEAST_POSES, LEG_JOINTS, WIDEST_STEP
from gaitzoo.gait.signals import interpolate, norm, running_median, smoothed
from gaitzoo.gait.stretches import ANKLES, Stretch, leg_lengths
from gaitzoo.recordings import Array, Skeleton, count
from gaitzoo.recordings.joints import FOOT_PARTS, both
from gaitzoo.recordings.positions import seen_only

BELOW_KNEE = ("ankle", *FOOT_PARTS)
LEG_PARTS = ("knee", *BELOW_KNEE)
# Leg lengths of jump that a second of swapped labels must save. So the tracker's own labels hold
# wherever the movement does not speak against them, as when the feet stand together.
DOUBT_PER_SECOND = 1.0
RHYTHM_PER_SECOND = 6.0  # likewise for keeping the rhythm, so that one step against it is mended
LEAST_RHYTHM = 0.3  # the share of the legs' swing that must lie near one frequency to foretell it
SWING_SPEED = 5.0  # leg lengths a second, at which feet pass in a brisk walk. That is no jump.
SPIKE_SECONDS = 0.1  # on either side: a fling is briefer than this, and a swing is longer
LEAST_SPIKE = 0.1  # leg lengths from the running median, which a swing's end stays within
MOST_SPIKES = 0.5  # the share of frames. More is noise, which must stay for a quality flag to see.


def mend_swaps(skeleton: Skeleton) -> Skeleton:
    """Put back left and right where they trade places, judging by the whole recording.

    Of all ways to label the frames, it takes the one in which the legs jump least. Whole legs
    are mended first, and then feet that were put on the wrong knee. In a picture, legs can also
    trade places with no jump as they pass, so there the rhythm of the steps before and after
    counts too. A walker whose feet never pass each other is left as they are.

    Returns:
        A copy, whose notes count the frames that were mended.
    """
    if not set(LEG_JOINTS) <= set(skeleton.joints):
        return skeleton
    positions, mended = skeleton.positions.copy(), np.zeros(len(skeleton.times), bool)
    passes = [(LEG_PARTS, False), (BELOW_KNEE, False)]
    if positions.shape[-1] == 2:
        passes += [(LEG_PARTS, True), (BELOW_KNEE, True)]
    for parts, by_rhythm in passes:
        swapped = _swapped_frames(replace(skeleton, positions=positions), parts, by_rhythm)
        exchange_sides(positions, skeleton.joints, swapped, parts)
        mended |= swapped
    count(skeleton.notes, "frames with swapped legs, mended", mended.sum())
    return replace(skeleton, positions=positions)


def exchange_sides(
    positions: Array, joints: Sequence[str], frames: Array, parts: Sequence[str]
) -> None:
    """Make the left and right of some parts trade places in some frames, in place."""
    for part in parts:
        if set(both(part)) <= set(joints):
            pair = np.array([joints.index(joint) for joint in both(part)])
            positions[np.ix_(frames, pair)] = positions[np.ix_(frames, pair[::-1])]


def without_spikes(stretch: Stretch) -> Stretch:
    """Move a joint that darts away and back to where the frames around it have it."""
    usual = running_median(stretch.positions, round(SPIKE_SECONDS * stretch.fps))
    spikes = norm(stretch.positions - usual) > LEAST_SPIKE * stretch.leg_length
    if spikes[:, ANKLES].mean() > MOST_SPIKES:
        return stretch
    return replace(stretch, positions=np.where(spikes[..., None], usual, stretch.positions))


def _swapped_frames(skeleton: Skeleton, parts: tuple[str, ...], by_rhythm: bool) -> Array:
    """Which frames have these parts on the wrong sides."""
    swapped = np.zeros(len(skeleton.times), bool)
    frames, apart = _left_less_right(skeleton, parts)
    if len(frames) < LEAST_POSES:
        return swapped
    times = skeleton.times[frames]
    intervals = abs(np.diff(times))
    jump_if_kept = (norm(apart[1:] - apart[:-1]) - SWING_SPEED * intervals).clip(0)
    jump_if_flipped = (norm(apart[1:] + apart[:-1]) - SWING_SPEED * intervals).clip(0)
    doubt = np.full(len(frames), DOUBT_PER_SECOND)
    if by_rhythm:
        doubt += RHYTHM_PER_SECOND * _agreement_with_rhythm(times, apart)
    swapped[frames] = cheapest_labels(jump_if_flipped - jump_if_kept, doubt * np.median(intervals))
    return swapped


def _left_less_right(skeleton: Skeleton, parts: tuple[str, ...]) -> tuple[Array, Array]:
    """The frames with whole legs; and in each, knees or ankles apart, in leg lengths."""
    with np.errstate(all="ignore"):  # garbage coordinates overflow, and are left out
        legs = seen_only(skeleton.positions[:, [skeleton.joints.index(j) for j in LEG_JOINTS]])
        hips, knees, ankles = np.split(legs, 3, axis=1)
        sizes = leg_lengths(hips, knees, ankles).mean(1)
        usual = np.median(sizes[sizes > 0]) if (sizes > 0).any() else np.nan
        pairs = [knees, ankles] if "knee" in parts else [ankles]
        apart = np.hstack([pair[:, 0] - pair[:, 1] for pair in pairs]) / usual
        frames = np.flatnonzero((norm(apart) < 2 * WIDEST_STEP) & np.isfinite(skeleton.times))
    return frames, apart[frames]


def _agreement_with_rhythm(times: Array, apart: Array) -> Array:
    """How far each frame is as the strides around it foretell: about 1 if so, and -1 if swapped."""
    # Evenly spaced, and no more of them than frames, however wild the clock.
    grid = np.linspace(times.min(), times.max(), len(times))
    even = interpolate(np.maximum.accumulate(times), apart, grid)
    stride = stride_frames(even, LEAST_RHYTHM)
    if stride is None:
        return np.zeros(len(times))
    phase = 2 * np.pi * np.arange(len(grid))[:, None] / stride
    waves = [np.cos(phase), np.sin(phase)]
    mean, power = smoothed(even, stride), smoothed(norm(even) ** 2, stride)
    foretold = mean + sum(2 * wave * smoothed((even - mean) * wave, stride) for wave in waves)
    return (apart * interpolate(grid, foretold / (power[:, None] + 1e-9), times)).sum(1)


def cheapest_labels(flip_costs: Array, swap_costs: Array) -> list[bool]:
    """Viterbi's algorithm for two states: a frame is as the tracker labelled it, or swapped.

    Args:
        flip_costs: Of changing state between each frame and the next.
        swap_costs: Of each frame, if it is swapped.
    """
    kept, swapped = 0.0, float(swap_costs[0])  # the least cost of a path that ends in each state
    flips = []
    for flip, swap in zip(flip_costs.tolist(), swap_costs[1:].tolist(), strict=True):
        flips.append((swapped + flip < kept, kept + flip < swapped))
        kept, swapped = min(kept, swapped + flip), min(swapped, kept + flip) + swap
    states = [swapped < kept]
    for came_by_a_flip in reversed(flips):
        states.append(states[-1] != came_by_a_flip[states[-1]])
    return states[::-1]
