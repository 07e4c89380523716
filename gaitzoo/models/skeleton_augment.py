"""Other bodies and other sensors, imitated on whole batches of skeleton windows."""

import math

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate

from gaitzoo.gait.body_axes import FORWARD, LEFT
from gaitzoo.inputs import SkeletonWindows
from gaitzoo.models.playback import played
from gaitzoo.nets.joint_features import mean_over_time, recorded
from gaitzoo.recordings.joints import FOOT_PARTS, opposites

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

# For an input with blanks: the share of windows that lose each thing, as other recordings lack it.
NO_HEAD_SHARE, NO_FEET_SHARE, LEGS_ALONE_SHARE = 0.2, 0.2, 0.08
NO_SURGE_SHARE = 0.3  # as on a treadmill
SIDE_VIEW_SHARE = 0.3  # where the input takes 2D poses
BRIEF_SHARE = 0.2
BRIEF_SECONDS = (0.9, 2.1)  # from one quick cycle to two


class SkeletonAugment(nn.Module):
    """Varies windows (N, T, J, D), given in leg lengths along forward, up and left.

    Each window draws its own sensor quality. Two in five are tracked as well as they were
    recorded, or training would lose the fine movements of a mild gait. What is blank stays so.

    Args:
        input: What made the windows.
        strength: A factor on the sensor's faults. With 0, windows are not varied at all.
        variation: A factor on the changes of pace, of posture and of how far the joints move.
    """

    def __init__(
        self, input: SkeletonWindows, strength: float = 1.0, variation: float = 1.0
    ) -> None:
        super().__init__()
        self.input, self.strength, self.variation = input, strength, variation
        joints = input.joints
        self.twins = opposites(joints)
        self.sides = [_side(joint) for joint in joints]
        self.pelvis = [index for index, joint in enumerate(joints) if joint == "pelvis"]
        self.in_leg = [joint.endswith(("knee", "ankle", "foot")) for joint in joints]

    def forward(self, x: Tensor) -> Tensor:
        if not self.strength:
            return x
        drawn = x.new_empty(len(x), 1, 1, 1).uniform_(*POORNESS_RANGE)
        poorness = self.strength * drawn.clamp(min=0)
        rates = _uniform(x, (len(x), 1), PACE * self.variation).exp()
        shifts = _uniform(x, (len(x), 1), START_FRAMES)
        x = played(x, rates, shifts, self.input.blanks)
        frames, axes = recorded(x)
        if not self.input.blanks:
            frames, axes = torch.ones_like(frames), torch.ones_like(axes)

        x = self._hide_far_leg(x)
        posture = mean_over_time(x, frames)
        motion = self._vary_motion(x - posture, poorness)
        posture = self._vary_posture(posture, axes, poorness)
        x = posture + motion + self._side_view(motion) * poorness + self._noise(x) * poorness
        x = self._tilt(self._move_sensor(x * axes, poorness))
        if not self.input.blanks:
            return x
        return x * self._fewer_axes(axes) * self._fewer_frames(frames)

    def _fewer_axes(self, axes: Tensor) -> Tensor:
        """Which joints and axes (N, 1, J, D) are left, as of trackers that give less."""
        joints = self.input.joints
        head = [joint == "head" for joint in joints]
        feet = [joint.endswith(FOOT_PARTS) for joint in joints]
        above_hips = [
            not joint.endswith(("pelvis", "hip", "knee", "ankle", *FOOT_PARTS)) for joint in joints
        ]

        def keeps(share: float) -> Tensor:
            return axes.new_empty(len(axes), 1, 1, 1).uniform_() >= share

        axes = axes.clone()
        axes[:, :, head] *= keeps(NO_HEAD_SHARE)
        axes[:, :, feet] *= keeps(NO_FEET_SHARE)
        axes[:, :, above_hips] *= keeps(LEGS_ALONE_SHARE)
        axes[:, :, self.pelvis, FORWARD : FORWARD + 1] *= keeps(NO_SURGE_SHARE)
        if self.input.takes_2d:
            axes[..., LEFT:] *= keeps(SIDE_VIEW_SHARE)
        return axes

    def _fewer_frames(self, frames: Tensor) -> Tensor:
        """Which frames (N, T, 1, 1) are left, once some windows are cut to a brief trial."""
        count, length = frames.shape[:2]
        is_brief = frames.new_empty(count, 1).uniform_() < BRIEF_SHARE
        kept = frames.new_empty(count, 1).uniform_(*BRIEF_SECONDS) * self.input.fps
        from_middle = (torch.arange(length, device=frames.device) - (length - 1) / 2).abs()
        is_cut = is_brief & (from_middle >= kept / 2)
        return frames * ~is_cut[..., None, None]

    def _vary_motion(self, motion: Tensor, poorness: Tensor) -> Tensor:
        """A gait may be mild or severe, and may show more in the trunk or in the legs."""
        count, _, joints, dims = motion.shape
        whole, trunk = _uniform(motion, (2, count, 1, 1, dims), SEVERITY * self.variation)
        own = _uniform(motion, (count, 1, joints, dims), JOINT_GAIN * self.variation) * poorness
        in_trunk = 1 - motion.new_tensor(self.in_leg)[:, None]
        return motion * (whole + trunk * in_trunk + own).exp()

    def _vary_posture(self, posture: Tensor, axes: Tensor, poorness: Tensor) -> Tensor:
        """Proportions differ, and each tracker has its own idea of where a joint sits."""
        count, _, joints, dims = posture.shape
        # Half take on another window's posture, which says more of a person than of a gait.
        other, has_it = posture.roll(count // 2 + 1, 0), axes.roll(count // 2 + 1, 0) > 0
        taking = slice(0, round(count * self.variation), 2)
        posture[taking] = torch.where(has_it, other, posture)[taking]
        posture = posture * _uniform(posture, (count, 1, 1, dims), PROPORTIONS).exp()
        return posture + _uniform(posture, (count, 1, joints, dims), JOINT_OFFSET) * poorness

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

    This is Rodrigues' formula, which is quicker than `torch.linalg.matrix_exp`.
    """
    angle = (skew.square().sum((1, 2), keepdim=True) / 2).sqrt()
    # sin(a) / a and (1 - cos(a)) / a^2, written with sinc so that they hold at a = 0.
    first_order = torch.sinc(angle / math.pi)
    second_order = torch.sinc(angle / math.tau).square() / 2
    identity = torch.eye(skew.shape[-1], device=skew.device)
    return identity + first_order * skew + second_order * (skew @ skew)
