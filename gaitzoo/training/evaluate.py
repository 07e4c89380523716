"""`gaitzoo evaluate`: a finished model scored on labelled recordings."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from gaitzoo.console import progress
from gaitzoo.data.cache import rows_at
from gaitzoo.data.prepared import Prepared, prepare
from gaitzoo.data.protocols import Fold
from gaitzoo.data.sources import detect_source
from gaitzoo.errors import GaitzooError
from gaitzoo.files import check_free
from gaitzoo.recordings import Array
from gaitzoo.training.experiment import seen_by
from gaitzoo.training.fold_outputs import describe
from gaitzoo.training.gallery import match
from gaitzoo.training.metrics import score
from gaitzoo.training.run_folder import Run
from gaitzoo.zoo.answers import Answers
from gaitzoo.zoo.batches import batches, joined
from gaitzoo.zoo.loading import load
from gaitzoo.zoo.outputs import Outputs
from gaitzoo.zoo.predictor import Predictor


def evaluate(
    model: str | Path,
    data: str | Path,
    *,
    protocol: str | None = None,
    out: str | Path | None = None,
    **reading: Any,
) -> Run:
    """Score every recording in `data`; with `protocol="gallery-probe"`, match their embeddings."""
    if protocol not in (None, "gallery-probe"):
        raise GaitzooError("evaluate scores all the data. Its one protocol is gallery-probe.")
    out = None if out is None else Path(out)
    if out:
        check_free(out)
    predictor = load(model)
    if not isinstance(predictor, Predictor):
        raise GaitzooError(
            "A fused model is scored by `gaitzoo fuse`. Evaluate each of its sources."
        )
    card = predictor.config.card
    source = detect_source(Path(data), card.dataset, card.dataset_settings)
    rows = [row for row in source.rows if not protocol or row.fold in ("gallery", "probe")]
    prepared = prepare(rows or source.rows, predictor.input, predictor.reading(reading))
    outputs = Outputs.of_samples(
        *_read_out(predictor, prepared), prepared.counts, prepared.spans, predictor.prototypes
    )
    if protocol:
        answers, rank1 = match(prepared.rows, outputs.embeddings)
    else:
        answers, rank1 = _answers(predictor, prepared, outputs), None
    # Gallery and probe must be strangers even to a model that identifies people.
    known = card.model_copy(update={"identity": False}) if protocol else card
    seen = seen_by(known, prepared, range(len(prepared.rows)), source.simulated)
    everything = Fold("test", [], [], list(range(len(answers.rows))))
    facts = {
        "model": predictor.config.model,
        "data": source.name,
        "simulated": source.simulated,
        "protocol": protocol or "evaluate",
        "leaky": bool(seen),
        "seen_subjects": seen,
        **score(answers),
        **({"rank1": rank1} if rank1 else {}),
        "folds": [
            describe([everything], answers.rows, answers)[0] | {"train_subjects": card.subjects}
        ],
        "n_skipped": len(prepared.skipped),
        "skipped": prepared.skipped,
    }
    run = Run.create(out, "evaluate")
    run.write_results(answers, facts)
    return run


def _read_out(predictor: Predictor, prepared: Prepared) -> tuple[Array, Array]:
    parts = batches(np.arange(prepared.starts[-1]), predictor.input.shape)
    return joined(
        predictor.engine(rows_at(prepared.samples, at)) for at in progress(parts, "Scoring")
    )


def _answers(predictor: Predictor, prepared: Prepared, outputs: Outputs) -> Answers:
    """Labels are matched to classes by name. One that the model lacks is always an error."""
    known = {label.casefold(): label for label in predictor.classes}
    rows = [replace(r, label=known.get(r.label.casefold(), r.label)) for r in prepared.rows]
    others = sorted({row.label for row in rows} - set(predictor.classes))
    if all(row.label in others for row in rows):
        raise GaitzooError(
            f"The data's labels ({', '.join(others[:8])}) are none of the model's classes "
            f"({', '.join(predictor.classes[:8])})."
        )
    decisions = predictor.config.rule.decide(outputs, prepared.doubts, prepared.domains)
    probabilities = np.array([decision.probabilities for decision in decisions])
    return Answers(
        rows,
        predictor.classes + others,
        np.pad(probabilities, ((0, 0), (0, len(others)))),
        [decision.reason for decision in decisions],
        ["test"] * len(rows),
    )
