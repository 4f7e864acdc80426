import torch
from torch import nn
from torch.testing import assert_close

from mdecourse.probes import receptive_field


def test_one_layers_receptive_field_is_its_kernel():
    layer = nn.Conv2d(3, 1, 3, padding=1)
    network = nn.Sequential(layer, nn.BatchNorm2d(1), nn.Softplus())
    expected = torch.zeros(6, 9)
    expected[1:4, 4:7] = layer.weight.abs().sum((0, 1)) / layer.weight.abs().sum()
    assert_close(receptive_field(network, torch.rand(2, 3, 6, 9), 2, 5), expected)
    assert network.training
