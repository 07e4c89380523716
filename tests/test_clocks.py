import numpy as np
import pytest
from helpers import skeleton
from pose_tables import WALK, assert_walk, load, table

from gaitzoo.core.errors import RecordingError

FAST = skeleton(fps=60, cycles=2)
FRAMES = np.arange(len(FAST.times))
ORDERS = {
    "as recorded": FRAMES,
    "newest first": FRAMES[::-1],
    "sorted as text": np.argsort(FRAMES.astype(str)),
    "shuffled": np.random.default_rng(0).permutation(FRAMES),
    "halves swapped": np.roll(FRAMES, 50),
}


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("Time (msec)", lambda t: round(t * 1000)),
        ("timestampMs", lambda t: 1.7e12 + t * 1000),
        ("TIME_SECONDS", float),
        ("device_timestamp_usec", lambda t: round(t * 1e6)),
        ("millis", lambda t: round(t * 1000)),
        ("Zeit [s]", float),
        ("%time", lambda t: round(t * 1e9)),
        ("Elapsed", lambda t: f"00:{t:06.3f}"),
        ("DateTime", lambda t: f"04/01/2027 09:15:{t:06.3f}"),
        ("when (time)", lambda t: f"{t * 1000:.1f} ms"),
        ("unheard of", lambda t: round(t, 4)),
    ],
)
def test_a_clock_is_used_whatever_its_spelling(name, cell):
    found = load(table(FAST.positions, before={name: [cell(t) for t in FAST.times]}))
    assert_walk(found, FAST.positions, times=FAST.times)
    assert found.guessed_fps is None


@pytest.mark.parametrize("order", ORDERS.values(), ids=ORDERS)
@pytest.mark.parametrize("name", ["time", "Frame #", "image", ""])
def test_rows_may_come_in_any_order(name, order):
    cells = {"time": FAST.times, "image": [f"walk2_{k}.png" for k in FRAMES]}.get(name, FRAMES)
    found = load(table(FAST.positions, before={name: cells}, order=order), fps=60)
    assert_walk(found, FAST.positions, times=FAST.times)


def test_a_clock_whose_first_cell_is_empty_is_still_the_clock():
    found = load(table(FAST.positions, before={"time": ["", *FAST.times[1:]]}))
    np.testing.assert_allclose(found.times, [np.nan, *FAST.times[1:]])


def test_a_gap_in_the_frame_numbers_takes_its_time():
    kept = np.r_[:20, 50 : len(FRAMES)]
    found = load(table(FAST.positions, before={"frame_idx": FRAMES}, order=kept), likely_fps=60)
    assert_walk(found, FAST.positions[kept], times=FAST.times[kept])
    assert found.guessed_fps == 60


def test_columns_that_only_look_like_a_clock_are_not_one():
    rng = np.random.default_rng(0)
    before = {
        "distance": FAST.positions[:, 0, 0],
        "inference_time_ms": rng.uniform(20, 40, len(FRAMES)),
        "date": ["2027-01-04"] * len(FRAMES),
    }
    found = load(table(FAST.positions, before=before))
    assert_walk(found, FAST.positions, times=FRAMES / 30)
    assert found.guessed_fps == 30


@pytest.mark.parametrize(("fps", "per_second"), [(100, 1e7), (10, 1e6)])
def test_ticks_and_microseconds_are_told_apart_by_the_walkers_pace(fps, per_second):
    walk = skeleton(fps=fps)
    clock = {"timestamp": (walk.times * per_second).round()}
    assert_walk(load(table(walk.positions, before=clock)), walk.positions, times=walk.times)


def test_a_unit_that_nothing_settles_is_asked_for():
    standing, clock = WALK.positions[[0] * 40], np.arange(40) * 100_000
    text = table(standing, before={"timestamp": clock})
    with pytest.raises(RecordingError, match="us at 10 Hz or ticks at 100 Hz: give --fps"):
        load(text)
    assert load(text, fps=100).times[1] == pytest.approx(0.01)
    assert load(table(standing, before={"time (µs)": clock})).times[1] == pytest.approx(0.1)


@pytest.mark.parametrize("line", ["# fps: 60", "Sampling rate (Hz),60", "Recorded at 60 Hz"])
def test_a_rate_in_a_preamble_is_stated(line):
    text = f"Filter cutoff frequency,6\n{line}\n{table(FAST.positions)}"
    assert_walk(load(text), FAST.positions, times=FAST.times)
    assert load(text).guessed_fps is None
    assert load(text, fps=50).times[1] == 1 / 50


def test_a_clock_beats_the_rate_given_and_says_so():
    found = load(table(FAST.positions, before={"time": FAST.times}), fps=25)
    assert_walk(found, FAST.positions, times=FAST.times)
    assert "25 Hz is not used" in str(found.notes)


def test_a_clock_that_wraps_each_minute():
    found = load(table(FAST.positions, before={"time": (FAST.times + 59) % 60}))
    assert_walk(found, FAST.positions, times=FAST.times)


def test_a_clock_of_whole_seconds_gives_the_rate():
    walk = skeleton(fps=25, cycles=4)
    clock = [f"09:15:{int(t + 0.5):02}" for t in walk.times]
    found = load(table(walk.positions, before={"time": clock}))
    assert_walk(found, walk.positions, times=walk.times)


def test_two_walks_whose_clocks_each_start_at_zero_are_not_shuffled_together():
    other = skeleton("lurch", seed=1)
    poses = np.concatenate([WALK.positions, other.positions])
    found = load(table(poses, before={"time": np.r_[WALK.times, other.times + 0.01]}))
    np.testing.assert_allclose(found.positions, poses)
    assert np.diff(found.times).max() == pytest.approx(1)
    assert np.diff(found.times).min() == pytest.approx(1 / 30)
