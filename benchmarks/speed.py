"""Times every feature, beside its peers, and writes docs/speed.md. Run it on an idle machine.

    python benchmarks/speed.py [TABLE...]

MMAction2 must be importable: docs/speed.md says how.
"""

import os
import tempfile
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import partial, update_wrapper
from pathlib import Path

import numpy as np
from common import make_page, seconds, table
from features import features, readers
from odds_and_ends import odds_and_ends
from peers import DESIGNS, SAME_WORK, Row, cold_start

from gaitzoo.core.console import console

Comparison = Callable[[Path], Iterator[Row]]


def timed(row: Row) -> list[object]:
    """The medians of equal repeats. Each side first runs once untimed."""
    turns = [(seconds(row.theirs), seconds(row.ours)) for _ in range(1 + row.repeats)]
    theirs, ours = np.median(turns[1:], axis=0)
    times = f"{theirs:.3g}", f"{ours:.3g}", f"**{theirs / ours:,.1f}x**"
    return [row.work, row.peer, row.repeats, *times]


def beside(comparisons: Iterable[Comparison], scratch: Path) -> str:
    rows = [timed(row) for comparison in comparisons for row in comparison(scratch)]
    return table(["Work", "Beside", "Repeats", "Its seconds", "Ours", "Ratio"], rows)


def same_work(scratch: Path) -> str:
    return beside(SAME_WORK, scratch)


def start_up(scratch: Path) -> str:
    return beside([cold_start], scratch)


def designs(scratch: Path) -> str:
    return beside(DESIGNS, scratch)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    console.quiet = True
    # Otherwise every command would be timed compiling its libraries.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["GAITZOO_CACHE"] = str(Path(folder) / "cache")
        tables = (same_work, start_up, designs, readers, features, odds_and_ends)
        make_page("speed", [update_wrapper(partial(make, Path(folder)), make) for make in tables])
