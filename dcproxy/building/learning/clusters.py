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

_SMALLEST, _SMALLEST_PART = 3, 12
_NEIGHBOURS, _POINTS_PER_NEIGHBOUR = 15, 5
_ROWS_AT_ONCE = 256
_RESOLUTION, _RESOLUTION_WITHIN = 1.2, 0.7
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

    def clusters(self) -> list[Ids]:
        """The largest first."""
        if len(self._usable) < _SMALLEST:
            return []
        resolution = _RESOLUTION * min(len(self._usable) / _MANY_POINTS, 1) ** 0.25
        return self._joined(self._communities(self._usable, resolution), _SMALLEST, _SAME)

    def parts(self, cluster: Ids) -> list[Ids]:
        """The clusters within one, the largest first."""
        return self._joined(self._communities(cluster, _RESOLUTION_WITHIN), _SMALLEST_PART)

    def _communities(self, members: Ids, resolution: float) -> list[Ids]:
        """By the Leiden algorithm. A higher resolution gives more."""
        rows = self._usable.searchsorted(members)
        graph = self._graph[rows][:, rows]
        links = graph.indptr.astype(np.int64), graph.indices.astype(np.int32), graph.data
        _, found = leiden_csr(*links, len(rows), resolution=resolution, iterations=2, seed=1)
        labels = np.array([found[row] for row in range(len(rows))])
        return [members[labels == label] for label in np.unique(labels)]

    def _joined(self, clusters: list[Ids], smallest: int, same: float = np.inf) -> list[Ids]:
        """Each small cluster joins its nearest. Then so do any two whose centres have the cosine `same`."""
        smallest = max(smallest, int(len(self._usable) * _SMALLEST_SHARE))
        sums = np.array([self._points[members].sum(axis=0) for members in clusters])
        while len(clusters) > 1:
            centres, other = unit(sums), int(np.argmin(list(map(len, clusters))))
            if len(clusters[other]) < smallest:
                cosines = centres @ centres[other]
                cosines[other] = -2
                kept = int(cosines.argmax())
            else:
                cosines = np.triu(centres @ centres.T, 1)
                kept, other = divmod(int(cosines.argmax()), len(clusters))
                if cosines[kept, other] < same:
                    break
            clusters[kept] = np.concatenate([clusters[kept], clusters[other]])
            sums[kept] += sums[other]
            sums = np.delete(sums, other, axis=0)
            del clusters[other]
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
