"""A model zoo for gait. Each name is imported on first use, so that `import gaitzoo` is instant."""

from importlib import import_module
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from gaitzoo.core.errors import GaitzooError as GaitzooError
from gaitzoo.core.registry import DATASETS, FUSION, MODELS, POSES, READERS, WEIGHTS

if TYPE_CHECKING:
    from gaitzoo.inference.gallery import Gallery as Gallery
    from gaitzoo.inference.loading import load as load
    from gaitzoo.inference.pretrained import create_model as create_model
    from gaitzoo.measuring.measure import measure as measure
    from gaitzoo.reports.pose_outputs import poses as poses
    from gaitzoo.training.compare import compare as compare
    from gaitzoo.training.datamodule import create_datamodule as create_datamodule
    from gaitzoo.training.train import train as train

list_models, register_model = MODELS.names, MODELS.register
list_readers, register_reader = READERS.names, READERS.register
list_datasets, register_dataset = DATASETS.names, DATASETS.register
list_poses, register_pose_estimator = POSES.names, POSES.register
list_fusion, register_fusion = FUSION.names, FUSION.register
list_weights = WEIGHTS.names

_HOMES = {
    "Boosted": "models.boosting",
    "Classifier": "models.gradient",
    "Comparison": "evaluation.comparison",
    "Dataset": "data.dataset",
    "Gallery": "inference.gallery",
    "Identification": "inference.gallery",
    "Measurement": "measuring.measurement",
    "Measurements": "measuring.measurement",
    "Reader": "readers",
    "Reading": "readers",
    "RecordingError": "core.errors",
    "Pose": "vision.poses",
    "PoseEstimator": "vision.poses",
    "Prediction": "inference.prediction",
    "Row": "data.dataset",
    "Skeleton": "recordings",
    "SkeletonClassifier": "models.skeleton",
    "Sound": "recordings",
    "Task": "models.task",
    "compare": "training.compare",
    "create_datamodule": "training.datamodule",
    "create_model": "inference.pretrained",
    "evaluate": "evaluation.evaluate",
    "export": "inference.export",
    "fuse": "evaluation.fuse",
    "inspect": "reports.inspection",
    "list_recipes": "core.recipe_files",
    "load": "inference.loading",
    "measure": "measuring.measure",
    "poses": "reports.pose_outputs",
    "skeleton_graph": "nets.graph",
    "read": "data.reading",
    "save": "training.saving",
    "train": "training.train",
    "write_measure_report": "reports.measure_report",
    "write_measure_table": "reports.measure_table",
    "write_report": "reports.prediction_report",
    "write_table": "reports.prediction_table",
    "write_demo": "demo.cohorts",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return version("gaitzoo")
    if name in ("fusion", "inputs", "testing"):
        return import_module(f"gaitzoo.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'gaitzoo' has no attribute '{name}'")
    return getattr(import_module(f"gaitzoo.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
