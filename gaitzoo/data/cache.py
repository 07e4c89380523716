"""Arrays kept on disk under a key, written as they are made and read back memory-mapped."""

import json
import math
import os
import re
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from filelock import FileLock

from gaitzoo.core.files import SCRATCH_PREFIX, atomic, cache_folder, write_text
from gaitzoo.recordings import Array

LARGE_BYTES = 2**28  # from here on, rows are read from the file and not through the map
KEPT_SECONDS = 30 * 86400  # since it was last used
_KEY = re.compile(r"[0-9a-f]{32}(-[0-9a-f]{32})*")  # one or more fingerprints
SEARCHED_ARRAYS = 4  # for rows to use again: enough for a few data sets that are worked on in turn

Facts = dict[str, Any]  # of one recording, kept as JSON beside its rows of an array


@dataclass(frozen=True)
class Stored:
    """A cached array. Sent to a worker process, it travels as its key and not its contents."""

    key: str
    values: Array
    facts: Any

    def __reduce__(self) -> tuple[Any, ...]:
        return _open, (self.key,)


class _Index(NamedTuple):
    """What `KEY.json` says of the bare values in `KEY.bin`."""

    shape: tuple[int, ...]
    dtype: np.dtype
    facts: Any


def cached(
    key: str, make: Callable[[], Iterable[Array]], facts: Callable[[], Any] = dict
) -> Stored:
    """The array under `key`, which is made first if there is none or it is damaged.

    Args:
        key: One or more fingerprints of all that decides the array, joined by hyphens.
        make: Gives the array in chunks along its first axis.
        facts: Called once they are all made. What it returns is kept with them, as JSON.
    """
    stored = _open(key)
    if stored:
        return stored
    home = _home()
    home.mkdir(exist_ok=True)
    with FileLock(home / f"{key}.lock"):  # another run may be making the same array
        if not _open(key):
            _tidy(key)
            _write(key, make, facts)
    stored = _open(key)
    assert stored is not None
    return stored


def earlier_rows(family: str) -> dict[str, Callable[[], tuple[Array, Facts]]]:
    """What was made the same way before, so that one new file costs one file's work.

    Args:
        family: How the arrays' keys start. Each array's facts list its recordings under `rows`,
            each with its own `key` and, unless it failed, the number `n` of rows that it has.

    Returns:
        For each recording's key, a function that fetches its rows and its facts.
    """

    def fetch(stored: Stored, start: int, facts: Facts) -> tuple[Array, Facts]:
        return rows_at(stored, np.arange(start, start + facts["n"])), facts

    found: dict[str, Callable[[], tuple[Array, Facts]]] = {}
    latest = sorted(_home().glob(f"{family}*.json"), key=_last_used)[-SEARCHED_ARRAYS:]
    for stored in filter(None, (_open(path.stem) for path in latest)):
        start = 0
        for facts in stored.facts["rows"]:
            if "n" in facts:
                found[facts["key"]] = partial(fetch, stored, start, facts)
                start += facts["n"]
    return found


def rows_at(stored: Stored, at: Array) -> Array:
    """A copy of some rows. Those of a large array are read, or its pages would all stay mapped."""
    if stored.values.nbytes < LARGE_BYTES:
        return stored.values[at]
    rows = np.empty((len(at), *stored.values.shape[1:]), stored.values.dtype)
    with (_home() / f"{stored.key}.bin").open("rb", buffering=0) as file:
        for row, index in zip(rows, at.tolist(), strict=True):
            file.seek(index * row.nbytes)
            file.readinto(row)
    return rows


def _home() -> Path:
    return cache_folder() / "arrays"


def _write(key: str, make: Callable[[], Iterable[Array]], facts: Callable[[], Any]) -> None:
    shape, dtype = [0], "uint8"
    with atomic(_home() / f"{key}.bin") as scratch:
        with scratch.open("wb") as file:
            for chunk in make():
                file.write(chunk.tobytes())
                shape, dtype = [shape[0] + len(chunk), *chunk.shape[1:]], chunk.dtype.name
        # Before the array has its name, as only its index shows that it may be deleted.
        index = {"shape": shape, "dtype": dtype, "facts": facts()}
        write_text(_home() / f"{key}.json", json.dumps(index))


def _read_index(key: str) -> _Index | None:
    """None if the file is absent, damaged or another program's."""
    try:
        index = _Index(**json.loads((_home() / f"{key}.json").read_bytes()))
        return _Index(tuple(map(int, index.shape)), np.dtype(index.dtype), index.facts)
    except OSError, ValueError, TypeError:
        return None


def _open(key: str) -> Stored | None:
    index, path = _read_index(key), _home() / f"{key}.bin"
    if index is None:
        return None
    try:
        values: Any = np.memmap(path, index.dtype, "r", shape=index.shape) if index.shape[0] else []
    except OSError, ValueError:  # absent or cut short
        return None
    with suppress(OSError):  # it may be another user's
        os.utime(path.with_suffix(".json"))
        os.utime(path)
    return Stored(key, np.asarray(values), index.facts)


def _last_used(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except FileNotFoundError:  # another run has just moved it
        return time.time()


def _tidy(key: str) -> None:
    """Delete what has long been unused, and what a killed run had written of this array.

    `GAITZOO_CACHE` may name a folder that other programs use, and they too name files by digests.
    So a file is deleted only if it has our scratch prefix, or an index of ours vouches for it.
    """
    for path in list(_home().iterdir()):
        unused = time.time() - _last_used(path) > KEPT_SECONDS
        with suppress(OSError):  # another run may be tidying too
            if path.name.startswith(SCRATCH_PREFIX):
                if unused or path.stem.endswith(key):
                    path.unlink()
            elif unused and path.suffix == ".json" and path.stem != key:
                _delete_if_ours(path.stem)


def _delete_if_ours(key: str) -> None:
    index = _read_index(key) if _KEY.fullmatch(key) else None
    if index is None:
        return
    sizes = {"bin": math.prod(index.shape) * index.dtype.itemsize, "lock": 0}
    for suffix, size in sizes.items():
        path = _home() / f"{key}.{suffix}"
        if path.is_file() and path.stat().st_size == size:
            path.unlink()
    (_home() / f"{key}.json").unlink()
