"""The points of a TRC file."""

from pathlib import Path

import numpy as np

from gaitzoo.core.files import read_text
from gaitzoo.readers.mocap.points import Points


def read_trc(path: Path) -> Points:
    """Read a TRC file's points."""
    lines = read_text(path).splitlines()
    header = dict(zip(lines[1].lower().split(), lines[2].split(), strict=False))
    labels = [cell.strip() for cell in lines[3].split("\t")[2::3]]
    rows = [line.split("\t") for line in lines[5:] if line.strip()]
    values = np.full((len(rows), 2 + 3 * len(labels)), np.nan)
    for index, row in enumerate(rows):
        cells = [cell.strip() or "nan" for cell in row[: values.shape[1]]]
        values[index, : len(cells)] = cells
    times = np.arange(len(rows)) / float(header["datarate"])
    stored = values[:, 2:].reshape(len(rows), len(labels), 3)
    return Points(labels, stored, times, header.get("units", ""))
