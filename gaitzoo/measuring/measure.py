"""Measure one recording or many. What is wrong with one never stops the others."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from gaitzoo.core.errors import GaitzooError, NothingToScore, RecordingError
from gaitzoo.core.simulated import is_simulated
from gaitzoo.data.reading import Source, is_path, name_of
from gaitzoo.data.sources import recordings_in
from gaitzoo.data.video_poses import each_with_poses, read_for_joints
from gaitzoo.gait.analysis import analyse
from gaitzoo.measuring.measurement import Measurement, Measurements
from gaitzoo.readers.options import Reading, reading_options
from gaitzoo.recordings import NO_JOINTS_IN_MASKS, Pictures, Recording, Skeleton, Sound

# In metres: no child walks at less, and hardly anyone is taller.
LEAST_HEIGHT, MOST_HEIGHT = 0.5, 2.5


class MeasuringJob(NamedTuple):
    """One recording, with its reading options and the walker's height as it was given."""

    source: Source
    reading: Reading
    height: float | str | None = None


def measure(source: Source | Sequence[Source], height: float | None = None, **reading: Any) -> Any:
    """Find the gait events, strides, measures and joint angles of one recording, or of many.

    Args:
        source: The path of a skeleton or a video, an array, a DataFrame of poses or a `Skeleton`;
            or a list of them, a folder of them or a manifest.
        height: The walker's, in metres. It gives lengths in metres where a recording has no
            scale. A manifest's `height` column overrides it.
        **reading: Reading options, such as `fps=25` or `person="2"`.

    Returns:
        A `Measurement` for one recording, and `Measurements` for many. Both have the DataFrames
        `events`, `strides`, `measures` and `angles`. Among many, an input that cannot be read gets
        an `error`, and stops no other.

    Raises:
        RecordingError: If a lone recording cannot be read.
        GaitzooError: If the height, a reading option or a manifest is not valid.
    """
    is_list = isinstance(source, list | tuple)
    sources: Any = source if is_list else [source]
    jobs = measuring_jobs(sources, height, reading)
    if not is_list and jobs[0].source is source:
        return measure_job(jobs[0]).or_raise()
    return Measurements(
        # Inputs with no path are numbered, so that their rows of a table can be told apart.
        each if is_path(job.source) else replace(each, input=f"<in memory {index}>")
        for index, (job, each) in enumerate(zip(jobs, measure_each(jobs), strict=True))
    )


def measuring_jobs(
    sources: Iterable[Source], height: float | None, options: dict[str, Any]
) -> list[MeasuringJob]:
    """A job for each recording, with folders and manifests opened.

    Raises:
        GaitzooError: If the height, a reading option or a manifest is not valid.
    """
    reading = reading_options(options)
    try:
        _in_metres(height)
    except RecordingError as error:
        raise GaitzooError(str(error)) from None
    jobs = []
    for source in sources:
        rows = recordings_in(source)
        if rows:
            jobs += [
                MeasuringJob(row.path, row.options(reading), row.height or height) for row in rows
            ]
        else:
            jobs.append(MeasuringJob(source, reading, height))
    return jobs


def measure_each(jobs: Sequence[MeasuringJob]) -> Iterator[Measurement]:
    """Measure each job in order, several at a time where that pays."""
    return each_with_poses(measure_job, jobs, portable=all(is_path(job.source) for job in jobs))


def measure_job(job: MeasuringJob) -> Measurement:
    """Read and measure one recording. What is wrong with it is returned, and not raised."""
    name = name_of(job.source)
    found = Measurement(name, simulated=is_path(job.source) and is_simulated(Path(name)))
    try:
        height = _in_metres(job.height)
        skeleton = _as_skeleton(read_for_joints(job.source, job.reading))
        found = replace(found, person=skeleton.person, poses=skeleton if skeleton.footage else None)
        return replace(found, analysis=analyse(skeleton, height), notes=dict(skeleton.notes))
    except NothingToScore as reason:
        return replace(found, reason=str(reason))
    except (RecordingError, OSError) as error:
        return replace(found, error=str(error))


def _as_skeleton(recording: Recording) -> Skeleton:
    """The joints of whoever walks in a recording.

    Raises:
        NothingToScore: If it is of a kind that gives none.
    """
    if isinstance(recording, Skeleton):
        return recording
    if isinstance(recording, Sound):
        raise NothingToScore("this is sound, and gait is measured from the positions of joints")
    if isinstance(recording, Pictures):
        raise NothingToScore(NO_JOINTS_IN_MASKS)
    raise NothingToScore(
        "this holds pictures of silhouettes, and gait is measured from the positions of joints"
    )


def _in_metres(height: float | str | None) -> float | None:
    """A height as a number, or RecordingError if it is no person's height in metres."""
    if height is None:
        return None
    try:
        metres = float(str(height).replace(",", ".").removesuffix("m"))
    except ValueError:
        raise RecordingError(f"the height '{height}' is not a number of metres") from None
    if LEAST_HEIGHT <= metres <= MOST_HEIGHT:
        return metres
    may_be_centimetres = LEAST_HEIGHT <= metres / 100 <= MOST_HEIGHT
    hint = f": for {metres:g} cm, give {metres / 100:g}" if may_be_centimetres else ""
    raise RecordingError(
        f"the height is in metres, from {LEAST_HEIGHT} to {MOST_HEIGHT}, "
        f"so it cannot be {metres:g}{hint}"
    )
