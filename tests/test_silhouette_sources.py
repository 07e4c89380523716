"""A pose estimator's masks as silhouettes, and the choice between them and subtraction."""

import numpy as np
import pytest
from helpers import domains_of, masks, save_frames
from test_walkers import CLOTHES, WALL, on_the_spot, overlaps

import gaitzoo
from gaitzoo.core.errors import GaitzooError, NothingToScore, RecordingError
from gaitzoo.core.registry import POSES
from gaitzoo.inputs import ColourFrames, Templates
from gaitzoo.inputs.domain import silhouette_source
from gaitzoo.recordings.joints import both
from gaitzoo.vision import silhouettes
from gaitzoo.vision.silhouettes import find_silhouettes

PASSING = masks(cycles=3)
IN_PLACE = on_the_spot(PASSING)
OTHER_CLOTHES = np.array([20, 120, 20])


class ByClothes(gaitzoo.PoseEstimator):
    """Takes each colour of clothes for a person, with legs at the edges of their shape."""

    joints = both("shoulder", "hip", "knee", "ankle")
    gives_masks = True
    identity = "clothes:1"

    def estimate(self, frames, masks=False):
        for _, picture in frames:
            found = [(picture == colour).all(-1) for colour in (CLOTHES, OTHER_CLOTHES)]
            yield [self.pose(mask) for mask in found if mask.any()]

    def pose(self, mask):
        rows = np.flatnonzero(mask.any(1))
        levels = np.quantile(rows, [0.2, 0.5, 0.75, 0.93]).astype(int)
        places = {
            f"{side}_{part}": (np.flatnonzero(mask[y - 2 : y + 2].any(0))[end], y)
            for part, y in zip(("shoulder", "hip", "knee", "ankle"), levels, strict=True)
            for side, end in (("left", 0), ("right", -1))
        }
        points = np.array([places[joint] for joint in self.joints], float)
        return gaitzoo.Pose(points, np.ones(len(points)), mask[rows[0] :], (0, rows[0]))


@pytest.fixture(autouse=True)
def estimator(monkeypatch):
    monkeypatch.setattr(POSES, "registered", {"clothes": ByClothes})
    silhouettes._download_failure.cache_clear()


def frames_of(body):
    return np.where(body[..., None] > 127, CLOTHES, WALL).astype(np.uint8)


def filmed(body, **options):
    return gaitzoo.read(frames_of(body), pictures="colour", **options)


def test_auto_needs_no_estimator_where_subtraction_will_do():
    walker = find_silhouettes(filmed(PASSING, pose_estimator="absent", pose_model="absent"))
    assert walker.estimator is None and overlaps(walker, PASSING).mean() > 0.75


@pytest.mark.parametrize("body, source", [(IN_PLACE, "auto"), (PASSING, "pose")])
def test_the_masks_are_the_estimators_own_and_in_their_place(body, source):
    clip = filmed(body, silhouettes=source, pose_estimator="clothes")
    walker = find_silhouettes(clip)
    assert len(walker.times) > 0.9 * len(body) and overlaps(walker, body > 127).min() > 0.98
    assert any("pose estimator clothes" in note for note in clip.notes)
    for input in (Templates(size=32), ColourFrames(size=32)):
        assert input.samples(clip).domain["silhouettes"] == "masks of clothes"


def test_auto_takes_pose_masks_that_show_cycles_where_subtraction_shows_none():
    frames = frames_of(PASSING)
    for frame, body in zip(frames, PASSING, strict=True):  # a coloured shadow hides the legs
        rows, columns = np.nonzero(body)
        middle = round(columns[rows < 55].mean())
        shadow = np.s_[rows.min() : rows.max(), max(middle - 14, 0) : middle + 14]
        frame[shadow][body[shadow] <= 127] = (150, 0, 0)

    def walk(**options):
        return Templates().stepping(gaitzoo.read(frames, pictures="colour", **options))

    clear = Templates().stepping(gaitzoo.read(PASSING))
    found = walk(pose_estimator="clothes")
    assert found.origin == {"silhouettes": "masks of clothes"}
    assert found.cycles[0].span == pytest.approx(clear.cycles[0].span, abs=0.1)
    for options in ({"silhouettes": "background"}, {"pose_model": "absent.task"}):
        assert walk(**options).origin == {"silhouettes": "filmed"}


def test_person_chooses_whose_masks_are_kept():
    other = PASSING[::-1]
    frames = frames_of(PASSING)
    frames[other > 127] = OTHER_CLOTHES
    options = {"pictures": "colour", "silhouettes": "pose", "pose_estimator": "clothes"}
    clip = gaitzoo.read(frames[:35], person="2", **options)
    assert overlaps(find_silhouettes(clip), other > 127).min() > 0.98 and clip.person == "2"
    with pytest.raises(RecordingError, match="7"):
        find_silhouettes(gaitzoo.read(frames[:35], person="7", **options))


def test_two_walkers_are_declined_and_their_crossing_is_left_out(monkeypatch):
    other = PASSING[::-1] > 127

    def estimate(self, frames, masks=False):
        for _, *bodies in zip(frames, PASSING > 127, other, strict=True):
            yield [self.pose(body) for body in bodies]

    monkeypatch.setattr(ByClothes, "estimate", estimate)
    options = {"silhouettes": "pose", "pose_estimator": "clothes"}
    with pytest.raises(NothingToScore, match="two people walk"):
        find_silhouettes(filmed(PASSING, **options))
    walker = find_silhouettes(filmed(PASSING, person="1", **options))
    crossing = len(PASSING) // 2 / 30
    assert walker.times[0] < crossing < walker.times[-1] and crossing not in walker.times


def test_without_the_extra_or_the_model_the_first_reason_stands(monkeypatch, tmp_path):
    def absent():
        raise GaitzooError("pip install openvino")

    monkeypatch.delenv("GAITZOO_POSE_MODEL", raising=False)
    monkeypatch.setenv("GAITZOO_CACHE", str(tmp_path))
    for importer, advice in ((absent, "pip install openvino"), (lambda: None, "pip download")):
        monkeypatch.setattr(silhouettes, "import_openvino", importer)
        with pytest.raises(NothingToScore, match=f"^the walker stays in one place.*{advice}"):
            find_silhouettes(filmed(IN_PLACE))


def test_if_the_estimator_finds_nobody_the_scene_is_not_called_empty(monkeypatch):
    monkeypatch.setattr(ByClothes, "estimate", lambda _, frames, masks: ([] for _ in frames))
    with pytest.raises(NothingToScore, match="^the walker stays in one place.*found nobody"):
        find_silhouettes(filmed(IN_PLACE, pose_estimator="clothes"))


def test_an_estimator_without_masks_is_refused(monkeypatch):
    monkeypatch.setattr(ByClothes, "gives_masks", False)
    with pytest.raises(GaitzooError, match="gives no masks"):
        find_silhouettes(filmed(PASSING, silhouettes="pose", pose_estimator="clothes"))


def test_a_model_is_given_the_source_that_it_knows_and_declines_the_other():
    subtracted, by_pose = "filmed", "masks of clothes"
    assert silhouette_source([subtracted]) == silhouette_source([]) == "background"
    assert silhouette_source([by_pose]) == "pose"
    assert silhouette_source([subtracted, by_pose]) == "auto"
    for known, given, advice in (
        (subtracted, by_pose, "--silhouettes background"),
        (by_pose, subtracted, "--silhouettes pose"),
    ):
        domains = domains_of([{"silhouettes": known}])
        assert advice in domains.reason({"silhouettes": given})


def test_a_released_model_never_answers_from_pose_masks(tmp_path):
    model = gaitzoo.load("icbam-facn.gist")
    folder = save_frames(tmp_path / "walk", frames_of(IN_PLACE)[..., ::-1])
    options = {"pictures": "colour", "pose_estimator": "clothes"}
    assert "stays in one place" in model.predict(folder, **options).reason
    said = model.predict(folder, silhouettes="pose", **options)
    assert said.label is None and "the pose estimator clothes" in said.reason


def test_blazepose_outlines_a_drawn_walker_in_place(pose_model, tmp_path):
    truth = masks(shape=(270, 480), cycles=1.2)
    middles = [np.flatnonzero(mask[:125].any(0)).mean() for mask in truth]
    truth = np.stack([np.roll(m, round(240 - x), 1) for m, x in zip(truth, middles, strict=True)])
    walker = find_silhouettes(filmed(truth))
    assert walker.estimator == "blazepose" and overlaps(walker, truth > 127).mean() > 0.7
    folder = save_frames(tmp_path / "walk", frames_of(truth[:8])[..., ::-1])
    gaitzoo.testing.check_pose_estimator("blazepose", folder, pose_model)
