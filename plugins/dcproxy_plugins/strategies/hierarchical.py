"""The hierarchical strategy (Deep Classifier, section 3.2)."""

import numpy as np
from scipy import sparse

from dcproxy.contracts.given import PrunedTree
from dcproxy.contracts.method import Selection, SelectionStrategy


class Hierarchical(SelectionStrategy):
    """Siblings compete at every fork, and a leaf's probability is the product along its path."""

    name = "hierarchical"

    def select(self, pruned: PrunedTree) -> Selection:
        """An only child has probability 1, so it is no class."""
        rivals = np.flatnonzero(pruned.child_counts[pruned.parents[1:]] > 1) + 1
        rivals = rivals[np.argsort(pruned.parents[rivals], kind="stable")]
        class_of = np.full(len(pruned.categories), -1)
        class_of[rivals] = np.arange(len(rivals))
        steps = class_of[pruned.lineage(pruned.leaves)]
        leaves, _ = np.nonzero(steps >= 0)
        return Selection(
            classes=pruned.categories[rivals],
            contests=np.unique(pruned.parents[rivals], return_inverse=True)[1],
            candidates=pruned.categories[pruned.leaves],
            routes=sparse.csr_array(
                (np.ones(len(leaves)), (leaves, steps[steps >= 0])), shape=(len(steps), len(rivals))
            ),
        )
