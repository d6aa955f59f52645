"""Turns a tally into a model's arrays, a few at a time so that memory stays low."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from dcproxy.building.index import build_index
from dcproxy.building.tally import Tally, Texts
from dcproxy.contracts.store import Arrays
from dcproxy.model.arrays import Lookup, Strings, pack_matrix
from dcproxy.model.tree import ROOT, Tree, subtrees
from dcproxy.model.vocabulary import Vocabulary


def model_arrays(tally: Tally, min_count: int) -> Iterator[Arrays]:
    """Everything that `Model` unpacks."""
    tree_arrays, ids = Tree.pack(tally.paths)
    tree = Tree(tree_arrays)
    category_of = np.array([ids[path] for path in tally.paths], np.int32)
    categories = category_of[np.asarray(tally.listing_paths)]
    sizes = np.bincount(categories, minlength=len(tree)).astype(np.int32)
    descriptions = [", ".join(tally.descriptions.get(path, ())) for path in ids]
    yield tree_arrays | {"listing_categories": categories, "sizes": sizes}
    yield Strings.pack("descriptions", descriptions)
    yield Lookup.pack("urls", bytes(tally.url_fingerprints), category_of[np.asarray(tally.url_paths)])

    beneath = subtrees(tree)
    words, listings, names, described = _count_words(
        tally, tree, descriptions, beneath @ sizes == 0, min_count
    )
    yield Vocabulary.pack(words)
    yield pack_matrix("listing_words", listings)

    counts = _members(categories, len(tree)) @ listings + described
    del listings
    yield pack_matrix("counts", counts) | {
        "word_counts": counts.sum(axis=0, dtype=np.float64).astype(np.float32)
    }
    yield pack_matrix("index", build_index(counts, names))
    beneath.data[: beneath.indptr[ROOT + 1]] = 0
    beneath.eliminate_zeros()
    yield pack_matrix("subtree_counts", beneath @ counts)


def _count_words(
    tally: Tally, tree: Tree, descriptions: list[str], unlisted: NDArray[np.bool], min_count: int
) -> tuple[list[str], sparse.csr_array, sparse.csr_array, sparse.csr_array]:
    """The vocabulary, and its counts in the listings, the names and the descriptions.

    A category with no listing in its subtree has little else, so its name counts as description.
    Words under `min_count` are not counted, but those of names stay in the vocabulary for the index.
    """
    name_texts, description_texts = (Texts(tally.words, tally.word_numbers) for _ in range(2))
    for category, description in enumerate(descriptions):
        name = tree.names[category]
        name_texts.append(name)
        description_texts.append(f"{name} {description}" if unlisted[category] else description)
    listings, names, described = tally.listings.counts(), name_texts.counts(), description_texts.counts()
    counted = listings.sum(axis=0) + described.sum(axis=0) >= min_count
    for matrix in (listings, described):
        matrix.data *= counted[matrix.indices]
        matrix.eliminate_zeros()
    kept = np.flatnonzero(counted | (names.sum(axis=0) > 0))
    kept = kept[kept > 0]
    words = list(tally.word_numbers.by_word)
    tally.word_numbers.clear()
    return [words[number] for number in kept.tolist()], listings[:, kept], names[:, kept], described[:, kept]


def _members(categories: NDArray[np.int32], size: int) -> sparse.csr_array:
    """(categories, listings) A one where a category holds a listing."""
    places = categories, np.arange(len(categories), dtype=np.int32)
    return sparse.csr_array((np.ones(len(categories), np.float32), places), shape=(size, len(categories)))
