"""The trained classifier: what is stored in the model, and how it scores."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from dcproxy.contracts.given import Tree, Vectors
from dcproxy.contracts.method import Ids, Scores
from dcproxy.contracts.store import Arrays
from dcproxy.toolkit.method import (
    ROOT,
    ByteRows,
    FloatRows,
    Floats,
    IntRows,
    ancestry,
    kernel,
    pack_matrix,
    unpack_matrix,
)
from dcproxy_plugins.classifiers.linear.tables import path_scores


def branches_on_paths(tree: Tree) -> Ids:
    """(categories, depths) The inner categories on each category's path, itself included; then zeros."""
    paths = ancestry(tree)[:, : max(int(tree.depths.max()) - 1, 1)]
    inner: Ids = paths * (tree.ends[paths] > paths + 1)
    return inner


def none_scores(categories: Ids, scores: Scores, base: float, slope: float) -> Scores:
    """(hits, 1) The score of "none of these". The slope is below 1, so it gains on weak evidence."""
    none: Scores = base + slope * (scores * (categories != ROOT)).max(axis=1, keepdims=True)
    return none


@dataclass(frozen=True)
class Weights:
    """score(hit, c) = x · own[c] + Σ x · branch[a] over c's path + v · vector[c] + bias[c].

    x is the hit's row of features and v its vector, both at length 1.
    """

    own: sparse.csr_array
    """(features, categories)"""
    branch: sparse.csr_array
    """(features, categories)"""
    vectors: NDArray[np.int8]
    """(categories, dimensions) To be multiplied by `scales`."""
    scales: Scores
    biases: Scores
    """(categories,)"""
    none: Scores
    """(2,) a and b: "none of these" scores a + b × the hit's best score."""
    branches: Ids
    """(categories, depths) As `branches_on_paths` gives them."""

    def pack(self) -> Arrays:
        dense = {name: getattr(self, name) for name in ("vectors", "scales", "biases", "none", "branches")}
        return pack_matrix("own", self.own) | pack_matrix("branch", self.branch) | dense

    @classmethod
    def unpack(cls, arrays: Arrays) -> Self:
        own, branch = (unpack_matrix(name, arrays, len(arrays["biases"])) for name in ("own", "branch"))
        return cls(
            own,
            branch,
            arrays["vectors"],
            arrays["scales"],
            arrays["biases"],
            arrays["none"],
            arrays["branches"],
        )

    def branch_scores(self, rows: sparse.csr_array, categories: Ids) -> Scores:
        """(hits, places) for (hits, places) categories."""
        if not self.branch.nnz:
            return np.zeros(categories.shape, np.float32)
        return path_scores(rows, self.branch, categories, self.branches)

    def vector_scores(self, vectors: Vectors, categories: Ids) -> Scores:
        """(hits, places) for (hits, places) categories."""
        return _vector_scores(vectors, categories, self.vectors, self.scales)

    def category_vectors(self, categories: Ids) -> Vectors:
        return np.multiply(self.vectors[categories], self.scales[categories, None], dtype=np.float32)


@kernel
def _vector_scores(vectors: FloatRows, categories: IntRows, table: ByteRows, scales: Floats) -> FloatRows:
    scores = np.empty(categories.shape, np.float32)
    for row in range(len(categories)):
        for place in range(categories.shape[1]):
            vector, chosen, score = vectors[row], table[categories[row, place]], np.float32(0)
            for dimension in range(min(len(vector), len(chosen))):
                score += vector[dimension] * np.float32(chosen[dimension])
            scores[row, place] = score * scales[categories[row, place]]
    return scores
