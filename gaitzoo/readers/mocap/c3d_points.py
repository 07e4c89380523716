"""The points of a C3D file.

The `c3d` library reads the header and the parameters. It takes the frames one at a time, which is
slow, so NumPy takes them here all at once.
"""

import io
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import c3d
import numpy as np

from gaitzoo.core.errors import RecordingError
from gaitzoo.core.files import read_bytes
from gaitzoo.readers.mocap.points import Points, first_rate
from gaitzoo.recordings import Array, Notes, count

BLOCK_BYTES = 512
SIGNATURE = b"\x50"  # the second byte of every C3D file
WORDS_A_POINT = 4  # x, y, z and the residual
COUNTER_RANGE = 2**16  # of the header's frame numbers
FULL_COUNTERS = (2**15 - 1, 2**16 - 1)  # where writers stop them, signed or not
NOT_POSITIONS = ("ANGLES", "FORCES", "MOMENTS", "POWERS", "SCALARS", "REACTIONS")


class _Parameters(c3d.Reader):
    def _check_metadata(self) -> None:
        """Accept a header that disagrees with the parameters, as real ones do."""


@dataclass
class _Layout:
    """Where the frames lie in a file, and how their numbers are stored."""

    start: int  # bytes
    points: int
    analog_words: int  # after each frame's points
    scale: float  # of integers; it is negative if the words are floats
    processor: str
    first_frame: int
    last_frame: int

    @property
    def word(self) -> np.dtype[Any]:
        byte_order = ">" if self.processor == "MIPS" else "<"
        return np.dtype(byte_order + ("f4" if self.scale < 0 else "i2"))

    @property
    def frame_words(self) -> int:
        return self.points * WORDS_A_POINT + self.analog_words

    @property
    def stated_frames(self) -> int:
        return self.last_frame - self.first_frame + 1


def read_c3d(path: Path, fps: float | None = None) -> Points:
    """Read the points of a C3D file: Intel, DEC or MIPS, in integers or floats.

    Args:
        path: The file.
        fps: The frame rate, if the file states none.

    Raises:
        RecordingError: If it is damaged, holds no points, has no rate or is over the size limit.
    """
    content = read_bytes(path)
    if content[1:2] != SIGNATURE:
        raise RecordingError("it is not a C3D file" if content else "the file is empty")
    try:
        file = _Parameters(io.BytesIO(content))
        layout = _layout(file)
        rates = float(file.point_rate), float(file.header.frame_rate)
        labels = _labels(file)
        unit = "".join(_texts(file, "POINT:UNITS")[:1])
        not_positions = {label for kind in NOT_POSITIONS for label in _texts(file, f"POINT:{kind}")}
        names = _texts(file, "SUBJECTS:NAMES") + _texts(file, "SUBJECT:NAME")
    except Exception:  # the library raises many kinds, and their text may quote the header
        raise RecordingError("its C3D header is damaged or cut short") from None
    if not layout.points:
        raise RecordingError("it holds no markers, only such data as a force plate's or rotations")
    if not labels:
        raise RecordingError("its markers have no labels: label them in the lab's software")

    notes = Notes()
    words = _point_words(content, layout, notes)[:, : len(labels)]
    stored = words[..., :3] if layout.scale < 0 else words[..., :3] * layout.scale
    times = np.arange(len(words)) / first_rate(*rates, fps)
    residuals = words[..., 3]
    return Points(
        labels[: layout.points], stored, times, unit, residuals, not_positions, names, notes
    )


def _layout(file: c3d.Reader) -> _Layout:
    header = file.header
    first_block = header.data_block or int(file.get_uint16("POINT:DATA_START"))
    return _Layout(
        start=max(first_block - 1, 0) * BLOCK_BYTES,
        points=header.point_count or int(file.point_used),
        analog_words=header.analog_count,
        scale=float(file.point_scale or header.scale_factor),
        processor=file.proc_type,
        first_frame=header.first_frame,
        last_frame=header.last_frame,
    )


def _point_words(content: bytes, layout: _Layout, notes: Notes) -> Array:
    """The four words (T, N, 4) of each point in each whole frame."""
    held = max(len(content) - layout.start, 0) // (layout.frame_words * layout.word.itemsize)
    if not held:
        raise RecordingError("it is cut short: it holds no whole frame")
    stored = np.frombuffer(content, layout.word, held * layout.frame_words, layout.start)
    frames = stored.reshape(held, layout.frame_words)
    counter_overflowed = (
        layout.last_frame in FULL_COUNTERS
        or layout.stated_frames <= 0
        or held - layout.stated_frames >= COUNTER_RANGE
    )
    if counter_overflowed:
        padding = int(np.argmax(frames[::-1].any(1)))  # zeros fill the last block
        frames = frames[: held - padding]
    else:
        frames = frames[: layout.stated_frames]
        count(notes, "frames lost, as the file is cut short", layout.stated_frames - len(frames))
    words = frames[:, : layout.points * WORDS_A_POINT]
    if layout.scale < 0 and layout.processor == "DEC":
        words = c3d.c3d.DEC_to_IEEE_BYTES(words.tobytes())
    return words.reshape(len(frames), layout.points, WORDS_A_POINT)


def _labels(file: c3d.Reader) -> list[str]:
    """A parameter holds 255 labels at most, so LABELS goes on in LABELS2, LABELS3 and so on."""
    labels = _texts(file, "POINT:LABELS")
    part = 2
    while file.get(f"POINT:LABELS{part}") is not None:
        labels += _texts(file, f"POINT:LABELS{part}")
        part += 1
    return labels


def _texts(file: c3d.Reader, name: str) -> list[str]:
    """A parameter's strings, without their padding. There are none if it is absent."""
    parameter = file.get(name)
    if parameter is None or not parameter.bytes:
        return []
    text = parameter.bytes
    width = parameter.dimensions[0] if parameter.dimensions else len(text)
    padded = (text[start : start + width] for start in range(0, len(text), width))
    return [entry.decode(errors="replace").strip(" \0") for entry in padded]
