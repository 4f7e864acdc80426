"""Priors that fill in depth where the pictures say nothing."""

from torch import Tensor


def edge_aware_smoothness(inverse_depth: Tensor, image: Tensor) -> Tensor:
    """Penalise steps in inverse depth, except where the image has an edge too.

    With D = inverse depth divided by its own mean in each image, the loss is
    mean(|dx D| exp(-|dx image|)) + mean(|dy D| exp(-|dy image|)). dx and dy are differences
    between neighbouring pixels, and the image's are averaged over its colours after taking |.|.

    Args:
        inverse_depth: (B, 1, H, W), positive, in any unit.
        image: (B, 3, H, W) in [0, 1].

    Returns:
        A scalar tensor.
    """
    # Without this, the cheapest way to be smooth would be to move everything far away.
    d = inverse_depth / inverse_depth.mean(dim=(2, 3), keepdim=True)
    across, down = (
        d.diff(dim=axis).abs() * (-image.diff(dim=axis).abs().mean(dim=1, keepdim=True)).exp()
        for axis in (3, 2)
    )
    return across.mean() + down.mean()


def second_order_smoothness(inverse_depth: Tensor) -> Tensor:
    """Penalise the curvature of inverse depth (B, 1, H, W), at any scale. Planes cost nothing."""
    d = inverse_depth / inverse_depth.mean(dim=(2, 3), keepdim=True)
    dx, dy = d.diff(dim=3), d.diff(dim=2)
    return (
        dx.diff(dim=3).abs().mean() + 2 * dx.diff(dim=2).abs().mean() + dy.diff(dim=2).abs().mean()
    )
