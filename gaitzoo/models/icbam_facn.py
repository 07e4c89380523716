"""ICBAM-FACN: attention and a small head on a frozen MobileNetV2's view of an energy image."""

from typing import Literal

import torch
from pydantic import NonNegativeInt
from torch import Tensor, nn

from gaitzoo.inputs import Templates
from gaitzoo.models.gradient import Classifier
from gaitzoo.models.picture_augment import augment_pictures
from gaitzoo.models.task import Task
from gaitzoo.nets.backbone import Backbone
from gaitzoo.nets.icbam import FACN, HIDDEN, AttentionName

DROPOUT = 0.2  # the paper's, before the last layer


class IcbamFacn(Classifier):
    """`icbam-facn`: energy image -> backbone -> attention and head (`FACN`) -> classes.

    The paper's two branches share one backbone here, which gives its parameter counts.

    Args:
        task: What the model is for.
        backbone: A timm name, `NAME=FILE.safetensors` or `NAME=random`.
        fine_tune: Train the backbone too. Otherwise its features are computed once.
        stage: End the backbone early, where its maps are larger.
        attention: The paper's `icbam`, or one that it is compared with.
        branches: 1 drops the unattended features.
        separable: False puts average pooling in the place of the separable convolution.
        hidden: The width of the dense layer. With 0 there is none.
        augmented_copies: Fixed, warped copies of each sample, for a frozen backbone to encode.
        average_mirror: Also score the mirrored picture, at twice the cost.
    """

    default_input = Templates()
    default_classes = 5

    def __init__(
        self,
        task: Task,
        backbone: str = "mobilenetv2_100.ra_in1k",
        fine_tune: bool = False,
        stage: Literal[2, 3, 4] | None = None,
        attention: AttentionName = "icbam",
        branches: Literal[1, 2] = 2,
        separable: bool = True,
        hidden: NonNegativeInt = HIDDEN,
        augmented_copies: NonNegativeInt = 0,
        average_mirror: bool = False,
    ) -> None:
        imagenet = Backbone(backbone, frozen=not fine_tune, stage=stage)
        with torch.no_grad():
            _, channels, height, width = imagenet.eval()(torch.zeros(1, *task.input.shape)).shape
        head = FACN(channels, height * width, attention, branches, separable, hidden)
        if fine_tune:
            super().__init__(task, nn.Sequential(imagenet, head), dropout=DROPOUT)
        else:
            super().__init__(
                task, head, encoder=imagenet, augmented=augmented_copies, dropout=DROPOUT
            )
        self.scored_sides = self.sides if average_mirror else 1

    def augment(self, samples: Tensor) -> Tensor:
        """Pictures (N, H, W, C), as of other builds before other cameras."""
        return augment_pictures(samples)
