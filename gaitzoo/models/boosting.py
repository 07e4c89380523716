"""Learning by boosting: SAMME, the form of AdaBoost for many classes, over any base network.

A score is boosted as two classes are, with each sample partly wrong (AdaBoost.R2: Drucker 1997).
"""

import math
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import Tensor, nn

from gaitzoo.core.errors import GaitzooError
from gaitzoo.models.base import GaitModel
from gaitzoo.models.batch import AnyBatch, Batch, BatchDataset, InMemory
from gaitzoo.models.optimizing import batch_loss, normalising, scheduled
from gaitzoo.models.task import Task

MOST_MEMBERS = 15
SHRINKAGE = 0.3  # of each reweighting: at full strength, the next member sees only outliers
JITTER = 0.5  # the range of the circle map's change to the first weights, which average 1
LEAST_FIRST_SAY = 1e-3  # so that an ensemble is never left with no voter
SCORING_BATCH = 512
ORBIT_START = 0.7  # any point will do


def circle_map(count: int, a: float = 0.5, b: float = 0.2) -> Tensor:
    """An orbit of x' = (x + b - a / (2 pi) sin(2 pi x)) mod 1."""
    orbit = [ORBIT_START]
    while len(orbit) < count:
        x = orbit[-1]
        orbit.append((x + b - a / (2 * math.pi) * math.sin(2 * math.pi * x)) % 1)
    return torch.tensor(orbit)


def samme_alpha(error: float, classes: int) -> float:
    """A member's say in the vote, which is 0 if it does no better than chance."""
    return math.log((1 - error) / error) + math.log(max(classes - 1, 1))


class Boosted(GaitModel):
    """Trains `members` networks in turn, which share the Trainer's epochs equally.

    Each is trained with more weight on the samples that the last one got wrong. Since that needs
    every sample's place, a plain loader is read into memory once, and batches are drawn from there.

    Args:
        task: What it is built for.
        make_member: Builds the k-th network, from samples to features (N, E).
        members: How many there may be.
        patience: Boosting stops once this many in a row have not lowered the ensemble's error on
            the training samples.
        circle_map: Whether to perturb the first weights by an orbit of the circle map.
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
        if task.target.name == "identity":
            raise GaitzooError("A boosted model weights its errors, so it cannot learn identity.")
        super().__init__(task)
        self.patience, self.perturbed = patience, circle_map
        self.members = nn.ModuleList(make_member(k) for k in range(members))
        with torch.no_grad():
            self.width = self.members[0].eval()(self.encode(self.example())).shape[1]
        self.members.train()
        self.classifier = nn.ModuleList(task.target.head(self.width) for _ in self.members)
        self.register_buffer("alphas", torch.eye(members)[0])
        self.register_load_state_dict_post_hook(lambda module, _: module._count_voters())
        self._count_voters()
        self.progress: dict[str, Any] = {}  # in checkpoints, not in bundles
        self._samples: BatchDataset | None = None  # while it trains

    def _count_voters(self) -> None:
        self.voters = self.alphas.nonzero().flatten().tolist()

    def features(self, encoded: Tensor) -> Tensor:
        return torch.cat([self.members[k](encoded) for k in self.voters], dim=1)

    def classify(self, features: Tensor) -> Tensor:
        """The members' weighted vote."""
        parts = zip(self.voters, features.split(self.width, dim=1), strict=True)
        votes = [self.alphas[k] * self.target.votes(self.classifier[k](part)) for k, part in parts]
        return torch.stack(votes).sum(0) / self.alphas.sum()

    @property
    def _epochs_each(self) -> int:
        return max(1, (self.trainer.max_epochs or 1) // len(self.members))

    @property
    def _in_training(self) -> int:
        """The member whose turn it is."""
        return self.current_epoch // self._epochs_each

    def on_train_start(self) -> None:
        """Give every sample its first weight, unless the fit is being resumed."""
        loader: Any = self.trainer.train_dataloader
        dataset = getattr(loader, "dataset", None)
        self._samples = dataset if isinstance(dataset, BatchDataset) else InMemory(loader)
        if self.trainer.global_step:
            return
        labels = self.target.as_truth(self._samples.labels)
        weights = self.target.weights(labels)
        if self.perturbed:
            weights = weights * (1 - JITTER / 2 + JITTER * circle_map(len(labels)))
        votes = torch.zeros(len(labels), self.target.size)
        self.progress = {"weights": weights / weights.mean(), "votes": votes, "errors": []}
        self.alphas.copy_(torch.eye(len(self.members))[0])
        self._count_voters()

    def on_train_end(self) -> None:
        self._samples = None

    def on_train_batch_start(self, batch: AnyBatch, batch_idx: int) -> None:
        if batch_idx == 0:  # Lightning skips on_train_epoch_start on resuming
            self.members.eval()  # finished members keep their BatchNorm statistics
            self.members[self._in_training].train()

    def training_step(self, batch: AnyBatch, batch_idx: int) -> Tensor:
        """The loss of the member whose turn it is, with each sample's own weight."""
        if not isinstance(batch, Batch):
            assert self._samples
            drawn = torch.randint(len(self._samples), (len(batch[0]),))
            batch = self._samples[drawn.numpy()].to(self.device)
        x, labels = self.varied(batch)
        with normalising(self, len(x)):
            logits = self._logits_of(self._in_training, x)
        losses = self.target.losses(logits, labels, self.task.optimizer.label_smoothing)
        loss = batch_loss(losses, self.progress["weights"].to(self.device)[batch.indices])
        self.log_loss(loss, batch_idx)
        return loss

    def on_train_batch_end(self, outputs: Any, batch: AnyBatch, batch_idx: int) -> None:
        last_epoch = (self.current_epoch + 1) % self._epochs_each == 0
        if last_epoch and self.is_last_batch(batch_idx):
            self._finish_member(self._in_training)

    def _logits_of(self, member: int, x: Tensor) -> Tensor:
        return self.classifier[member](self.members[member](x))

    def _finish_member(self, member: int) -> None:
        """Give a trained member its say, and the samples that it gets wrong more weight."""
        assert self._samples
        self.members[member].eval()
        with torch.no_grad():
            logits = [self._logits_of(member, x).cpu() for x in self.training_samples()]
        own_votes = self.target.votes(torch.cat(logits).float())
        labels, weights = self.target.as_truth(self._samples.labels), self.progress["weights"]
        wrong = self.target.misses(own_votes, labels)

        # Half an error more either way, or a member that fits its data would have all the say.
        error = float(((weights * wrong).sum() + 0.5) / (len(labels) + 1))
        alpha = max(samme_alpha(error, self.target.size), 0 if member else LEAST_FIRST_SAY)
        self.alphas[member] = alpha
        self._count_voters()
        self.log_dict(
            {"member_error": error, "alpha": alpha}, on_step=False, on_epoch=True, batch_size=1
        )

        weights = weights * torch.exp(SHRINKAGE * alpha * wrong)
        votes = self.progress["votes"] + alpha * own_votes
        missed = self.target.weights(labels) * self.target.misses(
            votes / self.alphas.sum().cpu(), labels
        )
        errors = [*self.progress["errors"], float(missed.sum())]
        self.progress = {"weights": weights / weights.mean(), "votes": votes, "errors": errors}
        members_since_best = len(errors) - 1 - errors.index(min(errors))
        if members_since_best >= self.patience or member + 1 == len(self.members):
            self.trainer.should_stop = True

    def training_samples(self) -> Iterator[Tensor]:
        """Every training sample once, in batches, in order and not augmented."""
        assert self._samples
        for indices in torch.arange(len(self._samples)).split(SCORING_BATCH):
            yield self._samples[indices.numpy()].x.to(self.device).float()

    def configure_optimizers(self) -> Any:
        """One optimiser serves all, as only the member in training has gradients.

        Each member gets a cycle of the learning rate.
        """
        steps_an_epoch = self.trainer.estimated_stepping_batches // (self.trainer.max_epochs or 1)
        return scheduled(self.task.optimizer, self.parameters(), steps_an_epoch * self._epochs_each)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        super().on_save_checkpoint(checkpoint)
        checkpoint["boosting"] = self.progress

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.progress = checkpoint["boosting"]
