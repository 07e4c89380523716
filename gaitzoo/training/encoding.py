"""A model's frozen encoder, run over a data set once and cached, and batches of its output."""

from collections.abc import Iterator
from itertools import batched, islice

import numpy as np
import torch
import xxhash
from torch import Tensor

from gaitzoo.core.console import progress
from gaitzoo.core.files import fingerprint
from gaitzoo.data.cache import Facts, Stored, cached, earlier_rows, rows_at
from gaitzoo.data.prepared import Prepared
from gaitzoo.inference.batches import batch_size, batches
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
        self.copies = _encoded_copies(model, prepared, count)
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


def _encoded_copies(model: GaitModel, prepared: Prepared, count: int) -> list[Stored]:
    """The encoder's output for the first `count` copies; with no encoder, just the samples."""
    if not model.encoder:
        return [prepared.samples]
    weights = [(part.name, part.pooled, part.checksum()) for part in backbones(model).values()]
    copies = []
    for copy in range(count):
        augmentation = (copy, _augmentation(model)) if copy >= model.sides else None
        family = fingerprint(model.input.shape, weights, copy % model.sides, augmentation)
        copies.append(_encoded_copy(model, prepared, copy, family))
    return copies


def _encoded_copy(model: GaitModel, prepared: Prepared, copy: int, family: str) -> Stored:
    """One copy of the data set. Only recordings that the cache lacks go through the encoder."""
    facts: list[Facts] = []

    def make() -> Iterator[Array]:
        for digest, count in zip(prepared.sample_digests, prepared.counts.tolist(), strict=True):
            facts.append({"key": digest, "n": count})
        earlier = earlier_rows(family)
        unmade = {row: own["key"] for row, own in enumerate(facts) if own["key"] not in earlier}
        new = _encode(model, _copied(model, prepared, unmade, copy))
        # So that a run draws the same numbers whether or not the cache was warm.
        with torch.random.fork_rng():
            for own in progress(facts, "Backbone features"):
                fetch = earlier.get(own["key"])
                yield fetch()[0] if fetch else np.stack([*islice(new, own["n"])])

    content = fingerprint(prepared.samples.facts["content"], prepared.starts.tobytes())
    return cached(f"{family}-{content}", make, lambda: {"rows": facts})


def _augmentation(model: GaitModel) -> str:
    """What the augmentation does to a fixed batch, so that a changed one is never served stale."""
    with torch.random.fork_rng():
        torch.manual_seed(0)
        return fingerprint(model.augment(model.example().float()).round().sum().item())


def _copied(
    model: GaitModel, prepared: Prepared, digests: dict[int, str], copy: int
) -> Iterator[Tensor]:
    """One copy of each sample of the rows that `digests` names.

    A row's digest seeds its augmentation, so that it does not depend on the other recordings.
    """
    for row, digest in digests.items():
        torch.manual_seed(xxhash.xxh3_64_intdigest(digest.encode(), seed=copy))
        for at in batches(prepared.samples_of([row]), model.input.shape):
            samples = torch.from_numpy(rows_at(prepared.samples, at))
            yield from model.copy_of(samples.to(model.device), copy)


@torch.inference_mode()
def _encode(model: GaitModel, samples: Iterator[Tensor]) -> Iterator[Array]:
    """The encoder's output for each sample, as it is stored."""
    for batch in batched(samples, batch_size(model.input.shape), strict=False):
        yield from model.encode(torch.stack(batch)).movedim(1, -1).half().cpu().numpy()
