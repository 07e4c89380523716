"""The time of each row, from a clock, from frame numbers, or from a rate."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gaitzoo.core.errors import RecordingError
from gaitzoo.recordings import Array, Notes, count

SECONDS_IN = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ticks": 1e-7, "ns": 1e-9}
# Frame rates in Hz. The range is narrower where the unit has to be told from it.
STATED_RATES, GUESSED_RATES = (3.99, 2001), (3.99, 251)
RATES_IN_SECONDS = (3.99, 501)  # no other unit gives such small steps
CAMERA_RATES = (19, 61)
STEP_SECONDS = (0.2, 2.0)  # of anyone's step. Two units are never nearer than this factor of 10.
LONGEST_SKIP = 12  # frame numbers that rise by more than this from row to row may be a clock
LEAST_COARSE_RATE = 8  # so many rows to each whole reading are a second's frames, not people
SAME_RATE = 0.1  # a stated rate within this share of the clock's agrees with it
NEAR_RATE = (0.5, 2)  # a stated rate picks the unit that gives this multiple of it
LEAST_STEPS = 4  # footsteps, to know the pace by

WRAPS = (60, 3600, 43200, 86400)  # seconds: a clock may show only its minute, hour or day
NEARLY_IN_ORDER = 0.05  # the share of rows at which the clock may step back
WILD = 1000  # frames: a reading this far from every other is a glitch
LEAST_OVERLAP = 10  # frames that two runs of a clock must share to show that it started again
PAUSE = 1.0  # seconds put between two such runs, so that no window spans them
WRAP_TOLERANCE = 0.01  # of its period: frames may be lost just where a clock wraps
CROWDED = 0.75  # rows nearer than this share of a frame cannot be frames of one walk


@dataclass
class Clock:
    """A reading for each row, which may be NaN."""

    readings: Array
    unit: str | None = None  # one of SECONDS_IN or "frames", if it is stated
    name: str = "time"


@dataclass
class Timing:
    """When each row was, and what is still open about that."""

    seconds: Array
    order: Array  # of the rows, in time
    guessed_fps: float | None = None
    # Where two units are plausible, what `seconds` must be multiplied by for each.
    factors: dict[str, float] | None = None


def usual_step(readings: Array, people: Array | None = None) -> float:
    """The usual rise from one frame to the next, in any row order. It is 0 if there is none."""
    if people is None:
        steps = np.diff(np.sort(readings))
    else:  # each person's rows may be stamped a moment apart
        order = np.lexsort((readings, people))
        steps = np.diff(readings[order])[people[order][1:] == people[order][:-1]]
    steps = steps[np.isfinite(steps) & (steps > 0)]
    return float(np.median(steps)) if steps.size else 0.0


def timing(
    clock: Clock | None,
    frames: Clock | None,
    people: Array | None,
    rows: int,
    rates: tuple[float | None, float],
    notes: Notes,
) -> Timing:
    """Time the rows by the clock; failing that, by frame numbers or row order, and a rate.

    Args:
        clock: The column of times, if there is one.
        frames: The column of frame numbers, if there is one.
        people: Each row's person, if the file says.
        rows: How many rows there are.
        rates: The stated frame rate, if there is one, and the rate to guess if not.
        notes: Gains what was assumed.

    Raises:
        RecordingError: If the clock gives no plausible frame rate, and none is stated.
    """
    fps, likely_fps = rates
    if clock is None and frames and not fps and _may_be_a_clock(frames, people):
        clock, frames = Clock(frames.readings, name=frames.name), None
    if clock:
        readings = _one_reading_a_frame(clock.readings, frames)
        step = usual_step(readings, people)
        if units := _plausible_units(step, clock.unit, fps):
            return _by_clock(readings, step, units, fps, notes)
        coarse_rate = _frames_a_second(readings, frames, people) if step == 1 else None
        if coarse_rate:
            fps = fps or coarse_rate
            count(notes, f"its clock shows only whole seconds, so {fps:g} Hz is used", 1)
        elif step == 1 and clock.unit is None:
            frames = frames or clock  # it only counts the frames
        elif fps:
            count(notes, f"its '{clock.name}' column gives no frame rate, so {fps:g} Hz is used", 1)
            if frames is None and step and not _frames_a_second(readings, None, people):
                frames = Clock(np.round((readings - np.fmin.reduce(readings)) / step))
        elif step:
            raise RecordingError(
                f"its '{clock.name}' column steps by {step:g}, which is no frame rate in "
                f"{clock.unit or 'any unit'}. Set time_unit in a --format file, or give --fps"
            )

    found = _by_frames(frames, people, rows, fps or likely_fps, notes)
    if not fps:
        found.guessed_fps = likely_fps
        count(notes, f"no clock, so {likely_fps:g} Hz is assumed (see --fps)", 1)
    return found


def _by_frames(
    frames: Clock | None, people: Array | None, rows: int, rate: float, notes: Notes
) -> Timing:
    """Time the rows by their frame numbers or, with none, by their order."""
    if frames is not None:
        numbers = frames.readings
    else:
        numbers = np.arange(rows) if people is None else runs_without_repeats(people.tolist())
    return _in_order(numbers / rate, (usual_step(numbers) or 1) / rate, notes, wraps=())


def _by_clock(
    readings: Array, step: float, units: list[str], fps: float | None, notes: Notes
) -> Timing:
    """Time the rows in the first of the plausible units, keeping the others open."""
    seconds = SECONDS_IN[units[0]]
    if fps and not np.isclose(fps * step * seconds, 1, rtol=SAME_RATE):
        count(notes, f"it has a clock, so {fps:g} Hz is not used", 1)
    found = _in_order(readings * seconds, step * seconds, notes)
    if len(units) > 1:
        found.factors = {unit: SECONDS_IN[unit] / seconds for unit in units}
    return found


def settle_unit(found: Timing, step_times: Array) -> float:
    """What to multiply the times by, where the clock is plausible in two units.

    Readings that rise by 100,000 are microseconds at 10 Hz or ticks at 100 Hz. Only one of the two
    gives the walker's steps a human pace.

    Args:
        found: A timing that has `factors`.
        step_times: When someone stepped, by `found.seconds`.

    Raises:
        RecordingError: If neither the steps nor the usual rates of cameras settle it.
    """
    factors, frame = found.factors or {}, usual_step(found.seconds)
    rates = {unit: 1 / (frame * factor) for unit, factor in factors.items()}
    if len(step_times) >= LEAST_STEPS:
        step = np.median(step_times[2:] - step_times[:-2]) / 2
        fitting = [unit for unit in factors if _within(step * factors[unit], STEP_SECONDS)]
    else:
        fitting = [unit for unit in factors if _within(rates[unit], CAMERA_RATES)]
    if len(fitting) == 1:
        return factors[fitting[0]]
    either = " or ".join(f"{unit} at {rate:.3g} Hz" for unit, rate in rates.items())
    raise RecordingError(f"its clock may be {either}: give --fps, or time_unit in a --format file")


def runs_without_repeats(items: Sequence[object]) -> Array:
    """The frame of each item, if a frame ends where an item comes round again."""
    frames, frame = [], 0
    last_seen_in: dict[object, int] = {}
    for item in items:
        if last_seen_in.get(item) == frame:
            frame += 1
        last_seen_in[item] = frame
        frames.append(frame)
    return np.array(frames)


def _within(value: float, bounds: tuple[float, float]) -> bool:
    return bounds[0] <= value <= bounds[1]


def _may_be_a_clock(frames: Clock, people: Array | None) -> bool:
    step = usual_step(frames.readings, people)
    return not _within(step, (1, LONGEST_SKIP)) and bool(_plausible_units(step, None, None))


def _plausible_units(step: float, stated: str | None, fps: float | None) -> list[str]:
    """The units in which `step` is the time between two frames."""
    if not step:
        return []
    rates = {unit: 1 / (step * seconds) for unit, seconds in SECONDS_IN.items()}
    if stated:
        return [stated] if _within(rates[stated], STATED_RATES) else []
    units = [
        unit
        for unit, rate in rates.items()
        if _within(rate, RATES_IN_SECONDS if unit == "s" else GUESSED_RATES)
    ]
    agreeing = [unit for unit in units if fps and _within(rates[unit] / fps, NEAR_RATE)]
    return agreeing or units


def _one_reading_a_frame(readings: Array, frames: Clock | None) -> Array:
    """Neighbouring rows of one frame all take the first's time."""
    if frames is None:
        return readings
    starts = np.diff(frames.readings, prepend=np.nan) != 0
    return readings[starts][np.cumsum(starts) - 1]


def _frames_a_second(readings: Array, frames: Clock | None, people: Array | None) -> float | None:
    """The frames to each reading, if the clock is too coarse to tell them apart."""
    if frames is not None:
        readings = readings[np.unique(frames.readings, return_index=True)[1]]
    elif people is not None:
        names, rows = np.unique(people, return_counts=True)
        readings = readings[people == names[rows.argmax()]]
    whole_seconds = np.unique(readings, return_counts=True)[1][1:-1]
    rate = float(np.median(whole_seconds)) if whole_seconds.size else 0
    return rate if rate >= LEAST_COARSE_RATE else None


def _in_order(seconds: Array, step: float, notes: Notes, wraps: Sequence[int] = WRAPS) -> Timing:
    """Put rows in time order, whether they were reversed, shuffled, or timed by a faulty clock."""
    seconds = np.where(np.isfinite(seconds), seconds, np.nan)
    rises = np.diff(seconds)
    rows = np.arange(len(seconds))
    if ((rises >= 0) & (rises < WILD * step)).all():
        return Timing(seconds, rows)

    if np.count_nonzero(rises < 0) > np.count_nonzero(rises > 0):
        rows = rows[::-1]
    seconds[_is_isolated(seconds, step)] = np.nan
    timed = rows[np.isfinite(seconds[rows])]
    backward = np.count_nonzero(np.diff(seconds[timed]) < 0)
    if 0 < backward <= max(1, NEARLY_IN_ORDER * len(timed)):
        seconds[timed] = _mended(seconds[timed], step, wraps, notes)

    # A row with no time stays behind the row before it.
    last_timed = np.maximum.accumulate(
        np.where(np.isfinite(seconds[rows]), np.arange(len(rows)), 0)
    )
    keys = np.nan_to_num(seconds[rows][last_timed], nan=-np.inf)
    order = rows[np.argsort(keys, kind="stable")]
    if (np.diff(order) < 0).any():
        count(notes, "rows were out of order, and are put in order of time", 1)
    return Timing(seconds, order)


def _is_isolated(seconds: Array, step: float) -> Array:
    distinct = np.unique(seconds[np.isfinite(seconds)])
    far = np.diff(distinct, prepend=-np.inf, append=np.inf) > WILD * step
    return np.isin(seconds, distinct[far[:-1] & far[1:]])


def _mended(seconds: Array, step: float, wraps: Sequence[int], notes: Notes) -> Array:
    """Readings that mostly rise, without their glitches, wraps and fresh starts."""
    seconds = seconds.copy()
    # A glitch leaves a hole of one frame between its neighbours.
    around = (seconds[2:] - seconds[:-2]) / step
    glitches = (np.round(around) == 2) & (abs(seconds[1:-1] - seconds[:-2]) > PAUSE / 2)
    seconds[1:-1][glitches] = np.nan
    timed = np.isfinite(seconds)

    readings = seconds[timed]
    rises = np.diff(readings)
    for period in wraps:
        wrapped = (rises < 0) & (abs(rises + period) <= max(PAUSE, WRAP_TOLERANCE * period))
        readings = readings + period * np.r_[0, np.cumsum(wrapped)]
        count(notes, f"wraps of the clock at {period} s", wrapped.sum())

    # If sorting would crowd rows together, then the runs are one walk after another.
    rises = np.diff(readings)
    usual = np.median(rises[rises > 0]) if (rises > 0).any() else step
    crowded_as_saved = np.count_nonzero((rises >= 0) & (rises < CROWDED * usual))
    crowded_if_sorted = np.count_nonzero(np.diff(np.sort(readings)) < CROWDED * usual)
    if crowded_if_sorted - crowded_as_saved >= LEAST_OVERLAP:
        restarts = rises < -LEAST_OVERLAP * usual
        readings = readings + np.r_[0, np.cumsum(np.where(restarts, PAUSE - rises, 0))]
        count(notes, "fresh starts of the clock, each taken as another pass", restarts.sum())
    seconds[timed] = readings
    return seconds
