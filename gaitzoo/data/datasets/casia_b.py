"""CASIA-B: 124 people, each walking normally, with a bag and in a coat, from 11 views."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from gaitzoo.core.files import walk
from gaitzoo.data.dataset import Dataset, Row
from gaitzoo.readers.media.archives import ARCHIVE_SUFFIXES, archived_folders

_WALK = r"(?P<subject>\d{3})[-/](?P<condition>nm|bg|cl)-(?P<take>\d\d)[-/](?P<view>\d{3})"
_PATTERNS = {
    "silhouettes": re.compile(_WALK + "$"),
    "videos": re.compile(_WALK + r"\.avi$"),
    "geis": re.compile(_WALK + r"\.png$"),
}
_ARCHIVE = re.compile(r"\d{3}(?P<suffix>\..+)")  # one for each person
FPS = 25.0
# The usual protocol trains on the first people. The others' first normal walks are the gallery.
TRAINING_PEOPLE, ALL_PEOPLE, GALLERY_WALKS = 74, 124, 4


class CasiaB(Dataset):
    """Its silhouettes, videos or energy images. The label is the person."""

    layout = "001/nm-01/090/001-nm-01-090-001.png, 001.tar.gz or video/001-nm-01-090.avi"
    origin = (
        "CASIA-B is given on request by the Institute of Automation, Chinese Academy of Sciences."
    )
    demo = "casia-b"

    source: Literal["auto", "silhouettes", "videos", "geis"] = "auto"  # auto: the first there is
    views: list[int] = []  # in degrees; all if empty
    conditions: list[Literal["nm", "bg", "cl"]] = ["nm", "bg", "cl"]

    def scan(self, root: Path) -> Iterator[Row]:
        """A row for each walk and view, in the fold `train`, `gallery` or `probe`."""
        rows: list[Row] = []
        for source in _PATTERNS if self.source == "auto" else [self.source]:
            rows = rows or list(self._rows(root, source))
        people = sorted({int(row.subject) for row in rows})
        last = TRAINING_PEOPLE
        if people and people[-1] <= last:  # a small part of the set is divided in the same ratio
            last = people[(len(people) - 1) * TRAINING_PEOPLE // ALL_PEOPLE]
        return (replace(row, fold="train") if int(row.subject) <= last else row for row in rows)

    def _rows(self, root: Path, source: str) -> Iterator[Row]:
        seen = set()  # an archive may lie beside its unpacked copy
        for path in _candidates(root, source) if root.is_dir() else ():
            found = _PATTERNS[source].search(path.as_posix().lower())
            if not found or found["condition"] not in self.conditions or found.groups() in seen:
                continue
            seen.add(found.groups())
            subject, condition, take, view = found.groups()
            if self.views and int(view) not in self.views:
                continue
            reading: dict[str, Any] = {"fps": FPS}
            if source != "videos":
                reading["pictures"] = "energy" if source == "geis" else "masks"
            elif (empty := path.with_name(f"{subject}-bkgrd-{view}.avi")).exists():
                reading["background"] = empty
            role = "gallery" if condition == "nm" and int(take) <= GALLERY_WALKS else "probe"
            recording = f"{subject}-{condition}-{take}"
            yield Row(path, subject, subject, recording, view, role, condition, reading)


def _candidates(root: Path, source: str) -> Iterator[Path]:
    for folder, names in walk(root):
        if source != "silhouettes":
            yield from (folder / name for name in names)
            continue
        yield folder
        for name in names:
            archive = _ARCHIVE.fullmatch(name.lower())
            if archive and archive["suffix"] in ARCHIVE_SUFFIXES:
                yield from archived_folders(folder / name)
