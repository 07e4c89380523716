"""From a tracker's raw output to clean, evenly sampled stretches, in the file's own units."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat

from gaitzoo.core.errors import NothingToScore, RecordingError
from gaitzoo.core.settings import Settings
from gaitzoo.gait.signals import interpolate, norm, resampled
from gaitzoo.gait.stretches import ANKLES, FRAME_JOINTS, HIPS, KNEES, PELVIS, Stretch, leg_lengths
from gaitzoo.recordings import Array, Notes, Skeleton, count

MAX_SECONDS = 4 * 3600
FEW_FRAMES = 10  # in no more, repeated poses do not show that the tracker froze


class CleaningSettings(Settings):
    """What is repaired in a skeleton, and what is dropped.

    Attributes:
        longest_filled_gap: Seconds. A joint that is lost for about a step can be interpolated.
        shortest_stretch: Seconds of unbroken tracking: about one gait cycle.
        reach: Leg lengths. No joint lies farther than this from the pelvis.
        least_thigh: Leg lengths. With less, the whole skeleton has collapsed to a point.
        least_moving: The share of frames that must differ from the one before. A slow tracker
            repeats each pose a few times, and a frozen one nearly always.
    """

    longest_filled_gap: PositiveFloat = 0.5
    shortest_stretch: float = Field(1.2, ge=0.5)
    reach: PositiveFloat = 2.0
    least_thigh: NonNegativeFloat = 0.1
    least_moving: NonNegativeFloat = 0.15


def clean_stretches(
    skeleton: Skeleton,
    joints: Sequence[str],
    fps: float,
    settings: CleaningSettings,
    optional: Collection[str] = (),
) -> list[Stretch]:
    """Drop what a tracker got wrong, fill brief gaps, and resample what is left.

    Scale and travel are kept. `Stretch.normalised_poses` drops them.

    Args:
        skeleton: The recording. What was repaired goes in its notes.
        joints: Those that are wanted besides the FRAME_JOINTS.
        fps: The frame rate that is wanted.
        settings: The thresholds.
        optional: Those of the joints that can be done without. They are NaN where they are absent
            or lost for too long, and end no stretch.

    Returns:
        The unbroken stretches, in time order. There is at least one.

    Raises:
        NothingToScore: If no stretch is long enough, or the tracker was frozen.
        RecordingError: If a joint is absent or was never tracked.
    """
    names = tuple(dict.fromkeys([*FRAME_JOINTS, *joints]))
    needed = np.array([name not in optional for name in names])
    with np.errstate(all="ignore"):  # garbage coordinates overflow, and are not `seen`
        positions = _selected(_with_missing_as_nan(skeleton), names, optional)
        times, positions = _advancing_frames(skeleton, positions, settings)
        leg_length = _leg_length(positions)
        seen = _plausible_joints(positions, leg_length, settings, skeleton.notes)
    _check_tracked(names, seen | ~needed)

    fillable = _fillable(times, seen, settings.longest_filled_gap)
    spans = _tracked_spans(times[fillable[:, needed].all(1)], settings.longest_filled_gap)
    count(skeleton.notes, "gaps too long to fill", max(len(spans) - 1, 0))
    spans = [(start, end) for start, end in spans if end - start >= settings.shortest_stretch]
    if not spans:
        raise NothingToScore(f"too short: under {settings.shortest_stretch} s of unbroken tracking")
    positions = _filled(times, positions, seen)
    positions[~fillable & ~needed] = np.nan
    return [
        Stretch(resampled(times, positions, start, end, fps), names, leg_length, start, fps)
        for start, end in spans
    ]


def _with_missing_as_nan(skeleton: Skeleton) -> Skeleton:
    positions = np.array(skeleton.positions, dtype=np.float64)
    size = norm(positions)
    zero, broken = size == 0, np.isnan(size)
    if zero.sum(1).min() == 1:  # a file centred on one joint: that zero is a position
        zero[:, zero.all(0)] &= zero.all(1)[:, None]
    count(skeleton.notes, "frames with joints of zeros", zero.any(1).sum())
    count(skeleton.notes, "frames with NaN joints", broken.any(1).sum())
    positions[zero | broken] = np.nan
    return replace(skeleton, positions=positions)


def _selected(skeleton: Skeleton, names: Sequence[str], optional: Collection[str]) -> Array:
    """The positions of the named joints. An optional one that the skeleton lacks is NaN."""
    if not optional:
        return skeleton.select(names)
    present = [name not in optional or skeleton.has(name) for name in names]
    frames, _, dimensions = skeleton.positions.shape
    positions = np.full((frames, len(names), dimensions), np.nan)
    positions[:, present] = skeleton.select(list(compress(names, present)))
    return positions


def _advancing_frames(
    skeleton: Skeleton, positions: Array, settings: CleaningSettings
) -> tuple[Array, Array]:
    """The times and positions of the frames in which both the clock and the tracker moved on."""
    times = _without_wild_times(skeleton.times, settings.longest_filled_gap)
    latest_before = np.fmax.accumulate(np.concatenate([[-np.inf], times[:-1]]))
    later = times > latest_before
    moved = np.ones(len(times), bool)
    moved[1:] = (skeleton.positions[1:] != skeleton.positions[:-1]).any((1, 2))
    count(skeleton.notes, "frames with a repeated or earlier timestamp", (~later).sum())
    count(skeleton.notes, "frames from a frozen tracker", (later & ~moved).sum())
    if len(times) > FEW_FRAMES and moved.mean() < settings.least_moving:
        raise NothingToScore("frozen tracker: the same pose is repeated")
    times, positions = times[later & moved], positions[later & moved]
    if len(times) < 2:
        raise NothingToScore("too short: under two frames")
    if times[-1] - times[0] > MAX_SECONDS:
        raise RecordingError(f"it lasts over {MAX_SECONDS} s; check its time unit, or cut it")
    return times - times[0], positions


def _without_wild_times(times: Array, gap: float) -> Array:
    """NaN for a timestamp far ahead of both its neighbours, which would hide the later frames."""
    times = np.asarray(times, dtype=np.float64)
    steps = np.diff(times)
    leaps_ahead = np.concatenate([[True], steps > gap])
    falls_back = np.concatenate([steps < -gap, [False]])
    return np.where((leaps_ahead & falls_back) | np.isinf(times), np.nan, times)


def _leg_length(positions: Array) -> float:
    legs = leg_lengths(positions[:, HIPS], positions[:, KNEES], positions[:, ANKLES])
    legs = legs[np.isfinite(legs) & (legs > 0)]
    if not legs.size:
        raise NothingToScore("nobody was tracked: no frame holds a whole leg")
    return float(np.median(legs))


def _plausible_joints(
    positions: Array, leg_length: float, settings: CleaningSettings, notes: Notes
) -> Array:
    """(frames, joints): which were tracked, and lie where a body could have them."""
    from_pelvis = norm((positions - positions[:, PELVIS, None]) / leg_length)
    collapsed = from_pelvis[:, KNEES].max(1) < settings.least_thigh
    seen = (from_pelvis <= settings.reach) & ~collapsed[:, None]
    given = ~np.isnan(positions[..., 0])
    garbage = ~seen & given & given[:, PELVIS, None]
    count(notes, "frames with garbage coordinates", garbage.any(1).sum())
    # The pelvis is always within reach of itself, so the knees vouch for it.
    seen[:, PELVIS] = seen[:, KNEES].all(1)
    return seen


def _check_tracked(names: Sequence[str], seen: Array) -> None:
    never_seen = np.flatnonzero(~seen.any(0)).tolist()
    lost = sorted(names[joint] for joint in never_seen if joint != PELVIS)
    if lost:
        raise RecordingError(f"the model needs joints that were never tracked: {', '.join(lost)}")


def _fillable(times: Array, seen: Array, longest_gap: float) -> Array:
    """(frames, joints): which were seen, or are lost for no longer than can be filled."""
    if seen.all():
        return seen
    last_seen = np.maximum.accumulate(np.where(seen, times[:, None], -np.inf))
    next_seen = np.minimum.accumulate(np.where(seen, times[:, None], np.inf)[::-1])[::-1]
    return next_seen - last_seen <= longest_gap


def _tracked_spans(usable: Array, longest_gap: float) -> list[tuple[float, float]]:
    """The spans of time that the `usable` times cover with no gap too long to fill."""
    if not usable.size:
        return []
    breaks = np.flatnonzero(np.diff(usable) > longest_gap) + 1
    return [(run[0], run[-1]) for run in np.split(usable, breaks)]


def _filled(times: Array, positions: Array, seen: Array) -> Array:
    """Interpolate the joints that were not seen. A lost joint travels on with the pelvis."""
    if seen.all():
        return positions
    with np.errstate(all="ignore"):
        offsets = positions - positions[:, PELVIS, None]
    offsets[:, PELVIS] = positions[:, PELVIS]
    for joint in np.flatnonzero(seen.any(0) & ~seen.all(0)):
        known = seen[:, joint]
        offsets[~known, joint] = interpolate(times[known], offsets[known, joint], times[~known])
    offsets[:, PELVIS + 1 :] += offsets[:, PELVIS, None]
    return offsets
