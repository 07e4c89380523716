"""`predict --report`: each input as the model saw it, the probabilities, and what drove them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from gaitzoo.core.files import write_text
from gaitzoo.data.preprocessing import preprocess
from gaitzoo.gait.features import FEATURES
from gaitzoo.inference.fused import FusedPredictor
from gaitzoo.inference.predictor import Prediction, Predictor
from gaitzoo.inputs import CycleFeatures, SkeletonWindows
from gaitzoo.recordings import Array
from gaitzoo.reports.page import check_report_path, embedded, figure, render
from gaitzoo.reports.previews import show_poses, show_row

MOST_DRAWN = 50  # inputs; the rest get their numbers only


def write_report(
    path: str | Path,
    predictor: Predictor | FusedPredictor,
    sources: Sequence[Any],
    predictions: Sequence[Prediction],
    **options: Any,
) -> None:
    check_report_path(Path(path))
    entries = []
    for index, (source, prediction) in enumerate(zip(sources, predictions, strict=True)):
        parts = [(predictor, source)]
        if isinstance(predictor, FusedPredictor):
            parts = [
                (predictor.sources[name], each) for name, each in source.items() if each is not None
            ]
        drawn = [_picture(*part, options) for part in parts] if index < MOST_DRAWN else []
        likeliest = sorted(prediction.probabilities.items(), key=lambda item: -item[1])[:10]
        entries.append(
            {"said": prediction, "likeliest": likeliest, "pictures": filter(None, drawn)}
        )
    card = predictor.config.card
    cautions = ["This model was trained on simulated data only." * card.simulated, card.limits]
    title = f"Predictions of {predictor.config.model}"
    page = render("prediction.html", title=title, cautions=filter(None, cautions), entries=entries)
    write_text(Path(path), page)


def _picture(predictor: Any, source: Any, options: dict[str, Any]) -> str | None:
    if not (made := preprocess(predictor.input, (source, predictor.reading(options))).samples):
        return None
    samples = made.values
    logits = predictor.engine(samples)[0]
    label = int(logits.mean(0).argmax())
    clearest = samples[(logits[:, label] - logits.mean(1)).argmax()]
    heat = None
    if model := getattr(predictor.engine, "model", None):  # an export has no gradients
        from gaitzoo.inference.attribution import attribute

        heat = attribute(model, clearest, label)
    if isinstance(predictor.input, SkeletonWindows):
        return _skeleton(predictor.input, clearest, heat)
    if samples.dtype == np.uint8:
        return _pictures(samples, clearest, heat)
    names = FEATURES if isinstance(predictor.input, CycleFeatures) else None
    return _series(clearest.reshape(len(clearest), -1).astype(float), heat, names)


def _pictures(samples: Array, clearest: Array, heat: Array | None) -> str:
    drawn = figure(10, 3)
    seen, why = drawn.subplots(1, 2, width_ratios=[3, 1])
    show_row(seen, samples, "As the model saw it")
    show_row(
        why, clearest.mean(-1)[None], "The clearest" if heat is None else "Grad-CAM of the clearest"
    )
    if heat is not None:
        why.imshow(heat, cmap="inferno", alpha=0.55, vmin=0, vmax=1)
    return embedded(drawn)


def _skeleton(input: SkeletonWindows, window: Array, heat: Array | None) -> str:
    drawn = figure(10, 2.4 if heat is None else 5.4)
    rows = drawn.subplots(1 if heat is None else 2, squeeze=False)[:, 0]
    show_poses(rows[0], window, input.joints, heat)
    rows[0].set_title("The clearest window, from the side (left limbs in blue)")
    if heat is not None:
        extent = (0, input.frames / input.fps, len(input.joints) - 0.5, -0.5)
        rows[1].imshow(heat.T, cmap="Reds", aspect="auto", extent=extent)
        rows[1].set_yticks(range(len(input.joints)), input.joints, fontsize=8)
        rows[1].set(title="The joints and moments that drove the answer", xlabel="Seconds")
    return embedded(drawn)


def _series(sample: Array, heat: Array | None, names: Sequence[str] | None) -> str:
    drawn = figure(10, 1.2 + min(len(sample), 40) / 8)
    seen, why = drawn.subplots(1, 2, sharey=True)
    spans = np.ptp(sample, axis=1, keepdims=True) + 1e-9
    seen.imshow((sample - sample.min(1, keepdims=True)) / spans, cmap="Blues", aspect="auto")
    seen.set_title("As the model saw it: a row for each series")
    if names:
        seen.set_yticks(range(len(names)), names, fontsize=7)
    why.set(title="What drove the answer", visible=heat is not None)
    if heat is not None:
        why.imshow(heat.reshape(len(heat), -1), cmap="Reds", aspect="auto")
    return embedded(drawn)
