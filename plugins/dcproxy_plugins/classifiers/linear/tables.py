"""Reads a few categories' scores from a sparse table of weights by feature."""

import numpy as np
from scipy import sparse

from dcproxy.contracts.method import Ids, Scores
from dcproxy.toolkit.method import FloatRows, Floats, IntRows, Ints, kernel

_NO_PATHS = np.zeros((0, 0), np.int32)


def scores_at(rows: sparse.csr_array, table: sparse.csr_array, categories: Ids) -> Scores:
    """(rows × table)[i, categories[i, j]], in the shape of `categories`. The root scores 0."""
    return path_scores(rows, table, categories, _NO_PATHS)


def path_scores(rows: sparse.csr_array, table: sparse.csr_array, categories: Ids, paths: Ids) -> Scores:
    """The same, summed over each category's row of the (categories, depths) `paths`."""
    parts = rows.data, rows.indices, rows.indptr, table.data, table.indices, table.indptr
    return _path_scores(*parts, table.shape[1], categories, paths)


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
