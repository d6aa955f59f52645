"""The pruned tree: the candidates and their ancestors."""

import numpy as np

from dcproxy.contracts.method import Ids
from dcproxy.directory.tree import ROOT, Tree


class PrunedTree:
    """Nodes are numbered from the root, 0, in depth-first order. A leaf may be inner in the directory."""

    def __init__(self, tree: Tree, candidates: Ids) -> None:
        levels = [np.array([ROOT]), candidates]
        while levels[-1].any():
            levels.append(tree.parents[levels[-1]])
        self.categories: Ids = np.unique(np.concatenate(levels))
        """(nodes,) Each node's category."""
        self.parents: Ids = self.categories.searchsorted(tree.parents[self.categories])
        """(nodes,) Each node's parent node. The root is its own parent."""
        self.child_counts: Ids = np.bincount(self.parents[1:], minlength=len(self.categories))
        """(nodes,)"""
        self.leaves: Ids = np.flatnonzero(self.child_counts == 0)
        """(leaves,) The nodes without children: the paper's category candidates."""

    def lineage(self, nodes: Ids) -> Ids:
        """(nodes, steps) Each node, its parent, and so on up; padded with the root."""
        steps = [nodes]
        while steps[-1].any():
            steps.append(self.parents[steps[-1]])
        return np.stack(steps, axis=1)
