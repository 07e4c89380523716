"""The models that take windows of joints."""

from typing import Annotated

from pydantic import Field, NonNegativeFloat, PositiveInt
from torch import Tensor, nn

from gaitzoo.inputs import SkeletonWindows
from gaitzoo.models.gradient import Classifier
from gaitzoo.models.skeleton_augment import SkeletonAugment
from gaitzoo.models.task import Task
from gaitzoo.nets.gait_tcn import GaitTCN
from gaitzoo.nets.joint_features import FEATURES_PER_AXIS, JointFeatures


class SkeletonClassifier(Classifier):
    """A network on joint features (N, T, J, 3 * D), trained under varied bodies and sensors.

    Args:
        task: What the model is for. Its input must be skeleton windows.
        net: From each joint's position, movement and velocity to an embedding (N, E).
        augmentation: The strength of the sensor faults that it trains under. With 0, the windows
            are not varied at all.
        variation: The strength of the changes to a walk's pace and to how far its joints move.
            Use less where a slow walk with short steps is itself the sign of illness.
    """

    default_input = SkeletonWindows()

    def __init__(
        self, task: Task, net: nn.Module, augmentation: float = 1.0, variation: float = 1.0
    ) -> None:
        input = windows_of(task)
        _, joints, dimensions = input.shape
        super().__init__(task, nn.Sequential(JointFeatures(joints, dimensions, input.blanks), net))
        self.vary = SkeletonAugment(input, augmentation, variation)

    def augment(self, samples: Tensor) -> Tensor:
        """Windows (N, T, J, D), as of other bodies before other sensors."""
        return self.vary(samples)


def windows_of(task: Task) -> SkeletonWindows:
    """The input of a skeleton model's task."""
    assert isinstance(task.input, SkeletonWindows)
    return task.input


class GaitTcn(SkeletonClassifier):
    """`gait-tcn`: a small temporal convolutional network, with every joint as a channel.

    Args:
        task: What the model is for.
        width: The channels of each layer.
        depth: The number of layers.
        augmentation: As for `SkeletonClassifier`.
        variation: Likewise.
    """

    def __init__(
        self,
        task: Task,
        width: PositiveInt = 96,
        depth: PositiveInt = 4,
        augmentation: NonNegativeFloat = 1.0,
        variation: NonNegativeFloat = 1.0,
    ) -> None:
        _, joints, dimensions = task.input.shape
        channels = joints * FEATURES_PER_AXIS * dimensions
        super().__init__(task, GaitTCN(channels, width, depth), augmentation, variation)


# The graph networks are imported when they are built: torch-geometric takes seconds to load.
class FpGcn(SkeletonClassifier):
    """`fp-gcn`: the frequency pyramid graph convolutional network.

    Args:
        task: What the model is for.
        width: The channels of each joint in the whole-body pathway. The limbs' has a quarter.
        stages: The blocks in each pathway.
        pyramid: False keeps the whole-body pathway alone, the paper's F-GCN ablation.
        frequency: False puts convolutions over time in the filters' place, its P-GCN ablation.
        augmentation: As for `SkeletonClassifier`.
        variation: Likewise.
    """

    def __init__(
        self,
        task: Task,
        width: Annotated[int, Field(ge=4)] = 16,
        stages: PositiveInt = 2,
        pyramid: bool = True,
        frequency: bool = True,
        augmentation: NonNegativeFloat = 1.0,
        variation: NonNegativeFloat = 1.0,
    ) -> None:
        from gaitzoo.nets.fp_gcn import FPGCN

        input = windows_of(task)
        channels = FEATURES_PER_AXIS * input.dimensions
        net = FPGCN(input.joints, channels, input.frames, width, stages, pyramid, frequency)
        super().__init__(task, net, augmentation, variation)


class StGcn(SkeletonClassifier):
    """`st-gcn`: the spatial temporal graph convolutional network, the papers' baseline.

    Args:
        task: What the model is for.
        width: The channels of each joint in the first blocks. The last have four times as many.
        augmentation: As for `SkeletonClassifier`.
        variation: Likewise.
    """

    def __init__(
        self,
        task: Task,
        width: PositiveInt = 64,
        augmentation: NonNegativeFloat = 1.0,
        variation: NonNegativeFloat = 1.0,
    ) -> None:
        from gaitzoo.nets.st_gcn import STGCN

        input = windows_of(task)
        net = STGCN(input.joints, FEATURES_PER_AXIS * input.dimensions, width)
        super().__init__(task, net, augmentation, variation)
