"""The one DataModule: rows, split by a protocol, preprocessed for a model, cached and batched."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from pytorch_lightning import LightningDataModule
from torch.utils.data import DataLoader

from gaitzoo.core.console import console
from gaitzoo.core.errors import GaitzooError
from gaitzoo.core.settings import validate
from gaitzoo.core.simulated import NOTICE
from gaitzoo.data.balance import balanced_weights
from gaitzoo.data.dataset import Row
from gaitzoo.data.prepared import Prepared, prepare
from gaitzoo.data.protocols import Fold, Protocol
from gaitzoo.data.sources import as_path, open_source
from gaitzoo.models.base import GaitModel
from gaitzoo.readers import Reading
from gaitzoo.readers.options import reading_options
from gaitzoo.recordings import Array
from gaitzoo.targets.base import Target
from gaitzoo.targets.choosing import TargetSettings, make_target
from gaitzoo.training.batching import PeopleBatches, ShuffledBatches
from gaitzoo.training.encoding import EncodedSamples
from gaitzoo.training.recipe import as_section
from gaitzoo.training.sidedness import check_mirror, check_mirror_of_score

SMALLEST_BATCH = 32  # that `least_batches` may ask for: less makes BatchNorm and each step noisy
WEIGHT_WITHOUT_A_LABEL = 0.2  # of such rows together, against one class: a guess teaches less


class GaitDataModule(LightningDataModule):
    """Serves one fold to whichever model the Trainer holds. `create_datamodule` makes one.

    Attributes:
        classes: The labels, in the order of the model's logits; or a score's grades.
        target: What they are labels of.
        simulated: Whether gaitzoo's simulator made the recordings.
        prepared: The rows' samples, once it has been set up for a model.
        fold: Which rows train, validate and test, likewise.
        least_batches: In an epoch. A small data set gets smaller batches to make so many, and
            if that is not enough, is shown several times over.
        draws: The samples in an epoch, drawn evenly from classes, labs and people. With 0, an
            epoch has every sample once.
    """

    def __init__(
        self,
        rows: Sequence[Row],
        *,
        target: Target[Any] | None = None,
        protocol: Protocol | None = None,
        reading: Reading | None = None,
        batch_size: int = 32,
        workers: int = 0,
        seed: int = 0,
        model: GaitModel | None = None,
        simulated: bool = False,
    ) -> None:
        super().__init__()
        self.protocol, self.reading = protocol or Protocol(), reading or Reading()
        self.target = target or make_target("classes", self.protocol.classes(rows))
        self.rows, self.classes = rows, list(self.target.names)
        self.batch_size, self.workers, self.seed, self.model = batch_size, workers, seed, model
        self.prepared: Prepared | None = None
        self.fold: Fold | None = None
        self.simulated = simulated
        self.least_batches = self.draws = 0

    @property
    def num_classes(self) -> int:
        """How many classes a model for this data needs: 1 for a score."""
        return self.target.size

    def setup(self, stage: str | None = None) -> None:
        """Preprocess and split the rows for the Trainer's model."""
        model = self.trainer.lightning_module if self.trainer else self.model
        if not isinstance(model, GaitModel):
            raise GaitzooError("Outside a Trainer, pass model=... so that the input is known.")
        self.prepared_for(model)

    def prepared_for(self, model: GaitModel) -> tuple[Prepared, Fold]:
        """The samples and the fold for a model, which are made if its input is a new one.

        Raises:
            GaitzooError: If it has another target or number of classes, or a mirror would confuse
                two of them.
        """
        if model.target.name != self.target.name:
            raise GaitzooError(
                f"The data's target is '{self.target.name}' and the model's "
                f"'{model.target.name}': create both with the same target=."
            )
        if model.target.size != self.num_classes:
            raise GaitzooError(
                f"The data has {self.num_classes} classes and the model {model.target.size}: "
                f"create it with num_classes={self.num_classes}."
            )
        other_input = self.model and self.model.input != model.input
        if not (self.prepared and self.fold) or other_input:
            prepared = prepare(self.rows, model.input, self.reading)
            fold = self.protocol.split(self.strata(prepared), self.seed)[0]
            if model.target.can_mirror and self.target.name == "score":
                check_mirror_of_score(prepared, fold, self.target, model.input, column="")
            elif model.target.can_mirror and self.target.name == "classes":
                twins = model.target.mirror_truth(torch.arange(self.num_classes)).tolist()
                check_mirror(prepared, [fold], self.protocol, model.input, twins, self.classes)
            self.prepared, self.fold = prepared, fold
            for path, reason in prepared.skipped.items():
                console.print(f"Left out {path}: {reason}")
        self.model = model
        return self.prepared, self.fold

    def strata(self, prepared: Prepared) -> Sequence[Row]:
        """The usable rows, labelled with the groups that the split shares out."""
        return self.target.strata(prepared.rows, self.protocol.most_bands)

    def train_dataloader(self) -> DataLoader[Any]:
        """Shuffled batches of the training rows, in an order that the seed and the epoch set."""
        split = self._split("train")
        assert self.model
        by_steps = self.model.learns_by_steps
        chances = self._chances(split) if self.draws else None
        if chances is None or self.target.name == "score":  # drawn classes are even already
            self.model.weigh_samples(split.labels)
        samples = self.draws or len(split)
        trainer = self.trainer
        # Every process builds the same order and takes its own share of it.
        share = (trainer.global_rank, trainer.world_size) if trainer else (0, 1)
        size = min(self.batch_size, max(SMALLEST_BATCH, samples // max(self.least_batches, 1)))
        passes = math.ceil(self.least_batches / math.ceil(samples / size)) if by_steps else 1
        batches = ShuffledBatches(samples, size, self.seed, *share, chances, max(passes, 1))
        if by_steps and self.target.name == "identity":
            batches = PeopleBatches(split.labels.numpy(), len(batches), size, self.seed, share[0])
        # On resuming, Lightning starts to iterate before it says which epoch this is.
        batches.set_epoch(trainer.current_epoch if trainer else 0)
        return self._loader(split, batches)

    def val_dataloader(self) -> DataLoader[Any]:
        """The validation rows, in order."""
        return self._in_order(self._split("validation"))

    def test_dataloader(self) -> DataLoader[Any]:
        """The test rows, in order."""
        return self._in_order(self._split("test"))

    def predict_dataloader(self) -> DataLoader[Any]:
        """The test rows, in order."""
        return self.test_dataloader()

    def _split(self, part: str) -> EncodedSamples:
        if not (self.prepared and self.fold and self.model):
            self.setup()
        assert self.prepared and self.fold and self.model
        labels = self.target.encode([row.label for row in self.prepared.rows])
        rows = getattr(self.fold, part)
        if part == "train" and not self.model.learns_without_labels:
            rows = [index for index in rows if self.target.is_known(labels[index])]
        return EncodedSamples(self.model, self.prepared, rows, part == "train", labels)

    def _chances(self, split: EncodedSamples) -> Array:
        """How likely each training sample is to be drawn. A long walk counts as a short one."""
        assert self.prepared
        owners, of_sample = np.unique(split.rows, return_inverse=True)
        strata = self.strata(self.prepared)
        rows = [strata[index] for index in owners]
        weights = balanced_weights(rows) / self.prepared.counts[owners]
        weights[[not row.label for row in rows]] *= WEIGHT_WITHOUT_A_LABEL
        chances = np.tile(weights[of_sample], len(split) // len(split.rows))  # for each copy
        return chances / chances.sum()

    def _in_order(self, split: EncodedSamples) -> DataLoader[Any]:
        starts = range(0, len(split), self.batch_size)
        return self._loader(
            split, [np.arange(s, min(s + self.batch_size, len(split))) for s in starts]
        )

    def _loader(self, split: EncodedSamples, batches: Any) -> DataLoader[Any]:
        # Its own generator: otherwise each new iterator would draw from the training's numbers.
        return DataLoader(
            split, None, sampler=batches, num_workers=self.workers, generator=torch.Generator()
        )


def create_datamodule(
    name: str,
    root: Any = None,
    *,
    model: GaitModel | None = None,
    target: str | dict[str, Any] = "classes",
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
        root: Its folder, or a manifest as a file or a pandas DataFrame. With none, a simulated
            cohort is served.
        model: The model to serve outside a Trainer, which settles the preprocessing.
        target: `"classes"`, `"score"` or `"identity"`, or a recipe's `target` section.
        protocol: A protocol's name, or its settings.
        reading: Reading options, such as `{"fps": 25}`.
        batch_size: Samples in a batch.
        workers: Processes that load batches.
        seed: Sets the split and the order of the batches.
        **settings: The data set's own settings.

    Raises:
        GaitzooError: If there are no recordings, or a setting or a label is faulty.
    """
    source = open_source(name, None if root is None else as_path(root), settings)
    if source.simulated:
        console.print(NOTICE)
    split_by = validate(Protocol, as_section("protocol", protocol), "the protocol")
    learnt = validate(TargetSettings, as_section("target", target), "the target")
    rows = learnt.labelled(source.rows)
    learnt.check(rows, split_by)
    return GaitDataModule(
        rows,
        target=make_target(learnt.name, learnt.labels(rows, split_by)),
        protocol=split_by,
        reading=reading_options(reading or {}),
        batch_size=batch_size,
        workers=workers,
        seed=seed,
        model=model,
        simulated=source.simulated,
    )
