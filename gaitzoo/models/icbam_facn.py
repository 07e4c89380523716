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
from gaitzoo.nets.icbam import FACN, AttentionName


class IcbamFacn(Classifier):
    """The paper's two branches share one backbone here, which gives its parameter counts."""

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
        hidden: NonNegativeInt = 256,
        augmented_copies: NonNegativeInt = 0,
        average_mirror: bool = False,
    ) -> None:
        imagenet = Backbone(backbone, frozen=not fine_tune, stage=stage)
        with torch.no_grad():
            _, channels, side, _ = imagenet.eval()(torch.zeros(1, *task.input.shape)).shape
        head = FACN(channels, side, attention, branches, separable, hidden)
        if fine_tune:
            super().__init__(task, nn.Sequential(imagenet, head), dropout=0.2)
        else:
            super().__init__(task, head, encoder=imagenet, augmented=augmented_copies, dropout=0.2)
        self.scored_sides = self.sides if average_mirror else 1

    def augment(self, samples: Tensor) -> Tensor:
        return augment_pictures(samples)
