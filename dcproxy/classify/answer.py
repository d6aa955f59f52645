"""The stage `tree`: the answer, assembled from the hits' placements."""

from collections.abc import Iterator, Sequence

import numpy as np

from dcproxy.classify.placing import Placed
from dcproxy.classify.rollup import roll_up
from dcproxy.contracts.answer import Answer, CategoryPath, Hit, Node, Other, Placement, node_id
from dcproxy.model.tree import Tree


def as_placements(tree: Tree, hits: Sequence[Hit], placed: Placed) -> list[Placement]:
    """From here on a hit's topic is a path of names."""
    paths = map(tree.path, placed.categories.tolist())
    confidences = placed.confidences.astype(np.float64).round(3).tolist()
    rows = zip(hits, paths, placed.phrases or [""] * len(hits), confidences, strict=True)
    return [
        Placement(hit.id, (*path, phrase) if phrase else path, confidence, None, path)
        for hit, path, phrase, confidence in rows
    ]


def assemble(
    model_hash: str,
    placements: list[Placement],
    max_groups: int,
    calibrated: bool = False,
    loss: int = 1,
    headings: Sequence[str] = (),
) -> Answer:
    groups: dict[CategoryPath, list[str]] = {}
    shown = roll_up([placement.path for placement in placements], max_groups, loss, headings)
    for placement, group in zip(placements, shown, strict=True):
        groups.setdefault(group, []).append(placement.id)
    other = groups.pop((), [])
    phrases = {each.path for each in placements if each.category not in (None, each.path)}
    tree = _nodes(groups, 0, phrases)
    return Answer(model_hash, len(placements), tree, Other(len(other), other), placements, calibrated)


def _nodes(groups: dict[CategoryPath, list[str]], depth: int, phrases: set[CategoryPath]) -> list[Node]:
    """The siblings over `groups`, whose paths agree up to `depth`: largest first, then by best hit."""
    branches: dict[str, dict[CategoryPath, list[str]]] = {}
    for path, hits in groups.items():
        branches.setdefault(path[depth], {})[path] = hits
    return sorted(
        (_node(branch, depth, phrases) for branch in branches.values()), key=lambda node: -node.count
    )


def _node(groups: dict[CategoryPath, list[str]], depth: int, phrases: set[CategoryPath]) -> Node:
    """The node at the deepest path that all of `groups` share, so that single-child chains merge."""
    path, last = min(groups), max(groups)
    while path != last[: len(path)]:
        path = path[:-1]
    hits = groups.pop(path, [])
    children = _nodes(groups, len(path), phrases)
    count = len(hits) + sum(child.count for child in children)
    return Node(
        node_id(path),
        " > ".join(path[depth:]),
        path,
        count,
        hits,
        children,
        "hits" if path in phrases else "directory",
    )


def walk(nodes: list[Node]) -> Iterator[Node]:
    """Every node of a tree, each before its children."""
    for node in nodes:
        yield node
        yield from walk(node.children)
