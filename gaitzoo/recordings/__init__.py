"""What readers return and inputs take: one small value for each kind of recording."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaitzoo.core.errors import RecordingError
from gaitzoo.recordings.joints import MIDPOINTS, SIDES, both

Array = NDArray[Any]
Frame = tuple[float, Array]  # seconds, and the picture
Notes = Counter[str]  # what was repaired, left out or assumed, and how many times

DEFAULT_FPS = 30.0
DEFAULT_ASPECT = 16 / 9

NO_JOINTS_IN_MASKS = "these pictures are masks, and joints are found only in photographs or video"

# What takes the place of a joint that a tracker lacks: the middle of the first group that it has.
STAND_INS: dict[str, list[tuple[str, ...]]] = {
    "head": [both("ear"), both("eye"), ("nose",)],
    **{f"{side}_foot": [(f"{side}_toe",), (f"{side}_smalltoe",)] for side in SIDES},
}
HEAD_ABOVE_SHOULDERS = 0.55  # trunk lengths: the median of Kinect v2 walks


@dataclass
class Pictures:
    """Frames in time order: grey (H, W) or RGB (H, W, 3), as uint8.

    Attributes:
        frames: Starts a new pass of them, so that a long video is never in memory.
        are_masks: Whether they already show a white body on black, or the reverse.
        background: A clip or a picture of the empty scene.
        detector: The name of a person detector, to confine the masks with.
        path: Of a video, whose sound track a model may want instead.
        notes: What was repaired, left out or assumed.
        key_frames: Gives the frames that are cheap to reach, if any are.
        person: Who to follow; afterwards, who was followed among several.
        sharp_frames: Like `frames`, but large enough for poses, if those are scaled down.
        guessed_fps: The rate behind the frames' times, if nothing stated it.
        silhouettes: Where they come from: the reading option, as are the next two.
        pose_estimator: The name of the one that would give them.
        pose_model: Its networks.
    """

    frames: Callable[[], Iterator[Frame]]
    are_masks: bool = False
    background: Pictures | None = None
    detector: str | None = None
    path: Path | None = None
    notes: Notes = field(default_factory=Notes)
    key_frames: Callable[[], Iterable[Frame]] = tuple
    person: str | None = None
    sharp_frames: Callable[[], Iterator[Frame]] | None = None
    guessed_fps: float | None = None
    silhouettes: str = "auto"
    pose_estimator: str | None = None
    pose_model: Path | None = None


@dataclass
class Silhouettes:
    """One walker's masks, each cropped to the body, and where each lay in its picture."""

    masks: Sequence[Array]
    times: Array
    corners: Array  # (T, 2): left and top
    notes: Notes = field(default_factory=Notes)
    quality_flag: str | None = None  # why the skeleton that they were drawn from is no walk
    estimator: str | None = None  # the pose estimator whose masks they are, if any


@dataclass
class EnergyImages:
    """Ready-made templates, each (H, W) uint8."""

    images: list[Array]
    notes: Notes = field(default_factory=Notes)


@dataclass(frozen=True)
class Footage:
    """The pictures that a skeleton was found in.

    Attributes:
        read: Opens them again.
        size: The width and height in pixels that the skeleton's positions refer to.
        identity: Of the estimator and its networks.
    """

    read: Callable[[], Recording]
    size: tuple[int, int]
    identity: str


@dataclass
class Skeleton:
    """Joint positions (T, J, 2 or 3) in any units and axes. Missing joints are NaN."""

    positions: Array
    joints: Sequence[str]
    times: Array
    notes: Notes = field(default_factory=Notes)
    person: str | None = None  # the id of who was followed, if the file holds several people
    guessed_fps: float | None = None  # the rate behind `times`, if nothing stated it
    guessed_aspect: float | None = None  # what x from 0 to 1 was multiplied by, likewise
    from_markers: bool = False  # whether it is motion capture, and so in true metres
    confidence: Array | None = None  # (T, J), from 0 to 1, if we estimated the poses ourselves
    estimator: str | None = None  # the name of the pose estimator, likewise
    footage: Footage | None = None  # if we did so just now

    def select(self, wanted: Sequence[str]) -> Array:
        """The positions of the named joints.

        A head or a foot that the tracker does not have is derived from other joints, with a note.

        Args:
            wanted: Joint names. `pelvis` and `chest` are the middles of the hips and shoulders.

        Returns:
            Positions (T, len(wanted), D), in the order asked for.

        Raises:
            RecordingError: If a joint is neither there nor derivable.
        """
        ends = [MIDPOINTS.get(joint, (joint, joint)) for joint in wanted]
        absent = sorted({end for pair in ends for end in pair} - set(self.joints))
        paths = {joint: self._derive(joint) for joint in absent}
        derived = {joint: path for joint, path in paths.items() if path is not None}
        missing = [joint for joint in absent if joint not in derived]
        if missing:
            raise RecordingError(f"the model needs joints that are missing: {', '.join(missing)}")
        names, positions = [*self.joints, *derived], self.positions
        if derived:
            positions = np.concatenate([positions, np.stack([*derived.values()], axis=1)], axis=1)
        first, second = np.array([[names.index(end) for end in pair] for pair in ends]).T
        return (positions[:, first] + positions[:, second]) / 2

    def has(self, joint: str) -> bool:
        """Whether the tracker gives a joint itself, or the two that it lies between."""
        return set(MIDPOINTS.get(joint, (joint,))) <= set(self.joints)

    def _derive(self, joint: str) -> Array | None:
        """The path (T, D) of a joint that the tracker lacks, if others can give it."""
        for group in STAND_INS.get(joint, ()):
            if not set(group) <= set(self.joints):
                continue
            points = self.select(group)
            # From the side, a tracker sees only the near ear or eye.
            middle = np.ma.masked_invalid(points).mean(1).filled(np.nan)
            if np.isfinite(middle[:, 0]).mean() >= self._tracked_share() / 2:
                self.notes[f"no {joint} joint, so it is placed at {' and '.join(group)}"] = 1
                return middle
        if joint == "head" and set(both("hip", "shoulder")) <= set(self.joints):
            pelvis, chest = self.select(["pelvis", "chest"]).transpose(1, 0, 2)
            self.notes["no head joint, so it is placed in line with the trunk"] = 1
            return chest + HEAD_ABOVE_SHOULDERS * (chest - pelvis)
        return None

    def _tracked_share(self) -> float:
        """The share of frames in which anything was tracked."""
        return float(np.isfinite(self.positions[..., 0]).any(1).mean())


@dataclass
class Sound:
    """One channel of samples."""

    samples: Array
    rate: int
    notes: Notes = field(default_factory=Notes)


Recording = Pictures | Silhouettes | EnergyImages | Skeleton | Sound


def count(notes: Notes, what: str, times: Any) -> None:
    """Add to a note, unless there is nothing to say."""
    if times:
        notes[what] += int(times)
