"""Principal component analysis (PCA)."""

import numpy as np
from torch import Tensor

from gaitzoo.nets.heads.fitted import Fitted
from gaitzoo.recordings import Array


class PCA(Fitted):
    """(N, F) -> (N, components), scaled so that a typical sample has a length of about 1.

    Args:
        features: F.
        variance: The share of the variance that the components must explain.
    """

    mean: Tensor  # (F,)
    components: Tensor  # (F, components)

    def __init__(self, features: int, variance: float) -> None:
        super().__init__()
        self.variance = variance
        self.keep(mean=np.zeros(features), components=np.zeros((features, 1)))

    def fit(self, x: Array) -> None:
        """Find the components of features (N, F)."""
        from sklearn import decomposition

        samples, features = x.shape
        solver = "covariance_eigh" if samples > features else "full"  # whichever is quicker
        pca = decomposition.PCA(self.variance, svd_solver=solver).fit(x)
        # One scale for all components, so that C and the kernels mean the same for any backbone.
        scale = np.sqrt(pca.explained_variance_.sum())
        self.keep(mean=pca.mean_, components=pca.components_.T / scale)

    def forward(self, x: Tensor) -> Tensor:
        return (x - self.mean) @ self.components
