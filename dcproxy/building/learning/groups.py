"""The sample's clusters, each with its typical words and, if one is true of it, a phrase."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dcproxy.building.learning.clusters import Clustering
from dcproxy.building.learning.fitting import Fitter
from dcproxy.building.learning.privacy import may_be_personal
from dcproxy.building.learning.words import Holdings
from dcproxy.classify.reading import Reading
from dcproxy.config.choice import Choice
from dcproxy.contracts.answer import Hit, Search
from dcproxy.contracts.given import Ids
from dcproxy.text.wording import read_wording

_HITS_NAMED_AT_ONCE, _FEWEST_SHOWN = 3000, 15
# A phrase names a cluster if this share of it holds the phrase, and no fewer documents than that.
HELD, _FEWEST_HOLDERS = 0.5, 4
# A cluster is cut up if the phrases of its parts are this much clearer than its own.
_CLEARER = 1.3
# A phrase must be this many times as common in its cluster as in the whole sample.
_LEAST_LIFT = 1.5
_HOLDERS_READ = 50
_SMALL_SUBJECT = 50


@dataclass(frozen=True, eq=False)
class Group:
    members: Ids
    words: list[str]
    phrase: str = ""
    held: float = 0
    """The share of the members that hold the phrase."""
    own: float = 0
    """The share of the phrase's holders that are members."""


class Grouping:
    def __init__(self, fitter: Fitter, namer: Choice) -> None:
        self.hits, self._model = fitter.hits, fitter.blank
        self._namer = fitter.registry.namers.create(namer, self._model)
        self._reading = Reading(Search("", fitter.hits), self._model)
        self.holdings = Holdings(self._reading.once(read_wording), fitter.recipe.words.code == "en")

    @cached_property
    def groups(self) -> list[Group]:
        """A cluster that no phrase names well is given in its parts."""
        clustering = Clustering(self._reading)
        wholes = self._described(clustering.clusters())
        split = [own if len(own := clustering.parts(each.members)) > 1 else [] for each in wholes]
        described = iter(self._described([part for own in split for part in own]))
        groups: list[Group] = []
        for whole, own in zip(wholes, split, strict=True):
            parts = [next(described) for _ in own]
            clearness = sum(len(part.members) * part.held * part.own for part in parts) / len(whole.members)
            is_whole = not parts or clearness < _CLEARER * whole.held * whole.own
            groups += [whole] if is_whole else parts
        return self._joined(groups)

    def _described(self, clusters: Sequence[Ids]) -> list[Group]:
        """Where the namer's phrase is too narrow, it is shown the cluster's most typical word alone."""
        room = max(_HITS_NAMED_AT_ONCE // max(len(clusters), 1), _FEWEST_SHOWN)
        phrases = self._phrases([[self.hits[each] for each in own[:room].tolist()] for own in clusters])
        groups = list(map(self._group, clusters, phrases))
        unnamed = [at for at, group in enumerate(groups) if group.words and not group.phrase]
        words = self._phrases([[Hit("", groups[at].words[0])] * _FEWEST_HOLDERS for at in unnamed])
        for at, word in zip(unnamed, words, strict=True):
            groups[at] = self._group(clusters[at], word)
        return groups

    def _group(self, members: Ids, phrase: str) -> Group:
        words, holders = self.holdings.telling_words(members), self.holdings.holding(phrase)
        inside = np.intersect1d(members, holders)
        held, own = len(inside) / len(members), len(inside) / max(len(holders), 1)
        is_common = own < _LEAST_LIFT * len(members) / len(self.hits) < 1
        if held < HELD or len(inside) < _FEWEST_HOLDERS or is_common:
            return Group(members, words)
        if may_be_personal(phrase, [self.hits[each] for each in inside[:_HOLDERS_READ].tolist()]):
            return Group(members, words)
        return Group(members, words, phrase, held, own)

    def _phrases(self, clusters: Sequence[list[Hit]]) -> list[str]:
        """The namer's commonest phrase for each, as if one search had found them all."""
        if not clusters:
            return []
        hits = [hit for own in clusters for hit in own]
        groups = np.split(np.arange(len(hits), dtype=np.int32), np.cumsum(list(map(len, clusters)))[:-1])
        names = self._namer.names(Reading(Search("", hits), self._model), groups)
        votes = (Counter(names[hit] for hit in group.tolist() if names[hit]) for group in groups)
        return [max(each, key=each.__getitem__, default="") for each in votes]

    def _joined(self, groups: list[Group]) -> list[Group]:
        """Chance cuts a small subject in two. Both halves then hold the phrase of one."""
        for group in [each for each in groups if each.phrase and each.own < HELD]:
            holders = self.holdings.holding(group.phrase)
            halves = [each for each in groups if np.isin(each.members, holders).mean() >= HELD]
            if len(halves) > 1 and sum(len(each.members) for each in halves) <= _SMALL_SUBJECT:
                whole = self._group(np.sort(np.concatenate([each.members for each in halves])), group.phrase)
                groups = [whole, *(each for each in groups if each not in halves)]
        return groups
