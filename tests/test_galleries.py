import json
import re
import shlex
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, skeleton
from safetensors import numpy as safetensors

import gaitzoo
from gaitzoo.core.errors import GaitzooError, RecordingError
from gaitzoo.inference.gallery_file import People
from gaitzoo.inference.loading import find_bundle
from gaitzoo.targets.matching import Enrolled, Impostors, unit

MODEL = "gait-id.kinect"


@pytest.fixture
def walk(demo):
    return lambda person, number=1: demo("study") / f"person{person}/walk{number}.csv"


@pytest.fixture
def gallery(walk):
    made = gaitzoo.Gallery("people", MODEL)
    for person, name in enumerate(["Ann", "Bo", "Cy", "Di"], 1):
        made.enroll(name, walk(person))
    return made


def test_the_enrolled_are_named_and_a_stranger_is_not(gallery, walk, cli):
    Path("empty.csv").touch()
    status, out, _ = cli("identify", "people", walk(2, 2), walk(9), "empty.csv", "--json")
    bo, stranger, unread = map(json.loads, out.splitlines())
    assert (bo["label"], bo["candidates"][0]["name"], len(bo["candidates"])) == ("Bo", "Bo", 4)
    similarities = [each["similarity"] for each in bo["candidates"]]
    assert similarities == sorted(similarities, reverse=True) and similarities[0] >= bo["threshold"]
    assert stranger["label"] is None and stranger["reason"].startswith("stranger")
    assert status == 1 and unread["error"] and unread["candidates"] == []
    others = gallery.identify([walk(person) for person in range(5, 16)])
    assert sum(each.label is not None for each in others) <= 2  # one in twenty may be, on average
    with pytest.raises(RecordingError):
        gallery.identify("empty.csv")


def test_metres_and_millimetres_are_one_person_and_a_giant_is_another(gallery, walk):
    in_metres = gaitzoo.read(walk(1, 2))
    scaled = [replace(in_metres, positions=in_metres.positions * by) for by in (1, 1000, 1.2, 7)]
    metres, millimetres, larger, no_unit = gallery.identify(scaled)
    assert metres.label == millimetres.label == "Ann" and larger.label is None
    assert millimetres.candidates[0].similarity == pytest.approx(
        metres.candidates[0].similarity, abs=1e-3
    )
    assert "true size" in no_unit.error


def test_removing_a_person_leaves_no_byte_of_them(gallery, walk, cli):
    file = Path("people/people.safetensors")
    hers = People.read(file).enrolled.embeddings[2].tobytes()
    shutil.copy(file, "people/.gaitzoo-part-0-people.safetensors")  # as a killed process leaves
    assert cli("enroll", "people", "--remove", "cy")[0] == 0
    assert gallery.names == ["Ann", "Bo", "Di"]
    for path in Path("people").iterdir():
        assert path.is_dir() or not (hers in path.read_bytes() or b'"Cy"' in path.read_bytes())
    assert gallery.identify(walk(3, 2)).label is None and gallery.identify(walk(4, 2)).label == "Di"
    assert "Unknown person 'Cy'" in cli("enroll", "people", "--remove", "Cy")[2]
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    for name in gallery.names:
        gallery.remove(name)
    assert gallery.identify(walk(1)).reason == "nobody is enrolled"


def test_a_name_is_one_person_in_any_case_and_a_recording_counts_once(gallery, walk):
    Path("empty.csv").touch()
    skipped = gallery.enroll(" ANN ", [walk(1), walk(1, 2), "empty.csv"])
    people = People.read(Path("people/people.safetensors"))
    assert list(skipped) == ["empty.csv"] and people.enrolled.owners.tolist() == [0, 1, 2, 3, 0]
    still = skeleton()
    still.positions[:] = still.positions[0] + np.random.default_rng(0).normal(
        0, 1e-3, still.positions.shape
    )
    with pytest.raises(GaitzooError, match="Nobody was enrolled.*standing"):
        gallery.enroll("Ed", still)
    assert len(gallery.names) == 4


def test_enrolling_at_once_loses_nobody():
    embeddings = unit(np.random.default_rng(0).normal(size=(24, 8)))

    def enroll(number):  # each has its own lock on the folder, as a process does
        gaitzoo.Gallery("people", MODEL).add([f"p{number}"], embeddings[number : number + 1])

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(enroll, range(24)))
    people = People.read(Path("people/people.safetensors"))
    order = [int(name[1:]) for name in people.names]
    assert sorted(order) == list(range(24))
    assert np.array_equal(people.enrolled.embeddings, embeddings[order])


def test_a_gallery_keeps_its_own_model_and_refuses_another(walk):
    shutil.copytree(find_bundle(MODEL), "mine")
    gaitzoo.Gallery("people", "mine").enroll("Ann", walk(1))
    shutil.rmtree("mine")
    assert gaitzoo.Gallery("people").identify(walk(1, 2)).label == "Ann"
    assert gaitzoo.Gallery("people", MODEL).names == ["Ann"]
    with pytest.raises(GaitzooError, match="made with another model"):
        gaitzoo.Gallery("people", "gait-tcn.gist")


def test_a_folder_that_is_no_gallery_or_a_damaged_one_is_refused(gallery, cli):
    Path("notes").mkdir()
    Path("notes/mine.txt").touch()
    assert "not empty" in cli("enroll", "notes", "--model", MODEL, "--name", "a", "x.csv")[2]
    assert "is no gallery" in cli("identify", "absent", "x.csv")[2]
    assert "Give one of" in cli("enroll", "people", "x.csv")[2]
    assert "gaitzoo enroll" in cli("predict", MODEL, "x.csv")[2]
    file = Path("people/people.safetensors")
    safetensors.save_file(safetensors.load_file(file), file, {"format": "2"})
    assert "newer gaitzoo" in str(_fault(gallery))
    file.write_bytes(file.read_bytes()[:-9])
    assert "damaged" in str(_fault(gallery))


def _fault(gallery):
    with pytest.raises(GaitzooError) as fault:
        gallery.remove("Ann")
    return fault.value


def test_any_models_embeddings_serve_once_three_people_can_set_the_threshold(walk):
    gallery = gaitzoo.Gallery("people", "gait-tcn.gist")
    gallery.enroll("Ann", walk(1))
    gallery.enroll("Bo", walk(2))
    assert gallery.identify(walk(1)).reason.startswith("too few people")
    gallery.enroll_all(
        pd.DataFrame({"path": [walk(k) for k in range(3, 16)], "subject": range(3, 16)})
    )
    assert gallery.identify(walk(1)).label == "Ann" and len(gallery.names) == 15


@pytest.mark.parametrize("people", [5, 30, 3000])
def test_the_threshold_keeps_its_rate_at_any_size(people):
    rng = np.random.default_rng(0)
    others, strangers, enrolled = (unit(rng.normal(size=(n, 64))) for n in (300, 3000, people))
    impostors = Impostors.fit(Enrolled(others, np.arange(300)).of_different_people())
    gallery = Enrolled(enrolled, np.arange(people))
    accepted = gallery.similarities(strangers).max(1) >= gallery.threshold(impostors, 0.05)
    assert 0.01 <= accepted.mean() <= 0.07


def test_people_who_look_alike_to_the_model_raise_the_threshold():
    rng = np.random.default_rng(0)
    enrolled, strangers = (unit(1 + 0.3 * rng.normal(size=(n, 64))) for n in (20, 1000))
    gallery = Enrolled(enrolled, np.arange(20))
    threshold = gallery.threshold(Impostors(mean=0, spread=0.125), 0.05)
    assert (gallery.similarities(strangers).max(1) >= threshold).mean() < 0.12


def test_the_manuals_commands_run(demo, cli):
    shutil.copytree(demo("study"), "demo/study")
    block = re.search(r"```sh\n(.*?)```", (ROOT / "docs/people.md").read_text(), re.DOTALL)[1]
    said = [cli(*shlex.split(line)[1:]) for line in block.splitlines()[1:]]
    assert [status for status, _, _ in said] == [0] * 4
    assert "walk2.csv: Ann (" in said[2][1] and "no name, stranger" in said[2][1]
