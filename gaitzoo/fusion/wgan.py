"""More evidence like the validation outputs, from a small conditional Wasserstein GAN (WGAN).

A generative adversarial network (GAN) trains a generator until a critic cannot tell what it makes
from the real thing.
"""

import numpy as np
import torch
from torch import Tensor, nn

from gaitzoo.fusion.evidence import Evidence, normalised
from gaitzoo.recordings import Array

# All small, because an event is only a few dozen numbers.
NOISE_WIDTH, HIDDEN_WIDTH, BATCH = 8, 48, 64
GENERATOR_STEPS = 300
CRITIC_STEPS = 3  # before each of the generator's
LEARNING_RATE, LEAKY_SLOPE = 3e-3, 0.2
WEIGHT_LIMIT = 0.1  # clipping keeps the critic Lipschitz, as the Wasserstein distance needs
LOG_FLOOR = 1e-3  # added so that the logarithm of an absent source's zeros is finite
LEAST_SPREAD = 1e-6  # so that a constant can be standardised


def with_generated(evidence: Evidence, labels: Array) -> tuple[Evidence, Array]:
    """The events, and as many generated ones with the same labels, absences and quality flags.

    Args:
        evidence: N real events.
        labels: Their true classes (N,).

    Returns:
        2 N events, the real ones first, and their labels.
    """
    count, sources, classes = evidence.probabilities.shape
    outputs = np.concatenate([evidence.probabilities, evidence.strangeness[..., None]], -1)
    real = np.log(outputs + LOG_FLOOR)  # (N, S, K + 1)
    mean, spread = real.mean(0), real.std(0) + LEAST_SPREAD
    standardised = torch.tensor((real - mean) / spread).float().flatten(1)
    with torch.random.fork_rng():
        torch.manual_seed(0)
        made = _generate(standardised, conditions=torch.eye(classes)[labels])
    values = np.exp(made.numpy().reshape(count, sources, -1) * spread + mean)
    probabilities = normalised(values[..., :-1] * evidence.knows) * evidence.present[..., None]
    both = Evidence(
        np.concatenate([evidence.probabilities, probabilities]),
        np.concatenate([evidence.strangeness, values[..., -1]]),
        np.concatenate([evidence.doubted, evidence.doubted]),
        evidence.knows,
    )
    return both, np.concatenate([labels, labels])


def _generate(real: Tensor, conditions: Tensor) -> Tensor:
    """Train on events (N, F) and their one-hot classes (N, K), then make one event for each."""
    features, classes = real.shape[1], conditions.shape[1]
    generator = _perceptron(NOISE_WIDTH + classes, features)
    critic = _perceptron(features + classes, 1)
    generator_optimizer = torch.optim.RMSprop(generator.parameters(), LEARNING_RATE)
    critic_optimizer = torch.optim.RMSprop(critic.parameters(), LEARNING_RATE)

    def fake(given: Tensor) -> Tensor:
        return generator(torch.cat([torch.randn(len(given), NOISE_WIDTH), given], 1))

    def distance() -> Tensor:
        """The critic's estimate of the Wasserstein distance, on a random batch."""
        batch = torch.randint(len(real), (BATCH,))
        given = conditions[batch]
        of_real = critic(torch.cat([real[batch], given], 1)).mean()
        of_fake = critic(torch.cat([fake(given), given], 1)).mean()
        return of_real - of_fake

    for _ in range(GENERATOR_STEPS):
        for _ in range(CRITIC_STEPS):
            _descend(critic_optimizer, -distance())
            for parameter in critic.parameters():
                parameter.data.clamp_(-WEIGHT_LIMIT, WEIGHT_LIMIT)
        _descend(generator_optimizer, distance())
    return fake(conditions).detach()


def _perceptron(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(
        nn.Linear(inputs, HIDDEN_WIDTH), nn.LeakyReLU(LEAKY_SLOPE), nn.Linear(HIDDEN_WIDTH, outputs)
    )


def _descend(optimizer: torch.optim.Optimizer, loss: Tensor) -> None:
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
