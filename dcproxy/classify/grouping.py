"""The stage `group`: the hits that are about the same thing, by the chosen grouper."""

import numpy as np

from dcproxy.classify.reading import Reading
from dcproxy.contracts.method import Grouper, Ids
from dcproxy.errors import PluginError


def find_groups(grouper: Grouper, reading: Reading) -> Ids:
    """(hits,) Each hit's group, numbered from 0."""
    groups = np.asarray(grouper.group(reading))
    if groups.shape != (len(reading.search.hits),) or groups.dtype.kind not in "iu":
        raise PluginError(f"the grouper {grouper.name!r} must return a whole number for each hit")
    numbered: Ids = np.unique(groups, return_inverse=True)[1]
    return numbered
