"""A search's text as numbers."""

from functools import cached_property

import numpy as np
from scipy import sparse

from dcproxy.contracts.answer import Search
from dcproxy.contracts.method import Ids, Mask
from dcproxy.model.vocabulary import Vocabulary
from dcproxy.text.chunks import MAX_CHARACTERS
from dcproxy.text.terms import Keys, Terms
from dcproxy.text.vectors import Vectors


class Reading:
    """The words of one search. Each view is worked out when it is first used."""

    def __init__(self, search: Search, vocabulary: Vocabulary) -> None:
        self.search = search
        self._vocabulary = vocabulary

    @cached_property
    def query_words(self) -> Ids:
        """The ids of the query's words that the model knows, ascending."""
        ids = self._vocabulary.ids(self._vocabulary.words.tokens(self.search.query[:MAX_CHARACTERS]))
        return np.array(sorted(set(ids.tolist()) - {-1}), np.int32)

    @property
    def words(self) -> Ids:
        """(words,) The same for the hits' titles and snippets."""
        return self._counted[0]

    @property
    def counts(self) -> sparse.csr_array:
        """(hits, words) How often each hit holds each of them."""
        return self._counted[1]

    @cached_property
    def terms(self) -> Terms:
        """The hits' weighted terms, known to the model or not, and their vectors."""
        hits = self.search.hits
        fields = [hit.title for hit in hits], [hit.snippet for hit in hits], [hit.url for hit in hits]
        return self._vocabulary.terms.read(*fields)

    @cached_property
    def in_query(self) -> Mask:
        """(terms,) Those of `terms` that the query holds."""
        found: Mask = np.isin(self.terms.keys, self._query[0])
        return found

    @property
    def query_vector(self) -> Vectors:
        """At length 1, or zero for a query without words."""
        return self._query[1]

    @cached_property
    def _query(self) -> tuple[Keys, Vectors]:
        return self._vocabulary.terms.read_query(self.search.query)

    @cached_property
    def _counted(self) -> tuple[Ids, sparse.csr_array]:
        return self._vocabulary.count([f"{hit.title} {hit.snippet}" for hit in self.search.hits])
