"""Recordings whose paths say who walks, and how."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import field_validator

from gaitzoo.core.errors import unknown
from gaitzoo.core.files import walk
from gaitzoo.data.dataset import Dataset, Row
from gaitzoo.data.datasets.manifest import one_spelling

GROUPS = ("label", "subject", "recording", "view", "fold", "condition", "lab")


class Files(Dataset):
    """The files whose paths match a regular expression.

    Attributes:
        pattern: Matched against the whole of each path from the root, written with `/`. Its named
            groups fill the columns of a manifest. Only `subject` is needed.
    """

    layout = "paths that match data.pattern in full"

    pattern: str

    @field_validator("pattern")
    @classmethod
    def _names_the_subject(cls, pattern: str) -> str:
        try:
            groups = re.compile(pattern).groupindex
        except re.error as error:
            raise ValueError(f"it is no regular expression: {error}") from None
        for group in groups:
            if group not in GROUPS:
                raise ValueError(unknown("group", group, GROUPS))
        if "subject" not in groups:
            raise ValueError(r"it needs a group that names the subject, such as (?P<subject>P\d+)")
        return pattern

    def scan(self, root: Path) -> Iterator[Row]:
        """A row for each file that matches and names a subject."""
        rows = []
        for folder, names in walk(root) if root.is_dir() else ():
            for path in map(folder.joinpath, names):
                relative = path.relative_to(root).as_posix()
                found = re.fullmatch(self.pattern, relative)
                if found and found["subject"]:
                    named = {group: text for group, text in found.groupdict().items() if text}
                    columns: dict[str, Any] = {"label": "", "recording": relative} | named
                    rows.append(Row(path, **columns))
        yield from one_spelling(rows)
