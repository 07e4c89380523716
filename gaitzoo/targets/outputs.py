"""The one table of outputs: a line for each recording, pooled from its samples'."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Self

import numpy as np

from gaitzoo.recordings import Array

# A part of a walk counts as a class of its own once it lasts this long: about four strides, and
# more than one window, so that a stumble or a tracker's slip is no change of gait.
SHORTEST_PART = 4.0  # seconds


@dataclass(frozen=True)
class Outputs:
    """A model's uncalibrated outputs for some recordings.

    A recording whose top class changes as it goes also has a line for each of its parts.

    Attributes:
        logits: (recordings, outputs), the mean over each recording's samples.
        distances: Each recording's distance from the model's prototypes.
        embeddings: (recordings, features).
        part_owners: The recording that each part belongs to, counted from 0.
        part_spans: (parts, 2), each part's start and end in seconds.
        part_logits: (parts, classes).
        part_distances: Each part's distance from the prototype of its top class.
    """

    logits: Array
    distances: Array
    embeddings: Array
    part_owners: Array = field(default_factory=partial(np.zeros, 0, int))
    part_spans: Array = field(default_factory=partial(np.zeros, (0, 2)))
    part_logits: Array = field(default_factory=partial(np.zeros, (0, 0)))
    part_distances: Array = field(default_factory=partial(np.zeros, 0))

    @classmethod
    def of_samples(
        cls,
        logits: Array,
        embeddings: Array,
        counts: Array,
        spans: Array,
        distances: Callable[[Array, Array], Array],
        shortest_part: float = SHORTEST_PART,
    ) -> Self:
        """Pool the outputs of consecutive recordings' samples.

        Args:
            logits: (samples, classes).
            embeddings: (samples, features).
            counts: How many of the samples each recording has.
            spans: (samples, 2), the seconds that each sample stands for; NaN where it has none.
            distances: From logits and embeddings, how far each lies from the model's prototypes.
            shortest_part: The seconds that a run of one class must last to be a part.
        """
        owners, parts = [], []
        for owner, (start, count) in enumerate(zip(_starts(counts), counts, strict=True)):
            own = slice(start, start + count)
            found = parts_of(logits[own].argmax(1), spans[own], shortest_part)
            owners += [owner] * len(found)
            parts += [start + samples for samples in found]

        def of_parts(values: Array) -> Array:
            means = [values[samples].mean(0) for samples in parts]
            return np.reshape(means, (len(parts), values.shape[1]))

        whole_logits, whole_embeddings = pool(logits, counts), pool(embeddings, counts)
        return cls(
            whole_logits,
            distances(whole_logits, whole_embeddings),
            whole_embeddings,
            np.array(owners, int),
            np.reshape([(spans[at[0], 0], spans[at[-1], 1]) for at in parts], (-1, 2)),
            of_parts(logits),
            distances(of_parts(logits), of_parts(embeddings)),
        )


def parts_of(classes: Array, spans: Array, shortest: float) -> list[Array]:
    """The samples of each lasting run of one class; none unless there are two classes among them.

    Runs of one class that only a brief run of another divides are one part.
    """
    if (classes == classes[0]).all():
        return []
    runs = np.split(np.arange(len(classes)), np.flatnonzero(np.diff(classes)) + 1)
    parts: list[Array] = []
    for run in runs:
        if not np.diff(spans[run]).sum() >= shortest:  # NaN, for samples with no times
            continue
        if parts and classes[parts[-1][0]] == classes[run[0]]:
            parts[-1] = np.r_[parts[-1], run]
        else:
            parts.append(run)
    return parts if len(parts) > 1 else []


def pool(values: Array, counts: Array) -> Array:
    """One row for each recording: the mean over its cycles, windows or frames."""
    return np.add.reduceat(values, _starts(counts)) / counts[:, None].astype(values.dtype)


def _starts(counts: Array) -> Array:
    return np.cumsum(counts) - counts


def class_prototypes(embeddings: Array, labels: Array, classes: int) -> Array:
    """(classes, features): each class's mean embedding."""
    members = (labels == np.arange(classes)[:, None]).astype(np.float32)
    return members @ embeddings / np.maximum(members.sum(1, keepdims=True), 1)


def distance_to_class(prototypes: Array, logits: Array, embeddings: Array) -> Array:
    """The cosine distance to the predicted class's prototype, seen from the mean of all classes."""
    centre = prototypes.mean(0)
    own, typical = embeddings - centre, prototypes[logits.argmax(1)] - centre
    lengths = np.linalg.norm(own, axis=1) * np.linalg.norm(typical, axis=1)
    return 1 - (own * typical).sum(1) / (lengths + 1e-12)
