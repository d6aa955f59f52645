"""The default encoder."""

from collections.abc import Iterable, Iterator, Sequence

from dcproxy.contracts.answer import Hit
from dcproxy.contracts.encoder import Encoder
from dcproxy.contracts.given import Model, Terms, Vectors
from dcproxy.contracts.plugin import Options
from dcproxy.toolkit.encoders import TermReader, Words, word_vectors

_CHUNKS_REMEMBERED_OFFLINE = 1_500_000


class Static(Encoder):
    """Stemmed words as terms, and the sum of the words' static vectors."""

    name = "static"

    def __init__(self, options: Options, model: Model) -> None:
        super().__init__(options, model)
        self._words, self._table = Words(model.word_settings), word_vectors()
        self._reader = TermReader(self._words, self._table)
        self.dimensions = self._table.table.shape[1]

    def encode(self, hits: Sequence[Hit]) -> Terms:
        return self._reader.read(hits)

    def encode_batches(self, batches: Iterable[Sequence[Hit]]) -> Iterator[Terms]:
        return map(TermReader(self._words, self._table, _CHUNKS_REMEMBERED_OFFLINE).read, batches)

    def common_words(self) -> Vectors:
        return self._table.common_words()
