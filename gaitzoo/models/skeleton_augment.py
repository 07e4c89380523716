"""Other bodies and other sensors, imitated on whole batches of skeleton windows."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate

from gaitzoo.recordings.joints import opposites

# How much each thing varies, as a standard deviation. Lengths are in leg lengths, and factors are
# logarithms.
PACE = 0.2  # a factor on the speed of the whole walk
START_FRAMES = 1.0  # a shift in time, so that frames fall at other phases of the cycle
SEVERITY = 0.25  # a factor on all movement, and another on the trunk's alone
JOINT_GAIN = 0.15  # a factor on each joint's movement: trackers smooth them unequally
PROPORTIONS = 0.1  # a factor on the body's size along each axis
JOINT_OFFSET = 0.08  # where a tracker takes a joint to sit
HIDDEN_LEG_ERROR = 0.05  # beyond being drawn towards the leg that hides it
SIDE_SPREAD = 0.1  # between left and right joints along the path, and in their swing
DEPTH_LEAK = 0.06  # the share of the swing that shows on another axis
JOINT_JITTER = 0.025  # a tracker's error in each joint, from frame to frame
PELVIS_JITTER = 0.02  # its error in the pelvis, which moves every joint that is placed by it
SENSOR_DRIFT = 0.03  # of the pelvis's sway, where the sensor turns to follow the walker
TILT = math.radians(4)  # of a sensor that is not quite level

# A window's poorness is a factor on the tracker's errors. It is drawn evenly from this range, and
# the two fifths that fall below zero get none of them.
POORNESS_RANGE = (-1, 1.5)
LEGS_PASSING = 0.25  # nearer than this along the path, one leg can hide the other
HIDDEN_SHARE = 0.5  # of the frames in which it then does
TRUNK_JITTER_SHARE, LEG_JITTER_EXTRA = 0.35, 1.45  # legs are tracked five times worse
JOINT_DRIFT_FRAMES, SENSOR_DRIFT_FRAMES = 3, 5  # from one random value of a drift to the next
NO_SWAY_SHARE = 0.1  # of windows, as from a file that is centred on the pelvis


class SkeletonAugment(nn.Module):
    """Varies windows (N, T, J, D), given in leg lengths along forward, up and left.

    Each window draws its own sensor quality. Two in five are tracked as well as they were
    recorded, or training would lose the fine movements of a mild gait.

    Args:
        joints: Their names, in left and right pairs.
        strength: A factor on the sensor's faults. With 0, windows are not varied at all.
    """

    def __init__(self, joints: Sequence[str], strength: float = 1.0) -> None:
        super().__init__()
        self.strength = strength
        self.twins = opposites(joints)
        self.sides = [_side(joint) for joint in joints]
        self.pelvis = [index for index, joint in enumerate(joints) if joint == "pelvis"]
        self.in_leg = [joint.endswith(("knee", "ankle", "foot")) for joint in joints]

    def forward(self, x: Tensor) -> Tensor:
        if not self.strength:
            return x
        drawn = x.new_empty(len(x), 1, 1, 1).uniform_(*POORNESS_RANGE)
        poorness = self.strength * drawn.clamp(min=0)
        x = self._hide_far_leg(self._pace(x))
        posture = x.mean(1, keepdim=True)
        motion = self._vary_motion(x - posture, poorness)
        posture = self._vary_posture(posture, poorness)
        x = posture + motion + self._side_view(motion) * poorness + self._noise(x) * poorness
        return self._tilt(self._move_sensor(x, poorness))

    def _vary_motion(self, motion: Tensor, poorness: Tensor) -> Tensor:
        """A gait may be mild or severe, and may show more in the trunk or in the legs."""
        count, _, joints, dims = motion.shape
        whole, trunk = _uniform(motion, (2, count, 1, 1, dims), SEVERITY)
        own = _uniform(motion, (count, 1, joints, dims), JOINT_GAIN) * poorness
        in_trunk = 1 - motion.new_tensor(self.in_leg)[:, None]
        return motion * (whole + trunk * in_trunk + own).exp()

    def _vary_posture(self, posture: Tensor, poorness: Tensor) -> Tensor:
        """Proportions differ, and each tracker has its own idea of where a joint sits."""
        count, _, joints, dims = posture.shape
        # Half take on another window's posture, which says more of a person than of a gait.
        posture[::2] = posture.roll(count // 2 + 1, 0)[::2]
        posture = posture * _uniform(posture, (count, 1, 1, dims), PROPORTIONS).exp()
        return posture + _uniform(posture, (count, 1, joints, dims), JOINT_OFFSET) * poorness

    def _pace(self, x: Tensor) -> Tensor:
        """Play each window faster or slower about its middle, by linear interpolation."""
        count, frames = x.shape[:2]
        middle = (frames - 1) / 2
        rate = _uniform(x, (count, 1), PACE).exp()
        recorded = torch.arange(frames, device=x.device)
        played = (recorded - middle) * rate + middle
        played = (played + _uniform(x, (count, 1), START_FRAMES)).clamp(0, frames - 1)
        mix = (1 - (played[..., None] - recorded).abs()).clamp(min=0)  # (N, T, T)
        return (mix @ x.flatten(2)).view_as(x)

    def _hide_far_leg(self, x: Tensor) -> Tensor:
        """In half of the windows, one leg is misplaced now and then as it passes the other."""
        count, frames, _, dims = x.shape
        # One of -1, 0, 1 and 2, of which only -1 and 1 are sides.
        far_side = torch.randint(-1, 3, (count, 1, 1, 1), device=x.device)
        leg_sides = (x.new_tensor(self.sides) * x.new_tensor(self.in_leg))[:, None]
        far = leg_sides * far_side == 1
        to_twin = x[:, :, self.twins] - x
        passing = to_twin[..., :1].abs() < LEGS_PASSING
        lost = far & passing & (x.new_empty(count, frames, 1, 1).uniform_() < HIDDEN_SHARE)
        towards_twin = to_twin * x.new_empty(count, 1, 1, dims).uniform_()
        error = towards_twin + _uniform(x, x.shape, HIDDEN_LEG_ERROR)
        return x + self.strength * lost * error

    def _side_view(self, motion: Tensor) -> Tensor:
        """A tracker that sees the walker from the side still takes them to face it.

        It spreads the left and right joints along the path, misjudges the far side's swing, and
        lets swing leak into depth.
        """
        count, _, _, dims = motion.shape
        sides = motion.new_tensor(self.sides)[:, None]
        error = torch.zeros_like(motion)
        apart, gain = _uniform(motion, (2, count, 1, 1, 1), SIDE_SPREAD)
        error[..., :1] = sides * (apart + gain * motion[..., :1])
        leak = _uniform(motion, (count, 1, 1, dims - 1), DEPTH_LEAK)
        leak = leak + sides * _uniform(motion, (count, 1, 1, dims - 1), DEPTH_LEAK)
        error[..., 1:] = motion[..., :1] * leak
        return error

    def _noise(self, x: Tensor) -> Tensor:
        """Quick jitter and slow drift: of each joint, and of the pelvis that all are placed by."""
        count, frames, joints, dims = x.shape
        shakiness = TRUNK_JITTER_SHARE + LEG_JITTER_EXTRA * x.new_tensor(self.in_leg)[:, None]

        def wobble(length: int) -> Tensor:
            own = _uniform(x, (count, length, joints, dims), JOINT_JITTER) * shakiness
            return own + _uniform(x, (count, length, 1, dims), PELVIS_JITTER)

        slow = wobble(frames // JOINT_DRIFT_FRAMES).flatten(2).transpose(1, 2)
        return wobble(frames) + interpolate(slow, frames, mode="linear").transpose(1, 2).view_as(x)

    def _move_sensor(self, x: Tensor, poorness: Tensor) -> Tensor:
        """A sensor that follows the walker blurs the pelvis's sway, and some files hold none."""
        count, frames, _, dims = x.shape
        knots = _uniform(x, (count, dims, frames // SENSOR_DRIFT_FRAMES), SENSOR_DRIFT)
        drift = interpolate(knots, frames, mode="linear").mT[:, :, None]
        has_sway = x.new_empty(count, 1, 1, 1).uniform_() > NO_SWAY_SHARE * self.strength
        x[:, :, self.pelvis] = (x[:, :, self.pelvis] + drift * poorness) * has_sway
        return x

    def _tilt(self, x: Tensor) -> Tensor:
        """Turn each window a little about every axis."""
        count, _, _, dims = x.shape
        angles = _uniform(x, (count, dims, dims), TILT * self.strength).triu(1)
        turn = rotations(angles - angles.mT)
        return (x.flatten(1, 2) @ turn).view_as(x)


def _side(joint: str) -> int:
    """1 on the left, -1 on the right, and 0 on the midline."""
    return {"left": 1, "right": -1}.get(joint.partition("_")[0], 0)


def _uniform(like: Tensor, shape: tuple[int, ...], deviation: float) -> Tensor:
    """Uniform noise of this standard deviation: several times quicker to draw than normal."""
    bound = deviation * math.sqrt(3)
    return like.new_empty(shape).uniform_(-bound, bound)


def rotations(skew: Tensor) -> Tensor:
    """The exponentials of skew-symmetric matrices (N, D, D), for D of 2 or 3.

    This is Rodrigues' formula, because Apple's GPUs have no `torch.linalg.matrix_exp`.
    """
    angle = (skew.square().sum((1, 2), keepdim=True) / 2).sqrt()
    # sin(a) / a and (1 - cos(a)) / a^2, written with sinc so that they hold at a = 0.
    first_order = torch.sinc(angle / math.pi)
    second_order = torch.sinc(angle / math.tau).square() / 2
    identity = torch.eye(skew.shape[-1], device=skew.device)
    return identity + first_order * skew + second_order * (skew @ skew)
