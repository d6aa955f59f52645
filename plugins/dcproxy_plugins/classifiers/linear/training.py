"""Trains twice: without some listings, to fit the mixture on them, and then on all."""

from collections.abc import Iterable

import numpy as np
from scipy import sparse

from dcproxy.contracts.directory import Listing
from dcproxy.contracts.method import Ids, Mask, Scores
from dcproxy.contracts.store import Arrays
from dcproxy.directory.ancestry import ancestry
from dcproxy.directory.model import Model
from dcproxy.directory.tree import Tree
from dcproxy.directory.vectors import Vectors
from dcproxy_plugins.classifiers.linear.corpus import Corpus, members, read_corpus
from dcproxy_plugins.classifiers.linear.descent import shortlists, train_weights
from dcproxy_plugins.classifiers.linear.mixture import UNFITTED, Mixture, fit_mixture
from dcproxy_plugins.classifiers.linear.profiles import Profiles
from dcproxy_plugins.classifiers.linear.tables import scores_at
from dcproxy_plugins.classifiers.linear.weights import Weights, branches_on_paths, quantise

_HELD_OUT_SHARE = 0.1
_FEWEST_HELD_OUT, _MOST_HELD_OUT = 10, 4000
_PLACES = 16
_LISTINGS_AT_ONCE = 200
# The categories that have only a name are also searched by vector: this many, the shallowest first.
MOST_LANDMARKS = 1024
# Of a taxonomy's names, a leaf's is the likelier home: back-off reaches the inner ones anyway.
_BARE_INNER_PENALTY = 2


def train(model: Model, listings: Iterable[Listing]) -> Arrays:
    tree, categories = model.tree, model.listing_categories
    held_out = _hold_out(len(categories))
    corpus = read_corpus(model, listings, held_out)
    mixture = _fit(tree, corpus, categories, held_out) if held_out.any() else UNFITTED
    parts = _Parts(tree, corpus, corpus.listings, categories, corpus.vector_sums)
    bare = np.flatnonzero(parts.bare)
    landmarks = np.sort(bare[np.argsort(tree.depths[bare], kind="stable")[:MOST_LANDMARKS]])
    features = {"keys": corpus.features.keys, "rarity": corpus.features.rarity}
    return parts.mixed(mixture).pack() | features | {"landmarks": landmarks.astype(np.int32)}


def _hold_out(listings: int) -> Mask:
    count = min(int(listings * _HELD_OUT_SHARE), _MOST_HELD_OUT)
    return np.random.default_rng(0).permutation(listings) < (count if count >= _FEWEST_HELD_OUT else 0)


def _fit(tree: Tree, corpus: Corpus, categories: Ids, held_out: Mask) -> Mixture:
    rows, vectors, truth = corpus.listings[held_out], corpus.held_out_vectors, categories[held_out]
    sums = corpus.vector_sums - members(truth, len(tree)) @ vectors
    sums[np.bincount(categories[~held_out], minlength=len(tree)) == 0] = 0
    parts = _Parts(tree, corpus, corpus.listings[~held_out], categories[~held_out], sums)
    places = shortlists(rows, parts.mixed_own(UNFITTED), _PLACES)
    spans = [slice(start, start + _LISTINGS_AT_ONCE) for start in range(0, len(truth), _LISTINGS_AT_ONCE)]
    scores = np.concatenate([parts.scores(rows[span], vectors[span], places[span]) for span in spans])
    return fit_mixture(scores, places, truth, ancestry(tree))


class _Parts:
    """The parts of a score, learnt from some listings. All are linear, so a mixture folds into `Weights`."""

    def __init__(
        self, tree: Tree, corpus: Corpus, rows: sparse.csr_array, categories: Ids, vector_sums: Vectors
    ) -> None:
        profiles = Profiles(tree, corpus, np.bincount(categories, minlength=len(tree)))
        sums = members(categories, len(tree)) @ rows
        self._own, self._branch = profiles.own_terms(sums), profiles.branch_terms(sums)
        del sums
        self._branches = branches_on_paths(tree)
        self._trained = train_weights(rows, categories, self._own, self._branch, self._branches)
        self._vectors = profiles.vectors(vector_sums)
        self._priors = np.log1p(profiles.sizes), profiles.sizes > 0
        self.bare, self._inner = profiles.bare, profiles.inner

    def scores(self, rows: sparse.csr_array, vectors: Vectors, places: Ids) -> Scores:
        """(rows, places, parts) In the order of `Mixture`."""
        own, trained = (scores_at(rows, table, places) for table in (self._own, self._trained[0]))
        branch, trained_branch = (
            scores_at(rows, table, self._branches[places]).sum(axis=2)
            for table in (self._branch, self._trained[1])
        )
        cosines = [np.einsum("rd,rpd->rp", vectors, each[places]) for each in self._vectors]
        priors = [each[places] for each in self._priors]
        return np.stack([own, branch, trained + trained_branch, *cosines, *priors], axis=2)

    def mixed_own(self, mixture: Mixture) -> sparse.csr_array:
        return mixture.own_terms * self._own + mixture.trained * self._trained[0]

    def mixed(self, mixture: Mixture) -> Weights:
        branch = mixture.branch_terms * self._branch + mixture.trained * self._trained[1]
        shares = mixture.own_vector, mixture.mean_vector, mixture.name_vector, mixture.parent_vector
        vectors = np.zeros_like(self._vectors[0])
        for share, each in zip(shares, self._vectors, strict=True):
            vectors += share * each
        biases = (mixture.log_size * self._priors[0] + mixture.listed * self._priors[1]).astype(np.float32)
        biases[self.bare & self._inner] -= _BARE_INNER_PENALTY
        none = np.array([mixture.none, mixture.none_slope], np.float32)
        return Weights(self.mixed_own(mixture), branch, *quantise(vectors), biases, none, self._branches)
