"""Sound files, and the sound tracks of videos."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from gaitzoo.core.errors import RecordingError
from gaitzoo.readers.base import GENERAL, Reader
from gaitzoo.readers.media.video import MAX_SECONDS, first_track, open_media
from gaitzoo.readers.options import Reading
from gaitzoo.recordings import Array, Notes, Sound, count

_PLAIN = (".wav", ".flac", ".ogg", ".aiff")  # read by libsndfile, and the rest by FFmpeg
SOUND_SUFFIXES = (
    *_PLAIN,
    *(".m4a", ".mp3", ".aac", ".opus", ".oga", ".mka", ".wma", ".caf", ".aif", ".aifc"),
    *(".amr", ".3ga", ".au", ".w64", ".ac3"),
)
LOWEST_RATE, HIGHEST_RATE = 1000, 400_000  # Hz
BLOCK = 2**20  # samples read at once, so that many channels are never all in memory


class SoundFile(Reader):
    """Sound in any of the usual formats."""

    suffixes = SOUND_SUFFIXES
    priority = GENERAL

    def read(self, path: Path, reading: Reading) -> Sound:
        """Read it, as `read_sound` does. It states all that is needed, so no option applies."""
        return read_sound(path)


def read_sound(path: Path) -> Sound:
    """Read a sound file, or a video's first sound track.

    Args:
        path: The file.

    Returns:
        The mean of its channels, at its own rate.

    Raises:
        RecordingError: If it has no sound, cannot be decoded or is past a limit.
    """
    if path.suffix.lower() not in _PLAIN:
        return _sound_track(path)
    import soundfile

    try:
        with path.open("rb") as raw, soundfile.SoundFile(raw) as file:
            if file.frames > MAX_SECONDS * file.samplerate:
                raise RecordingError(f"it lasts over {MAX_SECONDS} s; cut it")
            blocks = file.blocks(BLOCK, dtype="float32", always_2d=True)
            return mono(blocks, file.samplerate)
    except soundfile.LibsndfileError as error:
        raise RecordingError(f"it cannot be decoded: {error.error_string}") from None


def _sound_track(path: Path) -> Sound:
    with open_media(path) as media:
        track = first_track(media.streams.audio, "sound")
        return mono(_blocks(media.decode(track)), track.codec_context.rate)


def _blocks(frames: Iterable[Any]) -> Iterator[Array]:
    import av

    resampler = av.AudioResampler("fltp")
    for frame in frames:
        try:
            floats = resampler.resample(frame)
        except ValueError:
            raise RecordingError("its rate or channels change part-way; convert it") from None
        yield from (block.to_ndarray().T for block in floats)


def mono(blocks: Iterable[Array], rate: int) -> Sound:
    """One channel from blocks of (samples, channels), with NaN and infinity silenced."""
    if not LOWEST_RATE <= rate <= HIGHEST_RATE:
        raise RecordingError(
            f"its sampling rate, {rate} Hz, is not from {LOWEST_RATE} to {HIGHEST_RATE}"
        )
    parts = [block[:, 0] if block.shape[1] == 1 else block.mean(1, np.float32) for block in blocks]
    samples, notes = np.concatenate([[], *parts], dtype=np.float32), Notes()
    broken = ~np.isfinite(samples)
    count(notes, "samples that are NaN or infinite, silenced", np.count_nonzero(broken))
    samples[broken] = 0
    return Sound(samples, rate, notes)
