import av
import numpy as np
import pytest
from helpers import masks

from gaitzoo.core.errors import NothingToScore, RecordingError
from gaitzoo.demo import camera
from gaitzoo.inputs import ColourFrames, Templates
from gaitzoo.readers import Reading, read
from gaitzoo.readers.media import video
from gaitzoo.vision.segmentation import find_walker

TRUTH = masks(shape=(240, 480), cycles=3)
CLOTHES = np.array([[40, 60, 120], [60, 50, 45]])


def film(frames=TRUTH):
    return list(camera.filmed(frames, CLOTHES, np.random.default_rng(0)))


def overlap(path, truth=TRUTH, **options):
    body = find_walker(read(path, Reading(**options)))
    scores = []
    for mask, time, (x, y) in zip(body.masks, body.times, body.corners, strict=True):
        found = np.zeros(truth.shape[1:], bool)
        found[y : y + mask.shape[0], x : x + mask.shape[1]] = mask
        true = truth[round(time * 30)] > 0
        scores.append((found & true).sum() / (found | true).sum())
    assert len(scores) > 0.9 * len(truth)
    return np.mean(scores)


def test_masks_of_a_video_with_shadows_and_noise_overlap_the_truth(tmp_path):
    camera.write_video(tmp_path / "walk.mp4", film(), 30)
    assert overlap(tmp_path / "walk.mp4") >= 0.9


def test_a_short_clip_is_decoded_once_and_a_long_one_seen_by_its_key_frames(tmp_path, monkeypatch):
    with av.open(str(path := tmp_path / "walk.mp4"), "w") as media:
        stream = media.add_stream(
            "mpeg4", 30, {"g": "5"}, width=480, height=240, bit_rate=2_000_000
        )
        for frame in film():
            media.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "rgb24")))
        media.mux(stream.encode())
    decoded, decode = [], video._decode
    monkeypatch.setattr(
        video, "_decode", lambda *a, **k: (decoded.append(f) or f for f in decode(*a, **k))
    )
    assert overlap(path) >= 0.9
    assert len(decoded) == len(TRUTH)
    decoded.clear()
    monkeypatch.setattr(video, "KEPT_BYTES", 10**6)
    monkeypatch.setattr(video, "LONG_SECONDS", 1)
    assert overlap(path) >= 0.9
    assert len(TRUTH) < len(decoded) < 1.3 * len(TRUTH)


def test_a_background_clip_reveals_a_walker_who_stays_in_one_place(tmp_path):
    frontal = masks(shape=(240, 320), view=0)
    camera.write_video(tmp_path / "walk.mp4", film(frontal), 30)
    camera.write_video(tmp_path / "empty.mp4", film(0 * frontal[:9]), 30)
    assert overlap(tmp_path / "walk.mp4", frontal, background=tmp_path / "empty.mp4") >= 0.9


def test_a_portrait_video_with_a_rotation_tag_is_upright(tmp_path):
    with av.open(str(tmp_path / "phone.mp4"), "w") as media:
        stream = media.add_stream("mpeg4", 30, width=240, height=480, bit_rate=2_000_000)
        stream.set_display_rotation(-90)
        for frame in film():
            media.mux(stream.encode(av.VideoFrame.from_ndarray(np.rot90(frame).copy(), "rgb24")))
        media.mux(stream.encode())
    assert overlap(tmp_path / "phone.mp4") >= 0.9


def test_a_variable_frame_rate_is_read_by_timestamp(tmp_path):
    kept = [index for index in range(len(TRUTH)) if index < 40 or index % 2]
    with av.open(str(tmp_path / "uneven.mkv"), "w") as media:
        stream = media.add_stream("mpeg4", 30, width=480, height=240, bit_rate=2_000_000)
        for index, picture in zip(kept, film(TRUTH[kept]), strict=True):
            frame = av.VideoFrame.from_ndarray(picture, "rgb24")
            frame.pts = index
            media.mux(stream.encode(frame))
        media.mux(stream.encode())
    times = [time for time, _ in read(tmp_path / "uneven.mkv").frames()]
    assert times == pytest.approx(np.array(kept) / 30, abs=1e-3)


def test_a_moving_camera_and_an_empty_scene_get_messages(tmp_path):
    panned = [np.roll(frame, -2 * index, axis=1) for index, frame in enumerate(film())]
    for frames, reason in ((panned, "moving camera"), (film(0 * TRUTH[:30]), "empty scene")):
        camera.write_video(tmp_path / "clip.mp4", frames, 30)
        with pytest.raises(NothingToScore, match=reason):
            Templates().samples(read(tmp_path / "clip.mp4", Reading(silhouettes="background")))


def test_colour_frames_show_the_walkers_clothes(tmp_path):
    camera.write_video(tmp_path / "walk.mp4", film(), 30)
    frames = ColourFrames(size=64, most=5).samples(read(tmp_path / "walk.mp4")).values
    assert frames.shape == (5, 64, 64, 3)
    assert np.median(frames[:, 20, 30:34], axis=(0, 1)) == pytest.approx(CLOTHES[0], abs=12)


def test_a_playlist_in_disguise_opens_nothing(tmp_path):
    camera.write_video(tmp_path / "other.mp4", film(TRUTH[:5]), 30)
    (tmp_path / "walk.mp4").write_text("ffconcat version 1.0\nfile other.mp4\n")
    with pytest.raises(RecordingError, match="cannot be decoded"):
        list(read(tmp_path / "walk.mp4").frames())


def test_a_video_in_an_unknown_codec_says_so(tmp_path):
    camera.write_video(path := tmp_path / "walk.avi", film(TRUTH[:5]), 30)
    path.write_bytes(path.read_bytes().replace(b"FMP4", b"ZZZZ"))
    with pytest.raises(RecordingError, match="video track is in a codec"):
        list(read(path).frames())


def test_a_title_in_a_windows_encoding_is_no_obstacle(tmp_path):
    camera.write_video(path := tmp_path / "walk.avi", film(TRUTH[:5]), 30)
    assert b"Lavf" in path.read_bytes()  # the writer's name, among the tags
    path.write_bytes(path.read_bytes().replace(b"Lavf", "Café".encode("cp1252")))
    assert len(list(read(path).frames())) == 5


def test_every_real_walk_gives_a_cycle(real):
    clips = sorted(real.glob("videos/*/*.avi"))
    assert len(clips) == 8
    for clip in clips:
        if "bkgrd" in clip.name:
            with pytest.raises(NothingToScore, match="empty scene"):
                Templates().stepping(read(clip))
        else:
            lengths = np.diff([cycle.span for cycle in Templates().stepping(read(clip)).cycles])
            assert 0.8 < lengths.min() <= lengths.max() < 1.3, clip.name


def test_the_detector_keeps_the_walker(real):
    clip = real / "videos/casia-b/001-nm-01-090.avi"
    plain = find_walker(read(clip))
    confined = find_walker(read(clip, Reading(detector="facebook/detr-resnet-50")))
    assert len(confined.masks) >= 0.8 * len(plain.masks)
    areas = [np.mean([np.count_nonzero(mask) for mask in body.masks]) for body in (plain, confined)]
    assert areas[1] == pytest.approx(areas[0], rel=0.05)
