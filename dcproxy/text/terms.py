"""Texts as the default method sees them: weighted terms, and one vector each.

A term is a word of a title, a description or a URL, or a part of a name like `useHooks`. It is known by
its fingerprint, so words that no directory holds still connect the hits of a search.
"""

import re
import secrets
from collections.abc import Sequence
from urllib.parse import unquote

import numpy as np
from scipy import sparse

from dcproxy.contracts.answer import Hit
from dcproxy.contracts.given import Terms
from dcproxy.text.chunks import CAPACITY, ChunkReader
from dcproxy.text.token_table import RECORD, WIDTH, pack_record, sum_terms, sum_vectors
from dcproxy.text.vectors import WordVectors
from dcproxy.text.words import MAX_TOKEN_LENGTH, Words, fingerprint

# A field with more terms than this counts for no more in all, so a long snippet cannot drown its title.
FULL_FIELD = 15
URL_WEIGHT = 0.7

# A plain word has this many letters for each piece.
_PLAIN_LETTERS = 3
_MAX_PIECES = 6
_AFTER_LATIN = "\u0370"
_FAINT = 0.1
_SALT = secrets.randbits(62) | 1
# What web pages call themselves, whatever they are about.
_FURNITURE = frozenset(
    {"com", "encyclopedia", "free", "home", "homepage", "http", "https", "info", "information", "official"}
    | {"online", "page", "site", "web", "website", "welcome", "wikipedia", "www"}
)
_HUMPS = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_URL_NOISE = frozenset(
    {"asp", "aspx", "com", "htm", "html", "http", "https", "index", "jsp"}
    | {"net", "org", "php", "shtml", "www"}
)


class TermReader:
    """Reads terms with one model's words. Threads may share it."""

    def __init__(self, words: Words, vectors: WordVectors, capacity: int = CAPACITY) -> None:
        self._words = words
        self._vectors = vectors
        self._text = ChunkReader(self._encode_text, words.joiners, capacity)
        self._url = ChunkReader(self._encode_url, words.joiners + "%", capacity // 3)

    def read(self, hits: Sequence[Hit]) -> Terms:
        """A weight is the square root of a term's count, with each occurrence weighted by its field."""
        titles, descriptions = [hit.title for hit in hits], [hit.snippet for hit in hits]
        urls = [hit.url for hit in hits]
        values, starts = self._text.read(self._words.spaced([*titles, *descriptions]))
        fields = [1.0, 1.0]
        if any(urls):
            url_values, url_starts = self._url.read(urls)
            starts = np.concatenate([starts, url_starts[1:] + len(values)])
            values, fields = np.concatenate([values, url_values]), [*fields, URL_WEIGHT]
        records, starts = values.view(RECORD), starts // WIDTH
        keys, weights, shares, plain = sum_terms(records, starts, np.array(fields), FULL_FIELD, _SALT)
        vectors = sum_vectors(records, starts, shares, self._vectors.table)
        return Terms(keys, sparse.csr_array(weights, shape=(len(titles), len(keys))), vectors, plain)

    def _split(self, text: str) -> list[str]:
        tokens = self._words.runs(text)
        rest = text[1:]
        if rest.islower() or text.isupper() or rest.isdigit() or (parted := _HUMPS.sub(" ", text)) == text:
            return tokens
        whole = set(tokens)
        return tokens + [part for part in self._words.runs(parted) if part not in whole]

    def _split_url(self, url: str) -> list[str]:
        runs = [run for run in self._split(unquote(url)) if run not in _URL_NOISE]
        return [token for run in runs for token in self._words.grams(run) or [run]]

    def _encode_text(self, chunks: list[str]) -> list[bytes]:
        return [b"".join(map(self._encode_token, self._split(chunk))) for chunk in chunks]

    def _encode_url(self, chunks: list[str]) -> list[bytes]:
        """A URL is mostly names and codes, so it gives terms but adds nothing to the vector."""
        by_chunk = (filter(None, map(self._words.word, self._split_url(chunk))) for chunk in chunks)
        return [
            b"".join([pack_record(fingerprint(word), 1, 0, 0, 0) for word in words]) for words in by_chunk
        ]

    def _encode_token(self, token: str) -> bytes:
        """Numbers, codes and words of very many pieces have vectors that mean little."""
        if grams := self._words.grams(token):
            return self._encode_grams(token, grams)
        if not (word := self._words.word(token)):
            return b""
        pieces, scales = self._vectors.pieces(token), self._vectors.scales
        count, letters = _FAINT if token in _FURNITURE else 1.0, token.isalpha()
        plain = letters and len(token) >= _PLAIN_LETTERS * min(len(pieces), _MAX_PIECES + 1)
        if (
            self._words.any_script and token[0] >= _AFTER_LATIN
        ):  # A vowel may be a mark, and a piece a letter.
            plain = letters = token[0].isalpha()
        weight = count if letters and len(pieces) <= _MAX_PIECES else _FAINT
        records = pack_record(fingerprint(word), count, plain, pieces[0], weight * scales[pieces[0]])
        for piece in pieces[1 : _MAX_PIECES + 1]:
            records += pack_record(b"", 0, 0, piece, weight * scales[piece])
        return records

    def _encode_grams(self, token: str, grams: list[str]) -> bytes:
        """A word of a script without spaces gives its n-grams as terms, and its vector as a whole."""
        terms = [pack_record(fingerprint(gram), 1, 1, 0, 0) for gram in filter(self._words.word, grams)]
        pieces = self._vectors.pieces(token)[:MAX_TOKEN_LENGTH] if terms else []
        return b"".join(
            terms + [pack_record(b"", 0, 0, piece, self._vectors.scales[piece]) for piece in pieces]
        )
