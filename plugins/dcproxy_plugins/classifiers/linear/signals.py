"""The signals that listings give for each category. All are linear, so a mixture folds into `Weights`."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from dcproxy.contracts.given import Ids, Scores, Vectors
from dcproxy.toolkit.method import ROOT, best_products, keep_best, quantise, unit, unit_rows
from dcproxy_plugins.classifiers.linear.corpus import Texts, spans
from dcproxy_plugins.classifiers.linear.descent import Examples, descend
from dcproxy_plugins.classifiers.linear.growing import stacked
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
        stands_alone = profiles.described | ((self._beneath == 0) & profiles.beside_bare)
        self._takes_hits = ((self._sizes > 0) | stands_alone) & (profiles.known_by.listings > 0)

        limit, sums = options.profiles.categories_per_term, members @ listings.terms
        self._branch = self._branch_centroids(sums.T.tocsr(), limit)
        self._own = self._centroids(sums, profiles.terms, limit)
        del sums
        self._wording = self._centroids(members @ listings.wording, profiles.wording, -(-limit // 2))
        # Training needs only the landmarks' vectors. All the others wait until it has freed its memory.
        self._landmarks = landmarks = profiles.landmarks[profiles.known_by.listings[profiles.landmarks] > 0]
        own = _vector_sums(members[landmarks], listings) + _PROFILE_VECTOR * profiles.vectors[landmarks]
        self._landmark_vectors = unit(own).T * self._takes_hits[landmarks]
        self.trained = trained or self._train(listings, categories, used, options.descent)
        self._vector_sums = _vector_sums(members, listings)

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
                for each in self._vectors()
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
        mixed = np.zeros_like(self._vector_sums)
        for share, each in zip(mixture[5:-2], self._vectors(), strict=True):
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

    def _branch_centroids(self, sums: sparse.csr_array, limit: int) -> sparse.csr_array:
        """(features, categories) Those of the inner categories' subtrees, from sums of the same shape.

        Unpruned, they would be the largest table of a build. So they are made a few features at a time:
        once for their lengths, and again to be scaled and pruned.
        """
        above = scaled(self._profiles.subtrees, self._profiles.inner).T.tocsr()
        blocks, squares = spans(sums.shape[0]), np.full(self._size, 1e-24)
        for block in (sums[span] @ above for span in blocks):
            squares += np.bincount(block.indices, block.data**2, self._size)
        above = scaled(above.T, np.maximum(self._beneath, 1) ** _SIZE_POWER / np.sqrt(squares)).T.tocsr()
        return stacked(keep_best((sums[span] @ above).sorted_indices(), limit) for span in blocks)

    def _vectors(self) -> Iterator[Vectors]:
        """Each category's own vector, its listings' mean, its profile's, its parent's and its trained one.

        They are made one by one when they are needed, since each is large.
        """
        profiles, sums = self._profiles, self._vector_sums
        own = sums + scaled_vectors(profiles.vectors, _PROFILE_VECTOR * self._takes_hits)
        branches, own = unit(profiles.subtrees @ own), unit(own)
        own[~self._takes_hits] = branches[~self._takes_hits]
        yield own
        yield scaled_vectors(sums, 1 / (self._sizes + 2))
        yield profiles.vectors
        yield branches[profiles.parents]
        yield self.trained.vectors

    def _train(self, listings: Texts, categories: Ids, used: Ids, options: DescentOptions) -> Trained:
        """A category's profile is one more example of it."""
        profiles, size, taking = self._profiles, self._size, np.flatnonzero(self._takes_hits)
        given = Texts(profiles.terms[taking], profiles.wording[taking], *quantise(profiles.vectors[taking]))
        truth = np.concatenate([categories, taking], dtype=np.int32)[:, None]
        first, rest = (
            self._shortlists(each, self._own, options.rivals, _RIVALS_BY_VECTOR) for each in (listings, given)
        )
        rivals = np.vstack([first[used], rest])
        rivals = np.hstack([truth, rivals * (rivals != truth)])
        del first
        examples = Examples(listings, used, given, rivals)
        # An inner category has a second column, whose weights count for its whole subtree.
        columns = np.column_stack([np.arange(size), (profiles.branches + size) * (profiles.branches != ROOT)])
        table, vectors = descend(examples, self._entries(), columns, options)
        del examples, rivals, given
        terms = self._own.shape[0]
        return Trained(table[:terms, :size], table[:terms, size:], table[terms:, :size], vectors)

    def _entries(self) -> sparse.csr_array:
        """(terms + wording, 2 × categories) True where a category's or a branch's centroid has a weight."""
        own, branch, wording = (each.astype(np.bool) for each in (self._own, self._branch, self._wording))
        nothing = sparse.csr_array(wording.shape, dtype=np.bool)
        return sparse.block_array([[own, branch], [wording, nothing]], format="csr")

    def _shortlists(self, texts: Texts, own: sparse.csr_array, by_terms: int, by_vector: int) -> Ids:
        """(texts, places) The categories most like each text."""
        places = best_products(texts.terms, own, by_terms)[0]
        if not len(self._landmarks):
            return places
        more = [
            nearest(texts.vectors(span) @ self._landmark_vectors, self._landmarks, by_vector, places[span])
            for span in spans(len(places) or 1)
        ]
        return np.hstack([places, np.concatenate(more)])


def _vector_sums(members: sparse.csr_array, listings: Texts) -> Vectors:
    """(categories, dimensions) `members` is (categories, listings)."""
    sums = np.zeros((members.shape[0], listings.table.shape[1]), np.float32)
    by_listing = members.tocsc()
    for span in spans(members.shape[1]):
        held = np.unique((part := by_listing[:, span]).indices)
        if len(held):
            sums[held] += part.tocsr()[held] @ listings.vectors(span)
    return sums
