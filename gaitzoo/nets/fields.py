"""Gramian angular fields of series in [-1, 1]: (..., L) -> (..., L, L).

With x = cos(phi), each is a product of rank two at most, so no angle is ever computed.
`row_step` keeps every so many rows.
"""

import torch
from torch import Tensor


def _sine(x: Tensor) -> Tensor:
    return (1 - x * x).clamp(min=1e-12).sqrt()


def gasf(x: Tensor, row_step: int = 1) -> Tensor:
    """cos(phi_i + phi_j)"""
    sine = _sine(x)
    return torch.stack([x, -sine], -1)[..., ::row_step, :] @ torch.stack([x, sine], -2)


def gadf(x: Tensor, row_step: int = 1) -> Tensor:
    """sin(phi_i - phi_j)"""
    sine = _sine(x)
    return torch.stack([sine, -x], -1)[..., ::row_step, :] @ torch.stack([x, sine], -2)


def gef(x: Tensor, row_step: int = 1) -> Tensor:
    """The energy field, x_i^2 x_j^2."""
    energy = x * x
    return energy[..., ::row_step, None] * energy[..., None, :]


def no_field(x: Tensor, row_step: int = 1) -> Tensor:
    """The series itself in every row: the ablation that shows what a field adds."""
    return x[..., None, :].expand(*x.shape[:-1], -(-x.shape[-1] // row_step), -1)
