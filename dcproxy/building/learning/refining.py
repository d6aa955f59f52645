"""Lets the names decide how fine the topics are: a cluster is kept only if a name covers it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from dcproxy.building.learning.clusters import Clustering
from dcproxy.building.learning.naming import Name, Naming, meaning
from dcproxy.contracts.given import Ids

# A cluster whose name covers less than the first share is cut up. Below the second, it cannot stay whole.
_GOOD_FIT, _LEAST_FIT = 0.45, 0.35
_LEAST_WORTH = 0.05
# A cluster is also cut up if the names of its parts are worth this much, and this many times its own.
_CLEAR_WORTH, _CLEARER = 0.3, 1.1


def refined(clusters: Sequence[Ids], clustering: Clustering, naming: Naming) -> list[Ids]:
    """Documents that no name covers are left out. Clusters that have the same name become one."""
    by_name: dict[frozenset[str], list[Ids]] = defaultdict(list)
    for cluster in clusters:
        for part, name in _named(cluster, clustering, naming):
            by_name[meaning(str(name))].append(part)
    return [np.sort(np.concatenate(each)) for each in by_name.values()] if len(by_name) > 1 else [*clusters]


def _named(cluster: Ids, clustering: Clustering, naming: Naming) -> Iterator[tuple[Ids, Name]]:
    """The cluster itself, or those of its parts that have a good name."""
    whole = naming.best(cluster)
    found = ((part, naming.best(part)) for part in clustering.parts(cluster))
    parts = [(part, name) for part, name in found if _fits(name, _GOOD_FIT)]
    share = sum(len(part) for part, _ in parts) / len(cluster)
    worth = sum(len(part) * name.worth for part, name in parts) / len(cluster)
    clearer = worth >= max(_CLEAR_WORTH, _CLEARER * whole.worth)
    if not clearer and _fits(whole, _GOOD_FIT if share >= 0.5 else _LEAST_FIT):
        yield cluster, whole
    else:
        yield from parts


def _fits(name: Name, least: float) -> bool:
    return name.fit >= least and name.worth >= _LEAST_WORTH
