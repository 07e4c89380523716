"""KOA-PD-NM: people with knee osteoarthritis, with Parkinson's and with neither, from the side."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Literal

from gaitzoo.core.files import children, read_start, walk
from gaitzoo.data.dataset import Dataset, Row
from gaitzoo.data.datasets.manifest import GLANCE_BYTES, has_column, is_manifest, read_manifest
from gaitzoo.readers.media.video import VIDEO_SUFFIXES
from gaitzoo.readers.tables.table import TABLE_SUFFIXES

View = Literal["openpose", "mediapipe", "poses", "video"]  # poses: of any other estimator

DIAGNOSES = {"NM": "healthy", "KOA": "knee_osteoarthritis", "PD": "parkinsons"}
# None; early osteoarthritis or mild Parkinson's; moderate; severe.
SEVERITIES = {None: "0", "EL": "1", "ML": "1", "MD": "2", "SV": "3"}
ASPECT = 16 / 9  # of the videos, whose width and height MediaPipe divides by

# The person's number, their group, the walk's number and, for a patient, the grade.
_WALK = re.compile(r"(?P<number>\d{3})_(?P<group>NM|KOA|PD)_\d\d(?:_(?P<grade>EL|ML|MD|SV))?")
# A word that, of the two, only this estimator's columns have.
_SIGNS: dict[View, bytes] = {"mediapipe": b"visibility", "openpose": b"neck"}


class KoaPdNm(Dataset):
    """The set's videos, or tables of poses that are named after them, in any folders.

    Attributes:
        views: Which of a walk's files to use. By default its tables, or with none, its videos.
        label: What to learn: the diagnosis, or its severity from 0 to 3.
    """

    layout = "KOA/KOA_EL/001_KOA_01_EL.MOV, NM/001_NM_01.MOV or openpose/001_PD_02_ML.csv"
    origin = "KOA-PD-NM is at https://doi.org/10.17632/44pfnysy89.1."

    views: list[View] = []
    label: Literal["diagnosis", "severity"] = "diagnosis"

    def scan(self, root: Path) -> Iterator[Row]:
        """A row for each file. A walk's video and tables share a subject and a recording."""
        views = {path: _view(path) for path in _walks_under(root)}
        tables = set(views.values()) - {"video"}
        chosen = self.views or tables or ["video"]
        paths = [path for path, view in views.items() if view in chosen]
        listed = _listed_options(paths, root)
        for path in paths:
            reading = {"aspect": ASPECT} if views[path] == "mediapipe" else {}
            yield self._row(path, views[path], reading | listed.get(path.resolve(), {}))

    def _row(self, path: Path, view: View, reading: dict[str, Any]) -> Row:
        recording = path.stem.upper()
        found = _WALK.fullmatch(recording)
        assert found
        number, group, grade = found.group("number", "group", "grade")
        # People are numbered from 1 again in each group and grade.
        subject = f"{group}_{grade}_{number}" if grade else f"{group}_{number}"
        label = SEVERITIES[grade] if self.label == "severity" else DIAGNOSES[group]
        return Row(path, label, subject, recording, view, reading=reading)


def _walks_under(root: Path) -> Iterator[Path]:
    for folder, names in walk(root) if root.is_dir() else ():
        for name in names:
            stem, dot, suffix = name.partition(".")
            found = _WALK.fullmatch(stem.upper())
            if not found or (dot + suffix).lower() not in (*VIDEO_SUFFIXES, *TABLE_SUFFIXES):
                continue
            is_patient = found["group"] != "NM"
            if is_patient == bool(found["grade"]):  # without the grade, a number names nobody
                yield folder / name


def _view(path: Path) -> View:
    """A table's estimator is the one that its folder is named after, or that its columns show."""
    if path.suffix.lower() in VIDEO_SUFFIXES:
        return "video"
    for view in _SIGNS:
        if view == path.parent.name.lower():
            return view
    header = read_start(path, GLANCE_BYTES).lower()
    return next((view for view, sign in _SIGNS.items() if sign in header), "poses")


def _listed_options(paths: Iterable[Path], root: Path) -> dict[Path, dict[str, Any]]:
    """Each file's reading options, from any manifest that gives frame rates.

    The set was filmed at 30 and at 50 Hz, and MediaPipe's tables have no clock. Such a manifest
    lies in the root, beside the files or beside their folder.
    """
    folders = {folder for path in paths for folder in (root, *path.absolute().parents[:2])}
    return {
        row.path.resolve(): row.reading
        for folder in sorted(folders)
        for table in children(folder)
        if not _WALK.fullmatch(table.stem.upper()) and _lists_frame_rates(table)
        for row in read_manifest(table, required=["path"])
    }


def _lists_frame_rates(path: Path) -> bool:
    return is_manifest(path) and has_column(path, "fps")
