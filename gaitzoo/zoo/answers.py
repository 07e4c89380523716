"""What a model said of labelled rows."""

from dataclasses import dataclass

import numpy as np

from gaitzoo.data.dataset import Row
from gaitzoo.recordings import Array


@dataclass
class Answers:
    rows: list[Row]
    classes: list[str]  # includes every row's label
    probabilities: Array
    reasons: list[str | None]  # why each was declined
    folds: list[str]

    @property
    def truth(self) -> Array:
        index = {label: number for number, label in enumerate(self.classes)}
        return np.array([index[row.label] for row in self.rows])

    @property
    def right(self) -> Array:
        return self.probabilities.argmax(1) == self.truth
