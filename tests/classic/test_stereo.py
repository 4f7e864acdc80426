import itertools
import math
import runpy
import statistics
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

import mdecourse
from mdecourse.classic import stereo
from mdecourse.errors import UserError

INF, NAN = math.inf, math.nan


@pytest.fixture(scope="module")
def bench():
    pytest.importorskip("cv2")
    return SimpleNamespace(**runpy.run_path(Path(__file__).parents[2] / "benchmarks/stereo.py"))


def row(*values):
    return torch.tensor(values).view(1, 1, 1, -1)


def indices(tensor):
    return itertools.product(*map(range, tensor.shape))


def random_costs(*shape, high=20, dtype=torch.uint8):
    return torch.randint(high, shape).to(dtype)


def shifted_pair(shift, height=24, width=64, channels=3):
    """A textured wall: right column x shows left column x + shift."""
    wall = torch.rand(1, channels, height, width + shift)
    return wall[..., :width], wall[..., shift:]


# The whole matcher


def test_is_reached_from_the_package():
    assert mdecourse.classic.stereo is stereo


@pytest.mark.parametrize("shift", [0, 1, 7, 12])
@pytest.mark.parametrize("channels", [1, 3])
def test_finds_a_wall_anywhere_in_the_range(shift, channels):
    disparity = stereo.match(*shifted_pair(shift, channels=channels), 12)
    assert_close(disparity, torch.full((1, 1, 24, 64), float(shift)), atol=0.5, rtol=0)


def test_finds_disparities_that_do_not_fit_in_a_byte():
    disparity = stereo.match(*shifted_pair(270, height=12, width=400), 300)
    assert (disparity[..., 280:] - 270).abs().max() < 0.5


def test_a_square_floats_over_a_wall_and_its_shadow_is_filled_with_the_wall():
    left, right = (image.clone() for image in shifted_pair(3, height=64, width=96))
    left[..., 16:48, 40:72] = right[..., 16:48, 28:60] = torch.rand(3, 32, 32)
    truth = torch.full((1, 1, 64, 96), 3.0)
    truth[..., 16:48, 40:72] = 12
    wrong = (stereo.match(left, right, 16) - truth).abs() > 1
    assert wrong.float().mean() < 0.02
    assert wrong[..., 18:46, 31:38].float().mean() < 0.05  # hidden from the right camera


def test_a_slanted_floor_is_closer_than_whole_pixels_can_be():
    right = F.interpolate(torch.rand(1, 1, 32, 64), scale_factor=2, mode="bilinear")
    truth = torch.linspace(4, 10, 64).view(1, 1, 64, 1).expand(1, 1, 64, 128)
    columns = np.arange(128)
    rows = [
        np.interp(columns - truth[0, 0, y, 0].item(), columns, right[0, 0, y]) for y in range(64)
    ]
    left = torch.tensor(np.array(rows), dtype=torch.float32)[None, None]
    error = (stereo.match(left, right, 16) - truth)[..., 16:].abs().mean()
    assert error < 0.2  # rounding the truth would give 0.25


def test_survives_a_change_of_exposure():
    left, right = shifted_pair(5)
    assert (stereo.match(left, 0.5 * right**1.5 + 0.1, 12) - 5).abs().max() < 1


@given(st.integers(1, 3), st.integers(1, 9), st.integers(2, 13), st.data())
def test_any_size_works_and_a_batch_is_its_pairs(batch, height, width, data):
    max_disparity = data.draw(st.integers(1, width - 1))
    left, right = torch.rand(2, batch, 3, height, width)
    disparity = stereo.match(left, right, max_disparity)
    assert disparity.shape == (batch, 1, height, width)
    assert ((disparity >= 0) & (disparity <= max_disparity)).all()
    assert_close(disparity[-1:], stereo.match(left[-1:], right[-1:], max_disparity))


def test_blank_images_give_finite_disparities():
    blank = torch.zeros(1, 3, 16, 16)
    assert stereo.match(blank, blank, 4).isfinite().all()


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32, torch.float64])
def test_takes_any_floats_and_leaves_them_alone(dtype):
    left, right = (x.to(dtype, memory_format=torch.channels_last) for x in shifted_pair(4))
    before = left.clone()
    disparity = stereo.match(left.requires_grad_(), right, np.int64(8))
    assert_close(disparity, torch.full((1, 1, 24, 64), 4.0), atol=0.5, rtol=0)
    assert torch.equal(left, before)


def test_a_batch_past_the_limit_is_matched_a_pair_at_a_time(monkeypatch):
    left, right = map(torch.cat, zip(shifted_pair(2), shifted_pair(6), strict=True))
    monkeypatch.setattr(stereo.matcher, "MAX_ENTRIES", 24 * 64 * 9)
    assert stereo.match(left, right, 8).mean(dim=(1, 2, 3)).round().tolist() == [2, 6]


GOOD = torch.linspace(0, 1, 3 * 8 * 10).view(1, 3, 8, 10)
HUGE = torch.zeros(()).expand(1, 3, 2000, 3000)


@pytest.mark.parametrize(
    ("left", "right", "max_disparity", "words"),
    [
        (GOOD, GOOD[..., :9], 4, "same shape"),
        (GOOD, GOOD[:, :1], 4, "same shape"),
        (GOOD[0], GOOD[0], 4, "batch"),
        (GOOD[:0], GOOD[:0], 4, "batch"),
        (GOOD.permute(0, 2, 3, 1), GOOD.permute(0, 2, 3, 1), 2, r"\(B, 3, H, W\)"),
        (GOOD.numpy(), GOOD, 4, "torch.Tensor"),
        ((255 * GOOD).byte(), GOOD, 4, "left image is torch.uint8"),
        (GOOD, 255 * GOOD, 4, "right image has values from 0 to 255"),
        (2 * GOOD - 1, GOOD, 4, "from -1 to 1"),
        (GOOD.where(GOOD < 0.9, NAN), GOOD, 4, "finite"),
        (GOOD, GOOD.where(GOOD < 0.9, INF), 4, "finite"),
        (GOOD, GOOD, 0, "at least 1"),
        (GOOD, GOOD, 10, "below the width"),
        (GOOD, GOOD, 4.5, "integer"),
        (HUGE, HUGE, 290, "Shrink"),
    ],
)
def test_bad_input_is_refused_in_one_line(left, right, max_disparity, words):
    with pytest.raises(UserError, match=words) as error:
        stereo.match(left, right, max_disparity)
    assert "\n" not in str(error.value)


def test_the_limit_admits_half_size_middlebury():
    assert stereo.MAX_ENTRIES >= 1000 * 1500 * 400


# Real scenes


def mean_errors(bench, scenes):
    """Percent of bad pixels: ours and OpenCV's."""
    return np.mean([bench.measure(scene, repeats=1)[:2] for scene in scenes], axis=0)


def test_beats_opencv_on_motorcycle(bench):
    ours, opencv = mean_errors(bench, [bench.motorcycle()])
    assert ours < opencv < 12


def test_beats_opencv_on_middlebury(bench, real_data):
    scenes = list(bench.middlebury(real_data))
    assert len(scenes) == 7
    ours, opencv = mean_errors(bench, scenes)
    assert opencv == pytest.approx(13.7, abs=0.3)  # so the files are read and scored correctly
    assert ours < 11


def test_beats_opencv_on_kitti(bench, real_data):
    ours, opencv = mean_errors(bench, itertools.islice(bench.kitti(real_data), 2))
    assert ours < opencv < 2


# The steps


def test_depth_from_disparity():
    disparity = row(50.0, 25.0, 0.5, 0.0, -1.0).requires_grad_()
    depth = stereo.depth_from_disparity(disparity, focal=500, baseline=0.2)
    assert_close(depth, row(2.0, 4.0, 200.0, 0.0, 0.0))
    depth.sum().backward()
    assert_close(disparity.grad, row(-0.04, -0.16, -400.0, 0.0, 0.0))  # -f B / d ** 2


def test_bad_pixels_counts_only_known_pixels():
    truth = row(10.0, 10.0, 10.0, 10.0, 0.0, INF, NAN)
    disparity = row(10.0, 12.0, 7.5, NAN, 50.0, 50.0, 50.0)
    assert stereo.bad_pixels(disparity, truth) == 0.5
    assert stereo.bad_pixels(disparity, truth, threshold=3) == 0.25
    with pytest.raises(UserError, match="same shape"):
        stereo.bad_pixels(disparity, truth[0, 0])
    with pytest.raises(UserError, match="no known pixel"):
        stereo.bad_pixels(disparity, torch.zeros_like(truth))


def test_cost_volume():
    left, right = torch.rand(2, 2, 3, 2, 5)
    volume = stereo.cost_volume(left, right, 3)
    assert volume.shape == (2, 4, 2, 5)
    for b, d, y, x in indices(volume):
        cost = (left[b, :, y, x] - right[b, :, y, x - d]).abs().mean() if x >= d else 1
        assert volume[b, d, y, x].item() == pytest.approx(float(cost))


def test_census_sets_a_bit_for_each_darker_neighbour():
    image = torch.tensor([[0.1, 0.9, 0.2], [0.5, 0.5, 0.9], [0.9, 0.9, 0.3]])[None, None]
    assert stereo.census(image)[0, 0, 1, 1] == 0b10000101


def test_census_cost_counts_differing_bits():
    left, right = torch.rand(2, 2, 1, 8, 12)
    a, b = stereo.census(left), stereo.census(right)
    volume = stereo.census_cost(left, right, 4)
    for n, d, y, x in indices(volume):
        bits = int(a[n, 0, y, x] ^ b[n, 0, y, x - d]).bit_count()
        assert volume[n, d, y, x] == (bits if x >= d else 3)


def test_gradient_cost():
    left = row(0, 1, 3, 9, 9) / 255  # gradients 1, 3, 8, 6, 0
    right = row(52, 50, 53, 53, 53) / 255  # gradients -2, 1, 3, 0, 0
    assert stereo.gradient_cost(left, right, 1)[0, :, 0].tolist() == [
        [3, 2, 4, 4, 0],
        [2, 4, 4, 3, 0],
    ]


@pytest.mark.parametrize("size", [1, 3, 5, 15])
@pytest.mark.parametrize("dtype", [torch.uint8, torch.float32])
def test_window_sum_never_overflows(size, dtype):
    volume = random_costs(2, 3, 6, 7, high=29, dtype=dtype)
    expected = F.avg_pool2d(F.pad(volume.float(), [size // 2] * 4), size, 1, divisor_override=1)
    assert_close(stereo.window_sum(volume, size).float(), expected)


def test_path_message():
    previous = torch.tensor([13.0, 10.0, 30.0, 30.0, 14.0, 30.0]).view(1, 6, 1)
    assert stereo.path_message(previous, 2, 5).flatten().tolist() == [2, 0, 2, 5, 4, 5]
    each = stereo.path_message(previous.expand(1, 6, 2), 2, torch.tensor([[[3.0, 9.0]]]))
    assert each[0].T.tolist() == [[2, 0, 2, 3, 3, 3], [2, 0, 2, 6, 4, 6]]


def penalty(a, b, small, large):
    return 0 if a == b else small if abs(a - b) == 1 else large


def slow_aggregate(volume, small, large, paths):
    """Hirschmüller's recurrence, one number at a time."""
    costs = volume.double().numpy()
    total = costs.copy()
    batch, count, height, width = costs.shape
    for path in paths:
        dy, dx = {"right": (0, 1), "left": (0, -1), "down": (1, 0), "up": (-1, 0)}[path]
        along = costs.copy()
        pixels = itertools.product(
            range(batch), range(height)[:: dy or 1], range(width)[:: dx or 1]
        )
        for (b, y, x), d in itertools.product(pixels, range(count)):
            if 0 <= y - dy < height and 0 <= x - dx < width:
                previous = along[b, :, y - dy, x - dx]
                best = min(previous[e] + penalty(d, e, small, large) for e in range(count))
                along[b, d, y, x] += best - previous.min()
        total += along - costs
    return torch.from_numpy(total)


@given(
    st.lists(st.sampled_from(list(stereo.PATHS)), unique=True),
    st.sampled_from([(20, 2, 9), (20, 1.5, 7.5), (20, 90, 200), (256, 2, 9), (96, 40, 40)]),
    st.sampled_from([torch.uint8, torch.int16, torch.float32]),
)
def test_aggregate_follows_the_recurrence_and_never_overflows(paths, sizes, dtype):
    high, small, large = sizes
    volume = random_costs(2, 4, 3, 5, high=high, dtype=dtype)
    expected = slow_aggregate(volume, small, large, paths)
    before = volume.clone()
    assert_close(stereo.aggregate(volume, small, large, paths=paths).double(), expected)
    assert torch.equal(volume, before)


def test_two_opposite_paths_find_the_best_of_all_labellings():
    volume = torch.rand(1, 4, 1, 6)

    def energy(labels):
        data = sum(volume[0, d, 0, x].item() for x, d in enumerate(labels))
        return data + sum(penalty(a, b, 0.1, 0.3) for a, b in itertools.pairwise(labels))

    best = min(itertools.product(range(4), repeat=6), key=energy)
    total = stereo.aggregate(volume, 0.1, 0.3, paths=["left", "right"])
    assert total.argmin(dim=1).flatten().tolist() == list(best)


@pytest.mark.parametrize("path", list(stereo.PATHS))
def test_a_jump_is_cheaper_across_an_edge(path):
    volume = torch.tensor([0.0, 99.0, 99.0]).view(1, 3, 1, 1).expand(1, 3, 1, 4)
    image = row(0, 0, 10, 255) / 255
    if path in ("down", "up"):
        volume, image = volume.mT, image.mT
    jumps = (stereo.aggregate(volume, 4, 40, image=image, paths=[path]) - volume)[0, 2].flatten()
    expected = [0.0, 40, 20, 4] if path in ("right", "down") else [40.0, 20, 4, 0]
    assert_close(jumps, torch.tensor(expected))


def test_a_learners_message_is_used_and_gets_floats():
    def message(previous, small_penalty, large_penalty):
        padded = F.pad(previous, (0, 0, 1, 1), value=INF)
        lowest = previous.min(dim=1, keepdim=True).values
        step = torch.minimum(padded[:, :-2], padded[:, 2:]) + small_penalty
        return previous.minimum(step).minimum(lowest + large_penalty) - lowest

    volume = random_costs(1, 4, 3, 5)
    expected = slow_aggregate(volume, 2, 9, stereo.PATHS)
    assert_close(stereo.aggregate(volume, 2, 9, message=message).double(), expected)
    silent = stereo.aggregate(volume, 2, 9, message=lambda previous, *_: 0 * previous)
    assert_close(silent, volume.float())


@pytest.mark.parametrize("high", [20, 256])
@pytest.mark.parametrize("size", [(5, 7), (4, 6), (1, 1)])
def test_coarse_aggregation_shares_messages_within_blocks(high, size):
    volume = random_costs(2, 4, *size, high=high)
    coarse = volume[..., ::2, ::2]
    messages = slow_aggregate(coarse, 2, 9, stereo.PATHS) - coarse
    total = stereo.aggregate_coarsely(volume, 2, 9, torch.zeros(2, 1, *size))
    for b, d, y, x in indices(volume):
        assert total[b, d, y, x] == volume[b, d, y, x] + messages[b, d, y // 2, x // 2]


def test_bad_settings_are_refused():
    volume = random_costs(1, 4, 3, 5)
    with pytest.raises(UserError, match="no centre"):
        stereo.window_sum(volume, 4)
    with pytest.raises(UserError, match="penalties"):
        stereo.aggregate(volume, 9, 2)
    with pytest.raises(UserError, match="right, left, down, up"):
        stereo.aggregate(volume, 2, 9, paths=["north"])


@pytest.mark.parametrize("count", [1, 5, 255, 256, 300])
@pytest.mark.parametrize("dtype", [torch.uint8, torch.float32])
def test_winner_takes_all_is_the_first_minimum(count, dtype):
    volume = random_costs(2, count, 9, 11, high=count // 2 + 1, dtype=dtype)
    assert_close(stereo.winner_takes_all(volume), volume.argmin(dim=1, keepdim=True).float())


def test_parabola_offset_recovers_the_vertex():
    vertex = torch.linspace(-0.5, 0.5, 11)
    assert_close(stereo.parabola_offset(*(3 * (x - vertex) ** 2 + 1 for x in (-1, 0, 1))), vertex)
    flat_straight_and_concave = row(1.0, 1.0, 1.0), row(1.0, 2.0, 5.0), row(1.0, 3.0, 2.0)
    assert not stereo.parabola_offset(*flat_straight_and_concave).any()


def test_refine_leaves_the_ends_of_the_range():
    volume = (torch.arange(5.0).view(1, 5, 1, 1) - row(0.2, 1.3, 2.75, 3.9)) ** 2
    whole = row(0.0, 1.0, 3.0, 4.0)
    assert_close(stereo.refine(volume, whole), row(0.0, 1.3, 2.75, 4.0))
    moved = stereo.refine(volume, whole, fit=lambda *costs: torch.ones_like(costs[0]))
    assert_close(moved, row(0.0, 1.5, 3.5, 4.0))


@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last])
def test_right_view(layout):
    volume = random_costs(2, 4, 3, 5).contiguous(memory_format=layout)
    view = stereo.right_view(volume)
    for b, d, y, x in indices(volume):
        assert view[b, d, y, x] == (volume[b, d, y, x + d] if x + d < 5 else volume.max())


def test_left_right_check_finds_occlusions():
    # A wall at disparity 1, and a post at 3 in left columns 5 and 6, so in right columns 2 and 3.
    left = row(1.0, 1, 1, 1, 1, 3, 3, 1)
    right = row(1.0, 1, 3, 3, 1, 1, 1, 1)
    assert stereo.left_right_check(left, right).flatten().tolist() == [0, 1, 1, 0, 0, 1, 1, 1]
    assert stereo.left_right_check(left, right, tolerance=2).flatten().tolist() == [0] + [1] * 7


def test_remove_speckles_drops_islands_and_keeps_slopes():
    disparity = (0.4 * torch.arange(30.0)).expand(1, 1, 20, 30).clone()
    disparity[..., 8:12, 8:12] = 40
    valid = torch.ones_like(disparity, dtype=torch.bool)
    valid[..., 3, 20] = False
    assert torch.equal(stereo.remove_speckles(disparity, valid), valid & (disparity < 40))


def test_fill_holes_takes_the_farther_side():
    disparity = row(-1.0, 5, -1, -1, 2, -1, 7, -1)
    assert_close(stereo.fill_holes(disparity, disparity > 0), row(5.0, 5, 2, 2, 2, 2, 7, 7))
    assert not stereo.fill_holes(disparity, disparity > 9).any()


def test_median_filter():
    line = torch.rand(200)
    padded = [line[0].item()] * 2 + line.tolist() + [line[-1].item()] * 2
    expected = row(*(statistics.median(padded[x : x + 5]) for x in range(200)))
    assert_close(stereo.median_filter(line.view(1, 1, 1, -1)), expected)
    assert_close(stereo.median_filter(line.view(1, 1, -1, 1)), expected.mT)
