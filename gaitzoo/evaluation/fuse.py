"""`gaitzoo fuse`: a strategy fitted on runs' validation outputs and scored on their tests."""

import re
from collections.abc import Mapping, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

from gaitzoo.core.errors import GaitzooError
from gaitzoo.core.files import check_free
from gaitzoo.core.registry import FUSION
from gaitzoo.evaluation.fold_outputs import FoldOutputs
from gaitzoo.evaluation.joined_runs import JoinedRuns
from gaitzoo.evaluation.run_folder import Run
from gaitzoo.fusion.evidence import create_fusion
from gaitzoo.inference.bundle import FUSED, Config, read_config, write_fused
from gaitzoo.inference.card import Provenance, card_scores
from gaitzoo.targets.class_scores import score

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
    """Fit a fusion of finished runs, score it on their tests, and save it.

    Args:
        runs: Two or more runs with the same split. A mapping names them.
        strategy: A name from `gaitzoo list fusion`.
        out: An empty folder; by default the next `runs/fuse-<n>`.
        set: The strategy's settings.

    Returns:
        The fused run. Its model holds a copy of each source.

    Raises:
        GaitzooError: If fusing the runs would leak, or their labels or recordings do not match.
    """
    unfitted = create_fusion(strategy, set)
    named = _named(runs)
    sources = JoinedRuns({name: FoldOutputs(run) for name, run in named.items()})
    if out:
        check_free(Path(out))
    answers = sources.answers(unfitted)
    scores = score(answers)
    card = _card([config.card for config in sources.configs], card_scores(scores))
    skipped = {path: why for run in named.values() for path, why in run.metrics["skipped"].items()}
    facts = {
        "model": f"{strategy} of {' and '.join(named)}",
        "data": card.dataset,
        "simulated": card.simulated,
        "protocol": card.protocol,
        "leaky": False,
        "calibrated": all(config.calibration.fitted for config in sources.configs),
        **scores,
        "source_accuracy": sources.accuracy_alone(),
        "folds": sources.describe(answers),
        "n_skipped": len(skipped),
        "skipped": skipped,
    }
    parameters = {
        "strategy": strategy,
        "settings": sources.fit(unfitted, None).model_dump(mode="json"),
        "sources": list(named),
    }
    config = Config(
        model=FUSED,
        package=FUSION.package(strategy),
        parameters=parameters,
        classes=sources.panel.classes,
        healthy=sources.healthy,
        card=card,
    )
    fused = Run.create(Path(out) if out else None, "fuse")
    bundles = {name: run.folder / "model" for name, run in named.items()}
    write_fused(fused.folder / "model", config, bundles)
    fused.write_results(answers, facts, sources.cautions())
    return fused


def _card(cards: list[Provenance], scores: dict[str, float]) -> Provenance:
    card = Provenance(
        data=" ".join(dict.fromkeys(each.data for each in cards)).strip(),
        dataset=" and ".join(dict.fromkeys(each.dataset for each in cards)),
        simulated=any(each.simulated for each in cards),
        protocol=cards[0].protocol,
        scores=scores,
    )
    return reduce(Provenance.inheriting, cards, card)


def _named(runs: Sequence[Any] | Mapping[str, Any]) -> dict[str, Run]:
    """Sources are named for what they take or, if two take the same, for their folders."""
    given = runs.values() if isinstance(runs, Mapping) else runs
    opened = [run if isinstance(run, Run) else Run(Path(run)) for run in given]
    if len({run.folder.resolve() for run in opened}) < max(len(opened), 2):
        raise GaitzooError("fuse takes two or more different runs.")
    for run in opened:
        if run.metrics["leaky"]:
            raise GaitzooError(f"{run.folder} cannot be fused: it is leaky, as its report says.")
        if run.metrics.get("target") == "score":
            raise GaitzooError(f"{run.folder} cannot be fused: a score gives no classes.")
        if "rank1" in run.metrics:
            raise GaitzooError(f"{run.folder} cannot be fused: matching people gives no classes.")
    if isinstance(runs, Mapping):
        namings = [list(runs)]
    else:
        namings = [[_usual_name(run) for run in opened], [run.folder.name for run in opened]]
    for names in namings:
        usable = {name.lower() for name in names if re.fullmatch(r"\w[\w.-]*", name)}
        if len(usable) == len(opened):
            return dict(zip(names, opened, strict=True))
    raise GaitzooError("Give each source a plain name of its own: gaitzoo fuse left=RUN right=RUN")


def _usual_name(run: Run) -> str:
    kind = read_config(run.folder / "model").preprocessing.get("kind", FUSED)
    return _USUAL_NAMES.get(kind, kind)
