"""A sparse table of weights by feature, and the rows that multiply it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from dcproxy.contracts.given import Ids, Keys, Mask, Scores, Vectors
from dcproxy.toolkit.method import FloatRows, Floats, IntRows, Ints, find_keys, kernel, unit_rows

_NO_PATHS = np.zeros((0, 0), np.int32)


@dataclass(frozen=True)
class Features:
    """A directory's terms. One more feature, the last, stands for every other term and has no weights."""

    keys: Keys
    """(terms,) Ascending."""
    rarity: Scores
    """(terms + 1,) 1 + ln((1 + texts) / (1 + texts that hold the term))."""

    def rows(
        self, keys: Keys, weights: sparse.csr_array, emphasis: Scores | Mask | float = 1
    ) -> sparse.csr_array:
        """(texts, features) TF-IDF at length 1. Unknown terms add to the length, so they lower scores."""
        features = find_keys(self.keys, keys)
        factors = (self.rarity[features] * emphasis).astype(np.float32)
        parts = weights.data * factors.take(weights.indices), features.take(weights.indices), weights.indptr
        return unit_rows(sparse.csr_array(parts, shape=(weights.shape[0], len(self.rarity))))


def scaled(matrix: sparse.csr_array, factors: NDArray[Any]) -> sparse.csr_array:
    """Each row times its factor."""
    return sparse.diags_array(factors.astype(np.float32), format="csr") @ matrix


def scaled_vectors(vectors: NDArray[Any], factors: NDArray[Any]) -> Vectors:
    product: Vectors = vectors * factors.astype(np.float32)[:, None]
    return product


def scores_at(rows: sparse.csr_array, table: sparse.csr_array, places: Ids, paths: Ids = _NO_PATHS) -> Scores:
    """(rows × table)[i, places[i, j]], in the shape of `places`. The root scores 0.

    With (categories, steps) `paths`, a category scores the sum of the columns in its row.
    """
    if not table.nnz:
        return np.zeros(places.shape, np.float32)
    parts = rows.data, rows.indices, rows.indptr, table.data, table.indices, table.indptr
    return _path_scores(*parts, table.shape[1], places, paths)


@kernel
def _path_scores(
    inputs: Floats,
    features: Ints,
    row_starts: Ints,
    weights: Floats,
    columns: Ints,
    starts: Ints,
    width: int,
    categories: IntRows,
    paths: IntRows,
) -> FloatRows:
    """Without paths, a category's own cell is read. Only cells that are read are cleared first."""
    scores, sums = np.zeros(categories.shape, np.float32), np.zeros(width, np.float32)
    for row in range(len(categories)):
        for category in categories[row]:
            sums[np.uint32(category)] = 0
            if len(paths):
                for step in paths[category]:
                    sums[np.uint32(step)] = 0
        for entry in range(row_starts[row], row_starts[row + 1]):
            factor, first, end = inputs[entry], starts[features[entry]], starts[features[entry] + 1]
            for column, weight in zip(columns[first:end], weights[first:end]):  # noqa: B905
                sums[np.uint32(column)] += factor * weight
        sums[0] = 0
        for place, category in enumerate(categories[row]):
            if len(paths):
                score = np.float32(0)
                for step in paths[category]:
                    score += sums[np.uint32(step)]
                scores[row, place] = score
            else:
                scores[row, place] = sums[category]
    return scores
