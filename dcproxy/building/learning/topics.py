"""A topic that is being learnt."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from dcproxy.contracts.answer import CategoryPath
from dcproxy.contracts.given import Ids


@dataclass(eq=False)
class Topic:
    members: Ids
    """Its documents' positions in the sample, ascending, with those of its children."""
    children: list["Topic"] = field(default_factory=list)
    """The largest first."""
    above: CategoryPath = ()
    """The kept category that it is added to, if it has no new topic above it."""
    name: str = ""
    words: list[str] = field(default_factory=list)
    """Its typical words, the most telling first."""


def group_of(children: list[Topic], name: str = "") -> Topic:
    members = np.sort(np.concatenate([child.members for child in children]))
    return Topic(members, largest_first(children), name=name)


def largest_first(topics: list[Topic]) -> list[Topic]:
    return sorted(topics, key=lambda topic: -len(topic.members))


def walk(topics: Sequence[Topic], above: CategoryPath = ()) -> Iterator[tuple[CategoryPath, Topic]]:
    """Each topic with its path, before its children."""
    for topic in topics:
        yield (path := (*above, *topic.above, topic.name)), topic
        yield from walk(topic.children, path)
