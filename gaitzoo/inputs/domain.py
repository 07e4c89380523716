"""A recording's domain: the traits of how it was made that a model may never have met."""

from collections.abc import Sequence

from gaitzoo.recordings import Silhouettes, Skeleton

Domain = dict[str, str]  # such as {"view": "side", "silhouettes": "filmed"}

# The trait that names the pose estimator, and its value for poses that do not say who found them.
ESTIMATOR, UNNAMED = "estimator", "unnamed"
# The trait that says where the second of a walk's two filmed views is really seen from.
FRONT_VIEW = "front_view"

_TRAIN_ON_THEM = "train it on such recordings"
_USE_3D = "use gait-tcn.gist"
_MASKS_OF = "masks of "  # and an estimator's name. They are smoother than subtraction leaves them.

# For each trait and value: what such recordings are called, and what to do about one.
_WORDS = {
    ("silhouettes", "filmed"): (
        "filmed silhouettes",
        "give a pose estimator's joints to gait-tcn.gist-2d",
    ),
    ("silhouettes", "drawn"): ("silhouettes drawn from skeletons", "use a skeleton model"),
    ("view", "front"): ("walks seen from the front", "film the walk from the side"),
    ("view", "side"): ("walks seen from the side", "film the walk from the front"),
    (FRONT_VIEW, "front"): ("a front_view that faces the walker", "film it as in training"),
    (FRONT_VIEW, "side"): ("a front_view that is seen from the side", "film it from the front"),
    ("poses", "2D"): ("2D poses", "use gait-tcn.gist-2d"),
    ("poses", "3D"): ("3D skeletons", _USE_3D),
    ("travel", "in place"): (
        "walks in place, as on a treadmill or with a sensor that follows",
        "record a walk past a fixed sensor",
    ),
    ("travel", "past the sensor"): ("walks past a fixed sensor", "record a walk in place"),
    ("body", "legs alone"): ("recordings of the legs alone", "record the shoulders too"),
    ("body", "legs and trunk"): ("recordings with a trunk", "leave out the shoulders"),
    ("length", "brief"): ("walks much shorter than its window", "record more strides"),
    ("length", "full"): ("walks that fill its window", "cut the walk to the length it knows"),
}


def tracker_of(skeleton: Skeleton) -> Domain:
    """The trait that tells one tracker's skeletons from another's: how many joints they have."""
    return {"tracker": f"{len(skeleton.joints)} joints"}


def estimator_of(skeleton: Skeleton) -> Domain:
    """The trait of poses that gaitzoo found in a video. Each estimator has its own errors."""
    return {ESTIMATOR: skeleton.estimator} if skeleton.estimator else {}


def origin_of(walker: Silhouettes) -> Domain:
    """The trait that tells a pose estimator's silhouettes from given or subtracted ones."""
    return {"silhouettes": _MASKS_OF + walker.estimator if walker.estimator else "filmed"}


def silhouette_source(known: Sequence[str]) -> str:
    """The reading option `silhouettes` that suits a model, from the values of that trait it has."""
    by_pose = [value.startswith(_MASKS_OF) for value in known]
    if not any(by_pose):
        return "background"
    return "auto" if "filmed" in known else "pose"


def unhandled(trait: str, value: str, known: Sequence[str]) -> str:
    """Say why a recording of an untested domain is declined, and what to do instead.

    Args:
        trait: What sets it apart, such as "view".
        value: Its own value of that trait.
        known: The values that the model was trained or tested on.

    Returns:
        The reason.
    """
    found, advice = _words(trait, value)
    if trait == "silhouettes" and value == "filmed" and silhouette_source(known) == "pose":
        advice = "give the video itself, with --silhouettes pose"
    if value.startswith(_MASKS_OF) and "filmed" in known:
        advice = "film from a tripod, and give --silhouettes background"
    usual = " and ".join(_words(trait, each)[0] for each in known)
    return (
        f"untested domain: this model knows {usual}, and has not been shown to handle {found}. "
        f"Instead, {advice}, or {_TRAIN_ON_THEM}"
    )


def _words(trait: str, value: str) -> tuple[str, str]:
    if value.startswith(_MASKS_OF):
        found = f"silhouettes from the pose estimator {value.removeprefix(_MASKS_OF)}"
        return found, "give the video to gait-tcn.gist-2d"
    if trait in ("times", "lengths", "angles"):
        return f"walks whose {trait} are {value}", "see what `gaitzoo measure` says of it"
    if trait == "tracker":
        return f"a tracker of {value}", _USE_3D
    if trait == ESTIMATOR:
        found = "poses from another source" if value == UNNAMED else f"poses found by {value}"
        return found, "give it the video itself, with no --pose-estimator"
    return _WORDS.get((trait, value), (f"recordings whose {trait} is {value}", "use another model"))
