"""Folders of frames, files of many pages, and ready-made energy images."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from gaitzoo.core.errors import RecordingError
from gaitzoo.core.files import children, read_bytes, with_suffix
from gaitzoo.core.parallel import in_threads
from gaitzoo.readers.base import GENERAL, Reader
from gaitzoo.readers.format_file import load_format
from gaitzoo.readers.media.picture_kinds import Kind, Loader, as_kind, grey, kind_of
from gaitzoo.readers.options import Reading
from gaitzoo.recordings import Array, EnergyImages, Frame, Notes, Pictures, count

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp", ".pgm")
MAX_PIXELS = 8192 * 4320
MAX_FRAMES = 200_000
PAGED_FORMATS = ("TIFF", "PNG", "WEBP")  # a JPEG's second picture is a preview or a depth map
SUBFILE_TYPE, THUMBNAIL = 254, 1  # a TIFF tag, and its flag for a small copy of another page
FRAMES_PER_THREAD = 4


class PictureFile(Reader):
    """One energy image, or a TIFF, PNG or WebP file of many frames."""

    suffixes = IMAGE_SUFFIXES
    priority = GENERAL

    def is_recording(self, path: Path) -> bool:
        """Whether it has many frames. A lone picture among recordings is a photograph or a plot."""
        return _with_many_pages(path) is not None

    def read(self, path: Path, reading: Reading) -> Pictures | EnergyImages:
        """Read its frames, as `read_images` does."""
        return read_images([path], reading)


class FrameFolder(Reader):
    """A folder with a picture for each frame, or an energy image for each cycle."""

    reads_folders = True
    priority = GENERAL

    def recognises(self, path: Path) -> bool:
        """Whether it holds a picture."""
        return bool(pictures_in(path))

    def is_recording(self, path: Path) -> bool:
        """Whether it holds mostly pictures, of one frame each."""
        pictures = pictures_in(path)
        return 2 * len(pictures) > len(children(path)) and not _with_many_pages(pictures[0])

    def read(self, path: Path, reading: Reading) -> Pictures | EnergyImages:
        """Read its pictures in natural order, as `read_images` does."""
        return read_images(pictures_in(path), reading)


def pictures_in(folder: Path) -> list[Path]:
    """The picture files in a folder, in natural order."""
    return with_suffix(children(folder), IMAGE_SUFFIXES)


def check_size(width: int, height: int) -> None:
    """Refuse a picture of over `MAX_PIXELS`."""
    if width * height > MAX_PIXELS:
        raise RecordingError(f"a picture of {width}x{height} is over the limit of 8192x4320")


def check_length(frames: int) -> None:
    """Refuse a recording of over `MAX_FRAMES`."""
    if frames > MAX_FRAMES:
        raise RecordingError(f"it has over {MAX_FRAMES} frames; cut it")


def stated_fps(reading: Reading) -> float | None:
    """The frame rate that the user gave, as an option or in a format file."""
    return load_format(reading).fps


def decode(data: bytes) -> Array | None:
    """Decode one frame.

    Args:
        data: The contents of a picture file.

    Returns:
        Grey (H, W), RGB (H, W, 3) or RGBA (H, W, 4) as uint8, or None if it is no picture.

    Raises:
        RecordingError: If it is too large, or holds a whole sequence of frames.
    """
    if not data:
        return None
    header = _opened(data)
    if header and len(_pages(header)) > 1:
        raise RecordingError("it holds several files of many frames each; give them one by one")
    if header and _has_alpha(header):
        flags = cv2.IMREAD_UNCHANGED
    else:  # unlike the above, these obey a photograph's orientation tag
        flags = cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH
    image = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    if image is None:
        return None
    check_size(image.shape[1], image.shape[0])
    if image.ndim == 3:
        image = (
            cv2.cvtColor(image, cv2.COLOR_BGRA2RGBA) if image.shape[2] == 4 else image[..., ::-1]
        )
    return as_bytes(image)


def _opened(data: bytes) -> Any:
    """Pillow's view of a file, or None. Only the header is read, which may claim gigabytes."""
    from PIL import Image

    try:
        picture = Image.open(BytesIO(data))
    except Image.DecompressionBombError:
        raise RecordingError("a picture is over the limit of 8192x4320") from None
    except OSError, ValueError:
        return None  # decoding fails next, and the frame is counted as unreadable
    check_size(*picture.size)
    return picture


def _has_alpha(picture: Any) -> bool:
    return picture.mode in ("RGBA", "LA", "PA") or "transparency" in picture.info


def _pages(picture: Any) -> list[int]:
    """The numbers of the frames in one file."""
    if picture.format not in PAGED_FORMATS or not picture.is_animated:
        return [0]
    if picture.format != "TIFF":
        check_length(picture.n_frames)
        return list(range(picture.n_frames))
    pages = []
    try:
        for page in range(MAX_FRAMES + 1):
            picture.seek(page)
            if not picture.tag_v2.get(SUBFILE_TYPE, 0) & THUMBNAIL:
                pages.append(page)
    except EOFError:
        pass  # the last page
    except OSError, ValueError, TypeError, SyntaxError:
        raise RecordingError(f"it is cut short or damaged after {len(pages)} pages") from None
    return pages


def _load_page(picture: Any, page: int) -> Array | None:
    try:
        picture.seek(page)
        check_size(*picture.size)
        if _has_alpha(picture):
            return np.asarray(picture.convert("RGBA"))
        is_plain_grey = len(picture.getbands()) == 1 and picture.mode != "P"
        return as_bytes(np.asarray(picture if is_plain_grey else picture.convert("RGB")))
    except OSError, ValueError, EOFError, SyntaxError:
        return None


def as_bytes(image: Array) -> Array:
    """Bring bool, 0/1, 0..1 and 16-bit pictures to 0..255."""
    top = float(image.max(initial=0))
    if top > 1 and image.dtype == np.uint8:
        return np.ascontiguousarray(image)
    full_scale = 1 if top <= 1 else 255 if top <= 255 else 65535
    scaled = np.nan_to_num(image.astype(np.float32)) * (255 / full_scale)
    return scaled.round().clip(0, 255).astype(np.uint8)


def read_images(paths: Sequence[Path], reading: Reading) -> Pictures | EnergyImages:
    """Read picture files as one recording.

    Args:
        paths: One file for each frame, in time order, or one file of many pages.
        reading: What the user said about how to read them.

    Returns:
        Masks or photographs as `Pictures`, and ready-made templates as `EnergyImages`.

    Raises:
        RecordingError: If they are not one sequence, or are past a limit.
    """
    if len(paths) == 1 and (picture := _with_many_pages(paths[0])):
        return _read_pages(picture, reading)
    loaders = {path.stem: partial(_load, path) for path in paths}
    if len(loaders) < len(paths):
        raise RecordingError("it holds each frame in more than one format; keep one")
    return from_frames(loaders, reading)


def _with_many_pages(path: Path) -> Any:
    """Pillow's view of a file that holds several frames, or None."""
    picture = _opened(read_bytes(path))
    return picture if picture and len(_pages(picture)) > 1 else None


def _load(path: Path) -> Array | None:
    return decode(read_bytes(path))


def _read_pages(picture: Any, reading: Reading) -> Pictures | EnergyImages:
    loaders = {str(page + 1): partial(_load_page, picture, page) for page in _pages(picture)}
    _load_page(picture, 0)  # an animation states its frames' duration once one is decoded
    milliseconds = picture.info.get("duration")
    if milliseconds and not stated_fps(reading):
        reading = reading.model_copy(update={"fps": 1000 / milliseconds})
    return from_frames(loaders, reading, threaded=False)


def from_frames(
    loaders: Mapping[str, Loader], reading: Reading, threaded: bool = True
) -> Pictures | EnergyImages:
    """Make a recording of frames that are loaded when they are needed.

    Args:
        loaders: For each frame's name, in time order, a function that returns it as uint8, or
            None if it is unreadable.
        reading: What the user said about how to read them.
        threaded: Whether several frames can be loaded at once.

    Returns:
        Masks or photographs as `Pictures`, and ready-made templates as `EnergyImages`.

    Raises:
        RecordingError: If there are too many frames, or none can be read.
    """
    check_length(len(loaders))
    kind = _chosen_kind(list(loaders.values()), reading)
    fps = stated_fps(reading) or reading.likely_fps
    notes = Notes()
    unreadable: set[str] = set()

    def loaded(load: Loader) -> Array | None:
        image = load()
        return None if image is None else as_kind(image, kind)

    def frames() -> Iterator[Frame]:
        loads = list(loaders.values())
        images = in_threads(loaded, loads, FRAMES_PER_THREAD) if threaded else map(loaded, loads)
        for index, (name, image) in enumerate(zip(loaders, images, strict=True)):
            if image is not None:
                yield index / fps, image
            elif name not in unreadable:
                unreadable.add(name)
                count(notes, f"unreadable frame {name}", 1)
        if len(unreadable) == len(loaders):
            raise RecordingError("no picture in it can be read")

    if kind == "energy":
        return EnergyImages([grey(image) for _, image in frames()], notes)
    return Pictures(
        frames,
        are_masks=kind != "colour",
        notes=notes,
        person=reading.person,
        guessed_fps=None if stated_fps(reading) else fps,
    )


def _chosen_kind(loaders: Sequence[Loader], reading: Reading) -> Kind:
    if reading.pictures == "colour" or reading.pictures == "energy":
        return reading.pictures
    kind = kind_of(loaders)
    if reading.pictures == "masks" and kind in ("colour", "energy"):
        kind = "masks"
    # One picture is no sequence of masks, so it can only be a template.
    return "energy" if len(loaders) == 1 and kind != "colour" else kind
