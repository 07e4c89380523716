"""Finding, downloading and checking the two networks of BlazePose.

They are only ever read as bytes: no archive is unpacked to disk, and nothing in one is run.
"""

import hashlib
import os
import time
import zipfile
import zlib
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from gaitzoo.core.console import console
from gaitzoo.core.errors import GaitzooError
from gaitzoo.core.files import atomic, cache_folder, children, read_start, with_suffix

MODEL_VARIABLE = "GAITZOO_POSE_MODEL"
ADDRESS_VARIABLE = "GAITZOO_POSE_MODEL_URL"  # a mirror, whose file must have the same checksum


class Published(NamedTuple):
    """A file as its makers published it."""

    name: str
    size: int
    sha256: str


TASK_ADDRESS = (
    "https://storage.googleapis.com/mediapipe-models/pose_landmarker/"
    "pose_landmarker_full/float16/1/pose_landmarker_full.task"
)
TASK = Published(
    "pose_landmarker_full.task",
    9_398_198,
    "5134a3aad27a58b93da0088d431f366da362b44e3ccfbe3462b3827a839011b1",
)
# In each pair, the detector comes before the landmark network.
WHEEL_NETWORKS = (
    Published(
        "pose_detection.tflite",
        2_959_046,
        "9ba9dd3d42efaaba86b4ff0122b06f29c4122e756b329d89dca1e297fd8f866c",
    ),
    Published(
        "pose_landmark_full.tflite",
        6_440_512,
        "e9a5c5cb17f736fafd4c2ec1da3b3d331d6edbe8a0d32395855aeb2cdfd64b9f",
    ),
)
NAMES_IN_WHEEL = tuple(network.name for network in WHEEL_NETWORKS)
NAMES_IN_TASK = ("pose_detector.tflite", "pose_landmarks_detector.tflite")

MAX_NETWORK_BYTES = 2**26  # twice the largest that is published, the "heavy" landmark network
MAX_ARCHIVE_BYTES = 2**28  # the largest wheels are about 50 MB
SILENT_SECONDS = 20.0  # a server that sends nothing for this long is given up
DOWNLOAD_SECONDS = 600.0  # enough at 16 kB a second
CHUNK_BYTES = 2**16
TFLITE_MARK = b"TFL3"  # bytes 4 to 8 of every TFLite file

OTHER_WAY = (
    "Get the makers' wheel with `pip download --no-deps --python-version 3.12 mediapipe==0.10.21`, "
    f"and give that file as --pose-model, or in {MODEL_VARIABLE}."
)
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError)


def blazepose_networks(model: Path | None = None) -> tuple[bytes, bytes]:
    """The contents of BlazePose's two TFLite files, checked.

    Args:
        model: A `.task` file, the `mediapipe` wheel, or a folder that holds one of those or the
            two `.tflite` files. If None, `GAITZOO_POSE_MODEL` is used, and without that the
            published `.task` file, which is downloaded into the cache once.

    Returns:
        The detector and the landmark network.

    Raises:
        GaitzooError: If the model is missing, damaged or altered, or cannot be downloaded. It
            is never a RecordingError, so it ends a command rather than failing each recording.
    """
    named = _named(model)
    try:
        return _networks_in(_files_of(named) if named else (_downloaded(),))
    except OSError as error:
        raise GaitzooError(f"The pose model cannot be read: {error}. {OTHER_WAY}") from None


def needs_download(model: Path | None = None) -> bool:
    """Whether `blazepose_networks(model)` would have to download the networks."""
    return not _named(model) and not _cached_task().is_file()


def _named(model: Path | None) -> Path | None:
    name = model or os.environ.get(MODEL_VARIABLE)
    return Path(name).expanduser() if name else None


def _files_of(model: Path) -> tuple[Path, ...]:
    """The one archive, or the two networks, that `model` is or holds."""
    if model.is_file():
        return (model,)
    if not model.is_dir():
        raise GaitzooError(f"The pose model {model} does not exist. {OTHER_WAY}")
    for names in (NAMES_IN_WHEEL, NAMES_IN_TASK):
        if all((model / name).is_file() for name in names):
            return tuple(model / name for name in names)
    files = [path for path in children(model) if path.is_file()]
    tasks = with_suffix(files, (".task",))
    wheels = [path for path in with_suffix(files, (".whl",)) if path.name.startswith("mediapipe-")]
    # The model that was measured comes first, and MediaPipe's hand and face tasks last.
    for found in (
        [path for path in tasks if path.name == TASK.name],
        [path for path in wheels if path.name.startswith("mediapipe-0.10.21-")][:1],
        [path for path in tasks if "pose" in path.name.lower()],
        wheels,
        tasks,
    ):
        if len(found) > 1:
            raise GaitzooError(
                f"{model} holds several pose models, such as {found[0].name} and "
                f"{found[1].name}. Give one of them as --pose-model."
            )
        if found:
            return (found[0],)
    raise GaitzooError(
        f"{model} holds no pose model: no .task file, no mediapipe wheel, and not both of "
        f"{' and '.join(NAMES_IN_WHEEL)}. {OTHER_WAY}"
    )


def _networks_in(files: tuple[Path, ...]) -> tuple[bytes, bytes]:
    statuses = [path.stat() for path in files]
    versions = tuple((status.st_ino, status.st_size, status.st_ctime_ns) for status in statuses)
    return _read_once(files, versions)


@lru_cache(maxsize=1)
def _read_once(files: tuple[Path, ...], _versions: object) -> tuple[bytes, bytes]:
    """Read and check the networks. It is done again only if the files have changed."""
    if len(files) == 1:
        model, networks = files[0], _unzipped(files[0])
    else:
        model = files[0].parent
        networks = {path.name: read_start(path, MAX_NETWORK_BYTES + 1) for path in files}
    are_published = [
        _check_network(model, name, content, published)
        for (name, content), published in zip(networks.items(), WHEEL_NETWORKS, strict=True)
    ]
    if not all(are_published) and not (model.is_file() and _is_published_task(model)):
        console.print(
            f"The pose model {model} has no checksum that gaitzoo knows: it is another variant or "
            "release, or was changed. It is used, but the documented accuracy may not hold."
        )
    detector, landmarks = networks.values()
    return detector, landmarks


def _unzipped(archive: Path) -> dict[str, bytes]:
    """The two networks in a `.task` file or a wheel, by name. Reading checks their CRCs."""
    if archive.stat().st_size > MAX_ARCHIVE_BYTES:
        raise _too_large(archive, MAX_ARCHIVE_BYTES)
    if archive.suffix.lower() == ".tflite":
        raise GaitzooError(
            f"{archive} is one network, and BlazePose has two: give the folder that holds both "
            "as --pose-model."
        )
    try:
        with zipfile.ZipFile(archive) as zipped:
            members = {PurePosixPath(info.filename).name: info for info in zipped.infolist()}
            for names in (NAMES_IN_WHEEL, NAMES_IN_TASK):
                if all(name in members for name in names):
                    return {name: _member(zipped, members[name], archive) for name in names}
    except PermissionError:
        raise
    except _ZIP_FAULTS as error:
        raise GaitzooError(
            f"The pose model {archive} is damaged, or is no .task file or wheel ({error!s:.80}). "
            f"{OTHER_WAY}"
        ) from None
    raise GaitzooError(
        f"{archive} does not hold BlazePose's two networks: it is another kind of model, or a "
        f"release of mediapipe that comes without them. {OTHER_WAY}"
    )


def _member(zipped: zipfile.ZipFile, member: zipfile.ZipInfo, archive: Path) -> bytes:
    # zipfile bounds what it unpacks at a time only for these two methods.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile("an unusual compression")
    if member.file_size > MAX_NETWORK_BYTES:
        raise _too_large(f"{member.filename} in {archive}", MAX_NETWORK_BYTES)
    with zipped.open(member) as file:
        return file.read(member.file_size + 1)


def _check_network(model: Path, name: str, content: bytes, published: Published) -> bool:
    """Refuse a damaged or altered network, and say whether it is the wheel's own."""
    if len(content) > MAX_NETWORK_BYTES:
        raise _too_large(f"{name} in {model}", MAX_NETWORK_BYTES)
    if hashlib.sha256(content).hexdigest() == published.sha256:
        return True
    # Another variant has another name and another size.
    if name == published.name or len(content) == published.size:
        raise GaitzooError(
            f"The pose model {model} is damaged or altered: the SHA-256 checksum of its {name} is "
            f"not that of the published network. {OTHER_WAY}"
        )
    if content[4:8] != TFLITE_MARK:
        raise GaitzooError(
            f"The pose model {model} is damaged: its {name} is no TFLite network. {OTHER_WAY}"
        )
    return False


def _too_large(what: object, limit: int) -> GaitzooError:
    return GaitzooError(f"{what} is over the limit of {limit >> 20} MB for a pose model.")


def _is_published_task(path: Path) -> bool:
    if path.stat().st_size != TASK.size:
        return False
    return hashlib.sha256(path.read_bytes()).hexdigest() == TASK.sha256


def _cached_task() -> Path:
    return cache_folder() / "pose-models" / TASK.name


def _downloaded() -> Path:
    """The published `.task` file in the cache, which is downloaded if it is not there."""
    path = _cached_task()
    if not path.is_file():
        from filelock import FileLock

        path.parent.mkdir(exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            if not path.is_file():  # another process may have fetched it meanwhile
                _download(path)
    if not _is_published_task(path):
        raise GaitzooError(
            f"The downloaded pose model {path} is damaged or altered: its SHA-256 checksum is not "
            "the published one. Delete that file, and it is downloaded again."
        )
    return path


def _download(path: Path) -> None:
    from http.client import HTTPException

    address = os.environ.get(ADDRESS_VARIABLE) or TASK_ADDRESS
    console.print(
        f"Downloading the pose model, BlazePose ({TASK.size / 1e6:.1f} MB, Apache-2.0), from "
        f"{address} to {path}. This is done once, and nothing of yours is sent."
    )
    try:
        content = _fetch(address)
    except (OSError, HTTPException, ValueError) as error:
        raise GaitzooError(
            f"The pose model cannot be downloaded from {address} ({error!s:.120}). {OTHER_WAY}"
        ) from None
    if hashlib.sha256(content).hexdigest() != TASK.sha256:
        raise GaitzooError(
            f"What {address} sent is cut short or is not the published pose model: its SHA-256 "
            f"checksum differs, so it was not kept. {OTHER_WAY}"
        )
    with atomic(path) as scratch:
        scratch.write_bytes(content)


def _fetch(address: str) -> bytes:
    """What the address holds. Reading stops once that is more than the published file."""
    from urllib.request import urlopen

    deadline = time.monotonic() + DOWNLOAD_SECONDS
    content = bytearray()
    with urlopen(address, timeout=SILENT_SECONDS) as response:
        while len(content) <= TASK.size:
            chunk = response.read1(CHUNK_BYTES)
            if not chunk:
                break
            if time.monotonic() > deadline:
                raise TimeoutError(f"not finished after {DOWNLOAD_SECONDS:.0f} s")
            content += chunk
    return bytes(content)
