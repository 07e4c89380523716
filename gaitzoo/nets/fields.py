"""Gramian angular fields of series in [-1, 1]: (..., L) -> (..., L, L).

With x = cos(phi), each is a product of rank two at most, so no angle is ever computed.
`row_step` keeps every so many rows.
"""

from torch import Tensor


def _sine(x: Tensor) -> Tensor:
    return (1 - x * x).clamp(min=1e-12).sqrt()


def _products(a: Tensor, b: Tensor, c: Tensor, d: Tensor, row_step: int) -> Tensor:
    """a_i b_j - c_i d_j"""
    first = a[..., ::row_step, None] * b[..., None, :]
    return first.addcmul_(c[..., ::row_step, None], d[..., None, :], value=-1)


def gasf(x: Tensor, row_step: int = 1) -> Tensor:
    """cos(phi_i + phi_j)"""
    sine = _sine(x)
    return _products(x, x, sine, sine, row_step)


def gadf(x: Tensor, row_step: int = 1) -> Tensor:
    """sin(phi_i - phi_j)"""
    sine = _sine(x)
    return _products(sine, x, x, sine, row_step)


def gef(x: Tensor, row_step: int = 1) -> Tensor:
    """The energy field, x_i^2 x_j^2."""
    energy = x * x
    return energy[..., ::row_step, None] * energy[..., None, :]


def no_field(x: Tensor, row_step: int = 1) -> Tensor:
    """The series itself in every row: the ablation that shows what a field adds."""
    return x[..., None, :].expand(*x.shape[:-1], -(-x.shape[-1] // row_step), -1)
