"""From pictures to poses: `find_poses` sees everyone, and `follow` takes one walker from them."""

from gaitzoo.vision.poses.estimator import (
    DEFAULT_ESTIMATOR,
    Pose,
    PoseEstimator,
    load_estimator,
    shared_estimator,
)
from gaitzoo.vision.poses.following import choose_rows, follow
from gaitzoo.vision.poses.sightings import Sightings, find_poses, frames_for_poses

__all__ = [
    "DEFAULT_ESTIMATOR",
    "Pose",
    "PoseEstimator",
    "Sightings",
    "choose_rows",
    "find_poses",
    "follow",
    "frames_for_poses",
    "load_estimator",
    "shared_estimator",
]
