"""Scoring an embedding on people that it never trained on: some walks enroll, and the rest probe.

Each probe is also tried as a stranger, against the gallery less its own person.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.metrics import roc_curve

from gaitzoo.core.errors import GaitzooError
from gaitzoo.data.dataset import Row
from gaitzoo.data.splitting import grouped
from gaitzoo.recordings import Array
from gaitzoo.targets.answers import Answers
from gaitzoo.targets.base import Target
from gaitzoo.targets.class_scores import score
from gaitzoo.targets.matching import FALSE_ACCEPTS, Enrolled, Impostors, reason_for, unit

ENROLLED_WALKS = 2  # of each person, where the data does not say which
STRANGER_RATES = {"named_at_1_percent": 0.01, "named_at_5_percent": 0.05}
NO_MATCH = -2.0  # below any cosine


@dataclass(frozen=True)
class Trial:
    """One model's probes, matched against one gallery.

    Attributes:
        probes: Their rows.
        people: Who is enrolled.
        similarities: (probes, people).
        threshold: The similarity that a name needs by default; None if nothing can tell.
        flags: Why each probe would be declined whatever it is like, or None.
        fold: Its name.
        by_view_pairs: Rank-1 for each condition as CASIA-B counts it, if there are several views.
    """

    probes: list[Row]
    people: list[str]
    similarities: Array
    threshold: float | None
    flags: list[str | None]
    fold: str
    by_view_pairs: dict[str, float]

    @classmethod
    def of(
        cls,
        rows: Sequence[Row],
        embeddings: Array,
        flags: Sequence[str | None],
        impostors: Impostors | None = None,
        fold: str = "test",
    ) -> Self:
        """Enroll some of the rows, and match the others.

        The `fold` column says which, if it has `gallery` and `probe`. A probe is then matched only
        against other views than its own, if there are any.

        Raises:
            GaitzooError: If there is no probe, or under two people to enroll.
        """
        embeddings = unit(embeddings)
        label, view = np.array([(row.label, row.view) for row in rows]).T
        is_given = {"gallery", "probe"} <= {row.fold for row in rows}
        gallery, probes = _given_roles(rows) if is_given else _first_walks(rows)
        people, owners = np.unique(label[gallery], return_inverse=True)
        if len(people) < 2 or not len(probes):
            raise GaitzooError(
                f"The test '{fold}' needs two people to enroll, and a further walk of someone to "
                "identify. Hold out more people, with a higher protocol.test or fewer folds."
            )
        everyone = Enrolled(embeddings[gallery], owners)
        similarities, by_view_pairs = everyone.similarities(embeddings[probes]), {}
        if is_given and len(set(view[gallery])) > 1:
            by_view_pairs = _rank1_by_view_pairs(rows, embeddings, gallery, probes)
            for own_view in set(view[probes]):
                is_other, is_own = view[gallery] != own_view, view[probes] == own_view
                seen, their_owners = np.unique(owners[is_other], return_inverse=True)
                others = Enrolled(embeddings[gallery[is_other]], their_owners)
                similarities[is_own] = NO_MATCH
                similarities[np.ix_(is_own, seen)] = others.similarities(embeddings[probes[is_own]])
        return cls(
            [rows[at] for at in probes.tolist()],
            people.tolist(),
            similarities,
            everyone.threshold(impostors, FALSE_ACCEPTS),
            [flags[at] for at in probes.tolist()],
            fold,
            by_view_pairs,
        )

    @property
    def is_own(self) -> Array:
        """(probes, people): where a probe meets its own person."""
        return np.array([row.label for row in self.probes])[:, None] == np.array(self.people)

    @property
    def own(self) -> Array:
        """Each probe's similarity with its own person, if they are enrolled."""
        return np.where(self.is_own, self.similarities, NO_MATCH).max(1)

    @property
    def nearest_other(self) -> Array:
        """Each probe's highest similarity with anyone else."""
        return np.where(self.is_own, NO_MATCH, self.similarities).max(1)

    def reasons(self, similarities: Array) -> list[str | None]:
        """Why each probe would get no name, if it were so similar to its nearest person."""
        pairs = zip(self.flags, similarities.tolist(), strict=True)
        return [flag or reason_for(similarity, self.threshold) for flag, similarity in pairs]


def matches_people(target: Target[Any], protocol: str | None) -> bool:
    """Whether a model is scored by matching its embeddings, and not by its own answers."""
    return target.name == "identity" or protocol == "gallery-probe"


def identification_results(trials: Sequence[Trial]) -> tuple[Answers, dict[str, Any]]:
    """The probes' answers and their scores. A nearest match gives no probabilities, so no AUC."""
    answers = _answers(trials)
    own = np.concatenate([trial.own for trial in trials])
    other = np.concatenate([trial.nearest_other for trial in trials])
    ahead = np.concatenate([(each.similarities > each.own[:, None]).sum(1) for each in trials])
    as_strangers = [reason for trial in trials for reason in trial.reasons(trial.nearest_other)]
    right = answers.right
    conditions = grouped(range(len(right)), lambda at: answers.rows[at].condition or "all")
    scores: dict[str, Any] = score(answers)
    scores |= {
        "auc": None,
        "calibration_error": None,
        "rank1": trials[0].by_view_pairs
        or {name: float(right[places].mean()) for name, places in conditions.items()},
        "rank5": float(((ahead < 5) & (own > NO_MATCH)).mean()),
        "eer": equal_error_rate(
            np.concatenate([trial.similarities[trial.is_own] for trial in trials]),
            np.concatenate([trial.similarities[~trial.is_own] for trial in trials]),
        ),
        **{
            name: float((right & (own > np.quantile(other, 1 - rate, method="higher"))).mean())
            for name, rate in STRANGER_RATES.items()
        },
        "named_rightly": float((right & answers.answered).mean()),
        "named_wrongly": float((~right & answers.answered).mean()),
        "strangers_accepted": float(np.mean([reason is None for reason in as_strangers])),
        "gallery_size": max(len(trial.people) for trial in trials),
    }
    for each in scores["per_class"].values():
        each["auc"] = None
    return answers, scores


def equal_error_rate(genuine: Array, impostor: Array) -> float | None:
    """The share of each kind of pair that is misjudged, at the threshold that makes them equal."""
    if not len(genuine):
        return None
    is_genuine = np.arange(len(genuine) + len(impostor)) < len(genuine)
    false_accepts, true_accepts, _ = roc_curve(is_genuine, np.r_[genuine, impostor])
    return float(np.interp(0, false_accepts - (1 - true_accepts), false_accepts))


def _answers(trials: Sequence[Trial]) -> Answers:
    rows = [row for trial in trials for row in trial.probes]
    people = sorted({row.label for row in rows}.union(*(trial.people for trial in trials)))
    nearest = [trial.people[at] for trial in trials for at in trial.similarities.argmax(1)]
    return Answers(
        rows,
        people,
        (np.array(nearest)[:, None] == np.array(people)).astype(float),
        [reason for trial in trials for reason in trial.reasons(trial.similarities.max(1))],
        [trial.fold for trial in trials for _ in trial.probes],
    )


def _given_roles(rows: Sequence[Row]) -> tuple[Array, Array]:
    folds = np.array([row.fold for row in rows])
    return np.flatnonzero(folds == "gallery"), np.flatnonzero(folds == "probe")


def _first_walks(rows: Sequence[Row]) -> tuple[Array, Array]:
    """Each person's first walks enroll them, in every view. One is left to probe if it can be."""
    is_enrolled = np.zeros(len(rows), bool)
    for own in grouped(range(len(rows)), lambda at: rows[at].label).values():
        walks = list(grouped(own, lambda at: rows[at].recording).values())
        for views in walks[: max(1, min(ENROLLED_WALKS, len(walks) - 1))]:
            is_enrolled[views] = True
    return np.flatnonzero(is_enrolled), np.flatnonzero(~is_enrolled)


def _rank1_by_view_pairs(
    rows: Sequence[Row], embeddings: Array, gallery: Array, probes: Array
) -> dict[str, float]:
    """For each condition, how often the nearest recording of one other view is the right person's.

    It is averaged over the pairs of probe view and gallery view.
    """
    label, view, condition = np.array([(row.label, row.view, row.condition) for row in rows]).T
    pairs = defaultdict(list)
    for gallery_view in np.unique(view[gallery]):
        enrolled, others = (
            gallery[view[gallery] == gallery_view],
            probes[view[probes] != gallery_view],
        )
        nearest = enrolled[(embeddings[others] @ embeddings[enrolled].T).argmax(1)]
        for probe, hit in zip(others, label[nearest] == label[others], strict=True):
            pairs[condition[probe] or "all", view[probe], gallery_view].append(hit)
    by_condition = defaultdict(list)
    for (name, _, _), hits in pairs.items():
        by_condition[str(name)].append(np.mean(hits))
    return {name: float(np.mean(shares)) for name, shares in by_condition.items()}
