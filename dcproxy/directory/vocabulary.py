"""A model's words and their ids."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dcproxy.contracts.store import Arrays
from dcproxy.directory.arrays import Lookup, Strings, fingerprint
from dcproxy.directory.words import Words

_REMEMBERED_TOKENS = 200_000


class Vocabulary:
    """Maps tokens to word ids, remembering those seen lately."""

    def __init__(self, arrays: Arrays, words: Words) -> None:
        self.words = words
        self._strings = Strings("vocabulary.words", arrays)
        self._lookup = Lookup("vocabulary.ids", arrays)
        self._seen: dict[str, int] = {}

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
        if len(self._seen) > _REMEMBERED_TOKENS:
            self._seen = {}
        seen = self._seen
        if new := list(set(tokens).difference(seen)):
            found = self._lookup.find([self.words.word(token) for token in new])
            seen.update(zip(new, found.tolist(), strict=True))
        return np.fromiter(map(seen.__getitem__, tokens), np.int32, len(tokens))
