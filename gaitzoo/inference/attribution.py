"""What in a sample drove a model's answer."""

import torch
from torch import Tensor

from gaitzoo.models.base import GaitModel
from gaitzoo.nets.backbone import backbones
from gaitzoo.recordings import Array


def attribute(model: GaitModel, sample: Array, label: int) -> Array | None:
    """Weights from 0 to 1 over the sample's first two axes; None if the model has no gradient.

    Grad-CAM where there is a backbone. Otherwise gradient times movement about the mean.
    """
    x = torch.tensor(sample[None], device=model.device).float().requires_grad_()
    maps: list[Tensor] = []
    hooks = [
        part.last_map.register_forward_hook(lambda _, __, output: maps.append(output))
        for part in backbones(model).values()
    ]
    # cuDNN will not differentiate a recurrent layer outside training.
    with torch.enable_grad(), torch.backends.cudnn.flags(enabled=False):
        logits = model.classify(model.features(model.encode(x)))[0]
        for hook in hooks:
            hook.remove()
        if not logits.requires_grad:
            return None
        evidence = logits[0] if len(logits) == 1 else logits[label] - logits.mean()
        gradients = torch.autograd.grad(evidence, maps or [x])
    if maps:
        cams = [
            (g.mean((2, 3), keepdim=True) * m).sum(1, keepdim=True)
            for g, m in zip(gradients, maps, strict=True)
        ]
        sized = [
            torch.nn.functional.interpolate(cam, sample.shape[:2], mode="bicubic") for cam in cams
        ]
        heat = torch.stack(sized).sum(0)[0, 0]
        heat = heat.relu() if heat.max() > 0 else heat - heat.min()
    else:
        time = 1 if sample.ndim == 3 else -1
        heat = (gradients[0] * (x - x.mean(time, keepdim=True)))[0].abs()
        heat = heat.sum(-1) if sample.ndim == 3 else heat
    return (heat / (heat.max() + 1e-12)).detach().cpu().numpy()
