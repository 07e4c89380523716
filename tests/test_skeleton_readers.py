import json
from pathlib import Path

import numpy as np
import pandas
import pytest
import xlsxwriter
import yaml
from helpers import ROOT, skeleton
from hypothesis import given
from hypothesis import strategies as st

from gaitzoo.core.errors import GaitzooError, NothingToScore, RecordingError
from gaitzoo.inputs import SkeletonWindows
from gaitzoo.readers import Reading, read
from gaitzoo.recordings.joints import LAYOUTS, joint_named

WALK = skeleton()
POSITIONS = WALK.positions.round(4) + 1
V2_NAMES = """
SpineBase SpineMid Neck Head ShoulderLeft ElbowLeft WristLeft HandLeft ShoulderRight
ElbowRight WristRight HandRight HipLeft KneeLeft AnkleLeft FootLeft HipRight KneeRight
AnkleRight FootRight SpineShoulder HandTipLeft ThumbLeft HandTipRight ThumbRight
""".split()
HEADER = ["time", *(f"{name}_{axis}" for name in V2_NAMES for axis in "xyz")]
CELLS = [[f"{v:.4f}" for v in (t, *p.ravel())] for t, p in zip(WALK.times, POSITIONS, strict=True)]
CLEAN = "\n".join(",".join(row) for row in [HEADER, *CELLS]) + "\n"


def load(text, name="walk.csv", format=None, **options):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    if format:
        Path("format.yaml").write_text(yaml.safe_dump(format))
    return read(Path(name), Reading(format="format.yaml" if format else None, **options))


def assert_is_the_walk(found, joints=WALK.joints, scale=1, dimensions=3):
    expected = POSITIONS[:, [WALK.joints.index(joint) for joint in joints], :dimensions]
    assert found.select(joints) == pytest.approx(expected * scale)
    assert found.times - found.times[0] == pytest.approx(WALK.times, abs=2e-3)


def arranged(layout):
    """The walk in another layout. Joints that Kinect v2 lacks sit at the head."""
    return POSITIONS[
        :, [WALK.joints.index(j if j in WALK.joints else "head") for j in LAYOUTS[layout]]
    ]


SAVED = {
    "clean": lambda text: text,
    "tabs": lambda text: text.replace(",", "\t"),
    "spaces": lambda text: text.replace(",", " "),
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "Windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "title": lambda text: "Gait lab; trial 3, left side\n\n" + text,
    "empty rows": lambda text: text.replace("\n", "\n,,,\n\n", 5),
    "upper case": str.upper,
    "dots": lambda text: text.replace("_x", ".X").replace("_y", ".Y").replace("_z", ".Z"),
    "units": lambda text: text.replace("_x", " x (m)").replace("time", "Time (s)"),
    "snake case": lambda text: text.replace("SpineBase_", "spine_base "),
    "other columns": lambda text: text.replace("\n", ",remark\n"),
    "header again": lambda text: text + ",".join(HEADER),
}


@pytest.mark.parametrize("change", SAVED.values(), ids=SAVED)
def test_a_table_reads_the_same_however_it_was_saved(change):
    assert_is_the_walk(load(change(CLEAN)))


@given(order=st.permutations(range(len(HEADER))), separator=st.sampled_from(",;\t"))
def test_columns_may_come_in_any_order(order, separator):
    rows = ([row[index] for index in order] for row in [HEADER, *CELLS])
    assert_is_the_walk(load("\n".join(map(separator.join, rows))))


@given(place=st.integers(0, len(CLEAN)), junk=st.binary(max_size=30), cut=st.booleans())
def test_a_damaged_table_gives_finite_windows_or_a_message(place, junk, cut):
    data = CLEAN.encode()
    try:
        windows = SkeletonWindows().samples(load(data[:place] + junk + data[place:] * (not cut)))
    except RecordingError as error:
        assert str(error)
    else:
        assert np.isfinite(windows.values).all()


@pytest.mark.parametrize("per_second", [1e3, 1e6, 1e7])
def test_the_clocks_unit_is_found(per_second):
    rows = [
        [str(round(t * per_second)), *row[1:]] for t, row in zip(WALK.times + 5, CELLS, strict=True)
    ]
    assert_is_the_walk(load("\n".join(map(",".join, [HEADER, *rows]))))


@pytest.mark.parametrize("remark", ["", "The end\n"])
def test_a_lost_frame_keeps_its_time_on_the_quick_path_and_the_careful_one(remark):
    rows = [HEADER, *CELLS[:5], ["NaN"] * len(HEADER), *CELLS[6:]]
    found = load("".join(",".join(row[1:]) + "\n" for row in rows) + remark)
    assert np.isnan(found.positions[5]).all()
    assert found.positions[6:] == pytest.approx(POSITIONS[6:])


@pytest.mark.parametrize("change", [*SAVED.values()][:8], ids=[*SAVED][:8])
def test_a_joint_a_row_reads_the_same_however_it_was_saved(change):
    text = "".join(
        f"{row[0]},{name},{','.join(row[1 + 3 * k : 4 + 3 * k])}\n"
        for row in CELLS
        for k, name in enumerate(V2_NAMES)
    )
    assert_is_the_walk(load(change(text), format={"rows": "joints", "time": 1, "first_column": 3}))


@given(
    left_out=st.sets(st.tuples(st.integers(1, 9), st.sampled_from([0, 1, 12, 24])), max_size=8),
    shuffled=st.booleans(),
)
def test_a_joint_a_row_keeps_its_frame_when_joints_are_left_out_or_shuffled(left_out, shuffled):
    rng, expected, lines = np.random.default_rng(0), POSITIONS.copy(), []
    for frame, row in enumerate(CELLS):
        for k in rng.permutation(25) if shuffled else range(25):
            if (frame, k) in left_out and not shuffled:
                expected[frame, k] = np.nan
            else:
                lines.append(",".join([V2_NAMES[k], *row[1 + 3 * k : 4 + 3 * k]]))
    found = load("\n".join(lines), format={"rows": "joints"})
    assert found.select(WALK.joints) == pytest.approx(expected, nan_ok=True)
    assert "cut short" not in str(found.notes)
    assert "cut short" in str(load("\n".join(lines[:-3]), format={"rows": "joints"}).notes)


@pytest.mark.parametrize("wild", ["inf", "1e9"])
def test_the_clock_passes_midnight_and_a_wild_reading_is_no_midnight(wild):
    clock = [f"{(t - 1) % 86400:.4f}" for t in WALK.times]
    clock[5] = wild
    rows = [[time, *row[1:]] for time, row in zip(clock, CELLS, strict=True)]
    found = load("\n".join(map(",".join, [HEADER, *rows])))
    assert found.times[6:] - found.times[0] == pytest.approx(WALK.times[6:], abs=2e-3)


def test_with_no_clock_the_rate_is_assumed_and_said():
    text = "\n".join(",".join(row[1:]) for row in [HEADER, *CELLS])
    assert "30 Hz is assumed" in str(load(text).notes)
    assert load(text, likely_fps=50).guessed_fps == 50
    assert load(text, fps=60).guessed_fps is None
    assert load(text, fps=60).times[60] == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace(CELLS[4][9], "oops", 1), "'oops' is not a number"),
        (CLEAN.replace(".", ","), "decimal"),
        (CLEAN.replace("SpineMid_x", "Head_x"), "two columns hold head x"),
        (CLEAN.split("\n", 1)[1], "--format"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        ("", "no rows"),
    ],
    ids=lambda value: value if len(value) < 40 else "",
)
def test_an_ambiguous_table_gets_a_message_naming_the_cause(text, cause):
    with pytest.raises(RecordingError, match=cause):
        load(text)


def test_a_missing_joint_is_named():
    with pytest.raises(RecordingError, match="left_knee"):
        SkeletonWindows().samples(load(CLEAN.replace("KneeLeft", "Other")))


def test_a_workbook_with_names_over_x_only_and_times_of_day():
    order = np.argsort(V2_NAMES)
    with xlsxwriter.Workbook("walk.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Time", *(c for k in order for c in (V2_NAMES[k], "", "")), "Speed"])
        for line, (time, pose) in enumerate(zip(WALK.times, POSITIONS, strict=True), 1):
            millis = round(58_000 + time * 1000)
            clock = f"17:{52 + millis // 60_000}:{millis // 1000 % 60:02}:{millis % 1000}"
            sheet.write_row(line, 0, [clock, *pose[order].ravel(), 1.2])
    assert_is_the_walk(read(Path("walk.xlsx")))


def test_a_headerless_table_of_two_people():
    poses = arranged("mediapipe")
    rows = [
        [time * 1e6, who, *pose.ravel()]
        for time, walker in zip(WALK.times, poses, strict=True)
        for who, pose in enumerate([poses[0] + 2, walker])
    ]
    format = {"layout": "mediapipe", "time": 1, "time_unit": "us", "person": 2, "first_column": 3}
    found = load("\n".join(",".join(map(str, row)) for row in rows), format=format)
    assert_is_the_walk(found, ["left_knee", "right_foot"])
    assert found.notes["other people left out, to follow one walker"] == 1


def test_the_aspect_of_coordinates_from_0_to_1_is_given_or_guessed():
    poses = arranged("mediapipe")[..., :2] / [16, 9]
    names = [f"{joint.upper()}_{axis}" for joint in LAYOUTS["mediapipe"] for axis in "xy"]
    text = pandas.DataFrame(poses.reshape(len(poses), -1), columns=names).to_csv(index=False)
    assert load(text).guessed_aspect == 16 / 9
    assert load(text, aspect="4:3").guessed_aspect is None
    assert_is_the_walk(load(text, format={"aspect": "16:9"}), ["left_ankle"], 1 / 9, 2)
    assert_is_the_walk(load(text, format={"aspect": 16 / 9}), ["left_ankle"], 1 / 9, 2)


def test_a_format_file_with_a_misspelt_key():
    with pytest.raises(GaitzooError, match="Did you mean 'layout'"):
        load(CLEAN, format={"layuot": "azure"})


def test_azure_json_follows_one_body():
    frames = [
        {
            "timestamp_usec": round(time * 1e6),
            "bodies": [
                {"body_id": 7, "joint_positions": (arranged("azure")[0] * 1000).tolist()},
                {"body_id": 2, "joint_positions": (pose * 1000).tolist()},
            ],
        }
        for time, pose in zip(WALK.times, arranged("azure"), strict=True)
    ]
    names = ["_".join(joint.split("_")[::-1]).upper() for joint in LAYOUTS["azure"]]
    content = {"joint_names": names, "frames": [{"timestamp_usec": -9, "bodies": []}, *frames]}
    assert_is_the_walk(load(json.dumps(content), "walk.json"), ["left_knee", "head"], 1000)


def keypoints(pose):
    return np.insert(pose[:, :2] * 100, 2, 0.9, axis=1).ravel().tolist()


def test_openpose_people_in_no_stable_order(tmp_path):
    poses = arranged("body-25")
    for index, pose in enumerate(poses):
        people = [{"pose_keypoints_2d": keypoints(each)} for each in (pose, poses[0] + [9, 0, 0])]
        frame = {"people": people[:: 1 if index % 3 else -1]}
        (tmp_path / f"clip7_{index:012}_keypoints.json").write_text(json.dumps(frame))
    assert_is_the_walk(read(tmp_path), ["right_knee", "left_foot"], 100, 2)


def test_alphapose():
    entries = [
        {"image_id": f"{i}.jpg", "keypoints": keypoints(p)}
        for i, p in enumerate(arranged("coco-17"))
    ]
    found = load(json.dumps(entries[::-1]), "poses.json")
    assert_is_the_walk(found, ["right_knee", "left_hip"], 100, 2)
    with pytest.raises(RecordingError, match="gist-2d"):
        SkeletonWindows().samples(found)


@pytest.mark.parametrize("name", ["a.json", "a.skeleton", "a.xlsx", "a.wav", "a.docx"])
def test_a_file_that_is_not_what_it_says(name):
    with pytest.raises(RecordingError):
        load('{"frames": [', name)


def test_trackers_names_for_joints():
    names = ["LHip", "RBigToe", "HANDTIP_LEFT", "SPINE_NAVEL", "MidHip", "right_foot_index", "Rank"]
    ours = ["left_hip", "right_foot", "left_handtip", "spine_mid", "spine_base", "right_foot", None]
    assert list(map(joint_named, names)) == ours


def test_untouched_gist_files_read_as_pandas_reads_them(real):
    paths = sorted(real.glob("samples/gist-original/*.csv"))
    assert len(paths) == 4
    for path in paths:
        table = pandas.read_csv(path, sep="\t", header=None).to_numpy()[:, 1:101]
        expected = table.reshape(-1, 25, 4)[..., 1:]
        assert np.allclose(read(path).positions, expected, equal_nan=True)
        assert np.allclose(
            load(path.read_text().replace("\t", ";")).positions, expected, equal_nan=True
        )


def test_real_exports_through_the_documented_format_files(real):
    v1 = read(
        real / "kinect-v1-healthy/Person001/1.txt",
        Reading(format=ROOT / "docs/formats/joint-a-row.yaml"),
    )
    assert sorted(v1.joints) == sorted(LAYOUTS["kinect-v1"])
    assert v1.select(["head"])[0, 0] == pytest.approx([-0.02845094, 0.7953885, 2.586351])
    unity = Reading(format=ROOT / "docs/formats/azure-unity.yaml")
    azure = read(real / "samples/azure-unity-walk.csv", unity)
    assert azure.times[1] - azure.times[0] == pytest.approx(0.05154)
    assert azure.select(["neck"])[0, 0] == pytest.approx([0.0196, 1.1601, 0.9083])
    with pytest.raises(NothingToScore, match="frozen tracker"):
        SkeletonWindows().samples(read(real / "samples/azure-unity-frozen.csv", unity))


def test_real_ntu_file_with_two_bodies(real):
    found = read(real / "samples/S001C003P008R002A058.skeleton")
    assert found.positions.shape == (70, 25, 3)
    assert found.notes["other people left out, to follow one walker"] == 1
