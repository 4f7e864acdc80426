"""Disparity from a rectified stereo pair: block matching and semi-global matching.

The pixel in column x of the left image is seen in column x - d of the right one, where d is its
disparity. A cost volume is (B, D, H, W): how badly each left pixel matches at d = 0, ..., D - 1.

`match` is the whole method, and the other functions are its steps. It keeps its volumes in single
bytes, because its time goes on moving them through memory. Every step also takes float volumes.
"""

from collections.abc import Callable, Collection
from functools import reduce
from numbers import Integral

import torch
import torch.nn.functional as F
from torch import Tensor

from mdecourse.errors import UserError, choose

# The most entries, H * W * (max_disparity + 1), in the volume of one pair. Each takes up to seven
# bytes at the peak. KITTI needs up to 0.1 billion, and half-size Middlebury up to 0.6 billion.
MAX_ENTRIES = 10**9

# A path is named for the way it travels: (the axis that it runs along, whether it runs backwards).
PATHS = {"right": (3, False), "left": (3, True), "down": (2, False), "up": (2, True)}

Message = Callable[[Tensor, float, Tensor], Tensor]


def match(left: Tensor, right: Tensor, max_disparity: int) -> Tensor:
    """Find a disparity for every left pixel by semi-global matching (Hirschmüller, 2008).

    Args:
        left: (B, 3, H, W) or grey (B, 1, H, W) floats in [0, 1].
        right: The same shape, rectified so that a point lies on the same row in both images.
        max_disparity: The largest disparity to try, in pixels, from 1 to W - 1.

    Returns:
        (B, 1, H, W) float32 disparity in pixels, from 0 to `max_disparity`. Pixels that the right
        camera cannot see take the disparity of the background beside them.

    Raises:
        UserError: The input is not as above, or one pair needs more than `MAX_ENTRIES` costs.
    """
    _check(left, right, max_disparity)
    max_disparity = int(max_disparity)  # it may be a NumPy integer
    if len(left) * left[0, 0].numel() * (max_disparity + 1) > MAX_ENTRIES:
        pairs = zip(left.split(1), right.split(1), strict=True)
        return torch.cat([match(*pair, max_disparity) for pair in pairs])
    left, right = _grey(left), _grey(right)

    costs = census_cost(left, right, max_disparity)
    costs += gradient_cost(left, right, max_disparity)
    costs = window_sum(costs, 3)
    costs >>= 2  # now at most 27, so that a cost and four messages of 40 fit in a byte
    total = aggregate_coarsely(costs, small_penalty=4, large_penalty=40, image=left)

    disparity = winner_takes_all(total)
    valid = left_right_check(disparity, winner_takes_all(right_view(total)), tolerance=0)
    valid = remove_speckles(disparity, valid)
    disparity = refine(total, disparity)
    return median_filter(fill_holes(disparity, valid))


def depth_from_disparity(disparity: Tensor, focal: float, baseline: float) -> Tensor:
    """Turn disparity into depth. By similar triangles, disparity / focal = baseline / depth.

    Args:
        disparity: (B, 1, H, W) in pixels. Zero or less means that no match was found.
        focal: The focal length in pixels.
        baseline: How far apart the two cameras are, in metres.

    Returns:
        (B, 1, H, W) depth in metres, and 0 where no match was found.
    """
    # A missing match is treated as an infinite disparity, so that nothing is divided by zero.
    return focal * baseline / torch.where(disparity > 0, disparity, torch.inf)


def bad_pixels(disparity: Tensor, truth: Tensor, threshold: float = 2) -> float:
    """The share, from 0 to 1, of the known pixels that are wrong by more than `threshold` pixels.

    Args:
        disparity: (B, 1, H, W) in pixels. NaN counts as wrong.
        truth: The same shape; 0, inf or NaN where unknown.
        threshold: The largest error that still counts as right, in pixels.
    """
    if disparity.shape != truth.shape:
        raise UserError(
            f"The disparity is {tuple(disparity.shape)} but the truth is {tuple(truth.shape)}. "
            "Give both the same shape."
        )
    known = truth.isfinite() & (truth > 0)
    if not known.any():
        raise UserError("The truth has no known pixel. Give disparities that are above 0.")
    good = (disparity - truth).abs() <= threshold
    return int((known & ~good).sum()) / int(known.sum())


# Matching costs


def cost_volume(left: Tensor, right: Tensor, max_disparity: int) -> Tensor:
    """Compare each left pixel with the right pixel d columns further left, for every d.

    Args:
        left: (B, C, H, W) floats in [0, 1].
        right: The same shape.
        max_disparity: The largest d, in pixels. It is less than W.

    Returns:
        (B, max_disparity + 1, H, W) absolute differences, averaged over the channels. Where the
        right pixel would lie outside the image the cost is 1, the worst there is.
    """
    batch, _, height, width = left.shape
    volume = left.new_ones(batch, max_disparity + 1, height, width)
    for d in range(max_disparity + 1):
        volume[:, d, :, d:] = (left[..., d:] - right[..., : width - d]).abs().mean(dim=1)
    return volume


def census(image: Tensor) -> Tensor:
    """Describe each pixel by which of its eight neighbours are darker than it is.

    Only the order of the grey levels counts, so a change of exposure changes nothing.

    Args:
        image: (B, C, H, W) floats.

    Returns:
        (B, 1, H, W) uint8. Bit 0 is the upper left neighbour, and the rest follow in reading order.
    """
    neighbours = _window(_grey(image), rows=1, columns=1)
    centre = neighbours.pop(4)
    code = torch.zeros_like(centre, dtype=torch.uint8)
    for bit, neighbour in enumerate(neighbours):
        code |= (neighbour < centre).byte() << bit
    return code


def census_cost(left: Tensor, right: Tensor, max_disparity: int) -> Tensor:
    """Count the bits in which the `census` codes of two (B, C, H, W) images differ.

    Returns:
        (B, max_disparity + 1, H, W) uint8 from 0 to 8, and 3 outside the right image.
    """

    def hamming(a: Tensor, b: Tensor) -> Tensor:
        # PyTorch cannot count bits, so add them up within the byte: twos, fours, then all eight.
        bits = a ^ b
        bits -= (bits >> 1).bitwise_and_(0b01010101)
        bits = (bits >> 2).bitwise_and_(0b00110011).add_(bits & 0b00110011)
        return (bits >> 4).add_(bits).bitwise_and_(0b00001111)

    return _sweep(census(left), census(right), max_disparity, hamming, outside=3)


def gradient_cost(left: Tensor, right: Tensor, max_disparity: int) -> Tensor:
    """Compare the horizontal gradients of two (B, C, H, W) images in [0, 1].

    Census sees only the signs of differences, which on a plain wall are noise. This adds their
    size, and is capped so that one strong edge cannot outvote the rest of a window.

    Returns:
        (B, max_disparity + 1, H, W) uint8 absolute differences, in 255ths of the range of grey and
        at most 4, and 2 outside the right image.
    """

    def gradient(image: Tensor) -> Tensor:
        before, _, after = _window(_grey(image), rows=0, columns=1)
        return (255 * (after - before) + 128).round().clamp(0, 255).byte()

    def difference(a: Tensor, b: Tensor) -> Tensor:
        # Bytes have no sign, so a - b would wrap around.
        return a.maximum(b).sub_(a.minimum(b)).clamp_(max=4)

    return _sweep(gradient(left), gradient(right), max_disparity, difference, outside=2)


# From costs to disparity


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
    if not _fits(volume, times=size**2):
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
    if not (whole and message is path_message and _fits(volume, plus=growth)):
        volume = volume.to(torch.promote_types(volume.dtype, torch.float32))
    grey = torch.zeros_like(volume[:, :1], dtype=torch.float32) if image is None else _grey(image)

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
    if not _fits(volume, plus=len(PATHS) * large_penalty):
        messages = messages.float()
    # On bytes, stacking is many times quicker than interpolating.
    wide = torch.stack([messages, messages], dim=4).flatten(3, 4)[..., : volume.shape[3]]
    total = volume.to(wide.dtype, copy=True)
    for rows in (total[:, :, 0::2], total[:, :, 1::2]):
        rows += wide[:, :, : rows.shape[2]]
    return total


def winner_takes_all(volume: Tensor) -> Tensor:
    """Pick each pixel's cheapest disparity, and the smallest one in a tie.

    Args:
        volume: (B, D, H, W) costs.

    Returns:
        (B, 1, H, W) float32 disparity in whole pixels.
    """
    # This is argmin, which is several times slower on a CPU because it is not vectorised.
    count = volume.shape[1]
    dtype = torch.uint8 if count < 256 else torch.int16
    countdown = torch.arange(count, 0, -1, device=volume.device).to(dtype)[:, None, None]
    cheapest = (volume == volume.amin(dim=1, keepdim=True)).view(torch.uint8).to(dtype)
    return count - cheapest.mul_(countdown).amax(dim=1, keepdim=True).float()


def parabola_offset(before: Tensor, centre: Tensor, after: Tensor) -> Tensor:
    """Find the lowest point of the parabola through three costs, at -1, 0 and +1 pixels.

    Args:
        before: The costs at disparity d - 1, as floats of any shape.
        centre: The costs at d.
        after: The costs at d + 1.

    Returns:
        What to add to d, in pixels: from -0.5 to 0.5 if `centre` is the lowest of the three. It is
        0 where the parabola has no lowest point, because it is straight or opens downwards.
    """
    curvature = before - 2 * centre + after
    return (before - after) / torch.where(curvature > 0, 2 * curvature, torch.inf)


def refine(
    volume: Tensor,
    disparity: Tensor,
    fit: Callable[[Tensor, Tensor, Tensor], Tensor] = parabola_offset,
) -> Tensor:
    """Move whole disparities to the minimum of their costs, by at most half a pixel.

    Args:
        volume: (B, D, H, W) costs.
        disparity: (B, 1, H, W) in whole pixels. 0 and D - 1 lack a neighbour, and stay as they are.
        fit: A function to use in place of `parabola_offset`.

    Returns:
        (B, 1, H, W) float32 disparity in pixels.
    """
    index, last = disparity.long(), volume.shape[1] - 1
    costs = (volume.gather(1, (index + step).clamp(0, last)).float() for step in (-1, 0, 1))
    return index + fit(*costs).clamp(-0.5, 0.5).where((index > 0) & (index < last), 0)


# Finding and mending mistakes


def right_view(volume: Tensor) -> Tensor:
    """Re-index a (B, D, H, W) volume by the right image's pixels, with no new matching.

    Right column x at disparity d is left column x + d. Past the border it has the highest cost.
    """
    padded = F.pad(volume, (0, volume.shape[1]), value=volume.amax().item()).contiguous()
    batch, disparity, row, column = padded.stride()
    return padded.as_strided(volume.shape, (batch, disparity + column, row, column))


def left_right_check(left: Tensor, right: Tensor, tolerance: float = 1) -> Tensor:
    """Keep the left pixels whose match in the right image points back at them.

    Args:
        left: (B, 1, H, W) disparity of the left image, in pixels.
        right: The same for the right image, whose column x is left column x + d.
        tolerance: How far the two may differ, in pixels.

    Returns:
        (B, 1, H, W) bool, False for occluded pixels and for most mismatches.
    """
    width = left.shape[-1]
    column = torch.arange(width, device=left.device) - left.round().long()
    answer = right.gather(-1, column.clamp(0, width - 1))
    return (column >= 0) & ((left - answer).abs() <= tolerance)


def remove_speckles(disparity: Tensor, valid: Tensor) -> Tensor:
    """Distrust small islands, before `fill_holes` can smear them along their rows.

    A pixel stays valid if, of 25 samples in the 9 x 9 window around it, at least 10 are valid and
    within 2 pixels of its disparity.

    Args:
        disparity: (B, 1, H, W) in pixels.
        valid: (B, 1, H, W) bool.

    Returns:
        (B, 1, H, W) bool.
    """
    votes = torch.zeros_like(valid, dtype=torch.uint8)
    for sample in _window(disparity.where(valid, torch.inf), rows=4, columns=4, stride=2):
        votes += ((sample - disparity).abs_() <= 2).view(torch.uint8)
    return valid & (votes >= 10)


def fill_holes(disparity: Tensor, valid: Tensor) -> Tensor:
    """Give each hole the disparity of the farther of the valid pixels at its two ends in the row.

    Most holes are background that something nearer hides from the right camera.

    Args:
        disparity: (B, 1, H, W) in pixels.
        valid: (B, 1, H, W) bool, False in the holes.

    Returns:
        (B, 1, H, W) disparity in pixels, and 0 in a row with no valid pixel.
    """
    columns = torch.arange(disparity.shape[-1], device=disparity.device)

    def from_the_left(disparity: Tensor, valid: Tensor) -> Tensor:
        last_valid = (columns * valid).cummax(dim=-1).values
        return disparity.where(valid, torch.inf).gather(-1, last_valid)

    from_the_right = from_the_left(disparity.flip(-1), valid.flip(-1)).flip(-1)
    return from_the_left(disparity, valid).minimum(from_the_right).nan_to_num(posinf=0)


def median_filter(disparity: Tensor) -> Tensor:
    """Remove streaks from a (B, 1, H, W) map: the median of five pixels down, then five across."""
    for rows, columns in ((2, 0), (0, 2)):
        a, b, c, d, e = _window(disparity, rows, columns)
        # Neither the least nor the greatest of four values can be the median of five, which leaves
        # the middle two and the fifth. This is far quicker than sorting.
        p, q = a.minimum(b).maximum(c.minimum(d)), a.maximum(b).minimum(c.maximum(d))
        disparity = e.clamp(p.minimum(q), p.maximum(q))
    return disparity


def _grey(image: Tensor) -> Tensor:
    """(B, C, H, W) to (B, 1, H, W) float32."""
    return image.detach().float().contiguous().mean(dim=1, keepdim=True)


def _window(image: Tensor, rows: int, columns: int, stride: int = 1) -> list[Tensor]:
    """Views of `image` moved by up to `rows` and `columns` pixels each way, in reading order."""
    height, width = image.shape[-2:]
    padded = F.pad(image, (columns, columns, rows, rows), mode="replicate")
    return [
        padded[..., y : y + height, x : x + width]
        for y in range(0, 2 * rows + 1, stride)
        for x in range(0, 2 * columns + 1, stride)
    ]


def _sweep(
    left: Tensor,
    right: Tensor,
    max_disparity: int,
    distance: Callable[[Tensor, Tensor], Tensor],
    outside: int,
) -> Tensor:
    """Build a volume from two (B, 1, H, W) maps, a disparity at a time so as to stay in the cache.

    `outside` is the cost of a match that the right camera cannot see. A middling one neither
    attracts nor repels, and leaves the choice to the pixel's neighbours.
    """
    batch, _, height, width = left.shape
    volume = left.new_full((batch, max_disparity + 1, height, width), outside)
    for d in range(min(max_disparity + 1, width)):
        volume[:, d : d + 1, :, d:] = distance(left[..., d:], right[..., : width - d])
    return volume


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


def _fits(volume: Tensor, times: int = 1, plus: float = 0) -> bool:
    """Whether the volume's type can hold its highest cost, multiplied and then added to."""
    if volume.is_floating_point():
        return True
    return int(volume.amax()) * times + plus <= torch.iinfo(volume.dtype).max


def _check(left: Tensor, right: Tensor, max_disparity: int) -> None:
    """Refuse what `match` cannot use, the cheap tests first."""
    images = {"left": left, "right": right}
    for name, image in images.items():
        if not isinstance(image, Tensor):
            raise UserError(f"The {name} image is a {type(image).__name__}. Give a torch.Tensor.")
        if image.ndim != 4 or image.shape[1] not in (1, 3) or image.numel() == 0:
            raise UserError(
                f"The {name} image is {tuple(image.shape)}. Give a batch of shape (B, 3, H, W) or "
                "(B, 1, H, W); image[None] makes a batch of one."
            )
        if not image.is_floating_point():
            raise UserError(f"The {name} image is {image.dtype}. Give floats in [0, 1]: x / 255.")
    if left.shape != right.shape or left.device != right.device:
        raise UserError(
            f"The left image is {tuple(left.shape)} on {left.device} but the right is "
            f"{tuple(right.shape)} on {right.device}. Give both the same shape and device."
        )
    height, width = left.shape[-2:]
    if not isinstance(max_disparity, Integral) or not 1 <= max_disparity < width:
        raise UserError(
            f"max_disparity is {max_disparity!r}. "
            f"Give an integer that is at least 1 and below the width, {width}."
        )
    if height * width * (int(max_disparity) + 1) > MAX_ENTRIES:
        raise UserError(
            f"{height} x {width} pixels at {max_disparity + 1} disparities is over the limit of "
            f"{MAX_ENTRIES:,} costs. Shrink the images, and max_disparity with them."
        )
    for name, image in images.items():
        low, high = (value.item() for value in image.aminmax())
        # Bicubic resizing and added noise overshoot a little, which does no harm. NaN fails too.
        if not (low >= -0.5 and high <= 1.5):
            raise UserError(
                f"The {name} image has values from {low:g} to {high:g}. "
                "Give finite values in [0, 1]; divide by 255 if they go up to 255."
            )
