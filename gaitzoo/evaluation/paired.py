"""Several models' answers for the same rows, as one table with intervals and paired tests."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.stats import permutation_test

from gaitzoo.recordings import Array
from gaitzoo.targets.answers import Tested
from gaitzoo.targets.base import Target
from gaitzoo.targets.intervals import Statistic, difference, mean_over_runs

PERMUTATIONS = 9999  # with up to 13 people, every one is tried
PERMUTATIONS_AT_ONCE = 500
BY_PERSON = "_by_person"  # ends the name of a score that has one answer for each person
NO_DIFFERENCE = 1e-12  # a smaller one is only rounding


@dataclass(frozen=True)
class Entry:
    """One line of a comparison, before it is scored.

    Attributes:
        name: Of the recipe, or of the baseline.
        runs: Its answers under each seed, for the same rows in the same order as every entry's.
        is_baseline: Whether it never looks at a recording.
    """

    name: str
    runs: Sequence[Tested]
    is_baseline: bool = False


def compared(target: Target[Any], recipes: Sequence[Entry]) -> list[dict[str, Any]]:
    """Score each recipe and each trivial baseline, and test it against the first recipe.

    Args:
        target: What they all predict.
        recipes: Their answers.

    Returns:
        For each, its `name`, `is_baseline`, and `scores`, each of which is a mean over seeds as a
        `value` with its `interval`. All but the first also have the `difference` of their main
        score from the first's, with its `p`, which allows for the number of lines.
    """
    first = recipes[0]
    trivial = target.baselines(first.runs[0])
    entries = [*recipes, *(Entry(name, runs, is_baseline=True) for name, runs in trivial.items())]
    subjects = first.runs[0].subjects
    lines = [
        {"name": entry.name, "is_baseline": entry.is_baseline, "scores": _scores(target, entry)}
        for entry in entries
    ]
    p_values = [
        paired_p(_terms(target, entry) - _terms(target, first), subjects) for entry in entries[1:]
    ]
    of_first = _statistics(target, first.runs)[target.main_score]
    for line, entry, p in zip(lines[1:], entries[1:], holm(p_values), strict=True):
        gap = difference(_statistics(target, entry.runs)[target.main_score], of_first)
        line["difference"] = {"value": gap.value, "interval": gap.interval(subjects), "p": p}
    return lines


def paired_p(differences: Array, subjects: Sequence[str]) -> float:
    """The two-sided chance of so large a total, if two models were alike for every person.

    The test exchanges the two models' answers for a whole person at a time.

    Args:
        differences: What each row adds to one model's score, less what it adds to the other's.
        subjects: Each row's.
    """
    _, person_of = np.unique(subjects, return_inverse=True)
    of_people = np.bincount(person_of, differences)
    telling = of_people[np.abs(of_people) > NO_DIFFERENCE]  # exchanging the others changes nothing
    if len(telling) < 2:
        return 1.0
    result = permutation_test(
        (telling,),
        lambda each, axis: np.abs(each.sum(axis)).round(12),
        permutation_type="samples",
        alternative="greater",
        n_resamples=PERMUTATIONS,
        batch=PERMUTATIONS_AT_ONCE,
        rng=0,
    )
    return float(result.pvalue)


def holm(p_values: Sequence[float]) -> list[float]:
    """Raise each p, by Holm's method, so that it bounds the chance of any false finding."""
    order = np.argsort(p_values)
    raised = np.array(p_values)[order] * np.arange(len(order), 0, -1)
    return np.maximum.accumulate(raised).clip(max=1)[np.argsort(order)].tolist()


def _scores(target: Target[Any], entry: Entry) -> dict[str, dict[str, Any]]:
    def scored(statistic: Statistic, subjects: Sequence[str]) -> dict[str, Any]:
        interval = None if entry.is_baseline else statistic.interval(subjects)
        return {"value": statistic.value, "interval": interval}

    subjects, main = entry.runs[0].subjects, target.main_score
    scores = {name: scored(own, subjects) for name, own in _statistics(target, entry.runs).items()}
    people = [pooled for answers in entry.runs if (pooled := answers.by_person())]
    if people and len(people[0].rows) < len(subjects):
        scores[main + BY_PERSON] = scored(_statistics(target, people)[main], people[0].subjects)
    if not entry.is_baseline:
        scores[main]["seeds"] = [target.statistics(own)[main].value for own in entry.runs]
    return scores


def _statistics(target: Target[Any], runs: Sequence[Tested]) -> dict[str, Statistic]:
    each = [target.statistics(answers) for answers in runs]
    return {name: mean_over_runs([own[name] for own in each]) for name in each[0]}


def _terms(target: Target[Any], entry: Entry) -> Array:
    return np.mean([target.main_terms(answers) for answers in entry.runs], axis=0)
