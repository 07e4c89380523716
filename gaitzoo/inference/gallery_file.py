"""A gallery's people on disk: one safetensors file, which holds numbers and names and no code."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from unicodedata import normalize

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors import numpy as safetensors

from gaitzoo.core.errors import GaitzooError
from gaitzoo.core.files import atomic
from gaitzoo.recordings import Array
from gaitzoo.targets.matching import Enrolled

GALLERY_FORMAT = 1
MOST_EMBEDDINGS = 10**6  # which take over a gigabyte, and are written again at each change
LONGEST_NAME = 200
SAME_RECORDING = 1 - 1e-5  # a cosine that two different walks do not reach


@dataclass(frozen=True)
class People:
    """Everyone in a gallery.

    Attributes:
        names: Each person's.
        enrolled: Their embeddings, whose owners are places in `names`.
    """

    names: list[str]
    enrolled: Enrolled

    @classmethod
    def nobody(cls) -> Self:
        """An empty gallery's."""
        return cls([], Enrolled(np.zeros((0, 0), np.float32), np.zeros(0, int)))

    @classmethod
    def read(cls, path: Path) -> Self:
        """The people in a file.

        Raises:
            GaitzooError: If it is damaged, or of a newer format.
        """
        try:
            with safe_open(path, "numpy") as file:
                if int(file.metadata()["format"]) > GALLERY_FORMAT:
                    raise GaitzooError(f"{path} was written by a newer gaitzoo: upgrade.")
                embeddings, owners = file.get_tensor("embeddings"), file.get_tensor("owners")
                names = list(map(str, json.loads(file.get_tensor("names").tobytes())))
            is_whole = embeddings.ndim == 2 and owners.shape == embeddings.shape[:1]
            if is_whole and np.array_equal(np.unique(owners), np.arange(len(names))):
                return cls(names, Enrolled(embeddings, owners))
        except SafetensorError, KeyError, TypeError, ValueError:
            pass
        raise GaitzooError(f"{path} is damaged, or is not a gallery's.")

    def write(self, path: Path) -> None:
        """Replace the file, whole or not at all."""
        tensors = {
            "embeddings": self.enrolled.embeddings,
            "owners": self.enrolled.owners,
            "names": np.frombuffer(json.dumps(self.names).encode(), np.uint8),
        }
        with atomic(path) as scratch:
            scratch.touch(mode=0o600)  # it is biometric data
            scratch.write_bytes(safetensors.save(tensors, {"format": str(GALLERY_FORMAT)}))

    def place_of(self, name: str) -> int | None:
        """Where someone is among the names, whatever the letter case; None if they are not."""
        return self._places().get(_folded(name))

    def with_more(self, names: list[str], embeddings: Array) -> Self:
        """These people, with an embedding added for each name, unless that person already has it.

        Raises:
            GaitzooError: If there would be too many.
        """
        if len(self.enrolled.owners) + len(names) > MOST_EMBEDDINGS:
            raise GaitzooError(f"A gallery holds at most {MOST_EMBEDDINGS:,} recordings.")
        everyone, places = list(self.names), self._places()
        for name in names:
            if places.setdefault(_folded(name), len(everyone)) == len(everyone):
                everyone.append(name)
        owners = np.r_[self.enrolled.owners, [places[_folded(name)] for name in names]].astype(int)
        joined = (
            np.concatenate([self.enrolled.embeddings, embeddings]) if self.names else embeddings
        )
        is_new = ~_repeats(joined, owners, first=len(self.enrolled.owners))
        return type(self)(everyone, Enrolled(joined[is_new], owners[is_new]))

    def without(self, place: int) -> Self:
        """These people, less one and all of their embeddings."""
        owners = self.enrolled.owners
        kept = owners != place
        others = Enrolled(self.enrolled.embeddings[kept], (owners - (owners > place))[kept])
        return type(self)(self.names[:place] + self.names[place + 1 :], others)

    def _places(self) -> dict[str, int]:
        return {_folded(name): place for place, name in enumerate(self.names)}


def checked_name(name: object) -> str:
    """A person's name without the spaces around it, or GaitzooError if it cannot be one."""
    text = str(name).strip()
    if not 0 < len(text) <= LONGEST_NAME or len(text.splitlines()) > 1:
        raise GaitzooError(f"A name is one line of 1 to {LONGEST_NAME} characters.")
    return text


def _folded(name: str) -> str:
    return normalize("NFKC", name).casefold().strip()


def _repeats(embeddings: Array, owners: Array, first: int) -> Array:
    """Which embeddings, from `first` on, are the same as an earlier one of the same person."""
    repeats = np.zeros(len(owners), bool)
    earlier: dict[int, list[int]] = {owner: [] for owner in owners[first:].tolist()}
    for at in np.flatnonzero(np.isin(owners, owners[first:])).tolist():
        own = earlier[int(owners[at])]
        repeats[at] = at >= first and (embeddings[own] @ embeddings[at] > SAME_RECORDING).any()
        own.append(at)
    return repeats
