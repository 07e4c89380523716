"""What a user can say about how recordings are to be read."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from gaitzoo.recordings import DEFAULT_FPS
from gaitzoo.settings import Settings, validate


class Reading(Settings):
    format: Path | None = None  # a YAML description of a skeleton table
    fps: float | None = Field(None, gt=0, le=2000)  # of a video, or a recording with no clock
    likely_fps: float = Field(DEFAULT_FPS, gt=0, le=2000)  # the guess, if nothing states the rate
    aspect: float | None = Field(None, gt=0)  # width over height, if x and y run from 0 to 1
    person: str | None = None  # the id of who to follow, if several people walk
    background: Path | None = None  # a clip or picture of the empty scene
    detector: str | None = None  # a person detector on the model hub, for video
    layout: str | None = None  # of the joints in an array
    rate: int | None = Field(None, gt=0)  # of the sound in an array
    pictures: Literal["auto", "masks", "colour", "energy"] = "auto"


def reading_options(*layers: dict[str, Any]) -> Reading:
    """From keywords. Later layers win, and None is no choice."""
    given = {key: value for layer in layers for key, value in layer.items() if value is not None}
    return validate(Reading, given, "the reading options")
