"""The recipes that ship with gaitzoo."""

from pathlib import Path

from gaitzoo.core.errors import GaitzooError, unknown


def shipped_recipes() -> dict[str, Path]:
    """Each recipe's file by its name, such as `gait_tcn` or `paper/icbam`."""
    package = Path(__file__).parents[1]
    # A wheel holds them inside the package, a checkout beside it.
    folder = package / "recipes" if (package / "recipes").is_dir() else package.parent / "recipes"
    paths = sorted(folder.rglob("*.yaml"), key=lambda path: (len(path.parts), path))
    return {path.relative_to(folder).with_suffix("").as_posix(): path for path in paths}


def find_recipe(recipe: str | Path) -> Path:
    """A recipe's file, from its path or the name of a shipped one.

    Raises:
        GaitzooError: If it is neither.
    """
    if Path(recipe).is_file():
        return Path(recipe)
    name = Path(recipe).as_posix().removeprefix("recipes/").removesuffix(".yaml").replace("-", "_")
    shipped = shipped_recipes()
    if name not in shipped:
        raise GaitzooError(f"There is no file {recipe}. {unknown('recipe', name, shipped)}")
    return shipped[name]


def list_recipes() -> list[str]:
    """The names of the recipes that ship with gaitzoo."""
    return list(shipped_recipes())
