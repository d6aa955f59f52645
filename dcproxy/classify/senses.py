"""Finds the hits of a search that are about the same thing, without the directory."""

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from dcproxy.contracts.method import Ids, Scores
from dcproxy.directory.terms import Terms
from dcproxy.directory.vectors import unit

VECTOR_SHARE = 0.4
LEAST_SIMILARITY = 0.045
CENTRE = 0.5
GS = 0.5
# Statistics within a short list are unsure, so they count this many unrelated hits besides.
_IMAGINED_HITS = 10


def term_similarity(terms: Terms) -> Scores:
    """(hits, hits) Cosines, with each term weighted by its rarity in this list. The query's are left out."""
    hits, weights = len(terms.vectors), terms.weights
    spread = np.bincount(weights.indices, minlength=len(terms.keys))
    rarity = (np.log((hits + _IMAGINED_HITS) / spread) * ~terms.in_query).astype(np.float32)
    values = weights.data * rarity[weights.indices]
    weighted = sparse.csr_array((values, weights.indices, weights.indptr), shape=weights.shape)
    products = (weighted @ weighted.T).toarray()
    lengths = np.sqrt(np.maximum(products.diagonal(), np.float32(1e-12)))
    cosines: Scores = products / lengths / lengths[:, None]
    return cosines


def vector_similarity(terms: Terms) -> Scores:
    """(hits, hits) Cosines, without the query's vector and half of what all the hits have in common."""
    vectors = unit(terms.vectors - terms.query_vectors)
    vectors = unit(vectors - vectors.sum(axis=0) * np.float32(CENTRE / (len(vectors) + _IMAGINED_HITS)))
    return vectors @ vectors.T


def find_senses(terms: Terms) -> Ids:
    """(hits,) Each hit's sense, numbered from 0, by average-link grouping.

    Vectors alone are too noisy to tie a hit to a sense: it must also share a term with another member.
    """
    hits = len(terms.vectors)
    by_terms = term_similarity(terms)
    similarity = (1 - VECTOR_SHARE) * by_terms + VECTOR_SHARE * vector_similarity(terms)
    merges = linkage(squareform(2 - similarity, checks=False), "average")
    senses = _cut(merges[merges[:, 2] < 2 - LEAST_SIMILARITY, :2].astype(np.intp), hits)
    tied = ((by_terms > 0) & (senses == senses[:, None])).sum(axis=1) > 1
    return np.unique(np.where(tied, senses, np.arange(hits)), return_inverse=True)[1]


def _cut(merges: Ids, hits: int) -> Ids:
    """Each hit's group after the merges, where merge i makes the group numbered `hits` + i."""
    into = np.arange(hits + len(merges))
    into[merges] = into[hits:, None]
    for _ in range(hits.bit_length()):
        into = into[into]
    return into[:hits]
