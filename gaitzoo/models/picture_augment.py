"""Other builds and other cameras, imitated on whole batches of pictures."""

import torch
from torch import Tensor
from torch.nn.functional import affine_grid, grid_sample, interpolate

# The most that each thing changes. Places run from -1 to 1 across the picture. Pictures are scaled
# to the walker's height and centred, so people differ far more in width than in anything else.
WIDTH, LEAN, SIDEWAYS_SHIFT = 0.12, 0.05, 0.04
TILT, HEIGHT, UPWARD_SHIFT = 0.02, 0.03, 0.02
TRUNK_WIDTH, TRUNK_BEND = 0.25, 0.04  # these vary apart from the stride
TRUNK_LENGTH = 0.5  # from the hips, at the picture's middle, to where those two are in full force

PATCHES = (10, 8)  # rows and columns: each patch is about as large as a part of a limb
INTACT_BELOW = 0.3  # a patch draws from -1 to 1, so about a third are flawed
FLAW_GAIN = 2  # so that the worst flaws replace a patch wholly
FLAW_COLOUR = (0.4, 1, 0.5)  # what each channel of an energy image shows where the body flickers


def augment_pictures(pictures: Tensor) -> Tensor:
    """(N, H, W, C), each a little wider or narrower, leant, shifted and blotched.

    Where a picture is several square views side by side, each view is changed on its own.
    """
    views = pictures.permute(0, 3, 1, 2).split(pictures.shape[1], dim=3)
    return torch.cat([_blotch(_warp(view)) for view in views], dim=3).permute(0, 2, 3, 1)


def _warp(x: Tensor) -> Tensor:
    """(N, C, H, W), as of another build and posture."""
    reach = x.new_tensor([[WIDTH, LEAN, SIDEWAYS_SHIFT], [TILT, HEIGHT, UPWARD_SHIFT]])
    matrices = torch.eye(2, 3, device=x.device) + _uniform(x, 2, 3) * reach
    grid = affine_grid(matrices, list(x.shape), align_corners=False)  # (N, H, W, 2)
    across, down = grid.unbind(-1)
    in_trunk = (-down / TRUNK_LENGTH).clamp(0, 1)
    widening = TRUNK_WIDTH * _uniform(x, 1, 1) * across
    bend = TRUNK_BEND * _uniform(x, 1, 1)
    grid[..., 0] += in_trunk * (widening + bend)
    return grid_sample(x, grid, align_corners=False)


def _blotch(x: Tensor) -> Tensor:
    """(N, C, H, W), as if segmentation had failed now and then in patches of the body."""
    _, channels, height, width = x.shape
    flaws = (_uniform(x, 1, *PATCHES) - INTACT_BELOW).relu()
    severity = _uniform(x, 1, 1, 1).relu()  # half of the pictures stay as they are
    patches = interpolate(flaws * severity, (height, width), mode="bilinear")
    flawed = x.amax(1, keepdim=True) * x.new_tensor(FLAW_COLOUR[:channels])[:, None, None]
    return x.lerp(flawed, (FLAW_GAIN * patches).clamp(max=1))


def _uniform(batch: Tensor, *shape: int) -> Tensor:
    """(N, *shape), drawn evenly from -1 to 1."""
    return batch.new_empty(len(batch), *shape).uniform_(-1, 1)
