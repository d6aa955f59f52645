"""The encoder that stands in for the default one where its vectors cannot be had."""

from hashlib import shake_128

import numpy as np
from xxhash import xxh3_64_intdigest

from dcproxy.contracts.given import Model
from dcproxy.contracts.plugin import Options
from dcproxy.toolkit.encoders import WordVectors
from dcproxy_plugins.encoders.static import TableEncoder

_ROWS, _DIMENSIONS = 2**14, 256
_RUN = 5


class _Spellings(WordVectors):
    """A fixed random vector for each run of letters, so texts are near when their words are spelt alike."""

    def __init__(self) -> None:
        super().__init__()
        bits = np.unpackbits(np.frombuffer(shake_128().digest(_ROWS * _DIMENSIONS // 8), np.uint8))
        self.table = bits.view(np.int8).reshape(_ROWS, _DIMENSIONS) * 2 - 1
        self.scales = np.ones(_ROWS, np.float32)

    def pieces(self, token: str) -> list[int]:
        runs = [token[start : start + _RUN] for start in range(0, max(len(token) - _RUN, 0) + 1, 3)]
        return [xxh3_64_intdigest(run.encode(errors="replace")) % _ROWS for run in runs]


class TermsAlone(TableEncoder):
    """Stemmed words as terms. It has no word vectors, so it knows spellings and no meanings."""

    name = "terms"
    languages = frozenset()

    def __init__(self, options: Options, model: Model) -> None:
        super().__init__(options, model, _Spellings())
