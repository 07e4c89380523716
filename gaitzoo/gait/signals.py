"""Arithmetic on series of positions. Time runs along the first axis."""

import math
from functools import cache

import numpy as np

from gaitzoo.recordings import Array

FILTER_ORDER = 6  # the GAF paper's
GAUSSIAN_REACH = 5  # standard deviations, past which a Gaussian is nothing
MEDIAN_FRAMES = 2048  # at a time
FILTER_PADDING = 20  # frames mirrored at each end, in which the filter settles


def dot(first: Array, second: Array) -> Array:
    """The dot products along the last axis."""
    return np.einsum("...d,...d->...", first, second)


def norm(vectors: Array) -> Array:
    """The lengths of vectors along the last axis."""
    return np.sqrt(dot(vectors, vectors))


def unit(vectors: Array) -> Array:
    """Vectors along the last axis, scaled to a length of 1. One of no length stays so."""
    return vectors / (norm(vectors)[..., None] + 1e-12)


def smoothed(values: Array, width: float) -> Array:
    """A Gaussian mean around each frame, whose standard deviation is `width` frames.

    Near either end, it is a mean of the frames that there are.
    """
    frames = len(values)
    length = 2 ** math.ceil(math.log2(frames + GAUSSIAN_REACH * width))
    gain = np.exp(-2 * (np.pi * width * np.fft.rfftfreq(length)) ** 2)
    series = np.vstack([np.ones(frames), values.reshape(frames, -1).T])
    weights, *sums = np.fft.irfft(np.fft.rfft(series, length) * gain, length)[:, :frames]
    return (np.stack(sums, axis=1) / weights[:, None]).reshape(values.shape)


def running_median(values: Array, reach: int) -> Array:
    """The median of each frame and of `reach` more on either side. The ends are held."""
    padded = values[np.arange(-reach, len(values) + reach).clip(0, len(values) - 1)]
    windows = np.lib.stride_tricks.sliding_window_view(padded, 2 * reach + 1, axis=0)
    # Sorting copies every window, so a long series is taken in parts.
    parts = np.array_split(windows, len(windows) // MEDIAN_FRAMES + 1)
    medians = []
    for ordered in map(np.sort, parts):
        holds_nan = np.isnan(ordered[..., -1])
        medians.append(np.where(holds_nan, np.nan, ordered[..., reach]))
    return np.concatenate(medians)


def interpolate(times: Array, values: Array, at: Array) -> Array:
    """The `values` of `times`, interpolated linearly `at` other times. The ends are held."""
    place = np.interp(at, times, np.arange(len(times)))
    before = place.astype(int)
    after = np.minimum(before + 1, len(times) - 1)
    share = (place - before).reshape(-1, *[1] * (values.ndim - 1))
    return values[before] * (1 - share) + values[after] * share


def resampled(times: Array, values: Array, start: float, end: float, fps: float) -> Array:
    """The `values` of `times`, at `fps` from `start` to `end`."""
    rounding = 1e-6  # so that a span of whole frames keeps its last
    grid = start + np.arange(int((end - start) * fps + rounding) + 1) / fps
    # Each sample is a mean over its own interval, or the tracker's jitter would alias.
    quarter = 1 / fps / 4
    early = interpolate(times, values, grid - quarter)
    late = interpolate(times, values, grid + quarter)
    return (early + late) / 2


def low_pass(values: Array, cutoff: float, fps: float) -> Array:
    """Remove what is above `cutoff` Hz, by a Butterworth filter run both ways to delay nothing."""
    from scipy.signal import sosfiltfilt

    padding = min(FILTER_PADDING, len(values) - 1)
    return sosfiltfilt(_butterworth(cutoff, fps), values, axis=0, padlen=padding)


@cache
def _butterworth(cutoff: float, fps: float) -> Array:
    from scipy.signal import butter

    return butter(FILTER_ORDER, cutoff, fs=fps, output="sos")


def zero_crossings(values: Array) -> tuple[Array, Array]:
    """The fractional frames at which a series changes sign, and whether it rises at each."""
    before = np.flatnonzero(np.diff(values > 0))
    return before + values[before] / (values[before] - values[before + 1]), values[before + 1] > 0


def runs(flags: Array) -> list[list[int]]:
    """The first index and the stop of each run of true values."""
    padded = np.concatenate([[False], flags, [False]])
    return np.flatnonzero(padded[1:] != padded[:-1]).reshape(-1, 2).tolist()
