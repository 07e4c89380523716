"""The kinds of recording that a model has been shown to handle."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Self

from gaitzoo.core.settings import Settings
from gaitzoo.inputs.domain import ESTIMATOR, UNNAMED, Domain, unhandled

# A rarer kind is a few stray recordings, too few to have taught the model or tested it.
LEAST_SHARE = 0.02


class Domains(Settings):
    """For each trait of a recording, such as its view, the values that a model takes.

    Attributes:
        trained: The values that its training recordings had. A trait that is not listed is free.
        tested: Other values that its recipe vouches for. There, only very sure answers are given.
    """

    trained: dict[str, list[str]] = {}
    tested: dict[str, list[str]] = {}

    @classmethod
    def of_training(
        cls, domains: Sequence[Domain], tested: Mapping[str, Sequence[str]] | None = None
    ) -> Self:
        """From the domain of each training recording."""
        counts = Counter(pair for domain in domains for pair in _completed(domain).items())
        trained: dict[str, list[str]] = {}
        for (trait, value), count in sorted(counts.items()):
            if count >= LEAST_SHARE * len(domains):
                trained.setdefault(trait, []).append(value)
        if trained.get(ESTIMATOR) == [UNNAMED]:  # it cannot be told which estimator would be new
            del trained[ESTIMATOR]
        vouched_for = {trait: list(values) for trait, values in (tested or {}).items()}
        return cls(trained=trained, tested=vouched_for)

    def is_shifted(self, domain: Domain) -> bool:
        """Whether a recording differs in some trait from all that the model was trained on."""
        return bool(self._new_traits(domain))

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
