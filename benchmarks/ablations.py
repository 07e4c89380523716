"""Writes docs/ablations.md from the runs in runs.py, training any that are missing."""

from common import make_page, table
from results import GIST_HEADER, cell, gist_line
from runs import GAF_ABLATIONS

# The name of each model's runs, its row's title, and its published accuracy on GIST.
PAPERS = (
    ("fp-gcn-plain", "`fp-gcn`", "98.78%"),
    ("f-gcn", "F-GCN", "96.75%"),
    ("p-gcn", "P-GCN", "95.18%"),
    ("st-gcn", "`st-gcn`, one epoch", "94.50%"),
    ("gaf-skeleton", "`gaf-adaboost-skeleton`", "98.72%"),
)


def held_out() -> str:
    return table(GIST_HEADER, (gist_line(name, title) for name, title, _ in PAPERS))


def random_splits() -> str:
    papers = (*PAPERS, ("icbam", "`icbam-facn`", ""))  # whose paper has no figure on GIST
    rows = ([title, cell(f"{name}-random"), published] for name, title, published in papers)
    return table(["Model", "`random` (leaky)", "Paper"], rows)


def gaf_ensemble() -> str:
    rows = (
        [name.replace("-", " "), cell(f"gaf-audio-{name}"), cell(f"gaf-skeleton-{name}")]
        for name in GAF_ABLATIONS
    )
    baseline = ["`sound_svm`, the simple baseline", cell("svm-esc"), ""]
    return table(["Variant", "ESC-10", "GIST, three subjects held out"], [*rows, baseline])


if __name__ == "__main__":
    make_page("ablations", [random_splits, held_out, gaf_ensemble])
