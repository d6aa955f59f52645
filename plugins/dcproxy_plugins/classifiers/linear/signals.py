"""The signals that listings give for each category. All are linear, so a mixture folds into `Weights`."""

import numpy as np
from scipy import sparse

from dcproxy.contracts.given import Ids, Scores, Vectors
from dcproxy.toolkit.method import ROOT, best_products, keep_best, quantise, unit, unit_rows
from dcproxy_plugins.classifiers.linear.corpus import BATCH, Texts, joined
from dcproxy_plugins.classifiers.linear.descent import descend
from dcproxy_plugins.classifiers.linear.mixture import UNFITTED, Mixture
from dcproxy_plugins.classifiers.linear.options import LinearOptions
from dcproxy_plugins.classifiers.linear.profiles import Profiles, scaled
from dcproxy_plugins.classifiers.linear.table import scores_at
from dcproxy_plugins.classifiers.linear.weights import nearest

# A larger category wins a tie for one of a term's places.
_SIZE_POWER = 0.1
# A profile's weight beside the centroid of the listings' terms, and beside one listing's vector.
_PROFILE_TERMS, _PROFILE_VECTOR = 0.5, 1.0
_RIVALS_BY_VECTOR = 8


class Signals:
    """Centroids of the listings, and weights trained on them. `categories` holds each listing's."""

    def __init__(
        self, profiles: Profiles, listings: Texts, categories: Ids, landmarks: Ids, options: LinearOptions
    ) -> None:
        size, limit = len(profiles.inner), options.profiles.categories_per_term
        self._profiles, self._landmarks = profiles, landmarks
        sizes = np.bincount(categories, minlength=size)
        beneath = profiles.subtrees @ sizes
        self._takes_hits = (profiles.known_by.listings > 0) & (
            (sizes > 0) | profiles.described | (beneath == 0)
        )
        ones = np.ones(len(categories), np.float32), (categories, np.arange(len(categories), dtype=np.int32))
        members = sparse.csr_array(ones, shape=(size, len(categories)))

        sums = members @ listings.rows
        own = unit_rows(unit_rows(sums.copy()) + _PROFILE_TERMS * profiles.terms)
        self._own = _by_feature(own, self._takes_hits * np.maximum(sizes, 1) ** _SIZE_POWER, limit)
        del own
        branch = unit_rows(scaled(profiles.subtrees, profiles.inner) @ sums)
        self._branch = _by_feature(branch, np.maximum(beneath, 1) ** _SIZE_POWER, limit)
        del sums, branch

        sums, by_listing = np.zeros_like(profiles.vectors), members.tocsc()
        for start in range(0, len(categories), BATCH):
            sums += by_listing[:, start : start + BATCH].tocsr() @ listings.vectors(
                slice(start, start + BATCH)
            )
        own = sums + _PROFILE_VECTOR * self._takes_hits[:, None] * profiles.vectors
        branch = unit(profiles.subtrees @ own)
        own = np.where(self._takes_hits[:, None], unit(own), branch)
        means = np.divide(sums, sizes[:, None] + 2, dtype=np.float32)
        self._vectors = [own, means, profiles.vectors, branch[profiles.parents]]
        self._priors = [np.log1p(sizes), sizes > 0]

        # A category's profile is one more example of it.
        taking = np.flatnonzero(self._takes_hits)
        examples = joined([listings, Texts(profiles.terms[taking], *quantise(profiles.vectors[taking]))])
        truth = np.concatenate([categories, taking], dtype=np.int32)[:, None]
        rivals = self.shortlists(examples, self._own, options.descent.rivals, _RIVALS_BY_VECTOR)
        self._columns = np.column_stack(
            [np.arange(size), (profiles.branches + size) * (profiles.branches != ROOT)]
        )
        pattern = sparse.hstack([self._own, self._branch], format="csr")
        rivals = np.hstack([truth, rivals * (rivals != truth)])
        self._trained, trained = descend(examples, rivals, pattern, self._columns, options.descent)
        self._vectors.append(trained)

    def shortlists(self, texts: Texts, own: sparse.csr_array, by_terms: int, by_vector: int) -> Ids:
        """(texts, places) The categories most like each text."""
        places = best_products(texts.rows, own, by_terms)[0]
        landmarks = self._landmarks[self._profiles.known_by.listings[self._landmarks] > 0]
        if not len(landmarks) or not len(places):
            return places
        spans = [slice(start, start + BATCH) for start in range(0, len(places), BATCH)]
        vectors = self._vectors[0][landmarks].T * self._takes_hits[landmarks]
        more = [nearest(texts.vectors(span) @ vectors, landmarks, by_vector, places[span]) for span in spans]
        return np.hstack([places, np.concatenate(more)])

    def scores(self, texts: Texts, limit: int) -> tuple[Ids, Scores]:
        """Each text's shortlist, and (texts, places, signals) its scores in the order of `Mixture`."""
        places, rows, vectors = (
            self.shortlists(texts, self.own(UNFITTED), limit, limit),
            texts.rows,
            texts.vectors(),
        )
        by_terms = [
            scores_at(rows, self._own, places),
            scores_at(rows, self._branch, places, self._profiles.branches),
            scores_at(rows, self._trained, places, self._columns),
        ]
        cosines = [
            np.column_stack([np.vecdot(vectors, each[place]) for place in places.T]) for each in self._vectors
        ]
        return places, np.stack([*by_terms, *cosines, *(each[places] for each in self._priors)], axis=2)

    def own(self, mixture: Mixture) -> sparse.csr_array:
        return mixture.own_terms * self._own + mixture.trained_terms * self._trained[:, : len(self._columns)]

    def branch(self, mixture: Mixture) -> sparse.csr_array:
        return (
            mixture.branch_terms * self._branch
            + mixture.trained_terms * self._trained[:, len(self._columns) :]
        )

    def vectors(self, mixture: Mixture) -> Vectors:
        mixed = np.zeros_like(self._vectors[0])
        for share, each in zip(mixture[3:-2], self._vectors, strict=True):
            mixed += share * each
        return mixed

    def biases(self, mixture: Mixture) -> Scores:
        biases: Scores = mixture.log_size * self._priors[0] + mixture.listed * self._priors[1]
        return biases


def _by_feature(centroids: sparse.csr_array, factors: Scores, limit: int) -> sparse.csr_array:
    """(features, categories) The scaled centroids, with each feature's `limit` greatest entries."""
    return keep_best(scaled(centroids, factors).T.tocsr(), limit)
