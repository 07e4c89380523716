"""A walk that was filmed from the side and from the front, as two recordings.

Their paths differ only in `side_view` and `front_view`, as GAIT-IT's do. The walk goes by the path
of its side view, so a model that takes one view reads the same folders and manifests.
"""

from collections.abc import Sequence
from pathlib import Path

from gaitzoo.core.errors import RecordingError
from gaitzoo.core.files import fingerprint
from gaitzoo.data.dataset import Row
from gaitzoo.data.reading import Job, as_recording, digest_of, is_path
from gaitzoo.inputs import Input, Samples, Templates
from gaitzoo.inputs.two_views import naming_the_front_view
from gaitzoo.readers.media.archives import in_archive
from gaitzoo.recordings import EnergyImages, Pictures, Recording

SIDE_NAME, FRONT_NAME = "side_view", "front_view"
# The reading options that hold for one camera alone.
_OF_THE_SIDE_CAMERA = {"background": None, "person": None}


def samples_with_views(input: Input, recording: Recording, job: Job) -> Samples:
    """A recording's samples. If the input takes a filmed front view too, that is read here.

    Args:
        input: What the model takes.
        recording: What was read of the job's source.
        job: Where it came from, and its reading options.

    Raises:
        NothingToScore: If a view holds no sample.
        RecordingError: If a view is missing, or is of a kind that the input does not take.
    """
    source, reading = job
    is_filmed = isinstance(recording, Pictures | EnergyImages)
    path = _front_path(input, Path(source)) if is_filmed and is_path(source) else None
    if path is None:
        return input.samples(recording)
    assert isinstance(input, Templates)
    with naming_the_front_view():
        if not (path.exists() or in_archive(path)):
            raise RecordingError(f"this model takes one too, and {path} does not exist")
        front = as_recording(path, reading.model_copy(update=_OF_THE_SIDE_CAMERA))
    return input.samples(recording, front)


def digest_with_views(input: Input, path: Path, digest: str) -> str:
    """A recording's `digest`, joined with that of its front view if the input would read one."""
    front = _front_path(input, path)
    return fingerprint(digest, digest_of(front)) if front else digest


def without_front_views(input: Input, rows: Sequence[Row]) -> list[Row]:
    """The rows, less those that the input reads as the front view of another."""
    fronts = {_front_path(input, row.path) for row in rows}
    return [row for row in rows if row.path.absolute() not in fronts]


def _front_path(input: Input, side: Path) -> Path | None:
    """Where the front view would be. None if the input takes none, or the path does not say."""
    if not isinstance(input, Templates) or "front" not in input.views:
        return None
    before, found, after = str(side.absolute()).rpartition(SIDE_NAME)
    return Path(before + FRONT_NAME + after) if found else None
