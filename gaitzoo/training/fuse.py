"""`gaitzoo fuse`: a strategy fitted on runs' validation outputs and scored on their tests."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from gaitzoo.errors import GaitzooError
from gaitzoo.files import check_free
from gaitzoo.fusion.evidence import create_fusion
from gaitzoo.training.joined_runs import JoinedRuns
from gaitzoo.training.metrics import card_scores, score
from gaitzoo.training.run_folder import Run
from gaitzoo.zoo.bundle import FUSED, Config, read_config, write_fused
from gaitzoo.zoo.card import Provenance

_USUAL_NAMES = {
    "templates": "silhouettes",
    "frames": "video",
    "log-mel": "sound",
    "cycles": "skeleton",
}


def fuse(
    runs: Sequence[str | Path | Run] | Mapping[str, str | Path | Run],
    strategy: str,
    *,
    out: str | Path | None = None,
    set: Mapping[str, Any] | None = None,
) -> Run:
    """Fuse finished runs. A mapping names the sources; `set` holds the strategy's settings."""
    unfitted = create_fusion(strategy, set)
    sources = JoinedRuns(_named(runs))
    if out:
        check_free(Path(out))
    answers, folds, alone = sources.answers(unfitted)
    fitted = sources.fit(unfitted, None)
    cards = [config.card for config in sources.configs]
    facts = {
        "model": f"{strategy} of {' and '.join(sources.runs)}",
        "data": " and ".join(dict.fromkeys(card.dataset for card in cards)),
        "simulated": any(card.simulated for card in cards),
        "protocol": cards[0].protocol,
        "leaky": False,
        **score(answers),
        "source_accuracy": alone,
        "folds": folds,
        "skipped": {
            k: v for run in sources.runs.values() for k, v in run.metrics["skipped"].items()
        },
    }
    card = Provenance(
        dataset=facts["data"],
        simulated=facts["simulated"],
        subjects=list(dict.fromkeys(subject for card in cards for subject in card.subjects)),
        protocol=facts["protocol"],
        scores=card_scores(facts),
        **{
            key: " ".join(dict.fromkeys(getattr(c, key) for c in cards)).strip()
            for key in ("data", "terms", "limits")
        },
    )
    parameters = {
        "strategy": strategy,
        "settings": fitted.model_dump(mode="json"),
        "sources": [*sources.runs],
    }
    fused = Run.create(Path(out) if out else None, "fuse")
    config = Config(model=FUSED, parameters=parameters, classes=sources.classes, card=card)
    bundles = {name: run.folder / "model" for name, run in sources.runs.items()}
    write_fused(fused.folder / "model", config, bundles)
    fused.write_results(answers, facts | {"n_skipped": len(facts["skipped"])})
    return fused


def _named(runs: Sequence[Any] | Mapping[str, Any]) -> dict[str, Run]:
    """Sources are named for what they take or, if two take the same, for their folders."""
    given = runs.values() if isinstance(runs, Mapping) else runs
    opened = [run if isinstance(run, Run) else Run(Path(run)) for run in given]
    if len({run.folder.resolve() for run in opened}) < max(len(opened), 2):
        raise GaitzooError("fuse takes two or more different runs.")
    for run in opened:
        if run.metrics["leaky"] or run.metrics["protocol"] == "gallery-probe":
            raise GaitzooError(
                f"{run.folder} cannot be fused: its split is leaky, or gallery-probe."
            )
    kinds = [read_config(run.folder / "model").preprocessing.get("kind", FUSED) for run in opened]
    choices = [
        [_USUAL_NAMES.get(kind, kind) for kind in kinds],
        [run.folder.name for run in opened],
    ]
    for names in [list(runs)] if isinstance(runs, Mapping) else choices:
        if len({n.lower() for n in names if re.fullmatch(r"\w[\w.-]*", n)}) == len(opened):
            return dict(zip(names, opened, strict=True))
    raise GaitzooError("Give each source a plain name of its own: gaitzoo fuse left=RUN right=RUN")
