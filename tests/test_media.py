"""Containers, clocks and orientations of video and sound files."""

from pathlib import Path

import av
import numpy as np
import pytest
from helpers import save_frames

from gaitzoo.core.errors import RecordingError
from gaitzoo.readers import Reading, read
from gaitzoo.readers.media.video import read_media
from gaitzoo.recordings import Pictures, Sound

TONE = (0.3 * np.sin(2 * np.pi * 440 * np.arange(16000) / 16000)).astype(np.float32)


def corner():
    """A picture that no turn or mirror leaves as it was."""
    picture = np.zeros((48, 64, 3), np.uint8)
    picture[:16, :32] = 255
    return picture


def add_tone(media, codec):
    track = media.add_stream(codec, 16000, layout="mono", bit_rate=48000)
    frame = av.AudioFrame.from_ndarray(TONE[None], "fltp", "mono")
    frame.sample_rate = 16000
    media.mux([*track.encode(frame), *track.encode()])


def pitch(sound):
    return np.abs(np.fft.rfft(sound.samples)).argmax() * sound.rate / len(sound.samples)


@pytest.mark.parametrize(
    ("name", "container", "codec"),
    [
        ("a.3gp", "3gp", "mpeg4"),
        ("a.flv", "flv", "flv"),
        ("a.ts", "mpegts", "mpeg2video"),
        ("a.gif", "gif", "gif"),
        ("no-suffix", "matroska", "mpeg4"),
    ],
)
def test_video_in_any_container(name, container, codec):
    with av.open(name, "w", container) as media:
        pixels = "rgb8" if codec == "gif" else "yuv420p"
        stream = media.add_stream(codec, 25, width=64, height=48, pix_fmt=pixels)
        for _ in range(10):
            media.mux(stream.encode(av.VideoFrame.from_ndarray(corner(), "rgb24")))
        media.mux(stream.encode())
    recording = read_media(Path(name), Reading())
    assert isinstance(recording, Pictures)
    times, frames = zip(*recording.frames(), strict=True)
    assert np.diff(times) == pytest.approx([0.04] * 9, abs=1e-3)
    assert np.array_equal(frames[-1] > 128, corner() > 128)


@pytest.mark.parametrize(
    ("name", "container", "codec"),
    [("a.wma", "asf", "wmav2"), ("a.caf", "caf", "pcm_s16le"), ("no-suffix", "wav", "pcm_s16le")],
)
def test_sound_in_any_container(name, container, codec):
    with av.open(name, "w", container) as media:
        add_tone(media, codec)
    assert pitch(read_media(Path(name), Reading())) == pytest.approx(440, abs=2)


def test_cover_art_is_no_video():
    with av.open("song.mp4", "w") as media:
        cover = media.add_stream("mjpeg", 1, width=64, height=48, pix_fmt="yuvj420p")
        cover.disposition = av.stream.Disposition.attached_pic
        add_tone(media, "aac")
        media.mux([*cover.encode(av.VideoFrame.from_ndarray(corner(), "rgb24")), *cover.encode()])
    with av.open("song.mp4") as media:
        assert media.streams.video
    recording = read_media(Path("song.mp4"), Reading())
    assert isinstance(recording, Sound)
    assert pitch(recording) == pytest.approx(440, abs=2)


@pytest.mark.parametrize("name", ["notes.nfo", "notes.asc", "notes.idf", "notes.md", "notes"])
def test_text_is_no_video(name):
    Path(name).write_text("The second walk was slower than the first.\n" * 200)
    with pytest.raises(RecordingError, match="neither a video|cannot be decoded"):
        read_media(Path(name), Reading())


def test_a_playlist_of_any_name_opens_nothing():
    with av.open("other.wav", "w") as media:
        add_tone(media, "pcm_s16le")
    Path("list").write_text("ffconcat version 1.0\nfile other.wav\n")
    with pytest.raises(RecordingError, match="cannot be decoded"):
        read_media(Path("list"), Reading())


def write_corner(name, frames, fps=25, **orientation):
    with av.open(name, "w") as media:
        stream = media.add_stream("mpeg4", fps, width=64, height=48)
        if orientation:
            stream.set_display_rotation(orientation.pop("degrees"), **orientation)
        for _ in range(frames):
            media.mux(stream.encode(av.VideoFrame.from_ndarray(corner(), "rgb24")))
        media.mux(stream.encode())
    return Path(name)


def times_of(path, **options):
    return [time for time, _ in read(path, Reading(**options)).frames()]


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
@pytest.mark.parametrize("mirrored", [False, True])
def test_all_eight_orientations_are_shown_as_a_player_shows_them(degrees, mirrored):
    path = write_corner("a.mp4", 3, degrees=degrees, hflip=mirrored)
    shown = np.rot90(corner(), degrees // 90)
    shown = shown[:, ::-1] if mirrored else shown
    assert [np.array_equal(frame > 128, shown > 128) for _, frame in read(path).frames()] == [
        True
    ] * 3


def test_a_stated_rate_overrides_a_videos_clock_and_a_likely_one_does_not():
    path = write_corner("slow.mp4", 10)
    Path("format.yaml").write_text("fps: 50")
    assert times_of(path, fps=50) == pytest.approx(np.arange(10) / 50)
    assert times_of(path, format=Path("format.yaml")) == pytest.approx(np.arange(10) / 50)
    assert times_of(path, fps=100) == pytest.approx(np.arange(0, 10, 2) / 100)  # thinned
    assert times_of(path, likely_fps=50) == pytest.approx(np.arange(10) / 25)


def test_frames_without_a_clock_take_the_stated_rate_or_else_the_likely_one():
    folder = save_frames(Path("walk"), [corner()] * 3)
    Path("format.yaml").write_text("fps: 50")
    assert times_of(folder, likely_fps=10) == pytest.approx([0, 0.1, 0.2])
    assert times_of(folder, likely_fps=10, format=Path("format.yaml")) == [0, 0.02, 0.04]
