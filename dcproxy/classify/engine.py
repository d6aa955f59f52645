"""Classifies one search: candidates, scores, support, back-off, answer."""

from collections.abc import Iterator, Sequence
from hashlib import blake2b
from itertools import pairwise

import numpy as np
from msgspec.structs import replace

from dcproxy.classify.answer import assemble
from dcproxy.classify.backoff import back_off, likeliest, trust
from dcproxy.classify.candidates import named_candidates, query_candidates
from dcproxy.classify.explaining import explanations
from dcproxy.classify.live import LiveCategories
from dcproxy.classify.reading import Reading
from dcproxy.classify.rules import Rules
from dcproxy.classify.scoring import Scorer
from dcproxy.classify.support import supported
from dcproxy.config.method import MethodSettings
from dcproxy.config.registry import Registry
from dcproxy.contracts.answer import Answer, CategoryPath, Hit, Placement, Search
from dcproxy.contracts.directory import Listing
from dcproxy.contracts.method import Ids, Scores, Selection, Shortlists
from dcproxy.contracts.store import Store
from dcproxy.kernels.compiler import compile_kernels
from dcproxy.model.kinds import is_taxonomy
from dcproxy.model.model import Model
from dcproxy.model.tree import ancestry

# Some steps compare all pairs of hits, so a longer window is taken in parts, and time stays linear.
_MOST_HITS_AT_ONCE = 128
_NO_CANDIDATES = np.zeros(0, np.int32)


class Engine:
    """One method on one model. Threads may share it, and equal input gives an equal answer."""

    def __init__(
        self, model: Model, method: MethodSettings, registry: Registry, store: Store | None = None
    ) -> None:
        self.model = model
        self.method = method.resolved()
        strategy = registry.strategies.create(self.method.strategy)
        self._classifier = registry.classifiers.create(self.method.classifier, model)
        self._grouper = registry.groupers.create(self.method.grouper)
        chosen = self.method, strategy.options, self._grouper.options, self._classifier.options
        parts = [model.hash, str(self._classifier.revision), *(each.model_dump_json() for each in chosen)]
        self.fingerprint = blake2b("\n".join(parts).encode(), digest_size=16).digest()
        """Stands for the model and for every setting that affects an answer."""
        self._rules = Rules(model.tree, self.method.include, self.method.exclude)
        self._scorer = Scorer(model, strategy, self._classifier, self._rules, store, self.fingerprint)
        self._ancestry = ancestry(model.tree)
        self._taxonomy = is_taxonomy(model)
        self._trust = trust(model, self._ancestry)
        compile_kernels()

    def classify(self, search: Search, explain: bool = False, live: Sequence[Listing] = ()) -> Answer:
        """`live` are the listings that a live directory gave for the query."""
        if live and search.candidates is None:
            found = LiveCategories(self.model, live, self._rules.allows)
            placements = found.place(search, self._place(search, explain, found.candidates), explain)
        else:
            placements = self.place(search, explain)
        return assemble(self.model.hash, placements, self.method.max_groups)

    def place(self, search: Search, explain: bool = False) -> list[Placement]:
        """Each hit's category."""
        return self._place(search, explain, _NO_CANDIDATES)

    def categorise(self, hits: Sequence[Hit]) -> list[CategoryPath]:
        """Each document's category by its own text, whatever the query and the other documents."""
        paths: list[CategoryPath] = []
        for reading in self._parts(Search("", list(hits))) if hits else ():
            reading.alone = True
            choices = self._scorer.evidence(reading, *self._select(reading, _NO_CANDIDATES)).probabilities()
            paths += map(self.model.tree.path, self._decide(reading.search, choices)[0].tolist())
        return paths

    def candidates(self, search: Search) -> Ids:
        """The categories that this search's hits may go to, ascending."""
        selections = [self._select(part, _NO_CANDIDATES)[0] for part in self._parts(search)]
        return np.unique(np.concatenate([selection.candidates for selection in selections]))

    def _parts(self, search: Search) -> Iterator[Reading]:
        hits = len(search.hits)
        parts = max(-(-hits // _MOST_HITS_AT_ONCE), 1)
        for start, end in pairwise(hits * part // parts for part in range(parts + 1)):
            yield Reading(replace(search, hits=search.hits[start:end]), self.model)

    def _place(self, search: Search, explain: bool, extra: Ids) -> list[Placement]:
        parts = self._parts(search) if search.hits else ()
        return [placement for part in parts for placement in self._place_part(part, explain, extra)]

    def _place_part(self, reading: Reading, explain: bool, extra: Ids) -> list[Placement]:
        evidence = self._scorer.evidence(reading, *self._select(reading, extra))
        if self.method.support:
            choices = supported(
                evidence, reading, self._grouper, self.model.sizes, self._ancestry, self._taxonomy
            )
        else:
            choices = evidence.probabilities()
        categories, confidences = self._decide(reading.search, choices)
        ids, paths = [hit.id for hit in reading.search.hits], map(self.model.tree.path, categories.tolist())
        words = explanations(self._classifier, reading, choices, categories) if explain else [None] * len(ids)
        return list(map(Placement, ids, paths, confidences.astype(np.float64).round(3).tolist(), words))

    def _select(self, reading: Reading, extra: Ids) -> tuple[Selection, Shortlists | None]:
        method, search = self.method, reading.search
        if search.candidates is not None:
            named = self._rules.keep(named_candidates(self.model.tree, search.candidates))
            return self._scorer.select(reading, named, 0)
        shared = query_candidates(
            self.model, reading.query_words, method.query_candidates, self._rules.allowed
        )
        if len(extra):
            shared = np.union1d(shared, self._rules.keep(extra))
        return self._scorer.select(reading, shared, method.hit_candidates if search.hits else 0)

    def _decide(self, search: Search, choices: Shortlists) -> tuple[Ids, Scores]:
        least = self.method.min_confidence
        if least:
            categories, confidences = back_off(choices, self._ancestry, least)
            confidences = confidences * self._trust[categories]
        else:
            categories, confidences = likeliest(choices)
        if not self.method.listed_urls or search.candidates is not None or not self.model.manifest.listings:
            return categories, confidences
        listed = self.model.listed([hit.url for hit in search.hits])
        found = listed >= 0 if self._rules.allowed is None else (listed >= 0) & self._rules.allowed[listed]
        return np.where(found, listed, categories), np.where(found, 1, confidences)
