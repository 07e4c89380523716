import json

import numpy as np
import pytest
from helpers import predictions, quick, relabelled

import gaitzoo
from gaitzoo.core.errors import GaitzooError
from gaitzoo.evaluation.run_folder import Run
from gaitzoo.fusion import Evidence, Fused, Fusion, rules, ttao
from gaitzoo.fusion.evidence import Opinion, create_fusion
from gaitzoo.inference.panel import Panel

MASSES = np.array([[[0.5, 0.2, 0.3], [0, 0.9, 0.1], [0.55, 0.1, 0.35]]])
STRATEGIES = ["mean", "product", "dempster-shafer", "ttao-dset"]


def evidence(*events, known=("ab", "ab"), classes="ab"):
    return Evidence.gather(events, known, classes)


def test_published_values():
    everyone = np.ones((1, 3), bool)
    assert rules.jousselme(*MASSES[0, :2]) == pytest.approx(0.6245, abs=1e-4)
    murphy = rules.recombined(MASSES, np.full((1, 3), 1 / 3), everyone)
    assert murphy[0] == pytest.approx([0.35, 0.5224, 0.1276], abs=1e-4)
    support = (1 - rules.jousselme(MASSES[0, :, None], MASSES[0])).sum(1) - 1
    deng = rules.recombined(MASSES, support[None] / support.sum(), everyone)
    assert deng[0] == pytest.approx([0.5816, 0.2439, 0.1745], abs=1e-4)


def test_dempsters_rule_with_mass_on_the_frame_worked_by_hand():
    # a: .6 * .5 = .3;  b: .4 * .5 = .2;  frame: .4 * .5 = .2;  conflict: .3
    assert rules.dempster(np.array([[[0.6, 0], [0, 0.5]]]))[0] == pytest.approx([4 / 7, 3 / 7])


@pytest.mark.parametrize("name", STRATEGIES)
def test_total_conflict_an_absent_source_and_different_classes(name):
    combine = create_fusion(name).combine
    clash = evidence([Opinion({"a": 1}, 0.5), Opinion({"b": 1}, 0.5)])
    assert clash.conflict() == 1
    assert combine(clash).probabilities[0] == pytest.approx([0.5, 0.5])
    alone = combine(
        evidence([None, Opinion({"c": 0.1, "d": 0.9}, 0.1)], known=("ab", "cd"), classes="abcd")
    )
    assert alone.probabilities[0] == pytest.approx([0, 0, 0.1, 0.9], abs=0.01)
    assert alone.weights.tolist() == [[0, 1]]


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("ttao-dset", {}),
        ("ttao-dset", {"ttao": False}),
        ("ttao-dset", {"wgan": True}),
        ("dempster-shafer", {}),
    ],
    ids=str,
)
def test_a_strategy_learns_to_distrust_a_source_that_is_sure_and_wrong(name, settings):
    right, wrong = Opinion({"a": 0.85, "b": 0.15}, 0.7), Opinion({"a": 0.01, "b": 0.99}, 0.3)
    events = evidence(*[[right, wrong], [right, right]] * 15)
    unfitted = create_fusion(name, settings)
    assert unfitted.combine(events).probabilities[0].argmax() == 1
    fitted = unfitted.fit(events, np.zeros(30, int)).combine(events)
    assert fitted.probabilities[0].argmax() == 0
    assert fitted.weights[0, 0] > 0.6


class Surest(Fusion):
    """A plugin that knows nothing of declining."""

    def combine(self, evidence):
        shares = evidence.probabilities
        surest = shares[np.arange(len(shares)), shares.max(2).argmax(1)]
        return Fused(surest, np.ones(shares.shape[:2]))


@pytest.fixture(params=[*STRATEGIES, "plugin"])
def decide(request):
    strategy = Surest() if request.param == "plugin" else create_fusion(request.param)
    panel = Panel({"legs": "ab", "ears": "ab"})
    return lambda *event: panel.decide(strategy, [event])[0]


SAYS_A, SAYS_B = Opinion({"a": 0.95, "b": 0.05}, 0.25), Opinion({"a": 1e-4, "b": 0.9999}, 0.1)


@pytest.mark.parametrize("declined", [{"strangeness": 1.2}, {"reason": "nobody walks"}], ids=str)
def test_a_source_that_declines_is_as_one_that_is_absent(decide, declined):
    verdict = decide(SAYS_A, SAYS_B._replace(**declined))
    assert verdict.probabilities == pytest.approx(decide(SAYS_A, None).probabilities)
    assert (verdict.reason, verdict.weights.tolist(), verdict.conflict) == (None, [1, 0], 0)


def test_an_event_that_all_decline_has_their_reasons_and_a_top_class(decide):
    verdict = decide(Opinion({}, 0, True, "nobody walks"), SAYS_B._replace(reason="only noise"))
    assert verdict.reason == "legs: nobody walks; ears: only noise"
    assert verdict.probabilities.argmax() == 1


def test_sources_that_flatly_disagree_give_no_label(decide):
    assert decide(SAYS_A, SAYS_B).reason == "the sources disagree: legs says a, ears says b"


def test_a_label_needs_a_fused_probability_that_supports_it():
    distrusting = create_fusion("dempster-shafer", {"reliability": [0.5, 0.5]})
    (verdict,) = Panel({"legs": "ab", "ears": "ab"}).decide(distrusting, [[SAYS_A, None]])
    assert "not sure enough" in verdict.reason


def test_fuse_names_the_labels_that_it_cannot_match(demo):
    def run(**names):
        return quick(data=relabelled(demo, names), set={"protocol.validation": 0})

    first = run(normal="normal", lurch="lurch")
    with pytest.raises(GaitzooError, match="different labels: 'normal' and 'healthy'"):
        gaitzoo.fuse([first, run(normal="healthy", lurch="lurch")], "mean")
    fused = gaitzoo.fuse({"one": first, "two": run(normal="Normal.", steppage="drop")}, "mean")
    assert fused.metrics["classes"] == fused.load().classes == ["lurch", "normal", "drop"]
    assert "The label 'Normal.' of two was taken for 'normal'." in fused.metrics["cautions"]
    assert fused.metrics["n_test"] == 3


def test_ttao_finds_a_known_minimum():
    best = ttao.minimise(
        lambda x: ((x - [1, -2, 3]) ** 2).sum(), np.full(3, -5), np.full(3, 5), iterations=60
    )
    assert best == pytest.approx([1, -2, 3], abs=0.1)


def test_a_fused_bundle_predicts_as_it_was_scored(skeleton_run, sound_run, demo, cli):
    assert cli("fuse", skeleton_run.folder, sound_run.folder, "--strategy", "ttao-dset")[0] == 0
    run = Run.latest("fuse")
    row = predictions(run)[0]
    sound = f"sound={demo('footsteps') / row['recording']}.wav"
    status, out, _ = cli(
        "predict",
        run.folder,
        f"skeleton={row['path']}",
        sound,
        sound,
        "--json",
        "--report",
        "r.html",
    )
    both, alone = map(json.loads, out.splitlines())
    assert status == 0
    assert both["label"] == row["label"]
    assert both["probabilities"][row["label"]] >= 0.8
    assert sum(both["fusion"]["weights"].values()) == pytest.approx(1)
    assert 0 <= both["fusion"]["conflict"] <= 1
    assert alone["fusion"]["weights"] == {"skeleton": 0, "sound": 1}
    assert run.metrics["n_test"] == 24
    assert "named inputs: skeleton=FILE sound=FILE" in cli("predict", run.folder, row["path"])[2]


@pytest.mark.parametrize("change", [{"seed": 1}, {"protocol.name": "random"}], ids=str)
def test_runs_whose_splits_would_leak_are_refused(skeleton_run, change):
    other = gaitzoo.train(
        "gait_tcn", set={"trainer.max_epochs": 1, "trainer.least_batches": 0} | change
    )
    with pytest.raises(GaitzooError, match="leak"):
        gaitzoo.fuse([skeleton_run, other], "mean")
