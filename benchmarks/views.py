"""What `measure` gives as the camera moves from the side of a walk to its front and its back."""

import numpy as np
from common import real, table

import gaitzoo
from gaitzoo.gait.analysis import Analysis
from gaitzoo.gait.body_axes import FORWARD, LEFT, UP
from gaitzoo.recordings import Skeleton

DEGREES = (0, 15, 30, 45, 60, 90, -90)  # from square. At 90 the walk heads for the camera.
DISTANCE, ABOVE_PELVIS = 4.5, 0.3  # metres, of the lens from the middle of the walk
JITTER = 0.01  # metres, of each joint in each frame
FPS = 30
COMPARED = {"cadence": "Cadence", "stance": "Stance", "stride_length_in_legs": "Stride length"}


def filmed(skeleton: Skeleton, found: Analysis, degrees: float) -> Skeleton:
    """A walk's joints through a pinhole camera. Nothing is hidden, as it would be in a picture."""
    walk = found.walks[0]
    step = max(round(1 / FPS / np.median(np.diff(skeleton.times))), 1)
    about_middle = skeleton.positions[::step] - walk.stretch.path.mean(0)
    own = about_middle @ walk.axes[len(walk.axes) // 2].T
    own = own + np.random.default_rng(0).normal(0, JITTER, own.shape)
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    across = own[..., FORWARD] * cosine + own[..., LEFT] * sine
    depth = DISTANCE - own[..., FORWARD] * sine + own[..., LEFT] * cosine
    pixels = 1000 * np.stack([across, ABOVE_PELVIS - own[..., UP]], axis=-1) / depth[..., None]
    return Skeleton(pixels + 5000, skeleton.joints, skeleton.times[::step])


def views_table() -> str:
    """For each measure: the share of `cmu-walks` that get it, and its mean error against 3D."""
    skeletons = [gaitzoo.read(path) for path in sorted(real("cmu-walks").glob("*_*.csv"))]
    truths = gaitzoo.measure(skeletons)
    rows = []
    for degrees in DEGREES:
        pairs = zip(skeletons, truths, strict=True)
        seen = gaitzoo.measure([filmed(own, true.analysis, degrees) for own, true in pairs])
        cells = []
        for name in COMPARED:
            ratios = seen.measures.loc[name].value.values / truths.measures.loc[name].value.values
            errors = abs(ratios[~np.isnan(ratios)] - 1)
            cells.append(f"{len(errors)}: {errors.mean():.1%}" if len(errors) else "0")
        rows.append([degrees, *cells])
    return table([f"Degrees from square, for {len(skeletons)} walks", *COMPARED.values()], rows)


if __name__ == "__main__":
    print(views_table())
