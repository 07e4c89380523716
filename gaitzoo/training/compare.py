"""`gaitzoo compare`: several recipes on the same folds and seeds, and one table of them."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gaitzoo.core.console import console
from gaitzoo.core.errors import GaitzooError
from gaitzoo.data.dataset import Row
from gaitzoo.evaluation.comparison import Comparison
from gaitzoo.evaluation.fold_outputs import FoldOutputs
from gaitzoo.evaluation.paired import Entry, compared
from gaitzoo.evaluation.run_folder import Run
from gaitzoo.training.experiment import Experiment, prepare_each, source_of
from gaitzoo.training.recipe import Recipe
from gaitzoo.training.resolving import resolved_recipe
from gaitzoo.training.train import as_changes, carry_out, describe

if TYPE_CHECKING:
    from pandas import DataFrame

type GivenRecipe = str | Path | Mapping[str, Any]

# The keys of a protocol that decide who is tested. The others are each recipe's own affair.
TESTING_KEYS = {"name", "test", "folds", "per_view", "only", "identity"}
MOST_SEEDS = 100  # ten are plenty
_PLAIN_NAME = re.compile(r"\w[\w+-]*")  # which is safe as a folder's, and is no table's


def compare(
    recipes: Sequence[GivenRecipe] | Mapping[str, GivenRecipe],
    data: str | Path | DataFrame | None = None,
    *,
    protocol: str | None = None,
    seeds: int = 1,
    out: str | Path | None = None,
    set: Mapping[str, Any] | None = None,
    resume: bool = False,
    **reading: Any,
) -> Comparison:
    """Train several recipes on the same folds and seeds, and test each against the first.

    The first recipe also sets the data's layout, the split, the first seed and the healthy classes.
    A recording that any recipe cannot use is left out of all, so that all score the same ones.

    Args:
        recipes: Each as `train` takes it. A mapping names them; otherwise they go by their files.
        data: A manifest, as a file or a pandas DataFrame, or a data set's folder.
        protocol: The name of a protocol, in the place of the first recipe's.
        seeds: How many times each recipe is trained. The split stays the same.
        out: An empty folder, or that of an earlier comparison, which then goes on and may gain
            recipes or seeds. By default, the next `runs/compare-<n>`.
        set: Changes to every recipe, such as `{"target": "score", "data.label": "updrs"}`.
        resume: With no `out`, go on with the latest comparison.
        **reading: Reading options, such as `fps=25`.

    Returns:
        The finished comparison, with its `table`, `results` and `runs`.

    Raises:
        GaitzooError: If a recipe, the data or the folder cannot be used, or the recipes do not
            learn the same labels.
    """
    if not 1 <= seeds <= MOST_SEEDS:
        raise GaitzooError(f"compare takes from 1 to {MOST_SEEDS} seeds.")
    if out is not None:
        Comparison(out).check_usable()  # before the data is read, which can take minutes
    changes = {**(set or {}), **as_changes(data, protocol, reading)}
    resolved: dict[str, Recipe] = {}
    for name, given in _named(recipes).items():
        resolved[name] = _resolved(name, given, changes)
        changes.setdefault("data.name", resolved[name].data.name)
    experiments = _experiments(resolved)
    first = next(iter(experiments.values()))
    describe(first)

    if out is None:
        out = (Run.latest("compare") if resume else Run.create(None, "compare")).folder
    comparison = Comparison(out)
    comparison.begin()
    numbers = [first.recipe.seed + step for step in range(seeds)]
    for seed in numbers:
        for name, experiment in experiments.items():
            run = comparison.run(name, seed)
            if not run.finished:
                console.print(f"{name}, seed {seed}", style="bold")
            run.folder.mkdir(parents=True, exist_ok=True)
            carry_out(experiment.with_seed(seed), run)
    runs = {name: [comparison.run(name, seed) for seed in numbers] for name in experiments}
    comparison.write(_results(first, runs, numbers))
    return comparison


def _named(recipes: Sequence[GivenRecipe] | Mapping[str, GivenRecipe]) -> dict[str, GivenRecipe]:
    """Each recipe under a name of its own, which is also that of its folder."""
    if isinstance(recipes, str | Path):
        recipes = [recipes]
    if isinstance(recipes, Mapping):
        names, given = list(map(str, recipes)), list(recipes.values())
    else:
        given, taken, names = list(recipes), Counter[str](), []
        for recipe in given:
            name = _usual_name(recipe)
            taken[name.casefold()] += 1
            times = taken[name.casefold()]
            names.append(name if times == 1 else f"{name}-{times}")
    if not given:
        raise GaitzooError("compare takes one or more recipes.")
    if len({name.casefold() for name in names if _PLAIN_NAME.fullmatch(name)}) < len(given):
        raise GaitzooError(
            "Give each recipe a name of its own, of letters, digits, - and _: "
            "gaitzoo compare ours=RECIPE theirs=RECIPE"
        )
    return dict(zip(names, given, strict=True))


def _usual_name(recipe: GivenRecipe) -> str:
    path = recipe.get("extends", "recipe") if isinstance(recipe, Mapping) else recipe
    return re.sub(r"[^\w+-]+", "_", Path(str(path)).stem)


def _resolved(name: str, given: GivenRecipe, changes: Mapping[str, Any]) -> Recipe:
    try:
        recipe = resolved_recipe(given, changes)
    except GaitzooError as error:
        raise GaitzooError(f"For {name}: {error}") from None
    if recipe.trainer.processes > 1:
        raise GaitzooError(f"compare trains on one device, and {name} asks for several.")
    return recipe


def _experiments(recipes: dict[str, Recipe]) -> dict[str, Experiment]:
    """Every recipe on the same rows and folds. Whatever is wrong shows before anything trains."""
    (first_name, first), *_ = recipes.items()
    sources = {name: source_of(recipe) for name, recipe in recipes.items()}
    for name, recipe in recipes.items():
        same_rows = _essence(sources[name].rows) == _essence(sources[first_name].rows)
        if not same_rows or recipe.target != first.target:
            raise GaitzooError(
                f"{first_name} and {name} do not learn the same labels of the same recordings. "
                "Give them one --data, and set data.label and target for both with --set."
            )
    left_out = {
        path: f"{name} cannot use it: {reason}"
        for name, recipe in reversed(recipes.items())
        for prepared in prepare_each(recipe, sources[name])
        for path, reason in prepared.skipped.items()
    }
    split = first.protocol.model_dump(include=TESTING_KEYS)
    split["seed"] = first.protocol.seed_or(first.seed)
    experiments: dict[str, Experiment] = {}
    for name, recipe in recipes.items():
        shared: dict[str, Any] = {"protocol": recipe.protocol.model_copy(update=split)}
        if experiments:
            shared["healthy"] = experiments[first_name].healthy
        experiments[name] = Experiment(recipe.model_copy(update=shared), left_out)
    return experiments


def _essence(rows: Sequence[Row]) -> list[tuple[Any, ...]]:
    return [(row.path, row.label, row.subject, row.recording, row.view, row.fold) for row in rows]


def _results(first: Experiment, runs: dict[str, list[Run]], seeds: list[int]) -> dict[str, Any]:
    """The contents of `comparison.json`."""
    entries = [
        Entry(name, [FoldOutputs(run).results()[0] for run in own]) for name, own in runs.items()
    ]
    tested = entries[0].runs[0]
    for entry in entries:
        if any(_essence(answers.rows) != _essence(tested.rows) for answers in entry.runs):
            raise GaitzooError(f"{entry.name} was not tested on the same rows as the first recipe.")
    lines = compared(first.target, entries)
    for line in lines[: len(entries)]:
        line["leaky"] = any(run.metrics["leaky"] for run in runs[line["name"]])
    return {
        "target": first.target.name,
        "main_score": first.target.main_score,
        "data": first.source.name,
        "simulated": first.source.simulated,
        "protocol": first.recipe.protocol.name,
        "seeds": seeds,
        "n_test": len(tested.rows),
        "people": len(set(tested.subjects)),
        "lines": lines,
        "skipped": first.prepared.skipped,
        "cautions": _cautions(first, runs),
    }


def _cautions(first: Experiment, runs: dict[str, list[Run]]) -> list[str]:
    """The runs' cautions, each once. One that is not true of every recipe names its own."""
    recipes_of: dict[str, dict[str, None]] = {}
    for name, own in runs.items():
        for caution in (caution for run in own for caution in run.metrics["cautions"]):
            recipes_of.setdefault(caution, {})[name] = None
    said = [
        caution if len(names) == len(runs) else f"For {' and '.join(names)}: {caution}"
        for caution, names in recipes_of.items()
    ]
    causes = Counter(reason.partition(" ")[0] for reason in first.prepared.skipped.values())
    if causes:
        counts = ", ".join(f"{count} for {name}" for name, count in causes.items())
        said.append(f"What one recipe could not use was left out of all: {counts}.")
    return said
