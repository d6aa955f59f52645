"""For groupers and namers: a search's hits word by word, in any script."""

from dcproxy.kernels.compiler import Bytes, Hashes
from dcproxy.text.grammar import (
    ADJECTIVE,
    DICTIONARY_LANGUAGES,
    GERUND,
    LOWER_CASE_WORD,
    NOT_NOMINAL,
    NOUN,
    PROPER_ADJECTIVE,
    PROPER_NOUN,
    english_classes,
    noun_form,
    seems_inflected,
)
from dcproxy.text.languages import COMMON_WORD, ENGLISH, FUNCTION_WORD, LANGUAGES, WordTable, vague_words
from dcproxy.text.likeness import read_likeness
from dcproxy.text.names import stem
from dcproxy.text.tokens import CAPITAL, GLUED, NUMBER, OPENS, UNSPACED, tokenise
from dcproxy.text.wording import Wording, read_wording

__all__ = [
    "ADJECTIVE",
    "CAPITAL",
    "COMMON_WORD",
    "DICTIONARY_LANGUAGES",
    "ENGLISH",
    "FUNCTION_WORD",
    "GERUND",
    "GLUED",
    "LANGUAGES",
    "LOWER_CASE_WORD",
    "NOT_NOMINAL",
    "NOUN",
    "NUMBER",
    "OPENS",
    "PROPER_ADJECTIVE",
    "PROPER_NOUN",
    "UNSPACED",
    "Bytes",
    "Hashes",
    "WordTable",
    "Wording",
    "english_classes",
    "noun_form",
    "read_likeness",
    "read_wording",
    "seems_inflected",
    "stem",
    "tokenise",
    "vague_words",
]
