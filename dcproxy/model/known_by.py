"""Works out what each category is known by: listings, a description, or only its name."""

import numpy as np

from dcproxy.contracts.given import Ids, KnownBy, Mask, Scores, Tree
from dcproxy.model.tree import ROOT, subtrees

# A description goes from a few synonyms to a line of typical words between these lengths, in bytes.
_SYNONYMS, _TYPICAL_WORDS = 35, 75
# One category's listings count up to this number, so that it cannot speak for a whole branch.
_MOST_LISTINGS = 4
# Siblings compete, so they should be judged alike: the parent's figure counts as this many more leaves.
_PARENT_WEIGHT = 2


def known_by(tree: Tree, sizes: Ids, description_bytes: Ids) -> KnownBy:
    """A category's shares depend only on its own top-level branch, and most on its nearest relatives."""
    listed = _mean_nearby(tree, np.minimum(sizes, _MOST_LISTINGS), _leaves(tree)).clip(max=1)
    full = np.interp(description_bytes, [_SYNONYMS, _TYPICAL_WORDS], [0, 1])
    described = 1 - _mean_nearby(tree, (1 - full) * (description_bytes > 0), description_bytes > 0)
    described *= np.minimum(description_bytes / _SYNONYMS, 1) * (1 - listed)
    return _shares(listed, described)


def known_by_in_format_1(tree: Tree, sizes: Ids, description_bytes: Ids) -> KnownBy:
    """These models were trained with one choice for the whole directory."""
    listed = sizes.sum() >= len(tree) - 1 or (sizes[_leaves(tree)] == 0).mean() <= 0.5
    described = not listed and (description_bytes >= 100).mean() >= 0.5
    return _shares(np.full(len(tree), listed, float), np.full(len(tree), described, float))


def _leaves(tree: Tree) -> Mask:
    leaves: Mask = tree.ends == np.arange(1, len(tree) + 1)
    return leaves


def _mean_nearby(tree: Tree, values: Scores | Ids, counted: Mask) -> Scores:
    """The sum of the values in each subtree over its counted categories, drawn towards the parent's mean."""
    beneath = subtrees(tree)
    sums, counts, means = beneath @ values, beneath @ counted, np.zeros(len(tree))
    for depth in range(1, int(tree.depths.max()) + 1):
        level = np.flatnonzero(tree.depths == depth)
        inherited = _PARENT_WEIGHT * means[tree.parents[level]]
        means[level] = (sums[level] + inherited) / (counts[level] + _PARENT_WEIGHT)
    return means


def _shares(listed: Scores, described: Scores) -> KnownBy:
    shares = np.array([listed, described, 1 - listed - described], np.float32).round(6).clip(0)
    shares[:, ROOT] = 0
    return KnownBy(*shares)
