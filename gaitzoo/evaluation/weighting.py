"""How much each held-out row counts when a run, or `save`, calibrates a model."""

from collections.abc import Hashable, Sequence

import numpy as np

from gaitzoo.data.balance import balanced_weights
from gaitzoo.data.dataset import Row
from gaitzoo.data.protocols import walk_of
from gaitzoo.targets.conformal import Weighting


def weighting_of(rows: Sequence[Row]) -> Weighting:
    """How much each of some held-out rows counts in a calibration.

    Classes, labs and people count equally. The views of one walk, and the outputs of several folds
    for one row, count as one walk's evidence.
    """
    numbers: dict[Hashable, int] = {}
    walks = [numbers.setdefault(walk_of(row), len(numbers)) for row in rows]
    return Weighting(balanced_weights(rows), np.array(walks, int))
