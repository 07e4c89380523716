"""What a user can say about how recordings are to be read."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from gaitzoo.core.settings import Settings, validate
from gaitzoo.recordings import DEFAULT_FPS, Pictures, Recording

HIGHEST_FPS = 2000  # of motion capture and high-speed cameras; a higher rate is a slip


def _as_ratio(value: Any) -> Any:
    """`16:9`, `16/9` or `1920x1080` as a number. Anything else is left as it is."""
    sides = re.fullmatch(r"(\d+\.?\d*) *[:/xX] *(\d+\.?\d*)", str(value).strip())
    return float(sides[1]) / float(sides[2]) if sides and float(sides[2]) else value


# A picture's width over its height. No camera's is outside these bounds, so 169 is a slip.
Aspect = Annotated[float, BeforeValidator(_as_ratio), Field(ge=0.1, le=10)]


class Reading(Settings):
    """Options for reading. Each applies only to the kinds of recording that it fits."""

    format: Path | None = None  # a YAML description of a file of poses
    fps: float | None = Field(None, gt=0, le=HIGHEST_FPS)  # of a video, or poses with no clock
    likely_fps: float = Field(DEFAULT_FPS, gt=0, le=HIGHEST_FPS)  # the guess, if none is stated
    aspect: Aspect | None = None  # of the picture, if x and y run from 0 to 1
    person: str | None = None  # the id of who to follow, if several people walk
    background: Path | None = None  # a clip or picture of the empty scene
    detector: str | None = None  # a person detector on the model hub, for video
    silhouettes: Literal["auto", "background", "pose"] = "auto"  # their source, in a video
    pose_estimator: str | None = None  # the plugin that finds the joints in a video
    # Its networks: a .task file, the makers' wheel or a folder. No run stores where they were.
    pose_model: Path | None = Field(None, exclude=True)
    layout: str | None = None  # of the joints, where a file or an array does not name them
    rate: int | None = Field(None, gt=0)  # of the sound in an array
    pictures: Literal["auto", "masks", "colour", "energy"] = "auto"


def with_silhouette_source(recording: Recording, reading: Reading) -> Recording:
    """The recording, which if it is pictures is told where its silhouettes are to come from."""
    if isinstance(recording, Pictures):
        recording.silhouettes = reading.silhouettes
        recording.pose_estimator, recording.pose_model = reading.pose_estimator, reading.pose_model
    return recording


def reading_options(*layers: dict[str, Any]) -> Reading:
    """Reading options from dictionaries of keywords. Later ones win, and None is no choice.

    Raises:
        GaitzooError: If a keyword is unknown, or its value is not valid.
    """
    given = {key: value for layer in layers for key, value in layer.items() if value is not None}
    return validate(Reading, given, "the reading options")
