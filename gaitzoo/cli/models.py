"""The commands that make and score models."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from gaitzoo.cli.shared import Model, Out, api, with_reading_options
from gaitzoo.core.console import console
from gaitzoo.core.errors import GaitzooError
from gaitzoo.reports.terminal import say, show_comparison, show_results

Data = Annotated[Path | None, Option(help="A data set's folder, or a manifest.")]
ProtocolName = Annotated[
    str | None, Option(help="holdout, loso, lolo, kfold, folds, gallery-probe or random.")
]


@with_reading_options
def train(
    recipe: Annotated[str, Argument(help="A YAML file, or the name of a shipped recipe.")],
    data: Data = None,
    protocol: ProtocolName = None,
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
def compare(
    recipes: Annotated[
        list[str],
        Argument(help="Each RECIPE or name=RECIPE. The others are tested against the first."),
    ],
    data: Data = None,
    protocol: ProtocolName = None,
    seeds: Annotated[int, Option(help="How many times to train each, on the same split.")] = 1,
    out: Annotated[
        Path | None, Option(help="Where to write, or go on. By default, a new folder in runs/.")
    ] = None,
    changes: Annotated[list[str] | None, Option("--set", help="key=value in every recipe.")] = None,
    resume: Annotated[bool, Option("--resume", help="Go on with the latest comparison.")] = False,
    **reading: Any,
) -> None:
    """Train recipes on the same folds, and write one table as Markdown, CSV, LaTeX and a page."""
    from gaitzoo.core.settings import parse_changes

    options = {"protocol": protocol, "out": out, "set": parse_changes(changes or []), **reading}
    comparison = api("compare")(_with_names(recipes), data, seeds=seeds, resume=resume, **options)
    show_comparison(comparison.results)
    say(f"Saved in {comparison.folder}")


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

    _show_run(api("fuse")(_with_names(runs), strategy, out=out, set=parse_changes(changes or [])))


def export(model: Model, out: Annotated[Path, Option(help="The folder to write.")]) -> None:
    """Write a model as ONNX, checked against the original. It predicts without torch."""
    difference = api("export")(model, out)
    say(f"Saved in {out}. Its outputs are within {difference:.1g} of the original's.")


def _with_names(arguments: list[str]) -> list[str] | dict[str, str]:
    """The arguments by their names if each is `name=PATH`, and otherwise as they are."""
    if not all("=" in each and not Path(each).exists() for each in arguments):
        return arguments
    named = dict(each.split("=", 1) for each in arguments)
    if len(named) < len(arguments):
        raise GaitzooError("A name is given twice: give each its own.")
    return named


def _show_run(run: Any) -> None:
    if not console.quiet:  # under DDP, only the first process speaks
        show_results(run.metrics)
        say(f"Saved in {run.folder}")
