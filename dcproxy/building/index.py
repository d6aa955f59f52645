"""The index that finds a query's categories: BM25, with each category's own text as one document."""

import numpy as np
from scipy import sparse

from dcproxy.kernels.ranking import keep_best

CATEGORIES_PER_WORD = 1000
NAME_WEIGHT = 3
# Little damping by length: a category with many matching listings should outrank one with a single match.
_K1, _B = 10, 0.1


def build_index(counts: sparse.csr_array, names: sparse.csr_array) -> sparse.csr_array:
    """(words, categories) from two (categories, words) matrices of counts."""
    text = counts + NAME_WEIGHT * names
    lengths = text.sum(axis=1)
    damping = (_K1 * (1 - _B + _B * lengths / max(lengths.mean(), 1e-9))).astype(np.float32)
    index = text.T.tocsr()
    spread = np.diff(index.indptr)
    rarity = np.log1p((len(lengths) - spread + 0.5) / (spread + 0.5)).astype(np.float32)
    index.data *= np.repeat(rarity, spread) / (index.data + damping[index.indices])
    return keep_best(index, CATEGORIES_PER_WORD)
