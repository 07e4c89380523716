"""A walk's two filmed views, paired by their paths."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import masks, save_frames

import gaitzoo
from gaitzoo.core.errors import RecordingError
from gaitzoo.data.prepared import prepare
from gaitzoo.data.sources import open_source
from gaitzoo.demo import camera
from gaitzoo.inputs import Templates
from gaitzoo.readers import Reading

SIZE = 32
INPUT = {"size": SIZE, "template": "gei", "views": ["side", "front"]}
ANGLES = {"side_view": 90, "front_view": 0}


def fronts(samples):
    return samples[:, :, SIZE:]


def test_gait_it_gives_each_walk_its_own_front_view_and_notices_a_changed_one():
    def save(view, walk, level):
        folder = Path("GAIT-IT/Normal/s1/GEIs", view, f"s1normal-{walk}_back")
        save_frames(folder, [np.full((SIZE, SIZE), level, np.uint8)], "GEI{}.png")
        save_frames(folder, [np.full((SIZE, SIZE), 255, np.uint8)], "full.png")

    def prepared():
        rows = open_source("gait-ist", Path("GAIT-IT"), {"source": "geis"}).rows
        return prepare(rows, Templates(**INPUT), Reading())

    def levels():
        return prepared().samples.values[:, 0, [0, -1], 0].tolist()

    for walk in (1, 2, 3):
        save("side_view", walk, 10 * walk)
    save("front_view", 1, 110)
    save("front_view", 3, 130)
    assert levels() == [[10, 110], [30, 130]]
    (reason,) = prepared().skipped.values()
    assert str(Path("front_view/s1normal-2_back")) + " does not exist" in reason
    save("front_view", 3, 200)
    assert levels() == [[10, 110], [30, 200]]


@pytest.fixture(scope="module")
def model(tmp_path_factory, own_cache):
    root = tmp_path_factory.mktemp("gait-it")
    for subject in range(3):
        for label, gait in (("Normal", "normal"), ("Parkinson", "parkinsonian")):
            for view, angle in ANGLES.items():
                folder = root / label / f"s{subject}/silhouettes/{view}/s{subject}{gait}-1_back"
                save_frames(folder, masks(gait, subject, view=angle))
    changes = {"input": INPUT, "trainer.max_epochs": 1, "model.augmented_copies": 1}
    changes["model.backbone"] = "mobilenetv2_100=random"
    run = gaitzoo.train("icbam", root, out=tmp_path_factory.mktemp("run"), set=changes)
    return gaitzoo.load(run.folder)


def test_predict_takes_a_folder_of_two_views_as_one_walk(model):
    for view, angle in ANGLES.items():
        save_frames(Path("walk", view), masks(view=angle))
    expected = model.input.samples(*(gaitzoo.read(masks(view=a)) for a in ANGLES.values())).values
    (of_folder,) = model.predict("walk")
    assert np.array_equal(of_folder.samples.values, expected)
    assert np.array_equal(model.predict("walk/side_view").samples.values, expected)
    assert np.allclose(model.embed("walk/side_view"), model.forward(expected).embeddings.mean(0))


def test_videos_are_paired_by_their_names(model):
    for view, angle in ANGLES.items():
        frames = np.repeat(masks(view=angle)[..., None], 3, -1)
        camera.write_video(Path(f"walk1_{view}.avi"), frames, 30)
    (said,) = model.predict(".", pictures="masks")
    expected = Templates(size=SIZE, template="gei").samples(gaitzoo.read(masks(view=0))).values
    assert np.abs(fronts(said.samples.values) - expected.astype(float)).mean() < 3


def test_one_view_alone_or_the_side_twice_gets_a_reason(model):
    save_frames(Path("walk/side_view"), masks())
    with pytest.raises(RecordingError, match="front_view does not exist"):
        model.predict("walk/side_view")
    shutil.copytree("walk/side_view", "walk/front_view")
    with pytest.raises(RecordingError, match="this is one view"):
        model.predict("walk/front_view")
    assert "a front_view that is seen from the side" in model.predict("walk/side_view").reason
