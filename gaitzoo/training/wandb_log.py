"""An experiment as one run of Weights & Biases (wandb), however many models it trains.

The run is given the recipe, the training curves and the test scores, and nothing else.
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from pytorch_lightning.loggers import Logger

from gaitzoo.core.console import console
from gaitzoo.core.errors import GaitzooError
from gaitzoo.core.files import write_text
from gaitzoo.evaluation.run_folder import Run
from gaitzoo.training.recipe import Recipe

PROJECT = "gaitzoo"  # unless WANDB_PROJECT names another, as a sweep agent does
_ID_FILE = Path("wandb", "run-id")  # in the run's folder, so that --resume continues the same run

# Settings that name people. Under `loso`, the folds that `only` lists are named after them.
# A mix's sets and a pattern of files hold paths too.
_NAMES_OF_PEOPLE = {"protocol": {"only"}, "reading": {"person"}, "data": {"sets", "pattern"}}
# By default wandb also sends the terminal's output, the command line, the code and facts about
# the machine. The first two hold the paths of recordings.
_SEND_NOTHING_ELSE: dict[str, Any] = {
    "console": "off",
    "disable_code": True,
    "disable_git": True,
    "host": "",
    "save_code": False,
    "x_disable_machine_info": True,
    "x_disable_meta": True,
    "x_disable_stats": True,
    "x_save_requirements": False,
}

# The wandb run of the experiment in progress, and that experiment's folder.
_in_progress: ContextVar[tuple[Any, Path] | None] = ContextVar("wandb_run", default=None)


@contextmanager
def logging_to_wandb(recipe: Recipe, run: Run, labels_are_people: bool) -> Iterator[None]:
    """Log the experiment that the block carries out, if its recipe asks for wandb.

    Only the process of rank 0 enters this. A wandb run that is already open, as in a sweep, is
    joined and left open.

    Args:
        recipe: The resolved recipe, which becomes the run's config.
        run: Where the experiment is written. It must be finished when the block ends.
        labels_are_people: Whether the classes' names must be kept back.

    Raises:
        GaitzooError: If wandb is not installed, or cannot use its key.
    """
    if recipe.trainer.logger == "csv":
        yield
        return
    with _wandb_run(run.folder, wants_online=recipe.trainer.logger == "wandb") as wandb_run:
        wandb_run.config.setdefaults(_config(recipe))  # what a sweep or the user set there stays
        token = _in_progress.set((wandb_run, run.folder))
        try:
            yield
        finally:
            _in_progress.reset(token)
        _log_scores(wandb_run, run.metrics, labels_are_people)


def curve_loggers(folder: Path) -> list[Logger]:
    """The logger for the model that trains in this folder; none outside `logging_to_wandb`."""
    in_progress = _in_progress.get()
    if in_progress is None:
        return []
    wandb_run, run_folder = in_progress
    _, *place = folder.relative_to(run_folder).parts  # such as folds, 2, inner-1
    return [_Curves(wandb_run, "-".join(["fold", *place]))]


class _Curves(Logger):
    """One model's curves, as `fold-2/train_loss` against `fold-2/step`.

    Lightning's `WandbLogger` would put every model on one axis of steps, and would send each
    model's hyperparameters as the run's config.
    """

    def __init__(self, wandb_run: Any, section: str) -> None:
        super().__init__()
        self.wandb_run, self.section = wandb_run, section
        wandb_run.define_metric(f"{section}/*", step_metric=f"{section}/step")

    @property
    def name(self) -> str:
        return self.section

    @property
    def version(self) -> int:
        return 0

    def log_metrics(self, metrics: Mapping[str, float], step: int | None = None) -> None:
        values = {**metrics, "step": step}
        self.wandb_run.log({f"{self.section}/{name}": value for name, value in values.items()})

    def log_hyperparams(self, *_: Any, **__: Any) -> None:
        """The recipe has them all."""


@contextmanager
def _wandb_run(folder: Path, wants_online: bool) -> Iterator[Any]:
    """The run that is open, or else one of our own, which is finished when the block ends."""
    if not find_spec("wandb"):
        raise GaitzooError("This recipe logs to wandb: pip install wandb")
    os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
    import wandb

    # A recipe that says offline is not logged to someone's online run.
    if wandb.run is not None and (wants_online or wandb.run.offline):
        yield wandb.run
        return
    id_file = folder / _ID_FILE
    earlier_id = id_file.read_text() if id_file.is_file() else None
    own = wandb.init(
        project=os.environ.get("WANDB_PROJECT", PROJECT),
        dir=folder,
        mode=None if wants_online and _can_go_online() else "offline",
        id=earlier_id,
        resume="allow" if earlier_id else None,
        reinit="default" if wandb.run is None else "create_new",
        settings=wandb.Settings(**_SEND_NOTHING_ELSE),
    )
    try:
        write_text(id_file, own.id)
        yield own
    except BaseException:
        own.finish(exit_code=1)
        raise
    own.finish()


def _can_go_online() -> bool:
    """Whether wandb has a key, without which it would stop to ask for one. This asks no server."""
    import wandb

    settings = wandb.setup().settings
    was_silent, settings.silent = settings.silent, True  # or it fetches a name to greet the user by
    try:
        # Only wandb knows which server it uses, and where it keeps the key.
        logged_in = wandb.login(prompt=False, verify=False)
    except wandb.Error as error:
        raise GaitzooError(f"wandb cannot use its key: {error}") from None
    finally:
        settings.silent = was_silent
    if not logged_in:
        console.print(
            "wandb has no key or is set to work offline, so the logs stay on disk. "
            "`wandb login` gives it a key, and `wandb sync` uploads the logs."
        )
    return logged_in


def _config(recipe: Recipe) -> dict[str, Any]:
    """The recipe, less the settings that say where the recordings are or whose they are."""
    return _without_paths(recipe.model_dump(exclude=_NAMES_OF_PEOPLE))


def _without_paths(settings: dict[str, Any]) -> dict[str, Any]:
    return {
        key: _without_paths(value) if isinstance(value, dict) else value
        for key, value in settings.items()
        if not isinstance(value, Path)
    }


def _log_scores(wandb_run: Any, metrics: dict[str, Any], labels_are_people: bool) -> None:
    """The overall numbers of `metrics.json`, under their names there, and the confusion matrix.

    Its tables and sentences are left out, because they name subjects and files.
    """
    scores = {name: value for name, value in metrics.items() if type(value) in (int, float)}
    scores |= {f"rank1/{probe}": share for probe, share in metrics.get("rank1", {}).items()}
    wandb_run.summary.update(scores)
    if "confusion_matrix" in metrics:
        names = None if labels_are_people else metrics["classes"]
        wandb_run.log({"confusion_matrix": _confusion_chart(metrics["confusion_matrix"], names)})


def _confusion_chart(matrix: list[list[int]], names: list[str] | None) -> Any:
    """wandb's chart, which it counts from each row's true and predicted class."""
    import wandb

    counts = np.array(matrix)
    truth, predicted = (np.repeat(index, counts.ravel()) for index in np.indices(counts.shape))
    return wandb.plot.confusion_matrix(
        y_true=truth.tolist(), preds=predicted.tolist(), class_names=names
    )
