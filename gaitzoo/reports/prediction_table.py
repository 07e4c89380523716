"""`predict --out`: a table with a line for each input."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice
from pathlib import Path

from gaitzoo.core.files import write_csv
from gaitzoo.inference.prediction import Prediction
from gaitzoo.reports.output_names import check_table_name, header_of
from gaitzoo.targets.base import described

COLUMNS = ("input", "label", "reason", "error", "strangeness", "person", "parts")
SCORE_COLUMNS = (
    "input",
    "value",
    "low",
    "high",
    "grade",
    "reason",
    "error",
    "strangeness",
    "person",
)


def check_table_path(path: Path) -> None:
    """Refuse a name for a table of predictions if any other kind of file has it.

    Raises:
        GaitzooError: If writing there would destroy something.
    """
    if path.is_file() and tuple(header_of(path)) == SCORE_COLUMNS:
        return
    check_table_name(path, COLUMNS, lambda name: name.startswith("p_"), "table of predictions")


def write_table(
    path: str | Path, classes: Sequence[str], predictions: Iterable[Prediction]
) -> None:
    """Write predictions as CSV, with a `p_<class>` column for each class.

    A score has its `value`, the ends of its interval and its nearest `grade` instead.

    Args:
        path: A free name, or that of an earlier table of predictions.
        classes: The model's classes.
        predictions: They are written as they come, and the file appears once it is whole.

    Raises:
        GaitzooError: If another kind of file has that name.
    """
    check_table_path(Path(path))
    later = iter(predictions)
    first = list(islice(later, 1))
    if first and first[0].target == "score":
        write_csv(Path(path), SCORE_COLUMNS, map(_score_line, chain(first, later)))
        return
    header = [*COLUMNS, *(f"p_{label}" for label in classes)]
    lines = (
        [each.input, each.label, each.reason, each.error, each.strangeness, each.person]
        + [described(each.parts), *map(each.probabilities.get, classes)]
        for each in chain(first, later)
    )
    write_csv(Path(path), header, lines)


def _score_line(said: Prediction) -> list[object]:
    answer = [said.value, *(said.interval or (None, None)), said.grade]
    return [said.input, *answer, said.reason, said.error, said.strangeness, said.person]
