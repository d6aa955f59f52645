"""From terms to the rows that the weights multiply."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from dcproxy.contracts.given import Keys, Terms
from dcproxy.contracts.method import Scores
from dcproxy.toolkit.method import find_keys, unit_rows


@dataclass(frozen=True)
class Features:
    """A directory's terms. One more feature, the last, stands for every other term and has no weights."""

    keys: Keys
    """(terms,) Ascending."""
    rarity: NDArray[np.float32]
    """(terms + 1,) 1 + ln((1 + texts) / (1 + texts that hold the term))."""

    def find(self, keys: Keys) -> NDArray[np.int32]:
        """Each key's feature."""
        return find_keys(self.keys, keys)

    def rows(self, terms: Terms, emphasis: Scores | float = 1.0) -> sparse.csr_array:
        """(texts, features) TF-IDF at length 1. Unknown terms add to the length, so they lower scores."""
        features, weights = self.find(terms.keys), terms.weights
        factors = (self.rarity[features] * emphasis).astype(np.float32)
        parts = weights.data * factors.take(weights.indices), features.take(weights.indices), weights.indptr
        return unit_rows(sparse.csr_array(parts, shape=(len(terms.vectors), len(self.rarity))))
