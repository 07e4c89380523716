"""What a user can say about how recordings are to be read."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from gaitzoo.settings import Settings, validate


class Reading(Settings):
    format: Path | None = None  # a YAML description of a skeleton table
    fps: float | None = Field(None, gt=0, le=2000)  # for recordings that carry no clock
    background: Path | None = None  # a clip or picture of the empty scene
    detector: str | None = None  # a person detector on the model hub, for video
    layout: str | None = None  # of the joints in an array
    rate: int | None = Field(None, gt=0)  # of the sound in an array
    pictures: Literal["auto", "masks", "colour", "energy"] = "auto"


def reading_options(*layers: dict[str, Any]) -> Reading:
    """From keywords. Later layers win, and None is no choice."""
    given = {key: value for layer in layers for key, value in layer.items() if value is not None}
    return validate(Reading, given, "the reading options")
