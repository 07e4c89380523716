"""Video, decoded a frame at a time with PyAV."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gaitzoo.core.errors import RecordingError
from gaitzoo.core.parallel import WORKERS
from gaitzoo.readers.base import GENERAL, Reader
from gaitzoo.readers.media.images import MAX_PIXELS, check_length, check_size, stated_fps
from gaitzoo.readers.options import Reading
from gaitzoo.recordings import Array, Frame, Pictures, Sound

VIDEO_SUFFIXES = (
    *(".avi", ".mp4", ".mov", ".m4v", ".mkv", ".webm", ".mpg", ".mpeg", ".wmv", ".asf"),
    *(".mts", ".m2ts", ".ts", ".vob", ".mxf", ".dv", ".3gp", ".3g2", ".flv", ".ogv", ".gif"),
)
# FFmpeg draws some text files as a terminal would, and offers the result as video.
TEXT_CODECS = ("ansi", "bintext", "xbin", "idf")
MAX_SECONDS = 3600
MICROSECONDS = 1e6  # in a second
WORKING_PIXELS = 640 * 360  # larger frames are scaled down as they are decoded
SHARP_PIXELS = 1920 * 1080  # likewise for poses, where a distant walker needs the detail
SHORTEST_INTERVAL = 1 / 65  # seconds: slow-motion footage is thinned
KEPT_BYTES = 2**28  # 12 s at the working size and 30 Hz
LONG_SECONDS = 12  # a longer clip is not kept in memory


class VideoFile(Reader):
    """Video in any of the usual containers."""

    suffixes = VIDEO_SUFFIXES
    priority = GENERAL

    def read(self, path: Path, reading: Reading) -> Pictures:
        """Open it, as `read_video` does."""
        return read_video(path, reading)


@contextmanager
def open_media(path: Path) -> Iterator[Any]:
    """Open a container with PyAV. Its errors, then and while decoding, become RecordingError."""
    import av

    if not path.stat().st_size:
        raise RecordingError("it is empty")
    # An empty list of protocols: a playlist in disguise must not open other files or the network.
    try:
        with (
            path.open("rb") as file,
            av.open(file, "r", options={"protocol_whitelist": "none"}) as media,
        ):
            if (media.duration or 0) / av.time_base > MAX_SECONDS:
                raise RecordingError(f"it lasts over {MAX_SECONDS} s; cut it")
            yield media
    except av.FFmpegError as error:
        raise RecordingError(f"it cannot be decoded: {error.strerror}") from None


def first_track(tracks: Sequence[Any], kind: str) -> Any:
    """The first of some "video" or "sound" tracks, or RecordingError if it cannot be decoded."""
    if not tracks:
        raise RecordingError(f"it has no {kind} track")
    if tracks[0].codec_context is None:
        raise RecordingError(f"its {kind} track is in a codec that cannot be decoded; convert it")
    return tracks[0]


def _video_tracks(media: Any) -> list[Any]:
    return [track for track in media.streams.video if _is_real_video(track)]


def _is_real_video(track: Any) -> bool:
    """Cover art is not, nor is text, nor a file that FFmpeg took for a picture by its suffix."""
    from av.stream import Disposition

    if track.disposition & Disposition.attached_pic:
        return False
    decoder = track.codec_context
    if decoder is None:
        return True  # in an unknown codec, which `first_track` reports
    return decoder.width > 0 and decoder.name not in TEXT_CODECS


def read_media(path: Path, reading: Reading) -> Pictures | Sound:
    """Read any container that PyAV opens, whatever its suffix.

    Args:
        path: The file.
        reading: What the user said about how to read it.

    Returns:
        Its pictures if it has a video track, and otherwise its sound.

    Raises:
        RecordingError: If it holds neither, or cannot be decoded.
    """
    from gaitzoo.readers.media.sound import read_sound  # which imports this module

    with open_media(path) as media:
        has_video, has_sound = bool(_video_tracks(media)), bool(media.streams.audio)
    if has_video:
        return read_video(path, reading)
    if has_sound:
        return read_sound(path)
    raise RecordingError("it has neither a video track nor a sound track")


def read_video(path: Path, reading: Reading) -> Pictures:
    """Open a video, whose frames are decoded when they are needed.

    Finding a walker takes two passes, and decoding is most of the work. So a short clip is kept
    from the first pass, and a long one is first seen by its key frames.

    Args:
        path: The file.
        reading: What the user said about how to read it. A stated rate overrides the video's
            clock, which in slow motion is that of playback and not of filming.

    Returns:
        Upright RGB frames of at most `WORKING_PIXELS`. Going through them raises RecordingError
        if the file cannot be decoded or is past a limit.
    """
    whole: list[Frame] = []

    def frames() -> Iterator[Frame]:
        if whole:
            yield from whole
            return
        kept, size = [], 0
        for time, picture in _decode(path, reading):
            size += picture.nbytes
            if size <= KEPT_BYTES:
                kept.append((time, picture))
            else:
                kept.clear()
            yield time, picture
        whole[:] = kept

    return Pictures(
        frames,
        are_masks=reading.pictures == "masks",
        key_frames=partial(_decode, path, reading, keys=True),
        path=path,
        person=reading.person,
        sharp_frames=partial(_decode, path, reading, pixels=SHARP_PIXELS),
    )


def _decode(
    path: Path, reading: Reading, keys: bool = False, pixels: int = WORKING_PIXELS
) -> Iterator[Frame]:
    """Every frame, or with `keys` the key frames of a long video and none of a short one."""
    import av
    from av.video.reformatter import VideoReformatter

    with open_media(path) as media:
        stream = first_track(_video_tracks(media), "video")
        decoder = stream.codec_context
        decoder.thread_type = "AUTO"
        if pixels == SHARP_PIXELS and decoder.width * decoder.height <= SHARP_PIXELS:
            # A core is left to the pose estimator. With larger frames, decoding needs them all.
            decoder.thread_count = max(WORKERS - 1, 1)
        check_size(decoder.width, decoder.height)
        check_length(stream.frames)
        if keys and (media.duration or 0) / av.time_base < LONG_SECONDS:
            return
        decoder.skip_frame = "NONKEY" if keys else "DEFAULT"

        own_fps = _own_fps(stream, reading)
        slowed_by = (stated_fps(reading) or own_fps) / own_fps
        size, scaler = _scaled_size(stream, pixels), VideoReformatter()
        matrix, stamp, last_kept = None, -np.inf, -np.inf
        for index, frame in enumerate(_frames_of(media, stream)):
            check_length(index + 1)
            if keys and frame.time is None:
                return
            if matrix is None:
                matrix = _display_matrix(frame)
            own_stamp = index / own_fps if frame.time is None else frame.time
            # Some AVIs give frames in the right order with stamps in the wrong one.
            stamp = own_stamp if own_stamp > stamp else stamp + 1 / own_fps
            time = stamp / slowed_by
            if time - last_kept >= SHORTEST_INTERVAL:
                last_kept = time
                rgb = scaler.reformat(frame, *size, "rgb24", interpolation="AREA", threads=1)
                yield time, _as_displayed(rgb.to_ndarray(), matrix)


def _frames_of(media: Any, stream: Any) -> Iterator[Any]:
    """A track's frames. A file that is cut within a frame ends there, on any number of threads."""
    import av

    for packet in media.demux(stream):
        try:
            yield from packet.decode()
        except av.InvalidDataError:
            if not packet.is_corrupt:
                raise


class Extent(NamedTuple):
    """A video's width and height in square pixels, as stored, and the seconds that it states."""

    size: tuple[int, int]
    seconds: float | None


def extent_of(path: Path, reading: Reading) -> Extent:
    """What a video's header says of it, with the seconds at the frame rate that the user stated.

    Raises:
        RecordingError: If it cannot be opened.
    """
    with open_media(path) as media:
        stream = first_track(_video_tracks(media), "video")
        size = _scaled_size(stream, MAX_PIXELS)
        # FFmpeg shortens an AVI's duration to what is there, but keeps its header's frame count.
        ticks = stream.frames if media.format.name == "avi" else stream.duration
        seconds = float(ticks * stream.time_base) if ticks else None
        if seconds is None and media.duration and len(media.streams) == 1:
            seconds = media.duration / MICROSECONDS  # beside a sound track, it may be the sound's
        own_fps = _own_fps(stream, reading)
    return Extent(size, seconds and seconds * own_fps / (stated_fps(reading) or own_fps))


def _own_fps(stream: Any, reading: Reading) -> float:
    return float(stream.average_rate or stream.guessed_rate or reading.likely_fps)


def _scaled_size(stream: Any, pixels: int) -> tuple[int, int]:
    """The width and height in square pixels, of which there are at most `pixels`."""
    width = stream.codec_context.width * float(stream.sample_aspect_ratio or 1)
    height = stream.codec_context.height
    scale = min(1, (pixels / max(width * height, 1)) ** 0.5)
    return round(width * scale), round(height * scale)


def _display_matrix(frame: Any) -> Array:
    """(2, 2): a player shows the stored point (x, y) at `(x, y) @ matrix`."""
    tag = frame.side_data.get("DISPLAYMATRIX")
    if tag is None:
        return np.eye(2)
    return np.frombuffer(bytes(tag), np.int32).reshape(3, 3)[:2, :2].astype(float)


def _as_displayed(picture: Array, matrix: Array) -> Array:
    """Turned and mirrored into the nearest of the eight orientations."""
    if abs(matrix[0, 1]) > abs(matrix[0, 0]):
        picture, matrix = picture.swapaxes(0, 1), matrix[::-1]
    if matrix[0, 0] < 0:
        picture = picture[:, ::-1]
    if matrix[1, 1] < 0:
        picture = picture[::-1]
    return np.ascontiguousarray(picture)
