from pathlib import Path

import pytest

from gaitzoo.data.balance import balanced_weights
from gaitzoo.data.dataset import Row


def rows_of(label, lab, *files):
    """Person k of the lab has files[k] files."""
    return [
        Row(Path("walk.csv"), label, f"{lab}{person}", f"walk{walk}", lab=lab)
        for person, count in enumerate(files)
        for walk in range(count)
    ]


def test_classes_then_labs_then_people_count_equally():
    large, small = rows_of("well", "large", *[100] * 10), rows_of("well", "small", 1, 1, 1, 1, 16)
    ill, unlabelled = rows_of("ill", "clinic", 3), rows_of("", "street", 2, 2)
    weights = balanced_weights(large + small + ill + unlabelled)
    assert weights.mean() == pytest.approx(1)
    shares = [1 / 6 / 1000] * 1000 + [1 / 30] * 4 + [1 / 30 / 16] * 16 + [1 / 9] * 3 + [1 / 12] * 4
    assert weights / weights.sum() == pytest.approx(shares)


def test_a_lab_of_one_patient_counts_for_a_fifth_of_a_full_one():
    weights = balanced_weights(rows_of("ill", "one", 1) + rows_of("ill", "many", *[1] * 20))
    assert weights[0] == pytest.approx(weights[1:].sum() / 5)
