"""The ancestor-assistant strategy (Deep Classifier, section 3.3)."""

import numpy as np

from dcproxy.contracts.given import PrunedTree
from dcproxy.contracts.method import Selection, SelectionStrategy


class AncestorAssistant(SelectionStrategy):
    """Each leaf borrows the whole subtree of its farthest ancestor that leads to no other leaf."""

    name = "ancestor-assistant"

    def select(self, pruned: PrunedTree) -> Selection:
        lineage = pruned.lineage(pruned.leaves)
        parents = lineage[:, 1:]
        parent_is_shared = (pruned.child_counts[parents] > 1) | (parents == 0)
        farthest = lineage[np.arange(len(lineage)), parent_is_shared.argmax(axis=1)]
        return Selection(
            classes=pruned.categories[farthest],
            contests=np.zeros_like(farthest),
            candidates=pruned.categories[pruned.leaves],
        )
