"""Print each requirement of pyproject.toml pinned to its floor, for `pip install -r`."""

import re
import tomllib
from pathlib import Path

TOOLS = ("dev", "test")  # extras that users do not install, and that promise no floor


def main() -> None:
    settings = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())
    requirements = settings["build-system"]["requires"] + settings["project"]["dependencies"]
    for extra, listed in settings["project"]["optional-dependencies"].items():
        if extra not in TOOLS:
            requirements += listed
    for requirement in requirements:
        floor = re.match(r"([\w.-]+)>=([\d.]+)", requirement)
        if not floor:
            raise SystemExit(f"'{requirement}' has no floor: write it as NAME>=VERSION.")
        print(f"{floor[1]}=={floor[2]}")


if __name__ == "__main__":
    main()
