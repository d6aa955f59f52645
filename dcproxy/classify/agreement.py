"""Under `topics: mixed`, a category without listings is shown as far as similar hits agree on it."""

from dataclasses import dataclass

import numpy as np

from dcproxy.classify.backoff import back_off
from dcproxy.classify.posterior import Evidence
from dcproxy.classify.support import pool
from dcproxy.contracts.given import Ids, Scores
from dcproxy.contracts.method import Shortlists
from dcproxy.kernels.compiler import DoubleRows, Flags, FloatRows, Floats, IntRows, Ints, kernel
from dcproxy.kernels.ranking import renumber, sparse_rows
from dcproxy.text.wording import Wording

# What each feature adds to the log odds that a hit belongs under a category, fitted to model-labelled trees.
_CONSTANT = -0.75
_OWN = 0.95  # √P(category), by the hit's own text.
_POOLED = 2.7  # The same by the mean scores of the hit and its neighbours.
_BRIEF = -6.4  # 1 / (its words + 1): in a short text one ambiguous word can carry a category.
_STRENGTH = 0.9  # Its own odds against "none of these", whatever the rivals.
_FOREIGN_STRENGTH = 1.35  # The same again for a hit that was scored without vectors.
_DEPTH = -0.1
_OFF_SUBJECT = -1.9  # Most of the list stands under another top-level category.

SHORT_LIST = 10
"""A shorter list has too few hits to back each other up, or to show its subject."""
# A group's mean may fall this far short of what one hit needs, and a hit that follows its group that far.
_GROUP_SLACK, _FOLLOWER_SLACK = 0.05, 0.15
_NEIGHBOURS = 12
# A neighbour counts from this likeness on, and fully from that one.
_UNLIKE, _ALIKE = 0.6, 2.5
# A hit's own scores weigh as much as this many neighbours'.
_OWN_WEIGHT = 3.0
# The mean of several hits' scores is lower than a single hit's, whose best is partly luck.
_POOLING_BONUS = 7.0
# A category is considered if it is this likely for some hit.
_LEAST_CONSIDERED, _LEAST_POOLED = 0.2, 0.02


@dataclass(frozen=True)
class Agreement:
    """How likely each hit is to belong under each category that the list may show."""

    categories: Ids
    """(categories,) Ascending from the root, with all their ancestors."""
    paths: Ids
    """(categories, depths) The places of each one's ancestors and itself; then 0."""
    belonging: Scores
    """(hits, categories) 0 for the root."""

    def deepest(self, belonging: Scores, least: float) -> tuple[Ids, Scores]:
        """For each row, the deepest category that is likelier than `least`, and its probability."""
        places = _deepest(belonging, self.paths, least)
        return self.categories[places], belonging[np.arange(len(places)), places]

    def place(self, groups: Ids, least: float) -> tuple[Ids, Scores]:
        """Each hit's category and its probability.

        A hit that fits its group's category takes that one, so that one sense is not spread over many
        siblings. In a long list, a hit that is alone in a category may be there by accident, so it moves up.
        """
        hits, sizes = np.arange(len(groups)), np.bincount(groups)
        means = (groups == np.arange(len(sizes))[:, None]) @ self.belonging / sizes[:, None]
        own = _deepest(self.belonging, self.paths, least)
        shared = _deepest(means, self.paths, least - _GROUP_SLACK)[groups]
        wider = (self.paths[shared, 1:].sum(axis=1) == 0) & (self.paths[own, 0] == shared)
        places = np.where((self.belonging[hits, shared] >= least - _FOLLOWER_SLACK) & ~wider, shared, own)
        if len(hits) >= SHORT_LIST:
            paths = self.paths[places]
            places = (paths * (np.bincount(paths.ravel())[paths] > 1)).max(axis=1)
        return self.categories[places], self.belonging[hits, places]


def agree(
    evidence: Evidence, own: Shortlists, likeness: Scores, wording: Wording, ancestry: Ids
) -> Agreement:
    """`likeness` is (hits, hits)."""
    hits, count = np.arange(len(likeness)), min(_NEIGHBOURS + 1, len(likeness))
    closeness = (likeness - _UNLIKE) / (_ALIKE - _UNLIKE)
    closeness[hits, hits] = np.inf
    nearest = np.argpartition(-closeness, count - 1, axis=1)[:, :count]
    weights = np.where(nearest == hits[:, None], _OWN_WEIGHT, closeness[hits[:, None], nearest].clip(0, 1))
    neighbours = sparse_rows(weights.ravel(), nearest.ravel(), np.arange(len(hits) + 1) * count, len(hits))
    totals = weights.sum(axis=1)
    bonuses = _POOLING_BONUS * (1 - _OWN_WEIGHT / totals)[:, None]
    shared = pool(evidence, neighbours, len(ancestry), bonuses).probabilities()

    best = ancestry[back_off(shared, ancestry, _LEAST_CONSIDERED)[0]]
    categories, places = renumber(best, len(ancestry))
    paths = places[ancestry[categories]]
    shares = np.bincount(places[best[:, 0]], minlength=len(categories)) / len(hits)
    commonest = shares[1:].max(initial=0)
    words = np.bincount(wording.texts >> 1, wording.meaningful, len(hits))
    of_hits = _CONSTANT + _BRIEF / (words + 1)
    # One word is no evidence, unless a neighbour backs it.
    of_hits[words + totals - _OWN_WEIGHT < 2] = -np.inf
    off_subject = (commonest - shares[paths[:, 0]]) * commonest
    of_categories = _DEPTH * (paths > 0).sum(axis=1) + _OFF_SUBJECT * off_subject
    choices = own.categories, own.scores, shared.categories, shared.scores
    belonging = _belonging(*choices, ancestry, places, of_hits, of_categories, wording.covered)
    return Agreement(categories, paths, belonging)


@kernel
def _belonging(
    own_categories: IntRows,
    own_scores: DoubleRows,
    pooled_categories: IntRows,
    pooled_scores: DoubleRows,
    ancestry: IntRows,
    places: Ints,
    of_hits: Floats,
    of_categories: Floats,
    covered: Flags,
) -> FloatRows:
    """(hits, categories) `of_hits` and `of_categories` are the log odds that depend on one of them alone."""
    size = len(of_categories)
    belonging, own, pooled = np.zeros((len(of_hits), size), np.float32), np.zeros(size), np.zeros(size)
    for hit in range(len(of_hits)):
        none = 1.0
        for choice in range(own_categories.shape[1]):
            none -= own_scores[hit, choice]
            for step in ancestry[own_categories[hit, choice]]:
                own[places[step]] += own_scores[hit, choice]
        for choice in range(pooled_categories.shape[1]):
            for step in ancestry[pooled_categories[hit, choice]]:
                pooled[places[step]] += pooled_scores[hit, choice]
        for place in range(1, size):
            if pooled[place] > _LEAST_POOLED:
                strength = np.tanh(np.log(max(own[place] / max(none, 1e-12), 1e-5)) / 10)
                odds = of_hits[hit] + of_categories[place]
                odds += _OWN * np.sqrt(own[place]) + _POOLED * np.sqrt(pooled[place])
                odds += (_STRENGTH + _FOREIGN_STRENGTH * (not covered[hit])) * strength
                belonging[hit, place] = 1 / (1 + np.exp(-odds))
            own[place] = pooled[place] = 0
    return belonging


@kernel
def _deepest(belonging: FloatRows, paths: IntRows, least: float) -> Ints:
    """For each row, the place of the category that gains most above `least` at every step of its path."""
    places = np.zeros(len(belonging), np.int32)
    for row in range(len(belonging)):
        most = 0.0
        for place in range(1, len(paths)):
            if belonging[row, place] >= least:
                gain = 0.0
                for step in paths[place]:
                    if step:
                        gain += belonging[row, step] - least if belonging[row, step] >= least else -np.inf
                if gain > most:
                    most, places[row] = gain, place
    return places
