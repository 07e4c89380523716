"""A conformance check for each kind of plugin. Each raises AssertionError, saying what is wrong.

A check is imported on first use, so that only those that need torch load it.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gaitzoo.testing.datasets import check_dataset as check_dataset
    from gaitzoo.testing.fusion import check_fusion as check_fusion
    from gaitzoo.testing.models import check_model as check_model
    from gaitzoo.testing.poses import check_pose_estimator as check_pose_estimator
    from gaitzoo.testing.readers import check_reader as check_reader
    from gaitzoo.testing.weights import check_weights as check_weights

_HOMES = {
    "check_dataset": "datasets",
    "check_fusion": "fusion",
    "check_model": "models",
    "check_pose_estimator": "poses",
    "check_reader": "readers",
    "check_weights": "weights",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'gaitzoo.testing' has no attribute '{name}'")
    return getattr(import_module(f"gaitzoo.testing.{_HOMES[name]}"), name)
