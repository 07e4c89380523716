"""The one DataModule: rows, split by a protocol, preprocessed for a model, cached and batched."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pytorch_lightning import LightningDataModule
from torch.utils.data import DataLoader, Dataset, DistributedSampler

from gaitzoo.core.console import console
from gaitzoo.core.errors import GaitzooError
from gaitzoo.core.settings import validate
from gaitzoo.core.simulated import NOTICE
from gaitzoo.data.dataset import Row
from gaitzoo.data.names import check_labels
from gaitzoo.data.prepared import Prepared, prepare
from gaitzoo.data.protocols import Fold, Protocol
from gaitzoo.data.sources import open_source
from gaitzoo.models.base import Batch, GaitModel
from gaitzoo.readers import Reading
from gaitzoo.readers.options import reading_options
from gaitzoo.recordings import Array
from gaitzoo.training.encoding import encoded_copies, take
from gaitzoo.training.sidedness import check_mirror

SMALLEST_BATCH = 8  # that `least_batches` may ask for: BatchNorm needs a few samples


class GaitDataModule(LightningDataModule):
    """Serves one fold to whichever model the Trainer holds, or to `model`."""

    def __init__(
        self,
        rows: Sequence[Row],
        *,
        protocol: Protocol | None = None,
        reading: Reading | None = None,
        batch_size: int = 32,
        workers: int = 0,
        seed: int = 0,
        model: GaitModel | None = None,
    ) -> None:
        super().__init__()
        self.protocol, self.reading = protocol or Protocol(), reading or Reading()
        self.rows, self.classes = rows, self.protocol.classes(rows)
        self.batch_size, self.workers, self.seed, self.model = batch_size, workers, seed, model
        self.prepared: Prepared | None = None
        self.fold: Fold | None = None
        self.least_batches = 0

    @property
    def num_classes(self) -> int:
        return len(self.classes)

    def setup(self, stage: str | None = None) -> None:
        model = self.trainer.lightning_module if self.trainer else self.model
        if not isinstance(model, GaitModel):
            raise GaitzooError("Outside a Trainer, pass model=... so that the input is known.")
        if model.task.num_classes != self.num_classes:
            raise GaitzooError(
                f"The data has {self.num_classes} classes and the model {model.task.num_classes}: "
                f"create it with num_classes={self.num_classes}."
            )
        other_input = self.model and self.model.task.input != model.task.input
        if not self.prepared or other_input:
            input, mirrored = model.task.input, model.task.mirrored_classes
            prepared = prepare(self.rows, input, self.reading)
            fold = self.protocol.split(prepared.rows, self.seed)[0]
            if mirrored:
                check_mirror(prepared, [fold], self.protocol, input, mirrored, self.classes)
            self.prepared, self.fold = prepared, fold
            for path, reason in prepared.skipped.items():
                console.print(f"Left out {path}: {reason}")
        self.model = model

    def train_dataloader(self) -> DataLoader[Any]:
        split = self._split("train")
        assert self.model
        self.model.weigh_classes(split.labels)
        trainer = self.trainer
        # Every process builds the same order and takes its own share of it.
        share = (trainer.global_rank, trainer.world_size) if trainer else (0, 1)
        size = min(self.batch_size, max(SMALLEST_BATCH, len(split) // max(self.least_batches, 1)))
        batches = ShuffledBatches(len(split), size, self.seed, *share)
        # On resuming, Lightning starts to iterate before it says which epoch this is.
        batches.set_epoch(trainer.current_epoch if trainer else 0)
        return self._loader(split, batches)

    def val_dataloader(self) -> DataLoader[Any]:
        return self._in_order(self._split("validation"))

    def test_dataloader(self) -> DataLoader[Any]:
        return self._in_order(self._split("test"))

    def predict_dataloader(self) -> DataLoader[Any]:
        return self.test_dataloader()

    def _split(self, part: str) -> "Split":
        if not (self.prepared and self.fold and self.model):
            self.setup()
        assert self.prepared and self.fold and self.model
        at = self.prepared.samples_of(getattr(self.fold, part))
        index = {label: number for number, label in enumerate(self.classes)}
        labels = np.array([index.get(row.label, -1) for row in self.prepared.rows])
        copies = self.model.copies if part == "train" else 1
        return Split(self.model, self.prepared, at, labels[self.prepared.owners[at]], copies)

    def _in_order(self, split: "Split") -> DataLoader[Any]:
        starts = range(0, len(split), self.batch_size)
        return self._loader(
            split, [np.arange(s, min(s + self.batch_size, len(split))) for s in starts]
        )

    def _loader(self, split: "Split", batches: Any) -> DataLoader[Any]:
        # Its own generator: otherwise each new iterator would draw from the training's numbers.
        return DataLoader(
            split, None, sampler=batches, num_workers=self.workers, generator=torch.Generator()
        )


class Split(Dataset[Batch]):
    """Every copy of some samples, indexed a whole batch at a time."""

    def __init__(
        self, model: GaitModel, prepared: Prepared, at: Array, labels: Array, copies: int
    ) -> None:
        self.copies = encoded_copies(model, prepared.samples, copies)
        self.at, self.encoded = at, model.encoder is not None
        own = torch.from_numpy(labels)
        self.labels = torch.cat([model.labels_of_copy(own, copy) for copy in range(copies)])

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, indices: Array) -> Batch:
        indices = np.sort(indices)
        copy, place = np.divmod(indices, len(self.at))
        parts = [
            take(self.copies[c], self.at[place[copy == c]], self.encoded) for c in np.unique(copy)
        ]
        x = torch.cat(parts) if len(parts) > 1 else parts[0]
        return Batch(x, self.labels[indices], torch.from_numpy(indices))


class ShuffledBatches(DistributedSampler[Array]):
    """Batches of near equal size, so that none is left with one sample for BatchNorm.

    The order depends on the seed and the epoch alone, which lets a run resume exactly. As a
    DistributedSampler, it tells Lightning that each process already has its own share.
    """

    def __init__(self, samples: int, size: int, seed: int, rank: int = 0, world: int = 1) -> None:
        self.samples, self.seed, self.rank, self.world = samples, seed, rank, world
        self.steps = max(1, min(-(-samples // (size * world)), samples // (2 * world)))
        self.epoch = 0

    def __len__(self) -> int:
        return self.steps

    def __iter__(self) -> Iterator[Array]:
        order = np.random.default_rng([self.seed, self.epoch]).permutation(self.samples)
        return iter(np.array_split(order, self.steps * self.world)[self.rank :: self.world])


def create_datamodule(
    name: str,
    root: str | Path | None = None,
    *,
    model: GaitModel | None = None,
    protocol: str | dict[str, Any] = "holdout",
    reading: dict[str, Any] | None = None,
    batch_size: int = 32,
    workers: int = 0,
    seed: int = 0,
    **settings: Any,
) -> GaitDataModule:
    """A data set's first fold, as a LightningDataModule.

    Args:
        name: A name from `gaitzoo list datasets`.
        root: Its folder, or a manifest. With none, a simulated cohort is served.
        model: The model to serve outside a Trainer, which settles the preprocessing.
        protocol: A protocol's name, or its settings.
        reading: Reading options, such as `{"fps": 25}`.
        batch_size: Samples in a batch.
        workers: Processes that load batches.
        seed: Sets the split and the order of the batches.
        **settings: The data set's own settings.

    Raises:
        GaitzooError: If there are no recordings, or a setting or a label is faulty.
    """
    source = open_source(name, None if root is None else Path(root), settings)
    if source.simulated:
        console.print(NOTICE)
    chosen = {"name": protocol} if isinstance(protocol, str) else protocol
    split_by = validate(Protocol, chosen, "the protocol")
    check_labels(source.rows, split_by.is_identity(source.rows))
    return GaitDataModule(
        source.rows,
        protocol=split_by,
        reading=reading_options(reading or {}),
        batch_size=batch_size,
        workers=workers,
        seed=seed,
        model=model,
    )
