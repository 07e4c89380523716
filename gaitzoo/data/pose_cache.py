"""Everyone's poses in a video, kept on disk. Who is followed is decided afterwards."""

import os
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from gaitzoo.core.code import code_digest, own_code_digest
from gaitzoo.core.console import bar
from gaitzoo.core.files import fingerprint
from gaitzoo.core.parallel import stop_if_unwanted
from gaitzoo.data.cache import cached
from gaitzoo.data.reading import digest_of
from gaitzoo.readers import Reading
from gaitzoo.readers.media.images import stated_fps
from gaitzoo.recordings import Array, Notes, Pictures
from gaitzoo.vision.poses import PoseEstimator, Sightings, find_poses
from gaitzoo.vision.poses.runtime import PRECISION_VARIABLE

# The code that decides what is seen in a file. A change to any other keeps the poses.
FINDING_POSES = ("readers/media", "tracking", "vision/poses", "data/pose_cache.py")


def estimator_key(estimator: PoseEstimator) -> str:
    """A digest of an estimator's networks, its code, and the precision that was asked for."""
    precision = os.environ.get(PRECISION_VARIABLE)
    return fingerprint(estimator.identity, code_digest(type(estimator)), precision)


def sightings_in(
    pictures: Pictures,
    estimator: PoseEstimator,
    path: Path | None,
    reading: Reading,
    seconds: float | None,
) -> Sightings:
    """Find everyone in every frame, or fetch that from the cache.

    Args:
        pictures: The frames. Their notes gain whatever decoding them has to say.
        estimator: What finds the joints.
        path: What the frames were read from. Those with none are not cached.
        reading: The options that they were read with.
        seconds: How long they last, if that is known, for the progress bar.

    Raises:
        RecordingError: If the frames cannot be decoded.
    """
    if path is None:
        return _found(pictures, estimator, "Poses", seconds)
    others: dict[str, Any] = {}  # the fields that are not arrays

    def make() -> Iterator[Array]:
        fields = vars(_found(pictures, estimator, f"Poses in {path.name}", seconds))
        arrays: Any = {name: each for name, each in fields.items() if isinstance(each, np.ndarray)}
        others.update({name: each for name, each in fields.items() if name not in arrays})
        packed = BytesIO()
        np.savez(packed, **arrays)
        yield np.frombuffer(packed.getbuffer(), np.uint8)

    key = fingerprint(
        digest_of(path),
        stated_fps(reading),
        pictures.guessed_fps,
        estimator_key(estimator),
        own_code_digest(FINDING_POSES),
    )
    stored = cached(key, make, lambda: {"fields": others, "notes": pictures.notes})
    pictures.notes = Notes(stored.facts["notes"])
    fields: dict[str, Any] = {
        name: tuple(each) if isinstance(each, list) else each  # JSON has no tuples
        for name, each in stored.facts["fields"].items()
    }
    with np.load(BytesIO(stored.values.tobytes()), allow_pickle=False) as arrays:
        return Sightings(**fields, **arrays)


def _found(
    pictures: Pictures, estimator: PoseEstimator, title: str, seconds: float | None
) -> Sightings:
    with bar(title, seconds) as move_to:

        def after_frame(time: float) -> None:
            stop_if_unwanted()
            move_to(time)

        return find_poses(pictures, estimator, after_frame)
