"""Sorting a file's labels by the person who wears each marker, and by the landmark it is on."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from os.path import commonprefix
from string import digits

from gaitzoo.readers.format_file import TableFormat
from gaitzoo.readers.mocap.points import Points
from gaitzoo.recordings.joints import SIDES
from gaitzoo.recordings.landmarks import BEST_RANK, Meaning, bare, meaning_of

LEAST_LANDMARKS = 6  # as many as two legs need; a cane or a treadmill has fewer
LONGEST_LABEL = 255  # characters, as in C3D
MOST_SHOWN = 40  # labels in a message
LONGEST_SHOWN = 24  # characters of each
# Text that so many labels start or end with, for so many characters, may be someone's name.
SHARED_BY, SHARED_LENGTH = 5, 3

Lookup = Callable[[str], Meaning | None]


@dataclass(frozen=True)
class Marker:
    """A point of the file, with its label less any prefix, and its meaning if that is known."""

    column: int
    label: str
    meaning: Meaning | None


def subjects_of(points: Points, format: TableFormat) -> list[list[Marker]]:
    """Each person's markers, in the file's order. There is always at least one list."""
    look_up = _lookup(points, format)
    labels = {
        column: label[-LONGEST_LABEL:]
        for column, label in enumerate(points.labels)
        if label not in points.not_positions
    }
    groups: dict[str, list[Marker]] = defaultdict(list)
    for column, label in labels.items():
        prefix, _, name = label.rpartition(":")
        groups[prefix].append(Marker(column, name, look_up(name)))
    people = {prefix: group for prefix, group in groups.items() if _is_person(group)}
    if not people:
        everything = [marker for group in groups.values() for marker in group]
        return _by_other_prefixes(labels, look_up) or [everything]
    # A lab's software may leave the prefix off the joint centres that it adds.
    prefixed = [group for prefix, group in people.items() if prefix]
    if len(prefixed) == 1 and not _landmarks(prefixed[0]) & _landmarks(groups[""]):
        return [prefixed[0] + groups[""]]
    return [person for group in people.values() for person in _by_repeats(group)]


def unknown_labels(markers: list[Marker], subject_names: list[str]) -> str:
    """The labels that mean nothing known, for a message, less whatever may be a person's name."""
    labels = _without_shared_starts([marker.label for marker in markers])
    labels = [label[::-1] for label in _without_shared_starts([label[::-1] for label in labels])]
    names = {word for name in subject_names for word in re.findall(r"[^\W_]{2,}", name.lower())}
    unknown = [
        label[:LONGEST_SHOWN]
        for label, marker in zip(labels, markers, strict=True)
        if label and label.isprintable() and not marker.meaning
    ]
    shown = [
        label for label in unknown[:MOST_SHOWN] if not any(name in label.lower() for name in names)
    ]
    rest = len(unknown) - len(shown)
    return ", ".join(shown) + (f" and {rest} more" if rest else "")


def _without_shared_starts(labels: list[str]) -> list[str]:
    """Each label less the longest start that it shares with several others, digits aside."""
    in_order = sorted(labels)
    shared = dict.fromkeys(labels, "")
    for first in range(len(in_order) - SHARED_BY + 1):
        alike = in_order[first : first + SHARED_BY]
        start = commonprefix(alike).rstrip(digits)
        if len(start) >= SHARED_LENGTH:
            shared |= {label: max(shared[label], start, key=len) for label in alike}
    return [f"...{label[len(shared[label]) :]}" if shared[label] else label for label in labels]


def _lookup(points: Points, format: TableFormat) -> Lookup:
    """What a label means in this file: the format file's word, or else the usual one."""
    own: dict[str, str | None] = {}
    # Davis' set, which alone has `r knee 1`, calls the trochanter `r thigh`.
    if any(label.lower().endswith(("knee 1", "knee_1")) for label in points.labels):
        own = {f"{side[0]}thigh": f"{side}_trochanter" for side in SIDES}
    for label, landmark in {**format.rename, **format.markers}.items():
        own[bare(label.rpartition(":")[2])] = landmark

    def look_up(label: str) -> Meaning | None:
        if not own or bare(label) not in own:
            return meaning_of(label)
        meaning = meaning_of(own[bare(label)] or "")
        return meaning and Meaning(meaning.landmark, BEST_RANK)

    return look_up


def _landmarks(markers: list[Marker]) -> set[str]:
    return {marker.meaning.landmark for marker in markers if marker.meaning}


def _is_person(markers: list[Marker]) -> bool:
    return len(_landmarks(markers)) >= LEAST_LANDMARKS


def _by_other_prefixes(labels: dict[int, str], look_up: Lookup) -> list[list[Marker]]:
    """People whose prefixes end in some other mark than a colon, as in `Anna_RASI`."""
    groups: dict[str, list[Marker]] = defaultdict(list)
    for column, label in labels.items():
        for prefix, name in _splits(label):
            groups[prefix].append(Marker(column, name, look_up(name)))
    return [group for group in groups.values() if _is_person(group)]


def _splits(label: str) -> Iterator[tuple[str, str]]:
    for mark in re.finditer(r"[\W_]+", label):
        yield label[: mark.start()], label[mark.end() :]


def _by_repeats(markers: list[Marker]) -> list[list[Marker]]:
    """If a whole set of labels comes again with no prefix, a second person wears it."""
    times_met: Counter[str] = Counter()
    rounds: dict[int, list[Marker]] = defaultdict(list)
    for marker in markers:
        rounds[times_met[marker.label]].append(marker)
        times_met[marker.label] += 1
    whole_set = _landmarks(rounds[0])
    people = [group for group in rounds.values() if _landmarks(group) == whole_set]
    return people if len(people) > 1 else [markers]
