"""BlazePose's two networks, and what their numbers mean. The sizes are MediaPipe's."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from gaitzoo.recordings import Array
from gaitzoo.recordings.joints import LAYOUTS, both
from gaitzoo.vision.poses.crops import Crop
from gaitzoo.vision.poses.estimator import Pose
from gaitzoo.vision.poses.runtime import Network, Shape

JOINTS = LAYOUTS["mediapipe"]
BELOW_HEAD = slice(JOINTS.index("left_shoulder"), len(JOINTS))  # faces are often blurred out
# (5, 2 sides): the joints along a line from head to foot.
LIMBS = np.array(
    [JOINTS.index(joint) for joint in both("ear", "shoulder", "hip", "knee", "ankle")]
).reshape(-1, 2)
BODY_WIDTH = 0.14  # crop sides
MARGIN = 1.25  # a crop's side, in diameters of the circle around the body

DETECTOR_PIXELS = 224
ANCHOR_GRIDS = ((28, 2), (14, 2), (7, 6))  # cells along a side, and anchors in each cell
LEAST_DETECTION = 0.35  # lower than MediaPipe's 0.5, since the landmark network then checks it
SAME_DETECTION = 0.15  # crop sides between the hips of two detections of one person

LANDMARK_PIXELS = 256
LANDMARKS = len(JOINTS) + 6  # the next two are the middle of the hips and a point on the circle
HEAT_CELLS = 64
HEAT_REACH = 3  # cells on each side of a landmark that refine it
LEAST_HEAT = 0.5  # with no cell so hot, the landmark stays where it is
LEAST_PRESENCE = 0.5


@dataclass(eq=False)
class Body:
    """What the landmark network saw in a crop.

    Attributes:
        pose: In pixels of the picture.
        crop: The one that would have framed this pose.
        heat: How clearly the heat map shows the joints below the head, from 0 to 1.
    """

    pose: Pose
    crop: Crop
    heat: float


class Detector:
    """Finds roughly where people are."""

    def __init__(self, tflite: bytes) -> None:
        self.anchors = anchors()
        self.network = Network(tflite, -1, [(len(self.anchors), 12), (len(self.anchors), 1)])

    def __call__(self, picture: Array, tile: Crop, known: Sequence[Body]) -> list[Crop]:
        """A crop around each person in one part of a picture, the surest first.

        The network seldom sees more than one person, so those who are `known` are painted over.
        """
        square = tile.cut(picture, DETECTOR_PIXELS)
        for body in known:
            _paint_over(body, square, tile)
        offsets, logits = self.network(square)
        scores = sigmoid(logits[:, 0])
        found = np.flatnonzero(scores > LEAST_DETECTION)
        found = found[np.argsort(-scores[found])]
        # After the face's box come the middle of the hips and a point on the body's circle.
        points = offsets[found, 4:8].reshape(-1, 2, 2) / DETECTOR_PIXELS + self.anchors[found, None]
        return merged(tile.to_picture(points), scores[found])


class Landmarker:
    """Finds the joints of the person whom a crop frames."""

    def __init__(self, tflite: bytes, masks: bool) -> None:
        outputs: list[Shape] = [(5 * LANDMARKS,), (1,), (HEAT_CELLS, HEAT_CELLS, LANDMARKS)]
        if masks:
            outputs.append((LANDMARK_PIXELS, LANDMARK_PIXELS, 1))
        self.network = Network(tflite, 0, outputs)

    def __call__(self, picture: Array, crop: Crop) -> Body | None:
        """The body in a crop, or None if there is none."""
        values, presence, heat_map, *masks = self.network(crop.cut(picture, LANDMARK_PIXELS))
        if not presence[0] >= LEAST_PRESENCE:
            return None
        values = values.reshape(LANDMARKS, 5)  # x, y, depth, visibility, and being in the crop
        points, heat = refined(values[:, :2] / LANDMARK_PIXELS, heat_map)
        points = crop.to_picture(points)
        joints = len(JOINTS)
        pose = Pose(points[:joints], sigmoid(values[:joints, 3]))
        if masks:
            logits, pose.corner = crop.paste(masks[0][..., 0], picture.shape[1], picture.shape[0])
            pose.mask = logits > 0
        return Body(pose, around(*points[joints : joints + 2]), float(heat[BELOW_HEAD].mean()))


def _paint_over(body: Body, square: Array, tile: Crop) -> None:
    """Hide a body in what a tile shows, under the mean colour of that."""
    limbs = tile.from_picture(body.pose.points[LIMBS]) * len(square)
    lines = list(limbs.transpose(1, 0, 2).round().astype(np.int32, order="C"))
    width = np.clip(BODY_WIDTH * body.crop.side / tile.side, 0, 1) * len(square)
    cv2.polylines(square, lines, False, cv2.mean(square), math.ceil(width))


def anchors() -> Array:
    """(2254, 2): where each of the detector's answers is measured from, from 0 to 1."""
    grids = []
    for cells, in_each in ANCHOR_GRIDS:
        middles = (np.arange(cells) + 0.5) / cells
        grid = np.stack(np.meshgrid(middles, middles), axis=-1).reshape(-1, 2)
        grids.append(grid.repeat(in_each, axis=0))
    return np.concatenate(grids)


def around(hips: Array, rim: Array) -> Crop:
    """The crop for a body, from the middle of its hips and a point on the circle around it."""
    return Crop(float(hips[0]), float(hips[1]), 2 * MARGIN * float(np.hypot(*(rim - hips))))


def merged(points: Array, scores: Array) -> list[Crop]:
    """One crop for each person, from the hips and rims (N, 2, 2) of detections, the best first."""
    crops = []
    while len(points):
        apart = np.hypot(*(points[:, 0] - points[0, 0]).T)
        same = apart <= SAME_DETECTION * around(*points[0]).side
        same[0] = True
        crops.append(around(*np.average(points[same], axis=0, weights=scores[same])))
        points, scores = points[~same], scores[~same]
    return crops


def refined(points: Array, heat_map: Array) -> tuple[Array, Array]:
    """Move each point to the middle of the heat around it.

    Args:
        points: (N, 2), from 0 to 1 across the crop.
        heat_map: Logits (cells, cells, N).

    Returns:
        The points, and the greatest heat near each.
    """
    cells = len(heat_map)
    near = np.floor(points * cells).astype(int)[..., None] + np.arange(-HEAT_REACH, HEAT_REACH + 1)
    columns, rows = near[:, 0, None, :], near[:, 1, :, None]
    on_map = (columns >= 0) & (columns < cells) & (rows >= 0) & (rows < cells)
    own_map = np.arange(len(points))[:, None, None]
    heat = sigmoid(heat_map[rows % cells, columns % cells, own_map]) * on_map
    peaks = heat.max((1, 2))
    hot = peaks >= LEAST_HEAT
    moments = np.stack([(heat * columns).sum((1, 2)), (heat * rows).sum((1, 2))], axis=1)
    points = points.copy()
    points[hot] = moments[hot] / heat[hot].sum((1, 2))[:, None] / cells
    return points, peaks


def sigmoid(logits: Array) -> Array:
    """From logits to probabilities, in a form that cannot overflow."""
    return (1 + np.tanh(logits / 2)) / 2
