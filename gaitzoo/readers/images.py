"""Folders of frames, and ready-made energy images."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from io import BytesIO
from pathlib import Path

import cv2
import numpy as np

from gaitzoo.errors import RecordingError
from gaitzoo.files import read_bytes
from gaitzoo.parallel import in_threads
from gaitzoo.readers.options import Reading
from gaitzoo.recordings import DEFAULT_FPS, Array, EnergyImages, Frame, Notes, Pictures, count

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp", ".pgm")
MAX_PIXELS = 8192 * 4320
MAX_FRAMES = 200_000


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise RecordingError(f"a picture of {width}x{height} is over the limit of 8192x4320")


def check_length(frames: int) -> None:
    if frames > MAX_FRAMES:
        raise RecordingError(f"it has over {MAX_FRAMES} frames; cut it")


def decode(data: bytes) -> Array | None:
    """Grey (H, W) or RGB (H, W, 3) uint8; None if the bytes are no picture."""
    if not data:
        return None
    _check_header(data)
    image = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH)
    if image is None:
        return None
    check_size(image.shape[1], image.shape[0])
    return as_bytes(image[..., ::-1] if image.ndim == 3 else image)


def _check_header(data: bytes) -> None:
    """A few bytes can claim gigabytes of pixels, which OpenCV would allocate."""
    from PIL import Image

    try:
        check_size(*Image.open(BytesIO(data)).size)
    except Image.DecompressionBombError:
        raise RecordingError("a picture is over the limit of 8192x4320") from None
    except (OSError, ValueError):
        pass  # decoding fails next, and the frame is counted as unreadable


def as_bytes(image: Array) -> Array:
    """Bring bool, 0/1, 0..1 and 16-bit pictures to 0..255."""
    top = float(image.max(initial=0))
    if top > 1 and image.dtype == np.uint8:
        return np.ascontiguousarray(image)
    scale = 255 if top <= 1 else 1 if top <= 255 else 255 / 65535
    return (np.nan_to_num(image.astype(np.float32)) * scale).round().clip(0, 255).astype(np.uint8)


def read_images(paths: Sequence[Path], reading: Reading) -> Pictures | EnergyImages:
    loaders = {path.stem: partial(_load, path) for path in paths}
    if len(loaders) < len(paths):
        raise RecordingError("it holds each frame in more than one format; keep one")
    return from_frames(loaders, reading)


def _load(path: Path) -> Array | None:
    return decode(read_bytes(path))


def from_frames(
    loaders: Mapping[str, Callable[[], Array | None]], reading: Reading
) -> Pictures | EnergyImages:
    """A recording from named frames in time order, each loaded when it is needed."""
    check_length(len(loaders))
    notes = Notes()
    unreadable: set[str] = set()

    def frames() -> Iterator[Frame]:
        images = in_threads(lambda load: load(), list(loaders.values()), parcel=4)
        for index, (name, image) in enumerate(zip(loaders, images, strict=True)):
            if image is not None:
                yield index / (reading.fps or DEFAULT_FPS), image
            elif name not in unreadable:
                unreadable.add(name)
                count(notes, f"unreadable frame {name}", 1)
        if len(unreadable) == len(loaders):
            raise RecordingError("no picture in it can be read")

    kind = reading.pictures if reading.pictures != "auto" else _kind(list(loaders.values()))
    if kind == "energy" or len(loaders) == 1 and kind == "masks":
        if len(loaders) > 1:  # GAIT-IST keeps the whole walk's template beside its cycles'
            loaders = {name: load for name, load in loaders.items() if name.lower() != "full"}
        return EnergyImages([grey(image) for _, image in frames()], notes)
    return Pictures(frames, are_masks=kind == "masks", notes=notes)


def grey(image: Array) -> Array:
    """The brightest channel, so that a mask counts whatever its colour."""
    return image if image.ndim == 2 else np.maximum.reduce(cv2.split(image))


def _kind(loaders: Sequence[Callable[[], Array | None]]) -> str:
    """Masks have two levels, energy images broad greys on black, and photographs little black."""
    votes = []
    for load in loaders[len(loaders) // 6 :: max(1, len(loaders) // 3)]:
        if (image := load()) is not None and (image := grey(image)).any():
            top = int(image.max())
            greys = ((image > top // 8) & (image < top - top // 8)).astype(np.uint8)
            broad = cv2.countNonZero(cv2.erode(greys, np.ones((4, 4), np.uint8)))
            shaded = broad > 0.01 * np.count_nonzero(image > top // 8)
            on_black = np.mean(image < 8) > 0.35
            votes.append("masks" if not shaded else "energy" if on_black else "colour")
    return max(votes, key=votes.count, default="masks")
