"""Folders of frames inside a tar archive, read in memory: nothing is unpacked to disk."""

import tarfile
import zlib
from collections import defaultdict
from functools import lru_cache, partial
from pathlib import Path, PurePosixPath

import xxhash

from gaitzoo.core.errors import RecordingError
from gaitzoo.core.files import fingerprint, is_stray, natural_order
from gaitzoo.readers.media.images import IMAGE_SUFFIXES, decode, from_frames
from gaitzoo.readers.options import Reading
from gaitzoo.recordings import Recording

ARCHIVE_SUFFIXES = (".tar.gz", ".tgz", ".tar")
MAX_UNPACKED_BYTES = 2**29  # all of it is held in memory
MAX_MEMBERS = 500_000  # a person of CASIA-B has about 9,000 frames


def in_archive(path: Path) -> Path | None:
    """The archive in a path such as `001.tar.gz/001/nm-01/090`, if there is one."""
    if ".t" not in str(path.parent).lower():  # as every archive's suffix has: most paths end here
        return None
    for parent in path.parents:
        if parent.name.lower().endswith(ARCHIVE_SUFFIXES) and parent.is_file():
            return parent
    return None


def archived_folders(archive: Path) -> dict[Path, dict[str, bytes]]:
    """Each folder's path through the archive, and its frames by name."""
    status = archive.stat()
    return _unpack(archive, status.st_size, status.st_ctime_ns)


@lru_cache(maxsize=2)
def _unpack(archive: Path, *_version: int) -> dict[Path, dict[str, bytes]]:
    folders: dict[Path, dict[str, bytes]] = defaultdict(dict)
    try:
        with tarfile.open(archive) as tar:
            for index, member in enumerate(tar):
                if member.offset_data + member.size > MAX_UNPACKED_BYTES or index > MAX_MEMBERS:
                    raise RecordingError(f"{archive.name} unpacks to over 512 MB: unpack it first")
                name = PurePosixPath(member.name.lstrip("/"))
                file = tar.extractfile(member) if member.isfile() and _is_frame(name) else None
                if file:
                    folders[archive / name.parent][name.stem] = file.read()
    except (tarfile.TarError, EOFError, zlib.error) as error:
        raise RecordingError(f"{archive.name} is cut short or damaged: {error!s:.60}") from None
    return dict(sorted(folders.items(), key=lambda folder: natural_order(folder[0])))


def _is_frame(name: PurePosixPath) -> bool:
    return name.suffix.lower() in IMAGE_SUFFIXES and not any(map(is_stray, name.parts))


def _frames(path: Path) -> dict[str, bytes]:
    archive = in_archive(path)
    frames = archived_folders(archive).get(path) if archive else None
    if not frames:
        raise RecordingError("the archive has no such folder of frames")
    return {name: frames[name] for name in sorted(frames, key=natural_order)}


def archived_digest(path: Path) -> str:
    """A digest of the names and contents of the frames in one folder of an archive."""
    return fingerprint(
        [(name, xxhash.xxh3_128_hexdigest(data)) for name, data in _frames(path).items()]
    )


def read_archived(path: Path, reading: Reading) -> Recording:
    """Read one folder of frames in an archive, such as `001.tar.gz/001/nm-01/090`."""
    loaders = {name: partial(decode, data) for name, data in _frames(path).items()}
    return from_frames(loaders, reading)
