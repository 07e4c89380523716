import io
import re
import zipfile
from pathlib import Path

import numpy as np
import pytest
import soundfile
from pose_tables import (
    COCO,
    JOINTS,
    WALK,
    arranged,
    assert_walk,
    load,
    openpose_folder,
    pixels,
    table,
    text_of,
    with_confidence,
)

from gaitzoo.core.errors import RecordingError
from gaitzoo.inputs import SkeletonWindows
from gaitzoo.readers import Reading, read
from gaitzoo.readers.arrays import from_array
from gaitzoo.recordings import Skeleton
from gaitzoo.recordings.joints import LAYOUTS, both

FRAMES = np.arange(len(WALK.times))
MEDIAPIPE = LAYOUTS["mediapipe"]
LEGS = both("shoulder", "hip", "knee", "ankle")
KNEE = COCO.index("left_knee")


def image_landmarks():
    """MediaPipe's: shares of a 16:9 picture, and a depth about the hips."""
    depth = arranged(MEDIAPIPE)[..., 2:] * 0.8
    return np.concatenate([pixels(MEDIAPIPE) / [1920, 1080], depth], axis=2)


@pytest.mark.parametrize("name", ["c", "confidence", "score", "likelihood", "visibility"])
def test_a_joint_of_low_confidence_is_missing(name):
    values, expected = with_confidence(pixels()), pixels()
    values[20:40, KNEE], expected[20:40, KNEE] = [5, 5, 0.04], np.nan
    assert_walk(load(table(values, COCO, ["x", "y", name])), expected, COCO)


def test_a_hidden_far_leg_that_is_well_placed_is_kept():
    values, expected = with_confidence(pixels()), pixels()
    values[:, KNEE, 2] = 0.03
    values[50, KNEE, :2], expected[50, KNEE] = 5, np.nan
    found = load(table(values, COCO, ["x", "y", "visibility"]))
    assert_walk(found, expected, COCO)


@pytest.mark.parametrize("states", [("Tracked", "Inferred", "NotTracked"), (2, 1, 0)])
def test_kinects_untracked_joints_are_missing_and_its_inferred_ones_kept(states):
    values, expected = with_confidence(WALK.positions).astype(object), WALK.positions.copy()
    values[..., 3], values[3, 5, 3], values[4, 5, 3] = states
    expected[4, 5] = np.nan
    assert_walk(load(table(values, parts=[*"xyz", "TrackingState"])), expected)


@pytest.mark.parametrize("sentinel", [-1, -999])
def test_a_sentinel_is_missing(sentinel):
    values, expected = pixels(), pixels()
    values[:10], expected[:10] = sentinel, np.nan
    assert_walk(load(table(values, COCO, "xy")), expected, COCO)


@pytest.mark.parametrize("z", ["", 0, 1.5])
def test_poses_with_an_empty_or_constant_z_are_2d(z):
    values = with_confidence(pixels()).astype(object)
    values[..., 2] = z
    assert_walk(load(table(values, COCO)), pixels(), COCO)


def test_mediapipes_image_landmarks_are_2d_and_its_world_landmarks_3d():
    found = load(table(image_landmarks(), MEDIAPIPE), format="aspect: 16:9")
    assert_walk(found, pixels(MEDIAPIPE) / 1080, MEDIAPIPE)
    assert load(table(image_landmarks(), MEDIAPIPE)).guessed_aspect == 16 / 9
    world = arranged(MEDIAPIPE, (WALK.positions - WALK.positions[:, :1]) * [1, -1, 1])
    assert_walk(load(table(world, MEDIAPIPE), aspect="16:9"), world, MEDIAPIPE)


def test_metres_that_stay_under_one_are_not_a_picture():
    treadmill = (WALK.positions - WALK.positions[:, :1] * [1, 0, 0] + [0.5, 0, 0.5])[..., [0, 2, 1]]
    assert_walk(load(table(treadmill)), treadmill)


@pytest.mark.parametrize("layout", ["body-25", "body-25b", "openpose-18"])
def test_openposes_layout_is_told_by_the_bodys_shape(tmp_path, layout):
    poses = pixels(LAYOUTS[layout])
    openpose_folder(tmp_path / "out" / "json", poses[:, None])
    assert_walk(read(tmp_path / "out"), poses, LAYOUTS[layout])


def test_a_joint_order_that_fits_no_body(tmp_path):
    poses = pixels(sorted(LAYOUTS["body-25"]))
    folder = openpose_folder(tmp_path / "out", poses[:30, None])
    with pytest.raises(RecordingError, match="does not fit a body"):
        read(folder)


def test_two_videos_in_one_folder_are_both_named(tmp_path):
    for video in ("trial1", "trial2"):
        openpose_folder(tmp_path / "out", pixels(LAYOUTS["body-25"])[:20, None], video)
    with pytest.raises(RecordingError, match=r"2 videos \(trial1, trial2\)"):
        read(tmp_path / "out")


def test_alphapose_halpe_with_a_format_files_rate():
    poses = pixels(LAYOUTS["halpe-26"])
    entries = [
        {"image_id": f"v_{k}.png", "keypoints": pose.ravel().tolist(), "idx": [0.0]}
        for k, pose in enumerate(with_confidence(poses))
    ]
    assert_walk(load(entries, format={"fps": 60}), poses, LAYOUTS["halpe-26"], FRAMES / 60)


@pytest.mark.parametrize("layout", ["coco-17", "h36m-17"])
def test_mmpose(layout):
    joints = LAYOUTS[layout]
    poses = pixels() if layout == "coco-17" else arranged(joints)
    frames = [
        {"frame_id": k, "instances": [{"keypoints": p.tolist(), "keypoint_scores": [0.8] * 17}]}
        for k, p in enumerate(poses)
    ]
    assert_walk(load({"meta_info": {}, "instance_info": frames}), poses, joints)
    assert load(frames).guessed_fps == 30


def test_json_in_an_unknown_form():
    with pytest.raises(RecordingError, match="not in a known form.*poses.*layout="):
        load([{"poses": [1, 2]}])


def test_deeplabcut():
    head = [
        ["scorer", *["net"] * 51],
        ["bodyparts", *np.repeat(COCO, 3)],
        ["coords", *["x", "y", "likelihood"] * 17],
    ]
    rows = ([k, *pose.ravel()] for k, pose in enumerate(with_confidence(pixels())))
    assert_walk(load(text_of([*head, *rows])), pixels(), COCO)


def test_two_header_rows_with_separators_of_their_own():
    names = "\t\t\t\t".join(JOINTS)
    parts = "Position.X;Position.Y;Position.Z;Orientation.X," * 25
    rows = with_confidence(WALK.positions, 0).reshape(len(FRAMES), -1)
    assert_walk(load(f"{names}\n{parts}\n{text_of(rows, ';')}"), WALK.positions)


def test_qualisys():
    head = [["NO_OF_FRAMES", 9], ["FREQUENCY", 100], ["ANALOG_FREQUENCY", 1000]]
    head.append(["MARKER_NAMES", "Wand", *LEGS])
    rows = arranged(["head", *LEGS]).reshape(len(FRAMES), -1)
    found = load(text_of([*head, *rows], "\t"), "walk.tsv")
    assert_walk(found, arranged(LEGS), LEGS, FRAMES / 100)


def test_plug_in_gait_from_vicon_nexus():
    names = "LSJC RSJC LHJC RHJC LKJC RKJC LAJC RAJC LFEP".split()
    head = [
        ["Trajectories"],
        [100],
        ["", "", *(cell for name in names for cell in (f"Ann:{name}", "", ""))],
        ["Frame", "Sub Frame", *"XYZ" * 9],
        ["", "", *["mm"] * 27],
    ]
    rows = ([k + 1, 0, *pose.ravel()] for k, pose in enumerate(arranged([*LEGS, "left_hip"])))
    found = load(text_of([*head, *rows]))
    assert_walk(found, arranged(LEGS), LEGS, FRAMES / 100)
    assert found.person is None


def test_a_joint_a_row_needs_no_format():
    rows = [[j, *pose[k]] for pose in WALK.positions for k, j in enumerate(JOINTS)]
    assert_walk(load(text_of(rows, ";"), "walk.txt"), WALK.positions)


def test_numbered_joints_a_row_sorted_by_joint():
    values = with_confidence(image_landmarks())
    rows = [[frame, k, *values[frame, k]] for k in range(33) for frame in FRAMES]
    found = load(text_of([["frame", "landmark", "x", "y", "z", "visibility"], *rows]))
    assert_walk(found, pixels(MEDIAPIPE) / 1080, MEDIAPIPE)


@pytest.mark.parametrize("tracker", ["mediapipe", "pandas", "no header"])
def test_the_format_printed_for_numbered_columns_reads_them(tracker):
    joints, values, expected = COCO, with_confidence(pixels()), pixels()
    header = [["", *range(51)]] if tracker == "pandas" else []
    if tracker == "mediapipe":
        joints, values = MEDIAPIPE, with_confidence(image_landmarks())
        header = [["frame", *(f"{part}{k}" for k in range(33) for part in "xyzv")]]
        expected = pixels(MEDIAPIPE) / 1080
    values[7, 13, -1], expected[7, 13] = 0, np.nan
    text = text_of([*header, *([k, *pose.ravel()] for k, pose in enumerate(values))])
    with pytest.raises(RecordingError, match="--format") as error:
        load(text)
    assert_walk(load(text, format=str(error.value).split("\n", 1)[1]), expected, joints)


def test_a_head_and_feet_are_derived_only_where_there_are_none():
    joints = [*LEGS, *both("ear", "toe")]
    positions = arranged(joints)
    positions[:, joints.index("left_ear")] = np.nan
    walk = Skeleton(positions, joints, WALK.times)
    wanted = ["head", "left_foot"]
    np.testing.assert_allclose(walk.select(wanted), WALK.select(wanted))
    assert "no head joint" in str(walk.notes)
    assert not WALK.notes


def test_the_3d_input_takes_a_table_with_toes_and_no_head():
    names = [*LEGS, *both("toe", "heel")]
    found = load(table(arranged(names), names))
    windows = SkeletonWindows().samples(found).values
    assert abs(windows - SkeletonWindows().samples(load(table(WALK.positions))).values).max() < 0.1
    assert "in line with the trunk" in str(found.notes)


def saved(save=np.save, *arrays, **named):
    save(file := io.BytesIO(), *arrays, **named)
    return file.getvalue()


def test_npy_files_are_read_by_the_bodys_shape():
    assert_walk(load(saved(np.save, WALK.positions), "a.npy"), WALK.positions)
    assert_walk(load(saved(np.save, with_confidence(pixels())[None]), "a.npy"), pixels(), COCO)
    with pytest.raises(RecordingError, match="not fit a body as body-25, but does as kinect-v2"):
        load(saved(np.save, WALK.positions), "a.npy", layout="body-25")


def test_an_npz_may_name_its_joints_and_give_their_times():
    data = saved(np.savez, poses=arranged(LEGS), names=LEGS, time_ms=FRAMES * 20)
    assert_walk(load(data, "a.npz"), arranged(LEGS), LEGS, FRAMES / 50)


def test_a_format_file_applies_to_an_array():
    Path("format.yaml").write_text("layout: coco-17\nfps: 50\naspect: 4:3")
    found = from_array(pixels() / [1920, 1440], Reading(format="format.yaml"))
    assert_walk(found, pixels() / 1440, COCO, FRAMES / 50)


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("ran"),)


def test_an_array_file_is_never_unpickled_nor_believed_about_its_size():
    with pytest.raises(RecordingError, match="pickled"):
        load(saved(np.save, np.array([Trap()], object)), "a.npy")
    assert not Path("ran").exists()
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**11, 25, 3)}
    with pytest.raises(RecordingError, match="cut short"):
        load(saved(np.lib.format.write_array_header_1_0, header), "a.npy")


def ods(rows):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table")
    )
    with zipfile.ZipFile(file := io.BytesIO(), "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="walk">{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return file.getvalue()


def test_an_opendocument_workbook():
    def cell(text):
        if re.search("_[xyz]", text):
            return f'<table:table-cell office:value-type="string" office:string-value="{text}"/>'
        return f'<table:table-cell office:value-type="float" office:value="{text}"/>'

    lines = ("".join(map(cell, line.split(","))) for line in table(WALK.positions).splitlines())
    rows = "".join(f"<table:table-row>{line}</table:table-row>" for line in lines)
    assert_walk(load(ods(rows), "walk.ods"), WALK.positions)
    huge = (
        f'<table:table-row table:number-rows-repeated="1000000">{cell("1") * 99}</table:table-row>'
    )
    with pytest.raises(RecordingError, match="spans over"):
        load(ods(huge), "walk.ods")


def test_sound_may_have_its_channels_first():
    channels = np.random.default_rng(0).uniform(-1, 1, (2, 8000))
    found = from_array(channels, Reading(rate=8000))
    np.testing.assert_allclose(found.samples, channels.mean(0), atol=1e-6)


def test_an_unknown_suffix_is_offered_to_pyav():
    soundfile.write("steps.au", np.zeros(8000), 8000)
    assert len(read(Path("steps.au")).samples) == 8000
    with pytest.raises(RecordingError, match=r"These are read: .*\.csv"):
        load("some notes", "notes.docx")
