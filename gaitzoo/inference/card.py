"""A model's card: what it was trained on, how it scored, and on what terms it may be used."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain
from typing import TYPE_CHECKING, Any, Self

from gaitzoo.core.settings import Settings

if TYPE_CHECKING:
    from gaitzoo.data.prepared import Prepared

# A card names this many of its training files, which takes about 5 kB and catches a copied set.
MOST_FILES = 300
# Hexadecimal digits: a stranger's file then matches once in billions.
MARK_LENGTH = 10
# The few of a run's scores that its bundle carries, if its target has them.
ON_THE_CARD = (
    *("accuracy", "balanced_accuracy", "mae", "spearman", "kappa", "baseline", "auc", "macro_f1"),
    *("coverage", "answered", "accuracy_answered", "ill_called_well", "well_called_ill"),
    "calibration_error",
)
OF_MATCHING = (
    "accuracy",
    "eer",
    "named_rightly",
    "named_wrongly",
    "strangers_accepted",
    "answered",
)


class Provenance(Settings):
    """What a model was trained on and how it scored: its card.

    Attributes:
        data: Its data, in words.
        dataset: The name of the data set's layout.
        dataset_settings: That layout's settings.
        simulated: Whether its own data is simulated.
        subjects: Whom its weights saw, here or before they were fine-tuned.
        other_subjects: Those that they saw in data of the other kind: simulated people if its own
            data is real, and real people if it is simulated.
        identity: Whether the label is the person.
        walks: Where it is, a digest of every training recording.
        file_marks: The start of the digests of some of the training files; of all, if they are few.
        protocol: How it was scored.
        leaky: Whether it was tested on what it was trained on.
        scores: Its held-out scores.
        terms: On what terms it may be used.
        limits: What it cannot do.
    """

    data: str = ""
    dataset: str = ""
    dataset_settings: dict[str, Any] = {}
    simulated: bool = False
    subjects: list[str] = []
    other_subjects: list[str] = []
    identity: bool = False
    walks: list[str] = []
    file_marks: list[str] = []
    protocol: str = ""
    leaky: bool = False
    scores: dict[str, float] = {}
    terms: str = ""
    limits: str = ""

    @classmethod
    def of_rows(
        cls, prepared: Prepared, rows: list[int], identity: bool, simulated: bool, **others: Any
    ) -> Self:
        """The card of a model that saw these rows of a data set. `others` are further fields."""
        digests = [prepared.digests[index] for index in rows]
        subjects = [prepared.rows[index].subject for index in rows]
        return cls(
            simulated=simulated,
            subjects=list(dict.fromkeys(subjects)),
            identity=identity,
            walks=digests if identity else [],
            file_marks=[] if identity else file_marks(digests, subjects),
            **others,
        )

    def subjects_among(self, simulated: bool) -> list[str]:
        """The simulated people that the weights saw, or the real ones."""
        return self.subjects if simulated == self.simulated else self.other_subjects

    def saw_files(self, digests: Iterable[str]) -> list[bool]:
        """For each file's digest, whether the card lists it as trained on."""
        known = {digest[:MARK_LENGTH] for digest in self.walks + self.file_marks}
        return [digest[:MARK_LENGTH] in known for digest in digests]

    def inheriting(self, parent: Provenance) -> Self:
        """This card, with what carries over from a model whose weights are part of this one's."""
        inherited = {
            "subjects": _union(self.subjects, parent.subjects_among(self.simulated)),
            "other_subjects": _union(
                self.other_subjects, parent.subjects_among(not self.simulated)
            ),
            "walks": _union(self.walks, parent.walks),
            "file_marks": _union(self.file_marks, parent.file_marks),
            "terms": _both(self.terms, parent.terms),
            "limits": _both(self.limits, parent.limits),
        }
        return self.model_copy(update=inherited)


def card_scores(scores: dict[str, Any]) -> dict[str, float]:
    """The few that a bundle carries. Means over labs come first: a large lab sways the others."""
    if "rank1" in scores:
        return {name: scores[name] for name in OF_MATCHING if scores[name] is not None}
    over_labs = {f"lab_mean_{name}": share for name, share in scores.get("lab_mean", {}).items()}
    chosen = over_labs | {name: scores.get(name) for name in ON_THE_CARD}
    return {name: value for name, value in chosen.items() if value is not None}


def file_marks(digests: Iterable[str], subjects: Iterable[str]) -> list[str]:
    """A sample of these files for a card, taken from each subject in turn.

    A subject's lowest digests are as good as a random choice.
    """
    taken: Counter[str] = Counter()
    turns = {}
    for digest, subject in sorted(set(zip(digests, subjects, strict=True))):
        turns[digest[:MARK_LENGTH]] = taken[subject]
        taken[subject] += 1
    return sorted(sorted(turns, key=turns.__getitem__)[:MOST_FILES])


def _union(*lists: list[str]) -> list[str]:
    return list(dict.fromkeys(chain(*lists)))


def _both(own: str, inherited: str) -> str:
    if own in inherited:
        return inherited
    return own if inherited in own else f"{own} {inherited}"
