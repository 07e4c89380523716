"""How much each row counts, so that a large class, lab or person does not drown the others."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from gaitzoo.data.dataset import Row
from gaitzoo.recordings import Array

# A lab with this many people of a class counts in full. One with fewer counts in proportion, since
# a lab may be a single patient.
PEOPLE_OF_A_FULL_LAB = 5


def balanced_weights(rows: Sequence[Row]) -> Array:
    """A weight for each row, with a mean of 1.

    Every class counts equally. Within a class so does every lab that has enough people of it, and
    within a lab every person, however many files they have. Rows without a label count as a class
    of their own.
    """
    if not rows:
        return np.zeros(0)
    files = Counter((row.label, row.lab, row.subject) for row in rows)
    people = Counter((label, lab) for label, lab, _ in files)
    lab_weights = {lab: min(count, PEOPLE_OF_A_FULL_LAB) for lab, count in people.items()}
    class_totals: Counter[str] = Counter()
    for (label, _), weight in lab_weights.items():
        class_totals[label] += weight

    def share_of_class(row: Row) -> float:
        lab_share = lab_weights[row.label, row.lab] / class_totals[row.label]
        person_share = lab_share / people[row.label, row.lab]
        return person_share / files[row.label, row.lab, row.subject]

    weights = np.array([share_of_class(row) for row in rows])
    return weights / weights.mean()
