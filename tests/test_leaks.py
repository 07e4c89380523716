"""A test that holds what was trained on is marked as leaky, with the cause."""

import shutil
from pathlib import Path

import pytest
from helpers import quick

import gaitzoo
from gaitzoo.core.files import fingerprint
from gaitzoo.inference.card import Provenance, file_marks

BRIEF = {"trainer.max_epochs": 1, "protocol.validation": 0}


@pytest.fixture
def manifest(demo):
    """Copies of demo walks, from (the demo's person, their name here, their fold)."""

    def write(name, *people):
        lines = ["path,label,subject,fold"]
        for number, subject, fold in people:
            for label in ("normal", "lurch"):
                copy = f"{name}-{subject}-{label}.csv"
                shutil.copy(demo("kinect") / label / f"person{number}/walk1.csv", copy)
                lines.append(f"{copy},{label},{subject},{fold}")
        Path(f"{name}.csv").write_text("\n".join(lines))
        return f"{name}.csv"

    return write


def trained(data, **changes):
    return quick(data=data, protocol="folds", set=BRIEF | changes)


def leaks(run):
    causes = [caution for caution in run.metrics["cautions"] if caution.startswith("Leaky")]
    assert run.metrics["leaky"] == bool(causes)
    return " ".join(causes)


def test_one_file_under_two_subjects(manifest):
    run = trained(manifest("a", (1, "ann", "train"), (1, "bo", "test")))
    assert "2 tested files are identical" in leaks(run)
    assert run.load().config.card.leaky


def test_one_subject_under_two_spellings(manifest):
    run = trained(manifest("a", (1, "Human1", "train"), (2, "human_01", "test")))
    assert "'Human1' and 'human_01'" in leaks(run)


def test_what_earlier_weights_saw_and_their_terms_are_inherited(manifest):
    first = trained(
        manifest("a", (1, "Ann1", "train"), (2, "bo", "test")),
        card={"terms": "Research only.", "limits": "Acted."},
        healthy="normal",
    )
    second = trained(
        manifest("b", (3, "cy", "train"), (4, "di", "test")),
        weights=str(first.folder),
        card={"terms": "Cite us."},
    )
    third = trained(
        manifest("c", (5, "ed", "train"), (6, "ann_1", "test")), weights=str(second.folder)
    )
    assert not leaks(second)
    assert "starting weights were trained on tested subjects: 'ann_1'" in leaks(third)
    config = third.load().config
    assert (config.card.subjects, config.healthy) == (["ed", "cy", "Ann1"], ["normal"])
    assert (config.card.terms, config.card.limits) == ("Cite us. Research only.", "Acted.")
    renamed = gaitzoo.evaluate(third.folder, manifest("d", (1, "stranger", "")))
    assert "2 tested files are identical" in leaks(renamed)


def test_simulated_and_real_people_are_kept_apart():
    simulated = Provenance(simulated=True, subjects=["p1"])
    tuned = Provenance(subjects=["ann"]).inheriting(simulated)
    again = Provenance(simulated=True, subjects=["p2"]).inheriting(tuned)
    assert (again.subjects_among(True), again.subjects_among(False)) == (["p2", "p1"], ["ann"])


def test_a_small_card_catches_a_part_of_a_large_set():
    digests = [fingerprint(number) for number in range(14400)]
    subjects = ["many files"] * 7199 + ["one file"]
    card = Provenance(file_marks=file_marks(digests[:7200], subjects))
    assert card.saw_files(digests[7199:7200]) == [True]
    assert len(card.model_dump_json()) < 5000
    assert any(card.saw_files(digests[:120]))
    assert not any(card.saw_files(digests[7200:]))
