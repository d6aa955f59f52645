"""Sets the sizes of one level's categories beside those of the training data."""

from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from dcproxy.model.power_law import Expected, Fit, expected_exponent, fit_exponent, ranked, thin
from dcproxy.model.tree import Tree

Sizes = NDArray[np.integer[Any]]


class TrainingLevel(Struct):
    """All the listings at or under a level's categories."""

    level: int
    listings: int
    categories: int
    fit: Fit | None


class Level(Struct):
    """What a classifier placed at or under a level's categories, and equally many listings."""

    level: int
    documents: int
    exponent: float | None
    expected: Expected | None
    """The exponent of the training data in samples as large."""
    sizes: list[int]
    training_sizes: list[int]
    """Those of one such sample."""

    @property
    def gap(self) -> float | None:
        return None if self.exponent is None or not self.expected else self.exponent - self.expected.exponent


def sizes_by_level(own_sizes: Sizes, tree: Tree) -> dict[int, Sizes]:
    """The documents in each category's subtree, largest first, for each level from 1."""
    before = np.concatenate([[0], np.cumsum(own_sizes)])
    sizes = before[tree.ends] - before[:-1]
    return {level: ranked(sizes[tree.depths == level]) for level in range(1, int(tree.depths.max()) + 1)}


def training_level(level: int, sizes: Sizes) -> TrainingLevel:
    return TrainingLevel(level, int(sizes.sum()), len(sizes), fit_exponent(sizes))


def compare_level(level: int, placed: Sizes, training: Sizes) -> Level:
    """Whichever side has more documents is thinned to the other's number."""
    count = int(min(placed.sum(), training.sum()))
    found = expected_exponent(placed, count)
    return Level(
        level=level,
        documents=int(placed.sum()),
        exponent=found.exponent if found else None,
        expected=expected_exponent(training, count),
        sizes=ranked(thin(placed, count)).tolist(),
        training_sizes=ranked(thin(training, count)).tolist(),
    )
