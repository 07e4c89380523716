"""The kinds of recording that a model has been shown to handle."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Self

from gaitzoo.core.settings import Settings
from gaitzoo.data.balance import balanced_weights
from gaitzoo.data.dataset import Row
from gaitzoo.inputs.domain import ESTIMATOR, UNNAMED, Domain, unhandled

# A rarer kind is a few stray recordings, too few to have taught the model or tested it.
LEAST_SHARE = 0.02


class Domains(Settings):
    """For each trait of a recording, such as its view, the values that a model takes.

    Attributes:
        trained: The values that its training recordings had. A trait that is not listed is free.
        tested: Other values that its recipe vouches for. There, only very sure answers are given.
        floors: For some traits, a higher probability that an answer then needs.
    """

    trained: dict[str, list[str]] = {}
    tested: dict[str, list[str]] = {}
    floors: dict[str, float] = {}

    @classmethod
    def of_training(
        cls,
        rows: Sequence[Row],
        domains: Sequence[Domain],
        trained_on: Sequence[int],
        tested: Mapping[str, Sequence[str]] | None = None,
        floors: Mapping[str, float] | None = None,
    ) -> Self:
        """The domains of a model's labelled training rows. A small lab's count like a large one's.

        Args:
            rows: A data set.
            domains: How each of them was made.
            trained_on: Which of them the model was trained on.
            tested: The other values that it is vouched for, by trait.
            floors: The probability that an answer needs there, for the traits that have their own.
        """
        labelled = [index for index in trained_on if rows[index].label]
        weights = balanced_weights([rows[index] for index in labelled])
        shares: dict[tuple[str, str], float] = defaultdict(float)
        for index, weight in zip(labelled, weights.tolist(), strict=True):
            for trait_and_value in _completed(domains[index]).items():
                shares[trait_and_value] += weight / len(labelled)
        trained: dict[str, list[str]] = {}
        for (trait, value), share in sorted(shares.items()):
            if share >= LEAST_SHARE:
                trained.setdefault(trait, []).append(value)
        if trained.get(ESTIMATOR) == [UNNAMED]:  # it cannot be told which estimator would be new
            del trained[ESTIMATOR]
        vouched_for = {trait: list(values) for trait, values in (tested or {}).items()}
        return cls(trained=trained, tested=vouched_for, floors=dict(floors or {}))

    def floor(self, domain: Domain, shifted_floor: float) -> float:
        """The probability that a recording needs for its domain: 0 if it was trained on.

        Args:
            domain: How the recording was made.
            shifted_floor: What any other domain needs, unless a trait's own floor is higher.
        """
        floors = [
            max(shifted_floor, self.floors.get(trait, 0)) for trait in self._new_traits(domain)
        ]
        return max(floors, default=0.0)

    def reason(self, domain: Domain) -> str | None:
        """Why a recording of this domain is declined, and what to do; None if it is not."""
        for trait, value in self._new_traits(domain).items():
            if value not in self.tested.get(trait, ()):
                return unhandled(trait, value, self.trained[trait])
        return None

    def _new_traits(self, domain: Domain) -> Domain:
        return {
            trait: value
            for trait, value in _completed(domain).items()
            if trait in self.trained and value not in self.trained[trait]
        }


def _completed(domain: Domain) -> Domain:
    """To a model that knows one estimator's poses, a table that names none is new too."""
    return domain | {ESTIMATOR: domain.get(ESTIMATOR, UNNAMED)}
