"""What a model said of labelled rows."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from gaitzoo.data.dataset import Row
from gaitzoo.data.splitting import grouped
from gaitzoo.recordings import Array

DISAGREEMENT = "the person's recordings disagree"


class Tested(ABC):
    """A model's answer for each of some labelled rows, whatever its target.

    Attributes:
        rows: The rows.
        reasons: Why each was declined; None for one that was answered.
        folds: The name of the fold that tested each.
    """

    rows: list[Row]
    reasons: list[str | None]
    folds: list[str]

    @property
    def answered(self) -> Array:
        """Whether each row was answered."""
        return np.array([reason is None for reason in self.reasons])

    @property
    def subjects(self) -> list[str]:
        """Each row's subject."""
        return [row.subject for row in self.rows]

    def by_person(self) -> Self | None:
        """One answer for each person, from all of their recordings.

        Returns:
            None if someone has several labels, or if the label is the person.
        """
        people = list(grouped(range(len(self.rows)), lambda at: self.rows[at].subject).values())
        has_one_label = all(len({self.rows[at].label for at in own}) == 1 for own in people)
        names_people = all(row.label.casefold() == row.subject.casefold() for row in self.rows)
        return self._pooled(people) if has_one_label and not names_people else None

    @abstractmethod
    def among(self, places: Sequence[int]) -> Self:
        """The answers for only these of the rows."""

    @abstractmethod
    def in_brief(self) -> dict[str, float]:
        """The one score by which a fold, a subject or a view is listed, under its name."""

    @abstractmethod
    def columns(self) -> dict[str, list[Any]]:
        """`label`, `predicted`, `reason` and the further columns of `predictions.csv`."""

    @abstractmethod
    def _pooled(self, groups: list[list[int]]) -> Self:
        """One answer for each group of rows."""

    def _of_each_row(self, places: Sequence[int]) -> dict[str, Any]:
        lists = {"rows": self.rows, "reasons": self.reasons, "folds": self.folds}
        return {name: [own[at] for at in places] for name, own in lists.items()}  # type: ignore[index]


@dataclass
class Answers(Tested):
    """The classes that a model gave some rows.

    Attributes:
        classes: The model's classes, which include every row's label.
        probabilities: (rows, classes).
        healthy: The classes that mean that nothing is wrong, if they are known.
    """

    rows: list[Row]
    classes: list[str]
    probabilities: Array
    reasons: list[str | None]
    folds: list[str]
    healthy: Sequence[str] = ()

    @property
    def truth(self) -> Array:
        """Each row's true class, as an index."""
        index = {label: number for number, label in enumerate(self.classes)}
        return np.array([index[row.label] for row in self.rows])

    @property
    def top(self) -> Array:
        """Each row's most probable class, declined or not."""
        return self.probabilities.argmax(1)

    @property
    def right(self) -> Array:
        """Whether each row's most probable class is the true one."""
        return self.top == self.truth

    def among(self, places: Sequence[int]) -> Self:
        probabilities = self.probabilities[list(places)]
        return replace(self, probabilities=probabilities, **self._of_each_row(places))

    def in_brief(self) -> dict[str, float]:
        return {"accuracy": float(self.right.mean())}

    def columns(self) -> dict[str, list[Any]]:
        shares = zip(self.classes, self.probabilities.round(8).T.tolist(), strict=True)
        return {
            "label": [row.label for row in self.rows],
            "predicted": [self.classes[top] for top in self.top],
            "reason": self.reasons,
            **{f"p_{label}": own for label, own in shares},
        }

    def _pooled(self, groups: list[list[int]]) -> Self:
        """The mean probabilities. They are an answer if some rows gave it, and none another."""
        people = self.among([own[0] for own in groups])
        people.probabilities = np.array([self.probabilities[own].mean(0) for own in groups])
        top, answered, top_of_people = self.top, self.answered, people.top
        for person, own in enumerate(groups):
            if said := set(top[own][answered[own]]):
                people.reasons[person] = None if said == {top_of_people[person]} else DISAGREEMENT
        return people


@dataclass
class Estimates(Tested):
    """The scores that a model gave some rows.

    Attributes:
        truth: Each row's true score.
        values: The model's estimate of it, declined or not.
        intervals: (rows, 2), in which the true score should lie; NaN if the model has none.
        grades: If the score is a grade, the number of each one by its label, from the lowest.
        healthy: The grades that mean that nothing is wrong, if they are known.
    """

    rows: list[Row]
    truth: Array
    values: Array
    intervals: Array
    reasons: list[str | None]
    folds: list[str]
    grades: dict[str, float]
    healthy: Sequence[str] = ()

    @property
    def errors(self) -> Array:
        """Each estimate less the truth."""
        return self.values - self.truth

    def as_grades(self) -> Answers:
        """The answers of a graded score, with each estimate taken as its nearest grade."""
        names, numbers = list(self.grades), list(self.grades.values())
        true_grades = nearest(self.truth, numbers)
        rows = [
            replace(row, label=names[at]) for row, at in zip(self.rows, true_grades, strict=True)
        ]
        chosen = np.eye(len(names))[nearest(self.values, numbers)]
        return Answers(rows, names, chosen, self.reasons, self.folds, self.healthy)

    def among(self, places: Sequence[int]) -> Self:
        at = list(places)
        return replace(
            self,
            truth=self.truth[at],
            values=self.values[at],
            intervals=self.intervals[at],
            **self._of_each_row(at),
        )

    def in_brief(self) -> dict[str, float]:
        return {"mae": float(np.abs(self.errors).mean())}

    def columns(self) -> dict[str, list[Any]]:
        low, high = np.where(np.isnan(self.intervals), None, self.intervals).T.tolist()  # type: ignore[call-overload]
        columns = {
            "label": self.truth.tolist(),
            "predicted": self.values.tolist(),
            "reason": self.reasons,
            "low": low,
            "high": high,
        }
        if self.grades:
            named = self.as_grades().columns()
            columns |= {"grade": named["label"], "predicted_grade": named["predicted"]}
        return columns

    def _pooled(self, groups: list[list[int]]) -> Self:
        """The mean of the answered rows' estimates, or of them all if none was answered."""
        answered = self.answered
        heard = [[at for at in own if answered[at]] or own for own in groups]
        people = self.among([own[0] for own in heard])
        people.values = np.array([self.values[own].mean() for own in heard])
        people.intervals = np.array([self.intervals[own].mean(0) for own in heard])
        return people


def nearest(values: Array, numbers: Sequence[float]) -> Array:
    """For each value, the place of the number that is nearest to it."""
    return np.abs(values[:, None] - np.array(numbers)).argmin(1)


def in_brief_by(groups: Sequence[str], answers: Tested) -> dict[str, dict[str, Any]]:
    """The count and the brief score of each group's rows, such as each subject's."""
    places = grouped(range(len(groups)), groups.__getitem__)
    return {
        name: {"n": len(own), **answers.among(own).in_brief()}
        for name, own in places.items()
        if name
    }
