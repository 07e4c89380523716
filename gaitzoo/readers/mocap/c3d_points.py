"""The points of a C3D file."""

import io
from itertools import count as count_from
from pathlib import Path

import c3d
import numpy as np

from gaitzoo.core.files import read_bytes
from gaitzoo.readers.mocap.points import Points

BLOCK_BYTES = 512
WORDS_A_POINT = 4  # x, y, z and the residual


class _Parameters(c3d.Reader):
    def _check_metadata(self) -> None:
        """Accept a header that disagrees with the parameters, as many real ones do."""


def read_c3d(path: Path) -> Points:
    """Read a C3D file's points."""
    content = read_bytes(path)
    file = _Parameters(io.BytesIO(content))
    header = file.header
    used, scale = int(header.point_count), float(file.point_scale)
    order = ">" if file.proc_type == "MIPS" else "<"
    word = np.dtype(order + ("f4" if scale < 0 else "i2"))
    width = used * WORDS_A_POINT + header.analog_count
    start = (header.data_block - 1) * BLOCK_BYTES
    frames = min(int(file.frame_count), (len(content) - start) // (width * word.itemsize))
    block = np.frombuffer(content, word, frames * width, start).reshape(frames, width)
    block = block[:, : used * WORDS_A_POINT]
    if scale < 0 and file.proc_type == "DEC":
        block = c3d.c3d.DEC_to_IEEE_BYTES(block.tobytes())
    words = block.reshape(frames, used, WORDS_A_POINT)
    stored = words[..., :3] if scale < 0 else words[..., :3] * scale
    labels = _texts(file, "POINT:LABELS")
    for number in count_from(2):
        more = _texts(file, f"POINT:LABELS{number}")
        if not more:
            break
        labels += more
    times = np.arange(frames) / float(file.point_rate)
    unit = "".join(_texts(file, "POINT:UNITS")[:1])
    return Points(labels[:used], stored, times, unit, words[..., 3])


def _texts(file: c3d.Reader, name: str) -> list[str]:
    parameter = file.get(name)
    if parameter is None or not parameter.bytes:
        return []
    text = parameter.bytes.decode("latin-1")
    width = parameter.dimensions[0] if parameter.dimensions else len(text)
    return [text[start : start + width].strip(" \0") for start in range(0, len(text), width)]
