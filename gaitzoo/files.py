"""Finding, fingerprinting and safely writing files."""

import csv
import os
import re
import shutil
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import xxhash
from platformdirs import user_cache_path

from gaitzoo.errors import GaitzooError, RecordingError

MAX_TEXT_BYTES = 2**29
_STRAYS = {"thumbs.db", "desktop.ini", "__macosx"}


def cache_folder() -> Path:
    folder = Path(os.environ.get("GAITZOO_CACHE") or user_cache_path("gaitzoo"))
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds what patients' files hold
    return folder


def natural_order(name: object) -> list[Any]:
    """A sort key that puts 2 before 10."""
    parts = re.split(r"(\d+)", str(name).lower())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


def is_stray(name: str) -> bool:
    """Whether an operating system or an office program left this file behind."""
    return name.startswith((".", "~$")) or name.lower() in _STRAYS


def children(folder: Path) -> list[Path]:
    names = [entry.name for entry in os.scandir(folder) if not is_stray(entry.name)]
    return [folder / name for name in sorted(names, key=natural_order)]


def walk(root: Path, depth: int = 8) -> Iterator[tuple[Path, list[str]]]:
    """Each folder under `root` with the names of its files, in natural order."""
    entries = [entry for entry in os.scandir(root) if not is_stray(entry.name)]
    entries.sort(key=lambda entry: natural_order(entry.name))
    yield root, [entry.name for entry in entries if not entry.is_dir()]
    for entry in entries:
        if depth and entry.is_dir():
            yield from walk(root / entry.name, depth - 1)


def read_bytes(path: Path, limit: int = MAX_TEXT_BYTES) -> bytes:
    if path.stat().st_size > limit:
        raise RecordingError(f"{path.name} is over the limit of {limit >> 20} MB")
    return path.read_bytes()


def read_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str:
    try:
        return read_bytes(path, limit).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise RecordingError(f"{path.name} is not UTF-8 text; save it as UTF-8") from None


def fingerprint(*parts: Any) -> str:
    """A short digest of values whose `repr` is stable."""
    return xxhash.xxh3_128_hexdigest(repr(parts).encode())


def content_digest(path: Path) -> str:
    """A digest of a file's bytes, or of the names and bytes of the files in a folder."""
    if path.is_dir():
        return fingerprint([(p.name, content_digest(p)) for p in children(path) if p.is_file()])
    digest = xxhash.xxh3_128()
    with path.open("rb", buffering=0) as file:
        while chunk := file.read(2**18):
            digest.update(chunk)
    return digest.hexdigest()


def check_free(folder: Path, but: str = "") -> None:
    if folder.is_file() or folder.is_dir() and any(p.name != but for p in children(folder)):
        raise GaitzooError(
            f"{folder} is not empty: choose another --out. A run there can --resume."
        )


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """A scratch path that becomes `path`, file or folder, only once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex[:8]}-{path.name}")
    try:
        yield scratch
        scratch.replace(path)
    except OSError as error:
        error.filename = error.filename or str(path)  # so that a full disk is named
        raise
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Write a table in which no text can be taken for a formula by a spreadsheet."""

    def inert(cell: Any) -> Any:
        risky = isinstance(cell, str) and cell.lstrip(" ").startswith(tuple("=+-@\t\r"))
        return f"'{cell}" if risky else cell

    with atomic(path) as scratch, scratch.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([inert(cell) for cell in row] for row in [header, *rows])
