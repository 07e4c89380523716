"""NumPy's .npy and .npz files. Nothing in them is ever unpickled."""

import math
import zlib
from io import BytesIO
from pathlib import Path
from tokenize import TokenError
from zipfile import BadZipFile, ZipFile, is_zipfile

import numpy as np

from gaitzoo.core.errors import RecordingError, first_few
from gaitzoo.core.files import MAX_TEXT_BYTES, read_bytes
from gaitzoo.readers.arrays import (
    array_poses,
    frames_first,
    from_array,
    holds_joints,
)
from gaitzoo.readers.base import GENERAL, Reader
from gaitzoo.readers.format_file import TableFormat, load_format
from gaitzoo.readers.options import Reading
from gaitzoo.readers.skeletons.clocks import Clock
from gaitzoo.readers.skeletons.headers import our_names
from gaitzoo.readers.skeletons.poses import VALUES_A_JOINT, Poses, to_skeleton
from gaitzoo.readers.skeletons.side_columns import role_named, unit_named
from gaitzoo.recordings import Array, Recording

FEW_JOINTS = 6  # an array with no more than this holds boxes or a camera, and no body
MAX_COORDINATES = 50_000_000  # four hours of 33 joints at 30 Hz are 43 million
_CONFIDENCE_WORDS = ("score", "conf", "likelihood", "vis")  # in the name of such an array


class NumpyFile(Reader):
    """One array in a .npy file, or several in a .npz file."""

    suffixes = (".npy", ".npz")
    priority = GENERAL

    def read(self, path: Path, reading: Reading) -> Recording:
        """Read joints, frames or sound.

        Beside joints, a .npz may hold their names, scores, times, frame numbers and frame rate.

        Raises:
            RecordingError: If it is damaged, too large or pickled, or holds no one recording.
        """
        arrays = _load(path)
        format = load_format(reading)
        name = _main_array(arrays)
        array = _in_joints(arrays.pop(name), format)
        if not holds_joints(array) or not array.size:
            return from_array(array, reading)
        if array.size > MAX_COORDINATES:
            raise RecordingError(f"it holds over {MAX_COORDINATES} coordinates: cut it")
        poses = array_poses(array, format)
        for name, other in arrays.items():
            _describe(poses, name, other, array, format)
        return to_skeleton(poses, format, reading)


def _load(path: Path) -> dict[str, Array]:
    """Each array by its name, less those of Python objects."""
    data = read_bytes(path)
    try:
        if data.startswith(b"PK") and is_zipfile(BytesIO(data)):
            archive = ZipFile(BytesIO(data))
            members = [each for each in archive.infolist() if each.filename.endswith(".npy")]
            if sum(member.file_size for member in members) > MAX_TEXT_BYTES:
                raise RecordingError(f"it unpacks to over {MAX_TEXT_BYTES >> 20} MB")
            found = {
                each.filename.removesuffix(".npy"): _array(archive.read(each)) for each in members
            }
        else:
            found = {path.stem: _array(data)}
    except (BadZipFile, EOFError, RuntimeError, TokenError, ValueError, zlib.error) as error:
        raise RecordingError(f"it is cut short, or is not NumPy's ({error!s:.80})") from None
    arrays = {name: array for name, array in found.items() if array is not None}
    if len(arrays) < len(found) and not any(array.ndim > 1 for array in arrays.values()):
        raise RecordingError(
            "it holds pickled Python objects, which could run code and are never opened: "
            "save a plain array of numbers"
        )
    return arrays


def _array(data: bytes) -> Array | None:
    """None for Python objects. The header is checked first, as it may claim any size."""
    file = BytesIO(data)
    if np.lib.format.read_magic(file) == (1, 0):
        shape, _, dtype = np.lib.format.read_array_header_1_0(file)
    else:
        shape, _, dtype = np.lib.format.read_array_header_2_0(file)
    if dtype.hasobject:
        return None
    if math.prod(shape) * max(dtype.itemsize, 1) > len(data):
        raise ValueError(f"too few bytes for an array shaped {shape}")
    return np.load(BytesIO(data), allow_pickle=False)


def _main_array(arrays: dict[str, Array]) -> str:
    """The name of the one array of joints or, if there is none, of the largest."""
    with_joints = [
        name
        for name, array in arrays.items()
        if holds_joints(array) and array.shape[-2] > FEW_JOINTS
    ]
    if len(with_joints) > 1:
        raise RecordingError(
            f"it holds several arrays of joints ({first_few(with_joints)}): save one to a file"
        )
    if not arrays:
        raise RecordingError("it holds no arrays")
    return with_joints[0] if with_joints else max(arrays, key=lambda name: arrays[name].size)


def _in_joints(array: Array, format: TableFormat) -> Array:
    """(T, J x K) as (T, J, K), if a layout gives J. Any other array is left as it is."""
    joints = len(format.joints)
    if joints and array.ndim == 2 and array.shape[1] / joints in VALUES_A_JOINT:
        return array.reshape(len(array), joints, array.shape[1] // joints)
    return array


def _describe(poses: Poses, name: str, other: Array, main: Array, format: TableFormat) -> None:
    """Take whatever another array of the file says about the poses."""
    if other.dtype.kind in "SU":
        if other.shape == main.shape[-2:-1] and not format.layout:
            texts = np.char.decode(other, "utf-8", "replace") if other.dtype.kind == "S" else other
            poses.joints = our_names(map(str, texts), format) or poses.joints
        return
    if other.dtype.kind not in "uif":
        return
    role = role_named(name)
    frames = len(main) if main.ndim == 3 else max(main.shape[:2])
    if role == "rate" and other.size == 1 and 0 < other.item() < np.inf:
        poses.fps = float(other.item())
    elif role in ("time", "frame") and other.shape == (frames,):
        readings = np.repeat(other.astype(float), len(poses.positions) // frames)
        clock = Clock(readings, format.time_unit or unit_named(name), name)
        if role == "time":
            poses.clock = clock
        else:
            poses.frames = clock
    elif other.shape == main.shape[:-1] and any(word in name.lower() for word in _CONFIDENCE_WORDS):
        scores = frames_first(other) if main.ndim == 4 else other
        poses.confidence = scores.reshape(poses.positions.shape[:2]).astype(float)
        poses.is_visibility = "vis" in name.lower()
