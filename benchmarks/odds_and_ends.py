"""Times and peak memory of jobs that have no peer."""

from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from common import measured, real, table

from gaitzoo.demo import camera
from gaitzoo.demo.walker import Person, walk
from gaitzoo.readers import read

TO_TEMPLATES = "import gaitzoo as g, sys; g.inputs.Templates().samples(g.read(sys.argv[1]))"
FIT = "import peers; peers.SVM(40, 'rbf', 10).fit(*peers.svm_data({}))"


def _videos(scratch: Path) -> dict[str, Path]:
    person = Person.random(np.random.default_rng(0))
    take = walk(person, cycles=3)
    frames = camera.filmed(
        camera.silhouettes(person, take, (1080, 1920)),
        np.full((2, 3), 50),
        np.random.default_rng(0),
    )
    camera.write_video(scratch / "1080p.mp4", frames, 30, "h264")
    with av.open(scratch / "1080p.mp4") as clip, av.open(scratch / "long.mp4", "w") as long:
        stream = long.add_stream("h264", 30, {"g": "30", "preset": "veryfast"})
        encoder = stream.codec_context
        encoder.width, encoder.height, encoder.bit_rate = 1920, 1080, 16_000_000
        for number, frame in enumerate(10 * list(clip.decode(video=0))):
            frame.pts, frame.time_base, frame.pict_type = number, Fraction(1, 30), 0
            long.mux(stream.encode(frame))
        long.mux(stream.encode())
    return {
        "real 320x240 video": real("videos/casia-b/001-nm-01-090.avi"),
        "simulated 1080p H.264": scratch / "1080p.mp4",
        "the same at 16 Mbit/s": scratch / "long.mp4",
    }


def odds_and_ends(scratch: Path) -> str:
    jobs = {f"`gaitzoo {word}`": ["-m", "gaitzoo", word] for word in ("--help", "list")}
    for title, path in _videos(scratch).items():
        length = np.ptp([time for time, _ in read(path).frames()])
        jobs[f"Templates from {length:.0f} s of {title}"] = ["-c", TO_TEMPLATES, path]
    for count in (4000, 40_000):
        jobs[f"The RBF head fits {count:,} x 620"] = ["-c", FIT.format(count)]
    rows = []
    for title, arguments in jobs.items():
        spent, megabytes = measured(*arguments)
        rows.append([title, f"{spent:.3g}", f"{megabytes:.0f}"])
    return table(["A whole process", "Seconds", "Peak MB"], rows)
