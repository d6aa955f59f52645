"""What each word of a list can do for a name."""

import re
from functools import cache
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dcproxy.toolkit.method import WRITTEN, Ints, kernel, record
from dcproxy.toolkit.wording import (
    ADJECTIVE,
    CAPITAL,
    COMMON_WORD,
    ENGLISH,
    FUNCTION_WORD,
    GLUED,
    LANGUAGES,
    NOT_NOMINAL,
    NOUN,
    NUMBER,
    OPENS,
    PROPER_ADJECTIVE,
    PROPER_NOUN,
    UNSPACED,
    Bytes,
    Hashes,
    Wording,
    WordTable,
    english_classes,
    tokenise,
    vague_words,
)

_GERMAN = LANGUAGES.index("de")
_ELIDING = tuple(map(LANGUAGES.index, ("ca", "fr", "it")))
_APOSTROPHE, _CURLY_APOSTROPHE, _AMPERSAND, _SEMICOLON, _STOP, _HYPHEN, _S = map(ord, "'’&;.-s")
# In the table of listed words, this bit bars a word from names. The others mark it vague in a language.
_BARRED = np.uint64(1 << 63)
# These lists apply to any hit, since text of any language has English in it, and titles in other scripts
# often pass for a related language's.
_ALWAYS_VAGUE = np.uint64(sum(1 << LANGUAGES.index(code) for code in ("en", "ar", "hi", "ko", "ru", "th")))
# In a text with more capitalised words than this, such as a headline, a capital marks no proper name.
_HEADLINE_SHARE = 0.65


class Word(NamedTuple):
    start: int
    end: int
    language: int
    classes: int  # Its bits in the English lexicon; 0 in another language.
    english: bool
    german: bool
    capital: bool
    number: bool
    unspaced: bool
    asked: bool  # The query holds it.
    function: bool
    common: bool  # It is on a list of stop words, but is no function word.
    vague: bool  # It fits any subject.
    barred: bool  # No name may hold it.
    initial: bool  # As in "James M. Cain".
    opens: bool  # It follows punctuation, other than the full stop in "James M. Cain" or "St. Louis".
    glued: bool  # A sign joins it to the word before.
    third_person: bool  # It may be a verb, as "increases" may.
    own: bool  # It says something of its own. Every name needs such a word.
    named: bool  # Its capital marks a proper name.
    begins: bool  # It may begin a name.
    ends: bool  # It may end one.
    inside: bool  # It may stand inside one.
    joins: bool  # It may be in one noun phrase with the word before.


WORD = record(Word)
Words = Annotated[NDArray[Any], WORD, 1]
"""A list's words, and then a blank one, which stands before the first and after the last."""


def read_words(wording: Wording) -> Words:
    tokens, words = wording.tokens, np.zeros(len(wording.texts) + 1, WORD)
    places = tokens.letters, tokens.starts, tokens.ends, tokens.flags, wording.texts, wording.languages
    by_key, by_root = _listed()
    listed = by_key.find(tokens.keys) | by_root.find(tokens.roots)
    _describe(words, *places, wording.word_kinds, english_classes(tokens.keys), listed, wording.asked)
    _find_roles(words, tokens.bounds, tokens.keys, _links())
    return words


@kernel
def _describe(
    words: Annotated[Words, WRITTEN],
    letters: Ints,
    starts: Ints,
    ends: Ints,
    flags: Bytes,
    texts: Ints,
    languages: Ints,
    kinds: Bytes,
    classes: Bytes,
    listed: Hashes,
    asked: Bytes,
) -> None:
    """Fill in what the lists say of each word, and what the signs around it make of it."""
    shortened = elided = False
    for at, flag in enumerate(flags):
        word, before, start, end = words[at], words[at - 1], starts[at], ends[at]
        word.start, word.end, word.language, word.asked = start, end, languages[texts[at] >> 1], asked[at]
        word.english, word.german = word.language == ENGLISH, word.language == _GERMAN
        word.capital, word.number, word.unspaced = flag & CAPITAL, flag & NUMBER, flag & UNSPACED
        word.classes, word.common = classes[at] * word.english, kinds[at] == COMMON_WORD
        word.vague = listed[at] & (_ALWAYS_VAGUE | np.uint64(1) << np.uint64(word.language)) > 0
        size, sign_before, sign = end - start, letters[start - 1], letters[end]
        word.barred = (listed[at] >= _BARRED) | (sign_before == _AMPERSAND) & (sign == _SEMICOLON)
        word.third_person = (word.classes & NOUN > 0) & ~word.capital & (letters[end - 1] == _S)

        function, stopped = kinds[at] == FUNCTION_WORD, word.capital & (sign == _STOP)
        word.opens = (flag & OPENS > 0) & ~(shortened & word.capital & (letters[start - 2] == _STOP))
        word.initial = stopped & (size == 1)
        shortened = word.initial | stopped & (size <= 3) & ~function

        word.glued = (flag & GLUED > 0) & ~elided
        glues = at + 1 < len(flags) and flags[at + 1] & GLUED > 0
        # Neither the ending of the Turkish "İstanbul'un" nor the start of "Lehr- und Arbeitsbuch" is a word.
        ending = word.glued & ((sign_before == _APOSTROPHE) | (sign_before == _CURLY_APOSTROPHE))
        ending &= ~word.capital & (size <= 3) & (before.end - before.start > 3)
        # French and Italian join an article to its noun, as in l'école.
        elided = glues & ((sign == _APOSTROPHE) | (sign == _CURLY_APOSTROPHE)) & (size <= 4)
        elided = elided and word.language in _ELIDING
        word.function = function | elided | ending | (sign == _HYPHEN) & ~glues
        word.own = ~(word.function | word.barred | word.number | word.asked | word.vague | (size == 1))


@kernel
def _find_roles(words: Annotated[Words, WRITTEN], bounds: Ints, keys: Hashes, links: Hashes) -> None:
    """Fill in where in a noun phrase each word can stand."""
    of, conjunction, article, leads = links[0], links[1], links[2], False
    for text in range(len(bounds) - 1):
        capitals = content = 0
        for at in range(bounds[text], bounds[text + 1]):
            counted = ~(words[at].function | words[at].number)
            content, capitals = content + counted, capitals + (counted & words[at].capital)
        running = capitals / max(content, 1) < _HEADLINE_SHARE
        for at in range(bounds[text], bounds[text + 1]):
            word, key, classes = words[at], keys[at], words[at].classes
            word.named = word.capital & running & ~word.german & ~word.opens
            proper, everyday = word.capital & (classes & PROPER_NOUN > 0), word.common & ~word.capital
            verb = (classes & NOT_NOMINAL > 0) & ~(proper | word.glued | words[at + 1].glued)
            nominal = ~(word.function | verb | word.barred | word.asked & everyday)
            filler = everyday & (classes & (NOUN | ADJECTIVE) == 0)
            word.begins = nominal & ~(word.number | word.initial | filler)

            adjective = (classes & ADJECTIVE > 0) & ~proper | (classes == PROPER_ADJECTIVE)
            letter = (word.end - word.start == 1) & ~(word.unspaced | word.capital | word.number)
            # German writes every noun with a capital.
            noun = word.capital | word.number if word.german else word.english | ~word.common
            word.ends = nominal & noun & ~(word.initial | adjective | letter)

            link = (key == of) | (key == conjunction) | (key == article) & (at > 0) & (keys[at - 1] == of)
            link |= ~word.english | word.glued | word.initial
            word.inside = nominal | word.function & link & ~word.barred
            word.joins = leads & nominal & ~word.number & ~word.opens
            leads = nominal & ~word.number


@cache
def _listed() -> tuple[WordTable, WordTable]:
    """The English and barred words by their keys, and the others by their roots.

    English needs only its plurals, and roots would confuse "state" with "station" and "study" with "studio".
    """
    by_key, by_root = [], []
    for code, words in vague_words().items():
        bit = _BARRED if code == "web" else np.uint64(1 << LANGUAGES.index(code))
        if code in ("en", "web"):
            by_key += [(key, bit) for key in tokenise([*words, *map(_plural, words)], cut=False).keys]
        else:
            by_root += [(root, bit) for root in tokenise(words, cut=False).roots]
    return WordTable(*np.array(by_key).T), WordTable(*np.array(by_root).T)


def _plural(word: str) -> str:
    return re.sub("(?<=[^aeiou])y$", "ie", re.sub("(s|ch|sh)$", r"\1e", word)) + "s"


@cache
def _links() -> Hashes:
    """The function words that an English name may hold."""
    return tokenise(["of and the"]).keys
