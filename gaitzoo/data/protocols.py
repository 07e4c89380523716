"""Ways to split rows into folds. They know nothing of files or models."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from pydantic import Field

from gaitzoo.core.errors import GaitzooError
from gaitzoo.core.files import natural_order
from gaitzoo.core.settings import Settings
from gaitzoo.data.dataset import Row
from gaitzoo.data.splitting import (
    Indices,
    Unit,
    grouped,
    hold_out,
    hold_out_every_class,
    labelled,
    labels_of,
    stratified_folds,
    testable,
)

# A class with fewer walks to train on cannot spare those that were held out for validation.
SCARCE_WALKS = 5
MOST_BANDS = 4  # of a score: its quartiles

ProtocolName = Literal["holdout", "loso", "lolo", "kfold", "folds", "gallery-probe", "random"]
CROSS_VALIDATIONS = ("loso", "lolo", "kfold", "folds")


@dataclass(frozen=True)
class Fold:
    """One division of the rows, as indices. Validation rows are taken from the training side.

    Attributes:
        name: What the results call it.
        train: The rows to train on. Only these may lack a label.
        validation: The rows whose outputs calibrate the model.
        test: The rows to score.
        refit: Whether the scored model is trained once more, with the validation rows.
        inner: In the place of `validation`: groups of the training rows, each of which is held out
            in turn from a model that serves only to give outputs to calibrate on.
    """

    name: str
    train: Indices
    validation: Indices
    test: Indices
    refit: bool = False
    inner: list[Indices] = field(default_factory=list)

    @property
    def training_side(self) -> Indices:
        """The training and validation rows."""
        return sorted(self.train + self.validation)

    @property
    def trained_on(self) -> Indices:
        """The rows that the scored model's weights saw."""
        return self.training_side if self.refit else self.train

    @property
    def held_out(self) -> Indices:
        """The rows of the training side that give outputs to calibrate on."""
        return self.validation + [index for group in self.inner for index in group]

    def with_validation(self) -> Fold:
        """This fold, training on its whole training side."""
        return Fold(self.name, self.training_side, [], self.test)


class Protocol(Settings):
    """How rows are split for training and testing: the `protocol` section of a recipe."""

    name: ProtocolName = "holdout"
    test: float = Field(0.2, gt=0, lt=1)  # share, for holdout and random
    validation: float = Field(0.12, ge=0, lt=1)  # share of the training side
    folds: int = Field(5, ge=2)  # for kfold
    seed: int | None = Field(None, ge=0, lt=2**31)  # sets the split; by default, the recipe's does
    # Under cross-validation, train on the whole training side, and take as its validation outputs
    # those that the other folds give for it.
    out_of_fold: bool = False
    per_view: bool = False  # split, train and score each view on its own
    only: list[str] = []  # the names of the folds to run; all if empty
    identity: bool | None = None  # the label is the person; by default, if the two columns agree
    refit: bool | None = None  # train again with the validation rows; by default, if data is scarce

    def split(self, rows: Sequence[Row], seed: int) -> list[Fold]:
        """Divide the rows so that every class with two subjects is both trained on and tested.

        Args:
            rows: The whole data set.
            seed: Sets who is held out, unless the protocol has its own.

        Returns:
            The folds. A class with one subject is in no test, since no model could have learnt it.
            Rows without a label have no part in the division: they are added to each fold's
            training rows, unless their subject, or under `lolo` their lab, is held out.

        Raises:
            GaitzooError: If the rows cannot be so divided.
        """
        everything, seed = list(range(len(rows))), self.seed_or(seed)
        views = grouped(everything, lambda i: rows[i].view) if self.per_view else {"": everything}
        views = {view: among for view, among in views.items() if labelled(rows, among)}
        folds: list[Fold] = []
        for view, among in views.items():
            for fold in self._folds_among(rows, labelled(rows, among), seed, len(folds)):
                folds.append(replace(fold, name=f"{view}-{fold.name}" if view else fold.name))
        if self._may_pool_tests and len(folds) > len(views):
            folds = [fold.with_validation() for fold in folds]
        folds = [self._with_unlabelled(rows, fold) for fold in folds]
        names = [fold.name for fold in folds]
        if absent := set(self.only) - set(names):
            raise GaitzooError(
                f"There is no fold '{min(absent)}'. The folds are: {', '.join(names)}."
            )
        return [fold for fold in folds if fold.name in self.only or not self.only]

    def seed_or(self, seed: int) -> int:
        """The seed of the split, given the recipe's."""
        return seed if self.seed is None else self.seed

    @property
    def most_bands(self) -> int:
        """Into how many bands a score is divided. Only a split that is drawn can share them out."""
        return MOST_BANDS if self.name in ("holdout", "kfold", "random") else 1

    def classes(self, rows: Sequence[Row]) -> list[str]:
        """The labels to train on. Gallery and probe people are never among them."""
        held = ("gallery", "probe") if self.name == "gallery-probe" else ()
        labels = {row.label for row in rows if row.label and row.fold not in held}
        return sorted(labels, key=lambda label: (natural_order(label), label))

    def is_identity(self, rows: Sequence[Row]) -> bool:
        """Whether the label is the person."""
        agree = all(row.label.casefold() == row.subject.casefold() for row in rows if row.label)
        return agree if self.identity is None else self.identity

    def unit(self, rows: Sequence[Row]) -> Unit:
        """What this protocol keeps on one side of a split."""
        if self.name == "random":
            return _file
        return walk_of if self.is_identity(rows) else subject_of

    def leaks(self, rows: Sequence[Row], folds: Sequence[Fold]) -> bool:
        """Whether any fold is tested on people (for identity, walks) that it was trained on."""
        unit = self.unit(rows)
        return self.name == "random" or any(on_both_sides(rows, fold, unit) for fold in folds)

    def refits(self, rows: Sequence[Row], fold: Fold) -> bool:
        """Whether the validation rows are too precious to leave out of the model that is scored."""
        if not fold.validation:
            return False
        if self.refit is not None:
            return self.refit
        walks = {(rows[i].label, walk_of(rows[i])) for i in labelled(rows, fold.train)}
        return min(Counter(label for label, _ in walks).values()) < SCARCE_WALKS

    def pools_tests(self, folds: Sequence[Fold]) -> bool:
        """Whether each of these folds is calibrated on the others' test outputs."""
        return self._may_pool_tests and len(folds) > 1 and not any(f.held_out for f in folds)

    @property
    def _may_pool_tests(self) -> bool:
        return self.out_of_fold and self.name in CROSS_VALIDATIONS and not self.only

    def _folds_among(
        self, rows: Sequence[Row], among: Indices, seed: int, earlier: int
    ) -> list[Fold]:
        """The folds of one view, or of all together, which come after `earlier` others."""
        unit = self.unit(rows)
        needed = [] if self.name == "gallery-probe" else testable(rows, among, unit)
        folds: list[Fold] = []
        for name, test in self._tests(rows, among, seed):
            side = sorted(set(among) - set(test))
            if self.name == "lolo":  # someone whom two labs recorded is held out with either
                tested = {rows[i].subject for i in test}
                side = [i for i in side if rows[i].subject not in tested]
            validation = self._validation(rows, side, name, seed + earlier + len(folds))
            train = sorted(set(side) - set(validation))
            fold = Fold(name, train, validation, test)
            self._check_walks(rows, fold)
            if self.name != "gallery-probe":
                fold = self._without_unlearnt(rows, fold, needed)
            if fold.test:
                folds.append(replace(fold, refit=self.refits(rows, fold)))
        least = min(2, len(labels_of(rows, range(len(rows)))))  # a score may be in one band
        if not folds or any(len(labels_of(rows, fold.train)) < least for fold in folds):
            raise GaitzooError(
                f"Too few subjects for '{self.name}': it must hold some out and still train on "
                "every class. If the label is the person, add --set protocol.identity=true."
            )
        self._check_tested(rows, folds, needed)
        return folds

    def _with_unlabelled(self, rows: Sequence[Row], fold: Fold) -> Fold:
        """The fold, training also on the rows without a label that it does not hold out."""
        unlabelled = [index for index, row in enumerate(rows) if not row.label]
        if self.per_view:
            unlabelled = [i for i in unlabelled if rows[i].view == rows[fold.test[0]].view]
        if self.name == "lolo":
            unlabelled = [i for i in unlabelled if rows[i].lab != rows[fold.test[0]].lab]
        elif self.name in ("folds", "gallery-probe"):
            tested = {rows[i].fold for i in fold.test}
            unlabelled = [i for i in unlabelled if rows[i].fold not in tested]
        with_all = replace(fold, train=sorted(fold.train + unlabelled))
        return without_unlabelled_of_held_out(rows, with_all)

    def _validation(self, rows: Sequence[Row], side: Indices, fold: str, seed: int) -> Indices:
        if self.name == "folds" and fold == "test":
            given = [i for i in side if rows[i].fold in ("val", "validation")]
            if given:
                return given
        return hold_out(rows, side, self.validation, self.unit(rows), seed)

    def _tests(
        self, rows: Sequence[Row], among: Indices, seed: int
    ) -> Iterator[tuple[str, Indices]]:
        unit = self.unit(rows)
        if self.name in ("holdout", "random"):
            yield "test", hold_out_every_class(rows, among, self.test, unit, seed)
        elif self.name == "kfold":
            units = len({unit(rows[i]) for i in among})
            if units < self.folds:
                raise GaitzooError(f"{units} subjects cannot fill {self.folds} folds.")
            for number, test in enumerate(stratified_folds(rows, among, self.folds, unit, seed), 1):
                yield str(number), test
        elif self.name in ("loso", "lolo") and self.is_identity(rows):
            raise GaitzooError(f"The label is the person, so {self.name} cannot work: use kfold.")
        elif self.name == "loso":
            yield from grouped(among, lambda i: rows[i].subject).items()
        elif self.name == "lolo":
            yield from _labs(rows, among).items()
        else:
            yield from self._given_tests(grouped(among, lambda i: rows[i].fold))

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

    def _without_unlearnt(self, rows: Sequence[Row], fold: Fold, needed: list[str]) -> Fold:
        """The fold, not testing a class whose only subject it holds out."""
        learnt = labels_of(rows, fold.train)
        if lost := set(needed) - learnt:
            raise GaitzooError(
                f"The fold '{fold.name}' holds out every subject of the class '{min(lost)}', "
                f"which leaves none to train on. {self._mend}"
            )
        return replace(fold, test=[i for i in fold.test if rows[i].label in learnt])

    def _check_walks(self, rows: Sequence[Row], fold: Fold) -> None:
        divided = on_both_sides(rows, fold, walk_of)
        if divided and self.name != "random":
            walk = min(rows[i].recording for i in fold.test if walk_of(rows[i]) in divided)
            raise GaitzooError(f"The walk {walk} lies in two folds: give it one.")

    def _check_tested(self, rows: Sequence[Row], folds: list[Fold], needed: list[str]) -> None:
        tested = labels_of(rows, (index for fold in folds for index in fold.test))
        if untested := set(needed) - tested:
            raise GaitzooError(
                f"The split '{self.name}' tests nobody of the class '{min(untested)}', so its "
                f"scores would say nothing of that class. {self._mend}"
            )

    @property
    def _mend(self) -> str:
        if self.name == "folds":
            return "Move one of its subjects to another fold, or use --protocol kfold."
        if self.name == "lolo":
            return "To leave labs out, every class must come from two labs: use --protocol kfold."
        return "Use --protocol loso, which holds out one subject at a time."


def _labs(rows: Sequence[Row], among: Indices) -> dict[str, Indices]:
    """The rows of each lab, or GaitzooError if these cannot be left out in turn."""
    labs = grouped(among, lambda i: rows[i].lab)
    if "" in labs:
        raise GaitzooError(
            f"The protocol 'lolo' leaves out each lab in turn, and {rows[labs[''][0]].path} has no "
            "lab. Fill a `lab` column in the manifest, or mix several data sets."
        )
    if len(labs) == 1:
        raise GaitzooError(
            f"The protocol 'lolo' needs two labs, and every label is from '{min(labs)}'. "
            "Use --protocol loso or kfold."
        )
    return labs


def without_unlabelled_of_held_out(rows: Sequence[Row], fold: Fold) -> Fold:
    """The fold, not training on unlabelled rows of anyone whom it validates or tests."""
    held = {rows[i].subject for i in fold.validation + fold.test}
    train = [i for i in fold.train if rows[i].label or rows[i].subject not in held]
    return replace(fold, train=train)


def subject_of(row: Row) -> Hashable:
    """The unit of a split by person."""
    return (row.subject,)


def walk_of(row: Row) -> Hashable:
    """The unit of a split by walk, which all its views share."""
    return (row.subject, row.label, row.recording)


def _file(row: Row) -> Hashable:
    return row.path


def on_both_sides(rows: Sequence[Row], fold: Fold, unit: Unit) -> set[Hashable]:
    """The units that a fold both trains on and tests."""
    seen = {unit(rows[i]) for i in fold.training_side}
    return seen & {unit(rows[i]) for i in fold.test}
