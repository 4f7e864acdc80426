import math

import kornia
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation
from torch.testing import assert_close

from mdecourse import geometry as g

motions = st.lists(st.floats(-3, 3), min_size=6, max_size=6).map(
    lambda six: torch.tensor([six], dtype=torch.float64)
)


def test_a_quarter_turn_about_y_sends_forward_to_the_right():
    pose = g.pose_from_motion(torch.tensor([[0, math.pi / 2, 0, 0, 0, 5]]))
    moved = g.transform(pose, torch.tensor([[[0.0], [0], [1]]]))
    assert_close(moved.flatten(), torch.tensor([1.0, 0, 5]))


@given(motions)
def test_rotation_agrees_with_scipy(motion):
    expected = torch.tensor(Rotation.from_rotvec(motion[:, :3].numpy()).as_matrix())
    assert_close(g.rotation_from_axis_angle(motion[:, :3]), expected)


def test_rotation_agrees_with_kornia():
    axes = torch.randn(20, 3)
    expected = kornia.geometry.axis_angle_to_rotation_matrix(axes)
    assert_close(g.rotation_from_axis_angle(axes), expected, atol=1e-4, rtol=0)


@given(motions)
def test_the_inverse_is_the_matrix_inverse(motion):
    pose = g.pose_from_motion(motion)
    assert_close(g.invert_pose(pose), torch.linalg.inv(pose))


@given(motions)
def test_a_flipped_pose_moves_mirrored_points(motion):
    pose, points = g.pose_from_motion(motion), torch.randn(1, 3, 5).double()
    mirror = torch.tensor([-1, 1, 1])[:, None]
    assert_close(
        g.transform(g.flip_pose(pose), mirror * points), mirror * g.transform(pose, points)
    )


def test_gradients_are_right_even_at_no_rotation():
    motion = torch.cat([torch.zeros(1, 6), torch.randn(2, 6)]).double().requires_grad_()
    assert torch.autograd.gradcheck(lambda m: g.invert_pose(g.pose_from_motion(m)), motion)
