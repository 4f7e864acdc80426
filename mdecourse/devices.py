"""Where networks run, and in which precision."""

import torch

from mdecourse.errors import choose


def best_device() -> torch.device:
    """CUDA if there is any, else Apple's MPS, else the CPU."""
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def network_precision(device: torch.device, setting: str = "auto") -> torch.dtype:
    """The dtype that networks compute in. Geometry and losses stay in float32 regardless."""
    native = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    auto = torch.bfloat16 if native else torch.float32
    return choose({"auto": auto, "float32": torch.float32}, setting, "precision")
