"""`gaitzoo inspect`: what was found, repaired and skipped, with a preview."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gaitzoo.core.errors import GaitzooError, NothingToScore, RecordingError
from gaitzoo.core.simulated import is_simulated
from gaitzoo.data.dataset import Row
from gaitzoo.data.datasets.manifest import is_manifest, manifest_in
from gaitzoo.data.prepared import prepare
from gaitzoo.data.sources import detect_source
from gaitzoo.data.video_poses import is_footage, read_for_joints
from gaitzoo.gait.stretches import FRAME_JOINTS
from gaitzoo.inputs import Input, LogMel, SkeletonWindows, Templates
from gaitzoo.readers import Reading
from gaitzoo.readers.choosing import is_recording
from gaitzoo.readers.options import reading_options
from gaitzoo.recordings import Recording, Skeleton, Sound
from gaitzoo.reports.preview_file import preview_path, save_preview
from gaitzoo.reports.previews import preview

MOST_LABELS_LISTED = 12  # where the label is the person, there can be hundreds
FOR_POSES = (
    "To see the poses that `measure` and skeleton models use, add --pose-estimator blazepose"
)


@dataclass
class Inspection:
    """What `inspect` found, in words, and where its preview is."""

    found: dict[str, str]
    notes: dict[str, int]  # for one recording, times; for a data set, recordings
    skipped: dict[str, str] = field(default_factory=dict)
    simulated: bool = False
    preview: Path | None = None


def inspect(path: str | Path, out: str | Path | None = None, **reading: Any) -> Inspection:
    """Look at one recording or a whole data set, and draw a preview.

    Args:
        path: A recording, a data set's folder or a manifest.
        out: The preview picture's file. By default, the first free `preview-N.png` here.
        **reading: Reading options, such as `fps=25`. With a `pose_estimator`, a video is looked at
            as poses, and otherwise as silhouettes.

    Returns:
        What was found, repaired and skipped.

    Raises:
        GaitzooError: If nothing can be read, or `out` names a file that is not an earlier preview.
    """
    path = Path(path)
    options = reading_options(reading)
    if not path.exists():
        raise GaitzooError(f"{path} does not exist.")
    preview_path(out)  # refuses a name before the reading, which can take minutes
    if _is_data_set(path):
        source = detect_source(path)
        result, first = _many(source.name, source.rows, options)
    else:
        result, first = _one(path, options), Row(path, "", "", "")
    result.simulated = is_simulated(path)
    result.preview = save_preview(preview(_read(first.path, first.options(options))), out)
    return result


def _asks_for_poses(reading: Reading) -> bool:
    """A video serves models of both kinds, and is shown as silhouettes unless the user says."""
    return bool(reading.pose_estimator) and reading.silhouettes == "auto"


def _read(path: Path, reading: Reading) -> Recording:
    return read_for_joints(path, reading, 2 if _asks_for_poses(reading) else None)


def _is_data_set(path: Path) -> bool:
    if path.is_file():
        return is_manifest(path)
    return manifest_in(path) is not None or not is_recording(path)


def usual_input(recording: Recording) -> Input:
    """The input that suits a recording of this kind, whichever model it is meant for."""
    if isinstance(recording, Skeleton):  # only the joints that every tracker has
        return SkeletonWindows(joints=FRAME_JOINTS, dimensions=2)
    return LogMel() if isinstance(recording, Sound) else Templates(size=64)


def _one(path: Path, reading: Reading) -> Inspection:
    as_silhouettes = not _asks_for_poses(reading) and is_footage(path, reading)
    try:
        recording = _read(path, reading)
        input = usual_input(recording)
        samples = input.samples(recording)
    except RecordingError as error:
        hint = f". {FOR_POSES}" if as_silhouettes and isinstance(error, NothingToScore) else ""
        raise GaitzooError(f"{path}: {error}{hint}") from None
    found = {
        "Recording": type(recording).__name__.lower(),
        "Samples": f"{len(samples.values)} ({input.kind})",
    }
    if samples.quality_flag:
        found["Quality flag"] = samples.quality_flag
    if as_silhouettes:
        found["Poses"] = FOR_POSES
    return Inspection(found, recording.notes)


def _many(name: str, rows: list[Row], reading: Reading) -> tuple[Inspection, Row]:
    prepared = prepare(rows, _input_for(rows, reading), reading)
    labels = Counter(row.label for row in prepared.rows)
    listed = [f"{label} ({number})" for label, number in labels.items()]
    if len(listed) > MOST_LABELS_LISTED:
        listed[MOST_LABELS_LISTED:] = ["..."]
    found = {
        "Data set": name,
        "Usable recordings": f"{len(prepared.rows)} of {len(rows)}",
        "Subjects": str(len({row.subject for row in prepared.rows})),
        f"{len(labels)} classes": ", ".join(listed),
    }
    flags = Counter(f"would be declined, {flag}" for flag in prepared.quality_flags if flag)
    return Inspection(found, prepared.notes + flags, prepared.skipped), prepared.rows[0]


def _input_for(rows: list[Row], reading: Reading) -> Input:
    for row in rows:
        try:
            return usual_input(_read(row.path, row.options(reading)))
        except RecordingError as error:
            reason = f"{row.path}: {error}"
    raise GaitzooError(f"None of the {len(rows)} recordings can be read. {reason}")
