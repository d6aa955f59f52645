"""Each category's whole path, as one table."""

import numpy as np
from numpy.typing import NDArray

from dcproxy.model.tree import Tree


def ancestry(tree: Tree) -> NDArray[np.int32]:
    """(categories, greatest depth) The ids from the top level down to the category, then the root's, 0."""
    table = np.zeros((len(tree), int(tree.depths.max())), np.int32)
    for depth in range(table.shape[1]):
        level = np.flatnonzero(tree.depths == depth + 1)
        table[level] = table[tree.parents[level]]
        table[level, depth] = level
    return table
