import tarfile
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
import soundfile
import xlsxwriter
from helpers import masks, save_frames, skeleton

from gaitzoo.core.errors import GaitzooError, RecordingError
from gaitzoo.core.settings import read_yaml
from gaitzoo.inputs import SkeletonWindows, Templates
from gaitzoo.readers import read
from gaitzoo.readers.media import images
from gaitzoo.vision import templates


def huge_table():
    with Path("walk.csv").open("wb") as file:
        file.truncate(2**29 + 1)
    return "walk.csv"


def tiny_file_of_a_huge_picture():
    data = bytearray(cv2.imencode(".jpg", np.zeros((8, 8), np.uint8))[1])
    size = data.index(b"\xff\xc0") + 5
    data[size : size + 4] = (30_000).to_bytes(2) * 2
    Path("walk.jpg").write_bytes(data)
    return "walk.jpg"


def long_sound():
    soundfile.write("steps.flac", np.zeros(3601 * 1000), 1000)
    return "steps.flac"


def long_video():
    with av.open("walk.mkv", "w") as media:
        stream = media.add_stream("mpeg4", 1, width=64, height=64)
        for second in (0, 3601):
            frame = av.VideoFrame(64, 64)
            frame.pts = second
            media.mux(stream.encode(frame))
        media.mux(stream.encode())
    return "walk.mkv"


def huge_archive():
    member = tarfile.TarInfo("walk/1.png")
    member.size = 2**30
    Path("walks.tar").write_bytes(member.tobuf() + bytes(1024))
    return "walks.tar/walk"


def workbook_with_a_stray_cell():
    with xlsxwriter.Workbook("walk.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "time")
        sheet.write("XFD1048576", "x")
    return "walk.xlsx"


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (huge_table, "limit of 512 MB"),
        (tiny_file_of_a_huge_picture, "limit of 8192x4320"),
        (long_sound, "over 3600 s"),
        (long_video, "over 3600 s"),
        (huge_archive, "over 512 MB"),
        (workbook_with_a_stray_cell, "to XFD1048576"),
    ],
)
def test_a_file_past_a_limit_is_refused(write, cause):
    with pytest.raises(RecordingError, match=cause):
        Templates().samples(read(Path(write())))


def test_too_many_frames(monkeypatch):
    monkeypatch.setattr(images, "MAX_FRAMES", 9)
    with pytest.raises(RecordingError, match="over 9 frames"):
        read(save_frames(Path("walk"), masks()[:10]))


def test_a_skeleton_of_over_four_hours():
    walk = skeleton()
    walk.times[-1] = 4 * 3600 + 1
    with pytest.raises(RecordingError, match="check its time unit"):
        SkeletonWindows().samples(walk)


@pytest.mark.parametrize(
    ("text", "cause"), [("#" * 2**21, "1 MB"), ("[" * 5000, "not valid YAML")], ids=["long", "deep"]
)
def test_a_huge_recipe(text, cause):
    Path("mine.yaml").write_text(text)
    with pytest.raises(GaitzooError, match=cause):
        read_yaml(Path("mine.yaml"))


def test_frames_that_are_aligned_on_disk_give_the_same_templates(monkeypatch):
    walk = read(save_frames(Path("walk"), masks()))
    in_memory = Templates().samples(walk).values
    monkeypatch.setattr(templates, "IN_MEMORY_BYTES", 0)
    assert isinstance(Templates().stepping(walk).frames, np.memmap)
    assert np.array_equal(Templates().samples(walk).values, in_memory)
