"""What classification needs of a cache."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, Protocol

from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]
"""Named numeric arrays: the only form in which trained or cached values are stored."""

Tier = Literal["rows", "models"]


class Store(Protocol):
    """Keeps count rows and pruned models. It never raises a fault of its own: a fault is a miss."""

    def fetch(
        self, tier: Tier, keys: Sequence[bytes], compute: Callable[[list[int]], list[Arrays]]
    ) -> list[Arrays]:
        """One value for each key. `compute` gets the positions of the missing keys, in one call.

        A key holds the model's hash and every setting that affects the value. Values are read-only.
        """
