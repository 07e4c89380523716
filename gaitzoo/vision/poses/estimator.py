"""What every pose estimator implements."""

import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import ClassVar

from gaitzoo.core.registry import POSES
from gaitzoo.recordings import Array, Frame
from gaitzoo.vision.poses.model_files import MODEL_VARIABLE
from gaitzoo.vision.poses.runtime import PRECISION_VARIABLE

DEFAULT_ESTIMATOR = "blazepose"
_LOADING = threading.Lock()


@dataclass
class Pose:
    """One person in one frame.

    Attributes:
        points: (J, 2): x to the right and y down, in pixels of the frame. NaN is not found.
        confidence: (J,): from 0 to 1.
        mask: If masks were asked for, (h, w) bool: the person, in a box within the frame and at
            the frame's scale.
        corner: The left and top of that box in the frame.
    """

    points: Array
    confidence: Array
    mask: Array | None = None
    corner: tuple[int, int] = (0, 0)


class PoseEstimator(ABC):
    """Finds people's joints in the frames of a video.

    It need not say who is who, nor keep left and right apart: `follow` does that afterwards.
    One instance serves many videos, perhaps in several threads at once, so whatever it knows of
    a video belongs inside `estimate`.

    Attributes:
        joints: The name of each point, such as `left_knee`, as `recordings.joints` spells it.
        gives_masks: Whether `estimate` can give each person's mask.
        model: The file or folder of networks that the user named, if any.
    """

    joints: ClassVar[tuple[str, ...]]
    gives_masks: ClassVar[bool] = False

    def __init__(self, model: Path | None = None) -> None:
        self.model = model

    @property
    @abstractmethod
    def identity(self) -> str:
        """Its name and a digest of its networks, as `name:digest`, for caches and bundles."""

    @abstractmethod
    def estimate(self, frames: Iterable[Frame], masks: bool = False) -> Iterator[list[Pose]]:
        """Find everyone in each frame. It may read a few frames ahead, but not keep them all.

        Args:
            frames: Seconds and an upright RGB picture (H, W, 3) of uint8, in time order. The
                pictures are all of one size, and must not be changed.
            masks: Whether to give each person's mask too.

        Yields:
            One list for every frame, in the frames' order. It is empty if nobody is there.
        """


def load_estimator(name: str = DEFAULT_ESTIMATOR, model: Path | None = None) -> PoseEstimator:
    """Make a built-in estimator or a plugin's.

    Args:
        name: Its name in the entry points `gaitzoo.poses`.
        model: Its networks, if not the default ones.

    Raises:
        GaitzooError: If the name is unknown.
    """
    return POSES.get(name)(model)


def shared_estimator(name: str | None, model: Path | None) -> PoseEstimator:
    """As `load_estimator`, but every video, in every thread, gets the same one."""
    name, model = name or DEFAULT_ESTIMATOR, model and model.expanduser().absolute()
    settings = os.environ.get(MODEL_VARIABLE), os.environ.get(PRECISION_VARIABLE)
    with _LOADING:
        return _loaded(name, model, POSES.get(name), settings)


@lru_cache(maxsize=2)
def _loaded(name: str, model: Path | None, *_what_else_decides_it: object) -> PoseEstimator:
    return load_estimator(name, model)
