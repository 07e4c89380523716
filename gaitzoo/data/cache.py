"""Arrays kept on disk under a key, written as they are made and read back memory-mapped."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from filelock import FileLock

from gaitzoo.files import atomic, cache_folder, write_text
from gaitzoo.recordings import Array

LARGE_BYTES = 2**28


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
    home = cache_folder() / "arrays"
    home.mkdir(exist_ok=True)
    with FileLock(home / f"{key}.lock"):  # another run may be making the same array
        if not _open(key):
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


def rows_at(stored: Stored, at: Array) -> Array:
    """A copy of some rows. Those of a large array are read, or its pages would all stay mapped."""
    if stored.values.nbytes < LARGE_BYTES:
        return stored.values[at]
    rows = np.empty((len(at), *stored.values.shape[1:]), stored.values.dtype)
    with (cache_folder() / "arrays" / f"{stored.key}.bin").open("rb", buffering=0) as file:
        for row, index in zip(rows, at.tolist(), strict=True):
            file.seek(index * row.nbytes)
            file.readinto(row)
    return rows


def _open(key: str) -> Stored | None:
    path = cache_folder() / "arrays" / key
    try:
        index = json.loads(path.with_suffix(".json").read_bytes())
        shape, dtype = tuple(index["shape"]), index["dtype"]
        values: Any = (
            np.memmap(path.with_suffix(".bin"), dtype, "r", shape=shape) if shape[0] else []
        )
    except (OSError, ValueError):  # absent or cut short
        return None
    return Stored(key, np.asarray(values), index["facts"])
