"""Rows of text from tables, as people and spreadsheets save them."""

import csv
import re
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import reduce
from io import BytesIO, StringIO
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np

from gaitzoo.errors import RecordingError
from gaitzoo.files import MAX_TEXT_BYTES, read_bytes, read_text
from gaitzoo.readers.grids import parse_grid
from gaitzoo.recordings import Array

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")
HEADER_WITHIN = 30  # rows: titles and remarks may stand above a header
MAX_CELLS = 50_000_000  # of a workbook's sheet

Line = tuple[int, list[str]]


class Table:
    """A text table or a workbook."""

    def __init__(self, path: Path) -> None:
        self.name = path.name
        self._sheet = _workbook(path) if path.suffix.lower() == ".xlsx" else None
        text = read_text(path) if self._sheet is None else ""
        self._lines = StringIO(text, newline=None).readlines()
        self._separator = _separator([s for s in self._lines[: 2 * HEADER_WITHIN] if s.strip()])
        self._decimal_commas = self._separator != "," and "," in text

    def lines(self, start: int = 1) -> Iterator[Line]:
        """Each row from line `start` that is not empty, with its number. Cells are stripped."""
        for number, row in self._delimited() if self._sheet is None else enumerate(self._sheet, 1):
            if number >= start and any(cells := [_as_text(cell) for cell in row]):
                yield number, cells

    def grid(self, start: int) -> Array | None:
        """Every column from line `start` on, quickest; None unless they hold only numbers."""
        return parse_grid("".join(self._lines[start - 1 :]).encode(), self._separator)

    def plain_numbers(
        self, start: int, columns: Sequence[int], parsers: Mapping[int, Callable[[str], Any]]
    ) -> Array | None:
        """These columns from line `start` on, quickly; None unless every cell is a number."""
        try:
            if self._sheet is not None:
                cells = np.array(self._sheet[start - 1 :], object)
                for column, parse in parsers.items():
                    cells[:, column] = [parse(_as_text(cell)) for cell in cells[:, column]]
                return cells[:, list(columns)].astype(float)
            lines = self._lines[start - 1 :]
            if self._decimal_commas:
                lines = [line.replace(",", ".") for line in lines]
            return np.loadtxt(
                lines,
                delimiter=self._separator.strip(" ") or None,
                comments=None,
                quotechar='"',
                usecols=columns,
                converters=dict(parsers.items()),
                ndmin=2,
            )
        except (ValueError, TypeError, IndexError):
            return None

    def _delimited(self) -> Iterator[Line]:
        mark = self._separator
        reader = csv.reader(self._lines, delimiter=mark, skipinitialspace=True, strict=mark != " ")
        try:
            for row in reader:
                yield reader.line_num, row
        except csv.Error as error:
            raise RecordingError(f"{self.name}, line {reader.line_num}: {error}") from None


def _as_text(cell: Any) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell).strip()


def _separator(lines: list[str]) -> str:
    """The first mark that most lines hold: a comma may be a decimal one, or part of a name."""
    bare = [re.sub(r'"[^"]*"', "", line).strip(" \n") for line in lines]
    shares = {mark: sum(mark in line for line in bare) for mark in "\t;|,"}
    most = max(shares.values())
    if most <= len(bare) / 4:
        return " "
    return next(mark for mark, share in shares.items() if share > 0.6 * most)


def _workbook(path: Path) -> list[list[Any]]:
    from python_calamine import CalamineError, CalamineWorkbook

    data = BytesIO(read_bytes(path))
    try:
        _check_workbook(path.name, ZipFile(data))
        data.seek(0)
        book = CalamineWorkbook.from_filelike(data)
        sheets = (book.get_sheet_by_name(n, load_merged_cells=False) for n in book.sheet_names)
        sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    except (BadZipFile, CalamineError, zlib.error) as error:
        raise RecordingError(f"{path.name} is not a readable workbook: {error}") from None
    return sheet.to_python()


def _check_workbook(name: str, book: ZipFile) -> None:
    """A small file can unpack to gigabytes, and so can one stray cell in a far corner."""
    if sum(member.file_size for member in book.infolist()) > MAX_TEXT_BYTES:
        raise RecordingError(f"{name} unpacks to over {MAX_TEXT_BYTES >> 20} MB")
    for member in book.infolist():
        if corner := re.search(
            rb'<dimension ref="\w+:([A-Z]+)(\d+)"', book.open(member).read(4096)
        ):
            columns = reduce(lambda total, letter: 26 * total + letter - 64, corner[1], 0)
            if columns * int(corner[2]) > MAX_CELLS:
                last = (corner[1] + corner[2]).decode()
                raise RecordingError(
                    f"{name} spans over {MAX_CELLS} cells, to {last}: delete the stray ones"
                )
