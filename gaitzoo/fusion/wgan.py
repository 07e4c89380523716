"""A small conditional Wasserstein GAN that makes more evidence like the validation outputs."""

import numpy as np
import torch
from torch import Tensor, nn

from gaitzoo.fusion.evidence import Evidence, normalised
from gaitzoo.recordings import Array

NOISE, HIDDEN, STEPS, BATCH = 8, 48, 300, 64


def with_generated(evidence: Evidence, labels: Array) -> tuple[Evidence, Array]:
    """The events, and as many generated ones with the same labels, absences and doubts."""
    count, sources, classes = evidence.probabilities.shape
    real = np.log(
        np.concatenate([evidence.probabilities, evidence.strangeness[..., None]], -1) + 1e-3
    )
    mean, spread = real.mean(0), real.std(0) + 1e-6
    with torch.random.fork_rng():
        torch.manual_seed(0)
        conditions = torch.eye(classes)[labels]
        made = _generate(torch.tensor((real - mean) / spread).float().flatten(1), conditions)
    values = np.exp(made.numpy().reshape(count, sources, -1) * spread + mean)
    shares = normalised(values[..., :-1] * evidence.knows) * evidence.present[..., None]
    both = Evidence(
        np.concatenate([evidence.probabilities, shares]),
        np.concatenate([evidence.strangeness, values[..., -1]]),
        np.concatenate([evidence.doubted] * 2),
        evidence.knows,
    )
    return both, np.concatenate([labels, labels])


def _generate(real: Tensor, conditions: Tensor) -> Tensor:
    def network(inputs: int, outputs: int) -> nn.Module:
        first = nn.Linear(inputs + conditions.shape[1], HIDDEN)
        return nn.Sequential(first, nn.LeakyReLU(0.2), nn.Linear(HIDDEN, outputs))

    def fake(given: Tensor) -> Tensor:
        return generator(torch.cat([torch.randn(len(given), NOISE), given], 1))

    generator, critic = network(NOISE, real.shape[1]), network(real.shape[1], 1)
    making, judging = (torch.optim.RMSprop(net.parameters(), 3e-3) for net in (generator, critic))
    for step in range(4 * STEPS):
        at = torch.randint(len(real), (BATCH,))
        scores = [
            critic(torch.cat([x, conditions[at]], 1)).mean()
            for x in (real[at], fake(conditions[at]))
        ]
        optimizer, sign = (making, 1) if step % 4 == 3 else (judging, -1)
        optimizer.zero_grad()
        (sign * (scores[0] - scores[1])).backward()
        optimizer.step()
        for parameter in critic.parameters():
            parameter.data.clamp_(-0.1, 0.1)  # keeps the critic Lipschitz
    return fake(conditions).detach()
