from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from gaitzoo.data.dataset import Row
from gaitzoo.data.protocols import subject_of
from gaitzoo.data.traits import timing_of
from gaitzoo.evaluation.confounds import confounds
from gaitzoo.inputs import Samples
from gaitzoo.recordings import Pictures, Sound
from gaitzoo.targets.answers import DISAGREEMENT, Answers
from gaitzoo.targets.classes import Classes
from gaitzoo.targets.score import Score

LABELS = ["ill"] * 9 + ["well"] * 6
TWO = Classes(["ill", "well"])


def found(rng, labels=LABELS, target=TWO, of_the_last_six=()):
    """Three like walks of each person, whose traits are random but for those that are given."""
    rows, timings = [], []
    for number, label in enumerate(labels):
        own = {
            "rate": rng.choice([25, 30]),
            "seconds": rng.uniform(3, 9),
            "suffix": rng.choice(["csv", "json"]),
            "view": rng.choice(["left", "right"]),
        } | dict(of_the_last_six if number >= len(labels) - 6 else ())
        for walk in range(3):
            path = Path(f"{number}-{walk}.{own['suffix']}")
            rows.append(Row(path, label, f"p{number}", str(walk), own["view"]))
            timings.append((own["rate"] * rng.uniform(0.99, 1.01), own["seconds"]))
    prepared = SimpleNamespace(rows=rows, timings=timings, domains=[{}] * len(rows))
    return confounds(prepared, target, subject_of)


@pytest.mark.parametrize(
    ("trait", "given"),
    [
        ("frame rate", {"rate": 50}),
        ("duration", {"seconds": 20}),
        ("file format", {"suffix": "C3D"}),
        ("view", {"view": "front"}),
    ],
)
def test_a_trait_that_goes_with_the_label_is_caught(trait, given):
    caught = found(np.random.default_rng(0), of_the_last_six=given)
    assert caught == {trait: {"balanced_accuracy": pytest.approx(1, abs=0.1), "chance": 0.5}}


def test_so_is_one_that_goes_with_a_score():
    labels = [str(10 + 3 * k) for k in range(18)]
    assert list(found(np.random.default_rng(0), labels, Score(), {"rate": 50})) == ["frame rate"]


def test_traits_that_only_go_with_the_person_are_seldom_blamed():
    rng = np.random.default_rng(1)
    assert sum(bool(found(rng)) for _ in range(40)) <= 3


def test_the_timing_of_video_and_sound():
    video = Pictures(lambda: ((k / 50, None) for k in range(100)))
    samples = Samples(np.zeros((2, 1)), times=np.array([[0.2, 1.0], [1.0, 1.8]]))
    assert timing_of(video, samples) == pytest.approx((50, 1.6))
    assert timing_of(Sound(np.zeros(24000), 16000), samples) == (16000, 1.5)


def test_a_person_gets_one_answer_unless_their_walks_disagree():
    people = ["ann", "ann", "bo", "bo", "cy", "cy"]
    rows = [Row(Path(str(k)), "ill", name, str(k)) for k, name in enumerate(people)]
    ill = np.array([0.9, 0.4, 0.95, 0.1, 0.6, 0.7])
    reasons = [None, "unsure", None, None, "unsure", "unsure"]
    answers = Answers(rows, ["ill", "well"], np.c_[ill, 1 - ill], reasons, ["1"] * 6)
    pooled = answers.by_person()
    assert pooled.probabilities[:, 0] == pytest.approx([0.65, 0.525, 0.65])
    assert pooled.reasons == [None, DISAGREEMENT, "unsure"]
    answers.rows[1] = Row(Path("1"), "well", "ann", "1")
    assert answers.by_person() is None
