"""How a recording was made, in ways that should say nothing of its label."""

from itertools import islice
from typing import NamedTuple

import numpy as np

from gaitzoo.inputs import Samples
from gaitzoo.recordings import Array, Pictures, Recording, Silhouettes, Skeleton, Sound

FRAMES_FOR_A_RATE = 4  # of a video, which are decoded a second time


class Timing(NamedTuple):
    """A recording's frames, or sound samples, a second, and its length. None is unknown."""

    rate: float | None = None
    seconds: float | None = None


def timing_of(recording: Recording, samples: Samples) -> Timing:
    """A recording's rate and length. A video's length is that of the walk that was used."""
    if isinstance(recording, Sound):
        return Timing(recording.rate, len(recording.samples) / recording.rate)
    if isinstance(recording, Skeleton | Silhouettes):
        return Timing(_rate(recording.times), float(np.ptp(recording.times)))
    if isinstance(recording, Pictures):
        first = [time for time, _ in islice(recording.frames(), FRAMES_FOR_A_RATE)]
        seconds = None if samples.times is None else float(np.ptp(samples.times))
        return Timing(_rate(np.array(first)), seconds)
    return Timing()


def _rate(times: Array) -> float | None:
    steps = np.diff(times)
    return float(1 / np.median(steps[steps > 0])) if (steps > 0).any() else None
