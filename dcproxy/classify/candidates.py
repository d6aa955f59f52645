"""Finds the categories that a search's hits may go to, and the pruned tree that they make."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from dcproxy.classify.reading import Reading
from dcproxy.contracts.answer import CategoryPath
from dcproxy.contracts.method import Ids, Mask, Shortlists
from dcproxy.errors import InputError
from dcproxy.kernels.ranking import best_products
from dcproxy.model.model import Model
from dcproxy.model.tree import ROOT, Tree


def query_candidates(model: Model, query_words: Ids, limit: int, allowed: Mask | None = None) -> Ids:
    """The categories that match the query best."""
    if not limit or not len(query_words):
        return np.zeros(0, np.int32)
    index = model.index
    rows = [slice(index.indptr[word], index.indptr[word + 1]) for word in query_words]
    categories, scores = (np.concatenate([part[row] for row in rows]) for part in (index.indices, index.data))
    if len(rows) > 1:
        categories, places = np.unique(categories, return_inverse=True)
        scores = np.bincount(places, scores, len(categories))
    best: Ids = categories[np.argsort(-scores, kind="stable")]
    return (best if allowed is None else best[allowed[best]])[:limit]


def indexed_shortlists(model: Model, reading: Reading, limit: int, allowed: Mask | None) -> Shortlists:
    """The categories that match each hit best, as if it were a query."""
    return Shortlists(*best_products(reading.counts, model.index[reading.words], limit, allowed))


def extended(shortlists: Shortlists, candidates: Ids) -> Shortlists:
    """The shortlists, with the candidates that they lack at a score of 0."""
    if not len(candidates):
        return shortlists
    present = (shortlists.categories.T[:, None, :] == candidates[:, None]).any(axis=0).T
    added = np.where(present, ROOT, candidates)
    return Shortlists(
        np.hstack([shortlists.categories, added]),
        np.hstack([shortlists.scores, np.zeros(added.shape, shortlists.scores.dtype)]),
    )


def named_candidates(tree: Tree, paths: Iterable[CategoryPath], phrases: bool) -> Ids | None:
    """The ids of the candidates that came with a search.

    With `phrases`, a path may end in one, and stands for its category. A phrase alone limits nothing, so
    if there are only such, the method finds its own candidates.
    """
    found = []
    for path in paths:
        category = tree.find(path)
        if category is None and phrases:
            category = tree.find(path[:-1])
        if category is None or not path:
            raise InputError(f"the candidate {list(path)} is not a category of the model")
        found.append(category)
    return np.array(found, np.int32) if any(found) or not found else None


class PrunedTree:
    """`contracts.given.PrunedTree` describes the attributes."""

    def __init__(self, tree: Tree, candidates: Ids) -> None:
        self._tree = tree
        chosen = np.zeros(len(tree), np.bool)
        chosen[candidates], chosen[ROOT] = True, False
        self.candidates: Ids = chosen.nonzero()[0]

    @cached_property
    def categories(self) -> Ids:
        levels = [np.array([ROOT]), self.candidates]
        while levels[-1].any():
            levels.append(self._tree.parents[levels[-1]])
        return np.unique(np.concatenate(levels))

    @cached_property
    def parents(self) -> Ids:
        parents: Ids = self.categories.searchsorted(self._tree.parents[self.categories])
        return parents

    @cached_property
    def child_counts(self) -> Ids:
        return np.bincount(self.parents[1:], minlength=len(self.categories))

    @cached_property
    def leaves(self) -> Ids:
        return np.flatnonzero(self.child_counts == 0)

    def lineage(self, nodes: Ids) -> Ids:
        steps = [nodes]
        while steps[-1].any():
            steps.append(self.parents[steps[-1]])
        return np.stack(steps, axis=1)
