"""Whether half precision pays on this hardware."""

import torch


def has_bf16(on_gpu: bool) -> bool:
    """Whether the GPU, or else the CPU, is known to compute in bfloat16 natively.

    Where torch emulates it, it is far slower than single precision.
    """
    if on_gpu:
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
