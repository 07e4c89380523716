"""Finding the recordings in a folder that has no manifest and no known layout."""

from collections.abc import Iterator
from pathlib import Path

from gaitzoo.core.files import children
from gaitzoo.readers.choosing import is_recording
from gaitzoo.readers.media.overlays import is_overlay

# Any of these marks a run, a fused run, a bundle or an export.
_OUTPUT_FILES = {"split.json", "metrics.json", "model.safetensors", "model.onnx"}


def find_recordings(root: Path) -> list[Path]:
    """The files and folders under `root` that are each one recording, in natural order.

    Each reader says which of its files are recordings, so notes, lists and gaitzoo's own reports,
    tables, overlays, runs and models are passed over.
    """
    return list(_search(root, set()))


def _search(folder: Path, visited: set[Path]) -> Iterator[Path]:
    if folder.resolve() in visited:  # a link may lead back up
        return
    visited.add(folder.resolve())
    for path in children(folder):
        if _is_output(path):
            continue
        # A walk that cannot be read is listed all the same, so that the user learns why.
        if is_recording(path):
            yield path
        elif path.is_dir():
            yield from _search(path, visited)


def _is_output(path: Path) -> bool:
    if not path.is_dir():
        return is_overlay(path)
    return any((path / name).is_file() for name in _OUTPUT_FILES)
