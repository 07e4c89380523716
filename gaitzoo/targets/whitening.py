"""Whitening: a change of axes after which some variation is alike in every direction."""

import numpy as np

from gaitzoo.recordings import Array


def whitener(deviations: Array, shrinkage: float) -> Array:
    """The matrix (E, E) that gives deviations (N, E) a variance of about 1 in every direction.

    Args:
        deviations: From a mean.
        shrinkage: The share of their covariance that is spread evenly over all directions. With
            few samples, most directions would otherwise seem not to vary at all.
    """
    covariance = deviations.T.astype(float) @ deviations / len(deviations)
    variances, directions = np.linalg.eigh(covariance)
    shrunk = (1 - shrinkage) * variances.clip(0) + shrinkage * (variances.mean() or 1)
    return (directions / np.sqrt(shrunk)).astype(np.float32)
