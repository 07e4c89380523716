"""Both errors and the share declined, counted one way for every table."""

import csv
from collections import Counter
from collections.abc import Iterable

from gaitzoo.evaluation.run_folder import Run
from gaitzoo.targets.answers import Answers

HEADER = ["Ill called well", "Well called ill", "Declined"]
SPEED_ALONE = "Walking speed alone"
WELL = ("normal", "healthy", "typical")  # what the benchmarks' data sets call their healthy walks

Said = tuple[str, str | None]  # the true label, and the answer or None


def answers_of(run: Run) -> list[Said]:
    with (run.folder / "predictions.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    return [(row["label"], None if row["reason"] else row["predicted"]) for row in rows]


def said_in(answers: Answers) -> list[Said]:
    labels = [answers.classes[top] for top in answers.top]
    return [
        (row.label, None if reason else label)
        for row, label, reason in zip(answers.rows, labels, answers.reasons, strict=True)
    ]


def tally(answers: Iterable[Said], well: Iterable[str] = WELL) -> dict[str, int]:
    """How many of the well and of the ill were called well, called ill and declined."""
    well = set(well)

    def side(label: str | None) -> str:
        return "declined" if label is None else "well" if label in well else "ill"

    return dict(Counter(f"{side(truth)}: {side(said)}" for truth, said in answers))


def cells(counts: dict[str, int]) -> list[str]:
    """The cells under HEADER."""
    counted = Counter(counts)
    ill, well = (sum(n for key, n in counts.items() if key.startswith(s)) for s in ("ill", "well"))
    declined = counted["ill: declined"] + counted["well: declined"]
    return [
        share(counted["ill: well"], ill),
        share(counted["well: ill"], well),
        share(declined, ill + well),
    ]


def share(count: int, total: int) -> str:
    return f"{count} of {total} ({count / total:.1%})" if total else ""
