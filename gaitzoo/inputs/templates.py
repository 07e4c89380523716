"""Energy images: a gait cycle's silhouettes, or a whole walk's, blended into one picture."""

from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, Literal

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, field_validator

from gaitzoo.core.errors import NothingToScore, RecordingError
from gaitzoo.core.settings import Settings
from gaitzoo.gait.bouts import in_pieces
from gaitzoo.gait.cycles import Cycle, RhythmSettings, cycles_of_spread
from gaitzoo.inputs.base import Samples
from gaitzoo.inputs.domain import FRONT_VIEW, Domain, origin_of, tracker_of
from gaitzoo.inputs.pictures import PictureInput, square
from gaitzoo.inputs.skeletons import SkeletonInput
from gaitzoo.inputs.two_views import (
    NO_FRONT_IN_2D,
    NO_FRONT_VIEW,
    naming_the_front_view,
    of_front,
    side_by_side,
)
from gaitzoo.recordings import (
    Array,
    EnergyImages,
    Notes,
    Pictures,
    Recording,
    Silhouettes,
    Skeleton,
    count,
)
from gaitzoo.vision.checks import (
    SilhouetteChecks,
    faces_the_camera,
    nears_the_camera,
    silhouette_flag,
)
from gaitzoo.vision.drawn_views import FPS, View, draw_view, drawn_joints
from gaitzoo.vision.silhouettes import find_silhouettes
from gaitzoo.vision.templates import align, energy_image, leg_spread

Span = tuple[float, float]  # a start and an end, in seconds

WHOLE_WALK: Span = (-np.inf, np.inf)
LEAST_DETAIL = 32  # pixels of height at which frames are aligned


class LongWalkSettings(Settings):
    """How a long walk is divided, since one template of it would blend whatever gaits it holds.

    Attributes:
        longest: Seconds. A pass before the camera seldom takes more, and stays whole.
        piece_seconds: The length of a longer walk's pieces: a few cycles.
        least_crossing: Body heights in a cycle. With more, the walker heads to one side; a body
            in place wavers by less.
    """

    longest: PositiveFloat = 12.0
    piece_seconds: PositiveFloat = 5.0
    least_crossing: NonNegativeFloat = 0.1


@dataclass
class Stepping:
    """A walk on its way to templates, as `inspect` shows it.

    Attributes:
        frames: The aligned silhouettes (T, size, size).
        times: Each one's, in seconds.
        curve: How far apart the legs are in each.
        cycles: The gait cycles that were found in the curve.
        quality_flag: Why it is no walk, if it is none.
        frontal: Whether it is seen from the front or from behind.
        across: The body's place from the left of the picture, in its own heights.
        origin: Where filmed silhouettes came from, as a trait of their domain.
    """

    frames: Array
    times: Array
    curve: Array
    cycles: list[Cycle]
    quality_flag: str | None
    frontal: bool
    across: Array
    origin: Domain

    @property
    def view(self) -> View:
        """Where it is seen from. From behind counts as from the front."""
        return "front" if self.frontal else "side"


class Templates(PictureInput, SkeletonInput):
    """Energy images of silhouettes. A skeleton is first drawn, from each of the views.

    Attributes:
        template: The gait energy image (`gei`), gait entropy image (`geni`), active energy image
            (`aei`), their weighted sum, the fused energy image (`fei`), or all three (`stack`).
        views: The `side` alone, or the `side` and the `front`, which shows sideways sway. A sample
            holds the template of each, from left to right.
        span: Whether there is a template for each gait cycle, or one for each pass of the walk.
        overlap: Whether a cycle starts at every step.
        drawing: How a skeleton is drawn. Sticks give the skeleton energy image (SEI).
        checks: What counts as a walk, and as a view from the front.
        rhythm: What counts as a step.
        long_walks: How a long walk is divided, if `span` is `walk`.
    """

    takes = "silhouettes, video, energy images or skeletons"
    demo = "gait-ist"

    kind: str = "templates"
    template: Literal["fei", "gei", "geni", "aei", "stack"] = "fei"
    views: tuple[View, ...] = ("side",)
    span: Literal["cycle", "walk"] = "cycle"
    overlap: bool = False
    drawing: Literal["silhouette", "sticks"] = "silhouette"
    checks: SilhouetteChecks = Field(default_factory=SilhouetteChecks)
    rhythm: RhythmSettings = Field(default_factory=RhythmSettings)
    long_walks: LongWalkSettings = Field(default_factory=LongWalkSettings)

    @field_validator("views")
    @classmethod
    def _side_first(cls, views: tuple[View, ...]) -> tuple[View, ...]:
        """Every other view goes with a side view, since only that shows the gait cycles."""
        if views not in (("side",), ("side", "front")):
            raise ValueError("the views are [side] or [side, front]")
        return views

    @property
    def shape(self) -> tuple[int, ...]:
        """(height, width, channels). Each view takes a square."""
        channels = 3 if self.template == "stack" else 1
        return (self.size, self.size * len(self.views), channels)

    def mirror(self, samples: Any) -> Any:
        """The templates of a walker whose left and right are exchanged.

        That flips the front view, and leaves the outline from the side as it is. A side view alone
        would gain nothing by it, so it is flipped, as if the walker went the other way.
        """
        if "front" not in self.views:
            return super().mirror(samples)
        side, front = range(self.size), range(self.size, 2 * self.size)
        return samples[:, :, [*side, *reversed(front)]]

    def samples(self, recording: Recording, front: Recording | None = None) -> Samples:
        """A template for each span, or one for the whole walk if it shows no cycle.

        Args:
            recording: A skeleton, or the walk's video, masks or energy images from the side.
            front: The same walk from the front, if `views` has that and `recording` is no skeleton.

        Raises:
            NothingToScore: If a view shows no one walker, or too few frames of them.
            RecordingError: If a recording is of another kind, or a view is missing.
        """
        if isinstance(recording, Skeleton):
            return self._of_skeleton(recording)
        if "front" not in self.views:
            return self._of_side_view(recording)
        if not isinstance(recording, Pictures | Silhouettes | EnergyImages):
            raise self.refuse(recording)
        if front is None:
            raise RecordingError(NO_FRONT_VIEW)
        side = self._of_side_view(recording)
        with naming_the_front_view():
            whole = self._of_front_view(front)
        recording.notes.update({of_front(note): times for note, times in front.notes.items()})
        return side_by_side(side, whole)

    def stepping(self, recording: Recording) -> Stepping:
        """Align a walker's silhouettes, and find their cycles.

        Args:
            recording: Video, masks, silhouettes or a skeleton.

        Returns:
            All that the templates are made from.

        Raises:
            NothingToScore: If there is no one walker, or too few frames of them.
            RecordingError: If the recording is of another kind.
        """
        walker = self._silhouettes(recording)
        frames = self._aligned(walker)
        spread = leg_spread(frames)
        faces = faces_the_camera(frames, spread, self.checks)
        cycles = []
        if not faces and spread.std() >= self.checks.least_spread:
            cycles = cycles_of_spread(walker.times, spread, self.rhythm, overlap=self.overlap)
        return Stepping(
            frames,
            walker.times,
            spread,
            cycles,
            quality_flag=walker.quality_flag or silhouette_flag(frames, walker.times, self.checks),
            frontal=faces or nears_the_camera(walker, self.checks),
            across=walker.corners[:, 0] / _usual_height(walker),
            origin=origin_of(walker),
        )

    def shows_cycles(self, walker: Silhouettes) -> bool:
        """Whether these silhouettes show a gait cycle of a walk that is seen from the side."""
        if len(walker.masks) < self.checks.least_frames:
            return False
        walk = self.stepping(walker)
        return bool(walk.cycles) and not walk.quality_flag and not walk.frontal

    def _silhouettes(self, recording: Recording) -> Silhouettes:
        if isinstance(recording, Pictures):
            return find_silhouettes(recording, self.shows_cycles)
        if isinstance(recording, Skeleton):
            return self._drawn(recording)["side"]
        if isinstance(recording, Silhouettes):
            return recording
        raise self.refuse(recording)

    def _drawn(self, skeleton: Skeleton) -> dict[View, Silhouettes]:
        if "front" in self.views and skeleton.positions.shape[-1] < 3:
            raise RecordingError(NO_FRONT_IN_2D)
        joints = drawn_joints(skeleton)
        bouts, quality_flag = self.find_bouts(skeleton, joints, FPS)
        pieces = in_pieces(bouts, self.bouts.piece_seconds)
        sticks = self.drawing == "sticks"
        return {
            view: replace(draw_view(pieces, joints, view, sticks=sticks), quality_flag=quality_flag)
            for view in self.views
        }

    def _aligned(self, walker: Silhouettes) -> Array:
        if len(walker.masks) < self.checks.least_frames:
            raise NothingToScore(f"too short: under {self.checks.least_frames} usable frames")
        # Enlarging the finished template gives the same picture as enlarging every frame.
        return align(walker.masks, int(np.clip(_usual_height(walker), LEAST_DETAIL, self.size)))

    def _of_skeleton(self, skeleton: Skeleton) -> Samples:
        drawn = self._drawn(skeleton)
        walk = self.stepping(drawn["side"])
        frames_by_view = [walk.frames]
        if "front" in drawn:
            frames_by_view.append(self._aligned(drawn["front"]))
        poses = f"{skeleton.positions.shape[-1]}D"
        # A drawing's proportions depend on where a tracker puts its joints.
        domain = {"silhouettes": "drawn", "view": "side", "poses": poses} | tracker_of(skeleton)
        return self._of_spans(walk, frames_by_view, domain, skeleton.notes)

    def _of_side_view(self, recording: Recording) -> Samples:
        if isinstance(recording, EnergyImages):
            return self._ready_made(recording)
        walk = self.stepping(recording)
        return self._of_spans(
            walk, [walk.frames], walk.origin | {"view": walk.view}, recording.notes
        )

    def _of_front_view(self, recording: Recording) -> Samples:
        """One template of the whole recording: it shows no cycles, and keeps its own time."""
        if isinstance(recording, EnergyImages):
            mean = self._ready_made(recording).values.mean(0, keepdims=True)
            return Samples(mean.round().astype(np.uint8))
        if not isinstance(recording, Pictures | Silhouettes):
            raise RecordingError("it must be silhouettes, video or energy images, as the side is")
        # A lack of cycles is no reason here to try another source of silhouettes.
        walker = find_silhouettes(recording) if isinstance(recording, Pictures) else recording
        walk = self.stepping(walker)
        return Samples(self._blend(walk.frames)[None], walk.quality_flag, {FRONT_VIEW: walk.view})

    def _of_spans(
        self, walk: Stepping, frames_by_view: list[Array], domain: Domain, notes: Notes
    ) -> Samples:
        """A sample for each of the walk's spans, from views whose frames are all at its times."""
        count(notes, "no cycle found, so one template of the whole walk", not walk.cycles)
        spans = np.array(self._spans(walk))
        templates = [
            np.hstack([self._blend(frames[first:stop]) for frames in frames_by_view])
            for first, stop in np.searchsorted(walk.times, spans)
        ]
        times = spans.clip(walk.times[0], walk.times[-1])
        return Samples(np.stack(templates), walk.quality_flag, domain, times)

    def _spans(self, walk: Stepping) -> list[Span]:
        """The start and end of the frames that go into each template."""
        if not walk.cycles:
            return [WHOLE_WALK]
        cycles = [cycle.span for cycle in walk.cycles]
        if self.span == "cycle":
            return cycles

        def heads_left(cycle: Span) -> bool:
            start, end = np.interp(cycle, walk.times, walk.across)
            return bool(end - start < -self.long_walks.least_crossing)

        passes = [list(own) for _, own in groupby(cycles, heads_left)]
        return [piece for own in passes for piece in self._pieces(own)]

    def _pieces(self, cycles: list[Span]) -> list[Span]:
        """One span over all the cycles or, if that would be long, one for every few seconds."""
        first_start, last_end = cycles[0][0], cycles[-1][1]
        if last_end - first_start <= self.long_walks.longest:
            return [(first_start, last_end)]
        pieces = [cycles[0]]
        for start, end in cycles[1:]:
            piece_start = pieces[-1][0]
            if end - piece_start <= self.long_walks.piece_seconds:
                pieces[-1] = (piece_start, end)
            else:
                pieces.append((start, end))
        return pieces

    def _ready_made(self, recording: EnergyImages) -> Samples:
        if self.template == "stack":
            raise RecordingError("the 'stack' template needs frames, not ready energy images")
        images = [image for image in recording.images if image.any()]
        if not images:
            raise NothingToScore("empty scene: the picture is blank")
        count(recording.notes, f"ready energy images taken as {self.template.upper()}", len(images))
        templates = np.stack([self._at_size(square(image)) for image in images])
        return Samples(templates, domain={"silhouettes": "filmed"})

    def _blend(self, frames: Array) -> Array:
        return self._at_size(energy_image(frames, self.template) * 255)

    def _at_size(self, image: Array) -> Array:
        """One view's square of a sample, (size, size, channels) uint8."""
        return self.resize(image).round().astype(np.uint8).reshape(self.size, self.size, -1)


def _usual_height(walker: Silhouettes) -> float:
    return float(np.median([len(mask) for mask in walker.masks]))
