"""Other builds and other cameras, imitated on whole batches of pictures."""

import torch
from torch import Tensor
from torch.nn.functional import affine_grid, grid_sample

# How far each entry of the affine matrix may move: width, lean, shift; then tilt, height, shift.
_REACH = ((0.18, 0.05, 0.05), (0.02, 0.03, 0.02))


def augment_pictures(pictures: Tensor) -> Tensor:
    """(N, H, W, C), each a little wider or narrower, leant and shifted."""
    x = pictures.permute(0, 3, 1, 2)
    change = x.new_empty(len(x), 2, 3).uniform_(-1, 1) * x.new_tensor(_REACH)
    grid = affine_grid(
        torch.eye(2, 3, device=x.device) + change, list(x.shape), align_corners=False
    )
    return grid_sample(x, grid, align_corners=False).permute(0, 2, 3, 1)
