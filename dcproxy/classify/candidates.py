"""Finds the categories that a search's hits may go to."""

from collections.abc import Iterable

import numpy as np

from dcproxy.contracts.answer import CategoryPath
from dcproxy.contracts.method import Ids
from dcproxy.directory.model import Model
from dcproxy.directory.tree import ROOT, Tree
from dcproxy.errors import InputError


def query_candidates(model: Model, query_words: Ids, limit: int) -> Ids:
    """The categories that match the query best."""
    matches = model.index[query_words]
    categories, places = np.unique(matches.indices, return_inverse=True)
    scores = np.bincount(places, matches.data, len(categories))
    best: Ids = categories[np.argsort(-scores, kind="stable")[:limit]]
    return best


def named_candidates(tree: Tree, paths: Iterable[CategoryPath]) -> Ids:
    """The ids of the candidates that came with a search."""
    found = []
    for path in paths:
        if not (category := tree.find(path)):
            raise InputError(f"the candidate {list(path)} is not a category of the model")
        found.append(category)
    return np.array(found, np.int32)


def top_level(tree: Tree) -> Ids:
    """The candidates for a query that the directory does not know."""
    return np.array(tree.children(ROOT), np.int32)
