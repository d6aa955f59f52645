"""Which documents hold which words. That is firmer than a classifier, which always finds some topic."""

import re
from collections.abc import Iterable, Sequence
from enum import IntEnum

import numpy as np
from scipy import sparse

from dcproxy.contracts.answer import CategoryPath
from dcproxy.contracts.directory import Category, typical_words
from dcproxy.contracts.given import Ids, Scores
from dcproxy.text.grammar import GERUND, NOUN, english_classes
from dcproxy.text.tokens import tokenise
from dcproxy.text.wording import Wording

_TYPICAL_WORDS = 15
# A word is typical of some documents if they hold it this many times as often as the others do.
_LEAST_LIFT = 3
_FEWEST_HOLDERS, _LEAST_SHARE = 3, 0.04
# Of a topic's documents, this share must hold one of its words.
_HOLDING = 0.35
# Broad backing takes so many different words, and so even a use of them (as e to the entropy).
_MANY_WORDS, _EVEN = 4, 2.5
# Narrow backing takes one more word for so many documents.
_DOCUMENTS_PER_WORD = 10
_PARTS = re.compile(r", | & | and ")


class Backing(IntEnum):
    """How far documents use a topic's words. A false topic rests on one, as Forestry does on "logging"."""

    NONE = 0
    NARROW = 1
    """The topic's name, or as many words as so few documents, or so short a list, can show."""
    BROAD = 2


class Holdings:
    """Words are compared by their roots."""

    def __init__(self, wording: Wording, english: bool) -> None:
        self._english = english
        self._tokens, self._count = wording.tokens, len(wording.covered)
        self._roots, self._spelt_at, columns = np.unique(self._tokens.roots, True, True)
        entries = np.ones(len(columns), np.bool), (wording.texts >> 1, columns)
        self._holds = sparse.csr_array(entries, (self._count, len(self._roots) + 1)).astype(np.float32)
        self._spread = self._holds.sum(axis=0)
        meaningful = np.bincount(columns, wording.meaningful) > np.bincount(columns) / 2
        self._meaningful = np.append(meaningful, False)
        self._by_root = self._holds.T.tocsr()

    def holders(self, phrases: Sequence[str]) -> sparse.csr_array:
        """(phrases, documents) 1 where the document holds each word of the phrase."""
        tokens, unknown = tokenise(phrases), len(self._roots)
        columns, lengths = self._roots.searchsorted(tokens.roots), np.diff(tokens.bounds)
        columns[np.append(self._roots, np.uint64(0))[columns] != tokens.roots] = unknown
        words = sparse.csr_array((np.ones(len(columns)), columns, tokens.bounds), (len(phrases), unknown + 1))
        held = words @ self._by_root
        held.data = (held.data >= lengths.repeat(np.diff(held.indptr))).astype(np.float32)
        held.eliminate_zeros()
        return held

    def telling_words(self, members: Ids, own: float = 0) -> list[str]:
        """The most telling first. Of all the documents that hold one, the share `own` are members."""
        holders = self._holds[members].sum(axis=0)
        shares, lifts = holders / len(members), self._lifts(holders, self._spread, len(members))
        telling = (holders >= _FEWEST_HOLDERS) & (shares >= _LEAST_SHARE) & (lifts >= _LEAST_LIFT)
        telling &= holders >= own * self._spread
        worth = telling * self._meaningful * shares * np.log(lifts.clip(1))
        best = np.argsort(-worth, kind="stable")[: min(_TYPICAL_WORDS, np.count_nonzero(worth))]
        return [self._tokens.spelling(word, word) for word in self._spelt_at[best].tolist()]

    def backing(self, members: Ids, category: Category) -> Backing:
        names, words = _PARTS.split(category.path[-1]), typical_words(category.words)
        names += [word for word in words if word in category.path[-1].split() and not word.islower()]
        if proper := self.is_proper(names):  # Coroutines do not make a text one on Kotlin.
            words = [word for word in words if not word.islower()]
        held = self.holders([*names, *words])
        inside = held[:, members].toarray()
        inside *= (self._lifts(inside.sum(axis=1), held.sum(axis=1), len(members)) >= _LEAST_LIFT)[:, None]
        if inside.any(axis=0).mean() < _HOLDING:
            return Backing.NONE
        uses = np.unique(inside[inside.any(axis=1)], axis=0).sum(axis=1)
        evenness = np.exp(-(uses / uses.sum()) @ np.log(uses / uses.sum()))
        named = inside[: len(names)].any(axis=0).mean() >= _HOLDING
        if (named and proper) or (len(uses) >= _MANY_WORDS and evenness >= _EVEN):
            return Backing.BROAD
        enough = min(_EVEN, 1 + len(members) / _DOCUMENTS_PER_WORD, len(words) / _MANY_WORDS)
        return Backing.NARROW if named or evenness >= enough else Backing.NONE

    def holding(self, phrase: str) -> Ids:
        """The documents that hold each of its words."""
        return np.asarray(self.holders([phrase]).indices)

    def is_proper(self, names: Sequence[str]) -> bool:
        """Whether they hold no common noun. Only in English can that be told."""
        return self._english and not (english_classes(tokenise(names).keys) & (NOUN | GERUND)).any()

    def _lifts(self, inside: Scores, everywhere: Scores, members: int) -> Scores:
        """A subject that fills the whole sample is compared with a few documents that lack its words."""
        others = self._count - members + self._count / 10
        lifts: Scores = (inside / members) / ((everywhere - inside + 0.5) / others)
        return lifts


def whole_branch(path: CategoryPath, categories: Iterable[Category]) -> Category:
    """The category with its own words and those of all beneath it."""
    return Category(path, ", ".join(each.words for each in categories if each.path[: len(path)] == path))
