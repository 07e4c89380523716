"""A long convolution over time, worked as a product of spectra, which takes less arithmetic."""

from functools import cache

import numpy as np
import torch
from torch import Tensor, nn

from gaitzoo.recordings import Array

# The transforms are dense products, whose cost grows with the square of the frames. With more than
# this, a layer of 64 channels and nine taps saves less than a third of its arithmetic.
MOST_FRAMES = 100


class TimeConvolution(nn.Conv2d):
    """(N, C, T, J) -> (N, C, T / stride, J): a `Conv2d` over time alone, padded with zeros.

    Args:
        channels: C.
        taps: The frames that it spans, an odd number.
        stride: In time.
    """

    def __init__(self, channels: int, taps: int, stride: int) -> None:
        super().__init__(channels, channels, (taps, 1), (stride, 1), (taps // 2, 0), bias=False)

    def forward(self, x: Tensor) -> Tensor:
        _, channels, frames, joints = x.shape
        # A GPU, bfloat16 and ONNX Runtime each have a fast convolution of their own.
        is_plain = x.is_cpu and x.dtype == torch.float32 and not torch.is_autocast_enabled("cpu")
        if not is_plain or torch.compiler.is_exporting() or frames > MOST_FRAMES:
            return super().forward(x)
        taps = self.kernel_size[0]
        of_signal, of_kernel, back = map(x.new_tensor, _transforms(frames, taps, self.stride[0]))
        signal = of_signal @ x.permute(2, 0, 3, 1).reshape(frames, -1)
        kernel = of_kernel @ self.weight[..., 0].permute(2, 1, 0).reshape(taps, -1)
        terms = len(signal)
        product = signal.view(terms, -1, channels) @ kernel.view(terms, channels, channels)
        y = (back @ product.flatten(1)).view(len(back), -1, joints, channels)
        return y.permute(1, 3, 0, 2).contiguous(memory_format=torch.channels_last)


@cache
def _transforms(frames: int, taps: int, stride: int) -> list[Array]:
    """Real matrices: Fourier transforms of a signal and of a kernel, and back from their product.

    Each frequency has three terms, by Gauss's way to multiply complex numbers with three products.
    """
    reach = taps // 2
    period = frames + reach  # so that neither end of the signal wraps round to the other
    frequency = np.arange(period // 2 + 1)[:, None]

    def waves(times: Array) -> Array:
        return np.exp(2j * np.pi * frequency * times / period)

    def terms(spectrum: Array) -> Array:
        return np.vstack([spectrum.real, spectrum.imag, spectrum.real + spectrum.imag])

    has_a_twin = 2 * frequency % period != 0  # at the negative frequency
    back = waves(np.arange(0, frames, stride)) * (1 + has_a_twin) / period
    matrices = (
        terms(waves(-np.arange(frames))),
        terms(waves(np.arange(taps) - reach)),
        np.vstack([back.imag + back.real, back.imag - back.real, -back.imag]).T,
    )
    return [matrix.astype(np.float32) for matrix in matrices]
