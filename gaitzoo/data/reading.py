"""`gaitzoo.read`."""

from typing import Any

from gaitzoo.data.preprocessing import Source, as_recording
from gaitzoo.readers.options import reading_options
from gaitzoo.recordings import Recording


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
