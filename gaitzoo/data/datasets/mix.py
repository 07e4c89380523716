"""Several data sets as one, with their labels mapped to common classes."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, field_validator

from gaitzoo.core.errors import GaitzooError
from gaitzoo.core.settings import Settings
from gaitzoo.data.dataset import Dataset, Row
from gaitzoo.data.datasets.manifest import listed_path
from gaitzoo.data.names import in_set, listed, plain
from gaitzoo.data.sources import open_source
from gaitzoo.readers import Reading

# `--set` reads keys in lower case and parts them at dots, and a slash parts a set from a subject.
_SET_NAME = re.compile(r"[a-z0-9_-]+")


class MixedSet(Settings):
    """One data set of a mix. Any other key is a setting of its layout.

    Attributes:
        name: Its layout.
        root: Its folder or manifest, from the mix's root. By default, the set's name.
        labels: The class for each of its own labels, or one class for all its rows. None, in either
            place, makes rows without a label. If it is not given, its labels are the classes.
        lab: Where all of it was recorded. By default each row's own lab, or else the set's name.
        reading: Its reading options, which a row's own overrule. Paths are from the mix's root.
    """

    model_config = ConfigDict(extra="allow")

    name: str = "manifest"
    root: str | None = None
    labels: dict[str, str | None] | str | None = None
    lab: str = ""
    reading: Reading = Reading()

    def location(self, set_name: str, mix_root: Path) -> Path:
        """Its folder or manifest."""
        return listed_path(mix_root, self.root or set_name)

    def rows(self, set_name: str, mix_root: Path) -> list[Row]:
        """Its rows, as the mix has them.

        Raises:
            GaitzooError: If it has none, a setting is faulty, or `labels` leaves a label out.
        """
        settings = self.model_extra or {}
        rows = open_source(self.name, self.location(set_name, mix_root), settings).rows
        classes, reading = self._classes(set_name, rows), self._reading(mix_root)
        return [
            replace(
                row,
                label=classes[row.label],
                subject=in_set(set_name, row.subject),
                recording=in_set(set_name, row.recording),
                reading=reading | row.reading,
                lab=self.lab or row.lab or set_name,
                own_label=in_set(set_name, row.label),
            )
            for row in rows
        ]

    def _classes(self, set_name: str, rows: list[Row]) -> dict[str, str]:
        """The class of each of the rows' own labels, which is empty if they are to have none."""
        own = list(dict.fromkeys(row.label for row in rows))
        if "labels" not in self.model_fields_set:
            if all(row.label == row.subject for row in rows):  # people are kept apart by set
                return {label: in_set(set_name, label) for label in own}
            return {label: label for label in own}
        if not isinstance(self.labels, dict):
            return dict.fromkeys(own, self.labels or "")
        mapped = {"": ""} | {plain(label): to or "" for label, to in self.labels.items()}
        if unmapped := [label for label in own if plain(label) not in mapped]:
            raise GaitzooError(
                f"its `labels` give no class for {listed(unmapped)}. Map each to a class, or to "
                "null for rows without a label."
            )
        return {label: mapped[plain(label)] for label in own}

    def _reading(self, mix_root: Path) -> dict[str, Any]:
        return {
            option: mix_root / value if isinstance(value, Path) else value
            for option, value in self.reading.model_dump(exclude_unset=True).items()
        }


class Mix(Dataset):
    """Data sets in any layouts. Each subject's and recording's name starts with its set's.

    Attributes:
        sets: Each one by its name. One that is None is left out.
    """

    layout = "a folder or manifest for each of data.sets"

    sets: dict[str, MixedSet | None]

    @field_validator("sets")
    @classmethod
    def _well_named(cls, sets: dict[str, MixedSet | None]) -> dict[str, MixedSet | None]:
        for name in sets:
            if not _SET_NAME.fullmatch(name):
                raise ValueError(f"name the set '{name}' with a to z, digits, - and _ only")
        if not any(sets.values()):
            raise ValueError("a mix needs at least one set")
        return sets

    def scan(self, root: Path) -> Iterator[Row]:
        """The rows of every set; or none if a set is absent, as this is then some other folder."""
        if all(each.location(name, root).exists() for name, each in self.sets.items() if each):
            yield from self.rows(root)

    def rows(self, root: Path) -> list[Row]:
        """The rows of every set, in the sets' order.

        Raises:
            GaitzooError: If a set is absent or faulty. It names the set.
        """
        rows = []
        for name, each in self.sets.items():
            try:
                rows += each.rows(name, root) if each else []
            except GaitzooError as error:
                raise GaitzooError(
                    f"In the set '{name}': {error}\n--set data.sets.{name}=null leaves it out."
                ) from None
        return rows
