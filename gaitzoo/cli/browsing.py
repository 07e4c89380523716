"""The commands that show what there is: in a recording, in the simulator, and installed."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import gaitzoo
from gaitzoo.cli.shared import with_reading_options
from gaitzoo.core.errors import GaitzooError
from gaitzoo.reports.terminal import say, show_table
from gaitzoo.reports.wording import card_lines


class Listing(StrEnum):
    """What `gaitzoo list` can list."""

    models = "models"
    weights = "weights"
    readers = "readers"
    datasets = "datasets"
    poses = "poses"
    fusion = "fusion"
    recipes = "recipes"


@with_reading_options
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


def demo(
    folder: Annotated[Path, Argument(help="Where to write them.")],
    cohorts: Annotated[
        list[str] | None, Argument(help="Which, such as lab, study or kinect. By default, all.")
    ] = None,
) -> None:
    """Write the simulated recordings."""
    gaitzoo.write_demo(folder, *cohorts or [])
    say(f"Simulated recordings are in {folder}")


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
