"""Finds the groups of documents that are alike.

A cluster is a community in the graph that links each document to its nearest ones. Unlike k-means, that needs
no number of clusters: distinct subjects give many, and subjects that shade into each other give few.
"""

import numpy as np
from graspologic_native import leiden_csr
from scipy import sparse

from dcproxy.building.learning.points import document_points
from dcproxy.contracts.given import Ids, Reading, Vectors
from dcproxy.text.vectors import unit

SMALLEST, _SMALLEST_PART = 3, 12
_NEIGHBOURS, _POINTS_PER_NEIGHBOUR = 15, 5
_ROWS_AT_ONCE = 256
_RESOLUTION, _RESOLUTION_WITHIN, _MOST_DOUBLINGS = 1.2, 0.7, 10
# Fewer points than this get a lower resolution, or chance would cut their subjects up.
_MANY_POINTS = 1500
_SMALLEST_SHARE = 1 / 300
# Two clusters whose centres have a greater cosine are about one thing.
_SAME = 0.7


class Clustering:
    """Positions are those of the reading's hits. One that shares no term with another is in no cluster."""

    def __init__(self, reading: Reading) -> None:
        self._points = document_points(reading)
        self._usable = np.flatnonzero(self._points.any(axis=1))
        self._graph = _neighbour_graph(self._points[self._usable])

    def clusters(self, count: int | None = None) -> list[Ids]:
        """The largest first. There are at most `count`, if given."""
        if len(self._usable) < SMALLEST:
            return []
        resolution = _RESOLUTION * min(len(self._usable) / _MANY_POINTS, 1) ** 0.25
        smallest = max(SMALLEST, int(len(self._usable) * min(_SMALLEST_SHARE, 0.2 / (count or 1))))
        for doublings in range(_MOST_DOUBLINGS):
            clusters = self._communities(self._usable, resolution * 2**doublings, smallest)
            if len(clusters.members) >= (count or 0):
                break
        clusters.join_alike(count)
        return _largest_first(clusters.members)

    def parts(self, cluster: Ids) -> list[Ids]:
        """The clusters within one."""
        smallest = max(_SMALLEST_PART, int(len(self._usable) * _SMALLEST_SHARE))
        return _largest_first(self._communities(cluster, _RESOLUTION_WITHIN, smallest).members)

    def _communities(self, members: Ids, resolution: float, smallest: int) -> "_Clusters":
        """By the Leiden algorithm. A higher resolution gives more."""
        rows = self._usable.searchsorted(members)
        graph = self._graph[rows][:, rows]
        links = graph.indptr.astype(np.int64), graph.indices.astype(np.int32), graph.data
        _, found = leiden_csr(*links, len(rows), resolution=resolution, iterations=2, seed=1)
        labels = np.array([found[row] for row in range(len(rows))])
        order = np.argsort(labels, kind="stable")
        starts = np.flatnonzero(np.diff(labels[order])) + 1
        clusters = _Clusters(self._points, np.split(members[order], starts))
        clusters.absorb_small(smallest)
        return clusters


def _largest_first(clusters: list[Ids]) -> list[Ids]:
    return sorted(map(np.sort, clusters), key=lambda members: (-len(members), members[0]))


def _neighbour_graph(points: Vectors) -> sparse.csr_array:
    """(points, points) 1 where one point is among the other's nearest, and 2 where both are."""
    count = len(points)
    wanted = min(_NEIGHBOURS, max(count // _POINTS_PER_NEIGHBOUR, 1))
    nearest = np.empty((count, wanted), np.int32)
    for start in range(0, count, _ROWS_AT_ONCE):
        cosines = points[start : start + _ROWS_AT_ONCE] @ points.T
        np.fill_diagonal(cosines[:, start:], -2)
        nearest[start : start + _ROWS_AT_ONCE] = cosines.argpartition(-wanted)[:, -wanted:]
    parts = np.ones(nearest.size), np.sort(nearest).ravel(), np.arange(count + 1) * wanted
    graph = sparse.csr_array(parts, shape=(count, count))
    return sparse.csr_array(graph + graph.T)


class _Clusters:
    """Clusters that can be joined."""

    def __init__(self, points: Vectors, members: list[Ids]) -> None:
        self.members = members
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
