"""Advice for a table that does not name its joints: the format file that would read it."""

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np

from gaitzoo.readers.skeletons import coordinates
from gaitzoo.readers.skeletons.headers import Head, part_named
from gaitzoo.readers.skeletons.layouts import fitting_layout
from gaitzoo.readers.tables.numbers import number
from gaitzoo.readers.tables.table import Table
from gaitzoo.recordings import Array
from gaitzoo.recordings.joints import LAYOUTS

CELLS_QUOTED, CHARACTERS_QUOTED = 4, 60  # of the table's first line, in the message
SAMPLED_ROWS = 600  # 20 s at 30 Hz, in which a body is seen whole
MOST_BEFORE = 8  # columns before the first joint's
COLUMNS_PER_JOINT = (2, 3, 4, 5, 7, 8)  # x and y, then perhaps z, confidences and a quaternion


def advice(table: Table, head: Head) -> str:
    """Say that the joints have no names, with a format file if some layout makes a body of them."""
    start = ", ".join((head.names or head.first)[:CELLS_QUOTED])[:CHARACTERS_QUOTED]
    cause = f"no header names its joints (as in left_knee_x, left_knee_y); it starts with '{start}'"
    with np.errstate(all="ignore"):
        keys = next(_fitting_formats(table, head), None)
    if keys is None:
        return f"{cause}. Describe it in a --format file"
    lines = "".join(f"\n  {key}: {value}" for key, value in keys.items())
    return (
        f"{cause}. Its columns fit a body as {keys['layout']}. If that is its tracker, "
        f"save these lines as format.yaml and give --format format.yaml:{lines}"
    )


def _fitting_formats(table: Table, head: Head) -> Iterator[dict[str, str | int]]:
    width = head.width
    rows = [cells + [""] * width for _, cells in islice(table.lines(head.start), SAMPLED_ROWS)]
    values = np.array([[number(cell) for cell in row[:width]] for row in rows], float)
    first_x = next((place for place, name in enumerate(head.names) if _is_x(name)), None)
    for joints in sorted({len(layout) for layout in LAYOUTS.values()}, reverse=True):
        for step in COLUMNS_PER_JOINT:
            # Shifted by a column, poses can still look like a body. So unless the header marks an
            # x, the joints must fill the row to its end.
            first = width - joints * step if first_x is None else first_x
            if not 0 <= first <= min(MOST_BEFORE, width - joints * step):
                continue
            block = values[:, first : first + joints * step].reshape(len(values), joints, step)
            keys, positions = _meaning(block)
            if layout := fitting_layout(positions):
                yield {"layout": layout, "first_column": first + 1, **keys}


def _is_x(name: str) -> bool:
    pieces = re.split(r"[\d\W_]+", name)
    return bool(re.search(r"\d", name)) and any(part_named(piece) == "x" for piece in pieces)


def _meaning(block: Array) -> tuple[dict[str, int], Array]:
    """The format's keys for each joint's columns (N, J, K), and the positions among them."""
    step = block.shape[2]
    keys = {"columns_per_joint": step}
    if step == 2 or coordinates.third_is_confidence(block[..., :3]):
        keys["dimensions"] = 2
        if step > 2:
            keys["confidence"] = 3
        return keys, block[..., :2]
    if step in (4, 5) and not (block[..., 3] < 0).any():
        keys["confidence"] = 4
    is_flat = coordinates.run_from_0_to_1(block) and coordinates.has_guessed_depth(block[..., :3])
    return keys, block[..., : 2 if is_flat else 3]
