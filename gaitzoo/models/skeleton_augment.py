"""Other bodies and other sensors, imitated on whole batches of skeleton windows."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate

from gaitzoo.joints import opposites


class SkeletonAugment(nn.Module):
    """Varies windows (N, T, J, D), given in leg lengths along forward, up and left.

    Each window draws its own sensor quality. Two in five are tracked as well as they were
    recorded, or training would lose the fine movements of a mild gait.
    """

    def __init__(self, joints: Sequence[str], strength: float = 1.0) -> None:
        super().__init__()
        self.strength = strength
        self.twins = opposites(joints)
        self.sides = [(j.startswith("left") - j.startswith("right")) for j in joints]
        self.pelvis = [index for index, joint in enumerate(joints) if joint == "pelvis"]
        self.in_leg = [j.endswith(("knee", "ankle", "foot")) for j in joints]

    def forward(self, x: Tensor) -> Tensor:
        if not self.strength:
            return x
        count, _, joints, dims = x.shape
        poorness = self.strength * x.new_empty(count, 1, 1, 1).uniform_(-1, 1.5).clamp(min=0)
        x = self._hide_far_leg(self._pace(x))
        posture = x.mean(1, keepdim=True)
        # A gait may be mild or severe, and may show more in the trunk or in the legs.
        whole, trunk = self._spread(x, (2, count, 1, 1, dims), 0.25)
        own = self._spread(x, (count, 1, joints, dims), 0.15) * poorness
        motion = (x - posture) * (
            whole + trunk * (1 - x.new_tensor(self.in_leg))[:, None] + own
        ).exp()
        # Half take on another window's posture, which says more of a person than of a gait.
        posture[::2] = posture.roll(count // 2 + 1, 0)[::2]
        # Proportions differ, and each tracker has its own idea of where a joint sits.
        posture = posture * self._spread(x, (count, 1, 1, dims), 0.1).exp()
        posture = posture + self._spread(x, (count, 1, joints, dims), 0.08) * poorness
        x = posture + motion + self._side_view(motion) * poorness + self._noise(x) * poorness
        return self._tilt(self._move_sensor(x, poorness))

    def _spread(self, like: Tensor, shape: tuple[int, ...], deviation: float) -> Tensor:
        """Uniform noise of this standard deviation: several times quicker to draw than normal."""
        return like.new_empty(shape).uniform_(-deviation * math.sqrt(3), deviation * math.sqrt(3))

    def _pace(self, x: Tensor) -> Tensor:
        count, frames = x.shape[:2]
        middle = (frames - 1) / 2
        rate = self._spread(x, (count, 1), 0.2).exp()
        at = (torch.arange(frames, device=x.device) - middle) * rate + middle
        at = (at + self._spread(x, (count, 1), 1.0)).clamp(0, frames - 1)
        mix = (1 - (at[..., None] - torch.arange(frames, device=x.device)).abs()).clamp(min=0)
        return (mix @ x.flatten(2)).view_as(x)

    def _hide_far_leg(self, x: Tensor) -> Tensor:
        """In half of the windows, one leg is misplaced now and then as it passes the other."""
        count, frames, _, dims = x.shape
        far_side = torch.randint(-1, 3, (count, 1, 1, 1), device=x.device)  # 0 and 2 are neither
        far = (x.new_tensor(self.sides) * x.new_tensor(self.in_leg))[:, None] * far_side == 1
        to_twin = x[:, :, self.twins] - x
        lost = (
            far
            & (to_twin[..., :1].abs() < 0.25)
            & (x.new_empty(count, frames, 1, 1).uniform_() < 0.5)
        )
        error = to_twin * x.new_empty(count, 1, 1, dims).uniform_() + self._spread(x, x.shape, 0.05)
        return x + self.strength * lost * error

    def _side_view(self, motion: Tensor) -> Tensor:
        """A tracker that sees the walker from the side still takes them to face it.

        It spreads the left and right joints along the path, misjudges the far side's swing, and
        lets swing leak into depth.
        """
        count, _, _, dims = motion.shape
        sides = motion.new_tensor(self.sides)[:, None]
        error = torch.zeros_like(motion)
        apart, gain = self._spread(motion, (2, count, 1, 1, 1), 0.1)
        error[..., :1] = sides * (apart + gain * motion[..., :1])
        leak = self._spread(motion, (count, 1, 1, dims - 1), 0.06)
        leak = leak + sides * self._spread(motion, (count, 1, 1, dims - 1), 0.06)
        error[..., 1:] = motion[..., :1] * leak
        return error

    def _noise(self, x: Tensor) -> Tensor:
        """Quick jitter and slow drift: of each joint, and of the pelvis that all are placed by."""
        count, frames, joints, dims = x.shape
        legs = x.new_tensor(self.in_leg)[:, None]

        def wobble(length: int) -> Tensor:
            own = self._spread(x, (count, length, joints, dims), 0.025) * (0.35 + 1.45 * legs)
            return own + self._spread(x, (count, length, 1, dims), 0.02)

        slow = wobble(frames // 3).flatten(2).transpose(1, 2)
        return wobble(frames) + interpolate(slow, frames, mode="linear").transpose(1, 2).view_as(x)

    def _move_sensor(self, x: Tensor, poorness: Tensor) -> Tensor:
        """A sensor that follows the walker blurs the pelvis's sway, and some files hold none."""
        count, frames, _, dims = x.shape
        drift = interpolate(
            self._spread(x, (count, dims, frames // 5), 0.03), frames, mode="linear"
        ).mT
        held = x.new_empty(count, 1, 1).uniform_() > 0.1 * self.strength
        x[:, :, self.pelvis] = (x[:, :, self.pelvis] + drift[:, :, None] * poorness) * held[
            ..., None
        ]
        return x

    def _tilt(self, x: Tensor) -> Tensor:
        count, _, _, dims = x.shape
        angles = self._spread(x, (count, dims, dims), math.radians(4) * self.strength).triu(1)
        turn = rotations(angles - angles.mT)
        return (x.flatten(1, 2) @ turn).view_as(x)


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
