"""BlazePose's geometry by hand, and its pursuit of people with stand-ins for the networks."""

import weakref
from dataclasses import replace
from importlib.util import find_spec
from itertools import islice

import cv2
import numpy as np
import pytest
from helpers import python

from gaitzoo.core.errors import GaitzooError, NothingToScore, RecordingError
from gaitzoo.gait.legs import LEG_JOINTS
from gaitzoo.readers import read
from gaitzoo.recordings import Pictures
from gaitzoo.vision.poses import Pose, find_poses, follow, frames_for_poses, load_estimator
from gaitzoo.vision.poses.crops import Crop
from gaitzoo.vision.poses.model_files import blazepose_networks
from gaitzoo.vision.poses.networks import JOINTS, LIMBS, Body, anchors, merged, refined
from gaitzoo.vision.poses.pursuit import Pursuit
from gaitzoo.vision.poses.runtime import PRECISION_VARIABLE, Network, precision
from gaitzoo.vision.poses.search import Search

FPS = 30


def test_a_crop_shows_a_spot_where_its_own_coordinates_say():
    picture = np.zeros((100, 200), np.float32)
    picture[58:62, 148:152] = 1  # its middle is at (150, 60)
    crop = Crop(x=170, y=80, side=80)  # from (130, 40), and past the picture's corner
    square = crop.cut(picture, 160)
    moments = cv2.moments(square)
    middle = np.array([moments["m10"], moments["m01"]]) / moments["m00"] + 0.5
    assert middle == pytest.approx([40, 40], abs=0.05)
    assert crop.to_picture(middle / 160) == pytest.approx([150, 60], abs=0.05)
    assert crop.from_picture(np.array([150, 60])) == pytest.approx([0.25, 0.25])
    pasted, corner = crop.paste(square, 200, 100)
    assert corner == (130, 40)
    assert np.array_equal(pasted > 0.5, picture[40:, 130:] > 0.5)


def test_anchors_run_along_rows_from_the_finest_grid():
    expected = [[1 / 56, 1 / 56], [3 / 56, 1 / 56], [1 / 28, 1 / 28], [13 / 14, 13 / 14]]
    assert anchors().shape == (2254, 2)
    assert anchors()[[1, 2, 1568, -6]] == pytest.approx(np.array(expected))


def test_detections_of_one_person_are_averaged_and_another_is_kept():
    points = np.array([[[100, 100], [100, 20]], [[108, 100], [108, 20]], [[300, 90], [330, 50]]])
    first, second = merged(points.astype(float), np.array([0.9, 0.3, 0.3]))
    assert (first.x, first.y, first.side) == pytest.approx((102, 100, 200))
    assert (second.x, second.y, second.side) == pytest.approx((300, 90, 125))


def test_only_heat_that_is_near_moves_a_landmark():
    heat = np.full((64, 64, 3), -30.0)
    heat[20, [11, 12], 0] = 30
    heat[40, 40, 1] = heat[1, 63, 2] = 30  # too far, and across the map's edge
    points = np.array([[10, 19], [10, 19], [0.5, 1]]) / 64
    moved, peaks = refined(points, heat)
    assert moved * 64 == pytest.approx(np.array([[11.5, 20], [10, 19], [0.5, 1]]))
    assert peaks == pytest.approx([1, 0, 0], abs=1e-6)


@pytest.mark.parametrize("size", [(1920, 1080), (720, 1280), (240, 240)])
def test_an_empty_scene_is_searched_closely_in_every_corner(size):
    search = Search(*size)
    tiles = [search.tile(frame / FPS, is_following=False) for frame in range(4 * FPS)]
    small = [tile for tile in tiles if tile and tile.side < min(size) / 2]
    for point in np.mgrid[0:1:9j, 0:1:9j].reshape(2, -1).T * size:
        assert any(abs(tile.middle - point).max() <= tile.side / 2 + 1e-6 for tile in small)


def body(x, y=300, side=400, heat=0.65):
    points = np.tile([float(x), y], (len(JOINTS), 1))
    points[LIMBS, 1] += side * np.array([-0.35, -0.25, 0, 0.17, 0.35])[:, None]
    return Body(Pose(points, np.ones(len(JOINTS))), Crop(x, y, side), heat)


def pursued(scene, frames=90, detectable=lambda frame: True):
    """The x of everyone found in each frame, by networks that see the bodies of `scene(frame)`."""

    def detect(picture, tile, known):
        return [each.crop for each in scene(picture[0, 0]) if detectable(picture[0, 0])]

    def landmarks(picture, crop):
        framed = [
            each
            for each in scene(picture[0, 0])
            if abs(each.crop.middle - crop.middle).max() < 30
            and abs(each.crop.side / crop.side - 1) < 0.2
        ]
        return framed[0] if framed else None

    video = ((frame / FPS, np.full((9, 16), frame)) for frame in range(frames))
    found = Pursuit(detect, landmarks).run(video)
    return [sorted(pose.points[0, 0] for pose in people) for people in found]


def test_a_walker_who_is_detected_late_is_followed_back_to_where_they_came_in():
    found = pursued(lambda f: [body(10 * f)] if 15 <= f < 80 else [], detectable=lambda f: f > 35)
    assert found == [[10 * f] if 15 <= f < 80 else [] for f in range(90)]


def test_a_walker_is_picked_up_after_a_few_lost_frames_without_the_detector():
    found = pursued(lambda f: [] if 40 <= f < 43 else [body(20 * f)], detectable=lambda f: f < 5)
    assert found[43:] == [[20 * f] for f in range(43, 90)]


def test_a_second_person_is_found_but_not_a_ghost_in_the_legs_or_a_faint_shape():
    def scene(f):
        ghost, faint = body(5 * f + 1, y=370, side=200, heat=0.55), body(2000, heat=0.4)
        return [ghost, body(5 * f), faint, *([body(5 * f + 60)] if f >= 30 else [])]

    assert pursued(scene) == [[5 * f, 5 * f + 60] if f >= 30 else [5 * f] for f in range(90)]


def test_frames_are_not_kept():
    pictures = []

    def video():
        for frame in range(20 * FPS):
            picture = np.zeros((9, 16))
            pictures.append(weakref.ref(picture))
            yield frame / FPS, picture

    for _ in Pursuit(lambda *_: [], lambda *_: None).run(video()):
        assert sum(picture() is not None for picture in pictures) <= FPS + 3


def test_frames_for_poses_are_in_colour_and_timed_from_the_first():
    grey = np.full((4, 6), 7, np.uint8)
    frames = frames_for_poses(Pictures(lambda: iter([(2.0, grey), (2.5, grey), (3.0, grey.T)])))
    assert [(time, each.shape) for time, each in islice(frames, 2)] == [
        (0, (4, 6, 3)),
        (0.5, (4, 6, 3)),
    ]
    with pytest.raises(RecordingError, match="differ in size"):
        next(frames)


def test_openvino_never_loads_its_telemetry(tmp_path, monkeypatch):
    if not find_spec("openvino"):  # importing it here would load what must not be
        pytest.skip("the pose extra is not installed")
    home = tmp_path / "home"
    home.mkdir()
    for variable in "HOME", "LOCALAPPDATA":
        monkeypatch.setenv(variable, str(home))
    # The hook ends the process before a failing version could reach the network.
    program = """
import os, sys
def stop(event, arguments):
    if event.startswith("socket.") or event == "import" and "telemetry" in arguments[0]:
        os._exit(3)
sys.addaudithook(stop)
from gaitzoo.vision.poses.runtime import precision
print(precision(), "torch" in sys.modules)
"""
    done = python("-c", program)
    assert (done.returncode, done.stdout.split()[1:]) == (0, ["False"])
    assert not list(home.iterdir())


def test_a_file_that_is_no_network_and_a_wrong_precision_are_explained(pose_model, monkeypatch):
    with pytest.raises(GaitzooError, match="damaged, or is not BlazePose"):
        Network(b"\x1c\0\0\0nothing" * 9, 0, [(1,)]).prepare()
    monkeypatch.setenv(PRECISION_VARIABLE, "int8")
    with pytest.raises(GaitzooError, match="bf16 or f32"):
        precision()


def test_a_damaged_compiled_network_is_compiled_again(pose_model, monkeypatch, tmp_path):
    monkeypatch.setenv("GAITZOO_CACHE", str(tmp_path))
    picture = np.random.default_rng(0).integers(0, 255, (256, 256, 3), np.uint8)

    def landmarks():
        return Network(blazepose_networks(pose_model)[1], 0, [(195,)])(picture)[0]

    fresh = landmarks()
    (kept,) = (tmp_path / "compiled").iterdir()
    written = kept.stat().st_mtime_ns
    assert np.array_equal(landmarks(), fresh) and kept.stat().st_mtime_ns == written
    content = bytearray(kept.read_bytes())
    content[2**20 : 2**21] = bytes(2**20)
    kept.write_bytes(content)
    assert np.array_equal(landmarks(), fresh)


@pytest.mark.parametrize("wanted", ["bf16", "f32"])
def test_a_real_walkers_legs_are_where_openpose_has_them(real, pose_model, monkeypatch, wanted):
    monkeypatch.setenv(PRECISION_VARIABLE, wanted)
    video = read(real / "koa-pd-nm/videos/005_NM_01.mp4")
    start = replace(video, sharp_frames=lambda: islice(video.sharp_frames(), 70))
    walker = follow(find_poses(start, load_estimator(model=pose_model)))
    openpose = read(real / "koa-pd-nm/openpose/005_NM_01.csv")
    theirs = openpose.select(LEG_JOINTS)[(openpose.times > 0.99) & (openpose.times < 2.31)]
    ours = walker.select(LEG_JOINTS)[walker.times > 0.99] * 1080 / 720
    leg = np.median(np.linalg.norm(theirs[:, 0] - theirs[:, 4], axis=-1))
    assert np.mean(np.linalg.norm(ours - theirs, axis=-1) < 0.1 * leg) > 0.9


def test_a_real_empty_room_has_nobody(real, pose_model):
    room = read(real / "videos/casia-b/001-bkgrd-090.avi")
    with pytest.raises(NothingToScore, match="nobody was found"):
        follow(find_poses(room, load_estimator(model=pose_model)))
