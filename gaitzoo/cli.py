"""The command line. Each command imports only what it needs."""

import gc
import json
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from enum import StrEnum
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import gaitzoo
from gaitzoo.core.collector import uncollected
from gaitzoo.core.console import console
from gaitzoo.core.errors import GaitzooError
from gaitzoo.core.termination import exit_on_sigterm
from gaitzoo.reports.terminal import say, show_prediction, show_results, show_table
from gaitzoo.reports.wording import card_lines

app = typer.Typer(
    help="Tell kinds of gait, and people, apart from silhouettes, video, skeletons and sound.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

Model = Annotated[
    str, Argument(help="A weights name, a run, bundle or export, or hf:owner/repo@rev.")
]
Out = Annotated[Path | None, Option(help="Where to write. By default, a new folder in runs/.")]

# The options of every command that reads recordings: each one's type and help.
READING_OPTIONS = {
    "format": (Path, "A YAML file that describes a skeleton table."),
    "layout": (str, "The order of the joints, such as coco-17, if the file does not name them."),
    "fps": (float, "The frame rate of a video, or of a recording with no clock."),
    "aspect": (str, "The picture's shape, such as 16:9 or 1.778, if x and y run from 0 to 1."),
    "person": (str, "The ID of the person to follow, if several people walk."),
    "background": (Path, "A clip of the empty scene, for video."),
    "detector": (str, "A person detector on the model hub, for video."),
}


def _with_reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer the reading options in place of the command's `**reading`, which receives them."""
    *own, _ = signature(command).parameters.values()
    shared = [
        Parameter(
            name,
            Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[kind | None, Option(help=text, rich_help_panel="Reading")],
        )
        for name, (kind, text) in READING_OPTIONS.items()
    ]
    command.__signature__ = Signature(own + shared)  # type: ignore[attr-defined]
    return command


@contextmanager
def _importing() -> Iterator[None]:
    """Searching what is imported for garbage would take a third of a short command."""
    with uncollected():
        yield
        gc.freeze()


def _api(name: str) -> Any:
    with _importing():
        return getattr(gaitzoo, name)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"gaitzoo {gaitzoo.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, Option("--version", help="Print the version.", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    """Typer takes the options that stand before a command from this signature."""


class Listing(StrEnum):
    """What `gaitzoo list` can list."""

    models = "models"
    weights = "weights"
    readers = "readers"
    datasets = "datasets"
    fusion = "fusion"
    recipes = "recipes"


@app.command()
@_with_reading_options
def train(
    recipe: Annotated[str, Argument(help="A YAML file, or the name of a shipped recipe.")],
    data: Annotated[Path | None, Option(help="A data set's folder, or a manifest.")] = None,
    protocol: Annotated[
        str | None, Option(help="holdout, loso, kfold, folds, gallery-probe or random.")
    ] = None,
    out: Out = None,
    changes: Annotated[list[str] | None, Option("--set", help="key=value in the recipe.")] = None,
    resume: Annotated[bool, Option("--resume", help="Go on with an interrupted run.")] = False,
    **reading: Any,
) -> None:
    """Train a recipe and score it. With no --data, on simulated recordings."""
    from gaitzoo.core.settings import parse_changes

    options = {"protocol": protocol, "out": out, "set": parse_changes(changes or []), **reading}
    _show_run(_api("train")(recipe, data, resume=resume, **options))


@app.command()
@_with_reading_options
def evaluate(
    model: Model,
    data: Annotated[Path, Option(help="A data set's folder, or a manifest.")],
    protocol: Annotated[str | None, Option(help="gallery-probe, to match embeddings.")] = None,
    out: Out = None,
    **reading: Any,
) -> None:
    """Score a model on labelled recordings."""
    _show_run(_api("evaluate")(model, data, protocol=protocol, out=out, **reading))


@app.command()
@_with_reading_options
def predict(
    model: Model,
    paths: Annotated[
        list[str],
        Argument(help="Recordings, folders of them or manifests; for a fused model, name=PATH."),
    ],
    as_json: Annotated[bool, Option("--json", help="Print one JSON object a line.")] = False,
    report: Annotated[Path | None, Option(help="An HTML page of what drove each answer.")] = None,
    out: Annotated[Path | None, Option(help="A CSV table with a line for each recording.")] = None,
    **reading: Any,
) -> None:
    """Label recordings, or decline with a reason."""
    with _importing():
        # Names are checked before the work, which can take minutes.
        if report:
            from gaitzoo.reports.page import check_report_path

            check_report_path(report)
        if out:
            from gaitzoo.reports.prediction_table import check_table_path

            check_table_path(out)
        predictor = gaitzoo.load(model)
    if predictor.config.card.simulated:
        console.print("This model was trained on simulated data only.", style="yellow")
    sources = _events(paths) if hasattr(predictor, "sources") else paths
    predictions = []
    for prediction in predictor.predict_each(sources, **reading):
        if as_json:
            print(json.dumps(prediction.as_dict()), flush=True)
        else:
            show_prediction(prediction)
        # Only a report needs the samples, which would fill the memory in a long job.
        predictions.append(prediction if report else replace(prediction, samples=None, sources={}))
    if out:
        gaitzoo.write_table(out, predictor.classes, predictions)
        console.print(f"Table: {out}")
    if report:
        gaitzoo.write_report(report, predictor, predictions)
        console.print(f"Report: {report}")
    if any(prediction.error for prediction in predictions):
        raise typer.Exit(1)


def _events(arguments: list[str]) -> list[dict[str, str]]:
    """From `a=1.csv b=1.wav a=2.csv`: a name that comes again starts the next event."""
    events: list[dict[str, str]] = [{}]
    for name, equals, path in (argument.partition("=") for argument in arguments):
        if not equals:
            return [{}]  # the predictor then says which names it takes
        if name in events[-1]:
            events.append({})
        events[-1][name] = path
    return events


@app.command()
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
    _show_run(_api("fuse")(sources, strategy, out=out, set=parse_changes(changes or [])))


@app.command()
def export(model: Model, out: Annotated[Path, Option(help="The folder to write.")]) -> None:
    """Write a model as ONNX, checked against the original. It predicts without torch."""
    difference = _api("export")(model, out)
    say(f"Saved in {out}. Its probabilities are within {difference:.1g} of the original's.")


@app.command()
@_with_reading_options
def inspect(
    path: Annotated[Path, Argument(help="A recording, a data set's folder or a manifest.")],
    out: Annotated[Path | None, Option(help="The preview picture's file.")] = None,
    **reading: Any,
) -> None:
    """Show what was found, repaired and skipped, with a preview picture."""
    result = gaitzoo.inspect(path, out, **reading)
    show_table(f"{path} (simulated)" if result.simulated else str(path), result.found.items())
    unit = "recordings" if "Data set" in result.found else "times"
    show_table(f"Repaired, left out or assumed ({unit})", result.notes.items())
    for skipped, reason in result.skipped.items():
        say(f"Skipped {skipped}: {reason}")
    say(f"Preview: {result.preview}")


@app.command()
def demo(folder: Annotated[Path, Argument(help="Where to write them.")]) -> None:
    """Write the simulated recordings."""
    gaitzoo.write_demo(folder)
    say(f"Simulated recordings are in {folder}")


@app.command("list")
def list_(what: Annotated[Listing | None, Argument()] = None) -> None:
    """List what is installed."""
    for kind in [what] if what else Listing:
        names = getattr(gaitzoo, f"list_{kind}")()
        if what == Listing.weights:
            for name in names:
                show_table(name, _card(name))
        else:
            show_table(kind.capitalize(), [(name,) for name in names])


def _card(name: str) -> list[tuple[str, str]]:
    from gaitzoo.inference.bundle import read_config
    from gaitzoo.inference.loading import find_bundle

    try:
        return card_lines(read_config(find_bundle(name)))
    except GaitzooError as error:  # a broken plugin fails alone
        return [("Error", str(error))]


def _show_run(run: Any) -> None:
    if not console.quiet:  # under DDP, only the first process speaks
        show_results(run.metrics)
        say(f"Saved in {run.folder}")


def main() -> None:
    """Run a command. What a user can mend is shown without a traceback."""
    warnings.simplefilter("ignore", FutureWarning)  # between libraries: nothing a user can act on
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        with exit_on_sigterm():
            app()
    except (GaitzooError, OSError) as error:
        console.quiet = False
        console.print(f"Error: {error}", style="red")
        sys.exit(1)
