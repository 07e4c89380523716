"""How many walks of a gait that a model never saw it declines, by each score of unfamiliarity.

    python benchmarks/unfamiliar.py [--choosing]

Each of three pairs of GIST's classes is left out of training in turn. The model is trained on
subjects 1-5, every threshold is set by cross-validation among them, and subjects 6-10 are scored.
`--choosing` scores only that cross-validation, which is where a score or a setting may be chosen.
A finished run is kept, and an interrupted one resumes.
"""

import sys
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import tally
from common import WORK, real, table
from runs import finished
from unfamiliar_scores import SCORES, by_speed
from walking_speed import speeds_of

from gaitzoo.core.files import write_csv
from gaitzoo.data.dataset import Row
from gaitzoo.data.prepared import Prepared, prepare
from gaitzoo.data.sources import open_source
from gaitzoo.evaluation.evaluate import outputs_for
from gaitzoo.evaluation.fold_outputs import FoldOutputs
from gaitzoo.evaluation.run_folder import Run
from gaitzoo.evaluation.weighting import weighting_of
from gaitzoo.inference.predictor import Predictor
from gaitzoo.recordings import Array

RECIPE = "weights/gait_tcn"
PAIRS = [("antalgic", "lurch"), ("normal", "steppage"), ("stiff_legged", "trendelenburg")]
TRAINING_SUBJECTS = [f"human{number}" for number in range(1, 6)]
KNOWN_DECLINED = 0.05  # each score's threshold is set to decline this share of the known classes
PRODUCT = "**gaitzoo: limit and floor**"


class Guess(NamedTuple):
    """What one method says of one recording, before any threshold."""

    row: Row
    top: str
    score: float


Guesses = dict[str, list[Guess]]  # by method


@dataclass(frozen=True)
class Walks:
    """Some people's recordings of all six classes, as a model takes them, and their speeds."""

    prepared: Prepared
    speeds: Array

    @classmethod
    def of(cls, rows: list[Row], model: Predictor) -> Walks:
        reading = model.reading({})
        prepared = prepare(rows, model.input, reading)
        return cls(prepared, speeds_of([(row.path, reading) for row in prepared.rows]))


def run_without(pair: tuple[str, str], rows: list[Row]) -> Run:
    """The recipe, trained on these rows less two classes, and cross-validated by subject."""
    name = f"gait-tcn-without-{'-'.join(pair)}"
    lines = [
        (str(row.path), row.label, row.subject, row.recording, row.view)
        for row in rows
        if row.label not in pair
    ]
    manifest = WORK / f"{name}.csv"
    write_csv(manifest, ["path", "label", "subject", "recording", "view"], lines)
    changes = {
        "protocol": "loso",
        "protocol.out_of_fold": True,
        "healthy": [] if "normal" in pair else ["normal"],
    }
    run = finished(name, RECIPE, lambda: manifest, changes)
    if run.metrics["leaky"]:
        sys.exit(f"{run.folder} is leaky, so no class is unknown to it: see its report.")
    return run


def guesses_of(model: Predictor, seen: set[str], training: Walks, scored: Walks) -> Guesses:
    """Each method's guesses for the scored people, less those `seen` in training.

    The product's score is 1 where it declines, for any reason, and otherwise 0.
    """
    rows = training.prepared.rows
    labels = model.rule.target.encode([row.label for row in rows])
    is_trained_on = (labels >= 0) & np.array([row.subject in seen for row in rows])
    labels = labels[is_trained_on]
    of_training = outputs_for(model, training.prepared)
    prepared = scored.prepared
    outputs = of_training if scored is training else outputs_for(model, prepared)

    top = outputs.logits.argmax(1)
    decisions = model.rule.decide(outputs, prepared.quality_flags, prepared.domains)
    said = {PRODUCT: (top, np.array([each.label is None for each in decisions], float))}
    for name, score in SCORES.items():
        said[name] = top, score(of_training.embeddings[is_trained_on], labels, outputs)
    said[tally.SPEED_ALONE] = by_speed(training.speeds[is_trained_on], labels, scored.speeds)
    return {
        name: [
            Guess(row, model.classes[best], score)
            for row, best, score in zip(prepared.rows, *pair, strict=True)
            if row.subject not in seen
        ]
        for name, pair in said.items()
    }


def cross_validated(run: Run, training: Walks) -> Guesses:
    """The guesses for each training subject, by the fold that held them out."""
    kept, guesses = FoldOutputs(run), defaultdict(list)
    for number, fold in enumerate(kept.folds):
        seen = {kept.rows[index].subject for index in fold.training_side}
        for name, own in guesses_of(kept.predictor(number), seen, training, training).items():
            guesses[name] += own
    return guesses


def answers_without(
    pair: tuple[str, str], rows: list[Row], choosing: bool
) -> dict[str, list[tally.Said]]:
    """Each method's answers, when a pair of classes is left out."""
    training_rows = [row for row in rows if row.subject in TRAINING_SUBJECTS]
    run = run_without(pair, training_rows)
    model = run.load()
    training = Walks.of(training_rows, model)
    held_out = scored = cross_validated(run, training)
    if not choosing:
        others = [row for row in rows if row.subject not in TRAINING_SUBJECTS]
        scored = guesses_of(model, set(TRAINING_SUBJECTS), training, Walks.of(others, model))

    answers = {}
    for name, guesses in scored.items():
        known = [guess for guess in held_out[name] if guess.row.label not in pair]
        most = 0.0 if name == PRODUCT else threshold(known)
        answers[name] = [
            (guess.row.label, guess.top if guess.score <= most else None) for guess in guesses
        ]
    return answers


def threshold(known: list[Guess]) -> float:
    """The conformal threshold on a score, from held-out walks of the known classes."""
    scores = np.array([guess.score for guess in known])
    highest = scores[np.isfinite(scores)].max()  # what has no score is always declined
    weighting = weighting_of([guess.row for guess in known])
    return min(weighting.threshold(scores, KNOWN_DECLINED), highest)


def cells(by_pair: list[list[tally.Said]]) -> list[str]:
    """One method's line of the table. Both errors count the unknown classes' walks too."""
    unknown, known = [], []
    for pair, answers in zip(PAIRS, by_pair, strict=True):
        unknown.append([said is None for truth, said in answers if truth in pair])
        known += [(truth, said) for truth, said in answers if truth not in pair]
    each_pair = ", ".join(f"{np.mean(declined):.0%}" for declined in unknown)
    everything = [said for answers in by_pair for said in answers]
    ill_called_well, well_called_ill, _ = tally.cells(tally.tally(everything))
    return [
        f"{np.concatenate(unknown).mean():.1%} ({each_pair})",
        f"{np.mean([said is None for _, said in known]):.1%}",
        f"{np.mean([said not in (None, truth) for truth, said in known]):.1%}",
        ill_called_well,
        well_called_ill,
    ]


def unfamiliar_table(choosing: bool = False) -> str:
    """The Markdown table, of subjects 6-10 or, when choosing, of subjects 1-5."""
    rows = open_source("gist", real("gist"), {}).rows
    by_pair = [answers_without(pair, rows, choosing) for pair in PAIRS]
    header = ["Score", "Unknown declined (each pair)", "Known declined", "Known answered wrongly"]
    lines = [[name, *cells([answers[name] for answers in by_pair])] for name in by_pair[0]]
    return table(header + tally.HEADER[:2], lines)


if __name__ == "__main__":
    print(unfamiliar_table("--choosing" in sys.argv[1:]))
