"""KOA-PD-NM, files by a pattern, a mix of data sets, and rows without labels."""

import csv
from pathlib import Path

import pytest
from helpers import predictions, quick

import gaitzoo
from gaitzoo.core.errors import GaitzooError
from gaitzoo.data.names import check_labels
from gaitzoo.data.sources import detect_source, open_source
from gaitzoo.training.recipe import load_recipe
from gaitzoo.training.wandb_log import _config


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def mixed(**sets):
    return open_source("mix", Path("all"), {"sets": sets}).rows


def test_koa_pd_nm_as_published_numbers_its_people_within_each_group_and_grade():
    videos = ["KOA/KOA_EL/001_KOA_01_EL", "KOA/KOA_SV/001_KOA_02_SV", "NM/001_NM_01"]
    videos += ["NM/001_NM_02", "PD/PD_MD/001_PD_01_MD", "PD/PD_ML/001_PD_01_ML"]
    write({f"set/KOA-PD-NM/{name}.MOV": "" for name in videos})
    write({"set/Demographic Data.pdf": "", "set/001_NM_01.png": "", "set/001_PD_01.MOV": ""})
    source = detect_source(Path("set"))
    assert source.name == "koa-pd-nm"
    assert [(row.label, row.subject, row.view) for row in source.rows] == [
        ("knee_osteoarthritis", "KOA_EL_001", "video"),
        ("knee_osteoarthritis", "KOA_SV_001", "video"),
        ("healthy", "NM_001", "video"),
        ("healthy", "NM_001", "video"),
        ("parkinsons", "PD_MD_001", "video"),
        ("parkinsons", "PD_ML_001", "video"),
    ]
    grades = open_source("koa-pd-nm", Path("set"), {"label": "severity"}).rows
    assert "".join(row.label for row in grades) == "130021"


def test_koa_pd_nm_prefers_tables_and_finds_their_frame_rates():
    write(
        {
            "set/a/001_PD_02_ML.csv": "LEFT_HIP_x,LEFT_HIP_y,LEFT_HIP_visibility\n",
            "set/b/001_PD_02_ML.csv": "time,Neck_x,Neck_y\n",
            "set/c/001_PD_02_ML.csv": "time,left_hip_x,left_hip_y\n",
            "set/d/001_PD_02_ML.mp4": "",
            "set/rates.csv": "path,fps\na/001_PD_02_ML.csv,50\n",
        }
    )
    rows = detect_source(Path("set")).rows
    assert [row.view for row in rows] == ["mediapipe", "openpose", "poses"]
    assert [row.reading for row in rows] == [{"aspect": 16 / 9, "fps": 50}, {}, {}]
    assert detect_source(Path("set/a")).rows == rows[:1]
    both = open_source("koa-pd-nm", Path("set"), {"views": ["video", "openpose"]}).rows
    assert [row.view for row in both] == ["openpose", "video"]
    assert {(row.subject, row.recording) for row in rows + both} == {("PD_ML_001", "001_PD_02_ML")}


@pytest.mark.parametrize(
    ("view", "manifest"), [("openpose",) * 2, ("mediapipe",) * 2, ("video", "videos")]
)
def test_real_koa_pd_nm_agrees_with_its_manifests(real, view, manifest):
    root = real / "koa-pd-nm"
    with (root / f"{manifest}.csv").open() as file:
        expected = {
            root / line["path"]: (line["label"], line["subject"], float(line.get("fps", 0)))
            for line in csv.DictReader(file)
        }
    rows = open_source("koa-pd-nm", root, {"views": [view]}).rows
    assert {r.path: (r.label, r.subject, r.reading.get("fps", 0)) for r in rows} == expected


def test_a_pattern_fills_the_columns_from_each_path():
    write({"set/left/P1_limp.csv": "", "set/right/p01_limp.csv.bak": "", "set/events.csv": ""})
    pattern = r"(?P<view>\w+)/(?P<recording>(?P<subject>P\d+)_(?P<label>\w+))\.csv"
    assert open_source("files", Path("set"), {"pattern": pattern}).rows == [
        gaitzoo.Row(Path("set/left/P1_limp.csv"), "limp", "P1", "P1_limp", "left")
    ]


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [("*.csv", "no regular expression"), (".*", "names the subject"), ("(?P<lable>.)", "'label'")],
)
def test_a_faulty_pattern_gets_a_message(pattern, cause):
    with pytest.raises(GaitzooError, match=cause):
        open_source("files", Path(), {"pattern": pattern})


def test_a_manifest_may_name_its_label_column_and_leave_it_empty_if_the_recipe_says_so():
    write({"walks.csv": "path,subject,label,Group\na,1,x,ill\nb,2,x,NA\n"})
    with pytest.raises(GaitzooError, match="line 3 has no group.*data.unlabelled"):
        open_source("gist", Path("walks.csv"), {"label": "group"})
    settings = {"label": "group", "unlabelled": True}
    source = open_source("gist", Path("walks.csv"), settings | {"sensors": [1]})
    assert ([row.label for row in source.rows], source.settings) == (["ill", ""], settings)
    with pytest.raises(GaitzooError, match="No recording has a label"):
        check_labels(source.rows[1:], identity=False)
    # As `evaluate` opens data, with the settings on a model's card.
    write({"usual.csv": "path,subject,label\na,1,well\n"})
    assert detect_source(Path("walks.csv"), "manifest", settings).rows == source.rows
    assert detect_source(Path("usual.csv"), "manifest", settings).rows[0].label == "well"


def test_a_mix_maps_labels_and_keeps_people_apart():
    write(
        {
            "all/a/manifest.csv": "path,label,subject,fps\nw1,Normal,1,25\nw2,0,2,\nw3,odd,3,\n",
            "all/b/walks.csv": "path,group,subject,lab\nw1,x,1,leeds\nw2,y,2,\n",
            "all/c/manifest.csv": "path,label,subject\nw1,1,1\n",
        }
    )
    a = {"labels": {"normal": "well", 0: "ill", "odd": None}, "reading": {"fps": 60}, "lab": "york"}
    b = {"root": "b/walks.csv", "label": "group", "labels": "ill", "reading": {"format": "f.yaml"}}
    rows = mixed(a=a, b=b, absent=None)
    assert [(r.label, r.subject, r.recording, r.lab, r.own_label) for r in rows] == [
        ("well", "a/1", "a/w1", "york", "a/Normal"),
        ("ill", "a/2", "a/w2", "york", "a/0"),
        ("", "a/3", "a/w3", "york", "a/odd"),
        ("ill", "b/1", "b/w1", "leeds", "b/x"),
        ("ill", "b/2", "b/w2", "b", "b/y"),
    ]
    assert [row.reading.get("fps") for row in rows] == [25, 60, 60, None, None]
    assert rows[3].reading == {"format": Path("all/f.yaml")}
    assert [row.label for row in mixed(a={}, c={})] == ["Normal", "0", "odd", "c/1"]
    assert [row.label for row in mixed(c={"labels": None})] == [""]


@pytest.mark.parametrize(
    ("sets", "cause"),
    [
        ({"a": {"labels": {"normal": "well"}}}, "set 'a'.*no class for 'limp'"),
        ({"a": {}, "b": {}}, "(?s)set 'b'.*does not exist.*data.sets.b=null"),
        ({"a": {"lables": "well"}}, "set 'a'.*lables"),
        ({"A.1": {}}, "name the set"),
        ({"a": None}, "at least one set"),
    ],
)
def test_a_faulty_mix_gets_a_message(sets, cause):
    write({"all/a/manifest.csv": "path,label,subject\nw1,normal,1\nw2,limp,2\n"})
    with pytest.raises(GaitzooError, match=cause):
        mixed(**sets)


def test_wandb_is_not_told_where_the_sets_are():
    assert "walks.csv" not in str(_config(load_recipe("multilab")))


def test_the_multilab_recipe_describes_the_real_sets(real):
    data = load_recipe("multilab", {"data.sets.gist": None}).data
    rows = open_source(data.name, real, data.settings).rows
    assert len(rows) == 410 + 69 + 129 + 127 + 45 + 136 + 40
    assert {row.label for row in rows} == {"typical", "atypical", ""}
    assert len({row.subject for row in rows if row.lab == "pose-events"}) == 7


def test_a_mix_trains_resumes_and_knows_its_people_in_and_out_of_the_mix(demo):
    def write_set(name, people):
        lines = [
            f"{demo('kinect')}/{gait}/person{person}/walk1.csv,{grade},{number}\n"
            for number, person in enumerate(people, 1)
            for grade, gait in enumerate(["normal", "lurch"])
        ]
        write({f"all/{name}/manifest.csv": "path,label,subject\n" + "".join(lines)})

    write_set("a", [1, 2])
    write_set("b", [3, 4])
    labels = {0: "typical", 1: "atypical"}
    changes = {
        "data": {"name": "mix", "sets": {"a": {"labels": labels}, "b": {"labels": labels}}},
        "healthy": "typical",
        "trainer.max_epochs": 1,
    }
    run = quick(data="all", protocol="lolo", set=changes, out="run")
    assert [fold["test_subjects"] for fold in run.metrics["folds"]] == [
        ["a/1", "a/2"],
        ["b/1", "b/2"],
    ]
    assert not run.metrics["leaky"]
    assert [each["n"] for each in run.metrics["per_lab"].values()] == [4, 4]
    assert "By lab" in (run.folder / "report.html").read_text()
    before = predictions(run)
    (run.folder / "metrics.json").unlink()
    assert (
        predictions(quick(data="all", protocol="lolo", set=changes, out="run", resume=True))
        == before
    )

    again = gaitzoo.evaluate("run", "all").metrics
    assert (again["data"], list(again["per_lab"])) == ("mix", ["a", "b"])
    assert again["seen_subjects"] == ["a/1", "a/2", "b/1", "b/2"]
    write({"alone.csv": f"path,label,subject\n{demo('kinect')}/normal/person5/walk1.csv,typical,1"})
    assert gaitzoo.evaluate("run", "alone.csv").metrics["seen_subjects"] == ["1"]
