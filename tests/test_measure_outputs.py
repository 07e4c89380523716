"""What `measure` prints and writes. How accurate it is has its own tests."""

import base64
import csv
import hashlib
import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile
from helpers import masks, person, python, save_frames, skeleton

import gaitzoo
from gaitzoo.core.errors import GaitzooError, RecordingError
from gaitzoo.demo.walker import walk
from gaitzoo.gait.measures import MEASURES, Summary
from gaitzoo.measuring import measure as measuring
from gaitzoo.reports import measure_wording

TAKE = walk(person(), cycles=5.2)


def poses(take=TAKE, axes="xyz", scale=1.0, clock=True):
    body = take.skeleton
    columns = {"time": body.times} if clock else {}
    for index, joint in enumerate(body.joints):
        for axis, letter in enumerate(axes):
            columns[f"{joint}_{letter}"] = scale * body.positions[:, index, axis]
    return pd.DataFrame(columns)


def saved(name, *arguments, **options):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    poses(*arguments, **options).to_csv(name, index=False)
    return name


def json_lines(printed):
    return [json.loads(line, parse_constant=pytest.fail) for line in printed.splitlines()]


def rows_of(path):
    with Path(path).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def report(*sources):
    gaitzoo.write_measure_report("page.html", gaitzoo.measure(list(sources)))
    return Path("page.html").read_text(encoding="utf-8")


def text_of(page):
    return " ".join(re.sub(r"(?s)<(script|style).*?</\1>|<[^>]*>", " ", page).split())


def figures_in(page):
    return [json.loads(each) for each in re.findall(r'application/json">(.*?)</script>', page)]


def test_json_has_the_simulators_strikes_and_cadence(cli):
    status, printed, _ = cli("measure", saved("walk.csv"), "--json")
    (said,) = json_lines(printed)
    assert (status, said["input"], list(said["measures"])) == (0, "walk.csv", list(MEASURES))
    assert said["measures"]["cadence"] == pytest.approx(120 / TAKE.cycle, rel=0.02)
    assert all(set(event) == {"side", "event", "time"} for event in said["events"])
    strikes = [event for event in said["events"] if event["event"] == "strike"]
    assert len(strikes) >= 9
    assert all(abs(TAKE.heel_strikes[s["side"]] - s["time"]).min() < 0.15 for s in strikes)
    assert not {"reason", "error", "simulated", "person"} & set(said)


def test_every_null_has_its_reason(cli):
    (said,) = json_lines(cli("measure", saved("side.csv", axes="xy", scale=300), "--json")[1])
    nulls = {name for name, value in said["measures"].items() if value is None}
    assert {"step_width", "stride_length"} <= nulls == set(said["unknown"])
    assert said["strides"][0]["start"] is None


def test_a_guessed_frame_rate_gives_frames_and_no_seconds(cli):
    fast = walk(person(), cycles=4, fps=40)
    path = saved("walk.csv", fast, clock=False)
    (guessed,) = json_lines(cli("measure", path, "--json", "--report", "page.html")[1])
    assert {event["time"] for event in guessed["events"]} == {None}
    for event in guessed["events"]:
        if event["event"] == "strike":
            assert abs(40 * fast.heel_strikes[event["side"]] - event["frame"]).min() < 6
    strides = gaitzoo.measure(path).strides
    assert strides[["start", "end"]].isna().all(axis=None)
    lasting = (strides.end_frame - strides.start_frame).median()
    assert lasting == pytest.approx(40 * fast.cycle, abs=1)
    assert not re.search(r">\d+ s<", Path("page.html").read_text(encoding="utf-8"))
    assert gaitzoo.measure(path, fps=40).events.time.notna().all()


def test_the_terminal_shows_metres_or_else_leg_lengths(cli):
    printed = cli("measure", saved("walk.csv"))[1]
    cadence = float(re.search(r"Cadence +([\d.]+)", printed)[1])
    assert cadence == pytest.approx(120 / TAKE.cycle, rel=0.02)
    assert re.search(r"Stride length .* m *\n", printed) and "leg lengths" not in printed
    printed = cli("measure", saved("side.csv", axes="xy", scale=300))[1]
    assert re.search(r"Stride length .* leg lengths", printed) and "--height" in printed


def test_equal_reasons_are_said_once():
    summaries = dict.fromkeys(MEASURES, Summary(1.0))
    summaries |= dict.fromkeys(["speed", "stride_length"], Summary(reason="no scale"))
    moving = ["speed_in_legs", "stride_length_in_legs", "step_length_asymmetry"]
    summaries |= dict.fromkeys(moving, Summary(reason="the camera moves"))
    assert measure_wording.not_measured(summaries) == [
        "No speed, stride length or step length asymmetry: the camera moves."
    ]


def test_one_bad_file_stops_no_other_and_only_an_error_fails(cli):
    soundfile.write("steps.wav", np.sin(np.arange(8000)), 8000)
    frames = save_frames(Path("frames"), masks()[:10])
    poses()[:6].to_csv("brief.csv", index=False)
    status, printed, _ = cli("measure", "steps.wav", frames, "brief.csv", "--json")
    sound, pictures, brief = json_lines(printed)
    assert status == 0 and "sound" in sound["reason"] and "pictures" in pictures["reason"]
    assert brief["reason"] and brief["events"] == [] and set(brief["measures"].values()) == {None}
    status, printed, _ = cli("measure", "gone.csv", saved("walk.csv"), "--json")
    gone, good = json_lines(printed)
    assert (status, gone["error"]) == (1, "no such file or folder") and good["measures"]["cadence"]
    with pytest.raises(RecordingError, match="gone.csv: no such file"):
        gaitzoo.measure("gone.csv")


@pytest.mark.parametrize(
    ("height", "said"), [(175, "give 1.75"), (5.9, "in metres"), (0, "in metres"), ("nan", "nan")]
)
def test_a_height_that_is_not_in_metres_is_refused_before_the_work(cli, height, said):
    status, printed, error = cli("measure", saved("walk.csv"), "--height", height)
    assert (status, printed) == (1, "") and said in error


def test_a_manifest_gives_each_walk_its_own_height_and_frame_rate(monkeypatch):
    heights, analyse = [], measuring.analyse
    monkeypatch.setattr(
        measuring, "analyse", lambda body, height: heights.append(height) or analyse(body, height)
    )
    for name in "abc":
        saved(f"lab/{name}.csv", clock=False)
    Path("lab/manifest.csv").write_text("path;Height;fps\na.csv;1,6;30\nb.csv;172;\nc.csv;NA;36\n")
    first, slip, last = gaitzoo.measure("lab", height=1.8)
    assert sorted(heights) == [1.6, 1.8] and "give 1.72" in slip.error
    cadences = [each.measures.value["cadence"] for each in (first, last)]
    assert cadences == pytest.approx([120 / TAKE.cycle, 1.2 * 120 / TAKE.cycle], rel=0.02)
    assert len(gaitzoo.load("gait-tcn.gist").predict("lab")) == 3  # which reads no height


def test_dataframes_of_one_walk_agree_with_each_other():
    measured = gaitzoo.measure(poses())
    assert list(measured.events) == ["side", "event", "time"]
    assert measured.measures.loc["stride_time", "value"] == pytest.approx(TAKE.cycle, rel=0.02)
    whole = measured.strides.dropna(subset="start").set_index("stride")
    knees = measured.angles.groupby("stride").knee
    assert list(knees.size()) == [101] * len(whole)
    assert list(knees.max() - knees.min()) == pytest.approx(list(whole.knee_range))
    peak = measured.angles.groupby("percent").knee.mean().idxmax()
    assert 65 < peak < 80  # in mid-swing


def test_many_walks_share_tables_under_an_input_column():
    slow = walk(person(), "lurch", cycles=4)
    many = gaitzoo.measure([saved("walk.csv"), "gone.csv", slow.skeleton, TAKE.skeleton])
    names = ["walk.csv", "<in memory 2>", "<in memory 3>"]
    for table in (many.events, many.strides, many.angles):
        assert table.columns[0] == "input" and list(table.input.unique()) == names
        assert table.index.is_unique
    times = many.measures.loc["stride_time"]
    expected = [TAKE.cycle, np.nan, slow.cycle, TAKE.cycle]
    assert list(times.value) == pytest.approx(expected, rel=0.02, nan_ok=True)
    assert times.reason.iloc[1] == many[1].error == "no such file or folder"
    assert list(many[1].strides) == list(many[0].strides)
    assert list(gaitzoo.measure([]).events) == ["input", "side", "event", "time"]


def test_the_table_has_a_line_for_each_recording_and_keeps_text_inert(cli):
    cli("measure", saved("=1+1.csv"), "gone.csv", "--out", "all.csv")
    good, gone = rows_of("all.csv")
    assert (good["input"], gone["cadence"]) == ("'=1+1.csv", "") and gone["error"]
    for column in ("stride_time", "stride_time_left", "stride_time_right"):
        assert float(good[column]) == pytest.approx(TAKE.cycle, rel=0.03)


@pytest.mark.parametrize("option", ["--out", "--report"])
def test_only_an_earlier_output_of_the_same_kind_is_replaced(cli, option):
    path = saved("walk.csv")
    assert cli("measure", path, option, "ours")[0] == cli("measure", path, option, "ours")[0] == 0
    assert cli("predict", "gait-tcn.gist", "gone.csv", option, "theirs")[0] == 1
    for name in (path, "theirs"):
        before = Path(name).read_bytes()
        status, printed, _ = cli("measure", path, option, name)
        assert (status, printed, Path(name).read_bytes()) == (1, "", before)
    assert "same file" in cli("measure", path, "--out", "new", "--report", "new")[2]


def test_a_table_that_the_user_has_added_to_is_theirs():
    measured = gaitzoo.measure(TAKE.skeleton)
    gaitzoo.write_measure_table("all.csv", measured)
    pd.read_csv("all.csv").assign(age=70).to_csv("all.csv", index=False)
    with pytest.raises(GaitzooError, match="left as it is"):
        gaitzoo.write_measure_table("all.csv", measured)


def test_a_simulated_walk_is_marked_everywhere(cli, demo):
    path = demo("kinect") / "normal/person1/walk1.csv"
    assert "(simulated)" in cli("measure", path, "--out", "all.csv", "--report", "page.html")[1]
    assert json_lines(cli("measure", path, "--json")[1])[0]["simulated"] is True
    assert rows_of("all.csv")[0]["simulated"] == "True"
    assert "no real person" in Path("page.html").read_text(encoding="utf-8")


def test_the_command_imports_nothing_slow():
    arguments = ["measure", saved("walk.csv"), "--out", "all.csv", "--report", "page.html"]
    done = python("-X", "importtime", "-m", "gaitzoo", *arguments)
    imported = set(re.findall(r"\| +(\w+)$", done.stderr, re.MULTILINE))
    assert done.returncode == 0 and "numpy" in imported
    assert not imported & {"torch", "scipy", "pandas", "matplotlib", "sklearn"}


def test_the_page_escapes_names_and_allows_only_its_own_script():
    measured = replace(gaitzoo.measure(TAKE.skeleton), input="<img src=x>.csv", person="<u>")
    failed = gaitzoo.Measurement("<u>.csv", error="<u>")
    for count in (1, 2, 7):
        gaitzoo.write_measure_report("page.html", [measured] * count + [failed])
        page = Path("page.html").read_text(encoding="utf-8")
        assert "&lt;img src=x&gt;" in page and "<img" not in page and "<u>" not in page
    (script,) = re.findall(r"(?s)<script>(.*?)</script>", page)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    assert f"script-src 'sha256-{digest}'" in page and "default-src 'none'" in page


def test_the_knee_chart_shows_the_stiff_side_against_its_axis():
    page = report(skeleton("stiff_legged", cycles=4))
    chart = page.split("<figcaption>Knee flexion")[1].split("</figure>")[0]
    heights, degrees = np.array(re.findall(r'y="([\d.]+)" dy[^>]*>(-?\d+)°', chart), float).T
    peaks = {}
    for side, points in re.findall(r'<polyline class="(left|right)" points="([^"]*)"', chart):
        top = min(float(point.split(",")[1]) for point in points.split())
        peaks[side] = np.interp(top, heights[::-1], degrees[::-1])
    assert peaks.pop(person().affected) < 30
    assert list(peaks.values()) == [pytest.approx(55, abs=10)]
    assert re.search(r"\d\d healthy people", text_of(page)) and "can be offset" in text_of(page)


def test_two_visits_list_the_later_less_the_first():
    slow = walk(person(), "lurch", cycles=4)
    text = text_of(report(saved("june/walk.csv"), saved("may/walk.csv", slow)))
    cells = re.search(r"Stride time s (\S+) (\S+) (\S+)", text).groups()
    expected = [TAKE.cycle, slow.cycle, slow.cycle - TAKE.cycle]
    assert list(map(float, cells)) == pytest.approx(expected, abs=0.04)
    assert str(Path("june/walk.csv")) in text and "no test of significance" in text


def test_a_change_is_never_between_metres_and_leg_lengths():
    text = text_of(report(TAKE.skeleton, poses(axes="xy", scale=300)))
    change = re.search(r"Stride length leg lengths \S+ \S+ (\S+)", text)[1]
    assert float(change) == pytest.approx(0, abs=0.1)


def test_a_long_walk_makes_a_small_page_whose_figure_stands_on_the_floor():
    body = skeleton(cycles=120)
    body.positions[:, [joint.endswith("elbow") for joint in body.joints]] = np.nan
    page = report(body)
    (figure,) = figures_in(page)
    assert len(page) < 250_000 and "a part of the recording" in page
    assert "left_elbow" not in figure["joints"]
    heights = np.array(figure["frames"], float)[..., 1] / figure["unitsInALeg"]
    assert abs(heights.min(1)).max() < 0.05
    assert heights[:, figure["joints"].index("pelvis")].mean() == pytest.approx(1, abs=0.1)


def test_dozens_of_walks_all_get_curves_and_a_few_get_figures():
    gaitzoo.write_measure_report("page.html", [gaitzoo.measure(TAKE.skeleton)] * 24)
    page = Path("page.html").read_text(encoding="utf-8")
    assert page.count("<tr data-walk=") == 24 and '<polyline class="walk-24 ' in page
    assert len(figures_in(page)) == 12


def test_a_page_of_predictions_measures_a_walk_that_is_declined():
    brief = walk(person(), cycles=4)
    model = gaitzoo.load("gait-tcn.gist")
    model.input = model.input.updated({"bouts": {"shortest_bout": 30}})  # so that it is too short
    said = model.predict(saved("walk.csv", brief))
    Path("walk.csv").unlink()  # nothing is read again
    gaitzoo.write_report("why.html", model, [said])
    cadence = re.search(r"Cadence (\S+)", text_of(Path("why.html").read_text(encoding="utf-8")))[1]
    assert said.label is None and float(cadence) == pytest.approx(120 / brief.cycle, rel=0.02)


def test_a_page_of_fused_predictions_measures_each_skeleton(cli):
    model = Path(__file__).parent / "fixtures/format-1/fused"
    slow = walk(person(), "lurch", cycles=4)
    inputs = f"graph={saved('a.csv')}", f"fields={saved('b.csv', slow)}"
    assert cli("predict", model, *inputs, "--report", "why.html")[0] == 0
    text = text_of(Path("why.html").read_text(encoding="utf-8"))
    for name, take in (("graph", TAKE), ("fields", slow)):
        cadence = re.search(rf"Gait measures of {name} .*?Cadence (\S+)", text)[1]
        assert float(cadence) == pytest.approx(120 / take.cycle, rel=0.02)
