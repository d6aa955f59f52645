"""The signals that listings give for each category. All are linear, so a mixture folds into `Weights`."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from dcproxy.contracts.given import Ids, Scores, Vectors
from dcproxy.toolkit.method import ROOT, best_products, keep_best, quantise, unit, unit_rows
from dcproxy_plugins.classifiers.linear.corpus import Texts, spans
from dcproxy_plugins.classifiers.linear.descent import Examples, descend
from dcproxy_plugins.classifiers.linear.mixture import UNFITTED, Mixture
from dcproxy_plugins.classifiers.linear.options import DescentOptions, LinearOptions
from dcproxy_plugins.classifiers.linear.profiles import Profiles
from dcproxy_plugins.classifiers.linear.table import scaled, scaled_vectors, scores_at
from dcproxy_plugins.classifiers.linear.weights import nearest

# A larger category wins a tie for one of a feature's places.
_SIZE_POWER = 0.1
# A profile's weight beside the centroid of the listings' terms, and beside one listing's vector.
_PROFILE_TERMS, _PROFILE_VECTOR = 0.5, 1.0
_RIVALS_BY_VECTOR = 8


class Trained(NamedTuple):
    """What descent has learnt: three (features, categories) tables, and a vector for each category."""

    own: sparse.csr_array
    branch: sparse.csr_array
    wording: sparse.csr_array
    vectors: Vectors


class Signals:
    """Centroids of the `used` listings, and weights trained on them, unless `trained` ones are given."""

    def __init__(
        self,
        profiles: Profiles,
        listings: Texts,
        categories: Ids,
        used: Ids,
        options: LinearOptions,
        trained: Trained | None = None,
    ) -> None:
        self._profiles, self._size, categories = profiles, len(profiles.inner), categories[used]
        ones = np.ones(len(used), np.float32), (categories, used.astype(np.int32))
        members = sparse.csr_array(ones, shape=(self._size, len(listings.scales)))
        self._sizes = np.bincount(categories, minlength=self._size)
        self._beneath = profiles.subtrees @ self._sizes
        holds_listings = (
            (self._sizes > 0) | profiles.described | ((self._beneath == 0) & profiles.beside_bare)
        )
        self._takes_hits = holds_listings & (profiles.known_by.listings > 0)

        limit, sums = options.profiles.categories_per_term, members @ listings.terms
        branch = unit_rows(scaled(profiles.subtrees, profiles.inner) @ sums)
        self._branch = keep_best(scaled(branch, np.maximum(self._beneath, 1) ** _SIZE_POWER).T.tocsr(), limit)
        del branch
        self._own = self._centroids(sums, profiles.terms, limit)
        del sums
        self._wording = self._centroids(members @ listings.wording, profiles.wording, -(-limit // 2))
        self._vectors = self._mean_vectors(members.tocsc(), listings)
        self.trained = trained or self._train(listings, categories, used, options.descent)
        self._vectors.append(self.trained.vectors)

    def scores(self, texts: Texts, limit: int) -> tuple[Ids, Scores]:
        """Each text's shortlist, and (texts, places, signals) its scores in the order of `Mixture`."""
        places, paths = self._shortlists(texts, self.own(UNFITTED), limit, limit), self._profiles.branches
        terms, vectors = texts.terms, texts.vectors()
        signals = [
            scores_at(terms, self._own, places),
            scores_at(terms, self._branch, places, paths),
            scores_at(texts.wording, self._wording, places),
            scores_at(terms, self.trained.own, places) + scores_at(terms, self.trained.branch, places, paths),
            scores_at(texts.wording, self.trained.wording, places),
            *(
                np.column_stack([np.vecdot(vectors, each[place]) for place in places.T])
                for each in self._vectors
            ),
            np.log1p(self._sizes[places]),
            self._sizes[places] > 0,
        ]
        return places, np.stack(signals, axis=2, dtype=np.float32)

    def own(self, mixture: Mixture) -> sparse.csr_array:
        return mixture.own_terms * self._own + mixture.trained_terms * self.trained.own

    def branch(self, mixture: Mixture) -> sparse.csr_array:
        return mixture.branch_terms * self._branch + mixture.trained_terms * self.trained.branch

    def wording(self, mixture: Mixture) -> sparse.csr_array:
        return mixture.wording * self._wording + mixture.trained_wording * self.trained.wording

    def vectors(self, mixture: Mixture) -> Vectors:
        mixed = np.zeros_like(self._vectors[0])
        for share, each in zip(mixture[5:-2], self._vectors, strict=True):
            mixed += share * each
        return mixed

    def biases(self, mixture: Mixture) -> Scores:
        biases: Scores = mixture.log_size * np.log1p(self._sizes) + mixture.listed * (self._sizes > 0)
        return biases

    def _centroids(self, sums: sparse.csr_array, profiles: sparse.csr_array, limit: int) -> sparse.csr_array:
        """(features, categories) From the sums of each category's listings, and from its profile."""
        centroids = unit_rows(unit_rows(sums) + _PROFILE_TERMS * unit_rows(profiles.copy()))
        factors = self._takes_hits * np.maximum(self._sizes, 1) ** _SIZE_POWER
        return keep_best(scaled(centroids, factors).T.tocsr(), limit)

    def _mean_vectors(self, members: sparse.csc_array, listings: Texts) -> list[Vectors]:
        """Each category's own vector, its listings' mean, its profile's vector and its parent's."""
        profiles, sums = self._profiles, np.zeros_like(self._profiles.vectors)
        for span in spans(members.shape[1]):
            held = np.unique((part := members[:, span]).indices)
            sums[held] += part.tocsr()[held] @ listings.vectors(span)
        own = sums + scaled_vectors(profiles.vectors, _PROFILE_VECTOR * self._takes_hits)
        branches = unit(profiles.subtrees @ own)
        own = np.where(self._takes_hits[:, None], unit(own), branches)
        return [
            own,
            scaled_vectors(sums, 1 / (self._sizes + 2)),
            profiles.vectors,
            branches[profiles.parents],
        ]

    def _train(self, listings: Texts, categories: Ids, used: Ids, options: DescentOptions) -> Trained:
        """A category's profile is one more example of it."""
        profiles, size, taking = self._profiles, self._size, np.flatnonzero(self._takes_hits)
        given = Texts(profiles.terms[taking], profiles.wording[taking], *quantise(profiles.vectors[taking]))
        truth = np.concatenate([categories, taking], dtype=np.int32)[:, None]
        first, rest = (
            self._shortlists(each, self._own, options.rivals, _RIVALS_BY_VECTOR) for each in (listings, given)
        )
        rivals = np.vstack([first[used], rest])
        del first
        examples = Examples(listings, used, given, np.hstack([truth, rivals * (rivals != truth)]))
        # An inner category has a second column, whose weights count for its whole subtree.
        columns = np.column_stack([np.arange(size), (profiles.branches + size) * (profiles.branches != ROOT)])
        blocks = [
            [self._own, self._branch],
            [self._wording, sparse.csr_array(self._wording.shape, dtype=np.float32)],
        ]
        table, vectors = descend(examples, sparse.block_array(blocks, format="csr"), columns, options)
        terms = self._own.shape[0]
        return Trained(table[:terms, :size], table[:terms, size:], table[terms:, :size], vectors)

    def _shortlists(self, texts: Texts, own: sparse.csr_array, by_terms: int, by_vector: int) -> Ids:
        """(texts, places) The categories most like each text."""
        places, landmarks = best_products(texts.terms, own, by_terms)[0], self._profiles.landmarks
        landmarks = landmarks[self._profiles.known_by.listings[landmarks] > 0]
        if not len(landmarks):
            return places
        vectors = self._vectors[0][landmarks].T * self._takes_hits[landmarks]
        more = [
            nearest(texts.vectors(span) @ vectors, landmarks, by_vector, places[span])
            for span in spans(len(places) or 1)
        ]
        return np.hstack([places, np.concatenate(more)])
