"""Results as tables on standard output."""

from collections.abc import Iterable
from typing import Any

from rich.console import Console
from rich.table import Table

from gaitzoo.core.console import console
from gaitzoo.reports import wording

MOST_MEASURES_SHOWN = 5  # the report has them all

out = Console(markup=False, highlight=False, emoji=False)


def say(text: str, style: str = "") -> None:
    """Print text as it is, in a rich style such as `bold`."""
    out.print(text, style=style, soft_wrap=True)


def show_table(title: str, lines: Iterable[tuple[Any, ...]]) -> None:
    """Print lines of cells in columns under a title, or nothing if there are no lines."""
    table = Table(show_header=False, box=None, padding=(0, 0, 0, 2))
    for line in lines:
        table.add_row(*map(str, line))
    for column in table.columns:
        column.overflow = "fold"
    if table.rows:
        say(title, "bold")
        out.print(table)


def show_prediction(prediction: Any) -> None:
    """Print an answer, with the notes on its recording on standard error."""
    say(f"{prediction.input}: {prediction}")
    fusion = prediction.fusion
    if fusion:
        weights = ", ".join(f"{name} {weight:.0%}" for name, weight in fusion["weights"].items())
        say(f"  weights: {weights}; conflict {fusion['conflict']:.2f}")
    show_notes(prediction.notes)


def show_notes(notes: dict[str, int]) -> None:
    """Print what was repaired, left out or assumed, on standard error."""
    for note, times in notes.items():
        console.print(f"  {note}: {times}" if times > 1 else f"  {note}", style="dim")


def show_results(metrics: dict[str, Any]) -> None:
    """Print a run's scores and cautions, given its `metrics.json`."""
    show_table(wording.title(metrics), wording.headline(metrics))
    show_table("By person", wording.by_person(metrics))
    show_table("By class", wording.outcomes(metrics))
    show_table("By lab", wording.by_lab(metrics))
    views = metrics["per_view"]
    if len(views) > 1:
        lines = [(view, wording.in_brief(each)) for view, each in views.items()]
        show_table("By view", lines)
    show_table("What drove the answers", wording.influences(metrics)[: 1 + MOST_MEASURES_SHOWN])
    show_table("Chosen inside each training side", wording.chosen(metrics))
    for caution in wording.cautions(metrics):
        say(caution, "yellow")


def show_comparison(results: dict[str, Any]) -> None:
    """Print each line of a comparison under its name, given its `comparison.json`."""
    from gaitzoo.reports.comparison_tables import caption, in_words

    (_, *titles), *lines = in_words(results)
    for name, *cells in lines:
        show_table(name, [pair for pair in zip(titles, cells, strict=True) if pair[1]])
    say(caption(results))
    for caution in results["cautions"]:
        say(caution, "yellow")
