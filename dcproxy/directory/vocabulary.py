"""A model's words and their ids."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from dcproxy.contracts.store import Arrays
from dcproxy.directory.arrays import Lookup, Strings, fingerprint
from dcproxy.directory.chunks import ChunkCache
from dcproxy.directory.terms import TermReader
from dcproxy.directory.words import Words


class Vocabulary:
    """Maps tokens to word ids, remembering those seen lately."""

    def __init__(self, arrays: Arrays, words: Words) -> None:
        self.words = words
        self._strings = Strings("vocabulary.words", arrays)
        self._lookup = Lookup("vocabulary.ids", arrays)
        self._tokens = ChunkCache(lambda token: self._lookup.find([words.word(token)]).tobytes())
        self._chunks = ChunkCache(self._known_words)

    @cached_property
    def terms(self) -> TermReader:
        """The reader of the default method, which loads the word vectors."""
        return TermReader(self.words)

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
        return np.frombuffer(b"".join(map(self._tokens.__getitem__, tokens)), np.int32)

    def count(self, texts: Sequence[str]) -> tuple[NDArray[np.int32], sparse.csr_array]:
        """The ids of the texts' known words, ascending, and (texts, words) how often each text holds them."""
        read = self._chunks.read(texts)
        words, columns = np.unique(np.frombuffer(b"".join(read), np.int32), return_inverse=True)
        starts = np.cumsum([0, *map(len, read)]) // words.itemsize
        counts = sparse.csr_array((np.ones(len(columns)), columns, starts), shape=(len(texts), len(words)))
        counts.sum_duplicates()
        return words, counts

    def _known_words(self, chunk: str) -> bytes:
        ids = self.ids(self.words.tokens(chunk))
        return ids[ids >= 0].tobytes()
