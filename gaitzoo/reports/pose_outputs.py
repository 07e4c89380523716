"""`gaitzoo poses`: a video's walker as a skeleton, a table and an overlay."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from gaitzoo.core.errors import GaitzooError, RecordingError
from gaitzoo.core.files import check_replaceable, write_csv
from gaitzoo.data.reading import Source, is_path, name_of
from gaitzoo.data.video_poses import read_for_joints
from gaitzoo.measuring.measure import MeasuringJob, measure_job
from gaitzoo.readers import Reading
from gaitzoo.readers.options import reading_options
from gaitzoo.readers.skeletons.pose_tables import ESTIMATOR_COLUMN
from gaitzoo.recordings import NO_JOINTS_IN_MASKS, Pictures, Skeleton, count
from gaitzoo.reports.output_names import header_of
from gaitzoo.reports.overlay import check_overlay_name, write_overlay

PARTS = ("x", "y", "confidence")  # of each joint, in the table


def poses(
    video: Source,
    out: str | Path | None = None,
    overlay: str | Path | None = None,
    **reading: Any,
) -> Skeleton:
    """Find the joints of whoever walks in a video.

    Args:
        video: A video, a folder of photographs, or an array of RGB frames.
        out: Where to write them as a CSV table, which every command reads.
        overlay: Where to write an MP4 video with the skeleton and its gait events drawn in.
        **reading: Reading options, such as `person="2"`, `fps=240` or `pose_model="pose.task"`.

    Returns:
        A skeleton with a row for every frame. Its `positions` are in pixels of the upright video,
        and NaN where a joint was not found; `confidence` has each joint's, from 0 to 1.

    Raises:
        RecordingError: If the video cannot be read, or holds no one person to follow.
        GaitzooError: If the estimator cannot be had, or an output's name is another file's.
    """
    options = reading_options(reading)
    out, overlay = (None if name is None else Path(name) for name in (out, overlay))
    _check_names(video, out, overlay)  # before the work, which can take minutes
    try:
        skeleton = _found_in(video, options)
    except RecordingError as error:
        raise type(error)(f"{name_of(video)}: {error}") from None
    if out:
        write_csv(out, _header(skeleton), _rows(skeleton))
    if overlay:
        measured = measure_job(MeasuringJob(skeleton, Reading()))
        if measured.analysis is None:
            why = measured.reason or measured.error
            count(skeleton.notes, f"no events are drawn ({why})", 1)
        write_overlay(overlay, skeleton, measured.analysis.events if measured.analysis else [])
    return skeleton


def _found_in(video: Source, reading: Reading) -> Skeleton:
    recording = read_for_joints(video, reading)
    if isinstance(recording, Skeleton) and recording.footage:
        return recording
    if isinstance(recording, Pictures):
        raise RecordingError(NO_JOINTS_IN_MASKS)
    if isinstance(recording, Skeleton):
        raise RecordingError("it holds joints already, which every command takes as they are")
    raise RecordingError("it is neither a video nor a folder of photographs")


def _check_names(video: Source, table: Path | None, overlay: Path | None) -> None:
    paths = [Path(name_of(video)) if is_path(video) else None, table, overlay]
    names = [path.resolve() for path in paths if path]
    if len(set(names)) < len(names):
        raise GaitzooError("Give the video, --out and --overlay each a name of its own.")
    if table:
        check_replaceable(table, _is_pose_table, "table of poses")
        if table.suffix.lower() != ".csv":
            raise GaitzooError(f"{table} names no CSV table: end it in .csv.")
    if overlay:
        check_overlay_name(overlay)


def _is_pose_table(path: Path) -> bool:
    """Whether we wrote it. A column that the user has added makes it theirs."""
    header = header_of(path)
    are_joints = all(name.rpartition("_")[2] in PARTS for name in header[1:-1])
    return are_joints and header[-1] == ESTIMATOR_COLUMN


def _header(skeleton: Skeleton) -> list[str]:
    joints = [f"{joint}_{part}" for joint in skeleton.joints for part in PARTS]
    return ["frame" if skeleton.guessed_fps else "time", *joints, ESTIMATOR_COLUMN]


def _rows(skeleton: Skeleton) -> Iterator[list[Any]]:
    """Frames are numbered where their rate is a guess, so that no one takes it for known."""
    assert skeleton.confidence is not None
    clock = skeleton.times
    if skeleton.guessed_fps:
        clock = (clock * skeleton.guessed_fps).round().astype(int)
    for moment, pose, confidence in zip(
        clock.tolist(), skeleton.positions, skeleton.confidence, strict=True
    ):
        values = np.c_[pose, confidence].ravel()
        cells = np.where(np.isnan(values), None, values)  # type: ignore[call-overload]
        yield [moment, *cells, skeleton.estimator]
