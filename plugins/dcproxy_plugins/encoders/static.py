"""The default encoder."""

from collections.abc import Iterable, Iterator, Sequence

from dcproxy.contracts.answer import Hit
from dcproxy.contracts.encoder import Encoder
from dcproxy.contracts.given import Model, Terms, Vectors
from dcproxy.contracts.plugin import Options
from dcproxy.contracts.store import Arrays
from dcproxy.errors import ModelError
from dcproxy.toolkit.encoders import TermReader, Words, WordVectors, word_vectors

_CHUNKS_REMEMBERED_OFFLINE = 1_500_000
_DIMENSIONS = 256


class TableEncoder(Encoder):
    """Stemmed words as terms, and the sum of their vectors in a table."""

    def __init__(self, options: Options, model: Model, table: WordVectors) -> None:
        super().__init__(options, model)
        self._words, self._table = Words(model.word_settings), table
        self._reader = TermReader(self._words, table)
        self.dimensions = table.table.shape[1]

    def encode(self, hits: Sequence[Hit]) -> Terms:
        return self._reader.read(hits)

    def encode_batches(self, batches: Iterable[Sequence[Hit]]) -> Iterator[Terms]:
        return map(TermReader(self._words, self._table, _CHUNKS_REMEMBERED_OFFLINE).read, batches)

    def common_words(self) -> Vectors:
        return self._table.common_words()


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
