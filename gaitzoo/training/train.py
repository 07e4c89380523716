"""`gaitzoo train`: every fold in turn, then the saved model and the results."""

import time
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml
from filelock import FileLock, Timeout

from gaitzoo.core.console import console
from gaitzoo.core.errors import GaitzooError
from gaitzoo.core.files import check_free, fingerprint, write_text
from gaitzoo.core.settings import validate
from gaitzoo.core.simulated import NOTICE
from gaitzoo.data.prepared import Prepared
from gaitzoo.data.protocols import Fold
from gaitzoo.data.sources import as_path
from gaitzoo.evaluation.row_outputs import RowOutputs
from gaitzoo.evaluation.run_folder import ALL_DATA, STRANGERS, Run, Split
from gaitzoo.inference.bundle import PROTOTYPES
from gaitzoo.inference.state import tensors_of
from gaitzoo.models.base import GaitModel
from gaitzoo.training import processes
from gaitzoo.training.choosing import as_saved, chosen_experiment
from gaitzoo.training.experiment import Experiment
from gaitzoo.training.fitting import CHECKPOINT, REFIT
from gaitzoo.training.recipe import Recipe
from gaitzoo.training.resolving import resolve, resolved_recipe
from gaitzoo.training.results import finish
from gaitzoo.training.wandb_log import logging_to_wandb

if TYPE_CHECKING:
    from pandas import DataFrame

MOST_SKIPPED_SHOWN = 10
LOCK = ".gaitzoo.lock"  # held in the run's folder while it trains


def train(
    recipe: str | Path | Mapping[str, Any],
    data: str | Path | DataFrame | None = None,
    *,
    protocol: str | None = None,
    out: str | Path | None = None,
    set: Mapping[str, Any] | None = None,
    resume: bool = False,
    **reading: Any,
) -> Run:
    """Train and score a recipe, and save its model.

    Args:
        recipe: A YAML file, a name from `gaitzoo list recipes`, or the recipe's keys.
        data: A manifest, as a file or a pandas DataFrame, or a data set's folder. With none, the
            recipe's own, or simulated walks.
        protocol: The name of a protocol, in the place of the recipe's.
        out: An empty folder; by default the next `runs/<recipe>-<n>`.
        set: Changes to the recipe, such as `{"trainer.max_epochs": 5}`.
        resume: Go on with the run in `out`, or with the recipe's latest.
        **reading: Reading options, such as `fps=25`.

    Returns:
        The finished run.

    Raises:
        GaitzooError: If the recipe, the data or the folder cannot be used.
    """
    changes = {**(set or {}), **as_changes(data, protocol, reading)}
    resolved = resolved_recipe(recipe, changes)
    name = resolved.model.name if isinstance(recipe, Mapping) else Path(recipe).stem
    out = None if out is None else Path(out)
    if processes.is_rank_zero(resolved.trainer):
        run = _train_on_rank_zero(resolved, out, name, resume)
    else:
        run = _train_on_other_rank(resolved, out)
    processes.wait_for_all()
    return run


def as_changes(data: Any, protocol: str | None, reading: dict[str, Any]) -> dict[str, Any]:
    """Those of `train`'s arguments that were given, as the recipe's dotted keys."""
    changes = {
        "data.root": None if data is None else as_path(data).absolute(),
        "protocol.name": protocol,
        **{f"reading.{option}": value for option, value in reading.items()},
    }
    return {key: value for key, value in changes.items() if value is not None}


def _train_on_rank_zero(recipe: Recipe, out: Path | None, name: str, resume: bool) -> Run:
    """What a lone process does too: choose the folder, train, and write everything."""
    if out and not resume:
        check_free(out)  # before the data is read, which can take minutes
    experiment = Experiment(recipe)
    describe(experiment)
    run = _folder(out, name, resume)
    processes.share_folder(run.folder)
    carry_out(experiment, run)
    return run


def carry_out(experiment: Experiment, run: Run) -> None:
    """Begin a run in its folder, or go on with the one that is there, until it is finished.

    Raises:
        GaitzooError: If the folder holds something else, or another process is training in it.
    """
    names_people = experiment.identity or experiment.target.name == "identity"
    try:
        with FileLock(run.folder / LOCK, timeout=0):
            if run.begun:
                _resume(experiment, run)
            else:
                _record(experiment, run)
            if not run.finished:
                with logging_to_wandb(experiment.recipe, run, names_people):
                    _Training(experiment, run, is_rank_zero=True).carry_out()
    except Timeout:
        raise GaitzooError(f"Another process is training in {run.folder}.") from None


def _folder(out: Path | None, name: str, resume: bool) -> Run:
    if not resume:
        return Run.create(out, name)
    return Run(out) if out else Run.latest(name)


def _train_on_other_rank(recipe: Recipe, out: Path | None) -> Run:
    """Train in step with rank 0, saying and writing nothing."""
    console.quiet = True
    run = Run(processes.shared_folder(out))
    if recipe.trainer.processes > 1 and not run.finished:
        experiment = Experiment(recipe)
        if run.begun:
            _resume(experiment, run)
        _Training(experiment, run, is_rank_zero=False).carry_out()
    return run


def describe(experiment: Experiment) -> None:
    """Say what the data holds, and what was left out of it."""
    rows, skipped = experiment.rows, experiment.prepared.skipped
    subjects = len({row.subject for row in rows})
    labels = f"{len(experiment.classes)} classes"
    if experiment.target.name == "score":
        labels = f"a score of {len(experiment.classes)} grades" if experiment.classes else "a score"
    elif experiment.target.name == "identity":
        labels = "to be told apart"
    console.print(f"{len(rows)} recordings, {subjects} subjects, {labels}")
    if experiment.source.simulated:
        console.print(f"{NOTICE} Pass --data PATH to use your own.", style="yellow")
    for path, reason in list(skipped.items())[:MOST_SKIPPED_SHOWN]:
        console.print(f"Left out {path}: {reason}", style="yellow")
    if len(skipped) > MOST_SKIPPED_SHOWN:
        console.print(
            f"and {len(skipped) - MOST_SKIPPED_SHOWN} more, which metrics.json lists.",
            style="yellow",
        )


def _record(experiment: Experiment, run: Run) -> None:
    """Write down what a new run is. A recipe that the user keeps in its folder is left alone."""
    check_free(run.folder, but="recipe.yaml")
    recipe, prepared = experiment.recipe.model_dump(mode="json"), experiment.prepared
    run.write_split(
        Split(
            recipe,
            _data_digest(prepared),
            experiment.classes,
            experiment.healthy,
            prepared.rows,
            prepared.quality_flags,
            prepared.domains,
            experiment.folds,
        )
    )
    if not (run.folder / "recipe.yaml").exists():
        text = yaml.safe_dump(recipe, sort_keys=False, allow_unicode=True)
        write_text(run.folder / "recipe.yaml", text)


def _resume(experiment: Experiment, run: Run) -> None:
    """Make sure that the experiment is the one that the run began, and go on with its folds."""
    split = run.read_split()
    # By value, so that a key that an upgrade adds at its default makes no difference.
    begun = resolve(validate(Recipe, split.recipe, f"the recipe of {run.folder}"))
    if begun.model_dump() != experiment.recipe.model_dump():
        raise GaitzooError(f"The recipe differs from that of {run.folder}, so it cannot resume.")
    if split.data_digest != _data_digest(experiment.prepared):
        raise GaitzooError(f"The data differs from that of {run.folder}, so it cannot resume.")
    experiment.folds = split.folds
    if split.format == 1:  # it goes on as it began: no class weights, and a lone fold's model saved
        experiment.saves_all_data, experiment.strangers = len(split.folds) > 1, []
        experiment.recipe = begun.model_copy(update={"balance_classes": False})


def _data_digest(prepared: Prepared) -> str:
    rows = [(row.label, row.subject, row.recording, row.view, row.fold) for row in prepared.rows]
    return fingerprint(prepared.digests, rows)


class _Training:
    """A run's models, trained in turn. Every rank trains, and only rank 0 writes."""

    def __init__(self, experiment: Experiment, run: Run, is_rank_zero: bool) -> None:
        self.experiment, self.run, self.is_rank_zero = experiment, run, is_rank_zero

    def carry_out(self) -> None:
        """Train whatever is not yet trained, then write the model and the results."""
        started, run = time.monotonic(), self.run
        # Looked up at the start, while every process still sees the same files.
        undone = [k for k in range(len(self.experiment.folds)) if not run.has(k, "test")]
        lacks_all_data = self.experiment.saves_all_data and not run.has(ALL_DATA, "weights")
        strangers = {name: own for name, own in self._strangers() if not run.has(name, "test")}
        for number in undone:
            self._fold(number)
        if lacks_all_data:
            everything = Fold(ALL_DATA, list(range(len(self.experiment.rows))), [], [])
            chosen = chosen_experiment(self.experiment, run, everything, ALL_DATA, "All the data")
            model = chosen.train(everything, run.fold_folder(ALL_DATA), "All the data")
            self._keep(chosen, model, everything, ALL_DATA)
        for name, people in strangers.items():
            saved = as_saved(self.experiment, run)
            outputs = saved.outputs_as_strangers(people, run.fold_folder(name), "To meet strangers")
            if self.is_rank_zero:
                run.write_tensors(name, "test", outputs.tensors())
        if self.is_rank_zero:
            finish(self.experiment, run, time.monotonic() - started)
            self._remove_checkpoints()

    def _strangers(self) -> list[tuple[str, list[str]]]:
        """The name of each model that is trained without some people, and those people."""
        return [(f"{STRANGERS}-{k}", own) for k, own in enumerate(self.experiment.strangers, 1)]

    def _fold(self, number: int) -> None:
        """Train one fold, and keep its weights and its validation and test outputs."""
        folds, folder = self.experiment.folds, self.run.fold_folder(number)
        fold, started = folds[number], time.monotonic()
        title = f"Fold {number + 1} of {len(folds)}"
        chosen = chosen_experiment(self.experiment, self.run, fold, number, title)
        if fold.inner or fold.refit:  # the tested model is trained on the validation rows too
            if not self.run.has(number, "validation"):
                self._gather_validation(chosen, fold, number, f"{title}, to calibrate")
            whole = fold.with_validation()
            model = chosen.train(whole, folder / REFIT if fold.refit else folder, title)
            self._keep(chosen, model, whole, number, "test")
        else:
            model = chosen.train(fold, folder, title)
            self._keep(chosen, model, fold, number, "validation", "test")
        console.print(f"{title} took {time.monotonic() - started:.0f} s")

    def _gather_validation(self, chosen: Experiment, fold: Fold, number: int, title: str) -> None:
        """Outputs to calibrate on, from models that are trained without those rows and not kept."""
        pieces = [
            chosen.outputs_if_held_out(fold.training_side, held, folder, title)
            for held, folder in self._validation_models(fold, number)
        ]
        if self.is_rank_zero:
            self.run.write_tensors(number, "validation", RowOutputs.joined(pieces).tensors())

    def _validation_models(self, fold: Fold, number: int) -> list[tuple[list[int], Path]]:
        """The rows that each holds out, and the folder that it trains in."""
        folder = self.run.fold_folder(number)
        if not fold.inner:
            return [(fold.validation, folder)]
        return [(held, folder / f"inner-{k}") for k, held in enumerate(fold.inner, 1)]

    def _keep(
        self, chosen: Experiment, model: GaitModel, fold: Fold, number: int | str, *parts: str
    ) -> None:
        """Write a model's weights, then its outputs for each part. `test` marks the fold done."""
        if self.is_rank_zero:
            prototypes = chosen.prototypes(model, fold.train)
            self.run.write_tensors(number, "weights", tensors_of(model) | {PROTOTYPES: prototypes})
            for part in parts:
                outputs = chosen.outputs(model, getattr(fold, part), prototypes)
                self.run.write_tensors(number, part, outputs.tensors())

    def _remove_checkpoints(self) -> None:
        folders = [self.run.fold_folder(name) for name in (ALL_DATA, *dict(self._strangers()))]
        for number, fold in enumerate(self.experiment.folds):
            folders += [self.run.fold_folder(number), self.run.fold_folder(number) / REFIT]
            folders += [folder for _, folder in self._validation_models(fold, number)]
        for folder in folders:
            (folder / CHECKPOINT).unlink(missing_ok=True)
