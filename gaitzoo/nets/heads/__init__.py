"""scikit-learn's estimators as torch modules: fitted there, kept as buffers, and predicted here.

So a bundle holds plain tensors and no pickle, and ONNX can hold the whole model.
"""

from gaitzoo.nets.heads.forest import Forest
from gaitzoo.nets.heads.linear import Linear
from gaitzoo.nets.heads.pca import PCA
from gaitzoo.nets.heads.scale import ScoreScale, Standardiser
from gaitzoo.nets.heads.svm import SVM

__all__ = ["PCA", "SVM", "Forest", "Linear", "ScoreScale", "Standardiser"]
