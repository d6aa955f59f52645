"""Keeps the categories of a taxonomy or an earlier model, and finds the clusters that they do not cover."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from dcproxy.building.learning.naming import Name, Naming, meaning
from dcproxy.classify.engine import Engine
from dcproxy.classify.reading import Reading
from dcproxy.config.method import MethodSettings
from dcproxy.config.registry import Registry
from dcproxy.contracts.answer import CategoryPath, Hit
from dcproxy.contracts.directory import Category, Record, Translation
from dcproxy.contracts.given import Ids, Mask
from dcproxy.kernels.ranking import keep_best
from dcproxy.model.model import Model
from dcproxy.model.tree import ROOT, subtrees
from dcproxy.text.vectors import unit
from dcproxy.text.wording import read_wording

_KEY_WORDS = 10
# A cluster is covered if this share of its documents hold a key word of the category that they are put in.
_COVERED = 0.5
# Or if its centre has this cosine with the name of a category that has no listings.
_NEAR_A_NAME = 0.35
# A name with a worth of _CLEAR_NAME is clear. A cluster with a clear name is new if the name's familiarity is
# below _UNHEARD. A cluster without one is covered if the familiarity is at least _USUAL.
_CLEAR_NAME, _UNHEARD, _USUAL = 0.3, 0.1, 0.7


def records_of(model: Model) -> Iterator[Record]:
    """All that a model still knows of its directory. It does not hold its listings' text."""
    yield from model.manifest.attribution
    for category in range(1, len(model.tree)):
        yield Category(path := model.tree.path(category), model.descriptions[category])
        for row, language in enumerate(model.translations.languages):
            if name := model.translations.name(category, [row]):
                yield Translation(path, language, name)


class Keeper:
    """Sorts the sample with a model of the kept categories.

    A classifier finds some category for most documents, even on a subject that it never saw. So its choice
    counts only where a whole cluster has the words or the meaning of the chosen categories.
    """

    def __init__(self, model: Model, reading: Reading, naming: Naming, registry: Registry) -> None:
        self._model, self._hits, self._naming = model, reading.search.hits, naming
        self._by_name = {meaning(model.tree.names[each]): each for each in range(1, len(model.tree))}
        self._engine = Engine(model, MethodSettings(), registry)
        self._keys = _key_words(model)
        self._reading = reading
        self._vectors = unit(reading.terms.vectors) * reading.once(read_wording).covered[:, None]
        self._mean = self._vectors.mean(axis=0)

    def place(self, cluster: Ids) -> list[CategoryPath] | None:
        """Each document's category, or None if the cluster is about something else."""
        tree, hits = self._model.tree, [self._hits[each] for each in cluster]
        categories = np.array([tree.nearest(path) for path in self._engine.categorise(hits)])
        fitting = self._fitting(hits, categories)
        votes = Counter(categories[fitting if fitting.mean() >= _COVERED else categories != ROOT].tolist())
        main, name = max(votes, key=votes.__getitem__, default=ROOT), self._naming.best(cluster)
        familiarity, clear = self._familiarity(cluster, name), name.worth >= _CLEAR_NAME
        if fitting.mean() >= _COVERED:
            covered = not clear or familiarity >= _UNHEARD
        else:
            covered = main != ROOT and ((not clear and familiarity >= _USUAL) or self._is_near(cluster, main))
        if covered:
            trusted = fitting | (self._model.sizes[categories] > 0)
            return [tree.path(each) for each in np.where(trusted, categories, main).tolist()]
        namesake = self._namesake(cluster, name)
        return [tree.path(namesake)] * len(cluster) if namesake else None

    def _familiarity(self, cluster: Ids, name: Name) -> float:
        """How often the model's listings hold the name, against the sample. 0.5 without listings."""
        expected = name.fit * len(cluster) / len(self._hits) * self._model.manifest.listings
        words, _ = self._model.vocabulary.count(name.parts[:1])
        return float(self._model.word_counts[words].sum() / expected) if expected >= 1 else 0.5

    def _namesake(self, cluster: Ids, name: Name) -> int:
        """A kept category that has the cluster's own name, or its narrowest general one. Else the root."""
        general = self._naming.general.path(cluster)[-1:] if self._naming.general else ()
        found = (self._by_name.get(meaning(each)) for each in (str(name), name.parts[0], *general))
        return next(filter(None, found), ROOT)

    def _fitting(self, hits: Sequence[Hit], categories: Ids) -> Mask:
        words, counts = self._model.vocabulary.count([f"{hit.title} {hit.snippet}" for hit in hits])
        found: Mask = ((self._keys[categories][:, words] * counts).sum(axis=1) > 0) & (categories != ROOT)
        return found

    def _is_near(self, cluster: Ids, category: int) -> bool:
        if self._model.sizes[category] or not self._vectors[cluster].any():
            return False
        text = Hit("", self._model.tree.names[category], self._model.descriptions[category])
        name = unit(self._reading.model.encoder.encode([text]).vectors)[0]
        centre = unit(self._vectors[cluster].mean(axis=0, keepdims=True) - self._mean)[0]
        return bool(centre @ name >= _NEAR_A_NAME)


def _key_words(model: Model) -> sparse.csr_array:
    """(categories, words) Each category's most telling words, or without listings all that describe it."""
    counts = sparse.csr_array(model.counts, copy=True)
    shares = counts.data / np.repeat(counts.sum(axis=1), np.diff(counts.indptr))
    usual = (model.word_counts / max(model.word_counts.sum(), 1))[counts.indices]
    counts.data = (shares * np.log(shares / usual).clip(0)).astype(np.float32)
    described = model.counts * (model.sizes == 0)[:, None]
    return sparse.csr_array(subtrees(model.tree) @ (keep_best(counts, _KEY_WORDS) + described))
