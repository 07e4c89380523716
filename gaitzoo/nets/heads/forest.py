"""A random forest."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from gaitzoo.nets.heads.fitted import Fitted, are_scores
from gaitzoo.recordings import Array


class Forest(Fitted):
    """(N, F) -> the logarithm of a random forest's probabilities (N, classes), or a score (N, 1).

    The nodes of all the trees lie end to end, and a leaf branches to itself.

    Args:
        classes: How many there are, or 1 for a score.
        trees: How many to grow.
    """

    roots: Tensor  # (trees,): the first node of each
    branches: Tensor  # (nodes, 2): the next node to the left, and to the right
    feature: Tensor  # (nodes,): the one that each node tests
    threshold: Tensor  # (nodes,): above it, a sample goes right
    votes: Tensor  # (nodes, classes)
    FLOOR = 1e-3  # added to each probability, so that its logarithm is finite

    def __init__(self, classes: int, trees: int) -> None:
        super().__init__()
        self.classes, self.trees = classes, trees
        one_leaf = {"roots": [0], "branches": [[0, 0]], "feature": [0], "threshold": [0.0]}
        self.keep(**one_leaf, votes=np.ones((1, classes)))

    def fit(self, x: Array, labels: Array, class_weights: Array | None = None) -> None:
        """Grow the trees, seeded from torch's random numbers.

        Args:
            x: Features (N, F).
            labels: Their classes (N,) as integers, or their scores.
            class_weights: A factor on each class's votes. Weighting the samples would do little,
                since the trees grow until their leaves are pure.
        """
        from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

        kind = RandomForestRegressor if are_scores(labels) else RandomForestClassifier
        seed = int(torch.randint(2**31, ()))
        self.copy(kind(self.trees, n_jobs=-1, random_state=seed).fit(x, labels))
        if class_weights is not None:
            self.keep(votes=self.votes.cpu().numpy() * class_weights)

    def copy(self, forest: Any) -> None:
        """Take the trees of a fitted `RandomForestClassifier` or `RandomForestRegressor`."""
        trees = [estimator.tree_ for estimator in forest.estimators_]
        sizes = [tree.node_count for tree in trees]
        roots = np.cumsum(sizes) - sizes
        left, right, feature, threshold, value = (
            np.concatenate([getattr(tree, name) for tree in trees])
            for name in ("children_left", "children_right", "feature", "threshold", "value")
        )
        nodes, is_leaf = np.arange(len(left)), left < 0
        children = np.stack([left, right], 1) + np.repeat(roots, sizes)[:, None]
        votes = np.zeros((len(nodes), self.classes))
        votes[:, getattr(forest, "classes_", [0])] = value[:, 0]
        self.keep(
            roots=roots,
            branches=np.where(is_leaf[:, None], nodes[:, None], children),
            feature=np.where(is_leaf, 0, feature),
            threshold=_rounded_down(threshold),
            votes=votes,
        )

    def keep(self, **arrays: Any) -> None:
        """Also note how deep the trees are, so that `forward` has a fixed number of steps."""
        super().keep(**arrays)
        branches, nodes = self.branches.cpu().numpy(), self.roots.cpu().numpy()
        is_inner = branches[:, 0] != np.arange(len(branches))
        self.depth = 0
        while len(nodes := branches[nodes[is_inner[nodes]]].ravel()):
            self.depth += 1
            if self.depth > len(branches):
                raise RuntimeError("the forest's branches form a loop")
            nodes = np.unique(nodes)

    def forward(self, x: Tensor) -> Tensor:
        nodes = self.roots.expand(x.shape[0], -1)  # (N, trees)
        for _ in range(self.depth):
            goes_right = x.gather(1, self.feature[nodes]) > self.threshold[nodes]
            nodes = self.branches[nodes, goes_right.long()]
        votes = self.votes[nodes].mean(1)
        return votes if self.classes == 1 else (votes + self.FLOOR).log()


def _rounded_down(thresholds: Array) -> Array:
    """In single precision, such that comparing with them decides as scikit-learn does."""
    nearest = thresholds.astype(np.float32)
    return np.where(nearest > thresholds, np.nextafter(nearest, np.float32(-np.inf)), nearest)
