"""Digests of code, so that a cache never serves what an earlier version of it made."""

import inspect
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

from gaitzoo.core.files import content_digest, fingerprint
from gaitzoo.core.registry import OWN_PACKAGE

_PLAIN_VALUES = (bool, int, float, str, bytes, tuple, list, dict)


def code_digest(kind: type) -> str:
    """A digest of the code of a class and of its bases.

    It covers a plugin's whole package, and the module of one of ours. A notebook has no file, so
    there it covers the methods, and the functions, classes and constants that they name.
    """
    parts: list[Any] = []
    for base in kind.__mro__:
        package = base.__module__.partition(".")[0]
        if package in sys.stdlib_module_names - {"__main__"} or package == "pydantic":
            continue
        files = _source_files(base.__module__ if package == OWN_PACKAGE else package)
        parts += [content_digest(file) for file in files]
        if not files or "<locals>" in base.__qualname__:
            parts += _described(base, base.__module__, seen=set())
    return fingerprint(parts)


@cache
def own_code_digest(parts: tuple[str, ...]) -> str:
    """A digest of some of our packages and files, named as `vision/poses` or `data/cache.py`."""
    root = Path(__file__).parents[1]
    paths = [root / part for part in parts]
    files = [file for path in paths for file in sorted(path.rglob("*.py")) or [path]]
    return fingerprint([content_digest(file) for file in files])


def _source_files(module: str) -> list[Path]:
    loaded = sys.modules.get(module)
    folders = getattr(loaded, "__path__", [])
    files = [file for folder in folders for file in sorted(Path(folder).rglob("*.py"))]
    own_file = Path(getattr(loaded, "__file__", None) or "")
    return files or ([own_file] if own_file.is_file() else [])


def _described(value: Any, module: str, seen: set[int]) -> Iterator[Any]:
    """What decides how a value behaves, following the names that it uses within one module."""
    if isinstance(value, property):
        value = value.fget
    if hasattr(value, "__wrapped__"):
        value = inspect.unwrap(value)  # from its decorators
    if isinstance(value, _PLAIN_VALUES):
        yield value
    elif type(value).__name__ == "ndarray":
        yield value.tobytes()
    elif id(value) not in seen and getattr(value, "__module__", None) == module:
        seen.add(id(value))
        if isinstance(value, FunctionType):
            codes = list(_nested(value.__code__))
            for code in codes:
                constants = [each for each in code.co_consts if not isinstance(each, CodeType)]
                yield code.co_code, code.co_names, constants
            named = [value.__globals__.get(name) for code in codes for name in code.co_names]
            enclosed = [cell.cell_contents for cell in value.__closure__ or ()]
            used = [value.__defaults__, value.__kwdefaults__, *named, *enclosed]
        else:
            members = getattr(value, "__dict__", {})
            used = [member for name, member in members.items() if not name.startswith("__pyd")]
        for each in used:
            yield from _described(each, module, seen)


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)
