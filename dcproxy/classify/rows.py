"""Count rows: how often each word occurs in a category's subtree."""

import numpy as np
from scipy import sparse

from dcproxy.contracts.method import Ids
from dcproxy.contracts.store import Arrays, Store
from dcproxy.model.model import Model


class CountRows:
    """Reads count rows from the model, through the cache when there is one."""

    def __init__(self, model: Model, store: Store | None) -> None:
        self._counts = model.subtree_counts
        self._prefix = model.hash.encode()
        self._store = store

    def __getitem__(self, categories: Ids) -> sparse.csr_array:
        """(categories, words)"""
        if self._store is None or not len(categories):
            return self._counts[categories]
        ids = categories.tolist()
        keys = [b"%b:%d" % (self._prefix, category) for category in ids]
        rows = self._store.fetch("rows", keys, lambda missing: [self._row(ids[place]) for place in missing])
        starts = np.cumsum([0, *(len(row["words"]) for row in rows)], dtype=self._counts.indptr.dtype)
        counts, words = (np.concatenate([row[part] for row in rows]) for part in ("counts", "words"))
        return sparse.csr_array((counts, words, starts), shape=(len(ids), self._counts.shape[1]))

    def _row(self, category: int) -> Arrays:
        span = slice(*self._counts.indptr[category : category + 2])
        return {"words": self._counts.indices[span], "counts": self._counts.data[span]}
