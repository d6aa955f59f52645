"""Reads a few categories' scores from a sparse table of weights by feature."""

import numpy as np
from scipy import sparse

from dcproxy.contracts.method import Ids, Scores
from dcproxy.directory.tree import ROOT


def slots(categories: Ids, size: int) -> tuple[Ids, int]:
    """(size,) A number from 1 for each of the categories and 0 for all others, and how many numbers."""
    wanted = np.zeros(size, np.bool)
    wanted[categories] = True
    wanted[ROOT] = False
    chosen = np.flatnonzero(wanted)
    numbers = np.zeros(size, np.int32)
    numbers[chosen] = np.arange(1, len(chosen) + 1)
    return numbers, len(chosen) + 1


def scores_at(rows: sparse.csr_array, table: sparse.csr_array, categories: Ids) -> Scores:
    """(rows × table)[i, categories[i, …]], in the shape of `categories`. The root scores 0."""
    numbers, width = slots(categories, table.shape[1])
    products = rows @ table
    starts = np.arange(0, len(categories) * width, width, dtype=np.int32)
    dense = np.zeros(len(categories) * width, np.float32)
    dense[starts.repeat(np.diff(products.indptr)) + numbers.take(products.indices)] = products.data
    dense[starts] = 0
    return dense.take(numbers.take(categories) + starts.reshape(-1, *[1] * (categories.ndim - 1)))
