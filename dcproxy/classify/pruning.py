"""The pruned tree: the candidates and their ancestors."""

from functools import cached_property

import numpy as np

from dcproxy.contracts.method import Ids
from dcproxy.model.tree import ROOT, Tree


class PrunedTree:
    """Nodes are numbered from the root, 0, in depth-first order. A leaf may be inner in the directory."""

    def __init__(self, tree: Tree, candidates: Ids) -> None:
        self._tree = tree
        ordered = np.sort(np.append(candidates, ROOT))
        self.candidates: Ids = ordered[1:][ordered[1:] != ordered[:-1]]
        """(candidates,) The categories that it was made from, ascending and without the root."""

    @cached_property
    def categories(self) -> Ids:
        """(nodes,) Each node's category."""
        levels = [np.array([ROOT]), self.candidates]
        while levels[-1].any():
            levels.append(self._tree.parents[levels[-1]])
        return np.unique(np.concatenate(levels))

    @cached_property
    def parents(self) -> Ids:
        """(nodes,) Each node's parent node. The root is its own parent."""
        parents: Ids = self.categories.searchsorted(self._tree.parents[self.categories])
        return parents

    @cached_property
    def child_counts(self) -> Ids:
        """(nodes,)"""
        return np.bincount(self.parents[1:], minlength=len(self.categories))

    @cached_property
    def leaves(self) -> Ids:
        """(leaves,) The nodes without children: the paper's category candidates."""
        return np.flatnonzero(self.child_counts == 0)

    def lineage(self, nodes: Ids) -> Ids:
        """(nodes, steps) Each node, its parent, and so on up; padded with the root."""
        steps = [nodes]
        while steps[-1].any():
            steps.append(self.parents[steps[-1]])
        return np.stack(steps, axis=1)
