"""A model's words and their ids."""

from collections.abc import Sequence
from itertools import accumulate, chain

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from dcproxy.contracts.store import Arrays
from dcproxy.model.arrays import Lookup, Strings
from dcproxy.text.chunks import ChunkReader
from dcproxy.text.words import Words, fingerprint


class Vocabulary:
    """Maps tokens to word ids, remembering those seen lately."""

    def __init__(self, arrays: Arrays, words: Words) -> None:
        self.words = words
        self._strings = Strings("vocabulary.words", arrays)
        self._lookup = Lookup("vocabulary.ids", arrays)
        self._chunks = ChunkReader(self._known_words, words.joiners)

    @staticmethod
    def pack(words: Sequence[str]) -> Arrays:
        ids = Lookup.pack("vocabulary.ids", b"".join(map(fingerprint, words)), np.arange(len(words)))
        return Strings.pack("vocabulary.words", words) | ids

    def __len__(self) -> int:
        return len(self._strings)

    def __getitem__(self, word: int) -> str:
        return self._strings[word]

    def ids(self, tokens: Sequence[str]) -> NDArray[np.int32]:
        """Each token's word id, or -1."""
        return self._lookup.find(self.words.words(tokens))

    def count(self, texts: Sequence[str]) -> tuple[NDArray[np.int32], sparse.csr_array]:
        """The ids of the texts' known words, ascending, and (texts, words) how often each text holds them."""
        ids, starts = self._chunks.read(texts)
        words, columns = np.unique(ids, return_inverse=True)
        counts = sparse.csr_array((np.ones(len(columns)), columns, starts), shape=(len(texts), len(words)))
        counts.sum_duplicates()
        return words, counts

    def _known_words(self, chunks: list[str]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        tokens = list(map(self.words.tokens, chunks))
        ids = self.ids(list(chain.from_iterable(tokens)))
        bounds = np.concatenate([[0], (ids >= 0).cumsum()])[list(accumulate(map(len, tokens), initial=0))]
        return ids[ids >= 0], bounds
