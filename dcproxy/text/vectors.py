"""Static word vectors. A word's vector is the sum of its pieces'."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load
from tokenizers import Tokenizer

from dcproxy.contracts.given import Vectors
from dcproxy.contracts.store import Arrays
from dcproxy.kernels.compiler import FloatRows, Floats, kernel
from dcproxy.text.vector_files import default_files

_ROWS_AT_ONCE = 256


def unit(vectors: Vectors) -> Vectors:
    """Each row at length 1. A row of zeros stays as it is."""
    lengths = np.sqrt(np.vecdot(vectors, vectors))
    scaled: Vectors = vectors * (1 / np.maximum(lengths, np.float32(1e-12)))[:, None]
    return scaled


@kernel
def unit_without(vectors: FloatRows, direction: Floats, share: float) -> FloatRows:
    """Each row, less a share of its part along a direction of length 1, then at length 1.

    A row that lies along the direction leaves only rounding errors, and becomes zero.
    """
    rests = np.empty_like(vectors)
    for row in range(len(vectors)):
        vector, rest, along, squares = vectors[row], rests[row], np.float32(0), np.float32(0)
        dimensions = range(min(len(vector), len(direction), len(rest)))
        for dimension in dimensions:
            along += vector[dimension] * direction[dimension]
        along *= np.float32(share)
        for dimension in dimensions:
            rest[dimension] = vector[dimension] - along * direction[dimension]
            squares += rest[dimension] * rest[dimension]
        factor = np.float32(1 / np.sqrt(squares) if squares > 1e-8 * along * along else 0)
        for dimension in dimensions:
            rest[dimension] *= factor
    return rests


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
    """A table of pieces and the tokenizer that cuts a word into them. Empty, every vector is zero."""

    def __init__(self, arrays: Arrays | None = None, dimensions: int = 1) -> None:
        """`arrays` come from `pack`. `dimensions` counts only without them."""
        self.table: NDArray[np.int8] = arrays["table"] if arrays else np.zeros((1, dimensions), np.int8)
        """(pieces, dimensions) In bytes, so that a window's rows fit the processor's cache."""
        self.scales: Vectors = arrays["scales"] if arrays else np.zeros(1, np.float32)
        """(pieces,) The factor on each row."""
        tokenizer = arrays["tokenizer"].tobytes().decode() if arrays else ""
        self._tokenizer = Tokenizer.from_str(tokenizer).compile() if tokenizer else None

    @staticmethod
    def pack(vectors: Vectors, tokenizer: bytes) -> Arrays:
        """From a row for each piece, and a tokenizer.json. A last row of zeros stands for no piece."""
        table, scales = quantise(vectors)
        table, scales = np.pad(table, [(0, 1), (0, 0)]), np.pad(scales, (0, 1))
        return {"table": table, "scales": scales, "tokenizer": np.frombuffer(tokenizer, np.uint8)}

    def pieces(self, token: str) -> list[int]:
        """At least one row."""
        ids = self._tokenizer.encode(token, add_special_tokens=False).ids if self._tokenizer else None
        return ids or [len(self.table) - 1]

    def common_words(self) -> Vectors:
        """(words, dimensions) The vectors of the lower-case words that are one piece."""
        rows = []
        if self._tokenizer:
            for piece, row in self._tokenizer.get_vocab().items():
                word = piece.lstrip("▁Ġ")  # How tokenizers mark the start of a word.
                if len(word) > 2 and word.isascii() and word.isalpha() and word.islower():
                    rows += [row] * (self.pieces(word) == [row])
        rows.sort()
        vectors: Vectors = self.table[rows] * self.scales[rows, None]
        return vectors


@cache
def word_vectors() -> WordVectors | None:
    """This process's one copy of the default vectors, if they can be had. The first call may download."""
    if not (files := default_files()):
        return None
    return WordVectors(WordVectors.pack(load(files.table)["embedding.weight"], files.tokenizer))
