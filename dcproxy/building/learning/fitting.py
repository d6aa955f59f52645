"""Tries a taxonomy on the sample: builds an ordinary model of it in a scratch folder, and sorts with that."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from dcproxy.building.builder import build_model
from dcproxy.building.language import languages_of
from dcproxy.building.recipe import Recipe
from dcproxy.classify.engine import Engine
from dcproxy.config.method import MethodSettings
from dcproxy.config.registry import Registry
from dcproxy.contracts.answer import CategoryPath, Hit
from dcproxy.contracts.directory import Category, Document, Record
from dcproxy.contracts.given import Ids, Scores
from dcproxy.model.model import Model

SURE = 0.5
"""A document is sure of its topic from this probability on."""
_METHOD = MethodSettings()
# The checks and the trials look at no more of the sample than this. The final model uses all of it.
_MOST_CHECKED = 12_000


@dataclass(frozen=True)
class Sorting:
    """Each document's likeliest topic, which is empty where there is none."""

    paths: list[CategoryPath]
    confidences: Scores

    def part(self, documents: Ids) -> "Sorting":
        return Sorting([self.paths[each] for each in documents.tolist()], self.confidences[documents])

    def members(self, least: float = 0) -> dict[CategoryPath, Ids]:
        """The documents of each topic that have at least this confidence."""
        found = defaultdict(list)
        for document in np.flatnonzero(self.confidences >= least).tolist():
            found[self.paths[document]].append(document)
        return {path: np.array(documents) for path, documents in found.items() if path}


class Fitter:
    def __init__(self, sample: list[Hit], recipe: Recipe, registry: Registry, scratch: Path) -> None:
        self.hits = sample[:_MOST_CHECKED]
        """The documents that are checked. Positions in a `Sorting` refer to these."""
        words = recipe.words
        if words.language == "auto":
            words = words.model_copy(update={"language": languages_of(as_documents(sample))})
        self.recipe = replace(recipe, words=words)
        """In the documents' languages."""
        self.registry, self._folder = registry, scratch / "trial"
        build_model(
            [Category(("Anything",))], scratch / "blank", replace(self.recipe, classifiers=()), registry
        )
        self.blank = Model(scratch / "blank", registry)
        """A model for its encoder alone. The trials share that, so each word is looked up once."""

    def fit(self, taxonomy: Iterable[Record], hits: Sequence[Hit] | None = None) -> Sorting:
        """Sort the documents, with a model that the first of them have helped to fit."""
        hits = self.hits if hits is None else hits
        default = tuple(each for each in self.recipe.classifiers if each.name == _METHOD.classifier.name)
        recipe = replace(self.recipe, classifiers=default)
        records = [*taxonomy, *as_documents(hits[:_MOST_CHECKED])]
        build_model(records, self._folder, recipe, self.registry, encoder=self.blank.encoder)
        model = Model(self._folder, self.registry)
        model.encoder = self.blank.encoder
        return sort(model, hits, self.registry)


def sort(model: Model, hits: Sequence[Hit], registry: Registry) -> Sorting:
    paths: list[CategoryPath] = []
    confidences: list[Scores] = [np.zeros(0)]
    for _, evidence in Engine(model, _METHOD, registry).score_alone(hits):
        choices = evidence.probabilities()
        best = np.arange(len(choices.scores)), choices.scores.argmax(axis=1)
        paths += map(model.tree.path, choices.categories[best].tolist())
        confidences.append(choices.scores[best])
    return Sorting(paths, np.concatenate(confidences))


def as_documents(hits: Iterable[Hit]) -> Iterable[Document]:
    return (Document((), hit.title, hit.snippet, hit.url) for hit in hits)


def with_ancestors(categories: Iterable[Category], wanted: Iterable[CategoryPath]) -> list[Category]:
    """Those of the categories that are wanted, or lie above one that is."""
    needed = {path[:depth] for path in wanted for depth in range(1, len(path) + 1)}
    return [each for each in categories if each.path in needed]
