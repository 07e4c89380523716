"""`measure --out`: a table with a line for each recording and a column for each measure."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from gaitzoo.core.files import write_csv
from gaitzoo.gait.measures import MEASURES, STRIDE_MEASURES
from gaitzoo.measuring.measurement import Measurement
from gaitzoo.measuring.tables import plain
from gaitzoo.reports.measure_wording import by_reason, whole_strides
from gaitzoo.reports.output_names import check_table_name

FIRST_COLUMNS = ("input", "reason", "error", "person", "simulated", "strides")
# Each column of numbers, with its measure and the field of that measure's summary.
NUMBERS = {name: (name, "value") for name in MEASURES} | {
    f"{name}_{field}": (name, field)
    for name in STRIDE_MEASURES
    for field in ("left", "right", "spread")
}
LATER_COLUMNS = (*NUMBERS, "unknown", "notes")


def check_measure_table_path(path: Path) -> None:
    """Refuse a name for a table of measures if any other kind of file has it.

    Raises:
        GaitzooError: If writing there would destroy something.
    """
    check_table_name(path, FIRST_COLUMNS, lambda name: name in LATER_COLUMNS, "table of measures")


def write_measure_table(
    path: str | Path, measurements: Measurement | Iterable[Measurement]
) -> None:
    """Write measures as CSV. What cannot be known is an empty cell.

    Args:
        path: A free name, or that of an earlier table of measures.
        measurements: What `gaitzoo.measure` returned. The file appears once it is whole.

    Raises:
        GaitzooError: If another kind of file has that name.
    """
    check_measure_table_path(Path(path))
    if isinstance(measurements, Measurement):
        measurements = [measurements]
    write_csv(Path(path), [*FIRST_COLUMNS, *LATER_COLUMNS], map(_line, measurements))


def _line(measured: Measurement) -> list[Any]:
    summaries, analysis = measured.summaries, measured.analysis
    unknown = by_reason(summaries, MEASURES) if analysis else {}
    return [
        measured.input,
        measured.reason,
        measured.error,
        measured.person,
        measured.simulated,
        whole_strides(analysis) if analysis else None,
        *(plain(getattr(summaries[name], field)) for name, field in NUMBERS.values()),
        " | ".join(f"{', '.join(names)}: {reason}" for reason, names in unknown.items()),
        " | ".join(f"{note}: {times}" for note, times in measured.notes.items()),
    ]
