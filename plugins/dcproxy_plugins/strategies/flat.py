"""The flat strategy (Deep Classifier, section 3.1)."""

import numpy as np

from dcproxy.contracts.given import PrunedTree
from dcproxy.contracts.method import Selection, SelectionStrategy


class Flat(SelectionStrategy):
    """Each leaf of the pruned tree stands for itself, with all that the directory holds beneath it."""

    name = "flat"

    def select(self, pruned: PrunedTree) -> Selection:
        leaves = pruned.categories[pruned.leaves]
        return Selection(classes=leaves, contests=np.zeros_like(leaves), candidates=leaves)
