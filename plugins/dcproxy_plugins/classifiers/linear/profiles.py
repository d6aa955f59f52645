"""What each category is like: centroids of terms and of vectors, borrowing from ancestors and names."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from dcproxy.contracts.given import Tree, Vectors
from dcproxy.contracts.method import Ids, Mask
from dcproxy.toolkit.method import ROOT, keep_best, subtrees, unit, unit_rows
from dcproxy_plugins.classifiers.linear.corpus import Corpus

# A term keeps weights for this many categories and inner categories, which bounds the work for a hit.
CATEGORIES_PER_TERM = BRANCHES_PER_TERM = 48
# A larger category wins a tie for one of these places.
SIZE_POWER = 0.1
# The weight of a category's path beside its text, and of an ancestor's name beside the category's own.
NAME_WEIGHT, ANCESTOR_NAME_WEIGHT = 0.5, 0.3
# In a taxonomy the name leads, and synonyms count for less.
SYNONYM_WEIGHT = 0.7
# In a thin directory a few examples add to what it says of a category, and must not drown that.
EXAMPLE_TERMS, EXAMPLE_VECTOR = 0.5, 0.3
RELATED_WORDS, RELATED_WEIGHT = 40, 2.0


def scaled(matrix: sparse.csr_array, factors: NDArray[Any]) -> sparse.csr_array:
    """Each row times its factor."""
    return sparse.diags_array(factors.astype(np.float32), format="csr") @ matrix


class Profiles:
    """The profiles from some of a corpus's listings, of which each category has `sizes`."""

    def __init__(self, tree: Tree, corpus: Corpus, sizes: Ids) -> None:
        self._tree, self._corpus, self.sizes = tree, corpus, sizes
        self._subtrees = scaled(subtrees(tree), np.arange(len(tree)) != ROOT)
        self._subtree_sizes = self._subtrees @ sizes
        self.inner: Mask = tree.ends > np.arange(len(tree)) + 1
        described = np.diff(corpus.descriptions.rows.indptr) > 0
        self.by_name: Mask = ((self._subtree_sizes == 0) & ~described) | corpus.taxonomy
        """Little or nothing is known of the category but its path."""
        self.by_name[ROOT] = False
        self._takes_hits = (sizes > 0) | described | self.by_name
        self._name_weight = 1.0 if corpus.taxonomy else NAME_WEIGHT
        self._description_weight = SYNONYM_WEIGHT if corpus.taxonomy else 1.0
        identity = sparse.eye_array(len(tree), dtype=np.float32, format="csr")
        self._paths = ANCESTOR_NAME_WEIGHT * self._subtrees.T.tocsr() + (1 - ANCESTOR_NAME_WEIGHT) * identity

    def own_terms(self, sums: sparse.csr_array) -> sparse.csr_array:
        """(features, categories) From the sums of each category's listings, its description and its path."""
        corpus = self._corpus
        names = unit_rows(self._paths @ corpus.names.rows)
        given = self._description_weight * corpus.descriptions.rows + self._name_weight * names
        listed = unit_rows(sums.copy())
        centroids = unit_rows(given) + EXAMPLE_TERMS * listed if corpus.thin else unit_rows(listed + given)
        factors = self._takes_hits * np.maximum(self.sizes, 1) ** SIZE_POWER
        return keep_best(scaled(centroids, factors).T.tocsr(), CATEGORIES_PER_TERM)

    def branch_terms(self, sums: sparse.csr_array) -> sparse.csr_array:
        """(features, categories) For inner categories, from the listings of the subtree."""
        centroids = unit_rows(scaled(self._subtrees, self.inner) @ sums)
        centroids.data *= (np.maximum(self._subtree_sizes, 1) ** SIZE_POWER).repeat(np.diff(centroids.indptr))
        return keep_best(centroids.T.tocsr(), BRANCHES_PER_TERM)

    def vectors(self, sums: Vectors) -> list[Vectors]:
        """Four of (categories, dimensions): the own vector, the listings' mean, the name's, the parent's."""
        own = self._described_vectors()
        own += EXAMPLE_VECTOR * sums if self._corpus.thin else sums
        branches = unit(self._subtrees @ own)
        own = unit(own)
        own[~self._takes_hits] = branches[~self._takes_hits]
        branches = branches[self._tree.parents]
        means = np.divide(sums, self.sizes[:, None] + 2, dtype=np.float32)
        if self._corpus.thin:  # The mean corrects a centroid of listings, which `own` then is not.
            means[:] = 0
        return [own, means, self._corpus.names.vectors, branches]

    def _described_vectors(self) -> Vectors:
        """From descriptions and paths. Zero for a category that its listings alone stand for."""
        names, descriptions = self._corpus.names.vectors.copy(), self._corpus.descriptions
        names[self.by_name] = _with_related_words(names[self.by_name], self._corpus.common_words)
        chosen = np.flatnonzero(self.by_name | (np.diff(descriptions.rows.indptr) > 0))
        by_path = unit(self._paths[chosen] @ names)
        vectors = np.zeros_like(names)
        vectors[chosen] = unit(
            self._description_weight * descriptions.vectors[chosen] + self._name_weight * by_path
        )
        return vectors


def _with_related_words(names: Vectors, words: Vectors) -> Vectors:
    """A bare name also stands for the common words nearest to it, as `Footwear` does for shoes and boots."""
    if not len(names) or len(words) < RELATED_WORDS:
        return names
    directions, related = unit(words), np.empty_like(names)
    for start in range(0, len(names), 1000):
        cosines = names[start : start + 1000] @ directions.T
        least = np.partition(cosines, -RELATED_WORDS, axis=1)[:, -RELATED_WORDS, None]
        related[start : start + 1000] = sparse.csr_array(cosines * (cosines >= least)) @ words
    return unit(names + np.float32(RELATED_WEIGHT) * unit(related))
