import tarfile
from pathlib import Path

import numpy as np
import pytest
from helpers import masks, save_frames

from gaitzoo.core.errors import GaitzooError
from gaitzoo.data.dataset import Row
from gaitzoo.data.prepared import prepare
from gaitzoo.data.protocols import Protocol
from gaitzoo.data.sources import detect_source, open_source
from gaitzoo.inputs import Templates
from gaitzoo.readers import Reading

MANIFEST = "path,label,subject,fps\na/1.csv,limp,Ann,29.97\na/2.csv,normal,Ann,\nb/1.csv,limp,Bø,\n"
ROWS = [
    Row(Path(f"{s}{label}{take}{view}"), label, f"s{s}", f"{s}{label}{take}", view, str(s % 2))
    for s in range(10)
    for label in "abc"
    for take in range(3)
    for view in "12"
]


def manifest(text):
    Path("manifest.csv").write_bytes(text.encode())
    return open_source("gist", Path("manifest.csv"), {}).rows


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace(",", ";").replace("29.97", "29,97"),
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "Our walks, spring\n\n" + text.replace("\n", "\n,,,\n"),
        lambda text: text.replace("path,label", "Path , LABEL").replace("/", "\\"),
        lambda text: text.replace("normal,Ann", "normal,ANN").replace("limp,Bø", "Limp,Bø"),
        lambda text: text.replace(",\n", ",NA\n"),
    ],
)
def test_a_manifest_reads_the_same_however_it_was_saved(change):
    clean = manifest(MANIFEST)
    assert clean[0] == Row(Path("a/1.csv"), "limp", "Ann", "a/1.csv", reading={"fps": 29.97})
    assert manifest(change(MANIFEST)) == clean


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("path,label\na,b\n", "needs the columns path, label, subject"),
        (MANIFEST + "c.csv,,Cy,\n", "line 5 has no label"),
        (MANIFEST + "c.csv,#N/A,Cy,\n", "line 5 has no label"),
        (MANIFEST + "a/./1.csv,limp,Cy,\n", "repeats the path on line 2"),
        (MANIFEST + "c.csv,limp,Cy,fast\n", "line 5: fps"),
    ],
)
def test_a_faulty_manifest_gets_a_message(text, cause):
    with pytest.raises(GaitzooError, match=cause):
        manifest(text)


def test_one_subject_typed_in_several_ways_is_one_subject():
    rows = manifest("path,label,subject\na,x,07\nb,x,7.0\nc,x,Jos\u00e9\nd,x,Jose\u0301\n")
    assert [row.subject for row in rows] == ["07", "07", "Jos\u00e9", "Jos\u00e9"]


def test_nothing_found_shows_the_expected_layout_beside_what_is_there(tmp_path):
    (tmp_path / "notes.md").touch()
    with pytest.raises(GaitzooError, match=r"Expected: normal/sub1/silh.*\nFound: +notes.md"):
        open_source("gait-ist", tmp_path, {})


def test_missing_real_data_is_an_error_that_says_where_to_get_it():
    with pytest.raises(GaitzooError, match="does not exist.*github.com/kooksung"):
        open_source("gist", Path("nowhere"), {})


@pytest.mark.parametrize(
    ("name", "rows"), [("gait-ist", 100), ("gist", 240), ("kinect", 36), ("casia-b", 64)]
)
def test_each_layout_is_recognised(demo, name, rows):
    source = detect_source(demo(name))
    assert (source.name, len(source.rows), source.simulated) == (name, rows, True)


@pytest.mark.parametrize("source", ["skeletons", "geis", "seis"])
def test_gait_ist_has_other_sources(demo, source):
    rows = open_source("gait-ist", demo("gait-ist"), {"source": source}).rows
    assert len(rows) == 100
    assert len(prepare(rows[:3], Templates(size=32), Reading()).rows) == 3


@pytest.mark.parametrize(("listing", "subjects"), [("gait-ist", 10), ("gait-it", 23)])
def test_real_gait_ist_and_gait_it_paths(real, tmp_path, listing, subjects):
    paths = (real / f"samples/{listing}-paths.txt").read_text().split()
    for path in map(tmp_path.joinpath, paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    rows = open_source("gait-ist", tmp_path, {"source": "geis"}).rows
    assert {row.label for row in rows} == {"normal", "parkinsonian"}
    assert len({row.subject for row in rows}) == subjects


def test_casia_b_archives_equal_the_unpacked_folders(demo, tmp_path):
    with tarfile.open(tmp_path / "001.tar.gz", "w:gz") as archive:
        archive.add(demo("casia-b") / "001", "001")
    chosen = {"views": [90], "conditions": ["bg", "cl"]}
    packed, unpacked = (
        prepare(open_source("casia-b", root, chosen).rows[:2], Templates(size=32), Reading())
        for root in (tmp_path, demo("casia-b"))
    )
    assert [row.recording for row in packed.rows] == ["001-bg-01", "001-cl-01"]
    assert packed.digests != unpacked.digests
    assert np.array_equal(packed.samples.values, unpacked.samples.values)


def test_casia_b_sequences_with_too_few_frames_are_left_out_and_counted(tmp_path):
    save_frames(tmp_path / "005/nm-01/090", masks())
    save_frames(tmp_path / "005/bg-01/090", np.concatenate([masks()[:3], 0 * masks()]))
    (tmp_path / "005/bg-01/000").mkdir()
    prepared = prepare(open_source("casia-b", tmp_path, {}).rows, Templates(size=32), Reading())
    assert (len(prepared.rows), len(prepared.skipped)) == (1, 2)


def test_casia_b_videos_find_their_backgrounds(demo):
    row = open_source("casia-b", demo("casia-b"), {"source": "videos"}).rows[0]
    assert row.reading["background"].name == "001-bkgrd-090.avi"


@pytest.mark.parametrize(
    ("name", "count"), [("holdout", 1), ("loso", 10), ("kfold", 5), ("folds", 2)]
)
def test_subjects_stay_on_one_side(name, count):
    protocol = Protocol(name=name)
    folds = protocol.split(ROWS, 0)
    assert len(folds) == count
    for fold in folds:
        parts = [
            {ROWS[i].subject for i in part} for part in (fold.train, fold.validation, fold.test)
        ]
        assert all(parts)
        assert sum(map(len, parts)) == 10
    assert count == 1 or sorted(i for fold in folds for i in fold.test) == list(range(len(ROWS)))
    assert not protocol.leaks(ROWS, folds)


def test_the_random_protocol_is_stratified_and_leaky():
    protocol = Protocol(name="random", test=0.1)
    (fold,) = protocol.split(ROWS, 0)
    assert sorted(ROWS[i].label for i in fold.test) == sorted("abc" * 6)
    assert protocol.leaks(ROWS, [fold])


def test_where_the_label_is_the_person_whole_walks_are_held_out():
    rows = [Row(row.path, row.subject, row.subject, row.recording, row.view) for row in ROWS]
    (fold,) = Protocol().split(rows, 0)
    assert len({rows[i].label for i in fold.test}) == 10
    assert not {rows[i].recording for i in fold.test} & {rows[i].recording for i in fold.train}


def test_patients_and_controls_are_both_held_out():
    rows = [Row(Path(str(s)), "patient" if s < 5 else "control", str(s), str(s)) for s in range(20)]
    for seed in range(5):
        assert {rows[i].label for i in Protocol().split(rows, seed)[0].test} == {
            "patient",
            "control",
        }


def test_one_subject_a_class_is_refused_not_leaked():
    rows = [row for row in ROWS if (row.subject, row.label) in (("s0", "a"), ("s1", "b"))]
    with pytest.raises(GaitzooError, match="Too few subjects"):
        Protocol().split(rows, 0)


def test_a_manifest_gives_each_row_its_lab_and_its_aspect(tmp_path):
    lines = ["path,label,subject,lab,aspect", "a,x,1,Leeds,16:9", "b,x,2,leeds,", "c,x,3,,0.75"]
    (tmp_path / "manifest.csv").write_text("\n".join(lines))
    rows = detect_source(tmp_path).rows
    assert [row.lab for row in rows] == ["Leeds", "Leeds", ""]
    assert [row.reading for row in rows] == [{"aspect": 16 / 9}, {}, {"aspect": 0.75}]
