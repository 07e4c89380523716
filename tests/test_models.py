import numpy as np
import pytest
import pytorch_lightning as pl
import torch
from helpers import ROOT
from torch import nn

import gaitzoo
from gaitzoo.core.errors import GaitzooError
from gaitzoo.inputs import SkeletonWindows
from gaitzoo.models.boosting import circle_map, samme_alpha
from gaitzoo.nets import backbone
from gaitzoo.nets.fp_gcn import FrequencyFilter
from gaitzoo.nets.st_gcn import STGCN
from gaitzoo.recordings.joints import LAYOUTS
from gaitzoo.testing import check_model
from gaitzoo.training.recipe import load_recipe

SMALL = {"size": 64}
SETTINGS = {
    "icbam-facn": {"input": SMALL},
    "mobilenet-xception-svm": {"input": SMALL, "backbones": ["resnet18.a1_in1k"]},
    "gaf-adaboost-skeleton": {"members": 2, "layers": 1, "row_step": 4},
    "gaf-adaboost-audio": {"members": 2},
}
BUILT_IN = [name for name in gaitzoo.list_models() if gaitzoo.MODELS.providers(name) == ["gaitzoo"]]


def size(model):
    return sum(parameter.numel() for parameter in model.parameters())


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_model_conforms_and_has_a_recipe_and_a_page(name):
    check_model(name, **SETTINGS.get(name, {}))
    assert name in {load_recipe(recipe).model.name for recipe in gaitzoo.list_recipes()}
    assert f"## `{name}`" in (ROOT / "docs/models.md").read_text()


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        *(("icbam-facn", {"attention": each}) for each in ("none", "se", "eca", "cbam")),
        ("icbam-facn", {"branches": 1, "separable": False, "hidden": 0}),
        ("icbam-facn", {"fine_tune": True}),
        ("fp-gcn", {"pyramid": False}),
        ("fp-gcn", {"frequency": False}),
        ("fp-gcn", {"input": {"dimensions": 2}}),
        ("mobilenet-xception-svm", {"head": "forest", "trees": 5}),
        (
            "mobilenet-xception-svm",
            {
                "backbones": ["mobilenetv1_100=random", "legacy_xception=random"],
                "input": {"size": 96},
            },
        ),
        ("gaf-adaboost-audio", {"fields": False, "circle_map": False}),
    ],
    ids=str,
)
def test_ablations_and_variants_conform(name, settings):
    check_model(name, **SETTINGS.get(name, {}) | settings)


def test_the_check_catches_a_model_that_leaks_across_a_batch():
    class Centred(nn.Module):
        def forward(self, x):
            return 50 * (x - x.mean(0)).flatten(1)

    @gaitzoo.register_model("leaky-net")
    class Leaky(gaitzoo.Classifier):
        default_input = SkeletonWindows()

        def __init__(self, task):
            super().__init__(task, Centred())

    with pytest.raises(AssertionError, match="depends on its batch"):
        check_model("leaky-net")


def test_a_clash_of_names_is_an_error_naming_both():
    with pytest.raises(GaitzooError, match="both gaitzoo and test_models"):
        gaitzoo.register_model("fp-gcn")(size)


@pytest.mark.parametrize(("side", "millions"), [(224, 2.89), (256, 3.01)])
def test_icbam_has_the_papers_parameter_count(side, millions):
    assert size(gaitzoo.create_model("icbam-facn", 5, input={"size": side})) == pytest.approx(
        millions * 1e6, rel=0.01
    )


def test_st_gcn_has_its_published_size():
    assert size(STGCN(LAYOUTS["kinect-v2"], 3)) == pytest.approx(3.1e6, rel=0.02)


def test_st_gcn_gives_each_window_of_a_large_batch_what_it_gives_it_alone():
    torch.manual_seed(0)
    net, windows = STGCN(LAYOUTS["kinect-v2"], 3, width=4).eval(), torch.randn(37, 16, 25, 3)
    torch.testing.assert_close(net(windows), torch.cat([net(one[None]) for one in windows]))


def test_the_papers_two_backbones_give_3072_features():
    names = ["mobilenetv1_100=random", "legacy_xception=random"]
    model = gaitzoo.create_model("mobilenet-xception-svm", backbones=names)
    assert model.encode(model.example(1)).shape == (1, 3072)


def test_the_frequency_filter_does_not_care_where_a_cycle_starts():
    filter, x = FrequencyFilter(12, 16), torch.randn(3, 2, 16, 4)
    assert torch.allclose(filter(x.roll(5, 2)), filter(x).roll(5, 2), atol=1e-4)


def test_a_mirror_exchanges_the_labels_that_name_a_side():
    model = gaitzoo.create_model("gait-tcn", 3, mirror=[1, 0, 2]).eval()
    x = model.example()
    assert torch.allclose(model(model.task.input.mirror(x)), model(x)[:, [1, 0, 2]], atol=1e-5)
    assert model.labels_of_copy(torch.tensor([0, 1, 2]), 1).tolist() == [1, 0, 2]


def test_boosting_formulas():
    assert samme_alpha(0.2, 6) == pytest.approx(np.log(20))
    assert circle_map(2)[1] == pytest.approx(0.9 + 0.951057 / (4 * np.pi), abs=1e-5)


@pytest.mark.parametrize(
    ("name", "dataset", "epochs"),
    [
        ("fp-gcn", "kinect", 10),
        ("icbam-facn", "gait-ist", 6),
        ("mobilenet-xception-svm", "kinect", 1),
        ("gaf-adaboost-skeleton", "kinect", 20),
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_a_plain_trainer_fits_and_tests(name, dataset, epochs, tmp_path):
    torch.manual_seed(0)
    data = gaitzoo.create_datamodule(dataset)
    model = gaitzoo.create_model(name, data.num_classes, **SETTINGS.get(name, {}))
    frozen = [part.checksum() for part in backbone.backbones(model).values()]
    trainer = pl.Trainer(max_epochs=epochs, enable_progress_bar=False)
    trainer.fit(model, data)
    accuracy = trainer.test(model, data, verbose=False)[0]["test_accuracy"]
    assert accuracy > 0.5  # of five or six classes, so that guessing gets a fifth at most
    assert list(tmp_path.rglob("*.ckpt"))
    assert frozen == [part.checksum() for part in backbone.backbones(model).values()]
