"""scikit-learn's estimators as torch modules: fitted there, kept as buffers, and predicted here."""

from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor, nn

from gaitzoo.recordings import Array

KernelName = Literal["linear", "rbf", "poly"]
KERNEL_BYTES = 2**29  # the most that one kernel matrix may take
MOST_ROUNDS = 30  # of growing a working set, which usually settles in a few
MARGIN = 0.999  # 1, less the solver's tolerance
KERNEL_ROWS = 1024  # predicted at a time


class Fitted(nn.Module):
    """A module whose buffers take their shapes from fitting, or from the state that is loaded."""

    def keep(self, **arrays: Any) -> None:
        for name, values in arrays.items():
            tensor = torch.as_tensor(np.ascontiguousarray(values))
            home = getattr(self, name, tensor).device
            self.register_buffer(
                name, (tensor.float() if tensor.is_floating_point() else tensor).to(home)
            )

    def _load_from_state_dict(self, state: dict[str, Any], prefix: str, *others: Any) -> None:
        self.keep(**{n: state[prefix + n].cpu() for n in self._buffers if prefix + n in state})
        super()._load_from_state_dict(state, prefix, *others)


class PCA(Fitted):
    """(N, F) -> (N, the components that explain `variance`), about 1 in length."""

    mean: Tensor
    components: Tensor

    def __init__(self, features: int, variance: float) -> None:
        super().__init__()
        self.variance = variance
        self.keep(mean=np.zeros(features), components=np.zeros((features, 1)))

    def fit(self, x: Array) -> None:
        from sklearn import decomposition

        solver = "covariance_eigh" if len(x) > x.shape[1] else "full"
        pca = decomposition.PCA(self.variance, svd_solver=solver).fit(x)
        # One scale for all components, so that C and the kernels mean the same for any backbone.
        scale = np.sqrt(pca.explained_variance_.sum())
        self.keep(mean=pca.mean_, components=pca.components_.T / scale)

    def forward(self, x: Tensor) -> Tensor:
        return (x - self.mean) @ self.components


class SVM(Fitted):
    """(N, F) -> one-against-all decision values (N, classes).

    All classes share one kernel matrix in fitting, and one set of support vectors in prediction.
    """

    support: Tensor
    weights: Tensor
    bias: Tensor
    gamma: Tensor

    def __init__(self, classes: int, kernel: KernelName, c: float, degree: int = 3) -> None:
        super().__init__()
        self.kind, self.c, self.degree = kernel, c, degree
        self.keep(support=np.zeros((1, 1)), weights=np.zeros((1, classes)))
        self.keep(bias=np.zeros(classes), gamma=np.ones(1))

    def kernel(self, x: Tensor, y: Tensor) -> Tensor:
        products = x @ y.T
        if self.kind == "rbf":
            products.mul_(2).sub_((x * x).sum(1, keepdim=True)).sub_((y * y).sum(1))
            return products.mul_(self.gamma.to(x.device)).exp_()
        return products.add_(1).pow_(self.degree) if self.kind == "poly" else products

    def fit(self, x: Array, labels: Array, class_weights: Array | None = None) -> None:
        """Fit to features (N, F). A margin error costs C times the weight of its sample's class."""
        costs = np.ones(len(x)) if class_weights is None else class_weights[labels]
        self.keep(gamma=np.array([1 / (x.shape[1] * x.var())]))  # scikit-learn's "scale"
        points = torch.tensor(x, dtype=torch.float32)
        whole = self._gram(points) if 8 * len(x) ** 2 <= KERNEL_BYTES else None
        weights, bias = np.zeros((len(x), len(self.bias))), np.full(len(self.bias), -1.0)
        for label in np.unique(labels):
            signs = np.where(labels == label, 1, -1)
            if whole is not None:
                at, weights_of_support, bias[label] = self._solve(whole, signs, costs)
            else:
                at, weights_of_support, bias[label] = self._solve_in_parts(points, signs, costs)
            weights[at, label] = weights_of_support
        used = weights.any(1)
        if self.kind == "linear":  # its support vectors add up to one for each class
            self.keep(support=weights.T @ x, weights=np.eye(len(bias)), bias=bias)
        else:
            self.keep(support=x[used], weights=weights[used], bias=bias)

    def _gram(self, points: Tensor) -> Array:
        return self.kernel(points, points).double().numpy()

    def _solve(self, gram: Array, signs: Array, costs: Array) -> tuple[Array, Array, float]:
        import sklearn
        from sklearn.svm import SVC

        with sklearn.config_context(assume_finite=True):
            svc = SVC(C=self.c, kernel="precomputed").fit(gram, signs, costs)
        return svc.support_, svc.dual_coef_[0], svc.intercept_[0]

    def _solve_in_parts(
        self, points: Tensor, signs: Array, costs: Array
    ) -> tuple[Array, Array, float]:
        """Solve on a working set, and add the samples that break its margin, until none does."""
        room = int((KERNEL_BYTES / 8) ** 0.5)
        rng = np.random.default_rng(0)
        working = np.concatenate(
            [rng.permutation(np.flatnonzero(signs == s))[: room // 8] for s in (1, -1)]
        )
        for _ in range(MOST_ROUNDS):
            at, weights, bias = self._solve(
                self._gram(points[working]), signs[working], costs[working]
            )
            support = working[at]
            values = self._decide(points, points[support], torch.tensor(weights).float())
            margins = signs * (values.numpy() + bias)
            margins[working] = np.inf
            breaking = np.argsort(margins)[: min((margins < MARGIN).sum(), room // 4)]
            if not len(breaking):
                return support, weights, bias
            if len(support) + len(breaking) > room:
                break
            spare = np.setdiff1d(working, support)[: room - len(support) - len(breaking)]
            working = np.concatenate([support, breaking, spare])
        return self._solve_unshared(points.numpy(), signs, costs)

    def _solve_unshared(self, x: Array, signs: Array, costs: Array) -> tuple[Array, Array, float]:
        """For more support vectors than fit in memory: libsvm computes the kernel as it goes."""
        from sklearn.svm import SVC

        gamma = float(self.gamma) if self.kind == "rbf" else 1
        svc = SVC(C=self.c, kernel=self.kind, degree=self.degree, gamma=gamma, coef0=1).fit(
            x, signs, costs
        )
        return svc.support_, svc.dual_coef_[0], svc.intercept_[0]

    def _decide(self, x: Tensor, support: Tensor, weights: Tensor) -> Tensor:
        if torch.compiler.is_exporting():
            return self.kernel(x, support) @ weights
        return torch.cat([self.kernel(part, support) @ weights for part in x.split(KERNEL_ROWS)])

    def forward(self, x: Tensor) -> Tensor:
        return self._decide(x, self.support, self.weights) + self.bias


class Forest(Fitted):
    """(N, F) -> the logarithm of a random forest's probabilities (N, classes)."""

    roots: Tensor
    branches: Tensor
    feature: Tensor
    threshold: Tensor
    votes: Tensor
    FLOOR = 1e-3  # added to each probability, so that its logarithm is finite

    def __init__(self, classes: int, trees: int) -> None:
        super().__init__()
        self.classes, self.trees = classes, trees
        self._keep_nodes([0], [[0, 0]], [0], [0.0], np.ones((1, classes)))

    def _keep_nodes(
        self, roots: Any, branches: Any, feature: Any, threshold: Any, votes: Any
    ) -> None:
        self.keep(roots=roots, branches=branches, feature=feature, threshold=threshold, votes=votes)

    def fit(self, x: Array, labels: Array, class_weights: Array | None = None) -> None:
        """Fit to features (N, F). Each class's votes are multiplied by its weight.

        Weighting the samples would do little, since the trees grow until their leaves are pure.
        """
        from sklearn.ensemble import RandomForestClassifier

        seed = int(torch.randint(2**31, ()))
        self.copy(RandomForestClassifier(self.trees, n_jobs=-1, random_state=seed).fit(x, labels))
        if class_weights is not None:
            self.keep(votes=self.votes.cpu().numpy() * class_weights)

    def copy(self, forest: Any) -> None:
        """Lay all trees' nodes end to end. A leaf branches to itself."""
        trees = [estimator.tree_ for estimator in forest.estimators_]
        sizes = [tree.node_count for tree in trees]
        roots = np.cumsum(sizes) - sizes
        left, right, feature, threshold, value = (
            np.concatenate([getattr(tree, name) for tree in trees])
            for name in ("children_left", "children_right", "feature", "threshold", "value")
        )
        inner = np.stack([left, right], 1) + np.repeat(roots, sizes)[:, None]
        branches = np.where(left[:, None] < 0, np.arange(len(left))[:, None], inner)
        votes = np.zeros((len(left), self.classes))
        votes[:, forest.classes_] = value[:, 0]
        # Rounded down, so that comparing in single precision decides as scikit-learn does.
        single = threshold.astype(np.float32)
        single = np.where(single > threshold, np.nextafter(single, np.float32(-np.inf)), single)
        self._keep_nodes(roots, branches, feature.clip(0), single, votes)

    def forward(self, x: Tensor) -> Tensor:
        nodes, before = self.roots.expand(len(x), -1), None
        while before is None or not torch.equal(nodes, before):
            goes_right = x.gather(1, self.feature[nodes]) > self.threshold[nodes]
            before, nodes = nodes, self.branches[nodes, goes_right.long()]
        return (self.votes[nodes].mean(1) + self.FLOOR).log()
