"""Dividing rows into groups that must stay together, evenly across their classes and labs."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence

import numpy as np

from gaitzoo.core.files import natural_order
from gaitzoo.data.dataset import Row

Indices = list[int]
# What must not lie on both sides of a split: a subject, a walk or a file.
Unit = Callable[[Row], Hashable]

# Where subjects show several classes each, a deal can put all of one class in one fold. It is rare,
# so a few more shuffles find a good deal if there is one.
MOST_DEALS = 50


def grouped(among: Iterable[int], key: Callable[[int], object]) -> dict[str, Indices]:
    """The indices that share each key, in the keys' natural order."""
    groups = defaultdict(list)
    for index in among:
        groups[str(key(index))].append(index)
    return dict(sorted(groups.items(), key=lambda group: natural_order(group[0])))


def labelled(rows: Sequence[Row], among: Iterable[int]) -> Indices:
    """Those of these rows that have a label."""
    return [index for index in among if rows[index].label]


def labels_of(rows: Sequence[Row], among: Iterable[int]) -> set[str]:
    """The classes that these rows show."""
    return {rows[index].label for index in labelled(rows, among)}


def testable(rows: Sequence[Row], among: Iterable[int], unit: Unit) -> list[str]:
    """The classes with two units, one to train on and one to test, from the rarest."""
    pairs = {(rows[index].label, unit(rows[index])) for index in labelled(rows, among)}
    units = Counter(label for label, _ in pairs)
    shared = [label for label, count in units.items() if count > 1]
    return sorted(shared, key=lambda label: (units[label], label))


def hold_out(
    rows: Sequence[Row],
    among: Indices,
    share: float,
    unit: Unit,
    seed: int,
    needed: Sequence[str] = (),
) -> Indices:
    """A share of the units, even across classes and labs, that leaves every class some to train on.

    Args:
        rows: The whole data set.
        among: The rows to choose from.
        share: Of their units.
        unit: What is held out whole.
        seed: Sets which units.
        needed: Classes that each get a unit first, even if that takes more than the share.

    Returns:
        The rows that are held out.
    """
    random = np.random.default_rng(seed)
    strata = []
    for stratum in _strata(rows, among, unit, seed):
        labs = _by_lab(rows, stratum)
        # At random offsets, or a lab of one person would never be near the front.
        strata.append(_interleaved(labs, random.random(len(labs)).tolist()))
    queue = _interleaved(strata, [0.5] * len(strata))
    shown = [Counter(rows[index].label for index in group) for group in queue]
    left = Counter(rows[index].label for index in among)
    taken: set[int] = set()  # places in the queue
    covered: set[str] = set()

    def take_if_spare(place: int) -> None:
        if place not in taken and all(left[label] > n for label, n in shown[place].items()):
            taken.add(place)
            covered.update(shown[place])
            left.subtract(shown[place])

    for label in needed:
        for place, labels in enumerate(shown):
            if label in covered:
                break
            if label in labels:
                take_if_spare(place)
    wanted = max(1, round(share * len(queue))) if share else 0
    for place in range(len(queue)):
        if len(taken) < wanted:
            take_if_spare(place)
    return sorted(index for place in taken for index in queue[place])


def hold_out_every_class(
    rows: Sequence[Row], among: Indices, share: float, unit: Unit, seed: int
) -> Indices:
    """As `hold_out`, with every class that has two units among those held, if that can be."""
    needed = testable(rows, among, unit)
    for attempt in range(MOST_DEALS):
        held = hold_out(rows, among, share, unit, seed + attempt, needed)
        if labels_of(rows, held) >= set(needed):
            break
    return held


def stratified_folds(
    rows: Sequence[Row], among: Indices, count: int, unit: Unit, seed: int
) -> list[Indices]:
    """The units in `count` folds, each with about the same number of units of each class.

    A class with two units lies in two folds, so that it is both tested and trained on. Where
    scikit-learn's folds do not ensure that, or it has too few units to make them, they are dealt.
    So are the units of several labs, since scikit-learn evens out one thing only.
    """
    from sklearn.model_selection import StratifiedGroupKFold

    if len({rows[index].lab for index in among}) > 1:
        return deal(rows, among, count, unit, seed)
    groups = _shuffled_units(rows, among, unit, seed)
    # One entry for each class of each unit, so that subjects are balanced and not their files.
    entries = [(k, label) for k, group in enumerate(groups) for label in labels_of(rows, group)]
    places, labels = map(np.array, zip(*sorted(entries), strict=True))
    if max(Counter(labels).values()) >= count:
        with warnings.catch_warnings(action="ignore"):  # that a class has fewer units than folds
            splits = list(StratifiedGroupKFold(count).split(places, labels, places))
        folds = [sorted(i for k in set(places[test]) for i in groups[k]) for _, test in splits]
        if all(folds) and _are_spread(rows, folds, testable(rows, among, unit)):
            return folds
    return deal(rows, among, count, unit, seed)


def deal(rows: Sequence[Row], among: Indices, count: int, unit: Unit, seed: int) -> list[Indices]:
    """The units in `count` hands, with each class that has two units in two hands if it can be."""
    needed = testable(rows, among, unit)
    for attempt in range(MOST_DEALS):
        strata = _strata(rows, among, unit, seed + attempt)
        groups = [group for stratum in strata for lab in _by_lab(rows, stratum) for group in lab]
        hands = [sorted(i for group in groups[k::count] for i in group) for k in range(count)]
        if _are_spread(rows, hands, needed):
            break
    return hands


def _are_spread(rows: Sequence[Row], folds: list[Indices], labels: Sequence[str]) -> bool:
    """Whether each of these classes lies in at least two folds."""
    folds_with = Counter(label for fold in folds for label in labels_of(rows, fold))
    return all(folds_with[label] > 1 for label in labels)


def _shuffled_units(rows: Sequence[Row], among: Indices, unit: Unit, seed: int) -> list[Indices]:
    groups = list(grouped(among, lambda index: unit(rows[index])).values())
    return [groups[place] for place in np.random.default_rng(seed).permutation(len(groups))]


def _strata(rows: Sequence[Row], among: Indices, unit: Unit, seed: int) -> list[list[Indices]]:
    """Whole units in random order, gathered by the classes that they show."""
    strata = defaultdict(list)
    for group in _shuffled_units(rows, among, unit, seed):
        strata[frozenset(labels_of(rows, group))].append(group)
    return list(strata.values())


def _by_lab(rows: Sequence[Row], groups: list[Indices]) -> list[list[Indices]]:
    """Whole units, gathered by the labs that recorded them."""
    labs = defaultdict(list)
    for group in groups:
        labs[frozenset(rows[index].lab for index in group)].append(group)
    return list(labs.values())


def _interleaved(strata: list[list[Indices]], offsets: list[float]) -> list[Indices]:
    """One queue along which each stratum is spread evenly, so that any first part is stratified.

    A stratum's offset, from 0 to 1, is where each of its units lies in its own share of the queue.
    """
    ranked = [
        ((rank + offset) / len(stratum), group)
        for stratum, offset in zip(strata, offsets, strict=True)
        for rank, group in enumerate(stratum)
    ]
    return [group for _, group in sorted(ranked, key=lambda entry: entry[0])]
