"""The linear classifier at query time."""

from collections.abc import Iterable
from itertools import chain, groupby, islice
from typing import NamedTuple

import numpy as np
from scipy import sparse

from dcproxy.contracts.answer import Hit
from dcproxy.contracts.directory import Document, Listing
from dcproxy.contracts.given import CountRows, Model, Reading, Vectors
from dcproxy.contracts.method import Classifier, Ids, Mask, Scores, Selection, Shortlists
from dcproxy.contracts.plugin import Options
from dcproxy.contracts.store import Arrays
from dcproxy.toolkit.method import ROOT, best_products, find_keys, unit, unit_without, visible_words
from dcproxy_plugins.classifiers.linear.corpus import as_hits
from dcproxy_plugins.classifiers.linear.options import LinearOptions
from dcproxy_plugins.classifiers.linear.strangeness import MOST_TEXTS, Strangeness
from dcproxy_plugins.classifiers.linear.table import Features, all_scores, scores_at
from dcproxy_plugins.classifiers.linear.weights import Weights, log_odds, nearest, relative_log_odds
from dcproxy_plugins.classifiers.linear.wording import WordingFeatures

# A description that holds the query's word would attract every sense of it, so this share of the query's
# terms is left out. A name often matches nothing else. Both do without this share of the query's direction.
_QUERY_TERMS, _QUERY_VECTOR = 0.7, 0.4
_LEAST_LIKENESS = 0.18
# A qualifier that the query holds is in every hit, so it says even less.
_QUALIFIER_PENALTY, _QUERY_QUALIFIER_PENALTY = 3, 20
# The score of a category found by vector alone. One of 0 would say that the hit matches nothing.
_SLIGHT = np.float32(1e-6)
# What a strange hit loses against "none of these", in log odds.
_STRANGENESS_PENALTY = 5.5
_NO_LANDMARKS = np.zeros(0, np.int32)


class _View(NamedTuple):
    """The hits as they are compared with one kind of evidence, and each category's share of that kind."""

    shares: Scores
    rows: sparse.csr_array
    vectors: Vectors


class Linear(Classifier):
    """Weights trained offline to tell categories apart, joined with word vectors."""

    name = "linear"
    options_model = LinearOptions

    def __init__(self, options: Options, model: Model) -> None:
        super().__init__(options, model)
        arrays = model.trained(type(self))
        self._features = Features(arrays["keys"], arrays["rarity"])
        self._weights = Weights.unpack(arrays)
        self._wording = WordingFeatures.unpack(arrays) if self._weights.wording.nnz else None
        self._search_table = self._weights.search if self._weights.search.nnz else self._weights.own
        self._landmark_vectors = self._weights.category_vectors(self._weights.landmarks)
        self._listed, self._described, self._named = (share.any() for share in model.known_by)
        self._strangeness = Strangeness.unpack(arrays)
        self._regressed = not len(self._weights.calibration)
        self.calibrated = not self._regressed

    @classmethod
    def train(cls, model: Model, listings: Iterable[Listing], options: Options | None = None) -> Arrays:
        from dcproxy_plugins.classifiers.linear import regression, training  # scipy is slow to import.

        train = regression.train if regression.suits(model, listings) else training.train
        arrays = train(model, listings, options if isinstance(options, LinearOptions) else LinearOptions())
        step = len(model.listing_categories) // MOST_TEXTS + 1
        given = (each for each in islice(listings, 0, None, step) if not isinstance(each, Document))
        strangeness = Strangeness.learn(model, as_hits([*given, *islice(model.documents, MOST_TEXTS)]))
        return arrays | (strangeness.pack() if strangeness else {})

    def shortlist(self, reading: Reading, limit: int, allowed: Mask | None) -> Shortlists:
        """The best categories by their own weights, and the nearest landmarks by vector."""
        if self._regressed:
            scores = reading.once(self._all_scores)
            places = nearest(scores, self._weights.landmarks, limit, np.zeros((len(scores), 0), int), allowed)
            return Shortlists(places, np.take_along_axis(scores, places, axis=1))
        views = reading.once(self._views)
        if not self._described or len(views) == 1:
            return self._search(reading, views[0].rows, limit, allowed, self._weights.landmarks)
        # Names and listings match words more strongly than descriptions do, and would crowd them out.
        described = self.model.known_by.description > 0.5
        masks = [mask if allowed is None else mask & allowed for mask in (described, ~described)]
        first = self._search(reading, views[0].rows, limit, masks[0], _NO_LANDMARKS).categories
        others = self._search(reading, views[-1].rows, limit, masks[1], self._weights.landmarks).categories
        places = np.hstack([first, others])
        own = self._own_scores(reading, places)
        scores = np.where(places == ROOT, -np.inf, own + self._other_scores(reading, places))
        # The others stay only where they win, so that an unrelated branch changes nothing.
        places[:, limit:] *= scores[:, limit:] > scores[:, :limit].max(axis=1, keepdims=True)
        return Shortlists(places, np.maximum(own, _SLIGHT) * (places != ROOT))

    def _search(
        self, reading: Reading, rows: sparse.csr_array, limit: int, allowed: Mask | None, landmarks: Ids
    ) -> Shortlists:
        places, scores = best_products(rows, self._search_table, limit, allowed)
        if not len(landmarks):
            return Shortlists(places, scores)
        likeness = (
            reading.once(self._views)[-1].vectors @ self._landmark_vectors.T * reading.terms.plain[:, None]
        )
        more = nearest(likeness, landmarks, limit, places, allowed)
        return Shortlists(np.hstack([places, more]), np.hstack([scores, _SLIGHT * (more != ROOT)]))

    def rescore(self, shortlists: Shortlists, reading: Reading) -> tuple[Scores, Scores]:
        places, weights = shortlists.categories, self._weights
        if self._regressed:
            scores, none = relative_log_odds(
                np.take_along_axis(reading.once(self._all_scores), places, axis=1)
            )
        else:
            own = self._own_scores(reading, places) if weights.search.nnz else shortlists.scores
            scores, none = log_odds(places, own + self._other_scores(reading, places), weights.calibration)
        if self._strangeness:
            # A category that is known by its description need not resemble the listings.
            shares = 1 if self._regressed else self.model.known_by.listings[places]
            scores = scores - _STRANGENESS_PENALTY * shares * self._strangeness.of(reading.terms.vectors)
        return scores, none

    def prune(self, selection: Selection, rows: CountRows) -> Arrays:
        """The weights are pruned when they are trained, so a search has nothing to prepare."""
        return {}

    def score(self, pruned_model: Arrays, selection: Selection, reading: Reading) -> Scores:
        """A class scores as the best candidate that it stands for."""
        places = np.tile(selection.candidates, (len(reading.search.hits), 1))
        scores = self.rescore(Shortlists(places, self._own_scores(reading, places)), reading)[0]
        if selection.routes is None:
            return scores
        routes = selection.routes.tocsc()
        return np.maximum.reduceat(scores[:, routes.indices], routes.indptr[:-1], axis=1)

    def explain(self, reading: Reading, categories: Ids) -> list[dict[str, float]]:
        """Each word's own share of the hit's score for the category."""
        by_hit = [visible_words(f"{hit.title}\n{hit.snippet}") for hit in reading.search.hits]
        if not (words := list(chain.from_iterable(by_hit))):
            return [{} for _ in by_hit]
        hits = np.arange(len(by_hit)).repeat(list(map(len, by_hit)))
        strengths = iter(self._strengths(words, hits, categories, reading).tolist())
        return [{word: next(strengths) for word in own} for own in by_hit]

    def _strengths(self, words: list[str], hits: Ids, categories: Ids, reading: Reading) -> Scores:
        """(words,) Each word is scored as a text of its own, then scaled as it is within its hit."""
        terms, weights = self.model.encoder.encode([Hit("", word) for word in words]), self._weights
        rows, places = self._features.rows(terms.keys, terms.weights), categories[hits, None]
        by_terms = scores_at(rows, weights.own, places) + scores_at(
            rows, weights.branch, places, weights.branches
        )
        rarity = terms.weights @ self._features.rarity[find_keys(self._features.keys, terms.keys)]
        term_lengths = np.maximum(np.sqrt(np.bincount(hits, rarity**2)), 1)
        vector_lengths = np.maximum(np.linalg.norm(reading.terms.vectors, axis=1), 1)
        by_vector = weights.vector_scores(terms.vectors, places)[:, 0]
        strengths: Scores = by_terms[:, 0] * rarity / term_lengths[hits] + by_vector / vector_lengths[hits]
        return strengths

    def _all_scores(self, reading: Reading) -> Scores:
        """(hits, categories) After a regression. The query plays no part, so a document keeps its topic."""
        terms, weights = reading.terms, self._weights
        scores: Scores = unit(terms.vectors) @ self._landmark_vectors.T + weights.biases
        np.minimum(scores, 0, out=scores, where=~terms.plain[:, None])  # The vector of gibberish is noise.
        scores += all_scores(self._features.rows(terms.keys, terms.weights), weights.own)
        if self._wording:
            scores += all_scores(reading.once(self._wording.read), weights.wording)
        return scores

    def _own_scores(self, reading: Reading, places: Ids) -> Scores:
        """(hits, places) x · own[c]"""
        views, own = reading.once(self._views), self._weights.own
        scores = np.zeros(places.shape, np.float32)
        for _, alike in groupby(views, lambda view: id(view.rows)):  # Listings and names share their rows.
            first, *others = alike
            shares = sum((view.shares[places] for view in others), first.shares[places])
            scores += shares * scores_at(first.rows, own, places)
        return scores

    def _other_scores(self, reading: Reading, places: Ids) -> Scores:
        """(hits, places) All of the score but x · own[c], which the shortlist has already."""
        views, weights = reading.once(self._views), self._weights
        scores = scores_at(views[-1].rows, weights.branch, places, weights.branches) + weights.biases[places]
        if weights.qualifiers.nnz:
            scores -= self.model.known_by.name[places] * self._qualifier_penalties(reading, places)
        if self._wording:
            scores += scores_at(reading.once(self._wording.read), weights.wording, places)
        for view in views:
            shares = view.shares[places]
            scores += shares * weights.vector_scores(view.vectors, places * (shares > 0))
        return scores

    def _qualifier_penalties(self, reading: Reading, places: Ids) -> Scores:
        """(hits, places) For a name of which the hit holds only a qualifier."""
        terms, table = reading.terms, self._weights.qualifiers
        missed = scores_at(reading.once(self._views)[-1].rows, table, places) > 0
        if not missed.any():
            return np.zeros(places.shape)
        asked = scores_at(self._features.rows(terms.keys, terms.weights, reading.in_query), table, places) > 0
        return np.where(missed, np.where(asked, _QUERY_QUALIFIER_PENALTY, _QUALIFIER_PENALTY), 0.0)

    def _views(self, reading: Reading) -> list[_View]:
        """One view for each kind of evidence that the directory has."""
        terms, known_by, views = reading.terms, self.model.known_by, []
        if self._described or self._named:
            vectors = unit_without(terms.vectors, reading.query_vector, _QUERY_VECTOR)
        if self._described:
            rows = self._features.rows(terms.keys, terms.weights, 1 - _QUERY_TERMS * reading.in_query)
            views.append(_View(known_by.description, rows, vectors))
        if self._listed or self._named:
            rows = self._features.rows(terms.keys, terms.weights)
        if self._listed:
            views.append(_View(known_by.listings, rows, unit(terms.vectors)))
        if self._named:
            views.append(_View(known_by.name, rows, vectors if reading.alone else _with_neighbours(vectors)))
        return views


def _with_neighbours(vectors: Vectors) -> Vectors:
    """Each hit's vector plus those of similar hits, which together never outweigh it."""
    likeness: Vectors = np.maximum(vectors @ vectors.T - _LEAST_LIKENESS, 0, dtype=np.float32)
    np.fill_diagonal(likeness, 0)
    likeness /= np.maximum(likeness.sum(axis=1, keepdims=True), 2)
    return unit(vectors + likeness @ vectors)
