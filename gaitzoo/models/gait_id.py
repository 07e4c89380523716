"""The model that tells people apart by the size and movement of a 3D skeleton."""

import torch
from pydantic import NonNegativeFloat, PositiveInt
from torch import Tensor

from gaitzoo.inputs import BodyWindows
from gaitzoo.models.batch import AnyBatch
from gaitzoo.models.gradient import Classifier
from gaitzoo.models.skeleton import windows_of
from gaitzoo.models.task import Task
from gaitzoo.nets.gait_id import Cues, GaitID
from gaitzoo.recordings.joints import parents

# Standard deviations of the logarithm of a factor: on each bone, and on the whole body.
BONE_SPREAD, BODY_SPREAD = 0.06, 0.03


class GaitId(Classifier):
    """`gait-id`: bone lengths and joint positions, summed up over a window.

    Args:
        task: What the model is for.
        cues: What it sees: `both`, the body's `size` alone, or its `movement` alone.
        width: Of the hidden layer.
        learnt: How many of its features are learnt, beside those that are fixed.
        new_people: Under `target: identity`, how far each person's bones are stretched in each
            batch. That makes someone new of them, so a few dozen people teach it many.
    """

    default_input = BodyWindows()

    def __init__(
        self,
        task: Task,
        cues: Cues = "both",
        width: PositiveInt = 128,
        learnt: PositiveInt = 64,
        new_people: NonNegativeFloat = 1.0,
    ) -> None:
        joints = windows_of(task).joints
        super().__init__(task, GaitID(joints, cues, width, learnt), dropout=0)
        self.new_people = new_people if task.target.name == "identity" else 0
        self.parents = parents(joints)

    def varied(self, batch: AnyBatch) -> tuple[Tensor, Tensor]:
        """The batch, with all of one person's windows given the same new bones."""
        windows, labels = super().varied(batch)
        if not self.new_people:
            return windows, labels
        people, person_of = labels.unique(return_inverse=True)
        of_bones = BONE_SPREAD * windows.new_empty(len(people), 1, len(self.parents), 1).normal_()
        of_body = BODY_SPREAD * windows.new_empty(len(people), 1, 1, 1).normal_()
        factors = (self.new_people * (of_bones + of_body)).exp()[person_of]
        bones = (windows - windows[:, :, self.parents]) * factors
        with torch.autocast(self.device.type, enabled=False):
            return self._chains() @ bones, labels

    def _chains(self) -> Tensor:
        """(J, J): 1 for each bone that lies between the root and each joint."""
        chains = torch.zeros(len(self.parents), len(self.parents))
        for joint in range(len(self.parents)):
            bone = joint
            while self.parents[bone] != bone:
                chains[joint, bone], bone = 1, self.parents[bone]
        return chains.to(self.device)
