"""What the estimators share: buffers whose shapes are not known until they are fitted."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn


class Fitted(nn.Module):
    """A module whose buffers take their shapes from fitting, or from the state that is loaded."""

    def __init__(self) -> None:
        super().__init__()
        self.register_load_state_dict_pre_hook(_take_saved_shapes)

    def keep(self, **arrays: Any) -> None:
        """Make each array a buffer, on the device of the one that it replaces."""
        for name, values in arrays.items():
            tensor = torch.as_tensor(np.ascontiguousarray(values))
            if tensor.is_floating_point():
                tensor = tensor.float()
            replaced = getattr(self, name, tensor)
            self.register_buffer(name, tensor.to(replaced.device))


def are_scores(labels: Any) -> bool:
    """Whether labels are scores, which are floating point numbers, and not classes."""
    return bool(np.issubdtype(labels.dtype, np.floating))


def _take_saved_shapes(module: Fitted, state: dict[str, Tensor], prefix: str, *_: Any) -> None:
    names = [name for name, _ in module.named_buffers(recurse=False)]
    module.keep(**{name: state[prefix + name].cpu() for name in names if prefix + name in state})
