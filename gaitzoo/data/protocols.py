"""Ways to split rows into folds. They know nothing of files or models."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from pydantic import Field

from gaitzoo.data.dataset import Row
from gaitzoo.errors import GaitzooError
from gaitzoo.files import natural_order
from gaitzoo.settings import Settings

Indices = list[int]


@dataclass(frozen=True)
class Fold:
    """Indices into the rows. Validation rows are taken from the training side."""

    name: str
    train: Indices
    validation: Indices
    test: Indices

    def with_validation(self) -> "Fold":
        return replace(self, train=sorted(self.train + self.validation), validation=[])


class Protocol(Settings):
    name: Literal["holdout", "loso", "kfold", "folds", "gallery-probe", "random"] = "holdout"
    test: float = Field(0.2, gt=0, lt=1)  # share, for holdout and random
    validation: float = Field(0.12, ge=0, lt=1)  # share of the training side
    folds: int = Field(5, ge=2)  # for kfold
    # Under cross-validation, train on the whole training side, and take as its validation outputs
    # those that the other folds give for it.
    out_of_fold: bool = False
    per_view: bool = False  # split, train and score each view on its own
    only: list[str] = []  # the names of the folds to run; all if empty
    identity: bool | None = None  # the label is the person; by default, if the two columns agree
    refit: bool | None = None  # train again with the validation rows; by default, if data is scarce

    def split(self, rows: Sequence[Row], seed: int) -> list[Fold]:
        folds: list[Fold] = []
        views = sorted({row.view for row in rows}, key=natural_order) if self.per_view else [None]
        for view in views:
            among = [i for i, row in enumerate(rows) if view in (None, row.view)]
            for name, test in self._tests(rows, among, seed):
                side = sorted(set(among) - set(test))
                if self.name == "folds" and name == "test":
                    given = [i for i in side if rows[i].fold in ("val", "validation")]
                else:
                    given = []
                fold = self.fit_on(rows, side, seed + len(folds), given)
                folds.append(replace(fold, name=f"{view}-{name}" if view else name, test=test))
        if self.out_of_fold and self.name in ("loso", "kfold", "folds") and len(folds) > len(views):
            folds = folds if self.only else [fold.with_validation() for fold in folds]
        for fold in folds:
            self._check(rows, fold)
        if absent := set(self.only) - {fold.name for fold in folds}:
            names = ", ".join(fold.name for fold in folds)
            raise GaitzooError(f"There is no fold '{min(absent)}'. The folds are: {names}.")
        return [fold for fold in folds if fold.name in self.only or not self.only]

    def fit_on(self, rows: Sequence[Row], side: Indices, seed: int, given: Indices) -> Fold:
        """Divide a training side into rows to train on and rows to validate on."""
        validation = given or _hold_out(rows, side, self.validation, self._unit(rows), seed)
        return Fold("all", sorted(set(side) - set(validation)), validation, [])

    def classes(self, rows: Sequence[Row]) -> list[str]:
        """The labels to train on. Gallery and probe people are never among them."""
        held = ("gallery", "probe") if self.name == "gallery-probe" else ()
        labels = {row.label for row in rows if row.fold not in held}
        return sorted(labels, key=lambda label: (natural_order(label), label))

    def is_identity(self, rows: Sequence[Row]) -> bool:
        agree = all(row.label.casefold() == row.subject.casefold() for row in rows)
        return agree if self.identity is None else self.identity

    def leaks(self, rows: Sequence[Row], folds: Sequence[Fold]) -> bool:
        """Whether any fold is tested on people (for identity, walks) that it was trained on."""
        unit = _recording if self.is_identity(rows) else _subject
        return self.name == "random" or any(_shared(rows, fold, unit) for fold in folds)

    def refits(self, rows: Sequence[Row], fold: Fold) -> bool:
        """Whether the validation rows are too precious to leave out of the model that is scored."""
        if self.refit is not None or not fold.validation:
            return bool(self.refit and fold.validation)
        walks = Counter(
            label for label, _ in {(rows[i].label, _recording(rows[i])) for i in fold.train}
        )
        return min(walks.values()) < 5

    def _unit(self, rows: Sequence[Row]) -> Callable[[Row], object]:
        if self.name == "random":
            return lambda row: row.path
        return _recording if self.is_identity(rows) else _subject

    def _tests(
        self, rows: Sequence[Row], among: Indices, seed: int
    ) -> Iterator[tuple[str, Indices]]:
        unit = self._unit(rows)
        if self.name in ("holdout", "random"):
            yield "test", _hold_out(rows, among, self.test, unit, seed)
        elif self.name == "kfold":
            groups = [group for stratum in _strata(rows, among, unit, seed) for group in stratum]
            if len(groups) < self.folds:
                raise GaitzooError(f"{len(groups)} subjects cannot fill {self.folds} folds.")
            for k in range(self.folds):
                yield str(k + 1), sorted(i for group in groups[k :: self.folds] for i in group)
        elif self.name == "loso":
            if self.is_identity(rows):
                raise GaitzooError("The label is the person, so loso cannot work: use kfold.")
            yield from _by(among, lambda i: rows[i].subject).items()
        else:
            yield from self._given_tests(_by(among, lambda i: rows[i].fold))

    def _given_tests(self, folds: dict[str, Indices]) -> Iterator[tuple[str, Indices]]:
        if self.name == "gallery-probe":
            if not {"gallery", "probe"} <= folds.keys():
                raise GaitzooError("gallery-probe needs a fold column of train, gallery and probe.")
            yield "test", sorted(folds["gallery"] + folds["probe"])
        elif "" in folds:
            raise GaitzooError("The protocol 'folds' needs a manifest with a fold on every row.")
        elif "test" in folds:
            yield "test", folds["test"]
        else:
            yield from folds.items()

    def _check(self, rows: Sequence[Row], fold: Fold) -> None:
        if not fold.test or len({rows[i].label for i in fold.train}) < 2:
            raise GaitzooError(
                f"Too few subjects for '{self.name}': it must hold some out and still train on "
                "every class. If the label is the person, add --set protocol.identity=true."
            )
        if self.name != "random" and (split := _shared(rows, fold, _recording)):
            raise GaitzooError(f"The walk {min(split)[-1]} lies in two folds: give it one.")


def _subject(row: Row) -> tuple[str, ...]:
    return (row.subject,)


def _recording(row: Row) -> tuple[str, ...]:
    return (row.subject, row.label, row.recording)


def _shared(
    rows: Sequence[Row], fold: Fold, unit: Callable[[Row], tuple[str, ...]]
) -> set[tuple[str, ...]]:
    seen = {unit(rows[i]) for i in fold.train + fold.validation}
    return seen & {unit(rows[i]) for i in fold.test}


def _by(among: Indices, key: Callable[[int], object]) -> dict[str, Indices]:
    groups = defaultdict(list)
    for index in among:
        groups[str(key(index))].append(index)
    return dict(sorted(groups.items(), key=lambda group: natural_order(group[0])))


def _strata(
    rows: Sequence[Row], among: Indices, unit: Callable[[Row], object], seed: int
) -> list[list[Indices]]:
    """Whole units in random order, gathered by the classes that they show."""
    groups = list(_by(among, lambda i: unit(rows[i])).values())
    strata = defaultdict(list)
    for index in np.random.default_rng(seed).permutation(len(groups)):
        strata[frozenset(rows[i].label for i in groups[index])].append(groups[index])
    return list(strata.values())


def _hold_out(
    rows: Sequence[Row], among: Indices, share: float, unit: Callable[[Row], object], seed: int
) -> Indices:
    """A share of the units, even across classes, that leaves every class something to train on."""
    strata = _strata(rows, among, unit, seed)
    queue = [((rank + 0.5) / len(s), group) for s in strata for rank, group in enumerate(s)]
    wanted = max(1, round(share * len(queue))) if share else 0
    left = Counter(rows[i].label for i in among)
    held: Indices = []
    for _, group in sorted(queue, key=lambda entry: entry[0]):
        labels = Counter(rows[i].label for i in group)
        if wanted and all(left[label] > taken for label, taken in labels.items()):
            left -= labels
            held += group
            wanted -= 1
    return sorted(held)
