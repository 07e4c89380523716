"""The commands that make and score models."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from gaitzoo.cli.shared import Model, Out, api, with_reading_options
from gaitzoo.core.console import console
from gaitzoo.reports.terminal import say, show_results


@with_reading_options
def train(
    recipe: Annotated[str, Argument(help="A YAML file, or the name of a shipped recipe.")],
    data: Annotated[Path | None, Option(help="A data set's folder, or a manifest.")] = None,
    protocol: Annotated[
        str | None, Option(help="holdout, loso, lolo, kfold, folds, gallery-probe or random.")
    ] = None,
    out: Out = None,
    changes: Annotated[list[str] | None, Option("--set", help="key=value in the recipe.")] = None,
    resume: Annotated[bool, Option("--resume", help="Go on with an interrupted run.")] = False,
    **reading: Any,
) -> None:
    """Train a recipe and score it. With no --data, on simulated recordings."""
    from gaitzoo.core.settings import parse_changes

    options = {"protocol": protocol, "out": out, "set": parse_changes(changes or []), **reading}
    _show_run(api("train")(recipe, data, resume=resume, **options))


@with_reading_options
def evaluate(
    model: Model,
    data: Annotated[Path, Option(help="A data set's folder, or a manifest.")],
    protocol: Annotated[str | None, Option(help="gallery-probe, to match embeddings.")] = None,
    out: Out = None,
    **reading: Any,
) -> None:
    """Score a model on labelled recordings."""
    _show_run(api("evaluate")(model, data, protocol=protocol, out=out, **reading))


def fuse(
    runs: Annotated[list[str], Argument(help="Two or more run folders, each RUN or name=RUN.")],
    strategy: Annotated[str, Option(help="See `gaitzoo list fusion`.")],
    out: Out = None,
    changes: Annotated[list[str] | None, Option("--set", help="key=value of the strategy.")] = None,
) -> None:
    """Combine runs of any models or sensors into one model."""
    from gaitzoo.core.settings import parse_changes

    named = all("=" in run and not Path(run).exists() for run in runs)
    sources = dict(run.split("=", 1) for run in runs) if named else runs
    _show_run(api("fuse")(sources, strategy, out=out, set=parse_changes(changes or [])))


def export(model: Model, out: Annotated[Path, Option(help="The folder to write.")]) -> None:
    """Write a model as ONNX, checked against the original. It predicts without torch."""
    difference = api("export")(model, out)
    say(f"Saved in {out}. Its probabilities are within {difference:.1g} of the original's.")


def _show_run(run: Any) -> None:
    if not console.quiet:  # under DDP, only the first process speaks
        show_results(run.metrics)
        say(f"Saved in {run.folder}")
