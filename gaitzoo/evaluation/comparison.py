"""A comparison on disk: its runs, and its table in each format."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gaitzoo.core.errors import GaitzooError
from gaitzoo.core.files import check_free, fingerprint, read_bytes, write_text
from gaitzoo.evaluation.run_folder import Run
from gaitzoo.reports import comparison_tables

if TYPE_CHECKING:
    from pandas import DataFrame

RESULTS = "comparison.json"
# It marks the folder as a comparison's, and lists the digests of the files that were written there.
WRITTEN = ".gaitzoo-comparison"


class Comparison:
    """The folder that `compare` wrote."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)

    @property
    def results(self) -> dict[str, Any]:
        """The contents of `comparison.json`: what was compared, its `lines` and its `cautions`."""
        return json.loads((self.folder / RESULTS).read_bytes())

    @property
    def table(self) -> DataFrame:
        """The numbers of `table.csv`, with a row for each recipe and baseline, by its name."""
        import pandas as pd

        header, lines = comparison_tables.in_numbers(self.results)
        return pd.DataFrame(lines, columns=header).set_index(header[0])

    @property
    def runs(self) -> dict[str, list[Run]]:
        """Each recipe's finished runs, one for each seed."""
        return {
            line["name"]: [self.run(line["name"], seed) for seed in self.results["seeds"]]
            for line in self.results["lines"]
            if not line["is_baseline"]
        }

    def run(self, recipe: str, seed: int) -> Run:
        """Where one recipe trains under one seed."""
        return Run(self.folder / recipe / f"seed-{seed}")

    def check_usable(self) -> None:
        """Raise GaitzooError unless the folder is new, empty or an earlier comparison's."""
        if not (self.folder / WRITTEN).is_file():
            check_free(self.folder)

    def begin(self) -> None:
        """Mark the folder as a comparison's, if it is not yet."""
        self.check_usable()
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / WRITTEN).touch()

    def write(self, results: dict[str, Any]) -> None:
        """Write the results, the tables and the page.

        Raises:
            GaitzooError: If a file of one of their names was changed, or made, by someone else.
        """
        texts = comparison_tables.files_of(results)
        texts[RESULTS] = json.dumps(results, indent=1) + "\n"
        ours = (self.folder / WRITTEN).read_text().split()
        for path in map(self.folder.joinpath, texts):
            if path.exists() and _digest(read_bytes(path).decode(errors="replace")) not in ours:
                raise GaitzooError(
                    f"{path} is not as gaitzoo wrote it, so it is left as it is. Move it away, and "
                    "compare again: nothing needs training."
                )
        digests = {*ours, *map(_digest, texts.values())}
        write_text(self.folder / WRITTEN, "\n".join(sorted(digests)))
        for name, text in texts.items():
            write_text(self.folder / name, text)


def _digest(text: str) -> str:
    return fingerprint(text.replace("\r", ""))  # whichever line ends the system writes
