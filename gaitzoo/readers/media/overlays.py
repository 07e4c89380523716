"""Knowing the videos that gaitzoo wrote, with a skeleton drawn in."""

from pathlib import Path

from gaitzoo.core.errors import RecordingError
from gaitzoo.readers.media.video import open_media

OVERLAY_SUFFIXES = (".mp4", ".mov", ".m4v")
OVERLAY_TAG, OVERLAY_MARK = "comment", "gaitzoo poses overlay"


def is_overlay(path: Path) -> bool:
    """Whether a file bears the mark of an overlay."""
    if path.suffix.lower() not in OVERLAY_SUFFIXES:
        return False
    try:
        with open_media(path) as media:
            return bool(media.metadata.get(OVERLAY_TAG) == OVERLAY_MARK)
    except RecordingError, OSError:
        return False
