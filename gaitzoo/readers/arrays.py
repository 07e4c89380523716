"""Recordings that are already arrays: a Python caller's, or those of .npy and .npz files."""

from functools import partial

import numpy as np

from gaitzoo.core.errors import RecordingError
from gaitzoo.readers.format_file import TableFormat, load_format
from gaitzoo.readers.media.images import as_bytes, from_frames
from gaitzoo.readers.media.sound import mono
from gaitzoo.readers.options import Reading, with_silhouette_source
from gaitzoo.readers.skeletons.layouts import layouts_of
from gaitzoo.readers.skeletons.poses import VALUES_A_JOINT, Poses, to_skeleton, unlabelled_poses
from gaitzoo.recordings import Array, Recording, Sound

MOST_PEOPLE = 8  # along an axis of their own: more than this are frames


def from_array(array: Array, reading: Reading) -> Recording:
    """Make a recording of an array.

    Args:
        array: Joints (T, J, 2 to 4), frames (T, H, W) or (T, H, W, 3), an energy image (H, W), or
            sound: (samples,), (samples, channels) or (channels, samples).
        reading: The options. Joints need a layout, and sound needs a rate.

    Raises:
        RecordingError: If it is none of those, or the layout or the rate is not given.
    """
    if array.dtype.kind in "if" and (reading.rate or array.ndim == 1):
        return _sound(array, reading.rate)
    if array.dtype.kind not in "buif" or not array.size or array.ndim not in (2, 3, 4):
        raise RecordingError(f"an array of {array.dtype} shaped {array.shape} is no recording")
    if not holds_joints(array):
        frames = array[None] if array.ndim == 2 else array
        loaders = {str(index): partial(as_bytes, frame) for index, frame in enumerate(frames)}
        return with_silhouette_source(from_frames(loaders, reading), reading)
    format = load_format(reading)
    joints = array.shape[-2]
    if len(format.joints) != joints:
        # The count does not give the layout: Kinect v2 and BODY_25 both have 25.
        options = " or ".join(f'layout="{name}"' for name in layouts_of(joints))
        raise RecordingError(
            f"say which {joints} joints these are: pass {options or 'a Skeleton with names'}"
        )
    return to_skeleton(array_poses(array, format), format, reading)


def holds_joints(array: Array) -> bool:
    """Whether an array is (T, J, K), or that with an axis of people before or after T."""
    if array.dtype.kind not in "uif" or array.ndim < 3 or array.shape[-1] not in VALUES_A_JOINT:
        return False
    if array.ndim == 4:
        is_a_body = array.dtype.kind == "f" and bool(layouts_of(array.shape[2]))
        return is_a_body and min(array.shape[:2]) <= MOST_PEOPLE
    return array.ndim == 3


def array_poses(array: Array, format: TableFormat) -> Poses:
    """The poses of an array that `holds_joints`, frame by frame. People are numbered from 1."""
    if array.ndim == 3:
        return unlabelled_poses(array, format)
    by_frame = frames_first(array)
    frames, people = by_frame.shape[:2]
    poses = unlabelled_poses(by_frame.reshape(-1, *array.shape[2:]), format)
    poses.people = np.tile(np.arange(1, people + 1).astype(str), frames)
    return poses


def frames_first(array: Array) -> Array:
    """An array of frames and people, in either order, as (frames, people, ...)."""
    return array.swapaxes(0, 1) if array.shape[0] < array.shape[1] else array


def _sound(array: Array, rate: int | None) -> Sound:
    if not rate:
        raise RecordingError("say how fast this sound was sampled, as in rate=44100")
    if array.ndim not in (1, 2) or not array.size:
        raise RecordingError(f"an array shaped {array.shape} is no sound")
    channels = array.reshape(len(array), -1)
    if channels.shape[0] < channels.shape[1]:  # as librosa and torchaudio give it
        channels = channels.T
    full_scale = np.iinfo(array.dtype).max if array.dtype.kind == "i" else 1
    return mono([channels / full_scale], rate)
