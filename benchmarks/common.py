"""What the benchmarks share: the real data, timing, and Markdown tables."""

import argparse
import csv
import os
import platform
import re
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import median
from typing import Any

from gaitzoo.core.files import write_csv, write_text

ROOT = Path(__file__).parents[1]
WORK = Path(os.environ.get("GAITZOO_BENCHMARK_RUNS", ROOT / "runs" / "benchmarks"))
_MARKED_TABLE = re.compile(r"<!-- (\w+), on (.*) -->\n\n(\|.*(?:\n\|.*)*)")
# Started from a small process, or a command's peak memory would include this one's.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def asked_for(what: str, choices: Iterable[str]) -> list[str]:
    """The choices that the command line names. Any other word ends the script, with the list."""
    parser = argparse.ArgumentParser(suggest_on_error=True)
    parser.add_argument(what, nargs="*", choices=list(choices))
    return getattr(parser.parse_args(), what)


def real(name: str) -> Path:
    if "GAITZOO_TEST_DATA" not in os.environ:
        sys.exit("Set GAITZOO_TEST_DATA to the folder of real data: see docs/architecture.md.")
    return Path(os.environ["GAITZOO_TEST_DATA"]).absolute() / name


def casia_a(views: str = "*") -> Path:
    """A manifest whose folds are walks 1-2 and walks 3-4."""
    path = WORK / f"casia-a-{views.strip('*') or 'all'}.csv"
    rows = [
        (
            str(walk),
            walk.parent.name,
            walk.parent.name,
            walk.name[:2],
            1 + (walk.name[-1] > "2"),
            25,
        )
        for walk in sorted(real("casia-a").glob(f"*/{views}_*"))
    ]
    write_csv(path, ["path", "label", "subject", "view", "fold", "fps"], rows)
    return path


def esc_10() -> Path:
    """The sound manifest less its footsteps."""
    with real("sounds/manifest.csv").open(encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    kept = [[str(real("sounds") / path), *rest] for path, *rest in rows if rest[0] != "footsteps"]
    write_csv(WORK / "esc-10.csv", header, kept)
    return WORK / "esc-10.csv"


def fresh(scratch: Path) -> Path:
    """A new, empty folder inside this one."""
    return Path(tempfile.mkdtemp(dir=scratch))


def seconds(work: Callable[[], Any], repeats: int = 1) -> float:
    """The median of `repeats`."""
    return median(timeit.repeat(work, "import gc; gc.enable()", number=1, repeat=repeats))


def measured(*arguments: Any) -> tuple[float, float]:
    """A Python command's seconds, and the peak megabytes of its largest process."""
    command = [sys.executable, "-c", _MEASURE, sys.executable, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, cwd=ROOT / "benchmarks")
    if done.returncode:
        sys.exit(f"{arguments[:5]} failed: {done.stderr}")
    spent, kilobytes = map(float, done.stdout.split())
    return spent, kilobytes / 1024


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def write_page(template: str, path: Path, tables: dict[str, str], made_on: str) -> None:
    """Fill in `<template>.template.md`, and write it to the docs."""
    text = (ROOT / f"benchmarks/{template}.template.md").read_text()
    write_text(path, text.format(machine=made_on, **tables))


def make_page(template: str, makers: Sequence[Callable[[], str]], page: str = "") -> None:
    """Make the tables that the command line names, or all of them, and write their page.

    Some take hours. So each is written as soon as it is made, under a comment with its name and
    its machine, and the others stay as the page has them.
    """
    by_name = {make.__name__: make for make in makers}
    path = ROOT / f"docs/{page or template}.md"
    for name in asked_for("table", by_name) or by_name:
        made = by_name[name]()
        found = _MARKED_TABLE.findall(path.read_text()) if path.exists() else []
        tables = {own: (where, text) for own, where, text in found} | {name: (machine(), made)}
        machines = dict.fromkeys(tables[own][0] for own in by_name if own in tables)
        marked = {
            own: f"<!-- {own}, on {where} -->\n\n{text}" for own, (where, text) in tables.items()
        }
        unmade = dict.fromkeys(by_name, "This table has not been made yet.")
        write_page(template, path, unmade | marked, " and on ".join(machines))


def machine() -> str:
    import torch

    from gaitzoo.nets.precision import has_bf16

    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    cpu = names[0] if names else platform.processor()
    bf16 = "with" if has_bf16(on_gpu=False) else "without"
    version = torch.__version__.partition("+")[0]
    return f"{os.cpu_count()} cores of an {cpu} {bf16} bf16, no GPU, torch {version}"
