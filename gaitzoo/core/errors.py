"""The errors that users are meant to read."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches
from itertools import islice

MOST_LISTED = 5  # names in one message


class GaitzooError(Exception):
    """A mistake that the user can mend. The command line shows it without a traceback."""


class RecordingError(GaitzooError):
    """One recording cannot be used. Work on the others goes on."""


class NothingToScore(RecordingError):
    """The recording is readable but holds no walk, so a model declines it."""


def unknown(what: str, name: str, choices: Iterable[str]) -> str:
    """Say that `name` is not one of `choices`, and offer the nearest."""
    choices = sorted(choices)
    nearest = get_close_matches(name.lower(), choices, n=1, cutoff=0.5)
    hint = f" Did you mean '{nearest[0]}'?" if nearest else ""
    return f"Unknown {what} '{name}'.{hint} Choose from: {', '.join(choices) or '(none)'}."


def check_known(what: str, names: Iterable[str], choices: Collection[str]) -> None:
    """Raise GaitzooError, which offers the nearest choice, unless each name is one of `choices`."""
    for name in names:
        if name not in choices:
            raise GaitzooError(unknown(what, name, choices))


def first_few(names: Iterable[str]) -> str:
    """As many of the names as a message has room for, with commas between them."""
    return ", ".join(islice(names, MOST_LISTED))
