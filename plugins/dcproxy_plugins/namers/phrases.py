"""The default namer."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import compress

import numpy as np
from pydantic import Field

from dcproxy.contracts.answer import Hit
from dcproxy.contracts.given import Encodes, Ids, Mask, Reading, Scores, Vectors
from dcproxy.contracts.method import Namer
from dcproxy.contracts.plugin import Options
from dcproxy.toolkit.method import unit, unit_without
from dcproxy.toolkit.wording import read_likeness, read_wording
from dcproxy_plugins.namers.candidates import Candidates, PhraseFinder
from dcproxy_plugins.namers.traits import COMMON

# The hits that a group's phrase leaves out get one more chance, as a topic of their own.
_ROUNDS, _FEWEST_LEFT_OUT = 2, 3
# Without vectors to judge a phrase by, more are tried for how many longer words hold them.
_FINALISTS, _FINALISTS_WITHOUT_VECTORS = 4, 10
# A phrase's vector and a hit's are unrelated below this cosine, and two phrases are synonyms above that.
_UNRELATED, _SYNONYMOUS = 0.15, 0.8
# What a rating is multiplied by where there is no cosine: about the usual one.
_UNJUDGED = 0.65
_LETTERS_OF_A_MEANING = 7
# The Korean particles that no noun ends in, but for a few such as 마을, village.
_PARTICLE = re.compile("(?<=[가-힣]{2})(?:[은는를]|(?<![마가노])을)$")


class PhraseOptions(Options):
    least_share: float = Field(0.35, gt=0, le=1)
    """The share of a topic's hits that must hold its phrase. A group's outliers are left out to keep it."""
    least_rating: float = Field(0.06, ge=0)
    """How good a phrase must be. Higher: fewer and better names, and more hits in `other`."""


class Phrases(Namer):
    """Names a group by a phrase that many of its hits hold, and few others."""

    name = "phrases"
    options_model = PhraseOptions
    options: PhraseOptions

    def names(self, reading: Reading, groups: Sequence[Ids]) -> list[str]:
        naming, group_of = (
            _Naming(reading, self.model.encoder, self.options),
            np.full(len(reading.search.hits), -1),
        )
        for number, hits in enumerate(groups):
            group_of[hits] = number
        for _ in range(_ROUNDS):
            if group_of.max(initial=-1) >= 0:
                group_of = naming.name_groups(group_of)
        return naming.names


class _Naming:
    """The names of one list's hits, as far as they are found."""

    def __init__(self, reading: Reading, encoder: Encodes, options: PhraseOptions) -> None:
        self._reading, self._encoder, self._options = reading, encoder, options
        self._wording = reading.once(read_wording)
        self._finder = PhraseFinder(self._wording)
        self._taken: dict[frozenset[str], str] = {}
        self._taken_vectors: list[tuple[Vectors, str]] = []
        self.names = [""] * len(reading.search.hits)

    def name_groups(self, groups: Ids) -> Ids:
        """Name what can be named, and give the groups of the hits that a name left out."""
        covered = self._wording.covered.mean() > 0.5
        found = self._finder.best(groups, _FINALISTS if covered else _FINALISTS_WITHOUT_VECTORS)
        spans = zip(found.firsts.tolist(), found.lasts.tolist(), strict=True)
        spellings = [_as_name(self._wording.tokens.spelling(*span)) for span in spans]
        vectors = self._phrase_vectors(found, spellings)
        chosen = self._choose(found, spellings, found.ratings * self._aptness(found, groups, vectors))
        if not chosen:
            return np.full(len(groups), -1)
        names = [self._first_of_its_meaning(found, each, spellings[each], vectors[each]) for each in chosen]
        topic_of_group = np.full(groups.max() + 2, -1)
        topic_of_group[found.groups[chosen]] = np.arange(len(chosen))
        topics = topic_of_group[groups]
        admitted = self._admitted(topics, found.holders[chosen], vectors[chosen])
        for hit in np.flatnonzero(admitted).tolist():
            self.names[hit] = names[topics[hit]]
        rest = np.where(admitted, -1, topics) + 1
        kept = np.bincount(rest) >= _FEWEST_LEFT_OUT
        kept[0] = False
        return np.where(kept[rest], kept.cumsum()[rest] - 1, -1)

    @cached_property
    def _hit_vectors(self) -> Vectors:
        return unit_without(self._reading.terms.vectors, self._reading.query_vector, 1)

    def _phrase_vectors(self, found: Candidates, spellings: list[str]) -> Vectors:
        """Zero for a phrase in a language that the encoder does not cover."""
        encoder, covered = (
            self._encoder,
            self._wording.covered[self._wording.texts[found.firsts] >> 1],
        )
        if not covered.any():
            return np.zeros((len(spellings), encoder.dimensions), np.float32)
        vectors = encoder.encode([Hit("", spelling) for spelling in spellings]).vectors
        return unit_without(vectors * covered[:, None], self._reading.query_vector, 1)

    def _aptness(self, found: Candidates, groups: Ids, vectors: Vectors) -> Scores:
        """(candidates,) How near a phrase's meaning is to its group's, and not to the whole list's."""
        if not (judged := vectors.any(axis=1)).any():
            return np.full(len(vectors), _UNJUDGED)
        members = (groups == np.arange(groups.max() + 1)[:, None]).astype(np.float32)
        centres = unit(members @ (self._hit_vectors - self._hit_vectors.mean(axis=0) / 2))
        return np.where(
            judged, (np.vecdot(vectors, centres[found.groups]) + _UNRELATED).clip(0.1, 1), _UNJUDGED
        )

    def _choose(self, found: Candidates, spellings: list[str], ratings: Scores) -> list[int]:
        """Each group's best candidate, the most widely held first."""
        chosen: dict[int, int] = {}
        groups = found.groups.tolist()
        for each in np.argsort(-ratings, kind="stable")[
            : (ratings >= self._options.least_rating).sum()
        ].tolist():
            if groups[each] not in chosen and not self._names_a_site(spellings[each], found.holders[each]):
                chosen[groups[each]] = each
        holders = found.holders.sum(axis=1)
        return sorted(chosen.values(), key=lambda each: -holders[each])

    def _names_a_site(self, spelling: str, holders: Mask) -> bool:
        """Whether most of its holders come from one site of that name, such as YouTube."""
        if " " in spelling:
            return False
        label, hits = spelling.lower().partition(".")[0], self._reading.search.hits
        urls = [hit.url.lower() for hit in compress(hits, holders.tolist())]
        hosts = (url.partition("//")[2].partition("/")[0] for url in urls if label in url)
        return 2 * sum(label in host.split(".") for host in hosts) > len(urls)

    def _first_of_its_meaning(self, found: Candidates, each: int, spelling: str, vector: Vectors) -> str:
        """An earlier name that means the same, if there is one, so that the two groups become one topic."""
        tokens, words = self._wording.tokens, range(found.firsts[each], found.lasts[each] + 1)
        telling = [word for word in words if self._finder.ranks[word] >= COMMON] or words
        meaning = frozenset(_stem(tokens.spelling(word, word)) for word in telling)
        # Only single words count as synonyms: "language teacher" is near "teacher", but narrower.
        if len(meaning) > 1:
            return self._taken.setdefault(meaning, spelling)
        synonyms = (name for other, name in self._taken_vectors if vector.dot(other) > _SYNONYMOUS)
        name = self._taken.get(meaning) or self._taken.setdefault(meaning, next(synonyms, spelling))
        self._taken_vectors.append((vector, name))
        return name

    def _admitted(self, topics: Ids, holders: Mask, vectors: Vectors) -> Mask:
        """(hits,) Those that hold their topic's phrase, and the others most like them, up to the limit."""
        hits, counts = np.arange(len(topics)), holders.sum(axis=1)
        holds = holders[topics, hits]
        fit = (holders.astype(np.float32) @ self._reading.once(read_likeness))[topics, hits] / counts[topics]
        if vectors.any():
            cosines = np.vecdot(self._hit_vectors, vectors[topics])
            fit += 2 * (cosines - _UNRELATED) * (cosines != 0)
        order = np.lexsort((-fit, ~holds, topics))
        places = np.empty(len(hits), np.intp)
        places[order] = hits - topics[order].searchsorted(topics[order])
        room = (counts - 0.6) / self._options.least_share  # Two holders vouch for one more hit at most.
        admitted: Mask = (topics >= 0) & (holds | ((fit > 0) & (places + 1 <= room[topics])))
        return admitted


def _as_name(spelling: str) -> str:
    return _PARTICLE.sub("", " ".join(spelling.split()))


def _stem(word: str) -> str:
    return word.casefold().removesuffix("s")[:_LETTERS_OF_A_MEANING]
