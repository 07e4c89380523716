"""From the poses that a file holds to one walker's skeleton. Every skeleton reader ends here."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from gaitzoo.core.errors import NothingToScore, RecordingError
from gaitzoo.gait.legs import legs_of, step_times
from gaitzoo.readers.format_file import TableFormat
from gaitzoo.readers.options import Reading
from gaitzoo.readers.skeletons import coordinates
from gaitzoo.readers.skeletons.clocks import Clock, Timing, settle_unit, timing
from gaitzoo.readers.skeletons.layouts import check_layout, infer_layout
from gaitzoo.recordings import DEFAULT_ASPECT, Array, Notes, Skeleton, count
from gaitzoo.recordings.joints import LAYOUTS
from gaitzoo.recordings.positions import is_seen
from gaitzoo.tracking.people import follow_walker

VALUES_A_JOINT = (2, 3, 4)  # x and y, then perhaps z, then perhaps a confidence


@dataclass
class Poses:
    """What a file holds, as it holds it: a row for each person in each frame, in any order."""

    positions: Array  # (N, J, 2 or 3)
    joints: Sequence[str] | None = None  # if the file names them; "" for one that we do not know
    usual_layout: str | None = None  # of its tracker, if it does not
    confidence: Array | None = None  # (N, J), NaN where none is given
    is_visibility: bool = False  # whether a low confidence may only mean "behind something"
    clock: Clock | None = None
    frames: Clock | None = None
    people: Array | None = None  # ids, as text
    fps: float | None = None  # if the file states it
    notes: Notes = field(default_factory=Notes)
    estimator: str | None = None  # if gaitzoo found them, and so has left out those that it doubts


def unlabelled_poses(values: Array, format: TableFormat) -> Poses:
    """Poses from (N, J, 2 to 4) numbers: x and y, perhaps z, and perhaps a confidence."""
    values = np.asarray(values, float)
    given = values.shape[2]
    third_is_confidence = given == 3 and coordinates.third_is_confidence(values)
    dimensions = min(format.dimensions or (2 if third_is_confidence else 3), given)
    # A third value that is neither used nor a confidence is a depth that the format leaves out.
    has_confidence = given > dimensions and (given != 3 or third_is_confidence)
    confidence = values[..., -1] if has_confidence else None
    return Poses(values[..., :dimensions], confidence=confidence, is_visibility=given == 4)


def to_skeleton(poses: Poses, format: TableFormat, reading: Reading) -> Skeleton:
    """One walker's joints, named and in time order, with NaN for those that are missing.

    Args:
        poses: What the file holds.
        format: The format file, with the options' rate, aspect and layout in it.
        reading: The options.

    Raises:
        NothingToScore: If nobody was tracked, or several people walk and none was chosen.
        RecordingError: If the joints' order, the clock or the chosen person makes no sense.
    """
    if not len(poses.positions):
        raise NothingToScore("empty scene: nobody was tracked")
    with np.errstate(all="ignore"):  # garbage coordinates overflow; cleaning drops them
        skeleton = _placed(poses, format)
        rates = (format.fps or poses.fps, reading.likely_fps)
        rows = len(skeleton.positions)
        timed = timing(poses.clock, poses.frames, poses.people, rows, rates, skeleton.notes)
        skeleton.positions = skeleton.positions[timed.order]
        skeleton.times = timed.seconds[timed.order]
        skeleton.guessed_fps = timed.guessed_fps
        ids = None if poses.people is None else poses.people[timed.order]
        if timed.factors:
            skeleton.times = skeleton.times * _unit_by_pace(skeleton, ids, timed)
        kept = follow_walker(skeleton, ids, reading.person)
    if len(kept) < rows:
        skeleton.positions, skeleton.times = skeleton.positions[kept], skeleton.times[kept]
    if poses.estimator and poses.confidence is not None:
        skeleton.estimator = poses.estimator
        skeleton.confidence = poses.confidence[timed.order][kept]
    return skeleton


def _placed(poses: Poses, format: TableFormat) -> Skeleton:
    """Everyone's named joints in square units, as yet with no times."""
    notes = poses.notes
    positions = poses.positions
    if (sentinels := coordinates.is_sentinel(positions)).any():
        count(notes, "frames with joints marked as missing, as by -1", sentinels.any(1).sum())
        positions = _without(positions, sentinels)
    doubted = np.zeros(positions.shape[:2], bool)
    if poses.confidence is not None and not poses.estimator:
        doubted = coordinates.is_doubted(poses.confidence) & is_seen(positions[..., :2])

    axes = coordinates.axes_in_use(_without(positions, doubted))
    if len(axes) < positions.shape[2]:
        count(notes, "one coordinate is empty or flat, so the poses are 2D", 1)
        positions = positions[..., axes]
    guessed_aspect = None
    if _are_in_a_picture(_without(positions, doubted), format):
        positions = positions[..., :2] * [format.aspect or DEFAULT_ASPECT, 1]
        if not format.aspect:
            guessed_aspect = DEFAULT_ASPECT
            count(notes, "x and y run from 0 to 1, so 16:9 is assumed (see --aspect)", 1)

    joints = poses.joints or _layout(_without(positions, doubted), poses, format)
    if poses.is_visibility and poses.confidence is not None:
        doubted &= ~coordinates.is_behind_twin(positions, poses.confidence, joints)
    named = [place for place, joint in enumerate(joints) if joint]
    count(notes, "frames with joints of too low a confidence", doubted[:, named].any(1).sum())
    positions = _without(positions, doubted)
    if len(named) < len(joints):
        positions, joints = positions[:, named], [joints[place] for place in named]
    return Skeleton(positions, joints, np.empty(0), notes, guessed_aspect=guessed_aspect)


def _without(positions: Array, missing: Array) -> Array:
    return np.where(missing[..., None], np.nan, positions) if missing.any() else positions


def _are_in_a_picture(positions: Array, format: TableFormat) -> bool:
    """Whether x and y are shares of a picture. MediaPipe's z beside them is no true depth."""
    if not coordinates.run_from_0_to_1(positions):
        return False
    if positions.shape[2] == 2 or format.aspect:
        return True
    return format.dimensions != 3 and coordinates.has_guessed_depth(positions)


def _layout(positions: Array, poses: Poses, format: TableFormat) -> Sequence[str]:
    """The names of joints that the file does not name."""
    if not format.layout:
        if not is_seen(positions).any():
            raise NothingToScore("empty scene: nobody was tracked")
        layout = infer_layout(positions, poses.usual_layout)
        if layout != poses.usual_layout:
            count(poses.notes, f"the joints have no names, and fit a body as {layout}", 1)
        return LAYOUTS[layout]
    if len(format.joints) != positions.shape[1]:
        raise RecordingError(
            f"it has {positions.shape[1]} joints, and the layout given has {len(format.joints)}"
        )
    if isinstance(format.layout, str):
        check_layout(positions, format.layout.lower())
    return format.joints


def _unit_by_pace(everyone: Skeleton, ids: Array | None, timed: Timing) -> float:
    """Settle the clock's unit by the steps of whoever takes the most."""
    if ids is None:
        tracks = [np.flatnonzero(np.diff(everyone.times, prepend=np.nan) != 0)]
    else:
        order = np.argsort(ids, kind="stable")
        tracks = np.split(order, np.unique(ids[order], return_index=True)[1][1:])
    steps = np.empty(0)
    for rows in tracks:
        if legs := legs_of(everyone.positions[rows], everyone.joints, everyone.times[rows]):
            steps = max(steps, step_times(legs), key=len)
    return settle_unit(timed, steps)


@contextmanager
def expecting(what: str) -> Iterator[None]:
    """Turn whatever goes wrong with a file's structure into a message."""
    try:
        yield
    except KeyError as error:
        raise RecordingError(f"it looks like {what}, but an entry has no {error}") from None
    except IndexError, StopIteration:
        raise RecordingError(f"it is cut short, or is not {what}") from None
    except (AttributeError, OverflowError, TypeError, ValueError) as error:
        raise RecordingError(f"it is damaged, or is not {what} ({error!s:.80})") from None
