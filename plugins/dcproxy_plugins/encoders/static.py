"""The default encoder, and the one that stands in for it where its vectors cannot be had."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from hashlib import shake_128

import numpy as np
from xxhash import xxh3_64_intdigest

from dcproxy.contracts.answer import Hit
from dcproxy.contracts.encoder import Encoder
from dcproxy.contracts.given import Model, Terms, Vectors
from dcproxy.contracts.plugin import Options
from dcproxy.contracts.store import Arrays
from dcproxy.errors import ModelError
from dcproxy.toolkit.encoders import TermReader, Words, WordVectors, word_vectors

_CHUNKS_REMEMBERED_OFFLINE = 1_500_000
_DIMENSIONS = 256
_SPELLING_ROWS = 2**14
_LETTERS_IN_A_RUN = 5


class TableEncoder(Encoder):
    """Stemmed words as terms, and the sum of their vectors in a table."""

    def __init__(self, options: Options, model: Model, table: WordVectors) -> None:
        super().__init__(options, model)
        self._words, self._table = Words(model.word_settings), table
        self._reader = TermReader(self._words, table)
        self.dimensions, self._common_words = table.table.shape[1], cache(table.common_words)

    def encode(self, hits: Sequence[Hit]) -> Terms:
        return self._reader.read(hits)

    def encode_batches(self, batches: Iterable[Sequence[Hit]]) -> Iterator[Terms]:
        return map(TermReader(self._words, self._table, _CHUNKS_REMEMBERED_OFFLINE).read, batches)

    def common_words(self) -> Vectors:
        return self._common_words()


class Static(TableEncoder):
    """Stemmed words as terms, and the sum of the words' static English vectors."""

    name = "static"
    languages = frozenset({"en"})

    def __init__(self, options: Options, model: Model) -> None:
        """A model from another machine still serves where the vectors are missing, by its terms."""
        table = word_vectors()
        super().__init__(options, model, table or WordVectors(dimensions=_DIMENSIONS))
        if not table:
            self.languages = frozenset()

    @classmethod
    def prepare(cls, options: Options) -> Arrays:
        if not word_vectors():
            raise ModelError("the encoder 'static' has no word vectors here; build with --encoder terms")
        return {}


class _SpellingVectors(WordVectors):
    """A fixed random vector for each run of letters, so texts are near when their words are spelt alike."""

    def __init__(self) -> None:
        super().__init__()
        bits = np.unpackbits(np.frombuffer(shake_128().digest(_SPELLING_ROWS * _DIMENSIONS // 8), np.uint8))
        self.table = bits.view(np.int8).reshape(_SPELLING_ROWS, _DIMENSIONS) * 2 - 1
        self.scales = np.ones(_SPELLING_ROWS, np.float32)

    def pieces(self, token: str) -> list[int]:
        starts = range(0, max(len(token) - _LETTERS_IN_A_RUN, 0) + 1, 3)
        runs = [token[start : start + _LETTERS_IN_A_RUN] for start in starts]
        return [xxh3_64_intdigest(run.encode(errors="replace")) % _SPELLING_ROWS for run in runs]


class TermsAlone(TableEncoder):
    """Stemmed words as terms. It has no word vectors, so it knows spellings and no meanings."""

    name = "terms"
    languages = frozenset()

    def __init__(self, options: Options, model: Model) -> None:
        super().__init__(options, model, _SpellingVectors())
