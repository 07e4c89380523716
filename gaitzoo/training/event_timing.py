"""The recipe of the networks that time gait events. `benchmarks/events.py` runs and scores it."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from gaitzoo.core.settings import Settings
from gaitzoo.gait.events.timing import EventTimer
from gaitzoo.nets.event_timer import EventTimerNet
from gaitzoo.training.event_examples import Examples, Variation

STATISTICS_FROM = 2000  # windows, which are enough for each channel's mean and spread
LEAST_SPREAD = 0.1  # so that a channel that hardly varies in training is not magnified


class EventRecipe(Settings):
    """How one kind of event network is trained.

    Attributes:
        variation: How the copies of each walk differ.
        copies: Of each walk.
        members: How many networks are averaged.
        width: The channels of each.
        steps: Of AdamW, under a one-cycle schedule.
        batch_size: Windows in a step.
        lr: The highest learning rate.
        weight_decay: AdamW's.
    """

    variation: Variation = Variation()
    copies: int = 80
    members: int = 3
    width: int = 32
    steps: int = 1500
    batch_size: int = 64
    lr: float = 4e-3
    weight_decay: float = 0.05


RECIPES = {
    "markers": EventRecipe(),
    # For depth sensors and pose estimators, which are slower and far noisier than motion capture.
    "joints": EventRecipe(
        variation=Variation(
            tilt=3,
            placement=0.025,
            rates=(15, 25, 30, 30, 30, 50, 60, 100),
            jitter=0.015,
            shake=0.015,
        )
    ),
}


def fit_event_timer(parts: Sequence[Examples], recipe: EventRecipe, seed: int = 0) -> EventTimer:
    """Train a recipe's networks for the least absolute error in time.

    Args:
        parts: From `make_examples`, with the recipe's `variation` and `copies`.
        recipe: One of RECIPES, or your own.
        seed: Sets the starting weights and the order of the examples.

    Returns:
        The networks, to run without torch. Their `tensors` are what a file of them holds.
    """
    examples = [torch.from_numpy(np.concatenate(column)) for column in zip(*parts, strict=True)]
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        members = nn.ModuleList(_fit(examples, recipe) for _ in range(recipe.members))
    return EventTimer({name: tensor.numpy() for name, tensor in members.state_dict().items()})


def _fit(examples: list[torch.Tensor], recipe: EventRecipe) -> EventTimerNet:
    windows, are_strikes, earliest, latest = examples
    some = windows[torch.randint(len(windows), (STATISTICS_FROM,))].float().flatten(0, 1)
    net = EventTimerNet(some.mean(0), some.std(0).clamp(min=LEAST_SPREAD), recipe.width)
    optimizer = torch.optim.AdamW(net.parameters(), weight_decay=recipe.weight_decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, recipe.lr, total_steps=recipe.steps)
    for batch in torch.randint(len(windows), (recipe.steps, recipe.batch_size)):
        shifts = net(windows[batch].float(), are_strikes[batch])
        errors = (earliest[batch] - shifts).relu() + (shifts - latest[batch]).relu()
        optimizer.zero_grad()
        errors.mean().backward()
        optimizer.step()
        schedule.step()
    return net
