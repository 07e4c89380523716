"""The one place where a video, or a folder of photographs, becomes a skeleton."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from gaitzoo.core.console import showing_bars
from gaitzoo.core.errors import NothingToScore, RecordingError
from gaitzoo.core.parallel import in_parallel, in_threads
from gaitzoo.core.registry import POSES
from gaitzoo.data.reading import Job, Source, as_recording, is_path
from gaitzoo.readers import Reading
from gaitzoo.readers.choosing import reader_for
from gaitzoo.readers.media.images import IMAGE_SUFFIXES, FrameFolder
from gaitzoo.readers.media.picture_kinds import BLACK, kind_of
from gaitzoo.readers.media.video import VIDEO_SUFFIXES, Extent, extent_of
from gaitzoo.recordings import (
    NO_JOINTS_IN_MASKS,
    Array,
    Footage,
    Pictures,
    Recording,
    Skeleton,
    count,
)
from gaitzoo.vision.poses import (
    DEFAULT_ESTIMATOR,
    PoseEstimator,
    Sightings,
    follow,
    shared_estimator,
)

NOT_3D = (
    "a video gives 2D poses, and this model takes 3D: use a 2D model, such as gait-tcn.gist-2d, "
    "or train gait_tcn with --set input.dimensions=2"
)
# As a table of poses has them, so that it gives exactly what its video does.
TIME_DECIMALS, PIXEL_DECIMALS, CONFIDENCE_DECIMALS = 6, 2, 3
# Seconds by which a whole video may end before the length that it states.
END_TOLERANCE = 1.0
# The frames that are looked at to tell a video of masks: three a second, for ten seconds.
GLANCED_AT, GLANCE_EVERY = 300, 10
WHITE = 200  # grey levels, allowing for compression


def read_for_joints(source: Source, reading: Reading, dimensions: int | None = 2) -> Recording:
    """Read a recording. If it is of photographs, give the poses of whoever walks in them.

    Args:
        source: A path, an array or a recording.
        reading: The reading options.
        dimensions: The coordinates that each joint must have. With None, pictures stay pictures.

    Returns:
        The walker's skeleton for photographs, and any other recording as it is.

    Raises:
        NothingToScore: If nobody is in the pictures, or several people walk and none was chosen.
        RecordingError: If they cannot be read, or 3D joints are wanted of them.
        GaitzooError: If the estimator, its runtime or its networks cannot be had.
    """
    recording = as_recording(source, reading)
    if dimensions is None or not isinstance(recording, Pictures) or recording.are_masks:
        return recording
    if dimensions > 2:
        raise RecordingError(NOT_3D)
    return _walker_in(recording, source, reading)


def estimator_for(reading: Reading) -> PoseEstimator:
    """The estimator that the options name. Every video, in every thread, shares one."""
    return shared_estimator(reading.pose_estimator, reading.pose_model)


def is_footage(source: Source, reading: Reading) -> bool:
    """Whether a path is a video or a folder of photographs. No video is decoded to tell."""
    if not is_path(source):
        return False
    path = Path(source)
    if path.suffix.lower() in VIDEO_SUFFIXES and path.is_file():
        return reading.pictures != "masks"
    try:
        has_frames = path.is_dir() and isinstance(reader_for(path), FrameFolder)
        if not (has_frames or path.suffix.lower() in IMAGE_SUFFIXES):
            return False
        recording = as_recording(path, reading)
    except RecordingError, OSError:
        return False  # whoever reads it will say why
    return isinstance(recording, Pictures) and not recording.are_masks


def each_with_poses[J: tuple[object, ...], R](
    work: Callable[[J], R], jobs: Sequence[J], *, portable: bool
) -> Iterator[R]:
    """`in_parallel`, for jobs that start with a source and its options, and may need poses found.

    Videos go to threads: decoding and the networks release the interpreter lock, and threads share
    one copy of the networks, and one display of progress.
    """
    read: list[Job] = [job[:2] for job in jobs]  # type: ignore[misc]
    first_video = next((job for job in read if is_footage(*job)), None) if len(jobs) > 1 else None
    if first_video is None:
        yield from in_parallel(work, jobs, portable=portable and not POSES.registered)
        return
    estimator_for(first_video[1])  # a missing model is met once, and not by every thread
    with closing(in_threads(work, jobs)) as results:
        for _ in jobs:
            with showing_bars():  # but not while the caller prints
                result = next(results)
            yield result


def _walker_in(pictures: Pictures, source: Source, reading: Reading) -> Skeleton:
    """The walker in every frame, in pixels of the full picture, and NaN where they are absent."""
    from gaitzoo.data.pose_cache import sightings_in  # other recordings need no cache

    # A file that cannot be opened is refused before any networks are fetched.
    extent = extent_of(pictures.path, reading) if pictures.path else None
    estimator = estimator_for(reading)
    path = Path(source) if is_path(source) else None
    sightings = sightings_in(pictures, estimator, path, reading, extent and extent.seconds)
    if not len(sightings.frames) and _shows_masks(pictures):
        raise NothingToScore(NO_JOINTS_IN_MASKS)
    damage = _if_cut_short(sightings, extent)
    size = _full_size(sightings, extent)
    try:
        walker = follow(_enlarged(sightings, size), reading.person or pictures.person)
    except NothingToScore as reason:
        raise NothingToScore(f"{reason}; {damage}" if damage else str(reason)) from None

    notes = pictures.notes + walker.notes
    if damage:
        count(notes, damage, 1)
    if pictures.guessed_fps:
        count(notes, f"no clock, so {pictures.guessed_fps:g} Hz is assumed (see --fps)", 1)
    frames = np.searchsorted(sightings.times, walker.times)
    assert walker.confidence is not None
    positions = _in_every_frame(walker.positions, frames, len(sightings.times), np.nan)
    confidence = _in_every_frame(walker.confidence, frames, len(sightings.times), 0)
    return replace(
        walker,
        positions=positions.round(PIXEL_DECIMALS),
        confidence=confidence.round(CONFIDENCE_DECIMALS),
        times=sightings.times.round(TIME_DECIMALS),
        notes=notes,
        guessed_fps=pictures.guessed_fps,
        estimator=reading.pose_estimator or DEFAULT_ESTIMATOR,
        footage=Footage(partial(as_recording, source, reading), size, estimator.identity),
    )


def _shows_masks(pictures: Pictures) -> bool:
    """Whether a video in which nobody was found is of white shapes on black, and so not empty."""
    glanced = (picture for _, picture in islice(pictures.frames(), 0, GLANCED_AT, GLANCE_EVERY))
    on_black = [each for each in glanced if np.median(each) < BLACK and each.max() > WHITE]
    return bool(on_black) and kind_of([each.copy for each in on_black]) != "colour"


def _in_every_frame(values: Array, frames: Array, total: int, blank: float) -> Array:
    """Times count from the file's first frame, so the frames without the walker stay in."""
    whole = np.full((total, *values.shape[1:]), blank, float)
    whole[frames] = values
    return whole


def _full_size(sightings: Sightings, extent: Extent | None) -> tuple[int, int]:
    """The width and height of the upright picture, before it was scaled down for the estimator."""
    if extent is None:
        return sightings.size
    shorter, longer = sorted(extent.size)
    width, height = sightings.size
    return (longer, shorter) if width > height else (shorter, longer)


def _enlarged(sightings: Sightings, size: tuple[int, int]) -> Sightings:
    scale = np.divide(size, sightings.size)
    return replace(sightings, size=size, positions=sightings.positions * scale)


def _if_cut_short(sightings: Sightings, extent: Extent | None) -> str | None:
    """What to say of a video that ends early. Decoders often stop there without an error."""
    decoded = sightings.times[-1]
    if extent is None or extent.seconds is None or extent.seconds - decoded <= END_TOLERANCE:
        return None
    return f"the video is cut short or damaged: it ends at {decoded:.1f} of {extent.seconds:.1f} s"
