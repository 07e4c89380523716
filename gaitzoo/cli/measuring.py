"""`gaitzoo measure`."""

import json
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

import gaitzoo
from gaitzoo.cli.shared import AsJson, Table, importing, with_reading_options
from gaitzoo.core.console import console

if TYPE_CHECKING:
    from gaitzoo.measuring.measurement import Measurement

MOST_TABLES = 4  # more recordings than this get a line each, since their tables would scroll away


@with_reading_options
def measure(
    paths: Annotated[
        list[str], Argument(help="Skeletons or videos, folders of them or manifests.")
    ],
    as_json: AsJson = False,
    out: Table = None,
    report: Annotated[
        Path | None, Option(help="An HTML page of curves and charts; of changes, for several.")
    ] = None,
    height: Annotated[
        float | None,
        Option(metavar="METRES", help="The walker's height, for a recording with no scale."),
    ] = None,
    **reading: Any,
) -> None:
    """Measure gait: events, timing, lengths, joint angles and symmetry."""
    with importing():
        from gaitzoo.measuring.measure import measure_each, measuring_jobs
        from gaitzoo.reports.measure_table import write_measure_table
        from gaitzoo.reports.measure_terminal import show_in_brief, show_measurement
        from gaitzoo.reports.output_names import check_apart, check_page_name

    # Names are checked before the work, as the table's is when it is opened.
    check_apart(out, report)
    if report:
        check_page_name(report, "measure")
    jobs = measuring_jobs(paths, height, reading)
    show = show_measurement if len(jobs) <= MOST_TABLES else show_in_brief
    any_error = False
    for_report = []

    def shown() -> Iterator[Measurement]:
        """Print each result as it comes. Only a report keeps them, since they fill memory."""
        nonlocal any_error
        for measured in measure_each(jobs):
            if as_json:
                print(json.dumps(measured.as_dict()), flush=True)
            else:
                show(measured)
            any_error = any_error or bool(measured.error)
            if report:
                for_report.append(measured)
            yield measured

    if out:
        write_measure_table(out, shown())
        console.print(f"Table: {out}")
    else:
        deque(shown(), maxlen=0)
    if report:
        gaitzoo.write_measure_report(report, for_report)
        console.print(f"Report: {report}")
    if any_error:
        raise typer.Exit(1)
