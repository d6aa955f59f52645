"""The stage `name`: a phrase of the hits for a group, where that says more than its category."""

from collections import Counter

import numpy as np

from dcproxy.classify.placing import Placed
from dcproxy.classify.reading import Reading
from dcproxy.classify.rollup import roll_up
from dcproxy.classify.rules import Rules
from dcproxy.config.method import MethodSettings
from dcproxy.contracts.answer import CategoryPath, Hit, Placement
from dcproxy.contracts.method import Ids, Namer
from dcproxy.errors import PluginError
from dcproxy.model.tree import Tree

_BRIEF_TERMS = 8
_Cells = dict[tuple[CategoryPath, int], list[int]]
"""The hits to be named together, by the category that their phrase would stand under, and their group."""


class Naming:
    def __init__(self, namer: Namer, method: MethodSettings, rules: Rules) -> None:
        self._namer, self._method, self._rules = namer, method, rules

    def add_phrases(self, reading: Reading, placed: Placed, placements: list[Placement], groups: Ids) -> None:
        """Change the placements, so that some paths end in a phrase."""
        if not (cells := self._cells(reading, placed, placements, groups)):
            return
        phrases = self._namer.names(reading, [np.array(hits, np.int32) for hits in cells.values()])
        if len(phrases) != len(placements) or not all(isinstance(each, str) for each in phrases):
            raise PluginError(f"the namer {self._namer.name!r} must return a string for each hit")
        topics: dict[tuple[CategoryPath, str], list[int]] = {}
        for (parent, _), hits in cells.items():
            for hit in hits if any(phrases[hit] for hit in hits) else ():
                topics.setdefault((parent, phrases[hit]), []).append(hit)
        # The parts of a group no longer vouch for each other's category.
        for (parent, phrase), hits in topics.items():
            if not phrase:
                for hit in hits:
                    _cut(placements[hit], 0 if placed.subject else placed.depth_backed_by([hit]))
                continue
            held = max(sum(_holds(reading.search.hits[hit], phrase) for hit in hits), 1) / len(hits)
            named = [placements[hit] for hit in hits]
            firm = parent[: placed.depth_backed_by(hits)]
            category = parent if placed.known[hits[0]] else named[0].path
            # In brief hits, the rest of a category may stand on one word: a damaged card is no home repair.
            brief = firm != category and _are_brief(reading, hits)
            if placed.subject or _says_more(phrase, held, firm if brief else category, category):
                self._name(reading.model.tree, firm, phrase, held, named)
        if topics and placed.subject:
            for each in placements:
                if each.path == reading.model.tree.path(placed.subject):
                    _cut(each, 0)

    def _cells(self, reading: Reading, placed: Placed, placements: list[Placement], groups: Ids) -> _Cells:
        """Where listings placed a hit, its category beats any phrase, unless the tree shows a crowd there."""
        cells: _Cells = {}
        tree, known = reading.model.tree, placed.known.tolist()
        for hit, (firm, group) in enumerate(zip(placed.firm.tolist(), groups.tolist(), strict=True)):
            if not known[hit]:
                cells.setdefault((tree.path(firm), group), []).append(hit)
        if any(known):
            shown = roll_up([each.path for each in placements], self._method.max_groups)
            sizes, pairs = Counter(shown), Counter(zip(shown, groups.tolist(), strict=True))
            for hit, (node, group) in enumerate(zip(shown, groups.tolist(), strict=True)):
                if known[hit] and (not node or sizes[node] >= self._method.mixed.crowd):
                    cells.setdefault((node, group if pairs[node, group] > 1 else -1), []).append(hit)
        return {key: hits for key, hits in cells.items() if len(hits) > 1}

    def _name(
        self, tree: Tree, parent: CategoryPath, phrase: str, held: float, placements: list[Placement]
    ) -> None:
        """Without a category, a confidence is `held`, the share of the topic's hits that hold its phrase."""
        path, category = (*parent, phrase), parent
        if self._method.topics == "mixed" and (same := tree.find(path)) is not None:
            path = category = tree.path(same)
            if not self._rules.allows(path):
                return
        for each in placements:
            each.path, each.category = path, category
            each.confidence = each.confidence if parent else round(held, 3)


def _are_brief(reading: Reading, hits: list[int]) -> bool:
    """This encodes the hits, which a list that the directory abstains on may not need otherwise."""
    starts = reading.terms.weights.indptr.tolist()
    return bool(sum(starts[hit + 1] - starts[hit] for hit in hits) < _BRIEF_TERMS * len(hits))


def _holds(hit: Hit, phrase: str) -> bool:
    """Whether the hit's text has the phrase, in any case and with or without a plural s."""
    wanted = phrase.lower().removesuffix("s")
    return wanted in hit.title.lower() or wanted in hit.snippet.lower()


def _cut(placement: Placement, depth: int | None) -> None:
    placement.path = placement.category = placement.path[:depth]
    placement.confidence *= bool(placement.path)


def _says_more(phrase: str, held: float, trusted: CategoryPath, category: CategoryPath) -> bool:
    """Not if it repeats a `trusted` name, or if most hits lack it and the category is specific."""
    start = phrase.casefold().removesuffix("s")[: max(len(phrase) - 2, 5)]
    repeats = f" {start}" in " ".join(["", *trusted]).casefold()
    return not repeats and (held >= 0.5 or len(category) < 2)
