"""Which of the registered readers reads a path."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any

from gaitzoo.core.console import console
from gaitzoo.core.errors import GaitzooError, RecordingError
from gaitzoo.core.registry import READERS
from gaitzoo.readers.base import Reader


@dataclass(frozen=True)
class Readers:
    """The registered readers.

    Attributes:
        working: Each one by its name, from the highest priority down.
        failures: Why each of the others cannot be used.
    """

    working: dict[str, Reader]
    failures: list[str]

    @property
    def suffixes(self) -> list[str]:
        """Every suffix that one of them lists."""
        return sorted({suffix for reader in self.working.values() for suffix in reader.suffixes})


def readers() -> Readers:
    """The readers. They are loaded once, and again only if the program registers another."""
    return _loaded(tuple(sys.path), tuple(READERS.registered.items()))


def reader_for(path: Path) -> Reader | None:
    """The reader of the highest priority that recognises a file or folder, if any does.

    Raises:
        RecordingError: If two of that priority do.
    """
    working = readers().working
    for _, names in groupby(_candidates(working, path), key=lambda name: working[name].priority):
        claims = [name for name in names if _recognises(name, working[name], path)]
        if len(claims) > 1:
            raise RecordingError(
                f"the readers '{claims[0]}' and '{claims[1]}' both recognise it: "
                "give one a higher priority, or uninstall the other"
            )
        if claims:
            return working[claims[0]]
    return None


def is_recording(path: Path) -> bool:
    """Whether something that a search of a folder meets is one recording.

    A damaged one is, so that reading it reports the damage.
    """
    try:
        reader = reader_for(path)
        return reader is not None and reader.is_recording(path)
    except Exception:  # a plugin may raise anything, and must not end the search
        return True


def create_reader(name: str) -> Reader:
    """The registered reader of this name.

    Raises:
        GaitzooError: If there is none, or it fails to load, or it is no `Reader`.
    """
    kind = READERS.get(name)
    try:
        reader = kind()
    except Exception as error:  # a plugin may raise anything
        raise GaitzooError(f"The reader '{name}' failed to load: {error!r}") from error
    if not isinstance(reader, Reader) or not isinstance(reader.priority, int):
        raise GaitzooError(f"The reader '{name}' is not a gaitzoo.Reader with a whole priority.")
    are_suffixes = isinstance(reader.suffixes, tuple | list) and all(
        isinstance(suffix, str) and suffix.startswith(".") and suffix == suffix.lower()
        for suffix in reader.suffixes
    )
    if not are_suffixes:
        raise GaitzooError(f"The reader '{name}' must list lower-case suffixes, as in ('.bvh',).")
    return reader


@lru_cache(maxsize=1)
def _loaded(*_what_decides_them: Any) -> Readers:
    working, failures = {}, []
    for name in READERS.names():
        try:
            working[name] = create_reader(name)
        except GaitzooError as error:  # a broken plugin fails alone
            failures.append(str(error))
            _warn_once(f"{error} The other readers are used.")
    by_priority = sorted(working.items(), key=lambda entry: -entry[1].priority)
    return Readers(dict(by_priority), failures)


def _candidates(working: dict[str, Reader], path: Path) -> Iterator[str]:
    is_folder, file_name = path.is_dir(), path.name.lower()
    for name, reader in working.items():
        if reader.reads_folders if is_folder else file_name.endswith(tuple(reader.suffixes)):
            yield name


def _recognises(name: str, reader: Reader, path: Path) -> bool:
    try:
        return reader.recognises(path)
    except OSError, RecordingError, UnicodeError:
        return False  # the fault is the file's, and whoever reads it will say so
    except Exception as error:  # a plugin's fault must not stop the others' files
        _warn_once(f"The reader '{name}' is passed over where it raises {type(error).__name__}.")
        return False


@lru_cache
def _warn_once(message: str) -> None:
    console.print(message, style="yellow")
