"""What a depth network costs to run."""

import copy
import platform
import statistics
import timeit
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import torch
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.flop_counter import FlopCounterMode

from mdecourse.data import Sample
from mdecourse.model import Model
from mdecourse.training.memory import reused_memory

T = TypeVar("T")


def convolution_cost(inputs: int, outputs: int, kernel: int, groups: int, pixels: int) -> int:
    """The multiply-adds of one convolution layer, for one picture. Biases do not count.

    Args:
        inputs, outputs: Its channels.
        kernel: The side of its square kernel.
        groups: The channels are split into so many groups, and an output reads only the inputs of
            its own. It is 1 for an ordinary layer, and `inputs` for a depthwise one.
        pixels: Of its *output* map.
    """
    return pixels * outputs * (inputs // groups) * kernel**2


@torch.no_grad()
def multiply_adds(function: Callable[..., Any], *inputs: Tensor) -> int:
    """Those of the convolutions and matrix products in one call."""
    # The counter cannot see into the CPU's fused attention.
    with sdpa_kernel(SDPBackend.MATH), FlopCounterMode(display=False) as counter:
        function(*inputs)
    return counter.get_total_flops() // 2


@torch.no_grad()
def latencies(calls: Mapping[T, Callable[[], Any]], rounds: int = 5) -> dict[T, float]:
    """Each call's median milliseconds on the CPU. They take turns, so all meet the same noise."""
    times: dict[T, list[float]] = {name: [] for name in calls}
    with reused_memory():
        for _ in range(rounds):
            for name, call in calls.items():
                times[name] += timeit.repeat(call, number=1, repeat=8)[2:]  # Two warm the caches.
    return {name: 1000 * statistics.median(seconds) for name, seconds in times.items()}


def costs(model: Model, sample: Sample) -> tuple[int, int, float]:
    """The depth network's parameters, and its multiply-adds and `latencies` for one sample."""
    network = copy.deepcopy(model.recipe.networks["depth"]).cpu().eval()
    batch = sample[None].resize(model.settings.resolution)
    inputs = [getattr(batch, name) for name in model.recipe.inputs]
    parameters = sum(weight.numel() for weight in network.parameters())
    milliseconds = latencies({0: lambda: network(*inputs)}, rounds=10)[0]
    return parameters, multiply_adds(network, *inputs), milliseconds


def hardware(device: torch.device) -> str:
    """Name a device, as in "AMD EPYC (AVX2), 2 threads"."""
    if device.type != "cpu":
        return torch.cuda.get_device_name(device) if device.type == "cuda" else device.type.upper()
    listing = Path("/proc/cpuinfo")  # On Linux, `platform` knows only the architecture.
    lines = listing.read_text().splitlines() if listing.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    name, threads = next(names, platform.processor()), torch.get_num_threads()
    vectors = torch.backends.cpu.get_cpu_capability()
    return f"{name} ({vectors}), {threads} thread{'s' * (threads > 1)}"
