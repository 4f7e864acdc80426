"""The baseline that every model must beat: it never looks at the image."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from mdecourse.data import Dataset, Sample, domain_of
from mdecourse.errors import UserError
from mdecourse.geometry import Prediction, resize_depth, resize_predicted

MAX_IMAGES = 200


def median_map(depths: Tensor) -> Tensor:
    """Give each pixel the median of the known depths that it has in many maps.

    Args:
        depths: (N, 1, H, W) depth maps in metres; 0 where unknown.

    Returns:
        (1, 1, H, W) in metres; 0 for a pixel that is unknown in all N maps.
    """
    gaps = torch.where(depths > 0, depths, torch.nan)  # nanmedian skips NaN.
    return gaps.nanmedian(dim=0, keepdim=True).values.nan_to_num(0)


@dataclass(repr=False)
class Blind:
    """Predicts the same map for every image: each pixel's median depth in training."""

    depth: Tensor  # (1, 1, H, W) in metres
    scenes: frozenset[str]
    source: str  # The data that it was fitted to, as on the command line.

    @classmethod
    def fit(
        cls,
        data: Dataset,
        images: int = MAX_IMAGES,
        median: Callable[[Tensor], Tensor] = median_map,
    ) -> "Blind":
        """Take the `median` of the maps of at most `images` samples, spread through `data`."""
        if images < 1:
            raise UserError(f"The baseline needs at least one image; got {images}.")
        size = data[0].size
        maps = torch.stack([resize_depth(data[i].depth, size) for i in data.spread(images)])
        depth = torch.cat([median(band) for band in maps.split(32, -2)], -2)  # To save memory.
        depth = depth.where(depth > 0, torch.nan)
        if depth.isnan().all():
            raise UserError(f"The samples of {data.name} have no known depth at all.")
        # Where no image had a measurement, the row's median stands in, else the whole map's.
        for stand_in in (depth.nanmedian(-1, keepdim=True).values, depth.nanmedian()):
            depth = depth.where(~depth.isnan(), stand_in)
        return cls(depth, frozenset(data.scenes()), data.source)

    def input_size(self, full: tuple[int, int]) -> tuple[int, int]:
        """The height and width of its map, whatever the picture's."""
        return self.depth.shape[-2], self.depth.shape[-1]

    @property
    def domain(self) -> str:
        """The name of the data set that it was fitted to."""
        return domain_of(self.source)

    def predict(self, batch: Sample | Tensor, domain: str | None = None) -> Prediction:
        """As `Model.predict`."""
        image = batch.image if isinstance(batch, Sample) else batch
        depth = resize_predicted(self.depth.to(image), image.shape[-2:])
        at_home = domain == self.domain
        return Prediction(depth.repeat(len(image), 1, 1, 1), "metric" if at_home else "relative")

    def __repr__(self) -> str:
        return f"blind baseline of {self.domain}"


class Ramp:
    """Blind to the data set too: inverse depth that grows evenly down the picture."""

    scenes, source = frozenset[str](), "streets"

    def predict(self, batch: Sample | Tensor, domain: str | None = None) -> Prediction:
        """One `affine-inverse` map for each picture."""
        image = batch.image if isinstance(batch, Sample) else batch
        rows = torch.linspace(0, 1, image.shape[-2]).to(image)[:, None]
        return Prediction(rows.expand_as(image[:, :1]), "affine-inverse")
