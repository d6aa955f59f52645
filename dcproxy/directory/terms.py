"""Texts as the default method sees them: weighted terms, and one vector each.

A term is a word of a title, a description or a URL, or a part of a name like `useHooks`. It is known by
its fingerprint, so words that no directory holds still connect the hits of a search.
"""

import re
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, chain
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from dcproxy.directory.arrays import fingerprint
from dcproxy.directory.chunks import CAPACITY, MAX_CHARACTERS, ChunkCache
from dcproxy.directory.vectors import Vectors, unit, word_vectors
from dcproxy.directory.words import Words

Keys = NDArray[np.uint64]

# A field with more terms than this counts for no more in all, so a long snippet cannot drown its title.
FULL_FIELD = 15
URL_WEIGHT = 0.7

# One record for each piece of a token. The first also carries what concerns the whole token.
_RECORD = np.dtype([("key", "<u8"), ("count", "<f4"), ("plain", "<i4"), ("piece", "<i4"), ("weight", "<f4")])
_pack_record = struct.Struct("<8sfiif").pack
# A plain word has this many letters for each piece.
_PLAIN_LETTERS = 3
_MAX_PIECES = 6
_FAINT = 0.1
# What web pages call themselves, whatever they are about.
_FURNITURE = frozenset(
    {"com", "encyclopedia", "free", "home", "homepage", "http", "https", "info", "information", "official"}
    | {"online", "page", "site", "web", "website", "welcome", "wikipedia", "www"}
)
_HUMPS = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_URL_NOISE = frozenset(
    {
        "http",
        "https",
        "www",
        "com",
        "org",
        "net",
        "htm",
        "html",
        "shtml",
        "php",
        "asp",
        "aspx",
        "jsp",
        "index",
    }
)


@dataclass(frozen=True)
class Terms:
    """The terms and vectors of some texts."""

    keys: Keys
    """(terms,) Fingerprints, ascending."""
    weights: sparse.csr_array
    """(texts, terms) The square root of a term's count, with each occurrence weighted by its field."""
    vectors: Vectors
    """(texts, DIMENSIONS) The weighted sum of the tokens' vectors."""
    plain: NDArray[np.bool]
    """(texts,) Whether it holds a plain word. Without one, it may be gibberish and its vector noise."""


class TermReader:
    """Reads terms with one model's words. Threads may share it."""

    def __init__(self, words: Words, capacity: int = CAPACITY) -> None:
        self._words = words
        self._vectors = word_vectors()
        self._tokens = ChunkCache(self._encode_token, capacity)
        self._text = ChunkCache(self._encode_chunk, capacity)
        self._url = ChunkCache(self._encode_segment, capacity // 3)

    def read(
        self, titles: Sequence[str], descriptions: Sequence[str] = (), urls: Sequence[str] = ()
    ) -> Terms:
        """One row for each title. The other fields are as many, or absent."""
        columns = [self._text.read(titles), *([self._text.read(descriptions)] if descriptions else [])]
        columns += [self._url.read(urls, "/")] if urls else []
        fields = list(chain.from_iterable(zip(*columns, strict=True)))
        records = np.frombuffer(b"".join(fields), _RECORD)
        record_starts = np.fromiter(accumulate(map(len, fields), initial=0), np.int32) // _RECORD.itemsize
        firsts = (records["key"] != 0).nonzero()[0]
        term_starts = firsts.searchsorted(record_starts).astype(np.int32)
        shares = FULL_FIELD / np.maximum(term_starts[1:] - term_starts[:-1], FULL_FIELD).astype(np.float32)
        shares = shares.reshape(len(titles), len(columns))
        if urls:
            shares[:, -1] *= URL_WEIGHT
        keys, places = np.unique(records["key"][firsts], return_inverse=True)
        weights = _rows(records["count"][firsts], places, len(keys), shares, term_starts)
        weights.sum_duplicates()
        np.sqrt(weights.data, out=weights.data)
        pieces = _rows(records["weight"], records["piece"], len(self._vectors.table), shares, record_starts)
        pieces.eliminate_zeros()
        plain_before = (records["plain"] != 0).nonzero()[0].searchsorted(record_starts[:: len(columns)])
        return Terms(keys, weights, pieces @ self._vectors.table, plain_before[1:] > plain_before[:-1])

    def read_query(self, query: str) -> tuple[Keys, Vectors]:
        """The keys of its terms, and its vector at length 1."""
        records = np.frombuffer(self._text.read([query])[0], _RECORD)
        return records["key"], unit(records["weight"][None] @ self._vectors.table[records["piece"]])[0]

    def tokens(self, text: str, url: str = "") -> list[str]:
        """The tokens that give the terms of a text and a URL, each once."""
        found = self._split(text[:MAX_CHARACTERS]) + self._split_url(url[:MAX_CHARACTERS])
        return [token for token in dict.fromkeys(found) if self._tokens[token]]

    def _split(self, text: str) -> list[str]:
        tokens = self._words.tokens(text)
        if text[1:].islower() or (parted := _HUMPS.sub(" ", text)) == text:
            return tokens
        whole = set(tokens)
        return tokens + [part for part in self._words.tokens(parted) if part not in whole]

    def _split_url(self, url: str) -> list[str]:
        return [token for token in self._split(unquote(url)) if token not in _URL_NOISE]

    def _encode_chunk(self, chunk: str) -> bytes:
        return b"".join(map(self._tokens.__getitem__, self._split(chunk)))

    def _encode_segment(self, segment: str) -> bytes:
        """A URL is mostly names and codes, so it gives terms but adds nothing to the vector."""
        words = filter(None, map(self._words.word, self._split_url(segment)))
        return b"".join([_pack_record(fingerprint(word), 1, 0, 0, 0) for word in words])

    def _encode_token(self, token: str) -> bytes:
        """Numbers, codes and words of very many pieces have vectors that mean little."""
        if not (word := self._words.word(token)):
            return b""
        first, *others = pieces = self._vectors.pieces(token)[: _MAX_PIECES + 1]
        count = _FAINT if token in _FURNITURE else 1.0
        weight = count if token.isalpha() and len(pieces) <= _MAX_PIECES else _FAINT
        rest = [_pack_record(b"", 0, 0, piece, weight) for piece in others]
        plain = token.isalpha() and len(token) >= _PLAIN_LETTERS * len(pieces)
        return _pack_record(fingerprint(word), count, plain, first, weight) + b"".join(rest)


def _rows(
    values: NDArray[Any], columns: NDArray[Any], width: int, shares: NDArray[Any], starts: NDArray[Any]
) -> sparse.csr_array:
    """(texts, width) The entries of each field begin at `starts` and count by (texts, fields) `shares`."""
    texts, fields = shares.shape
    parts = (
        values * shares.repeat(starts[1:] - starts[:-1]),
        columns.astype(np.int32),
        starts[::fields].copy(),
    )
    return sparse.csr_array(parts, shape=(texts, width))
