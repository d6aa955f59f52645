"""Makes a tree of named topics from clusters. A group is made only if it can be named."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, compress, count, takewhile

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import linkage, to_tree
from scipy.spatial.distance import squareform

from dcproxy.building.learning.naming import Name, Naming, can_join, meaning
from dcproxy.building.learning.phrases import Phrases
from dcproxy.building.learning.topics import Topic, group_of, largest_first, walk
from dcproxy.contracts.given import Vectors
from dcproxy.text.vectors import unit

_LEVELS, _FEWEST_TO_GROUP, _MOST_SIBLINGS = 3, 4, 7
# A group without a name of its own lists its three largest subtopics, which must have this share of it.
_LISTED, _LISTED_SHARE = 3, 0.85
# Two quantiles of the distances between all topics. Such a group's subtopics must on average be within the
# first of each other, and each must be within the second of one that the name lists.
_ALIKE, _CLOSE = 0.12, 0.025
# A depth that no category of the starter directory has.
_NO_GENERAL_NAMES = 99


class Arranger:
    def __init__(
        self, leaves: list[Topic], naming: Naming, phrases: Phrases, points: Vectors, taken: Iterable[str]
    ) -> None:
        """`taken` are the names of the kept categories."""
        self._naming, self._rows = naming, {leaf: row for row, leaf in enumerate(leaves)}
        self._names = {leaf: list(naming.names(leaf.members)) for leaf in leaves}
        self._general = {leaf: naming.general.path(leaf.members) if naming.general else () for leaf in leaves}
        self._distances = (1 - _likeness(leaves, phrases, points)).clip(0)
        np.fill_diagonal(self._distances, 0)
        pairs = squareform(self._distances, checks=False)
        self._alike, self._close = np.quantile(pairs if len(pairs) else [0], [_ALIKE, _CLOSE])
        self._taken = set(map(meaning, taken))
        self._leading: dict[Topic, str] = {}

    def arrange(self) -> list[Topic]:
        """The top level. A topic that is already under a kept category joins no group."""
        names = self._names
        free = [each for each in names if not each.above]
        tops = [each for each in names if each.above] + largest_first(self._nested(free, _LEVELS))
        for leaf in sorted(names, key=lambda leaf: -names[leaf][0].worth):
            self._take(leaf, names[leaf])
        for _, group in reversed(list(walk(tops))):
            if not group.name:
                self._take(group, self._listings(group))
        return tops

    def _nested(self, leaves: list[Topic], levels: int, depth: int = 0) -> list[Topic]:
        """Group the topics by the starter directory's categories from `depth` on, then by likeness."""
        if levels == 1 or len(leaves) < (_FEWEST_TO_GROUP if levels == _LEVELS else _MOST_SIBLINGS + 1):
            return leaves
        groups = list(self._general_groups(leaves, levels, depth))
        grouped = {topic for _, topic in walk(groups)}
        return groups + self._linked([each for each in leaves if each not in grouped], levels)

    def _general_groups(self, leaves: list[Topic], levels: int, depth: int) -> Iterator[Topic]:
        """A category that has most of the topics says nothing, so its subcategories are used."""
        branches: dict[str, list[Topic]] = defaultdict(list)
        for leaf in leaves:
            if len(path := self._general[leaf]) > depth:
                branches[path[depth]].append(leaf)
        for own in filter(None, map(self._without_strays, branches.values())):
            by_depth = zip(*(self._general[each] for each in own), strict=False)
            shared = [names[0] for names in takewhile(lambda names: len(set(names)) == 1, by_depth)]
            if len(own) > max(_MOST_SIBLINGS, (len(self._general) if levels == _LEVELS else len(leaves)) / 2):
                yield from self._general_groups(own, levels, depth + 1)
            elif self._naming.suits(shared[-1], group_of(own).members) and self._claim(shared[-1]):
                yield group_of(self._nested(own, levels - 1, len(shared)), shared[-1])

    def _without_strays(self, leaves: list[Topic]) -> list[Topic]:
        """One word of two meanings can put a topic under a category. It is then like none of the others."""
        rows = [self._rows[each] for each in leaves]
        alike = (self._distances[np.ix_(rows, rows)] <= self._alike).sum(axis=1) > 1
        return list(compress(leaves, alike))

    def _linked(self, leaves: list[Topic], levels: int) -> list[Topic]:
        """Topics are joined by average link, and the largest branches that have a name become groups."""
        if len(leaves) < 2:
            return leaves
        rows = [self._rows[each] for each in leaves]
        distances = self._distances[np.ix_(rows, rows)]
        pending, found = [to_tree(linkage(squareform(distances, checks=False), "average"))], []
        while pending:
            node = pending.pop()
            places = sorted(node.pre_order(), key=lambda each: -len(leaves[each].members))
            own, to_listed = [leaves[each] for each in places], distances[np.ix_(places, places[:_LISTED])]
            sizes = [len(each.members) for each in own]
            listed = sum(sizes[:_LISTED]) >= _LISTED_SHARE * sum(sizes)
            if len(own) == 1:
                found += own
            elif len(own) >= _LISTED and self._claim(name := self._shared_name(own)):
                found.append(group_of(self._nested(own, levels - 1, _NO_GENERAL_NAMES), name))
            elif node.dist <= self._alike and listed and to_listed.min(axis=1).max() <= self._close:
                found.append(group_of(own))
            else:
                pending += node.right, node.left
        return found

    def _shared_name(self, leaves: list[Topic]) -> str:
        """A phrase for all these topics. Empty if one has it as its own name, or they are most of all."""
        if len(leaves) > max(_MOST_SIBLINGS, len(self._general) / 2):
            return ""
        name = self._naming.shared_name([each.members for each in leaves])
        needed = any(name == str(best) for each in leaves for best in self._names[each][:1])
        return "" if needed else name

    def _claim(self, name: str) -> bool:
        """Take the name, if it is free."""
        free = bool(name) and meaning(name) not in self._taken
        self._taken.add(meaning(name))
        return free

    def _listings(self, group: Topic) -> Iterator[Name]:
        """Names for a group: first `A, B & C` from its largest children, then its own phrases."""
        parts: list[str] = []
        for child in group.children:
            if len(parts) < _LISTED and can_join(parts, (leading := self._leading.get(child, child.name))):
                parts.append(leading)
        yield Name(tuple(parts), 1)
        yield from self._naming.names(group.members)

    def _take(self, topic: Topic, names: Iterable[Name]) -> None:
        """The first name that is free. A number tells topics apart if no word does."""
        names = list(names)
        first = names[0].parts[0]
        numbered = (Name((f"{first} {number}",), 0) for number in count(2))
        name = next(each for each in chain(names, numbered) if meaning(str(each)) not in self._taken)
        topic.name, self._leading[topic] = str(name), name.parts[0]
        self._taken.add(meaning(topic.name))


def _likeness(leaves: list[Topic], phrases: Phrases, points: Vectors) -> Vectors:
    """(leaves, leaves) The mean of the cosines of their centres and of their phrases."""
    counts = [sparse.csr_array(phrases.held[each.members].sum(axis=0)[None]) for each in leaves]
    held = sparse.csr_array(sparse.vstack(counts) * (phrases.forms / np.sqrt(phrases.spread))).sqrt()
    products = (held @ held.T).toarray()
    lengths = np.sqrt(products.diagonal()).clip(1e-9)
    centres = unit(np.array([points[each.members].sum(axis=0) for each in leaves]))
    likeness: Vectors = (products / np.outer(lengths, lengths) + centres @ centres.T) / 2
    return likeness
