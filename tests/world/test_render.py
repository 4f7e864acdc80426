import hashlib
import math

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.testing import assert_close

from mdecourse import geometry, world
from mdecourse.errors import UserError
from mdecourse.world import Camera, Material, Scene, Solid, Thing
from mdecourse.world.shapes import gather_solids
from mdecourse.world.textures import stripes

GREY = Material((0.5, 0.5, 0.5))
FLOOR = Thing("ground", 0, 0, [Solid("box", (0, 0.5, 0), (2000, 1, 2000), GREY)])


def test_the_ground_lies_at_focal_times_height_over_row():
    depth = world.render(Scene([FLOOR], Camera(height=1.5, focal=0.5)), (41, 100)).depth[0, 0]
    assert_close(depth[21:, 7], 50 * 1.5 / torch.arange(1.0, 21))
    assert (depth[:21] == 0).all()


def test_a_box_covers_the_pixels_that_its_corners_project_to():
    box = Thing("box", 1, 11, [Solid("box", (0, -1.6, 0), (2.1, 2.1, 2), GREY)])
    depth = world.render(Scene([box], Camera(focal=100 / 101)), (61, 101)).depth[0, 0]
    expected = torch.zeros(61, 101)
    expected[20:41, 50:71] = 10  # x from -0.05 to 2.05 and y from -1.05 to 1.05, at z = 10
    assert_close(depth[:, 50:70], expected[:, 50:70])
    assert (depth[:, :49] == 0).all() and (depth[:, 71:] == 0).all()


def test_the_camera_looks_and_drives_where_its_fields_say():
    turned = Camera(speed=math.pi / 2, turn=math.pi / 2).world_from_camera([1])[0]
    assert_close(turned[:3, 3], torch.tensor([1, -1.6, 1]))  # A quarter of a unit circle.
    assert_close(turned[:3, 2], torch.tensor([1.0, 0, 0]))
    assert Camera(pitch=0.1).world_from_camera([0])[0, 1, 2] < 0
    assert Camera().world_from_camera([0], right=True)[0, 0, 3].item() == pytest.approx(0.54)


@settings(max_examples=5)
@given(st.integers(0, 10**6))
def test_depth_equals_that_of_casting_every_ray_at_every_solid(seed):
    scene = world.street(seed)
    views = world.render(scene, (19, 45))
    pose = views.world_from_camera[0].double()
    rays = (
        pose[:3, :3] @ geometry.backproject(torch.ones(1, 1, 19, 45), views.K).view(3, -1).double()
    )
    nearest = torch.full((19 * 45,), torch.inf).double()
    for planes in (group.planes.double() for group in gather_solids(scene, "cpu")):
        rate = planes[..., :3] @ rays
        distance = -(planes @ pose[:, 3])[..., None] / rate
        enter = distance.where(rate < 0, -torch.inf).amax(1)
        leave = distance.where(rate > 0, torch.inf).amin(1)
        nearest = nearest.minimum(enter.where((enter > 0) & (enter < leave), torch.inf).amin(0))
    agree = views.depth.flatten().isclose(nearest.nan_to_num(posinf=0).float(), rtol=1e-3)
    assert (~agree).sum() <= 1  # A ray may graze an outline within rounding.


@settings(max_examples=5)
@given(st.integers(0, 10**6), st.booleans())
def test_true_depth_and_pose_rebuild_the_target(seed, right):
    scene = world.street(seed)
    target, source = world.render(scene), world.render(scene, frames=[int(not right)], right=right)
    pose = geometry.invert_pose(source.world_from_camera) @ target.world_from_camera

    def error(depth):
        rebuilt, valid = geometry.warp(source.image, depth, pose, target.K)
        return (rebuilt - target.image).abs().mean(1, keepdim=True)[valid].median()

    assert error(target.depth) < 0.01
    assert error(target.depth) < min(error(1.25 * target.depth), error(0.8 * target.depth))


def test_a_scene_looks_the_same_at_any_resolution():
    small, large = (world.render(world.street(3), (32 * k, 96 * k)) for k in (1, 3))
    assert small.depth.isclose(large.depth[..., 1::3, 1::3], rtol=1e-3).float().mean() > 0.995
    assert (small.image - geometry.resize_image(large.image, (32, 96))).abs().mean() < 0.02


def test_stripes_are_averaged_over_the_footprint():
    def cover(position, footprint):
        return stripes(*torch.tensor([position, footprint, 2.0, 0.5])).item()

    assert [cover(0, 0.1), cover(1, 0.1), cover(0.25, 0.1), cover(7, 20)] == pytest.approx(
        [1, 0, 0.5, 0.25], abs=1e-5
    )


def test_an_empty_scene_is_all_sky_and_an_unknown_shape_is_named():
    assert (world.render(Scene([], Camera())).depth == 0).all()
    with pytest.raises(UserError, match="Unknown shape 'cone'"):
        world.render(
            Scene([Thing("cone", 0, 5, [Solid("cone", (0, 0, 0), (1, 1, 1), GREY)])], Camera())
        )


def test_the_version_is_raised_when_the_streets_change():
    """Not a test of correctness: runs and lessons rely on a version meaning one world."""
    layout = [(thing.label, round(thing.z, 3)) for thing in world.street(0).things]
    brightness = world.render(world.street(0)).image.mean().item()
    fingerprint = hashlib.sha256(repr(layout).encode()).hexdigest()[:8]
    assert (world.VERSION, fingerprint, brightness) == (
        1,
        "58b4394f",
        pytest.approx(0.47, abs=1e-3),
    )
