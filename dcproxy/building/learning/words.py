"""How much each word of the sample can say about a subject."""

import numpy as np

from dcproxy.contracts.given import Ids
from dcproxy.text.languages import COMMON_WORD, FUNCTION_WORD, LANGUAGES, read_languages
from dcproxy.text.tokens import NUMBER, UNSPACED, tokenise
from dcproxy.text.vague import vague_roots
from dcproxy.text.wording import Wording

FUNCTION, FILLER, VAGUE, COMMON, TELLING = range(5)
"""The ranks, from least to most telling. Examples: "the"; "much", a number or one letter; "method"; "new";
any other word."""

_FUNCTION_SHARE = 0.2
_FILLERS = "much many good best next last long little lot something anything everything thing things"


def word_ranks(wording: Wording) -> Ids:
    """(words,) Each word's rank. One that is often a function word counts as one in every language."""
    tokens, lists = wording.tokens, vague_roots()
    languages, sayings = read_languages(tokens)
    spellings = np.unique(tokens.keys, return_inverse=True)[1]
    function = (sayings == FUNCTION_WORD) | (wording.sayings == FUNCTION_WORD)
    function |= (np.bincount(spellings, function) / np.bincount(spellings))[spellings] >= _FUNCTION_SHARE
    ranks = np.where(wording.sayings == COMMON_WORD, COMMON, TELLING).astype(np.int8)
    for code, roots in lists.items():
        if code in ("en", "web"):
            ranks[np.isin(tokens.roots, roots)] = VAGUE
        elif (speaks := (languages == LANGUAGES.index(code))[wording.texts]).any():
            ranks[np.isin(tokens.roots, roots) & (speaks | (speaks.mean() > 0.5))] = VAGUE
    alone = (tokens.ends - tokens.starts == 1) & (tokens.flags & UNSPACED == 0)
    ranks[alone | (tokens.flags & NUMBER > 0) | np.isin(tokens.keys, tokenise([_FILLERS]).keys)] = FILLER
    ranks[function] = FUNCTION
    return ranks
