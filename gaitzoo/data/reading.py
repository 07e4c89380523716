"""`gaitzoo.read`: from a path, an array or a DataFrame to a recording."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, TypeGuard

import numpy as np

from gaitzoo import readers
from gaitzoo.core.errors import RecordingError
from gaitzoo.core.files import content_digest, fingerprint, walk
from gaitzoo.readers import Reading, from_array, from_frame, is_dataframe
from gaitzoo.readers.media.archives import archived_digest, in_archive
from gaitzoo.readers.options import reading_options
from gaitzoo.recordings import Array, Notes, Recording

Source = str | PathLike[str] | Array | Recording
Job = tuple[Source, Reading]


def read(source: Source, **options: Any) -> Recording:
    """Read one recording, as a model would before it makes its samples.

    Args:
        source: A file, a folder of frames, an array, or a table as a pandas DataFrame.
        **options: Reading options, such as `fps=25` or `person="2"`.

    Returns:
        A `Skeleton`, a `Sound`, `Pictures` or `EnergyImages`. Its `notes` say what was assumed.

    Raises:
        GaitzooError: If it cannot be read, or holds no one person to follow.
    """
    return as_recording(source, reading_options(options))


def as_recording(source: Source, reading: Reading) -> Recording:
    """Read a path or an array. A recording is copied, so that the caller's gains no notes."""
    if isinstance(source, str | PathLike):
        return readers.read(Path(source), reading)
    if is_dataframe(source):
        return from_frame(source, reading)
    if isinstance(source, Recording):
        return replace(source, notes=Notes(source.notes))
    return from_array(np.asarray(source), reading)


def name_of(source: Source) -> str:
    """What a result calls its input: the path as it was given, if there is one."""
    return str(source) if is_path(source) else "<in memory>"


def is_path(source: Source) -> TypeGuard[str | PathLike[str]]:
    """Whether a source names a file or folder, and is not in memory."""
    return isinstance(source, str | PathLike)


def digest_of(path: Path) -> str:
    """A digest of a recording's content, wherever it lies and whatever it is called."""
    try:
        if in_archive(path):
            return archived_digest(path)
        # A reader of folders may look inside inner ones, as OpenPose's does.
        inner = [folder for folder, _ in walk(path)][1:] if path.is_dir() else []
        digest = content_digest(path)
        return fingerprint(digest, *map(content_digest, inner)) if inner else digest
    except (OSError, RecordingError) as error:
        return repr(error)  # reading it will fail too, and say why
