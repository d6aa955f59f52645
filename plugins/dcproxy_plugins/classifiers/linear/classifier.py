"""The linear classifier at query time."""

from collections.abc import Iterable

import numpy as np
from scipy import sparse

from dcproxy.classify.reading import Reading
from dcproxy.classify.rows import CountRows
from dcproxy.contracts.directory import Listing
from dcproxy.contracts.method import Classifier, Ids, Mask, Scores, Selection, Shortlists
from dcproxy.contracts.plugin import Options
from dcproxy.contracts.store import Arrays
from dcproxy.directory.model import Model
from dcproxy.directory.ranking import best_in_rows
from dcproxy.directory.tree import ROOT
from dcproxy.directory.vectors import Vectors, unit
from dcproxy_plugins.classifiers.linear.features import Features
from dcproxy_plugins.classifiers.linear.tables import scores_at
from dcproxy_plugins.classifiers.linear.weights import Weights

QUERY_WEIGHT = 0.5
LEAN = 0.0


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
        self._reader = model.vocabulary.terms
        self._query_weight = 1.0 if model.manifest.listings else QUERY_WEIGHT

    @classmethod
    def train(cls, model: Model, listings: Iterable[Listing]) -> Arrays:
        from dcproxy_plugins.classifiers.linear.training import train

        return train(model, listings)

    def shortlist(self, reading: Reading, limit: int, allowed: Mask | None) -> Shortlists:
        """The best categories by their own weights, and by vector of those that have only a name."""
        rows, vectors = self._inputs(reading)
        products = rows @ self._weights.own
        if allowed is not None:
            products.data *= allowed[products.indices]
        categories, scores = best_in_rows(products, limit)
        if not len(self._landmarks):
            return Shortlists(categories, scores)
        nearest = self._nearest_landmarks(vectors, limit, allowed)
        nearest *= (nearest[:, :, None] != categories[:, None, :]).all(axis=2)
        slight = np.float32(1e-6) * (nearest != ROOT)
        return Shortlists(np.hstack([categories, nearest]), np.hstack([scores, slight]))

    def rescore(self, shortlists: Shortlists, reading: Reading) -> tuple[Scores, float]:
        scores = shortlists.scores + self._beyond_own(*self._inputs(reading), shortlists.categories)
        return scores, float(self._weights.biases[ROOT])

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
        by_hit = [self._reader.tokens(f"{hit.title} {hit.snippet}", hit.url) for hit in reading.search.hits]
        return [
            self._strengths(tokens, category) if tokens else {}
            for tokens, category in zip(by_hit, categories.tolist(), strict=True)
        ]

    def _strengths(self, tokens: list[str], category: int) -> dict[str, float]:
        terms, weights = self._reader.read(tokens), self._weights
        rows, places = self._features.rows(terms), np.full((len(tokens), 1), category)
        rarity = terms.weights @ self._features.rarity[self._features.find(terms.keys)]
        by_terms = (scores_at(rows, weights.own, places) + weights.branch_scores(rows, places))[:, 0]
        by_vector = weights.vector_scores(terms.vectors, places)[:, 0]
        length = np.linalg.norm(terms.vectors.sum(axis=0))
        strengths = by_terms * rarity / np.linalg.norm(rarity) + by_vector / length
        return dict(zip(tokens, strengths.tolist(), strict=True))

    def _inputs(self, reading: Reading) -> tuple[sparse.csr_array, Vectors]:
        if not hasattr(reading, "memo"):
            terms = reading.terms
            vectors = unit(terms.vectors - np.float32(1 - self._query_weight) * terms.query_vectors)
            if LEAN and len(self._landmarks):
                vectors = unit(vectors + LEAN * np.maximum(vectors @ vectors.T - 0.2, 0) @ vectors)
            reading.memo = self._features.rows(terms, self._query_weight), vectors
        return reading.memo

    def _beyond_own(self, rows: sparse.csr_array, vectors: Vectors, categories: Ids) -> Scores:
        weights = self._weights
        scores = weights.branch_scores(rows, categories) + weights.vector_scores(vectors, categories)
        return scores + weights.biases.take(categories)

    def _nearest_landmarks(self, vectors: Vectors, limit: int, allowed: Mask | None) -> Ids:
        scores = vectors @ self._landmark_vectors.T
        if allowed is not None:
            scores *= allowed[self._landmarks]
        best = np.argpartition(-scores, min(limit, len(self._landmarks)) - 1, axis=1)[:, :limit]
        nearest: Ids = self._landmarks[best] * (np.take_along_axis(scores, best, axis=1) > 0)
        return nearest
