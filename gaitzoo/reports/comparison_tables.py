"""A comparison's one table: as Markdown, CSV and LaTeX, and as a page."""

import re
from typing import Any

from gaitzoo.core.files import csv_text
from gaitzoo.reports import wording
from gaitzoo.reports.figures import INK, embedded, figure, literal
from gaitzoo.reports.page import render

Results = dict[str, Any]  # the contents of comparison.json

# The scores that the table shows, if they are defined, in its order.
COLUMNS = {
    "balanced_accuracy": "Balanced accuracy",
    "balanced_accuracy_by_person": "By person",
    "accuracy": "Accuracy",
    "mae": "Mean absolute error",
    "mae_by_person": "By person",
    "spearman": "Spearman",
    "kappa": "Kappa",
    "coverage": "Within interval",
    "ill_called_well": "Ill called well",
    "well_called_ill": "Well called ill",
    "answered_wrongly": "Answered wrongly",
    "declined": "Declined",
}
# An interval in every cell would make the table too wide to print. The CSV file has them all.
WITH_INTERVALS = ("balanced_accuracy", "mae", "kappa")
LEAST_P_SHOWN = 0.001
_MARKDOWN = re.compile(r"[\\`*|<>\[\]&~]|(?<!\w)_|_(?!\w)")


def files_of(results: Results) -> dict[str, str]:
    """The text of each table and of the page, by its file's name."""
    return {
        "table.md": markdown(results),
        "table.csv": csv_text(*in_numbers(results)),
        "table.tex": latex(results),
        "report.html": page(results),
    }


def in_numbers(results: Results) -> tuple[list[str], list[list[Any]]]:
    """The header and lines of a table with a column for each score and each end of its interval."""
    keys = _defined(results)
    ends = ("", "_low", "_high")
    header = ["name", *(key + end for key in [*keys, "difference"] for end in ends), "p"]

    def cells(score: dict[str, Any]) -> list[float | None]:
        return [score.get("value"), *(score.get("interval") or (None, None))]

    lines = []
    for line in results["lines"]:
        gap = line.get("difference", {})
        scores = [cell for key in keys for cell in cells(line["scores"][key])]
        lines.append([line["name"], *scores, *cells(gap), gap.get("p")])
        lines[-1] += [line.get("leaky", False), results["simulated"]]
    return [*header, "leaky", "simulated"], lines


def in_words(results: Results) -> list[list[str]]:
    """The table as it is printed, under its header."""
    keys, main = _defined(results), results["main_score"]
    table = [["Recipe", *(COLUMNS[key] for key in keys), "Difference", "p"]]
    for line in results["lines"]:
        name = f"{line['name']} (leaky)" if line.get("leaky") else line["name"]
        scores = [_cell(key, line["scores"][key], key in WITH_INTERVALS) for key in keys]
        gap = line.get("difference")
        tested = [_cell(main, gap, True, sign="+"), _p(gap["p"])] if gap else ["", ""]
        table.append([name, *scores, *tested])
    return table


def caption(results: Results) -> str:
    """What the table is of, and how to read it. It holds none of the user's own text."""
    data = "simulated recordings" if results["simulated"] else "recordings"
    seeds = len(results["seeds"])
    main = COLUMNS[results["main_score"]].lower()
    return (
        f"Tested on {results['n_test']} {data} of {results['people']} people, by the protocol "
        f"{results['protocol']}, {f'as means of {seeds} seeds' if seeds > 1 else 'with one seed'}. "
        f"Brackets hold 95% confidence intervals over people. The {main} counts every recording, "
        "declined or not, and each difference is of that from the first line. Its p is from a "
        "permutation test that exchanges whole people, with Holm's correction."
    )


def markdown_table(results: Results) -> str:
    """The table alone, as Markdown."""
    header, *lines = ([_as_markdown(cell) for cell in line] for line in in_words(results))
    return "\n".join(f"| {' | '.join(line)} |" for line in (header, ["---"] * len(header), *lines))


def markdown(results: Results) -> str:
    """The table, with its caption and its cautions."""
    paragraphs = map(_as_markdown, [caption(results), *results["cautions"]])
    return "\n\n".join([markdown_table(results), *paragraphs]) + "\n"


def latex(results: Results) -> str:
    """The table, with its caption, for a document that uses `booktabs` and `graphicx`."""
    import pandas as pd

    header, *lines = in_words(results)
    tabular = pd.DataFrame(lines, columns=header).to_latex(index=False, escape=True)
    remarks = [f"% {' '.join(caution.split())}" for caution in results["cautions"]]
    return "\n".join(
        [
            *remarks,
            r"\begin{table*}",
            r"\caption{" + caption(results).replace("%", r"\%") + "}",
            r"\resizebox{\textwidth}{!}{%",
            tabular.replace("<", "$<$").strip() + "}",
            "\\end{table*}\n",
        ]
    )


def page(results: Results) -> str:
    """One self-contained page of the table, with links to the runs' own reports."""
    recipes = [line["name"] for line in results["lines"] if not line["is_baseline"]]
    return render(
        "comparison.html",
        title=f"A comparison of {', '.join(recipes)}",
        cautions=results["cautions"],
        table=in_words(results),
        caption=caption(results),
        picture=_forest_plot(results),
        recipes=recipes,
        seeds=results["seeds"],
    )


def _forest_plot(results: Results) -> str:
    """Each line's main score with its interval, and a tick for each seed."""
    lines, main = results["lines"], results["main_score"]
    drawn = figure(8, 1 + 0.4 * len(lines))
    axes = drawn.subplots()
    for place, line in enumerate(lines):
        score, colour = line["scores"][main], "grey" if line["is_baseline"] else INK
        axes.plot([score["value"]], [place], "o", color=colour)
        if score["interval"]:
            axes.plot(score["interval"], [place] * 2, color=colour)
        seeds = score.get("seeds", [])
        axes.plot(seeds, [place] * len(seeds), "|", color=colour, markersize=12)
    axes.set_yticks(range(len(lines)), [literal(line["name"]) for line in lines])
    axes.set(ylim=(len(lines) - 0.5, -0.5))
    axes.set_xlabel(f"{COLUMNS[main]}, with its 95% interval and a tick for each seed")
    return embedded(drawn)


def _defined(results: Results) -> list[str]:
    scores = [line["scores"] for line in results["lines"]]
    return [
        key for key in COLUMNS if any(own.get(key, {}).get("value") is not None for own in scores)
    ]


def _cell(key: str, score: dict[str, Any], with_interval: bool, sign: str = "") -> str:
    def text(value: float) -> str:
        return wording.as_text(key.removesuffix("_by_person"), value, False, 1, sign)

    if score["value"] is None:
        return ""
    if not (with_interval and score["interval"]):
        return text(score["value"])
    low, high = (text(end).removesuffix("%") for end in score["interval"])
    return f"{text(score['value'])} ({low} to {high})"


def _p(p: float) -> str:
    return f"< {LEAST_P_SHOWN}" if p < LEAST_P_SHOWN else f"{p:.3f}"


def _as_markdown(text: str) -> str:
    """Text that Markdown will show as it is, on one line."""
    return _MARKDOWN.sub(r"\\\g<0>", " ".join(text.split()))
