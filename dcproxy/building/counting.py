"""Turns a tally into a model's arrays, a few at a time so that memory stays low."""

from array import array
from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from dcproxy.building.tally import Tally
from dcproxy.config.words import WordSettings
from dcproxy.contracts.directory import Listing
from dcproxy.contracts.store import Arrays
from dcproxy.kernels.ranking import keep_best
from dcproxy.model.arrays import Lookup, Strings, pack_matrix
from dcproxy.model.translations import Translations
from dcproxy.model.tree import ROOT, Tree, subtrees
from dcproxy.model.vocabulary import Vocabulary
from dcproxy.text.words import Words, fingerprint

_CATEGORIES_PER_WORD = 1000
_NAME_WEIGHT = 3
# Little damping by length: a category with many matching listings should outrank one with a single match.
_K1, _B = 10, 0.1


def model_arrays(tally: Tally, settings: WordSettings) -> Iterator[Arrays]:
    """Everything that `Model` unpacks."""
    tree_arrays, ids = Tree.pack(tally.paths)
    tree = Tree(tree_arrays)
    category_of = np.array([ids[path] for path in tally.paths], np.int32)
    categories = category_of[np.asarray(tally.listing_paths)]
    sizes = np.bincount(categories, minlength=len(tree)).astype(np.int32)
    descriptions = [", ".join(tally.descriptions.get(path, ())) for path in ids]
    yield tree_arrays | {"listing_categories": categories, "sizes": sizes}
    yield Strings.pack("descriptions", descriptions)
    yield Translations.pack(tally.translations, ids)
    identified = [each for each in tally.identified if each.path in ids]
    uris = b"".join(fingerprint(each.uri) for each in identified)
    yield Lookup.pack("uris", uris, np.array([ids[each.path] for each in identified], np.int32))
    yield Lookup.pack("urls", bytes(tally.url_fingerprints), category_of[np.asarray(tally.url_paths)])

    beneath = subtrees(tree)
    words, listings, names, described = _count_words(
        tally.listings, tree, descriptions, beneath @ sizes == 0, settings
    )
    yield Vocabulary.pack(words)
    yield pack_matrix("listing_words", listings)

    counts = _members(categories, len(tree)) @ listings + described
    del listings
    yield pack_matrix("counts", counts)
    yield {"word_counts": counts.sum(axis=0, dtype=np.float64).astype(np.float32)}
    yield pack_matrix("index", _index(counts, names))
    beneath.data[: beneath.indptr[ROOT + 1]] = 0
    beneath.eliminate_zeros()
    yield pack_matrix("subtree_counts", beneath @ counts)


def _count_words(
    spool: Iterable[Listing],
    tree: Tree,
    descriptions: list[str],
    unlisted: NDArray[np.bool],
    settings: WordSettings,
) -> tuple[list[str], sparse.csr_array, sparse.csr_array, sparse.csr_array]:
    """The vocabulary, and its counts in the listings, the names and the descriptions.

    A category with no listing in its subtree has little else, so its name counts as description.
    Words under `min_count` are not counted, but those of names stay in the vocabulary for the index.
    """
    reader, numbers = Words(settings), {"": 0}

    @cache
    def number(token: str) -> int:
        """Words are numbered as they first appear. Left-out tokens share the empty word, 0."""
        return numbers.setdefault(reader.word(token), len(numbers))

    def count(texts: Iterable[str]) -> sparse.csr_array:
        columns, starts = array("i"), array("q", [0])
        for text in texts:
            columns.extend(map(number, reader.tokens(text)))
            starts.append(len(columns))
        bounds = np.asarray(starts, np.int32 if len(columns) < 2**31 else np.int64)
        parts = np.ones(len(columns), np.float32), np.asarray(columns), bounds
        return sparse.csr_array(parts, shape=(len(starts) - 1, len(numbers)))

    listings = count(f"{listing.title} {listing.description}" for listing in spool)
    names = count(tree.names[each] for each in range(len(tree)))
    described = count(
        f"{tree.names[each]} {text}" if unlisted[each] else text for each, text in enumerate(descriptions)
    )
    for matrix in (listings, names, described):
        matrix.resize(matrix.shape[0], len(numbers))
        matrix.sum_duplicates()
    counted = listings.sum(axis=0) + described.sum(axis=0) >= settings.min_count
    for matrix in (listings, described):
        matrix.data *= counted[matrix.indices]
        matrix.eliminate_zeros()
    kept = np.flatnonzero(counted | (names.sum(axis=0) > 0))
    kept = kept[kept > 0]
    words = list(numbers)
    return [words[each] for each in kept.tolist()], listings[:, kept], names[:, kept], described[:, kept]


def _members(categories: NDArray[np.int32], size: int) -> sparse.csr_array:
    """(categories, listings) A one where a category holds a listing."""
    places = categories, np.arange(len(categories), dtype=np.int32)
    return sparse.csr_array((np.ones(len(categories), np.float32), places), shape=(size, len(categories)))


def _index(counts: sparse.csr_array, names: sparse.csr_array) -> sparse.csr_array:
    """(words, categories) BM25, by which a query finds categories. Each one's own text is a document."""
    text = counts + _NAME_WEIGHT * names
    lengths = text.sum(axis=1)
    damping = (_K1 * (1 - _B + _B * lengths / max(lengths.mean(), 1e-9))).astype(np.float32)
    index = text.T.tocsr()
    spread = np.diff(index.indptr)
    rarity = np.log1p((len(lengths) - spread + 0.5) / (spread + 0.5)).astype(np.float32)
    index.data *= np.repeat(rarity, spread) / (index.data + damping[index.indices])
    return keep_best(index, _CATEGORIES_PER_WORD)
