"""A model's outputs for some of a run's rows, in the form that the run keeps."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from gaitzoo.recordings import Array
from gaitzoo.targets.outputs import Outputs


@dataclass(frozen=True)
class RowOutputs:
    """Uncalibrated outputs, and the rows that they are for.

    Attributes:
        rows: Indices into the run's rows.
        outputs: One line for each. Embeddings are kept only where people are matched by them.
        sample_hits: (rows, 2): how many of each row's samples were right, and how many it has.
        models: A number for each row, which those that one model scored share.
    """

    rows: Array
    outputs: Outputs
    sample_hits: Array
    models: Array

    @classmethod
    def none(cls, logits: int) -> Self:
        """Outputs for no rows."""
        outputs = Outputs(np.zeros((0, logits)), np.zeros(0), np.zeros((0, 0)))
        return cls(np.zeros(0, int), outputs, np.zeros((0, 2), int), np.zeros(0, int))

    @classmethod
    def from_tensors(cls, tensors: dict[str, Array]) -> Self:
        """The inverse of `tensors`. A run of format 1 kept no parts, and no `models`."""
        own = dict(tensors)
        rows, sample_hits = own.pop("rows"), own.pop("sample_hits")
        models = own.pop("models", np.zeros(len(rows), int))
        return cls(rows, Outputs(**own), sample_hits, models)

    def tensors(self) -> dict[str, Array]:
        """Every array, by name."""
        named = {"rows": self.rows, "sample_hits": self.sample_hits, "models": self.models}
        named |= vars(self.outputs)
        return {name: np.ascontiguousarray(values) for name, values in named.items()}

    @classmethod
    def joined(cls, pieces: Sequence[Self]) -> Self:
        """Outputs of one run, laid end to end."""
        each = [piece.tensors() for piece in pieces]
        earlier = 0
        for tensors in each:
            tensors["part_owners"] = tensors["part_owners"] + earlier
            tensors["models"] = tensors["models"] + earlier
            earlier += len(tensors["rows"])

        def end_to_end(name: str) -> Array:
            # An empty array may have no columns either, so it cannot be joined to the others.
            filled = [tensors[name] for tensors in each if len(tensors[name])]
            return np.concatenate(filled) if filled else each[0][name]

        return cls.from_tensors({name: end_to_end(name) for name in each[0]})
