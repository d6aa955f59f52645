"""An answer's counts in the form of InstantSearch's hierarchical menu."""

from collections.abc import Iterator

from dcproxy.contracts.answer import CategoryPath, Node

SEPARATOR = " > "


def facet_levels(tree: list[Node]) -> dict[str, dict[str, int]]:
    """`{"lvl0": {"Science": 21}, "lvl1": {"Science > Biology": 21}}`. A merged chain fills all its levels."""
    levels: dict[str, dict[str, int]] = {}
    for path, count in path_counts(tree):
        level, name = levels.setdefault(f"lvl{len(path) - 1}", {}), SEPARATOR.join(path)
        level[name] = level.get(name, 0) + count
    return levels


def path_counts(nodes: list[Node], depth: int = 0) -> Iterator[tuple[CategoryPath, int]]:
    """Each path in a tree with its count, also those inside a merged chain."""
    for node in nodes:
        for length in range(depth + 1, len(node.path) + 1):
            yield node.path[:length], node.count
        yield from path_counts(node.children, len(node.path))
