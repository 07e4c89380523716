"""Gait cycles, from a curve that rises and falls with each step."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gaitzoo.recordings import Array

STEP_SECONDS = (0.28, 1.5)
LEAST_RHYTHM = 0.3  # the share of the curve's variance that one frequency must explain


def step_period(times: Array, curve: Array) -> float | None:
    """The seconds between steps, or None if the curve keeps no rhythm."""
    if len(times) < 8 or times[-1] - times[0] < 2 * STEP_SECONDS[0]:
        return None
    longest = min(STEP_SECONDS[1], (times[-1] - times[0]) / 1.5)
    periods = np.geomspace(STEP_SECONDS[0], longest, 80)
    explained = np.zeros(len(periods))
    # In pieces of a few seconds, because nobody keeps one phase through a long walk.
    pieces = np.array_split(np.arange(len(times)), max(1, round((times[-1] - times[0]) / 5)))
    pieces = [piece for piece in pieces if len(piece) >= 8]
    for piece in pieces:
        at = times[piece] - times[piece].mean()
        wave = curve[piece] - curve[piece].mean()
        wave = wave - at * (at @ wave) / (at @ at)
        power = np.abs(np.exp(2j * np.pi * at / periods[:, None]) @ wave) ** 2
        explained += 2 * power / (len(piece) * (wave @ wave) + 1e-12) / len(pieces)
    best = explained.argmax()
    half = np.abs(periods - periods[best] / 2).argmin()
    # A limp makes the whole cycle the strongest rhythm, with the step as its harmonic.
    if periods[best] > 0.9 and explained[half] > explained[best] / 4:
        return float(periods[best] / 2)
    return float(periods[best]) if explained[best] >= LEAST_RHYTHM else None


def find_cycles(times: Array, curve: Array, *, overlap: bool = False) -> list[tuple[float, float]]:
    """The start and end, in seconds, of each cycle: two steps, from trough to trough.

    Peaks serve where they give more cycles. With `overlap`, a cycle starts at every step.
    """
    step = step_period(times, curve)
    if step is None:
        return []
    options = []
    for sign in (1, -1):
        marks = _troughs(times, sign * curve, step)
        cycles: list[tuple[float, float]] = []
        for start, end in zip(marks, marks[2:], strict=False):
            free = overlap or not cycles or start >= cycles[-1][1]
            if free and abs((end - start) / (2 * step) - 1) < 0.25 and _seen(times, start, end):
                cycles.append((start, end))
        options.append(cycles)
    lone = [(times[0], times[0] + 2 * step)] if _seen(times, times[0], times[0] + 2 * step) else []
    return max([*options, lone], key=len)


def _troughs(times: Array, curve: Array, step: float) -> list[float]:
    per_step = 40
    grid = np.arange(times[0], times[-1], step / per_step)
    kernel = np.hanning(per_step // 2 + 1)
    padded = np.pad(np.interp(grid, times, curve), len(kernel) // 2, mode="edge")
    smooth = np.convolve(padded, kernel / kernel.sum(), mode="valid")
    reach = per_step // 2
    lowest = sliding_window_view(np.pad(smooth, reach, mode="edge"), 2 * reach + 1).min(1)
    inner = np.flatnonzero((smooth == lowest)[1:-1] & (smooth[1:-1] < smooth[:-2])) + 1
    return grid[inner].tolist()


def _seen(times: Array, start: float, end: float) -> bool:
    """Whether frames cover the span with no large hole."""
    inside = times[(times > start) & (times < end)]
    return bool(np.diff(np.r_[start, inside, end]).max() < 0.15 * (end - start))
