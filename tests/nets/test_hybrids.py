"""Each defining block of lesson 13, against loops over pixels."""

import itertools
import math

import pytest
import torch
import torch.nn.functional as F
from torch.testing import assert_close

from mdecourse import methods
from mdecourse.nets.gates import PlaceGate
from mdecourse.nets.hybrids import dattnet, deformable, focal, mpvit, nested, pctdepth


def bilinear(maps, x, y):
    """Maps (C, H, W) at a point from 0 to 1, with zeros outside."""
    _, height, width = maps.shape
    x, y, total = x * width - 0.5, y * height - 0.5, torch.zeros(len(maps))
    for row, column in itertools.product(range(height), range(width)):
        total += max(1 - abs(x - column), 0) * max(1 - abs(y - row), 0) * maps[:, row, column]
    return total


def test_monovits_attention_with_all_pairs_written_out():
    layer, maps = mpvit.FactorisedAttention(8, (3, 5)), torch.randn(1, 8, 4, 5)
    query, key, value = (part(maps)[0] for part in (layer.query, layer.key, layer.value))
    heads = []
    for head, near in zip((slice(4), slice(4, 8)), layer.near, strict=True):
        q, k, v = (one[head].flatten(1) for one in (query, key, value))
        pairs = q.T @ (k.exp() / k.exp().sum(1, keepdim=True)) / 2  # (20, 20)
        heads.append((pairs @ v.T).T.reshape(4, 4, 5) + query[head] * near(value[head]))
    assert [near.kernel_size[0] for near in layer.near] == [3, 5]
    assert_close(layer(maps), layer.out(torch.cat(heads)[None]))


def test_a_nested_decoder_of_two_rows_node_by_node():
    decoder = nested.NestedDecoder([4, 5, 6], [4, 8, 16], paper=False).eval()
    fine, *coarser = maps = [torch.randn(1, 4 + n, 8 // 2**n, 8 // 2**n) for n in range(3)]
    middle, top = (gate(one) for gate, one in zip(decoder.gates[1:], coarser, strict=True))

    def node(name, below, *row):
        enlarged = F.interpolate(decoder.narrow[name](below), scale_factor=2)
        return decoder.nodes[name](torch.cat([enlarged, *row], 1))

    second = node("1_1", top, middle)
    first = node("0_2", second, fine, node("0_1", middle, fine))
    assert_close(decoder(maps, (16, 16)), [first, second])


@torch.no_grad()
def test_deformable_attention_point_by_point():
    layer = deformable.DeformableAttention(4, heads=2, levels=2, points=3)
    layer.offsets.weight.normal_()
    levels, queries = [torch.randn(2, 4, 5, 7), torch.randn(2, 4, 3, 4)], torch.randn(2, 3, 4)
    references = torch.rand(1, 3, 2)
    for n, query in enumerate(queries[1]):
        offsets, found = layer.offsets(query).view(2, 2, 3, 2), torch.zeros(2, 2)
        weights = layer.weights(query).view(2, 6).softmax(1).view(2, 2, 3)
        for head, level, point in itertools.product(range(2), range(2), range(3)):
            values = layer.value(levels[level])[1, 2 * head : 2 * head + 2]
            x, y = references[0, n] + offsets[head, level, point] / torch.tensor(
                values.shape[:0:-1]
            )
            found[head] += weights[head, level, point] * bilinear(values, x, y)
        assert_close(layer(queries, references, levels)[1, n], layer.out(found.flatten()))


@torch.no_grad()
def test_box_attention_point_by_point():
    layer, (maps, context) = deformable.BoxAttention(4, 2, 3), 3 * torch.randn(2, 1, 4, 4, 6)
    for row, column in [(0, 0), (2, 3), (3, 5)]:
        query, found = maps[0, :, row, column], torch.zeros(2, 2)
        boxes = layer.boxes(query).view(2, 2).sigmoid().clamp(0.3, 0.7)
        inside = layer.offsets(query).view(2, 3, 2).sigmoid()
        weights = layer.weights(query).view(2, 3).softmax(1)
        centre = torch.tensor([(column + 0.5) / 6, (row + 0.5) / 4])
        for head, point in itertools.product(range(2), range(3)):
            x, y = (centre + boxes[head] * (inside[head, point] - 0.5)).clamp(0, 1)
            values = layer.value(context)[0, 2 * head : 2 * head + 2]
            found[head] += weights[head, point] * bilinear(values, x, y)
        assert_close(layer(maps, context)[0, :, row, column], layer.out(found.flatten()))


@pytest.mark.parametrize(("y", "x"), [(0, 0), (5, 9), (6, 17)])
def test_focal_attention_reads_near_tokens_and_far_summaries(y, x, attend_slowly):
    layer, maps = focal.FocalAttention(8, 2), torch.randn(2, 8, 7, 18)
    layer.summary.data.normal_()
    padded, top, left = F.pad(maps[1], (0, 2, 0, 1)), y // 4 * 4, x // 4 * 4
    offered = [
        (maps[1, :, v, u], (v, u))
        for v, u in itertools.product(range(7), range(18))
        if top - 1 <= v <= top + 4 and left - 1 <= u <= left + 4
    ]
    offered += [
        (padded[:, v : v + 4, u : u + 4].flatten(1) @ layer.summary, (v + 1.5, u + 1.5))
        for v, u in itertools.product(range(0, 8, 4), range(0, 20, 4))
        if abs(u - left) <= 8
    ]
    tokens, places = zip(*offered, strict=True)
    bias = layer.position((torch.tensor(places) - torch.tensor([y, x])) / 4).T
    expected = attend_slowly(layer, maps[1, :, y, x], torch.stack(tokens), bias)
    assert_close(layer(maps)[1, :, y, x], expected)


def test_pctdepths_branches_both_go_on_from_their_blend():
    branches = pctdepth.convolution_branch, pctdepth.attention_branch
    encoder = pctdepth.ParallelEncoder((4, 16, 16), *branches).eval()
    stem, *got = encoder(torch.rand(1, 3, 32, 40))
    one = other = stem
    for stage, judge in enumerate(encoder.judges):
        one, other = encoder.local[stage](one), encoder.distant[stage](other)
        blended = other + (one - other) / (1 + (-judge(torch.cat([one, other], 1))).exp())
        assert_close(got[stage], blended)
        one, other = one + blended, other + blended


def test_the_place_gate_at_one_pixel():
    gate, maps = PlaceGate(), torch.randn(1, 5, 3, 3)
    mean, largest = gate.decide.weight[0]
    logit = (mean * maps[0].mean(0) + largest * maps[0].amax(0)).sum() + gate.decide.bias
    assert_close(gate(maps)[0, :, 1, 1], maps[0, :, 1, 1] * logit.sigmoid())


def test_the_ablations_have_about_as_many_parameters():
    counts = [
        sum(p.numel() for p in methods.build("pctdepth", branches=kind).parameters())
        for kind in ("both", "convolution", "attention")
    ]
    assert math.isclose(min(counts), max(counts), rel_tol=0.03)


def test_dattnet_adds_context_attention_to_self_attention(attend_slowly):
    layer, maps = dattnet.SelfAwareAttention(8, 2), torch.randn(1, 8, 3, 5)
    tokens = maps[0].flatten(1).T
    gains, normalised = layer.context.decide(tokens.mean(0)).sigmoid(), F.layer_norm(tokens, [8])
    expected = gains * tokens[7] + attend_slowly(layer.relations[1], normalised[7], normalised)
    assert_close(layer(maps)[0, :, 1, 2], expected)
