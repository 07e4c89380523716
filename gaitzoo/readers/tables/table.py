"""Rows of text from tables, as people and spreadsheets save them."""

import csv
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from io import StringIO
from pathlib import Path
from typing import Any

import numpy as np

from gaitzoo.core.errors import RecordingError
from gaitzoo.core.files import read_bytes, read_start, read_text
from gaitzoo.readers.tables.workbooks import WORKBOOK_SUFFIXES, is_workbook, largest_sheet
from gaitzoo.recordings import Array

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", *WORKBOOK_SUFFIXES)
HEADER_WITHIN = 30  # rows: titles and remarks may stand above a header
TOP_BYTES = 2**18  # a header and the first rows, even with a face's 468 landmarks in each
# The shares of a table's first lines that must hold its separator: of them all, and of those
# that hold the commonest mark.
LEAST_SHARE_OF_LINES, LEAST_SHARE_OF_COMMONEST = 0.25, 0.6
REMEMBERED_CELLS = 1024  # in a column of joints or people, the same few names come round again

_QUOTED = re.compile(r'"[^"]*"')

Line = tuple[int, list[str]]  # its number, from 1, and its cells


class Table:
    """A text table or a workbook.

    Args:
        path: The file.
        top_only: Read only enough of a text file to tell what it is.
        separator: The mark between a text file's cells. By default, the one that most lines hold.
        any_bytes: Replace what is not UTF-8, in a format whose text may come in any encoding.

    Raises:
        RecordingError: If it is too large, not UTF-8, or a damaged workbook.
    """

    def __init__(
        self, path: Path, *, top_only: bool = False, separator: str = "", any_bytes: bool = False
    ) -> None:
        self.name = path.name
        self._sheet, text = None, ""
        if is_workbook(path):
            self._sheet = largest_sheet(path)
        elif top_only:
            text = read_start(path, TOP_BYTES).decode("utf-8-sig", errors="replace")
        elif any_bytes:
            text = read_bytes(path).decode("utf-8-sig", errors="replace")
        else:
            text = read_text(path)
        self._lines = StringIO(text, newline=None).readlines()
        self._separator = separator or _usual_separator(self._lines[: 2 * HEADER_WITHIN])
        self._decimal_commas = self._separator != "," and "," in text

    @property
    def is_text(self) -> bool:
        """Whether it is a text file, and not a workbook."""
        return self._sheet is None

    @property
    def line_count(self) -> int:
        """How many lines a text file has."""
        return len(self._lines)

    def drop_cut_line(self) -> bool:
        """Drop a text file's last line if it breaks off early, and say whether it did."""
        before, last = ["", "", *self._lines[-2:]][-2:]
        mark = self._separator
        is_cut = not last.endswith("\n") and last.count(mark) < before.rstrip().count(mark)
        if is_cut:
            self._lines.pop()
        return is_cut

    def fill_empty_cells(self, start: int, width: int) -> None:
        """Write `nan` in a text file's empty cells from line `start` on, up to `width` columns.

        `plain_numbers` can then read a table in which gaps are left empty.
        """
        mark = self._separator
        if mark == " ":  # there, an empty cell cannot be told from a wider space
            return
        for place in range(start - 1, len(self._lines)):
            line = self._lines[place].rstrip(f"{mark} \n")
            if line.startswith(mark):
                line = f"nan{line}"
            if mark * 2 in line:  # twice, as matches do not overlap
                line = line.replace(mark * 2, f"{mark}nan{mark}").replace(
                    mark * 2, f"{mark}nan{mark}"
                )
            missing = width - 1 - line.count(mark) if line else 0
            self._lines[place] = line + f"{mark}nan" * missing + "\n"

    def lines(self, start: int = 1) -> Iterator[Line]:
        """Each row from line `start` that is not empty, with its number. Cells are stripped."""
        rows = self._delimited() if self._sheet is None else enumerate(self._sheet, 1)
        for number, row in rows:
            if number >= start:
                cells = list(map(str.strip if self.is_text else _as_text, row))
                if any(cells):
                    yield number, cells

    def plain_numbers(
        self,
        start: int,
        columns: Sequence[int],
        parsers: Mapping[int, Callable[[str], float | None]],
    ) -> Array | None:
        """These columns from line `start` on, quickly; None unless every cell is a number."""
        converters: dict[Any, Callable[[Any], float]] = {
            column: lru_cache(REMEMBERED_CELLS, typed=True)(partial(_convert, parse))
            for column, parse in parsers.items()
        }
        try:
            if self._sheet is not None:
                cells = np.array(self._sheet[start - 1 :], object)
                for column, convert in converters.items():
                    cells[:, column] = [convert(cell) for cell in cells[:, column]]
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
                converters=converters,
                ndmin=2,
            )
        except ValueError, TypeError, IndexError:
            return None

    def _delimited(self) -> Iterator[Line]:
        mark = self._separator
        reader = csv.reader(self._lines, delimiter=mark, skipinitialspace=True, strict=mark != " ")
        try:
            for row in reader:
                yield reader.line_num, row
        except csv.Error as error:
            raise RecordingError(f"{self.name}, line {reader.line_num}: {error}") from None


def _convert(parse: Callable[[str], float | None], cell: Any) -> float:
    if (value := parse(_as_text(cell))) is None:
        raise ValueError(cell)
    return value


def _as_text(cell: Any) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell).strip()


def _usual_separator(lines: list[str]) -> str:
    """The first mark that most lines hold: a comma may be a decimal one, or part of a name."""
    unquoted = (_QUOTED.sub("", line) if '"' in line else line for line in lines if line.strip())
    bare = [line.strip(" \n") for line in unquoted]
    shares = {mark: sum(mark in line for line in bare) for mark in "\t;|,"}
    most = max(shares.values())
    if most <= LEAST_SHARE_OF_LINES * len(bare):
        return " "
    usual = next(mark for mark, share in shares.items() if share > LEAST_SHARE_OF_COMMONEST * most)
    # A column of remarks may be full of semicolons. The header has none, and as many commas as
    # every other line.
    commas = {line.count(",") for line in bare}
    is_in_remarks = usual not in bare[0] and len(commas) == 1 and "," in bare[0]
    return "," if is_in_remarks else usual
