"""Text that is nothing but rows of numbers. As a JSON list, it parses several times faster."""

from typing import Any

import numpy as np
import simdjson

from gaitzoo.recordings import Array

_ROW_END = 1e308  # stands in for each line break, to show that the rows are of one length


def parse_grid(data: bytes, separator: str) -> Array | None:
    """(rows, columns), or None unless every cell is a number as JSON would write it.

    Commas that do not separate are decimal ones.
    """
    if b"[" in data:  # a list inside the list would be flattened
        return None
    if separator != ",":
        data = data.translate(bytes.maketrans(b"," + separator.encode(), b".,"))
    cells = data.rstrip().replace(b"\n", b",%r," % _ROW_END)
    try:
        listed: Any = simdjson.Parser().parse(b"[%b,%r]" % (cells, _ROW_END))
        numbers = np.frombuffer(listed.as_buffer(of_type="d"))
        rows = numbers.reshape(np.count_nonzero(numbers == _ROW_END), -1)
    except (ValueError, TypeError, RuntimeError):
        return None
    return rows[:, :-1] if (rows[:, -1] == _ROW_END).all() else None
