"""Giving a fresh network the shapes of a pruned one, so that its weights can be loaded."""

from collections.abc import Mapping, Sequence

from torch import nn


def layer_widths(network: nn.Module) -> dict[str, list[int]]:
    """The inputs, outputs and groups of each convolution, and the width of each normalisation."""
    widths = {}
    for name, layer in network.named_modules():
        if isinstance(layer, nn.Conv2d | nn.ConvTranspose2d):
            widths[name] = [layer.in_channels, layer.out_channels, layer.groups]
        elif isinstance(layer, nn.BatchNorm2d):
            widths[name] = [layer.num_features]
    return widths


def set_layer_widths(network: nn.Module, widths: Mapping[str, Sequence[int]]) -> None:
    """Undo `layer_widths`, in place. The weights are left as rubbish, until some are loaded."""
    for name, numbers in widths.items():
        layer, shape = network.get_submodule(name), []
        if isinstance(layer, nn.BatchNorm2d):
            (width,) = (layer.num_features,) = numbers
        elif isinstance(layer, nn.Conv2d | nn.ConvTranspose2d):
            inputs, width, groups = layer.in_channels, layer.out_channels, layer.groups = numbers
            rows, columns = (inputs, width) if layer.transposed else (width, inputs)
            shape = [rows, columns // groups, *layer.kernel_size]
        else:
            raise ValueError(f"{name} has no channels")
        for tensor in [*layer.parameters(recurse=False), *layer.buffers(recurse=False)]:
            if tensor.ndim:
                tensor.data = tensor.new_zeros(shape if tensor.ndim > 1 else [width])
