import json
import re
import shlex
import shutil
from pathlib import Path

import huggingface_hub
import numpy as np
import pytest
from helpers import ROOT, masks, predictions, python, save_frames, skeleton

import gaitzoo
from gaitzoo.core.errors import GaitzooError
from gaitzoo.inference.bundle import GRAPH
from gaitzoo.inference.engine import TorchEngine
from gaitzoo.inference.loading import find_bundle

SKELETON_WEIGHTS = ["gait-tcn.gist", "fp-gcn.gist", "gait-tcn.multilab"]
WITH_GRAPHS = [name for name in gaitzoo.list_weights() if (find_bundle(name) / GRAPH).exists()]
NO_TORCH = """
import sys
from gaitzoo.cli import main
try:
    main()
except SystemExit as stop:
    sys.exit(stop.code or "torch" in sys.modules)
"""


def walk_file(demo, gait="normal"):
    return demo("kinect") / gait / "person1/walk1.csv"


@pytest.mark.parametrize("arguments", [["--help"], ["list"], ["list", "weights"]], ids=" ".join)
def test_help_and_list_import_no_torch(arguments):
    done = python("-c", NO_TORCH, *arguments)
    assert done.returncode == 0, done.stderr
    assert done.stdout


def test_skeleton_weights_predict_evaluate_and_identify_with_no_torch(demo):
    gaitzoo.Gallery("people", "gait-id.kinect").enroll("Ann", walk_file(demo))
    for arguments in (
        ["predict", "gait-tcn.multilab", walk_file(demo)],
        ["evaluate", "fp-gcn.gist", "--data", demo("kinect"), "--out", "run"],
        ["identify", "people", walk_file(demo)],
    ):
        done = python("-c", NO_TORCH, *arguments)
        assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("name", WITH_GRAPHS)
def test_a_shipped_graph_gives_what_its_network_does(name):
    model = gaitzoo.load(name)
    samples = model.input.samples(skeleton("lurch")).values
    for ours, in_torch in zip(
        model.forward(samples), TorchEngine(model.network)(samples), strict=True
    ):
        assert ours == pytest.approx(in_torch, abs=2e-3)


def test_shipped_weights_are_small_and_have_cards(cli):
    names = gaitzoo.list_weights()
    megabytes = {n: sum(p.stat().st_size for p in find_bundle(n).iterdir()) / 1e6 for n in names}
    assert len(names) == 9
    assert sum(megabytes.values()) < 25
    assert sum(size for name, size in megabytes.items() if "gaf" not in name) < 12
    assert cli("list", "weights")[1].count("Terms") == 9
    for name in names:
        card = gaitzoo.load(name).config.card
        assert card.limits
        assert not (card.leaky or card.simulated)
        is_weak = name in ("icbam-facn.gist", "gait-tcn.koa-pd-nm")
        assert card.scores["answered"] >= (0.35 if is_weak else 0.6)
        if name == "gait-id.kinect":
            assert max(card.scores["named_wrongly"], card.scores["strangers_accepted"]) <= 0.05
        else:
            assert card.scores["accuracy_answered"] >= (0.9 if "koa" in name else 0.96)
    assert "lab_mean_ill_called_well" in gaitzoo.load("gait-tcn.multilab").config.card.scores


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("model.safetensors", lambda data: data[:-9], "checksum"),
        ("model.safetensors", lambda data: data[:-1] + bytes([data[-1] ^ 1]), "checksum"),
        ("config.json", lambda data: data.replace(b'"lurch"', b'"fine"'), "checksum"),
        ("config.json", lambda data: data[:50], "damaged"),
        ("config.json", lambda data: re.sub(rb'"format": \d+', b'"format": 99', data), "upgrade"),
    ],
)
def test_a_damaged_altered_or_newer_bundle_is_refused(name, change, cause):
    path = shutil.copytree(find_bundle("gait-tcn.gist"), Path("bundle")) / name
    path.write_bytes(change(path.read_bytes()))
    with pytest.raises(GaitzooError, match=cause):
        gaitzoo.load("bundle")


def test_a_model_on_the_hub(monkeypatch):
    folders = {
        ("lab/walks", None): find_bundle("gait-tcn.gist"),
        ("lab/walks", "v2"): find_bundle("gait-tcn.gist-2d"),
    }

    def download(name, revision, **_):
        return folders[name, revision]

    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    assert gaitzoo.load("hf:lab/walks").input.dimensions == 3
    assert gaitzoo.load("hf:lab/walks@v2").input.dimensions == 2
    with pytest.raises(GaitzooError, match="cannot be downloaded"):
        gaitzoo.load("hf:lab/other")


def test_json_lines_come_in_order_and_one_bad_input_stops_no_other(demo, cli):
    Path("short.csv").write_text("".join(walk_file(demo).read_text().splitlines(True)[:12]))
    inputs = ["absent.csv", str(walk_file(demo)), "short.csv"]
    status, out, _ = cli("predict", "gait-tcn.gist", *inputs, "--json")
    absent, good, short = lines = [json.loads(line) for line in out.splitlines()]
    assert (status, [line["input"] for line in lines]) == (1, inputs)
    assert "no such file" in absent["error"]
    assert good["label"] == "normal"
    assert sum(good["probabilities"].values()) == pytest.approx(1)
    assert short["label"] is None
    assert short["reason"].startswith("too short")


@pytest.mark.parametrize("name", SKELETON_WEIGHTS)
def test_bf16_gives_the_same_labels(name, monkeypatch):
    monkeypatch.setattr(
        "gaitzoo.inference.engine.has_bf16", lambda on_gpu: True
    )  # emulated if need be
    walks = [skeleton(gait, seed) for gait in ("normal", "steppage") for seed in range(3)]
    single, half = (gaitzoo.load(name, bf16=bf16).predict(walks) for bf16 in (False, True))
    assert [each.label for each in half] == [each.label for each in single]
    assert half[0].probabilities == pytest.approx(single[0].probabilities, abs=0.02)


def test_bf16_is_not_emulated(monkeypatch):
    monkeypatch.setattr("gaitzoo.inference.engine.has_bf16", lambda on_gpu: False)
    single, asked = (
        gaitzoo.load("gait-tcn.gist", bf16=b).predict(skeleton()) for b in (False, True)
    )
    assert asked.probabilities == pytest.approx(single.probabilities, abs=1e-5)


def test_arrays_lists_and_embeddings():
    model, walk = gaitzoo.load("gait-tcn.gist"), skeleton()
    alone = model.predict(walk.positions, layout="kinect-v2")
    among_others = model.predict([skeleton("lurch"), walk])[1]
    assert among_others.probabilities == pytest.approx(alone.probabilities)
    assert model.embed([walk, walk]).shape == (2, *model.embed(walk).shape)
    with pytest.raises(GaitzooError, match='layout="kinect-v2" or layout="body-25"'):
        model.predict(walk.positions)
    with pytest.raises(GaitzooError, match="takes skeletons, not pictures"):
        model.predict(masks())


@pytest.mark.parametrize(
    "name", [*SKELETON_WEIGHTS, "gait-tcn.gist-2d", "gaf-adaboost-skeleton.gist", "icbam-facn.gist"]
)
def test_real_samples_that_are_no_walk_are_declined(real, name):
    model = gaitzoo.load(name)
    frozen = model.predict(
        real / "samples/azure-unity-frozen.csv", format=ROOT / "docs/formats/azure-unity.yaml"
    )
    assert frozen.reason.startswith("frozen tracker")
    assert model.predict(real / "samples/S001C003P008R002A058.skeleton").label is None


@pytest.mark.parametrize(
    "name", ["gait-tcn.multilab", "fp-gcn.gist", "icbam-facn.gist", "gaf-adaboost-skeleton.gist"]
)
def test_an_export_predicts_as_the_original_with_no_torch(name, demo, cli):
    assert cli("export", name, "--out", "fast")[0] == 0
    done = python("-c", NO_TORCH, "predict", "fast", walk_file(demo, "steppage"), "--json")
    assert done.returncode == 0, done.stderr
    original = gaitzoo.load(name).predict(walk_file(demo, "steppage"))
    assert original.probabilities
    assert json.loads(done.stdout)["probabilities"] == pytest.approx(
        original.probabilities, abs=2e-3
    )
    assert str(ROOT).encode() not in Path("fast/model.onnx").read_bytes()


@pytest.mark.parametrize(
    ("recipe", "small"),
    [
        ("fp_gcn", {"model.stages": 1}),
        ("gaf_skeleton", {"model.members": 2, "model.hidden": 8, "model.row_step": 50}),
    ],
)
def test_a_network_with_no_graph_is_traced_for_its_export(recipe, small):
    brief = {"trainer.max_epochs": 2, "trainer.least_batches": 0, "protocol.validation": 0}
    run = gaitzoo.train(recipe, set={"data.name": "kinect"} | brief | small)
    assert_exports_faithfully(run, within=1e-4)


def assert_exports_faithfully(run, within):
    gaitzoo.export(run.folder, "fast")
    walk = predictions(run)[0]["path"]
    original = run.load().predict(walk).probabilities
    assert original
    assert gaitzoo.load("fast").predict(walk).probabilities == pytest.approx(original, abs=within)


def test_a_fused_model_exports():
    fixture = ROOT / "tests/fixtures/format-1/gait-tcn"
    fused = gaitzoo.fuse({"a": fixture, "b": shutil.copytree(fixture, "twin")}, "product")
    gaitzoo.export(fused.folder, "fast")
    event = dict.fromkeys("ab", fixture.parent / "walk.csv")
    done = python(
        "-c", NO_TORCH, "predict", "fast", *(f"{k}={v}" for k, v in event.items()), "--json"
    )
    assert done.returncode == 0, done.stderr
    original = fused.load().predict(event).probabilities
    assert json.loads(done.stdout)["probabilities"] == pytest.approx(original, abs=2e-3)


def test_an_svm_exports():
    changes = {
        "data.source": "geis",
        "input.size": 32,
        "model.head": "rbf",
        "model.backbones": ["resnet18.a1_in1k"],
        "protocol.validation": 0,
    }
    run = gaitzoo.train("mobilenet_xception_svm", set=changes)
    assert_exports_faithfully(run, within=5e-3)  # its features are rounded to half precision


@pytest.mark.parametrize("name", ["fp-gcn.gist", "icbam-facn.gist", "gaf-adaboost-skeleton.gist"])
def test_a_prediction_report_is_one_page_with_pictures(name, demo, cli):
    shutil.copy(walk_file(demo), "<i>.csv")
    assert cli("predict", name, "<i>.csv", "--report", "why.html")[0] == 0
    page = Path("why.html").read_text()
    assert "data:image/png" in page
    assert "&lt;i&gt;.csv" in page
    assert "no medical device" in page


def test_inspect_shows_a_recording_a_data_set_or_what_it_expected(demo, cli, tmp_path):
    save_frames(tmp_path / "walk", np.concatenate([0 * masks()[:4], masks()]))
    assert re.search(r"frames without the walker +4", cli("inspect", "walk")[1])
    assert "240 of 240" in cli("inspect", demo("gist"))[1]
    assert "sound" in cli("inspect", next(demo("footsteps").glob("*.wav")))[1]
    assert len(list(tmp_path.glob("preview-*.png"))) == 3
    (tmp_path / "empty").mkdir()
    status, _, err = cli("inspect", "empty")
    assert status == 1
    assert "CLASS/SUBJECT/walk1.csv" in err


def test_the_readmes_examples_run(cli, capsys):
    readme = (ROOT / "README.md").read_text()
    commands = re.findall(r"^gaitzoo (.*?)(?: +#.*)?$", readme, re.MULTILINE)
    assert [command.split()[0] for command in commands] == ["demo", "measure", "predict", "train"]
    for command in commands:
        shorter = " --set input.size=64 --set trainer.max_epochs=1" * command.startswith("train")
        assert cli(*shlex.split(command + shorter))[0] == 0
    (example,) = re.findall(r"```python\n(.*?)```", readme, re.DOTALL)
    exec(example, {})
    assert capsys.readouterr().out.startswith("atypical")
