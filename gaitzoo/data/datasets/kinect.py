"""A user's own recordings, in class and subject folders."""

from collections.abc import Iterator
from pathlib import Path

from gaitzoo.core.files import children
from gaitzoo.data.dataset import Dataset, Row
from gaitzoo.data.datasets.manifest import one_spelling
from gaitzoo.readers.choosing import is_recording, readers

LEVELS = 2  # of folders: classes, then subjects


class Kinect(Dataset):
    """A folder for each class, holding a folder of recordings for each subject."""

    layout = "CLASS/SUBJECT/walk1.csv"
    demo = "kinect"

    def scan(self, root: Path) -> Iterator[Row]:
        """A row for each file that a reader lists the suffix of, and for each folder of frames."""
        classes = _folders(root)
        while len(classes) == 1 and _depth(root) > LEVELS:
            root = classes[0]  # the folder that an archive unpacked into
            classes = _folders(root)
        suffixes = tuple(readers().suffixes)
        rows = [
            Row(path, label.name, subject.name, f"{label.name}/{subject.name}/{path.stem}")
            for label in classes
            for subject in _folders(label)
            for path in children(subject)
            if _may_be_recording(path, suffixes)
        ]
        yield from one_spelling(rows)


def _may_be_recording(path: Path, suffixes: tuple[str, ...]) -> bool:
    if path.is_dir():
        return not _folders(path) or is_recording(path)
    return path.name.lower().endswith(suffixes)


def _folders(folder: Path) -> list[Path]:
    return [path for path in children(folder) if path.is_dir()] if folder.is_dir() else []


def _depth(folder: Path, most: int = LEVELS + 1) -> int:
    inner = _folders(folder)
    return 1 + _depth(inner[0], most - 1) if inner and most else 0
