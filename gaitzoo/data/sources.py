"""From what a recipe or `--data` says to rows."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gaitzoo.core.errors import GaitzooError
from gaitzoo.core.registry import DATASETS
from gaitzoo.core.settings import validate
from gaitzoo.core.simulated import is_simulated
from gaitzoo.data.dataset import Dataset, Row, describe


@dataclass(frozen=True)
class Source:
    """A data set's rows, and where they came from."""

    name: str  # of the data set
    root: Path
    rows: list[Row]

    @property
    def simulated(self) -> bool:
        """Whether gaitzoo's simulator made the recordings."""
        return is_simulated(self.root) or is_simulated(self.rows[0].path)


def dataset(name: str, settings: dict[str, Any]) -> Dataset:
    """The registered layout of this name, with its settings checked."""
    return validate(DATASETS.get(name), settings, f"the settings of the data set '{name}'")


def open_source(name: str, root: Path | None, settings: dict[str, Any], demo: str = "") -> Source:
    """The named data set at `root`, or the manifest there; with no root, simulated recordings."""
    reader = dataset(name, settings)
    if root is None:
        if not (reader.demo or demo):
            raise GaitzooError(f"The data set '{name}' has no demo: give its folder with --data.")
        from gaitzoo.demo.cohorts import cached_cohort  # real data never loads the simulator

        root = cached_cohort(reader.demo or demo)
        if not reader.demo:
            return detect_source(root, demo)
    if root.is_file() or root.is_dir() and _has_manifest(root) and not any(reader.scan(root)):
        name, reader = "manifest", dataset("manifest", {})
    return Source(name, root, reader.rows(root))


def detect_source(root: Path, likely: str = "", settings: dict[str, Any] | None = None) -> Source:
    """Rows from whichever layout `root` is in. `settings` are those of the `likely` one."""
    if not root.is_dir() or _has_manifest(root):
        return open_source("manifest", root, {})
    layouts = []
    # Class and subject folders are the loosest layout, so they are tried last.
    for name in sorted(DATASETS.names(), key=lambda name: (name == "kinect", name != likely)):
        try:
            reader = dataset(name, (settings or {}) if name == likely else {})
        except GaitzooError:
            continue  # a broken plugin fails alone
        if rows := list(reader.scan(root)):
            return Source(name, root, rows)
        layouts.append(f"  {name}: {reader.layout}")
    expected = "\n".join(layouts)
    raise GaitzooError(
        f"No recordings found in {root}.\nExpected one of:\n{expected}\nFound: {describe(root)}"
    )


def _has_manifest(root: Path) -> bool:
    return any(path.stem.lower() == "manifest" for path in root.iterdir())
