"""Splits texts into words, in any script and with no language set, in one compiled pass.

A word is a run of letters, digits and marks. Chinese, Japanese, Thai and the other scripts without spaces
are cut further by ICU's dictionaries. Each word keeps its place, so a phrase can be shown as it was written.
"""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dcproxy.contracts.given import Ids, Keys
from dcproxy.kernels.compiler import Bytes, Hashes, Ints, unchecked_kernel

# A word's flags. Kernels in other files are compiled with these values, so they must not change.
OPENS = 1
"""It starts a text or follows punctuation, so no phrase leads into it."""
GLUED = 2
"""A sign joins it to the word before, as in Wi-Fi, os.path or don't."""
CAPITAL = 4
"""It starts with a capital letter."""
NUMBER = 8
"""It has no letter."""
UNSPACED = 16
"""Its script has no spaces."""

# The kinds of character. Those from _DIGIT on make up words.
_UNKNOWN, _END, _SPACE, _PUNCTUATION, _GLUE, _SUFFIX, _DIGIT, _MARK, _LETTER, _UPPER, _UNSPACED = range(11)
_KIND_OF_SIGN = {"\0": _END, "\n": _PUNCTUATION, "+": _SUFFIX, "#": _SUFFIX, "&": _SPACE}
_KIND_OF_SIGN |= dict.fromkeys("-‐‑'’._/", _GLUE) | dict.fromkeys("\u00ad\u200c\u200d", _MARK)
_UNSPACED_SCRIPTS = (
    "CJK",
    "IDEOGRAPHIC",
    "HIRAGANA",
    "KATAKANA",
    "HALFWIDTH KATAKANA",
    "THAI",
    "LAO",
    "KHMER",
    "MYANMAR",
)
_FIRST_NOT_EUROPEAN = 0x530
# The letters that inflection adds most often in the Latin, Greek and Cyrillic scripts.
_IS_ENDING = np.isin(range(_FIRST_NOT_EUROPEAN + 1), list(map(ord, "aeiouynsαεηιουσаеиоуыьюя")))
_SHORTEST_ROOT = 4
# Korean joins its particles to the word before. These are their syllables.
_PARTICLES = np.array([ord(letter) for letter in "의에서은는이가을를으로와과도만들"])
_FIRST_HANGUL, _LAST_HANGUL = 0xAC00, 0xD7A3
_BASIS, _PRIME = 0x2545F4914F6CDD1D, 0x1E3779B97F4A7C15

# By code point, filled in as characters appear.
_KINDS, _FOLDED = np.zeros(0x110000, np.uint8), np.zeros(0x110000, np.int32)


@dataclass(frozen=True)
class Tokens:
    """The words of some texts, end to end."""

    text: str
    """The texts, each followed by a zero."""
    letters: Ids
    """(characters,) The code points of `text`, in lower case and without accents."""
    bounds: Ids
    """(texts + 1,) Each text's first word."""
    starts: Ids
    """(words,) Where a word starts in `text`."""
    ends: Ids
    """(words,)"""
    flags: Ids
    """(words,)"""
    keys: Keys
    """(words,) Equal for spellings that differ only in case and accents. Models store keys and roots."""
    roots: Keys
    """(words,) Equal for most inflections too: socket and sockets, Schule and Schulen."""

    def spelling(self, first: int, last: int) -> str:
        """The words from `first` to `last`, as they were written."""
        return self.text[self.starts[first] : self.ends[last]]


def tokenise(texts: Sequence[str], cut: bool = True) -> Tokens:
    """Without `cut`, a run of text without spaces stays one word."""
    text = "\0".join([*texts, ""])
    if text.count("\0") != len(texts):
        text = "".join([each.replace("\0", " ") + "\0" for each in texts])
    text = unicodedata.normalize("NFC", text)
    codes = np.frombuffer(text.encode("utf-32-le", "replace"), np.int32)
    letters, kinds, present = _look_up(codes, _FOLDED, _KINDS)
    if present >> _UNKNOWN & 1:
        for code in np.unique(codes[kinds == _UNKNOWN]).tolist():
            _FOLDED[code], _KINDS[code] = _describe(chr(code))
        letters, kinds, present = _look_up(codes, _FOLDED, _KINDS)
    cuts = np.zeros(len(codes), np.uint8)
    if cut and present >> _UNSPACED & 1:
        cuts[_dictionary_cuts(codes)] = 1
    return Tokens(text, letters, *_split(letters, kinds, cuts, len(texts)))


def visible_words(text: str) -> list[str]:
    """The distinct words that a reader sees in a text, in lower case. Wi-Fi and FFmpeg are one each."""
    tokens = tokenise([text])
    firsts = np.flatnonzero(tokens.flags & GLUED == 0).tolist()
    spans = zip(firsts, [*firsts[1:], len(tokens.flags)], strict=False)
    return list(dict.fromkeys(tokens.spelling(first, end - 1).lower() for first, end in spans))


def _describe(character: str) -> tuple[int, int]:
    """The code point of its plain lower-case form, and its kind."""
    category, folded = (
        unicodedata.category(character),
        unicodedata.normalize("NFKC", character)[0].casefold()[0],
    )
    if ord(folded) < _FIRST_NOT_EUROPEAN:  # Elsewhere a character's parts are more than accents.
        folded = unicodedata.normalize("NFD", folded)[0]
    if character in _KIND_OF_SIGN:
        kind = _KIND_OF_SIGN[character]
    elif category[0] != "L":
        kind = {"M": _MARK, "N": _DIGIT}.get(category[0], _SPACE if character.isspace() else _PUNCTUATION)
    elif unicodedata.name(character, "").startswith(_UNSPACED_SCRIPTS):
        kind = _UNSPACED
    else:
        kind = _UPPER if character.isupper() else _LETTER
    return ord(folded), kind


def _dictionary_cuts(codes: Ids) -> list[int]:
    from icu4py.breakers import WordBreaker  # 40 MB that most sites never need.

    # ICU counts in UTF-16, so a character that takes two units there is replaced by one that takes one.
    text = np.where(codes > 0xFFFF, ord("一"), codes).astype("<u2").tobytes().decode("utf-16-le")
    return [start for start, _ in WordBreaker(text, "").segments()]


@unchecked_kernel
def _look_up(codes: Ints, all_letters: Ints, all_kinds: Bytes) -> tuple[Ints, Bytes, int]:
    """Each character's plain form and kind, and a bit for each kind that is present."""
    letters, kinds, present = np.empty(len(codes), np.int32), np.empty(len(codes), np.uint8), 0
    for position in range(len(codes)):
        kinds[position] = all_kinds[np.uint32(codes[position])]
        present |= 1 << kinds[position]
    # Another thread stores a character's form before its kind, so the kinds are read first.
    for position in range(len(codes)):
        letters[position] = all_letters[np.uint32(codes[position])]
    return letters, kinds, present


@unchecked_kernel
def _split(
    letters: Ints, kinds: Bytes, cuts: Bytes, texts: int
) -> tuple[Ints, Ints, Ints, Bytes, Hashes, Hashes]:
    """The fields of `Tokens` from `bounds` on. The last character must end a text."""
    size = len(kinds)
    bounds, starts, ends = np.zeros(texts + 1, np.int32), np.empty(size, np.int32), np.empty(size, np.int32)
    flags, keys, roots = np.empty(size, np.uint8), np.empty(size, np.uint64), np.empty(size, np.uint64)
    words = text = position = 0
    flag = OPENS
    while position < size:
        kind = kinds[position]
        if kind < _DIGIT or kind == _MARK:
            if kind == _END:
                text += 1
                bounds[text] = words
            if (
                kind == _GLUE
                and words
                and ends[words - 1] == position
                and _DIGIT <= kinds[position + 1] < _UNSPACED
            ):
                flag = GLUED
            elif kind != _SPACE:
                flag = OPENS
            position += 1
            continue
        start, unspaced, lettered = position, kind == _UNSPACED, False
        while True:
            lettered |= kinds[position] > _MARK
            position += 1
            following = kinds[position]
            if following < _DIGIT or (following != _MARK and (following == _UNSPACED) != unspaced):
                break
            if unspaced and cuts[position]:
                break
        end = position
        while kinds[end] == _SUFFIX and end < position + 2:  # C++ and C#, but not a+b.
            end += 1
        if position - start < 3 and lettered and kinds[end] < _SUFFIX:
            position = end
        root_end = position
        while (
            root_end > start + _SHORTEST_ROOT and _IS_ENDING[min(letters[root_end - 1], _FIRST_NOT_EUROPEAN)]
        ):
            root_end -= 1
        if position - start == _SHORTEST_ROOT and letters[position - 1] == ord("s"):
            root_end -= 1
        while (
            root_end > start + 2
            and letters[root_end - 1] >= _FIRST_HANGUL
            and letters[root_end - 1] in _PARTICLES
        ):
            root_end -= 1
        key = np.uint64(_BASIS)
        for place in range(start, position):
            key = (key ^ np.uint64(letters[place])) * np.uint64(_PRIME)
            key ^= key >> np.uint64(29)
            if place < root_end:
                roots[words] = key
        flags[words] = flag | CAPITAL * (kind == _UPPER) | NUMBER * (not lettered) | UNSPACED * unspaced
        starts[words], ends[words], keys[words] = start, position, key
        words, flag = words + 1, 0
    return bounds, starts[:words], ends[:words], flags[:words], keys[:words], roots[:words]


def character_grams(tokens: Tokens, wanted: Bytes, length: int) -> tuple[Hashes, Ints]:
    """The keys of the wanted words' runs of `length` letters, and the word that each starts in.

    They connect a compound with its parts. Text without spaces gives pairs at most, across its words too.
    Korean gives pairs of syllables, without its particles.
    """
    return _grams(tokens.letters, tokens.starts, tokens.ends, tokens.flags, wanted, length)


@unchecked_kernel
def _grams(
    letters: Ints, starts: Ints, ends: Ints, flags: Bytes, wanted: Bytes, length: int
) -> tuple[Hashes, Ints]:
    keys, words = np.empty(len(letters), np.uint64), np.empty(len(letters), np.int32)
    count = 0
    for word in range(len(starts)):
        end, span = ends[word], min(length, ends[word] - starts[word])
        if flags[word] & UNSPACED:
            after = word + 1
            span = min(length, 2)
            if after < len(starts) and starts[after] == end and flags[after] & UNSPACED and wanted[after]:
                end += 1
        elif _FIRST_HANGUL <= letters[end - 1] <= _LAST_HANGUL:
            span = min(span, 2)
            while end > starts[word] + 2 and letters[end - 1] in _PARTICLES:
                end -= 1
        for first in range(starts[word], end - span + 1 if wanted[word] else 0):
            key = np.uint64(_PRIME)
            for place in range(first, first + span):
                key = (key ^ np.uint64(letters[place])) * np.uint64(_PRIME)
                key ^= key >> np.uint64(29)
            keys[count], words[count] = key, word
            count += 1
    return keys[:count], words[:count]
