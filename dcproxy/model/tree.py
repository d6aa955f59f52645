"""The category tree. Ids follow depth-first order from the root, 0, so a subtree is a range of ids."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
from scipy import sparse

from dcproxy.contracts import given
from dcproxy.contracts.answer import CategoryPath
from dcproxy.contracts.store import Arrays
from dcproxy.model.arrays import Strings
from dcproxy.text.names import lookup_key

ROOT = 0


class Tree:
    """`parents`, `depths` and `ends` are arrays by id. Category i's subtree is the ids i to ends[i] - 1."""

    def __init__(self, arrays: Arrays) -> None:
        self.parents = arrays["tree.parents"]
        self.depths = arrays["tree.depths"]
        self.ends = arrays["tree.ends"]
        self.names = Strings("tree.names", arrays)
        self._paths = lru_cache(1 << 15)(self._path)
        self._children_by_name = lru_cache(1 << 13)(self._name_children)

    @staticmethod
    def pack(paths: Iterable[CategoryPath]) -> tuple[Arrays, dict[CategoryPath, int]]:
        """The arrays of the tree that holds `paths`, and the id of each of its categories."""
        ordered = sorted({path[:depth] for path in paths for depth in range(len(path) + 1)})
        ids = {path: position for position, path in enumerate(ordered)}
        parents = [ids[path[:-1]] for path in ordered]
        ends = list(range(1, len(ordered) + 1))
        for category in reversed(range(len(ordered))):
            ends[parents[category]] = max(ends[parents[category]], ends[category])
        return {
            "tree.parents": np.array(parents, np.int32),
            "tree.depths": np.array([len(path) for path in ordered], np.int32),
            "tree.ends": np.array(ends, np.int32),
            **Strings.pack("tree.names", (path[-1] if path else "" for path in ordered)),
        }, ids

    def __len__(self) -> int:
        return len(self.parents)

    def path(self, category: int) -> CategoryPath:
        return self._paths(category)

    def children(self, category: int) -> list[int]:
        found, child = [], category + 1
        while child < self.ends[category]:
            found.append(child)
            child = int(self.ends[child])
        return found

    def nearest(self, path: Sequence[str]) -> int:
        """The deepest category along `path`. Case and spacing count only where siblings differ by them."""
        category = ROOT
        for name in path:
            children = self._children_by_name(category)
            if (child := children.get(name) or children.get(lookup_key(name))) is None:
                break
            category = child
        return category

    def find(self, path: Sequence[str]) -> int | None:
        category = self.nearest(path)
        return category if self.depths[category] == len(path) else None

    def _path(self, category: int) -> CategoryPath:
        return (*self.path(int(self.parents[category])), self.names[category]) if category else ()

    def _name_children(self, category: int) -> dict[str, int]:
        exact = {self.names[child]: child for child in self.children(category)}
        return {lookup_key(name): child for name, child in exact.items()} | exact


def subtrees(tree: given.Tree) -> sparse.csr_array:
    """(categories, categories) Row i has a one for category i and for each of its descendants."""
    sizes = tree.ends - np.arange(len(tree))
    starts = np.concatenate([[0], np.cumsum(sizes)])
    members = np.arange(starts[-1]) - np.repeat(starts[:-1] - np.arange(len(tree)), sizes)
    return sparse.csr_array(
        (np.ones(len(members), np.float32), members.astype(np.int32), starts.astype(np.int32))
    )


def ancestry(tree: given.Tree) -> given.Ids:
    """(categories, greatest depth) The ids from the top level down to the category, then the root's, 0."""
    table = np.zeros((len(tree), int(tree.depths.max())), np.int32)
    for depth in range(table.shape[1]):
        level = np.flatnonzero(tree.depths == depth + 1)
        table[level] = table[tree.parents[level]]
        table[level, depth] = level
    return table
