"""Recordings that a Python caller already holds as arrays."""

from functools import partial

import numpy as np

from gaitzoo.errors import RecordingError
from gaitzoo.joints import LAYOUTS
from gaitzoo.readers.images import as_bytes, from_frames
from gaitzoo.readers.numbers import finished, frame_times
from gaitzoo.readers.options import Reading
from gaitzoo.readers.sound import mono
from gaitzoo.readers.table_format import load_format, with_format
from gaitzoo.recordings import Array, Notes, Recording, Skeleton


def from_array(array: Array, reading: Reading) -> Recording:
    """Joints (T, J, 2 or 3), frames (T, H, W) or (T, H, W, 3), an energy image (H, W), or sound."""
    if array.dtype.kind in "if" and (reading.rate or array.ndim == 1):
        if not reading.rate:
            raise RecordingError("say how fast this sound was sampled, as in rate=44100")
        scale = np.iinfo(array.dtype).max if array.dtype.kind == "i" else 1
        return mono([array.reshape(len(array), -1) / scale], reading.rate)
    if array.dtype.kind not in "buif" or not array.size or array.ndim not in (2, 3, 4):
        raise RecordingError(f"an array of {array.dtype} shaped {array.shape} is no recording")
    if array.ndim == 3 and array.shape[2] in (2, 3):
        return _skeleton(array, reading)
    frames = array[None] if array.ndim == 2 else array
    return from_frames({str(i): partial(as_bytes, f) for i, f in enumerate(frames)}, reading)


def _skeleton(positions: Array, reading: Reading) -> Skeleton:
    """The count of joints does not give the layout: Kinect v2 and BODY_25 both have 25."""
    fitting = [name for name, joints in LAYOUTS.items() if len(joints) == positions.shape[1]]
    if reading.layout not in fitting:
        options = " or ".join(f'layout="{name}"' for name in fitting) or "a Skeleton with names"
        raise RecordingError(f"say which {positions.shape[1]} joints these are: pass {options}")
    reading = with_format(reading, load_format(reading.format))
    notes = Notes()
    times = frame_times(None, len(positions), None, reading, notes)
    return finished(Skeleton(positions, LAYOUTS[reading.layout], times, notes), reading)
