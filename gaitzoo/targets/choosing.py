"""A target from its name, as a recipe or a bundle gives it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, get_args

from gaitzoo.core.errors import GaitzooError, unknown
from gaitzoo.core.settings import Settings
from gaitzoo.data.dataset import Row
from gaitzoo.data.names import check_labels
from gaitzoo.data.protocols import Protocol
from gaitzoo.data.scores import check_scores, grades_of
from gaitzoo.targets.base import Target
from gaitzoo.targets.classes import Classes
from gaitzoo.targets.identity import Identity
from gaitzoo.targets.score import Score

TargetName = Literal["classes", "score", "identity"]
LEAST_PEOPLE = 4  # for identity: two to train on, and two to tell apart


class TargetSettings(Settings):
    """The `target` section of a recipe.

    Attributes:
        name: Whether the labels are `classes`, or a `score`: a number or an ordered grade. With
            `identity` it learns to tell the subjects apart, and the labels are not used.
        grades: A score's grades, from the lowest. Grades in words must be listed. By default,
            numbers count as grades if they are a few whole or half steps. With [], they do not.
    """

    name: TargetName = "classes"
    grades: list[str] | None = None

    def labelled(self, rows: list[Row]) -> list[Row]:
        """The rows with the labels that this target learns."""
        if self.name != "identity":
            return rows
        return [replace(row, label=row.subject) for row in rows]

    def check(self, rows: Sequence[Row], protocol: Protocol) -> None:
        """Refuse labels that this target cannot learn, before any recording is read.

        Raises:
            GaitzooError: With the mend.
        """
        if self.name == "score":
            check_scores(rows, self.grades or [], protocol)
        elif self.grades is not None:
            raise GaitzooError("Only a score has grades: write target: {name: score, grades: ...}.")
        elif self.name == "identity":
            _check_people(rows, protocol)
        else:
            check_labels(rows, protocol.is_identity(rows))

    def labels(self, rows: Sequence[Row], protocol: Protocol) -> list[str]:
        """The classes or the people of these rows or, of a score, its grades if it has any."""
        if self.name == "classes":
            return protocol.classes(rows)
        if self.name == "identity":
            return sorted({row.label for row in rows})
        return grades_of(rows) if self.grades is None else self.grades


def _check_people(rows: Sequence[Row], protocol: Protocol) -> None:
    if protocol.name in ("loso", "random") or protocol.identity:
        raise GaitzooError(
            "The target identity is tested on several people whom it never saw: use the protocol "
            "kfold, holdout or gallery-probe, and leave out protocol.identity."
        )
    if len({row.subject for row in rows}) < LEAST_PEOPLE:
        raise GaitzooError(
            f"The target identity needs {LEAST_PEOPLE} people, and does better with dozens. To "
            "name a few, enroll them with a trained model: see `gaitzoo enroll --help`."
        )


def make_target(
    name: str,
    labels: Sequence[str],
    healthy: Sequence[str] = (),
    mirrored: Sequence[int] | None = None,
    balanced: bool = True,
) -> Target[Any]:
    """The target of this name.

    Args:
        name: `classes`, `score` or `identity`.
        labels: The classes, or a score's grades.
        healthy: Those that mean that nothing is wrong.
        mirrored: The output that each output becomes in a mirror; None if that is not known.
        balanced: Whether every class weighs the same in training.

    Raises:
        GaitzooError: If there is no such target.
    """
    if name == Score.name:
        return Score(labels, healthy, mirrors=bool(mirrored))
    if name == Identity.name:
        return Identity(labels, mirrored=mirrored)
    if name != Classes.name:
        raise GaitzooError(unknown("target", name, get_args(TargetName)))
    return Classes(labels, healthy, mirrored, balanced)
