"""Whether half precision pays on this hardware."""

from functools import cache
from pathlib import Path

import torch

_BF16_INSTRUCTIONS = "avx512_bf16"
_LINUX_PROCESSOR_FLAGS = Path("/proc/cpuinfo")


def has_bf16(on_gpu: bool) -> bool:
    """Whether the GPU, or else the CPU, is known to compute in bfloat16 natively.

    Where torch emulates it, it is far slower than single precision.
    """
    return torch.cuda.is_bf16_supported(including_emulation=False) if on_gpu else _cpu_has_bf16()


@cache
def _cpu_has_bf16() -> bool:
    if hasattr(torch.cpu, "get_capabilities"):  # the oldest torch that we support lacks it
        return bool(torch.cpu.get_capabilities().get(_BF16_INSTRUCTIONS))
    try:
        return _BF16_INSTRUCTIONS in _LINUX_PROCESSOR_FLAGS.read_text().split()
    except OSError:
        return False
