"""From a tracker's raw output to clean, evenly sampled stretches of movement."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from gaitzoo.core.errors import NothingToScore, RecordingError
from gaitzoo.recordings import Array, Skeleton, count
from gaitzoo.recordings.joints import both

# Every track starts with these joints, which define the body's own axes and size.
FRAME_JOINTS = ("pelvis", "chest", *both("hip", "knee", "ankle", "shoulder"))
PELVIS, CHEST = 0, 1
HIPS, KNEES, ANKLES, SHOULDERS = slice(2, 4), slice(4, 6), slice(6, 8), slice(8, 10)

LONGEST_FILLED_GAP = 0.5  # seconds
SHORTEST_STRETCH = 1.2  # seconds: about one gait cycle
MAX_SECONDS = 4 * 3600
REACH = 2.0  # leg lengths: no joint lies farther than this from the pelvis
LEAST_THIGH = 0.1  # leg lengths: with less, the whole skeleton has collapsed to a point


@dataclass(frozen=True)
class Stretch:
    """Evenly sampled movement with no gap in it.

    Attributes:
        track: (frames, joints, 2 or 3) in leg lengths. The joints start with FRAME_JOINTS. The
            first is the pelvis's path, and all the others are relative to it.
        start: Seconds from the recording's first frame.
        fps: Frames a second.
    """

    track: Array
    start: float
    fps: float

    def __len__(self) -> int:
        return len(self.track)

    @property
    def seconds(self) -> float:
        """How long it lasts."""
        return len(self) / self.fps

    @property
    def times(self) -> Array:
        """Each frame's time."""
        return self.start + np.arange(len(self)) / self.fps

    def cut(self, first: int, stop: int) -> Self:
        """The frames from `first` up to `stop`."""
        return type(self)(self.track[first:stop], self.start + first / self.fps, self.fps)


def norm(vectors: Array) -> Array:
    """The lengths of vectors along the last axis."""
    return np.sqrt(np.einsum("...d,...d->...", vectors, vectors))


def clean_stretches(skeleton: Skeleton, joints: Sequence[str], fps: float) -> list[Stretch]:
    """The unbroken stretches of a recording, with FRAME_JOINTS and then `joints`, at `fps`.

    Raises:
        NothingToScore: If no stretch is long enough, or the tracker was frozen.
        RecordingError: If a joint is absent or was never tracked.
    """
    notes, names = skeleton.notes, [*FRAME_JOINTS, *joints]
    with np.errstate(all="ignore"):  # garbage coordinates overflow, and are dropped below
        positions = _without_missing(skeleton).select(names)
        times, positions = _advancing_frames(skeleton, positions)
        missing = np.isnan(positions[..., 0])
        positions = _in_leg_lengths(positions)
        path = positions[:, PELVIS]
        positions = positions - path[:, None]
        distances = norm(positions)
    collapsed = distances[:, KNEES].max(1) < LEAST_THIGH
    seen = (distances <= REACH) & ~collapsed[:, None]
    count(notes, "frames with garbage coordinates", (~seen.all(1) & ~missing.any(1)).sum())
    positions[:, PELVIS] = path - path[seen[:, KNEES].all(1).argmax()]
    seen[:, PELVIS] = seen[:, KNEES].all(1)
    if lost := sorted({name for k, name in enumerate(names) if k and not seen[:, k].any()}):
        raise RecordingError(f"the model needs joints that were never tracked: {', '.join(lost)}")

    stretches = []
    spans = _tracked_spans(times, seen)
    count(notes, "gaps too long to fill", len(spans) - 1 if spans else 0)
    for start, end in spans:
        if end - start >= SHORTEST_STRETCH:
            grid = start + np.arange(int((end - start) * fps + 1e-6) + 1) / fps
            stretches.append(Stretch(_resample(times, positions, seen, grid), start, fps))
    if not stretches:
        raise NothingToScore(f"too short: under {SHORTEST_STRETCH} s of unbroken tracking")
    return stretches


def _without_missing(skeleton: Skeleton) -> Skeleton:
    positions = np.array(skeleton.positions, dtype=np.float64)
    size = norm(positions)
    zero, broken = size == 0, np.isnan(size)
    if zero.sum(1).min() == 1:  # a file centred on one joint: that zero is a position
        zero[:, zero.all(0)] &= zero.all(1)[:, None]
    count(skeleton.notes, "frames with joints of zeros", zero.any(1).sum())
    count(skeleton.notes, "frames with NaN joints", broken.any(1).sum())
    positions[zero | broken] = np.nan
    return Skeleton(positions, skeleton.joints, skeleton.times, skeleton.notes)


def _advancing_frames(skeleton: Skeleton, positions: Array) -> tuple[Array, Array]:
    """Drop frames in which the clock or the tracker stood still."""
    times = np.asarray(skeleton.times, dtype=np.float64)
    # Judged against the neighbours first, so that one wild timestamp hides no later frames.
    wild = (
        np.r_[times[:-1] > times[1:] + LONGEST_FILLED_GAP, False] & np.r_[True, _jumped(times)[1:]]
    )
    times = np.where(wild | np.isinf(times), np.nan, times)
    later = times > np.r_[-np.inf, np.fmax.accumulate(np.nan_to_num(times, nan=-np.inf))[:-1]]
    raw = skeleton.positions
    moved = np.r_[True, (raw[1:] != raw[:-1]).any((1, 2))]
    count(skeleton.notes, "frames with a repeated or earlier timestamp", (~later).sum())
    count(skeleton.notes, "frames from a frozen tracker", (later & ~moved).sum())
    if len(times) > 10 and moved.mean() < 0.15:
        raise NothingToScore("frozen tracker: the same pose is repeated")
    times, positions = times[later & moved], positions[later & moved]
    if len(times) < 2:
        raise NothingToScore("too short: under two frames")
    if times[-1] - times[0] > MAX_SECONDS:
        raise RecordingError(f"it lasts over {MAX_SECONDS} s; check its time unit, or cut it")
    return times - times[0], positions


def _jumped(times: Array) -> Array:
    return np.r_[False, np.diff(times) > LONGEST_FILLED_GAP]


def _in_leg_lengths(positions: Array) -> Array:
    hips, knees, ankles = positions[:, HIPS], positions[:, KNEES], positions[:, ANKLES]
    legs = norm(hips - knees) + norm(knees - ankles)
    legs = legs[np.isfinite(legs) & (legs > 0)]
    if not legs.size:
        raise NothingToScore("nobody was tracked: no frame holds a whole leg")
    return positions / np.median(legs)


def _tracked_spans(times: Array, seen: Array) -> list[tuple[float, float]]:
    """The spans of time in which no joint is lost for longer than can be filled."""
    before = np.maximum.accumulate(np.where(seen, times[:, None], -np.inf))
    after = np.minimum.accumulate(np.where(seen, times[:, None], np.inf)[::-1])[::-1]
    usable = times[((after - before) <= LONGEST_FILLED_GAP).all(1)]
    runs = np.split(usable, np.flatnonzero(_jumped(usable))) if usable.size else []
    return [(run[0], run[-1]) for run in runs]


def _resample(times: Array, positions: Array, seen: Array, grid: Array) -> Array:
    positions = positions.copy()
    for joint in np.flatnonzero(~seen.all(0)):
        known = seen[:, joint]
        positions[~known, joint] = interpolate(times[known], positions[known, joint], times[~known])
    # Each sample is a mean over its own interval, or the tracker's jitter would alias.
    quarter = (grid[1] - grid[0]) / 4
    early, late = (interpolate(times, positions, grid + shift) for shift in (-quarter, quarter))
    return ((early + late) / 2).astype(np.float32)


def interpolate(times: Array, values: Array, at: Array) -> Array:
    """Linear interpolation along the first axis; the ends are held."""
    place = np.interp(at, times, np.arange(len(times)))
    low = place.astype(int)
    share = (place - low).reshape(-1, *[1] * (values.ndim - 1))
    return values[low] * (1 - share) + values[np.minimum(low + 1, len(times) - 1)] * share
