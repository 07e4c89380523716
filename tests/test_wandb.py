"""Logging to Weights & Biases, through a stand-in for its runs. No test reaches a server."""

import json
import os
import socket
from pathlib import Path
from unittest.mock import MagicMock

import pytest
from helpers import quick

from gaitzoo.models.gradient import Classifier
from gaitzoo.training import wandb_log
from gaitzoo.training.recipe import load_recipe

wandb = pytest.importorskip("wandb")
OFFLINE = {"trainer.logger": "wandb-offline", "trainer.max_epochs": 1}


@pytest.fixture
def init(monkeypatch):
    """In the place of `wandb.init`."""
    made = MagicMock(return_value=MagicMock(id="first"))
    monkeypatch.setattr(wandb, "init", made)
    return made


def logged(wandb_run):
    return {key: value for call in wandb_run.log.mock_calls for key, value in call.args[0].items()}


def test_all_folds_share_one_run_that_names_no_file_and_no_subject(init, demo):
    subjects = sorted({path.name for path in demo("kinect").glob("*/*")})
    changes = OFFLINE | {"protocol.only": subjects[:2], "protocol.out_of_fold": False}
    run = quick(data=demo("kinect"), protocol="loso", set=changes)
    wandb_run = init.return_value
    assert init.call_count == 1 and init.call_args.kwargs["mode"] == "offline"
    wandb_run.finish.assert_called_once_with()

    config = wandb_run.config.setdefaults.call_args.args[0]
    summary = wandb_run.summary.update.call_args.args[0]
    values = logged(wandb_run)
    chart = values.pop("confusion_matrix").table.data
    assert (config["model"]["width"], config["model"]["depth"]) == (8, 4)
    assert summary["accuracy"] == run.metrics["accuracy"]
    assert [count for *_, count in chart] == sum(run.metrics["confusion_matrix"], [])
    assert {"fold-1/train_loss", "fold-2/train_loss"} <= values.keys()
    curves = [name for name in values if name.endswith("/train_loss")]
    assert len(curves) == len(list(run.folder.rglob("metrics.csv")))
    sent = json.dumps([config, summary, values, chart])
    assert "root" not in config["data"]
    assert not [private for private in [*subjects, demo("kinect").parent.name] if private in sent]


def test_a_run_that_is_open_is_joined_and_left_open(init, monkeypatch):
    monkeypatch.setattr(wandb, "run", MagicMock(offline=True))
    run = quick(set=OFFLINE)
    assert not init.called and not wandb.run.finish.called
    assert wandb.run.summary.update.call_args.args[0]["accuracy"] == run.metrics["accuracy"]


def test_a_failed_run_is_marked_and_is_continued_on_resuming(init):
    with pytest.MonkeyPatch.context() as patch, pytest.raises(MemoryError):
        patch.setattr(Classifier, "on_after_backward", MagicMock(side_effect=MemoryError))
        quick(set=OFFLINE, out="run")
    init.return_value.finish.assert_called_once_with(exit_code=1)
    quick(set=OFFLINE, out="run", resume=True)
    assert [call.kwargs["id"] for call in init.call_args_list] == [None, "first"]


def test_an_offline_recipe_keeps_out_of_an_online_run_and_people_go_unnamed(init, monkeypatch):
    monkeypatch.setattr(wandb, "run", MagicMock(offline=False))
    scores = {"classes": ["ann", "bob"], "confusion_matrix": [[2, 1], [0, 3]]}
    run = MagicMock(folder=Path(), metrics=scores)
    with wandb_log.logging_to_wandb(load_recipe("gait_tcn", OFFLINE), run, labels_are_people=True):
        pass
    assert not wandb.run.mock_calls
    chart = logged(init.return_value)["confusion_matrix"].table.data
    assert chart[1] == ["Class_1", "Class_2", 1]


def test_it_goes_online_once_it_is_logged_in_to_any_server(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith("WANDB_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("WANDB_CONFIG_DIR", str(tmp_path))
    monkeypatch.setenv("WANDB_ERROR_REPORTING", "false")

    def goes_online():
        wandb.teardown()  # forget the settings that it has read
        try:
            return wandb_log._can_go_online()
        finally:
            wandb.teardown()

    with socket.create_server(("127.0.0.1", 0)) as server:
        # These two files are what `wandb login --host` leaves behind.
        host = f"127.0.0.1:{server.getsockname()[1]}"
        Path("settings").write_text(f"[default]\nbase_url = http://{host}\n")
        assert not goes_online()
        Path("netrc").write_text(f"machine {host}\n  login user\n  password {'0' * 40}\n")
        assert goes_online()
        server.setblocking(False)
        with pytest.raises(BlockingIOError):  # nobody has connected
            server.accept()
