"""The sample's phrases of up to three words: which documents hold each, and how much it looks like a name."""

import re
from collections import defaultdict
from functools import cache

import numpy as np
from scipy import sparse

from dcproxy.building.learning.words import COMMON, FILLER, FUNCTION
from dcproxy.contracts.given import Ids, Keys, Mask, Scores
from dcproxy.text.languages import LANGUAGES
from dcproxy.text.tokens import CAPITAL, GLUED, OPENS, UNSPACED, Tokens, tokenise
from dcproxy.text.wording import Wording

_MOST_WORDS, _FEWEST_OCCURRENCES = 3, 2
# What a phrase counts for in a document that has it in its text, but not in its title.
_IN_TEXT = 0.5
# A phrase that stands alone this often, between punctuation and function words, is surely whole.
_OFTEN_ALONE = 0.3
_WORTH_BY_RANK = np.array([0, 0, 0.1, 0.4, 1])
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
        roots, no_nouns = _read_endings(wording.tokens)
        phrases, self._firsts, self._lasts = _occurrences(wording.tokens, roots, ranks)
        self._bounds = np.append(0, np.bincount(phrases).cumsum())
        self._alone = _stand_alone(wording, ranks, self._firsts, self._lasts)
        self.held = _holders(wording, phrases, self._firsts)
        """(documents, phrases) 1 in a title, and less in a text."""
        self.spread: Scores = self.held.sum(axis=0)
        self.lengths = (self._lasts - self._firsts + 1)[self._bounds[:-1]]
        self.forms = self._forms(ranks) * self._noun_likeness(no_nouns)
        """(phrases,) From 0 to 1. Low for an adjective, a verb, a fragment or a vague word."""
        self._by_phrase = sparse.csc_array(self.held)
        self._words = np.flatnonzero(self.lengths == 1)
        words = [self._plain(each) for each in self._words.tolist()]
        self._vocabulary, self._word_ends = " ".join(words), np.cumsum([len(each) + 1 for each in words])
        self._spellings, self._relatives = cache(self._count_spellings), cache(self._find_relatives)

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

    def spelling(self, phrase: int) -> str:
        return max(votes := self._spellings(phrase), key=votes.__getitem__)

    def label(self, phrase: int) -> str:
        """With a capital, unless it is spelt like iPhone or os.path, or even starts titles without one."""
        text, firsts = self.spelling(phrase), self._firsts[slice(*self._bounds[phrase : phrase + 2])]
        word = text.split()[0]
        capitals = self._tokens.flags[firsts[self._opens_title[firsts]]] & CAPITAL > 0
        identifier = self._capitals_usual and len(capitals) and capitals.mean() < 0.2
        plain = word.islower() and word.replace("-", "").isalpha() and not identifier
        forms = [text[0].upper() + text[1:], text.upper()] if plain else [text]
        return max(forms, key=lambda each: self._spellings(phrase).get(each, 0))

    def _forms(self, ranks: Ids) -> Scores:
        """(phrases,) Whether a phrase is whole, and its words say something."""
        firsts, lasts, total = self._firsts, self._lasts, self._total
        counts, worth = np.diff(self._bounds), _WORTH_BY_RANK[ranks]
        best, worst = np.maximum(worth[firsts], worth[lasts]), np.minimum(worth[firsts], worth[lasts])
        forms = total(np.where(firsts == lasts, best, best**0.5 * (0.4 + 0.6 * worst))) / counts
        forms *= ((total(self._alone) + 0.1) / (counts + 1) / _OFTEN_ALONE).clip(max=1) ** 0.7
        one_character = self._tokens.ends[lasts] - self._tokens.starts[firsts] == 1
        linked = (lasts - firsts == 2) & (ranks[(firsts + lasts) // 2] == FUNCTION)
        forms *= 1 - total(np.maximum(0.9 * one_character, 0.5 * linked)) / counts
        return forms

    def _noun_likeness(self, no_nouns: Mask) -> Scores:
        """(phrases,) German writes nouns with a capital. In English, the ending and the word before tell."""
        firsts, lasts, total, flags = self._firsts, self._lasts, self._total, self._tokens.flags
        languages = self._wording.languages[self._wording.texts[firsts] >> 1]
        german, english = (languages == _GERMAN) & (flags[lasts] & OPENS == 0), languages == _ENGLISH
        likeness = ((total(german & (flags[lasts] & CAPITAL > 0)) + 1) / (total(german) + 1)).clip(0.1)
        verb_like, noun_like = (
            english
            & (flags[firsts] & OPENS == 0)
            & np.isin(self._tokens.keys, tokenise([words]).keys)[firsts - 1]
            for words in (_BEFORE_VERBS, _BEFORE_NOUNS)
        )
        goes_on = np.append(flags, OPENS)[lasts + 1] & OPENS == 0
        verbs, nouns = total(verb_like & goes_on), total(noun_like)
        likeness *= (1.5 * (nouns + 1) / (nouns + verbs + 1)).clip(0.2, 1)
        # A plural before another word is mostly the subject of a verb, as in "supervisors coordinate".
        endings = self._tokens.letters[self._tokens.ends[firsts] - np.array([[2], [1]])]
        plural = (endings[1] == ord("s")) & ~np.isin(endings[0], list(b"suia")) & (firsts < lasts)
        plural &= flags[lasts] & (CAPITAL | GLUED) == 0
        likeness *= 1 - 0.7 * total(english & (no_nouns[lasts] | plural)) / np.diff(self._bounds)
        return likeness

    def _total(self, values: Mask | Scores) -> Scores:
        """(phrases,) The sums over each one's occurrences."""
        return np.add.reduceat(values.astype(np.float32), self._bounds[:-1])

    def _count_spellings(self, phrase: int) -> dict[str, float]:
        """Votes for each spelling. Standing alone counts most; acronyms and English plurals get more."""
        votes: dict[str, float] = defaultdict(float)
        for each in range(*self._bounds[phrase : phrase + 2])[:_SPELLINGS_COMPARED]:
            first, last = self._firsts[each], self._lasts[each]
            text = " ".join(self._tokens.spelling(first, last).split())
            acronym = first == last and text[1:] != text[1:].lower()
            english = self._wording.languages[self._wording.texts[first] >> 1] == _ENGLISH
            leaning = 2 if acronym else 1 if text[-1] != "s" else 1.5 if english else 0.3
            votes[text] += leaning * (5 if self._alone[each] else 1)
        return votes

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


def _occurrences(tokens: Tokens, roots: Keys, ranks: Ids) -> tuple[Ids, Ids, Ids]:
    """Each one's phrase, ascending, and its first and last word. No punctuation is inside a phrase."""
    found, known = [], 0
    firsts = np.flatnonzero(ranks > FILLER)
    keys = np.zeros(len(firsts), np.uint64)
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


def _read_endings(tokens: Tokens) -> tuple[Keys, Mask]:
    """(words,) Roots, where a plural takes its singular's; and whether the ending is seldom a noun's."""
    _, firsts, numbers = np.unique(tokens.keys, return_index=True, return_inverse=True)
    words = [tokens.spelling(each, each).casefold() for each in firsts.tolist()]
    places = dict(zip(words, firsts.tolist(), strict=True))
    singulars = [places.get(singular(word), places[word]) for word in words]
    no_nouns = np.array([bool(_NO_ENGLISH_NOUN.search(word)) for word in words], bool)
    return tokens.roots[singulars][numbers], no_nouns[numbers]


def singular(word: str) -> str:
    """Roughly, by the rule of English and the Romance languages."""
    return word[:-3] + "y" if word.endswith("ies") else word.removesuffix("s") if len(word) > 3 else word


def _stand_alone(wording: Wording, ranks: Ids, firsts: Ids, lasts: Ids) -> Mask:
    """(occurrences,) Whether punctuation or a word that says little comes before it, and after it."""
    flags, ranks = np.append(wording.tokens.flags, OPENS), np.append(ranks, FUNCTION)
    opened = (flags[firsts] & OPENS > 0) | (ranks[firsts - 1] <= COMMON)
    closed = (flags[lasts + 1] & OPENS > 0) | (ranks[lasts + 1] <= FILLER)
    before_dot = wording.tokens.letters[wording.tokens.ends[lasts]] == ord(".")  # As os is in os.path.
    whole = np.where(flags[lasts + 1] & GLUED > 0, before_dot, closed)
    alone: Mask = opened & whole & (flags[firsts] & GLUED == 0)
    return alone


def _holders(wording: Wording, phrases: Ids, firsts: Ids) -> sparse.csr_array:
    count, texts = len(wording.languages), wording.texts[firsts]
    shape = 2 * count, phrases.max(initial=-1) + 1
    by_text = sparse.csr_array((np.ones(len(texts), np.float32), (texts, phrases)), shape=shape).sign()
    titled = np.diff(wording.tokens.bounds)[::2] > 0
    in_text = by_text[1::2] * np.where(titled, _IN_TEXT, 1).astype(np.float32)[:, None]
    return sparse.csr_array(by_text[::2].maximum(in_text))
