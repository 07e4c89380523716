"""95% intervals over subjects. One person's walks are alike, so they are no separate evidence.

A score's standard error comes from leaving out each subject in turn (the jackknife). For a score
with two ends, such as a share, it is turned into the number of independent cases that would be as
exact, and the interval is Wilson's for so many (after Korn and Graubard 1998). That interval stays
between the ends, and is wide even when a few people were all answered rightly.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gaitzoo.recordings import Array

LEVEL = 0.95
LEAST_SUBJECTS = 3  # two would give a standard error from a single difference
MOST_GROUPS = 200  # more subjects are left out a few at a time, so that the time grows no further
NO_ERROR = 1e-12  # a smaller standard error is only rounding


@dataclass(frozen=True)
class Statistic:
    """A score that can be worked out again on some of the tested rows.

    Attributes:
        of: From a mask of the rows to their score, which is NaN if they do not define it.
        counted: A mask of the rows that it rests on.
        lowest: The least that it can be.
        highest: The most.
    """

    of: Callable[[Array], float]
    counted: Array
    lowest: float = 0.0
    highest: float = 1.0

    @property
    def value(self) -> float | None:
        """The score of all its rows; None if they do not define it."""
        value = self.of(self.counted) if self.counted.any() else math.nan
        return None if math.isnan(value) else float(value)

    def interval(self, subjects: Sequence[str]) -> list[float] | None:
        """Where the score for all such people should lie, given each row's subject.

        It is None if there are too few people, or if they give no hint of how much it varies.
        """
        from scipy.special import ndtri, stdtrit

        value, groups = self.value, self._groups(subjects)
        if value is None or len(groups) < LEAST_SUBJECTS:
            return None
        tail = (1 + LEVEL) / 2
        margin = float(stdtrit(len(groups) - 1, tail)) * self._standard_error(groups)
        span = self.highest - self.lowest
        if math.isinf(span):
            ends = [max(value - margin, self.lowest), min(value + margin, self.highest)]
            return ends if margin > NO_ERROR else None

        share, z = min(max((value - self.lowest) / span, 0), 1), float(ndtri(tail))
        if min(share, 1 - share) < NO_ERROR:  # nothing varied, so each person is one case
            cases = float(len(set(np.asarray(subjects)[self.counted])))
        else:
            as_exact = share * (1 - share) * (z * span / max(margin, NO_ERROR)) ** 2
            cases = min(as_exact, int(self.counted.sum()))
        return [self.lowest + span * end for end in wilson(share, cases, z)]

    def _groups(self, subjects: Sequence[str]) -> list[Array]:
        """The masks of the rows that are left out together."""
        _, numbers = np.unique(np.asarray(subjects)[self.counted], return_inverse=True)
        group_of = np.full(len(self.counted), -1)
        group_of[self.counted] = numbers % MOST_GROUPS
        return [group_of == group for group in range(group_of.max(initial=-1) + 1)]

    def _standard_error(self, groups: list[Array]) -> float:
        without_each = np.array([self.of(self.counted & ~group) for group in groups])
        defined = without_each[~np.isnan(without_each)]
        return math.sqrt((len(defined) - 1) * defined.var()) if len(defined) else 0.0


def wilson(share: float, cases: float, z: float) -> tuple[float, float]:
    """Wilson's interval for a share of so many cases, which need not be a whole number."""
    middle = (cases * share + z**2 / 2) / (cases + z**2)
    half = z * math.sqrt(cases * share * (1 - share) + z**2 / 4) / (cases + z**2)
    return max(middle - half, 0.0), min(middle + half, 1.0)


def share_of(flags: Array, among: Array | None = None) -> Statistic:
    """The share of the rows that are flagged, of all of them or `among` some."""
    counted = np.ones(len(flags), bool) if among is None else among
    return Statistic(lambda kept: flags[kept].mean(), counted)


def mean_over_runs(statistics: Sequence[Statistic]) -> Statistic:
    """The mean of one score over several runs on the same rows."""
    return replace(
        statistics[0], of=lambda kept: float(np.mean([each.of(kept) for each in statistics]))
    )


def difference(one: Statistic, other: Statistic) -> Statistic:
    """One score less another of the same rows. Both lose the same person at a time."""
    return Statistic(lambda kept: one.of(kept) - other.of(kept), one.counted, -math.inf, math.inf)
