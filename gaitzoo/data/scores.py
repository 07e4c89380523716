"""Labels that are scores: numbers, or grades in order."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING
from unicodedata import normalize

import numpy as np

from gaitzoo.core.errors import GaitzooError
from gaitzoo.data.dataset import Row
from gaitzoo.data.names import HIGHEST_GRADE, listed, plain
from gaitzoo.data.splitting import grouped, labelled
from gaitzoo.recordings import Array

if TYPE_CHECKING:
    from gaitzoo.data.protocols import Protocol

PEOPLE_OF_A_BAND = 5  # at least, so that each of five folds can test one of them
LARGEST_SCORE = 1e15  # its square must fit in single precision

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
_MAY_BE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def number_in(label: str) -> float | None:
    """The number that a label is, with a decimal point or comma; None if it is no number."""
    text = normalize("NFKC", label).replace("\N{MINUS SIGN}", "-").strip()
    number = float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else math.inf
    return number if abs(number) < LARGEST_SCORE else None


def numbers_of(labels: Sequence[str], grades: Sequence[str]) -> Array:
    """Each label's number, or NaN if it is empty or is no score.

    Args:
        labels: As a manifest has them.
        grades: The labels of a graded score, from the lowest. Unless they are all numbers, they
            count from 0.
    """
    if _are_numbers(grades):
        return np.array([number_in(label) for label in labels], float)
    places = {plain(grade): place for place, grade in enumerate(grades)}
    return np.array([places.get(plain(label)) for label in labels], float)


def grades_of(rows: Sequence[Row]) -> list[str]:
    """The grades of a score that is a few whole or half steps, as clinical scales are; else [].

    They run from its lowest to its highest, whether or not someone has each.
    """
    numbers = np.unique(numbers_of([row.label for row in rows if row.label], []))
    step = 0.5 if (numbers % 1).any() else 1
    if (numbers % step).any() or np.abs(numbers).max() > HIGHEST_GRADE:
        return []
    return [f"{number:g}" for number in np.arange(numbers[0], numbers[-1] + step, step)]


def check_scores(rows: Sequence[Row], grades: Sequence[str], protocol: Protocol) -> None:
    """Refuse labels that are not all of one score, or from which none could be learnt.

    Raises:
        GaitzooError: With the mend.
    """
    if protocol.name == "gallery-probe" or protocol.identity:
        raise GaitzooError("A score is no person's name: leave out gallery-probe and identity.")
    check_grades(grades)
    numbers = checked_numbers(rows, grades)
    if len(np.unique(numbers[~np.isnan(numbers)])) < 2:
        raise GaitzooError(
            "The recordings do not have two different scores, so none can be learnt."
        )


def check_grades(grades: Sequence[str]) -> None:
    """Raise GaitzooError unless there are no grades, or several that are distinct and in order."""
    if len(grades) == 1 or not (np.diff(numbers_of(grades, grades)) > 0).all():
        raise GaitzooError("List two or more grades, each once, from the lowest to the highest.")


def checked_numbers(rows: Sequence[Row], grades: Sequence[str]) -> Array:
    """Each row's score, or NaN if it has no label.

    Raises:
        GaitzooError: If a label is no number, is none of the grades, or can be read in two ways.
    """
    numbers = numbers_of([row.label for row in rows], grades)
    is_valid = np.isin(numbers, numbers_of(grades, grades)) if grades else ~np.isnan(numbers)
    faulty = [rows[at] for at in labelled(rows, np.flatnonzero(~is_valid).tolist())]
    if faulty and grades:
        raise GaitzooError(
            f"The label '{faulty[0].label}' (for {faulty[0].path}) is none of the grades "
            f"({', '.join(grades)})."
        )
    if faulty:
        raise GaitzooError(
            f"The label '{faulty[0].label}' (for {faulty[0].path}) is not a number. Name the "
            "score's column with data.label, and write plain numbers, with no unit and nothing "
            "between the thousands. If it holds grades in words, list them from the lowest, as in "
            "target.grades=[mild,severe]."
        )
    with_commas = list(dict.fromkeys(row.label for row in rows if "," in row.label))
    if not grades and with_commas and all(map(_MAY_BE_THOUSANDS.fullmatch, with_commas)):
        raise GaitzooError(
            f"The comma in {listed(with_commas)} may mark decimals or thousands. Write the "
            "scores with a decimal point, and with nothing between the thousands."
        )
    return numbers


def in_bands(rows: Sequence[Row], numbers: Array, most: int) -> list[Row]:
    """The rows, each labelled with the band of its person's mean score.

    A split shares out each band as it would a class, so that every fold has low and high scores.
    The bands hold equal numbers of people.

    Args:
        rows: A data set. Those without a label stay so.
        numbers: Each one's score.
        most: How many bands there may be. A small study gets fewer.
    """
    people = list(grouped(labelled(rows, range(len(rows))), lambda at: rows[at].subject).values())
    people.sort(key=lambda own: numbers[own].mean())
    count = max(1, min(most, len(people) // PEOPLE_OF_A_BAND))
    banded = list(rows)
    for rank, own in enumerate(people):
        for at in own:
            banded[at] = replace(rows[at], label=f"band {1 + rank * count // len(people)}")
    return banded


def _are_numbers(labels: Sequence[str]) -> bool:
    return all(number_in(label) is not None for label in labels)
