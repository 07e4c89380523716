"""The batches that gaitzoo's own DataModule serves. A plain loader gives `(samples, labels)`."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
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
    """

    x: Tensor
    labels: Tensor
    indices: Tensor
    mirrored: Tensor | None = None

    def to(self, device: torch.device | str) -> "Batch":
        """The same batch on a device."""
        mirrored = None if self.mirrored is None else self.mirrored.to(device)
        return Batch(self.x.to(device), self.labels.to(device), self.indices.to(device), mirrored)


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
        self.samples, self.labels = torch.cat(samples), torch.cat(labels).long()

    def __getitem__(self, indices: Array) -> Batch:
        at = torch.from_numpy(indices)
        return Batch(self.samples[at], self.labels[at], at)
