"""Galleries: people who are enrolled by name, and found again by their walk."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from filelock import FileLock

from gaitzoo.core.errors import GaitzooError, RecordingError, unknown
from gaitzoo.core.files import SCRATCH_PREFIX, atomic, check_free, fingerprint
from gaitzoo.data.reading import Job, Source, name_of
from gaitzoo.data.sources import as_path, people_in
from gaitzoo.inference.bundle import CONFIG, FUSED, GRAPH, Config, read_config, read_file
from gaitzoo.inference.gallery_file import People, checked_name
from gaitzoo.inference.loading import find_bundle, load
from gaitzoo.inference.predictor import Embedded, Predictor
from gaitzoo.recordings import Array
from gaitzoo.targets.matching import FALSE_ACCEPTS, reason_for

PEOPLE, MODEL, LOCK = "people.safetensors", "model", ".gaitzoo.lock"
CANDIDATES = 5
NOBODY = "nobody is enrolled"


class Candidate(NamedTuple):
    """An enrolled person, and the cosine of their embedding with a recording's."""

    name: str
    similarity: float


@dataclass(frozen=True)
class Identification:
    """Who walks in a recording, or why no name is given.

    Attributes:
        input: The path, as it was given.
        label: The name; None for a stranger, or if the input was declined or could not be read.
        candidates: The nearest people, from the nearest. They are no answer without a `label`.
        threshold: The similarity that a name needed.
        reason: Why no name is given.
        error: Why the input could not be read.
    """

    input: str
    label: str | None = None
    candidates: list[Candidate] = field(default_factory=list)
    threshold: float | None = None
    reason: str | None = None
    error: str | None = None

    def as_dict(self) -> dict[str, Any]:
        """What `identify --json` prints: no optional field that is empty."""
        candidates = [each._asdict() for each in self.candidates]
        optional = {"threshold": self.threshold, "reason": self.reason, "error": self.error}
        always = {"input": self.input, "label": self.label, "candidates": candidates}
        return always | {name: value for name, value in optional.items() if value is not None}

    def __str__(self) -> str:
        if self.error:
            return f"error: {self.error}"
        if self.label is None:
            return f"no name, {self.reason}"
        similarity = self.candidates[0].similarity
        return f"{self.label} (similarity {similarity:.3f}, of {self.threshold:.3f} needed)"


class Gallery:
    """A folder of people's names and embeddings, with a copy of the model that made those.

    It holds biometric data: keep it only with its people's consent. Several processes may use one
    gallery at once. Each method's further keywords are reading options, such as `fps=25`.

    Args:
        folder: A gallery, or a new or empty folder. It is written once someone is enrolled.
        model: Any that `gaitzoo.load` takes but a fused one. A new gallery needs it.
        false_accepts: The share of strangers that may be given a name.

    Raises:
        GaitzooError: If the folder holds something else, or a gallery of another model.
    """

    def __init__(
        self,
        folder: str | Path,
        model: str | Path | None = None,
        false_accepts: float = FALSE_ACCEPTS,
    ) -> None:
        if not 0 < false_accepts <= 0.5:
            raise GaitzooError("false_accepts is a share of strangers: above 0, and at most 0.5.")
        self.folder, self.false_accepts = Path(folder), false_accepts
        self._given = None if model is None else find_bundle(model)
        self._predictor: Predictor | None = None
        self._people: tuple[Any, People, float | None] | None = None
        self._check_folder()

    @property
    def names(self) -> list[str]:
        """Who is enrolled."""
        return list(self._current()[0].names)

    @property
    def predictor(self) -> Predictor:
        """The model that makes the embeddings."""
        if self._predictor is None:
            self._predictor = load(self._given or self.folder / MODEL)
        return self._predictor

    def enroll(
        self, name: str, sources: Source | Sequence[Source], **options: Any
    ) -> dict[str, str]:
        """Add a person, or more recordings of one who is there. It takes no training.

        Args:
            name: Theirs. Letter case makes no difference.
            sources: One recording, a list of them, or a folder of them.
            **options: Reading options.

        Returns:
            The recordings that could not be used, each with why.

        Raises:
            GaitzooError: If none could be.
        """
        name, jobs = checked_name(name), self.predictor.jobs(_as_list(sources), options)
        return self._enroll([name] * len(jobs), jobs)

    def enroll_all(self, data: Any, **options: Any) -> dict[str, str]:
        """As `enroll`, for everyone in a manifest or a data set's folder, by their `subject`."""
        rows, reading = people_in(as_path(data)), self.predictor.reading(options)
        names = [checked_name(row.subject) for row in rows]
        return self._enroll(names, [(row.path, row.options(reading)) for row in rows])

    def remove(self, name: str) -> None:
        """Delete all that the gallery holds of a person, or raise GaitzooError if it has none."""
        with self._changing() as people:
            place = people.place_of(str(name))
            if place is None:
                raise GaitzooError(
                    unknown("person", str(name), people.names).partition(" Choose")[0]
                )
            people.without(place).write(self.folder / PEOPLE)

    def identify(self, source: Source | Sequence[Source], **options: Any) -> Any:
        """Name who walks in one recording, or in many, or say that they are a stranger.

        Returns:
            An `Identification` for one recording, and a list for a list, a folder or a manifest.

        Raises:
            RecordingError: If a lone recording cannot be read.
        """
        jobs = self.predictor.jobs(_as_list(source), options)
        found = list(self.identify_jobs(jobs))
        if not (jobs and jobs[0][0] is source):
            return found
        if found[0].error:
            raise RecordingError(f"{found[0].input}: {found[0].error}")
        return found[0]

    def identify_jobs(self, jobs: Sequence[Job]) -> Iterator[Identification]:
        """An identification for each recording, as soon as it is made."""
        for (source, _), each in zip(jobs, self.predictor.embed_to_match(jobs), strict=True):
            if each.embedding is None:
                yield Identification(name_of(source), reason=each.reason, error=each.error)
            else:
                yield self.search(each.embedding, name_of(source))

    def search(self, embedding: Array, input: str = "") -> Identification:
        """The identification of an embedding that `predictor.embed_to_match` made."""
        people, threshold = self._current()
        if not people.names:
            return Identification(input, reason=NOBODY)
        (similarities,) = people.enrolled.similarities(embedding[None])
        count = min(CANDIDATES, len(similarities))
        nearest = sorted(
            np.argpartition(-similarities, count - 1)[:count], key=lambda at: -similarities[at]
        )
        candidates = [Candidate(people.names[at], float(similarities[at])) for at in nearest]
        reason = reason_for(candidates[0].similarity, threshold)
        label = None if reason else candidates[0].name
        return Identification(input, label, candidates, threshold, reason)

    def add(self, names: list[str], embeddings: Array) -> None:
        """Enroll embeddings (N, E) that `predictor.embed_to_match` made, with a name for each."""
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self._changing() as people:
            changed = people.with_more(list(map(checked_name, names)), embeddings)
            if not (self.folder / PEOPLE).exists():
                People.nobody().write(self.folder / PEOPLE)  # first, since it marks the folder
            if not (self.folder / MODEL).exists():
                self._copy_model()
            changed.write(self.folder / PEOPLE)

    def _enroll(self, names: list[str], jobs: list[Job]) -> dict[str, str]:
        made: list[Embedded] = list(self.predictor.embed_to_match(jobs))
        usable = [at for at, each in enumerate(made) if each.embedding is not None]
        skipped = {
            name_of(source): str(each.error or each.reason)
            for (source, _), each in zip(jobs, made, strict=True)
            if each.embedding is None
        }
        if not usable:
            why = "".join(f" {path}: {reason}" for path, reason in list(skipped.items())[:1])
            raise GaitzooError(f"Nobody was enrolled, as no recording can be used.{why}")
        self.add([names[at] for at in usable], np.array([made[at].embedding for at in usable]))
        return skipped

    def _current(self) -> tuple[People, float | None]:
        """The people and their threshold. They are read again only if the file was replaced."""
        path = self.folder / PEOPLE
        if not path.exists():
            return People.nobody(), None
        status = path.stat()
        version = status.st_ino, status.st_mtime_ns, status.st_size, self.false_accepts
        if self._people is None or self._people[0] != version:
            self._check_folder()
            people, impostors = People.read(path), self._config().calibration.impostors
            threshold = None
            if people.names:
                threshold = people.enrolled.threshold(impostors, self.false_accepts)
            self._people = version, people, threshold
        return self._people[1:]

    @contextmanager
    def _changing(self) -> Iterator[People]:
        """The people as they now are, while no other process may change them."""
        if not self.folder.is_dir():
            yield People.nobody()
            return
        with FileLock(self.folder / LOCK):
            self._check_folder()  # another process may have begun it since
            # What a killed process was writing may hold someone who is then removed.
            for leftover in self.folder.glob(f"{SCRATCH_PREFIX}*{PEOPLE}"):
                leftover.unlink()
            path = self.folder / PEOPLE
            yield People.read(path) if path.exists() else People.nobody()

    def _config(self) -> Config:
        return read_config(self._given or self.folder / MODEL)

    def _check_folder(self) -> None:
        if not (self.folder / PEOPLE).is_file():
            if self._given is None:
                raise GaitzooError(f"{self.folder} is no gallery. To begin one, give a model.")
            try:
                check_free(self.folder)
            except GaitzooError:
                if not (self.folder / PEOPLE).is_file():  # or another process has just begun it
                    raise
        config = self._config()
        if config.model == FUSED:
            raise GaitzooError("A fused model gives no embedding, so it cannot make a gallery.")
        has_model = (self.folder / MODEL).is_dir()
        if has_model and _essence(config) != _essence(read_config(self.folder / MODEL)):
            raise GaitzooError(
                f"{self.folder} was made with another model, whose embeddings cannot be compared "
                "with this one's. Leave out the model, or begin a new gallery."
            )

    def _copy_model(self) -> None:
        """The gallery then outlives a run's folder, and any retraining of named weights."""
        assert self._given
        config = self._config()
        with atomic(self.folder / MODEL) as scratch:
            scratch.mkdir()
            (scratch / CONFIG).write_bytes((self._given / CONFIG).read_bytes())
            for name in config.files.keys() & {path.name for path in self._given.iterdir()}:
                (scratch / name).write_bytes(read_file(self._given, config, name))


def _essence(config: Config) -> str:
    """A digest of all that decides a model's embeddings."""
    files = {name: digest for name, digest in config.files.items() if name != GRAPH}
    parts = files, config.parameters, config.preprocessing, config.backbones
    return fingerprint(
        config.model, config.mirrored_classes, *(sorted(part.items()) for part in parts)
    )


def _as_list(sources: Any) -> Sequence[Source]:
    return sources if isinstance(sources, list | tuple) else [sources]
