"""`gaitzoo enroll` and `gaitzoo identify`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from gaitzoo.cli.shared import AsJson, api, with_reading_options
from gaitzoo.core.console import console
from gaitzoo.core.errors import GaitzooError
from gaitzoo.reports.terminal import say

Folder = Annotated[Path, Argument(metavar="GALLERY", help="The gallery's folder.")]


@with_reading_options
def enroll(
    folder: Folder,
    paths: Annotated[
        list[str] | None, Argument(help="With --name: that person's recordings.")
    ] = None,
    model: Annotated[str | None, Option(help="For a new gallery, such as gait-id.kinect.")] = None,
    data: Annotated[Path | None, Option(help="A manifest, whose subjects are the names.")] = None,
    name: Annotated[str | None, Option(help="Whose recordings the paths are.")] = None,
    remove: Annotated[str | None, Option(metavar="NAME", help="Whom to delete.")] = None,
    **reading: Any,
) -> None:
    """Add people to a gallery, or remove one. It holds biometric data: get their consent."""
    if [data, name, remove].count(None) != 2 or bool(paths) != (name is not None):
        raise GaitzooError("Give one of --data MANIFEST, --name NAME PATH... and --remove NAME.")
    gallery, skipped = api("Gallery")(folder, model), {}
    if remove is not None:
        gallery.remove(remove)
    elif data:
        skipped = gallery.enroll_all(data, **reading)
    else:
        skipped = gallery.enroll(name, paths, **reading)
    for path, reason in skipped.items():
        console.print(f"Left out {path}: {reason}", style="yellow")
    say(f"People in {folder}: {len(gallery.names)}")
    if skipped:
        raise typer.Exit(1)


@with_reading_options
def identify(
    folder: Folder,
    paths: Annotated[list[str], Argument(help="Recordings, folders of them or manifests.")],
    as_json: AsJson = False,
    false_accepts: Annotated[
        float | None, Option(help="The share of strangers that may get a name. By default, 0.05.")
    ] = None,
    **reading: Any,
) -> None:
    """Name who walks in each recording, or say that they are a stranger."""
    rate = {} if false_accepts is None else {"false_accepts": false_accepts}
    gallery, any_error = api("Gallery")(folder, **rate), False
    if gallery.predictor.config.card.simulated:
        console.print("This model was trained on simulated data only.", style="yellow")
    for found in gallery.identify_jobs(gallery.predictor.jobs(paths, reading)):
        if as_json:
            print(json.dumps(found.as_dict()), flush=True)
        else:
            say(f"{found.input}: {found}")
        any_error |= bool(found.error)
    if any_error:
        raise typer.Exit(1)
