"""A run's saved model and its results, made from what its folds kept. Nothing here trains."""

from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch.utils.flop_counter import FlopCounterMode

from gaitzoo.data.cache import rows_at
from gaitzoo.data.names import listed
from gaitzoo.data.splitting import testable
from gaitzoo.evaluation.confounds import confound_cautions, confounds
from gaitzoo.evaluation.fold_outputs import FoldOutputs
from gaitzoo.evaluation.leaks import Seen, split_leaks
from gaitzoo.evaluation.run_folder import ALL_DATA, Run
from gaitzoo.inference.card import Provenance, card_scores
from gaitzoo.inference.influence import MOST_SAMPLES, effects, influences
from gaitzoo.inference.state import config_of, load_tensors
from gaitzoo.inputs import WalkMeasures
from gaitzoo.models.base import GaitModel
from gaitzoo.reports.curves import Curve, read_curve
from gaitzoo.training.choosing import as_saved
from gaitzoo.training.experiment import Experiment
from gaitzoo.training.fitting import REFIT

SAVED = "the saved model"  # beside the folds' names


def finish(experiment: Experiment, run: Run, seconds: float) -> None:
    """Write `model/`, the predictions, the report and, last, `metrics.json`.

    Args:
        experiment: The recipe and its data.
        run: A run whose models are all trained.
        seconds: How long this command spent training.
    """
    saved = as_saved(experiment, run)
    kept, recipe, prepared = FoldOutputs(run), experiment.recipe, saved.prepared
    kept.split = replace(kept.split, domains=prepared.domains)  # a run of format 1 kept none
    if experiment.saves_all_data:
        tensors, rule = run.read_tensors(ALL_DATA, "weights"), kept.all_data_rule()
        trained_on = list(range(len(kept.rows)))
    else:
        tensors, rule = run.read_tensors(0, "weights"), kept.rules[0]
        trained_on = kept.folds[0].trained_on
    model = saved.new_model()
    load_tensors(model, tensors)

    answers, scores = kept.results()
    leaks = _leaks(experiment)
    rates = {row.options(recipe.reading).fps for row in experiment.rows}
    config = config_of(
        model,
        experiment.classes,
        fps=rates.pop() if len(rates) == 1 else None,
        **prepared.pose_source(trained_on),
        healthy=list(kept.target.healthy),
        domains=rule.domains,
        calibration=rule.calibration,
        card=_card(experiment, trained_on, bool(leaks), card_scores(scores)),
    )
    run.write_model(config, tensors)
    found = confounds(prepared, experiment.target, kept.unit)
    facts = {
        "model": config.model,
        "data": experiment.source.name,
        "simulated": experiment.source.simulated,
        "protocol": kept.protocol.name,
        "leaky": bool(leaks),
        "calibrated": rule.calibration.fitted,
        **scores,
        "confounds": found,
        **_choices(experiment, run),
        **_influences(experiment, kept),
        **_model_size(model),
        "seconds": round(seconds, 1),
        "n_skipped": len(prepared.skipped),
        "skipped": prepared.skipped,
    }
    cautions = leaks + confound_cautions(found, experiment.target) + _lone_classes(experiment)
    run.write_results(answers, facts, cautions, _curves(experiment, run))


def _choices(experiment: Experiment, run: Run) -> dict[str, Any]:
    """`chosen`: each fold's values of the settings that were given lists, and the saved model's."""
    places: dict[str, int | str] = {fold.name: k for k, fold in enumerate(experiment.folds)}
    choices = {name: run.read_choice(at) for name, at in (places | {SAVED: ALL_DATA}).items()}
    chosen = {name: choice.settings for name, choice in choices.items() if choice}
    return {"chosen": chosen} if chosen else {}


def _influences(experiment: Experiment, kept: FoldOutputs) -> dict[str, Any]:
    """`influences`: the measures that drove each fold's answers, if all took the same measures."""
    input = experiment.input
    chooses_input = any(key.startswith("input.") for key in experiment.recipe.choices)
    if not isinstance(input, WalkMeasures) or chooses_input:
        return {}
    samples, moves = [], []
    for number, fold in enumerate(experiment.folds):
        tested = fold.test[:: 1 + len(fold.test) // MOST_SAMPLES]
        samples.append(rows_at(experiment.prepared.samples, experiment.prepared.samples_of(tested)))
        moves.append(effects(kept.predictor(number), samples[-1]))
    classes = experiment.classes if experiment.target.name == "classes" else []
    found = influences(input.titles, classes, np.concatenate(samples), np.concatenate(moves))
    return {"influences": found}


def _curves(experiment: Experiment, run: Run) -> list[Curve]:
    """Of each fold's tested model."""
    curves = []
    for number, fold in enumerate(experiment.folds):
        folder = run.fold_folder(number)
        curves.append(read_curve(fold.name, folder / REFIT if fold.refit else folder))
    return [curve for curve in curves if curve.training]


def _model_size(model: GaitModel) -> dict[str, int]:
    """Parameters, and the operations for one sample (a multiply-add counts as two)."""
    with FlopCounterMode(display=False) as counter, torch.no_grad():
        model.eval().classify(model.features(model.encode(model.example(1))))
    return {
        "parameters": sum(parameter.numel() for parameter in model.parameters()),
        "flops": counter.get_total_flops(),
    }


def _card(
    experiment: Experiment, trained_on: list[int], leaky: bool, scores: dict[str, float]
) -> Provenance:
    recipe, source = experiment.recipe, experiment.source
    card = Provenance.of_rows(
        experiment.prepared,
        trained_on,
        experiment.identity,
        source.simulated,
        **recipe.card.model_dump(),
        dataset=source.name,
        dataset_settings=source.settings,
        protocol=recipe.protocol.name,
        leaky=leaky,
        scores=scores,
    )
    return card.inheriting(experiment.parent.card) if experiment.parent else card


def _leaks(experiment: Experiment) -> list[str]:
    """Each way in which tested people were trained on, here or for the starting weights."""
    prepared, protocol = experiment.prepared, experiment.recipe.protocol
    causes = split_leaks(prepared, experiment.folds, protocol)
    if experiment.parent:
        tested = [index for fold in experiment.folds for index in fold.test]
        knows_them = experiment.identity and protocol.name != "gallery-probe"
        seen = Seen(
            experiment.parent.card, prepared, tested, experiment.source.simulated, knows_them
        )
        causes += seen.causes("the starting weights")
    return causes


def _lone_classes(experiment: Experiment) -> list[str]:
    if experiment.target.name != "classes":
        return []
    rows = experiment.rows
    shared = testable(rows, range(len(rows)), experiment.recipe.protocol.unit(rows))
    lone = [label for label in experiment.classes if label not in shared]
    if not lone:
        return []
    unit = "walk" if experiment.identity else "subject"
    return [f"A class with one {unit} cannot be both trained on and tested: {listed(lone)}."]
