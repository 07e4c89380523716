"""Each feature at a usual size and at ten times that, as a command and in Python."""

import os
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from common import ROOT, fresh, measured, real, seconds, table
from formats import Written, every_format

import gaitzoo
from gaitzoo.core.files import write_csv
from gaitzoo.data.sources import open_source
from gaitzoo.inference.bundle import GRAPH
from gaitzoo.inference.loading import find_bundle
from gaitzoo.readers import Reading, read
from gaitzoo.readers.media import archives
from gaitzoo.readers.tables import workbooks
from gaitzoo.recordings import Pictures

Job = tuple[list[Any], Callable[[], Any]]  # a command's arguments, and the same in Python
USUAL_SECONDS = 20


@cache
def quickest(scratch: Path, weights: str) -> str | Path:
    """The weights' name if they run on ONNX Runtime as they are shipped, or else their export."""
    if (find_bundle(weights) / GRAPH).exists():
        return weights
    gaitzoo.export(weights, out := fresh(scratch))
    return out


def flags(options: dict[str, Any]) -> list[Any]:
    return [part for key, value in options.items() for part in (f"--{key}", value)]


def paired(sizes: list[tuple[float, ...]], *forms: str) -> list[str]:
    """A cell for each measure, with its value at each size."""
    return [" / ".join(f"{size[k]:{form}}" for size in sizes) for k, form in enumerate(forms)]


def readers(scratch: Path) -> str:
    def read_whole(file: Written) -> None:
        archives._unpack.cache_clear()
        workbooks._largest_sheet.cache_clear()
        if isinstance(recording := read(file.path, Reading(**file.options)), Pictures):
            for _ in recording.frames():
                pass

    def timed(file: Written) -> tuple[float, ...]:
        ours, theirs = seconds(partial(read_whole, file), 3), seconds(file.parse, 3)
        command = ["predict", quickest(scratch, file.weights), file.path, *flags(file.options)]
        return 1000 * ours, theirs / ours, *measured("-m", "gaitzoo", *command)

    sizes = (every_format(scratch / f"{n}-s", n) for n in (USUAL_SECONDS, 10 * USUAL_SECONDS))
    rows = [
        [usual.title, usual.peer, *paired([timed(usual), timed(long)], ".1f", ".1f", ".1f", ".0f")]
        for usual, long in zip(*sizes, strict=True)
    ]
    return table(["Format", "Beside", "Python, ms", "Ratio", "`predict`, s", "Its peak MB"], rows)


def files(pattern: str, count: int) -> list[Path]:
    return list(islice(cycle(sorted(real("").glob(pattern))), count))


def jobs(scratch: Path) -> Iterator[tuple[str, int, Callable[[int], Job]]]:
    """Each feature, its usual count of recordings, and its job for a count."""

    def predicting(model: str | Path, pattern: str, count: int, **options: Any) -> Job:
        paths = files(pattern, count)
        predictor = gaitzoo.load(model)
        predictor.predict(paths[0], **options)
        arguments = ["predict", model, *paths, *flags(options)]
        return arguments, lambda: predictor.predict(paths, **options)

    def manifest(count: int, folder: str = "gist", **settings: Any) -> Path:
        rows = open_source("gist" if folder == "gist" else "manifest", real(folder), settings).rows
        chosen = [rows[k * len(rows) // count] for k in range(count)]
        lines = [(str(row.path), row.label, row.subject, row.recording) for row in chosen]
        write_csv(
            path := fresh(scratch) / "m.csv", ["path", "label", "subject", "recording"], lines
        )
        return path

    def inspecting(count: int) -> Job:
        data, out = manifest(count), fresh(scratch) / "preview.png"
        return ["inspect", data, "--out", out], lambda: gaitzoo.inspect(data, out)

    def training(recipe: str, folder: str, count: int) -> Job:
        data = manifest(count, folder)
        arguments = ["train", recipe, "--data", data, "--out", fresh(scratch)]
        return arguments, lambda: gaitzoo.train(recipe, data, out=fresh(scratch))

    def evaluating(count: int) -> Job:
        data = manifest(count)
        arguments = ["evaluate", tcn, "--data", data, "--out", fresh(scratch)]
        return arguments, lambda: gaitzoo.evaluate(tcn, data, out=fresh(scratch))

    def fusing(count: int) -> Job:
        short = {"trainer.max_epochs": 1}
        runs = [
            gaitzoo.train("gait_tcn", manifest(count, sensors=[s]), out=fresh(scratch), set=short)
            for s in (1, 2)
        ]
        arguments = ["fuse", *(run.folder for run in runs), "--out", fresh(scratch)]
        return [*arguments, "--strategy", "ttao-dset"], lambda: gaitzoo.fuse(
            runs, "ttao-dset", out=fresh(scratch)
        )

    def measuring(pattern: str, count: int) -> Job:
        paths = files(pattern, count)
        gaitzoo.measure(paths[0])
        return ["measure", *paths], lambda: gaitzoo.measure(paths)

    def enrolling(count: int) -> Job:
        data, model = manifest(count), "gait-id.kinect"
        arguments = ["enroll", fresh(scratch), "--model", model, "--data", data]
        return arguments, lambda: gaitzoo.Gallery(fresh(scratch), model).enroll_all(data)

    def identifying(count: int) -> Job:
        gallery = gaitzoo.Gallery(folder := fresh(scratch), "gait-id.kinect")
        gallery.enroll_all(manifest(100))
        paths = files(gist, count)
        return ["identify", folder, *paths], lambda: gallery.identify(paths)

    def comparing(count: int) -> Job:
        data, recipes = manifest(count), ["measures", "speed_alone"]
        arguments = ["compare", *recipes, "--data", data, "--out", fresh(scratch)]
        return arguments, lambda: gaitzoo.compare(recipes, data, out=fresh(scratch))

    tcn, icbam = "gait-tcn.gist", quickest(scratch, "icbam-facn.gist")
    gist, joint_a_row = "gist/*/*/*.csv", ROOT / "docs/formats/joint-a-row.yaml"
    yield "Predict GIST files, `gait-tcn.gist`", 1, partial(predicting, tcn, gist)
    yield "The same", 360, partial(predicting, tcn, gist)
    yield "The same, `fp-gcn.gist`", 100, partial(predicting, "fp-gcn.gist", gist)
    yield (
        "Predict another lab's 20 s tables, `gait-tcn.gist`",
        8,
        partial(predicting, tcn, "kinect-v1-healthy/*/*.txt", format=joint_a_row),
    )
    c3d = "mocap/bmclab_pd/*.c3d"
    yield (
        "Predict C3D files, `gait-tcn.multilab`",
        10,
        partial(predicting, "gait-tcn.multilab", c3d),
    )
    yield "Measure C3D files", 10, partial(measuring, c3d)
    yield "Enroll GIST files", 100, enrolling
    yield "Identify GIST files", 100, identifying
    yield "Predict folders of masks, exported", 10, partial(predicting, icbam, "casia-a/*/00_*")
    yield "Predict videos, exported", 5, partial(predicting, icbam, "videos/casia-b/*-nm-*.avi")
    yield (
        "Predict sounds",
        20,
        partial(predicting, "gaf-adaboost-audio.footsteps", "sounds/*/*.ogg"),
    )
    yield "Preprocess GIST files (`inspect`)", 360, inspecting
    yield "Evaluate GIST files, `gait-tcn.gist`", 360, evaluating
    yield "Train `gait_tcn` on GIST", 360, partial(training, "gait_tcn", "gist")
    yield "Train `icbam_gist`", 180, partial(training, "icbam_gist", "gist")
    yield "Train `gaf_skeleton`", 180, partial(training, "gaf_skeleton", "gist")
    yield "Train `sound_svm`", 43, partial(training, "sound_svm", "sounds/manifest.csv")
    yield "Compare `measures` and `speed_alone`", 60, comparing
    yield "Fuse two runs by `ttao-dset`", 120, fusing


def features(scratch: Path) -> str:
    def timed(arguments: list[Any], call: Callable[[], Any]) -> tuple[float, ...]:
        os.environ["GAITZOO_CACHE"] = str(fresh(scratch))
        command = measured("-m", "gaitzoo", *arguments)
        os.environ["GAITZOO_CACHE"] = str(fresh(scratch))
        return *command, seconds(call)

    rows = []
    for title, usual, job in jobs(scratch):
        small, large = (timed(*job(count)) for count in (usual, 10 * usual))
        cells = paired([small, large], ".1f", ".0f", ".3g")
        rows.append([title, f"{usual} / {10 * usual}", *cells, f"{large[2] / small[2]:.1f}x"])
        print(*rows[-1], sep=" | ", flush=True)
    return table(
        ["Feature", "Recordings", "Command, s", "Its peak MB", "Python, s", "Growth"], rows
    )
