"""Learning by boosting: SAMME over any base network."""

import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from gaitzoo.models.base import Batch, GaitModel
from gaitzoo.models.gradient import finite, make_optimizer, one_cycle, weighted_loss
from gaitzoo.models.task import Task

MOST_MEMBERS = 15
SHRINKAGE = 0.3  # of each reweighting: at full strength, the next member sees only outliers
JITTER = 0.5  # the range of the circle map's change to the first weights, which average 1
LEAST_FIRST_SAY = 1e-3  # so that an ensemble is never left with no voter
SCORING_BATCH = 512


def circle_map(count: int, a: float = 0.5, b: float = 0.2) -> Tensor:
    """An orbit of x' = (x + b - a / (2 pi) sin(2 pi x)) mod 1."""
    orbit = [0.7]
    while len(orbit) < count:
        x = orbit[-1]
        orbit.append((x + b - a / (2 * math.pi) * math.sin(2 * math.pi * x)) % 1)
    return torch.tensor(orbit)


def samme_alpha(error: float, classes: int) -> float:
    """A member's say in the vote, which is 0 if it does no better than chance."""
    return math.log((1 - error) / error) + math.log(classes - 1)


class Boosted(GaitModel):
    """Trains `members` networks in turn, which share the Trainer's epochs equally.

    `make_member(k)` builds the k-th, from samples to features (N, E). Boosting stops early when
    `patience` members in a row have not lowered the ensemble's error on the training samples.
    """

    distributable = False
    alphas: Tensor

    def __init__(
        self,
        task: Task,
        make_member: Callable[[int], nn.Module],
        members: int = MOST_MEMBERS,
        patience: int = 2,
        circle_map: bool = True,
    ) -> None:
        super().__init__(task)
        self.patience, self.perturbed = patience, circle_map
        self.members = nn.ModuleList(make_member(k) for k in range(members))
        with torch.no_grad():
            self.width = self.members[0].eval()(self.encode(self.example())).shape[1]
        self.members.train()
        self.classifier = nn.ModuleList(
            nn.Linear(self.width, task.num_classes) for _ in self.members
        )
        self.register_buffer("alphas", torch.eye(members)[0])
        self.register_load_state_dict_post_hook(lambda module, _: module._count_voters())
        self._count_voters()
        self.progress: dict[str, Any] = {}  # in checkpoints, not in bundles

    def _count_voters(self) -> None:
        self.voters = self.alphas.nonzero().flatten().tolist()

    def features(self, encoded: Tensor) -> Tensor:
        return torch.cat([self.members[k](encoded) for k in self.voters], dim=1)

    def classify(self, features: Tensor) -> Tensor:
        """SAMME's weighted vote, cast with log probabilities so that it can be calibrated."""
        parts = zip(self.voters, features.split(self.width, dim=1), strict=True)
        votes = [self.alphas[k] * self.classifier[k](part).log_softmax(1) for k, part in parts]
        return torch.stack(votes).sum(0) / self.alphas.sum()

    @property
    def _epochs_each(self) -> int:
        return max(1, (self.trainer.max_epochs or 1) // len(self.members))

    def on_train_start(self) -> None:
        count = len(self.trainer.train_dataloader.dataset)  # type: ignore[union-attr]
        if not self.trainer.global_step:
            weights = self.class_weights[self._training_labels()]
            if self.perturbed:
                weights = weights * (1 - JITTER / 2 + JITTER * circle_map(count))
            votes = torch.zeros(count, self.task.num_classes)
            self.progress = {"weights": weights / weights.mean(), "votes": votes, "errors": []}
            self.alphas.copy_(torch.eye(len(self.members))[0])
            self._count_voters()

    def on_train_batch_start(self, batch: Batch, batch_idx: int) -> None:
        if batch_idx == 0:  # Lightning skips on_train_epoch_start on resuming
            self.members.eval()  # finished members keep their BatchNorm statistics
            self.members[self.current_epoch // self._epochs_each].train()

    def training_step(self, batch: Batch, batch_idx: int) -> Tensor:
        k = self.current_epoch // self._epochs_each
        x, labels = self.varied(batch)
        logits = self.classifier[k](self.members[k](x))
        weights = self.progress["weights"].to(self.device)[batch.indices]
        return finite(weighted_loss(logits, labels, weights, self.task.optimizer.label_smoothing))

    def on_train_batch_end(self, outputs: Any, batch: Batch, batch_idx: int) -> None:
        k, epoch = divmod(self.current_epoch, self._epochs_each)
        if epoch + 1 == self._epochs_each and batch_idx + 1 == self.trainer.num_training_batches:
            self._weigh(k)

    def _weigh(self, k: int) -> None:
        """Give a finished member its say, and the samples that it gets wrong more weight."""
        self.members[k].eval()
        with torch.no_grad():
            said = [
                self.classifier[k](self.members[k](b.x.float())).cpu()
                for b in self.training_batches()
            ]
        labels = self._training_labels()
        logs, weights = torch.cat(said).float().log_softmax(1), self.progress["weights"]
        wrong = logs.argmax(1) != labels
        # Half an error more either way, or a member that fits its data would have all the say.
        error = float(((weights * wrong).sum() + 0.5) / (len(labels) + 1))
        alpha = max(samme_alpha(error, self.task.num_classes), 0 if k else LEAST_FIRST_SAY)
        self.alphas[k] = alpha
        self._count_voters()
        weights = weights * torch.exp(SHRINKAGE * alpha * wrong)
        votes = self.progress["votes"] + alpha * logs
        missed = self.class_weights[labels[votes.argmax(1) != labels]]
        errors = [*self.progress["errors"], float(missed.sum())]
        self.progress = {"weights": weights / weights.mean(), "votes": votes, "errors": errors}
        self.log_dict(
            {"member_error": error, "alpha": alpha}, on_step=False, on_epoch=True, batch_size=1
        )
        stalled = len(errors) - 1 - errors.index(min(errors)) >= self.patience
        self.trainer.should_stop = stalled or k + 1 == len(self.members)

    def _training_labels(self) -> Tensor:
        return torch.cat([batch.labels for batch in self.training_batches()]).cpu()

    def training_batches(self) -> Any:
        """Every training sample once, in order and not augmented."""
        split = self.trainer.train_dataloader.dataset  # type: ignore[union-attr]
        for indices in torch.arange(len(split)).split(SCORING_BATCH):
            yield Batch(*(part.to(self.device) for part in split[indices.numpy()]))

    def configure_optimizers(self) -> Any:
        """One optimiser serves all: only the member in training has gradients."""
        optimizer = make_optimizer(self.task.optimizer, self.parameters())
        if self.task.optimizer.schedule == "constant":
            return optimizer
        steps = int(self.trainer.estimated_stepping_batches) // (self.trainer.max_epochs or 1)
        steps = max(1, steps * self._epochs_each)
        rate = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda s: one_cycle(s % steps, steps))
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": rate, "interval": "step"}}

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["boosting"] = self.progress

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.progress = checkpoint["boosting"]
