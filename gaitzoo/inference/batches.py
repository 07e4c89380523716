"""The one loop that runs a network over more samples than it should take at once."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from gaitzoo.core.console import progress
from gaitzoo.recordings import Array

# A batch holds about this many numbers, so that each layer's output stays near the processor.
BATCH_NUMBERS = 2**18
SMALLEST_BATCH, LARGEST_BATCH = 4, 256
SHOWN_BATCHES = 50  # fewer pass too quickly for a progress bar


class SampleOutputs(NamedTuple):
    """What a network gives for each cycle, window or frame."""

    logits: Array  # (samples, classes)
    embeddings: Array  # (samples, features)


Engine = Callable[[Array], SampleOutputs]  # runs a network on one batch of samples


def batch_size(shape: Sequence[int]) -> int:
    """How many samples of this shape a network should take at once."""
    return max(SMALLEST_BATCH, min(LARGEST_BATCH, BATCH_NUMBERS // math.prod(shape)))


def batches(indices: Array, shape: Sequence[int]) -> list[Array]:
    """The indices, in batches of a size that suits samples of this shape."""
    size = batch_size(shape)
    return [indices[start : start + size] for start in range(0, len(indices), size)]


def forward_in_batches(
    forward: Callable[[Array], SampleOutputs], indices: Array, shape: Sequence[int]
) -> SampleOutputs:
    """The outputs for some samples, in their order.

    Args:
        forward: Fetches the samples at a batch of indices, and runs the network on them.
        indices: Which samples.
        shape: That of one sample, as the network takes it.
    """
    parts = batches(indices, shape)
    shown = progress(parts, "Scoring") if len(parts) > SHOWN_BATCHES else parts
    logits, embeddings = zip(*map(forward, shown), strict=True)
    return SampleOutputs(np.concatenate(logits), np.concatenate(embeddings))
