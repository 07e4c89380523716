"""The picture file that `inspect` writes, marked so that no other picture is ever replaced."""

import os
from itertools import count
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from PIL import ExifTags, Image

from gaitzoo.core.errors import GaitzooError
from gaitzoo.core.files import atomic, check_replaceable

MARK = "gaitzoo inspect preview"
VECTOR_FORMATS = ("svg", "pdf", "eps", "ps")
FORMATS = ("png", "jpg", "jpeg", "tif", "tiff", "webp", *VECTOR_FORMATS)
# Each of these formats keeps its metadata within so many bytes of the file's start or end.
METADATA_BYTES = 2**14


def preview_path(out: str | Path | None) -> Path:
    """Where a preview may be written: `out`, or with none the first free `preview-N.png`.

    Raises:
        GaitzooError: If `out` names no picture format, or a file that is not an earlier preview.
    """
    if not out:
        names = (Path(f"preview-{number}.png") for number in count(1))
        return next(name for name in names if not os.path.lexists(name))
    path = Path(out)
    if not path.suffix and not path.is_dir():
        path = path.with_suffix(".png")
    check_replaceable(path, _is_preview, "preview")
    if _format(path) not in FORMATS:
        raise GaitzooError(f"{path} names no picture: end it in one of {', '.join(FORMATS)}.")
    return path


def save_preview(drawn: Figure, out: str | Path | None) -> Path:
    """Write a figure to `preview_path(out)`, with the mark in its metadata, and return the path.

    Raises:
        GaitzooError: As `preview_path` does.
    """
    path = preview_path(out)
    with atomic(path) as scratch:
        drawn.savefig(scratch, format=_format(path), **_marking(_format(path)))
    return path


def _format(path: Path) -> str:
    return path.suffix.lower().removeprefix(".")


def _marking(format: str) -> dict[str, Any]:
    """The keywords of `savefig` that put the mark in a file of this format."""
    if format == "png":
        return {"metadata": {"Software": MARK}}
    if format in VECTOR_FORMATS:
        return {"metadata": {"Creator": MARK}}
    exif = Image.Exif()
    exif[ExifTags.Base.Software] = MARK
    return {"pil_kwargs": {"exif": exif.tobytes()}}


def _is_preview(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(METADATA_BYTES)
        file.seek(max(path.stat().st_size - METADATA_BYTES, 0))
        end = file.read()
    return MARK.encode() in start or MARK.encode() in end
