"""The cells of Excel and OpenDocument workbooks."""

import re
import zlib
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile, is_zipfile

from gaitzoo.core.errors import RecordingError
from gaitzoo.core.files import MAX_TEXT_BYTES, read_bytes

WORKBOOK_SUFFIXES = (".xlsx", ".xls", ".ods")
MAX_CELLS = 50_000_000  # of a sheet. An .xls sheet cannot hold so many.

_XLSX_CORNER = re.compile(rb'<dimension ref="\w+:([A-Z]{1,9})(\d+)"')
_XLSX_CORNER_WITHIN = 4096  # bytes
_ODS_TAG = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)(\s[^<>]*)?/?>")
_ODS_REPEATS = re.compile(rb'-repeated="(\d{1,18})"')


def is_workbook(path: Path) -> bool:
    """Whether a file is named as a workbook."""
    return path.suffix.lower() in WORKBOOK_SUFFIXES


def largest_sheet(path: Path) -> list[list[Any]]:
    """The rows of a workbook's largest sheet.

    Raises:
        RecordingError: If it is no workbook, or would take too much memory.
    """
    return _largest_sheet(read_bytes(path), path.name)


@lru_cache(maxsize=1)  # a workbook has no top to look at, so telling what it is parses all of it
def _largest_sheet(content: bytes, name: str) -> list[list[Any]]:
    from python_calamine import CalamineError, CalamineWorkbook

    data = BytesIO(content)
    try:
        if is_zipfile(data):
            _check_size(name, ZipFile(data))
        data.seek(0)
        book = CalamineWorkbook.from_filelike(data)
        sheets = [
            book.get_sheet_by_name(title, load_merged_cells=False) for title in book.sheet_names
        ]
    except (BadZipFile, CalamineError, zlib.error) as error:
        raise RecordingError(
            f"{name} is not a readable workbook ({error}). If it is text, name it .csv"
        ) from None
    if not sheets:
        return []
    return max(sheets, key=lambda sheet: sheet.height * sheet.width).to_python()


def _check_size(name: str, book: ZipFile) -> None:
    """A small file can unpack to gigabytes, and so can one stray cell in a far corner."""
    if sum(member.file_size for member in book.infolist()) > MAX_TEXT_BYTES:
        raise RecordingError(f"{name} unpacks to over {MAX_TEXT_BYTES >> 20} MB")
    for member in book.infolist():
        if member.filename == "content.xml":
            rows, columns = _ods_extent(book.read(member))
        else:
            rows, columns = _xlsx_extent(book.open(member).read(_XLSX_CORNER_WITHIN))
        if rows * columns > MAX_CELLS:
            raise RecordingError(
                f"{name} spans over {MAX_CELLS} cells, to {_letters(columns)}{rows}: "
                "delete the stray ones"
            )


def _letters(column: int) -> str:
    """A column's name in a spreadsheet: 1 is A, and 27 is AA."""
    before, last = divmod(column - 1, 26)
    return (_letters(before) if before else "") + chr(ord("A") + last)


def _xlsx_extent(xml: bytes) -> tuple[int, int]:
    if not (corner := _XLSX_CORNER.search(xml)):
        return 0, 0
    columns = 0
    for letter in corner[1]:
        columns = 26 * columns + letter - ord("A") + 1
    return int(corner[2]), columns


def _ods_extent(xml: bytes) -> tuple[int, int]:
    """The last row and column that hold a value. A run of like rows or cells is stored once."""
    row = column = last_row = last_column = 0
    for tag in _ODS_TAG.finditer(xml):
        kind, attributes = tag.groups(b"")
        repeats = int(found[1]) if (found := _ODS_REPEATS.search(attributes)) else 1
        if kind == b"table":
            row = 0
        elif kind == b"table-row":
            row, column = row + repeats, 0
        else:
            column += repeats
            if b"value" in attributes:
                last_row, last_column = max(last_row, row), max(last_column, column)
    return last_row, last_column
