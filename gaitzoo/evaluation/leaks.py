"""The ways in which a test can hold what a model was trained on, each said as a sentence."""

from collections.abc import Sequence

from gaitzoo.data.dataset import Row
from gaitzoo.data.names import listed, plain, without_set
from gaitzoo.data.prepared import Prepared
from gaitzoo.data.protocols import Fold, Protocol
from gaitzoo.inference.card import Provenance


def split_leaks(prepared: Prepared, folds: Sequence[Fold], protocol: Protocol) -> list[str]:
    """Why these folds test what they train on; empty if they do not."""
    rows, causes = prepared.rows, []
    if protocol.leaks(rows, folds):
        causes.append("Leaky: the model was trained on people that it is tested on.")
    unit = protocol.unit(rows)
    copies = [
        (rows[trained], rows[tested])
        for trained, tested in _alike_across(folds, prepared.digests)
        if unit(rows[trained]) != unit(rows[tested])
    ]
    if copies:
        one, other = copies[0]
        causes.append(
            f"Leaky: {len(copies)} tested files are identical to files that were trained on, such "
            f"as {other.path} of '{other.subject}' and {one.path} of '{one.subject}'."
        )
    names = [plain(row.subject) for row in rows]
    spellings = {
        " and ".join(sorted([f"'{rows[trained].subject}'", f"'{rows[tested].subject}'"]))
        for trained, tested in _alike_across(folds, names)
        if rows[trained].subject != rows[tested].subject
    }
    if spellings:
        causes.append(
            "Leaky: subjects whose names differ only in spelling lie on both sides of the split: "
            f"{'; '.join(sorted(spellings))}. Give each person one name."
        )
    return causes


def _alike_across(folds: Sequence[Fold], keys: Sequence[str]) -> list[tuple[int, int]]:
    """For each tested row whose key is also on its fold's training side: (that row, this one)."""
    pairs = []
    for fold in folds:
        trained = {keys[index]: index for index in fold.training_side}
        pairs += [(trained[keys[index]], index) for index in fold.test if keys[index] in trained]
    return pairs


def _named_among(rows: Sequence[Row], subjects: Sequence[str]) -> set[str]:
    """Those of the rows' subjects who are among these, in a mix of data sets or out of one.

    `gist/human1` is not `clinic/human1`. It is `human1`, but only if the mix has everyone of these
    rows, since names such as `P01` are in any study and a large mix would match some by chance.
    """
    known = set(map(plain, subjects))
    out_of_their_sets = {plain(without_set(subject)) for subject in subjects}
    if all(plain(row.subject) in out_of_their_sets for row in rows):
        return {row.subject for row in rows}

    def is_known(row: Row) -> bool:
        is_of_a_mix = bool(row.own_label)
        names = [row.subject, without_set(row.subject)] if is_of_a_mix else [row.subject]
        return not known.isdisjoint(map(plain, names))

    return {row.subject for row in rows if is_known(row)}


class Seen:
    """What a finished model has already seen of some tested rows.

    Args:
        card: The model's card.
        prepared: The data.
        tested: The rows that are tested.
        simulated: Whether the data is. A simulated person is never a real one of the same name.
        identity: Whether the task is to name the person. A model that does so is meant to know
            them, and only a recording that it has seen is a leak.

    Attributes:
        by_name: The tested subjects that it was trained on, however their names are typed.
        by_file: The tested rows whose files it was trained on, as far as the card lists them.
    """

    def __init__(
        self,
        card: Provenance,
        prepared: Prepared,
        tested: Sequence[int],
        simulated: bool,
        identity: bool,
    ) -> None:
        rows = [prepared.rows[index] for index in tested]
        known = [] if identity and card.identity else card.subjects_among(simulated)
        self.by_name = sorted(_named_among(prepared.rows, known) & {row.subject for row in rows})
        seen = card.saw_files(prepared.digests[index] for index in tested)
        self.by_file = [row for row, is_seen in zip(rows, seen, strict=True) if is_seen]

    @property
    def subjects(self) -> list[str]:
        """The tested subjects that were seen, in either way."""
        return sorted({*self.by_name, *(row.subject for row in self.by_file)})

    def causes(self, weights: str) -> list[str]:
        """The leaks in words. `weights` names what was trained, in the plural."""
        causes = []
        if self.by_name:
            causes.append(
                f"Leaky: {weights} were trained on tested subjects: {listed(self.by_name)}. If "
                "these are other people of the same names, rename them."
            )
        renamed = [row for row in self.by_file if row.subject not in self.by_name]
        if renamed:
            causes.append(
                f"Leaky: at least {len(renamed)} tested files are identical to files that "
                f"{weights} were trained on, such as {renamed[0].path}."
            )
        return causes
