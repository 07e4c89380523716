"""Running a model's network in torch."""

from collections.abc import Sequence

import torch
from torch import Tensor

from gaitzoo.inference.batches import batches, joined
from gaitzoo.models.base import GaitModel
from gaitzoo.nets.precision import has_bf16
from gaitzoo.recordings import Array


class TorchEngine:
    """Samples to (logits, embeddings), on a GPU if there is one."""

    def __init__(self, model: GaitModel, bf16: bool = False) -> None:
        on_gpu = torch.cuda.is_available()
        self.bf16 = bf16 and has_bf16(on_gpu)
        self.model = model.to("cuda" if on_gpu else "cpu").eval()

    def __call__(self, samples: Array) -> tuple[Array, Array]:
        device = self.model.device
        with torch.inference_mode(), torch.autocast(device.type, torch.bfloat16, self.bf16):
            return joined(
                as_arrays(self.model.read_out(torch.tensor(batch, device=device)))
                for batch in batches(samples, samples.shape[1:])
            )


def as_arrays(tensors: Sequence[Tensor]) -> list[Array]:
    return [tensor.float().cpu().numpy() for tensor in tensors]
