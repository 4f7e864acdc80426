"""The losses of lessons 08, 09 and 11, against hand calculations and independent libraries."""

import math

import pytest
import torch
from scipy.stats import multivariate_normal
from torch.testing import assert_close

from mdecourse import geometry, losses, world


def maps(*rows):
    return torch.tensor(rows, dtype=torch.float32)[None, None]


def test_the_ordinal_loss_adds_up_its_questions_and_skips_holes():
    beliefs = torch.tensor([0.9, 0.6, 0.2]).view(1, 3, 1, 1).expand(1, 3, 1, 2)
    loss = losses.ordinal_loss(beliefs.logit(), maps([5, 0]), torch.tensor([2.0, 4, 8]))
    assert loss.item() == pytest.approx(-math.log(0.9 * 0.6 * 0.8))


def test_the_ranking_loss_by_hand():
    loss = losses.ranking_loss(torch.full((3,), 3.0), torch.ones(3), torch.tensor([1, -1, 0]))
    assert_close(loss, torch.tensor([math.log(1 + math.e**-2), math.log(1 + math.e**2), 4]))


def test_gradient_matching_forgives_a_scale_but_not_a_blurred_edge():
    truth = maps([1, 1, math.e, 0], [1, 1, math.e, 0])
    assert losses.log_gradient_matching(3 * truth.clamp(min=1), truth) < 1e-10
    blurred = maps([1, math.e**0.5, math.e, 9], [1, math.e**0.5, math.e, 9])
    assert losses.log_gradient_matching(blurred, truth).item() == pytest.approx(0.25)


def test_densedepths_loss_on_a_flat_wall_by_hand():
    loss = losses.densedepth_loss(torch.full((1, 1, 5, 5), 4.0), torch.full((1, 1, 5, 5), 8.0))
    similarity = (2 * 0.2 * 0.1 + 1e-4) / (0.2**2 + 0.1**2 + 1e-4)
    assert loss.item() == pytest.approx(0.1 * (20 - 10) + (1 - similarity) / 2, rel=1e-3)


def test_the_normals_loss_ignores_length_and_the_sky():
    truth = torch.tensor([[0.0, 0], [0, 0], [1, 0]]).view(1, 3, 1, 2)
    vectors = torch.tensor([[3 * 3**0.5, 1], [0, 1], [3, 1]]).view(1, 3, 1, 2)  # 60 degrees off.
    assert losses.normals_loss(vectors, truth).item() == pytest.approx(0.5)


def test_the_fields_likelihood_is_scipys_gaussian():
    root, guess, truth = (torch.randn(*shape).double() for shape in [(5, 5), (5,), (5,)])
    matrix = root @ root.T + torch.eye(5)
    gaussian = multivariate_normal(matrix.inverse() @ guess, matrix.inverse() / 2)
    found = losses.field_likelihood(matrix[None], guess[None], truth[None]).item()
    assert found + 2.5 * math.log(math.pi) == pytest.approx(-gaussian.logpdf(truth))


def test_the_adversarial_losses_by_hand():
    real, fake = torch.tensor([0.8]).logit(), torch.tensor([0.3]).logit()
    assert losses.critic_loss(real, fake).item() == pytest.approx(-math.log(0.8 * 0.7))
    assert losses.deception_loss(fake).item() == pytest.approx(-math.log(0.3))


def test_left_and_right_are_compared_at_the_matching_pixel():
    error = losses.left_right_error(maps([1, 1, 1, 2, 1]), maps([1, 2, 7, 1, 9]))
    assert_close(error, maps([0, 0, 1, 0, 0]), atol=1e-5, rtol=0)


def test_the_worlds_depths_are_consistent_and_rescaled_ones_are_not():
    views = world.render(world.street(2), frames=[0, 1])
    pose = geometry.invert_pose(views.world_from_camera[1:]) @ views.world_from_camera[:1]
    here, there = views.depth.where(views.depth > 0, 1000).split(1)
    true, stretched = (
        losses.depth_inconsistency(here, factor * there, pose, views.K[:1]) for factor in (1, 1.5)
    )
    assert true.median() < 0.002
    assert stretched[stretched > 0].median().item() == pytest.approx(0.5 / 2.5, abs=0.002)


def test_a_round_trip_finds_what_is_hidden():
    forward, backward = torch.zeros(2, 1, 2, 1, 8)
    forward[:, 0, :, 1:3], backward[:, 0, :, 3:5] = 2, -2  # A thing moves over columns 3 and 4.
    miss, visible = losses.round_trip(forward, backward)
    assert_close(miss, maps([0, 0, 0, 2, 2, 0, 0, 0]), atol=1e-3, rtol=0)
    assert (~visible).flatten().nonzero().flatten().tolist() == [3, 4]


def test_only_better_hints_pull():
    loss = losses.hint_loss(maps([5, 5, 5]), maps([8, 8, 8]), maps([2, 2, 2]), maps([1, 2, 3]))
    assert loss.item() == pytest.approx(math.log(4) / 3)


def test_heights_leave_out_the_background_and_what_is_cut():
    objects = maps([0, 0, 2], [5, 0, 2], [5, 5, 0], [0, 0, 0]).long()
    assert losses.heights_in_pixels(objects).equal(maps([0, 0, 0], [2, 0, 0], [2, 2, 0], [0, 0, 0]))


def test_the_size_prior_by_hand():
    K = torch.tensor([[[7.0, 0, 0], [0, 100, 0], [0, 0, 1]]])  # 1.5 m over 15 rows is 10 m away.
    loss = losses.size_prior(maps([10, 20, 99]), maps([15, 15, 0]), maps([1.5] * 3), K)
    assert loss.item() == pytest.approx(math.log(2) / 3)


def test_silog_by_hand():
    truth, guess = torch.tensor([[[[1.0, 1, 0]]]]), torch.tensor([[[[1.0, 3, 9]]]]).exp()
    assert losses.silog_loss(guess, truth).item() == pytest.approx((5 - 0.85 * 4) ** 0.5)


def test_meters_loss_on_a_ramp_by_hand():
    truth = torch.full((1, 1, 3, 3), 10.0)
    guess = truth + torch.tensor([-0.125, 0, 0.125])  # Sobel's slope is 1: the normals are 45° off.
    similarity = 0.03**2 / (2 / 3 * (0.125 / 80) ** 2 + 0.03**2)
    expected = 0.25 / 3 + 0.5 + (1 - 0.5**0.5) + (1 - similarity)
    assert losses.meter_loss(guess, truth).item() == pytest.approx(expected, abs=1e-4)
    truth[..., 1, 1] = 0  # A hole leaves only the L1 of the other eight.
    assert losses.meter_loss(guess, truth).item() == pytest.approx(0.75 / 8)
