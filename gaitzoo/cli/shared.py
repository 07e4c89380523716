"""What the commands share: their common options, and quick imports."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import gaitzoo
from gaitzoo.core.collector import uncollected

Model = Annotated[
    str, Argument(help="A weights name, a run, bundle or export, or hf:owner/repo@rev.")
]
Out = Annotated[Path | None, Option(help="Where to write. By default, a new folder in runs/.")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object a line.")]
Table = Annotated[Path | None, Option(help="A CSV table with a line for each recording.")]

# The options of every command that reads recordings: each one's type and help.
READING_OPTIONS = {
    "format": (Path, "A YAML file that describes a skeleton table or a marker set."),
    "layout": (str, "The order of the joints, such as coco-17, if the file does not name them."),
    "fps": (float, "The frame rate of a video, or of a recording with no clock."),
    "aspect": (str, "The picture's shape, such as 16:9 or 1.778, if x and y run from 0 to 1."),
    "person": (str, "The ID of the person to follow, if several people walk."),
    "background": (Path, "A clip of the empty scene, for video."),
    "silhouettes": (str, "Their source in a video: auto, background (subtraction) or pose."),
    "detector": (str, "A person detector on the model hub, for video."),
    "pose_estimator": (str, "The plugin that finds the joints in a video. By default, blazepose."),
    "pose_model": (Path, "Its networks: a .task file, MediaPipe's wheel or a folder."),
}


def with_reading_options(command: Callable[..., None]) -> Callable[..., None]:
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
def importing() -> Iterator[None]:
    """Searching what is imported for garbage would take a third of a short command."""
    with uncollected():
        yield
        gc.freeze()


def api(name: str) -> Any:
    """One of the package's public names, imported quickly."""
    with importing():
        return getattr(gaitzoo, name)
