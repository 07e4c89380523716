"""A `--format` file: how to read poses from a file that does not explain itself."""

from typing import Any, Literal, Self

from pydantic import Field, PositiveInt, field_validator, model_validator

from gaitzoo.core.errors import RecordingError, unknown
from gaitzoo.core.settings import Settings, read_yaml, validate
from gaitzoo.readers.options import Aspect, Reading
from gaitzoo.recordings.joints import LAYOUTS, joint_named
from gaitzoo.recordings.landmarks import LANDMARKS, meaning_of

Column = PositiveInt | str  # counted from 1, or its name in the header


class TableFormat(Settings):
    """The keys of a format file. docs/skeletons.md explains each."""

    # frames: a row is a frame. joints: a row is one joint's name and coordinates.
    rows: Literal["frames", "joints"] = "frames"
    # The joints in the order of the columns, if the header does not name them.
    layout: str | list[str] | None = None
    first_column: Column | None = None  # of the first joint's x
    columns_per_joint: PositiveInt | None = None  # if others follow each joint's coordinates
    dimensions: int | None = Field(None, ge=2, le=3)
    confidence: PositiveInt | None = None  # its place among each joint's columns
    frame: Column | None = None
    time: Column | None = None
    time_unit: Literal["s", "ms", "us", "ticks", "ns"] | None = None
    person: Column | None = None
    rename: dict[str, str] = {}  # the file's joint names to ours
    markers: dict[str, str | None] = {}  # a marker's label to its landmark, or None to ignore it
    fps: float | None = Field(None, gt=0)
    aspect: Aspect | None = None  # of the picture, if x and y run from 0 to 1

    @field_validator("markers", mode="before")
    @classmethod
    def _labels_as_text(cls, markers: Any) -> Any:
        """YAML reads a label such as 12 as a number."""
        if not isinstance(markers, dict):
            return markers
        return {str(label): landmark for label, landmark in markers.items()}

    @model_validator(mode="after")
    def _known_names(self) -> Self:
        if isinstance(self.layout, str) and self.layout.lower() not in LAYOUTS:
            raise ValueError(unknown("layout", self.layout, LAYOUTS))
        if self.confidence and self.confidence > (self.columns_per_joint or 0):
            raise ValueError("confidence is a place among columns_per_joint, so give that too")
        for name in self.rename.values():
            if not joint_named(name):
                raise ValueError(unknown("joint", name, LAYOUTS["kinect-v2"]))
        for landmark in self.markers.values():
            if landmark is not None and not meaning_of(landmark):
                raise ValueError(unknown("landmark", landmark, LANDMARKS))
        return self

    def joint(self, text: str) -> str | None:
        """Our name for a joint that the file calls `text`, or None if it is none."""
        renamed = {theirs.lower(): ours for theirs, ours in self.rename.items()}
        return joint_named(renamed.get(text.lower(), text))

    @property
    def joints(self) -> list[str]:
        """The layout's joints. One that we have no name for is an empty string."""
        if isinstance(self.layout, str):
            return list(LAYOUTS[self.layout.lower()])
        return [self.joint(name) or "" for name in self.layout or ()]


def load_format(reading: Reading) -> TableFormat:
    """The format file, if there is one. A rate, aspect or layout in the options replaces its own.

    Raises:
        GaitzooError: If the file or the layout is not valid.
    """
    if not (reading.format or reading.fps or reading.aspect or reading.layout):
        return TableFormat()
    keys = read_yaml(reading.format) if reading.format else {}
    options = reading.model_dump(include={"fps", "aspect", "layout"}, exclude_none=True)
    return validate(TableFormat, keys | options, str(reading.format or "the reading options"))


def column_index(column: Column, header: list[str]) -> int:
    """The place, from 0, of a column that a format file gives by number or by name."""
    if isinstance(column, int):
        return column - 1
    names = [cell.lower() for cell in header]
    if column.lower() not in names:
        raise RecordingError(f"the format names a column '{column}' that the header lacks")
    return names.index(column.lower())
