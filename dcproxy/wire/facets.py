"""An answer's counts in the form of InstantSearch's hierarchical menu."""

from collections.abc import Iterator

from dcproxy.contracts.answer import Node


def facet_levels(tree: list[Node]) -> dict[str, dict[str, int]]:
    """`{"lvl0": {"Science": 21}, "lvl1": {"Science > Biology": 21}}`. A merged chain fills all its levels."""
    levels: dict[str, dict[str, int]] = {}
    for path, count in _counts(tree, 0):
        level, name = levels.setdefault(f"lvl{len(path) - 1}", {}), " > ".join(path)
        level[name] = level.get(name, 0) + count
    return levels


def _counts(nodes: list[Node], depth: int) -> Iterator[tuple[tuple[str, ...], int]]:
    for node in nodes:
        for length in range(depth + 1, len(node.path) + 1):
            yield node.path[:length], node.count
        yield from _counts(node.children, len(node.path))
