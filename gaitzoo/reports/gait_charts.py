"""The geometry of the gait report's charts. `templates/measure_parts.html` draws them as SVG."""

import json
import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gaitzoo.gait.analysis import Analysis
from gaitzoo.gait.measures import straight_if_any
from gaitzoo.gait.stride_table import PHASES
from gaitzoo.recordings import Array
from gaitzoo.recordings.joints import SIDES

HEALTHY_BAND = Path(__file__).with_name("healthy_band.json")  # by benchmarks/healthy_band.py
JOINTS = {"hip": "Hip flexion", "knee": "Knee flexion", "ankle": "Ankle dorsiflexion"}
PLOT_WIDTH, PLOT_HEIGHT = 300, 200  # in the SVG's own units
MOST_THIN_CURVES = 10  # of a side's single strides: more would hide the band
MOST_TICKS = 8


class Curve(NamedTuple):
    """A line through a chart: its SVG points, its CSS classes, and what hovering on it says."""

    points: str
    style: str
    title: str = ""


class AngleChart(NamedTuple):
    """One joint's angle over the gait cycle.

    Attributes:
        title: What is shown.
        ticks: Degrees, each with its height in the plot.
        bands: The outlines of the healthy mean plus and minus two standard deviations, then one.
        curves: Drawn in this order. There are none if the angle is unknown.
        offs: Where in the plot a foot comes off, with each mark's CSS classes.
    """

    title: str
    ticks: list[tuple[int, float]]
    bands: list[str]
    curves: list[Curve]
    offs: list[tuple[float, str]]


@cache
def healthy_band() -> dict[str, Any]:
    """Healthy walkers' means and standard deviations of angles and phases, and who they are."""
    return json.loads(HEALTHY_BAND.read_text(encoding="utf-8"))


def straight_curves(analysis: Analysis, joint: str, side: str) -> Array:
    """(strides, 101): one side's known curves. Those in a turn count only if it has no others."""
    curves, strides = analysis.curves[joint], analysis.strides
    known = (strides["side"] == side) & np.isfinite(curves).all(1)
    return curves[straight_if_any(known, strides["turning"])]


def left_against_right(analysis: Analysis) -> list[AngleChart]:
    """A chart for each joint, with each side's median curve over some of its single strides."""
    charts = []
    for joint, title in JOINTS.items():
        strides = {side: straight_curves(analysis, joint, side) for side in SIDES}
        strides = {side: curves for side, curves in strides.items() if len(curves)}
        medians = {side: np.median(curves, axis=0) for side, curves in strides.items()}
        scale = _Scale(joint, [*medians.values()])
        thin = [
            Curve(scale.points(curve), f"{side} thin")
            for side, curves in strides.items()
            for curve in curves[:: math.ceil(len(curves) / MOST_THIN_CURVES)]
        ]
        bold = [Curve(scale.points(curve), side, side.title()) for side, curve in medians.items()]
        offs = [mark for side in medians for mark in _off(analysis, side, side)]
        charts.append(AngleChart(title, scale.ticks, scale.bands, thin + bold, offs))
    return charts


class Overlaid(NamedTuple):
    """One of several walks in a chart, with its CSS classes and its name."""

    analysis: Analysis
    style: str
    name: str


def over_each_other(walks: Sequence[Overlaid]) -> list[AngleChart]:
    """The left side's three charts and then the right's, with each walk's median curve."""
    charts: dict[str, list[AngleChart]] = {side: [] for side in SIDES}
    for joint, title in JOINTS.items():
        medians: dict[str, list[tuple[Overlaid, Array]]] = {side: [] for side in SIDES}
        for walk in walks:
            for side in SIDES:
                curves = straight_curves(walk.analysis, joint, side)
                if len(curves):
                    medians[side].append((walk, np.median(curves, axis=0)))
        scale = _Scale(joint, [curve for side in SIDES for _, curve in medians[side]])
        for side, own in medians.items():
            lines = [Curve(scale.points(curve), walk.style, walk.name) for walk, curve in own]
            offs = [mark for walk, _ in own for mark in _off(walk.analysis, side, walk.style)]
            heading = f"{side.title()} {title.lower()}"
            charts[side].append(AngleChart(heading, scale.ticks, scale.bands, lines, offs))
    return [chart for side in SIDES for chart in charts[side]]


class Phases(NamedTuple):
    """One leg's median cycle, in percent. `double` is None where only the stance is known."""

    side: str
    stance: float
    double: float | None


def phases(analysis: Analysis) -> list[Phases]:
    """The stance and the double support of each leg that has them."""
    stance, double = analysis.summaries["stance"], analysis.summaries["double_support"]
    legs = [Phases(side, getattr(stance, side), getattr(double, side)) for side in SIDES]
    return [leg for leg in legs if leg.stance is not None]


def round_numbers(low: float, high: float, steps: Sequence[int]) -> range:
    """Ticks that reach from `low` to `high` or past them, at the first of the steps that fits."""
    step = next((each for each in steps if (high - low) / each < MOST_TICKS), steps[-1])
    return range(math.floor(low / step) * step, math.ceil(high / step) * step + 1, step)


def _off(analysis: Analysis, side: str, style: str) -> list[tuple[float, str]]:
    stance = getattr(analysis.summaries["stance"], side)
    return [] if stance is None else [(round(PLOT_WIDTH * stance / 100, 1), style)]


class _Scale:
    """From degrees to heights in a plot that holds a joint's healthy band and some curves."""

    def __init__(self, joint: str, curves: Sequence[Array]) -> None:
        mean, deviation = (np.array(healthy_band()[joint][key]) for key in ("mean", "sd"))
        shown = np.concatenate([mean - 2 * deviation, mean + 2 * deviation, *curves])
        degrees = round_numbers(shown.min(), shown.max(), steps=(10, 20, 50))
        self.lowest, self.highest = degrees[0], degrees[-1]
        self.ticks = [(each, round(self._height(each), 1)) for each in degrees]
        self.bands = [self._outline(mean, times * deviation) for times in (2, 1)]

    def points(self, curve: Array) -> str:
        """A curve over the cycle, as SVG points."""
        return " ".join(self._points(curve))

    def _outline(self, middle: Array, reach: Array) -> str:
        return " ".join(self._points(middle + reach) + self._points(middle - reach)[::-1])

    def _points(self, curve: Array) -> list[str]:
        pairs = zip((PLOT_WIDTH * PHASES).tolist(), self._height(curve).tolist(), strict=True)
        return [f"{x:.0f},{y:.1f}" for x, y in pairs]

    def _height(self, degrees: Any) -> Any:
        return PLOT_HEIGHT * (self.highest - degrees) / (self.highest - self.lowest)
