"""Rows turned into samples, once for each content and settings."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from gaitzoo.core.code import code_digest, own_code_digest
from gaitzoo.core.console import progress
from gaitzoo.core.errors import GaitzooError
from gaitzoo.core.files import content_digest, fingerprint
from gaitzoo.data.cache import Facts, Stored, cached, earlier_rows, rows_at
from gaitzoo.data.dataset import Row
from gaitzoo.data.pose_cache import estimator_key
from gaitzoo.data.preprocessing import Outcome, preprocess_each
from gaitzoo.data.reading import digest_of
from gaitzoo.data.traits import Timing
from gaitzoo.data.video_poses import estimator_for, is_footage
from gaitzoo.data.views import digest_with_views
from gaitzoo.inputs import Input
from gaitzoo.inputs.domain import ESTIMATOR, Domain
from gaitzoo.inputs.pictures import PictureInput
from gaitzoo.readers import Reading
from gaitzoo.readers.choosing import readers
from gaitzoo.recordings import Array
from gaitzoo.vision.poses import PoseEstimator
from gaitzoo.vision.silhouettes import is_estimator_at_hand
from gaitzoo.weights import EVENT_TIMERS

# The code that decides what the samples are.
PREPROCESSING = (
    *("recordings", "gait", "tracking", "readers", "vision", "sound", "inputs"),
    "data/traits.py",
    "data/video_poses.py",
    "data/views.py",
)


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
    pose_identities: list[str | None]  # of the estimator and its networks, for a row that is video
    timings: list[Timing]

    @property
    def counts(self) -> Array:
        """(rows,): the number of samples that each row has."""
        return np.diff(self.starts)

    @cached_property
    def owners(self) -> Array:
        """(samples,): the row of each sample."""
        return np.repeat(np.arange(len(self.rows)), self.counts)

    @cached_property
    def sample_digests(self) -> list[str]:
        """For each row, a digest of its samples."""
        each = (rows_at(self.samples, self.samples_of([row])) for row in range(len(self.rows)))
        return [xxhash.xxh3_128_hexdigest(samples.tobytes()) for samples in each]

    def pose_source(self, rows: Sequence[int]) -> dict[str, str | None]:
        """For a bundle: the estimator that found most of these rows' poses, and its identity."""
        names = [self.domains[row].get(ESTIMATOR) for row in rows]
        name = _commonest(names)
        if name is None:
            return {}
        identities = [
            self.pose_identities[row] for row, own in zip(rows, names, strict=True) if own == name
        ]
        return {"pose_estimator": name, "pose_identity": _commonest(identities)}

    def samples_of(self, rows: Sequence[int]) -> Array:
        """The indices of these rows' samples, in the rows' order."""
        ranges = [np.arange(self.starts[i], self.starts[i + 1]) for i in rows]
        return np.concatenate([np.arange(0), *ranges])


def _commonest(values: Sequence[str | None]) -> str | None:
    known = Counter(value for value in values if value)
    return known.most_common(1)[0][0] if known else None


def prepare(rows: Sequence[Row], input: Input, reading: Reading) -> Prepared:
    """Read and preprocess the rows, or fetch their samples from the cache.

    Args:
        rows: The recordings. An unreadable one is left out, and named in `skipped`.
        input: How a recording becomes samples.
        reading: The reading options, which a row's own overrule.

    Raises:
        GaitzooError: If no row can be used.
    """
    digests = [digest_of(row.path) for row in rows]
    jobs = [(row.path, row.options(reading)) for row in rows]
    estimators = [_estimator_of(input, *job) for job in jobs]
    described, key_of = cache(_described), cache(estimator_key)
    keys = [
        fingerprint(
            digest_with_views(input, path, digest),
            path.suffix,
            described(options),
            estimator and key_of(estimator),
        )
        for digest, (path, options), estimator in zip(digests, jobs, estimators, strict=True)
    ]
    family = fingerprint(input.model_dump(), _code(input))
    facts: list[Facts] = []
    content = xxhash.xxh3_128()

    def make() -> Iterator[Array]:
        earlier = earlier_rows(family)
        unmade = [job for key, job in zip(keys, jobs, strict=True) if key not in earlier]
        new = preprocess_each(input, unmade)
        for key in progress(keys, "Reading"):
            values, fact = earlier[key]() if key in earlier else _kept(next(new))
            facts.append(fact | {"key": key})
            if values is not None:
                content.update(values.tobytes())
                yield values

    # A video that was skipped for want of the pose estimator is tried again once that is there.
    is_at_hand = is_estimator_at_hand(reading.pose_estimator, reading.pose_model)
    name = f"{family}-{fingerprint(keys, is_at_hand)}"
    stored = cached(name, make, lambda: {"rows": facts, "content": content.hexdigest()})
    identities = [estimator.identity if estimator else None for estimator in estimators]
    return _usable(rows, digests, identities, stored)


def _estimator_of(input: Input, path: Path, reading: Reading) -> PoseEstimator | None:
    """The pose estimator that a row's samples may come from, by its joints or by its masks."""
    takes_masks = isinstance(input, PictureInput)
    if input.pose_dimensions == 2 or (takes_masks and reading.silhouettes == "pose"):
        return estimator_for(reading) if is_footage(path, reading) else None
    may_fall_back = takes_masks and reading.silhouettes == "auto" and path.is_file()
    if may_fall_back and is_footage(path, reading):
        with suppress(GaitzooError):  # subtraction may do without it, so nothing is downloaded
            if is_estimator_at_hand(reading.pose_estimator, reading.pose_model):
                return estimator_for(reading)
    return None


def _usable(
    rows: Sequence[Row], digests: list[str], identities: list[str | None], stored: Stored
) -> Prepared:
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
        [identities[i] for i in good],
        [Timing(*facts[i]["timing"]) for i in good],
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
        "timing": outcome.timing,
        "notes": list(outcome.notes),
    }


def _described(reading: Reading) -> list[Any]:
    return [digest_of(value) if isinstance(value, Path) else value for _, value in reading]


def _code(input: Input) -> list[str]:
    """Digests of the preprocessing code, so that an upgrade is never served an old result.

    Every reader counts, as a new one may take files from another.
    """
    kinds = [type(input), *map(type, readers().working.values())]
    return [own_code_digest(PREPROCESSING), content_digest(EVENT_TIMERS), *map(code_digest, kinds)]
