"""What `gaitzoo.measure` returns."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from gaitzoo.core.errors import RecordingError
from gaitzoo.gait.analysis import Analysis
from gaitzoo.gait.measures import MEASURES, STRIDE_MEASURES, Summary
from gaitzoo.measuring import tables
from gaitzoo.recordings import Skeleton

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, eq=False)
class Measurement:
    """One recording's events, strides, measures and angles, or why it has none.

    Attributes:
        input: The path, as it was given.
        analysis: What was found, as NumPy arrays. None if there is a `reason` or an `error`.
        reason: Why a readable recording holds no walk to measure.
        error: Why it could not be read.
        notes: What was repaired, left out or assumed, and how many times.
        person: The id of who was measured, if the recording holds several people.
        simulated: Whether gaitzoo's simulator made the recording.
        poses: The walker's joints, if they were found in a video.
    """

    input: str
    analysis: Analysis | None = field(default=None, repr=False)
    reason: str | None = None
    error: str | None = None
    notes: dict[str, int] = field(default_factory=dict)
    person: str | None = None
    simulated: bool = False
    poses: Skeleton | None = field(default=None, repr=False)

    @property
    def summaries(self) -> dict[str, Summary]:
        """Each measure of the whole walk by its name, as plain numbers."""
        if self.analysis:
            return self.analysis.summaries
        return dict.fromkeys(MEASURES, Summary(reason=self.reason or self.error))

    @cached_property
    def events(self) -> DataFrame:
        """A row for each strike and off: `side`, `event` and `time` in seconds."""
        return _data_frame(tables.event_table(self.analysis))

    @cached_property
    def strides(self) -> DataFrame:
        """A row for each stride: `stride`, `side`, `turning`, `start`, `end` and its measures."""
        return _data_frame(tables.stride_table(self.analysis))

    @cached_property
    def measures(self) -> DataFrame:
        """A row for each measure, indexed by its name.

        The columns are `value`, `unit`, `left`, `right`, `spread`, `strides` and `reason`.
        """
        return _data_frame(tables.measure_table(self.summaries)).set_index("measure")

    @cached_property
    def angles(self) -> DataFrame:
        """A row for each `percent` of each whole `stride`, with its angles in degrees."""
        return _data_frame(tables.angle_table(self.analysis))

    def as_dict(self) -> dict[str, Any]:
        """What `measure --json` prints: no NaN, and no optional field that is empty."""
        always = {
            "input": self.input,
            "events": tables.as_records(tables.event_table(self.analysis)),
            "measures": self._field("value", MEASURES),
        }
        optional: dict[str, Any] = {
            "reason": self.reason,
            "error": self.error,
            "notes": self.notes,
            "person": self.person,
            "simulated": self.simulated,
        }
        if self.analysis:
            optional |= {
                "unknown": {
                    name: each.reason for name, each in self.summaries.items() if each.reason
                },
                **{key: self._field(key, STRIDE_MEASURES) for key in ("left", "right", "spread")},
                "strides": tables.as_records(tables.stride_table(self.analysis)),
            }
        return always | {name: value for name, value in optional.items() if value}

    def or_raise(self) -> Self:
        """This measurement, unless its input could not be read.

        Raises:
            RecordingError: With the `error`.
        """
        if self.error:
            raise RecordingError(f"{self.input}: {self.error}")
        return self

    def _field(self, field: str, names: dict[str, Any]) -> dict[str, float | None]:
        summaries = self.summaries
        return {name: tables.plain(getattr(summaries[name], field)) for name in names}


class Measurements(tuple[Measurement, ...]):
    """Several recordings' measurements, in order. Each table joins theirs, under an `input`."""

    @cached_property
    def events(self) -> DataFrame:
        """Every recording's strikes and offs."""
        return self._joined("events").reset_index(drop=True)

    @cached_property
    def strides(self) -> DataFrame:
        """Every recording's strides."""
        return self._joined("strides").reset_index(drop=True)

    @cached_property
    def measures(self) -> DataFrame:
        """Every recording's measures, indexed by their names. One that has none says why."""
        return self._joined("measures")

    @cached_property
    def angles(self) -> DataFrame:
        """Every recording's angle curves."""
        return self._joined("angles").reset_index(drop=True)

    def _joined(self, table: str) -> DataFrame:
        import pandas as pd

        parts = [getattr(each, table).assign(input=each.input) for each in self]
        no_rows = getattr(Measurement(""), table).assign(input="").iloc[:0]
        joined = pd.concat([part for part in parts if len(part)] or [no_rows])
        return joined[["input", *joined.columns.drop("input")]]


def _data_frame(columns: tables.Columns) -> DataFrame:
    import pandas as pd  # it takes longer to import than a walk does to measure

    return pd.DataFrame(columns)
