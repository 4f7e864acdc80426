"""Each defining block of lesson 14, against loops over pixels."""

import itertools

import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch.testing import assert_close

from mdecourse import geometry, methods, nets, training
from mdecourse.comparison.costs import convolution_cost, multiply_adds
from mdecourse.nets import mobile
from mdecourse.nets.light import emtnet, fastdepth, jin, lightdepthnet, litemono, meter, sad


def filter_slowly(maps, kernels, gap=1):
    """One picture (C, H, W), tap by tap."""
    (_, height, width), size = maps.shape, kernels.shape[-1]
    padded = F.pad(maps, [gap * (size // 2)] * 4)
    return sum(
        kernels[:, y, x, None, None] * padded[:, gap * y :, gap * x :][:, :height, :width]
        for y, x in itertools.product(range(size), repeat=2)
    )


def test_a_dilated_filter_tap_by_tap():
    layer, maps = litemono.DilatedFilter(3, 2), torch.randn(1, 3, 5, 7)
    assert_close(layer(maps)[0], filter_slowly(maps[0], layer.kernels, 2))


def test_cross_covariance_attention_channel_by_channel():
    block, maps = litemono.CovarianceBlock(6, 2, 2, positioned=False), torch.randn(1, 6, 3, 5)
    block.sharpness.data, block.think = torch.tensor([2.0, 5]), nn.Identity()
    query, key, value = block.parts(maps)[0].flatten(1).chunk(3)
    mixed = []
    for channel in range(6):
        head = range(channel // 3 * 3, channel // 3 * 3 + 3)
        cosines = torch.stack([F.cosine_similarity(query[channel], key[c], dim=0) for c in head])
        mixed.append((cosines * block.sharpness[channel // 3]).softmax(0) @ value[head])
    assert_close(block(maps), 2 * maps + block.out(torch.stack(mixed).view(1, 6, 3, 5)))


def test_each_image_gets_its_own_dynamic_kernels():
    layer, maps = sad.DynamicFilter(4, 2, stage=0, size=(20, 28)), torch.randn(3, 4, 5, 7)
    layer.biases.data.normal_()
    for got, image in zip(layer(maps), maps, strict=True):
        shares = layer.choose(torch.cat([image.mean((0, 2)), image.mean((0, 1))])).sigmoid()
        each = [
            filter_slowly(image, layer.kernels[..., n].view(4, 3, 3), 2)
            + layer.biases[:, n, None, None]
            for n in range(3)
        ]
        assert_close(got, sum(share * one for share, one in zip(shares, each, strict=True)))


def test_meter_attends_among_pixels_of_the_same_parity(attend_slowly):
    layer, maps = meter.GridAttention(6, heads=2, inner=8), torch.randn(2, 6, 4, 6)
    for y, x in [(0, 0), (1, 2), (2, 5)]:
        others = maps[1, :, y % 2 :: 2, x % 2 :: 2].flatten(1).T
        assert_close(layer(maps)[1, :, y, x], attend_slowly(layer, maps[1, :, y, x], others))


def test_fastdepth_filters_mixes_enlarges_and_adds():
    decoder = fastdepth.FastDecoder([2, 3]).eval()
    fine, coarse = torch.randn(1, 2, 8, 10), torch.randn(1, 3, 4, 5)
    (filters, _, _), (mix, _, _) = decoder.layers[0]  # Untrained normalisation changes nothing.
    filtered = filter_slowly(coarse[0], filters.weight[:, 0]).relu()
    mixed = torch.einsum("oc,chw->ohw", mix.weight[..., 0, 0], filtered).relu()
    expected = fine + mixed.repeat_interleave(2, 1).repeat_interleave(2, 2)
    assert_close(decoder([fine, coarse], (16, 20)), [expected], atol=1e-4, rtol=0)


def test_an_early_exit_gives_the_coarser_scale_for_less():
    network, image = methods.build("pydnet").networks["depth"].eval(), torch.rand(1, 3, 64, 192)
    maps, estimate, expected = network.encoder(image), None, {}
    for level in (3, 2, 1, 0):
        guess = [] if estimate is None else [network.enlarge[level](estimate)]
        estimate = expected[level] = network.estimators[level](torch.cat([maps[level], *guess], 1))
    costs = []
    for level, head in enumerate(network.heads):
        network.exit_level = level
        assert_close(network.outputs(image).scales[0], head(expected[level]))
        costs.append(multiply_adds(network, image))
    assert costs[0] > 1.2 * costs[1] > 1.2**2 * costs[2]


def test_a_ghost_derives_half_of_its_channels():
    ghost, maps = mobile.Ghost(3, 8), torch.randn(1, 3, 4, 5)
    proper, cheap = ghost(maps)[0].chunk(2)
    assert_close(proper, ghost.proper(maps)[0])
    expected = filter_slowly(proper, ghost.cheap.weight[:, 0]) + ghost.cheap.bias[:, None, None]
    assert_close(cheap, expected)


def test_emtnets_tokens_are_their_own_queries_keys_and_values():
    layer, maps = emtnet.SharedAttention(8, 2), torch.randn(1, 8, 3, 5)
    shared = layer.shared(maps)
    heads = [head @ (head.T @ head / 2).softmax(1).T for head in shared[0].flatten(1).chunk(2)]
    assert_close(layer(maps), layer.out(torch.cat(heads).view(1, 8, 3, 5) + layer.near(shared)))


def test_the_detail_highlight_boosts_what_differs_from_its_neighbours():
    climb, coarse, skip = (
        jin.DetailHighlight(2, 3, 4),
        torch.randn(1, 2, 3, 3),
        torch.randn(1, 3, 3, 3),
    )
    climb.eval().mix = nn.Identity()
    joined = torch.cat([climb.narrow(coarse), skip], 1)[0, :, 0, 0]
    boost = (climb.gate.weight @ joined + climb.gate.bias).sigmoid()
    expected = skip[0, :, 0, 0] + boost * (skip[0, :, 0, 0] - skip[0, :, :2, :2].mean((1, 2)))
    assert_close(climb(coarse, skip)[0, 4:, 0, 0], expected)


def test_the_ground_gives_metres_whatever_the_networks_unit():
    K = geometry.intrinsics(30, (24, 32))[None]
    floor = (45 / (torch.arange(24.0) - 11.5).clamp(min=0.5)).view(1, 1, 24, 1).repeat(1, 1, 1, 32)

    class Shrunk(nets.DepthNetwork):
        def outputs(self, image):
            return nets.DepthOutputs([floor / 7], [])

    network, image = jin.Grounded(Shrunk(), height=1.5), torch.rand(1, 3, 24, 32)
    assert_close(network.eval()(image, K), floor, rtol=1e-4, atol=0)
    assert_close(network.train()(image, K), floor / 7)


def test_residual_merging_adds_the_skip_and_then_a_correction():
    climb = lightdepthnet.ResidualMerge(4, 3, 4).eval()
    coarse, skip = torch.randn(1, 4, 1, 1), torch.randn(1, 3, 2, 2)
    merged = coarse + climb.skip(skip)
    assert_close(climb(coarse, skip) - merged, climb.correct(merged))


def test_lightdepthnets_weakest_channels_end_at_zero(streets):
    model = training.train("lightdepthnet", streets, steps=10, batch=2, progress=False)
    blocks = [one for one in model.recipe.modules() if isinstance(one, mobile.InvertedResidual)]
    for norm in [block.filter[1] for block in blocks]:
        assert ((norm.weight == 0) & (norm.bias == 0)).sum() == len(norm.weight) // 4
    assert len(blocks) == 7


@pytest.mark.parametrize("groups", [1, 2, 6])
def test_the_cost_formula_agrees_with_pytorchs_counter(groups):
    layer = nn.Conv2d(6, 12, 5, 2, 2, groups=groups)
    assert multiply_adds(layer, torch.rand(1, 6, 8, 10)) == convolution_cost(6, 12, 5, groups, 20)


def test_fused_attention_is_counted():
    tokens = torch.rand(1, 2, 10, 8)
    assert multiply_adds(F.scaled_dot_product_attention, *[tokens] * 3) == 2 * 2 * 10 * 10 * 8
