from pathlib import Path

import numpy as np
import pytest
from helpers import masks, person, save_frames
from PIL import Image

from gaitzoo.core.errors import NothingToScore, RecordingError
from gaitzoo.demo import camera
from gaitzoo.demo.cohorts import IST_GAITS
from gaitzoo.demo.walker import walk
from gaitzoo.inputs import Templates
from gaitzoo.readers import Reading, read
from gaitzoo.readers.arrays import from_array
from gaitzoo.readers.media.picture_kinds import grey
from gaitzoo.vision import templates

FRAMES = 255 * np.array([[[1, 1, 0, 0]], [[1, 0, 0, 0]], [[1, 1, 1, 0]], [[1, 0, 0, 0]]], np.uint8)
WALK = masks()
INPUT = Templates(size=64)
PARTS = (1 + np.arange(WALK.shape[1], dtype=np.uint8) // 12)[:, None]  # a label for each band
PHOTOGRAPH = np.random.default_rng(0).integers(40, 200, (*WALK.shape[1:], 3), np.uint8)
PHOTOGRAPH[::12] = 250


def template(source):
    recording = read(source) if isinstance(source, Path) else from_array(source, Reading())
    return INPUT.samples(recording).values.astype(int), recording.notes


def test_templates_match_values_worked_by_hand():
    assert templates.gei(FRAMES)[0] == pytest.approx([1, 0.5, 0.25, 0])
    assert templates.geni(templates.gei(FRAMES))[0] == pytest.approx([0, 1, 0.811278, 0], abs=1e-5)
    assert templates.aei(FRAMES)[0] == pytest.approx([0, 1, 2 / 3, 0])


def test_fusion_weights_are_where_the_papers_descent_stops():
    frames = templates.align(list(WALK[:30]), 64)
    images = np.concatenate([templates.energy_image(frames, k) for k in ("gei", "geni", "aei")], -1)
    flat = images.reshape(-1, 3).astype(float)
    gram, weights = flat.T @ flat, np.full(3, 1 / 3)
    for _ in range(5000):
        weights += 0.01 / gram.max() * gram @ (1 - weights)
        weights /= weights.sum()
    assert templates.energy_image(frames, "fei")[..., 0] == pytest.approx(
        images @ weights, abs=1e-4
    )


@pytest.mark.parametrize("gait", IST_GAITS)
@pytest.mark.parametrize("fps", [25, 60])
def test_cycles_are_within_two_frames_of_the_truth(gait, fps):
    for seed in range(3):
        take = walk(person(seed), gait, cycles=3, fps=fps, seed=seed)
        frames = camera.silhouettes(person(seed), take, (200, 640))
        cycles = Templates().stepping(from_array(frames, Reading(fps=fps))).cycles
        assert len(cycles) >= 2
        assert np.abs(np.diff([cycle.span for cycle in cycles]) - take.cycle).max() * fps <= 2


def test_real_side_view_cycles_are_plausible(real):
    folders = sorted(real.glob("casia-a/*/00_*"))
    walks = [INPUT.stepping(read(folder, Reading(fps=25))) for folder in folders]
    lengths = [np.diff([cycle.span for cycle in walk.cycles] or [[0, 0]]) for walk in walks]
    assert len(folders) == 56
    assert np.mean([each.min() > 0.8 and each.max() < 1.4 for each in lengths]) >= 0.95


def test_a_frontal_walk_gets_one_template():
    values, notes = template(masks(view=0))
    assert len(values) == 1
    assert any("one template" in note for note in notes)


@pytest.mark.parametrize(
    ("change", "name"),
    [
        (lambda m: m // 255, "{:03}.png"),
        (lambda m: np.stack([m] * 3, -1), "{:03}.png"),
        (lambda m: np.stack([0 * m, 0 * m, m // 2], -1), "{:03}.png"),
        (lambda m: m.astype(np.uint16) * 257, "{:03}.png"),
        (lambda m: 255 - m, "{:03}.png"),
        (lambda m: m, "{:03}.jpg"),
        (lambda m: m, "{}.PNG"),
        (lambda m: m, "frame {} é.bmp"),
        (lambda m: m // 255 * 15, "{:03}.png"),
        (lambda m: m // 255 * 2, "{:03}.png"),
        (lambda m: m // 255 * PARTS, "{:03}.png"),
        (lambda m: m // 255 * PARTS * 25, "{:03}.png"),
        (lambda m: np.concatenate([PHOTOGRAPH * (m[..., None] > 0), m[..., None]], -1), "{}.png"),
        (lambda m: np.concatenate([PHOTOGRAPH + 0 * m[..., None], m[..., None]], -1), "{}.tif"),
        (lambda m: np.stack([0 * m, 0 * m, 0 * m, m], -1), "{}.png"),
        (lambda m: np.stack([m, m, m, 0 * m + 255], -1), "{}.png"),
    ],
    ids=[
        *("0/1", "RGB", "red", "16-bit", "inverted", "JPEG", "unpadded", "non-ASCII"),
        *("label 15", "label 2", "parts", "parts spread out"),
        *("cut-out", "cut-out that keeps its scene", "black cut-out", "opaque RGBA"),
    ],
)
def test_however_masks_are_saved_the_template_is_the_same(tmp_path, change, name):
    assert np.array_equal(
        template(save_frames(tmp_path / "w", change(WALK), name))[0], template(WALK)[0]
    )


@pytest.mark.parametrize(
    ("name", "mode"), [("walk.tif", "L"), ("walk.tiff", "1"), ("walk.png", "L"), ("walk.webp", "L")]
)
def test_one_file_of_many_pages_is_a_walk(name, mode):
    first, *rest = (Image.fromarray(mask).convert(mode) for mask in WALK)
    first.save(name, save_all=True, append_images=rest, duration=40, lossless=True)
    times, frames = zip(*read(Path(name)).frames(), strict=True)
    assert np.array_equal([grey(frame) for frame in frames], WALK)
    assert times[1] == pytest.approx(1 / 30 if "tif" in name else 0.04)
    assert np.array_equal(template(Path(name))[0], template(WALK)[0])


def test_a_folder_of_many_paged_files_is_not_one_walk(tmp_path):
    first, *rest = (Image.fromarray(mask) for mask in WALK[:5])
    for name in ("a.tif", "b.tif"):
        first.save(tmp_path / name, save_all=True, append_images=rest)
    with pytest.raises(RecordingError, match="give them one by one"):
        template(tmp_path)


def test_photographs_on_black_are_no_energy_images():
    between_bars = np.pad(PHOTOGRAPH[:, :60, 0], ((0, 0), (100, 100)))
    for frames in (np.stack([between_bars] * 3), PHOTOGRAPH * (WALK[:3, ..., None] > 0)):
        assert not from_array(frames, Reading()).are_masks


@pytest.mark.parametrize("dtype", [bool, float])
def test_mask_arrays_of_any_type(dtype):
    assert np.array_equal(template((WALK > 0).astype(dtype))[0], template(WALK)[0])


def test_stray_files_and_a_dot_folder_have_no_effect(tmp_path):
    folder = save_frames(tmp_path / ".hidden" / "my walk ü", WALK)
    for name in (".DS_Store", "Thumbs.db", "._001.png"):
        (folder / name).write_bytes(b"junk")
    (folder / "__MACOSX").mkdir()
    values, notes = template(folder)
    assert np.array_equal(values, template(WALK)[0])
    assert not notes


def test_blank_cut_and_speckled_frames_are_left_out_and_counted():
    specked = WALK.copy()
    specked[:7, 2:4, 2:4] = 255
    left = np.flatnonzero(WALK[0].any(0))[0]
    half_out = np.pad(WALK[:1, :, left + 12 :], ((0, 0), (0, 0), (0, left + 12)))
    values, notes = template(np.concatenate([0 * WALK[:3], half_out, half_out, specked]))
    assert np.abs(values - template(WALK)[0]).max() <= 1
    assert notes == {
        "frames without the walker": 3,
        "frames with the walker partly out of the picture": 2,
        "frames with specks": 7,
    }


def test_one_walker_is_followed_past_a_second_person():
    other = np.pad(masks("parkinsonian", 3, (90, 200))[:1], ((0, 0), (0, 30), (0, 0)))
    values, notes = template(np.concatenate([other.repeat(len(WALK), 0), WALK], axis=2))
    assert np.array_equal(values, template(WALK)[0])
    assert notes["other people or moving things left out"] == 1


def test_an_unreadable_frame_is_named(tmp_path):
    (save_frames(tmp_path, WALK) / "010.png").write_bytes(b"\x89PNG broken")
    assert template(tmp_path)[1]["unreadable frame 010"] == 1


def test_ready_energy_images_are_recognised(tmp_path):
    made = Templates(template="gei").samples(from_array(WALK, Reading())).values
    folder = save_frames(tmp_path, [made[0], made[0]])
    assert np.array_equal(Templates().samples(read(folder)).values, made[[0, 0]])


def test_what_is_no_walk_gets_a_reason():
    assert "standing still" in INPUT.samples(from_array(WALK[[5] * 60], Reading())).quality_flag
    assert "too short" in INPUT.samples(from_array(WALK[:12], Reading())).quality_flag
    with pytest.raises(NothingToScore, match="empty scene"):
        template(0 * WALK)


def test_an_empty_folder_shows_what_is_expected(tmp_path):
    with pytest.raises(RecordingError, match=r"expected frames such as 001\.png.*found nothing"):
        read(tmp_path)


def test_a_huge_picture_is_refused(tmp_path):
    save_frames(tmp_path, [np.zeros((7000, 7000), np.uint8)])
    with pytest.raises(RecordingError, match="over the limit"):
        template(tmp_path)
