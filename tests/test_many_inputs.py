"""Folders, manifests and DataFrames in; tables and reports out."""

import csv
import shutil
from importlib.metadata import version
from pathlib import Path

import pandas as pd
import pytest
from helpers import quick

import gaitzoo


@pytest.fixture(scope="module")
def model():
    return gaitzoo.load("gait-tcn.gist")


@pytest.fixture
def walks(demo):
    Path("walks").mkdir()
    for name, gait in (("walk2.csv", "steppage"), ("walk10.csv", "normal")):
        shutil.copy(demo("kinect") / gait / "person1/walk1.csv", Path("walks", name))
    return [("walks/walk2.csv", "steppage"), ("walks/walk10.csv", "normal")]


def test_predict_takes_a_folder_or_a_manifest(model, walks):
    manifest = pd.DataFrame(walks, columns=["path", "note"])
    manifest.to_csv("list.csv", index=False)
    for many in ("walks", "list.csv", manifest, ["walks"]):
        said = [(Path(each.input).name, each.label) for each in model.predict(many)]
        assert said == [(Path(path).name, label) for path, label in walks]


def test_a_dataframe_is_read_as_its_file(model, walks):
    table = pd.read_csv("walks/walk2.csv")
    assert gaitzoo.read(table).positions == pytest.approx(gaitzoo.read("walks/walk2.csv").positions)
    assert model.predict(table).probabilities == pytest.approx(
        model.predict("walks/walk2.csv").probabilities
    )


def test_a_dataframe_serves_as_a_manifest_to_train_and_to_evaluate(demo):
    paths = [path for gait in ("normal", "lurch") for path in demo("kinect").glob(f"{gait}/*/*")]
    rows = [(path, path.parts[-3], path.parts[-2]) for path in paths]
    manifest = pd.DataFrame(rows, columns=["path", "label", "subject"])
    run = quick(data=manifest, set={"protocol.validation": 0})
    assert gaitzoo.evaluate(run.folder, manifest).metrics["n_test"] == 12
    assert gaitzoo.create_datamodule("manifest", manifest).classes == ["lurch", "normal"]


def test_predict_writes_a_table_and_replaces_only_its_own(walks, cli):
    Path("walks/=broken.csv").write_text(Path("walks/walk2.csv").read_text() + "1,2,3,oops")
    for _ in range(2):
        assert cli("predict", "gait-tcn.gist", "walks", "--out", "walks/said.csv")[0] == 1
    with Path("walks/said.csv").open() as file:
        broken, steppage, normal = csv.DictReader(file)
    assert (broken["label"], bool(broken["error"])) == ("", True)
    assert (steppage["label"], normal["label"]) == ("steppage", "normal")
    assert float(normal["p_normal"]) > 0.8
    before = Path("walks/walk2.csv").read_bytes()
    status, out, err = cli(
        "predict", "gait-tcn.gist", "--out", *sorted(map(str, dict(walks)))[::-1]
    )
    assert (status, out, Path("walks/walk2.csv").read_bytes()) == (1, "", before)
    assert "left as it is" in err


def test_a_report_is_made_from_the_samples_that_predictions_carry(model, walks):
    said = model.predict("walks")
    assert said[0].samples.values.shape[1:] == model.input.shape
    shutil.rmtree("walks")
    gaitzoo.write_report("why.html", model, said)
    assert Path("why.html").read_text().count("data:image/png") == 2


def test_the_version_is_printed(cli):
    assert cli("--version")[:2] == (0, f"gaitzoo {version('gaitzoo')}\n")
