"""Classifies one search: candidates, pruned tree, selection, pruned model, scores, answer."""

from hashlib import blake2b

import numpy as np

from dcproxy.classify.answer import assemble
from dcproxy.classify.candidates import named_candidates, query_candidates, top_level
from dcproxy.classify.posterior import candidate_log_probabilities
from dcproxy.classify.pruning import PrunedTree
from dcproxy.classify.reading import Reading, read
from dcproxy.classify.rows import CountRows
from dcproxy.config.method import MethodSettings
from dcproxy.contracts.answer import Answer, Placement, Search
from dcproxy.contracts.method import Ids, Scores, Selection
from dcproxy.contracts.store import Arrays, Store
from dcproxy.directory.model import Model
from dcproxy.errors import PluginError
from dcproxy.registry import Registry


class Engine:
    """One method on one model. Threads may share it, and equal input gives an equal answer."""

    def __init__(
        self, model: Model, method: MethodSettings, registry: Registry, store: Store | None = None
    ) -> None:
        self.model = model
        self.method = method.resolved()
        self._strategy = registry.strategies.create(self.method.strategy)
        self._classifier = registry.classifiers.create(self.method.classifier, model)
        self._store = store
        self._rows = CountRows(model, store)
        chosen = self.method, self._strategy.options, self._classifier.options
        parts = [model.hash, str(self._classifier.revision), *(each.model_dump_json() for each in chosen)]
        self.fingerprint = blake2b("\n".join(parts).encode(), digest_size=16).digest()
        """Stands for the model and for every setting that affects an answer."""

    def classify(self, search: Search, explain: bool = False) -> Answer:
        return assemble(self.model.hash, self.place(search, explain), self.method.max_groups)

    def place(self, search: Search, explain: bool = False) -> list[Placement]:
        """Each hit's category."""
        if not search.hits:
            return []
        reading = read(search, self.model.vocabulary)
        selection = self._select(reading)
        log_probabilities = self._score(selection, reading)
        best = selection.candidates[log_probabilities.argmax(axis=1)].tolist()
        confidences = np.exp(log_probabilities.max(axis=1).astype(np.float64)).round(3).tolist()
        return [
            Placement(hit.id, self.model.tree.path(category), confidence)
            for hit, category, confidence in zip(search.hits, best, confidences, strict=True)
        ]

    def candidates(self, search: Search) -> Ids:
        """The categories that this search's hits may go to."""
        return self._select(read(search, self.model.vocabulary)).candidates

    def _select(self, reading: Reading) -> Selection:
        tree = self.model.tree
        if reading.search.candidates is not None:
            candidates = named_candidates(tree, reading.search.candidates)
        else:
            candidates = query_candidates(self.model, reading.query_words, self.method.query_candidates)
        return self._strategy.select(PrunedTree(tree, candidates if len(candidates) else top_level(tree)))

    def _score(self, selection: Selection, reading: Reading) -> Scores:
        hits = len(reading.search.hits)
        if not len(selection.classes):
            return np.zeros((hits, len(selection.candidates)))
        scores = self._classifier.score(self._pruned_model(selection), selection, reading)
        if np.shape(scores) != (hits, len(selection.classes)) or not np.isfinite(scores).all():
            raise PluginError(
                f"the classifier {self._classifier.name!r} must return a finite score for each hit and class"
            )
        return candidate_log_probabilities(scores, selection)

    def _pruned_model(self, selection: Selection) -> Arrays:
        if self._store is None:
            return self._classifier.prune(selection, self._rows)
        key = (
            self.fingerprint + np.concatenate([selection.classes, selection.contests], dtype="<i4").tobytes()
        )
        return self._store.fetch("models", [key], lambda _: [self._classifier.prune(selection, self._rows)])[
            0
        ]
