"""Rolls the hits' own categories up into the few groups that a person can browse."""

import heapq
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

from dcproxy.contracts.answer import CategoryPath


def roll_up(paths: Sequence[CategoryPath], max_groups: int) -> list[CategoryPath]:
    """The group of each hit: a start of its own path, or the empty path for `other`.

    While there are too many groups, the smallest, and of those the deepest, moves up to the nearest
    ancestor that it shares with another group.
    """
    sizes = Counter(path for path in paths if path)
    if len(sizes) <= max_groups:
        return list(paths)
    beneath = Counter(chain.from_iterable(map(_starts, paths)))
    moved: dict[CategoryPath, CategoryPath] = {}
    queue = [(size, -len(path), path) for path, size in sizes.items()]
    heapq.heapify(queue)
    while len(sizes) > max_groups:
        size, _, path = heapq.heappop(queue)
        if sizes.get(path) != size:
            continue
        del sizes[path]
        beneath[path] -= size
        target = path[:-1]
        while target and beneath[target] == size:
            beneath[target] = 0
            target = target[:-1]
        moved[path] = target
        if target:
            sizes[target] += size
            heapq.heappush(queue, (sizes[target], -len(target), target))
    return [_follow(path, sizes, moved) for path in paths]


@lru_cache(1 << 14)
def _starts(path: CategoryPath) -> tuple[CategoryPath, ...]:
    return tuple(path[:depth] for depth in range(1, len(path) + 1))


def _follow(
    path: CategoryPath, groups: Counter[CategoryPath], moved: dict[CategoryPath, CategoryPath]
) -> CategoryPath:
    while path and path not in groups:
        path = moved[path]
    return path
