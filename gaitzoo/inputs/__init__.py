"""What models can ask for as their input. None of it needs torch."""

from gaitzoo.inputs.base import Input, Samples, parse_input
from gaitzoo.inputs.pictures import ColourFrames, Templates
from gaitzoo.inputs.skeletons import CycleFeatures, SkeletonWindows
from gaitzoo.inputs.sounds import LogMel, SoundSeries

__all__ = [
    "ColourFrames",
    "CycleFeatures",
    "Input",
    "LogMel",
    "SoundSeries",
    "Samples",
    "SkeletonWindows",
    "Templates",
    "parse_input",
]
