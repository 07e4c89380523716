"""Times every feature, beside its peers, and writes docs/speed.md. Run it on an idle machine.

    python benchmarks/speed.py [PART...]     with names, only prints those parts or comparisons

MMAction2 must be importable: docs/speed.md says how.
"""

import os
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from common import table, write_page
from features import features, odds_and_ends, readers
from peers import COMPARISONS, Row

from gaitzoo.core.console import console

Comparison = Callable[[Path], Iterator[Row]]


def beside(comparisons: list[Comparison], scratch: Path) -> str:
    rows = [
        [work, peer, f"{theirs:.3g}", f"{ours:.3g}", f"**{theirs / ours:.3g}x**"]
        + [f"{target}x" + " (missed)" * bool(theirs / ours < target)]
        for comparison in comparisons
        for work, peer, theirs, ours, target in comparison(scratch)
    ]
    return table(["Work", "Beside", "Its seconds", "Ours", "Ratio", "Target"], rows)


def main(names: list[str]) -> None:
    warnings.simplefilter("ignore")
    console.quiet = True
    # Otherwise every command would be timed compiling its libraries.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    parts = {"peers": partial(beside, list(COMPARISONS))}
    parts |= {part.__name__: part for part in (readers, features, odds_and_ends)}
    each = {comparison.__name__: partial(beside, [comparison]) for comparison in COMPARISONS}
    made = {}
    with tempfile.TemporaryDirectory() as folder:
        os.environ["GAITZOO_CACHE"] = str(Path(folder) / "cache")
        for name in names or parts:
            made[name] = (parts | each)[name](Path(folder))
            print(made[name], flush=True)
    if not names:
        write_page("speed", made)


if __name__ == "__main__":
    main(sys.argv[1:])
