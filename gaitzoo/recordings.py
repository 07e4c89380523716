"""What readers return and transforms take: one small value for each kind of recording."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaitzoo.errors import RecordingError
from gaitzoo.joints import MIDPOINTS

Array = NDArray[Any]
Frame = tuple[float, Array]  # seconds, and the picture
Notes = Counter[str]  # what was repaired, left out or assumed, and how many times

DEFAULT_FPS = 30.0
DEFAULT_ASPECT = 16 / 9


@dataclass
class Pictures:
    """Frames in time order: grey (H, W) or RGB (H, W, 3), as uint8.

    `frames()` starts a new pass of them, so that a long video is never in memory.
    """

    frames: Callable[[], Iterator[Frame]]
    are_masks: bool = False
    background: "Pictures | None" = None
    detector: str | None = None
    path: Path | None = None  # of a video, whose sound track a model may want instead
    notes: Notes = field(default_factory=Notes)
    key_frames: Callable[[], Iterable[Frame]] = tuple  # those that are cheap to reach, if any
    person: str | None = None  # who to follow; afterwards, who was followed among several


@dataclass
class Silhouettes:
    """One walker's masks, each cropped to the body, and where each lay in its picture."""

    masks: Sequence[Array]
    times: Array
    corners: Array  # (T, 2): left and top
    notes: Notes = field(default_factory=Notes)
    doubt: str | None = None  # why the skeleton that they were drawn from is no walk


@dataclass
class EnergyImages:
    """Ready-made templates, each (H, W) uint8."""

    images: list[Array]
    notes: Notes = field(default_factory=Notes)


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

    def select(self, wanted: Sequence[str]) -> Array:
        """The positions of the named joints, in that order."""
        ends = [MIDPOINTS.get(joint, (joint, joint)) for joint in wanted]
        if missing := sorted({end for pair in ends for end in pair} - set(self.joints)):
            raise RecordingError(f"the model needs joints that are missing: {', '.join(missing)}")
        first, second = np.array([[self.joints.index(end) for end in pair] for pair in ends]).T
        return (self.positions[:, first] + self.positions[:, second]) / 2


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
