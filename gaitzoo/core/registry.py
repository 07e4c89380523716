"""Names for models, readers, data sets, pose estimators, fusion strategies and weights.

The built-ins are entry points, as a plugin's are. Nothing is imported until it is used.
"""

import sys
from collections.abc import Callable
from functools import lru_cache
from importlib.metadata import EntryPoint, EntryPoints, entry_points
from typing import Any

from gaitzoo.core.errors import GaitzooError, unknown

OWN_PACKAGE = "gaitzoo"


class Registry:
    """The entry points of one group, and whatever a running program adds by decorator.

    Attributes:
        group: The entry-point group, such as `gaitzoo.models`.
        noun: What messages call an entry.
        registered: The entries that were added by decorator. No other process has them.
    """

    def __init__(self, group: str, noun: str) -> None:
        self.group, self.noun = group, noun
        self.registered: dict[str, Any] = {}

    def names(self) -> list[str]:
        """Every name on offer, in alphabetical order."""
        return sorted({*self.registered, *self._points().names})

    def providers(self, name: str) -> list[str]:
        """The packages, or the module, that offer this name."""
        modules = [self.registered[name].__module__] if name in self.registered else []
        return modules + [_package(point) for point in self._points().select(name=name)]

    def package(self, name: str) -> str | None:
        """The installed plugin that provides a name, as `pip install` would spell it.

        Returns:
            None for a built-in, and for a name that no installed package has, such as one that
            was registered by decorator.
        """
        packages = [_package(point) for point in self._points().select(name=name)]
        return next((package for package in packages if package != OWN_PACKAGE), None)

    def get(self, name: str) -> Any:
        """Import and return an entry.

        Raises:
            GaitzooError: If the name is unknown or offered twice, or its plugin fails to load.
        """
        if name not in self.names():
            _installed.cache_clear()  # its package may have been installed since the scan
        providers = self.providers(name)
        if not providers:
            raise GaitzooError(unknown(self.noun, name, self.names()))
        if len(providers) > 1:
            raise self._clash(name, providers)
        if name in self.registered:
            return self.registered[name]
        try:
            return self._points()[name].load()
        except Exception as error:
            message = f"The {self.noun} '{name}' from {providers[0]} failed to load: {error!r}"
            raise GaitzooError(message) from error

    def register[T](self, name: str) -> Callable[[T], T]:
        """A decorator that adds a class under `name`.

        Running the same notebook cell again replaces its own entry.

        Raises:
            GaitzooError: If something else has the name.
        """

        def add(entry: T) -> T:
            is_rerun = _origin(self.registered.get(name)) == _origin(entry)
            if self.providers(name) and not is_rerun:
                raise self._clash(name, [*self.providers(name), entry.__module__])
            self.registered[name] = entry
            return entry

        return add

    def _points(self) -> EntryPoints:
        return _installed(tuple(sys.path)).select(group=self.group)

    def _clash(self, name: str, providers: list[str]) -> GaitzooError:
        both = " and ".join(providers)
        return GaitzooError(f"The {self.noun} '{name}' is offered by both {both}: rename one.")


@lru_cache(maxsize=1)
def _installed(_search_path: tuple[str, ...]) -> EntryPoints:
    """Our groups' entry points. A scan opens every installed package, so it is done once."""
    found = entry_points()
    groups = sorted(group for group in found.groups if group.startswith(f"{OWN_PACKAGE}."))
    return EntryPoints(point for group in groups for point in found.select(group=group))


def _package(point: EntryPoint) -> str:
    return _distribution_name(point.dist) if point.dist else point.module


@lru_cache
def _distribution_name(distribution: Any) -> str:
    return distribution.name  # which parses the package's whole description each time


def _origin(entry: Any) -> tuple[Any, Any]:
    return getattr(entry, "__module__", None), getattr(entry, "__qualname__", None)


MODELS = Registry("gaitzoo.models", "model")
READERS = Registry("gaitzoo.readers", "reader")
DATASETS = Registry("gaitzoo.datasets", "data set")
POSES = Registry("gaitzoo.poses", "pose estimator")
FUSION = Registry("gaitzoo.fusion", "fusion strategy")
WEIGHTS = Registry("gaitzoo.weights", "weights")
