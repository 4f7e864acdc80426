"""A data set of samples that are in memory already, such as scenes that you built yourself."""

from collections.abc import Sequence
from hashlib import sha256

from mdecourse.data.dataset import Dataset, Request
from mdecourse.data.sample import Sample
from mdecourse.errors import UserError


class Held(Dataset):
    """Unbatched `samples` of one size, for `train` and `evaluate`, scored under `protocol`."""

    name = source = "memory"
    offers = frozenset(Sample.__dataclass_fields__)

    def __init__(self, samples: Sequence[Sample], split: str, protocol: str = "streets") -> None:
        shapes = {tuple(sample.image.shape) for sample in samples}
        if len(shapes) != 1 or len(shape := shapes.pop()) != 3:
            raise UserError("Give at least one sample, each with an image (3, H, W) of one size.")
        fields = frozenset.intersection(*(frozenset(sample.parts()) for sample in samples))
        super().__init__(Request(None, split, protocol, fields, (shape[1], shape[2]), None, {}))
        self.samples, self.split, self.protocol = list(samples), split, protocol

    def __len__(self) -> int:
        return len(self.samples)

    def read(self, index: int) -> Sample:
        return self.samples[index]

    def scenes(self) -> set[str]:
        """A picture's own numbers are its name."""
        return {sha256(one.image.numpy().tobytes()).hexdigest()[:16] for one in self.samples}
