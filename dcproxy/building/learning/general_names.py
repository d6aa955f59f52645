"""Broad names that the documents need not hold, such as Mathematics, from the starter directory."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from dcproxy.building.loading import open_model
from dcproxy.classify.engine import Engine
from dcproxy.config.method import MethodSettings
from dcproxy.config.registry import Registry
from dcproxy.contracts.answer import CategoryPath, Hit
from dcproxy.contracts.given import Ids, Mask, Scores
from dcproxy.model.tree import ROOT, subtrees

_DOCUMENTS_SORTED, _FEWEST_DOCUMENTS = 12_000, 8
# A category names a topic if it takes this share of the topic's documents, and the topic that share of its.
_OF_THE_TOPIC, _OF_THE_CATEGORY = 0.55, 0.4
# A topic stands under a category that takes this share of its documents.
_UNDER = 0.5


class GeneralNames:
    """The starter directory is English, so this serves only English documents."""

    def __init__(self, hits: Sequence[Hit], registry: Registry) -> None:
        model = open_model(None, registry)
        paths = Engine(model, MethodSettings(), registry).categorise(hits[:_DOCUMENTS_SORTED])
        self._tree = model.tree
        self._under = sparse.csr_array(subtrees(model.tree).T)[[model.tree.nearest(each) for each in paths]]
        """(documents sorted, categories) 1 at a document's category and its ancestors."""
        self._totals = self._under.sum(axis=0)

    def _shares(self, members: Ids) -> Scores:
        """(categories,) The share of these documents that each takes. Zero if too few were sorted."""
        known = members[members < self._under.shape[0]]
        shares: Scores = (
            self._under[known].sum(axis=0) / max(len(known), 1) * (len(known) >= _FEWEST_DOCUMENTS)
        )
        shares[ROOT] = 0
        return shares

    def name(self, members: Ids) -> str:
        """The narrowest category that covers these documents and few others, or nothing."""
        shares, known = self._shares(members), (members < self._under.shape[0]).sum()
        fitting = (shares >= _OF_THE_TOPIC) & (shares * known >= _OF_THE_CATEGORY * self._totals)
        return "".join(self._deepest(fitting)[-1:])

    def path(self, members: Ids) -> CategoryPath:
        """The narrowest category that covers these documents."""
        return self._deepest(self._shares(members) >= _UNDER)

    def _deepest(self, categories: Mask) -> CategoryPath:
        return max(map(self._tree.path, np.flatnonzero(categories).tolist()), key=len, default=())
