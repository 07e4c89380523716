"""GAIT-IST and its successor GAIT-IT: five acted gaits, seen from the side.

GAIT-IT has a front view too. An input that takes both finds it from the side view's path.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from gaitzoo.core.files import walk
from gaitzoo.data.dataset import Dataset, Row
from gaitzoo.readers.base import SPECIFIC
from gaitzoo.readers.media.images import IMAGE_SUFFIXES, FrameFolder, pictures_in, read_images
from gaitzoo.readers.options import Reading
from gaitzoo.recordings import EnergyImages, Pictures

_WALK = re.compile(
    r"(?P<label>[^/]+)/s(?:ub)?(?P<subject>\d+)/(?P<source>silhouettes|skeletons|geis|seis)/"
    r"(?:(?P<view>side|front)_view/)?(?P<walk>[^/]+)$"
)
_GAIT_IT_LABELS = {"parkinson": "parkinsonian"}
WHOLE_WALK = "full"  # the name of the whole walk's energy image, which lies beside its cycles'


class GaitIST(Dataset):
    """A folder for each class, then subject, then kind of picture, then walk."""

    layout = "normal/sub1/silhouettes/sub1normal-1_back/000106.png"
    origin = "GAIT-IST and GAIT-IT are given on request: see http://www.img.lx.it.pt/GAIT-IST/."
    demo = "gait-ist"

    source: Literal["silhouettes", "skeletons", "geis", "seis"] = "silhouettes"
    view: Literal["side", "front"] = "side"

    def scan(self, root: Path) -> Iterator[Row]:
        """A row for each walk's folder of the chosen `source` and `view`."""
        pictures = "energy" if self.source in ("geis", "seis") else "masks"
        for folder, names in walk(root) if root.is_dir() else ():
            found = _WALK.search(folder.relative_to(root).as_posix().lower())
            if not found or (found["source"], found["view"] or "side") != (self.source, self.view):
                continue
            has_pictures = any(name.lower().endswith(IMAGE_SUFFIXES) for name in names)
            if has_pictures and found["walk"] != "metadata":
                # Some walks are misnamed, so the label comes from the class folder.
                label = _GAIT_IT_LABELS.get(found["label"], found["label"])
                subject, recording = f"sub{found['subject']}", f"{label}/{found['walk']}"
                yield Row(
                    folder, label, subject, recording, self.view, reading={"pictures": pictures}
                )


class GaitIstCycles(FrameFolder):
    """A folder with an energy image of each cycle, and one of the whole walk that is left out."""

    priority = SPECIFIC

    def recognises(self, path: Path) -> bool:
        """Whether it holds the whole walk's picture."""
        with os.scandir(path) as entries:
            names = {entry.name.lower() for entry in entries}
        return any(WHOLE_WALK + suffix in names for suffix in IMAGE_SUFFIXES)

    def read(self, path: Path, reading: Reading) -> Pictures | EnergyImages:
        """Read the cycles' energy images. Pictures of any other kind are all kept."""
        pictures = pictures_in(path)
        if reading.pictures != "energy":
            recording = read_images(pictures, reading)
            if not isinstance(recording, EnergyImages):
                return recording
        cycles = [picture for picture in pictures if picture.stem.lower() != WHOLE_WALK]
        return read_images(cycles or pictures, reading.model_copy(update={"pictures": "energy"}))
