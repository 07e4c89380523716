"""Which samples make up each batch of an epoch."""

from collections.abc import Iterator

import numpy as np
from torch.utils.data import DistributedSampler

from gaitzoo.recordings import Array

SAMPLES_OF_A_PERSON = 4  # in a batch, so that each has three to be drawn toward


class ShuffledBatches(DistributedSampler[Array]):
    """Batches of near equal size, so that none is left with one sample for BatchNorm.

    The order depends on the seed and the epoch alone, which lets a run resume exactly. As a
    DistributedSampler, it tells Lightning that each process already has its own share.

    Args:
        samples: In a pass.
        size: Of a batch.
        seed: Sets the order.
        rank: This process's number.
        world: How many processes there are.
        chances: How likely each sample of the data set is to be drawn. Without them, each comes
            once in a pass.
        passes: Over the samples in an epoch, each in an order of its own.
    """

    def __init__(
        self,
        samples: int,
        size: int,
        seed: int,
        rank: int = 0,
        world: int = 1,
        chances: Array | None = None,
        passes: int = 1,
    ) -> None:
        self.chances, self.passes = chances, passes
        self.samples, self.seed, self.rank, self.world = samples, seed, rank, world
        self.steps = max(1, min(-(-samples // (size * world)), samples // (2 * world)))
        self.epoch = 0

    def __len__(self) -> int:
        return self.steps * self.passes

    def __iter__(self) -> Iterator[Array]:
        rng = np.random.default_rng([self.seed, self.epoch])
        for _ in range(self.passes):
            if self.chances is None:
                order = rng.permutation(self.samples)
            else:
                order = rng.choice(len(self.chances), self.samples, p=self.chances)
            yield from np.array_split(order, self.steps * self.world)[self.rank :: self.world]


class PeopleBatches(ShuffledBatches):
    """Batches that hold a few samples of each of several people, as a metric loss needs.

    Every person is as likely to be drawn, however many samples they have.

    Args:
        people: Each sample's person.
        steps: The batches in an epoch.
        size: Of a batch, if there are enough people.
        seed: Sets the draws.
        rank: This process's number. Each draws its own batches.
    """

    def __init__(self, people: Array, steps: int, size: int, seed: int, rank: int = 0) -> None:
        super().__init__(len(people), size, seed, rank)
        order = np.argsort(people, kind="stable")
        self.samples_of = np.split(order, np.flatnonzero(np.diff(people[order])) + 1)
        self.people = min(max(2, size // SAMPLES_OF_A_PERSON), len(self.samples_of))
        self.steps = steps

    def __iter__(self) -> Iterator[Array]:
        rng = np.random.default_rng([self.seed, self.epoch, self.rank])

        def some_of(person: int) -> Array:
            own = self.samples_of[person]
            return rng.choice(own, SAMPLES_OF_A_PERSON, replace=len(own) < SAMPLES_OF_A_PERSON)

        for _ in range(self.steps):
            people = rng.choice(len(self.samples_of), self.people, replace=False)
            yield np.concatenate(list(map(some_of, people)))
