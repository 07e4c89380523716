"""Choosing the one walker among the people of a recording, be they poses or silhouettes."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Self

from gaitzoo.core.errors import NothingToScore, RecordingError

MOST_DESCRIBED = 6  # people in a message; the rest are only named
MOST_WALKERS = 200  # more are a crowd, and are not compared pair by pair


class Person(ABC):
    """Whoever has one id. Someone who leaves and comes back may have several.

    Attributes:
        id: What `--person` calls them.
    """

    id: str

    @abstractmethod
    def walks(self) -> bool:
        """Whether they walk, rather than stand by."""

    @abstractmethod
    def is_seen_with(self, other: Self) -> bool:
        """Whether the two are in view at once, and so cannot be the same person."""

    @abstractmethod
    def describe(self, others: Sequence[Self]) -> str:
        """Enough for a user to tell them from the others."""


def choose_walker[P: Person](people: Sequence[P], wanted: str | None) -> list[P]:
    """Pick the walker. Ids that are never in view together are one walker's passes.

    Args:
        people: Everyone in the recording, in order of appearance.
        wanted: What the user gave as `--person`: an id, or several with commas between them.

    Returns:
        The walker under each of their ids. It is empty if there are several people, none of whom
        walks or is wanted.

    Raises:
        NothingToScore: If several people walk and none is wanted.
        RecordingError: If a wanted id is nobody's, or two of them are in view together.
    """
    if wanted is not None:
        return _named(people, wanted)
    if len(people) == 1:
        return list(people)
    walkers = [person for person in people if person.walks()]
    number = _different_people(walkers)
    if number > 1:
        how_many = "two" if number == 2 else number
        raise NothingToScore(
            f"{how_many} people walk: {_listed(walkers)}. Choose one with --person ID"
        )
    return walkers


def ids_of(walker: Sequence[Person]) -> str:
    """The value of `--person` that picks this walker."""
    return ",".join(person.id for person in walker)


def _named[P: Person](people: Sequence[P], wanted: str) -> list[P]:
    by_id = {person.id.lower(): person for person in people}
    wanted = wanted.strip().lower()
    names = [wanted] if wanted in by_id else [name.strip() for name in wanted.split(",")]
    for name in names:
        if name not in by_id:
            raise RecordingError(f"it has no person {name}. It has: {_listed(people)}")
    chosen = [by_id[name] for name in dict.fromkeys(names)]
    if _different_people(chosen) > 1:
        raise RecordingError(f"{wanted} are in view together, so give --person only one of them")
    return chosen


def _different_people[P: Person](people: Sequence[P]) -> int:
    """How many there must be, if each id joins the first person whom it is never seen with."""
    if len(people) > MOST_WALKERS:
        return len(people)
    joined: list[list[P]] = []
    for person in people:
        for passes in joined:
            if not any(earlier.is_seen_with(person) for earlier in passes):
                passes.append(person)
                break
        else:
            joined.append([person])
    return len(joined)


def _listed[P: Person](people: Sequence[P]) -> str:
    described, rest = people[:MOST_DESCRIBED], people[MOST_DESCRIBED:]
    entries = []
    for person in described:
        others = [other for other in described if other is not person]
        entries.append(f"id {person.id} ({person.describe(others)})")
    if rest:
        ids = ", ".join(person.id for person in rest[:MOST_WALKERS])
        entries.append(f"and {len(rest)} more ({ids})")
    return "; ".join(entries)
