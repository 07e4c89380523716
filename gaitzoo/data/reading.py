"""`gaitzoo.read`: from a path, an array or a DataFrame to a recording."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from gaitzoo import readers
from gaitzoo.readers import Reading, from_array, from_frame, is_dataframe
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
    return str(source) if isinstance(source, str | PathLike) else "<in memory>"
