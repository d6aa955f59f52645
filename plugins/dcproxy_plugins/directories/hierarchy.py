"""Paths from links to parents, as a thesaurus, an ontology or a database table gives them."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping

from dcproxy.contracts.answer import CategoryPath
from dcproxy.contracts.directory import Category, Identifier, Record
from dcproxy.toolkit.directories import checked_path

MOST_LOOPS_NAMED = 5


class Hierarchy:
    """Nodes by id. A node whose name is empty has no category, and its children move up to its parent."""

    def __init__(self, names: Mapping[str, str], parents: Mapping[str, Collection[str]], place: str) -> None:
        self._names = names
        self._place = place
        self._parents = {node: {each for each in parents.get(node, ()) if each in names} for node in names}
        self.loops: list[str] = []
        """Each cycle that was cut, as `A > B > A`."""
        self._order = self._cut_loops()

    def paths(self) -> dict[str, CategoryPath]:
        """Each node's shortest path, and of several the first in alphabetical order.

        A link to a grandparent that another parent already implies is ignored.
        """
        paths: dict[str, CategoryPath] = {}
        ancestors: dict[str, set[str]] = {}
        for node in self._order:
            implied = set[str]().union(*(ancestors[parent] for parent in self._parents[node]))
            direct = [paths[parent] for parent in self._parents[node] - implied]
            shortest = min(filter(None, direct), key=lambda path: (len(path), path), default=())
            paths[node] = checked_path((*shortest, self._names[node]), self._place)
            ancestors[node] = implied | self._parents[node]
        return paths

    def concepts(self, words: Callable[[str], str], report: Callable[[str], None]) -> Iterator[Record]:
        """The URI of each named node, and then its category."""
        for loop in self.loops[:MOST_LOOPS_NAMED]:
            report(f"Warning: {self._place}: the last link of this cycle is left out: {loop}")
        if len(self.loops) > MOST_LOOPS_NAMED:
            report(f"Warning: {self._place}: {len(self.loops):,} cycles were cut in all")
        named = {node: path for node, path in self.paths().items() if self._names[node]}
        yield from (Identifier(named[node], node) for node in sorted(named) if not node.startswith("_:"))
        yield from (Category(*each) for each in sorted((path, words(node)) for node, path in named.items()))

    def _cut_loops(self) -> list[str]:
        """Walks down from the top, and drops each link that leads back. Returns the nodes, parents first."""
        nodes = sorted(self._names, key=lambda node: (bool(self._parents[node]), self._names[node], node))
        children = defaultdict(list)
        for node in nodes:
            for parent in self._parents[node]:
                children[parent].append(node)
        done: dict[str, None] = {}
        for node in (node for node in nodes if node not in done):
            top = self._top_above(node)
            trail = {top: iter(children[top])}
            while trail:
                parent = next(reversed(trail))
                if (child := next(trail[parent], None)) is None:
                    done[trail.popitem()[0]] = None
                elif child in trail:
                    self._parents[child].remove(parent)
                    self._note_loop([*trail, child][[*trail].index(child) :])
                elif child not in done:
                    trail[child] = iter(children[child])
        return list(reversed(done))

    def _top_above(self, node: str) -> str:
        """The node itself if it has no parent. Else a node of the loop that it hangs from."""
        seen = set()
        while self._parents[node] and node not in seen:
            seen.add(node)
            node = min(self._parents[node])
        return node

    def _note_loop(self, nodes: list[str]) -> None:
        names = [self._names[node] or node for node in nodes]
        self.loops.append(" > ".join(names if len(names) <= 10 else [*names[:8], "…", names[-1]]))
