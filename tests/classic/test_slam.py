import math
from dataclasses import replace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

from mdecourse import geometry, metrics, world
from mdecourse.classic import slam
from mdecourse.classic.slam import bundle

SIZE = (128, 384)


@pytest.fixture(scope="module")
def drive():
    """Every third frame through the bend: pictures, depth with a far sky, K and poses."""
    views = [world.render(scene, SIZE) for scene in world.corner_drive(3)[15:66:3]]
    images, depth, poses = (
        torch.cat([getattr(view, name) for view in views])
        for name in ("image", "depth", "world_from_camera")
    )
    poses = (geometry.invert_pose(poses[0]) @ poses).double()
    return images, depth.where(depth > 0, 1000), views[0].K[0], poses


def test_the_drive_turns_by_a_right_angle_and_slows_to_a_third():
    cameras = [scene.camera for scene in world.corner_drive(0, 201)]
    steps = torch.tensor([[one.x, one.z] for one in cameras]).diff(dim=0).norm(dim=1)
    assert abs(cameras[-1].yaw - cameras[0].yaw) == pytest.approx(math.pi / 2)
    assert steps.sum() == pytest.approx(44 + 4.5 * math.pi, rel=1e-3)
    assert steps.max() / steps.min() == pytest.approx(3, rel=0.01)


@given(st.integers(0, 1000))
def test_cameras_are_located_though_a_third_of_the_picture_moves(seed):
    torch.manual_seed(seed)
    points = (torch.rand(120, 3) * torch.tensor([16, 6, 15]) + torch.tensor([-8, -3, 8])).double()
    true = geometry.pose_from_motion(
        torch.randn(2, 6).double() * torch.tensor([0.03] * 3 + [0.4] * 3)
    )
    camera = torch.arange(120) % 2
    moved = bundle.carry(true[camera], points)
    moved[points[:, 0] > 3] += torch.tensor([0.3, 0.6, 0])
    found = bundle.locate(points, 300 * moved[:, :2] / moved[:, 2:], camera, 300)
    assert_close(found, true, atol=0.02, rtol=0)


def test_the_path_and_the_focal_length_survive_wrong_and_unscaled_depth(drive):
    images, depth, K, poses = drive
    guess = geometry.intrinsics(1.25 * K[0, 0].item(), SIZE)
    (shot,) = slam.follow(images, guess, SIZE)
    wrong = depth[shot.keyframes] ** 0.8 * torch.rand(len(shot.keyframes), 1, 1, 1).exp()
    path = slam.find_path(shot, wrong, guess, focal_known=False)
    assert metrics.trajectory_error(path.world_from_camera, poses) < 0.1  # Of 28 m.
    assert_close(path.world_from_camera[:, :3, :3], poses[:, :3, :3], atol=0.03, rtol=0)
    assert path.focal == pytest.approx(K[0, 0].item(), rel=0.03)


def test_a_halt_adds_no_keyframe_a_dark_frame_is_bridged_and_a_cut_is_found(drive):
    images, depth, K, poses = drive
    order = [0, 1, 2, 2, 2, 2, 3, 3, 4, 5]
    other = world.render(world.street(1, "none"), SIZE, frames=range(4)).image
    frames = torch.cat([images[order], other])
    frames[7] = 0
    frames[..., :12, :150] = torch.rand(12, 150).round()  # A time stamp, the same in every frame.
    first, second = slam.follow(frames, K, (32, 96))
    assert (first.frames, second.frames) == (range(10), range(10, 14))
    assert not {3, 4, 5, 7} & set(first.keyframes) and first.pictures[0].shape == (3, 32, 96)
    path = slam.find_path(first, depth[order][first.keyframes], K)
    assert_close(path.world_from_camera, poses[order], atol=0.15, rtol=0)  # In true metres.


def test_a_bonnet_hides_no_cut_and_repeated_frames_make_none(drive):
    images, _, K, _ = drive
    other = world.render(world.street(1, "none"), SIZE, frames=range(4)).image
    frames = torch.cat([images[:4], other])
    frames[..., -28:, :] = geometry.resize_image(torch.rand(1, 1, 9, 128), (28, 384))
    assert [shot.frames for shot in slam.follow(frames, K, SIZE)] == [range(4), range(4, 8)]
    assert len(slam.follow(images[:4].repeat_interleave(3, 0), K, SIZE)) == 1


def test_turning_on_the_spot_is_not_travel(drive):
    scene = world.street(2)
    turned = replace(scene, camera=replace(scene.camera, speed=0, turn=0.09, focal=0.45))
    views = world.render(turned, SIZE, frames=range(8))
    (shot,) = slam.follow(views.image, drive[2], SIZE)
    path = slam.find_path(shot, views.depth[shot.keyframes] + 1, drive[2], focal_known=False)
    assert len(shot.keyframes) > 3 and path.passed == []
    assert path.world_from_camera[-1, 0, 2] == pytest.approx(math.sin(0.63), abs=0.03)


@given(st.floats(0.01, 4), st.floats(0.01, 4))
def test_an_update_is_the_product_of_two_gaussians(variance, noise):
    x = torch.linspace(-12, 12, 4001).double()
    product = (-((x - 1) ** 2) / (2 * variance) - (x + 0.5) ** 2 / (2 * noise)).softmax(0)
    mean, spread = slam.update_belief(*torch.tensor([1, variance, -0.5, noise]).double())
    assert_close(mean, product @ x)
    assert_close(spread, product @ (x - mean) ** 2)


def test_the_filter_mends_a_wrong_seed_and_leaves_a_blank_picture_alone():
    views = world.render(world.street(4, "none"), SIZE, frames=(0, -1, 1))
    true, K = views.depth[:1], views.K[:1]
    poses = geometry.invert_pose(views.world_from_camera[1:]) @ views.world_from_camera[0]
    seed = true.where(true > 0, 500).log() + 0.15, torch.full_like(true, 0.15**2)
    mean, variance = slam.filter_depth(views.image[:1], views.image[1:], poses, K, seed)
    sure = (variance < 0.05**2) & (true > 0)
    assert sure.float().mean() > 0.15 and (mean - true.log())[sure].abs().median() < 0.02
    blank = torch.full_like(views.image, 0.5)
    assert_close(slam.filter_depth(blank[:1], blank[1:], poses, K, seed), seed, atol=1e-4, rtol=0)


def test_the_map_has_a_flat_road_and_no_view_that_the_others_deny(drive):
    images, depth, K, _ = drive
    (shot,) = slam.follow(images[:6], K, SIZE)
    depth = depth[shot.keyframes]
    path = slam.find_path(shot, depth, K)
    depth[2] *= 1.5  # Its road would lie 0.8 m under the ground.
    cloud = slam.fuse(shot.pictures, (depth.log(), torch.full_like(depth, 0.02**2)), path)
    start = world.render(world.corner_drive(3)[15], (8, 8)).world_from_camera
    below = geometry.transform(start, cloud.points.T[None])[0, 1]
    assert len(below) > 10_000 and (below > 0.2).float().mean() < 0.002
    assert (below.abs() < 0.1).float().mean() > 0.2
