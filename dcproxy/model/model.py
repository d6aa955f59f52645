"""An open model: memory-mapped arrays that any number of threads and processes can share."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from dcproxy.config.words import WordSettings
from dcproxy.contracts.store import Arrays
from dcproxy.errors import ModelError
from dcproxy.model.arrays import Lookup, Strings, unpack_matrix
from dcproxy.model.manifest import read_manifest
from dcproxy.model.storage import content_hash, map_arrays
from dcproxy.model.tree import Tree
from dcproxy.model.vocabulary import Vocabulary
from dcproxy.text.urls import canonical_url
from dcproxy.text.words import Words

if TYPE_CHECKING:
    from dcproxy.contracts.method import Classifier


class Model:
    """Matrices are scipy CSR arrays whose rows or columns are category ids and word ids."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.manifest = read_manifest(folder)
        self.hash = self.manifest.hash
        self._arrays = map_arrays(folder, self.manifest)
        try:
            self._unpack(self._arrays)
        except (KeyError, ValueError) as error:
            raise ModelError(f"{folder}: the model is damaged: {error}") from None

    def _unpack(self, arrays: Arrays) -> None:
        self.tree = Tree(arrays)
        self.word_settings = WordSettings.model_validate(self.manifest.word_settings)
        self.vocabulary = Vocabulary(arrays, Words(self.word_settings))
        words = len(self.vocabulary)
        self.counts = unpack_matrix("counts", arrays, words)
        """(categories, words) How often a word occurs in a category's own listings and description."""
        self.subtree_counts = unpack_matrix("subtree_counts", arrays, words)
        """(categories, words) The same for a category with all its descendants. The root's row is empty."""
        self.word_counts = arrays["word_counts"]
        """(words,) The same for the whole directory. Zero for a word that only names a category."""
        self.index = unpack_matrix("index", arrays, len(self.tree))
        """(words, categories) How well a word of a query matches its best categories."""
        self.listing_words = unpack_matrix("listing_words", arrays, words)
        """(listings, words) Counts for each listing, in the order of the sources."""
        self.listing_categories = arrays["listing_categories"]
        """(listings,)"""
        self.sizes = arrays["sizes"]
        """(categories,) The number of a category's own listings."""
        self.descriptions = Strings("descriptions", arrays)
        """(categories,) The text that the directory gives for a category, such as its typical words."""
        self._urls = Lookup("urls", arrays)

    def listed(self, urls: Sequence[str]) -> NDArray[np.int32]:
        """The category that lists each URL; -1 when none does, or several do."""
        return self._urls.find([canonical_url(url) for url in urls])

    def trained(self, classifier: type[Classifier]) -> Arrays:
        """The arrays that the classifier's `train` returned when the model was built."""
        if self.manifest.trained.get(classifier.name) != classifier.revision:
            raise ModelError(
                f"{self.folder}: not trained for this version of the classifier {classifier.name!r};"
                f" run `dcproxy build` again with --classifier {classifier.name}"
            )
        prefix = f"trained.{classifier.name}."
        return {name[len(prefix) :]: array for name, array in self._arrays.items() if name.startswith(prefix)}

    def verify(self) -> None:
        """Read every byte and compare it with the hash. Opening checks only the files' sizes."""
        try:
            found = content_hash(self.folder / self.hash, self.manifest.arrays, self.manifest.word_settings)
        except OSError as error:
            raise ModelError(f"{self.folder}: the model is damaged: {error}") from None
        if found != self.hash:
            raise ModelError(f"{self.folder}: the model is damaged: its content does not match its hash")
