"""How a conformance check fails."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from gaitzoo.gait.angles import OPTIONAL_JOINTS
from gaitzoo.recordings.joints import LAYOUTS


class Fault(Exception):
    """What is wrong with a plugin, as a clause such as "its weights are negative"."""


def expect(holds: Any, otherwise: str) -> None:
    """Fail the check that is running, for this cause, unless `holds`."""
    if not holds:
        raise Fault(otherwise)


def expect_known_joints(joints: Sequence[str]) -> None:
    """Fail the check unless each name is one of gaitzoo's, and is given once."""
    known = {joint for layout in LAYOUTS.values() for joint in layout} | set(OPTIONAL_JOINTS)
    strange = [joint for joint in joints if joint not in known]
    expect(not strange, f"gaitzoo has no joints named {strange}: use names such as left_knee")
    expect(len(set(joints)) == len(joints), "it names a joint twice")


@contextmanager
def checking(what: str) -> Iterator[None]:
    """Turn a fault, or any error that the plugin raises, into an AssertionError that names it."""
    try:
        yield
    except Fault as fault:
        raise AssertionError(f"The {what} does not conform: {fault}.") from None
    except Exception as error:
        raise AssertionError(f"The {what} does not conform: it raises {error!r}.") from error
