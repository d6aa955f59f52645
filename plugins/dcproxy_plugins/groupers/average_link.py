"""The default grouper."""

import numpy as np
from pydantic import Field

from dcproxy.contracts.given import Ids, Reading
from dcproxy.contracts.method import Grouper
from dcproxy.contracts.plugin import Options
from dcproxy.toolkit.method import FloatRows, Ints, kernel
from dcproxy.toolkit.wording import read_likeness

_FAR = -1e9
_ROUNDS = 2
# A large group's parts are clear if they are this much less alike than its average pair.
_GAP = 0.3
_FEWEST_TO_SPLIT, _SMALLEST_PART = 10, 3
# A group's pull on a hit is its members' summed likeness, divided by their number to this power.
_SIZE_POWER = 0.3


class AverageLinkOptions(Options):
    least_likeness: float = Field(0.5, allow_inf_nan=False)
    """How far above the list's average, in standard deviations, two groups must be alike to merge."""
    least_pull: float = Field(0.15, allow_inf_nan=False)
    """After merging, a hit moves to the group that it is most like, if it is this far above the average."""
    large_share: float = Field(0.65, gt=0)
    """A group with this share of the hits is split into subtopics, where it has clear parts."""


class AverageLink(Grouper):
    """Joins the most alike hits first, by their words, their runs of letters and their vectors."""

    name = "average-link"
    options_model = AverageLinkOptions
    options: AverageLinkOptions

    def group(self, reading: Reading) -> Ids:
        likeness = reading.once(read_likeness)
        groups = _settle(likeness, _group(likeness, self.options.least_likeness), self.options.least_pull)
        largest = np.flatnonzero(groups == np.bincount(groups).argmax())
        if len(largest) >= max(_FEWEST_TO_SPLIT, self.options.large_share * len(groups)):
            within = likeness[np.ix_(largest, largest)]
            mean = (within.sum() - within.trace()) / (within.size - len(within))
            parts = _group(within, mean - _GAP)
            sizes = np.bincount(parts)
            groups[largest] = largest[np.where(sizes[parts] >= _SMALLEST_PART, parts, sizes.argmax())]
        return groups


@kernel
def _settle(likeness: FloatRows, merged: Ints, least: float) -> Ints:
    """Merging never undoes an early mistake, so each hit then chooses its group anew."""
    size = len(merged)
    groups, before, members = np.empty(size, np.int32), np.empty(size, np.int32), np.zeros(size, np.int32)
    pulls, firsts = np.zeros(size, np.float32), np.empty(size, np.int32)
    for turn in range(_ROUNDS):
        for hit in range(size):
            before[hit], members[hit], firsts[hit] = groups[hit] if turn else merged[hit], 0, -1
        for hit in range(size):
            members[before[hit]] += 1
        for hit in range(size):
            for other in range(size):
                pulls[before[other]] += (likeness[hit, other] - least) * (other != hit)
            most, chosen = 0.0, -1
            for group in range(size):
                if pulls[group] > most:
                    pull = pulls[group] / (members[group] - (before[hit] == group)) ** _SIZE_POWER
                    if pull > most:
                        most, chosen = pull, group
                pulls[group] = 0
            # A group is named by its first member again, and a hit that nothing pulls by itself.
            if chosen >= 0 and firsts[chosen] < 0:
                firsts[chosen] = hit
            groups[hit] = firsts[chosen] if chosen >= 0 else hit
    return groups


@kernel
def _group(similarity: FloatRows, least: float) -> Ints:
    """Each row's group, named by its first member. Groups merge while their mean similarity is above `least`.

    A chain leads from a group to its nearest until two are each other's nearest, and those merge. A mean
    never exceeds its parts, so a group with none near enough is finished.
    """
    size = len(similarity)
    means, members = np.empty((size, size), np.float32), np.zeros(size, np.float32)
    groups, chain = np.empty(size, np.int32), np.empty(size, np.int32)
    for row in range(size):
        for other in range(row):
            means[row, other] = means[other, row] = similarity[row, other]
        groups[row], members[row], means[row, row] = row, 1, _FAR
    for start in range(size):
        length = 0
        while members[start]:
            if not length:
                chain[0], length = start, 1
            last = chain[length - 1]
            nearest = before = chain[max(length - 2, 0)]
            most = means[last, nearest]
            for other in range(size):
                if means[last, other] > most and members[other]:
                    nearest, most = other, means[last, other]
            if not most > least:
                members[last], length = 0, length - 1
            elif nearest != before:
                chain[length], length = nearest, length + 1
            else:
                kept, gone = min(last, nearest), max(last, nearest)
                share = members[gone] / (members[kept] + members[gone])
                for other in range(size):
                    mean = means[kept, other] + share * (means[gone, other] - means[kept, other])
                    means[kept, other] = means[other, kept] = mean
                members[kept] += members[gone]
                members[gone], groups[gone], means[kept, kept], length = 0, kept, _FAR, length - 2
    for row in range(size):
        groups[row] = groups[groups[row]]
    return groups
