"""What each word of a list can do for a name."""

from functools import cache, lru_cache

import numpy as np

from dcproxy.contracts.given import Ids
from dcproxy.toolkit.method import Ints, kernel
from dcproxy.toolkit.wording import (
    CAPITAL,
    COMMON_WORD,
    FUNCTION_WORD,
    GLUED,
    LANGUAGES,
    NUMBER,
    Bytes,
    Hashes,
    Wording,
    tokenise,
    vague_roots,
)

# A word's rank, from worst to best. Kernels in other files are compiled with these values.
FURNITURE, FUNCTION, FILLER, ASKED, VAGUE, COMMON, TELLING = range(7)
"""What sites call themselves; the, of; a number or one letter; a word of the query; method; new; the rest."""
PARTICIPLE, ADJECTIVE = 1, 2
_APOSTROPHES = ord("'"), ord("’")
# A later ending overrules an earlier one. Nouns end in these too, so they are only one sign of several.
_ENDINGS = {
    "en": {"ed": PARTICIPLE, "eed": 0} | dict.fromkeys(["al", "ic", "ive", "ous", "an", "ar"], ADJECTIVE),
    "de": dict.fromkeys(["e", "en", "er", "es"], ADJECTIVE),
}


def word_ranks(wording: Wording, shared: Ints) -> Bytes:
    """(words,) Words that are not `shared` with another hit can be in no name, and are ranked roughly."""
    tokens, lists = wording.tokens, vague_roots()
    vague = _vague(frozenset(wording.languages.tolist()))
    # A word that ends in a hyphen, as in "Lehr- und Arbeitsbuch", counts as no more than a letter.
    after = tokens.letters.take(tokens.ends + 1, mode="clip")
    letters = np.where(
        (tokens.letters[tokens.ends] == ord("-")) & (after == ord(" ")), 1, tokens.ends - tokens.starts
    )
    ranks = _ranks(
        tokens.roots,
        tokens.flags,
        letters,
        wording.sayings,
        shared,
        np.sort(wording.query.roots),
        vague,
        lists["web"],
    )
    # Neither an initial, as in "James M. Cain", nor a word such as "much" can begin or end a name.
    initials = (letters == 1) & (tokens.flags & CAPITAL > 0) & (tokens.letters[tokens.ends] == ord("."))
    ranks[initials | (tokens.keys == _fillers()[:, None]).any(axis=0)] = FUNCTION
    # Nor can an ending after an apostrophe, as in the Turkish "İstanbul'un".
    endings = np.isin(tokens.letters[tokens.starts - 1], _APOSTROPHES) & (
        tokens.flags & (GLUED | CAPITAL) == GLUED
    )
    ranks[1:][endings[1:] & (letters[1:] <= 3) & (letters[:-1] > 3)] = FUNCTION
    return ranks


@lru_cache(256)
def _vague(languages: frozenset[int]) -> Hashes:
    """The lists of other scripts always apply, since titles often pass for a related language's."""
    codes, lists = (
        {"en", "ar", "hi", "ko", "ru", "th", *(LANGUAGES[each] for each in languages)},
        vague_roots(),
    )
    return np.sort(np.concatenate([lists[code] for code in codes if code in lists]))


@cache
def _fillers() -> Hashes:
    return tokenise(["many much please"]).keys


def word_classes(wording: Wording, words: Ids) -> Bytes:
    """What the endings of these words suggest: PARTICIPLE, ADJECTIVE or 0."""
    tokens, classes = wording.tokens, np.zeros(len(words), np.uint8)
    languages, ends = wording.languages[wording.texts[words] >> 1], tokens.ends[words]
    for language in set(languages.tolist()):
        for ending, kind in _ENDINGS.get(LANGUAGES[language], {}).items():
            found = languages == language
            for back, letter in enumerate(reversed(ending), 1):
                found &= tokens.letters[ends - back] == ord(letter)
            classes[found] = kind
    return classes


@kernel
def _ranks(
    roots: Hashes,
    flags: Bytes,
    letters: Ints,
    sayings: Bytes,
    shared: Ints,
    asked: Hashes,
    vague: Hashes,
    furniture: Hashes,
) -> Bytes:
    def among(root: int, listed: Hashes) -> bool:
        place = np.searchsorted(listed, root)
        return place < len(listed) and listed[place] == root  # type: ignore[return-value]

    ranks = np.full(len(roots), TELLING, np.uint8)
    for word, root in enumerate(roots):
        if sayings[word] == FUNCTION_WORD:
            ranks[word] = FUNCTION
        elif not shared[word]:
            continue
        elif among(root, asked):
            ranks[word] = FUNCTION if sayings[word] == COMMON_WORD and not flags[word] & CAPITAL else ASKED
        elif flags[word] & NUMBER or letters[word] == 1:
            ranks[word] = FILLER
        elif among(root, furniture):
            ranks[word] = FURNITURE
        elif among(root, vague):
            ranks[word] = VAGUE
        elif sayings[word] == COMMON_WORD:
            ranks[word] = COMMON
    return ranks
