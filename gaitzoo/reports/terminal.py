"""Results as tables on standard output."""

from collections.abc import Iterable
from typing import Any

from rich.console import Console
from rich.table import Table

from gaitzoo.core.console import console
from gaitzoo.reports import wording

out = Console(markup=False, highlight=False, emoji=False)


def say(text: str, style: str = "") -> None:
    out.print(text, style=style, soft_wrap=True)


def show_table(title: str, lines: Iterable[tuple[Any, ...]]) -> None:
    table = Table(show_header=False, box=None, padding=(0, 0, 0, 2))
    for line in lines:
        table.add_row(*map(str, line))
    for column in table.columns:
        column.overflow = "fold"
    if table.rows:
        say(title, "bold")
        out.print(table)


def show_prediction(prediction: Any) -> None:
    say(f"{prediction.input}: {prediction}")
    if fusion := prediction.fusion:
        weights = ", ".join(f"{name} {weight:.0%}" for name, weight in fusion["weights"].items())
        say(f"  weights: {weights}; conflict {fusion['conflict']:.2f}")
    for note, times in prediction.notes.items():
        console.print(f"  {note}" + f": {times}" * (times > 1), style="dim")


def show_results(metrics: dict[str, Any]) -> None:
    show_table(wording.title(metrics), wording.headline(metrics))
    show_table("By class", wording.outcomes(metrics))
    if len(views := metrics["per_view"]) > 1:
        show_table("By view", ((view, wording.percent(v["accuracy"])) for view, v in views.items()))
    for caution in wording.cautions(metrics):
        say(caution, "yellow")
