"""Other builds and other cameras, imitated on whole batches of pictures."""

import torch
from torch import Tensor
from torch.nn.functional import affine_grid, grid_sample, interpolate

# How far each entry of the affine matrix may move: width, lean, shift; then tilt, height, shift.
_REACH = ((0.12, 0.05, 0.04), (0.02, 0.03, 0.02))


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
    grid[..., 0] += above_hips * (0.25 * uniform(1, 1) * grid[..., 0] + 0.04 * uniform(1, 1))
    x = grid_sample(x, grid, align_corners=False)
    # Where segmentation fails now and then, a patch of the body fades or flickers.
    patches = interpolate(
        (uniform(1, 10, 8) - 0.3).relu() * uniform(1, 1, 1).relu(), (height, width), mode="bilinear"
    )
    flawed = x.amax(1, keepdim=True) * x.new_tensor([0.4, 1, 0.5][:channels])[:, None, None]
    return x.lerp(flawed, (2 * patches).clamp(max=1)).permute(0, 2, 3, 1)
