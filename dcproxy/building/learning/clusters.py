"""Finds the clusters among points, and nests them.

A cluster is a community in the graph that links each point to its nearest ones. Unlike k-means, that needs
no number of clusters: distinct subjects give many, and subjects that shade into each other give few.
"""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from graspologic_native import leiden_csr
from scipy import sparse
from scipy.cluster.hierarchy import cut_tree, linkage

from dcproxy.console.progress import Progress, throttled
from dcproxy.contracts.given import Ids, Vectors
from dcproxy.text.vectors import unit

Nest: TypeAlias = "int | list[Nest]"
"""A cluster's number, or a group of nests."""

SMALLEST = 3
_NEIGHBOURS, _POINTS_PER_NEIGHBOUR = 15, 5
_ROWS_AT_ONCE = 256
_RESOLUTION, _MOST_DOUBLINGS = 1.7, 10
_SMALLEST_SHARE = 1 / 400
# Two clusters whose centres have a greater cosine are about one thing.
_SAME = 0.7
_MOST_SIBLINGS = 12


def find_clusters(points: Vectors, count: int | None, progress: Progress) -> list[Ids]:
    """Each cluster's points, ascending; the largest cluster first. There are at most `count`, if given."""
    graph = _neighbour_graph(points, throttled(progress))
    smallest = max(SMALLEST, int(len(points) * min(_SMALLEST_SHARE, 0.2 / (count or 1))))
    for doublings in range(_MOST_DOUBLINGS):
        labels = _communities(graph, _RESOLUTION * 2**doublings)
        clusters = _Clusters(points, labels)
        clusters.absorb_small(smallest)
        if len(clusters.members) >= (count or 0):
            break
    clusters.join_alike(count)
    return sorted(map(np.sort, clusters.members), key=lambda members: (-len(members), members[0]))


def _neighbour_graph(points: Vectors, progress: Progress) -> sparse.csr_array:
    """(points, points) 1 where one point is among the other's nearest, and 2 where both are."""
    count = len(points)
    wanted = min(_NEIGHBOURS, max(count // _POINTS_PER_NEIGHBOUR, 1))
    nearest = np.empty((count, wanted), np.int32)
    for start in range(0, count, _ROWS_AT_ONCE):
        progress(f"Compared {start:,} of {count:,} documents")
        cosines = points[start : start + _ROWS_AT_ONCE] @ points.T
        np.fill_diagonal(cosines[:, start:], -2)
        nearest[start : start + _ROWS_AT_ONCE] = cosines.argpartition(-wanted)[:, -wanted:]
    parts = np.ones(nearest.size), np.sort(nearest).ravel(), np.arange(count + 1) * wanted
    graph = sparse.csr_array(parts, shape=(count, count))
    return sparse.csr_array(graph + graph.T)


def _communities(graph: sparse.csr_array, resolution: float) -> Ids:
    """(points,) By the Leiden algorithm. A higher resolution gives more communities."""
    count, links = graph.shape[0], (graph.indptr.astype(np.int64), graph.indices.astype(np.int32), graph.data)
    _, found = leiden_csr(*links, count, resolution=resolution, iterations=2, seed=1)
    return np.array([found[point] for point in range(count)])


class _Clusters:
    """Clusters that can be joined."""

    def __init__(self, points: Vectors, labels: Ids) -> None:
        order = np.argsort(labels, kind="stable")
        self.members: list[Ids] = np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
        self._sums = np.array([points[members].sum(axis=0) for members in self.members])

    def absorb_small(self, smallest: int) -> None:
        while len(self.members) > 1 and (sizes := self._sizes()).min() < smallest:
            small, centres = int(sizes.argmin()), unit(self._sums)
            cosines = centres @ centres[small]
            cosines[small] = -2
            self._join(int(cosines.argmax()), small)

    def join_alike(self, count: int | None) -> None:
        """Down to `count`, the smaller ones first. Without it, only those that are about one thing."""
        while len(self.members) > (count or 1):
            centres, sizes = unit(self._sums), self._sizes()
            costs = 1 - centres @ centres.T
            if count:
                costs *= np.sqrt(np.outer(sizes, sizes) / np.add.outer(sizes, sizes))
            np.fill_diagonal(costs, np.inf)
            if not count and costs.min() > 1 - _SAME:
                return
            self._join(*divmod(int(costs.argmin()), len(costs)))

    def _sizes(self) -> Ids:
        return np.array([len(members) for members in self.members])

    def _join(self, kept: int, other: int) -> None:
        self.members[kept] = np.concatenate([self.members[kept], self.members[other]])
        self._sums[kept] += self._sums[other]
        self._sums = np.delete(self._sums, other, axis=0)
        del self.members[other]


def nest(centres: Vectors, clusters: Sequence[int], levels: int = 3) -> list[Nest]:
    """The top level over these clusters, by Ward's method. A third level comes only under a crowded group."""
    count = len(clusters)
    if levels == 1 or count <= (3 if levels == 3 else _MOST_SIBLINGS):
        return list(clusters)
    groups = min(round(1.6 * count**0.5), _MOST_SIBLINGS if levels == 3 else count // 3)
    labels = cut_tree(linkage(centres[list(clusters)], "ward"), groups)[:, 0]
    parts = [
        [each for each, label in zip(clusters, labels, strict=True) if label == group]
        for group in range(groups)
    ]
    return [part[0] if len(part) == 1 else nest(centres, part, levels - 1) for part in parts]
