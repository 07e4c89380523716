"""Times gaitzoo beside its peers, and writes docs/speed.md. Run it on an idle machine.

    python benchmarks/speed.py --features          also times each feature at two sizes
    python benchmarks/speed.py [COMPARISON...]     with names, only prints those comparisons

MMAction2 must be importable: docs/speed.md says how.
"""

import os
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from common import ROOT, machine, real, table
from peers import COMPARISONS, seconds

import gaitzoo
from gaitzoo.console import console
from gaitzoo.files import write_csv, write_text

# Started from a small process, or a command's peak memory would include this one's.
_MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
Feature = tuple[str, int, Callable[[int], tuple[list[Any], Callable[[], Any]]]]


def measured(*arguments: Any) -> tuple[float, float]:
    """A Python command's seconds and peak megabytes."""
    start = time.perf_counter()
    command = [sys.executable, "-c", _MEASURE, sys.executable, *map(str, arguments)]
    done = subprocess.run(
        command, check=True, capture_output=True, text=True, cwd=ROOT / "benchmarks"
    )
    return time.perf_counter() - start, int(done.stdout) / 1024


def features(scratch: Path) -> Iterator[Feature]:
    """Each feature, its usual size, and for a size its command and the same in Python."""

    def fresh() -> Path:
        return scratch / str(time.time_ns())

    def predicting(model: str, pattern: str, **options: Any) -> Any:
        def sized(count: int) -> Any:
            paths = list(islice(cycle(sorted(real("").glob(pattern))), count))
            flags = [part for key, value in options.items() for part in (f"--{key}", value)]
            predictor = gaitzoo.load(model)
            return ["predict", model, *paths, *flags], lambda: predictor.predict(paths, **options)

        return sized

    def manifest(count: int, *sensors: int) -> Path:
        rows = gaitzoo.DATASETS.get("gist")(sensors=sensors).rows(real("gist"))
        lines = [
            (str(r.path), r.label, r.subject, r.recording) for r in rows[:: len(rows) // count]
        ]
        write_csv(
            path := fresh().with_suffix(".csv"), ["path", "label", "subject", "recording"], lines
        )
        return path

    def inspecting(count: int) -> Any:
        data, out = manifest(count), fresh().with_suffix(".png")
        return ["inspect", data, "--out", out], lambda: gaitzoo.inspect(data, out)

    def training(count: int) -> Any:
        data = manifest(count)
        return ["train", "gait_tcn", "--data", data, "--out", fresh()], lambda: gaitzoo.train(
            "gait_tcn", data, out=fresh()
        )

    def fusing(count: int) -> Any:
        runs = [
            gaitzoo.train(
                "gait_tcn", manifest(count, s), out=fresh(), set={"trainer.max_epochs": 1}
            ).folder
            for s in (1, 2)
        ]
        return ["fuse", *runs, "--strategy", "ttao-dset", "--out", fresh()], lambda: gaitzoo.fuse(
            runs, "ttao-dset", out=fresh()
        )

    gaitzoo.export("gait-tcn.gist", export := fresh())
    v1 = ROOT / "docs/formats/joint-a-row.yaml"
    yield "Predict GIST files", 1, predicting("gait-tcn.gist", "gist/*/*/*.csv")
    yield "Predict GIST files, with an export", 100, predicting(str(export), "gist/*/*/*.csv")
    yield (
        "Predict 20 s tables, with an export",
        8,
        predicting(str(export), "kinect-v1-healthy/*/*.txt", format=v1),
    )
    yield "Predict folders of masks", 10, predicting("icbam-facn.gist", "casia-a/*/00_*")
    yield "Predict videos", 3, predicting("icbam-facn.gist", "videos/casia-b/*-nm-*.avi")
    yield "Predict sounds", 20, predicting("gaf-adaboost-audio.footsteps", "sounds/*/*.ogg")
    yield "Inspect GIST files", 720, inspecting
    yield "Train `gait-tcn` on GIST files", 720, training
    yield "Fuse two runs, walks", 120, fusing


def feature_rows(scratch: Path) -> Iterator[list[str]]:
    for title, usual, sized in features(scratch):
        cells = []
        for count in (usual, 10 * usual):
            arguments, call = sized(count)
            os.environ["GAITZOO_CACHE"] = tempfile.mkdtemp(dir=scratch)
            command, megabytes = measured("-m", "gaitzoo", *arguments)
            os.environ["GAITZOO_CACHE"] = tempfile.mkdtemp(dir=scratch)
            cells.append((command, megabytes, seconds(call)))
        yield [
            title,
            f"{usual} / {10 * usual}",
            *(
                " / ".join(f"{cell[k]:{form}}" for cell in cells)
                for k, form in enumerate((".1f", ".0f", ".3g"))
            ),
            f"{cells[1][2] / cells[0][2]:.1f}x",
        ]


def comparison_rows(scratch: Path, names: list[str]) -> Iterator[list[str]]:
    for comparison in COMPARISONS:
        for work, peer, theirs, ours, target in (
            comparison(scratch) if comparison.__name__ in names or not names else ()
        ):
            verdict = f"{target}x" + " (missed)" * bool(theirs / ours < target)
            yield (
                row := [
                    work,
                    peer,
                    f"{theirs:.3g}",
                    f"{ours:.3g}",
                    f"**{theirs / ours:.1f}x**",
                    verdict,
                ]
            )
            print(*row, sep=" | ", flush=True)


def features_section(scratch: Path) -> str:
    header = ["Feature", "Size", "Command, s", "Its peak MB", "Python, s", "Growth"]
    fit = "import peers, gaitzoo.nets.heads as h; h.SVM(40, 'rbf', 10).fit(*peers.svm_data({}))"
    small, large = (measured("-c", fit.format(count))[1] for count in (4000, 40_000))
    helping, listing = (measured("-m", "gaitzoo", word)[0] for word in ("--help", "list"))
    return f"""
## Each feature, at a usual size and at ten times that

On real data, with an empty cache. Commands include starting Python and its imports; the Python
column does not. Growth is that of the Python time.

{table(header, feature_rows(scratch))}

`gaitzoo --help` takes {helping:.2f} s and `gaitzoo list` {listing:.2f} s. A process that fits the
RBF head peaks at {small:.0f} MB on 4,000 samples and {large:.0f} MB on 40,000.
"""


def main(arguments: list[str]) -> None:
    warnings.simplefilter("ignore")
    console.quiet = True
    names = [argument for argument in arguments if argument != "--features"]
    with tempfile.TemporaryDirectory() as folder:
        os.environ["GAITZOO_CACHE"] = str(Path(folder) / "cache")
        compared = list(comparison_rows(Path(folder), names))
        if names:
            return
        peers = table(["Work", "Beside", "Its seconds", "Ours", "Ratio", "Target"], compared)
        template = (ROOT / "benchmarks/speed.template.md").read_text()
        page = template.format(machine=machine(), peers=peers)
        if arguments:
            page += features_section(Path(folder))
    write_text(ROOT / "docs/speed.md", page)


if __name__ == "__main__":
    main(sys.argv[1:])
