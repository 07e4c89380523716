"""Running a model's network in torch."""

import torch

from gaitzoo.models.base import GaitModel
from gaitzoo.recordings import Array
from gaitzoo.zoo.predictor import batch_size_for


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


class TorchEngine:
    """Samples to (logits, embeddings)."""

    def __init__(self, model: GaitModel, bf16: bool = False) -> None:
        self.bf16 = bf16
        self.model = model.to(best_device()).eval()

    def __call__(self, samples: Array) -> tuple[Array, Array]:
        batches = torch.tensor(samples).split(batch_size_for(samples.shape[1:]))
        with (
            torch.inference_mode(),
            torch.autocast(self.model.device.type, torch.bfloat16, self.bf16),
        ):
            outputs = [self.model.read_out(batch.to(self.model.device)) for batch in batches]
        logits, embeddings = (
            torch.cat(part).float().cpu().numpy() for part in zip(*outputs, strict=True)
        )
        return logits, embeddings
