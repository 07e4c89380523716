"""A table that lists any recordings."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any
from unicodedata import normalize

from gaitzoo.core.errors import GaitzooError, RecordingError
from gaitzoo.core.files import children, read_start, with_suffix
from gaitzoo.core.settings import validate
from gaitzoo.data.dataset import Dataset, Row
from gaitzoo.readers import Reading
from gaitzoo.readers.skeletons.pose_tables import names_joints
from gaitzoo.readers.tables.table import HEADER_WITHIN, TABLE_SUFFIXES, Line, Table
from gaitzoo.readers.tables.workbooks import is_workbook

REQUIRED = ("path", "label", "subject")
READING_COLUMNS = ("fps", "aspect", "background")  # a row's own reading options
COLUMNS = (*REQUIRED, "recording", "view", "fold", "condition", "lab", "height", *READING_COLUMNS)
FILE_COLUMNS = ("path", "background")
# How R, pandas and spreadsheets write an empty cell.
MISSING = {"NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL"}
GLANCE_BYTES = 2**14  # a manifest's header lies within these, below any title and remarks


class Manifest(Dataset):
    """A table with a line for each file, or a folder that holds one named `manifest`.

    Attributes:
        label: The column that holds the labels.
        unlabelled: Whether a line may leave it empty.
    """

    layout = "manifest.csv, with the columns path,label,subject"

    label: str = "label"
    unlabelled: bool = False

    def scan(self, root: Path) -> Iterator[Row]:
        """A row for each line of the table."""
        table = manifest_in(root) if root.is_dir() else root
        if table:
            label = self.label.lower()
            required = list(dict.fromkeys(["path", label, "subject"]))
            yield from one_spelling(read_manifest(table, required, label, self.unlabelled))


def manifest_in(folder: Path) -> Path | None:
    """The table named `manifest` in a folder, if there is one.

    Raises:
        GaitzooError: If there are several.
    """
    tables = with_suffix(children(folder), TABLE_SUFFIXES)
    manifests = [table for table in tables if table.stem.lower() == "manifest"]
    if len(manifests) > 1:
        raise GaitzooError(f"{folder} holds more than one manifest: name the file itself.")
    return manifests[0] if manifests else None


def is_manifest(path: Path) -> bool:
    """Whether a file is meant as a manifest, though it may be a faulty one.

    It is if it is named so, or has a `path` column and no joints. Only its top is read.
    """
    if path.suffix.lower() not in TABLE_SUFFIXES or not path.is_file():
        return False
    if path.stem.lower() == "manifest":
        return True
    try:
        if not is_workbook(path) and b"path" not in read_start(path, GLANCE_BYTES).lower():
            return False
        return has_column(path, "path") and not names_joints(Table(path, top_only=True))
    except OSError, RecordingError:
        return False  # reading it as a recording will say what is wrong


def has_column(table: Path, name: str) -> bool:
    """Whether a line at the top of a table names this column, in any letter case."""
    top = islice(Table(table, top_only=True).lines(), HEADER_WITHIN)
    return any(name.lower() in map(str.lower, cells) for _, cells in top)


def read_manifest(
    table: Path, required: Sequence[str] = REQUIRED, label: str = "label", unlabelled: bool = False
) -> list[Row]:
    """The rows of a manifest, with their paths taken from its folder.

    Args:
        table: The file.
        required: The columns that every line must fill. The others may be empty or absent.
        label: The column that holds the labels, in lower case.
        unlabelled: Whether a line may leave that column empty, though it is required.

    Raises:
        GaitzooError: If a column or a cell is missing, or a path is listed twice.
    """
    lines = Table(table).lines()
    header = _header(table, lines, required)
    if header == ["path"]:  # with one column, a space or a comma is part of a name
        lines = Table(table, separator="\t").lines()
        _header(table, lines, required)
    if header.count(label) > 1:
        raise GaitzooError(f"{table.name} has two '{label}' columns: keep one.")
    filled = [name for name in required if not (unlabelled and name == label)]
    rows = []
    line_of: dict[Path, int] = {}
    for number, cells in lines:
        if [cell.lower() for cell in cells] == header or _is_remark(cells):
            continue
        where = f"{table.name}, line {number}"
        cell = _by_column(header, cells, label, where)
        _check_filled(cell, filled, label, where)
        row = _row(table, cell | {"label": cell[label]}, where)
        if row.path in line_of:
            raise GaitzooError(
                f"{where} repeats the path on line {line_of[row.path]}: list it once."
            )
        line_of[row.path] = number
        rows.append(row)
    return rows


def _by_column(header: list[str], cells: list[str], label: str, where: str) -> dict[str, str]:
    if any(cells[len(header) :]):
        raise GaitzooError(f"{where} has more cells than the header; quote a name with commas.")
    columns = {*COLUMNS, label}
    cell = dict.fromkeys(columns, "") | dict(zip(header, cells, strict=False))
    for name in columns - {"path", "subject"}:
        if cell[name] in MISSING and cell[name] != cell["subject"]:  # NA may be initials
            cell[name] = ""
    return cell


def _check_filled(cell: dict[str, str], required: Sequence[str], label: str, where: str) -> None:
    if empty := [name for name in required if not cell[name]]:
        mend = (
            " To train on rows without one, set data.unlabelled=true." if empty == [label] else ""
        )
        raise GaitzooError(f"{where} has no {' and no '.join(empty)}.{mend}")


def _row(table: Path, cell: dict[str, str], where: str) -> Row:
    options: dict[str, Any] = {}
    for number in ("fps", "aspect"):
        if cell[number]:
            options[number] = cell[number].replace(",", ".")
    if cell["background"]:
        options["background"] = listed_path(table.parent, cell["background"])
    return Row(
        path=listed_path(table.parent, cell["path"]),
        label=cell["label"],
        subject=cell["subject"],
        recording=cell["recording"] or cell["path"].replace("\\", "/"),
        view=cell["view"],
        fold=cell["fold"].lower().removesuffix(".0"),
        condition=cell["condition"],
        reading=validate(Reading, options, where).model_dump(exclude_unset=True),
        height=cell["height"],
        lab=cell["lab"],
    )


def _header(table: Path, lines: Iterator[Line], required: Sequence[str]) -> list[str]:
    """The columns' names, in lower case. It takes the lines down to the header from `lines`."""
    above = []
    for _, cells in islice(lines, HEADER_WITHIN):
        names = [cell.lower() for cell in cells]
        if set(required) <= set(names):
            if twice := [name for name in COLUMNS if names.count(name) > 1]:
                raise GaitzooError(f"{table.name} has two '{twice[0]}' columns: keep one.")
            return names
        above.append(names)
    nearest = max(above, key=lambda names: len(set(required) & set(names)), default=["nothing"])
    raise GaitzooError(
        f"{table.name} is not a manifest: it needs the columns {', '.join(required)}, "
        f"and has {', '.join(nearest):.120}."
    )


def _is_remark(cells: list[str]) -> bool:
    return cells[0].startswith("#") and not any(cells[1:])


def listed_path(folder: Path, text: str) -> Path:
    """The path that a cell gives, from `folder`, with either system's slashes."""
    return Path(os.path.normpath(folder / text.replace("\\", "/")))


def one_spelling(rows: list[Row]) -> list[Row]:
    """Give names that differ only in how they are typed their first spelling.

    Otherwise `Ann` and `ann`, or `07` and `7.0`, would be two people on two sides of a split.
    """
    first: dict[tuple[str, str], str] = {}

    def respelt(row: Row) -> Row:
        names: dict[str, Any] = {}
        for column in ("label", "subject", "recording", "view", "fold", "lab"):
            name = getattr(row, column)
            plain = re.sub(r"^0*(\d+)(\.0)?$", r"\1", normalize("NFKC", name).casefold())
            names[column] = first.setdefault((column, plain), name)
        return replace(row, **names)

    return [respelt(row) for row in rows]
