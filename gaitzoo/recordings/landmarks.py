"""Marker names: the labels of every usual marker set, in one vocabulary of body landmarks."""

import re
from functools import lru_cache
from typing import NamedTuple

from gaitzoo.recordings.joints import SIDES, both

# Each landmark's spellings, the best first: in lower case, with no separators and no side. The
# two-letter ones at the ends are what is left of `R.Knee` and the like, cut to four characters.
# A plain `hip`, `knee` or `ankle` is on the skin in some sets and is the joint's centre in others.
_PAIRED = {
    "asis": "asis asi ias asp fwt waistfront pelvisfront as",
    "psis": "psis psi ips psp bwt waistback pelvisback ps",
    "hip_centre": "hjc hipjc hipcentre hipcenter hipjointcentre hipjointcenter hipjoint fep hjcreg",
    "hip": "hip",
    "trochanter": "ftc gtr tro grt gt gtro gtroc gtroch troc troch trochanter greatertrochanter",
    "knee_centre": "kjc kneejc kneecentre kneecenter kneejointcentre kneejointcenter kneejoint feo",
    "knee_lateral": (
        "kne kneelateral kneelat lateralknee latknee lknee lkne lkn kneeout knl fle lfc lfe lek lep"
        " le lepi latepi lateralepicondyle lcon latcon knee1 knjntln"
    ),
    "knee": "knee kn",
    "knee_medial": (
        "knm kneemedial kneemed medialknee medknee mknee mkne mkn kneein kni knem fme mfc mfe mek"
        " mep me mepi medepi medialepicondyle mcon medcon kneem"
    ),
    "ankle_centre": (
        "ajc anklejc anklecentre anklecenter anklejointcentre anklejointcenter anklejoint tio"
    ),
    "ankle_lateral": (
        "ank anklelateral anklelat lateralankle latankle lankle lank ankleout ankl fal lmal lml lma"
        " lm latmal latmall lateralmalleolus mall malleolus"
    ),
    "ankle": "ankle an",
    "ankle_medial": (
        "med anklemedial anklemed medialankle medankle mankle mank anklein ankm anm tam mmal mml"
        " mma mm medmal medmall medialmalleolus anklem"
    ),
    "heel": "hee heel fcc calc calcaneus cal ca hel pca he",
    "toe": "toe to mt2 fm2 2mt smh d2mt mth2 2meta meta2 met2 mt3 toes bigtoe footindex foot",
    "metatarsal_1": "mt1 fm1 1mt fmh fm d1mt d1m dmt1 mth1 1meta meta1 met1 toemed toemedial toein",
    "metatarsal_5": (
        "mt5 fm5 5mt vmh vm d5mt d5m dmt5 mth5 5meta meta5 met5 5th met toelat toelateral toeout"
        " smalltoe"
    ),
    "toe_tip": "toetip hlx hallux dm1 pm6",
    "shoulder_centre": "sjc shoulderjc shouldercentre shouldercenter hup",
    "shoulder": "sho shoulder sae saj acromion acromium acr acro should shld shouldertop cla ac sh",
    "elbow_centre": "ejc elbowjc elbowcentre elbowcenter huo",
    "elbow_lateral": "elb elbow elbowlateral elbowlat lelbow lelb elbowout hle lel lee el ep",
    "elbow_medial": "elbowmedial elbowmed melbow melb elbm hme mel mee em",
    "wrist_centre": "wjc wristjc wristcentre wristcenter rao",
    "wrist_lateral": "wra wristlateral wristlat wristradius lwrist rsp faradius wl lw wri wrist wr",
    "wrist_medial": "wrb wristmedial wristmed wristulna mwrist usp uhe faulna wm mw",
    "head_front": "fhd hdf headfront ah",
    "head_back": "bhd hdb headback ph",
    "head_side": "ear temple head",
}
_SINGLE = {
    "sacrum": "sacr sacrum sacral sac vsa midpsis mpsis s2 s1",
    "c7": "c7 cv7",
    "jugular_notch": "clav clavicle sjn snj ij jn jug jugularnotch",
    "head": "head hedo nose",
    "head_top": "headtop tophead thea vertex",
}
# Any number of markers may lie on these, as in a cluster.
_SEGMENTS = {
    "thigh": re.compile(r"(ant|post|[dp])?(thi|tha[dp]|th\d|t\d|fem).*"),
    "shank": re.compile(r"(ant|post|[dp])?(sha|shn|shin|sh\d|sk\d|s\d|tb\d|tib|tia[dp]|calf).*"),
}
# Behind the V of a virtual marker, as in Helen Hayes' `VRKN`, these are joint centres.
_VIRTUAL = {"hip": "hi hip", "knee": "kn knee", "ankle": "an ankle"}
_MODEL_SUFFIX = re.compile(r"cgm\d*$")  # pyCGM2's, as in `RKJC_CGM_2.4`
# OpenCap's ending for the markers that it infers, which are better than the keypoints beside them.
_INFERRED_SUFFIX = "study"
_SHORTEST_BEFORE_SIDE = 3  # letters: `lm` and `l` would be taken for `LML`
_SHORTEST_AFTER_RT = 4  # letters: `rt` and `an` would be taken for `RTAN`
BEST_RANK = -1000

LANDMARKS = (*both(*_PAIRED, *_SEGMENTS), *_SINGLE)


class Meaning(NamedTuple):
    """A landmark, and how a label's spelling of it ranks: the lowest is preferred."""

    landmark: str
    rank: int


def bare(label: str) -> str:
    """A label in lower case, without its separators."""
    return re.sub(r"[\W_]", "", label.lower())


@lru_cache(maxsize=4096)
def meaning_of(label: str) -> Meaning | None:
    """What a label with no subject's prefix means (`RKNE`, `R_FLE`), or None if it is unknown."""
    letters = _MODEL_SUFFIX.sub("", bare(label))
    if letters.endswith(_INFERRED_SUFFIX):
        meaning = _look_up(letters.removesuffix(_INFERRED_SUFFIX))
        return meaning and Meaning(meaning.landmark, meaning.rank + BEST_RANK // 2)
    return _look_up(letters)


def _look_up(letters: str) -> Meaning | None:
    spellings = _spellings()
    meaning = spellings.get(letters) or spellings.get(letters.removeprefix("v"))
    if meaning:
        return meaning
    for side in SIDES:
        for mark in (side, side[0]):
            for segment, pattern in _SEGMENTS.items():
                if letters.startswith(mark) and pattern.fullmatch(letters, len(mark)):
                    return Meaning(f"{side}_{segment}", 0)
    return None


@lru_cache(maxsize=1)
def _spellings() -> dict[str, Meaning]:
    """Every spelling with its side in each place. A side's letter in front is the surest."""
    surest, others = {}, {}
    for landmark, spellings in _SINGLE.items():
        for rank, spelling in enumerate(spellings.split()):
            surest[spelling] = Meaning(landmark, rank)
    for side in SIDES:
        letter = side[0]
        for part, spellings in _PAIRED.items():
            for rank, spelling in enumerate(spellings.split()):
                meaning = Meaning(f"{side}_{part}", rank)
                surest[letter + spelling] = meaning
                others[side + spelling] = others[spelling + side] = meaning
                if len(spelling) >= _SHORTEST_BEFORE_SIDE:
                    others[spelling + letter] = meaning
                if len(spelling) >= _SHORTEST_AFTER_RT:
                    others[f"{letter}t{spelling}"] = meaning
        for joint, spellings in _VIRTUAL.items():
            for spelling in spellings.split():
                surest[f"v{letter}{spelling}"] = Meaning(f"{side}_{joint}_centre", 0)
    our_own = {bare(landmark): Meaning(landmark, 0) for landmark in LANDMARKS}
    return our_own | others | surest
