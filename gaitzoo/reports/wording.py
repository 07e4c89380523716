"""How results are put in words, for the terminal and the pages alike."""

from collections.abc import Sequence
from typing import Any

from gaitzoo.core.numbers import in_figures
from gaitzoo.data.names import listed

Metrics = dict[str, Any]  # the contents of a run's metrics.json
Lines = list[tuple[str, str]]  # of a table: a name, and its value in words

MOST_CLASSES_SHOWN = 16  # in the terminal; the report has them all
_SCORE_NAMES = {
    "accuracy": "Accuracy",
    "rank5": "Rank-5",
    "eer": "Equal error rate",
    "named_at_1_percent": "Named rightly, with 1% of strangers accepted",
    "named_at_5_percent": "Named rightly, with 5% of strangers accepted",
    "named_rightly": "Named rightly, at the default threshold",
    "named_wrongly": "Named wrongly, likewise",
    "strangers_accepted": "Strangers accepted, likewise",
    "balanced_accuracy": "Balanced accuracy",
    "baseline": "Always the commonest class",
    "auc": "AUC",
    "macro_precision": "Macro precision",
    "macro_sensitivity": "Macro sensitivity",
    "macro_specificity": "Macro specificity",
    "macro_f1": "Macro F1",
    "answered": "Answered",
    "accuracy_answered": "Accuracy when answered",
    "ill_called_well": "Ill called well",
    "well_called_ill": "Well called ill",
    "calibration_error": "Calibration error",
    "sample_accuracy": "Accuracy by cycle, window or frame",
}
_ESTIMATE_NAMES = {
    "mae": "Mean absolute error",
    "baseline": "The same, of always giving the mean",
    "rmse": "Root mean square error",
    "bias": "Bias (estimate less truth)",
    "spearman": "Spearman's correlation",
    "kappa": "Kappa, with quadratic weights",
    "coverage": "Truth within the answer's interval",
    "interval_width": "Width of that interval",
    "answered": "Answered",
    "mae_answered": "Mean absolute error when answered",
    "ill_called_well": "Ill called well",
    "well_called_ill": "Well called ill",
}
_OF_CLASSES = ("balanced_", "baseline", "macro_")
_IN_THE_SCORES_UNIT = ("mae", "rmse", "bias", "interval_width", "mae_answered")
_DECIMALS = ("auc", "spearman", "kappa")  # by custom. Any other figure is a percentage.
_LAB_COLUMNS = {
    "accuracy": "Accuracy",
    "ill_called_well": "Ill called well",
    "well_called_ill": "Well called ill",
    "declined": "Declined",
}


def percent(share: float | None) -> str:
    """A share as a percentage, or a dash if it is not defined."""
    return "-" if share is None else f"{share:.2%}"


def title(metrics: Metrics) -> str:
    """What was scored, on what, and how."""
    data = f"simulated {metrics['data']}" if metrics["simulated"] else metrics["data"]
    text = f"{metrics['model']} on {data}, {metrics['protocol']}"
    return f"{text} (leaky)" if metrics["leaky"] else text


def cautions(metrics: Metrics) -> list[str]:
    """What must be read beside the scores. A run of format 1 kept none, so they are worked out."""
    return metrics["cautions"] if "cautions" in metrics else cautions_for(metrics, [])


def cautions_for(metrics: Metrics, particular: Sequence[str]) -> list[str]:
    """The `particular` cautions of a run, among those that follow from its scores."""
    said = []
    if metrics["simulated"]:
        said.append("The data is simulated: these scores prove only that the pipeline runs.")
    said += particular
    untested = [label for label, each in metrics.get("per_class", {}).items() if not each["n"]]
    if untested:
        said.append(f"Not tested, so these scores say nothing of them: {listed(untested)}.")
    if not metrics.get("calibrated", True) and "rank1" in metrics:
        said.append(
            "Too few people were held out to set a threshold for strangers, so each gallery sets "
            "its own."
        )
    elif not metrics.get("calibrated", True):
        what = "intervals" if is_of_a_score(metrics) else "probabilities"
        said.append(
            f"The model is not calibrated: it had too few held-out outputs. Its {what} are "
            "rough, and it cannot tell a walk that is unlike its training data."
        )
    if metrics["n_skipped"]:
        said.append(f"Recordings left out as unusable: {metrics['n_skipped']}.")
    return said


def is_of_a_score(metrics: Metrics) -> bool:
    """Whether the run learnt a score, and not classes."""
    return metrics.get("target") == "score"


def headline(metrics: Metrics) -> Lines:
    """The overall scores, each with its name."""
    lines = _named_scores(metrics, is_of_a_score(metrics))
    others = {f"Rank-1, {probe}": share for probe, share in metrics.get("rank1", {}).items()}
    others |= {f"{name} alone": share for name, share in metrics.get("source_accuracy", {}).items()}
    lines[1:1] = [(name, percent(share)) for name, share in others.items()]
    if "gallery_size" in metrics:
        lines.append(("People enrolled at once", str(metrics["gallery_size"])))
    lines.append(("Recordings tested", str(metrics["n_test"])))
    if "parameters" in metrics:
        size = f"{metrics['parameters']:,} parameters, {metrics['flops'] / 1e6:,.2f} MFLOPs"
        lines.append(("Size", size))
    return lines


def by_person(metrics: Metrics) -> Lines:
    """The scores with one answer for each person, if that is not the same as for each recording."""
    people = metrics.get("by_person")
    if not people or people["n_test"] == metrics["n_test"]:
        return []
    return [*_named_scores(people, is_of_a_score(metrics)), ("People", str(people["n_test"]))]


def _named_scores(scores: Metrics, of_a_score: bool) -> Lines:
    lines = []
    if "rank1" in scores:  # means over classes say little where each person has a few probes
        scores = {key: scores[key] for key in scores if not key.startswith(_OF_CLASSES)}
    for key, name in (_ESTIMATE_NAMES if of_a_score else _SCORE_NAMES).items():
        if scores.get(key) is not None:
            text = as_text(key, scores[key], of_a_score)
            if ends := scores.get(f"{key}_interval"):
                low, high = (as_text(key, end, of_a_score) for end in ends)
                text += f" (95% confidence over subjects: {low} to {high})"
            lines.append((name, text))
    return lines


def in_brief(scores: Metrics) -> str:
    """The one score of a fold, a subject or a view."""
    return in_figures(scores["mae"]) if "mae" in scores else percent(scores["accuracy"])


def influences(metrics: Metrics) -> list[tuple[str, ...]]:
    """A table with a header, of the measures that drove the answers; empty for other models."""
    lines = [
        (each["measure"], f"{each['share']:.0%}", each["higher"])
        for each in metrics.get("influences", [])
    ]
    return [("Measure", "Share", "More of it points to"), *lines] if lines else []


def chosen(metrics: Metrics) -> Lines:
    """What each fold chose, where the recipe lists several values of a setting."""
    return [
        (fold, ", ".join(f"{key}={value}" for key, value in settings.items()))
        for fold, settings in metrics.get("chosen", {}).items()
    ]


def outcomes(metrics: Metrics) -> Lines:
    """For each tested class, the shares answered rightly, answered wrongly and declined."""
    lines = [
        (
            label,
            f"{each['answered_rightly']:.0%} right, {each['answered_wrongly']:.0%} wrong, "
            f"{each['declined']:.0%} declined, of {each['n']}",
        )
        for label, each in metrics.get("per_class", {}).items()
        if each.get("declined") is not None
    ]
    return lines if len(lines) <= MOST_CLASSES_SHOWN else []


def by_lab(metrics: Metrics) -> list[tuple[str, ...]]:
    """A table with a header, a line for each lab and one for their mean; empty with no labs."""
    if "per_lab" not in metrics:
        return []
    mean = metrics["lab_mean"]
    scores = [key for key in _LAB_COLUMNS if mean[key] is not None]
    lines = [("Lab", "People", *(_LAB_COLUMNS[key] for key in scores))]
    for lab, each in metrics["per_lab"].items():
        lines.append((lab, str(each["people"]), *(_out_of(*each["counts"][key]) for key in scores)))
    return [*lines, ("Mean of the labs", "", *(percent(mean[key]) for key in scores))]


def _out_of(count: int, total: int) -> str:
    return f"{count / total:.0%} ({count}/{total})" if total else "-"


def card_lines(config: Any) -> Lines:
    """What a bundle's config says of its data, classes, scores, terms and limits."""
    card = config.card
    data = card.data or card.dataset
    of_a_score = config.target == "score"
    scores = [
        f"{key.replace('_', ' ')} {as_text(key, value, of_a_score)}"
        for key, value in card.scores.items()
    ]
    protocol = f"{card.protocol}, leaky" if card.leaky else card.protocol
    lines = {
        "Data": f"{data} (simulated)" if card.simulated else data,
        "Grades" if of_a_score else "Classes": ", ".join(config.classes),
        "Pose estimator": _pose_estimator(config),
        "Held-out scores": f"{', '.join(scores)} ({protocol})",
        "Declining": _declining(config.calibration),
        "Intervals": _intervals(config.calibration),
        "Terms": card.terms,
        "Limits": card.limits,
    }
    return [(name, text) for name, text in lines.items() if text]


def _declining(calibration: Any) -> str:
    if calibration.error_rate is None:
        return ""
    too_far = ""
    if calibration.unfamiliar_rate is not None:
        too_far = (
            f", and at most {percent(calibration.unfamiliar_rate)} lie too far from their class"
        )
    return (
        f"For people like those held out, on average at most {percent(calibration.error_rate)} of "
        f"recordings get a wrong answer{too_far}. An answer needs a probability of "
        f"{percent(calibration.floor)}."
    )


def _intervals(calibration: Any) -> str:
    if calibration.margin is None:
        return ""
    return (
        f"For people like those held out, on average at least {percent(calibration.coverage)} of "
        f"true scores lie within {in_figures(calibration.margin)} of the estimate."
    )


def _pose_estimator(config: Any) -> str:
    name, identity = config.pose_estimator or "", config.pose_identity
    if not identity:
        return name
    return str(identity) if identity.startswith(name) else f"{name} ({identity})"


def as_text(key: str, value: float, of_a_score: bool, decimals: int = 2, sign: str = "") -> str:
    """A figure of `metrics.json`, in the form that suits it.

    Args:
        key: Its name.
        value: The figure.
        of_a_score: Whether the run learnt a score, whose baseline is an error and not an accuracy.
        decimals: Of a percentage. A correlation has one more.
        sign: "+" to show that of a positive figure too.
    """
    if key in _IN_THE_SCORES_UNIT or (key == "baseline" and of_a_score):
        return in_figures(value, sign)
    return f"{value:{sign}.{decimals + 1}f}" if key in _DECIMALS else f"{value:{sign}.{decimals}%}"
