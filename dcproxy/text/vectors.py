"""Static word vectors, from the files of the wordllama package. A word's vector is the sum of its pieces'."""

from functools import cache
from importlib.metadata import distribution

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from dcproxy.contracts.given import Vectors

_ROWS_AT_ONCE = 256
_WORD_START = "▁"


def unit(vectors: Vectors) -> Vectors:
    """Each row at length 1. A row of zeros stays as it is."""
    lengths = np.sqrt(np.vecdot(vectors, vectors))
    scaled: Vectors = vectors * (1 / np.maximum(lengths, np.float32(1e-12)))[:, None]
    return scaled


def without(vectors: Vectors, direction: Vectors, share: float = 1.0) -> Vectors:
    """The vectors, less a share of their part along a direction of length 1."""
    rest: Vectors = vectors - np.outer(vectors @ direction, share * direction)
    return rest


def quantise(vectors: Vectors) -> tuple[NDArray[np.int8], Vectors]:
    """Bytes and a scale for each row, whose product is close to the row."""
    table, scales = np.empty(vectors.shape, np.int8), np.empty(len(vectors), np.float32)
    for start in range(0, len(vectors), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        block = vectors[rows].astype(np.float32)
        scales[rows] = np.maximum(np.abs(block).max(axis=1), np.float32(1e-12)) / 127
        table[rows] = np.rint(block / scales[rows, None])
    return table, scales


class WordVectors:
    """The table of pieces and the tokenizer that cuts a word into them."""

    def __init__(self) -> None:
        folder = distribution("wordllama").locate_file("wordllama")
        weights = load_file(str(folder / "weights" / "l2_supercat_256.safetensors"))
        self.table, scales = quantise(weights["embedding.weight"])
        """(pieces, dimensions) In bytes, so that a window's rows fit the processor's cache."""
        self.scales: list[float] = scales.tolist()
        """(pieces,) The factor on each row."""
        file = folder / "tokenizers" / "l2_supercat_tokenizer_config.json"
        self._tokenizer = Tokenizer.from_file(str(file)).compile()

    def pieces(self, token: str) -> list[int]:
        ids: list[int] = self._tokenizer.encode(token, add_special_tokens=False).ids
        return ids

    def common_words(self) -> Vectors:
        """(words, dimensions) The vectors of the lower-case words that are one piece."""
        names = self._tokenizer.decode_tokens(list(range(len(self.table))))
        words = [_is_word(name) for name in names]
        vectors: Vectors = self.table[words] * np.array(self.scales, np.float32)[words, None]
        return vectors


def _is_word(piece: str) -> bool:
    word = piece.removeprefix(_WORD_START)
    return word != piece and len(word) > 2 and word.isascii() and word.isalpha() and word.islower()


@cache
def word_vectors() -> WordVectors:
    """The one copy of this process."""
    return WordVectors()
