"""One simulated walk written in every format that is read, each with the plain way to parse it."""

import json
import tarfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import av
import cv2
import numpy as np
import pandas
import soundfile
from common import ROOT

from gaitzoo.demo import camera
from gaitzoo.demo.cohorts import write_frames
from gaitzoo.demo.microphone import RATE, footsteps
from gaitzoo.demo.walker import GAITS, Person, walk
from gaitzoo.recordings.joints import LAYOUTS


class Written(NamedTuple):
    title: str
    path: Path
    weights: str  # that take it
    peer: str
    parse: Callable[[], Any]
    options: dict[str, Any] = {}


def every_format(folder: Path, seconds: int) -> Iterator[Written]:
    folder.mkdir()
    rng = np.random.default_rng(0)
    person = Person.random(rng)
    long, short = (walk(person, cycles=n / walk(person).cycle) for n in (seconds, 5))
    positions = camera.tracked(long, rng).round(4)
    yield from _tables(folder, long.skeleton.times.round(4), positions)
    yield from _trackers(folder, positions)
    yield from _pictures(folder, camera.silhouettes(person, short, (240, 640)), seconds // 5)
    yield from _sounds(folder, footsteps(person, GAITS["normal"], long, rng))


def _tables(folder: Path, times: np.ndarray, positions: np.ndarray) -> Iterator[Written]:
    def text(title: str, table: pandas.DataFrame, header: bool, **marks: str) -> Written:
        table.to_csv(path := folder / f"{title}.csv", index=False, header=header, **marks)
        first = 0 if header else None
        return Written(
            title,
            path,
            "gait-tcn.gist",
            "pandas",
            lambda: pandas.read_csv(path, header=first, **marks),
        )

    joints, flat = LAYOUTS["kinect-v2"], positions.reshape(len(times), -1)
    indexed = np.insert(positions, 0, np.arange(25), axis=2).reshape(len(times), -1)
    yield text("GIST", pandas.DataFrame(np.c_[times % 60, indexed]), False, sep="\t")
    names = ["time", *(f"{joint}_{axis}" for joint in joints for axis in "xyz")]
    named = pandas.DataFrame(np.c_[times, flat], columns=names)
    yield text("CSV", named, True)
    yield text("CSV with decimal commas", named, True, sep=";", decimal=",")
    rows = pandas.DataFrame(positions.reshape(-1, 3), joints * len(times)).reset_index()
    options = {"format": ROOT / "docs/formats/joint-a-row.yaml"}
    yield text("A joint a row", rows, False, sep=";")._replace(options=options)
    named.to_excel(book := folder / "walk.xlsx", index=False, engine="xlsxwriter")
    yield Written(
        "xlsx", book, "gait-tcn.gist", "pandas", lambda: pandas.read_excel(book, engine="calamine")
    )


def _trackers(folder: Path, positions: np.ndarray) -> Iterator[Written]:
    def arranged(layout: str) -> np.ndarray:
        own = LAYOUTS["kinect-v2"]
        return positions[:, [own.index(j if j in own else "head") for j in LAYOUTS[layout]]]

    def keypoints(layout: str) -> list[list[float]]:
        pixels = np.insert(500 - 200 * arranged(layout)[..., [2, 1]], 2, 0.9, axis=2)
        return pixels.reshape(len(pixels), -1).round(2).tolist()

    def saved(title: str, content: Any, weights: str) -> Written:
        (path := folder / f"{title}.json").write_text(json.dumps(content))
        return Written(title, path, weights, "`json`", lambda: json.loads(path.read_text()))

    frames = [
        {"timestamp_usec": 33333 * k, "bodies": [{"body_id": 1, "joint_positions": pose}]}
        for k, pose in enumerate(arranged("azure").tolist())
    ]
    yield saved(
        "Azure Kinect", {"joint_names": LAYOUTS["azure"], "frames": frames}, "gait-tcn.gist"
    )
    found = [{"image_id": f"{k}.jpg", "keypoints": p} for k, p in enumerate(keypoints("coco-17"))]
    yield saved("AlphaPose", found, "gait-tcn.gist-2d")
    (poses := folder / "openpose").mkdir()
    for k, points in enumerate(keypoints("body-25")):
        (poses / f"{k}.json").write_text(json.dumps({"people": [{"pose_keypoints_2d": points}]}))
    yield Written(
        "OpenPose",
        poses,
        "gait-tcn.gist-2d",
        "`json`",
        lambda: [json.loads(path.read_text()) for path in sorted(poses.iterdir())],
    )
    bodies = ("".join(f"{x} {y} {z}" + " 0.5" * 9 + "\n" for x, y, z in p) for p in positions)
    text = f"{len(positions)}\n" + "".join(f"1\n7 0 0 0\n25\n{body}" for body in bodies)
    (ntu := folder / "walk.skeleton").write_text(text)
    yield Written(
        "NTU",
        ntu,
        "gait-tcn.gist",
        "`float` of each word",
        lambda: [list(map(float, line.split())) for line in ntu.read_text().splitlines()],
    )


def _pictures(folder: Path, masks: np.ndarray, passes: int) -> Iterator[Written]:
    def unpacked() -> list[Any]:
        with tarfile.open(archive) as tar:
            files = [tar.extractfile(member).read() for member in tar if member.isfile()]
        return [cv2.imdecode(np.frombuffer(data, np.uint8), 0).shape for data in files]

    def decoded() -> list[Any]:
        with av.open(clip) as media:
            return [frame.to_ndarray(format="rgb24").shape for frame in media.decode(video=0)]

    frames, archive, clip = folder / "masks", folder / "masks.tar.gz", folder / "walk.mp4"
    write_frames(frames, {str(k): mask for k, mask in enumerate([*masks] * passes)})
    yield Written(
        "PNG masks",
        frames,
        "icbam-facn.gist",
        "OpenCV",
        lambda: [cv2.imread(path, 0).shape for path in sorted(frames.iterdir())],
    )
    with tarfile.open(archive, "w:gz") as tar:
        tar.add(frames, "walk")
    yield Written("The same in a tar", archive / "walk", "icbam-facn.gist", "OpenCV", unpacked)
    filmed = list(camera.filmed(masks, np.full((2, 3), 50), np.random.default_rng(0)))
    camera.write_video(clip, filmed * passes, 30)
    yield Written("640x240 video", clip, "icbam-facn.gist", "PyAV", decoded)


def _sounds(folder: Path, samples: np.ndarray) -> Iterator[Written]:
    def decoded() -> np.ndarray:
        with av.open(mp3) as media:
            return np.hstack([frame.to_ndarray() for frame in media.decode(audio=0)])

    wav, mp3, weights = folder / "steps.wav", folder / "steps.mp3", "gaf-adaboost-audio.footsteps"
    for path in (wav, mp3):
        soundfile.write(path, samples, RATE)
    yield Written("WAV", wav, weights, "soundfile", lambda: soundfile.read(wav))
    yield Written("MP3", mp3, weights, "PyAV", decoded)
