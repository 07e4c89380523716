"""Copies the weights recipes' models into the package, and writes their cards into the docs.

python benchmarks/ship_weights.py [WEIGHTS...]

Only the weights that are named are trained and copied. Every card is written each time.
"""

import shutil

from common import ROOT, asked_for
from runs import RUNS, run

from gaitzoo.inference.bundle import read_config
from gaitzoo.inference.export import copy_with_graph
from gaitzoo.reports.wording import card_lines

SHIPPED = {
    "gait-tcn.multilab": "multilab-kfold",
    "gait-tcn.koa-pd-nm": "koa-pd-nm-seed0",
    "gait-id.kinect": "gait-id-both",
    "gait-tcn.gist": "gait-tcn-loso",
    "gait-tcn.gist-2d": "gait-tcn-2d-loso",
    "fp-gcn.gist": "fp-gcn-loso",
    "icbam-facn.gist": "icbam-loso",
    "gaf-adaboost-skeleton.gist": "gaf-skeleton-loso",
    "gaf-adaboost-audio.footsteps": "gaf-audio-footsteps",
}
# The first has a backbone that is not ours to ship, and sound is preprocessed in torch.
NEED_TORCH = ("icbam-facn.gist", "gaf-adaboost-audio.footsteps")
HEADING = "## Cards\n"
INTRODUCTION = """
Each bundle carries its card, with its held-out scores. [Real patients](patients.md) and
[Results](results.md) give those scores and their method.
"""

if __name__ == "__main__":
    named = asked_for("weights", SHIPPED)
    cards = []
    for name, run_name in SHIPPED.items():
        home = ROOT / "gaitzoo/weights" / name
        if name in named:
            bundle = run(run_name).folder / "model"
            shutil.rmtree(home, ignore_errors=True)
            (shutil.copytree if name in NEED_TORCH else copy_with_graph)(bundle, home)
        lines = dict(card_lines(read_config(home))) | {"Recipe": f"`{RUNS[run_name][0]}`"}
        del lines["Held-out scores"]  # the results pages have them, with their method
        cards.append(f"\n### `{name}`\n\n" + "".join(f"- **{k}:** {v}\n" for k, v in lines.items()))
    page = ROOT / "docs/weights.md"
    above = page.read_text().partition(HEADING)[0]
    page.write_text(above + HEADING + INTRODUCTION + "".join(cards))
