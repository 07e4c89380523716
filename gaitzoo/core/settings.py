"""Validated settings, and the YAML files that hold them."""

import inspect
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, get_type_hints

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError, create_model, model_validator

from gaitzoo.core.errors import MOST_LISTED, GaitzooError, unknown
from gaitzoo.core.files import read_text

MAX_YAML_BYTES = 2**20  # a recipe is a page long, and YAML is slow to parse


class Settings(BaseModel):
    """Refuses an unknown key, and names the nearest valid one."""

    model_config = ConfigDict(
        frozen=True, defer_build=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )

    @model_validator(mode="before")
    @classmethod
    def _only_known_keys(cls, values: Any) -> Any:
        if not isinstance(values, Mapping):
            return values
        values = {str(key).lower(): value for key, value in values.items()}
        if cls.model_config.get("extra") != "allow":
            for key in sorted(values.keys() - cls.model_fields.keys()):
                raise ValueError(unknown("key", key, cls.model_fields))
        return values


def validate[S: BaseModel](kind: type[S], values: Any, where: str) -> S:
    """Build settings of a `kind` from a mapping of `values`.

    Raises:
        GaitzooError: With a line for each fault. It names `where` the values came from.
    """
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        problems = []
        for problem in error.errors():
            key = ".".join(map(str, problem["loc"]))
            problems.append(f"{key}: {problem['msg']}" if key else problem["msg"])
        message = "\n".join(problems[:MOST_LISTED]).replace("Value error, ", "")
        raise GaitzooError(f"In {where}: {message}") from None


def keyword_settings(function: Callable[..., Any], values: Any, where: str) -> dict[str, Any]:
    """Check `values` against the parameters of `function` that have defaults, and fill them in."""
    hints = get_type_hints(function.__init__ if inspect.isclass(function) else function)
    fields: dict[str, Any] = {
        name: (hints.get(name, Any), parameter.default)
        for name, parameter in inspect.signature(function).parameters.items()
        if parameter.default is not parameter.empty
    }
    kind = create_model("Keywords", __base__=Settings, **fields)
    return validate(kind, values, where).model_dump(mode="json")


class _Loader(yaml.SafeLoader):
    """Refuses what would otherwise lose a value, or multiply one, without a word."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        keys = Counter(str(key.value).lower() for key, _ in node.value)
        if len(keys) < len(node.value):
            raise yaml.YAMLError(f"'{keys.most_common(1)[0][0]}' is given twice")
        return super().construct_mapping(node, deep)

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            raise yaml.YAMLError("aliases (*name) are not supported: write the value out")
        return super().compose_node(parent, index)


# YAML reads 036 as octal; here it is a CASIA-B view or a subject's number.
_Loader.add_constructor("tag:yaml.org,2002:int", lambda _, node: _decimal(node.value))


def _decimal(text: str) -> int | str:
    return int(text) if text.lstrip("+-").isdigit() else text


def parse_yaml(text: str, where: str) -> Any:
    """The value that YAML text stands for, or a GaitzooError that says `where` it came from."""
    try:
        return yaml.load(text, _Loader)
    except (yaml.YAMLError, RecursionError) as error:
        raise GaitzooError(f"{where} is not valid YAML: {error}") from None


def read_yaml(path: Path) -> dict[str, Any]:
    """A file's keys, in lower case, and their values; or GaitzooError if it holds none."""
    values = parse_yaml(read_text(path, limit=MAX_YAML_BYTES), str(path))
    if not isinstance(values, dict):
        raise GaitzooError(f"{path} should hold lines of 'key: value'.")
    return {str(key).lower(): value for key, value in values.items()}


def parse_changes(assignments: Iterable[str]) -> dict[str, Any]:
    """The keys and values of assignments such as `trainer.max_epochs=5`, as `--set` takes them."""
    changes = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not equals:
            raise GaitzooError(f"--set takes key=value, such as seed=1, not '{assignment}'.")
        changes[key.strip()] = parse_yaml(text, f"--set {key}")
    return changes
