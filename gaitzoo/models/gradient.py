"""Learning by gradient descent."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from gaitzoo.core.errors import GaitzooError
from gaitzoo.models.base import Batch, GaitModel
from gaitzoo.models.task import Optimizer, Task

LOG_EVERY = 50  # batches: logging costs as much as a small network's step
# A batch that holds a very rare class counts as at most this many ordinary ones.
HEAVIEST_BATCH = 4
MOMENTUM = 0.9  # of SGD
WARM_UP = 1 / 8  # the share of the steps over which the learning rate rises


class Classifier(GaitModel):
    """Any network from samples to features (N, E), with a linear layer added on top."""

    def __init__(
        self,
        task: Task,
        net: nn.Module,
        *,
        encoder: nn.Module | None = None,
        augmented: int = 0,
        dropout: float = 0.1,
    ) -> None:
        super().__init__(task, encoder, augmented)
        self.net = net
        with torch.no_grad():
            width = net.eval()(self.encode(self.example(1))).shape[1]
        net.train()
        self.classifier = nn.Sequential(nn.Dropout(dropout), nn.Linear(width, task.num_classes))

    def features(self, encoded: Tensor) -> Tensor:
        return self.net(encoded)

    def classify(self, features: Tensor) -> Tensor:
        return self.classifier(features)

    def training_step(self, batch: Batch, batch_idx: int) -> Tensor:
        x, labels = self.varied(batch)
        logits = self.classify(self.features(x))
        weights = self.class_weights.to(labels.device)[labels]
        loss = weighted_loss(logits, labels, weights, self.task.optimizer.label_smoothing)
        if batch_idx % LOG_EVERY == 0:
            self.log(
                "train_loss",
                loss.detach(),
                on_step=False,
                on_epoch=True,
                batch_size=1,
                sync_dist=True,
            )
        return finite(loss)

    def configure_optimizers(self) -> Any:
        settings = self.task.optimizer
        optimizer = make_optimizer(settings, self.parameters())
        if settings.schedule == "constant" or self.trainer.max_epochs in (None, -1):
            return optimizer
        steps = int(self.trainer.estimated_stepping_batches)
        rate = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: one_cycle(step, steps))
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": rate, "interval": "step"}}


def make_optimizer(settings: Optimizer, parameters: Iterable[Tensor]) -> torch.optim.Optimizer:
    """The optimiser that the settings name, over the parameters that are not frozen."""
    trained = [parameter for parameter in parameters if parameter.requires_grad]
    if settings.name == "sgd":
        return torch.optim.SGD(trained, settings.lr, MOMENTUM, weight_decay=settings.weight_decay)
    kind = torch.optim.AdamW if settings.name == "adamw" else torch.optim.Adam
    return kind(trained, settings.lr, weight_decay=settings.weight_decay, fused=True)


def one_cycle(step: int, steps: int) -> float:
    """The share of the top learning rate: up during the warm-up, then down."""
    done = (step + 1) / (steps + 1)
    return min(done / WARM_UP, (1 - done) / (1 - WARM_UP))


def weighted_loss(logits: Tensor, labels: Tensor, weights: Tensor, smoothing: float) -> Tensor:
    """The batch's cross-entropy, given each sample's weight. Weights average 1 over an epoch."""
    losses = cross_entropy(logits, labels, reduction="none", label_smoothing=smoothing)
    excess = (weights.mean() / HEAVIEST_BATCH).clamp(min=1)
    return (losses * weights).mean() / excess


def finite(loss: Tensor) -> Tensor:
    """The loss, unless training has diverged."""
    if not loss.isfinite():
        raise GaitzooError("The loss became NaN, so training stopped. Try a lower optimizer.lr.")
    return loss
