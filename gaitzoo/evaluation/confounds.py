"""Whether the way that recordings were made gives their labels away.

If the patients were filmed at one frame rate and the healthy at another, a model can score well
by anything that came with the camera, and then fail on the next study.
"""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from gaitzoo.data.dataset import Row
from gaitzoo.data.prepared import Prepared
from gaitzoo.data.splitting import Unit, labelled
from gaitzoo.recordings import Array
from gaitzoo.targets.base import Target
from gaitzoo.targets.class_statistics import balanced_accuracy

SCORE_BANDS = 3  # the lowest, middle and highest third
LENGTH_BANDS = 4  # at most: the quartiles
UNITS_OF_A_BAND = 4  # at least, or leaving one out would leave too few to go by
# Rates that differ by less are one rate on an unsteady clock. 25 and 30 Hz differ by a fifth.
SAME_RATE = 0.1
# Of the way from chance to a perfect score. In a large set, far less would be beyond chance.
LEAST_GAIN = 0.2
# The share of deals of the labels in which each trait may do as well. Several traits are tried.
BY_CHANCE, DEALS = 0.01, 400
MOST_DEALT_CELLS = 10**5  # rows times classes. With more, no chance reaches LEAST_GAIN.


def confounds(prepared: Prepared, target: Target[Any], unit: Unit) -> dict[str, dict[str, float]]:
    """The traits of the recordings that alone predict the label.

    Each person's label is guessed from how the other people's labels go with the trait.

    Args:
        prepared: The data set.
        target: A score is divided into thirds for this.
        unit: What is held out whole.

    Returns:
        For each such trait, the `balanced_accuracy` of that guess, and what it is by `chance`.
    """
    used = labelled(prepared.rows, range(len(prepared.rows)))
    rows = target.strata([prepared.rows[index] for index in used], SCORE_BANDS)
    truth, units = _numbered([row.label for row in rows]), _numbered(list(map(unit, rows)))
    if not truth.any():
        return {}
    chance = 1 / (truth.max() + 1)
    found = {}
    for trait, values in _traits(prepared, used, units.max() + 1).items():
        groups = _numbered(values)
        score = _guessed_from(groups, truth, units) if groups.any() else chance
        is_material = score - chance >= LEAST_GAIN * (1 - chance)
        if is_material and _is_beyond_chance(score, groups, truth, units):
            found[trait] = {"balanced_accuracy": score, "chance": float(chance)}
    return found


def confound_cautions(found: dict[str, dict[str, float]], target: Target[Any]) -> list[str]:
    """Each confound in words."""
    what = "whether the score is low or high" if target.name == "score" else "the label"
    return [
        f"Confound: the {trait} alone predicts {what}, with a balanced accuracy of "
        f"{each['balanced_accuracy']:.0%} where chance gives {each['chance']:.0%}. The model may "
        f"have learnt how the recordings were made, and then do worse where the {trait} is the "
        "same for all."
        for trait, each in found.items()
    ]


def _traits(prepared: Prepared, used: list[int], units: int) -> dict[str, Sequence[Hashable]]:
    """For each trait, the group that each row falls in."""
    rows = [prepared.rows[index] for index in used]
    rates, seconds = np.array([prepared.timings[index] for index in used], float).T
    seen_from = [prepared.domains[index].get("view") for index in used]
    bands = min(LENGTH_BANDS, max(2, units // UNITS_OF_A_BAND))
    return {
        "frame rate": _rate_groups(rates).tolist(),
        "duration": _quantile_groups(seconds, bands).tolist(),
        "file format": list(map(_file_format, rows)),
        "view": [(row.view, view) for row, view in zip(rows, seen_from, strict=True)],
        "lab": [row.lab for row in rows],
    }


def _file_format(row: Row) -> str:
    return "folder" if row.path.is_dir() else row.path.suffix.lower()


def _rate_groups(rates: Array) -> Array:
    """A number that each run of nearly equal rates shares. Unknown rates are one more group."""
    distinct = np.unique(rates[~np.isnan(rates)])
    starts = distinct[1:][np.diff(distinct) > SAME_RATE * distinct[:-1]]
    return np.where(np.isnan(rates), -1, np.searchsorted(starts, rates, side="right"))


def _quantile_groups(values: Array, count: int) -> Array:
    """Each value's place among `count` groups of about equal size, or -1 if it is unknown."""
    known = values[~np.isnan(values)].round(1)
    if not len(known):
        return np.zeros(len(values), int)
    edges = np.quantile(known, np.arange(1, count) / count)
    # A value that many share, as where the healthy were all cut to one length, is its own group.
    places = sum(np.searchsorted(edges, values.round(1), side) for side in ("left", "right"))  # type: ignore[call-overload]
    return np.where(np.isnan(values), -1, places)


def _guessed_from(groups: Array, truth: Array, units: Array) -> float:
    """The balanced accuracy of naming, for each row, the class that is most often in its group.

    The row's own unit is left out of the count.
    """
    classes = truth.max() + 1

    def counts_by(keys: Array) -> Array:
        """(rows, classes): how many rows of each class share each row's key."""
        _, places = np.unique(keys, return_inverse=True)
        table = np.bincount(places * classes + truth, minlength=(places.max() + 1) * classes)
        return table.reshape(-1, classes)[places]

    in_group = counts_by(groups) - counts_by(groups * len(units) + units)
    of_others = np.bincount(truth) - counts_by(units)
    guesses = (in_group / np.maximum(of_others, 1)).argmax(1)
    return balanced_accuracy(truth, guesses == truth).value or 0.0


def _is_beyond_chance(score: float, groups: Array, truth: Array, units: Array) -> bool:
    """Whether labels that are dealt at random seldom give such a score."""
    if len(truth) * (truth.max() + 1) > MOST_DEALT_CELLS:
        return True
    random = np.random.default_rng(0)
    of_unit = truth[np.unique(units, return_index=True)[1]]

    def dealt() -> Array:
        has_one_label = (of_unit[units] == truth).all()
        return random.permutation(of_unit)[units] if has_one_label else random.permutation(truth)

    as_good = sum(_guessed_from(groups, dealt(), units) >= score for _ in range(DEALS))
    return as_good <= BY_CHANCE * DEALS


def _numbered(values: Sequence[Hashable]) -> Array:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], int)
