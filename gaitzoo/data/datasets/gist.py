"""The GIST pathological gait set: ten people acting six gaits before six Kinect v2 sensors."""

import re
from collections.abc import Iterator
from pathlib import Path

from gaitzoo.core.files import walk
from gaitzoo.data.dataset import Dataset, Row

_FILE = re.compile(
    r"(?P<walk>(?P<subject>human\d+)_(?P<label>\D+)\d+)_skeletondata(?P<sensor>\d+)\.csv"
)


class Gist(Dataset):
    layout = "Pathological_Gaits/human1_normal1/human1_normal1_SkeletonData1.csv"
    origin = "GIST is at https://github.com/kooksung/pathological_gait_datasets."
    demo = "gist"

    sensors: list[int] = []  # all if empty

    def scan(self, root: Path) -> Iterator[Row]:
        for folder, names in walk(root) if root.is_dir() else ():
            for name in names:
                found = _FILE.fullmatch(name.lower())
                if found and (not self.sensors or int(found["sensor"]) in self.sensors):
                    label, subject, take, view = found.group("label", "subject", "walk", "sensor")
                    yield Row(folder / name, label, subject, take, view)
