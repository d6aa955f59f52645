"""Stored tags as topics: the filter for a topic, and the answer that a backend's counts make."""

import logging
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Mapping
from typing import TypeVar

from msgspec import Struct

from dcproxy.classify.engine import Engine
from dcproxy.contracts.answer import Answer, CategoryPath, Node, Other, Placement, node_id
from dcproxy.contracts.search import Condition, TagCounts, TagFacet
from dcproxy.contracts.tags import STAMP_PREFIX
from dcproxy.edits.paths import prefixes
from dcproxy.edits.topics import MOST_PINS
from dcproxy.edits.words import is_under
from dcproxy.proxy.topics import category_of, index_ids
from dcproxy.tagging.values import stored_values
from dcproxy.wire.hits import unique_ids

logger = logging.getLogger("dcproxy.edits")

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")

OUTDATED = "some tags name topics that this model lacks, so their documents count higher up or as other"
PINS_REFUSED = "this backend's tags take no pins, so none applies", "move those documents with `words` edits"
_MOST_VALUES = 60_000
"""OpenSearch allows 65,535 buckets in a response, the caller's own included."""
_MOST_PREPARED = 1 << 15
_ROOT = node_id(())
_STAMP, _UNKNOWN = "stamp", "unknown"
"""What stands for the parent of a stamp, and for that of an id which this model lacks."""


class Counted(Struct):
    """A search's answer, and the state of its matches' tags."""

    answer: Answer
    total: int
    untagged: int
    stale: int
    """How many matches lack today's stamp."""
    is_outdated: bool
    """Some were tagged with a category that this model lacks."""

    @property
    def is_useless(self) -> bool:
        """Whether the tree is mostly `other` for want of today's tags, as while tagging catches up."""
        lacking = self.stale if self.is_outdated else self.untagged
        return 2 * self.answer.other.count > self.total and 10 * lacking > self.total


class _Prepared(dict[K, V]):
    """Values that are worked out at their first use. A look-up takes half the time of `lru_cache`'s."""

    def __init__(self, prepare: Callable[[K], V]) -> None:
        self._prepare = prepare

    def __missing__(self, key: K) -> V:
        if len(self) >= _MOST_PREPARED:
            self.clear()
        value = self[key] = self._prepare(key)
        return value


class TagTree:
    """The tags of one engine's model, under its edits. Making one blocks; after that threads may share it."""

    def __init__(self, engine: Engine, field: str, stamp: str = "") -> None:
        """`stamp` is the one that `dcproxy tag` would write today."""
        self.field, self.stamp = field, stamp
        self._engine, self._edits, tree = engine, engine.edits, engine.model.tree
        index_ids(tree)
        shown, added = engine.edits.shown, engine.edits.added
        self._path = path = _Prepared[str, CategoryPath](
            lambda tag: added.get(tag) or category_of(tree, str(tag)) or ()
        )
        """Empty for a stamp, or for an id that this model lacks."""
        self._parent = _Prepared[str, str](
            lambda tag: _STAMP if tag >= STAMP_PREFIX else node_id(path[tag][:-1]) if path[tag] else _UNKNOWN
        )
        self._shown = _Prepared[tuple[str, ...], CategoryPath](
            lambda tags: shown(max((path[tag] for tag in tags), key=len, default=()))
        )
        self._touched = {node_id(prefix) for each in engine.edits.touched for prefix in prefixes(each)}
        """The tags whose counts an edit may change or move."""
        self._top_ids = [node_id(tree.path(each)) for each in tree.children(0)]
        self._top_ids += [tag for tag, each in added.items() if len(each) == 1]
        # The size leaves room for another model's values.
        self._size = min(2 * (len(tree) + len(added)) + 100, _MOST_VALUES)
        self._pins = self._edits.pins
        if len(self._pins) > MOST_PINS:
            self._pins = {}
            logger.warning(
                "the edits pin more than %d hits, so no pin applies to counts from tags", MOST_PINS
            )
        self._pinned: dict[CategoryPath, list[str]] = {}
        for hit, each in self._pins.items():
            self._pinned.setdefault(each, []).append(hit)

    def facet(self, chosen: list[CategoryPath] | None, narrows_facets: bool, with_pins: bool) -> TagFacet:
        """What to ask of the backend. `chosen` are a drill-down's topics; the empty path is `other`."""
        pinned = self._pinned if with_pins else {}
        only = None
        if chosen is not None:
            only = Condition(any_of=[each for path in chosen for each in self._conditions(path)])
            if pinned:
                pins = self._pins.items()
                inside = [hit for hit, path in pins if any(is_under(path, top) for top in chosen)]
                by_tags = Condition(any_of=[only], unless=Condition(ids=list(self._pins)))
                only = Condition(ids=inside, any_of=[by_tags])
        return TagFacet(self.field, self._size, list(pinned.values()), only, narrows_facets)

    def count(self, found: TagCounts, chosen: Collection[CategoryPath] = ()) -> Counted:
        counts, paths = self._edited(found) if self._edits else (found.counts, {})
        ranked = sorted(counts, key=counts.__getitem__, reverse=True)
        parents = list(map(self._parent.__getitem__, ranked))
        if paths:
            parents = [
                node_id(paths[t][:-1]) if t in paths else p for t, p in zip(ranked, parents, strict=True)
            ]
        branches = _branches(counts, ranked, parents, self._engine.method.max_groups, chosen)
        # Counts that are equal keep their order, so reversed, each parent ends with its first child.
        largest_child = dict(zip(reversed(parents), reversed(ranked), strict=True))
        tree, nodes = self._nodes(counts, paths, branches, largest_child)

        stamped = current = counts.get(self.stamp, 0)
        if parents.count(_STAMP) > (self.stamp in counts):
            stamped = sum(count for value, count in counts.items() if value >= STAMP_PREFIX)
        untagged, total = max(found.total - stamped, 0), max(found.total, stamped) + sum(found.pinned)
        other = Other(max(total - sum([each.count for each in tree]), 0), [])
        # If no hit shows tags, the backend may be hiding the field, and `other` would be a wrong place.
        shows_tags = untagged == found.total or any(self.field in each.values for each in found.documents)
        placements = self._placements(found) if shows_tags else []
        for each in placements:
            path = each.path
            while path and path not in nodes:
                path = path[:-1]
            (nodes[path] if path else other).hits.append(each.id)
        answer = Answer(
            self._engine.model.hash, len(placements), tree, other, placements, False, "all", total
        )
        return Counted(answer, total, untagged, max(found.total - current, 0), _UNKNOWN in largest_child)

    def lacking(self, tags: Collection[str]) -> list[str]:
        """The ids that are not among `tags`, although their parents' are, or they are top-level."""
        tree = self._engine.model.tree
        parents = [0, *(tree.find(path) for tag in tags if (path := self._path[tag]))]
        children = (child for parent in parents if parent is not None for child in tree.children(parent))
        return [tag for child in children if (tag := node_id(tree.path(child))) not in tags]

    def _conditions(self, shown: CategoryPath) -> list[Condition]:
        found = [
            Condition(tags=[tag], unless=Condition(tags=left_out) if left_out else None)
            for tag, left_out in self._edits.cover(shown)
        ]
        return found if shown else [*found, Condition(everything=True, unless=Condition(tags=self._top_ids))]

    def _edited(self, found: TagCounts) -> tuple[dict[str, int], dict[str, CategoryPath]]:
        """The count of each topic as it is shown, and the paths of those that an edit concerns, by id."""
        counts = dict(found.counts)
        touched = sorted(self._touched & counts.keys())
        added = self._edits.recount({path: counts.pop(tag) for tag in touched if (path := self._path[tag])})
        added.pop((), None)
        for path, count in zip(self._pinned, found.pinned, strict=False):
            for prefix in prefixes(path) if count else ():
                added[prefix] = added.get(prefix, 0) + count
        paths = {node_id(path): path for path in added}
        for topic, path in paths.items():
            counts[topic] = counts.get(topic, 0) + added[path]
        return counts, paths

    def _nodes(
        self,
        counts: Mapping[str, int],
        edited: dict[str, CategoryPath],
        branches: dict[str, list[str]],
        largest_child: dict[str, str],
    ) -> tuple[list[Node], dict[CategoryPath, Node]]:
        """The tree, as yet without hits, and each of its nodes by its path."""
        nodes: dict[CategoryPath, Node] = {}
        tree: list[Node] = []
        waiting = [(branches[_ROOT], 0, tree)]
        for topics, depth, siblings in waiting:
            for topic in topics:
                count = counts[topic]
                while (
                    topic in largest_child and counts[largest_child[topic]] == count
                ):  # A chain is one node.
                    topic = largest_child[topic]
                path = edited.get(topic) or self._path[topic]
                node = nodes[path] = Node(topic, " > ".join(path[depth:]), path, count, [], [])
                siblings.append(node)
                if topic in branches:
                    waiting.append((branches[topic], len(path), node.children))
        return tree, nodes

    def _placements(self, found: TagCounts) -> list[Placement]:
        placements, pins = [], self._pins if found.pinned else {}
        for hit, document in zip(unique_ids(found.documents), found.documents, strict=True):
            path = (
                pins[hit] if hit in pins else self._shown[tuple(stored_values(document.values, self.field))]
            )
            placements.append(Placement(hit, path, 1.0 if path else 0.0, None, path, False, hit in pins))
        return placements


def _branches(
    counts: Mapping[str, int],
    ranked: list[str],
    parents: list[str],
    most: int,
    chosen: Collection[CategoryPath],
) -> dict[str, list[str]]:
    """The ids of the children to show under each id. `ranked` are all ids, largest first, with `parents`.

    Shown are the top level, every child along a chosen path, and the `most` largest topics below the top.
    A child that has all its parent's matches is not counted among those, since the two make one node.
    """
    opened = {_ROOT, *(node_id(prefix) for path in chosen for prefix in prefixes(path))}
    branches, pairs = defaultdict(list), zip(ranked, parents, strict=True)
    for topic, parent in pairs:
        branches[parent].append(topic)
        most -= parent not in (_ROOT, _STAMP, _UNKNOWN) and counts[topic] != counts.get(parent)
        if most <= 0:
            break
    for topic, parent in pairs:
        if parent in opened:
            branches[parent].append(topic)
    return branches
