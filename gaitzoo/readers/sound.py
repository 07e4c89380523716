"""Sound files, and the sound tracks of videos."""

from pathlib import Path

import numpy as np

from gaitzoo.errors import RecordingError
from gaitzoo.readers.options import Reading
from gaitzoo.readers.video import MAX_SECONDS, open_media
from gaitzoo.recordings import Array, Notes, Sound, count

_PLAIN = (".wav", ".flac", ".ogg", ".aiff")
SOUND_SUFFIXES = (*_PLAIN, ".m4a", ".mp3", ".aac", ".opus")
RATES = (1000, 400_000)  # Hz


def read_sound(path: Path, reading: Reading | None = None) -> Sound:
    if path.suffix.lower() not in _PLAIN:
        return _sound_track(path)
    import soundfile

    try:
        with path.open("rb") as raw, soundfile.SoundFile(raw) as file:
            if file.frames > MAX_SECONDS * file.samplerate:
                raise RecordingError(f"it lasts over {MAX_SECONDS} s; cut it")
            blocks = file.blocks(2**20, dtype="float32", always_2d=True)
            return mono(
                np.concatenate([[], *(block.mean(1) for block in blocks)])[:, None], file.samplerate
            )
    except soundfile.LibsndfileError as error:
        raise RecordingError(f"it cannot be decoded: {error.error_string}") from None


def _sound_track(path: Path) -> Sound:
    import av

    with open_media(path) as media:
        if not media.streams.audio:
            raise RecordingError("it has no sound track")
        track, resampler = media.streams.audio[0], av.AudioResampler("fltp")
        frames = (out for frame in media.decode(track) for out in resampler.resample(frame))
        return mono(
            np.concatenate([[], *(f.to_ndarray().mean(0) for f in frames)])[:, None], track.rate
        )


def mono(channels: Array, rate: int) -> Sound:
    """From (samples, channels)."""
    if not RATES[0] <= rate <= RATES[1]:
        raise RecordingError(f"its sampling rate, {rate} Hz, is not from {RATES[0]} to {RATES[1]}")
    samples, notes = channels.mean(1, dtype=np.float32), Notes()
    count(notes, "samples that are NaN or infinite, silenced", (~np.isfinite(samples)).sum())
    return Sound(np.nan_to_num(samples, posinf=0, neginf=0), rate, notes)
