"""Learning by gradient descent."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from gaitzoo.errors import GaitzooError
from gaitzoo.models.base import Batch, GaitModel
from gaitzoo.models.task import Optimizer, Task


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
        loss = cross_entropy(logits, labels, label_smoothing=self.task.optimizer.label_smoothing)
        if batch_idx % 50 == 0:  # logging costs as much as a small network's step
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
    trained = [parameter for parameter in parameters if parameter.requires_grad]
    if settings.name == "sgd":
        return torch.optim.SGD(trained, settings.lr, 0.9, weight_decay=settings.weight_decay)
    kind = torch.optim.AdamW if settings.name == "adamw" else torch.optim.Adam
    return kind(trained, settings.lr, weight_decay=settings.weight_decay, fused=True)


def one_cycle(step: int, steps: int) -> float:
    """The share of the top learning rate: up over the first eighth of the steps, then down."""
    done = (step + 1) / (steps + 1)
    return min(8 * done, 8 / 7 * (1 - done))


def finite(loss: Tensor) -> Tensor:
    if not loss.isfinite():
        raise GaitzooError("The loss became NaN, so training stopped. Try a lower optimizer.lr.")
    return loss
