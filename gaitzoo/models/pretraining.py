"""What a skeleton model is taught besides its classes, so that it serves other labs and tasks.

Nothing here is part of the saved model.
"""

from collections.abc import Sequence
from typing import Any

import torch
from pydantic import Field, NonNegativeFloat
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from gaitzoo.core.errors import GaitzooError
from gaitzoo.core.settings import Settings
from gaitzoo.data.dataset import Row
from gaitzoo.inputs import Input, SkeletonWindows
from gaitzoo.inputs.windows import LEGS
from gaitzoo.models.batch import Batch
from gaitzoo.models.impairments import impaired
from gaitzoo.nets.joint_features import mean_over_time, recorded
from gaitzoo.targets.base import Target

UNKNOWN, WELL = -1, 0  # own labels. All the well share one, or the head would learn their labs.
# In leg lengths. With these, what is reconstructed varies by about 1 from walk to walk.
POSTURE_UNIT, USUAL_RANGE, LEAST_RANGE = 0.2, 0.05, 0.01
SUMMARIES = 4  # for each axis of each joint: posture and range, and the asymmetry of each


class PretrainingSettings(Settings):
    """The `pretraining` section of a recipe. Each part is off at 0.

    Attributes:
        impaired_share: The share of the ill training windows that are replaced by a healthy one,
            made to look impaired.
        own_labels: The weight of the loss for naming the label that an ill row had in its own data
            set, before a mix mapped it to a class.
        reconstruction: The weight of the loss for telling each joint's true posture and range of
            movement from a window with faults and blanks added.
    """

    impaired_share: float = Field(0, ge=0, lt=1)
    own_labels: NonNegativeFloat = 0
    reconstruction: NonNegativeFloat = 0

    @property
    def is_on(self) -> bool:
        """Whether any part is."""
        return bool(self.impaired_share or self.own_labels or self.reconstruction)

    def check(self, input: Input, target: Target[Any]) -> None:
        """Refuse a recipe that these settings cannot work with.

        Raises:
            GaitzooError: With the mend.
        """
        if self.is_on and not (
            isinstance(input, SkeletonWindows) and set(LEGS) <= set(input.joints)
        ):
            raise GaitzooError("pretraining needs a model of skeleton windows that hold the legs.")
        if (self.impaired_share or self.own_labels) and target.name != "classes":
            raise GaitzooError("Without classes, the one part of pretraining is reconstruction.")
        if self.impaired_share and not target.healthy:
            raise GaitzooError(
                "pretraining.impaired_share needs the recipe to name its healthy classes."
            )


class Pretraining(nn.Module):
    """Changes a model's training batches, and adds losses on its features by heads of its own.

    Args:
        settings: Which parts are on.
        input: What makes the model's windows.
        rows: The data set.
        classes: The model's classes.
        healthy: Those that mean that nothing is wrong.
        features: How many the model has.
    """

    healthy: Tensor
    own_label_of_row: Tensor

    def __init__(
        self,
        settings: PretrainingSettings,
        input: SkeletonWindows,
        rows: Sequence[Row],
        classes: Sequence[str],
        healthy: Sequence[str],
        features: int,
    ) -> None:
        super().__init__()
        self.settings, self.input = settings, input
        own_labels = torch.tensor(_own_labels(rows, healthy))
        self.register_buffer("own_label_of_row", own_labels, persistent=False)
        is_healthy = torch.tensor([name in healthy for name in classes])
        self.register_buffer("healthy", is_healthy, persistent=False)
        _, joints, dimensions = input.shape
        self.naming = nn.Linear(features, int(own_labels.max()) + 1)
        self.reconstructing = nn.Linear(features, SUMMARIES * joints * dimensions)

    def with_impaired(self, batch: Batch) -> Batch:
        """Replace a share of the ill windows by impaired healthy ones, which are of no row."""
        assert batch.rows is not None
        if not self.settings.impaired_share:
            return batch
        is_healthy = self.healthy[batch.labels]
        is_drawn = torch.rand(len(is_healthy), device=batch.x.device) < self.settings.impaired_share
        healthy, replaced = batch.x[is_healthy].float(), is_drawn & ~is_healthy
        if not (len(healthy) and replaced.any()):
            return batch
        sources = healthy[torch.randint(len(healthy), (int(replaced.sum()),))]
        with torch.autocast(sources.device.type, enabled=False):
            windows = batch.x.float().index_put((replaced,), impaired(sources, self.input))
        return batch._replace(x=windows, rows=batch.rows.masked_fill(replaced, UNKNOWN))

    def loss(self, features: Tensor, batch: Batch, smoothing: float) -> Tensor:
        """The heads' weighted losses, for the features of a batch after it was varied."""
        assert batch.rows is not None
        own = self.own_label_of_row[batch.rows].masked_fill(batch.rows == UNKNOWN, UNKNOWN)
        misnaming = cross_entropy(
            self.naming(features),
            own,
            ignore_index=UNKNOWN,
            reduction="none",
            label_smoothing=smoothing,
        )
        truth, is_known = self._summary(batch.x.float())
        errors = (self.reconstructing(features).view_as(truth) - truth) * is_known
        return (
            self.settings.own_labels * misnaming.mean()
            + self.settings.reconstruction * errors.square().mean()
        )

    def _summary(self, windows: Tensor) -> tuple[Tensor, Tensor]:
        """(N, SUMMARIES, J, D), which a mirror does not change, and where that is not blank."""
        mirrored = self.input.mirror(windows)
        own, other = _posture_and_range(windows), _posture_and_range(mirrored)
        summary = torch.cat([(own + other) / 2, (own - other).abs()], dim=1)
        return summary, recorded(windows)[1] * recorded(mirrored)[1]


def _posture_and_range(windows: Tensor) -> Tensor:
    """(N, 2, J, D): each joint's mean place, and the logarithm of how far it moves."""
    frames, _ = recorded(windows)
    posture = mean_over_time(windows, frames)
    spread = mean_over_time((windows - posture).square(), frames).sqrt()
    return torch.cat([posture / POSTURE_UNIT, ((spread + LEAST_RANGE) / USUAL_RANGE).log()], dim=1)


def _own_labels(rows: Sequence[Row], healthy: Sequence[str]) -> list[int]:
    """A number for each row: WELL, UNKNOWN, or one for each label that the ill had."""
    numbers: dict[str, int] = {}

    def number(row: Row) -> int:
        if not row.label:
            return UNKNOWN
        if row.label in healthy:
            return WELL
        return numbers.setdefault(row.own_label or row.label, WELL + 1 + len(numbers))

    return [number(row) for row in rows]
