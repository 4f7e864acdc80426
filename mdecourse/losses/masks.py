"""Ways to keep the pixels that no depth can explain out of a photometric loss."""

from torch import Tensor


def explainability_loss(errors: Tensor, masks: Tensor, price: float) -> Tensor:
    """SfMLearner's loss: the mean of mask * error - price * ln(mask).

    Args:
        errors: (B, N, H, W) photometric errors, one map for each of N warped source frames.
        masks: (B, N, H, W) in (0, 1]: the network's belief that each pixel can be explained.
        price: What it costs to give up on a pixel.

    Returns:
        A scalar tensor.
    """
    return (masks * errors - price * masks.log()).mean()


def minimum_reprojection(errors: Tensor) -> Tensor:
    """Judge each pixel by the source frame that rebuilds it best.

    Args:
        errors: (B, N, H, W) photometric errors, one map for each of N warped source frames.

    Returns:
        (B, 1, H, W) errors.
    """
    return errors.amin(dim=1, keepdim=True)


def auto_mask(warped_errors: Tensor, unwarped_errors: Tensor) -> Tensor:
    """Keep the pixels whose best warped source is strictly better than their best unwarped one.

    Args:
        warped_errors: (B, N, H, W) errors between the target and each warped source frame.
        unwarped_errors: (B, N, H, W) errors between the target and each source frame as it is.

    Returns:
        (B, 1, H, W) booleans, True where the pixel should be trained on.
    """
    return warped_errors.amin(dim=1, keepdim=True) < unwarped_errors.amin(dim=1, keepdim=True)
