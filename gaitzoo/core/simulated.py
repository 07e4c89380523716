"""The mark that simulated recordings carry, so that no score on them passes for a real one."""

from pathlib import Path

MARKER = "SIMULATED.txt"  # a file at the top of a simulated cohort
NOTICE = "These recordings are simulated. Scores on them prove only that the pipeline runs."


def is_simulated(path: Path) -> bool:
    """Whether a path lies in a simulated cohort."""
    return any((folder / MARKER).is_file() for folder in (path, *path.absolute().parents))
