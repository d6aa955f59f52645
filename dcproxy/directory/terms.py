"""Texts as the default method sees them: weighted terms, and one vector each.

A term is a word of a title, a description or a URL, or a part of a name like `useHooks`. It is known by
its fingerprint, so words that no directory holds still connect the hits of a search.
"""

import re
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from dcproxy.directory.arrays import fingerprint
from dcproxy.directory.chunks import ChunkCache
from dcproxy.directory.vectors import Vectors, word_vectors
from dcproxy.directory.words import Words

Keys = NDArray[np.uint64]

MAX_FIELD_CHARACTERS = 10_000
# A field with more terms than this counts for no more in all, so a long snippet cannot drown its title.
FULL_FIELD = 12
URL_WEIGHT = 0.7

# One record for each piece of a token. The first carries the term's key, and the others a zero.
_RECORD = np.dtype([("key", "<u8"), ("piece", "<i4"), ("weight", "<f4")])
_pack_record = struct.Struct("<8sif").pack
_MAX_PIECES = 6
_CODE_WEIGHT = 0.15
_HUMPS = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_URL_NOISE = frozenset("http https www com org net htm html shtml php asp aspx jsp cfm cgi index".split())


@dataclass(frozen=True)
class Terms:
    """The terms and vectors of some texts."""

    keys: Keys
    """(terms,) Fingerprints, ascending."""
    weights: sparse.csr_array
    """(texts, terms) The square root of a term's count, with each occurrence weighted by its field."""
    vectors: Vectors
    """(texts, DIMENSIONS) The weighted sum of the tokens' vectors."""
    in_query: NDArray[np.bool]
    """(terms,) The terms of the query that found the texts."""
    query_vectors: Vectors
    """(texts, DIMENSIONS) The part of `vectors` that comes from those terms."""


class TermReader:
    """Reads terms with one model's words. Threads may share it."""

    def __init__(self, words: Words, capacity: int = 150_000) -> None:
        self._words = words
        self._vectors = word_vectors()
        self._tokens = ChunkCache(self._encode_token, capacity)
        self._text = ChunkCache(lambda chunk: self._encode(self._split(chunk)), capacity)
        self._url = ChunkCache(lambda segment: self._encode(self._split_url(segment)), capacity // 3)

    def read(
        self,
        titles: Sequence[str],
        descriptions: Sequence[str] = (),
        urls: Sequence[str] = (),
        query: str = "",
    ) -> Terms:
        """One row for each title. The other fields are as many, or absent."""
        fields = self._text.read([text[:MAX_FIELD_CHARACTERS] for text in (*titles, *descriptions)])
        fields += self._url.read([url[:MAX_FIELD_CHARACTERS] for url in urls], "/")
        rows = len(titles)
        by_row = [field for row in range(rows) for field in fields[row::rows]]
        shares = [1.0] * (1 + bool(descriptions)) + [URL_WEIGHT] * bool(urls)
        query_keys = np.frombuffer(self._text.read([query[:MAX_FIELD_CHARACTERS]])[0], _RECORD)["key"]
        return self._terms(by_row, np.tile(np.array(shares, np.float32), rows), len(shares), query_keys)

    def tokens(self, text: str, url: str = "") -> list[str]:
        """The tokens that give the terms of a text and a URL, each once."""
        found = self._split(text[:MAX_FIELD_CHARACTERS]) + self._split_url(url[:MAX_FIELD_CHARACTERS])
        return [token for token in dict.fromkeys(found) if self._tokens[token]]

    def _terms(
        self, fields: list[bytes], shares: NDArray[np.float32], fields_per_row: int, query_keys: Keys
    ) -> Terms:
        records = np.frombuffer(b"".join(fields), _RECORD)
        record_counts = np.fromiter(map(len, fields), np.int32, len(fields)) // _RECORD.itemsize
        record_starts = np.concatenate([[0], record_counts.cumsum()], dtype=np.int32)
        firsts = np.flatnonzero(records["key"])
        term_starts = firsts.searchsorted(record_starts).astype(np.int32)
        term_counts = term_starts[1:] - term_starts[:-1]
        shares = shares * FULL_FIELD / np.maximum(term_counts, FULL_FIELD).astype(np.float32)

        keys, columns = np.unique(records["key"][firsts], return_inverse=True)
        rows = len(fields) // fields_per_row
        counts = shares.repeat(term_counts), columns.astype(np.int32), term_starts[::fields_per_row].copy()
        weights = sparse.csr_array(counts, shape=(rows, len(keys)))
        weights.sum_duplicates()
        np.sqrt(weights.data, out=weights.data)

        table = self._vectors.table
        piece_weights = records["weight"] * shares.repeat(record_counts)
        pieces = piece_weights, records["piece"].copy(), record_starts[::fields_per_row].copy()
        vectors = sparse.csr_array(pieces, shape=(rows, len(table))) @ table
        in_query = np.isin(keys, query_keys)
        of_query = in_query[columns][(records["key"] != 0).cumsum() - 1]
        query_vectors = (
            sparse.csr_array((piece_weights * of_query, *pieces[1:]), shape=(rows, len(table))) @ table
        )
        return Terms(keys, weights, vectors, in_query, query_vectors)

    def _split(self, text: str) -> list[str]:
        tokens = self._words.tokens(text)
        if (parted := _HUMPS.sub(" ", text)) == text:
            return tokens
        whole = set(tokens)
        return tokens + [part for part in self._words.tokens(parted) if part not in whole]

    def _split_url(self, url: str) -> list[str]:
        return [token for token in self._split(unquote(url)) if token not in _URL_NOISE]

    def _encode(self, tokens: list[str]) -> bytes:
        return b"".join(map(self._tokens.__getitem__, tokens))

    def _encode_token(self, token: str) -> bytes:
        """Numbers, codes and words of very many pieces have vectors that mean little."""
        if not (word := self._words.word(token)):
            return b""
        first, *others = pieces = self._vectors.pieces(token)[: _MAX_PIECES + 1]
        weight = 1.0 if token.isalpha() and len(pieces) <= _MAX_PIECES else _CODE_WEIGHT
        rest = [_pack_record(b"", piece, weight) for piece in others]
        return _pack_record(fingerprint(word), first, weight) + b"".join(rest)
