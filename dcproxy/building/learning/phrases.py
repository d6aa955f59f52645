"""The sample's phrases of up to three words: which documents hold each, and how much it looks like a name."""

import re
from collections import defaultdict
from functools import cache

import numpy as np
from scipy import sparse

from dcproxy.building.learning.words import COMMON, FILLER, FUNCTION, TELLING, VAGUE
from dcproxy.contracts.given import Ids, Keys, Mask, Scores
from dcproxy.text.languages import LANGUAGES
from dcproxy.text.tokens import CAPITAL, GLUED, OPENS, UNSPACED, Tokens, tokenise
from dcproxy.text.wording import Wording

_MOST_WORDS, _FEWEST_OCCURRENCES = 3, 2
# What a phrase counts for in a document that has it in its text, but not in its title.
_IN_TEXT = 0.5
# A phrase that stands alone this often, between punctuation and function words, is surely whole.
_OFTEN_ALONE = 0.3
_BY_RANK = {FILLER: 0, VAGUE: 0.1, COMMON: 0.4, TELLING: 1}
_BEFORE_VERBS = "to i you we they please can could will would should must may is are was were be been not who"
_BEFORE_NOUNS = "the a an my your our its their of for in on with about"
_NO_ENGLISH_NOUN = re.compile(r"[a-z]{3}(ical|ial|ental|onal|ous|[^e]ed|[^bip]ly)$")
_ENGLISH, _GERMAN = LANGUAGES.index("en"), LANGUAGES.index("de")
_SPELLINGS_COMPARED = 200
_SHORTEST_STEM = 5


class Phrases:
    """A phrase is a number, and stands for its inflections too."""

    def __init__(self, wording: Wording, ranks: Ids) -> None:
        self._wording, self._tokens = wording, wording.tokens
        self._opens_title = np.diff(wording.texts, prepend=-1).astype(bool) & (wording.texts % 2 == 0)
        capitals = wording.tokens.flags[self._opens_title] & CAPITAL > 0
        self._capitals_usual = 2 * capitals.sum() > len(capitals)
        phrases, self._firsts, self._lasts = _occurrences(wording, ranks)
        self._bounds = np.append(0, np.bincount(phrases).cumsum())
        self._alone = _stand_alone(wording, ranks, self._firsts, self._lasts)
        self.held = _holders(wording, phrases, self._firsts)
        """(documents, phrases) 1 in a title, and less in a text."""
        self.spread: Scores = self.held.sum(axis=0)
        self.lengths = (self._lasts - self._firsts + 1)[self._bounds[:-1]]
        self.forms = self._forms(ranks)
        """(phrases,) From 0 to 1. Low for an adjective, a verb, a fragment or a vague word."""
        self._by_phrase = sparse.csc_array(self.held)
        self._words = np.flatnonzero(self.lengths == 1)
        words = [self._plain(each) for each in self._words.tolist()]
        self._vocabulary, self._word_ends = " ".join(words), np.cumsum([len(each) + 1 for each in words])
        self.forms[self._words[[bool(_NO_ENGLISH_NOUN.search(each)) for each in words]]] *= 0.3
        self.spelling, self._relatives = cache(self._spelling), cache(self._find_relatives)

    def holders(self, phrase: int) -> Scores:
        """(documents,) As `held`, but a word is also sought in longer ones: Recht in Zivilrecht."""
        columns, found = self._by_phrase, np.zeros(self.held.shape[0], np.float32)
        for each in self._relatives(phrase):
            part = slice(columns.indptr[each], columns.indptr[each + 1])
            np.maximum.at(found, columns.indices[part], columns.data[part])
        return found

    def typical_words(self, members: Ids, limit: int) -> list[str]:
        """By p ln(p / q), for a word that a share p of these documents hold, and a share q of all."""
        counts = self.held[members].sum(axis=0)[self._words]
        shares, usual = counts / len(members), self.spread[self._words] / self.held.shape[0]
        ratings = shares * np.log(shares.clip(1e-9) / usual) * (counts > 1) * self.forms[self._words] ** 0.3
        best = np.argsort(-ratings, kind="stable")[: min(limit, (ratings > 0).sum())]
        return [self.spelling(each) for each in self._words[best].tolist()]

    def _forms(self, ranks: Ids) -> Scores:
        firsts, lasts, flags = self._firsts, self._lasts, self._tokens.flags
        counts = np.diff(self._bounds)

        def total(values: Mask | Scores) -> Scores:
            return np.add.reduceat(values.astype(np.float32), self._bounds[:-1])

        worth = np.array([_BY_RANK.get(rank, 0) for rank in range(TELLING + 1)])[ranks]
        ends = np.maximum(worth[firsts], worth[lasts]), np.minimum(worth[firsts], worth[lasts])
        forms = total(np.where(firsts == lasts, ends[0], ends[0] ** 0.5 * (0.4 + 0.6 * ends[1]))) / counts
        forms *= ((total(self._alone) + 0.1) / (counts + 1) / _OFTEN_ALONE).clip(max=1) ** 0.7
        one_character = self._tokens.ends[lasts] - self._tokens.starts[firsts] == 1
        linked = (lasts - firsts == 2) & (ranks[(firsts + lasts) // 2] == FUNCTION)
        forms *= 1 - total(np.maximum(0.9 * one_character, 0.5 * linked)) / counts
        languages = self._wording.languages[self._wording.texts[firsts] >> 1]
        # German writes every noun with a capital. In English, the word before tells a noun from a verb.
        inner = (languages == _GERMAN) & (flags[lasts] & OPENS == 0)
        forms *= ((total(inner & (flags[lasts] & CAPITAL > 0)) + 1) / (total(inner) + 1)).clip(0.1)
        english = (languages == _ENGLISH) & (flags[firsts] & OPENS == 0)
        verbs, nouns = (
            total(english & np.isin(self._tokens.keys, tokenise([words]).keys)[firsts - 1])
            for words in (_BEFORE_VERBS, _BEFORE_NOUNS)
        )
        forms *= (1.5 * (nouns + 1) / (nouns + verbs + 1)).clip(0.2, 1)
        return forms

    def label(self, phrase: int) -> str:
        """With a capital, unless it is spelt like iPhone or os.path, or even starts titles without one."""
        text, firsts = self.spelling(phrase), self._firsts[slice(*self._bounds[phrase : phrase + 2])]
        word = text.split()[0]
        capitals = self._tokens.flags[firsts[self._opens_title[firsts]]] & CAPITAL > 0
        identifier = self._capitals_usual and len(capitals) and capitals.mean() < 0.2
        plain = word.islower() and word.replace("-", "").isalpha() and not identifier
        return text[0].upper() + text[1:] if plain else text

    def _spelling(self, phrase: int) -> str:
        """The commonest where it stands alone, with a leaning to acronyms and to English plurals."""
        votes: dict[str, float] = defaultdict(float)
        for each in range(*self._bounds[phrase : phrase + 2])[:_SPELLINGS_COMPARED]:
            first, last = self._firsts[each], self._lasts[each]
            text = " ".join(self._tokens.spelling(first, last).split())
            acronym = first == last and text[1:] != text[1:].lower()
            english = self._wording.languages[self._wording.texts[first] >> 1] == _ENGLISH
            leaning = 2 if acronym else 1 if text[-1] != "s" else 1.5 if english else 0.3
            votes[text] += leaning * (5 if self._alone[each] else 1)
        return max(votes, key=votes.__getitem__)

    def _plain(self, word: int) -> str:
        first = self._firsts[self._bounds[word]]
        return self._tokens.spelling(first, first).casefold()

    def _find_relatives(self, phrase: int) -> list[int]:
        word = self._plain(phrase)
        unspaced = self._tokens.flags[self._firsts[self._bounds[phrase]]] & UNSPACED
        if self.lengths[phrase] > 1 or len(word) < (2 if unspaced else _SHORTEST_STEM):
            return [phrase]
        stem = word[: max(len(word) - 2, _SHORTEST_STEM)]
        places = [found.start() for found in re.finditer(re.escape(stem), self._vocabulary)]
        found: list[int] = self._words[self._word_ends.searchsorted(places, "right")].tolist()
        return found


def _occurrences(wording: Wording, ranks: Ids) -> tuple[Ids, Ids, Ids]:
    """Each one's phrase, ascending, and its first and last word. No punctuation is inside a phrase."""
    tokens, found, known = wording.tokens, [], 0
    firsts = np.flatnonzero(ranks > FILLER)
    keys = np.zeros(len(firsts), np.uint64)
    roots = _roots(tokens)
    goes_on = np.append(tokens.flags[1:] & OPENS == 0, False)
    for extra in range(_MOST_WORDS):
        lasts = firsts + extra
        keys = keys * np.uint64(31) + roots[lasts]
        _, numbers, counts = np.unique(keys, return_inverse=True, return_counts=True)
        repeated = counts[numbers] >= _FEWEST_OCCURRENCES
        whole = repeated & (ranks[lasts] > FILLER)
        distinct, numbers = np.unique(numbers[whole], return_inverse=True)
        order = np.argsort(numbers, kind="stable")
        found.append(np.array([known + numbers, firsts[whole], lasts[whole]])[:, order])
        longer, known = repeated & goes_on[lasts], known + len(distinct)
        firsts, keys = firsts[longer], keys[longer]
    phrases, firsts, lasts = np.hstack(found)
    return phrases, firsts, lasts


def _roots(tokens: Tokens) -> Keys:
    """(words,) The tokens' roots, but a plural takes that of its singular if the sample has one."""
    _, firsts, numbers = np.unique(tokens.keys, return_index=True, return_inverse=True)
    words = [tokens.spelling(each, each).casefold() for each in firsts.tolist()]
    places = dict(zip(words, firsts.tolist(), strict=True))
    singulars = [places.get(singular(word), places[word]) for word in words]
    return tokens.roots[singulars][numbers]


def singular(word: str) -> str:
    """Roughly, by the rule of English and the Romance languages."""
    return word[:-3] + "y" if word.endswith("ies") else word.removesuffix("s") if len(word) > 3 else word


def _stand_alone(wording: Wording, ranks: Ids, firsts: Ids, lasts: Ids) -> Mask:
    """(occurrences,) Whether punctuation or a word that says little comes before it, and after it."""
    flags, ranks = np.append(wording.tokens.flags, OPENS), np.append(ranks, FUNCTION)
    opened = (flags[firsts] & OPENS > 0) | (ranks[firsts - 1] <= COMMON)
    closed = (flags[lasts + 1] & OPENS > 0) | (ranks[lasts + 1] <= FILLER)
    alone: Mask = opened & closed & ((flags[firsts] | flags[lasts + 1]) & GLUED == 0)
    return alone


def _holders(wording: Wording, phrases: Ids, firsts: Ids) -> sparse.csr_array:
    count, texts = len(wording.languages), wording.texts[firsts]
    shape = 2 * count, phrases.max(initial=-1) + 1
    by_text = sparse.csr_array((np.ones(len(texts), np.float32), (texts, phrases)), shape=shape).sign()
    titled = np.diff(wording.tokens.bounds)[::2] > 0
    in_text = by_text[1::2] * np.where(titled, _IN_TEXT, 1).astype(np.float32)[:, None]
    return sparse.csr_array(by_text[::2].maximum(in_text))
