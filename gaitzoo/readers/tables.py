"""Rows of text from tables, as people and spreadsheets save them."""

import csv
import re
from collections.abc import Iterator
from io import BytesIO, StringIO
from itertools import islice
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from gaitzoo.errors import RecordingError
from gaitzoo.files import MAX_TEXT_BYTES, read_bytes, read_text

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")
HEADER_WITHIN = 30  # rows: titles and remarks may stand above a header

Line = tuple[int, list[str]]


def read_rows(path: Path) -> Iterator[Line]:
    """Each row that is not empty, with its line number. Cells are stripped."""
    rows = _workbook(path) if path.suffix.lower() == ".xlsx" else _delimited(path)
    for number, row in rows:
        cells = [cell.strip() for cell in row]
        if any(cells):
            yield number, cells


def _delimited(path: Path) -> Iterator[Line]:
    lines = StringIO(read_text(path), newline=None)
    head = [line for line in islice(lines, 2 * HEADER_WITHIN) if line.strip()]
    lines.seek(0)
    separator = _separator(head)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=separator != " ")
    try:
        for row in reader:
            yield reader.line_num, row
    except csv.Error as error:
        raise RecordingError(f"{path.name}, line {reader.line_num}: {error}") from None


def _separator(lines: list[str]) -> str:
    """The first mark that most lines hold: a comma may be a decimal one, or part of a name."""
    bare = [re.sub(r'"[^"]*"', "", line).strip(" \n") for line in lines]
    shares = {mark: sum(mark in line for line in bare) for mark in "\t;|,"}
    most = max(shares.values())
    if most <= len(bare) / 4:
        return " "
    return next(mark for mark, share in shares.items() if share > 0.6 * most)


def _workbook(path: Path) -> Iterator[Line]:
    from python_calamine import CalamineError, CalamineWorkbook

    data = BytesIO(read_bytes(path))
    try:
        if sum(member.file_size for member in ZipFile(data).infolist()) > MAX_TEXT_BYTES:
            raise RecordingError(f"{path.name} unpacks to over {MAX_TEXT_BYTES >> 20} MB")
        data.seek(0)
        book = CalamineWorkbook.from_filelike(data)
        sheet = max(map(book.get_sheet_by_name, book.sheet_names), key=lambda s: s.height * s.width)
    except (BadZipFile, CalamineError) as error:
        raise RecordingError(f"{path.name} is not a readable workbook: {error}") from None
    for number, row in enumerate(sheet.to_python(), 1):
        yield number, [str(c).removesuffix(".0") if isinstance(c, float) else str(c) for c in row]
