"""The parts of a score, learnt from some listings. All are linear, so a mixture folds into `Weights`."""

import numpy as np
from scipy import sparse

from dcproxy.contracts.given import Tree, Vectors
from dcproxy.contracts.method import Ids, Scores
from dcproxy.toolkit.method import quantise
from dcproxy_plugins.classifiers.linear.corpus import Corpus, Sample, members
from dcproxy_plugins.classifiers.linear.descent import Tables, train_weights
from dcproxy_plugins.classifiers.linear.mixture import Mixture
from dcproxy_plugins.classifiers.linear.profiles import Profiles
from dcproxy_plugins.classifiers.linear.tables import path_scores, scores_at
from dcproxy_plugins.classifiers.linear.weights import Weights, branches_on_paths

# Of a taxonomy's names, a leaf's is the likelier home: back-off reaches the inner ones anyway.
_INNER_NAME_PENALTY = 2


class Parts:
    """The profiles of a sample, and weights trained on it unless `trained` gives some."""

    def __init__(self, tree: Tree, corpus: Corpus, sample: Sample, trained: Tables | None = None) -> None:
        profiles = Profiles(tree, corpus, np.bincount(sample.categories, minlength=len(tree)))
        sums = members(sample.categories, len(tree)) @ sample.rows
        self._centroids = Tables(profiles.own_terms(sums), profiles.branch_terms(sums))
        del sums
        self._branches = branches_on_paths(tree)
        self.trained = trained or train_weights(sample, self._centroids, self._branches)
        self._vectors = profiles.vectors(sample.vector_sums)
        self._priors = np.log1p(profiles.sizes), profiles.sizes > 0
        self.by_name, self._inner = profiles.by_name, profiles.inner

    def scores(self, rows: sparse.csr_array, vectors: Vectors, places: Ids) -> Scores:
        """(rows, places, parts) In the order of `Mixture`."""
        both = self._centroids, self.trained
        own, trained = (scores_at(rows, tables.own, places) for tables in both)
        branch, trained_branch = (path_scores(rows, tables.branch, places, self._branches) for tables in both)
        cosines = [np.einsum("rd,rpd->rp", vectors, each[places]) for each in self._vectors]
        priors = [each[places] for each in self._priors]
        return np.stack([own, branch, trained + trained_branch, *cosines, *priors], axis=2)

    def mixed_own(self, mixture: Mixture) -> sparse.csr_array:
        return mixture.own_terms * self._centroids.own + mixture.trained * self.trained.own

    def mixed(self, mixture: Mixture) -> Weights:
        branch = mixture.branch_terms * self._centroids.branch + mixture.trained * self.trained.branch
        shares = mixture.own_vector, mixture.mean_vector, mixture.name_vector, mixture.parent_vector
        vectors = np.zeros_like(self._vectors[0])
        for share, each in zip(shares, self._vectors, strict=True):
            vectors += share * each
        biases = (mixture.log_size * self._priors[0] + mixture.listed * self._priors[1]).astype(np.float32)
        biases[self.by_name & self._inner] -= _INNER_NAME_PENALTY
        none = np.array([mixture.none, mixture.none_slope], np.float32)
        return Weights(self.mixed_own(mixture), branch, *quantise(vectors), biases, none, self._branches)
