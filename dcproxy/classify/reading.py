"""A search's text as word counts."""

from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy import sparse

from dcproxy.contracts.answer import Search
from dcproxy.contracts.method import Ids
from dcproxy.directory.vocabulary import Vocabulary


@dataclass(frozen=True)
class Reading:
    """The words of one search that the model knows."""

    search: Search
    query_words: Ids
    words: Ids
    """(words,) The ids of the hits' words, ascending."""
    counts: sparse.csr_array
    """(hits, words) How often each hit holds each of them."""


def read(search: Search, vocabulary: Vocabulary) -> Reading:
    tokens = [vocabulary.words.tokens(f"{hit.title} {hit.snippet}") for hit in search.hits]
    ids = vocabulary.ids(list(chain.from_iterable(tokens)))
    known = ids >= 0
    hits = np.repeat(np.arange(len(tokens)), [len(each) for each in tokens])[known]
    words, columns = np.unique(ids[known], return_inverse=True)
    counts = sparse.csr_array((np.ones(len(hits)), (hits, columns)), shape=(len(tokens), len(words)))
    query = vocabulary.ids(vocabulary.words.tokens(search.query))
    return Reading(search, np.unique(query[query >= 0]), words, counts)
