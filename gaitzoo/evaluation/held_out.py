"""Which held-out outputs calibrate each model, and how a run gathers enough of them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from gaitzoo.data.dataset import Row
from gaitzoo.data.protocols import Fold, Protocol, on_both_sides
from gaitzoo.data.splitting import Indices, Unit, deal, labelled, labels_of, testable
from gaitzoo.evaluation.row_outputs import RowOutputs
from gaitzoo.evaluation.weighting import weighting_of
from gaitzoo.recordings import Array
from gaitzoo.targets.calibration import HeldOut

# With fewer outputs, one recording moves the temperature and the limit on distance too far.
LEAST_TO_CALIBRATE = 20
# Each costs one more training, on two thirds of the rows.
INNER_FOLDS = 3
# A smaller data set cannot spare its test subjects from the model that is saved.
SMALL_DATA_SET = 100


def barred(rows: Sequence[Row], fold: Fold, unit: Unit) -> set[int]:
    """The rows that may not help to calibrate a fold: every row of whoever it tests.

    A split that trains on the people whom it tests is leaky already, and bars only its test rows.
    """
    tested = {unit(rows[i]) for i in fold.test} - on_both_sides(rows, fold, unit)
    return set(fold.test) | {i for i, row in enumerate(rows) if unit(row) in tested}


def as_held_out(
    kept: RowOutputs, strata: Sequence[Row], labels: Array, among: Array | slice = slice(None)
) -> HeldOut:
    """Outputs with their truth and their weights.

    Args:
        kept: A model's outputs for rows that it was not trained on.
        strata: The data set, labelled with the groups that count equally.
        labels: The truth for each of its rows.
        among: Which of the outputs to take.
    """
    rows, outputs = kept.rows[among], kept.outputs
    weighting = weighting_of([strata[index] for index in rows])
    return HeldOut(
        outputs.logits[among],
        labels[rows],
        outputs.distances[among],
        weighting,
        outputs.embeddings[among],
        kept.models[among],
    )


def are_enough(rows: Sequence[Row], held: Iterable[int], side: Indices, unit: Unit) -> bool:
    """Whether outputs for the `held` rows can calibrate a model of this training side."""
    held = set(held)
    lacking = set(testable(rows, side, unit)) - labels_of(rows, held)
    return len(held) >= LEAST_TO_CALIBRATE and not lacking


def with_enough_held_out(
    rows: Sequence[Row], folds: list[Fold], protocol: Protocol, seed: int
) -> list[Fold]:
    """The folds, cross-validating inside their training sides if their validation rows are too few.

    Folds pool their held-out outputs, so one or two of them usually gather enough for all.
    """
    unit = protocol.unit(rows)
    pool = {index for fold in folds for index in fold.validation}

    def is_served(fold: Fold) -> bool:
        return are_enough(rows, pool - barred(rows, fold, unit), fold.training_side, unit)

    if not protocol.validation or protocol.pools_tests(folds) or all(map(is_served, folds)):
        return folds
    pool.clear()
    planned = []
    for fold in map(Fold.with_validation, folds):
        if not is_served(fold):
            gathering = replace(
                fold, inner=inner_groups(rows, fold.train, unit, protocol.seed_or(seed))
            )
            if not pool.issuperset(gathering.held_out):
                pool.update(gathering.held_out)
                fold = gathering
        planned.append(fold)
    return planned


def inner_groups(rows: Sequence[Row], side: Indices, unit: Unit, seed: int) -> list[Indices]:
    """Groups of whole units. One that alone shows a class is always trained on."""
    side = labelled(rows, side)
    shared = set(testable(rows, side, unit))
    sole = {unit(rows[i]) for i in side if rows[i].label not in shared}
    spare = [i for i in side if unit(rows[i]) not in sole]
    classes = labels_of(rows, side)
    return [
        group
        for group in deal(rows, spare, INNER_FOLDS, unit, seed)
        if group and labels_of(rows, set(side) - set(group)) == classes
    ]


def saves_all_data_model(rows: Sequence[Row], folds: Sequence[Fold], protocol: Protocol) -> bool:
    """Whether the saved model is trained on every row, rather than being the one fold's."""
    is_small = sum(bool(row.label) for row in rows) < SMALL_DATA_SET
    return len(folds) > 1 or (protocol.name == "holdout" and is_small)


def stranger_groups(rows: Sequence[Row]) -> list[list[str]]:
    """Where the classes are people: whom each of some further models is trained without.

    What those models make of them shows how a stranger looks. One third of the people is enough
    in a large data set.
    """
    people = sorted(labels_of(rows, range(len(rows))))
    thirds = [people[first::INNER_FOLDS] for first in range(INNER_FOLDS)]
    groups = [group for group in thirds if group and len(people) - len(group) > 1]
    return groups if len(rows) < SMALL_DATA_SET else groups[:1]
