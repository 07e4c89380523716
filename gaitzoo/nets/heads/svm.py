"""A one-against-all support vector machine (SVM)."""

import math
from typing import Any, Literal, NamedTuple

import numpy as np
import torch
from torch import Tensor

from gaitzoo.nets.heads.fitted import Fitted, are_scores
from gaitzoo.recordings import Array

KernelName = Literal["linear", "rbf", "poly"]

KERNEL_BYTES = 2**29  # the most that one kernel matrix may take
KERNEL_ROWS = 1024  # predicted at a time
# A working set is the part of the samples that is solved for when their matrix would not fit.
FIRST_SHARE = 1 / 8  # of its room, filled from each side at the start
GROWTH_SHARE = 1 / 4  # of its room, added in a round at most
MOST_ROUNDS = 30  # it usually settles in a few
MARGIN = 0.999  # 1, less the solver's tolerance


class _Solution(NamedTuple):
    """The boundary between one class and the rest."""

    support: Array  # the indices of its support vectors
    weights: Array  # of each of them
    bias: float


class SVM(Fitted):
    """(N, F) -> each class's decision value against the rest (N, classes), or a score (N, 1).

    All classes share one kernel matrix in fitting, and one set of support vectors in prediction.

    Args:
        classes: How many there are, or 1 for a score.
        kernel: `linear`, the radial basis function `rbf`, or `poly` for (1 + x.y) ** degree.
        c: The cost of a margin error.
        degree: Of the polynomial kernel.
    """

    support: Tensor  # (vectors, F)
    weights: Tensor  # (vectors, classes)
    bias: Tensor  # (classes,)
    gamma: Tensor  # (1,): how narrow the radial kernel is

    def __init__(self, classes: int, kernel: KernelName, c: float, degree: int = 3) -> None:
        super().__init__()
        self.kind, self.c, self.degree = kernel, c, degree
        self.keep(support=np.zeros((1, 1)), weights=np.zeros((1, classes)))
        self.keep(bias=np.zeros(classes), gamma=np.ones(1))

    def forward(self, x: Tensor) -> Tensor:
        return self._decide(x, self.support, self.weights) + self.bias

    def kernel(self, x: Tensor, y: Tensor) -> Tensor:
        """The kernel matrix (N, M) of (N, F) and (M, F). It is large, so it is made in place."""
        products = x @ y.T
        if self.kind == "rbf":  # -|x - y|^2 = 2 x.y - x.x - y.y
            products.mul_(2).sub_((x * x).sum(1, keepdim=True)).sub_((y * y).sum(1))
            return products.mul_(self.gamma.to(x.device)).exp_()
        if self.kind == "poly":
            return products.add_(1).pow_(self.degree)
        return products

    def fit(self, x: Array, labels: Array, class_weights: Array | None = None) -> None:
        """Find each class's boundary. A class with no samples is never chosen.

        Args:
            x: Features (N, F).
            labels: Their classes (N,) as integers, or their scores.
            class_weights: For each class, a factor on the cost of its samples' margin errors.
        """
        self.keep(gamma=np.array([1 / (x.shape[1] * x.var())]))  # scikit-learn's "scale"
        if are_scores(labels):
            weights, bias = self._regress(x, labels)
        else:
            weights, bias = self._separate(x, labels, class_weights)
        if self.kind == "linear":  # its support vectors add up to one for each class
            self.keep(support=weights.T @ x, weights=np.eye(len(bias)), bias=bias)
        else:
            used = weights.any(1)
            self.keep(support=x[used], weights=weights[used], bias=bias)

    def _regress(self, x: Array, scores: Array) -> tuple[Array, Array]:
        """Each sample's weight (N, 1) and the bias. Standardised, any score suits the same C."""
        from sklearn.svm import SVR

        mean, spread = scores.mean(), scores.std() or 1
        svr = SVR(**self._libsvm_settings()).fit(x, (scores - mean) / spread)
        weights = np.zeros((len(x), 1))
        weights[svr.support_] = spread * svr.dual_coef_.T
        return weights, mean + spread * svr.intercept_

    def _separate(
        self, x: Array, labels: Array, class_weights: Array | None
    ) -> tuple[Array, Array]:
        """Each sample's weights (N, classes), and each class's bias."""
        classes = len(self.bias)
        costs = np.ones(len(x)) if class_weights is None else class_weights[labels]
        points = torch.tensor(x, dtype=torch.float32)
        gram = self._gram(points) if len(x) <= _room() else None
        weights, bias = np.zeros((len(x), classes)), np.full(classes, -1.0)
        for label in np.unique(labels):
            signs = np.where(labels == label, 1, -1)
            if gram is None:
                solution = self._solve_in_parts(points, signs, costs)
            else:
                solution = self._solve(gram, signs, costs)
            weights[solution.support, label] = solution.weights
            bias[label] = solution.bias
        return weights, bias

    def _libsvm_settings(self) -> dict[str, Any]:
        gamma = float(self.gamma) if self.kind == "rbf" else 1
        return {"C": self.c, "kernel": self.kind, "degree": self.degree, "gamma": gamma, "coef0": 1}

    def _gram(self, points: Tensor) -> Array:
        return self.kernel(points, points).double().numpy()

    def _solve(self, gram: Array, signs: Array, costs: Array) -> _Solution:
        import sklearn
        from sklearn.svm import SVC

        with sklearn.config_context(assume_finite=True):
            svc = SVC(C=self.c, kernel="precomputed").fit(gram, signs, costs)
        return _Solution(svc.support_, svc.dual_coef_[0], svc.intercept_[0])

    def _solve_in_parts(self, points: Tensor, signs: Array, costs: Array) -> _Solution:
        """Solve on a working set, and add the samples that break its margin, until none does."""
        room, rng = _room(), np.random.default_rng(0)
        sides = [rng.permutation(np.flatnonzero(signs == sign)) for sign in (1, -1)]
        working = np.concatenate([side[: int(FIRST_SHARE * room)] for side in sides])
        for _ in range(MOST_ROUNDS):
            part = self._solve(self._gram(points[working]), signs[working], costs[working])
            support = working[part.support]
            values = self._decide(points, points[support], torch.tensor(part.weights).float())
            margins = signs * (values.numpy() + part.bias)
            margins[working] = np.inf
            to_add = min((margins < MARGIN).sum(), int(GROWTH_SHARE * room))
            if not to_add:
                return _Solution(support, part.weights, part.bias)
            room_left = room - len(support) - to_add
            if room_left < 0:
                break
            worst = np.argsort(margins)[:to_add]
            spare = np.setdiff1d(working, support)[:room_left]
            working = np.concatenate([support, worst, spare])
        return self._solve_unshared(points.numpy(), signs, costs)

    def _solve_unshared(self, x: Array, signs: Array, costs: Array) -> _Solution:
        """For more support vectors than fit in memory: libsvm computes the kernel as it goes."""
        from sklearn.svm import SVC

        svc = SVC(**self._libsvm_settings()).fit(x, signs, costs)
        return _Solution(svc.support_, svc.dual_coef_[0], svc.intercept_[0])

    def _decide(self, x: Tensor, support: Tensor, weights: Tensor) -> Tensor:
        if torch.compiler.is_exporting():  # splitting would fix the size of the batch
            return self.kernel(x, support) @ weights
        return torch.cat([self.kernel(part, support) @ weights for part in x.split(KERNEL_ROWS)])


def _room() -> int:
    """The most samples whose kernel matrix fits in `KERNEL_BYTES`."""
    return math.isqrt(KERNEL_BYTES // np.dtype(np.float64).itemsize)
