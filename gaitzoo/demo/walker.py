"""A kinematic walker: joint angles over the gait cycle, turned into a Kinect v2 skeleton."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from gaitzoo.recordings import Array, Skeleton
from gaitzoo.recordings.joints import LAYOUTS, SIDES

JOINTS = LAYOUTS["kinect-v2"]

# Degrees at each tenth of a cycle from heel strike, after textbook curves of adult walking.
THIGH = (22, 20, 10, -1, -10, -16, -10, 10, 24, 25)
KNEE = (4, 16, 16, 9, 5, 10, 35, 60, 50, 14)
ANKLE = (0, -4, 3, 7, 10, 8, -12, -10, -1, 0)
SWING = (0, 0, 0, 0, 0, 0, 0.2, 0.8, 1, 0.5)  # how far a leg is into its swing
HARMONICS = 4  # of the smooth curves through those values
# In leg lengths:
THIGH_LENGTH, SHANK_LENGTH, FOOT_LENGTH, UPPER_ARM_LENGTH = 0.52, 0.48, 0.17, 0.34
HALF_HIPS, HALF_SHOULDERS = 0.1, 0.22
ANKLE_HEIGHT, TOE_HEIGHT = 0.08, 0.03  # above the sole
FROM_ELBOW = {"wrist": 0.3, "hand": 0.37, "thumb": 0.4, "handtip": 0.45}


@dataclass(frozen=True)
class Gait:
    """Departures from a normal walk at full severity. Angles are degrees."""

    slowing: float = 0  # share added to the cycle's time
    short_steps: float = 0  # share taken off both legs' movement
    stoop: float = 0
    lurch: float = 0  # of the trunk, backwards as the affected leg takes weight
    sway: float = 0  # of the trunk, sideways over the affected leg
    hurry: float = 0  # share of the cycle taken off the affected leg's stance
    # The rest act on the affected side, or on both.
    stiff_knee: float = 0
    crouch: float = 0
    high_step: float = 0
    foot_drop: float = 0
    circumduction: float = 0
    still_arm: float = 0
    bent_arm: float = 0
    both_sides: bool = False

    def at(self, severity: float) -> Gait:
        """This gait with every departure multiplied by `severity`."""
        amounts = {f.name: getattr(self, f.name) * severity for f in fields(self)}
        return Gait(**{**amounts, "both_sides": self.both_sides})


GAITS = {
    "normal": Gait(),
    "diplegic": Gait(0.3, 0.3, 12, crouch=30, foot_drop=18, bent_arm=30, both_sides=True),
    "hemiplegic": Gait(0.3, 0.2, stiff_knee=0.8, circumduction=16, still_arm=1, bent_arm=90),
    "neuropathic": Gait(0.25, high_step=42, foot_drop=35, both_sides=True),
    "parkinsonian": Gait(-0.1, 0.6, 30, crouch=12, still_arm=1, bent_arm=60, both_sides=True),
    "antalgic": Gait(0.15, 0.35, 6, hurry=0.12, stiff_knee=0.2),
    "lurch": Gait(0.45, 0.1, lurch=18),
    "steppage": Gait(0.2, 0.1, high_step=38, foot_drop=30),
    "stiff_legged": Gait(0.25, 0.15, sway=-4, stiff_knee=0.9, circumduction=22),
    "trendelenburg": Gait(0.2, 0.15, sway=10),
}

ADULT_RANGES = {
    "leg": (0.74, 0.92),
    "trunk": (0.58, 0.7),
    "girth": (0.8, 1.25),
    "cycle": (1.0, 1.25),
    "stride": (0.9, 1.1),
    "arm_swing": (8, 24),
    "posture": (-2, 5),
}


@dataclass(frozen=True)
class Person:
    """A build and a manner of walking, and the side that a one-sided gait affects."""

    leg: float  # metres from hip to ankle
    trunk: float  # in leg lengths
    girth: float
    cycle: float  # seconds
    stride: float
    arm_swing: float
    posture: float  # degrees of forward lean
    affected: str

    @classmethod
    def random(cls, rng: np.random.Generator) -> Self:
        """An adult, drawn evenly from `ADULT_RANGES`."""
        traits = {name: rng.uniform(*bounds) for name, bounds in ADULT_RANGES.items()}
        return cls(**traits, affected=SIDES[rng.integers(2)])


@dataclass(frozen=True)
class Walk:
    """Metres: x along the walk, y up from the floor, z to the walker's right."""

    skeleton: Skeleton
    cycle: float  # seconds
    heel_strikes: dict[str, Array]  # seconds, by side


def walk(
    person: Person,
    gait: str = "normal",
    *,
    severity: float = 1.0,
    cycles: float = 2.0,
    fps: float = 30.0,
    seed: int = 0,
) -> Walk:
    """Simulate one straight walk.

    Args:
        person: Who walks.
        gait: One of `GAITS`.
        severity: Multiplies the gait's departures from normal.
        cycles: How many gait cycles it lasts.
        fps: Its frame rate.
        seed: Sets where in the cycle it starts, and small changes of pace and severity.
    """
    rng = np.random.default_rng(seed)
    style = GAITS[gait].at(severity * rng.uniform(0.92, 1.08))
    cycle = person.cycle * (1 + style.slowing) * rng.uniform(0.96, 1.04)
    times = np.arange(round(cycles * cycle * fps)) / fps
    start = rng.uniform()
    phase = start + times / cycle
    lags = {side: 0 if side == person.affected else 0.5 - style.hurry / 2 for side in SIDES}

    lean = person.posture + style.stoop - style.lurch * np.sin(2 * np.pi * phase)
    sway = (style.sway * np.maximum(_curve(SWING, phase + 0.5), 0)) * _outward(person.affected)
    spine = person.trunk * _direction(180 - lean, sway + np.sin(2 * np.pi * phase))
    at = {"spine_base": 0 * spine, "spine_mid": spine / 2, "spine_shoulder": spine}
    at["neck"] = spine * 1.12
    at["head"] = at["neck"] + 0.2 * _direction(175 - 1.3 * lean, sway)
    for side in SIDES:
        affected = style.both_sides or side == person.affected
        own = style if affected else Gait(short_steps=style.short_steps)
        own_phase = phase - lags[side]
        if side == person.affected:
            own_phase = own_phase + style.hurry / 2 * np.sin(np.pi * own_phase) ** 2
        limbs = _leg(person, own, side, own_phase) | _arm(person, own, side, own_phase, spine)
        at |= {f"{side}_{name}": position for name, position in limbs.items()}

    positions = _on_the_floor(np.stack([at[joint] for joint in JOINTS], axis=1)) * person.leg
    strikes = {side: (np.arange(cycles + 2) + lag - start) * cycle for side, lag in lags.items()}
    strikes = {side: when[(when >= 0) & (when <= times[-1])] for side, when in strikes.items()}
    return Walk(Skeleton(positions, JOINTS, times), cycle, strikes)


def _leg(person: Person, style: Gait, side: str, phase: Array) -> dict[str, Array]:
    reach = person.stride * (1 - style.short_steps)
    swing = _curve(SWING, phase)
    lift = style.high_step * swing
    thigh = reach * _curve(THIGH, phase) + 0.6 * style.crouch + lift
    bend = (1 + reach) / 2 * (1 - style.stiff_knee) * _curve(KNEE, phase) + style.crouch + lift
    toes = 68 + thigh - bend + _curve(ANKLE, phase) - style.foot_drop * (0.3 + 0.7 * swing)
    out = style.circumduction * swing * _outward(side)
    hip = np.tile([0, 0, HALF_HIPS * _outward(side)], (len(phase), 1))
    knee = hip + THIGH_LENGTH * _direction(thigh, out)
    ankle = knee + SHANK_LENGTH * _direction(thigh - bend, out)
    foot = ankle + FOOT_LENGTH * _direction(toes, out)
    return {"hip": hip, "knee": knee, "ankle": ankle, "foot": foot}


def _arm(person: Person, style: Gait, side: str, phase: Array, spine: Array) -> dict[str, Array]:
    upper = -person.arm_swing * (1 - style.still_arm) * np.cos(2 * np.pi * phase) - 2
    fore = _direction(1.3 * upper + 22 + style.bent_arm, 0 * upper)
    shoulder = 0.97 * spine + [0, 0, HALF_SHOULDERS * _outward(side)]
    elbow = shoulder + UPPER_ARM_LENGTH * _direction(upper, np.full_like(upper, 6 * _outward(side)))
    below_elbow = {joint: elbow + length * fore for joint, length in FROM_ELBOW.items()}
    return {"shoulder": shoulder, "elbow": elbow, **below_elbow}


def _on_the_floor(positions: Array) -> Array:
    """Rest the lowest foot on the floor, and travel so that it does not slide."""
    ankles = positions[:, [JOINTS.index(f"{side}_ankle") for side in SIDES]]
    toes = positions[:, [JOINTS.index(f"{side}_foot") for side in SIDES]]
    soles = np.minimum(ankles[..., 1] - ANKLE_HEIGHT, toes[..., 1] - TOE_HEIGHT).min(1)
    travel = np.r_[0, np.cumsum(-np.diff(ankles[..., 0], axis=0).min(1))]
    return positions + np.stack([travel, -soles, 0 * travel], axis=1)[:, None]


def _curve(tenths: tuple[float, ...], phase: Array) -> Array:
    """The smooth periodic curve through ten values, from their first few harmonics."""
    orders = np.arange(HARMONICS + 1)
    amplitudes = np.fft.rfft(tenths)[orders] / len(tenths) * np.where(orders, 2, 1)
    return (np.exp(2j * np.pi * phase[:, None] * orders) @ amplitudes).real


def _direction(forward: Array, right: Array) -> Array:
    """A unit vector, swung from straight down by these degrees."""
    a, b = np.radians(forward), np.radians(right)
    return np.stack([np.sin(a) * np.cos(b), -np.cos(a) * np.cos(b), np.sin(b)], axis=-1)


def _outward(side: str) -> int:
    return 1 if side == "right" else -1
