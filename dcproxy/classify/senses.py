"""Finds the hits of a search that are about the same thing, without the directory."""

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from dcproxy.classify.reading import Reading
from dcproxy.contracts.method import Ids, Scores
from dcproxy.directory.vectors import unit, without

VECTOR_SHARE = 0.4
# Two groups merge while their hits' mean similarity is above this. The hits of a query have few senses;
# a list that shares no query can be about anything.
LEAST_SIMILARITY, LEAST_WITHOUT_QUERY = 0.045, 0.25
# Statistics within a short list are unsure, so they count this many unrelated hits besides.
_IMAGINED_HITS = 10


def term_similarity(reading: Reading) -> Scores:
    """(hits, hits) Cosines, with each term weighted by its rarity in this list. The query's are left out.

    Most terms are in one hit only and join no two, so the product skips them. The diagonal is zero.
    """
    weights = reading.terms.weights
    hits, terms = weights.shape
    spread = np.bincount(weights.indices, minlength=terms)
    rarity = (np.log((hits + _IMAGINED_HITS) / spread) * ~reading.in_query).astype(np.float32)
    values = weights.data * rarity.take(weights.indices)
    rows = np.arange(hits).repeat(weights.indptr[1:] - weights.indptr[:-1])
    lengths = np.sqrt(np.bincount(rows, values * values, hits) + 1e-12).astype(np.float32)
    columns = (spread > 1).cumsum() * (spread > 1)
    dense = np.zeros((hits, columns.max(initial=0) + 1), np.float32)
    dense[rows, columns.take(weights.indices)] = values / lengths.take(rows)
    dense[:, 0] = 0
    cosines = dense @ dense.T
    np.fill_diagonal(cosines, 0)
    return cosines


def vector_similarity(reading: Reading) -> Scores:
    """(hits, hits) Cosines, without the query's direction and half of what all the hits have in common."""
    vectors = unit(without(reading.terms.vectors, reading.query_vector))
    vectors = unit(vectors - vectors.sum(axis=0) * np.float32(0.5 / len(vectors)))
    return vectors @ vectors.T


def find_senses(reading: Reading) -> Ids:
    """(hits,) Each hit's sense, numbered from 0, by average-link grouping.

    Vectors alone are too noisy to tie a hit to a sense: it must also share a term with another member.
    """
    hits = len(reading.search.hits)
    by_terms = term_similarity(reading)
    similarity = (1 - VECTOR_SHARE) * by_terms + VECTOR_SHARE * vector_similarity(reading)
    merges = linkage(squareform(2 - similarity, checks=False), "average")
    least = LEAST_SIMILARITY if reading.in_query.any() else LEAST_WITHOUT_QUERY
    senses = _cut(merges[merges[:, 2] < 2 - least, :2].astype(np.intp), hits)
    tied = ((by_terms > 0) & (senses == senses[:, None])).any(axis=1)
    senses = np.where(tied, senses, np.arange(hits))
    numbered: Ids = (np.bincount(senses) > 0).cumsum()[senses] - 1
    return numbered


def _cut(merges: Ids, hits: int) -> Ids:
    """Each hit's group after the merges, where merge i makes the group numbered `hits` + i."""
    into = np.arange(hits + len(merges))
    into[merges] = into[hits:, None]
    for _ in range(hits.bit_length()):
        into = into[into]
    return into[:hits]
