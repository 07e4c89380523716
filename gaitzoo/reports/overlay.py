"""`poses --overlay`: a video with the skeleton and its gait events drawn in."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from gaitzoo.core.console import progress
from gaitzoo.core.errors import GaitzooError
from gaitzoo.core.files import atomic, check_replaceable
from gaitzoo.gait.events import Event
from gaitzoo.readers.media.overlays import OVERLAY_MARK, OVERLAY_SUFFIXES, OVERLAY_TAG, is_overlay
from gaitzoo.recordings import DEFAULT_FPS, Frame, Skeleton
from gaitzoo.reports.pose_drawing import draw_event, draw_pose, pictures_behind
from gaitzoo.vision.poses import frames_for_poses

EVENT_SECONDS = 0.2  # for which an event stays marked: long enough to see, and shorter than a swing
TICK = Fraction(1, 90_000)  # of the video's clock. Every usual frame rate divides it.
ENCODING = {"preset": "veryfast", "crf": "21"}
RATE_DENOMINATOR = 1001  # as in 30000/1001


def check_overlay_name(path: Path) -> None:
    """Refuse a name that is not a video's, or that any file but an earlier overlay has."""
    check_replaceable(path, is_overlay, "pose overlay")
    if path.suffix.lower() not in OVERLAY_SUFFIXES:
        raise GaitzooError(f"{path} names no MP4 video: end it in .mp4.")


def write_overlay(path: Path, skeleton: Skeleton, events: Sequence[Event]) -> None:
    """Write H.264 video, a frame at a time. It has no sound.

    Args:
        path: A name that `check_overlay_name` has passed.
        skeleton: The poses, with the footage that they were found in.
        events: In time order.
    """
    import av

    rate = 1 / np.median(np.diff(skeleton.times)) if len(skeleton.times) > 1 else DEFAULT_FPS
    with (
        atomic(path) as scratch,
        # With its index first, a browser can play it before it has all of it.
        av.open(str(scratch.absolute()), "w", "mp4", options={"movflags": "+faststart"}) as media,
    ):
        media.metadata[OVERLAY_TAG] = OVERLAY_MARK
        stream: Any = media.add_stream(
            "libx264", Fraction(rate).limit_denominator(RATE_DENOMINATOR), ENCODING
        )
        encoder = stream.codec_context
        encoder.pix_fmt, encoder.time_base = "yuv420p", TICK
        for time, picture in _drawn_frames(skeleton, events):
            if not encoder.is_open:
                encoder.height, encoder.width = picture.shape[:2]
            frame = av.VideoFrame.from_ndarray(picture, "rgb24")
            frame.pts, frame.time_base = round(time / TICK), TICK
            media.mux(stream.encode(frame))
        media.mux(stream.encode())


def _drawn_frames(skeleton: Skeleton, events: Sequence[Event]) -> Iterator[Frame]:
    event_times = [event.time for event in events]
    frames = frames_for_poses(pictures_behind(skeleton))
    for index, (time, picture) in enumerate(progress(frames, "Overlay", len(skeleton.times))):
        drawn = picture.copy()
        draw_pose(drawn, skeleton, index)
        first = bisect_left(event_times, time - EVENT_SECONDS)
        for event in events[first : bisect_right(event_times, time)]:
            draw_event(drawn, skeleton, index, event)
        # Players take only an even width and height.
        height, width = drawn.shape[:2]
        yield time, np.pad(drawn, [(0, height % 2), (0, width % 2), (0, 0)], "edge")
