"""Measures as people read them, in the terminal and on pages alike."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from gaitzoo.gait.analysis import Analysis
from gaitzoo.gait.measures import IN_LEGS, LENGTHS, MEASURES, Summary
from gaitzoo.measuring.measurement import Measurement

Summaries = Mapping[str, Summary]

# What a clinician looks at first.
MAIN = ("speed", "cadence", "stride_length", "stance", "double_support", "step_time_asymmetry")
_EACH_LENGTH_ONCE = tuple(name for name in MEASURES if not name.endswith(IN_LEGS))
# The heading over the measures of each unit, and the decimals that they deserve.
_HEADINGS = {
    **dict.fromkeys(["steps/min", "s", "% of cycle"], "Timing"),
    **dict.fromkeys(["m/s", "m"], "Distance"),
    "degrees": "Angles",
    "%": "Symmetry and variability",
}
_DECIMALS = {"steps/min": 1, "% of cycle": 1, "degrees": 1, "%": 1}
_USUAL_DECIMALS = 2  # of seconds and lengths

HEIGHT_HINT = "Lengths are in leg lengths. For metres, measure with --height."
SIMULATED = "A walk that is marked as simulated is no real person's: gaitzoo made it."


class Line(NamedTuple):
    """A measure's cells in a table. What is unknown is empty."""

    title: str
    value: str
    left: str
    right: str
    spread: str
    unit: str


def line(name: str, summary: Summary) -> Line:
    """One measure, in words and rounded figures."""
    numbers = (summary.value, summary.left, summary.right, summary.spread)
    value, left, right, spread = (figure(name, number) for number in numbers)
    return Line(MEASURES[name].title, value, left, right, spread, MEASURES[name].unit)


def figure(name: str, number: float | None, signed: bool = False) -> str:
    """A number to the decimals that its measure deserves, or nothing for None."""
    if number is None:
        return ""
    decimals = _DECIMALS.get(MEASURES[name].unit, _USUAL_DECIMALS)
    return f"{number:{'+' if signed else ''}z.{decimals}f}"


def in_best_unit(name: str, walks: Sequence[Summaries]) -> str:
    """A measure's name; or, for a length that not all of these walks have in metres, its twin."""
    lacks_metres = name in LENGTHS and any(
        walk[name].value is None and walk[name + IN_LEGS].value is not None for walk in walks
    )
    return name + IN_LEGS if lacks_metres else name


def known_sections(walks: Sequence[Summaries]) -> dict[str, list[str]]:
    """Under each heading, the measures that any of these walks has, with each length once."""
    sections = defaultdict(list)
    for name in _EACH_LENGTH_ONCE:
        shown = in_best_unit(name, walks)
        if any(walk[shown].value is not None for walk in walks):
            sections[_HEADINGS.get(MEASURES[name].unit, "Other")].append(shown)
    return dict(sections)


def main_lines(summaries: Summaries) -> list[Line]:
    """Those of the main measures that a walk has."""
    names = [in_best_unit(name, [summaries]) for name in MAIN]
    return [line(name, summaries[name]) for name in names if summaries[name].value is not None]


def by_reason(summaries: Summaries, names: Iterable[str]) -> dict[str, list[str]]:
    """Those of the named measures that are unknown, under each reason."""
    grouped = defaultdict(list)
    for name in names:
        if summaries[name].value is None:
            grouped[str(summaries[name].reason)].append(name)
    return dict(grouped)


def not_measured(summaries: Summaries, among: Sequence[str] = _EACH_LENGTH_ONCE) -> list[str]:
    """A sentence for each reason why measures are unknown, and one if lengths lack a scale."""
    unknown = [name for name in among if summaries[name].value is None]
    # A length that is unknown in leg lengths too has a deeper reason than the want of a scale.
    in_any_unit = [name + IN_LEGS if name in LENGTHS else name for name in unknown]
    sentences = []
    for reason, names in by_reason(summaries, in_any_unit).items():
        *others, last = (MEASURES[name].title.lower() for name in names)
        titles = f"{', '.join(others)} or {last}" if others else last
        sentences.append(f"No {titles}: {reason.removesuffix('.')}.")
    if any(summaries[name].value is not None for name in in_any_unit):
        sentences.append(HEIGHT_HINT)
    return sentences


def whole_strides(analysis: Analysis) -> int:
    """How many strides have both their strikes in the recording."""
    return int(np.isfinite(analysis.strides["start"]).sum())


def extent(analysis: Analysis) -> str:
    """How much walking was found, such as "7 strides (2 in turns)"."""
    whole = whole_strides(analysis)
    if not whole:
        return f"{counted(len(analysis.strides['end']), 'step')} and no whole stride"
    strides = analysis.strides
    turning = int(strides["turning"][np.isfinite(strides["start"])].sum())
    return counted(whole, "stride") + (f" ({turning} in turns)" if turning else "")


def outcome(measured: Measurement) -> str:
    """What became of a recording, in a few words."""
    if measured.analysis:
        said = extent(measured.analysis)
    else:
        said = f"error: {measured.error}" if measured.error else f"declined, {measured.reason}"
    if measured.person:
        said += f" (person {measured.person})"
    return f"{said} (simulated)" if measured.simulated else said


def counted(number: int, thing: str) -> str:
    """Such as "1 stride" or "7 strides"."""
    return f"{number} {thing}" if number == 1 else f"{number} {thing}s"
