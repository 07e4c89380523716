"""Which events a walk has, and about when: the coordinate rule of Zeni et al. (2008).

A foot strikes when it is farthest ahead of the pelvis, and comes off when it is farthest behind.
That holds overground and on a treadmill, and needs no floor.
"""

from typing import NamedTuple

import numpy as np

from gaitzoo.gait.signals import smoothed
from gaitzoo.recordings import Array

SMOOTHING_SECONDS = 0.03  # a Gaussian's standard deviation: it leaves the quickest swing whole
LEAST_STEP = 0.08  # leg lengths that a foot must move back and forth: above a tracker's jitter
LEAST_SHARE_OF_USUAL = 0.35  # and this much of its usual reach: above a hidden leg's wavering
USUAL_REACH = (0.05, 0.95)  # the quantiles of a foot's position that its usual reach lies between
RESTING_SHARE = 0.1  # of a least step: a foot that stays this near its extreme is resting there


class Candidates(NamedTuple):
    """Events at whole frames. Those at the first or last frames may truly lie beyond them."""

    frames: Array
    sides: Array  # 0 for left, 1 for right
    are_strikes: Array


def find_candidates(reach: Array, fps: float, from_markers: bool = False) -> Candidates:
    """Find each foot's strikes and offs, which alternate.

    Args:
        reach: (frames, 2): how far each ankle is ahead of the pelvis, in leg lengths.
        fps: Frames a second.
        from_markers: Whether it is motion capture, in which even a small step is a true one.
    """
    reach = smoothed(reach, SMOOTHING_SECONDS * fps)
    behind, ahead = np.quantile(reach, USUAL_REACH, axis=0)
    share = 0 if from_markers else LEAST_SHARE_OF_USUAL
    least_steps = np.maximum(LEAST_STEP, share * (ahead - behind))
    found = [
        (frame, side, is_strike)
        for side in range(2)
        for frame, is_strike in _ends_of_swings(reach[:, side], least_steps[side])
    ]
    frames, sides, are_strikes = np.array(found, int).reshape(-1, 3).T
    return Candidates(frames, sides, are_strikes.astype(bool))


def _ends_of_swings(reach: Array, least_step: float) -> list[tuple[int, bool]]:
    """The frames at which one foot's swings start and end, and whether each is an end."""
    extremes = _extremes(reach, least_step)
    ends = []
    for index, (frame, is_peak) in enumerate(extremes):
        # A walker who stands may rest at an extreme. The event is on the side of the swing.
        if is_peak:
            swing = np.arange(frame, extremes[index - 1][0] if index else -1, -1)
        else:
            is_last = index == len(extremes) - 1
            swing = np.arange(frame, len(reach) if is_last else extremes[index + 1][0])
        resting = abs(reach[swing] - reach[frame]) <= RESTING_SHARE * least_step
        ends.append((int(swing[resting][-1]), is_peak))
    return ends


def _extremes(values: Array, least_change: float) -> list[tuple[int, bool]]:
    """Peaks and troughs in turn, each at least `least_change` from the last.

    Unlike SciPy's `find_peaks`, this keeps the two at the ends, which a trial of one cycle needs.
    """
    turning = np.flatnonzero(np.diff(np.diff(values) > 0)) + 1
    frames = [*turning.tolist(), len(values) - 1]
    moved = np.maximum.accumulate(values) - np.minimum.accumulate(values) >= least_change
    if not moved.any():
        return []
    start = int(moved.argmax())
    rising = bool(values[start] > values[0])
    first = int(values[:start].argmin() if rising else values[:start].argmax())
    extremes = [(first, not rising), (start, rising)]
    for frame in frames[np.searchsorted(frames, start) :]:
        latest, is_peak = extremes[-1]
        beyond = values[frame] - values[latest] if is_peak else values[latest] - values[frame]
        if beyond > 0:
            extremes[-1] = (frame, is_peak)
        elif -beyond >= least_change:
            extremes.append((frame, not is_peak))
    return extremes
