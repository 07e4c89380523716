"""A table that lists any recordings."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any
from unicodedata import normalize

from gaitzoo.core.errors import GaitzooError
from gaitzoo.core.files import children
from gaitzoo.core.settings import validate
from gaitzoo.data.dataset import Dataset, Row
from gaitzoo.readers import Reading
from gaitzoo.readers.tables import HEADER_WITHIN, TABLE_SUFFIXES, Line, Table

REQUIRED = ("path", "label", "subject")
OPTIONAL = ("recording", "view", "fold", "condition", "fps", "background")
# How R, pandas and spreadsheets write an empty cell.
MISSING = {"NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL"}


class Manifest(Dataset):
    """A table with a line for each file, or a folder that holds one named `manifest`."""

    layout = "manifest.csv, with the columns path,label,subject"

    def scan(self, root: Path) -> Iterator[Row]:
        tables = [root]
        if root.is_dir():
            tables = [path for path in children(root) if path.stem.lower() == "manifest"]
        if len(tables) > 1:
            raise GaitzooError(f"{root} holds more than one manifest: name the file itself.")
        for table in tables:
            yield from one_spelling(list(_rows(table)))


def is_manifest(path: Path) -> bool:
    """Whether a file is meant as a manifest, though it may be a faulty one."""
    if path.suffix.lower() not in TABLE_SUFFIXES:
        return False
    head = islice(Table(path).lines(), HEADER_WITHIN)
    return path.stem.lower() == "manifest" or any("path" in map(str.lower, c) for _, c in head)


def _rows(table: Path) -> Iterator[Row]:
    lines = Table(table).lines()
    header = _header(table, lines)
    seen: dict[Path, int] = {}
    for number, cells in lines:
        where = f"{table.name}, line {number}"
        if [cell.lower() for cell in cells] == header or _is_remark(cells):
            continue
        if any(cells[len(header) :]):
            raise GaitzooError(f"{where} has more cells than the header; quote a name with commas.")
        cell = dict.fromkeys(REQUIRED + OPTIONAL, "") | dict(zip(header, cells, strict=False))
        for name in ("label", *OPTIONAL):
            if cell[name] in MISSING and cell[name] != cell["subject"]:  # NA may be initials
                cell[name] = ""
        empty = [name for name in REQUIRED if not cell[name]]
        if empty:
            raise GaitzooError(f"{where} has no {' and no '.join(empty)}.")
        path = _path(table, cell["path"])
        if seen.setdefault(path, number) != number:
            raise GaitzooError(f"{where} repeats the path on line {seen[path]}: list it once.")
        own = {
            "fps": cell["fps"].replace(",", "."),
            "background": cell["background"] and _path(table, cell["background"]),
        }
        reading = validate(Reading, {key: value for key, value in own.items() if value}, where)
        yield Row(
            path,
            cell["label"],
            cell["subject"],
            cell["recording"] or cell["path"].replace("\\", "/"),
            cell["view"],
            cell["fold"].lower().removesuffix(".0"),
            cell["condition"],
            reading.model_dump(exclude_unset=True),
        )


def _header(table: Path, lines: Iterator[Line]) -> list[str]:
    rows = []
    for _, cells in islice(lines, HEADER_WITHIN):
        names = [cell.lower() for cell in cells]
        rows.append(names)
        if set(REQUIRED) <= set(names):
            twice = [name for name in REQUIRED + OPTIONAL if names.count(name) > 1]
            if twice:
                raise GaitzooError(f"{table.name} has two '{twice[0]}' columns: keep one.")
            return names
    nearest = max(rows, key=lambda names: len(set(REQUIRED) & set(names)), default=["nothing"])
    raise GaitzooError(
        f"{table.name} is not a manifest: it needs the columns {', '.join(REQUIRED)}, "
        f"and has {', '.join(nearest)[:120]}."
    )


def _is_remark(cells: list[str]) -> bool:
    return cells[0].startswith("#") and not any(cells[1:])


def _path(table: Path, text: str) -> Path:
    return Path(os.path.normpath(table.parent / text.replace("\\", "/")))


def one_spelling(rows: list[Row]) -> list[Row]:
    """Give names that differ only in how they are typed their first spelling.

    Otherwise `Ann` and `ann`, or `07` and `7.0`, would be two people on two sides of a split.
    """
    first: dict[tuple[str, str], str] = {}

    def respelt(row: Row) -> Row:
        names: dict[str, Any] = {}
        for column in ("label", "subject", "recording", "view", "fold"):
            name = getattr(row, column)
            plain = re.sub(r"^0*(\d+)(\.0)?$", r"\1", normalize("NFKC", name).casefold())
            names[column] = first.setdefault((column, plain), name)
        return replace(row, **names)

    return [respelt(row) for row in rows]
