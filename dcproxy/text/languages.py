"""Tells each text's language by its function words and typical words, and which of its words say little.

Knowing the language matters because one language's function word is another's topic: die, war, son, car.
"""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import stopwordsiso

from dcproxy.contracts.given import Ids, Keys
from dcproxy.kernels.compiler import Bytes, Hashes, Ints, unchecked_kernel
from dcproxy.kernels.ranking import find_keys, key_guide
from dcproxy.text.tokens import GLUED, NUMBER, Tokens, tokenise

LANGUAGES = ("en", "und", *sorted(stopwordsiso.langs() - {"en"}))[:64]
"""ISO 639-1 codes, one for each bit of a number. Where no word tells, a text in Latin letters is English,
and any other is `und`, undetermined."""
ENGLISH = 0

# The kinds of word, by how much they say.
FUNCTION_WORD, COMMON_WORD, CONTENT_WORD = range(3)

_ENGLISH = """
a about above after again all also am an and any are as at be because been before being below between both but
by can could did do does doing down during each few for from further had has have having he her here hers him
his how i if in into is it its itself just ll may me might more most must my no nor not now of off on once
only or other our out over own re s same she should so some such t than that the their them then there these
they this those through to too under until up ve very was we were what when where which while who whom why
will with would you your
"""
ENGLISH_FUNCTION_WORDS = frozenset(_ENGLISH.split())
# The published lists also hold words such as "computer" and "война", which can name a topic. So in other
# languages than English, only listed words of at most this many letters count as function words.
_LONGEST_FUNCTION_WORD = 4
# The language of all the texts together counts as this many function words in each.
_VOTES_OF_THE_REST = 2.5
# A typical word counts for this much of a function word.
_TYPICAL_VOTE, _SHORTEST_TYPICAL = 0.4, 3
_SLOTS = 1 << 14
_LAST_LATIN = 0x2AF


class WordTable:
    """Bits for each of some words' keys or roots. A key that is given twice has the bits of both."""

    def __init__(self, keys: Hashes, bits: Ids) -> None:
        """`bits` is (keys,) or (rows, keys)."""
        self._keys, places = np.unique(keys, return_inverse=True)
        self._guide = key_guide(self._keys)
        self._bits = np.zeros((*bits.shape[:-1], len(self._keys) + 1), bits.dtype)
        np.bitwise_or.at(self._bits.T, places, bits.T)

    def find(self, keys: Hashes) -> Ids:
        """0 for a key that the table lacks."""
        return self._bits.take(find_keys(self._keys, keys, self._guide), axis=-1)


def read_languages(tokens: Tokens, fields: int = 1) -> tuple[Ints, Bytes]:
    """Each document's place in `LANGUAGES`, and each word's kind. A document is `fields` texts."""
    initials = tokens.letters.take(tokens.starts)
    listed, function, typical = _table().find(tokens.keys)
    return _read(tokens.keys, listed, function, typical, tokens.flags, initials, tokens.bounds, fields)


@cache
def vague_words() -> dict[str, list[str]]:
    """The words that fit any subject, by language. Those of `web` may be in no name."""
    lines = Path(__file__).with_name("vague.txt").read_text("utf-8").splitlines()
    return {code: words for code, *words in map(str.split, lines) if code != "#"}


@cache
def _table() -> WordTable:
    """For each word, as bits, the languages where it is a stop word, a function word, and typical."""
    pairs = [(number, word) for number, code in enumerate(LANGUAGES) for word in stopwordsiso.stopwords(code)]
    pairs += [(0, word) for word in ENGLISH_FUNCTION_WORDS]
    needed = [
        len(word) <= _LONGEST_FUNCTION_WORD if number else word in ENGLISH_FUNCTION_WORDS
        for number, word in pairs
    ]
    tokens = tokenise([word for _, word in pairs], cut=False)
    firsts = tokens.bounds[:-1].clip(max=len(tokens.keys) - 1)
    # Some lists hold every digit and letter, which would make a model number look like their language.
    letters = np.where(tokens.ends - tokens.starts == 1, tokens.letters[tokens.starts], 0)
    signs = (tokens.flags & NUMBER > 0) | np.isin(letters, list(b"bcdfghjklmnpqrstvwxz"))
    single = (np.diff(tokens.bounds) == 1) & (~signs[firsts] | np.array([not number for number, _ in pairs]))
    bits = np.array([1 << number for number, _ in pairs], np.uint64)[single]
    keys, rows = [tokens.keys[firsts[single]]], [np.stack([bits, bits * np.array(needed)[single], 0 * bits])]
    for language, words in _typical_words():
        keys.append(words)
        rows.append(np.outer(np.array([0, 0, 1 << language], np.uint64), np.ones_like(words)))
    return WordTable(np.concatenate(keys), np.hstack(rows))


def _typical_words() -> Iterator[tuple[int, Keys]]:
    """The words in Latin letters of the starter's lines, by language."""
    data = Path(__file__).parents[1] / "data"
    for file in data.glob("*/*.txt"):
        tokens = tokenise([file.read_text("utf-8")], cut=False)
        latin = (tokens.letters[tokens.starts] <= _LAST_LATIN) & (tokens.flags & NUMBER == 0)
        language = LANGUAGES.index(file.stem) if file.parent.name == "languages" else ENGLISH
        if 2 * latin.sum() > len(latin):
            yield language, tokens.keys[latin & (tokens.ends - tokens.starts >= _SHORTEST_TYPICAL)]


@unchecked_kernel
def _read(
    keys: Hashes,
    listed: Hashes,
    function: Hashes,
    typical: Hashes,
    flags: Bytes,
    initials: Ints,
    bounds: Ints,
    fields: int,
) -> tuple[Ints, Bytes]:
    """Each function word votes for its languages, unless it is part of a joined word such as Wi-Fi. So
    does each typical word, since the titles of goods have hardly any function words.

    The documents in Latin letters also vote together, and so do those in other scripts. There a word's
    later occurrences count less and less, so that the query, which all hold, cannot decide.

    A German title may stand above an English text. Then its own function words count too, and all its
    other words count as common ones, which seldom make a name.
    """
    documents, one = (len(bounds) - 1) // fields, np.uint64(1)
    votes, totals = np.zeros((len(bounds) - 1, 64), np.float32), np.zeros((2, 64), np.float32)
    scripts, seen = np.zeros(documents, np.int32), np.zeros(_SLOTS, np.float32)
    for document in range(documents):
        words, foreign = range(bounds[document * fields], bounds[(document + 1) * fields]), 0
        for word in words:
            foreign += initials[word] > _LAST_LATIN
        scripts[document] = script = int(2 * foreign > len(words))
        totals[script, script] += 0.1 / (1 + document)
        text = document * fields
        for word in words:
            while word >= bounds[text + 1]:
                text += 1
            joined = (flags[word] | flags[min(word + 1, len(flags) - 1)]) & GLUED
            needing = np.uint64(0) if joined else function[word]
            if needing | typical[word]:
                slot = np.int64(keys[word]) & (_SLOTS - 1)
                seen[slot] += 1
                share = np.float32(1) / seen[slot]
                for language in range(64):
                    vote = np.float32(needing >> np.uint64(language) & one)
                    vote += np.float32(_TYPICAL_VOTE) * np.float32(typical[word] >> np.uint64(language) & one)
                    votes[text, language] += vote
                    totals[script, language] += vote * share
    for number in range(2):
        totals[number, number] += 0.5
        most = 0.0
        for language in range(64):
            most = max(most, totals[number, language])
        for language in range(64):
            totals[number, language] = _VOTES_OF_THE_REST * (totals[number, language] / most) ** 2
    chosen, kinds = np.zeros(documents, np.int32), np.empty(len(flags), np.uint8)
    of_texts, leads = np.zeros(len(votes), np.int32), np.full(len(votes), -1, np.float32)
    for document in range(documents):
        texts, most = range(document * fields, (document + 1) * fields), -1
        for language in range(64):
            total = rest = totals[scripts[document], language]
            for text in texts:
                total += votes[text, language]
                if votes[text, language] + rest > leads[text]:
                    leads[text], of_texts[text] = votes[text, language] + rest, language
            if total > most:
                most, chosen[document] = total, language
        bit = one << np.uint64(chosen[document])
        for text in texts:
            own = of_texts[text]
            other = (own != chosen[document]) & (own != ENGLISH) & (votes[text, own] >= 1)
            either = bit | np.uint64(other) << np.uint64(own)
            for word in range(bounds[text], bounds[text + 1]):
                # Text in any language may have English parts: "Hoodie with Logo".
                common = other | (listed[word] & bit > 0) | (function[word] & one > 0)
                kind = COMMON_WORD if common else CONTENT_WORD
                kinds[word] = FUNCTION_WORD if function[word] & either else kind
    return chosen, kinds
