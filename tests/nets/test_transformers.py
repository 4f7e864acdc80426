"""Each defining block of lesson 12, against loops over pixels. Sizes are odd on purpose."""

import itertools
import math

import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

from mdecourse import methods, nets
from mdecourse.errors import UserError
from mdecourse.nets.attention import Attention, attention
from mdecourse.nets.tokens import pool_to
from mdecourse.nets.transformers import dwinformer, pixelformer, saunet, swindepth, trap, vit
from mdecourse.nets.windows import WindowAttention, join_windows, split_windows

sides = st.integers(1, 9)


def test_attention_is_pytorchs():
    query, key, value, bias = *torch.randn(3, 2, 3, 6, 4), torch.randn(6, 6)
    expected = F.scaled_dot_product_attention(query, key, value, bias)
    assert_close(attention(query, key, value, bias), expected)


@given(sides, sides, sides, sides)
def test_pooling_is_pytorchs(height, width, rows, columns):
    maps = torch.randn(2, 3, height, width)
    assert_close(pool_to(maps, (rows, columns)), F.adaptive_avg_pool2d(maps, (rows, columns)))


@given(sides, sides, st.integers(1, 4), st.integers(0, 3))
def test_joining_undoes_splitting(rows, columns, size, shift):
    maps = torch.randn(2, 3, rows * size, columns * size)
    assert join_windows(split_windows(maps, size, shift), maps.shape[2:], size, shift).equal(maps)


def test_vit_is_pytorchs_transformer_on_patches():
    encoder, image = vit.VisionTransformer(8, depth=1, heads=2), torch.rand(2, 3, 16, 24)
    block, ours = encoder.blocks[0], encoder.blocks[0].confer
    layer = torch.nn.TransformerEncoderLayer(8, 2, 16, 0, "gelu", batch_first=True, norm_first=True)
    theirs = layer.self_attn
    theirs.in_proj_weight.data = torch.cat([ours.query.weight, ours.key.weight, ours.value.weight])
    theirs.in_proj_bias.data = torch.cat([ours.query.bias, torch.zeros(8), ours.value.bias])
    theirs.out_proj.load_state_dict(ours.out.state_dict())
    layer.linear1.load_state_dict(block.think[0].state_dict())
    layer.linear2.load_state_dict(block.think[2].state_dict())
    patches = F.unfold((image - 0.45) / 0.225, 8, stride=8).mT
    tokens = F.linear(patches, encoder.patches.weight.flatten(1), encoder.patches.bias)
    waves = [
        [wave(rate * at) for at in place for wave in (math.sin, math.cos) for rate in (1, 0.01)]
        for place in itertools.product(range(2), range(3))
    ]
    assert_close(encoder(image)[0].flatten(2).mT, layer(tokens + torch.tensor(waves)))


@pytest.mark.parametrize(("shift", "crossed"), [(0, False), (2, False), (0, True), (1, True)])
def test_a_pixel_attends_to_its_own_window_alone(shift, crossed, attend_slowly):
    layer, (maps, skip) = WindowAttention(8, 2, 4, shift), torch.randn(2, 2, 8, 7, 10)
    table = layer.table.data.normal_().view(2, 7, 7)
    got = layer(maps, skip) if crossed else layer(maps)
    places = list(itertools.product(range(7), range(10)))
    for y, x in places:
        window = [(y - shift) // 4, (x - shift) // 4]
        others = [(v, u) for v, u in places if [(v - shift) // 4, (u - shift) // 4] == window]
        tokens = torch.stack([(skip if crossed else maps)[1, :, v, u] for v, u in others])
        bias = torch.stack([table[:, y - v + 3, x - u + 3] for v, u in others], 1)
        assert_close(got[1, :, y, x], attend_slowly(layer, maps[1, :, y, x], tokens, bias))


def test_dwinformers_global_window_is_the_whole_map_averaged(attend_slowly):
    layer, (maps, skip) = dwinformer.dual_attention(32, 1), torch.randn(2, 1, 32, 8, 12)
    cells = itertools.product(range(0, 8, 2), range(0, 12, 3))
    tokens = torch.stack([skip[0, :, y : y + 2, x : x + 3].mean((1, 2)) for y, x in cells])
    assert_close(layer(maps, skip)[0, :, 5, 7], attend_slowly(layer, maps[0, :, 5, 7], tokens))
    climb = dwinformer.DualCrossAttention(8, 8, 16)
    assert [type(block.confer) for block in climb.blocks] == [WindowAttention, Attention]


def test_each_of_swindepths_outputs_joins_every_coarser_level():
    decoder = swindepth.CascadedDecoder([3, 4, 5], 6, scales=2, zoom=2).eval()
    maps = [torch.randn(1, 3 + n, 8 // 2**n, 12 // 2**n) for n in range(3)]

    def up(one, times):
        return F.interpolate(one, scale_factor=times, mode="bilinear")

    views = [
        F.interpolate(view(F.adaptive_avg_pool2d(maps[2], n)).relu(), (2, 3), mode="bilinear")
        for view, n in zip(decoder.scene.views, (1, 2, 3, 6), strict=True)
    ]
    top = decoder.scene.mix(torch.cat([maps[2], *views], 1))
    middle = decoder.sides[1](maps[1]) + up(top, 2)
    fine, middle = (
        decoder.smooth[0](decoder.sides[0](maps[0]) + up(middle, 2)),
        decoder.smooth[1](middle),
    )
    expected = [
        decoder.joins[0](torch.cat([up(fine, 2), up(middle, 4), up(top, 8)], 1)),
        decoder.joins[1](torch.cat([up(middle, 2), up(top, 4)], 1)),
    ]
    assert_close(decoder(maps, (16, 24)), expected)


def test_bins_by_hand():
    centres = pixelformer.bin_centres(torch.tensor([[1.0, 1, 2]]).log(), 2, 10)
    assert_close(centres, torch.tensor([[3.0, 5, 8]]))


def test_pixelformers_depth_is_each_pixels_mean_of_the_images_bins():
    network = methods.build("pixelformer").networks["depth"].eval()
    outputs = network.outputs(torch.rand(2, 3, 16, 32))
    votes = network.votes(outputs.features[0]).view(2, 2, 2, 32, 4, 8)
    for y, x in [(0, 0), (3, 4), (6, 15)]:
        shares = votes[1, y % 2, x % 2, :, y // 2, x // 2].softmax(0)
        assert_close(outputs.scales[0][1, 0, y, x], shares @ outputs.extras["centres"][1])


def test_trap_interpolation_cell_by_cell():
    maps = (3 * torch.randn(1, 2, 3, 5)).requires_grad_()
    cells = F.pixel_shuffle(trap.traps(maps), 2)
    cells.sum().backward()
    for c, y, x in itertools.product(range(2), range(3), range(5)):
        v = maps[0, c, y, x].item()
        waves = [[math.sin(v), math.cos(v)], [math.sin(2 * v), math.sin(v) ** 2]]
        kept = torch.tensor(waves).abs() > 0.5
        assert_close(cells[0, c, 2 * y : 2 * y + 2, 2 * x : 2 * x + 2], v * kept)
        assert maps.grad[0, c, y, x] == kept.sum()


def test_block_selection_takes_the_larger_of_each_pair():
    inner, image = vit.VisionTransformer(8, depth=4, heads=1), torch.rand(1, 3, 16, 16)
    encoder, (_, _, third, fourth) = trap.BlockSelection(inner, (4, 6), (2, 1)), inner(image)
    assert_close(encoder(image)[1], encoder.readers[1](third.where(third > fourth, fourth)))


def test_sau_net_adds_the_share_of_the_skip_that_its_gate_passes():
    climb = saunet.GatedAddition(3, 5, 4).eval()
    coarse, skip, climb.mix = torch.randn(1, 3, 1, 1), torch.randn(1, 5, 2, 3), torch.nn.Identity()
    below = climb.narrow(coarse).flatten()
    for y, x in itertools.product(range(2), range(3)):
        offered = climb.skip.weight @ skip[0, :, y, x] + climb.skip.bias
        share = torch.sigmoid(climb.gate.weight @ (below + offered).relu() + climb.gate.bias)
        assert_close(climb(coarse, skip)[0, :, y, x], below + share * offered)


def test_a_function_that_is_plugged_in_is_the_one_that_runs():
    network, image = methods.build("swindepth").networks["depth"].eval(), torch.rand(1, 3, 64, 192)
    before, shapes = network(image), []

    def spy(query, *others):
        shapes.append(len(query))
        return attention(query, *others)

    assert_close(nets.plug_in(network, attention=spy)(image), before)
    assert shapes == [48, 48, 12, 12, 3, 3]  # Every stage has several windows.
    with pytest.raises(UserError, match="function named 'blend'"):
        nets.plug_in(network, blend=spy)
