"""Rolls the hits' own categories up into the few groups that a person can browse."""

from collections import Counter
from collections.abc import Sequence
from heapq import heappop, heappush

from dcproxy.contracts.answer import CategoryPath


def roll_up(
    paths: Sequence[CategoryPath], max_groups: int, loss: int = 1, headings: Sequence[str] = ()
) -> list[CategoryPath]:
    """The group of each hit: a start of its own path, or the empty path for `other`.

    While there are too many groups, the smallest, and of those the deepest, moves up to the nearest
    ancestor that it shares with another group. One bound for `other` counts as `loss` times its size.
    None moves up to the top-level names in `headings`.
    """
    sizes = dict(Counter(filter(None, paths)))
    if len(sizes) <= max_groups:
        return list(paths)
    beneath: dict[CategoryPath, int] = {}
    for path, size in sizes.items():
        while path:
            beneath[path], path = beneath.get(path, 0) + size, path[:-1]
    queue = sorted((size, -len(path), path) for path, size in sizes.items())
    groups = {path: path for path in sizes}
    while len(sizes) > max_groups:
        weight, depth, path = heappop(queue)
        size, target = sizes.get(path, 0), path[:-1]
        while target and (beneath[target] == size or (len(target) == 1 and target[0] in headings)):
            target = target[:-1]
        if weight != size * (1 if target else loss):  # The entry is out of date, or must wait its turn.
            if weight == size:
                heappush(queue, (size * loss, depth, path))
            continue
        del sizes[path]
        while path != target:
            beneath[path] -= size
            path = path[:-1]
        if target:
            sizes[target] = sizes.get(target, 0) + size
            heappush(queue, (sizes[target], -len(target), target))
    for path in groups:
        while groups[path] and groups[path] not in sizes:
            groups[path] = groups[path][:-1]
    return list(map(groups.get, paths, paths))
