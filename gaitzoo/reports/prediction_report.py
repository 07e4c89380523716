"""`predict --report`: each input as the model saw it, the probabilities, and what drove them."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from gaitzoo.core.files import write_text
from gaitzoo.core.numbers import in_figures
from gaitzoo.gait.features import FEATURES
from gaitzoo.inference.fused import FusedPredictor
from gaitzoo.inference.influence import effects
from gaitzoo.inference.prediction import Prediction
from gaitzoo.inference.predictor import Predictor
from gaitzoo.inputs import CycleFeatures, SkeletonWindows, WalkMeasures
from gaitzoo.measuring.measure import MeasuringJob, measure_job
from gaitzoo.readers import Reading
from gaitzoo.recordings import Array
from gaitzoo.reports import measure_wording
from gaitzoo.reports.figures import INK, embedded, figure, literal
from gaitzoo.reports.output_names import check_page_name
from gaitzoo.reports.page import render
from gaitzoo.reports.pose_drawing import Still, still_of
from gaitzoo.reports.previews import show_poses, show_row

MOST_DRAWN = 50  # inputs; the rest get their numbers only
MOST_CLASSES = 10  # the likeliest, for a model of many people
MOST_MEASURES = 10  # the strongest


def write_report(
    path: str | Path, predictor: Predictor | FusedPredictor, predictions: Sequence[Prediction]
) -> None:
    """Write one page: a table of the answers, then each input and what drove its answer.

    A skeleton's main gait measures stand beside its label, or beside the reason for having none.
    For a video, the page also holds a frame that shows who was followed.

    Args:
        path: A free name, or that of an earlier page of predictions.
        predictor: The model, from `gaitzoo.load`.
        predictions: What it said. They carry their samples and skeletons,
            so only that frame is read again.

    Raises:
        GaitzooError: If another kind of file has that name.
    """
    check_page_name(Path(path), "prediction")
    entries = [
        {
            "said": said,
            # A declined input's probabilities are no answer, so they get no bars.
            "likeliest": Counter(said.probabilities if said.label else {}).most_common(
                MOST_CLASSES
            ),
            "measured": _measures_of(said),
            "stills": _stills_of(said) if index < MOST_DRAWN else [],
            "pictures": _pictures_of(predictor, said) if index < MOST_DRAWN else [],
        }
        for index, said in enumerate(predictions)
    ]
    card = predictor.config.card
    cautions = ["This model was trained on simulated data only."] if card.simulated else []
    if card.limits:
        cautions.append(card.limits)
    title = f"Predictions of {predictor.config.model}"
    page = render("prediction.html", title=title, cautions=cautions, entries=entries)
    write_text(Path(path), page)


def _measures_of(said: Prediction) -> list[dict[str, Any]]:
    """The main measures of each skeleton behind a prediction, under a heading."""
    skeletons = {"Gait measures": said.skeleton} | {
        f"Gait measures of {name}": each.skeleton for name, each in said.sources.items()
    }
    tables = []
    for heading, skeleton in skeletons.items():
        if skeleton is None:
            continue
        summaries = measure_job(MeasuringJob(skeleton, Reading())).summaries
        lines = measure_wording.main_lines(summaries)
        unknown = measure_wording.not_measured(summaries, measure_wording.MAIN)
        tables.append({"heading": heading, "lines": lines, "unknown": unknown})
    return tables


def _stills_of(said: Prediction) -> list[Still]:
    """A frame of who was followed, for each video behind a prediction."""
    stills = [still_of(each.skeleton) for each in (said, *said.sources.values())]
    return [still for still in stills if still]


def _pictures_of(predictor: Predictor | FusedPredictor, said: Prediction) -> list[str]:
    if isinstance(predictor, FusedPredictor):
        sources = said.sources.items()
        return [p for name, each in sources for p in _pictures_of(predictor.sources[name], each)]
    if said.samples is None or said.sample_logits is None:
        return []
    if isinstance(predictor.input, WalkMeasures):
        return [_drivers(predictor, predictor.input, said)] if said.answer else []
    return [_picture(predictor, said.samples.values, said.sample_logits, said)]


def _output_of(said: Prediction) -> int:
    """The place of the logit that gave the answer, or that came nearest to one."""
    return int(np.argmax(list(said.probabilities.values()) or [0]))


def _drivers(predictor: Predictor, input: WalkMeasures, said: Prediction) -> str:
    """The measures that moved the answer most, with this walk's value of each."""
    assert said.samples
    values = said.samples.values
    moves = effects(predictor, values)[0, :, _output_of(said)]
    strongest = [at for at in np.argsort(np.abs(moves))[-MOST_MEASURES:] if moves[at]]
    drawn = figure(10, 1.2 + len(strongest) / 4)
    axes = drawn.subplots()
    names = [f"{input.titles[at]}: {in_figures(values[0, at])}" for at in strongest]
    axes.barh(names, moves[strongest], color=np.where(moves[strongest] > 0, INK, "grey"))
    axes.axvline(0, color="black", linewidth=0.8)
    unit = f"Log odds for {literal(said.label)}" if said.label else "Change in the score"
    axes.set(title="The measures that drove the answer", xlabel=unit)
    return embedded(drawn)


def _picture(predictor: Predictor, samples: Array, logits: Array, said: Prediction) -> str:
    """The clearest sample and, if there is an answer, what in that sample drove it."""
    label = _output_of(said)
    if said.target == "score":
        clearest = samples[np.abs(logits - logits.mean()).argmin()]
    else:
        clearest = samples[(logits[:, label] - logits.mean(1)).argmax()]
    heat = None
    if said.answer and (model := predictor.network):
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
