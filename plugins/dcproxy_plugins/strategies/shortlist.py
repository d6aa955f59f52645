"""The default strategy."""

import numpy as np

from dcproxy.contracts.given import PrunedTree
from dcproxy.contracts.method import Selection, SelectionStrategy


class Shortlist(SelectionStrategy):
    """Each hit chooses among its own candidates and the query's, inner categories too."""

    name = "shortlist"

    def select(self, pruned: PrunedTree) -> Selection:
        candidates = pruned.candidates
        return Selection(candidates, np.zeros_like(candidates), candidates, shortlisted=True)
