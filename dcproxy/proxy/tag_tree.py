"""Stored tags as topics: the filter for a topic, and the answer that a backend's counts make."""

import heapq
from collections import defaultdict
from functools import lru_cache

from dcproxy.classify.engine import Engine
from dcproxy.contracts.answer import Answer, CategoryPath, Node, Other, Placement, node_id
from dcproxy.contracts.search import Condition, TagCounts, TagFacet
from dcproxy.contracts.tags import STAMP_PREFIX
from dcproxy.proxy.topics import category_of, index_ids
from dcproxy.tagging.values import stored_values
from dcproxy.wire.hits import unique_ids

_MOST_VALUES = 60_000
"""OpenSearch allows 65,535 buckets in a response, the caller's own included."""
_IDS_REMEMBERED = 1 << 16
_MOST_PINS = 1000
"""Every search carries the pinned ids, so past this number pins are not applied."""

Counts = dict[CategoryPath, int]
"""The matches at or under each topic."""


class TagTree:
    """The tags of one engine's model, under its edits. Making one blocks; after that threads may share it."""

    def __init__(self, engine: Engine, field: str) -> None:
        self.field = field
        self._engine, self._edits, tree = engine, engine.edits, engine.model.tree
        index_ids(tree)
        self._category = lru_cache(_IDS_REMEMBERED)(lambda value: category_of(tree, value))
        self._top_ids = [node_id(tree.path(each)) for each in tree.children(0)]
        self._size = min(2 * len(tree) + 100, _MOST_VALUES)  # It leaves room for another model's values.
        self._pins = self._edits.pins if len(self._edits.pins) <= _MOST_PINS else {}
        self._pinned: dict[CategoryPath, list[str]] = {}
        for hit, path in self._pins.items():
            self._pinned.setdefault(path, []).append(hit)

    def facet(self, chosen: list[CategoryPath] | None, narrows_facets: bool, with_pins: bool) -> TagFacet:
        """What to ask of the backend. `chosen` are a drill-down's topics; the empty path is `other`."""
        pinned = self._pinned if with_pins else {}
        only = None
        if chosen is not None:
            only = Condition(any_of=[each for path in chosen for each in self._conditions(path)])
            if pinned:
                inside = [hit for hit, path in self._pins.items() if any(_under(path, top) for top in chosen)]
                by_tags = Condition(any_of=[only], unless=Condition(ids=list(self._pins)))
                only = Condition(ids=inside, any_of=[by_tags])
        return TagFacet(self.field, self._size, list(pinned.values()), only, narrows_facets)

    def answer(self, found: TagCounts, chosen: list[CategoryPath]) -> tuple[Answer, int]:
        """The answer, and how many of its matches were never tagged."""
        counts = self._counts(found)
        stamped = sum(count for value, count in found.counts.items() if value.startswith(STAMP_PREFIX))
        untagged = max(found.total - stamped, 0)
        total = max(found.total, stamped) + sum(found.pinned)
        placements = self._placements(found) if untagged == found.total or self._shows_tags(found) else []
        branches = _branches(counts, self._engine.method.max_groups, chosen)
        hits = defaultdict(list)
        for each in placements:
            path = each.path
            while path not in branches:
                path = path[:-1]
            hits[path].append(each.id)
        tree = [_node(path, 0, branches, counts, hits) for path in branches[()]]
        other = Other(max(total - sum(node.count for node in tree), 0), hits[()])
        model = self._engine.model.hash
        return Answer(model, len(placements), tree, other, placements, False, "all", total), untagged

    def _conditions(self, shown: CategoryPath) -> list[Condition]:
        found = [
            Condition(tags=[tag], unless=Condition(tags=left_out) if left_out else None)
            for tag, left_out in self._edits.cover(shown)
        ]
        return found if shown else [*found, Condition(everything=True, unless=Condition(tags=self._top_ids))]

    def _counts(self, found: TagCounts) -> Counts:
        """A stamp, or an id that this model lacks, counts for no topic."""
        category = self._category
        counts = {path: count for value, count in found.counts.items() if (path := category(value))}
        if self._edits:
            counts = self._edits.recount(counts)
            counts.pop((), None)
        for path, count in zip(self._pinned, found.pinned, strict=False):
            for depth in range(1, len(path) + 1 if count else 0):
                counts[path[:depth]] = counts.get(path[:depth], 0) + count
        return counts

    def _shows_tags(self, found: TagCounts) -> bool:
        """If no hit does, the backend may be hiding the field, and `other` would be a wrong place."""
        return any(self.field in each.values for each in found.documents)

    def _placements(self, found: TagCounts) -> list[Placement]:
        tags = [stored_values(each.values, self.field) for each in found.documents]
        placements, pins = [], self._pins if found.pinned else {}
        for hit, values in zip(unique_ids(found.documents), tags, strict=True):
            path = pins[hit] if hit in pins else self._edits.shown(self._deepest(values))
            placements.append(Placement(hit, path, 1.0 if path else 0.0, None, path))
        return placements

    def _deepest(self, values: list[object]) -> CategoryPath:
        return max(filter(None, map(self._category, map(str, values))), key=len, default=())


def _under(path: CategoryPath, top: CategoryPath) -> bool:
    return path[: len(top) or 1] == top


def _branches(
    counts: Counts, most: int, chosen: list[CategoryPath]
) -> dict[CategoryPath, list[CategoryPath]]:
    """Each topic to show, with its children to show, largest first.

    Those are the top level, the `most` largest topics below it, and every child along a chosen path.
    A child that has all its parent's matches is free, since the two make one node.
    """
    children: dict[CategoryPath, list[tuple[int, CategoryPath]]] = defaultdict(list)
    for path, count in counts.items():
        children[path[:-1]].append((-count, path))
    opened = {(), *(path[:depth] for path in chosen for depth in range(1, len(path) + 1))}
    branches: dict[CategoryPath, list[CategoryPath]] = {(): []}
    queue = sorted(children[()])
    while queue:
        negative, path = heapq.heappop(queue)
        parent = path[:-1]
        if parent and -negative != counts[parent]:
            most -= 1
            if most < 0 and parent not in opened:
                continue
        branches[parent].append(path)
        branches[path] = []
        for child in children.get(path, ()):
            if most > 0 or child[0] == negative or path in opened:
                heapq.heappush(queue, child)
    return branches


def _node(
    path: CategoryPath,
    depth: int,
    branches: dict[CategoryPath, list[CategoryPath]],
    counts: Counts,
    hits: dict[CategoryPath, list[str]],
) -> Node:
    """`depth` is that of the node above."""
    count, below = counts[path], branches[path]
    while len(below) == 1 and counts[below[0]] == count and path not in hits:
        path = below[0]
        below = branches[path]
    children = [_node(child, len(path), branches, counts, hits) for child in below]
    return Node(node_id(path), " > ".join(path[depth:]), path, count, hits.get(path, []), children)
