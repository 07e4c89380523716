"""`gaitzoo train`: every fold in turn, then the saved model and the results."""

import shutil
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from filelock import FileLock, Timeout

from gaitzoo.console import console
from gaitzoo.data.protocols import Fold
from gaitzoo.demo.cohorts import NOTICE
from gaitzoo.errors import GaitzooError
from gaitzoo.files import check_free, fingerprint, write_text
from gaitzoo.models.base import GaitModel
from gaitzoo.training import processes
from gaitzoo.training.experiment import Experiment, resolve
from gaitzoo.training.fitting import CHECKPOINT
from gaitzoo.training.folds import Kept
from gaitzoo.training.metrics import card_scores, model_size
from gaitzoo.training.recipe import Recipe, load_recipe
from gaitzoo.training.run_folder import Run
from gaitzoo.zoo.bundle import PROTOTYPES, write_bundle
from gaitzoo.zoo.state import load_tensors, tensors_of


def train(
    recipe: str | Path | Mapping[str, Any],
    data: str | Path | None = None,
    *,
    protocol: str | None = None,
    out: str | Path | None = None,
    set: Mapping[str, Any] | None = None,
    resume: bool = False,
    **reading: Any,
) -> Run:
    """Train and score a recipe. `set` changes it, as in `{"trainer.max_epochs": 5}`.

    Other keywords are reading options, such as `fps=25`.
    """
    given = {"data.root": data and Path(data).absolute(), "protocol.name": protocol}
    given |= {f"reading.{key}": value for key, value in reading.items()}
    changes = {**(set or {}), **{key: value for key, value in given.items() if value is not None}}
    resolved = resolve(load_recipe(recipe, changes))
    name = resolved.model.name if isinstance(recipe, Mapping) else Path(recipe).stem
    out = None if out is None else Path(out)
    if processes.follows(resolved.trainer):
        run = _follow(resolved, out)
    else:
        run = _lead(resolved, out, name, resume)
    processes.wait_for_all()
    return run


def _lead(recipe: Recipe, out: Path | None, name: str, resume: bool) -> Run:
    if out and not resume:
        check_free(out)  # before the data is read, which can take minutes
    experiment = Experiment(recipe)
    _describe(experiment)
    run = (Run(out) if out else Run.latest(name)) if resume else Run.create(out, name)
    processes.announce(run.folder)
    try:
        with FileLock(run.folder / ".lock", timeout=0):
            _record_or_check(experiment, run)
            if not run.finished:
                _Training(experiment, run, leads=True).carry_out()
    except Timeout:
        raise GaitzooError(f"Another process is training in {run.folder}.") from None
    return run


def _follow(recipe: Recipe, out: Path | None) -> Run:
    console.quiet = True
    run = Run(processes.announced(out))
    if recipe.trainer.processes > 1 and not run.finished:
        _Training(Experiment(recipe), run, leads=False).carry_out()
    return run


def _describe(experiment: Experiment) -> None:
    rows, skipped = experiment.rows, experiment.prepared.skipped
    subjects = len({row.subject for row in rows})
    console.print(f"{len(rows)} recordings, {subjects} subjects, {len(experiment.classes)} classes")
    if experiment.source.simulated:
        console.print(f"{NOTICE} Pass --data PATH to use your own.", style="yellow")
    for path, reason in list(skipped.items())[:10]:
        console.print(f"Left out {path}: {reason}", style="yellow")
    if len(skipped) > 10:
        console.print(f"and {len(skipped) - 10} more, which metrics.json lists.", style="yellow")


def _record_or_check(experiment: Experiment, run: Run) -> None:
    """Write down what the run is; or, on resuming, make sure that it still is that."""
    recipe, prepared = experiment.recipe.model_dump(mode="json"), experiment.prepared
    described = [
        (row.label, row.subject, row.recording, row.view, row.fold) for row in prepared.rows
    ]
    digests = {"recipe": fingerprint(recipe), "data": fingerprint(prepared.digests, described)}
    if (run.folder / "split.json").exists():
        for what, digest in digests.items():
            if run.read_split()[2]["digests"][what] != digest:
                raise GaitzooError(
                    f"The {what} differs from that of {run.folder}, so it cannot resume."
                )
        return
    check_free(run.folder, but="recipe.yaml")
    write_text(
        run.folder / "recipe.yaml", yaml.safe_dump(recipe, sort_keys=False, allow_unicode=True)
    )
    facts = {"digests": digests, "classes": experiment.classes, "doubts": prepared.doubts}
    run.write_split(experiment.rows, experiment.folds, **facts)


class _Training:
    """Under DDP every process trains, and only the one that `leads` scores and writes."""

    def __init__(self, experiment: Experiment, run: Run, leads: bool) -> None:
        self.experiment, self.run, self.leads = experiment, run, leads
        self.protocol = experiment.recipe.protocol

    def carry_out(self) -> None:
        started, folds = time.monotonic(), self.experiment.folds
        for number in [k for k in range(len(folds)) if not self.run.has_outputs(k, "test")]:
            self._fold(number)
        model, trained_on = None, folds[0].train + folds[0].validation
        if len(folds) > 1:
            trained_on = list(range(len(self.experiment.rows)))
            everything = Fold("all", trained_on, [], [])
            model = self.experiment.train(everything, self.run.folder / "folds/all", "All the data")
        if self.leads:
            self._finish(model, trained_on, time.monotonic() - started)

    def _fold(self, number: int) -> None:
        experiment, folder = self.experiment, self.run.fold_folder(number)
        fold, started = experiment.folds[number], time.monotonic()
        title = f"Fold {number + 1} of {len(experiment.folds)}"
        model = experiment.train(fold, folder, title)
        refits = self.protocol.refits(experiment.rows, fold)
        if refits:
            self._keep(model, fold, number, "validation")
            fold = fold.with_validation()
            model = experiment.train(fold, folder / "refit", f"{title}, with its validation rows")
        self._keep(model, fold, number, *["validation"] * (not refits), "test")
        console.print(f"{title} took {time.monotonic() - started:.0f} s")

    def _keep(self, model: GaitModel, fold: Fold, number: int, *parts: str) -> None:
        """The test outputs are written last: they mark the fold as done."""
        if self.leads:
            prototypes = self.experiment.prototypes(model, fold.train)
            self.run.write_tensors(number, "weights", tensors_of(model) | {PROTOTYPES: prototypes})
            for part in parts:
                outputs = self.experiment.outputs(model, getattr(fold, part), prototypes)
                self.run.write_tensors(number, part, outputs._asdict())

    def _finish(self, model: GaitModel | None, trained_on: list[int], seconds: float) -> None:
        """Save `model`, or with none the lone fold's, and the results."""
        experiment, run = self.experiment, self.run
        if model:
            tensors = tensors_of(model) | {PROTOTYPES: experiment.prototypes(model, trained_on)}
        else:
            model, tensors = experiment.new_model(), run.read_tensors(0, "weights")
            load_tensors(model, tensors)
        kept = Kept(run)
        answers, scores = kept.results(self.protocol.name)
        config = experiment.config(model, trained_on)
        config = config.model_copy(
            update={
                "calibration": kept.calibration(),
                "card": config.card.model_copy(update={"scores": card_scores(scores)}),
            }
        )
        shutil.rmtree(run.folder / "model", ignore_errors=True)  # left by an interrupted finish
        write_bundle(run.folder / "model", config, tensors)
        facts = {
            "model": config.model,
            "data": experiment.source.name,
            "simulated": config.card.simulated,
            "protocol": self.protocol.name,
            "leaky": config.card.leaky,
            "calibrated": config.calibration.fitted,
            **scores,
            **model_size(model),
            "seconds": round(seconds, 1),
            "n_skipped": len(experiment.prepared.skipped),
            "skipped": experiment.prepared.skipped,
        }
        run.write_results(answers, facts)
        for checkpoint in run.folder.rglob(f"*{CHECKPOINT}"):
            checkpoint.unlink()
