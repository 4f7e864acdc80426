"""Letting neighbours share their costs: in a window, or along paths across the whole image."""

from collections.abc import Callable, Collection
from functools import reduce

import torch
from torch import Tensor

from mdecourse.classic.stereo._tensors import fits, to_grey
from mdecourse.errors import UserError, choose

# A path is named for the way it travels: (the axis that it runs along, whether it runs backwards).
PATHS = {"right": (3, False), "left": (3, True), "down": (2, False), "up": (2, True)}

Message = Callable[[Tensor, float, Tensor], Tensor]


def window_sum(volume: Tensor, size: int) -> Tensor:
    """Block matching: add up the costs in a square around each pixel, at each disparity.

    Args:
        volume: (B, D, H, W) costs.
        size: The side of the square in pixels, an odd number. It is cut off at the image's border.

    Returns:
        (B, D, H, W) sums. Integers become float32 if the sums might not fit.
    """
    if size < 1 or size % 2 == 0:
        raise UserError(f"A window of {size} pixels has no centre. Use 1, 3, 5 and so on.")
    if not fits(volume, times=size**2):
        volume = volume.float()
    # Summing down and then across takes 2 * size additions rather than size ** 2.
    for _ in range(2):
        source, volume = volume.mT, volume.mT.clone()
        for shift in range(1, size // 2 + 1):
            volume[..., shift:].add_(source[..., :-shift])
            volume[..., :-shift].add_(source[..., shift:])
    return volume


def path_message(previous: Tensor, small_penalty: float, large_penalty: float | Tensor) -> Tensor:
    """One step of semi-global matching: the cheapest way to reach each disparity at the next pixel.

    Keeping the previous pixel's disparity is free, changing it by one costs `small_penalty`, and
    changing it by any amount costs `large_penalty`.

    Args:
        previous: (B, D, N) path costs at the previous pixel, for N paths side by side.
        small_penalty: In the units of the costs.
        large_penalty: A number, or (B, 1, N) to give each path its own.

    Returns:
        (B, D, N) costs of arriving, less the lowest of each path's previous costs, which keeps
        them from growing along the path. Adding the pixel's own costs gives its path costs.
    """
    stay = previous - previous.amin(dim=1, keepdim=True)
    step = stay + small_penalty
    message = stay.clamp(max=large_penalty)  # a jump starts from the best disparity, now at 0
    message[:, 1:].clamp_(max=step[:, :-1])
    message[:, :-1].clamp_(max=step[:, 1:])
    return message


def aggregate(
    volume: Tensor,
    small_penalty: float,
    large_penalty: float,
    *,
    image: Tensor | None = None,
    paths: Collection[str] = tuple(PATHS),
    message: Message = path_message,
) -> Tensor:
    """Semi-global matching: add to each pixel's costs the messages that reach it along paths.

    The pixel's own cost is counted once, not once for each path as in Hirschmüller's paper. So two
    opposite paths find exactly the best disparities for their line, penalties included.

    Args:
        volume: (B, D, H, W) costs, none of them negative.
        small_penalty: The price of a change of one pixel of disparity between neighbours.
        large_penalty: The price of any larger change.
        image: The (B, C, H, W) left image in [0, 1]. Depth tends to jump where brightness does, so
            if it is given, `large_penalty` falls at its edges, by half at 10 grey levels of 255.
        paths: Which ways messages travel, out of "right", "left", "down" and "up".
        message: A function to use in place of `path_message`. It is always given floats.

    Returns:
        (B, D, H, W) costs. Integers become float32 if the sums might not fit.
    """
    if not 0 <= small_penalty <= large_penalty:
        raise UserError(
            f"The penalties are {small_penalty} and {large_penalty}. "
            "They must satisfy 0 <= small_penalty <= large_penalty."
        )
    chosen = [choose(PATHS, name, "path") for name in paths]
    whole = isinstance(small_penalty, int) and isinstance(large_penalty, int)
    # No message exceeds the large penalty, and `path_message` adds the small one to a path cost.
    growth = max(len(chosen), 2) * large_penalty
    if not (whole and message is path_message and fits(volume, plus=growth)):
        volume = volume.to(torch.promote_types(volume.dtype, torch.float32))
    grey = torch.zeros_like(volume[:, :1], dtype=torch.float32) if image is None else to_grey(image)

    total = volume.clone()
    for axis in (3, 2):
        if backwards := [backward for along, backward in chosen if along == axis]:
            # Horizontal paths are vertical paths in the transposed image.
            costs, guide = volume.transpose(2, axis), grey.transpose(2, axis)
            edges = 255 * guide.contiguous().diff(dim=2).abs()
            jumps = (large_penalty / (1 + edges / 10)).clamp(min=small_penalty).to(volume.dtype)
            received = _scan(costs.contiguous(), small_penalty, jumps, backwards, message)
            total += received.transpose(2, axis).contiguous()
    return total


def aggregate_coarsely(
    volume: Tensor, small_penalty: float, large_penalty: float, image: Tensor
) -> Tensor:
    """Like `aggregate`, but each 2 x 2 block of pixels shares the messages of its first pixel.

    The paths take half as many steps, on a quarter of the costs. Little is lost, because every
    disparity is still tried and each pixel keeps its own costs, which place the edges.
    """
    coarse = volume[..., ::2, ::2].contiguous()
    messages = aggregate(coarse, small_penalty, large_penalty, image=image[..., ::2, ::2]) - coarse
    if not fits(volume, plus=len(PATHS) * large_penalty):
        messages = messages.float()
    # On bytes, stacking is many times quicker than interpolating.
    wide = torch.stack([messages, messages], dim=4).flatten(3, 4)[..., : volume.shape[3]]
    total = volume.to(wide.dtype, copy=True)
    for rows in (total[:, :, 0::2], total[:, :, 1::2]):
        rows += wide[:, :, : rows.shape[2]]
    return total


def _scan(
    volume: Tensor, small_penalty: float, jumps: Tensor, backwards: list[bool], message: Message
) -> Tensor:
    """Sum the messages that pass down (False) or up (True) the columns of a (B, D, H, W) volume.

    `jumps` is (B, 1, H - 1, W): the large penalty between each row and the next. The directions
    are stacked like a batch, since starting each small operation takes as long as doing it.
    """
    costs, jumps = (
        torch.cat([rows.flip(0) if up else rows for up in backwards], dim=1)  # (H, paths * B, D, W)
        for rows in (volume.movedim(2, 0), jumps.movedim(2, 0))
    )
    # To save memory, each row's costs are replaced by the message that the row receives.
    arriving = torch.zeros_like(costs[0])
    for row, jump in zip(costs[:-1], jumps, strict=True):
        previous = row + arriving
        row.copy_(arriving)
        arriving = message(previous, small_penalty, jump)
    costs[-1] = arriving
    parts = zip(costs.chunk(len(backwards), dim=1), backwards, strict=True)
    return reduce(torch.add, (part.flip(0) if up else part for part, up in parts)).movedim(0, 2)
