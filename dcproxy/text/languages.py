"""Tells each text's language by its function words, and which of its words say little.

Knowing the language matters because one language's function word is another's topic: die, war, son, car.
"""

from functools import cache

import numpy as np
import stopwordsiso

from dcproxy.kernels.compiler import Bytes, Hashes, Ints, unchecked_kernel
from dcproxy.text.tokens import Tokens, tokenise

LANGUAGES = ("en", *sorted(stopwordsiso.langs() - {"en"}))
"""ISO 639-1 codes. English comes first, so it wins where no word tells."""

# How much a word says.
FUNCTION_WORD, COMMON_WORD, CONTENT_WORD = range(3)

ENGLISH_FUNCTION_WORDS = frozenset(
    [
        "a",
        "about",
        "above",
        "after",
        "again",
        "all",
        "also",
        "am",
        "an",
        "and",
        "any",
        "are",
        "as",
        "at",
        "be",
        "because",
        "been",
        "before",
        "being",
        "below",
        "between",
        "both",
        "but",
        "by",
        "can",
        "could",
        "did",
        "do",
        "does",
        "doing",
        "down",
        "during",
        "each",
        "few",
        "for",
        "from",
        "further",
        "had",
        "has",
        "have",
        "having",
        "he",
        "her",
        "here",
        "hers",
        "him",
        "his",
        "how",
        "i",
        "if",
        "in",
        "into",
        "is",
        "it",
        "its",
        "itself",
        "just",
        "ll",
        "may",
        "me",
        "might",
        "more",
        "most",
        "must",
        "my",
        "no",
        "nor",
        "not",
        "now",
        "of",
        "off",
        "on",
        "once",
        "only",
        "or",
        "other",
        "our",
        "out",
        "over",
        "own",
        "re",
        "s",
        "same",
        "she",
        "should",
        "so",
        "some",
        "such",
        "t",
        "than",
        "that",
        "the",
        "their",
        "them",
        "then",
        "there",
        "these",
        "they",
        "this",
        "those",
        "through",
        "to",
        "too",
        "under",
        "until",
        "up",
        "ve",
        "very",
        "was",
        "we",
        "were",
        "what",
        "when",
        "where",
        "which",
        "while",
        "who",
        "whom",
        "why",
        "will",
        "with",
        "would",
        "you",
        "your",
    ]
)
# The published lists also hold words such as "computer" and "война", which can name a topic. So in other
# languages than English, only listed words of at most this many letters count as function words.
_LONGEST_FUNCTION_WORD = 4
# The language of all the texts together counts as this many function words in each.
_VOTES_OF_THE_REST = 2.5


def read_languages(tokens: Tokens, fields: int = 1) -> tuple[Ints, Bytes]:
    """Each document's place in `LANGUAGES`, and how much each word says. A document is `fields` texts."""
    return _read(tokens.keys, tokens.bounds[::fields], *_lists(), len(LANGUAGES), _VOTES_OF_THE_REST)


@cache
def _lists() -> tuple[Hashes, Hashes, Hashes]:
    """The listed words' keys, ascending, and as bits the languages that list each and that need it."""
    pairs = [(number, word) for number, code in enumerate(LANGUAGES) for word in stopwordsiso.stopwords(code)]
    pairs += [(0, word) for word in ENGLISH_FUNCTION_WORDS]
    tokens = tokenise([word for _, word in pairs], cut=False)
    single = np.diff(tokens.bounds) == 1
    places = tokens.bounds[:-1][single]
    bits = np.array([1 << number for number, _ in pairs], np.uint64)[single]
    needed = [
        len(word) <= _LONGEST_FUNCTION_WORD if number else word in ENGLISH_FUNCTION_WORDS
        for number, word in pairs
    ]
    keys, rows = np.unique(tokens.keys[places], return_inverse=True)
    listed, function = np.zeros((2, len(keys)), np.uint64)
    np.bitwise_or.at(listed, rows, bits)
    np.bitwise_or.at(function, rows, bits * np.array(needed)[single])
    return keys, listed, function


@unchecked_kernel
def _read(
    words: Hashes, bounds: Ints, keys: Hashes, listed: Hashes, function: Hashes, languages: int, rest: float
) -> tuple[Ints, Bytes]:
    documents, one = len(bounds) - 1, np.uint64(1)
    votes, rows = np.zeros((documents, languages), np.float32), np.empty(len(words), np.int32)
    for document in range(documents):
        for word in range(bounds[document], bounds[document + 1]):
            # Keys are spread evenly, so a key's size tells nearly where it lies.
            row = int(np.float64(words[word]) * (len(keys) - 1) / 2.0**64)
            for _ in range(2):
                row += int((np.float64(words[word]) - np.float64(keys[row])) * len(keys) / 2.0**64)
                row = min(max(row, 0), len(keys) - 1)
            while row > 0 and keys[row] > words[word]:
                row -= 1
            while row < len(keys) - 1 and keys[row] < words[word]:
                row += 1
            rows[word] = row if keys[row] == words[word] else -1
            if rows[word] >= 0:
                for language in range(languages):
                    votes[document, language] += np.int32(function[row] >> np.uint64(language) & one)
    totals = votes.sum(axis=0)
    totals[0] += 0.5 + 0.1 * documents
    totals = rest * (totals / totals.max()) ** 2
    chosen, sayings = np.empty(documents, np.int32), np.full(len(words), CONTENT_WORD, np.uint8)
    for document in range(documents):
        chosen[document] = np.argmax(votes[document] + totals)
        bit = one << np.uint64(chosen[document])
        for word in range(bounds[document], bounds[document + 1]):
            if rows[word] >= 0 and listed[rows[word]] & bit:
                sayings[word] = FUNCTION_WORD if function[rows[word]] & bit else COMMON_WORD
    return chosen, sayings
