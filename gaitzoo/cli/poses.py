"""`gaitzoo poses`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from gaitzoo.cli.shared import api, with_reading_options
from gaitzoo.core.errors import GaitzooError
from gaitzoo.reports.terminal import say, show_table


@with_reading_options
def poses(
    video: Annotated[Path, Argument(help="A video, or a folder of photographs.")],
    out: Annotated[
        Path | None, Option(help="A CSV table of the joints, with a line for each frame.")
    ] = None,
    overlay: Annotated[
        Path | None, Option(help="An MP4 video with the skeleton, strikes and offs drawn in.")
    ] = None,
    **reading: Any,
) -> None:
    """Find the joints of whoever walks in a video."""
    if not (out or overlay):
        raise GaitzooError("Say what to write: --out TABLE.csv, --overlay FILE.mp4 or both.")
    skeleton = api("poses")(video, out, overlay, **reading)
    who = f"person {skeleton.person}" if skeleton.person else "the walker"
    seen = skeleton.confidence.any(1)
    say(f"{video}: {who} is in {seen.sum()} of {len(seen)} frames")
    show_table("Repaired, left out or assumed (times)", skeleton.notes.items())
    if out:
        say(f"Table: {out}")
    if overlay:
        say(f"Overlay: {overlay}")
