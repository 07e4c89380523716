"""Finding classes that only a mirror tells apart, such as a limp on the left and on the right.

Training on mirrored walks would teach a model that such classes are one, unless it is told that
a mirror exchanges them.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from gaitzoo.core.errors import GaitzooError
from gaitzoo.data.cache import rows_at
from gaitzoo.data.prepared import Prepared
from gaitzoo.data.protocols import Fold, Protocol, subject_of
from gaitzoo.data.splitting import Indices, Unit, labelled
from gaitzoo.inputs import Input
from gaitzoo.recordings import Array
from gaitzoo.targets.base import Target

_SIDE_WORDS = (
    "l/r lt/rt lft/rgt lh/rh left/right links/rechts li/re gauche/droit gauche/droite "
    "izquierda/derecha izquierdo/derecho izq/der esquerda/direita sinistra/destra sx/dx "
    "sin/dex 左/右"
)
_SIDES = {frozenset(pair.split("/")) for pair in _SIDE_WORDS.split()}
# A side's name anywhere; a run of capitals; a word, which may start with one; any other character.
_WORD = re.compile(r"(?i:left|right)|[A-Z]+(?![a-z])|[A-Z]?(?:(?!left|right)[a-z])+|[^\W_]")

# The test needs only means, so it reads a little of each class.
MOST_UNITS = 12  # subjects or walks, of each class
MOST_ROWS = 4  # of each unit
MOST_SAMPLES = 8  # of each row
MOST_CHANNELS = 96  # more, as a picture's columns are, are averaged with their neighbours
CHANCE = 9.0  # a squared difference of means, in standard errors, that chance seldom passes
LEAST_DEGREES_OF_FREEDOM = 2  # with fewer, the variance within a class is not known
LEAST_SPREAD = 1e-6  # so that a constant channel can be standardised


class _Test(NamedTuple):
    """When two classes are mirror images, by one kind of summary."""

    with_correlations: bool
    least_difference: float  # by which their features pass `CHANCE`, on average
    most_left: float  # the share of that difference that may remain once one class is mirrored


# Set on GIST's limps against their own mirror images, and on its gaits against each other.
# Correlations see more, but also see any habit that both classes have on the same side.
_TESTS = (
    _Test(with_correlations=True, least_difference=0.5, most_left=0.1),
    _Test(with_correlations=False, least_difference=2.0, most_left=0.05),
)


def check_mirror(
    prepared: Prepared,
    folds: Sequence[Fold],
    protocol: Protocol,
    input: Input,
    mirrored_classes: Sequence[int],
    classes: Sequence[str],
) -> None:
    """Stop if mirroring would turn one class into another that is not its declared twin.

    Args:
        prepared: The samples.
        folds: The split. The first training side of each view is looked at.
        protocol: What made the split.
        input: Knows how to mirror samples.
        mirrored_classes: The class that each class is declared to become in a mirror.
        classes: Their labels.

    Raises:
        GaitzooError: With the mend, if there is such a pair.
    """
    rows = prepared.rows
    unpaired = [label for number, label in enumerate(classes) if mirrored_classes[number] == number]
    pairs = [] if protocol.is_identity(rows) else sides_by_name(unpaired)
    cause = "name sides" if pairs else "are mirror images of each other in the data"
    first_of_view: dict[str, Fold] = {}
    for fold in folds:
        view = rows[fold.test[0]].view if protocol.per_view else ""
        first_of_view.setdefault(view, fold)
    for fold in first_of_view.values():
        trained_on = [index for index in fold.training_side if rows[index].label in unpaired]
        pairs = pairs or sides_by_data(prepared, trained_on, protocol.unit(rows), input)
    if pairs:
        mend = ", ".join(f"{one}: {other}" for one, other in pairs)
        raise GaitzooError(
            f"The labels '{pairs[0][0]}' and '{pairs[0][1]}' {cause}, and training mirrors walks, "
            f"which would confuse them. Add to the recipe  mirror: {{{mend}}}  or  mirror: false"
            "  (create_model takes mirror= too)"
        )


def check_mirror_of_score(
    prepared: Prepared, fold: Fold, target: Target[Any], input: Input, column: str
) -> None:
    """Stop if a score belongs to one side, so that a mirrored walk would have another.

    Args:
        prepared: The samples.
        fold: Its training side is looked at.
        target: The score.
        input: Knows how to mirror samples.
        column: The manifest's name for the score.

    Raises:
        GaitzooError: With the mend.
    """
    halves = replace(prepared, rows=list(target.strata(prepared.rows, 2)))
    if any(word.lower() in side for word in _WORD.findall(column) for side in _SIDES):
        cause = f"The score '{column}' names a side"
    elif sides_by_data(halves, labelled(halves.rows, fold.training_side), subject_of, input):
        cause = "Walks with low scores are mirror images of those with high ones"
    else:
        return
    raise GaitzooError(
        f"{cause}, and training mirrors walks, which would confuse left and right. "
        "Add to the recipe  mirror: false"
    )


def sides_by_name(labels: Sequence[str]) -> list[tuple[str, str]]:
    """The pairs of labels that differ only in words for left and right."""
    words = {label: [word.lower() for word in _WORD.findall(label)] for label in labels}

    def are_opposite(one: list[str], other: list[str]) -> bool:
        if len(one) != len(other) or one == other:
            return False
        return all(a == b or {a, b} in _SIDES for a, b in zip(one, other, strict=True))

    return [(a, b) for a, b in combinations(labels, 2) if are_opposite(words[a], words[b])]


def sides_by_data(
    prepared: Prepared, rows: Indices, unit: Unit, input: Input
) -> list[tuple[str, str]]:
    """The pairs of classes that lie far apart, and close once one of them is mirrored.

    Args:
        prepared: The samples.
        rows: Those of its rows to look at.
        unit: Gives a row's subject, or whatever else counts as one observation.
        input: Knows how to mirror samples.
    """
    if not rows:
        return []
    points = _points(prepared, rows, unit, input)
    channels = _as_series(np.zeros((1, *input.shape), np.float32)).shape[2]
    means_and_spreads = slice(2 * channels)  # with which a summary starts
    pairs = []
    for a, b in combinations(points, 2):
        for test in _TESTS:
            used = slice(None) if test.with_correlations else means_and_spreads
            if _are_mirror_images(points[a][..., used], points[b][..., used], test):
                pairs.append((a, b))
                break
    return pairs


def _are_mirror_images(one: Array, other: Array, test: _Test) -> bool:
    """Compare two classes' points feature by feature, as a t-test does.

    Each is (units, 2, features): as it is, and mirrored. A subject is one point, so that one
    person's own asymmetry counts once.
    """
    freedom = len(one) + len(other) - 2
    if freedom < LEAST_DEGREES_OF_FREEDOM:
        return False
    variance = (len(one) * one.var(0) + len(other) * other.var(0)).mean(0) / freedom
    varies = variance > np.finfo(np.float32).eps ** 2
    if not varies.any():
        return False
    # Or a feature that hardly varies by luck would outweigh the rest.
    variance += np.median(variance[varies]) / freedom
    squared_error = variance * (1 / len(one) + 1 / len(other))
    # (2, features): the first class as it is and mirrored, against the other as it is.
    squared_t = (one.mean(0) - other[:, 0].mean(0)) ** 2 / squared_error
    as_it_is, mirrored = (squared_t[:, varies] - CHANCE).clip(0).mean(1)
    return bool(as_it_is > test.least_difference and mirrored < test.most_left * as_it_is)


def _points(prepared: Prepared, rows: Indices, unit: Unit, input: Input) -> dict[str, Array]:
    """For each class, (units, 2, features): each unit's summary as it is, and mirrored."""
    members: dict[str, dict[object, Indices]] = defaultdict(lambda: defaultdict(list))
    for index in rows:
        members[prepared.rows[index].label][unit(prepared.rows[index])].append(index)

    def summaries(own: Indices) -> list[Array]:
        chosen = _evenly_spaced(own, MOST_ROWS)
        at = [_evenly_spaced(prepared.samples_of([row]), MOST_SAMPLES) for row in chosen]
        samples = rows_at(prepared.samples, np.concatenate(at)).astype(np.float32)
        return [_summary(samples), _summary(input.mirror(samples.copy()))]

    return {
        label: np.array([summaries(own) for own in list(units.values())[:MOST_UNITS]])
        for label, units in members.items()
    }


def _summary(samples: Array) -> Array:
    """Each channel's mean and spread through time, and each pair's correlation.

    None depends on where in the stride a sample starts. The correlations say which leg the trunk
    keeps time with.
    """
    series = _as_series(samples)
    spread = series.std(1, keepdims=True)
    standard = (series - series.mean(1, keepdims=True)) / (spread + LEAST_SPREAD)
    moments = standard.reshape(-1, series.shape[2])
    correlations = (moments.T @ moments / len(moments))[np.triu_indices(series.shape[2], 1)]
    return np.concatenate([series.mean((0, 1)), spread.mean((0, 1)), correlations])


def _as_series(samples: Array) -> Array:
    """(samples, time, channels). A picture's rows stand in for time."""
    if samples.ndim == 2:  # a walk's measures, of which some may be unknown
        samples = np.nan_to_num(samples)[:, None, :, None]
    is_table_of_series = samples.ndim == 3 and samples.shape[1] != samples.shape[2]
    if is_table_of_series:
        samples = samples.swapaxes(1, 2)
    series = samples.reshape(*samples.shape[:2], -1)
    if series.shape[2] <= MOST_CHANNELS:
        return series
    edges = np.linspace(0, series.shape[2], MOST_CHANNELS + 1).astype(int)
    return np.add.reduceat(series, edges[:-1], axis=2) / np.diff(edges).astype(np.float32)


def _evenly_spaced(values: Indices | Array, most: int) -> Array:
    """At most so many of the values, evenly spaced."""
    places = np.linspace(0, len(values) - 1, min(most, len(values)))
    return np.asarray(values)[places.round().astype(int)]
