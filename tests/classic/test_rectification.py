import pytest
import torch
from torch.testing import assert_close

from mdecourse import geometry, world
from mdecourse.classic import stereo
from mdecourse.errors import UserError

SIZE = (96, 128)


def rig():
    """Two badly aligned pairs of unlike cameras: right_from_left, K and right_K."""
    motion = torch.tensor([[0.03, -0.05, 0.04, 0.5, 0.04, -0.06], [-0.02, 0.03, 0, 0.3, -0.05, 0]])
    K = geometry.intrinsics(100.0, SIZE).repeat(2, 1, 1)
    right_K = torch.tensor([[110.0, 0, 68], [0, 108, 45], [0, 0, 1]]).repeat(2, 1, 1)
    return geometry.invert_pose(geometry.pose_from_motion(motion)), K, right_K


def spot(pixels):
    """Images of a blurred dot at each of the positions (B, 2)."""
    grid = geometry.pixel_grid(*SIZE, pixels)[:2]
    return (-(grid - pixels[..., None, None]).square().sum(1, keepdim=True) / 8).exp()


def centroid(image):
    return (geometry.pixel_grid(*SIZE, image)[:2] * image).sum((2, 3)) / image.sum((2, 3))


def test_the_rotation_is_proper_and_lays_the_baseline_along_x():
    centre = torch.randn(20, 3) * 0.2 + torch.tensor([1, 0, 0])
    rotation = stereo.rectifying_rotation(centre)
    assert_close(rotation @ rotation.mT, torch.eye(3).expand(20, 3, 3))
    assert_close(rotation.det(), torch.ones(20))
    along_x = centre.norm(dim=1, keepdim=True) * torch.tensor([1, 0, 0])
    assert_close((rotation @ centre[..., None])[..., 0], along_x)
    assert_close(rotation[:, 1, 2], torch.zeros(20))  # It looks neither further up nor down,
    assert (rotation[:, 2, 2] > 0).all()  # nor backwards.


@pytest.mark.parametrize("point", [(0, 0, 3.0), (1.2, -0.8, 4), (-6, 5, 30.0)])
def test_a_point_lands_on_one_row_at_the_disparity_of_its_depth(point):
    pose, K, right_K = rig()
    point = torch.tensor(point).expand(2, 3)[..., None]
    left = spot(geometry.project(point, K)[..., 0])
    right = spot(geometry.project(geometry.transform(pose, point), right_K)[..., 0])
    assert (centroid(left) - centroid(right))[:, 1].abs().max() > 1

    pair = stereo.rectify(left, right, pose, K, right_K)
    disparity, rows_apart = (centroid(pair.left) - centroid(pair.right)).T
    turned = geometry.transform(pair.rectified_from_left, point)
    assert_close(rows_apart, torch.zeros(2), atol=0.03, rtol=0)
    assert_close(disparity + pair.offset, 100 * pair.baseline / turned[:, 2, 0], atol=0.03, rtol=0)
    assert_close(centroid(pair.left), geometry.project(turned, pair.K)[..., 0], atol=0.03, rtol=0)


def test_a_rectified_pair_is_left_alone():
    left, right = torch.rand(2, 1, 3, *SIZE)
    pose = geometry.pose_from_motion(torch.tensor([[0, 0, 0, -0.5, 0, 0]]))
    pair = stereo.rectify(left, right, pose, geometry.intrinsics(100.0, SIZE)[None])
    assert_close((pair.left, pair.right), (left, right), atol=1e-4, rtol=0)
    assert pair.left_valid.all() and pair.right_valid.all()
    assert (pair.baseline.item(), pair.offset.item()) == (0.5, 0)


def test_turning_agrees_with_rendering_from_the_turned_camera():
    scene = world.street(3)
    before = world.render(scene, SIZE)
    scene.camera.yaw += 0.1
    after = world.render(scene, SIZE)
    new_from_old = geometry.invert_pose(after.world_from_camera) @ before.world_from_camera
    image, valid = stereo.turn_camera(before.image, new_from_old[:, :3, :3], before.K)
    error, unturned = ((one - after.image).abs().mean(1, True) for one in (image, before.image))
    assert error[valid].mean() < 0.25 * unturned[valid].mean()
    assert valid[..., 48, 0] and not valid[..., -1].any()  # New ground comes in on the right.


def test_unusable_input_is_explained():
    pose, K, _ = rig()
    image = torch.rand(2, 3, *SIZE)
    for arguments, words in [
        ((image, image, geometry.invert_pose(pose), K), "swapped"),
        ((image, image, torch.eye(4).repeat(2, 1, 1), K), "45 degrees"),
        ((image, image[..., 1:], pose, K), "same shape"),
        ((image.byte(), image, pose, K), "floats"),
        ((image, image, pose[0], K), "right_from_left is"),
        ((image, image, pose * torch.nan, K), "finite"),
        ((image, image, pose, K.mT), "transposed"),
    ]:
        with pytest.raises(UserError, match=words):
            stereo.rectify(*arguments)
