import tracemalloc
from pathlib import Path

import av
import numpy as np
import pytest
import soundfile
import torch
import torchaudio
from pyts.image import GramianAngularField
from scipy import signal, stats

from gaitzoo.core.errors import RecordingError
from gaitzoo.inference.pretrained import create_model
from gaitzoo.inputs import LogMel, SoundSeries
from gaitzoo.nets import fields
from gaitzoo.readers import read
from gaitzoo.recordings import Sound
from gaitzoo.sound import features
from gaitzoo.sound.resampling import resample

RNG = np.random.default_rng(0)


def chirp(rate):
    times = np.arange(2 * rate) / rate
    return (0.3 * signal.chirp(times, 200, 2, 3000) * np.sin(np.pi * times) ** 2).astype(np.float32)


def picture(recording):
    return LogMel().samples(recording).values[0].astype(float)


@pytest.mark.parametrize(
    ("field", "method"), [(fields.gasf, "summation"), (fields.gadf, "difference")]
)
def test_fields_equal_pyts(field, method):
    series = RNG.uniform(-1, 1, (6, 120)).astype(np.float32)
    series[:, :2] = -1, 1
    expected = GramianAngularField(method=method, sample_range=None).transform(series)
    assert field(torch.tensor(series)).numpy() == pytest.approx(expected, abs=1e-3)
    assert field(torch.tensor(series), 7).numpy() == pytest.approx(expected[:, ::7], abs=1e-3)


def test_energy_field():
    assert fields.gef(torch.tensor([0.5, -1])).tolist() == [[0.0625, 0.25], [0.25, 1]]


def test_lpcc_worked_by_hand():
    assert features.lpcc(torch.tensor([1.2, -0.5]), 4) == pytest.approx(
        [1.2, 0.22, -0.024, -0.0766], abs=1e-5
    )


def test_linear_prediction_recovers_a_known_filter():
    wave = torch.tensor(signal.lfilter([1], [1, -1.2, 0.5], RNG.normal(size=50_000))).float()
    power = features.power_spectra(features.frames_of(wave, 256)).mean(0)
    assert features.linear_predictor(power, 2) == pytest.approx([1.2, -0.5], abs=0.02)


@pytest.mark.parametrize("length", [1000, 1001])
def test_envelope_and_moments_equal_scipy(length):
    wave = RNG.exponential(size=length)
    assert features.envelope(torch.tensor(wave)).numpy() == pytest.approx(abs(signal.hilbert(wave)))
    moments = [float(each) for each in features.skewness_and_kurtosis(torch.tensor(wave))]
    assert moments == pytest.approx([stats.skew(wave), stats.kurtosis(wave, fisher=False)])


def test_rician_k():
    rician = stats.rice.rvs(np.sqrt(2 * 4), size=100_000, random_state=0)
    assert features.rician_k(torch.tensor(rician)) == pytest.approx(4, rel=0.05)
    assert features.rician_k(torch.tensor([0.0, 0, 0, 9])) == 0


@pytest.mark.parametrize("input", [SoundSeries(), LogMel()], ids=lambda input: input.kind)
def test_silence_gives_no_nan(input):
    samples = input.samples(Sound(np.zeros(8000, np.float32), 8000))
    assert np.isfinite(samples.values).all()
    assert samples.quality_flag.startswith("silence")


@pytest.mark.parametrize(
    ("name", "rate", "channels"), [("a.wav", 8000, 1), ("a.flac", 96000, 4), ("a.OGG", 44100, 2)]
)
def test_any_format_rate_and_channel_count(name, rate, channels):
    soundfile.write(name, np.stack([chirp(rate)] * channels, 1), rate)
    assert np.abs(picture(read(Path(name))) - picture(Sound(chirp(22050), 22050))).mean() < 2


@pytest.mark.parametrize("rate", [8000, 16000, 44100, 48000])
def test_resampling_equals_torchaudios(rate):
    wave = RNG.normal(size=rate // 4).astype(np.float32)
    expected = torchaudio.functional.resample(torch.tensor(wave), rate, 22050).numpy()
    assert np.abs(resample(wave, rate, 22050) - expected).max() < 2e-4


@pytest.mark.parametrize("rate", [44056, 44101, 191_999])
def test_an_odd_rate_needs_little_memory_and_sounds_the_same(rate):
    wave = chirp(rate)
    tracemalloc.start()
    resample(wave, rate, 22050)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6
    assert np.abs(picture(Sound(wave, rate)) - picture(Sound(chirp(22050), 22050))).mean() < 0.5


def test_noisy_copies_follow_the_sound_as_it_was_recorded():
    sound = Sound(chirp(22050), 22050)
    plain = SoundSeries().samples(sound).values
    values = SoundSeries(noisy_copies=2).samples(sound).values
    recorded, first, second = np.split(values, 3, axis=1)
    assert np.array_equal(recorded, plain)
    assert np.array_equal(values, SoundSeries(noisy_copies=2).samples(sound).values)
    for copy in (first, second):  # the first series is each band's mean level, in decibels
        assert copy[0, 0].mean() > plain[0, 0].mean() + 3
    assert not np.array_equal(first, second)


def test_the_sound_model_trains_on_every_copy_and_scores_only_the_recorded_one():
    model = create_model("gaf-adaboost-audio", 2, input=SoundSeries(noisy_copies=2), members=1)
    copies = torch.tensor([0.0, 10, 20]).repeat_interleave(12)[:, None].expand(200, 36, 64)
    heard = model.augment(copies).mean((1, 2)).round()
    assert heard.unique().tolist() == [0, 10, 20]
    samples = model.example()
    assert torch.equal(model.eval()(samples), model(samples[:, :12]))


def test_joined_mp3s_of_different_rates_are_refused():
    for rate in (44100, 16000):
        soundfile.write(f"{rate}.mp3", chirp(rate), rate)
    Path("joined.mp3").write_bytes(Path("44100.mp3").read_bytes() + Path("16000.mp3").read_bytes())
    with pytest.raises(RecordingError, match="change part-way"):
        read(Path("joined.mp3"))


def write_aac(name):
    with av.open(name, "w") as media:
        track = media.add_stream("aac", 44100, layout="mono")
        frame = av.AudioFrame.from_ndarray(chirp(44100)[None], "fltp", "mono")
        frame.sample_rate = 44100
        media.mux([*track.encode(frame), *track.encode()])


def test_a_sound_track_in_an_unknown_codec_says_so():
    write_aac(path := Path("a.mkv"))
    path.write_bytes(path.read_bytes().replace(b"A_AAC", b"A_ZZZ"))
    with pytest.raises(RecordingError, match="sound track is in a codec"):
        LogMel().sound(read(path))


@pytest.mark.parametrize("name", ["a.m4a", "a.mp4"])
def test_the_sound_track_of_an_m4a_or_a_video(name):
    write_aac(name)
    heard = LogMel().sound(read(Path(name)))
    assert heard.rate == 44100
    likeness = signal.correlate(heard.samples, chirp(44100)).max()  # AAC adds a delay
    assert likeness == pytest.approx((chirp(44100) ** 2).sum(), rel=0.05)
