"""Rows turned into samples, once for each content and settings."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from gaitzoo.core.code import code_digest
from gaitzoo.core.console import progress
from gaitzoo.core.errors import GaitzooError, RecordingError
from gaitzoo.core.files import content_digest, fingerprint, walk
from gaitzoo.data.cache import Stored, cached, latest, rows_at
from gaitzoo.data.dataset import Row
from gaitzoo.data.preprocessing import Outcome, preprocess_each
from gaitzoo.inputs import Input
from gaitzoo.inputs.domain import Domain
from gaitzoo.readers import Reading
from gaitzoo.readers.choosing import readers
from gaitzoo.readers.media.archives import archived_digest, in_archive
from gaitzoo.recordings import Array
from gaitzoo.weights import EVENT_TIMERS

# The packages whose code decides what the samples are.
PREPROCESSING = ("recordings", "gait", "tracking", "readers", "vision", "sound", "inputs")

Facts = dict[str, Any]  # of one row, kept as JSON beside its samples


@dataclass
class Prepared:
    """The usable rows and their samples. Row `i` owns those from `starts[i]` to `starts[i + 1]`."""

    rows: list[Row]
    samples: Stored
    starts: Array
    quality_flags: list[str | None]
    domains: list[Domain]
    spans: Array  # (samples, 2): each one's start and end in seconds, or NaN
    guessed: list[bool]  # whether the row's frame rate or aspect was only guessed
    digests: list[str]
    skipped: dict[str, str]  # path to reason
    notes: Counter[str]  # what was repaired, and in how many rows

    @property
    def counts(self) -> Array:
        """(rows,): the number of samples that each row has."""
        return np.diff(self.starts)

    @cached_property
    def owners(self) -> Array:
        """(samples,): the row of each sample."""
        return np.repeat(np.arange(len(self.rows)), self.counts)

    def samples_of(self, rows: Sequence[int]) -> Array:
        """The indices of these rows' samples, in the rows' order."""
        ranges = [np.arange(self.starts[i], self.starts[i + 1]) for i in rows]
        return np.concatenate([np.arange(0), *ranges])


def prepare(rows: Sequence[Row], input: Input, reading: Reading) -> Prepared:
    """Read and preprocess the rows, or fetch their samples from the cache.

    Args:
        rows: The recordings. An unreadable one is left out, and named in `skipped`.
        input: How a recording becomes samples.
        reading: The reading options, which a row's own overrule.

    Raises:
        GaitzooError: If no row can be used.
    """
    digests = [_digest(row.path) for row in rows]
    jobs = [(row.path, row.options(reading)) for row in rows]
    described = cache(_described)
    keys = [
        fingerprint(digest, path.suffix, described(options))
        for digest, (path, options) in zip(digests, jobs, strict=True)
    ]
    family = fingerprint(input.model_dump(), _code(input))
    facts: list[Facts] = []
    content = xxhash.xxh3_128()

    def make() -> Iterator[Array]:
        earlier = _earlier_rows(family)
        unmade = [job for key, job in zip(keys, jobs, strict=True) if key not in earlier]
        new = preprocess_each(input, unmade)
        for key in progress(keys, "Reading"):
            values, fact = earlier[key]() if key in earlier else _kept(next(new))
            facts.append(fact | {"key": key})
            if values is not None:
                content.update(values.tobytes())
                yield values

    name = f"{family}-{fingerprint(keys)}"
    stored = cached(name, make, lambda: {"rows": facts, "content": content.hexdigest()})
    return _usable(rows, digests, stored)


def _usable(rows: Sequence[Row], digests: list[str], stored: Stored) -> Prepared:
    """The rows that gave samples, with the facts that the cache keeps of each."""
    facts = stored.facts["rows"]
    good = [index for index, fact in enumerate(facts) if "error" not in fact]
    skipped = {
        str(row.path): fact["error"]
        for row, fact in zip(rows, facts, strict=True)
        if "error" in fact
    }
    if not good:
        path, reason = next(iter(skipped.items()))
        raise GaitzooError(f"None of the {len(rows)} recordings can be used. {path}: {reason}")
    return Prepared(
        [rows[i] for i in good],
        stored,
        np.cumsum([0] + [facts[i]["n"] for i in good]),
        [facts[i]["quality_flag"] for i in good],
        [facts[i]["domain"] for i in good],
        np.array([span for i in good for span in facts[i]["spans"]]),
        [facts[i]["guessed"] for i in good],
        [digests[i] for i in good],
        skipped,
        Counter(note for i in good for note in facts[i]["notes"]),
    )


def _kept(outcome: Outcome) -> tuple[Array | None, Facts]:
    made = outcome.samples
    if made is None:
        return None, {"error": outcome.error or outcome.reason}
    return made.values, {
        "n": len(made.values),
        "quality_flag": made.quality_flag,
        "domain": made.domain,
        "spans": made.spans.round(2).tolist(),
        "guessed": outcome.guessed,
        "notes": list(outcome.notes),
    }


def _earlier_rows(family: str) -> dict[str, Callable[[], tuple[Array, Facts]]]:
    """Rows that were made the same way before, so that one new file costs one file's work."""

    def fetch(stored: Stored, start: int, facts: Facts) -> tuple[Array, Facts]:
        return rows_at(stored, np.arange(start, start + facts["n"])), facts

    found: dict[str, Callable[[], tuple[Array, Facts]]] = {}
    for stored in latest(family):
        start = 0
        for facts in stored.facts["rows"]:
            if "error" not in facts:
                found[facts["key"]] = partial(fetch, stored, start, facts)
                start += facts["n"]
    return found


def _digest(path: Path) -> str:
    try:
        if in_archive(path):
            return archived_digest(path)
        # A reader of folders may look inside inner ones, as OpenPose's does.
        inner = [folder for folder, _ in walk(path)][1:] if path.is_dir() else []
        digest = content_digest(path)
        return fingerprint(digest, *map(content_digest, inner)) if inner else digest
    except (OSError, RecordingError) as error:
        return repr(error)  # reading it will fail too, and say why


def _described(reading: Reading) -> list[Any]:
    return [_digest(value) if isinstance(value, Path) else value for _, value in reading]


def _code(input: Input) -> list[str]:
    """Digests of the preprocessing code, so that an upgrade is never served an old result.

    Every reader counts, as a new one may take files from another.
    """
    kinds = [type(input), *map(type, readers().working.values())]
    return [_own_code(), *map(code_digest, kinds)]


@cache
def _own_code() -> str:
    package = Path(__file__).parents[1]
    sources = [path for part in PREPROCESSING for path in sorted((package / part).rglob("*.py"))]
    return fingerprint([content_digest(source) for source in [*sources, EVENT_TIMERS]])
