"""Writes docs/study-results.md: `small_study` beside its baselines, on real data."""

from collections.abc import Callable
from functools import cache
from typing import Any

import pandas as pd
import tally
from common import ROOT, WORK, make_page, real, table
from runs import run

import gaitzoo
from gaitzoo.core.settings import read_yaml
from gaitzoo.data.sources import open_source
from gaitzoo.evaluation.comparison import Comparison
from gaitzoo.reports.comparison_tables import markdown_table

DRAWS, SEEDS = 5, 3
GIST_PEOPLE, GIST_WALKS = 4, 3  # to train on: so many walks of each class from each person
KOA_PEOPLE = 5  # of each class
UNSEEN_IN_GIST = read_yaml(ROOT / "benchmarks/set_aside.yaml")["gist"]


def recipes(without: str) -> dict[str, Any]:
    """The recipes to compare. `small_study` starts from weights that never saw this data set."""
    start = run(f"multilab-without-{without}").folder
    return {
        "small_study": {"extends": "small_study", "weights": str(start)},
        "gait_tcn": "gait_tcn",
        "measures": "measures",
        "speed_alone": "speed_alone",
    }


def compared(name: str, without: str, manifest: pd.DataFrame, **options: Any) -> Comparison:
    comparison = gaitzoo.compare(recipes(without), manifest, out=WORK / name, **options)
    assert not comparison.table.leaky.any(), comparison.results["cautions"]
    return comparison


def rows_of(name: str, folder: str, **settings: Any) -> pd.DataFrame:
    rows = open_source(name, real(folder), settings).rows
    columns = ["path", "label", "subject", "recording", "fold"]
    return pd.DataFrame(
        [[getattr(row, column) for column in columns] for row in rows], None, columns
    )


@cache
def gist_walks() -> pd.DataFrame:
    """One sensor's file of each walk, drawn at random."""
    return rows_of("gist", "gist").groupby("recording").sample(1, random_state=0)


def gist_draw(draw: int) -> pd.DataFrame:
    walks = gist_walks()
    is_tested = walks.subject.isin(UNSEEN_IN_GIST)
    others = sorted(set(walks.subject[~is_tested]))
    people = (others * 2)[draw : draw + GIST_PEOPLE]
    of_people = walks[walks.subject.isin(people)].groupby(["subject", "label"])
    trained = of_people.sample(GIST_WALKS, random_state=draw)
    return pd.concat([trained.assign(fold="train"), walks[is_tested].assign(fold="test")])


def koa_draw(draw: int) -> pd.DataFrame:
    walks = rows_of("manifest", "koa-pd-nm/openpose.csv")
    people = walks.drop_duplicates("subject").groupby("label").sample(KOA_PEOPLE, random_state=draw)
    return walks.assign(fold=walks.subject.isin(people.subject).map({True: "train", False: "test"}))


def over_draws(name: str, draw: Callable[[int], pd.DataFrame], healthy: str) -> str:
    """Each recipe's mean scores over the draws, and its balanced accuracy in each."""
    options = {"protocol": "folds", "set": {"healthy": healthy}}
    tables = [compared(f"few-{name}-{k}", name, draw(k), **options).table for k in range(DRAWS)]
    rows = []
    for recipe in recipes(name):
        own = pd.DataFrame([each.loc[recipe] for each in tables])
        each_draw = ", ".join(f"{score:.0%}" for score in own.balanced_accuracy)
        others = ("ill_called_well", "well_called_ill", "declined", "answered_wrongly")
        balanced = f"{own.balanced_accuracy.mean():.1%} ({each_draw})"
        rows.append([recipe, balanced, *(f"{own[key].mean():.1%}" for key in others)])
    header = ["Recipe", "Balanced accuracy (each draw)", *tally.HEADER, "Answered wrongly"]
    return table(header, rows)


def few_actors() -> str:
    return over_draws("gist", gist_draw, "normal")


def few_patients() -> str:
    return over_draws("koa-pd-nm", koa_draw, "healthy")


def osteoarthritis_grade() -> str:
    walks = rows_of("manifest", "koa-pd-nm/openpose.csv", label="severity")
    graded = walks[~walks.subject.str.startswith("PD")]
    options = {"seeds": SEEDS, "set": {"target": "score", "healthy": "0"}}
    return markdown_table(compared("koa-grade", "koa-pd-nm", graded, **options).results)


def older_adults() -> str:
    walks = rows_of("manifest", "older-adults")
    options = {"seeds": SEEDS, "protocol": "folds", "set": {"healthy": "healthy"}}
    return markdown_table(compared("older-adults", "older-adults", walks, **options).results)


if __name__ == "__main__":
    tables = [few_actors, few_patients, osteoarthritis_grade, older_adults]
    make_page("studies", tables, page="study-results")
