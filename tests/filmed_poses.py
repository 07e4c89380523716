"""Videos whose frames only say which simulated pose they stand for, and an estimator of them."""

import threading
from functools import cache

import av
import numpy as np
from helpers import person

from gaitzoo.demo.walker import walk
from gaitzoo.recordings.joints import both
from gaitzoo.vision.poses import Pose, PoseEstimator

JOINTS = ("head", *both("shoulder", "elbow", "wrist", "hip", "knee", "ankle", "foot"))
GAITS = ("normal", "stiff_legged")
WIDTH, HEIGHT = 256, 96
FRAMES = 100
BITS, CELL = 16, 16  # along the top of an upright frame, so that a turned one shows nobody
CONFIDENCE = np.linspace(0.05, 0.95, len(JOINTS))


@cache
def take(seed, gait="normal"):
    return walk(person(seed), gait, seed=seed, cycles=4.5)


@cache
def true_shares(seed, gait="normal"):
    """(FRAMES, joints, 2): the walk from the side, in shares of the picture."""
    metres = take(seed, gait).skeleton.select(JOINTS)[:FRAMES, :, :2]
    return (metres * [1, -1] + [1, 2.5]) / [8, 3]


def picture(frame=None, seed=0, gait="normal", with_another=False):
    """A frame of a walk; or with no `frame`, the empty room."""
    shown = np.random.default_rng(0).integers(60, 190, (HEIGHT // CELL, BITS, 3), np.uint8)
    code = 0 if frame is None else frame + 1 | seed << 8 | GAITS.index(gait) << 14
    shown[0] = 255 * ((code | with_another << 15) >> np.arange(BITS) & 1)[:, None]
    return shown.repeat(CELL, 0).repeat(CELL, 1)


def film(path, fps=30, empty=0, frames=FRAMES, turned=False, options=None, **who):
    """A video of a walk, after so many frames of the empty room."""
    pictures = [picture()] * empty + [picture(frame, **who) for frame in range(frames)]
    with av.open(str(path), "w", options=options) as media:
        width, height = (HEIGHT, WIDTH) if turned else (WIDTH, HEIGHT)
        stream = media.add_stream("mpeg4", fps, width=width, height=height, bit_rate=400_000)
        if turned:
            stream.set_display_rotation(-90)
        for each in pictures:
            stored = np.rot90(each).copy() if turned else each
            media.mux(stream.encode(av.VideoFrame.from_ndarray(stored, "rgb24")))
        media.mux(stream.encode())
    return path


class Barcodes(PoseEstimator):
    joints = JOINTS
    release = "1"
    made, passes = [], []  # its instances, and the thread of each pass over a video

    def __init__(self, model=None):
        super().__init__(model)
        self.made.append(self)

    @property
    def identity(self):
        return f"barcodes:{self.release}"

    def estimate(self, frames, masks=False):
        self.passes.append(threading.current_thread())
        for _, shown in frames:
            yield list(self._people(shown))

    def _people(self, shown):
        height, width = shown.shape[:2]
        cells = shown[height // 12, ((np.arange(BITS) + 0.5) * width / BITS).astype(int)].mean(1)
        code = int(((cells > 127) << np.arange(BITS)).sum())
        if width < height or not code:
            return
        frame, seed, gait = (code & 255) - 1, code >> 8 & 63, GAITS[code >> 14 & 1]
        yield Pose(true_shares(seed, gait)[frame] * [width, height], CONFIDENCE)
        if code >> 15:  # further off, and going the other way
            other = true_shares(seed + 1)[frame] * [-0.5, 0.5] + [1, 0]
            yield Pose(other * [width, height], CONFIDENCE)
