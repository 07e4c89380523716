"""What the models that descend a gradient share: optimisers, the schedule and the batch's loss."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim.lr_scheduler import OneCycleLR

from gaitzoo.core.errors import GaitzooError
from gaitzoo.models.task import Optimizer

MOMENTUM = 0.9  # of SGD
WARM_UP = 1 / 8  # the share of the steps over which the learning rate rises
SHORTEST_CYCLE = 16  # steps: the warm-up needs two
# A batch that holds a very rare class counts as at most this many ordinary ones.
HEAVIEST_BATCH = 4
_BATCH_NORMS = (nn.BatchNorm1d, nn.BatchNorm2d, nn.BatchNorm3d)


class RepeatedOneCycle(OneCycleLR):
    """A learning rate that rises from nothing and falls to nothing every `steps` steps."""

    def __init__(self, optimizer: torch.optim.Optimizer, lr: float, steps: int) -> None:
        self.steps = steps
        total = max(steps, SHORTEST_CYCLE)
        # Straight lines that would reach 0 one step before the first and one after the last.
        rising = WARM_UP * (total + 1)
        super().__init__(
            optimizer,
            lr,
            total,
            pct_start=rising / total,
            anneal_strategy="linear",
            cycle_momentum=False,
            div_factor=rising,
            final_div_factor=1 / WARM_UP - 1,
        )

    def step(self, epoch: int | None = None) -> None:
        """Move on by a step, and start again after the last."""
        if self.last_epoch + 1 == self.steps:
            self.last_epoch = -1
        super().step(epoch)


def make_optimizer(settings: Optimizer, parameters: Iterable[Tensor]) -> torch.optim.Optimizer:
    """The optimiser that the settings name, over the parameters that are not frozen."""
    trained = [parameter for parameter in parameters if parameter.requires_grad]
    if settings.name == "sgd":
        return torch.optim.SGD(trained, settings.lr, MOMENTUM, weight_decay=settings.weight_decay)
    kind = torch.optim.AdamW if settings.name == "adamw" else torch.optim.Adam
    return kind(trained, settings.lr, weight_decay=settings.weight_decay, fused=True)


def scheduled(settings: Optimizer, parameters: Iterable[Tensor], steps: float) -> Any:
    """What `configure_optimizers` returns.

    Args:
        settings: The optimiser and its schedule.
        parameters: The model's.
        steps: The length of one cycle. If it is not known, the rate stays constant.
    """
    optimizer = make_optimizer(settings, parameters)
    if settings.schedule == "constant" or not 0 < steps < float("inf"):
        return optimizer
    schedule = RepeatedOneCycle(optimizer, settings.lr, int(steps))
    return {"optimizer": optimizer, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}


def batch_loss(losses: Tensor, weights: Tensor) -> Tensor:
    """The weighted mean of the samples' losses. Weights average 1 over an epoch.

    Raises:
        GaitzooError: If training has diverged.
    """
    excess = (weights.mean() / HEAVIEST_BATCH).clamp(min=1)
    loss = (losses * weights).mean() / excess
    if not loss.isfinite():
        raise GaitzooError("The loss became NaN, so training stopped. Try a lower optimizer.lr.")
    return loss


@contextmanager
def in_evaluation(*nets: nn.Module) -> Iterator[None]:
    """Put networks in evaluation mode, and then each of their layers back as it was."""
    modes = {layer: layer.training for net in nets for layer in net.modules()}
    for net in nets:
        net.eval()
    try:
        yield
    finally:
        for layer, was_training in modes.items():
            layer.training = was_training


def normalising(net: nn.Module, samples: int) -> AbstractContextManager[None]:
    """For a training step. A lone sample has no statistics, so BatchNorm then uses its own."""
    layers = net.modules() if samples == 1 else ()
    return in_evaluation(*(layer for layer in layers if isinstance(layer, _BATCH_NORMS)))
