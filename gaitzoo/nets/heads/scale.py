"""Fixed changes of scale: into a linear model's or a forest's features, and out to a score."""

import numpy as np
import torch
from torch import Tensor

from gaitzoo.nets.heads.fitted import Fitted
from gaitzoo.recordings import Array

# In standard deviations. A wilder feature is a fault of tracking, and must not outvote the rest.
FARTHEST_FEATURE = 4
# A feature that fewer of the training samples have could only tell which kind of file they are.
LEAST_KNOWN_SHARE = 0.5


class ScoreScale(Fitted):
    """(N, 1) -> (N, 1): from standard deviations about the training scores' mean to their unit."""

    mean: Tensor  # (1,)
    spread: Tensor  # (1,)

    def __init__(self) -> None:
        super().__init__()
        self.keep(mean=[0.0], spread=[1.0])

    def fit_once(self, scores: Tensor) -> None:
        """Take the scale of these scores, unless the layers before it have learnt with another."""
        if (float(self.mean), float(self.spread)) == (0, 1):
            values = scores.cpu().numpy()
            self.keep(mean=[values.mean()], spread=[values.std() or 1.0])

    def forward(self, x: Tensor) -> Tensor:
        return self.mean + self.spread * x.float()


class Standardiser(Fitted):
    """(N, F) -> (N, F), in standard deviations about the mean. NaN is unknown, and becomes 0.

    Args:
        features: F.
    """

    mean: Tensor  # (F,)
    gain: Tensor  # (F,): 1 over the standard deviation, or 0 for a feature that is not used

    def __init__(self, features: int) -> None:
        super().__init__()
        self.keep(mean=np.zeros(features), gain=np.ones(features))

    def fit(self, x: Array) -> None:
        """Find each feature's mean and spread among the samples (N, F) that have it."""
        known = np.ma.masked_invalid(x.astype(float))
        mean, spread = known.mean(0).filled(0), known.std(0).filled(0)
        varies = spread > np.finfo(np.float32).eps * np.abs(mean)
        is_used = varies & (known.count(0) >= LEAST_KNOWN_SHARE * len(x))
        self.keep(mean=mean, gain=is_used / np.where(is_used, spread, 1))

    def forward(self, x: Tensor) -> Tensor:
        standard = torch.where(x.isnan(), 0, (x - self.mean) * self.gain)
        return standard.clamp(-FARTHEST_FEATURE, FARTHEST_FEATURE)
