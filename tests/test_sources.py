"""DataFrames, manifests and folders, wherever recordings go."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import masks, save_frames, skeleton

from gaitzoo.data.datasets import manifest
from gaitzoo.data.sources import as_path, detect_source, recordings_in
from gaitzoo.readers import Reading, from_frame, is_dataframe, read

WALK = skeleton(fps=50)
FLAT = WALK.positions.reshape(len(WALK.times), -1)


def poses():
    table = pd.DataFrame(FLAT, columns=[f"{j}_{axis}" for j in WALK.joints for axis in "xyz"])
    return table.assign(time=WALK.times)


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def assert_is_the_walk(found, rows=slice(None)):
    assert list(found.joints) == list(WALK.joints)
    assert np.array_equal(found.positions, WALK.positions[rows])
    assert np.allclose(found.times, WALK.times[rows], atol=1e-5)


@pytest.mark.parametrize(
    "shaped",
    [
        lambda table: table,
        lambda table: table.set_index("time"),
        lambda table: table.set_index("time", drop=False),
        lambda table: table.set_index(pd.to_timedelta(table.pop("time").values, unit="s")),
        lambda table: table.assign(path="frame.png"),
    ],
)
def test_a_dataframe_is_read_with_its_clock(shaped):
    table = shaped(poses())
    assert is_dataframe(table) and not is_dataframe(FLAT)
    assert recordings_in(table) is None
    assert_is_the_walk(from_frame(table))


def test_a_dataframes_index_keeps_the_time_of_dropped_frames():
    kept = np.delete(np.arange(len(FLAT)), [20, 21, 22])
    table = poses().drop(columns="time").iloc[kept]
    assert_is_the_walk(from_frame(table, Reading(fps=50)), kept)


def test_deeplabcuts_levels_are_read():
    levels = pd.MultiIndex.from_product(
        [["net"], WALK.joints, "x y z".split()], names=["scorer", "bodyparts", "coords"]
    )
    table = pd.DataFrame(FLAT, columns=levels)
    assert_is_the_walk(from_frame(table, Reading(fps=50)))
    assert_is_the_walk(from_frame(table.set_index(pd.Index(WALK.times, name="time"))))


def test_a_gist_file_reads_alike_however_it_is_saved(demo):
    path = next(demo("gist").rglob("*.csv"))
    table, expected = pd.read_csv(path, sep="\t", header=None), read(str(path))
    table.to_csv("excel.csv", sep=";", decimal=",", header=False, index=False)
    table.to_excel("book.xlsx", header=False, index=False)
    for found in (from_frame(table), read("excel.csv"), read("book.xlsx")):
        assert np.allclose(found.positions, expected.positions)
        assert np.allclose(found.times, expected.times)


def test_a_dataframe_manifest_is_the_same_as_its_file():
    table = pd.DataFrame(
        {"Path": ["a; b.csv", Path("in/c.csv")], "label": [1, 2], "subject": "x", "fps": [25, None]}
    )
    table.to_csv("walks.csv", index=False)
    expected = detect_source(Path("walks.csv").absolute()).rows
    assert detect_source(as_path(table)).rows == expected
    assert as_path(table.set_index("Path")) == as_path(table) != as_path(table[:1])
    assert as_path("walks.csv") == Path("walks.csv")


def test_a_manifest_for_prediction_needs_only_paths():
    write("lab/manifest.csv", "path\nmy walk.csv\nother walk, 2.csv\n")
    assert [row.path.name for row in recordings_in("lab")] == ["my walk.csv", "other walk, 2.csv"]
    (row,) = recordings_in(pd.DataFrame({"path": ["a.mp4"], "fps": 25, "background": "b.png"}))
    assert row.reading == {"fps": 25, "background": Path("b.png").absolute()}


def test_a_folder_is_searched_for_recordings_alone():
    frames = masks()[:3]
    for name in ("walk10.csv", "walk2.csv", "deep/er/walk.csv", "run/walk.csv"):
        write(f"lab/{name}", poses()[:5].to_csv(index=False))
    for number in (1, 2):
        write(f"lab/openpose/json/{number}_keypoints.json", json.dumps({"people": []}))
        write(f"lab/alphapose/{number}.json", json.dumps([{"image_id": "1.jpg"}]))
    save_frames(Path("lab/frames"), frames)
    save_frames(Path("lab"), frames[:1], "preview-{}.png")
    write("lab/openpose/walk.mp4", "")
    write("lab/walk11.c3d", "")
    write("lab/run/split.json", "{}")
    write("lab/settings.json", '{"camera": 1}')
    write("lab/README.txt", "Walks of 2 people.")
    write("lab/people.csv", "id,age\n1,70\n")
    write("lab/answers.csv", "input" + ",p" * 30 + "\nwalk2.csv" + ",0.1" * 30)
    assert [row.recording for row in recordings_in("lab")] == [
        *("alphapose/1.json", "alphapose/2.json", "deep/er/walk.csv"),
        *("frames", "openpose", "walk2.csv", "walk10.csv", "walk11.c3d"),
    ]
    for one in ("lab/frames", "lab/openpose", "lab/walk2.csv", "absent.csv", FLAT, WALK):
        assert recordings_in(one) is None


def test_one_table_is_not_parsed_to_learn_that_it_is_no_manifest(monkeypatch):
    poses().assign(path="frame.png").to_csv("pictures.csv")
    assert recordings_in("pictures.csv") is None
    poses().to_csv("walk.csv")
    monkeypatch.setattr(manifest, "Table", None)
    assert recordings_in("walk.csv") is None


def test_semicolons_in_a_column_of_remarks_do_not_divide_cells():
    lines = "".join(f"{k}.csv,normal,p{k},barefoot; no aid\n" for k in range(9))
    write("walks.csv", "path,label,subject,remarks\n" + lines)
    assert [row.subject for row in recordings_in("walks.csv")] == [f"p{k}" for k in range(9)]
