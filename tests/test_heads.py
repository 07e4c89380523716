import numpy as np
import pytest
import torch
from safetensors.torch import load, save
from sklearn import decomposition
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

from gaitzoo.nets import heads

X, Y = make_classification(
    700, 20, n_informative=12, n_classes=4, class_sep=2, flip_y=0, random_state=0
)
X = (X / 10).astype(np.float32)
TRAIN, NEW = X[:600], X[600:]


def reloaded(fitted, blank):
    blank.load_state_dict(load(save(fitted.state_dict())))
    return blank(torch.tensor(NEW)).numpy()


@pytest.mark.parametrize("kernel", ["linear", "rbf", "poly"])
@pytest.mark.parametrize("room", [1000, 400, 60], ids=["whole", "in parts", "unshared"])
def test_svm_predicts_as_scikit_learn_after_a_save_and_a_load(kernel, room, monkeypatch):
    monkeypatch.setattr(heads.svm, "KERNEL_BYTES", 8 * room**2)
    ours = heads.SVM(4, kernel, 5)
    ours.fit(TRAIN, Y[:600])
    svc = SVC(C=5, kernel=kernel, gamma="scale" if kernel == "rbf" else 1, coef0=1)
    expected = OneVsRestClassifier(svc).fit(TRAIN, Y[:600]).decision_function(NEW)
    decided = reloaded(ours, heads.SVM(4, kernel, 5))
    assert decided == pytest.approx(expected, abs=0.02)
    assert np.array_equal(decided.argmax(1), expected.argmax(1))


def test_forest_predicts_as_scikit_learn_after_a_save_and_a_load():
    forest = RandomForestClassifier(20, random_state=0).fit(TRAIN, Y[:600])
    ours = heads.Forest(4, 20)
    ours.copy(forest)
    shares = np.exp(reloaded(ours, heads.Forest(4, 20))) - heads.Forest.FLOOR
    assert shares == pytest.approx(forest.predict_proba(NEW), abs=1e-5)


def test_pca_is_scikit_learns_up_to_one_scale():
    ours, theirs = heads.PCA(20, 0.9), decomposition.PCA(0.9).fit(TRAIN)
    ours.fit(TRAIN)
    scaled = reloaded(ours, heads.PCA(20, 0.9)) * np.sqrt(theirs.explained_variance_.sum())
    assert scaled == pytest.approx(theirs.transform(NEW), abs=1e-3)
