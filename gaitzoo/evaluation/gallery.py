"""Gallery and probe: people never trained on are matched by their embeddings."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from gaitzoo.core.errors import GaitzooError
from gaitzoo.data.dataset import Row
from gaitzoo.recordings import Array
from gaitzoo.targets.answers import Answers
from gaitzoo.targets.class_scores import score


def gallery_results(rows: Sequence[Row], embeddings: Array) -> tuple[Answers, dict[str, Any]]:
    """The probes' answers and their scores. A nearest match gives no probabilities, so no AUC."""
    answers, rank1 = match(rows, embeddings)
    scores = score(answers)
    scores.update(auc=None, rank1=rank1)
    for each in scores["per_class"].values():
        each["auc"] = None
    return answers, scores


def match(rows: Sequence[Row], embeddings: Array) -> tuple[Answers, dict[str, float]]:
    """Each probe's nearest gallery person, and rank-1 accuracy for each condition.

    Rank-1 is averaged over pairs of probe view and gallery view. Identical views are left out,
    unless the gallery has only one.
    """
    unit = embeddings / (np.linalg.norm(embeddings, axis=1, keepdims=True) + 1e-12)
    fold, label, view, condition = np.array(
        [(r.fold, r.label, r.view, r.condition) for r in rows]
    ).T
    gallery, probes = np.flatnonzero(fold == "gallery"), np.flatnonzero(fold == "probe")
    if not (gallery.size and probes.size):
        raise GaitzooError("gallery-probe needs rows whose fold is gallery, and others probe.")
    likeness = unit[probes] @ unit[gallery].T
    gallery_views = np.unique(view[gallery])
    allowed = (view[probes, None] != view[gallery]) | (len(gallery_views) == 1)

    pairs = defaultdict(list)
    for gallery_view in gallery_views:
        columns = np.flatnonzero(view[gallery] == gallery_view)
        hits = label[gallery[columns]][likeness[:, columns].argmax(1)] == label[probes]
        for probe, hit, counts in zip(probes, hits, allowed[:, columns[0]], strict=True):
            if counts:
                pairs[condition[probe] or "all", view[probe], gallery_view].append(hit)
    by_condition = defaultdict(list)
    for (name, _, _), hits_of_pair in pairs.items():
        by_condition[str(name)].append(np.mean(hits_of_pair))

    people = np.unique(label[np.r_[gallery, probes]])
    nearest = label[gallery][np.where(allowed, likeness, -np.inf).argmax(1)]
    chosen = (nearest[:, None] == people).astype(float)
    count = len(probes)
    answers = Answers(
        [rows[i] for i in probes.tolist()],
        people.tolist(),
        chosen,
        [None] * count,
        ["test"] * count,
    )
    return answers, {name: float(np.mean(values)) for name, values in by_condition.items()}
