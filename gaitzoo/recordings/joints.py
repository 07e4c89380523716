"""Joint names: every tracker's layout in one vocabulary, and the bones between the joints."""

import re
from collections.abc import Sequence
from functools import lru_cache

from gaitzoo.core.errors import GaitzooError

SIDES = ("left", "right")
FOOT_PARTS = ("heel", "foot", "toe", "smalltoe")  # what lies beyond the ankle


def both(*parts: str) -> tuple[str, ...]:
    """Each part's left joint, then its right one."""
    return tuple(f"{side}_{part}" for part in parts for side in SIDES)


def _limb(side: str, parts: str) -> tuple[str, ...]:
    return tuple(f"{side}_{part}" for part in parts.split())


_KINECT_LIMBS = (
    *_limb("left", "shoulder elbow wrist hand"),
    *_limb("right", "shoulder elbow wrist hand"),
    *_limb("left", "hip knee ankle foot"),
    *_limb("right", "hip knee ankle foot"),
)
_KINECT_V1 = ("spine_base", "spine_mid", "neck", "head", *_KINECT_LIMBS)
_COCO = ("nose", *both("eye", "ear", "shoulder", "elbow", "wrist", "hip", "knee", "ankle"))
_HALPE = (*_COCO, "headtop", "neck", "spine_base", *both("foot", "smalltoe", "heel"))
_OPENPOSE_ARMS = (*_limb("right", "shoulder elbow wrist"), *_limb("left", "shoulder elbow wrist"))
_OPENPOSE_LEGS = (*_limb("right", "hip knee ankle"), *_limb("left", "hip knee ankle"))
_OPENPOSE_FACE = ("right_eye", "left_eye", "right_ear", "left_ear")
_FEET = (*_limb("left", "foot smalltoe heel"), *_limb("right", "foot smalltoe heel"))
_FACE_AND_HANDS = ("",) * (68 + 2 * 21)  # no model of gait uses them, so they have no names

# Each tracker's joints, in the order that it writes them. A foot is the big toe, if it has both.
LAYOUTS: dict[str, tuple[str, ...]] = {
    "kinect-v1": _KINECT_V1,
    "kinect-v2": (
        *_KINECT_V1,
        "spine_shoulder",
        *_limb("left", "handtip thumb"),
        *_limb("right", "handtip thumb"),
    ),
    "azure": (
        *("spine_base", "spine_mid", "spine_shoulder", "neck"),
        *_limb("left", "clavicle shoulder elbow wrist hand handtip thumb"),
        *_limb("right", "clavicle shoulder elbow wrist hand handtip thumb"),
        *_limb("left", "hip knee ankle foot"),
        *_limb("right", "hip knee ankle foot"),
        *("head", "nose", *_limb("left", "eye ear"), *_limb("right", "eye ear")),
    ),
    "body-25": (
        *("nose", "neck", *_OPENPOSE_ARMS, "spine_base"),
        *(*_OPENPOSE_LEGS, *_OPENPOSE_FACE, *_FEET),
    ),
    "body-25b": (*_COCO, "neck", "headtop", *_FEET),
    "openpose-18": ("nose", "neck", *_OPENPOSE_ARMS, *_OPENPOSE_LEGS, *_OPENPOSE_FACE),
    "coco-17": _COCO,
    "coco-133": (*_COCO, *_FEET, *_FACE_AND_HANDS),
    "halpe-26": _HALPE,
    "halpe-136": (*_HALPE, *_FACE_AND_HANDS),
    "h36m-17": (
        *("spine_base", *_OPENPOSE_LEGS, "spine_mid", "spine_shoulder", "nose", "head"),
        *_limb("left", "shoulder elbow wrist"),
        *_limb("right", "shoulder elbow wrist"),
    ),
    "mediapipe": (
        "nose",
        *_limb("left", "eyeinner eye eyeouter"),
        *_limb("right", "eyeinner eye eyeouter"),
        *both("ear", "mouth", "shoulder", "elbow", "wrist", "pinky", "index", "thumb"),
        *both("hip", "knee", "ankle", "heel", "foot"),
    ),
}

# Trackers disagree most about the spine, so models use these midpoints in its place.
MIDPOINTS = {"pelvis": both("hip"), "chest": both("shoulder")}

_SYNONYMS = {
    **dict.fromkeys(["spinebase", "hipcenter", "hipcentre", "midhip", "pelvis"], "spine_base"),
    **dict.fromkeys(["spinemid", "spine", "spinenavel"], "spine_mid"),
    **dict.fromkeys(["spineshoulder", "spinechest"], "spine_shoulder"),
    **dict.fromkeys(["shouldercenter", "shouldercentre"], "neck"),
    **dict.fromkeys(["bigtoe", "footindex"], "foot"),
}
# Names that yield to another, as a file may hold both. The short ones are Plug-in Gait's joint
# centres and the origins of its segments.
_SECOND_NAMES = {
    **{"hjc": "hip", "kjc": "knee", "ajc": "ankle"},
    **{"sjc": "shoulder", "ejc": "elbow", "wjc": "wrist"},
    **{"fep": "hip", "feo": "knee", "tio": "ankle", "too": "toe"},
    **{"hup": "shoulder", "huo": "elbow", "rao": "wrist"},
    **{"hedo": "head", "thorax": "spine_shoulder", "upperneck": "neck"},
    **dict.fromkeys(["pelo", "hip", "hips", "chip", "root"], "spine_base"),
    **dict.fromkeys(["toes", "toetip", "toebase"], "toe"),
}
_KNOWN = {joint for layout in LAYOUTS.values() for joint in layout if joint} | set(both("toe"))
# What exporters put before every joint's name, as in `PoseLandmark.LEFT_HIP`.
_PREFIX = re.compile(r"^(pose)?(landmarks?|keypoints?|kpt?|jointtype|(kabt)?joints?)?")

_CHAINS = (
    ("pelvis", "spine_base", "spine_mid", "chest", "spine_shoulder", "neck", "head", "nose"),
    *(("spine_shoulder", *_limb(s, "clavicle shoulder elbow wrist hand handtip")) for s in SIDES),
    *(("spine_base", *_limb(side, "hip knee ankle foot")) for side in SIDES),
    *(_limb(side, parts) for side in SIDES for parts in ("wrist thumb", "ankle heel", "ankle toe")),
)
_PARENTS = {child: up for chain in _CHAINS for up, child in zip(chain, chain[1:], strict=False)}


@lru_cache(maxsize=1024)
def joint_named(text: str) -> str | None:
    """Our name for a tracker's joint (`AnkleLeft`, `ANKLE_LEFT`, `LAJC`), or None if it is none."""
    return _look_up(text, _SYNONYMS | _SECOND_NAMES)


def is_second_name(text: str) -> bool:
    """Whether this name should yield to another name for the same joint in the same file."""
    return _look_up(text, _SYNONYMS) is None


def _look_up(text: str, synonyms: dict[str, str]) -> str | None:
    letters = _PREFIX.sub("", re.sub(r"[^a-z]", "", text.lower()))
    candidates = [synonyms.get(letters, letters)]
    for side in SIDES:
        for mark in (side, side[0]):
            for part in (letters.removeprefix(mark), letters.removesuffix(mark)):
                if part != letters:
                    candidates += [f"{side}_{part}", f"{side}_{synonyms.get(part)}"]
    return next((name for name in candidates if name in _KNOWN), None)


def parents(joints: Sequence[str]) -> list[int]:
    """Each joint's nearest ancestor among `joints`. A root is its own parent."""

    def ancestor(joint: str) -> str | None:
        parent = _PARENTS.get(joint)
        return parent if parent is None or parent in joints else ancestor(parent)

    return [joints.index(ancestor(joint) or joint) for joint in joints]


def opposites(joints: Sequence[str]) -> list[int]:
    """The index of each joint's twin on the other side of the body."""
    other = {"left": "right", "right": "left"}
    twins = [re.sub("^(left|right)", lambda side: other[side[0]], joint) for joint in joints]
    if missing := sorted(set(twins) - set(joints)):
        raise GaitzooError(f"Joints come in left and right pairs: add {', '.join(missing)}.")
    return [joints.index(twin) for twin in twins]
