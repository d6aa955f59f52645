"""Runs the strategy and the classifier: candidates, pruned tree, selection, pruned model, scores."""

import numpy as np

from dcproxy.classify.candidates import extended, indexed_shortlists
from dcproxy.classify.posterior import Evidence, candidate_log_probabilities
from dcproxy.classify.pruning import PrunedTree
from dcproxy.classify.reading import Reading
from dcproxy.classify.rows import CountRows
from dcproxy.classify.rules import Rules
from dcproxy.contracts.method import Classifier, Ids, Scores, Selection, SelectionStrategy, Shortlists
from dcproxy.contracts.store import Arrays, Store
from dcproxy.errors import PluginError
from dcproxy.model.model import Model

_MOST_PLACES = 32
# The log-probability of "none of these" for a classifier that does not estimate it: next to nothing.
_NONE = -30.0


class Scorer:
    """One strategy and one classifier. `key` stands for them and the model in the store."""

    def __init__(
        self,
        model: Model,
        strategy: SelectionStrategy,
        classifier: Classifier,
        rules: Rules,
        store: Store | None,
        key: bytes,
    ) -> None:
        self._strategy, self._classifier, self._rules = strategy, classifier, rules
        self._model = model
        self._store, self._key = store, key
        self._rows = CountRows(self._model, store)
        self._topmost = rules.topmost()

    def select(self, reading: Reading, shared: Ids, per_hit: int) -> tuple[Selection, Shortlists | None]:
        """The selection over the candidates that all hits share and `per_hit` more for each hit."""
        shortlists, candidates = None, shared
        if per_hit:
            arguments = reading, per_hit, self._rules.allowed
            found = self._classifier.shortlist(*arguments) or indexed_shortlists(self._model, *arguments)
            shortlists = extended(found, shared)
            candidates = shortlists.categories
        pruned = PrunedTree(self._model.tree, candidates if candidates.any() else self._topmost)
        return self._strategy.select(pruned), shortlists

    def evidence(self, reading: Reading, selection: Selection, shortlists: Shortlists | None) -> Evidence:
        """Each hit's best candidates, with their scores."""
        if shortlists is None:
            return self._best_candidates(reading, selection)
        if selection.shortlisted:
            found = self._own_candidates(reading, selection, shortlists)
        else:
            found = self._best_candidates(reading, selection)
        # A hit that matches no category has no evidence, whatever the query's candidates score.
        matched = (shortlists.scores > 0).any(axis=1, keepdims=True)
        return Evidence(found.categories * matched, found.scores, found.none)

    def _best_candidates(self, reading: Reading, selection: Selection) -> Evidence:
        scores = self._log_probabilities(selection, reading)
        places = np.argsort(-scores, axis=1, kind="stable")[:, :_MOST_PLACES]
        return _without_none(selection.candidates[places], scores, places)

    def _own_candidates(self, reading: Reading, selection: Selection, shortlists: Shortlists) -> Evidence:
        categories = shortlists.categories
        if rescored := self._classifier.rescore(shortlists, reading):
            scores, none = rescored
            return Evidence(categories, self._checked(scores, categories.shape), none)
        places = selection.candidates.searchsorted(categories)
        return _without_none(categories, self._log_probabilities(selection, reading), places)

    def _log_probabilities(self, selection: Selection, reading: Reading) -> Scores:
        hits = len(reading.search.hits)
        if not len(selection.classes):
            return np.zeros((hits, len(selection.candidates)))
        scores = self._classifier.score(self._pruned_model(selection), selection, reading)
        return candidate_log_probabilities(self._checked(scores, (hits, len(selection.classes))), selection)

    def _checked(self, scores: Scores, shape: tuple[int, ...]) -> Scores:
        if np.shape(scores) != shape or not np.isfinite(scores).all():
            raise PluginError(
                f"the classifier {self._classifier.name!r} must return a finite score for each hit and class"
            )
        return scores

    def _pruned_model(self, selection: Selection) -> Arrays:
        if self._store is None:
            return self._classifier.prune(selection, self._rows)
        key = self._key + np.concatenate([selection.classes, selection.contests], dtype="<i4").tobytes()
        [model] = self._store.fetch(
            "models", [key], lambda _: [self._classifier.prune(selection, self._rows)]
        )
        return model


def _without_none(categories: Ids, scores: Scores, places: Ids) -> Evidence:
    return Evidence(categories, np.take_along_axis(scores, places, axis=1), np.full((len(scores), 1), _NONE))
