"""The one pass over a directory's records, which keeps numbers and no listing's text."""

from array import array
from collections import Counter

import numpy as np
from scipy import sparse

from dcproxy.contracts.answer import CategoryPath
from dcproxy.contracts.directory import Attribution, Category, Listing, Record, Skipped
from dcproxy.errors import PluginError
from dcproxy.text.urls import canonical_url
from dcproxy.text.words import Words, fingerprint


class WordNumbers(dict[str, int]):
    """Numbers words as they first appear, by token. Left-out tokens share the empty word, 0."""

    def __init__(self, words: Words) -> None:
        self._words = words
        self.by_word = {"": 0}

    def __missing__(self, token: str) -> int:
        number = self[token] = self.by_word.setdefault(self._words.word(token), len(self.by_word))
        return number


class Texts:
    """A growing list of texts, as word numbers."""

    def __init__(self, words: Words, numbers: WordNumbers) -> None:
        self._words, self._numbers = words, numbers
        self._columns, self._starts = array("i"), array("q", [0])

    def append(self, text: str) -> None:
        self._columns.extend(map(self._numbers.__getitem__, self._words.tokens(text)))
        self._starts.append(len(self._columns))

    def counts(self) -> sparse.csr_array:
        """(texts, word numbers) Call it once, after every text of the build has been read."""
        starts = np.asarray(self._starts, np.int32 if len(self._columns) < 2**31 else np.int64)
        parts = np.ones(len(self._columns), np.float32), np.asarray(self._columns), starts
        matrix = sparse.csr_array(parts, shape=(len(starts) - 1, len(self._numbers.by_word)))
        matrix.sum_duplicates()
        return matrix


class Tally:
    """Paths are numbered as they first appear."""

    def __init__(self, words: Words) -> None:
        self.words = words
        self.word_numbers = WordNumbers(words)
        self.listings = Texts(words, self.word_numbers)
        self.paths: dict[CategoryPath, int] = {}
        self.listing_paths = array("i")
        self.url_fingerprints, self.url_paths = bytearray(), array("i")
        self.descriptions: dict[CategoryPath, list[str]] = {}
        self.attribution: list[Attribution] = []
        self.skipped: Counter[str] = Counter()

    def add(self, record: Record) -> None:
        match record:
            case Listing():
                self._add_listing(record)
            case Category():
                self._number(record.path)
                if record.words and record.words not in self.descriptions.setdefault(record.path, []):
                    self.descriptions[record.path].append(record.words)
            case Attribution():
                if record not in self.attribution:
                    self.attribution.append(record)
            case Skipped():
                self.skipped[record.reason] += 1
            case _:
                raise PluginError(f"a directory source gave a {type(record).__name__}, which is not a record")

    def _add_listing(self, listing: Listing) -> None:
        number = self._number(listing.path)
        self.listing_paths.append(number)
        self.listings.append(f"{listing.title} {listing.description}")
        if url := canonical_url(listing.url):
            self.url_fingerprints += fingerprint(url)
            self.url_paths.append(number)

    def _number(self, path: CategoryPath) -> int:
        return self.paths.setdefault(path, len(self.paths))
