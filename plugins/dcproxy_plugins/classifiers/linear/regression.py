"""Trains on a written taxonomy, where names and typical words are most of what there is to learn from.

Three ridge regressions add up to one table of weights:

1. Each name and each typical word is an example of its category.
2. Those weights sort the unsorted documents. Each category's centroid then brings in the words that the
   documents really use. A clearer guess counts more in it.
3. The listings correct what the first two get wrong.

Nothing is random, so a small change of the input moves few documents.
"""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from dcproxy.contracts.answer import Hit
from dcproxy.contracts.directory import Document, Example, Listing, typical_words
from dcproxy.contracts.given import Ids, Mask, Model, Scores, Vectors
from dcproxy.contracts.store import Arrays
from dcproxy.toolkit.method import ROOT, quantise, unit
from dcproxy_plugins.classifiers.linear.corpus import as_hits, spans
from dcproxy_plugins.classifiers.linear.options import LinearOptions
from dcproxy_plugins.classifiers.linear.table import Features, all_scores, scaled, scores_at
from dcproxy_plugins.classifiers.linear.weights import Weights
from dcproxy_plugins.classifiers.linear.wording import WordingFeatures

MOST_CATEGORIES = 1024
"""Each search scores every category."""
# With more listings than this for each category, they say more than any description.
_MOST_LISTINGS_EACH = 20
# The time to solve grows with the cube of the examples.
_MOST_EXAMPLES = 6000
# What each view of a text weighs in the likeness of two texts. Foreign vectors still know some spellings.
_TERMS, _WORDING, _VECTOR, _FOREIGN_VECTOR = 0.5, 0.75, 1.5, 0.1
# The ridge of each step. A smaller one follows its examples more closely.
_WORD_RIDGE, _CENTROID_RIDGE, _LISTING_RIDGE, _TAUGHT_RIDGE = 1.0, 2.0, 2.0, 0.2
# Scores are scaled so that a usual document's best is 1. A taught example aims at this.
_TAUGHT_TARGET = 1.8
# A listing aims at this score before that scaling, so it counts for more where words say less.
_LISTING_TARGET = 0.5
# The best score of a usual document before that scaling, where there are no documents to measure it on.
_USUAL_BEST, _FEWEST_TO_MEASURE = 0.25, 20
# Documents that are all much alike score high, which must not raise the bar for a hit in other words.
_LEAST_USUAL, _GREATEST_USUAL = 0.15, 0.55
# The usual best is this share of the 90th percentile, which uncovered documents move less than the median.
_USUAL_SHARE = 0.55
# A guess is grounded if words give it this score, without the vector. A fitting taxonomy grounds that share.
_LEAST_BY_WORDS, _WELL_COVERED = 0.08, 0.7
# A centroid is drawn towards zero as by this many more documents.
_SHRINKAGE = 3
# So many documents hold the third step to the first two, so that it changes little far from the listings.
_ANCHORS, _ANCHOR_RIDGE = 1000, 1.5
# A topic with no words takes in up to this many documents for each example, if they are this near to them.
_MOST_DRAWN, _NEAR = 10, 0.7
_ENOUGH_EXAMPLES = 50
_CATEGORIES_PER_FEATURE = 12
# The bias of a category that takes no hits of its own.
_UNREACHABLE = -10


class _Points(NamedTuple):
    """Texts, or means of texts. The dot product of two is their likeness."""

    features: sparse.csr_array
    """(texts, terms + wording)"""
    vectors: Vectors
    """(texts, dimensions)"""

    def part(self, chosen: Ids | slice) -> "_Points":
        return _Points(self.features[chosen], self.vectors[chosen])

    def mixed(self, shares: sparse.csr_array) -> "_Points":
        """`shares` is (new points, these points)."""
        shares = shares.astype(np.float32)
        return _Points(shares @ self.features, shares @ self.vectors)

    def likeness(self, others: "_Points") -> Vectors:
        """(these, others)"""
        likeness: Vectors = (self.features @ others.features.T).toarray() + self.vectors @ others.vectors.T
        return likeness


class _Table(NamedTuple):
    """Weights by which points score for each category."""

    features: sparse.csr_array
    """(terms + wording, categories)"""
    vectors: Vectors
    """(dimensions, categories)"""

    def scores(self, points: _Points) -> Vectors:
        """(points, categories)"""
        scores: Vectors = all_scores(points.features, self.features) + points.vectors @ self.vectors
        return scores

    def times(self, factor: float) -> "_Table":
        return _Table(self.features * np.float32(factor), self.vectors * np.float32(factor))

    def plus(self, other: "_Table") -> "_Table":
        return _Table(self.features + other.features, self.vectors + other.vectors)


def suits(model: Model, listings: Iterable[Listing]) -> bool:
    """Whether the taxonomy is small, has few listings, and has typical words or documents to lean on."""
    size = len(model.tree)
    if size > MOST_CATEGORIES:
        return False
    helped = any(True for _ in islice(model.documents, 1))
    most = _MOST_EXAMPLES if helped else min(_MOST_LISTINGS_EACH * size, _MOST_EXAMPLES)
    if (count := sum(type(each) is Listing for each in listings)) > most:
        return False
    leaves = np.flatnonzero(model.tree.ends == np.arange(1, size + 1)).tolist()
    described = sum(len(typical_words(model.descriptions[leaf])) > 3 for leaf in leaves)
    # Bare names with a listing or more each are better trained on those listings.
    return 2 * described > len(leaves) or (helped and count < len(leaves))


def train(model: Model, listings: Iterable[Listing], options: LinearOptions) -> Arrays:
    pairs = zip(listings, model.listing_categories.tolist(), strict=True)
    listed = [(listing, category) for listing, category in pairs if not isinstance(listing, Document)]
    categories = np.array([category for _, category in listed], np.int32)
    taught = np.array([isinstance(listing, Example) for listing, _ in listed], np.bool)
    texts = as_hits([*(listing for listing, _ in listed), *model.documents])
    words, word_categories = _words(model, set(categories.tolist()))

    space = _Space(model, texts, words, options)
    documents, size = space.documents, len(model.tree)
    unreachable = np.full(size, _UNREACHABLE, np.float32)
    unreachable[word_categories] = 0

    table = _by_words(space.words, word_categories, size)
    if not texts:
        return space.packed(table.times(1 / _USUAL_BEST), unreachable)
    drawn, drawn_categories = _drawn_to_new_topics(model, documents, categories, taught)
    known = np.append(np.arange(len(listed)), drawn)
    categories = np.append(categories, drawn_categories)
    scores = table.scores(documents)
    guesses = (scores + unreachable).argmax(axis=1)
    grounded = scores_at(documents.features, table.features, guesses[:, None])[:, 0] >= _LEAST_BY_WORDS
    guesses[known], grounded[known] = categories, True
    if len(texts) > len(listed) and size > 2:
        two_best = np.partition(scores + unreachable, -2, axis=1)[:, -2:]
        counts = (two_best[:, 1] - two_best[:, 0]).argsort(kind="stable").argsort() / len(scores)
        counts[known] = 1
        table, scores = _with_centroids(table, documents, scores, _members(guesses, counts * grounded, size))
    usual = _usual_best(scores, grounded)
    table, scores = table.times(1 / usual), scores / usual
    if listed:
        target = max(_LISTING_TARGET / usual, 1.2)
        taught = np.append(taught, np.zeros(len(drawn), np.bool))
        aims = np.where(taught, max(_TAUGHT_TARGET, target), target)[:, None] * _one_hot(categories, size)
        table = table.plus(_corrections(documents, scores, known, aims, taught))
    return space.packed(table, unreachable)


def _words(model: Model, listed: set[int]) -> tuple[list[Hit], Ids]:
    """The names and typical words, and their categories. A bare inner category only holds its children."""
    tree, words = model.tree, []
    categories: list[int] = []
    for category in range(ROOT + 1, len(tree)):
        own = typical_words(model.descriptions[category])
        if own or category in listed or tree.ends[category] == category + 1:
            names = [tree.names[category]] if own else [tree.names[category], " ".join(tree.path(category))]
            words += [Hit("", word) for word in (*names, *dict.fromkeys(own))]
            categories += [category] * (len(words) - len(categories))
    return words, np.array(categories, np.int32)


class _Space:
    """Turns the documents and the words into points, and a table back into the weights that searches use."""

    def __init__(self, model: Model, texts: list[Hit], words: list[Hit], options: LinearOptions) -> None:
        hits = [*texts, *words]
        terms = model.encoder.encode(hits)
        self._features = Features.of(terms.keys, np.bincount(terms.weights.indices), len(hits))
        self._wording = WordingFeatures.learn([hits], options.wording.gram_length)
        rows = self._features.rows(terms.keys, terms.weights), self._wording.rows(hits)
        features = sparse.hstack([rows[0] * _TERMS**0.5, rows[1] * _WORDING**0.5], "csr", np.float32)
        # A feature of one or two documents only lets a category remember them, and most features are such.
        spread = np.bincount(features.indices, minlength=features.shape[1])
        spread[features[len(texts) :].indices] += 2
        features.data *= spread[features.indices] > min(len(texts) // 500, 2)
        features.eliminate_zeros()

        vectors = unit(terms.vectors)
        covered = model.encoder.languages is None or model.word_settings.code in model.encoder.languages
        self._vector_share = (_VECTOR if covered else _FOREIGN_VECTOR) ** 0.5
        self._mean = vectors[: len(texts) if len(texts) >= _FEWEST_TO_MEASURE else None].mean(axis=0)
        points = _Points(features, (vectors - self._mean) * np.float32(self._vector_share))
        self.documents, self.words = points.part(slice(len(texts))), points.part(slice(len(texts), None))

    def packed(self, table: _Table, biases: Scores) -> Arrays:
        terms, vectors = len(self._features.rarity), table.vectors.T * np.float32(self._vector_share)
        own, wording = table.features[:terms] * _TERMS**0.5, table.features[terms:] * _WORDING**0.5
        weights = Weights.flat(own, wording, *quantise(vectors), biases - vectors @ self._mean)
        return weights.pack() | self._features.pack() | self._wording.pack()


def _ridge(points: _Points, targets: Vectors, ridges: Scores | float) -> _Table:
    """W = Xᵀ (X Xᵀ + diag(ridges))⁻¹ Y, with each feature's greatest weights. Y is (points, categories)."""
    likeness = points.likeness(points)
    likeness[np.diag_indices(len(likeness))] += ridges
    factor = linalg.cho_factor(likeness, overwrite_a=True, check_finite=False)
    shares = np.ascontiguousarray(linalg.cho_solve(factor, targets, check_finite=False), np.float32)
    by_feature = points.features.T.tocsr()
    used = np.flatnonzero(np.diff(by_feature.indptr))
    kept = min(_CATEGORIES_PER_FEATURE, targets.shape[1])
    columns, values = np.empty((len(used), kept), np.int32), np.empty((len(used), kept), np.float32)
    for span in spans(len(used)):
        weights = by_feature[used[span]] @ shares
        columns[span] = np.argpartition(np.abs(weights), -kept, axis=1)[:, -kept:]
        values[span] = np.take_along_axis(weights, columns[span], axis=1)
    starts = np.append(0, kept * (np.diff(by_feature.indptr) > 0).cumsum()).astype(np.int32)
    shape = by_feature.shape[0], targets.shape[1]
    return _Table(
        sparse.csr_array((values.ravel(), columns.ravel(), starts), shape), points.vectors.T @ shares
    )


def _by_words(words: _Points, categories: Ids, size: int) -> _Table:
    """Where there are too many words, a few of one category make one example together."""
    together = -(-len(categories) // _MOST_EXAMPLES)
    places = np.arange(len(categories)) - categories.searchsorted(categories)
    examples = (places % together == 0).cumsum() - 1
    shares = _members(examples, np.full(len(examples), together**-0.5), examples[-1] + 1)
    return _ridge(words.mixed(shares), shares @ _one_hot(categories, size), _WORD_RIDGE)


def _usual_best(scores: Vectors, grounded: Mask) -> float:
    """The best score of a document that its category covers. The fewer those are, the higher the bar."""
    if len(scores) < _FEWEST_TO_MEASURE:
        return _USUAL_BEST
    usual = min(_USUAL_SHARE * float(np.percentile(scores.max(axis=1), 90)), _GREATEST_USUAL)
    return max(usual, _LEAST_USUAL) * (1 + 3 * max(_WELL_COVERED - float(grounded.mean()), 0))


def _with_centroids(
    table: _Table, documents: _Points, scores: Vectors, members: sparse.csr_array
) -> tuple[_Table, Vectors]:
    """The table and its scores, with the centroids' in equal part. `members` is (categories, documents)."""
    centroids = documents.mixed(scaled(members, 1 / (members.sum(axis=1) + _SHRINKAGE)))
    added = _ridge(centroids, np.eye(members.shape[0], dtype=np.float32), _CENTROID_RIDGE)
    more = added.scores(documents)
    factor = float(scores.std() / max(more.std(), 1e-9))
    return table.plus(added.times(factor)).times(0.5), (scores + np.float32(factor) * more) * np.float32(0.5)


def _drawn_to_new_topics(model: Model, documents: _Points, categories: Ids, taught: Mask) -> tuple[Ids, Ids]:
    """The unsorted documents that are most like the examples of a topic with no words, and those topics.

    A few examples are too little against a rival's typical words, so these documents count as listings.
    """
    drawn: dict[int, int] = {}
    for category in np.unique(categories[taught]).tolist():
        own = np.flatnonzero(categories == category)
        if model.descriptions[category] or len(own) > _ENOUGH_EXAMPLES:
            continue
        likeness = documents.likeness(documents.part(own))
        likeness[own, np.arange(len(own))] = 0
        means = likeness.mean(axis=1)
        means[own] *= len(own) / max(len(own) - 1, 1)  # An example's likeness to itself is left out.
        nearest = len(categories) + np.argsort(-means[len(categories) :])[: _MOST_DRAWN * len(own)]
        least = _NEAR * max(means[own].mean(), means[nearest[:1]].sum() * _NEAR)
        drawn |= dict.fromkeys(nearest[means[nearest] >= least].tolist(), category)
    return np.array(list(drawn), np.int32), np.array(list(drawn.values()), np.int32)


def _corrections(documents: _Points, scores: Vectors, known: Ids, aims: Scores, taught: Mask) -> _Table:
    """Weights for what the scores of the `known` documents lack of their `aims`."""
    others = np.setdiff1d(np.arange(len(scores)), known)
    anchors = others[: max(_ANCHORS - len(known), 0)]
    lacking = np.pad((aims - scores[known]).astype(np.float32), [(0, len(anchors)), (0, 0)])
    ridges = np.append(np.where(taught, _TAUGHT_RIDGE, _LISTING_RIDGE), np.full(len(anchors), _ANCHOR_RIDGE))
    return _ridge(documents.part(np.append(known, anchors)), lacking, ridges)


def _members(groups: Ids, shares: Sequence[float] | Scores, size: int) -> sparse.csr_array:
    """(groups, members) Each member's share, in the row of its group."""
    return sparse.csr_array((shares, (groups, np.arange(len(groups)))), (size, len(groups)), np.float32)


def _one_hot(categories: Ids, size: int) -> Vectors:
    return np.eye(size, dtype=np.float32)[categories]
