"""The stage `name`: a phrase of the hits for a topic, where that says more than their categories."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dcproxy.classify.agreement import SHORT_LIST
from dcproxy.classify.placing import Placed
from dcproxy.classify.reading import Reading
from dcproxy.classify.rollup import roll_up
from dcproxy.classify.rules import Rules
from dcproxy.config.method import MethodSettings
from dcproxy.contracts.method import Ids, Namer
from dcproxy.errors import PluginError
from dcproxy.model.model import Model
from dcproxy.model.tree import ROOT, Tree
from dcproxy.text.grammar import NOUN, english_classes
from dcproxy.text.names import stem
from dcproxy.text.tokens import tokenise
from dcproxy.text.wording import read_wording

# From this depth on a category is specific: it names its hits as well as a phrase would.
_SPECIFIC = 2
# A phrase stands under a specific category if it takes this share of its hits, or this many of them.
_LEAST_SHARE, _ENOUGH_HITS = 0.5, 8
# Fewer open hits than this share of the list are strays, which no phrase would join.
_LEAST_OPEN = 0.15
# A phrase is right more often than a category. So a category must be this much surer than `mixed.sure` to
# stand over a phrase, and that much to replace one.
_SURER_AS_PARENT, _SURER_THAN_PHRASE = 0.07, 0.22
# These top-level categories of the starter hold others together, but are too wide to describe a hit.
_HEADINGS = (
    "News and media",
    "Places",
    "Programming languages",
    "Programming techniques and libraries",
    "Reference",
    "Society",
)


class _Topic(NamedTuple):
    parent: int
    phrase: str
    hits: list[int]
    confidence: float


class Naming:
    def __init__(self, model: Model, namer: Namer, method: MethodSettings, rules: Rules) -> None:
        self._namer, self._method, self._rules = namer, method, rules
        self.headings = _HEADINGS if model.starter and method.topics == "mixed" else ()
        self._headings = [model.tree.find([name]) for name in self.headings]

    def name(self, reading: Reading, placed: Placed, groups: Callable[[], Ids]) -> Placed:
        """With `phrases`. A hit that gets one takes the category that its whole topic agrees on."""
        tree = reading.model.tree
        subject = self._subject(tree, placed)
        if too_wide := [each for each in (subject, *self._headings) if each and placed.agreement]:
            kept = (placed.categories != np.array(too_wide)[:, None]).all(axis=0)
            placed = replace(
                placed, categories=placed.categories * kept, confidences=placed.confidences * kept
            )
        topics = self._topics(reading, placed, groups)
        categories, confidences = placed.categories.copy(), placed.confidences.copy()
        phrases = [""] * len(categories)
        for topic in self._worth_showing(tree, placed, topics):
            parent, phrase = topic.parent, topic.phrase
            if parent == subject or (parent in too_wide and _repeats((*tree.path(parent), phrase))):
                parent = ROOT
            path = (*tree.path(parent), phrase)
            same = tree.find(path) if self._method.topics == "mixed" else None
            if same in too_wide or (same is not None and not self._rules.allows(path)):
                continue
            if same is not None or _repeats(path):
                parent, phrase = same or parent, ""
            categories[topic.hits] = parent
            if not parent or topic.confidence:
                sure = topic.confidence if len(path) > 1 else _held(reading, topic.hits, topic.phrase)
                confidences[topic.hits] = sure
            for hit in topic.hits:
                phrases[hit] = phrase
        return replace(placed, categories=categories, confidences=confidences, phrases=phrases)

    def _topics(self, reading: Reading, placed: Placed, groups: Callable[[], Ids]) -> list[_Topic]:
        """The hits of each phrase, apart for each parent that listings gave. A topic has two hits or more."""
        if not (parents := self._open_hits(reading, placed)):
            return []
        group_of = groups().tolist()
        sizes = Counter((parent, group_of[hit]) for hit, parent in parents.items())
        cells: dict[tuple[int, int], list[int]] = {}
        for hit, parent in parents.items():
            # The strays of a crowded category have that category in common, so they are a group too.
            stray = parent and sizes[parent, group_of[hit]] == 1
            cells.setdefault((parent, -1 if stray else group_of[hit]), []).append(hit)
        phrases = self._namer.names(reading, [np.array(hits, np.int32) for hits in cells.values()])
        if len(phrases) != len(group_of) or not all(isinstance(each, str) for each in phrases):
            raise PluginError(f"the namer {self._namer.name!r} must return a string for each hit")
        topics: dict[tuple[int, str], list[int]] = {}
        for hit, parent in parents.items():
            topics.setdefault((parent, phrases[hit]), []).append(hit)
        return [_Topic(*key, hits, 0) for key, hits in topics.items() if key[1] and len(hits) > 1]

    def _open_hits(self, reading: Reading, placed: Placed) -> dict[int, int]:
        """The hits that may get a phrase, each with its parent, or the root if that is yet to be agreed.

        A category with listings beats any phrase, unless the tree shows a crowd there. So does every
        category in a language without vectors, where phrases are hard to judge.
        """
        tree = reading.model.tree
        if placed.agreement and not placed.known.any():
            hits = np.flatnonzero(reading.once(read_wording).covered | (placed.categories == ROOT))
            return dict.fromkeys(hits.tolist() if len(hits) >= _LEAST_OPEN * len(placed.known) else (), ROOT)
        shown = roll_up(list(map(tree.path, placed.categories.tolist())), self._method.max_groups)
        sizes = Counter(shown)
        return {
            hit: ROOT if placed.agreement and not known else tree.find(path) or ROOT
            for hit, (path, known) in enumerate(zip(shown, placed.known.tolist(), strict=True))
            if not known or not path or sizes[path] >= self._method.mixed.crowd
        }

    def _worth_showing(self, tree: Tree, placed: Placed, topics: list[_Topic]) -> Iterator[_Topic]:
        """The topics that say more than their hits' categories, under the parents that they agree on."""
        if not placed.agreement or not topics:
            yield from topics
            return
        members = np.zeros((len(topics), len(placed.known)), np.float32)
        for row, topic in enumerate(topics):
            members[row, topic.hits] = 1 / len(topic.hits)
        firm = self._method.mixed.sure + _SURER_AS_PARENT
        parents, confidences = placed.agreement.deepest(members @ placed.agreement.belonging, firm)
        depths, sizes = tree.depths[placed.categories], Counter(placed.categories.tolist())
        specific = depths >= _SPECIFIC
        sure = placed.confidences >= self._method.mixed.sure + _SURER_THAN_PHRASE
        # One ordinary noun, such as "team" or "race", says less than a category. A longer phrase says more.
        yielding = (specific & sure).tolist(), specific.tolist()
        rows = zip(topics, parents.tolist(), confidences.tolist(), _are_ordinary(topics), strict=True)
        for topic, parent, confidence, ordinary in rows:
            hits = topic.hits
            if topic.parent:
                yield topic
                continue
            if tree.depths[parent] >= _SPECIFIC:
                enough = len(hits) >= min(_LEAST_SHARE * sizes[parent], _ENOUGH_HITS)
                hits = hits if enough and not ordinary else []
            elif 2 * len(unplaced := [hit for hit in hits if not yielding[ordinary][hit]]) <= len(hits):
                hits = unplaced
            if len(hits) > 1:
                yield _Topic(parent, topic.phrase, hits, confidence)

    def _subject(self, tree: Tree, placed: Placed) -> int:
        """The top-level category that nearly all hits share, or the root. It is no choice for a reader."""
        if not placed.agreement or len(placed.known) < SHORT_LIST or placed.known.any():
            return ROOT
        categories, paths = placed.agreement.categories, placed.agreement.paths
        counts = np.bincount(paths[categories.searchsorted(placed.categories), 0])
        counts[ROOT] = 0
        enough = max(self._method.mixed.subject_share * counts.sum(), len(placed.known) / 4)
        return int(categories[counts.argmax()]) if counts.max() >= enough else ROOT


def _are_ordinary(topics: list[_Topic]) -> list[bool]:
    """Whether each phrase is one English noun that is also written in lower case."""
    tokens = tokenise([topic.phrase for topic in topics])
    nouns = np.append(english_classes(tokens.keys) & NOUN > 0, False)[tokens.bounds[:-1]]
    return list(map(bool, nouns & (np.diff(tokens.bounds) == 1)))


def _repeats(path: tuple[str, ...]) -> bool:
    """Whether the names above the last have all its words."""
    if len(path) == 1:
        return False
    tokens = tokenise([" ".join(path[:-1]), path[-1]])
    roots, last = tokens.roots.tolist(), tokens.bounds[1]
    return set(roots[last:]) <= set(roots[:last])


def _held(reading: Reading, hits: list[int], phrase: str) -> float:
    """The share of the hits whose text has the phrase. It is the confidence of a topic without a category."""
    start, texts = stem(phrase), map(reading.search.hits.__getitem__, hits)
    holders = sum(start in hit.title.lower() or start in hit.snippet.lower() for hit in texts)
    return max(holders, 1) / len(hits)
