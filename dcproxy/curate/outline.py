"""The whole tree as the edits show it, with the sample's documents in it."""

import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from dcproxy.classify.engine import Engine
from dcproxy.classify.rules import Rules
from dcproxy.contracts.answer import CategoryPath, Hit, Node, node_id
from dcproxy.edits.file import composed, key_of
from dcproxy.edits.words import tokens_of

_MOST_NODES = 3000
_MOST_FOUND = 30


def typed_names(text: str) -> CategoryPath:
    """The path that an editor typed, or copied from the page."""
    return tuple(filter(None, (composed(" ".join(name.split())) for name in re.split("[>›]", text))))


class Outline:
    """A *shown* path has the names that a visitor sees. A *filed* path is how the edits file names it."""

    def __init__(
        self,
        engine: Engine,
        hits: Sequence[Hit],
        categories: Sequence[CategoryPath],
        taught: Sequence[CategoryPath] = (),
    ) -> None:
        """`categories` are as tags hold them, one for each hit. `taught` are the categories of examples."""
        self.edits = edits = engine.edits
        self._filed: dict[CategoryPath, CategoryPath] = {(): ()}
        self._in_model: dict[CategoryPath, CategoryPath] = {}
        self._children: defaultdict[CategoryPath, list[CategoryPath]] = defaultdict(list)
        tree, touched = engine.model.tree, set(edits.touched)
        rules = Rules(engine.model, engine.method.include, engine.method.exclude)
        for category in range(1, len(tree)):
            if rules.allowed is None or rules.allowed[category]:
                self._add(path := tree.path(category), path in touched)
        new = (edits.paths.original(path) for path in taught if tree.find(path) is None)
        self._awaited = {edits.shown(path) for path in taught}
        for path in (*edits.added.values(), *edits.pin_targets.values(), *new):
            self._add(path, edited=True)
        self.placed = [
            (hit, edits.pins.get(hit.id, edits.shown(path)))
            for hit, path in zip(hits, categories, strict=True)
        ]
        """Each document with its shown path."""
        self.counts = Counter(path[:depth] for _, path in self.placed for depth in range(len(path) + 1))

    def __contains__(self, shown: CategoryPath) -> bool:
        return bool(shown) and shown in self._filed

    @property
    def is_large(self) -> bool:
        """Whether `nodes` leaves topics out."""
        return len(self._filed) - 1 > _MOST_NODES

    def filed(self, shown: CategoryPath) -> CategoryPath:
        """The names past the last that the tree has stay as they are."""
        known = self.nearest(shown)
        return (*self._filed[known], *shown[len(known) :])

    def in_model(self, shown: CategoryPath) -> CategoryPath:
        """The category under which an example of this topic is saved."""
        known = self.nearest(shown)
        return (*self._in_model.get(known, self._filed[known]), *shown[len(known) :])

    def nearest(self, path: CategoryPath) -> CategoryPath:
        """The deepest topic along a path, in whatever letter case the path was typed."""
        found: CategoryPath = ()
        for name in path:
            if (child := (*found, name)) not in self._filed:
                alike = (each for each in self._children[found] if key_of(each[-1:]) == key_of((name,)))
                if not (child := next(alike, ())):
                    break
            found = child
        return found

    def nodes(self, opened: CategoryPath) -> list[Node]:
        """Of a large tree, the children of the fullest topics and of each topic along `opened`."""
        full, room = {opened[:depth] for depth in range(len(opened) + 1)}, _MOST_NODES
        for parent in sorted(self._children, key=lambda path: (-self.counts[path], len(path))):
            if (room := room - len(self._children[parent])) < 0:
                break
            full.add(parent)

        def below(parent: CategoryPath) -> list[Node]:
            if parent not in full:
                return []
            paths = sorted(self._children.get(parent, ()), key=lambda path: (-self.counts[path], path))
            return [Node(node_id(path), path[-1], path, self.counts[path], [], below(path)) for path in paths]

        return below(())

    def empty(self) -> list[CategoryPath]:
        """The highest topics without a document, but for those whose examples await a training."""
        filled = {path[:depth] for path in self._awaited for depth in range(len(path) + 1)}
        filled.update(self.counts)
        return [path for path in self._filed if path not in filled and path[:-1] in filled]

    def find(self, typed: str) -> dict[str, Any]:
        """The topics in whose paths each typed word starts a word, and the one that the text names outright.

        That is the topic with this whole path, or else the only one whose path ends so.
        """
        words, key = tokens_of(typed), key_of(path := typed_names(typed))

        def fits(path: CategoryPath) -> bool:
            tokens = tokens_of(" ".join(path)) if words else []
            return all(any(token.startswith(word) for token in tokens) for word in words)

        found = [each for each in self._filed if each and fits(each)]
        ending = [each for each in found if key and key_of(each)[-len(key) :] == key]
        whole = self.nearest(path) if path and len(self.nearest(path)) == len(path) else None

        def order(path: CategoryPath) -> tuple[bool, bool, bool, int]:
            return path != whole, path not in ending, not fits(path[-1:]), -self.counts[path]

        exact = whole or (ending[0] if len(ending) == 1 else None)
        return {
            "paths": heapq.nsmallest(_MOST_FOUND, found, key=order),
            "exact": exact,
            "new": (*self.nearest(path), *path[len(self.nearest(path)) :]) if path and not whole else None,
            "namesakes": len(ending),
        }

    def _add(self, path: CategoryPath, edited: bool) -> None:
        filed = shown = path
        if edited:
            paths = self.edits.paths
            if paths.visible(filed := paths.moved(path)) != filed:
                return
            shown = paths.named(filed)
        if shown not in self._in_model or filed == path:
            self._in_model[shown] = path
        while shown not in self._filed:
            self._filed[shown] = filed
            self._children[shown[:-1]].append(shown)
            shown, filed = shown[:-1], filed[:-1]
