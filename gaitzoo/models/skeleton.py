"""The models that take windows of joints."""

from typing import Annotated

from pydantic import Field, NonNegativeFloat, PositiveInt
from torch import Tensor, nn

from gaitzoo.inputs import SkeletonWindows
from gaitzoo.models.gradient import Classifier
from gaitzoo.models.skeleton_augment import SkeletonAugment
from gaitzoo.models.task import Task
from gaitzoo.nets.gait_tcn import GaitTCN
from gaitzoo.nets.joint_features import JointFeatures


class SkeletonClassifier(Classifier):
    """A network on joint features (N, T, J, 3 * D), trained under varied bodies and sensors."""

    default_input = SkeletonWindows()

    def __init__(self, task: Task, net: nn.Module, augmentation: float = 1.0) -> None:
        input = windows_of(task)
        super().__init__(task, nn.Sequential(JointFeatures(*input.shape[1:]), net))
        self.vary = SkeletonAugment(input.joints, augmentation)

    def augment(self, samples: Tensor) -> Tensor:
        return self.vary(samples)


def windows_of(task: Task) -> SkeletonWindows:
    assert isinstance(task.input, SkeletonWindows)
    return task.input


class GaitTcn(SkeletonClassifier):
    def __init__(
        self,
        task: Task,
        width: PositiveInt = 96,
        depth: PositiveInt = 4,
        augmentation: NonNegativeFloat = 1.0,
    ) -> None:
        _, joints, dimensions = task.input.shape
        super().__init__(task, GaitTCN(joints * 3 * dimensions, width, depth), augmentation)


# The graph networks are imported when they are built: torch-geometric takes seconds to load.
class FpGcn(SkeletonClassifier):
    """`pyramid=False` is the paper's F-GCN ablation, and `frequency=False` its P-GCN."""

    def __init__(
        self,
        task: Task,
        width: Annotated[int, Field(ge=4)] = 16,
        stages: PositiveInt = 2,
        pyramid: bool = True,
        frequency: bool = True,
        augmentation: NonNegativeFloat = 1.0,
    ) -> None:
        from gaitzoo.nets.fp_gcn import FPGCN

        input = windows_of(task)
        channels = 3 * input.dimensions
        net = FPGCN(input.joints, channels, input.frames, width, stages, pyramid, frequency)
        super().__init__(task, net, augmentation)


class StGcn(SkeletonClassifier):
    def __init__(
        self, task: Task, width: PositiveInt = 64, augmentation: NonNegativeFloat = 1.0
    ) -> None:
        from gaitzoo.nets.st_gcn import STGCN

        input = windows_of(task)
        super().__init__(task, STGCN(input.joints, 3 * input.dimensions, width), augmentation)
