"""Healthy walks, changed so that they look impaired.

Most labs record only the well or only the ill, so a network can score by knowing the lab. An
impaired copy of a healthy walk has the same lab, sensor and body, and differs only in its gait.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

from gaitzoo.gait.body_axes import FORWARD, LEFT, UP
from gaitzoo.inputs import SkeletonWindows
from gaitzoo.models.playback import played
from gaitzoo.nets.joint_features import mean_over_time, recorded
from gaitzoo.recordings.joints import FOOT_PARTS, SIDES, both

# Two copies in five only walk with short, slow steps. The others crouch, have a stiff knee, or limp
# with a stiff knee and less swing at that hip.
CROUCHING, STIFF_KNEE, LIMP, KINDS = 2, 3, 4, 5
SEVERITY = (0.5, 1.5)  # a factor on the losses. Milder copies would pass for healthy walks.
FEEBLENESS_OF_OTHER_KINDS = (0.0, 0.6)  # how much of the short, slow steps they have too
# The shares that are lost at a severity of 1.
HIP_SWING_LOST, KNEE_BEND_LOST, PACE_LOST = (0.2, 0.44), (0.12, 0.36), (0.0, 0.35)
LIMPING_HIP_LOSES, STIFF_KNEE_LOSES = 0.45, 0.5
BOTH_KNEES_SHARE = 0.3
# Radians by which the knees fail to straighten. Labs' skeletons differ in this by up to 0.3.
SLIGHT_CROUCH, DEEP_CROUCH = (0.0, 0.15), (0.45, 0.8)


def impaired(windows: Tensor, input: SkeletonWindows) -> Tensor:
    """Give each of some healthy windows (N, T, J, D) a random impairment."""
    count, device = len(windows), windows.device

    def between(limits: tuple[float, float]) -> Tensor:
        return windows.new_empty(count, 1, 1).uniform_(*limits)

    kind = torch.randint(KINDS, (count, 1, 1), device=device)
    severity = between(SEVERITY)
    feebleness = severity * between(FEEBLENESS_OF_OTHER_KINDS).where(kind >= CROUCHING, 1)
    bad_leg = torch.randint(2, (count, 1, 1), device=device) == torch.arange(2, device=device)
    stiff_knees = (kind >= STIFF_KNEE) & (bad_leg | (between((0, 1)) < BOTH_KNEES_SHARE))
    limping_hip = (kind == LIMP) & bad_leg

    hip_swing = 1 - feebleness * between(HIP_SWING_LOST)
    hip_swing = hip_swing * (1 - severity * LIMPING_HIP_LOSES * limping_hip)
    knee_bend = 1 - feebleness * between(KNEE_BEND_LOST)
    knee_bend = knee_bend * (1 - severity * STIFF_KNEE_LOSES * stiff_knees)
    crouch = between(DEEP_CROUCH).where(kind == CROUCHING, between(SLIGHT_CROUCH))
    changed = with_leg_motion(windows, input.joints, hip_swing, knee_bend, crouch)
    pace = 1 - feebleness * between(PACE_LOST)
    return played(changed, pace[:, 0], 0, input.blanks)


def with_leg_motion(
    windows: Tensor, joints: Sequence[str], hip_swing: Tensor, knee_bend: Tensor, crouch: Tensor
) -> Tensor:
    """Change how far the hips and knees move, as seen from the side.

    Args:
        windows: (N, T, J, D). What is blank stays so.
        joints: Their names, with hips, knees and ankles among them.
        hip_swing: (N, 1, 2): a factor on each thigh's angle about its mean.
        knee_bend: (N, 1, 2): a factor on each knee's bend beyond its straightest.
        crouch: (N, 1, 1): radians that are added to the knees' bend.
    """
    hips, knees, ankles = (
        [joints.index(j) for j in both(part)] for part in ("hip", "knee", "ankle")
    )
    frames, axes = recorded(windows)
    is_recorded = frames[..., 0]
    thighs = windows[:, :, knees] - windows[:, :, hips]
    thigh_angles = _angles(thighs)
    bends = thigh_angles - _angles(windows[:, :, ankles] - windows[:, :, knees])
    straightest = bends.where(is_recorded > 0, torch.pi).amin(1, keepdim=True)

    thigh_turns = (thigh_angles - mean_over_time(thigh_angles, is_recorded)) * (hip_swing - 1)
    thigh_turns = thigh_turns + crouch / 2  # so that the feet stay under the hips
    shin_turns = thigh_turns - (bends - straightest) * (knee_bend - 1) - crouch
    result = windows.clone()
    result[:, :, knees] = windows[:, :, hips] + _turned(thighs, thigh_turns)
    for leg, side in enumerate(SIDES):
        names = {f"{side}_{part}" for part in ("ankle", *FOOT_PARTS)}
        below_knee = [index for index, joint in enumerate(joints) if joint in names]
        from_knee = windows[:, :, below_knee] - windows[:, :, knees[leg], None]
        turned = _turned(from_knee, shin_turns[:, :, leg, None])
        result[:, :, below_knee] = result[:, :, knees[leg], None] + turned
    return result * frames * axes


def _angles(bones: Tensor) -> Tensor:
    """Radians ahead of straight down."""
    return torch.atan2(bones[..., FORWARD], -bones[..., UP])


def _turned(bones: Tensor, angles: Tensor) -> Tensor:
    """Bones (..., D), swung forward by these angles."""
    forward, up = bones[..., FORWARD], bones[..., UP]
    cosine, sine = angles.cos(), angles.sin()
    in_side_view = torch.stack([forward * cosine - up * sine, forward * sine + up * cosine], dim=-1)
    return torch.cat([in_side_view, bones[..., LEFT:]], dim=-1)
