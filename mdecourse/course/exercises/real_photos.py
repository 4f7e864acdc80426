"""The checks of lesson 18."""

import torch
from torch import Tensor

from mdecourse.course.exercise import Case, Exercise, Feedback, Function
from mdecourse.course.watching import Shapes
from mdecourse.geometry import scale_from_length
from mdecourse.losses.relative import centred_log_error
from mdecourse.metrics import align_inverse, fit_line
from mdecourse.metrics.alignment import align_depth
from mdecourse.probes import nearest_patches


def _inverse_cases() -> list[Case]:
    depth = 2 + 6 * torch.rand(1, 1, 4, 6)
    inverse = 30 / depth - 2 + 0.1 * torch.randn_like(depth)
    holes, sky = depth * (torch.rand_like(depth) > 0.4), inverse.clone()
    holes[..., 0, :2], sky[..., 0, :2] = 0, torch.tensor([-5.0, -1.9])
    return [
        Case("a map that is known everywhere", (inverse, depth)),
        Case("truth with holes", (inverse, holes), "Fit only where truth > 0, but return all."),
        Case(
            "sky, with max_depth=50",
            (sky, holes, 50),
            "Clamp the fitted inverse depth at 1 / max_depth before you invert it.",
        ),
    ]


ALIGN_INVERSE = Exercise(
    align_inverse,
    _inverse_cases,
    {
        "That is still inverse depth. Return depth.": lambda *given: 1 / align_inverse(*given),
        "The line is fitted to depth. Fit it to 1 / truth.": lambda x, z, *_: align_depth(x, z),
        "The line is fitted to depth, and then inverted. Fit it to 1 / truth.": (
            lambda x, z, *_: 1 / align_depth(x, z).clamp(min=1e-3)
        ),
        "The shift is left out.": lambda x, z, *far: align_inverse(
            x, z, min([*far, 1000]), fit=lambda a, b: (fit_line(a, b)[0], 0 * a[0])
        ),
    },
    if_it_crashes="`scale, shift = fit(x, y)` takes two flat lists, such as `inverse[truth > 0]`.",
)


def _length_cases() -> list[Case]:
    K = torch.tensor([[100.0, 0, 60], [0, 120, 40], [0, 0, 1]])
    pixels = torch.tensor([[15.0, 70], [90, 22]])
    return [Case("two points at different depths", (pixels, torch.tensor([2.0, 3.5]), K, 1.4))]


def _flat_length(pixels: Tensor, depths: Tensor, K: Tensor, length: float) -> Tensor:
    sideways = (pixels - K[:2, 2]) / K.diagonal()[:2] * depths[:, None]
    return length / (sideways[0] - sideways[1]).norm()


SCALE_FROM_LENGTH = Exercise(
    scale_from_length,
    _length_cases,
    {
        "That is upside down. The factor is true length over measured length.": (
            lambda pixels, z, K, length: 1 / scale_from_length(pixels, z, K, length)
        ),
        "The distance leaves out the difference in depth.": _flat_length,
        "Columns and rows are swapped. Each pixel is (column, row).": (
            lambda pixels, z, K, length: scale_from_length(pixels.flip(1), z, K, length)
        ),
        "Each row of `pixels` is one point. The columns are `pixels[:, 0]`.": (
            lambda pixels, z, K, length: scale_from_length(pixels.T, z, K, length)
        ),
        "Subtract the principal point, (cx, cy).": (
            lambda pixels, z, K, length: scale_from_length(pixels + K[:2, 2], z, K, length)
        ),
        "Rows have their own focal length, K[1, 1].": lambda pixels, z, K, length: (
            scale_from_length(pixels, z, K.diagonal_scatter(K[[0, 0, 2], [0, 0, 2]]), length)
        ),
    },
    if_it_crashes="X = (column - cx) Z / fx, and Y = (row - cy) Z / fy. Return a tensor.",
)


def _error_cases() -> list[Case]:
    truth = 1 + 9 * torch.rand(2, 1, 4, 6)
    guess = truth * torch.tensor([0.3, 5]).view(2, 1, 1, 1) * (0.5 + torch.rand_like(truth))
    holes, empty = truth * (torch.rand_like(truth) > 0.3), truth.clone()
    empty[1] = 0
    return [
        Case("two pictures with scales of their own", (guess, truth)),
        Case(
            "truth with holes",
            (guess, holes),
            "Replace holes before the logarithm, count only known pixels, and return 0 in holes.",
        ),
        Case("a picture of nothing but sky", (guess, empty), "Clamp the count of pixels at 1."),
    ]


def _over_the_batch(prediction: Tensor, truth: Tensor) -> Tensor:
    tall = [maps.reshape(1, 1, -1, maps.shape[3]) for maps in (prediction, truth)]
    return centred_log_error(*tall).view_as(truth)


def _unmasked(prediction: Tensor, truth: Tensor) -> Tensor:
    error = (prediction / truth.where(truth > 0, prediction)).log()
    return error - error.sum((1, 2, 3), keepdim=True) / (truth > 0).sum((1, 2, 3), keepdim=True)


CENTRED_LOG_ERROR = Exercise(
    centred_log_error,
    _error_cases,
    {
        "One mean is taken over the whole batch. Each picture has its own.": _over_the_batch,
        "The holes must come out as 0. Multiply by the mask at the end.": _unmasked,
        "The sign is reversed.": lambda guess, truth: -centred_log_error(guess, truth),
        "Keep the sign.": lambda guess, truth: centred_log_error(guess, truth).abs(),
        "The mean is not subtracted.": lambda guess, truth: (guess / truth).log(),
    },
    trained=(0,),
    if_it_crashes="Sum over `(1, 2, 3)` with `keepdim=True`, for one number a picture.",
)


def _without_a_cube(function: Function, queries: Tensor, library: Tensor) -> Tensor:
    with Shapes() as seen:
        result = function(queries, library)
    if (len(queries), 1, queries.shape[1]) in seen.made or (
        1,
        len(queries),
        queries.shape[1],
    ) in seen.made:
        raise Feedback("pairs the rows up as (N, M, C), which would need 25 GB here. Use `@`.")
    return result


NEAREST_PATCHES = Exercise(
    nearest_patches,
    lambda: [Case("twelve queries", (torch.randn(12, 5), torch.randn(30, 5) * torch.rand(30, 1)))],
    {
        "Long vectors win. Bring each row to length 1 first.": lambda q, x: (q @ x.T).argmax(1),
        "That is the nearest by distance, not by angle.": lambda q, x: torch.cdist(q, x).argmin(1),
        "That is the least alike.": lambda q, x: nearest_patches(-q, x),
        "That answers for each entry of the library.": lambda q, x: nearest_patches(x, q),
    },
    if_it_crashes="`queries @ library.T` is (N, M), with a number for every pair.",
    observe=_without_a_cube,
)

EXERCISES = [CENTRED_LOG_ERROR, NEAREST_PATCHES, ALIGN_INVERSE, SCALE_FROM_LENGTH]
