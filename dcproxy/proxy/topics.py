"""What the ids of `dc.category` mean: which topics they name, and which hits of a window stand under them."""

from threading import Lock
from weakref import WeakKeyDictionary

import msgspec
import numpy as np
from numpy.typing import NDArray

from dcproxy.classify.answer import walk
from dcproxy.contracts.answer import Answer, CategoryPath, node_id
from dcproxy.edits.topics import Edits
from dcproxy.model.tree import Tree
from dcproxy.proxy.outcome import Refusal

OTHER = "other"
"""The id that stands for the hits under no topic."""
ID_LENGTH = 12

Named = dict[str, CategoryPath]
"""The path of each id that is known. That of `other` is empty."""

_ids: WeakKeyDictionary[Tree, tuple[NDArray[np.bytes_], NDArray[np.intp]]] = WeakKeyDictionary()
_indexing = Lock()


def index_ids(tree: Tree) -> tuple[NDArray[np.bytes_], NDArray[np.intp]]:
    """The ids of a model's categories, ascending, and the number of each. The first call blocks."""
    if tree not in _ids:
        with _indexing:
            if tree not in _ids:
                paths = map(tree.path, range(len(tree)))
                ids = np.fromiter(map(node_id, paths), f"S{ID_LENGTH}", len(tree))
                order = ids.argsort()
                _ids[tree] = ids[order], order
    return _ids[tree]


def category_of(tree: Tree, topic: str) -> CategoryPath | None:
    """The model's own path for an id, before any edit."""
    (ids, categories), wanted = index_ids(tree), topic.encode(errors="replace")
    if len(wanted) != ID_LENGTH or (at := ids.searchsorted(wanted)) == len(ids) or ids[at] != wanted:
        return None
    return tree.path(int(categories[at])) or None


def shown_category(edits: Edits, topic: str) -> CategoryPath | None:
    """The path under which the category of an old or new id is shown today."""
    return () if topic == OTHER else edits.topic(topic) or category_of(edits.tree, topic)


def ranks_under(topics: tuple[str, ...], encoded_answer: bytes, edits: Edits) -> tuple[list[int], Named]:
    """The ranks of the hits under any of these topics, and the topics that the answer or the edits know."""
    answer = msgspec.json.decode(encoded_answer, type=Answer)
    paths, nodes = {hit.path for hit in answer.hits}, list(walk(answer.tree))
    starts = {node_id(path[:depth]): path[:depth] for path in paths for depth in range(1, len(path) + 1)}
    chosen: set[str] = set()
    named: Named = {}
    for topic in topics:
        if topic == OTHER:
            named[topic] = ()
            chosen.update(answer.other.hits)
        elif path := edits.topic(topic, paths) or starts.get(topic):
            named[topic] = path
            # The tree decides where it shows the topic, so that its count is the drill-down's total.
            shown = [hit for node in nodes if node.path[: len(path)] == path for hit in node.hits]
            chosen.update(shown or (hit.id for hit in answer.hits if hit.path[: len(path)] == path))
    return [rank for rank, hit in enumerate(answer.hits) if hit.id in chosen], named


def labels(topics: tuple[str, ...], named: Named) -> list[str]:
    """For the log: each topic's path or, where that is not known, its id."""
    return [" > ".join(named.get(topic, ())) or topic for topic in topics]


def unknown_category(topic: str) -> Refusal:
    return Refusal(400, "unknown-category", f"dc.category: the tree has no node {topic[:64]!r}")
