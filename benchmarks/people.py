"""Writes docs/people-results.md: how well people who were never trained on are told apart."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
from common import WORK, make_page, real, seconds, table
from robustness import middle
from runs import finished, run

import gaitzoo
from gaitzoo.core.files import write_csv
from gaitzoo.data.sources import open_source
from gaitzoo.evaluation.fold_outputs import FoldOutputs
from gaitzoo.evaluation.identification import ENROLLED_WALKS, Trial, identification_results
from gaitzoo.readers import Reading
from gaitzoo.reports.wording import percent
from gaitzoo.targets.matching import FALSE_ACCEPTS, Enrolled, unit

ANSWERS = {
    "named_rightly": "Named rightly",
    "named_wrongly": "Named wrongly",
    "strangers_accepted": "Strangers accepted",
}
SCORES = {
    "accuracy": "Rank-1",
    "rank5": "Rank-5",
    "eer": "Equal error rate",
    "named_at_5_percent": "Named at 5%",
} | ANSWERS
BRIEF_SECONDS = 3
CLOSED_SET = 5  # people
SIZES = (1_000, 100_000)  # of the galleries that are searched
SEARCHES = 21


def line(title: str, scores: dict[str, Any]) -> list[str]:
    return [title, *(percent(scores[key]) for key in SCORES)]


def with_brief_probes(kept: FoldOutputs, number: int) -> Trial:
    """A fold's trial, with only the middle of each probe. One that gives nothing matches nobody."""
    whole, test = kept.trial(number), kept.tests[number]
    rows = [kept.rows[index] for index in test.rows]
    places = [rows.index(row) for row in whole.probes]
    jobs: Any = [(middle(gaitzoo.read(row.path), BRIEF_SECONDS), Reading()) for row in whole.probes]
    embeddings, flags = test.outputs.embeddings.copy(), [None] * len(rows)
    for at, made in zip(places, kept.predictor(number).embed_to_match(jobs), strict=True):
        embeddings[at] = 0 if made.embedding is None else made.embedding
        flags[at] = made.reason or made.error
    return Trial.of(rows, embeddings, flags, kept.rules[number].calibration.impostors, whole.fold)


def kinect() -> str:
    kept = FoldOutputs(run("gait-id-both"))
    brief = [with_brief_probes(kept, number) for number in range(len(kept.folds))]
    rows = [
        line("**Size and movement**", run("gait-id-both").metrics),
        line("Size alone", run("gait-id-size").metrics),
        line("Movement alone", run("gait-id-movement").metrics),
        line(f"Both, from {BRIEF_SECONDS} s of each probe", identification_results(brief)[1]),
    ]
    return table(["Cues", *SCORES.values()], rows)


def gist() -> str:
    """The shipped weights, on each sensor's files of the normal walks."""
    normal = [row for row in open_source("gist", real("gist"), {}).rows if row.label == "normal"]
    model, trials = gaitzoo.load("gait-id.kinect"), []
    for view in sorted({row.view for row in normal}):
        rows = [replace(row, label=row.subject) for row in normal if row.view == view]
        made = model.embed_to_match([(row.path, Reading()) for row in rows])
        usable = [pair for pair in zip(rows, made, strict=True) if pair[1].embedding is not None]
        embeddings = np.array([each.embedding for _, each in usable])
        impostors = model.config.calibration.impostors
        trials.append(
            Trial.of([row for row, _ in usable], embeddings, [None] * len(usable), impostors)
        )
    used = sum(len(each.probes) + ENROLLED_WALKS * len(each.people) for each in trials)
    title = f"{used:,} of {len(normal):,} files"
    return table(["Usable", *SCORES.values()], [line(title, identification_results(trials)[1])])


def half_enrolled(kept: FoldOutputs, number: int, rate: float) -> list[Sequence[float]]:
    """For each half of a fold's people: the shares named rightly, wrongly, and of strangers."""
    test, impostors = kept.tests[number], kept.rules[number].calibration.impostors
    rows, embeddings = [kept.rows[index] for index in test.rows], test.outputs.embeddings
    person = np.array([row.subject for row in rows])
    people, shares = sorted(set(person)), []
    for chosen in combinations(people, (len(people) + 1) // 2):
        for walks in ("1", "2"):
            is_known = np.isin(person, chosen)
            enrolls = is_known & np.array([row.fold == walks for row in rows])
            names, owners = np.unique(person[enrolls], return_inverse=True)
            gallery = Enrolled(embeddings[enrolls], owners)
            similarities = gallery.similarities(embeddings)
            is_named = similarities.max(1) >= gallery.threshold(impostors, rate)
            is_right, probes = names[similarities.argmax(1)] == person, is_known & ~enrolls
            outcomes = (is_named & is_right)[probes], (is_named & ~is_right)[probes]
            shares.append([each.mean() for each in (*outcomes, is_named[~is_known])])
    return shares


def casia_a() -> str:
    kept = FoldOutputs(run("identity-casia-a"))
    lines = []
    for rate in (FALSE_ACCEPTS, 0.1):
        shares = [each for k in range(len(kept.folds)) for each in half_enrolled(kept, k, rate)]
        lines.append(["Four", rate, *map(percent, np.mean(shares, axis=0))])
    scores = run("identity-casia-a").metrics
    lines.append(["All seven", FALSE_ACCEPTS, *(percent(scores[key]) for key in ANSWERS)])
    return table(["Enrolled", "`false_accepts`", *ANSWERS.values()], lines)


def closed_set() -> str:
    """A model whose classes are a few people, on their held-out walks and on everyone else's."""
    rows = open_source("manifest", real("kinect-v1-people"), {}).rows
    known = sorted({row.subject for row in rows})[:CLOSED_SET]
    manifest = WORK / "a-few-people.csv"
    lines = [(str(row.path), row.label, row.subject) for row in rows if row.subject in known]
    write_csv(manifest, ["path", "label", "subject"], lines)
    strangers = list({row.subject: row.path for row in rows if row.subject not in known}.values())
    results = []
    for recipe, changes in {"gait_tcn": {}, "identity": {"target": "classes"}}.items():
        changes = changes | {"protocol": "kfold", "protocol.folds": 3, "trainer.draws": 1280}
        trained = finished(f"a-few-people-{recipe}", recipe, lambda: manifest, changes)
        scores, said = trained.metrics, trained.load().predict(strangers)
        right = scores["answered"] * (scores["accuracy_answered"] or 0)
        accepted = np.mean([each.label is not None for each in said])
        shares = right, scores["answered"] - right, accepted
        results.append([f"`{scores['model']}`", *map(percent, shares)])
    return table(["Model", *ANSWERS.values()], results)


def search() -> str:
    """Random embeddings of the shipped model's length, each of another person."""
    rng, rows = np.random.default_rng(0), []
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            gallery = gaitzoo.Gallery(Path(folder, "gallery"), "gait-id.kinect")
            length = gallery.predictor.prototypes.shape[1] + 1
            embeddings = unit(rng.standard_normal((size, length), np.float32))
            gallery.add([f"person {number}" for number in range(size)], embeddings)
            find = partial(gallery.search, embeddings[size // 2])
            first, later = seconds(find), seconds(find, SEARCHES)
            assert find().label == f"person {size // 2}"
        rows.append([f"{size:,}", f"{1000 * later:.1f}", f"{1000 * first:.0f}"])
    return table(["Embeddings", "A search, ms", "The first, which opens the file, ms"], rows)


if __name__ == "__main__":
    tables = [kinect, gist, casia_a, closed_set, search]
    make_page("people", tables, page="people-results")
