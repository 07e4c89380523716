"""Running a network over more samples than it should take at once."""

import math
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from gaitzoo.recordings import Array

Engine = Callable[[Array], tuple[Array, Array]]  # samples to logits and embeddings

# Once glibc has freed a block this large, it reuses smaller ones instead of asking the system for
# fresh pages. A backbone would spend half of its time on those.
np.empty(2**25 - 2**16, np.uint8)


def batches(items: Array, shape: Sequence[int]) -> list[Array]:
    """For samples of this shape, as many at a time as keep a layer's output under that size."""
    size = max(4, min(256, 2**18 // math.prod(shape)))
    return [items[start : start + size] for start in range(0, len(items), size)]


def joined(outputs: Iterable[Sequence[Array]]) -> tuple[Array, Array]:
    """All the logits and all the embeddings, from those of each batch."""
    logits, embeddings = map(np.concatenate, zip(*outputs, strict=True))
    return logits, embeddings
