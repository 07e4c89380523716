"""`gaitzoo evaluate`: a finished model scored on labelled recordings."""

from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from gaitzoo.core.errors import GaitzooError
from gaitzoo.core.files import check_free
from gaitzoo.data.cache import rows_at
from gaitzoo.data.names import listed, plain
from gaitzoo.data.prepared import Prepared, prepare
from gaitzoo.data.protocols import Fold, subject_of, walk_of
from gaitzoo.data.scores import checked_numbers
from gaitzoo.data.sources import as_path, detect_source
from gaitzoo.evaluation.confounds import confound_cautions, confounds
from gaitzoo.evaluation.fold_outputs import describe
from gaitzoo.evaluation.identification import Trial, identification_results, matches_people
from gaitzoo.evaluation.leaks import Seen
from gaitzoo.evaluation.run_folder import Run
from gaitzoo.inference.batches import SampleOutputs, forward_in_batches
from gaitzoo.inference.loading import load
from gaitzoo.inference.predictor import Predictor
from gaitzoo.recordings import Array
from gaitzoo.targets.answers import Tested
from gaitzoo.targets.base import Decision, Target
from gaitzoo.targets.choosing import TargetSettings
from gaitzoo.targets.outputs import Outputs


def evaluate(
    model: str | Path,
    data: Any,
    *,
    protocol: str | None = None,
    out: str | Path | None = None,
    **reading: Any,
) -> Run:
    """Score a finished model on labelled recordings.

    Args:
        model: A name from the zoo, a bundle or a run folder.
        data: A manifest, as a file or a pandas DataFrame, or a folder in a known layout.
        protocol: None scores every recording. `"gallery-probe"` matches their embeddings, as
            a model of identity always does.
        out: An empty folder for the results; by default the next `runs/evaluate-<n>`.
        **reading: Reading options, such as `fps=25`.

    Returns:
        The results. Rows whose label the model lacks are named in them, and not scored.

    Raises:
        GaitzooError: If the model or the data cannot be used, or they have no label in common.
    """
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
    source = detect_source(as_path(data), card.dataset, card.dataset_settings)
    if predictor.config.target == "identity":
        source = replace(source, rows=TargetSettings(name="identity").labelled(source.rows))
    matches = matches_people(predictor.rule.target, protocol)
    labelled = [row for row in source.rows if row.label]
    if not labelled:
        raise GaitzooError("No recording has a label to score against: use `gaitzoo predict`.")
    rows = [row for row in labelled if not protocol or row.fold in ("gallery", "probe")]
    prepared = prepare(rows or labelled, predictor.input, predictor.reading(reading))
    tested = list(range(len(prepared.rows)))
    cautions: list[str] = []
    answers: Tested
    if matches:
        answers, scores = identification_results([_trial(predictor, prepared)])
    else:
        target, decisions = predictor.rule.target, _decide(predictor, prepared, reading)
        matched = _match_labels(prepared, target)
        tested = [index for index in tested if prepared.rows[index].label in matched]
        answers = target.answers(
            [replace(prepared.rows[i], label=matched[prepared.rows[i].label]) for i in tested],
            [decisions[index] for index in tested],
            ["test"] * len(tested),
        )
        unmatched = _said_of_unmatched(prepared, decisions, matched)
        unit = walk_of if card.identity else subject_of
        found = confounds(prepared, target, unit)
        scores = target.score(answers) | {"unmatched_labels": unmatched, "confounds": found}
        cautions = _label_cautions(matched, unmatched, predictor.classes)
        cautions += confound_cautions(found, target)
    # Gallery and probe must be strangers even to a model that identifies people.
    seen = Seen(card, prepared, tested, source.simulated, identity=not matches)
    everything = Fold("test", [], [], list(range(len(answers.rows))))
    (fold,) = describe([everything], answers.rows, answers)
    facts = {
        "model": predictor.config.model,
        "data": source.name,
        "simulated": source.simulated,
        "protocol": protocol or "evaluate",
        "leaky": bool(seen.subjects),
        "seen_subjects": seen.subjects,
        "calibrated": predictor.config.calibration.fitted,
        **scores,
        "folds": [fold | {"train_subjects": card.subjects}],
        "n_skipped": len(prepared.skipped),
        "skipped": prepared.skipped,
    }
    run = Run.create(out, "evaluate")
    run.write_results(answers, facts, seen.causes("these weights") + cautions)
    return run


def outputs_for(predictor: Predictor, prepared: Prepared) -> Outputs:
    """A model's outputs for every row of some prepared data."""
    return predictor.pool(_of_samples(predictor, prepared), prepared.counts, prepared.spans)


def _of_samples(predictor: Predictor, prepared: Prepared) -> SampleOutputs:
    def forward(indices: Array) -> SampleOutputs:
        return predictor.engine(rows_at(prepared.samples, indices))

    return forward_in_batches(forward, np.arange(prepared.starts[-1]), predictor.input.shape)


def _trial(predictor: Predictor, prepared: Prepared) -> Trial:
    rule, embeddings = predictor.rule, _of_samples(predictor, prepared).embeddings
    return Trial.of(
        prepared.rows,
        rule.target.for_matching(predictor.prototypes, embeddings, prepared.counts),
        list(map(rule.refusal, prepared.quality_flags, prepared.domains, strict=True)),
        rule.calibration.impostors,
    )


def _decide(predictor: Predictor, prepared: Prepared, reading: dict[str, Any]) -> list[Decision]:
    """What `predict` says of each row."""
    outputs = outputs_for(predictor, prepared)
    decisions = predictor.rule.decide(outputs, prepared.quality_flags, prepared.domains)
    for index, row in enumerate(prepared.rows):
        # The samples hold one guess at a frame rate or an aspect; `predict` also tries the others.
        if prepared.guessed[index] and decisions[index].reason is None:
            (said,) = predictor.predict_jobs([(row.path, row.options(predictor.reading(reading)))])
            decisions[index] = replace(decisions[index], reason=said.reason or said.error)
    return decisions


def _match_labels(prepared: Prepared, target: Target[Any]) -> dict[str, str]:
    """The class that each of the data's labels names, however it is typed, if it names one.

    Every label of a score stands for itself, and must be one.
    """
    labels, classes = list(dict.fromkeys(row.label for row in prepared.rows)), target.names
    if target.name == "score":
        checked_numbers(prepared.rows, classes)
        return {label: label for label in labels}
    known = {plain(label): label for label in classes}
    matched = {
        label: label if label in classes else known[plain(label)]
        for label in labels
        if plain(label) in known
    }
    if not matched:
        raise GaitzooError(
            f"The data's labels ({listed(labels)}) are none of the model's classes "
            f"({', '.join(classes)})."
        )
    return matched


def _said_of_unmatched(
    prepared: Prepared, decisions: list[Decision], matched: dict[str, str]
) -> dict[str, dict[str, int]]:
    """For each label that the model lacks, how often it gave each answer."""
    said: dict[str, Counter[str]] = defaultdict(Counter)
    for row, decision in zip(prepared.rows, decisions, strict=True):
        if row.label not in matched:
            said[row.label][decision.label or "declined"] += 1
    return {label: dict(counts.most_common()) for label, counts in said.items()}


def _label_cautions(
    matched: dict[str, str], unmatched: dict[str, dict[str, int]], classes: list[str]
) -> list[str]:
    cautions = [
        f"The label '{label}' was scored as the class '{known}'."
        for label, known in matched.items()
        if label.casefold() != known.casefold()
    ]
    if unmatched:
        said = sum(map(Counter, unmatched.values()), Counter[str]())
        answers = ", ".join(f"{count} {answer}" for answer, count in said.most_common())
        cautions.append(
            f"The model has no class for {listed(unmatched)}, so {said.total()} recordings were "
            f"not scored (its answers: {answers}). Its classes are {', '.join(classes)}."
        )
    return cautions
