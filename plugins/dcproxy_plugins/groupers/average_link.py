"""Finds the hits of a search that are about the same thing, without the directory."""

import numpy as np

from dcproxy.contracts.given import Reading
from dcproxy.contracts.method import Grouper, Ids, Scores
from dcproxy.toolkit.method import FloatRows, Floats, Ints, kernel, unit, without

VECTOR_SHARE = 0.4
# Two groups merge while their hits' mean similarity is above this. The hits of a query have few senses;
# a list that shares no query can be about anything.
LEAST_SIMILARITY, LEAST_WITHOUT_QUERY = 0.045, 0.25
# Statistics within a short list are unsure, so they count this many unrelated hits besides.
_IMAGINED_HITS = 10
_FAR = -2.0


def term_similarity(reading: Reading) -> Scores:
    """(hits, hits) Cosines, with each term weighted by its rarity in this list. The query's are left out."""
    weights = reading.terms.weights
    hits, terms = weights.shape
    rarity = (
        np.log((hits + _IMAGINED_HITS) / np.bincount(weights.indices, minlength=terms)) * ~reading.in_query
    )
    return _cosines(weights.data, weights.indices, weights.indptr, rarity)


@kernel
def _cosines(weights: Floats, terms: Ints, starts: Ints, factors: Floats) -> FloatRows:
    """Each entry is linked to its term's entry in an earlier row, so only rows that share a term meet.

    The diagonal is zero.
    """
    rows = len(starts) - 1
    cosines, values = np.zeros((rows, rows), np.float32), np.empty(len(weights), np.float32)
    owners, earlier = np.empty(len(weights), np.int32), np.empty(len(weights), np.int32)
    latest = np.zeros(len(factors), np.int32)
    for row in range(rows):
        squares = 1e-12
        for entry in range(starts[row], starts[row + 1]):
            values[entry] = weights[entry] * factors[terms[entry]]
            squares += values[entry] * values[entry]
        for entry in range(starts[row], starts[row + 1]):
            if values[entry]:
                values[entry] /= np.sqrt(squares)
                other = latest[terms[entry]] - 1
                owners[entry], earlier[entry], latest[terms[entry]] = row, other, entry + 1
                while other >= 0:
                    cosines[row, owners[other]] += values[entry] * values[other]
                    other = earlier[other]
        for before in range(row):
            cosines[before, row] = cosines[row, before]
    return cosines


def vector_similarity(reading: Reading) -> Scores:
    """(hits, hits) Cosines, without the query's direction and half of what all the hits have in common."""
    vectors = unit(without(reading.terms.vectors, reading.query_vector))
    vectors = unit(vectors - vectors.sum(axis=0) * np.float32(0.5 / len(vectors)))
    return vectors @ vectors.T


class AverageLink(Grouper):
    """Joins the most alike hits first, by their terms and vectors."""

    name = "average-link"

    def group(self, reading: Reading) -> Ids:
        """Vectors alone are too noisy to tie a hit to a group: it must also share a term with a member."""
        by_terms = term_similarity(reading)
        similarity = (1 - VECTOR_SHARE) * by_terms + VECTOR_SHARE * vector_similarity(reading)
        groups = _group(similarity, LEAST_SIMILARITY if reading.in_query.any() else LEAST_WITHOUT_QUERY)
        tied = ((by_terms > 0) & (groups == groups[:, None])).any(axis=1)
        return np.where(tied, groups, np.arange(len(groups)))


@kernel
def _group(similarity: FloatRows, least: float) -> Ints:
    """Each row's group, named by its first member. Groups merge while their mean similarity is above `least`.

    A chain leads from a group to its nearest until two are each other's nearest, and those merge. A mean
    never exceeds its parts, so a group with none near enough is finished.
    """
    size = len(similarity)
    means, members = np.empty((size, size), np.float32), np.zeros(size, np.float32)
    groups, chain = np.empty(size, np.int32), np.empty(size, np.int32)
    for row in range(size):
        for other in range(row):
            means[row, other] = means[other, row] = similarity[row, other]
        groups[row], members[row], means[row, row] = row, 1, _FAR
    for start in range(size):
        length = 0
        while members[start]:
            if not length:
                chain[0], length = start, 1
            last = chain[length - 1]
            nearest = before = chain[max(length - 2, 0)]
            most = means[last, nearest]
            for other in range(size):
                if means[last, other] > most and members[other]:
                    nearest, most = other, means[last, other]
            if not most > least:
                members[last], length = 0, length - 1
            elif nearest != before:
                chain[length], length = nearest, length + 1
            else:
                kept, gone = min(last, nearest), max(last, nearest)
                share = members[gone] / (members[kept] + members[gone])
                for other in range(size):
                    mean = means[kept, other] + share * (means[gone, other] - means[kept, other])
                    means[kept, other] = means[other, kept] = mean
                members[kept] += members[gone]
                members[gone], groups[gone], means[kept, kept], length = 0, kept, _FAR, length - 2
    for row in range(size):
        groups[row] = groups[groups[row]]
    return groups
