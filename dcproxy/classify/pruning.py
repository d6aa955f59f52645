"""The pruned tree: the candidates and their ancestors."""

from functools import cached_property

import numpy as np

from dcproxy.contracts.method import Ids
from dcproxy.model.tree import ROOT, Tree


class PrunedTree:
    """`contracts.given.PrunedTree` describes the attributes."""

    def __init__(self, tree: Tree, candidates: Ids) -> None:
        self._tree = tree
        ordered = np.sort(np.append(candidates, ROOT))
        self.candidates: Ids = ordered[1:][ordered[1:] != ordered[:-1]]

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
