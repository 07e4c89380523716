"""A conformance check for each kind of plugin. Each raises AssertionError, saying what is wrong.

A check is imported on first use, so that only those that need torch load it.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gaitzoo.testing.models import check_model as check_model

_HOMES = {
    "check_model": "models",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'gaitzoo.testing' has no attribute '{name}'")
    return getattr(import_module(f"gaitzoo.testing.{_HOMES[name]}"), name)
