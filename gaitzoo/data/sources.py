"""From what a recipe or `--data` says to rows."""

import csv
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from gaitzoo.core.errors import GaitzooError
from gaitzoo.core.files import cache_folder, fingerprint, write_text
from gaitzoo.core.registry import DATASETS
from gaitzoo.core.settings import validate
from gaitzoo.core.simulated import is_simulated
from gaitzoo.data.dataset import Dataset, Row, describe
from gaitzoo.data.datasets.manifest import (
    FILE_COLUMNS,
    MISSING,
    Manifest,
    has_column,
    is_manifest,
    listed_path,
    manifest_in,
    read_manifest,
)
from gaitzoo.data.searching import find_recordings
from gaitzoo.readers import is_dataframe
from gaitzoo.readers.choosing import is_recording
from gaitzoo.readers.skeletons.headers import are_joint_columns


@dataclass(frozen=True)
class Source:
    """A data set's rows, and where they came from."""

    name: str  # of the data set
    root: Path
    rows: list[Row]
    settings: dict[str, Any]  # of the data set

    @property
    def simulated(self) -> bool:
        """Whether gaitzoo's simulator made the recordings."""
        return is_simulated(self.root) or is_simulated(self.rows[0].path)


def dataset(name: str, settings: dict[str, Any]) -> Dataset:
    """The registered layout of this name, with its settings checked."""
    return validate(DATASETS.get(name), settings, f"the settings of the data set '{name}'")


def open_source(name: str, root: Path | None, settings: dict[str, Any], demo: str = "") -> Source:
    """The rows of a named data set.

    Args:
        name: The data set's registered name.
        root: Its folder. A manifest there, or in its place, is used if the layout finds nothing.
            None gives simulated recordings.
        settings: The data set's settings, among which may be a manifest's if one is used.
        demo: The simulated cohort to use if the data set names none.

    Raises:
        GaitzooError: If there are no rows, or the settings are not valid.
    """
    if root is not None and _stands_in(name, root, settings):
        name = "manifest"
        settings = {key: settings[key] for key in settings if key in Manifest.model_fields}
    layout = dataset(name, settings)
    if root is None:
        if not (layout.demo or demo):
            raise GaitzooError(f"The data set '{name}' has no demo: give its folder with --data.")
        from gaitzoo.demo.cohorts import cached_cohort  # real data never loads the simulator

        root = cached_cohort(layout.demo or demo)
        if not layout.demo:
            return detect_source(root, demo)
    return Source(name, root, layout.rows(root), settings)


def layout_of(root: Path) -> str:
    """The name of the data set that a manifest or a folder is, or GaitzooError if it is none."""
    return "manifest" if _manifest_at(root) else detect_source(root).name


def people_in(root: Path) -> list[Row]:
    """The rows of a data set, or of a manifest that needs only the columns `path` and `subject`."""
    settings = {"label": "subject"} if _manifest_at(root) else {}
    return open_source(layout_of(root), root, settings).rows


def _stands_in(name: str, root: Path, settings: dict[str, Any]) -> bool:
    """Whether `root` is a manifest, or holds one and nothing in the named layout."""
    if name == "manifest" or not _manifest_at(root):
        return False
    of_manifest = Manifest.model_fields.keys()
    layout = dataset(name, {key: settings[key] for key in settings if key not in of_manifest})
    return root.is_file() or not any(layout.scan(root))


def _manifest_at(root: Path) -> Path | None:
    if root.is_dir():
        return manifest_in(root)
    return root if root.is_file() else None


def detect_source(root: Path, likely: str = "", settings: dict[str, Any] | None = None) -> Source:
    """The rows of whichever layout `root` is in.

    Args:
        root: A data set's folder, or a manifest.
        likely: The name of the data set to try first.
        settings: That data set's settings.

    Raises:
        GaitzooError: If it is in no known layout. The message lists them.
    """
    settings = settings or {}
    manifest = _manifest_at(root)
    if manifest or not root.is_dir():
        own = dict(settings) if likely == "manifest" else {}
        if manifest and "label" in own and not has_column(manifest, own["label"]):
            del own["label"]  # this manifest has its labels in the usual column
        return open_source("manifest", root, own)
    layouts = []
    # Class and subject folders are the loosest layout, so they are tried last.
    for name in sorted(DATASETS.names(), key=lambda name: (name == "kinect", name != likely)):
        own = settings if name == likely else {}
        try:
            layout = dataset(name, own)
        except GaitzooError:
            continue  # it needs settings, or is a broken plugin, which fails alone
        if rows := list(layout.scan(root)):
            return Source(name, root, rows, own)
        layouts.append(f"  {name}: {layout.layout}")
    expected = "\n".join(layouts)
    raise GaitzooError(
        f"No recordings found in {root}.\nExpected one of:\n{expected}\nFound: {describe(root)}"
    )


def as_path(data: Any) -> Path:
    """The path that stands for a `data` argument.

    Args:
        data: A path, or a pandas DataFrame with a manifest's columns, whose paths are relative to
            the working directory.

    Returns:
        The path itself, or a manifest in the cache folder that is named after the contents.
    """
    if not is_dataframe(data):
        return Path(data)
    text = _manifest_text(data)
    path = cache_folder() / "manifests" / fingerprint(text) / "DataFrame.csv"
    write_text(path, text)
    return path


def recordings_in(data: Any) -> list[Row] | None:
    """The recordings that a manifest lists or a folder holds, or None if `data` is one itself.

    Args:
        data: Whatever `predict` is given. A manifest is a file, a DataFrame, or a folder that holds
            one named `manifest`, and needs only a `path` column. Any other folder is searched at
            every depth, in natural order.

    Returns:
        Rows whose label and subject may be empty. None also if `data` is no path, does not exist,
        or is a folder with no recording in it: reading it then says what is wrong.

    Raises:
        GaitzooError: If a manifest is faulty or lists nothing.
    """
    if is_dataframe(data):
        return _listed(as_path(data)) if _lists_paths(data) else None
    if not isinstance(data, str | PathLike):
        return None
    path = Path(data)
    if not path.is_dir():
        return _listed(path) if is_manifest(path) else None
    if manifest := manifest_in(path):
        return _listed(manifest)
    if is_recording(path):
        return None
    found = find_recordings(path)
    return [Row(each, "", "", each.relative_to(path).as_posix()) for each in found] or None


def _listed(manifest: Path) -> list[Row]:
    rows = read_manifest(manifest, required=["path"])
    if not rows:
        raise GaitzooError(f"{manifest.name} lists no recordings.")
    return rows


def _lists_paths(dataframe: Any) -> bool:
    """Whether a DataFrame is a manifest. Poses may have a `path` too, of each frame's picture."""
    names = [str(name) for name in (*dataframe.index.names, *dataframe.columns)]
    return "path" in (name.strip().lower() for name in names) and not are_joint_columns(names)


def _manifest_text(dataframe: Any) -> str:
    """A DataFrame as CSV, with absolute paths."""
    is_a_column = [name not in (None, *dataframe.columns) for name in dataframe.index.names]
    table = dataframe.reset_index(drop=not any(is_a_column))
    table = table.rename(columns=lambda name: str(name).strip().lower())
    if table.columns.is_unique:  # if not, reading the manifest says so
        if "path" in table and "recording" not in table:  # as a file's rows are named
            table["recording"] = table["path"].map(_with_slashes, na_action="ignore")
        for column in set(FILE_COLUMNS) & set(table.columns):
            table[column] = table[column].map(_absolute, na_action="ignore")
    return table.to_csv(index=False, quoting=csv.QUOTE_ALL, lineterminator="\n")


def _with_slashes(cell: object) -> str:
    return str(cell).replace("\\", "/")


def _absolute(cell: object) -> str:
    text = str(cell).strip()
    return text if not text or text in MISSING else str(listed_path(Path.cwd(), text))
