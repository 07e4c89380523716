"""Arrays kept on disk under a key, written as they are made and read back memory-mapped."""

import json
import os
import re
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from gaitzoo.files import atomic, cache_folder, write_text
from gaitzoo.recordings import Array

LARGE_BYTES = 2**28
KEPT_SECONDS = 30 * 86400  # since it was last used
_OURS = re.compile(r"[0-9a-f.-]{32,}\.(bin|json|lock)")


@dataclass(frozen=True)
class Stored:
    """A cached array. Sent to a worker process, it travels as its key and not its contents."""

    key: str
    values: Array
    facts: Any

    def __reduce__(self) -> tuple[Any, ...]:
        return _open, (self.key,)


def cached(
    key: str, make: Callable[[], Iterable[Array]], facts: Callable[[], Any] = dict
) -> Stored:
    """The array under `key`; if there is none or it is damaged, the chunks of `make()` joined.

    `facts()` is called once they are all made, and its JSON is kept with them.
    """
    if stored := _open(key):
        return stored
    home = _home()
    home.mkdir(exist_ok=True)
    with FileLock(home / f"{key}.lock"):  # another run may be making the same array
        if not _open(key):
            _tidy(key)
            shape, dtype = [0], "uint8"
            with atomic(home / f"{key}.bin") as scratch, scratch.open("wb") as file:
                for chunk in make():
                    file.write(chunk.tobytes())
                    shape, dtype = [shape[0] + len(chunk), *chunk.shape[1:]], chunk.dtype.name
            index = {"shape": shape, "dtype": dtype, "facts": facts()}
            write_text(home / f"{key}.json", json.dumps(index))
    stored = _open(key)
    assert stored is not None
    return stored


def latest(prefix: str, most: int = 4) -> list[Stored]:
    """The arrays whose keys start with `prefix` that were last used."""
    paths = sorted(_home().glob(f"{prefix}*.json"), key=_last_used)[-most:]
    return [stored for path in paths if (stored := _open(path.stem))]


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


def _open(key: str) -> Stored | None:
    index_path, path = (_home() / f"{key}.{suffix}" for suffix in ("json", "bin"))
    try:
        index = json.loads(index_path.read_bytes())
        shape, dtype = tuple(index["shape"]), index["dtype"]
        values: Any = np.memmap(path, dtype, "r", shape=shape) if shape[0] else []
    except (OSError, ValueError):  # absent or cut short
        return None
    with suppress(OSError):  # it may be another user's
        os.utime(index_path)
        os.utime(path)
    return Stored(key, np.asarray(values), index["facts"])


def _last_used(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except FileNotFoundError:  # another run has just moved it
        return time.time()


def _tidy(key: str) -> None:
    """Delete what has long been unused, and what a killed run had written of this array."""
    for path in _home().iterdir():
        half_made = path.name.startswith(".") and path.stem.endswith(key)
        stale = path.stem != key and time.time() - _last_used(path) > KEPT_SECONDS
        if _OURS.fullmatch(path.name) and (half_made or stale):
            with suppress(OSError):
                path.unlink()
