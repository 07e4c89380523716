"""Changing a sound's sampling rate, at a cost that does not depend on how the rates divide.

The filter is torchaudio's default, a sinc under a Hann window, on which the released weights were
trained. torchaudio lays it out in a table of (rate / d) x (new rate / d) weights, where d is the
rates' common divisor: gigabytes for 44,101 Hz. Here each output sample has only its own few taps.
"""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gaitzoo.recordings import Array

ZERO_CROSSINGS = 6  # of the sinc, on each side
ROLL_OFF = 0.99  # of the lower Nyquist frequency: what lies above is filtered out
BLOCK = 8192  # output samples made at once, few enough to stay in the processor's cache


def resample(samples: Array, rate: int, new_rate: int) -> Array:
    """Resample one channel by band-limited interpolation.

    Args:
        samples: The sound.
        rate: Its sampling rate, in Hz.
        new_rate: The rate wanted, in Hz.

    Returns:
        The same length of sound at `new_rate`, as float32.
    """
    samples = samples.astype(np.float32, copy=False)
    if rate == new_rate:
        return samples
    divisor = math.gcd(rate, new_rate)
    down, up = rate // divisor, new_rate // divisor
    cutoff = ROLL_OFF * min(1, up / down)  # of the input's Nyquist frequency
    reach = math.ceil(ZERO_CROSSINGS / cutoff)  # input samples, on each side
    filters = _filters(up, cutoff, reach)
    neighbours = sliding_window_view(np.pad(samples, reach), 2 * reach + 1)

    resampled = np.empty(math.ceil(len(samples) * up / down), np.float32)
    for start in range(0, len(resampled), BLOCK):
        outputs = np.arange(start, min(start + BLOCK, len(resampled)))
        before, phase = np.divmod(outputs * down, up)
        resampled[start : start + BLOCK] = np.einsum("nt,nt->n", neighbours[before], filters[phase])
    return resampled


def _filters(phases: int, cutoff: float, reach: int) -> Array:
    """(phases, taps): the weights for an output that falls each fraction past an input sample."""
    taps = np.arange(-reach, reach + 1, dtype=np.float32)
    fractions = np.arange(phases, dtype=np.float32) / phases
    crossings = (cutoff * (taps - fractions[:, None])).clip(-ZERO_CROSSINGS, ZERO_CROSSINGS)
    hann = np.cos(np.pi / 2 * crossings / ZERO_CROSSINGS) ** 2
    return cutoff * np.sinc(crossings) * hann
