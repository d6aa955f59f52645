"""A linear SVM trained at query time, as the rival of naive Bayes (Deep Classifier, section 6.3.3)."""

import threading
from importlib.util import find_spec
from itertools import pairwise

import numpy as np
from pydantic import Field
from scipy import sparse

from dcproxy.contracts.given import CountRows, Model, Reading
from dcproxy.contracts.method import Classifier, Ids, Scores, Selection
from dcproxy.contracts.plugin import Options
from dcproxy.contracts.store import Arrays
from dcproxy.errors import ConfigError

_SHARPNESS = 5.0
"""Log-probability for each unit of margin."""
_UNTRAINED_MARGIN = -2.0
"""For a class without examples: beyond the -1 at which the SVM holds the wrong classes."""
_SOLVER = threading.Lock()
"""liblinear shuffles with one generator for the whole process, so threads would change each other's fits."""


class SvmOptions(Options):
    cost: float = Field(1.0, gt=0, allow_inf_nan=False)
    """C, the cost of an example inside the margin."""
    max_examples: int = Field(2000, ge=1)
    """The most examples of one class, spread evenly over its subtree."""


class Svm(Classifier):
    """A one-against-rest linear SVM on TF-IDF, trained for each search. Slow; needs the extra `svm`.

    Use it with the paper preset: under the default it would train up to a thousand classes for each search.
    """

    name = "svm"
    options_model = SvmOptions
    options: SvmOptions

    def __init__(self, options: Options, model: Model) -> None:
        if find_spec("sklearn") is None:
            raise ConfigError(
                'the classifier svm needs scikit-learn; in a clone of dcproxy, run: pip install ".[svm]"'
            )
        super().__init__(options, model)
        # A category without listings has only its description, which serves as one example.
        described = np.flatnonzero((model.sizes == 0) & (np.diff(model.counts.indptr) > 0))
        categories = np.concatenate([model.listing_categories, described])
        order = np.argsort(categories, kind="stable")
        counts = sparse.vstack([model.listing_words, model.counts[described]], format="csr")[order]
        holders = np.bincount(counts.indices, minlength=counts.shape[1])
        self._rarity = np.log((1 + len(order)) / (1 + holders)) + 1
        self._examples = tf_idf(counts, self._rarity)
        self._first_example = categories[order].searchsorted(np.arange(len(model.tree) + 1))

    def prune(self, selection: Selection, rows: CountRows) -> Arrays:
        """The words of the examples, with (words, classes) weights and (classes,) biases."""
        members = [self._members(category) for category in selection.classes]
        classes = np.repeat(np.arange(len(members)), [len(each) for each in members])
        examples = self._examples[np.concatenate(members)]
        words, columns = np.unique(examples.indices, return_inverse=True)
        parts = examples.data, columns.astype(np.int32), examples.indptr.astype(np.int32)
        examples = sparse.csr_array(parts, shape=(len(classes), len(words)))
        weights = np.zeros((len(words), len(members)), np.float32)
        biases = np.full(len(members), _UNTRAINED_MARGIN, np.float32)
        for first, end in pairwise([*classes.searchsorted(selection.contest_starts), len(classes)]):
            rivals = np.unique(classes[first:end])
            weights[:, rivals], biases[rivals] = self._fit(examples[first:end], classes[first:end])
        return {"words": words, "weights": weights, "biases": biases}

    def score(self, pruned_model: Arrays, selection: Selection, reading: Reading) -> Scores:
        """(hits, classes) The margins w·x + b, scaled."""
        _, read, trained = np.intersect1d(reading.words, pruned_model["words"], True, return_indices=True)
        features = tf_idf(reading.counts, self._rarity[reading.words])[:, read]
        scores: Scores = _SHARPNESS * (features @ pruned_model["weights"][trained] + pruned_model["biases"])
        return scores

    def _members(self, category: int) -> Ids:
        """The examples in a category's subtree."""
        first, end = self._first_example[[category, self.model.tree.ends[category]]]
        count = min(end - first, self.options.max_examples)
        members: Ids = first + np.arange(count) * (end - first) // max(count, 1)
        return members

    def _fit(self, examples: sparse.csr_array, classes: Ids) -> tuple[Scores, Scores]:
        """(words, rivals) weights and (rivals,) biases for the classes that have examples."""
        from sklearn.svm import LinearSVC

        rivals = len(np.unique(classes))
        if rivals < 2 or not examples.nnz:
            return np.zeros((examples.shape[1], rivals)), np.zeros(rivals)
        with _SOLVER:
            fitted = LinearSVC(C=self.options.cost, dual=True, tol=0.1, random_state=0).fit(examples, classes)
        signs = np.array([-1, 1]) if rivals == 2 else 1  # For two classes it gives only the second's.
        return fitted.coef_.T * signs, fitted.intercept_ * signs


def tf_idf(counts: sparse.csr_array, rarity: Scores) -> sparse.csr_array:
    """(texts, words) (1 + ln count) × rarity, each row of length one."""
    values = (1 + np.log(counts.data)) * rarity[counts.indices]
    texts = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
    values = values / np.sqrt(np.bincount(texts, values**2))[texts]
    return sparse.csr_array((values, counts.indices, counts.indptr), shape=counts.shape)
