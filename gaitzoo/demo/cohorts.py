"""Small simulated cohorts, written in the real data sets' layouts."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path

import cv2
import numpy as np

from gaitzoo.core.console import console
from gaitzoo.core.errors import check_known
from gaitzoo.core.files import (
    atomic,
    cache_folder,
    check_free,
    content_digest,
    fingerprint,
    write_csv,
)
from gaitzoo.core.simulated import MARKER, NOTICE
from gaitzoo.demo import camera
from gaitzoo.demo.markers import write_c3d
from gaitzoo.demo.microphone import RATE, footsteps
from gaitzoo.demo.walker import GAITS, JOINTS, Person, Walk, walk
from gaitzoo.recordings import Array
from gaitzoo.vision.drawing import crop
from gaitzoo.vision.templates import align, gei

IST_GAITS = ("normal", "diplegic", "hemiplegic", "neuropathic", "parkinsonian")
GIST_GAITS = ("normal", "antalgic", "lurch", "steppage", "stiff_legged", "trendelenburg")
LAB_RATE = 100  # Hz
STUDY_GRADES = (0,) * 6 + (1, 2, 3) * 3  # of each person
STEP_OF_A_GRADE = 0.2  # in the simulator's severity, of which 1 is a marked disorder


def people(count: int) -> Iterator[tuple[int, Person]]:
    """People numbered from 1. A number is the same person in every cohort."""
    for number in range(1, count + 1):
        yield number, Person.random(np.random.default_rng(number))


def write_gait_ist(root: Path, subjects: int = 10) -> None:
    """Silhouettes, stick figures and their energy images, of five gaits at two severities."""
    takes = product(people(subjects), enumerate(IST_GAITS), enumerate(("back", "front"), 1))
    for seed, ((number, person), (kind, gait), (level, direction)) in enumerate(takes):
        take = walk(person, gait, severity=0.4 + 0.3 * level, cycles=2.3, seed=seed)
        condition = f"pat{kind}lvl{level}" if kind else gait
        name = f"sub{number}{condition}-{level}_{direction}"
        view = 90 if direction == "back" else 270
        for frames, energy in (("silhouettes", "GEIs"), ("skeletons", "SEIs")):
            masks = camera.silhouettes(person, take, (320, 720), view=view, sticks=energy == "SEIs")
            aligned = np.where(align(crop(masks)[0], 224) > 127, 255, 0).astype(np.uint8)
            home = root / gait / f"sub{number}"
            write_frames(home / frames / name, {f"{i:06}": f for i, f in enumerate(aligned, 100)})
            cycle = round(take.cycle * 30)
            parts = {f"{100 + start:06}": aligned[start : start + cycle] for start in (0, cycle)}
            templates = {key: gei(part) * 255 for key, part in (parts | {"full": aligned}).items()}
            write_frames(home / energy / name, templates)


def write_frames(folder: Path, frames: dict[str, Array]) -> None:
    """Save each frame as a PNG of its name."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, frame in frames.items():
        (folder / f"{name}.png").write_bytes(cv2.imencode(".png", frame.astype(np.uint8))[1].data)


def tracked_walks(subjects: int, repeats: int) -> Iterator[tuple[int, str, int, Person, Walk]]:
    """Each person's walks in the six GIST gaits."""
    takes = product(people(subjects), GIST_GAITS, range(1, repeats + 1))
    for seed, ((number, person), gait, repeat) in enumerate(takes):
        severity = np.random.default_rng(seed).uniform(0.7, 1.1)
        take = walk(person, gait, severity=severity, cycles=3.2, seed=seed)
        yield number, gait, repeat, person, take


def write_gist(root: Path, subjects: int = 10) -> None:
    """Two sensors' tables of each walk, on a clock that wraps at 60 s as GIST's does."""
    rng = np.random.default_rng(0)
    for number, gait, repeat, _, take in tracked_walks(subjects, 2):
        name = f"human{number}_{gait}{repeat}"
        folder = root / "Pathological_Gaits" / name
        folder.mkdir(parents=True)
        clock = (rng.uniform(0, 60) + take.skeleton.times) % 60
        for sensor in (1, 2):
            positions = camera.tracked(take, rng)[..., [2, 0, 1]]  # Z up
            indexed = np.insert(positions, 0, np.arange(25), axis=2).reshape(len(clock), -1)
            path = folder / f"{name}_SkeletonData{sensor}.csv"
            np.savetxt(path, np.column_stack([clock, indexed]), fmt="%.5g", delimiter="\t")


def write_kinect(root: Path, subjects: int = 6) -> None:
    """Tables with named columns, in class and subject folders."""
    rng = np.random.default_rng(1)
    for number, gait, repeat, _, take in tracked_walks(subjects, 1):
        write_table(root / gait / f"person{number}" / f"walk{repeat}.csv", take, rng)


def write_table(path: Path, take: Walk, rng: np.random.Generator) -> None:
    """Save a walk as a Kinect would track it, with named columns."""
    path.parent.mkdir(parents=True, exist_ok=True)
    header = ",".join(["time", *(f"{joint}_{axis}" for joint in JOINTS for axis in "xyz")])
    times = take.skeleton.times
    table = np.column_stack([times, camera.tracked(take, rng).reshape(len(times), -1)])
    np.savetxt(path, table, "%.4f", ",", header=header, comments="")


def write_study(root: Path) -> None:
    """A small clinical study: two walks a person, and a manifest with each one's grade."""
    rng, rows = np.random.default_rng(4), []
    for (number, person), grade in zip(people(len(STUDY_GRADES)), STUDY_GRADES, strict=True):
        gait, label = ("parkinsonian", "patient") if grade else ("normal", "control")
        severity = STEP_OF_A_GRADE * (grade + rng.uniform(-0.3, 0.3))
        for repeat in (1, 2):
            take = walk(person, gait, severity=severity, cycles=3.2, seed=2 * number + repeat)
            name = f"person{number}/walk{repeat}.csv"
            write_table(root / name, take, rng)
            rows.append([name, label, f"person{number}", grade])
    write_csv(root / "manifest.csv", ["path", "label", "subject", "grade"], rows)


def write_lab(root: Path) -> None:
    """Motion capture of one person with a Parkinsonian gait, who has improved by a second visit."""
    ((_, person),) = people(1)
    for name, severity in (("march", 1.0), ("june", 0.3)):
        take = walk(person, "parkinsonian", severity=severity, cycles=4.2, fps=LAB_RATE)
        write_c3d(root / f"{name}.c3d", take.skeleton, LAB_RATE)


def write_footsteps(root: Path, subjects: int = 10) -> None:
    """The sound of each walk in the `gist` cohort, under the same recording name."""
    import soundfile

    rng, rows = np.random.default_rng(3), []
    for number, gait, repeat, person, take in tracked_walks(subjects, 2):
        name = f"human{number}_{gait}{repeat}"
        soundfile.write(root / f"{name}.wav", footsteps(person, GAITS[gait], take, rng), RATE)
        rows.append([f"{name}.wav", gait, f"human{number}", name])
    write_csv(root / "manifest.csv", ["path", "label", "subject", "recording"], rows)


def write_casia_b(root: Path, subjects: int = 8) -> None:
    """Silhouettes and GEIs from two views, and videos from the side."""
    rng = np.random.default_rng(2)
    videos = root / "DatasetB-1" / "video"
    videos.mkdir(parents=True)
    walks = [f"nm-0{k}" for k in range(1, 7)] + ["bg-01", "cl-01"]
    for number, person in people(subjects):
        clothes = rng.uniform(10, 110, (2, 3))
        for sequence in walks:
            dressed = replace(person, girth=person.girth * (1.15 if sequence == "cl-01" else 1))
            take = walk(dressed, cycles=2.1, fps=25, seed=int(rng.integers(2**31)))
            for view in (54, 90):
                name = f"{number:03}-{sequence}-{view:03}"
                masks = camera.silhouettes(dressed, take, view=view, bag=sequence == "bg-01")
                frames = {f"{name}-{index:03}": mask for index, mask in enumerate(masks, 1)}
                write_frames(root / f"{number:03}" / sequence / f"{view:03}", frames)
                energy = {name: gei(align(crop(masks)[0], 240)) * 255}
                write_frames(root / "gei" / f"{number:03}" / sequence, energy)
            camera.write_video(videos / f"{name}.avi", camera.filmed(masks, clothes, rng), 25)
        empty = camera.filmed(np.zeros_like(masks[:10]), clothes, rng)
        camera.write_video(videos / f"{number:03}-bkgrd-090.avi", empty, 25)


COHORTS: dict[str, Callable[[Path], None]] = {
    "casia-b": write_casia_b,
    "footsteps": write_footsteps,
    "gait-ist": write_gait_ist,
    "gist": write_gist,
    "kinect": write_kinect,
    "lab": write_lab,
    "study": write_study,
}


def write_cohort(name: str, folder: Path) -> None:
    """Write one of `COHORTS` whole or not at all, marked as simulated."""
    console.print(f"Simulating the {name} demo recordings...")
    with atomic(folder) as scratch:
        scratch.mkdir()
        (scratch / MARKER).write_text(NOTICE + "\n")
        COHORTS[name](scratch)


def write_demo(folder: str | Path, *names: str) -> None:
    """Write the simulated cohorts, each in a folder of its own. Those already there are kept.

    Args:
        folder: Where the cohorts' folders go.
        *names: Which cohorts, such as `"lab"`. By default all, of which the pictures take a minute.

    Raises:
        GaitzooError: If there is no such cohort, or its folder holds something else. Nothing is
            written then.
    """
    check_known("cohort", names, COHORTS)
    wanted = dict.fromkeys(names or COHORTS)
    missing = [name for name in wanted if not Path(folder, name, MARKER).is_file()]
    for name in missing:
        check_free(Path(folder, name))
    for name in missing:
        write_cohort(name, Path(folder, name))


def cached_cohort(name: str) -> Path:
    """The folder of a cohort, simulated on first use."""
    from filelock import FileLock

    simulator = fingerprint(content_digest(Path(__file__).parent))  # a new one gets a new folder
    folder = cache_folder() / f"demo-{simulator[:8]}" / name
    with FileLock(cache_folder() / f"demo-{name}.lock"):
        if not folder.exists():
            write_cohort(name, folder)
    return folder
