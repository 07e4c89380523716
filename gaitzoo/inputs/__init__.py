"""What models can ask for as their input. Importing it does not load torch."""

from gaitzoo.inputs.base import Input, Samples, parse_input
from gaitzoo.inputs.bodies import BodyWindows
from gaitzoo.inputs.cycle_features import CycleFeatures
from gaitzoo.inputs.frames import ColourFrames
from gaitzoo.inputs.sounds import LogMel, SoundSeries
from gaitzoo.inputs.templates import Templates
from gaitzoo.inputs.walk_measures import WalkMeasures
from gaitzoo.inputs.windows import SkeletonWindows

__all__ = [
    "BodyWindows",
    "ColourFrames",
    "CycleFeatures",
    "Input",
    "LogMel",
    "SoundSeries",
    "Samples",
    "SkeletonWindows",
    "Templates",
    "WalkMeasures",
    "parse_input",
]
