"""`gaitzoo measure`."""

import json
from collections import deque
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from gaitzoo.cli.shared import AsJson, Table, importing, with_reading_options
from gaitzoo.core.console import console

if TYPE_CHECKING:
    from gaitzoo.measuring.measurement import Measurement

MOST_TABLES = 4  # more recordings than this get a line each, since their tables would scroll away


@with_reading_options
def measure(
    paths: Annotated[list[str], Argument(help="Skeletons, folders of them or manifests.")],
    as_json: AsJson = False,
    out: Table = None,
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

    jobs = measuring_jobs(paths, height, reading)
    show = show_measurement if len(jobs) <= MOST_TABLES else show_in_brief
    any_error = False

    def shown() -> Iterator["Measurement"]:
        """Print each result as it comes. Keeping them all would fill the memory in a long job."""
        nonlocal any_error
        for measured in measure_each(jobs):
            if as_json:
                print(json.dumps(measured.as_dict()), flush=True)
            else:
                show(measured)
            any_error = any_error or bool(measured.error)
            yield measured

    if out:
        write_measure_table(out, shown())
        console.print(f"Table: {out}")
    else:
        deque(shown(), maxlen=0)
    if any_error:
        raise typer.Exit(1)
