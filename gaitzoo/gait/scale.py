"""How long the walker's leg is in metres, if anything says."""

from gaitzoo.recordings import Skeleton

LEG_OVER_HEIGHT = 0.491  # thigh and shank, after Drillis and Contini (1966)
HUMAN_LEGS = (0.3, 1.2)  # metres: from a toddler's to a giant's
MOST_FROM_HEIGHT = 0.25  # the share by which a tracked leg may differ from what a height implies
# What a depth sensor or a table of markers may be in, each in metres. No leg fits two of them.
UNITS = {"metres": 1, "centimetres": 0.01, "millimetres": 0.001}


def leg_in_metres(skeleton: Skeleton, leg_length: float, height: float | None) -> float | None:
    """The length of thigh and shank, from the file's unit or else from the walker's height.

    Motion capture states its unit. Other 3D skeletons are in the one that gives a human leg,
    unless a height says otherwise. Poses in a picture have none.

    Args:
        skeleton: The recording. What is assumed goes in its notes.
        leg_length: In the file's own unit.
        height: The walker's, in metres.
    """
    if skeleton.from_markers:
        return leg_length
    expected = LEG_OVER_HEIGHT * height if height else None
    if skeleton.positions.shape[-1] == 3:
        for name, metres in UNITS.items():
            leg = leg_length * metres
            fits_height = expected is None or abs(leg / expected - 1) < MOST_FROM_HEIGHT
            if HUMAN_LEGS[0] <= leg <= HUMAN_LEGS[1] and fits_height:
                skeleton.notes[f"the coordinates are taken to be {name}, by the legs' length"] = 1
                return leg
    if expected:
        skeleton.notes["lengths in metres rest on the height given, and usual proportions"] = 1
    return expected
