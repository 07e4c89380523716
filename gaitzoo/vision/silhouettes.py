"""The choice between the two sources of a video's silhouettes."""

from functools import cache

from gaitzoo.core.errors import GaitzooError, NothingToScore
from gaitzoo.recordings import Notes, Pictures, Silhouettes
from gaitzoo.vision.background import NoBackground
from gaitzoo.vision.pose_masks import walker_by_pose
from gaitzoo.vision.poses import DEFAULT_ESTIMATOR
from gaitzoo.vision.poses.following import NOBODY
from gaitzoo.vision.poses.model_files import blazepose_networks, needs_download
from gaitzoo.vision.poses.runtime import import_openvino
from gaitzoo.vision.segmentation import find_walker


def find_silhouettes(pictures: Pictures) -> Silhouettes:
    """One walker's silhouettes, from the source that `pictures.silhouettes` names.

    With `auto`, the background is subtracted. Only if the clip has no fixed background are the
    pose estimator's masks used, so no other clip needs the estimator or its download.

    Args:
        pictures: Masks or frames. It gains the notes, and the id of who was followed.

    Raises:
        NothingToScore: If there is no one walker, or no source can tell them from the scene.
        RecordingError: If the frames cannot be read, or `person` is nobody's id.
        GaitzooError: If the estimator or the model that the user named cannot be used.
    """
    if pictures.are_masks or pictures.silhouettes == "background":
        return find_walker(pictures)
    if pictures.silhouettes == "pose":
        return walker_by_pose(pictures)
    earlier_notes = Notes(pictures.notes)
    try:
        return find_walker(pictures)
    except NoBackground as reason:
        pictures.notes = earlier_notes
        return _by_pose_instead(pictures, str(reason))


def _by_pose_instead(pictures: Pictures, reason: str) -> Silhouettes:
    """The pose estimator's silhouettes. If there are none, the first `reason` still stands."""
    lack = _lack(pictures)
    if lack:
        raise NoBackground(f"{reason}. A pose estimator's masks would do instead. {lack}")
    try:
        return walker_by_pose(pictures)
    except NothingToScore as second:
        if str(second) == NOBODY:
            raise NoBackground(f"{reason}. The pose estimator found nobody either") from None
        raise


def _lack(pictures: Pictures) -> str | None:
    """What must be installed or fetched before the built-in estimator can run, if it is to."""
    if pictures.pose_estimator not in (None, DEFAULT_ESTIMATOR):
        return None
    try:
        import_openvino()
    except GaitzooError as error:
        return str(error)
    return _download_failure() if needs_download(pictures.pose_model) else None


@cache  # a server that is out of reach is not waited for again with each recording
def _download_failure() -> str | None:
    try:
        blazepose_networks()
    except GaitzooError as error:
        return str(error).removesuffix(".")
    return None
