"""Finding, fingerprinting and safely writing files."""

import csv
import os
import re
import shutil
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from io import StringIO
from itertools import chain
from pathlib import Path
from typing import Any

import xxhash
from platformdirs import user_cache_path

from gaitzoo.core.errors import GaitzooError, RecordingError

MAX_TEXT_BYTES = 2**29  # a file that is read whole takes several times its size in memory
CHUNK_BYTES = 2**18  # read at a time for a digest
DEEPEST = 8  # levels of folders, which also ends a loop of links
SCRATCH_PREFIX = ".gaitzoo-part-"  # starts the name of whatever is still being written
_STRAYS = {"thumbs.db", "desktop.ini", "ehthumbs.db", "__macosx", "icon\r"}


def cache_folder() -> Path:
    """The user's cache folder, or `GAITZOO_CACHE`. It is made if there is none."""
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
    """What a folder holds, in natural order, without hidden and stray files."""
    names = [entry.name for entry in os.scandir(folder) if not is_stray(entry.name)]
    return [folder / name for name in sorted(names, key=natural_order)]


def with_suffix(paths: Iterable[Path], suffixes: tuple[str, ...]) -> list[Path]:
    """Those paths that have one of these lower-case suffixes, in any letter case."""
    return [path for path in paths if path.name.lower().endswith(suffixes)]


def walk(root: Path, depth: int = DEEPEST) -> Iterator[tuple[Path, list[str]]]:
    """Each folder under `root` with the names of its files, in natural order."""
    entries = [entry for entry in os.scandir(root) if not is_stray(entry.name)]
    entries.sort(key=lambda entry: natural_order(entry.name))
    yield root, [entry.name for entry in entries if not entry.is_dir()]
    for entry in entries:
        if depth and entry.is_dir():
            yield from walk(root / entry.name, depth - 1)


def read_start(path: Path, size: int) -> bytes:
    """The first `size` bytes of a file, or all of a shorter one."""
    with path.open("rb") as file:
        return file.read(size)


def read_bytes(path: Path, limit: int = MAX_TEXT_BYTES) -> bytes:
    """A file's contents, or RecordingError if it is over `limit` bytes."""
    if path.stat().st_size > limit:
        raise RecordingError(f"{path.name} is over the limit of {limit >> 20} MB")
    return path.read_bytes()


def read_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str:
    """A UTF-8 file's text, or RecordingError if it is not that or is over `limit` bytes."""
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
        while chunk := file.read(CHUNK_BYTES):
            digest.update(chunk)
    return digest.hexdigest()


def check_free(folder: Path, but: str = "") -> None:
    """Refuse an output folder that holds anything but hidden files and the one named `but`.

    Raises:
        GaitzooError: If `folder` is in use, or is a file.
    """
    if not folder.exists():
        return
    if not folder.is_dir():
        raise GaitzooError(f"{folder} is a file: choose a new or empty folder.")
    if any(path.name != but for path in children(folder)):
        holds_a_run = (folder / "split.json").is_file()
        hint = " If training was interrupted there, --resume goes on." if holds_a_run else ""
        raise GaitzooError(f"{folder} is not empty: choose another folder.{hint}")


def check_replaceable(path: Path, is_ours: Callable[[Path], bool], what: str) -> None:
    """Refuse an output file's name, unless it is free or names an earlier output of this kind.

    Args:
        path: Where the user asked for the output.
        is_ours: Tells from an existing file's content whether gaitzoo wrote it.
        what: The kind of output, for the message.

    Raises:
        GaitzooError: If something else is there.
    """
    if path.exists() and not (path.is_file() and is_ours(path)):
        raise GaitzooError(
            f"{path} exists and is not marked as a {what} by gaitzoo, so it is left as it is. "
            f"Give the {what} a name of its own."
        )


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """A scratch path that becomes `path`, file or folder, only once it is whole.

    A file at `path` is replaced, so check a name that the user chose first. A folder at `path`
    is added to, and loses nothing.
    """
    target = path.resolve()  # write through a link, not over it
    target.parent.mkdir(parents=True, exist_ok=True)
    into_folder = target.is_dir()
    home = target if into_folder else target.parent
    scratch = home / f"{SCRATCH_PREFIX}{uuid.uuid4().hex[:8]}-{target.name}"
    try:
        yield scratch
        if into_folder and scratch.is_dir():
            _move_contents(scratch, target)
        else:
            scratch.replace(target)
    except OSError as error:
        error.filename = error.filename or str(path)  # so that a full disk is named
        raise
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.unlink(missing_ok=True)


def _move_contents(source: Path, folder: Path) -> None:
    """Move all that `source` holds into `folder`, or none of it."""
    names = [path.name for path in source.iterdir()]
    for name in names:
        if os.path.lexists(folder / name):
            raise GaitzooError(f"{folder / name} already exists: choose another folder.")
    try:
        for name in names:
            (source / name).rename(folder / name)
    except BaseException:
        for name in names:
            if not (source / name).exists():
                (folder / name).rename(source / name)
        raise


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 text whole or not at all."""
    with atomic(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Write a table in which no text can be taken for a formula by a spreadsheet."""
    with atomic(path) as scratch, scratch.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(map(_inert, chain([header], rows)))


def csv_text(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    """Such a table as text."""
    text = StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_inert, chain([header], rows)))
    return text.getvalue()


def _inert(row: Sequence[Any]) -> list[Any]:
    def is_risky(cell: Any) -> bool:
        return isinstance(cell, str) and cell.lstrip(" ").startswith(tuple("=+-@\t\r"))

    return [f"'{cell}" if is_risky(cell) else cell for cell in row]
