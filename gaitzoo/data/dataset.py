"""A data set only turns a folder into rows. Splitting, caching and batching are shared."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar

from gaitzoo.core.errors import GaitzooError
from gaitzoo.core.files import walk
from gaitzoo.core.settings import Settings
from gaitzoo.readers import Reading


@dataclass(frozen=True)
class Row:
    """One file, or folder of frames, and what is known of it.

    Attributes:
        path: Where it is.
        label: Its class. A row whose label is empty may be trained on, and is never tested.
        subject: Who walks. A split keeps each subject on one side.
        recording: The walk's name, which every sensor's file of it shares.
        view: The sensor or camera angle.
        fold: Its place in a split that is given, such as `train` or `gallery`.
        condition: What groups rank-1 scores, such as a bag or a coat.
        reading: Its own reading options, such as `fps`.
        height: The walker's, as a manifest writes it. Only `measure` reads it, so a column in
            centimetres does not stop a training.
        lab: Where it was recorded. Splits are even across labs, and scores are given for each.
        own_label: In a mix of data sets, `<set>/<its label in that set>`; otherwise empty.
    """

    path: Path
    label: str
    subject: str
    recording: str
    view: str = ""
    fold: str = ""
    condition: str = ""
    reading: dict[str, Any] = field(default_factory=dict)
    height: str = field(default="", compare=False)
    lab: str = ""
    own_label: str = ""

    def options(self, reading: Reading) -> Reading:
        """The reading options for this row: its own, over the given ones."""
        return reading.model_copy(update=self.reading) if self.reading else reading


class Dataset(Settings):
    """A layout of recordings on disk. Its fields are its settings in a recipe."""

    layout: ClassVar[str]  # an example path, shown when nothing is found
    origin: ClassVar[str] = ""  # where to get the data
    demo: ClassVar[str | None] = None  # the simulated set in this layout

    @abstractmethod
    def scan(self, root: Path) -> Iterator[Row]:
        """The rows under `root`, in a stable order."""

    def rows(self, root: Path) -> list[Row]:
        """The rows under `root`.

        Raises:
            GaitzooError: If there are none. It shows the layout that was expected.
        """
        if not root.exists():
            raise GaitzooError(f"{root} does not exist. {self.origin}".strip())
        if rows := list(self.scan(root)):
            return rows
        raise GaitzooError(
            f"No recordings found in {root}.\nExpected: {self.layout}\n"
            f"Found:    {describe(root)}\n{self.origin}".strip()
        )


def describe(root: Path) -> str:
    """A few of the paths under `root`."""
    if not root.is_dir():
        return root.name
    firsts = (str((folder / names[0]).relative_to(root)) for folder, names in walk(root) if names)
    return ", ".join(islice(firsts, 3)) or "no files"
