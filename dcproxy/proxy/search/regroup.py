"""Changes to a window's tree that leave its other topics as they are."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence

import numpy as np
from msgspec.structs import replace

from dcproxy.classify.answer import assemble, walk
from dcproxy.classify.engine import Engine
from dcproxy.contracts.answer import Answer, CategoryPath, Hit, Node, Other, Placement, Search
from dcproxy.contracts.directory import Listing
from dcproxy.edits.paths import prefixes

_NEW_TOPICS_SHARE = 4
"""Each further part of a wide window may add `method.max_groups` divided by this many topics."""
_NO_HIT = "\0"
"""The id of a stand-in that keeps a topic without hits in the tree."""

Groups = dict[str, CategoryPath]
"""The path of each hit's node, by the hit's id."""


class Regrouping:
    """Classifies for one search. Its methods block."""

    def __init__(self, engine: Engine, query: str, explain: bool, live: Sequence[Listing] = ()) -> None:
        self._engine, self._query, self._explain, self._live = engine, query, explain, live

    def classified(self, hits: list[Hit], usual: int) -> Answer:
        """A window wider than `usual` is sorted that many hits at a time, so that widening it only adds."""
        answer = self._engine.classify(Search(self._query, hits[:usual]), self._explain, self._live)
        if len(hits) <= usual:
            return answer
        most = max(self._engine.method.max_groups // _NEW_TOPICS_SHARE, 1)
        placements, groups, phrases = list(answer.hits), _groups(answer), _phrases(answer)
        for start in range(usual, len(hits), usual):
            shown = {prefix for path in set(groups.values()) for prefix in prefixes(path)}
            added = self._beside(hits[start : start + usual], shown, phrases)
            unshown = Counter(each.path for each in added if each.path and each.path not in shown)
            new = {path for path, count in unshown.most_common(most) if count > 1}
            tops = Counter(each.category[:1] for each in added if each.category)
            shown |= new | {path for path, count in tops.items() if count > 1}
            groups |= {each.id: _start_in(each.path, shown) for each in added}
            phrases += sorted({each.path for each in added if each.category not in (None, each.path)} & new)
            placements += added
        return _rebuilt(answer, placements, groups)

    def with_page(self, answer: Answer, hits: list[Hit]) -> Answer:
        """The answer with further hits at the end of its `hits`. The tree does not count them."""
        known, placed = (
            {each.path for each in answer.hits},
            self._beside(hits, paths_in(answer), _phrases(answer)),
        )
        added = [each if each.path in known else _without_phrase(each) for each in placed]
        return replace(answer, hits=answer.hits + added)

    def holding(self, answer: Answer, hits: list[Hit], paths: Iterable[CategoryPath]) -> Answer:
        """The answer with these topics in its tree. One that it lacks takes the hits that have its meaning:
        those that hold the phrase, or that belong in the category by their own text."""
        edits, groups, placements = self._engine.edits, _groups(answer), list(answer.hits)
        for path in sorted(set(paths) - paths_in(answer), key=len):
            own = edits.paths.original(path)
            is_category = edits.paths.is_category(own)
            if (edits.shown(own) if is_category else edits.paths.shown_phrase(own)[0]) != path:  # Hidden.
                continue
            category = path if is_category else path[:-1]
            if is_category:
                fits = [edits.shown(each)[: len(path)] == path for each in self._engine.categorise(hits, own)]
            else:
                fits = list(map(_holder_of(path[-1]), hits))
            moved = []
            for rank, each in enumerate(answer.hits):
                if each.path[: len(path)] == path:
                    groups[each.id] = path
                elif fits[rank] and not each.pinned:
                    moved.append(rank)
            confidences = self._confidences([hits[rank] for rank in moved], category)
            for rank, confidence in zip(moved, confidences, strict=True):
                each = answer.hits[rank]
                words, groups[each.id] = None if each.words is None else list[str](), path
                placements[rank] = Placement(each.id, path, confidence, words, category)
            placements.append(Placement(_NO_HIT + str(len(placements)), path, 1.0, None, category))
            groups[placements[-1].id] = path
        return narrowed(_rebuilt(answer, placements, groups), {each.id for each in answer.hits})

    def _confidences(self, hits: list[Hit], category: CategoryPath) -> list[float]:
        """How likely each hit is in or under a shown category, by its own text. Under a phrase alone, 1."""
        engine, confidences = self._engine, list[float]()
        if not (hits and category):
            return [1.0] * len(hits)
        for _, evidence in engine.score_alone(hits, engine.edits.paths.original(category)):
            choices = evidence.probabilities()
            paths = {each: engine.model.tree.path(each) for each in np.unique(choices.categories).tolist()}
            inside = [n for n, path in paths.items() if engine.edits.shown(path)[: len(category)] == category]
            confidences += (choices.scores * np.isin(choices.categories, inside)).sum(1).round(3).tolist()
        return confidences

    def _beside(
        self, hits: list[Hit], shown: set[CategoryPath], phrases: list[CategoryPath]
    ) -> list[Placement]:
        """The places of further hits. One that holds a phrase of the tree joins it, if its path allows."""
        placements = self._engine.place(Search(self._query, hits), self._explain, self._live) if hits else []
        longest_first = sorted(phrases, key=lambda path: -len(path[-1]))  # The longest says most.
        holders = [(path, _holder_of(path[-1])) for path in longest_first]
        for rank, (hit, each) in enumerate(zip(hits, placements, strict=True)):
            if not (each.pinned or each.path in shown):
                above = _start_in(each.path, shown)
                path = next((path for path, holds in holders if path[:-1] == above and holds(hit)), None)
                placements[rank] = replace(each, path=path, category=above) if path else each
        return placements


def narrowed(answer: Answer, kept: Collection[str]) -> Answer:
    """The answer over some of its hits. Every topic keeps its place, even if it is left with none."""

    def node_of(node: Node) -> Node:
        hits, children = [hit for hit in node.hits if hit in kept], list(map(node_of, node.children))
        return replace(node, hits=hits, children=children, count=len(hits) + sum(n.count for n in children))

    hits = [each for each in answer.hits if each.id in kept]
    other = [hit for hit in answer.other.hits if hit in kept]
    tree = list(map(node_of, answer.tree))
    return replace(answer, window=len(hits), tree=tree, other=Other(len(other), other), hits=hits)


def paths_in(answer: Answer) -> set[CategoryPath]:
    """The topics that the tree shows, also those inside a merged chain."""
    return {prefix for node in walk(answer.tree) for prefix in prefixes(node.path)}


def _phrases(answer: Answer) -> list[CategoryPath]:
    return [node.path for node in walk(answer.tree) if node.source == "hits"]


def _groups(answer: Answer) -> Groups:
    groups = {hit: node.path for node in walk(answer.tree) for hit in node.hits}
    return groups | dict.fromkeys(answer.other.hits, ())


def _rebuilt(answer: Answer, placements: list[Placement], groups: Groups) -> Answer:
    at_nodes = [p if p.path == groups[p.id] else Placement(p.id, groups[p.id], 0.0) for p in placements]
    built = assemble(answer.model, at_nodes, len(at_nodes))
    return replace(answer, window=len(placements), tree=built.tree, other=built.other, hits=placements)


def _start_in(path: CategoryPath, shown: set[CategoryPath]) -> CategoryPath:
    while path and path not in shown:
        path = path[:-1]
    return path


def _holder_of(phrase: str) -> Callable[[Hit], bool]:
    """Tells whether a hit's text has the phrase as whole words, in any case, with or without a plural s."""
    words = re.findall(r"\w+", phrase.casefold())
    stem = r"\W*".join(words).removesuffix("s")
    search = re.compile(rf"(?<![a-z0-9]){stem}(?:e?s)?(?![a-z0-9])").search
    return lambda hit: bool(stem and (search(hit.title.casefold()) or search(hit.snippet.casefold())))


def _without_phrase(placement: Placement) -> Placement:
    """A phrase that the window does not have would be a topic that the tree does not show."""
    if placement.category in (None, placement.path):
        return placement
    path = placement.path[:-1]
    return replace(placement, path=path, confidence=placement.confidence if path else 0.0)
