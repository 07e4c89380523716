"""Names for models, data sets, fusion strategies and weights. Nothing is imported until used."""

from collections.abc import Callable
from importlib.metadata import EntryPoint, entry_points
from typing import Any, TypeVar

from gaitzoo.core.errors import GaitzooError, unknown

T = TypeVar("T")


class Registry:
    """One entry-point group. The built-ins are entry points too."""

    def __init__(self, group: str, noun: str) -> None:
        self.group, self.noun = group, noun
        self._registered: dict[str, Any] = {}

    def names(self) -> list[str]:
        return sorted({*self._registered, *entry_points(group=self.group).names})

    def providers(self, name: str) -> list[str]:
        """The packages, or the module, that offer this name."""
        own = [self._registered[name].__module__] if name in self._registered else []
        return own + [_package(point) for point in entry_points(group=self.group, name=name)]

    def get(self, name: str) -> Any:
        providers = self.providers(name)
        if not providers:
            raise GaitzooError(unknown(self.noun, name, self.names()))
        if len(providers) > 1:
            raise self._clash(name, providers)
        if name in self._registered:
            return self._registered[name]
        try:
            return entry_points(group=self.group)[name].load()
        except Exception as error:
            message = f"The {self.noun} '{name}' from {providers[0]} failed to load: {error!r}"
            raise GaitzooError(message) from error

    def register(self, name: str) -> Callable[[T], T]:
        """A decorator. Running the same notebook cell again replaces its own entry only."""

        def add(entry: T) -> T:
            earlier = self._registered.get(name)
            if self.providers(name) and _origin(earlier) != _origin(entry):
                raise self._clash(name, [*self.providers(name), entry.__module__])
            self._registered[name] = entry
            return entry

        return add

    def _clash(self, name: str, providers: list[str]) -> GaitzooError:
        both = " and ".join(providers)
        return GaitzooError(f"The {self.noun} '{name}' is offered by both {both}: rename one.")


def _package(point: EntryPoint) -> str:
    return point.dist.name if point.dist else point.module


def _origin(entry: Any) -> tuple[Any, Any]:
    return getattr(entry, "__module__", None), getattr(entry, "__qualname__", None)


MODELS = Registry("gaitzoo.models", "model")
DATASETS = Registry("gaitzoo.datasets", "data set")
FUSION = Registry("gaitzoo.fusion", "fusion strategy")
WEIGHTS = Registry("gaitzoo.weights", "weights")
