"""Logistic regression for classes, and ridge regression for a score."""

import numpy as np
from torch import Tensor

from gaitzoo.nets.heads.fitted import Fitted, are_scores
from gaitzoo.recordings import Array

NEVER = -30.0  # the logit of a class that had no samples
MOST_ITERATIONS = 1000  # scikit-learn's 100 are too few for a weak penalty


class Linear(Fitted):
    """(N, F) -> (N, outputs): each class's logit, or the score.

    Args:
        features: F.
        outputs: How many classes there are, or 1 for a score.
        penalty: On the squared weights. scikit-learn calls it `alpha`.
    """

    weights: Tensor  # (F, outputs)
    bias: Tensor  # (outputs,)

    def __init__(self, features: int, outputs: int, penalty: float) -> None:
        super().__init__()
        self.penalty = penalty
        self.keep(weights=np.zeros((features, outputs)), bias=np.zeros(outputs))

    def fit(self, x: Array, labels: Array, class_weights: Array | None = None) -> None:
        """Find the weights.

        Args:
            x: Features (N, F).
            labels: Their classes (N,) as integers, or their scores.
            class_weights: For each class, how much each of its samples counts.
        """
        from sklearn.linear_model import LogisticRegression, Ridge

        if are_scores(labels):
            ridge = Ridge(self.penalty).fit(x, labels)
            self.keep(weights=ridge.coef_[:, None], bias=[ridge.intercept_])
            return
        counts = None if class_weights is None else class_weights[labels]
        fitted = LogisticRegression(alpha=self.penalty, max_iter=MOST_ITERATIONS)
        fitted.fit(x, labels, counts)
        # Of two classes, scikit-learn keeps only the second's logit less the first's.
        halves = np.array([-0.5, 0.5]) if len(fitted.classes_) == 2 else 1
        weights, bias = np.zeros(tuple(self.weights.shape)), np.full(len(self.bias), NEVER)
        weights[:, fitted.classes_] = fitted.coef_.T * halves
        bias[fitted.classes_] = fitted.intercept_ * halves
        self.keep(weights=weights, bias=bias)

    def forward(self, x: Tensor) -> Tensor:
        return x @ self.weights + self.bias
