"""A run's saved model and its results, made from what its folds kept. Nothing here trains."""

from dataclasses import replace

from gaitzoo.training.experiment import Experiment
from gaitzoo.training.fold_outputs import FoldOutputs
from gaitzoo.training.metrics import card_scores, model_size
from gaitzoo.training.run_folder import ALL_DATA, Run
from gaitzoo.zoo.state import load_tensors


def finish(experiment: Experiment, run: Run, seconds: float) -> None:
    """Write `model/`, the predictions, the report and, last, `metrics.json`.

    Args:
        experiment: The recipe and its data.
        run: A run whose models are all trained.
        seconds: How long this command spent training.
    """
    kept, prepared = FoldOutputs(run), experiment.prepared
    # A run of format 1 kept no domains.
    kept.split = replace(kept.split, domains=prepared.domains)
    if experiment.saves_all_data:
        tensors, rule = run.read_tensors(ALL_DATA, "weights"), kept.all_data_rule()
        trained_on = list(range(len(kept.rows)))
    else:
        tensors, rule = run.read_tensors(0, "weights"), kept.rules[0]
        trained_on = kept.folds[0].trained_on
    model = experiment.new_model()
    load_tensors(model, tensors)

    answers, scores = kept.results()
    config = experiment.config(model, trained_on, rule)
    card = config.card.model_copy(update={"scores": card_scores(scores)})
    run.write_model(config.model_copy(update={"card": card}), tensors)
    facts = {
        "model": config.model,
        "data": experiment.source.name,
        "simulated": card.simulated,
        "protocol": kept.protocol.name,
        "leaky": card.leaky,
        "calibrated": rule.calibration.fitted,
        **scores,
        **model_size(model),
        "seconds": round(seconds, 1),
        "n_skipped": len(prepared.skipped),
        "skipped": prepared.skipped,
    }
    run.write_results(answers, facts)
