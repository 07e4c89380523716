"""Thresholds that a new recording exceeds at a stated rate, by split conformal prediction.

If a share `r` of `n` held-out walks score above a threshold that was set on them, one more walk
like them does so with a chance of at most `(n * r + 1) / (n + 1)`. The 1 stands for that walk. This
holds for any score, and is the finite-sample correction of conformal risk control.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gaitzoo.recordings import Array

# Sums of weights are rounded, which must not lose a recording that a rate allows exactly.
ROUNDING = 1e-9


@dataclass(frozen=True)
class Weighting:
    """How much each held-out recording counts, and which of them are no separate evidence.

    Attributes:
        weights: One for each recording, on any scale.
        walks: A number for each recording, which all the views of one walk share.
    """

    weights: Array
    walks: Array

    @cached_property
    def shares(self) -> Array:
        """The weights, scaled to sum to 1."""
        return self.weights / self.weights.sum()

    @cached_property
    def count(self) -> float:
        """How many walks of equal weight would be as much evidence: the effective sample size."""
        return float(1 / np.square(np.bincount(self.walks, self.shares)).sum())

    def threshold(self, scores: Array, rate: float) -> float:
        """The least score that a new recording exceeds at no more than this rate.

        If the walks are too few to show so low a rate, it is the highest of their scores.
        """
        allowed_share = (rate * (self.count + 1) - 1) / self.count
        highest_first = np.argsort(-scores)
        is_allowed = np.cumsum(self.shares[highest_first]) <= allowed_share + ROUNDING
        return float(scores[highest_first[is_allowed.sum()]])

    def highest_but_for_one_walk(self, scores: Array) -> float:
        """The highest score outside the walk that holds the highest of all; 0 if there is none."""
        return float(scores[self.walks != self.walks[scores.argmax()]].max(initial=0))

    def rate(self, exceeds: Array, least_walks: int = 0) -> float:
        """The rate that holds for new recordings, given which held-out ones exceed a threshold.

        Args:
            exceeds: Whether each held-out recording does.
            least_walks: How many walks the threshold would have let exceed it in any case.
        """
        walks = max(self.count * float(self.shares[exceeds].sum()), least_walks)
        return min((walks + 1) / (self.count + 1), 1.0)
