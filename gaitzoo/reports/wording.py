"""How results are put in words, for the terminal and the pages alike."""

from typing import Any


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.2%}"


def title(metrics: dict[str, Any]) -> str:
    data = f"simulated {metrics['data']}" if metrics["simulated"] else metrics["data"]
    return f"{metrics['model']} on {data}, {metrics['protocol']}" + " (leaky)" * metrics["leaky"]


def cautions(metrics: dict[str, Any]) -> list[str]:
    """What must be read beside the scores."""
    said = []
    if metrics["simulated"]:
        said.append("The data is simulated: these scores prove only that the pipeline runs.")
    if metrics["leaky"]:
        said.append("Leaky: the model was trained on people that it is tested on.")
    if not metrics.get("calibrated", True):
        said.append("With no validation data, the model is not calibrated and seldom declines.")
    if metrics["n_skipped"]:
        said.append(f"Recordings left out as unusable: {metrics['n_skipped']}.")
    return said


def headline(metrics: dict[str, Any]) -> list[tuple[str, str]]:
    interval = metrics["accuracy_interval"]
    spread = (
        f" ({percent(interval[0])} to {percent(interval[1])} over subjects)" if interval else ""
    )
    lines = [("Accuracy", percent(metrics["accuracy"]) + spread)]
    lines += [(f"Rank-1, {name}", percent(v)) for name, v in metrics.get("rank1", {}).items()]
    lines += [
        (f"{name} alone", percent(v)) for name, v in metrics.get("source_accuracy", {}).items()
    ]
    shares = {
        "macro_precision": "Macro precision",
        "macro_sensitivity": "Macro sensitivity",
        "macro_specificity": "Macro specificity",
        "macro_f1": "Macro F1",
        "answered": "Answered",
        "accuracy_answered": "Accuracy when answered",
        "calibration_error": "Calibration error",
        "sample_accuracy": "Accuracy by cycle, window or frame",
    }
    lines += [(name, percent(metrics[key])) for key, name in shares.items() if key in metrics]
    lines.append(("Recordings tested", str(metrics["n_test"])))
    if "parameters" in metrics:
        size = (
            f"{metrics['parameters'] / 1e6:.2f} M parameters, {metrics['flops'] / 1e9:.3f} GFLOPs"
        )
        lines.append(("Size", size))
    return lines


def card_lines(config: Any) -> list[tuple[str, str]]:
    """A bundle's card."""
    card = config.card
    scores = ", ".join(f"{name.replace('_', ' ')} {percent(v)}" for name, v in card.scores.items())
    lines = {
        "Data": (card.data or card.dataset) + " (simulated)" * card.simulated,
        "Classes": ", ".join(config.classes),
        "Held-out scores": f"{scores} ({card.protocol}{', leaky' * card.leaky})",
        "Terms": card.terms,
        "Limits": card.limits,
    }
    return [(name, text) for name, text in lines.items() if text]
