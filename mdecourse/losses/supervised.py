"""Losses against true depth, which has holes. Each is 0 for a batch with no known pixel."""

from torch import Tensor


def l1(prediction: Tensor, truth: Tensor) -> Tensor:
    """The mean absolute error in metres, over the pixels (B, 1, H, W) where `truth` is not 0."""
    error = (prediction - truth)[truth > 0]
    return error.abs().sum() / max(len(error), 1)


def l2(prediction: Tensor, truth: Tensor) -> Tensor:
    """The mean squared error, over the pixels (B, 1, H, W) where `truth` is not 0."""
    error = (prediction - truth)[truth > 0]
    return error.square().sum() / max(len(error), 1)


def log_l1(prediction: Tensor, truth: Tensor) -> Tensor:
    """The mean of |ln prediction - ln truth| over all the known pixels of the batch.

    Args:
        prediction: (B, 1, H, W) positive depth in metres.
        truth: (B, 1, H, W) depth in metres; 0 where unknown.

    Returns:
        A scalar tensor; 0 if no pixel is known.
    """
    known = truth > 0
    # A hole is given the predicted value *before* the logarithm, so that its error is 0.
    error = (prediction / truth.where(known, prediction)).log()
    return error.abs().sum() / known.sum().clamp(min=1)


def scale_invariant(prediction: Tensor, truth: Tensor, forgive: float = 0.5) -> Tensor:
    """Eigen's loss: mean(g^2) - forgive * mean(g)^2, with g = ln prediction - ln truth.

    Both means run over the known pixels of one image. An image with none has a loss of 0, and
    still counts as one of the B.

    Args:
        prediction: (B, 1, H, W) positive depth in metres.
        truth: (B, 1, H, W) depth in metres; 0 where unknown.
        forgive: At 1, scaling a whole image's prediction costs nothing. At 0 it costs in full.

    Returns:
        A scalar tensor: the mean of the B images' losses.
    """
    known = truth > 0
    g = (prediction / truth.where(known, prediction)).log().flatten(1)  # (B, H * W), 0 in holes
    count = known.flatten(1).sum(1).clamp(min=1)
    return (g.square().sum(1) / count - forgive * (g.sum(1) / count).square()).mean()


def berhu(prediction: Tensor, truth: Tensor) -> Tensor:
    """The reverse Huber loss: |e| up to a threshold c, and (e^2 + c^2) / (2 c) above it.

    e is prediction - truth, and c is a fifth of the largest |e| among the batch's known pixels.
    No gradient flows through c. A perfect prediction, where c would be 0, has a finite gradient.

    Args:
        prediction: (B, 1, H, W) depth in metres.
        truth: (B, 1, H, W) depth in metres; 0 where unknown.

    Returns:
        A scalar tensor: the mean over the known pixels of the batch; 0 if there are none.
    """
    known = truth > 0
    error = (prediction - truth).abs() * known
    c = (0.2 * error.max().detach()).clamp(min=1e-6)  # A perfect prediction would divide by 0.
    loss = error.where(error <= c, (error.square() + c.square()) / (2 * c))
    return loss.sum() / known.sum().clamp(min=1)


def silog_loss(prediction: Tensor, truth: Tensor) -> Tensor:
    """sqrt(mean(g^2) - 0.85 mean(g)^2) over all the batch's known pixels (B, 1, H, W).

    Most supervised transformers train on ten times this.
    """
    pooled = scale_invariant(prediction.reshape(1, -1), truth.reshape(1, -1), forgive=0.85)
    return pooled.clamp(min=1e-12).sqrt()  # The root's slope is infinite at 0.


def distillation_loss(student: Tensor, teacher: Tensor, truth: Tensor, labels: float) -> Tensor:
    """The mean over *all* pixels of |ln student - target|.

    Where the truth is known, the target is (1 - labels) ln teacher + labels ln truth. In its holes
    it is ln teacher. No gradient flows to the teacher.

    Args:
        student, teacher: (B, 1, H, W) positive depth.
        truth: (B, 1, H, W) depth; 0 where unknown.
        labels: From 0 to 1.

    Returns:
        A scalar tensor.
    """
    teacher = teacher.detach()
    target = (1 - labels) * teacher.log() + labels * truth.where(truth > 0, teacher).log()
    return (student.log() - target).abs().mean()
