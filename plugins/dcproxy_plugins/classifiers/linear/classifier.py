"""The linear classifier at query time."""

import re
from collections.abc import Iterable
from itertools import chain
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse

from dcproxy.contracts.answer import Hit
from dcproxy.contracts.directory import Listing
from dcproxy.contracts.given import CountRows, Model, Reading, Vectors
from dcproxy.contracts.method import Classifier, Ids, Mask, Scores, Selection, Shortlists
from dcproxy.contracts.plugin import Options
from dcproxy.contracts.store import Arrays
from dcproxy.toolkit.method import ROOT, best_products, is_taxonomy, is_thin, unit, without
from dcproxy_plugins.classifiers.linear.features import Features
from dcproxy_plugins.classifiers.linear.tables import scores_at
from dcproxy_plugins.classifiers.linear.weights import Weights, none_scores

# In a thin directory the query would pull all hits to the same category, so these shares of its words'
# weight and of its direction are left out. Against a taxonomy's names, its words are often the only match.
_QUERY_LEFT_OUT, _QUERY_LEFT_OUT_OF_TAXONOMY = (0.5, 0.8), (0.0, 0.4)
_LEAST_LIKENESS = 0.18

_Inputs = tuple[sparse.csr_array, Vectors]


class Linear(Classifier):
    """Weights trained offline to tell categories apart, joined with word vectors."""

    name = "linear"

    def __init__(self, options: Options, model: Model) -> None:
        super().__init__(options, model)
        arrays = model.trained(type(self))
        self._features = Features(arrays["keys"], arrays["rarity"])
        self._weights = Weights.unpack(arrays)
        self._landmarks = arrays["landmarks"]
        self._landmark_vectors = self._weights.category_vectors(self._landmarks)
        self._thin = is_thin(model)
        self._query_left_out = _QUERY_LEFT_OUT_OF_TAXONOMY if is_taxonomy(model) else _QUERY_LEFT_OUT
        self._read: WeakKeyDictionary[Reading, _Inputs] = WeakKeyDictionary()

    @classmethod
    def train(cls, model: Model, listings: Iterable[Listing], options: Options | None = None) -> Arrays:
        from dcproxy_plugins.classifiers.linear.training import train

        return train(model, listings)

    def shortlist(self, reading: Reading, limit: int, allowed: Mask | None) -> Shortlists:
        """The best categories by their own weights, and by vector of those that have only a name."""
        rows, vectors = self._inputs(reading)
        categories, scores = best_products(rows, self._weights.own, limit, allowed)
        if not len(self._landmarks):
            return Shortlists(categories, scores)
        nearest = self._nearest_landmarks(vectors, limit, allowed) * reading.terms.plain[:, None]
        nearest *= (nearest[:, :, None] != categories[:, None, :]).all(axis=2)
        slight = np.float32(1e-6) * (nearest != ROOT)
        return Shortlists(np.hstack([categories, nearest]), np.hstack([scores, slight]))

    def rescore(self, shortlists: Shortlists, reading: Reading) -> tuple[Scores, Scores]:
        (rows, vectors), weights, categories = self._inputs(reading), self._weights, shortlists.categories
        scores = shortlists.scores + weights.branch_scores(rows, categories)
        scores += weights.vector_scores(vectors, categories) + weights.biases.take(categories)
        return scores, none_scores(categories, scores, *weights.none)

    def prune(self, selection: Selection, rows: CountRows) -> Arrays:
        """The weights are pruned when they are trained, so a search has nothing to prepare."""
        return {}

    def score(self, pruned_model: Arrays, selection: Selection, reading: Reading) -> Scores:
        """A class scores as the best candidate that it stands for."""
        rows, vectors = self._inputs(reading)
        weights, candidates = self._weights, selection.candidates
        places = np.broadcast_to(candidates, (len(vectors), len(candidates)))
        scores = scores_at(rows, weights.own, places) + weights.branch_scores(rows, places)
        scores += vectors @ weights.category_vectors(candidates).T + weights.biases[candidates]
        if selection.routes is None:
            return scores
        routes = selection.routes.tocsc()
        return np.maximum.reduceat(scores[:, routes.indices], routes.indptr[:-1], axis=1)

    def explain(self, reading: Reading, categories: Ids) -> list[dict[str, float]]:
        """A token's own share of the hit's score for the category."""
        by_hit = [
            list(dict.fromkeys(re.findall(r"\w+", f"{hit.title} {hit.snippet}".lower())))
            for hit in reading.search.hits
        ]
        if not (tokens := list(chain.from_iterable(by_hit))):
            return [{} for _ in by_hit]
        hits = np.arange(len(by_hit)).repeat(list(map(len, by_hit)))
        strengths = iter(self._strengths(tokens, hits, categories, reading).tolist())
        return [{token: next(strengths) for token in own} for own in by_hit]

    def _strengths(self, tokens: list[str], hits: Ids, categories: Ids, reading: Reading) -> Scores:
        """(tokens,) Each token is scored as a text of its own, then scaled as it is within its hit."""
        terms, weights = self.model.encoder.encode([Hit("", token) for token in tokens]), self._weights
        rows, places = self._features.rows(terms), categories[hits, None]
        by_terms = (scores_at(rows, weights.own, places) + weights.branch_scores(rows, places))[:, 0]
        rarity = terms.weights @ self._features.rarity[self._features.find(terms.keys)]
        term_lengths = np.maximum(np.sqrt(np.bincount(hits, rarity**2)), 1)
        vector_lengths = np.maximum(np.linalg.norm(reading.terms.vectors, axis=1), 1)
        by_vector = weights.vector_scores(terms.vectors, places)[:, 0]
        strengths: Scores = by_terms * rarity / term_lengths[hits] + by_vector / vector_lengths[hits]
        return strengths

    def _inputs(self, reading: Reading) -> _Inputs:
        if (inputs := self._read.get(reading)) is None:
            inputs = self._read[reading] = self._read_inputs(reading)
        return inputs

    def _read_inputs(self, reading: Reading) -> _Inputs:
        terms = reading.terms
        if not self._thin:
            return self._features.rows(terms), unit(terms.vectors)
        of_terms, of_vector = self._query_left_out
        vectors = unit(without(terms.vectors, reading.query_vector, of_vector))
        if len(self._landmarks) and not reading.alone:
            vectors = _with_neighbours(vectors)
        return self._features.rows(terms, 1 - of_terms * reading.in_query), vectors

    def _nearest_landmarks(self, vectors: Vectors, limit: int, allowed: Mask | None) -> Ids:
        scores = vectors @ self._landmark_vectors.T
        if allowed is not None:
            scores *= allowed[self._landmarks]
        best = np.argpartition(-scores, min(limit, len(self._landmarks)) - 1, axis=1)[:, :limit]
        nearest: Ids = self._landmarks[best] * (np.take_along_axis(scores, best, axis=1) > 0)
        return nearest


def _with_neighbours(vectors: Vectors) -> Vectors:
    """Against bare names, a hit's vector takes in those of similar hits. Together they never outweigh it."""
    likeness: Vectors = np.maximum(vectors @ vectors.T - _LEAST_LIKENESS, 0, dtype=np.float32)
    np.fill_diagonal(likeness, 0)
    likeness /= np.maximum(likeness.sum(axis=1, keepdims=True), 2)
    return unit(vectors + likeness @ vectors)
