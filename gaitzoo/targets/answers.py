"""What a model said of labelled rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gaitzoo.data.dataset import Row
from gaitzoo.recordings import Array


@dataclass
class Answers:
    """A model's answer for each of some labelled rows.

    Attributes:
        rows: The rows.
        classes: The model's classes, which include every row's label.
        probabilities: (rows, classes).
        reasons: Why each row was declined; None for one that was answered.
        folds: The name of the fold that tested each.
        healthy: The classes that mean that nothing is wrong, if they are known.
    """

    rows: list[Row]
    classes: list[str]
    probabilities: Array
    reasons: list[str | None]
    folds: list[str]
    healthy: Sequence[str] = ()

    def among(self, places: Sequence[int]) -> Answers:
        """The answers for only these of the rows."""
        return replace(
            self,
            rows=[self.rows[place] for place in places],
            probabilities=self.probabilities[list(places)],
            reasons=[self.reasons[place] for place in places],
            folds=[self.folds[place] for place in places],
        )

    @property
    def truth(self) -> Array:
        """Each row's true class, as an index."""
        index = {label: number for number, label in enumerate(self.classes)}
        return np.array([index[row.label] for row in self.rows])

    @property
    def top(self) -> Array:
        """Each row's most probable class, declined or not."""
        return self.probabilities.argmax(1)

    @property
    def right(self) -> Array:
        """Whether each row's most probable class is the true one."""
        return self.top == self.truth

    @property
    def answered(self) -> Array:
        """Whether each row was answered."""
        return np.array([reason is None for reason in self.reasons])
