"""Tells each text's language by its function words, and which of its words say little.

Knowing the language matters because one language's function word is another's topic: die, war, son, car.
"""

from functools import cache

import numpy as np
import stopwordsiso

from dcproxy.kernels.compiler import Bytes, Hashes, Ints, unchecked_kernel
from dcproxy.text.tokens import GLUED, NUMBER, Tokens, tokenise

LANGUAGES = ("en", "und", *sorted(stopwordsiso.langs() - {"en"}))[:64]
"""ISO 639-1 codes, one for each bit of a number. Where no word tells, a text in Latin letters is English,
and any other is `und`, undetermined."""

# How much a word says.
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
_LAST_LATIN = 0x2AF
_SLOTS = 1 << 16


def read_languages(tokens: Tokens, fields: int = 1) -> tuple[Ints, Bytes]:
    """Each document's place in `LANGUAGES`, and how much each word says. A document is `fields` texts."""
    listed, function = _look_up(tokens.keys, *_table())
    return _read(listed, function, tokens.flags, tokens.letters[tokens.starts], tokens.bounds[::fields])


@cache
def _table() -> tuple[Hashes, Hashes, Hashes]:
    """A hash table of the listed words: its keys, and as bits the languages that list and need each."""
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
    return _fill(tokens.keys[firsts[single]], bits, bits * np.array(needed)[single])


@unchecked_kernel
def _fill(words: Hashes, listing: Hashes, needing: Hashes) -> tuple[Hashes, Hashes, Hashes]:
    keys, listed, function = (
        np.zeros(_SLOTS, np.uint64),
        np.zeros(_SLOTS, np.uint64),
        np.zeros(_SLOTS, np.uint64),
    )
    for word in range(min(len(words), _SLOTS - 1)):
        slot = np.int64(words[word]) & (_SLOTS - 1)
        while keys[slot] and keys[slot] != words[word]:
            slot = (slot + 1) & (_SLOTS - 1)
        keys[slot] = words[word]
        listed[slot] |= listing[word]
        function[slot] |= needing[word]
    return keys, listed, function


@unchecked_kernel
def _look_up(words: Hashes, keys: Hashes, listed: Hashes, function: Hashes) -> tuple[Hashes, Hashes]:
    listing, needing = np.empty(len(words), np.uint64), np.empty(len(words), np.uint64)
    for word in range(len(words)):
        slot = np.int64(words[word]) & (_SLOTS - 1)
        while keys[slot] and keys[slot] != words[word]:
            slot = (slot + 1) & (_SLOTS - 1)
        listing[word], needing[word] = listed[slot], function[slot]
    return listing, needing


@unchecked_kernel
def _read(listed: Hashes, function: Hashes, flags: Bytes, initials: Ints, bounds: Ints) -> tuple[Ints, Bytes]:
    """Each function word votes for its languages, unless it is part of a joined word such as Wi-Fi.

    The documents in Latin letters also vote together, and so do those in other scripts.
    """
    documents, one = len(bounds) - 1, np.uint64(1)
    votes, totals = np.zeros((documents, 64), np.float32), np.zeros((2, 64), np.float32)
    scripts = np.zeros(documents, np.int32)
    for document in range(documents):
        foreign = 0
        for word in range(bounds[document], bounds[document + 1]):
            foreign += initials[word] > _LAST_LATIN
            if function[word] and not (flags[word] | flags[min(word + 1, len(flags) - 1)]) & GLUED:
                for language in range(64):
                    votes[document, language] += np.int32(function[word] >> np.uint64(language) & one)
        scripts[document] = script = 2 * foreign > bounds[document + 1] - bounds[document]
        for language in range(64):
            totals[scripts[document], language] += votes[document, language]
        totals[scripts[document], int(script)] += 0.1
    for number in range(2):
        totals[number, number] += 0.5
        most = totals[number].max()
        for language in range(64):
            totals[number, language] = _VOTES_OF_THE_REST * (totals[number, language] / most) ** 2
    chosen, sayings = np.zeros(documents, np.int32), np.full(len(flags), CONTENT_WORD, np.uint8)
    for document in range(documents):
        most = -1
        for language in range(64):
            if votes[document, language] + totals[scripts[document], language] > most:
                chosen[document], most = (
                    language,
                    votes[document, language] + totals[scripts[document], language],
                )
        bit = one << np.uint64(chosen[document])
        for word in range(bounds[document], bounds[document + 1]):
            if listed[word] & bit:
                sayings[word] = FUNCTION_WORD if function[word] & bit else COMMON_WORD
            elif function[word] & one:  # Text in any language may have English parts: "Hoodie with Logo".
                sayings[word] = COMMON_WORD
    return chosen, sayings
