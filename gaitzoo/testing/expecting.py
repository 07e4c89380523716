"""How a conformance check fails."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class Fault(Exception):
    """What is wrong with a plugin, as a clause such as "its weights are negative"."""


def expect(holds: Any, otherwise: str) -> None:
    """Fail the check that is running, for this cause, unless `holds`."""
    if not holds:
        raise Fault(otherwise)


@contextmanager
def checking(what: str) -> Iterator[None]:
    """Turn a fault, or any error that the plugin raises, into an AssertionError that names it."""
    try:
        yield
    except Fault as fault:
        raise AssertionError(f"The {what} does not conform: {fault}.") from None
    except Exception as error:
        raise AssertionError(f"The {what} does not conform: it raises {error!r}.") from error
