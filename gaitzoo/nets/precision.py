"""Whether half precision pays on this hardware."""

import torch


def has_bf16(on_gpu: bool) -> bool:
    """Natively, that is: where torch emulates it, it is far slower than single precision."""
    return torch.cuda.is_bf16_supported(False) if on_gpu else torch.cpu._is_avx512_bf16_supported()
