"""Smoothing for angle curves. A tracker's jitter would otherwise add to every range."""

import numpy as np

from gaitzoo.gait.signals import smoothed
from gaitzoo.recordings import Array

# Widths in seconds. The light one passes what is below about 6.5 Hz, as laboratories do for
# markers. The heavy one passes 4 Hz, which still keeps a stride's first three harmonics.
LIGHT_SECONDS, HEAVY_SECONDS = 0.03, 0.05
# Degrees RMS that light smoothing removes. Walking itself has less than the first to lose.
STEADY, JITTERY = 1.0, 2.0
GLITCH = 15  # degrees off the smooth curve: no joint goes so far and back within a few frames
GLITCH_SECONDS = 0.035  # to each side of a glitch: resampling spreads it up to a tracker's frame


def without_jitter(angles: Array, fps: float) -> Array:
    """Bridge each curve's glitches, and smooth it by as much as it needs.

    Args:
        angles: Degrees (frames, curves), with NaN for what is unknown. That stays NaN.
        fps: Frames a second.
    """
    lost = np.isnan(angles)
    curves = _bridged(angles, lost)
    light = _low_passed(curves, LIGHT_SECONDS * fps)
    glitches = abs(curves - light) > GLITCH
    if glitches.any():
        curves = _bridged(curves, _widened(glitches, round(GLITCH_SECONDS * fps)))
        light = _low_passed(curves, LIGHT_SECONDS * fps)

    jitter = np.sqrt(((curves - light) ** 2).sum(0) / np.maximum((~lost).sum(0), 1))
    # A blend, so that two legs that are tracked about as well are smoothed about as much.
    share = np.interp(jitter, [STEADY, JITTERY], [0, 1])
    heavy = _low_passed(curves, HEAVY_SECONDS * fps) if share.any() else light
    return np.where(lost, np.nan, light + share * (heavy - light))


def _low_passed(curves: Array, width: float) -> Array:
    """A Gaussian mean, with the peaks that it flattens put back by Tukey's "twicing"."""
    once = smoothed(curves, width)
    return once + smoothed(curves - once, width)


def _bridged(curves: Array, gaps: Array) -> Array:
    """The curves with straight lines across their gaps. Nothing is left NaN."""
    bridged = np.nan_to_num(curves)
    frames = np.arange(len(curves))
    for column in np.flatnonzero(gaps.any(0) & ~gaps.all(0)):
        kept = ~gaps[:, column]
        bridged[:, column] = np.interp(frames, frames[kept], curves[kept, column])
    return bridged


def _widened(flags: Array, frames: int) -> Array:
    """Flags that also hold for so many frames before and after."""
    wide = flags.copy()
    for shift in range(1, frames + 1):
        wide[shift:] |= flags[:-shift]
        wide[:-shift] |= flags[shift:]
    return wide
