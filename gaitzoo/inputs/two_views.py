"""Joining the templates of a walk's side view and front view, and saying which has a fault."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from gaitzoo.core.errors import NothingToScore, RecordingError
from gaitzoo.inputs.base import Samples

NO_FRONT_VIEW = (
    "this model takes a walk from the side and from the front, and this is one view. Give the two "
    "recordings paths that differ only in 'side_view' and 'front_view', or give a 3D skeleton"
)
NO_FRONT_IN_2D = (
    "these poses are 2D, and this model also draws the walk from the front, which takes 3D joints: "
    "use a 2D model, such as gait-tcn.gist-2d"
)


@contextmanager
def naming_the_front_view() -> Iterator[None]:
    """Say of a fault that it is the front view's, since a walk is named by its side view."""
    try:
        yield
    except NothingToScore as reason:
        raise NothingToScore(of_front(str(reason))) from None
    except RecordingError as error:
        raise RecordingError(of_front(str(error))) from None


def of_front(message: str) -> str:
    """A message, said of the front view."""
    return f"the front view: {message}"


def side_by_side(side: Samples, front: Samples) -> Samples:
    """Each of the side view's templates, with the front view's only one on its right."""
    repeated = np.broadcast_to(front.values, side.values.shape)
    front_flag = front.quality_flag and of_front(front.quality_flag)
    return Samples(
        np.concatenate([side.values, repeated], axis=2),
        side.quality_flag or front_flag,
        side.domain | front.domain,
        side.times,
    )
