"""The choice between the two sources of a video's silhouettes."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from gaitzoo.core.errors import GaitzooError, NothingToScore
from gaitzoo.recordings import Notes, Pictures, Silhouettes
from gaitzoo.vision.background import NoBackground
from gaitzoo.vision.pose_masks import walker_by_pose
from gaitzoo.vision.poses import DEFAULT_ESTIMATOR
from gaitzoo.vision.poses.following import NOBODY
from gaitzoo.vision.poses.model_files import blazepose_networks, needs_download
from gaitzoo.vision.poses.runtime import import_openvino
from gaitzoo.vision.segmentation import find_walker


def find_silhouettes(
    pictures: Pictures, shows_cycles: Callable[[Silhouettes], bool] | None = None
) -> Silhouettes:
    """One walker's silhouettes, from the source that `pictures.silhouettes` names.

    With `auto`, the background is subtracted. The pose estimator's masks are used if the clip has
    no fixed background, which is the only case that downloads anything. They are also used if
    they show gait cycles where subtraction shows none, as when a shadow joins the body.

    Args:
        pictures: Masks or frames. It gains the notes, and the id of who was followed.
        shows_cycles: Tells whether silhouettes show a gait cycle, if that matters.

    Raises:
        NothingToScore: If there is no one walker, or no source can tell them from the scene.
        RecordingError: If the frames cannot be read, or `person` is nobody's id.
        GaitzooError: If the estimator or the model that the user named is needed, and fails.
    """
    if pictures.are_masks or pictures.silhouettes == "background":
        return find_walker(pictures)
    if pictures.silhouettes == "pose":
        return walker_by_pose(pictures)
    earlier_notes = Notes(pictures.notes)
    try:
        subtracted = find_walker(pictures)
    except NoBackground as reason:
        _set_notes(pictures, earlier_notes)
        return _by_pose_instead(pictures, str(reason))
    if shows_cycles and _may_try_poses(pictures) and not shows_cycles(subtracted):
        second = replace(pictures, notes=earlier_notes)
        with suppress(GaitzooError):  # subtraction's silhouettes still stand
            by_pose = walker_by_pose(second)
            if shows_cycles(by_pose):
                _set_notes(pictures, second.notes)
                pictures.person = second.person
                return by_pose
    return subtracted


def is_estimator_at_hand(name: str | None, model: Path | None) -> bool:
    """Whether an estimator can run with nothing more installed or downloaded. A plugin can."""
    return _is_plugin(name) or (find_spec("openvino") is not None and not needs_download(model))


def _may_try_poses(pictures: Pictures) -> bool:
    """Not if the user set subtraction up, or chose among walkers by an id that it gave."""
    if pictures.background or pictures.detector or pictures.person:
        return False
    return is_estimator_at_hand(pictures.pose_estimator, pictures.pose_model)


def _is_plugin(name: str | None) -> bool:
    return name not in (None, DEFAULT_ESTIMATOR)


def _set_notes(pictures: Pictures, notes: Notes) -> None:
    """In place, because a reader may go on adding to them."""
    pictures.notes.clear()
    pictures.notes.update(notes)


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
    if _is_plugin(pictures.pose_estimator):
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
