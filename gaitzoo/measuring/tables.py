"""An analysis as tables of columns, from which JSON and DataFrames are both made.

NaN is unknown. Where the frame rate was only guessed, so is every time: frame numbers, counted
from 0 and falling between frames, stand beside them.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from gaitzoo.gait.analysis import Analysis
from gaitzoo.gait.measures import MEASURES, STRIDE_MEASURES, Summary
from gaitzoo.gait.stride_table import CURVES, PHASES
from gaitzoo.recordings import Array

Columns = dict[str, Array]

DECIMALS = 4  # a tenth of a millisecond or a millimetre, which is finer than any recording
# The tables of a recording in which nothing was measured.
NO_EVENTS = {"side": np.empty(0, str), "event": np.empty(0, str), "time": np.empty(0)}
_STRIDE_NAMES = {"stride": np.empty(0, int), "side": np.empty(0, str), "turning": np.empty(0, bool)}
NO_STRIDES = _STRIDE_NAMES | dict.fromkeys(["start", "end", *STRIDE_MEASURES], np.empty(0))
NO_ANGLES = _STRIDE_NAMES | {"percent": np.empty(0, int)} | dict.fromkeys(CURVES, np.empty(0))


def event_table(analysis: Analysis | None) -> Columns:
    """A row for each strike and off."""
    if analysis is None:
        return NO_EVENTS
    events = analysis.events
    return {
        "side": np.array([each.side for each in events]),
        "event": np.array([each.event for each in events]),
        **_moments(analysis, np.array([each.time for each in events]), "time", "frame"),
    }


def stride_table(analysis: Analysis | None) -> Columns:
    """A row for each stride, numbered from 1. A walk's first step has no `start`."""
    if analysis is None:
        return NO_STRIDES
    strides = analysis.strides
    return {
        **_stride_names(analysis),
        **_moments(analysis, strides["start"], "start", "start_frame"),
        **_moments(analysis, strides["end"], "end", "end_frame"),
        **{name: strides[name] for name in STRIDE_MEASURES},
    }


def angle_table(analysis: Analysis | None) -> Columns:
    """A row for each percent of each whole stride, with its angles in degrees."""
    if analysis is None:
        return NO_ANGLES
    is_whole = ~np.isnan(analysis.strides["start"])
    names = _stride_names(analysis)
    return {
        **{name: column[is_whole].repeat(len(PHASES)) for name, column in names.items()},
        "percent": np.tile(np.rint(100 * PHASES).astype(int), is_whole.sum()),
        **{name: analysis.curves[name][is_whole].ravel() for name in CURVES},
    }


def measure_table(summaries: Mapping[str, Summary]) -> Columns:
    """A row for each measure of the whole walk."""

    def column(field: str, kind: type) -> Array:
        return np.array([getattr(summaries[name], field) for name in MEASURES], kind)

    return {
        "measure": np.array(list(MEASURES)),
        "value": column("value", float),
        "unit": np.array([each.unit for each in MEASURES.values()]),
        **{field: column(field, float) for field in ("left", "right", "spread")},
        "strides": column("strides", int),
        "reason": column("reason", object),
    }


def as_records(table: Columns) -> list[dict[str, Any]]:
    """A table's rows, as JSON can hold them."""
    columns = [map(plain, column.tolist()) for column in table.values()]
    return [dict(zip(table, row, strict=True)) for row in zip(*columns, strict=True)]


def plain(value: Any) -> Any:
    """A value for JSON or CSV: a number is rounded, and NaN is None."""
    if not isinstance(value, float | np.floating):
        return value
    return round(float(value), DECIMALS) if np.isfinite(value) else None


def _stride_names(analysis: Analysis) -> Columns:
    sides, turning = analysis.strides["side"], analysis.strides["turning"]
    return {"stride": np.arange(1, len(sides) + 1), "side": sides, "turning": turning}


def _moments(analysis: Analysis, times: Array, in_seconds: str, in_frames: str) -> Columns:
    if not analysis.guessed_fps:
        return {in_seconds: times}
    return {in_seconds: np.full(len(times), np.nan), in_frames: times * analysis.guessed_fps}
