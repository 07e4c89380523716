"""The batches that gaitzoo's own DataModule serves. A plain loader gives `(samples, labels)`."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.utils.data import Dataset

from gaitzoo.recordings import Array


class Batch(NamedTuple):
    """Samples that have already been through the model's frozen encoder, if it has one.

    Attributes:
        x: The samples, or the encoder's output for them.
        labels: Their truth.
        indices: Their places in the data set, for models that weight each sample.
        mirrored: The encoder's output for their mirror images, if the model scores those too.
        rows: The row of the data set that each is from.
    """

    x: Tensor
    labels: Tensor
    indices: Tensor
    mirrored: Tensor | None = None
    rows: Tensor | None = None

    def to(self, device: torch.device | str) -> Batch:
        """The same batch on a device."""
        return self._each(lambda part: part.to(device))

    def only(self, kept: Tensor) -> Batch:
        """The samples for which `kept` is true."""
        return self._each(lambda part: part[kept])

    def _each(self, change: Callable[[Tensor], Tensor]) -> Batch:
        return Batch._make(None if part is None else change(part) for part in self)


AnyBatch = Batch | Sequence[Tensor]


class BatchDataset(Dataset[Batch]):
    """A data set that is indexed a whole batch at a time."""

    labels: Tensor

    def __len__(self) -> int:
        return len(self.labels)

    @abstractmethod
    def __getitem__(self, indices: Array) -> Batch:
        """The samples at these places."""


class InMemory(BatchDataset):
    """Everything that a plain loader of `(samples, labels)` gives in one pass."""

    def __init__(self, loader: Iterable[Any]) -> None:
        samples, labels, *_ = zip(*loader, strict=True)
        self.samples, self.labels = torch.cat(samples), torch.cat(labels)

    def __getitem__(self, indices: Array) -> Batch:
        at = torch.from_numpy(indices)
        return Batch(self.samples[at], self.labels[at], at)
