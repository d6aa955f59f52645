"""Gives a topic to each group of documents that the taxonomy does not cover, named by its phrase."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from dcproxy.building.learning.fitting import Sorting
from dcproxy.building.learning.groups import Group
from dcproxy.building.learning.words import Backing, Holdings, whole_branch
from dcproxy.contracts.answer import CategoryPath
from dcproxy.contracts.directory import Category
from dcproxy.text.names import name_key
from dcproxy.text.tokens import tokenise

# A phrase that mostly other documents hold, such as "manager", would draw those too.
_OWN = 0.3
# A group that is this clearly one phrase's is a subject of its own, unless the taxonomy knows that phrase.
_CLEAR = 0.45
# A group is covered if this share of it lies in topics whose words it uses.
_COVERED = 0.4
# Fewer of a group's documents in one topic are too few to judge apart from the topic's others.
_FEWEST_JUDGED = 10
_PLACED = 0.16
# A group goes under the topic or branch that has this share of it.
_BENEATH = 0.7
# A topic with this share of all documents is too wide to browse, so its groups become subtopics.
_CROWDED = 0.15
_WITH_THE_PHRASE = 0.6


def _is_covered(
    group: Group, sorting: Sorting, described: dict[CategoryPath, Category], holdings: Holdings
) -> bool:
    """`described` has the topics that are known by their words alone. Any other is taken on trust."""
    covered = 0
    for path, places in sorting.part(group.members).members(_PLACED).items():
        judged = path in described and len(places) >= min(_FEWEST_JUDGED, len(group.members) // 2)
        covered += len(places) * (not judged or holdings.backing(group.members[places], described[path]) > 0)
    return covered >= _COVERED * len(group.members)


def phrase_topics(
    groups: Sequence[Group], sorting: Sorting, described: dict[CategoryPath, Category], holdings: Holdings
) -> list[Category]:
    """Groups with one phrase become one topic."""
    by_phrase: dict[str, list[Group]] = {}
    for group in groups:
        if group.phrase:
            by_phrase.setdefault(name_key(group.phrase), []).append(group)
    sizes, topics = Counter(sorting.paths), []
    for key, alike in by_phrase.items():
        members = np.sort(np.concatenate([each.members for each in alike]))
        group = Group(members, [], alike[0].phrase)
        if (own := sum(each.own for each in alike)) < _OWN:
            continue
        clear = own * max(each.held for each in alike) >= _CLEAR
        proper = holdings.is_proper([group.phrase])
        missed = clear and bool(described) and not _is_known(group, sorting, described, proper)
        if not missed and _is_covered(group, sorting, described, holdings):
            parent = _commonest(sorting, group, depth=None)
            crowded = sizes[parent] >= max(_CROWDED * len(sorting.paths), 2 * len(members))
            if not parent or not crowded or key in name_key(parent[-1]):
                continue
        else:
            parent = _branch_above(group, sorting, described, holdings)
        # Its words are those that seldom stand without the phrase. Others would draw what it is not true of.
        words = holdings.telling_words(holdings.holding(group.phrase), own=_WITH_THE_PHRASE)
        topics.append(Category((*parent, group.phrase), ", ".join(words)))
    return topics


def _is_known(group: Group, sorting: Sorting, described: dict[CategoryPath, Category], proper: bool) -> bool:
    """Whether the taxonomy has the phrase among its names and words.

    An everyday word, such as "animal", rightly runs through several branches. A proper name, such as LINQ,
    is known only if the branch that has it also has much of the group.
    """
    top = _commonest(sorting, group, depth=1, share=_COVERED)
    known = [f"{path[-1]} {each.words}" for path, each in described.items() if not proper or path[:1] == top]
    return bool(np.isin(tokenise([group.phrase]).roots, tokenise(known).roots).any())


def _branch_above(
    group: Group, sorting: Sorting, described: dict[CategoryPath, Category], holdings: Holdings
) -> CategoryPath:
    """A parent exists only where its name is true, so the group must use the words of the whole branch."""
    top = _commonest(sorting, group, depth=1)
    if not any(len(path) > 1 and path[:1] == top for path in described):
        return ()
    backing = holdings.backing(group.members, whole_branch(top, described.values()))
    return top if backing == Backing.BROAD else ()


def _commonest(sorting: Sorting, group: Group, depth: int | None, share: float = _BENEATH) -> CategoryPath:
    [(path, count)] = Counter(sorting.paths[each][:depth] for each in group.members.tolist()).most_common(1)
    return path if count >= share * len(group.members) else ()
