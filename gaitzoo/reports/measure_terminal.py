"""`measure`'s results on standard output."""

from rich.table import Table
from rich.text import Text

from gaitzoo.measuring.measurement import Measurement
from gaitzoo.reports import measure_wording as wording
from gaitzoo.reports.terminal import out, say, show_notes


def show_measurement(measured: Measurement) -> None:
    """Print a table of every measure, what could not be measured, and the recording's notes."""
    say(f"{measured.input}: {wording.outcome(measured)}", "bold")
    if measured.analysis:
        out.print(_table(measured.summaries))
        for sentence in wording.not_measured(measured.summaries):
            say(f"  {sentence}")
    show_notes(measured.notes)


def show_in_brief(measured: Measurement) -> None:
    """Print one line with the main measures."""
    lines = wording.main_lines(measured.summaries)
    figures = ", ".join(f"{each.title.lower()} {each.value} {each.unit}" for each in lines)
    said = f"{measured.input}: {wording.outcome(measured)}"
    say(f"{said}; {figures}" if figures else said)
    show_notes(measured.notes)


def _table(summaries: wording.Summaries) -> Table:
    table = Table(box=None, padding=(0, 0, 0, 2), header_style="bold")
    table.add_column("", overflow="fold")
    for heading in ("Both", "Left", "Right", "IQR"):
        table.add_column(heading, justify="right", no_wrap=True)
    table.add_column("", overflow="fold", style="dim")
    for heading, names in wording.known_sections([summaries]).items():
        table.add_row(Text(heading, style="bold"))
        for name in names:
            title, *cells = wording.line(name, summaries[name])
            table.add_row(f"  {title}", *cells)
    return table
