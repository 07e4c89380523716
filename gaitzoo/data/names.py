"""Labels and subjects' names as people type them, and labels that cannot be classes."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from unicodedata import normalize

from gaitzoo.core.errors import MOST_LISTED, GaitzooError
from gaitzoo.data.dataset import Row

# Clinical scales run to 10 at most, some in half steps.
HIGHEST_GRADE = 10
# More distinct numbers than this, if they do not count up one by one, are no list of conditions.
MOST_NUMERIC_CLASSES = 12

_ACCENT = re.compile("[\u0300-\u036f]")
_STRAY_MARKS = " \t.,;:!?*'\"`_\u200b\u3002"
# Not between two digits, where 1-2 is not 12; and not at an end, where a hyphen is a sign.
_SEPARATOR = re.compile(r"(?<=[^\W\d_])[\s_.-]+(?=[^\W_])|(?<=\d)[\s_.-]+(?=[^\W\d_])")
_PADDING = re.compile(r"(?<![\d.,])0+(?=\d)|(?<=\d)[.,]0+$")
_QUANTITY = re.compile(r"([-+]?\d*[.,]?\d+)\s*[^\d\s]*")


@cache
def plain(name: str) -> str:
    """A name without what varies in typing it: `Human_01.` and `human1` give the same.

    Signs stay, so that `1+` is not `1`.
    """
    text = _ACCENT.sub("", normalize("NFKD", name)).casefold().strip(_STRAY_MARKS)
    return _PADDING.sub("", _SEPARATOR.sub("", text)) or name


def in_set(set_name: str, name: str) -> str:
    """What a mix of data sets calls a subject, a recording or a label of one of its sets."""
    return f"{set_name}/{name}"


def without_set(name: str) -> str:
    """The name that `in_set` was given. A name that is of no set is left as it is."""
    return name.split("/", 1)[-1]


def listed(names: Iterable[str]) -> str:
    """The first few names, quoted, for a message."""
    names = list(names)
    shown = ", ".join(f"'{name}'" for name in names[:MOST_LISTED])
    more = len(names) - MOST_LISTED
    return f"{shown} and {more} more" if more > 0 else shown


def check_labels(rows: Sequence[Row], identity: bool) -> None:
    """Refuse labels that would become classes by mistake.

    Args:
        rows: The rows to train on.
        identity: Whether the label is the person, who may well have a number.

    Raises:
        GaitzooError: If no row has a label, one is spelt in two ways, or they are measurements.
    """
    rows = [row for row in rows if row.label]
    if not rows:
        raise GaitzooError("No recording has a label, so there is no class to learn.")
    first: dict[str, str] = {}
    for row in rows:
        other = first.setdefault(plain(row.label), row.label)
        if other != row.label:
            raise GaitzooError(
                f"The labels '{other}' and '{row.label}' (for {row.path}) differ only in how they "
                "are typed. Spell them alike, or tell two classes apart by a word."
            )
    if len(first) == 1:
        raise GaitzooError(f"Every label is '{rows[0].label}', and a model needs two classes.")
    if not identity and _are_measurements(rows):
        raise GaitzooError(
            f"The labels ({listed(first.values())}) look like measurements, and each would become "
            "a class of its own. To learn the number, add --set target=score, or group them into "
            "named ranges, such as 'low' and 'high'. If the label is the person, add "
            "--set protocol.identity=true."
        )


def _are_measurements(rows: Sequence[Row]) -> bool:
    subjects = defaultdict(set)
    for row in rows:
        subjects[row.label].add(row.subject)
    quantities = filter(None, map(_QUANTITY.fullmatch, subjects))
    numbers = {quantity[0]: float(quantity[1].replace(",", ".")) for quantity in quantities}
    if 2 * len(numbers) <= len(subjects):  # a few words, such as n/a, do not make them classes
        return False
    values = set(numbers.values())
    are_grades = all((2 * value).is_integer() and abs(value) <= HIGHEST_GRADE for value in values)
    count_up = values == {min(values) + step for step in range(len(values))}
    if are_grades or count_up:
        return False
    unshared = sum(len(subjects[label]) == 1 for label in numbers)
    return len(values) > MOST_NUMERIC_CLASSES or 2 * unshared > len(numbers)
