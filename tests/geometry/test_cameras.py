import kornia
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

from mdecourse import geometry as g
from mdecourse.errors import UserError


def test_focal_length_from_millimetres():
    assert g.focal_in_pixels(18, 23.5, 6000) == pytest.approx(4596, abs=0.5)


def test_resize_scales_each_axis_about_the_images_edge():
    K = g.resize_intrinsics(g.intrinsics(1158, (1080, 1920)), (1080, 1920), (576, 960))
    assert_close(K, torch.tensor([[579, 0, 479.5], [0, 617.6, 287.5], [0, 0, 1]]))


def test_crop_moves_only_the_principal_point():
    K = g.crop_intrinsics(g.intrinsics(100, (61, 81)), top=30, left=5)
    assert K.tolist() == [[100, 0, 35], [0, 100, 0], [0, 0, 1]]


def test_flip_mirrors_the_principal_point():
    K = torch.tensor([[721.5, 0, 609.56], [0, 721.5, 172.85], [0, 0, 1]])
    assert g.flip_intrinsics(K, 1242)[0, 2].item() == pytest.approx(631.44)


@pytest.mark.parametrize(
    ("K", "cause"),
    [
        ([[0.58, 0, 0.5], [0, 1.92, 0.5], [0, 0, 1]], "fraction"),
        ([[18, 0, 320], [0, 18, 96], [0, 0, 1]], "millimetres"),
        ([[370, 0, 320], [0, -370, 96], [0, 0, 1]], "not positive"),
        ([[370, 0, 0], [0, 370, 0], [320, 96, 1]], "transposed"),
        ([[float("nan"), 0, 320], [0, 370, 96], [0, 0, 1]], "finite"),
    ],
)
def test_intrinsics_in_the_wrong_convention_are_refused(K, cause):
    with pytest.raises(UserError, match=cause):
        g.check_intrinsics(torch.tensor(K, dtype=torch.float32), (192, 640))


def test_projection_by_hand():
    K = g.intrinsics(100, (41, 61))[None]
    assert g.project(torch.tensor([[[1.0], [-0.5], [10]]]), K).flatten().tolist() == [40, 15]
    points = g.backproject(torch.full((1, 1, 41, 61), 10.0), K)
    assert_close(points[0, :, 15, 40], torch.tensor([1, -0.5, 10]))


@given(st.floats(20, 2000), st.integers(2, 12), st.integers(2, 12))
def test_backproject_agrees_with_kornia_and_project_undoes_it(focal, height, width):
    K = g.intrinsics(focal, (height, width))[None].double()
    depth = 1 + 50 * torch.rand(1, 1, height, width).double()
    points = g.backproject(depth, K)
    assert_close(points, kornia.geometry.depth_to_3d_v2(depth[:, 0], K).permute(0, 3, 1, 2))
    assert_close(g.project(points, K)[0], g.pixel_grid(height, width, depth)[:2])


def test_a_prediction_refuses_what_its_kind_cannot_give():
    values = torch.ones(1, 1, 2, 2)
    assert g.Prediction(values, "metric").metres is values
    assert g.Prediction(values, "relative").depth is values
    with pytest.raises(UserError, match="not in metres"):
        _ = g.Prediction(values, "relative").metres
    with pytest.raises(UserError, match="unknown shift"):
        _ = g.Prediction(values, "affine-inverse").depth
