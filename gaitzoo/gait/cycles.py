"""Rhythm, steps and gait cycles.

Each kind of recording has its own step marks: the moments that divide one step from the next.
From there on all are alike: `steps_between` the marks, and then `pair_steps` into cycles.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat

from gaitzoo.core.settings import Settings
from gaitzoo.gait.signals import low_pass, zero_crossings
from gaitzoo.recordings import Array

TRIED_PERIODS = 80  # from the quickest step to the slowest, they lie about 2% apart
LEAST_FRAMES = 8  # in fewer, any curve fits some rhythm
LEAST_STEPS = 1.5  # that a curve must hold for their period to be tried
PHASE_SECONDS = 5  # for how long a walker keeps one phase
FINER_SPECTRUM = 4  # how many times its own length a series is padded to
NEAR_PEAK = (0.7, 1.3)  # the frequencies that count as one rhythm, over the strongest
POINTS_PER_STEP = 40  # at which a curve is searched for its troughs
KNEE_CUTOFF = 2.0  # Hz: above any stride's frequency, and below a tracker's jitter


class Step(NamedTuple):
    """From one step mark to the next, in seconds. A silhouette does not show which leg leads."""

    start: float
    end: float
    left_leads: bool | None = None


class Cycle(NamedTuple):
    """A gait cycle, or stride: a step of each leg, in time order."""

    first: Step
    second: Step

    @property
    def span(self) -> tuple[float, float]:
        """Its start and its end, in seconds."""
        return self.first.start, self.second.end


class RhythmSettings(Settings):
    """Which rises and falls of a curve are steps.

    Attributes:
        quickest_step: Seconds: quicker than any walk.
        slowest_step: Seconds: a halting 40 steps a minute.
        least_rhythm: The share of the curve's variance that one frequency must explain.
        quickest_limp: Seconds. A limp makes the whole cycle the strongest rhythm, so one that is
            slower than this may be two steps.
        least_harmonic: It is two, if the rhythm at half its period has this share of its strength.
        most_uneven: The share by which a cycle may differ from the usual one.
        largest_hole: The share of a cycle that may pass without a frame.
    """

    quickest_step: PositiveFloat = 0.28
    slowest_step: PositiveFloat = 1.5
    least_rhythm: NonNegativeFloat = 0.3
    quickest_limp: PositiveFloat = 0.9
    least_harmonic: NonNegativeFloat = 0.25
    most_uneven: PositiveFloat = 0.25
    largest_hole: PositiveFloat = 0.15


def steps_between(marks: Sequence[float], left_leads: Sequence[bool] | None = None) -> list[Step]:
    """The steps between marks, given whether the left leg leads after each, if that is known."""
    return [
        Step(start, end, None if left_leads is None else left_leads[index])
        for index, (start, end) in enumerate(pairwise(marks))
    ]


def pair_steps(steps: Sequence[Step], shortest_step: float = 0) -> list[Cycle]:
    """A cycle from each step to the end of the next, unless the same leg leads in both.

    A step of under `shortest_step` seconds is left out first: its marks only wavered.
    """
    return [
        Cycle(first, second)
        for first, second in pairwise(s for s in steps if s.end - s.start >= shortest_step)
        if first.left_leads is None or first.left_leads != second.left_leads
    ]


def cycles_of_spread(
    times: Array, spread: Array, settings: RhythmSettings, *, overlap: bool = False
) -> list[Cycle]:
    """Find the cycles of a silhouette, from trough to trough of its legs' spread.

    Args:
        times: Each frame's, in seconds. Frames may be missing.
        spread: How far apart the legs are. Its peaks are the marks if they give more cycles.
        settings: The thresholds.
        overlap: Whether a cycle starts at every step, rather than where the last one ended.

    Returns:
        The cycles of the usual length that the frames cover; none if there is no rhythm.
    """
    period = step_period(times, spread, settings)
    if period is None:
        return []
    from_troughs = _troughs(times, spread, period)
    from_peaks = _troughs(times, -spread, period)
    from_first_frame = [times[0], times[0] + period, times[0] + 2 * period]  # for a very short walk
    options = []
    for marks in (from_troughs, from_peaks, from_first_frame):
        cycles = pair_steps(steps_between(marks))
        cycles = [cycle for cycle in cycles if _is_usable(cycle, times, period, settings)]
        options.append(cycles if overlap else _end_to_end(cycles))
    return max(options, key=len)


def steps_of_knees(lead: Array, fps: float) -> list[Step]:
    """Find the steps of a skeleton, between the moments at which its knees pass each other.

    Args:
        lead: How far the left knee is ahead of the right, in evenly spaced frames.
        fps: Frames a second.

    Returns:
        The steps, in seconds from the first frame.
    """
    passes, left_leads = zero_crossings(low_pass(lead - lead.mean(), KNEE_CUTOFF, fps))
    return steps_between((passes / fps).tolist(), left_leads.tolist())


def lead_changes(times: Array, lead: Array, least: float) -> Array:
    """Step marks that need no unit of time: when one foot gets `least` ahead after the other."""
    apart = np.flatnonzero(abs(lead) > least)
    changes = np.diff(np.sign(lead[apart]), prepend=0) != 0
    return times[apart[changes]]


def step_period(times: Array, curve: Array, settings: RhythmSettings) -> float | None:
    """Estimate the seconds between steps, where the clock is known.

    Args:
        times: Each frame's, in seconds. Frames may be missing.
        curve: Anything that rises and falls once with each step.
        settings: The thresholds.

    Returns:
        The period, or None if the curve keeps no rhythm that a walk could have.
    """
    if len(times) < LEAST_FRAMES or times[-1] - times[0] < 2 * settings.quickest_step:
        return None
    slowest = min(settings.slowest_step, (times[-1] - times[0]) / LEAST_STEPS)
    periods = np.geomspace(settings.quickest_step, slowest, TRIED_PERIODS)
    explained = _variance_explained(times, curve, periods)
    best = explained.argmax()
    half = np.abs(periods - periods[best] / 2).argmin()
    has_harmonic = explained[half] > settings.least_harmonic * explained[best]
    if periods[best] > settings.quickest_limp and has_harmonic:
        return float(periods[best] / 2)
    return float(periods[best]) if explained[best] >= settings.least_rhythm else None


def stride_frames(swing: Array, least_rhythm: float) -> float | None:
    """Estimate the frames in a stride, where the clock is unknown and any period is possible.

    Args:
        swing: (T, D): one ankle less the other, in evenly spaced frames.
        least_rhythm: The share of its variance that must lie near one frequency.

    Returns:
        The period, or None if there is no such frequency.
    """
    padded = FINER_SPECTRUM * len(swing)
    power = (abs(np.fft.rfft(swing - swing.mean(0), padded, axis=0)) ** 2).sum(1)
    peak = max(int(power.argmax()), 1)
    lowest, highest = (int(share * peak) for share in NEAR_PEAK)
    near = power[lowest : highest + 2].sum()  # `highest` was rounded down
    return padded / peak if near > least_rhythm * power.sum() else None


def _variance_explained(times: Array, curve: Array, periods: Array) -> Array:
    """The share of a curve's variance in a sine of each period: a mean over pieces of it."""
    number = max(1, round((times[-1] - times[0]) / PHASE_SECONDS))
    pieces = np.array_split(np.arange(len(times)), number)
    pieces = [piece for piece in pieces if len(piece) >= LEAST_FRAMES]
    explained = np.zeros(len(periods))
    for piece in pieces:
        at = times[piece] - times[piece].mean()
        wave = curve[piece] - curve[piece].mean()
        wave = wave - at * (at @ wave) / (at @ at)  # less its trend
        power = np.abs(np.exp(2j * np.pi * at / periods[:, None]) @ wave) ** 2
        explained += 2 * power / (len(piece) * (wave @ wave) + 1e-12) / len(pieces)
    return explained


def _troughs(times: Array, curve: Array, period: float) -> list[float]:
    """When the smoothed curve is at its lowest for half a step on either side."""
    from scipy.signal import find_peaks

    half_step = POINTS_PER_STEP // 2
    grid = np.arange(times[0], times[-1], period / POINTS_PER_STEP)
    kernel = np.hanning(half_step + 1)
    padded = np.pad(np.interp(grid, times, curve), len(kernel) // 2, mode="edge")
    smooth = np.convolve(padded, kernel / kernel.sum(), mode="valid")
    troughs = find_peaks(-smooth, plateau_size=1)[1]["left_edges"]
    # `distance` would compare a trough only with other troughs, and so keep a dip in a slope.
    return [
        float(grid[at])
        for at in troughs
        if smooth[at] == smooth[max(at - half_step, 0) : at + half_step + 1].min()
    ]


def _is_usable(cycle: Cycle, times: Array, period: float, settings: RhythmSettings) -> bool:
    """Whether a cycle has the usual length, and frames cover it with no large hole."""
    start, end = cycle.span
    if abs((end - start) / (2 * period) - 1) >= settings.most_uneven:
        return False
    inside = times[slice(*np.searchsorted(times, cycle.span))]
    return bool(np.diff([start, *inside, end]).max() < settings.largest_hole * (end - start))


def _end_to_end(cycles: list[Cycle]) -> list[Cycle]:
    """The cycles that do not overlap an earlier one."""
    kept: list[Cycle] = []
    for cycle in cycles:
        if not kept or cycle.first.start >= kept[-1].second.end:
            kept.append(cycle)
    return kept
