"""No command replaces or deletes a file that it did not make."""

import re
import shutil
from pathlib import Path

import pytest
from matplotlib.figure import Figure

import gaitzoo
from gaitzoo.core.errors import GaitzooError
from gaitzoo.core.files import atomic, check_free
from gaitzoo.demo import cohorts

WEIGHTS = "gait-tcn.gist"
HIDDEN = {".DS_Store": "finder", "Thumbs.db": "explorer", ".git/HEAD": "ref: main"}


@pytest.fixture
def walk(demo):
    return Path(shutil.copy(demo("kinect") / "normal/person1/walk1.csv", "walk1.csv"))


@pytest.fixture
def quick_previews(monkeypatch):
    monkeypatch.setattr("gaitzoo.reports.inspection.preview", lambda _: Figure((2, 2)))


def with_hidden_files(folder):
    for name, text in HIDDEN.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(text)
    return Path(folder)


def hidden_files(folder):
    return {name: Path(folder, name).read_text() for name in HIDDEN}


def test_a_report_named_by_a_glob_is_refused_before_any_prediction(cli, walk):
    before = walk.read_bytes()
    status, printed, error = cli("predict", WEIGHTS, "--report", walk, shutil.copy(walk, "w2.csv"))
    assert (status, printed) == (1, "")
    assert "walk1.csv exists" in error
    assert walk.read_bytes() == before


def test_write_report_replaces_only_pages_of_predictions():
    from gaitzoo.reports.page import render

    predictor, page = gaitzoo.load(WEIGHTS), Path("page.html")
    gaitzoo.write_report(page, predictor, [])
    ours = page.read_text()
    released = re.sub(r'<meta name="generator".*\n', "", ours)
    for earlier in ours, released, released.replace("\n", "\r\n"):
        page.write_bytes(earlier.encode() + b"stale")
        gaitzoo.write_report(page, predictor, [])
        assert page.read_text() == ours
    another_kind = render("page.html", title="A run", cautions=[])
    for theirs in "<!doctype html>\n<title>Predictions of mine</title>", another_kind, "":
        page.write_text(theirs)
        with pytest.raises(GaitzooError, match="page.html exists"):
            gaitzoo.write_report(page, predictor, [])
        assert page.read_text() == theirs


@pytest.mark.parametrize("suffix", ["png", "JPG", "tif", "webp", "svg", "pdf", "eps"])
def test_inspect_replaces_its_own_picture_and_no_other(walk, quick_previews, suffix):
    theirs, ours = Path(f"figure.{suffix}"), Path(f"preview.{suffix}")
    Figure((1, 1)).savefig(theirs)
    before = theirs.read_bytes()
    with pytest.raises(GaitzooError, match="exists"):
        gaitzoo.inspect(walk, theirs)
    assert theirs.read_bytes() == before
    for _ in range(2):
        assert gaitzoo.inspect(walk, ours).preview == ours


def test_inspect_checks_the_name_that_it_will_write_before_it_reads(cli):
    Path("photo.png").write_text("a photo")
    Path("broken.csv").write_text("nonsense")
    assert "photo.png exists" in cli("inspect", "broken.csv", "--out", "photo")[2]
    assert "names no picture" in cli("inspect", "broken.csv", "--out", "notes.txt")[2]
    assert Path("photo.png").read_text() == "a photo"


def test_an_export_goes_into_a_folder_of_hidden_files_and_keeps_them(monkeypatch):
    pytest.importorskip("onnxscript")
    monkeypatch.chdir(with_hidden_files("out"))
    gaitzoo.export(WEIGHTS, ".")
    assert gaitzoo.load(Path.cwd()).classes == gaitzoo.load(WEIGHTS).classes
    assert hidden_files(".") == HIDDEN
    with pytest.raises(GaitzooError, match="not empty: choose another folder.$"):
        gaitzoo.export(WEIGHTS, ".")


def test_an_export_is_refused_for_a_fault_that_probabilities_hide(monkeypatch):
    pytest.importorskip("onnxscript")
    engine = gaitzoo.load(WEIGHTS).engine
    monkeypatch.setattr(
        "gaitzoo.inference.export.OnnxEngine", lambda _: lambda x: [engine(x)[0] + 5]
    )
    with pytest.raises(GaitzooError, match="in a logit: not written"):
        gaitzoo.export(WEIGHTS, "out")
    assert not Path("out").exists()


def test_the_demo_goes_into_a_folder_of_hidden_files_and_not_into_one_in_use(monkeypatch):
    monkeypatch.setattr(cohorts, "COHORTS", {"kinect": lambda root: (root / "walk.csv").touch()})
    folder = with_hidden_files("demo/kinect")
    for _ in range(2):
        gaitzoo.write_demo(Path("demo"))
    assert (folder / "walk.csv").exists()
    assert hidden_files(folder) == HIDDEN
    (folder / cohorts.MARKER).unlink()
    with pytest.raises(GaitzooError, match="not empty"):
        gaitzoo.write_demo(Path("demo"))


def test_a_folder_that_filled_up_during_the_work_loses_nothing():
    folder = with_hidden_files("out")
    check_free(folder)
    with pytest.raises(GaitzooError, match="config.json already"), atomic(folder) as scratch:
        scratch.mkdir()
        for name in "a.bin", "config.json", "z.bin":
            (scratch / name).write_text("ours")
        (folder / "config.json").write_text("theirs")
    assert (folder / "config.json").read_text() == "theirs"
    assert {path.name for path in folder.iterdir()} == {
        "config.json",
        ".DS_Store",
        "Thumbs.db",
        ".git",
    }
