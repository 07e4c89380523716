import os
from pathlib import Path

import huggingface_hub
import pytest
import timm
import torch
from safetensors.torch import save_file

import gaitzoo
from gaitzoo.core.errors import GaitzooError
from gaitzoo.inference.attribution import attribute
from gaitzoo.nets.backbone import Backbone

TINY_TRANSFORMER = "test_vit"  # of 160 x 160 pictures


@pytest.fixture
def hub(monkeypatch):
    """A hub with nothing cached, which has the files in this dictionary and notes what is asked."""
    files, asked = {}, []

    def download(repo_id, filename, **_):
        asked.append(repo_id)
        if filename not in files:
            raise huggingface_hub.errors.LocalEntryNotFoundError(filename)
        return files[filename]

    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_, **__: None)
    monkeypatch.setattr(timm.models._hub, "hf_hub_download", download)
    return files, asked


def fetched(spec):
    backbone = Backbone(spec)
    backbone.fetch()
    return backbone


def test_a_cached_backbone_loads_with_no_network_and_draws_no_random_numbers(monkeypatch):
    name = "mobilenetv2_100.ra_in1k"
    expected = timm.create_model(name, pretrained=True).eval()
    monkeypatch.setattr(timm.models._hub, "hf_hub_download", None)
    backbone, state = Backbone(name), torch.get_rng_state()
    backbone.fetch()
    assert torch.equal(torch.get_rng_state(), state)
    x = torch.rand(1, 3, 64, 64)
    assert torch.allclose(backbone.net.forward_features(x), expected.forward_features(x), atol=1e-3)


@pytest.mark.parametrize("source", ["hub", "file"])
def test_a_checkpoint_in_its_authors_naming_goes_through_timms_filter(hub, source):
    donor = timm.create_model("convnext_atto").state_dict()
    theirs = {
        key.replace("stem.", "downsample_layers.0.")
        .replace("conv_dw", "dwconv")
        .replace("head.norm", "norm")
        .replace("head.fc", "head"): tensor
        for key, tensor in donor.items()
    }
    save_file(theirs, "theirs.safetensors")
    hub[0]["model.safetensors"] = "theirs.safetensors"
    backbone = fetched("convnext_atto" if source == "hub" else "convnext_atto=theirs.safetensors")
    assert all(torch.equal(donor[key], own) for key, own in backbone.net.state_dict().items())


def test_a_pickle_on_the_hub_runs_no_code(hub):
    class Code:
        def __reduce__(self):
            return os.mkdir, ("ran",)

    torch.save({"conv1.weight": Code()}, "pickle.bin")
    hub[0]["pytorch_model.bin"] = "pickle.bin"
    with pytest.raises(GaitzooError, match="weights of test_resnet cannot be"):
        fetched("test_resnet")
    assert not Path("ran").exists()


def test_no_address_is_guessed_for_a_backbone_without_weights(hub):
    with pytest.raises(GaitzooError, match="no pretrained weights.*mobilenetv2_035=random"):
        fetched("mobilenetv2_035")
    assert hub[1] == []


def test_weights_that_cannot_be_had_are_an_error_with_the_mend(hub):
    with pytest.raises(GaitzooError, match="test_resnet=/path/model.safetensors"):
        fetched("test_resnet")
    donor = Backbone("test_resnet=random")
    tensors = {key: tensor.contiguous() for key, tensor in donor.net.state_dict().items()}
    save_file(tensors, "own.safetensors")
    assert fetched("test_resnet=own.safetensors").checksum() == donor.checksum()
    del tensors["bn1.running_var"]
    save_file(tensors, "part.safetensors")
    with pytest.raises(GaitzooError, match="lacks bn1.running_var"):
        fetched("test_resnet=part.safetensors")


@pytest.mark.parametrize(
    ("name", "size", "mend"),
    [
        (TINY_TRANSFORMER, 160, "gives no single feature map"),
        ("crossvit_tiny_240", 64, "gives no single feature map"),
        ("inception_v3", 32, "cannot take pictures of 32x32.*set input.size to 299"),
    ],
)
def test_a_backbone_that_cannot_work_says_what_to_do(name, size, mend):
    with pytest.raises(GaitzooError, match=mend):
        gaitzoo.create_model("icbam-facn", backbone=f"{name}=random", input={"size": size})


def test_a_backbone_of_a_fixed_size_names_that_size():
    with pytest.raises(GaitzooError, match="only for 224x224: set input.size to 224"):
        Backbone("vit_tiny_patch16_224=random", pooled=True)(torch.zeros(1, 64, 64, 1))


def test_a_backbone_that_cannot_end_early_says_so(monkeypatch):
    monkeypatch.delattr(timm.models.ResNet, "prune_intermediate_layers")
    with pytest.raises(GaitzooError, match="cannot end at stage 3. Set model.stage to null"):
        Backbone("test_resnet=random", stage=3)


def test_a_transformer_serves_the_svm_and_its_report():
    model = gaitzoo.create_model(
        "mobilenet-xception-svm", backbones=[f"{TINY_TRANSFORMER}=random"], input={"size": 160}
    )
    assert attribute(model.eval(), model.example(1)[0].numpy(), 0).shape == (160, 160)
