"""The built-in pose estimator: the networks of MediaPipe's BlazePose, run without MediaPipe."""

import hashlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from gaitzoo.recordings import Frame
from gaitzoo.vision.poses.estimator import Pose, PoseEstimator
from gaitzoo.vision.poses.model_files import blazepose_networks
from gaitzoo.vision.poses.networks import JOINTS, Detector, Landmarker
from gaitzoo.vision.poses.pursuit import Pursuit

DIGEST_LETTERS = 16


class BlazePose(PoseEstimator):
    """BlazePose (Bazarevsky et al., 2020): 33 joints and a mask for each person.

    Args:
        model: A `.task` file, the makers' wheel or a folder. Without one, the default is used.

    Raises:
        GaitzooError: If the networks are missing or altered.
    """

    joints = JOINTS
    gives_masks = True

    def __init__(self, model: Path | None = None) -> None:
        super().__init__(model)
        detector, landmarks = blazepose_networks(model)
        self._digest = hashlib.sha256(detector + landmarks).hexdigest()[:DIGEST_LETTERS]
        self._detector = Detector(detector)
        self._landmarkers = {masks: Landmarker(landmarks, masks) for masks in (False, True)}

    @property
    def identity(self) -> str:
        """`blazepose:` and a digest of the two networks."""
        return f"blazepose:{self._digest}"

    def estimate(self, frames: Iterable[Frame], masks: bool = False) -> Iterator[list[Pose]]:
        """Find people now and then, and follow each forward and back from there."""
        return Pursuit(self._detector, self._landmarkers[masks]).run(frames)
