"""A model's frozen encoder, run over a data set once and cached, and batches of its output."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import torch
from torch import Tensor

from gaitzoo.core.console import progress
from gaitzoo.core.files import fingerprint
from gaitzoo.data.cache import Stored, cached, rows_at
from gaitzoo.data.prepared import Prepared
from gaitzoo.inference.batches import batches
from gaitzoo.models.base import GaitModel
from gaitzoo.models.batch import Batch, BatchDataset
from gaitzoo.nets.backbone import backbones
from gaitzoo.recordings import Array


class EncodedSamples(BatchDataset):
    """The samples of some rows, as the trained part of a model takes them.

    Args:
        model: Whose encoder, if it has one, they go through.
        prepared: The whole data set.
        rows: Which of its rows.
        training: If so, every copy that the model trains on is a sample of its own. If not, each
            sample comes once, with its mirror image where the model scores that too.
        labels: The truth for each row of the data set.
    """

    def __init__(
        self, model: GaitModel, prepared: Prepared, rows: list[int], training: bool, labels: Array
    ) -> None:
        self.training, self.has_encoder = training, model.encoder is not None
        self.at = prepared.samples_of(rows)
        count = model.copies if training else model.scored_sides
        self.copies = _encoded_copies(model, prepared.samples, count)
        self.rows = prepared.owners[self.at]
        own = torch.from_numpy(labels[self.rows])
        served = range(model.copies if training else 1)
        self.labels = torch.cat([model.labels_of_copy(own, copy) for copy in served])

    @property
    def shape(self) -> tuple[int, ...]:
        """That of one sample, as it is stored."""
        return self.copies[0].values.shape[1:]

    def __getitem__(self, indices: Array) -> Batch:
        indices = np.sort(indices)
        copies, places = np.divmod(indices, len(self.at))
        parts = [self._take(copy, places[copies == copy]) for copy in np.unique(copies)]
        x = torch.cat(parts) if len(parts) > 1 else parts[0]
        with_mirror = not self.training and len(self.copies) == 2
        mirrored = self._take(1, places) if with_mirror else None
        rows = torch.from_numpy(self.rows[places])
        return Batch(x, self.labels[indices], torch.from_numpy(indices), mirrored, rows)

    def _take(self, copy: int, places: Array) -> Tensor:
        x = torch.from_numpy(rows_at(self.copies[copy], self.at[places]))
        # Feature maps are stored channels-last, the layout that is fastest to use.
        return x.movedim(-1, 1) if self.has_encoder else x


def _encoded_copies(model: GaitModel, samples: Stored, count: int) -> list[Stored]:
    """The encoder's output for the first `count` copies; with no encoder, just the samples."""
    if not model.encoder:
        return [samples]
    weights = [(part.name, part.pooled, part.checksum()) for part in backbones(model).values()]
    copies = []
    for copy in range(count):
        augmentation = (copy, _augmentation(model)) if copy >= model.sides else None
        variant = (copy % model.sides, augmentation)
        key = fingerprint(samples.facts["content"], samples.values.shape, weights, variant)
        copies.append(cached(key, partial(_encode, model, samples, copy)))
    return copies


def _augmentation(model: GaitModel) -> str:
    """What the augmentation does to a fixed batch, so that a changed one is never served stale."""
    with torch.random.fork_rng():
        torch.manual_seed(0)
        return fingerprint(model.augment(model.example().float()).round().sum().item())


def _encode(model: GaitModel, samples: Stored, copy: int) -> Iterator[Array]:
    parts = batches(np.arange(len(samples.values)), samples.values.shape[1:])
    # Its own seed, so that a run draws the same numbers whether or not the cache was warm.
    with torch.random.fork_rng(), torch.inference_mode():
        torch.manual_seed(copy)
        for at in progress(parts, "Backbone features"):
            encoded = model.encode(torch.from_numpy(rows_at(samples, at)).to(model.device), copy)
            yield encoded.movedim(1, -1).half().cpu().numpy()
