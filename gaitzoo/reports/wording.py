"""How results are put in words, for the terminal and the pages alike."""

from collections.abc import Sequence
from typing import Any

from gaitzoo.data.names import listed

Metrics = dict[str, Any]  # the contents of a run's metrics.json
Lines = list[tuple[str, str]]  # of a table: a name, and its value in words

MOST_CLASSES_SHOWN = 16  # in the terminal; the report has them all
_SCORE_NAMES = {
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
    untested = [label for label, each in metrics["per_class"].items() if not each["n"]]
    if untested:
        said.append(f"Not tested, so these scores say nothing of them: {listed(untested)}.")
    if not metrics.get("calibrated", True):
        said.append(
            "The model is not calibrated: it had too few held-out outputs. Its probabilities are "
            "rough, and it cannot tell a walk that is unlike its training data."
        )
    if metrics["n_skipped"]:
        said.append(f"Recordings left out as unusable: {metrics['n_skipped']}.")
    return said


def headline(metrics: Metrics) -> Lines:
    """The overall scores, each with its name."""
    accuracy = percent(metrics["accuracy"])
    if metrics["accuracy_interval"]:
        low, high = map(percent, metrics["accuracy_interval"])
        accuracy += f" ({low} to {high} over subjects)"
    lines = [("Accuracy", accuracy)]
    for condition, share in metrics.get("rank1", {}).items():
        lines.append((f"Rank-1, {condition}", percent(share)))
    for source, share in metrics.get("source_accuracy", {}).items():
        lines.append((f"{source} alone", percent(share)))
    for key, name in _SCORE_NAMES.items():
        if metrics.get(key) is not None:
            lines.append((name, _score(key, metrics[key])))
    lines.append(("Recordings tested", str(metrics["n_test"])))
    if "parameters" in metrics:
        millions, gigaflops = metrics["parameters"] / 1e6, metrics["flops"] / 1e9
        lines.append(("Size", f"{millions:.2f} M parameters, {gigaflops:.3f} GFLOPs"))
    return lines


def outcomes(metrics: Metrics) -> Lines:
    """For each tested class, the shares answered rightly, answered wrongly and declined."""
    lines = [
        (
            label,
            f"{each['answered_rightly']:.0%} right, {each['answered_wrongly']:.0%} wrong, "
            f"{each['declined']:.0%} declined, of {each['n']}",
        )
        for label, each in metrics["per_class"].items()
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
    scores = [f"{key.replace('_', ' ')} {_score(key, value)}" for key, value in card.scores.items()]
    protocol = f"{card.protocol}, leaky" if card.leaky else card.protocol
    lines = {
        "Data": f"{data} (simulated)" if card.simulated else data,
        "Classes": ", ".join(config.classes),
        "Pose estimator": _pose_estimator(config),
        "Held-out scores": f"{', '.join(scores)} ({protocol})",
        "Declining": _declining(config.calibration),
        "Terms": card.terms,
        "Limits": card.limits,
    }
    return [(name, text) for name, text in lines.items() if text]


def _declining(calibration: Any) -> str:
    if calibration.error_rate is None:
        return ""
    return (
        f"For people like those held out, on average at most {percent(calibration.error_rate)} of "
        f"recordings get a wrong answer, and at most {percent(calibration.unfamiliar_rate)} lie "
        f"too far from their class. An answer needs a probability of {percent(calibration.floor)}."
    )


def _pose_estimator(config: Any) -> str:
    name, identity = config.pose_estimator or "", config.pose_identity
    if not identity:
        return name
    return str(identity) if identity.startswith(name) else f"{name} ({identity})"


def _score(key: str, value: float) -> str:
    """The area under the ROC curve (AUC) is by custom a decimal, and the others percentages."""
    return f"{value:.3f}" if key == "auc" else percent(value)
