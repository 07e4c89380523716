"""Choosing among a recipe's listed settings, by cross-validation inside one training side."""

import shutil
from pathlib import Path
from typing import Any

from gaitzoo.core.errors import GaitzooError
from gaitzoo.data.protocols import Fold
from gaitzoo.evaluation.held_out import as_held_out, inner_groups
from gaitzoo.evaluation.row_outputs import RowOutputs
from gaitzoo.evaluation.run_folder import ALL_DATA, Choice, Run
from gaitzoo.training.experiment import Experiment
from gaitzoo.training.resolving import candidates

TRIALS = "trials"  # the folder in which a fold's candidates train, until one is chosen


def chosen_experiment(
    experiment: Experiment, run: Run, fold: Fold, number: int | str, title: str = ""
) -> Experiment:
    """The experiment with the settings that suit a fold's training side. Its test has no say.

    The choice is made once, and kept in the fold's folder.

    Args:
        experiment: It is given back as it is if its recipe lists nothing.
        run: Where it is written.
        fold: One of its folds, or all of its rows.
        number: That fold's place in the run.
        title: Of the progress bars.

    Raises:
        GaitzooError: If the training side has too few people to hold any out.
    """
    if not experiment.recipe.choices:
        return experiment
    choice = run.read_choice(number)
    if choice is None:
        trials = run.fold_folder(number) / TRIALS
        choice = _best(experiment, fold, trials, f"{title}, to choose")
        run.write_choice(number, choice)
        shutil.rmtree(trials, ignore_errors=True)
    return experiment.with_choice(choice.settings)


def as_saved(experiment: Experiment, run: Run) -> Experiment:
    """The experiment with the settings of the run's saved model, once that is trained."""
    choice = run.read_choice(ALL_DATA if experiment.saves_all_data else 0)
    return experiment.with_choice(choice.settings) if choice else experiment


def _best(experiment: Experiment, fold: Fold, folder: Path, title: str) -> Choice:
    recipe, rows, side = experiment.recipe, experiment.strata, fold.training_side
    seed = recipe.protocol.seed_or(recipe.seed)
    groups = inner_groups(rows, side, recipe.protocol.unit(rows), seed)
    if not groups:
        raise GaitzooError(
            f"There are too few subjects to choose {', '.join(recipe.choices)} by "
            "cross-validation. Give each one value."
        )
    tried: list[dict[str, Any]] = []
    for number, settings in enumerate(candidates(recipe), 1):
        candidate = experiment.with_choice(settings)
        pieces = [
            candidate.outputs_if_held_out(side, held, folder / f"{number}-{k}", title)
            for k, held in enumerate(groups, 1)
        ]
        held_out = as_held_out(RowOutputs.joined(pieces), rows, experiment.labels)
        tried.append({"settings": settings, "loss": experiment.target.held_out_loss(held_out)})
    best = min(tried, key=lambda each: each["loss"])["settings"]
    winner = experiment.with_choice(best)
    preprocessing = winner.input.for_prediction().model_dump(mode="json")
    return Choice(best, tried, winner.recipe.model.settings, preprocessing)
