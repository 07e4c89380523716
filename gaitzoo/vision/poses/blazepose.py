"""The built-in pose estimator: the networks of MediaPipe's BlazePose, run without MediaPipe."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import xxhash

from gaitzoo.recordings import Frame
from gaitzoo.vision.poses.estimator import Pose, PoseEstimator
from gaitzoo.vision.poses.model_files import blazepose_networks
from gaitzoo.vision.poses.networks import JOINTS, Detector, Landmarker
from gaitzoo.vision.poses.pursuit import Pursuit
from gaitzoo.vision.poses.runtime import check_runtime


class BlazePose(PoseEstimator):
    """BlazePose (Bazarevsky et al., 2020): 33 joints and a mask for each person.

    Args:
        model: A `.task` file, the makers' wheel or a folder. Without one, the default is used.

    Raises:
        GaitzooError: If OpenVINO is not installed, or the networks are missing or altered.
    """

    joints = JOINTS
    gives_masks = True

    def __init__(self, model: Path | None = None) -> None:
        super().__init__(model)
        check_runtime()  # before networks are downloaded that nothing could run
        detector, landmarks = blazepose_networks(model)
        self._digest = xxhash.xxh3_64_hexdigest(detector + landmarks)
        self._detector = Detector(detector)
        self._landmarkers = {masks: Landmarker(landmarks, masks) for masks in (False, True)}

    @property
    def identity(self) -> str:
        """`blazepose:` and a digest of the two networks."""
        return f"blazepose:{self._digest}"

    def estimate(self, frames: Iterable[Frame], masks: bool = False) -> Iterator[list[Pose]]:
        """Find people now and then, and follow each forward and back from there."""
        landmarker = self._landmarkers[masks]
        with ThreadPoolExecutor(1) as loader:
            loader.submit(landmarker.network.prepare)  # if it fails, its first run says why
            yield from Pursuit(self._detector, landmarker).run(frames)
