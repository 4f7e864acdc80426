"""What every data set provides."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from mdecourse.data.sample import Sample, stack
from mdecourse.errors import UserError


@dataclass(frozen=True)
class Request:
    """The arguments of `load`, as every reader receives them."""

    folder: Path | None
    split: str
    protocol: str | None
    fields: frozenset[str]
    resolution: tuple[int, int] | None
    limit: int | None


class Dataset(ABC):
    """A lazy sequence of samples. Every sample has an image and K, and the `fields` asked for."""

    name: ClassVar[str]
    offers: ClassVar[frozenset[str]]  # The fields that can be asked for.
    rendered: ClassVar[bool] = False  # Whether it has exact truth at any resolution.
    protocol: str  # The one that it is scored under.
    split: str  # In words, as a score reports it.
    source: str  # The `--data` argument that finds it again.

    def __init__(self, request: Request) -> None:
        self.fields, self.resolution = request.fields - {"image", "K"}, request.resolution
        if missing := self.fields - self.offers:
            raise UserError(
                f"{self.name} has no {', '.join(sorted(missing))}. "
                f"It offers {', '.join(sorted(self.offers))}."
            )

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def __getitem__(self, index: int) -> Sample: ...

    @abstractmethod
    def scenes(self) -> set[str]:
        """Name the scenes shown, so that a score can tell if the model has trained on them."""

    def __iter__(self) -> Iterator[Sample]:
        return (self[index] for index in range(len(self)))

    def batch(self, indices: Iterable[int]) -> Sample:
        """Return the chosen samples as one batch."""
        return stack([self[int(index)] for index in indices])

    def spread(self, count: int) -> range:
        """At most `count` indices, evenly spaced through the set."""
        return range(0, len(self), -(-len(self) // count))

    def __repr__(self) -> str:
        return f"<{self.name}, {self.split}: {len(self)} samples>"
