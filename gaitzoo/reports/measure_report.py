"""`measure --report`: one page for a walk, or for several walks and their changes."""

import base64
import hashlib
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from gaitzoo.core.files import write_text
from gaitzoo.gait.measures import MEASURES, Summary
from gaitzoo.measuring.measurement import Measurement
from gaitzoo.reports import gait_charts, stick_figure
from gaitzoo.reports import measure_wording as wording
from gaitzoo.reports.output_names import check_page_name
from gaitzoo.reports.page import render
from gaitzoo.reports.pose_drawing import still_of

SCRIPT = Path(__file__).with_name("templates") / "measure.js"
# Walks whose colours can be told apart. More share one, and light up under the pointer.
FEW = 6
MOST_DRAWN = 12  # walks with a figure and charts of their own, which take 200 kB each


@dataclass(frozen=True)
class Entry:
    """A recording on the page.

    Attributes:
        measured: What was found in it.
        number: Its place among the inputs, from 1.
        name: Its path, less the folders that all the measured walks share.
        style: The CSS classes of whatever stands for it.
        is_drawn: Whether it has a figure and charts of its own.
    """

    measured: Measurement
    number: int
    name: str
    style: str
    is_drawn: bool


class Change(NamedTuple):
    """A measure in a first walk and a later one, and the later less the first."""

    before: wording.Line
    after: wording.Line
    value: str
    left: str
    right: str


def write_measure_report(
    path: str | Path, measurements: Measurement | Iterable[Measurement]
) -> None:
    """Write one self-contained page of measures, angle curves, stance and swing, and a figure.

    For a video, the page holds a frame that shows who was measured.

    Args:
        path: A free name, or that of an earlier gait report.
        measurements: What `gaitzoo.measure` returned. Several are laid over each other, with
            their changes from the first.

    Raises:
        GaitzooError: If another kind of file has that name.
    """
    check_page_name(Path(path), "measure")
    entries = _entries([measurements] if isinstance(measurements, Measurement) else [*measurements])
    walks = [entry for entry in entries if entry.measured.analysis]
    is_simulated = any(entry.measured.simulated for entry in entries)
    script = SCRIPT.read_text(encoding="utf-8")
    page = render(
        "measure.html",
        title="Gait report",
        cautions=[wording.SIMULATED] if is_simulated else [],
        walks=walks,
        failures=[entry for entry in entries if not entry.measured.analysis],
        comparison=_comparison(walks) if len(walks) > 1 else None,
        band=gait_charts.healthy_band(),
        few=FEW,
        wording=wording,
        charts=gait_charts,
        clip=stick_figure.clip,
        still_of=still_of,
        script=script,
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    write_text(Path(path), page)


def _entries(measurements: Sequence[Measurement]) -> list[Entry]:
    folders = [Path(each.input).parent.parts for each in measurements if each.analysis]
    shared_folders = len(os.path.commonprefix(folders))
    has_colours = len(folders) <= FEW
    entries, walks = [], 0
    for number, measured in enumerate(measurements, 1):
        walks += measured.analysis is not None
        name = str(Path(*Path(measured.input).parts[shared_folders:]))
        style = f"walk-{number} " + (f"colour-{walks}" if has_colours else "crowd")
        entries.append(Entry(measured, number, name, style, is_drawn=walks <= MOST_DRAWN))
    return entries


def _comparison(walks: Sequence[Entry]) -> dict[str, Any]:
    """Every walk's curves in one set of charts, and each measure's change from the first walk."""
    summaries = [entry.measured.summaries for entry in walks]
    overlaid = [
        gait_charts.Overlaid(entry.measured.analysis, entry.style, f"{entry.number}. {entry.name}")
        for entry in walks
        if entry.measured.analysis
    ]
    first = summaries[0]
    main = [wording.in_best_unit(name, summaries) for name in wording.MAIN]
    return {
        "charts": gait_charts.over_each_other(overlaid),
        # Two walks get every measure; more get a line each, with the main ones.
        "sections": {
            heading: [_change(name, first[name], summaries[1][name]) for name in names]
            for heading, names in wording.known_sections(summaries).items()
        },
        "columns": [MEASURES[name] for name in main],
        "lines": [
            (entry, [_change(name, first[name], own[name]) for name in main])
            for entry, own in zip(walks, summaries, strict=True)
        ],
    }


def _change(name: str, before: Summary, after: Summary) -> Change:
    def difference(field: str) -> str:
        first, later = getattr(before, field), getattr(after, field)
        if first is None or later is None:
            return ""
        # Of the figures as they are shown, so that the reader's own subtraction agrees.
        shown = float(wording.figure(name, later)) - float(wording.figure(name, first))
        return wording.figure(name, shown, signed=bool(shown))

    lines = wording.line(name, before), wording.line(name, after)
    return Change(*lines, difference("value"), difference("left"), difference("right"))
