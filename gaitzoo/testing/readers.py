"""A conformance check for the authors of readers."""

from contextlib import suppress
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from gaitzoo.core.errors import RecordingError
from gaitzoo.core.files import read_bytes
from gaitzoo.core.registry import OWN_PACKAGE, READERS
from gaitzoo.readers import Reader, Reading
from gaitzoo.readers.choosing import create_reader, reader_for
from gaitzoo.readers.options import reading_options
from gaitzoo.recordings import Array, EnergyImages, Pictures, Recording, Skeleton, Sound
from gaitzoo.testing.expecting import Fault, checking, expect, expect_known_joints

FRAMES_CHECKED = 10  # of pictures, which may be many
LONGEST_FRAME = 1.0  # seconds: a longer step shows a clock in another unit
# Files of the kinds that gaitzoo reads itself, and that no plugin should take.
_ORDINARY_TABLE = "time,left_knee_x,left_knee_y\n0.0,0.1,0.5\n"
_ORDINARY = {
    **dict.fromkeys((".csv", ".txt"), _ORDINARY_TABLE),
    ".tsv": _ORDINARY_TABLE.replace(",", "\t"),
    ".json": '[{"image_id": "1.jpg", "keypoints": []}]',
}


def check_reader(name: str, example: str | Path, **reading: Any) -> None:
    """Check that a reader claims its own files alone, reads them soundly, and refuses damage.

    Args:
        name: The reader's registered name.
        example: A small file or folder in its format.
        **reading: Any reading options that the example needs, such as `fps=25`.

    Raises:
        AssertionError: If it does not conform. The message says how.
    """
    example, options = Path(example), reading_options(reading)
    with checking(f"reader '{name}'"), TemporaryDirectory() as scratch:
        reader = create_reader(name)
        expect(example.exists(), f"its example, {example}, does not exist")
        chosen = reader_for(example)
        expect(chosen is not None, f"it does not recognise {example.name}")
        expect(type(chosen) is type(reader), f"{type(chosen).__name__} takes {example.name}")
        first = _checked_values(reader.read(example, options))
        second = _checked_values(reader.read(example, options))
        is_repeatable = len(first) == len(second) and all(
            np.array_equal(*pair, equal_nan=True) for pair in zip(first, second, strict=True)
        )
        expect(is_repeatable, "it reads the same file differently a second time")
        if READERS.providers(name) != [OWN_PACKAGE]:
            _check_leaves_others(reader, Path(scratch))
        if example.is_file():
            _check_refuses_damage(reader, example, Path(scratch, example.name), options)


def _checked_values(recording: Recording) -> list[Array]:
    """The arrays in a recording, once they are known to be as its class describes."""
    expect(isinstance(recording, Recording), f"it returns a {type(recording).__name__}")
    if isinstance(recording, Skeleton):
        _check_skeleton(recording)
        return [recording.positions, recording.times]
    if isinstance(recording, Sound):
        expect(recording.samples.ndim == 1, "its sound is not one channel, shaped (samples,)")
        expect(np.isfinite(recording.samples).all(), "its sound is not finite")
        expect(recording.rate > 0, "its sound has no sampling rate")
        return [recording.samples]
    if isinstance(recording, Pictures):
        pictures = [picture for _, picture in islice(recording.frames(), FRAMES_CHECKED)]
        expect(next(recording.frames(), None), "frames() does not start a new pass each time")
    else:
        pictures = list(
            recording.images if isinstance(recording, EnergyImages) else recording.masks
        )
    expect(pictures, "it returns no pictures")
    for picture in pictures:
        is_grey_or_rgb = picture.ndim == 2 or picture.shape[2:] == (3,)
        expect(is_grey_or_rgb and picture.dtype == np.uint8, "a picture is not grey or RGB uint8")
    return pictures


def _check_skeleton(skeleton: Skeleton) -> None:
    shape, joints = skeleton.positions.shape, list(skeleton.joints)
    is_shaped = shape in [(len(skeleton.times), len(joints), axes) for axes in (2, 3)]
    expect(is_shaped, f"its positions are shaped {shape}, not (times, joints, 2 or 3)")
    expect_known_joints(joints)
    steps = np.diff(skeleton.times[np.isfinite(skeleton.times)])
    expect(steps.size and (steps >= 0).all(), "its times are not in order")
    expect(0 < np.median(steps) <= LONGEST_FRAME, "its times are not in seconds")


def _check_leaves_others(reader: Reader, scratch: Path) -> None:
    for suffix in set(reader.suffixes) & set(_ORDINARY):
        path = scratch / f"ordinary{suffix}"
        path.write_text(_ORDINARY[suffix])
        expect(not reader.recognises(path), f"it claims every {suffix} file: write recognises()")
    if reader.reads_folders:
        (folder := scratch / "ordinary").mkdir()
        (folder / "001.png").touch()
        expect(not reader.recognises(folder), "it claims every folder: write recognises()")


def _check_refuses_damage(reader: Reader, example: Path, copy: Path, options: Reading) -> None:
    content = read_bytes(example)
    damaged = {
        "an empty file": b"",
        "a file that is cut short": content[: len(content) // 2],
        "a file of other bytes": bytes(range(256)),
    }
    for damage, data in damaged.items():
        copy.write_bytes(data)
        try:
            with suppress(RecordingError):
                if _recognises(reader, copy):
                    reader.read(copy, options)
        except Exception as error:
            raise Fault(f"{damage} raises {error!r}, not gaitzoo.RecordingError") from error


def _recognises(reader: Reader, path: Path) -> bool:
    with suppress(UnicodeError):  # which gaitzoo takes for a no
        return reader.recognises(path)
    return False
