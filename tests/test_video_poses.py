"""A video wherever a skeleton goes: measure, predict, train, the table, the overlay and reports."""

import base64
import io
import json
import re
import shutil
import threading
import time
from pathlib import Path

import av
import cv2
import numpy as np
import pandas as pd
import pytest
from filmed_poses import (
    CONFIDENCE,
    FRAMES,
    GAITS,
    HEIGHT,
    JOINTS,
    WIDTH,
    Barcodes,
    film,
    picture,
    take,
    true_shares,
)
from helpers import ROOT, domains_of, masks, python, quick, save_frames

import gaitzoo
from gaitzoo.core import parallel
from gaitzoo.core.console import console
from gaitzoo.core.registry import POSES
from gaitzoo.data.prepared import prepare
from gaitzoo.demo.camera import filmed, write_video
from gaitzoo.inputs import Templates
from gaitzoo.readers.media import video as video_reader
from gaitzoo.reports.pose_drawing import COLOURS
from gaitzoo.reports.wording import card_lines

FAKE = {"pose_estimator": "barcodes"}
OPTION = ("--pose-estimator", "barcodes")
MODEL = "gait-tcn.gist-2d"
CADENCE = 120 / take(0).cycle
PIXELS = true_shares(0) * [WIDTH, HEIGHT]


class Rival(Barcodes):
    identity = "rival:1"


@pytest.fixture(autouse=True)
def estimators(monkeypatch, tmp_path):
    monkeypatch.setenv("GAITZOO_CACHE", str(tmp_path / "cache"))
    monkeypatch.setitem(POSES.registered, "barcodes", Barcodes)
    monkeypatch.setitem(POSES.registered, "rival", Rival)
    Barcodes.passes.clear()


def cadence(measured):
    return measured.summaries["cadence"].value


def test_events_are_timed_from_the_first_frame_of_the_file():
    measured = gaitzoo.measure(film("walk.mp4", empty=45), **FAKE)
    assert cadence(measured) == pytest.approx(CADENCE, rel=0.02)
    strikes = measured.events.query("side == 'left' and event == 'strike'").time
    true_strikes = take(0).heel_strikes["left"] + 45 / 30
    assert len(strikes) >= 2 and all(abs(true_strikes - each).min() < 0.08 for each in strikes)


def test_slow_motion_takes_the_stated_rate():
    film("slow.mp4", fps=15)
    assert cadence(gaitzoo.measure("slow.mp4", **FAKE)) == pytest.approx(CADENCE / 2, rel=0.02)
    measured = gaitzoo.measure("slow.mp4", fps=30, **FAKE)
    assert cadence(measured) == pytest.approx(CADENCE, rel=0.02)
    assert not any("cut short" in note for note in measured.notes)


@pytest.mark.parametrize("turned", [False, True])
def test_the_table_is_in_pixels_of_the_full_upright_video(monkeypatch, turned):
    monkeypatch.setattr(video_reader, "SHARP_PIXELS", WIDTH * HEIGHT // 4)
    gaitzoo.poses(film("walk.mp4", empty=10, turned=turned), "walk.csv", **FAKE)
    table = pd.read_csv("walk.csv")
    assert table.time.to_numpy() == pytest.approx(np.arange(10 + FRAMES) / 30, abs=1e-5)
    assert table.left_knee_x[:10].isna().all() and not table.left_knee_confidence[:10].any()
    for place, joint in enumerate(JOINTS):
        found = table[[f"{joint}_x", f"{joint}_y"]][10:].to_numpy()
        assert found == pytest.approx(PIXELS[:, place], abs=0.01)
        assert table[f"{joint}_confidence"].iloc[-1] == pytest.approx(CONFIDENCE[place], abs=1e-3)


def test_the_table_gives_what_the_video_gives(cli):
    film("walk.mp4", empty=70)
    assert cli("poses", "walk.mp4", "--out", "walk.csv", *OPTION)[0] == 0
    of_video = gaitzoo.measure("walk.mp4", **FAKE).as_dict()
    for table in ("walk.csv", pd.read_csv("walk.csv")):
        of_table = gaitzoo.measure(table).as_dict()
        assert of_table["events"] and of_table["events"] == of_video["events"]
        assert of_table["measures"] == of_video["measures"]
    model = gaitzoo.load(MODEL)
    said = model.predict("walk.mp4", **FAKE)
    assert said.probabilities == model.predict("walk.csv").probabilities
    assert np.array_equal(model.embed("walk.mp4", **FAKE), model.embed("walk.csv"))
    as_any_table = model.predict(gaitzoo.Skeleton(PIXELS, JOINTS, np.arange(FRAMES) / 30))
    assert (said.label, said.reason) == (as_any_table.label, as_any_table.reason)
    assert len(Barcodes.passes) == 1


def test_photographs_have_no_clock_until_one_is_given():
    folder = save_frames(Path("frames"), [picture(frame)[..., ::-1] for frame in range(FRAMES)])
    gaitzoo.poses(folder, "frames.csv", **FAKE)
    for source in (folder, "frames.csv"):
        assert cadence(gaitzoo.measure(source, **FAKE)) is None
        assert cadence(gaitzoo.measure(source, fps=30, **FAKE)) == pytest.approx(CADENCE, rel=0.02)


def test_another_person_and_another_name_share_the_pass_but_other_networks_do_not(monkeypatch):
    film("two.mp4", with_another=True)
    assert "two people walk" in gaitzoo.measure("two.mp4", **FAKE).reason
    shutil.copy("two.mp4", "copy.mp4")
    found = [cadence(gaitzoo.measure("copy.mp4", person=each, **FAKE)) for each in "12"]
    assert sorted(found) == pytest.approx(sorted([CADENCE, 120 / take(1).cycle]), rel=0.02)
    assert len(Barcodes.passes) == 1
    monkeypatch.setattr(Barcodes, "release", "2")
    gaitzoo.measure("two.mp4", **FAKE)
    assert len(Barcodes.passes) == 2
    assert gaitzoo.measure(film("two.mp4"), **FAKE).reason is None  # new content, an old name


def test_many_videos_share_one_estimator_and_keep_their_order():
    videos = [film(f"{seed}.mp4", seed=seed) for seed in range(3)]
    Barcodes.made.clear()
    found = [cadence(each) for each in gaitzoo.measure(videos, pose_model="any", **FAKE)]
    assert found == pytest.approx([120 / take(seed).cycle for seed in range(3)], rel=0.02)
    assert len(Barcodes.made) == 1 and threading.main_thread() not in Barcodes.passes


def test_threads_stop_when_their_results_are_no_longer_wanted():
    def work(seconds):
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            parallel.stop_if_unwanted()
            time.sleep(0.001)

    started, results = time.monotonic(), parallel.in_threads(work, [0.02, 20, 20])
    next(results)
    results.close()
    assert time.monotonic() - started < 10


@pytest.mark.parametrize("videos", [["a.mp4"], ["a.mp4", "[b].mp4"]])
def test_a_terminal_gets_a_bar_and_the_json_does_not(cli, monkeypatch, videos):
    monkeypatch.setenv("TERM", "xterm")
    terminal, see = io.StringIO(), Barcodes._people
    monkeypatch.setattr(console, "_force_terminal", True)
    monkeypatch.setattr(console, "is_interactive", True)
    monkeypatch.setattr(console, "_file", terminal)
    monkeypatch.setattr(Barcodes, "_people", lambda *each: time.sleep(0.005) or see(*each))
    for seed, name in enumerate(videos):
        film(name, seed=seed)
    _, out, _ = cli("measure", *videos, "--json", *OPTION)
    assert [json.loads(line)["input"] for line in out.splitlines()] == videos
    assert re.search(rf"Poses in {re.escape(videos[-1])}.*[1-9]\d?%", terminal.getvalue())


def test_a_3d_model_and_masks_are_refused_before_any_poses_are_sought():
    unknown = {"pose_estimator": "is never loaded"}
    for model in ("gait-tcn.gist", "gaf-adaboost-skeleton.gist"):
        with pytest.raises(gaitzoo.RecordingError, match=f"a video gives 2D poses.*{MODEL}"):
            gaitzoo.load(model).predict(film("walk.mp4", frames=3), **unknown)
    folder = save_frames(Path("masks"), masks()[:8])
    assert "are masks" in gaitzoo.measure(folder, **unknown).reason
    for command in (gaitzoo.poses, gaitzoo.load(MODEL).predict):
        with pytest.raises(gaitzoo.RecordingError, match="are masks"):
            command(folder, **unknown)


def test_a_video_of_masks_is_not_called_empty():
    write_video(Path("masks.mp4"), masks()[..., None].repeat(3, -1), 30)
    assert "are masks" in gaitzoo.measure("masks.mp4", **FAKE).reason
    write_video(Path("dark.mp4"), np.zeros((20, 64, 96, 3), np.uint8), 30)
    assert "nobody was found" in gaitzoo.measure("dark.mp4", **FAKE).reason


def damaged(name, share, **options):
    whole = Path(film(name, **options)).read_bytes()
    Path(name).write_bytes(whole[: int(share * len(whole))])
    return name


@pytest.mark.parametrize(
    "make, cause",
    [
        (lambda: film("room.mp4", empty=40, frames=0), "nobody was found"),
        (lambda: damaged("no index.mp4", 0.5), "cannot be decoded"),
        (lambda: damaged("cut.mkv", 0.3, empty=200), "cut short"),
        (lambda: damaged("cut.avi", 0.3, empty=200), "cut short"),
        (
            lambda: damaged("cut.mp4", 0.3, empty=200, options={"movflags": "faststart"}),
            "cut short",
        ),
    ],
)
def test_each_command_says_what_is_wrong_with_a_clip(cli, make, cause):
    video = make()
    for command in (["measure"], ["predict", MODEL]):
        said = json.loads(cli(*command, video, "--json", "--report", command[0], *OPTION)[1])
        assert re.search(cause, said.get("reason") or said["error"])
    status, _, said = cli("poses", video, "--out", "a.csv", "--overlay", "a.mp4", *OPTION)
    assert status == 1 and re.search(cause, said) and not list(Path().glob("a.*"))


def is_near(pixel, colour):
    return abs(pixel.astype(int) - colour).max() < 45


def test_the_overlay_shows_each_side_and_each_event(monkeypatch):
    monkeypatch.setattr("filmed_poses.CELL", 64)
    monkeypatch.setattr("filmed_poses.HEIGHT", 4 * HEIGHT)
    frames = np.array([picture(frame)[:-1, :-1] for frame in range(70)])  # of an odd size
    gaitzoo.poses(frames, overlay="drawn.mp4", fps=30, **FAKE)
    with av.open("drawn.mp4") as media:
        decoder = media.streams.video[0].codec_context
        assert (decoder.name, decoder.pix_fmt) == ("h264", "yuv420p")
        times, drawn = zip(
            *((each.time, each.to_ndarray(format="rgb24")) for each in media.decode()), strict=True
        )
    assert times == pytest.approx(np.arange(70) / 30, abs=1e-3)
    styles = (ROOT / "gaitzoo/reports/templates/measure.css").read_text()
    for side, colour in COLOURS.items():
        assert f"--{side}: #{bytes(colour).hex()}" in styles
        strike = next(round(30 * each) for each in take(0).heel_strikes[side] if each > 0.3)
        for frame, is_marked in ((strike + 3, True), (strike + 12, False)):
            ankle = true_shares(0)[frame, JOINTS.index(f"{side}_ankle")] * frames.shape[2:0:-1]
            x, y = ankle.round().astype(int)
            assert is_near(drawn[frame][y - 1, x - 6], colour) == is_marked


@pytest.mark.parametrize(
    "outputs",
    [
        {"overlay": "walk.mp4"},
        {"out": "walk.mp4"},
        {"overlay": "link.mp4"},
        {"overlay": "other.mp4"},
        {"out": "theirs.csv"},
        {"out": "new.csv", "overlay": "new.csv"},
        {"overlay": "new.gif"},
    ],
)
def test_no_other_file_is_overwritten(outputs):
    shutil.copy(film("walk.mp4", frames=3), "other.mp4")
    Path("link.mp4").hardlink_to("walk.mp4")
    Path("theirs.csv").write_text("time,head_x,head_y,head_confidence\n0,1,2,1\n")
    before = {path: path.read_bytes() for path in Path().glob("*.*")}
    with pytest.raises(gaitzoo.GaitzooError, match="name"):
        gaitzoo.poses("walk.mp4", **outputs, **FAKE)
    assert before == {path: path.read_bytes() for path in Path().glob("*.*")}
    assert not Barcodes.passes


def test_our_own_outputs_are_replaced_and_an_overlay_is_not_taken_for_a_walk():
    Path("study").mkdir()
    for frames in (40, 50):
        gaitzoo.poses(film("study/walk.mp4", frames=frames), "a.csv", "study/drawn.mp4", **FAKE)
    assert len(pd.read_csv("a.csv")) == 50
    assert [Path(each.input).name for each in gaitzoo.measure("study", **FAKE)] == ["walk.mp4"]
    with pytest.raises(gaitzoo.GaitzooError, match="name of its own"):
        gaitzoo.poses("study/drawn.mp4", overlay="study/../study/drawn.mp4", **FAKE)


@pytest.mark.parametrize("command", [["measure"], ["predict", MODEL]])
def test_a_report_shows_who_was_followed(cli, command):
    cli(*command, film("walk.mp4", empty=20), "--report", "page.html", *OPTION)
    (jpeg,) = re.findall(r'data:image/jpeg;base64,([^"]+)', Path("page.html").read_text())
    still = cv2.imdecode(np.frombuffer(base64.b64decode(jpeg), np.uint8), cv2.IMREAD_COLOR)
    knee, ankle = true_shares(0)[0, [JOINTS.index("right_knee"), JOINTS.index("right_ankle")]]
    x, y = ((knee + ankle) / 2 * still.shape[1::-1]).round().astype(int)
    patch = still[y - 1 : y + 2, x - 1 : x + 2, ::-1].reshape(-1, 3)
    assert any(is_near(pixel, COLOURS["right"]) for pixel in patch)


def test_inspect_shows_poses_if_an_estimator_is_named():
    assert gaitzoo.inspect(film("walk.mp4"), **FAKE).found["Recording"] == "skeleton"


def test_a_recipe_trains_on_videos_and_its_bundle_knows_the_estimator(monkeypatch):
    rows = [
        f"{film(f'{seed}{gait}.mp4', seed=seed, gait=gait)},{gait},{seed}\n"
        for seed in range(5)
        for gait in GAITS
    ]
    Path("walks.csv").write_text("path,label,subject\n" + "".join(rows))
    video, brief = "0normal.mp4", {"protocol.out_of_fold": False}
    gaitzoo.poses(video, "ours.csv", **FAKE)
    run = quick("gait_tcn", "walks.csv", brief, pose_model="private-place", **FAKE)
    assert len(Barcodes.passes) == len(rows)
    assert not any(b"private-place" in path.read_bytes() for path in run.folder.rglob("*.*"))

    model = gaitzoo.load(run.folder)
    assert model.input.dimensions == 2
    assert ("Pose estimator", "barcodes:1") in card_lines(model.config)
    pd.read_csv("ours.csv").filter(regex="time|_[xy]$").to_csv("theirs.csv", index=False)
    for said in model.predict([video, "ours.csv"]):  # with no option
        assert said.probabilities and "domain" not in (said.reason or "")
    assert "poses from another source" in model.predict("theirs.csv").reason
    assert "poses found by rival" in model.predict(video, pose_estimator="rival").reason

    Barcodes.passes.clear()
    assert gaitzoo.evaluate(run.folder, "walks.csv").metrics["n_test"] == len(rows)
    assert not Barcodes.passes
    monkeypatch.setattr(Barcodes, "release", "2")
    gaitzoo.evaluate(run.folder, "walks.csv")
    assert len(Barcodes.passes) == len(rows)
    assert any("trained on barcodes:1" in note for note in model.predict(video).notes)


def test_the_silhouettes_of_a_video_are_made_again_for_other_networks(monkeypatch):
    room = filmed(masks(), np.array([[200, 30, 30], [30, 30, 90]]), np.random.default_rng(0))
    write_video(Path("walk.avi"), room, 30)
    rows, keys = [gaitzoo.Row(Path("walk.avi"), "normal", "ann", "1")], set()
    for release in "112":
        monkeypatch.setattr(Barcodes, "release", release)
        keys.add(prepare(rows, Templates(size=32), gaitzoo.Reading(**FAKE)).samples.key)
    assert len(keys) == 2


def test_a_model_that_learnt_from_tables_takes_any_estimator():
    table, video = {"poses": "2D"}, {"poses": "2D", "estimator": "blazepose"}
    assert not domains_of([table]).floor(video, 0.95)
    of_both = domains_of([table, video])
    assert not of_both.floor(table, 0.95) and not of_both.floor(video, 0.95)
    vouched_for = domains_of([video], {"estimator": ["unnamed"]})
    assert vouched_for.floor(table, 0.95) and vouched_for.reason(table) is None


def test_without_the_extra_one_message_says_what_to_install():
    program = "import sys; sys.modules['openvino'] = None; from gaitzoo.cli import main; main()"
    videos = [film(f"{seed}.mp4", seed=seed, frames=3) for seed in range(2)]
    done = python("-c", program, "measure", *videos, "--pose-model", "absent")
    assert done.returncode == 1 and not done.stdout
    assert done.stderr.count("\n") == 1 and "pip install openvino" in done.stderr


def test_a_real_video_is_measured_as_openpose_has_it_with_no_heavy_import(real, pose_model):
    program = (
        "import sys, gaitzoo\n"
        "print(gaitzoo.measure(sys.argv[1]).summaries['cadence'].value)\n"
        "assert not {'torch', 'scipy', 'pandas'} & sys.modules.keys()"
    )
    done = python("-c", program, real / "koa-pd-nm/videos/025_NM_02.mp4")
    assert done.returncode == 0, done.stderr
    (row,) = pd.read_csv(real / "koa-pd-nm/openpose.csv").query("recording == '025_NM_02'").iloc
    expected = gaitzoo.measure(real / "koa-pd-nm" / row.path, fps=row.get("fps"))
    assert float(done.stdout) == pytest.approx(cadence(expected), rel=0.03)
