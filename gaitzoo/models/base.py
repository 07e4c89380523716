"""What the zoo expects of a model, whichever way it learns."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self

import torch
from pytorch_lightning import LightningModule
from torch import Tensor, nn

from gaitzoo.core.errors import GaitzooError
from gaitzoo.inputs import Input
from gaitzoo.models.batch import AnyBatch, Batch
from gaitzoo.models.task import Task
from gaitzoo.nets.heads import ScoreScale
from gaitzoo.targets.base import Target

BLUEPRINT = "gaitzoo"  # the key under which a checkpoint says how to build its model
LOG_EVERY = 50  # batches: logging costs as much as a small network's step


class GaitModel(LightningModule):
    """A LightningModule from samples to logits: `encoder`, then `features`, then `classify`.

    Any loader of `(samples, labels)` will train it. gaitzoo's own DataModule is quicker for a model
    with an encoder: that part is frozen, so its output is computed once and cached, for a few fixed
    copies of each sample.

    Args:
        task: What it is built for.
        encoder: A frozen first part, such as an image backbone.
        augmented: How many augmented copies of each sample the encoder's cache holds.

    Attributes:
        sides: 2 if it trains on mirror images too, and otherwise 1.
        scored_sides: 2 if each prediction is averaged with that of the mirror image.
        copies: How many fixed copies of each sample it trains on.
        blueprint: The arguments by which `create_model` built it.
        parent: The config of the weights that it started from, as plain values, if there were any.
    """

    default_input: ClassVar[Input]
    accepts: ClassVar[tuple[str, ...]] = ()  # input kinds besides the default's
    default_classes: ClassVar[int] = 6
    trainer_needs: ClassVar[dict[str, Any]] = {}  # settings that override a recipe's
    distributable: ClassVar[bool] = True
    learns_by_steps: ClassVar[bool] = True  # if not, seeing a sample again teaches it nothing

    def __init__(self, task: Task, encoder: nn.Module | None = None, augmented: int = 0) -> None:
        super().__init__()
        self.task, self.encoder = task, encoder
        self.sides = 2 if task.target.can_mirror else 1
        self.scored_sides = self.sides
        self.copies = self.sides + augmented if encoder else 1
        self.blueprint: dict[str, Any] = {}
        self.parent: dict[str, Any] | None = None
        self._unlogged_losses: list[Tensor] = []

    @property
    def input(self) -> Input:
        """How recordings become its samples: `model.input.samples(recording).values`."""
        return self.task.input

    @property
    def target(self) -> Target[Any]:
        """What it predicts."""
        return self.task.target

    @property
    def learns_without_labels(self) -> bool:
        """Whether it can train on samples whose label is -1. If not, it is served none."""
        return False

    # What a subclass provides

    def features(self, encoded: Tensor) -> Tensor:
        """The embeddings (N, E): what the last layer sees, and what `embed` returns."""
        raise NotImplementedError

    def classify(self, features: Tensor) -> Tensor:
        """The logits (N, classes), or the scores (N, 1), for some embeddings."""
        raise NotImplementedError

    def augment(self, samples: Tensor) -> Tensor:
        """Random changes to a training batch that keep its labels. By default there are none."""
        return samples

    # From samples to logits

    def forward(self, samples: Tensor) -> Tensor:
        """The logits (N, classes) for samples (N, *input.shape)."""
        return self.outputs(samples)[0]

    def outputs(self, batch: Tensor | AnyBatch) -> tuple[Tensor, Tensor]:
        """The logits and the embeddings for samples, or for a batch from any loader.

        With test-time augmentation, each is the mean of the sample's and its mirror image's.
        """
        sides = self._encoded_sides(batch)
        embeddings = [self.features(side) for side in sides]
        logits = [self.classify(each) for each in embeddings]
        if len(sides) == 2:
            logits[1] = self.target.mirror_logits(logits[1])
        return torch.stack(logits).mean(0), torch.stack(embeddings).mean(0)

    def copy_of(self, samples: Tensor, copy: int) -> Tensor:
        """Copy 0 is the samples as they are. Odd copies are mirrored, and later ones augmented."""
        samples = samples.float()
        if copy % self.sides:
            samples = self.input.mirror(samples)
        return self.augment(samples) if copy >= self.sides else samples

    def encode(self, samples: Tensor, copy: int = 0) -> Tensor:
        """One copy of the samples, as `features` takes it."""
        samples = self.copy_of(samples, copy)
        if not self.encoder:
            return samples
        # Rounded as the cache rounds it, so that training and prediction see the same numbers.
        return self.encoder(samples).half().float()

    def example(self, count: int = 2) -> Tensor:
        """Random samples of the input's shape and type."""
        values = torch.rand(count, *self.input.shape, device=self.device)
        return (255 * values).byte() if self.input.dtype == "uint8" else values

    def _encoded_sides(self, batch: Tensor | AnyBatch) -> Sequence[Tensor]:
        if isinstance(batch, Batch) and self.encoder:
            return [side.float() for side in (batch.x, batch.mirrored) if side is not None]
        samples = batch if isinstance(batch, Tensor) else batch[0]
        return [self.encode(samples, side) for side in range(self.scored_sides)]

    # Training

    def weigh_samples(self, labels: Tensor) -> None:
        """Suit the classes' weights, or a score's scale, to a training set's labels.

        The DataModule calls this.
        """
        labels = labels[self.target.is_known(labels)]
        for part in self.modules():
            if isinstance(part, ScoreScale):
                part.fit_once(labels)
        if self.sides == 2 and not self.encoder:  # half of them are mirrored as it trains
            labels = torch.cat([labels, self.target.mirror_truth(labels)])
        self.task = replace(self.task, target=self.target.weighted_for(labels))

    def labels_of_copy(self, labels: Tensor, copy: int) -> Tensor:
        """The labels of a copy of some samples. In a mirrored one, sides trade places."""
        return self.target.mirror_truth(labels) if copy % self.sides else labels

    def varied(self, batch: AnyBatch) -> tuple[Tensor, Tensor]:
        """A training batch as `features` takes it, half mirrored and all augmented, with labels."""
        samples, labels = batch[0].float(), self.target.as_truth(batch[1])
        if isinstance(batch, Batch) and self.encoder:  # its copies were varied as they were cached
            return samples, labels
        with torch.autocast(self.device.type, enabled=False):
            if self.sides == 2:
                flip = torch.rand(len(samples), device=samples.device) < 0.5
                samples = samples.index_put((flip,), self.input.mirror(samples[flip]))
                labels = torch.where(flip, self.target.mirror_truth(labels), labels)
            if not self.encoder or self.copies > self.sides:
                samples = self.augment(samples)
        return self.encode(samples), labels

    def is_last_batch(self, batch_idx: int) -> bool:
        """Whether a training batch ends its epoch."""
        return self.trainer.is_last_batch or batch_idx + 1 == self.trainer.num_training_batches

    def log_loss(self, loss: Tensor, batch_idx: int) -> None:
        """Count a batch's loss in the epoch's mean, which is logged as `train_loss`."""
        self._unlogged_losses.append(loss.detach())
        if batch_idx % LOG_EVERY == 0 or self.is_last_batch(batch_idx):
            losses, self._unlogged_losses = torch.stack(self._unlogged_losses), []
            self.log(
                "train_loss",
                losses.mean(),
                on_step=False,
                on_epoch=True,
                batch_size=len(losses),
                sync_dist=True,
            )

    # Lightning's hooks

    def predict_step(self, batch: Tensor | AnyBatch, batch_idx: int = 0) -> Tensor:
        """The logits, as `forward` gives them."""
        return self.outputs(batch)[0]

    def validation_step(self, batch: AnyBatch, batch_idx: int) -> None:
        """Log `val_loss`, and the target's metrics, such as `val_accuracy`."""
        self._log_metrics("val", batch)

    def test_step(self, batch: AnyBatch, batch_idx: int) -> None:
        """Log `test_loss`, and the target's metrics, such as `test_accuracy`."""
        self._log_metrics("test", batch)

    def _log_metrics(self, stage: str, batch: AnyBatch) -> None:
        logits, labels = self.predict_step(batch), self.target.as_truth(batch[1])
        metrics = {"loss": self.target.losses(logits, labels).mean()}
        metrics |= self.target.batch_metrics(logits, labels)
        named = {f"{stage}_{name}": value for name, value in metrics.items()}
        self.log_dict(named, batch_size=len(labels), sync_dist=True)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        """Store how to build the model again, as plain values."""
        checkpoint[BLUEPRINT] = {"arguments": self.blueprint, "parent": self.parent}

    @classmethod
    def load_from_checkpoint(  # type: ignore[override]
        cls,
        checkpoint_path: Any,
        map_location: Any = "cpu",
        strict: bool = True,
        weights_only: bool = True,
    ) -> Self:
        """The model that a Trainer's checkpoint holds.

        Args:
            checkpoint_path: A file that Lightning saved.
            map_location: The device to put the model on.
            strict: Whether the checkpoint must hold exactly the model's weights.
            weights_only: A checkpoint is always read as tensors and plain values, never as code.

        Raises:
            GaitzooError: If it is not a checkpoint of this class of model.
        """
        from gaitzoo.models.factory import build_model

        checkpoint = torch.load(checkpoint_path, "cpu", weights_only=True)
        saved = checkpoint.get(BLUEPRINT, {})
        if not saved.get("arguments"):
            raise GaitzooError(f"{checkpoint_path} holds no model that create_model made.")
        model = build_model(**saved["arguments"], pretrained_backbones=False)
        if not isinstance(model, cls):
            raise GaitzooError(f"{checkpoint_path} holds a {model.blueprint['name']}.")
        model.parent = saved["parent"]
        model.on_load_checkpoint(checkpoint)
        model.load_state_dict(checkpoint["state_dict"], strict=strict)
        return model.to(map_location or "cpu")
