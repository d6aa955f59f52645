"""Gives each topic a short name that no other has.

The namer plugin proposes phrases, from a few documents at a time. They are then judged on many more.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count

import numpy as np

from dcproxy.building.learning.topics import Topic, walk
from dcproxy.building.learning.typical_words import rating
from dcproxy.classify.reading import Reading
from dcproxy.contracts.answer import Search
from dcproxy.contracts.given import Mask
from dcproxy.contracts.method import Namer
from dcproxy.text.names import name_key

LONGEST_NAME = 48
# A namer compares all pairs of the hits that it is given, so it gets only this many at once.
_TOPICS_AT_ONCE, _DOCUMENTS_OF_EACH = 12, 40
_ROUNDS = 8
_DOCUMENTS_JUDGED, _BACKGROUND, _CHARACTERS_JUDGED = 300, 2000, 600
# A phrase that this share of a topic holds can name it alone. Else a second phrase must add that share.
_ENOUGH, _LEAST_GAIN = 0.6, 0.12
_WORD = re.compile(r"\w+")
_SHORTEST_STEM = 5


@dataclass(frozen=True)
class _Phrase:
    text: str
    holders: Mask
    """(documents judged,) Those of the topic that hold it."""
    worth: float


class Naming:
    def __init__(self, reading: Reading, namer: Namer, taken: Iterable[str]) -> None:
        """`taken` are the names of the kept categories."""
        self._reading, self._namer = reading, namer
        self._texts = [
            f"{hit.title} {hit.snippet}"[:_CHARACTERS_JUDGED].casefold() for hit in reading.search.hits
        ]
        self._taken = {_meaning(name) for name in taken}
        self._usual = cache(self._share_of_all)
        self._leading: dict[Topic, str] = {}

    def name(self, tops: Sequence[Topic]) -> None:
        """The topics that have a clear name choose first. A group is named after its children."""
        topics = [topic for _, topic in walk(tops)]
        leaves = [topic for topic in topics if not topic.children]
        votes = self._votes(leaves)
        phrases = {leaf: self._judged(leaf, votes[leaf]) for leaf in leaves}
        for leaf in sorted(leaves, key=lambda leaf: -max((each.worth for each in phrases[leaf]), default=0)):
            self._take(leaf, _leaf_names(phrases[leaf]))
        for group in reversed([topic for topic in topics if topic.children]):
            proposed = sum((votes[leaf] for _, leaf in walk([group])), Counter[str]())
            self._take(group, self._group_names(group, proposed))

    def _votes(self, leaves: list[Topic]) -> dict[Topic, Counter[str]]:
        """How many documents the namer gave each phrase, over several draws of topics and documents."""
        votes: dict[Topic, Counter[str]] = defaultdict(Counter)
        random, hits = np.random.default_rng(0), self._reading.search.hits
        for _ in range(_ROUNDS if leaves else 0):
            for batch in np.array_split(random.permutation(len(leaves)), -(-len(leaves) // _TOPICS_AT_ONCE)):
                drawn = [random.permutation(leaves[each].members)[:_DOCUMENTS_OF_EACH] for each in batch]
                search = Search("", [hits[each] for each in np.concatenate(drawn)])
                groups = np.split(np.arange(len(search.hits)), np.cumsum([len(each) for each in drawn])[:-1])
                names = self._namer.names(Reading(search, self._reading.model), groups)
                for leaf, group in zip(batch, groups, strict=True):
                    votes[leaves[leaf]].update(filter(None, (names[each] for each in group)))
        return votes

    def _judged(self, topic: Topic, votes: Counter[str]) -> list[_Phrase]:
        """The best first. Typical words stand in where the namer found little."""
        texts, phrases = [self._texts[each] for each in topic.members[:_DOCUMENTS_JUDGED]], []
        for text in dict.fromkeys([*votes, *topic.words]):
            holders = _holders(text, texts)
            telling = float(rating(np.array(holders.mean()), np.array(self._usual(text))))
            support = votes[text] / max(votes.total(), 1)
            if len(text) <= LONGEST_NAME and holders.any():
                phrases.append(_Phrase(text, holders, max(telling, 1e-3) * (0.03 + support) ** 0.5))
        return sorted(phrases, key=lambda phrase: -phrase.worth)

    def _share_of_all(self, phrase: str) -> np.float64:
        holders = _holders(phrase, self._texts[:_BACKGROUND])
        return np.float64((holders.sum() + 1) / (len(holders) + 2))

    def _group_names(self, group: Topic, votes: Counter[str]) -> Iterator[list[str]]:
        """A phrase that runs through the whole group, or else a list of its largest children."""
        for phrase in self._judged(group, votes)[:3]:
            members = group.members[:_DOCUMENTS_JUDGED]
            shares = [phrase.holders[np.isin(members, child.members)] for child in group.children]
            everywhere = all(each.mean() > 0.2 for each in shares if len(each))
            if everywhere and phrase.holders.mean() > _ENOUGH and phrase.text in votes:
                yield [phrase.text]
        parts: list[str] = []
        for child in group.children:
            if not any(_overlap(self._leading[child], part) for part in parts):
                parts.append(self._leading[child])
        yield from (parts[:length] for length in (3, 2, 1))
        yield from ([*parts[:1], word] for word in group.words if not _overlap(word, parts[0]))

    def _take(self, topic: Topic, names: Iterable[list[str]]) -> None:
        """The first of the names that is free and short. Each comes as its parts."""
        short = [parts for parts in names if len(_joined(parts)) <= LONGEST_NAME]
        numbered = ([f"{short[0][0] if short else '?'} {number}"] for number in count(2))
        parts = next(
            each for kind in (short, numbered) for each in kind if _meaning(_joined(each)) not in self._taken
        )
        topic.name, self._leading[topic] = _joined(parts), parts[0]
        self._taken.add(_meaning(topic.name))


def _leaf_names(phrases: list[_Phrase]) -> Iterator[list[str]]:
    """The best phrase alone, or with a second one that covers what it leaves out; then lesser choices."""
    for first in phrases[:3]:
        others = [each for each in phrases if not _overlap(each.text, first.text)]
        gains = {each.text: (each.holders & ~first.holders).mean() for each in others}
        others.sort(key=lambda each: -each.worth * gains[each.text] ** 0.5)
        if first.holders.mean() < _ENOUGH and others and gains[others[0].text] >= _LEAST_GAIN:
            yield [first.text, others[0].text]
        yield [first.text]
        yield from (
            [each.text] for each in phrases if _overlap(each.text, first.text) and each.holders.mean() > 0.3
        )
        yield from ([first.text, each.text] for each in phrases if not _overlap(each.text, first.text))


def _holders(phrase: str, texts: list[str]) -> Mask:
    """A long phrase is sought less its ending, and also inside words. A short one must start a word."""
    stem = phrase.casefold()
    if len(stem) >= _SHORTEST_STEM:
        stem = stem[: max(len(stem) - 2, _SHORTEST_STEM)]
    elif stem.isascii():
        search = re.compile(rf"(?<![a-z]){re.escape(stem.removesuffix('s') or stem)}(?:e?s)?(?![a-z])").search
        return np.array([stem[:-1] in text and bool(search(text)) for text in texts])
    return np.array([stem in text for text in texts])


def _overlap(one: str, other: str) -> bool:
    """Whether two phrases share a word or its start, so that one name should not hold both."""
    stems, others = (_meaning(each) for each in (one, other))
    starts = {stem[:_SHORTEST_STEM] for stem in stems} & {stem[:_SHORTEST_STEM] for stem in others}
    return bool(starts) or name_key(one) in name_key(other) or name_key(other) in name_key(one)


def _meaning(name: str) -> frozenset[str]:
    """Equal for names that differ only in case, order or a plural s."""
    return frozenset(name_key(word).removesuffix("s") for word in _WORD.findall(name))


def _joined(parts: Sequence[str]) -> str:
    """`A, B & C`, with signs that serve in any language. A spelling such as iPhone stays."""
    *first, last = (part[0].upper() + part[1:] if part.split()[0].islower() else part for part in parts)
    return f"{', '.join(first)} & {last}" if first else last
