"""GAIT-IST and its successor GAIT-IT: five acted gaits, seen from the side."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from gaitzoo.core.files import walk
from gaitzoo.data.dataset import Dataset, Row
from gaitzoo.readers.images import IMAGE_SUFFIXES

_WALK = re.compile(
    r"(?P<label>[^/]+)/s(?:ub)?(?P<subject>\d+)/(?P<source>silhouettes|skeletons|geis|seis)/"
    r"(?:(?P<view>side|front)_view/)?(?P<walk>[^/]+)$"
)
_GAIT_IT_LABELS = {"parkinson": "parkinsonian"}


class GaitIST(Dataset):
    layout = "normal/sub1/silhouettes/sub1normal-1_back/000106.png"
    origin = "GAIT-IST and GAIT-IT are given on request: see http://www.img.lx.it.pt/GAIT-IST/."
    demo = "gait-ist"

    source: Literal["silhouettes", "skeletons", "geis", "seis"] = "silhouettes"
    view: Literal["side", "front"] = "side"

    def scan(self, root: Path) -> Iterator[Row]:
        pictures = "energy" if self.source in ("geis", "seis") else "masks"
        for folder, names in walk(root) if root.is_dir() else ():
            found = _WALK.search(folder.relative_to(root).as_posix().lower())
            if not found or (found["source"], found["view"] or "side") != (self.source, self.view):
                continue
            if found["walk"] != "metadata" and any(
                n.lower().endswith(IMAGE_SUFFIXES) for n in names
            ):
                # Some walks are misnamed, so the label comes from the class folder.
                label = _GAIT_IT_LABELS.get(found["label"], found["label"])
                subject, recording = f"sub{found['subject']}", f"{label}/{found['walk']}"
                yield Row(
                    folder, label, subject, recording, self.view, reading={"pictures": pictures}
                )
