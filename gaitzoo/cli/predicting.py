"""`gaitzoo predict`."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import gaitzoo
from gaitzoo.cli.shared import AsJson, Model, Table, importing, with_reading_options
from gaitzoo.core.console import console
from gaitzoo.reports.terminal import show_prediction


@with_reading_options
def predict(
    model: Model,
    paths: Annotated[
        list[str],
        Argument(help="Recordings, folders of them or manifests; for a fused model, name=PATH."),
    ],
    as_json: AsJson = False,
    report: Annotated[Path | None, Option(help="An HTML page of what drove each answer.")] = None,
    out: Table = None,
    **reading: Any,
) -> None:
    """Label or score recordings, or decline with a reason."""
    with importing():
        from gaitzoo.reports.output_names import check_apart, check_page_name

        # Names are checked before the work, which can take minutes.
        check_apart(out, report)
        if report:
            check_page_name(report, "prediction")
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
        if not report:
            prediction = replace(prediction, samples=None, sources={}, skeleton=None)
        predictions.append(prediction)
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
