"""Writes docs/ablations.md from the runs in runs.py, training any that are missing."""

from common import made_by, table, write_page
from results import GIST_HEADER, cell, gist_line
from runs import GAF_ABLATIONS

# Each row's title, its runs' name, and the published accuracy on GIST.
GRAPH_NETWORKS = (
    ("`fp-gcn`", "fp-gcn-plain", "98.78%"),
    ("F-GCN", "f-gcn", "96.75%"),
    ("P-GCN", "p-gcn", "95.18%"),
    ("`st-gcn`, one epoch", "st-gcn", "94.50%"),
)


def graph_networks() -> str:
    return table(GIST_HEADER, (gist_line(*model) for model in GRAPH_NETWORKS))


def gaf_ensemble() -> str:
    rows = (
        [name.replace("-", " "), cell(f"gaf-audio-{name}"), cell(f"gaf-skeleton-{name}")]
        for name in GAF_ABLATIONS
    )
    return table(["Variant", "ESC-10", "GIST, three subjects held out"], rows)


if __name__ == "__main__":
    write_page("ablations", made_by([graph_networks, gaf_ensemble]))
