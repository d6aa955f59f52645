"""Joins a live directory's listings to one search, whatever the classifier."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from scipy import sparse

from dcproxy.contracts.answer import CategoryPath, Placement, Search
from dcproxy.contracts.directory import Listing
from dcproxy.contracts.method import Ids, Scores
from dcproxy.model.model import Model

MOST_CANDIDATES = 20
LEAST_SIMILARITY = 0.15
OTHER_BRANCH_FACTOR = 6
"""How many times better a category must fit to take a hit out of the branch that the classifier chose."""
_WORDS_EXPLAINED = 5


class LiveCategories:
    """The categories of a live directory's listings, spelt as the model spells them as far as it has them."""

    def __init__(
        self, model: Model, listings: Sequence[Listing], allows: Callable[[CategoryPath], bool]
    ) -> None:
        self._model = model
        self._texts: dict[CategoryPath, list[str]] = {}
        nearest: list[int] = []
        for listing in listings:
            category = model.tree.nearest(listing.path)
            known = model.tree.path(category)
            path = (*known, *listing.path[len(known) :])
            if path and allows(path):
                self._texts.setdefault(path, [path[-1]]).append(f"{listing.title} {listing.description}")
                if known and allows(known) and category not in nearest:
                    nearest.append(category)
        above = {path[:depth] for path in map(model.tree.path, nearest) for depth in range(len(path))}
        deepest = [category for category in nearest if model.tree.path(category) not in above]
        self.candidates: Ids = np.array(sorted(deepest[:MOST_CANDIDATES]), np.int32)
        """The first listings' categories, or the nearest ancestor of one that the model lacks.

        One above another is left out: it is in the pruned tree anyway, and would draw hits up from below.
        """

    def place(self, search: Search, placements: list[Placement], explain: bool = False) -> list[Placement]:
        """Moves a hit to a category that the model lacks if it is more like that category's listings
        than like the other live listings, and than like the category where the classifier put it.
        """
        paths = list(self._texts)
        lacking = np.array([self._model.tree.find(path) is None for path in paths])
        if not placements or not lacking.any():
            return placements
        hits = [f"{hit.title} {hit.snippet}" for hit in search.hits]
        space = _Space(self._model, search.query, [*hits, *map(" ".join, self._texts.values())])
        similarities = (space.vectors[: len(hits)] @ space.vectors[len(hits) :].T).toarray()
        best, highest = similarities.argmax(axis=1), similarities.max(axis=1)
        placed = list(placements)
        for hit in np.flatnonzero(lacking[best] & (highest >= LEAST_SIMILARITY)).tolist():
            path, local = paths[best[hit]], placements[hit].path
            rival = 0.0 if local == path[: len(local)] else float(space.like_category(local)[hit])
            if not self._in_one_branch(path, local):
                rival *= OTHER_BRANCH_FACTOR
            if highest[hit] > rival and not self._model_lists(search.hits[hit].url, local):
                confidence = round(float(highest[hit] / (highest[hit] + max(rival, LEAST_SIMILARITY))), 3)
                words = space.shared_words(hit, len(hits) + best[hit]) if explain else None
                placed[hit] = Placement(placements[hit].id, path, confidence, words, path)
        return placed

    def _in_one_branch(self, lacking: CategoryPath, local: CategoryPath) -> bool:
        """Whether `local` lies under the nearest known ancestor of `lacking`."""
        known = self._model.tree.path(self._model.tree.nearest(lacking))
        return bool(known) and local[: len(known)] == known

    def _model_lists(self, url: str, path: CategoryPath) -> bool:
        """An editor's word outweighs any likeness."""
        return bool(url) and self._model.listed([url])[0] == self._model.tree.find(path)


class _Space:
    """TF-IDF vectors of some texts. Unlike the model's own, they keep the words that it has never seen.

    The query's words are left out: every hit and every listing has them.
    """

    def __init__(self, model: Model, query: str, texts: list[str]) -> None:
        self._model = model
        self.like_category = cache(self._like_category)
        self._tokens, counts = self._count(query, texts)
        self._ids = model.vocabulary.ids(self._tokens)
        counts.data = np.log1p(counts.data) * self._rarity(self._ids)[counts.indices]
        counts.data /= np.repeat(np.sqrt((counts * counts).sum(axis=1)), np.diff(counts.indptr))
        self.vectors = counts
        """(texts, words) Of length 1, or empty."""

    def _count(self, query: str, texts: list[str]) -> tuple[list[str], sparse.csr_array]:
        """The first spelling of each word, and (texts, words) counts."""
        words = self._model.vocabulary.words
        word_of = cache(words.word)
        left_out = {"", *map(word_of, words.tokens(query))}
        found: dict[str, tuple[int, str]] = {}
        rows, columns = [], []
        for row, text in enumerate(texts):
            for token in words.tokens(text):
                if (word := word_of(token)) not in left_out:
                    rows.append(row)
                    columns.append(found.setdefault(word, (len(found), token))[0])
        counts = sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=(len(texts), len(found)))
        return [token for _, token in found.values()], counts

    def _rarity(self, ids: Ids) -> Scores:
        """(words,) ln(1 + N / (1 + n_j)), for N listings and categories that hold word j n_j times."""
        seen = np.zeros(len(ids))
        seen[ids >= 0] = self._model.word_counts[ids[ids >= 0]]
        return np.log1p((self._model.manifest.listings + self._model.manifest.categories) / (1 + seen))

    def _like_category(self, path: CategoryPath) -> Scores:
        """(texts,) Each text's cosine with the count row of one of the model's categories."""
        row = self._model.subtree_counts[[self._model.tree.nearest(path)]]
        weights = np.log1p(row.data) * self._rarity(row.indices)
        vector = np.zeros(len(self._ids))
        _, ours, theirs = np.intersect1d(self._ids, row.indices, return_indices=True)
        vector[ours] = weights[theirs] / np.linalg.norm(weights)
        cosines: Scores = self.vectors @ vector
        return cosines

    def shared_words(self, text: int, other: int) -> list[str]:
        shared = self.vectors[[text]] * self.vectors[[other]]
        strongest = shared.indices[np.argsort(-shared.data, kind="stable")[:_WORDS_EXPLAINED]]
        return [self._tokens[column] for column in strongest]
