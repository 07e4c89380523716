"""A rare class weighs as much as a common one, however a model learns."""

import numpy as np
import pytest
import torch

import gaitzoo
from gaitzoo.models.gradient import weighted_loss
from gaitzoo.nets.heads import SVM, Forest

SHARES = np.array([10, 1])


def overlapping(count, seed):
    labels = np.repeat([0, 1], count * SHARES)
    noise = np.random.default_rng(seed).normal(size=(len(labels), 4))
    return (noise + 0.75 * labels[:, None]).astype(np.float32), labels


@pytest.mark.parametrize("head", [SVM(2, "linear", 2), SVM(2, "rbf", 1), Forest(2, 50)])
def test_heads_find_the_rare_class(head):
    torch.manual_seed(0)
    head.fit(*overlapping(40, 0), SHARES.mean() / SHARES)
    x, labels = overlapping(100, 1)
    right = head(torch.tensor(x)).argmax(1).numpy() == labels
    assert min(right[labels == 0].mean(), right[labels == 1].mean()) > 0.5


def test_classes_that_a_mirror_exchanges_share_their_count():
    model = gaitzoo.create_model("gait-tcn", 3, width=4, mirror=[0, 2, 1])
    model.weigh_classes(torch.tensor([0] * 8 + [1] * 3 + [2]))
    assert model.class_weights.tolist() == [0.5, 2, 2]


def test_one_very_rare_sample_does_not_blow_up_the_loss():
    weights = torch.tensor([5000.0] + [0.5] * 7)
    loss = weighted_loss(torch.zeros(8, 2), torch.tensor([1] + [0] * 7), weights, 0)
    assert loss == pytest.approx(4 * np.log(2))
