"""Rows turned into samples, once for each content and settings."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from inspect import getsourcefile
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from gaitzoo.console import progress
from gaitzoo.data.cache import Stored, cached
from gaitzoo.data.dataset import Row
from gaitzoo.errors import GaitzooError, RecordingError
from gaitzoo.files import content_digest, fingerprint
from gaitzoo.inputs import Input, Samples
from gaitzoo.parallel import in_threads
from gaitzoo.readers import Reading, read
from gaitzoo.readers.archives import archived_digest, in_archive
from gaitzoo.recordings import Array


@dataclass
class Prepared:
    """The usable rows. Row `i` owns `samples.values[starts[i] : starts[i + 1]]`."""

    rows: list[Row]
    samples: Stored
    starts: Array
    doubts: list[str | None]
    origins: list[str]
    digests: list[str]
    skipped: dict[str, str]  # path to reason
    notes: Counter[str]  # what was repaired, and in how many rows

    @cached_property
    def owners(self) -> Array:
        return np.repeat(np.arange(len(self.rows)), np.diff(self.starts))

    def samples_of(self, rows: Sequence[int]) -> Array:
        """The indices of these rows' samples, in the rows' order."""
        ranges = [np.arange(self.starts[i], self.starts[i + 1]) for i in rows]
        return np.concatenate([np.arange(0), *ranges])


def prepare(rows: Sequence[Row], input: Input, reading: Reading) -> Prepared:
    """Read and preprocess the rows. An unreadable one is left out and named."""
    digests = [_digest(row.path) for row in rows]
    options = [_described(reading)] + [_described(r.options(reading)) for r in rows if r.reading]
    names = [(row.path.suffix, bool(row.reading)) for row in rows]
    key = fingerprint(digests, names, options, input.model_dump(), _code(type(input)))
    facts: list[dict[str, Any]] = []
    content = xxhash.xxh3_128()

    def one(row: Row) -> tuple[Samples | None, dict[str, Any]]:
        try:
            recording = read(row.path, row.options(reading))
            samples = input.samples(recording)
        except (RecordingError, OSError) as error:
            return None, {"error": str(error)}
        return samples, {
            "n": len(samples.values),
            "doubt": samples.doubt,
            "origin": samples.origin,
            "notes": [*recording.notes],
        }

    def make() -> Iterator[Array]:
        for samples, fact in progress(in_threads(one, rows), "Reading", len(rows)):
            facts.append(fact)
            if samples:
                content.update(samples.values.tobytes())
                yield samples.values

    stored = cached(key, make, lambda: {"rows": facts, "content": content.hexdigest()})
    facts = stored.facts["rows"]
    good = [index for index, fact in enumerate(facts) if "error" not in fact]
    skipped = {str(r.path): f["error"] for r, f in zip(rows, facts, strict=True) if "error" in f}
    if not good:
        path, reason = next(iter(skipped.items()))
        raise GaitzooError(f"None of the {len(rows)} recordings can be used. {path}: {reason}")
    return Prepared(
        [rows[i] for i in good],
        stored,
        np.cumsum([0] + [facts[i]["n"] for i in good]),
        [facts[i]["doubt"] for i in good],
        [facts[i]["origin"] for i in good],
        [digests[i] for i in good],
        skipped,
        Counter(note for i in good for note in facts[i]["notes"]),
    )


def _digest(path: Path) -> str:
    try:
        return archived_digest(path) if in_archive(path) else content_digest(path)
    except (OSError, RecordingError) as error:
        return repr(error)  # reading it will fail too, and say why


def _described(reading: Reading) -> list[Any]:
    return [_digest(value) if isinstance(value, Path) else value for _, value in reading]


@cache
def _code(input: type[Input]) -> list[str]:
    """Digests of the preprocessing code, so that an upgrade is never served an old result."""
    package = Path(__file__).parents[1]
    parts = ("readers", "transforms", "inputs", "joints.py", "recordings.py")
    return [_digest(p) for p in [*(package / p for p in parts), Path(getsourcefile(input) or "")]]
