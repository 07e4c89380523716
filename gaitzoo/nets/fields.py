"""Gramian angular fields: a series in [-1, 1] as a picture of how each point relates to each other.

Each value x is read as the cosine of an angle phi. Every field is then a product of rank two at
most, so no angle is ever computed. All of them take series (..., L) and give (..., rows, L), where
`row_step` keeps every so many of the L rows.
"""

import math

from torch import Tensor

_LEAST_SQUARED_SINE = 1e-12  # the square root has no gradient at 0


def gasf(x: Tensor, row_step: int = 1) -> Tensor:
    """The Gramian angular summation field (GASF), cos(phi_i + phi_j)."""
    sine = _sine(x)
    return _difference_of_products(x, x, sine, sine, row_step)


def gadf(x: Tensor, row_step: int = 1) -> Tensor:
    """The Gramian angular difference field (GADF), sin(phi_i - phi_j)."""
    sine = _sine(x)
    return _difference_of_products(sine, x, x, sine, row_step)


def gef(x: Tensor, row_step: int = 1) -> Tensor:
    """The energy field (GEF), x_i^2 x_j^2."""
    energy = x * x
    return energy[..., ::row_step, None] * energy[..., None, :]


def no_field(x: Tensor, row_step: int = 1) -> Tensor:
    """The series itself in every row: the ablation that shows what a field adds."""
    rows = math.ceil(x.shape[-1] / row_step)
    return x[..., None, :].expand(*x.shape[:-1], rows, -1)


def _sine(cosine: Tensor) -> Tensor:
    return (1 - cosine * cosine).clamp(min=_LEAST_SQUARED_SINE).sqrt()


def _difference_of_products(a: Tensor, b: Tensor, c: Tensor, d: Tensor, row_step: int) -> Tensor:
    """a_i b_j - c_i d_j, in place, as a field is far larger than its series."""
    first = a[..., ::row_step, None] * b[..., None, :]
    return first.addcmul_(c[..., ::row_step, None], d[..., None, :], value=-1)
