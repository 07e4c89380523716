"""Every training run behind the results page and the shipped weights.

    python benchmarks/runs.py [NAME...]

A finished run is kept, and an interrupted one resumes.
"""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from common import WORK, asked_for, casia_a, esc_10, real

import gaitzoo
from gaitzoo.core.files import write_text
from gaitzoo.evaluation.comparison import Comparison
from gaitzoo.evaluation.run_folder import Run

GIST, SOUNDS = partial(real, "gist"), partial(real, "sounds/manifest.csv")
ALL_SETS, KOA_PD_NM = partial(real, ""), partial(real, "koa-pd-nm")
EIGHT_ONE_ONE = {"protocol": "random", "protocol.test": 0.1, "protocol.validation": 0.111}
FOUR_TO_ONE = {"protocol": "random", "protocol.test": 0.2}
THREE_TO_ONE = {"protocol": "random", "protocol.test": 0.25}
LOSO, FOLDS = {"protocol": "loso"}, {"protocol": "folds"}
# Each fold sets a share of its training side apart to calibrate on, and does not train on it.
SET_APART: dict[str, Any] = {"protocol.out_of_fold": False, "protocol.refit": None}
PLAIN_INPUT = {"input": {}} | SET_APART  # as `st-gcn` has it: no blanks, and no mending

# Each model's recipe, and its changes.
ON_GIST: dict[str, tuple[str, dict[str, Any]]] = {
    "gait-tcn": ("weights/gait_tcn", {}),
    "gait-tcn-2d": ("weights/gait_tcn_2d", {}),
    "fp-gcn": ("weights/fp_gcn", {}),
    "fp-gcn-plain": ("fp_gcn", PLAIN_INPUT),
    "f-gcn": ("fp_gcn", PLAIN_INPUT | {"model.pyramid": False}),
    "p-gcn": ("fp_gcn", PLAIN_INPUT | {"model.frequency": False}),
    "st-gcn": ("st_gcn", {"trainer.max_epochs": 1} | SET_APART),
    "icbam": ("weights/icbam", {}),
    "icbam-two-views": ("icbam_two_views", {"healthy": "normal"} | SET_APART),
    "gaf-skeleton": ("weights/gaf_skeleton", {}),
}
PAPERS_SPLITS = {
    **dict.fromkeys(("fp-gcn-plain", "f-gcn", "p-gcn", "st-gcn"), EIGHT_ONE_ONE),
    "icbam": FOUR_TO_ONE,
    "gaf-skeleton": THREE_TO_ONE,
}
THREE_SEEDS = ("gait-tcn", "fp-gcn")
COMPARED = WORK / "gist"  # where those are trained
GAF_ABLATIONS: dict[str, dict[str, Any]] = {
    "whole": {},
    "one-network": {"model.members": 1},
    "no-fields": {"model.fields": False},
    "no-circle-map": {"model.circle_map": False},
}
# For weights that only serve to start from: a few people are tested, and none calibrates them.
ONE_TRAINING = {"protocol": "holdout", "protocol.test": 0.01, "protocol.validation": 0}
THREE_HELD_OUT = {"protocol": "holdout", "protocol.test": 0.3}

RUNS: dict[str, tuple[str, Callable[[], Path], dict[str, Any]]] = {
    **{f"{name}-loso": (recipe, GIST, own | LOSO) for name, (recipe, own) in ON_GIST.items()},
    **{
        f"{name}-random": (ON_GIST[name][0], GIST, ON_GIST[name][1] | split)
        for name, split in PAPERS_SPLITS.items()
    },
    **{
        f"icbam-two-views-loso-seed{seed}": (
            "icbam_two_views",
            GIST,
            ON_GIST["icbam-two-views"][1] | LOSO | {"seed": seed},
        )
        for seed in (1, 2)
    },
    "multilab-kfold": ("weights/multilab", ALL_SETS, {}),
    "multilab-lolo": ("weights/multilab", ALL_SETS, {"protocol": "lolo"}),
    **{
        f"{name}-seed{seed}": ("weights/koa_pd_nm", KOA_PD_NM, own | {"seed": seed})
        for name, own in {"koa-pd-nm": {}, "koa-openpose": {"data.views": ["openpose"]}}.items()
        for seed in range(3)
    },
    **{
        f"multilab-without-{name}": (
            "weights/multilab",
            ALL_SETS,
            ONE_TRAINING | {f"data.sets.{name}": None},
        )
        for name in ("gist", "koa-pd-nm", "older-adults")
    },
    **{
        f"gait-id-{cues}": (
            "weights/gait_id",
            partial(real, "kinect-v1-people"),
            {"model.cues": cues},
        )
        for cues in ("both", "size", "movement")
    },
    "identity-casia-a": ("identity_silhouettes", partial(casia_a, "00"), {"protocol": "kfold"}),
    "icbam-casia-a": ("icbam", partial(casia_a, "00"), FOLDS),
    "svm-casia-a": ("mobilenet_xception_svm", casia_a, FOLDS | {"protocol.per_view": True}),
    "gaf-audio-footsteps": ("weights/gaf_audio", SOUNDS, FOLDS),
    "svm-footsteps": ("sound_svm", SOUNDS, FOLDS | SET_APART),
    "svm-esc": ("sound_svm", esc_10, FOLDS | SET_APART),
    **{
        f"gaf-audio-{name}": ("gaf_audio", esc_10, FOLDS | SET_APART | own)
        for name, own in GAF_ABLATIONS.items()
    },
    **{
        f"gaf-skeleton-{name}": ("gaf_skeleton", GIST, THREE_HELD_OUT | own)
        for name, own in GAF_ABLATIONS.items()
    },
}


def run(name: str) -> Run:
    """The named run, trained now if it has not been."""
    model = name.removesuffix("-loso")
    if model in THREE_SEEDS:
        first_seed = Comparison(COMPARED).run(model, 0)
        return first_seed if first_seed.finished else three_seeds().runs[model][0]
    return finished(name, *RUNS[name])


def three_seeds() -> Comparison:
    """The main models on GIST. The first seed of each is its run named `-loso`."""
    recipes = {name: ON_GIST[name][0] for name in THREE_SEEDS}
    return gaitzoo.compare(recipes, GIST(), protocol="loso", seeds=3, out=COMPARED)


def finished(name: str, recipe: str, data: Callable[[], Path], changes: dict[str, Any]) -> Run:
    """The run that is kept under this name, which is trained or resumed if it is not finished."""
    folder = WORK / name
    if not Run(folder).finished:
        gaitzoo.train(recipe, data(), out=folder, set=changes, resume=folder.exists())
    return Run(folder)


def kept(name: str, key: str, measure: Callable[[], Any]) -> Any:
    """A measurement of a run's models, made once and kept in its folder."""
    path = run(name).folder / f"{key}.json"
    if not path.exists():
        write_text(path, json.dumps(measure()))
    return json.loads(path.read_text())


if __name__ == "__main__":
    for name in asked_for("run", RUNS) or RUNS:
        metrics = run(name).metrics
        accuracy, answered = metrics["accuracy"], metrics["answered"]
        print(f"{name}: {accuracy:.2%}, {answered:.2%} answered", flush=True)
