"""Which landmark of the body a marker's label means."""

import re
from functools import lru_cache

from gaitzoo.recordings.joints import SIDES

# Each landmark's spellings, the best first, in lower case and without separators or the side.
PAIRED = {
    "asis": "asis asi ias",
    "psis": "psis psi ips",
    "hip_centre": "hjc hipjc fep vhi hipcentre hipcenter hip",
    "trochanter": "ftc gtr tro grt",
    "knee_centre": "kjc kneejc feo vkn",
    "knee_lateral": "kne knee kneelat fle lfc lek lep knee1 knjntln",
    "knee_medial": "knm kneemedial kneemed mknee fme mfc mek mep",
    "ankle_centre": "ajc anklejc tio van",
    "ankle_lateral": "ank ankle anklelat fal lmal lm lml lma mall",
    "ankle_medial": "med anklemedial anklemed mankle tam mmal mm mml",
    "heel": "hee heel fcc calc cal",
    "foot": "toe to mt2 fm2 toetip bigtoe met mt1 fm1 mt5 fm5 5th",
    "shoulder": "sho shoulder sae saj acromium acromion should ac",
    "elbow": "elb elbow elbowlat hle el ep",
    "wrist": "wra wri wrist wristradius wristlat rsp wl wr",
}
SINGLE = {"sacrum": "sacr sacrum vsac vsacral sacral", "head": "hedo head tophead thea"}


@lru_cache(maxsize=4096)
def landmark_of(label: str) -> tuple[str, int] | None:
    """The landmark that a label means and the rank of its spelling, or None if it means none."""
    letters = re.sub(r"[^a-z0-9]", "", label.rpartition(":")[2].lower())
    return _SPELLINGS.get(re.sub(r"cgm\d*$", "", letters))


def _spellings() -> dict[str, tuple[str, int]]:
    table = {}
    for landmark, spellings in SINGLE.items():
        for rank, spelling in enumerate(spellings.split()):
            table[spelling] = (landmark, rank)
    for landmark, spellings in PAIRED.items():
        for rank, spelling in enumerate(spellings.split()):
            for side in SIDES:
                table[side[0] + spelling] = (f"{side}_{landmark}", rank)
    return table


_SPELLINGS = _spellings()
