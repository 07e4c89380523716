"""Our own small network for telling people apart by their skeletons."""

from collections.abc import Sequence
from typing import Literal

import torch
from torch import Tensor, nn

from gaitzoo.recordings.joints import parents

Cues = Literal["both", "size", "movement"]

# The shares of a window's sorted values that are averaged: low, middle and high. The ends are left
# out, since a tracker's worst slips lie there.
BANDS = ((0.04, 0.25), (1 / 3, 2 / 3), (0.75, 0.96))
VARIANCE_FLOOR = 2.5e-5  # in square metres: what varies by under 5 mm is not blown up


class GaitID(nn.Module):
    """(N, T, J, 3) -> (N, 3 * F + learnt).

    each frame's F cues -> standardised -+-> their low, middle and high values over time
                                         +-> two dense layers -> a weighted mean over time

    A tracker's error in a bone's length depends on the pose. The dense layers learn to correct it,
    and their weights over time learn which frames to trust.

    Args:
        joints: Their names.
        cues: `size` is the bones' lengths alone, and `movement` their directions alone. `both` is
            their lengths and the joints' positions.
        width: Of the hidden layer.
        learnt: How many features the dense layers give.
    """

    def __init__(self, joints: Sequence[str], cues: Cues, width: int, learnt: int) -> None:
        super().__init__()
        self.cues = cues
        bones = [pair for pair in enumerate(parents(joints)) if pair[0] != pair[1]]
        self.ends, self.starts = map(list, zip(*bones, strict=True))
        count = len(bones) * {"size": 1, "movement": 3, "both": 4}[cues]
        self.norm = nn.BatchNorm1d(count, eps=VARIANCE_FLOOR, affine=False)
        self.dense = nn.Sequential(nn.Linear(count, width), nn.GELU(), nn.Linear(width, 1 + learnt))

    def forward(self, windows: Tensor) -> Tensor:
        cues = self._cues(windows)  # (N, T, F)
        cues = self.norm(cues.flatten(0, 1)).view_as(cues)
        in_order, frames = cues.mT.sort().values, cues.shape[1]  # (N, F, T)
        bands = [in_order[..., round(low * frames) : round(high * frames)] for low, high in BANDS]
        hidden = self.dense(cues)
        trust, features = hidden[..., :1].softmax(1), hidden[..., 1:]
        return torch.cat([*(band.mean(-1) for band in bands), (trust * features).sum(1)], dim=1)

    def _cues(self, windows: Tensor) -> Tensor:
        ends = windows[:, :, self.ends]
        bones = ends - windows[:, :, self.starts]
        if self.cues == "movement":
            return nn.functional.normalize(bones, dim=-1).flatten(2)
        lengths = bones.norm(dim=-1)
        return lengths if self.cues == "size" else torch.cat([lengths, ends.flatten(2)], dim=-1)
