"""Changing a sound's sampling rate, cheaply even where the two rates share no divisor.

The filter is torchaudio's default, a sinc under a Hann window, on which the released weights were
trained. torchaudio itself would lay it out in a table of gigabytes for a rate such as 44,101 Hz.
"""

import math

import numpy as np

from gaitzoo.recordings import Array

ZERO_CROSSINGS = 6  # of the sinc, on each side
ROLL_OFF = 0.99  # of the lower Nyquist frequency: what lies above is filtered out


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
    from scipy.signal import resample_poly

    divisor = math.gcd(rate, new_rate)
    down, up = rate // divisor, new_rate // divisor
    return resample_poly(samples, up, down, window=_low_pass_filter(up, down))


def _low_pass_filter(up: int, down: int) -> Array:
    """The filter's taps, for a sound at `up` times its own rate."""
    cutoff = ROLL_OFF / max(up, down)  # of that sound's Nyquist frequency
    reach = math.floor(ZERO_CROSSINGS / cutoff)
    crossings = cutoff * np.arange(-reach, reach + 1, dtype=np.float32)
    hann = np.cos(np.pi / 2 * crossings / ZERO_CROSSINGS) ** 2
    return cutoff * np.sinc(crossings) * hann
