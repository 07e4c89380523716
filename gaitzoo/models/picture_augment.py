"""Other builds and other cameras, imitated on whole batches of pictures."""

import torch
from torch import Tensor
from torch.nn.functional import affine_grid, grid_sample, interpolate

# How far each entry of the affine matrix may move: width, lean, shift; then tilt, height, shift.
_REACH = ((0.12, 0.05, 0.04), (0.02, 0.03, 0.02))
_TRUNK_WIDTH, _TRUNK_BEND = 0.25, 0.04  # the most that each changes, at the top of the picture
_PATCHES = (10, 8)  # rows and columns: each patch is about as large as a part of a limb
_SOUND_BELOW = 0.3  # a patch draws from -1 to 1, so about a third are flawed
_FLAW_COLOUR = (0.4, 1, 0.5)  # what each channel of an energy image shows where the body flickers


def augment_pictures(pictures: Tensor) -> Tensor:
    """(N, H, W, C), each a little wider or narrower, leant, shifted and blotched."""
    x = pictures.permute(0, 3, 1, 2)
    count, channels, height, width = x.shape

    def uniform(*shape: int) -> Tensor:
        return x.new_empty(count, *shape).uniform_(-1, 1)

    matrices = torch.eye(2, 3, device=x.device) + uniform(2, 3) * x.new_tensor(_REACH)
    grid = affine_grid(matrices, list(x.shape), align_corners=False)
    # The trunk's width and bend vary apart from the stride.
    above_hips = (-2 * grid[..., 1]).clamp(0, 1)
    widening = _TRUNK_WIDTH * uniform(1, 1) * grid[..., 0]
    grid[..., 0] += above_hips * (widening + _TRUNK_BEND * uniform(1, 1))
    x = grid_sample(x, grid, align_corners=False)
    # Where segmentation fails now and then, a patch of the body fades or flickers.
    flaws = (uniform(1, *_PATCHES) - _SOUND_BELOW).relu() * uniform(1, 1, 1).relu()
    patches = interpolate(flaws, (height, width), mode="bilinear")
    flawed = x.amax(1, keepdim=True) * x.new_tensor(_FLAW_COLOUR[:channels])[:, None, None]
    return x.lerp(flawed, (2 * patches).clamp(max=1)).permute(0, 2, 3, 1)
