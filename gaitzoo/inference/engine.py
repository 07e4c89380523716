"""Running a model's network in torch."""

from collections.abc import Sequence

import torch
from torch import Tensor

from gaitzoo.inference.batches import SampleOutputs
from gaitzoo.models.base import GaitModel
from gaitzoo.nets.precision import has_bf16
from gaitzoo.recordings import Array


class TorchEngine:
    """Runs a model on a batch of samples, on a GPU if there is one.

    Args:
        model: It is moved to the device, and put in evaluation mode.
        bf16: Whether to compute in bfloat16, if the hardware does so natively.
    """

    def __init__(self, model: GaitModel, bf16: bool = False) -> None:
        on_gpu = torch.cuda.is_available()
        self.bf16 = bf16 and has_bf16(on_gpu)
        self.model = model.to("cuda" if on_gpu else "cpu").eval()

    def __call__(self, samples: Array) -> SampleOutputs:
        device = self.model.device
        with torch.inference_mode(), torch.autocast(device.type, torch.bfloat16, self.bf16):
            return as_outputs(self.model.outputs(torch.tensor(samples, device=device)))


def as_outputs(tensors: Sequence[Tensor]) -> SampleOutputs:
    """A model's logits and embeddings as arrays in single precision."""
    return SampleOutputs(*(tensor.float().cpu().numpy() for tensor in tensors))
