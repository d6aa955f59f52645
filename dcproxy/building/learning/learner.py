"""Learns topics, step by step: sample, cluster, keep what is covered, nest the rest, and name it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from dcproxy.building.builder import build_model
from dcproxy.building.language import SAMPLE
from dcproxy.building.learning.arranging import Arranger
from dcproxy.building.learning.clusters import SMALLEST, Clustering
from dcproxy.building.learning.endpoint import improve_names
from dcproxy.building.learning.general_names import GeneralNames
from dcproxy.building.learning.keeping import Keeper, records_of
from dcproxy.building.learning.naming import Naming
from dcproxy.building.learning.phrases import Phrases
from dcproxy.building.learning.points import document_points
from dcproxy.building.learning.refining import refined
from dcproxy.building.learning.sample import draw_sample
from dcproxy.building.learning.topics import Topic, walk
from dcproxy.building.learning.words import word_ranks
from dcproxy.building.recipe import Recipe
from dcproxy.building.sources.documents import Material
from dcproxy.classify.reading import Reading
from dcproxy.config.registry import Registry
from dcproxy.config.root import Config
from dcproxy.console.progress import Progress, quiet
from dcproxy.contracts.answer import CategoryPath, Hit, Search
from dcproxy.contracts.directory import Category, Listing, Record
from dcproxy.contracts.given import Ids, Vectors
from dcproxy.errors import InputError
from dcproxy.model.model import Model
from dcproxy.text.languages import LANGUAGES
from dcproxy.text.vectors import unit, word_vectors
from dcproxy.text.wording import read_wording

FEWEST_DOCUMENTS = 10
_TYPICAL_WORDS = 20
# A new topic goes under a kept category if its centre has this cosine with that of the category's documents.
_NEAR_A_BRANCH = 0.3


@dataclass(frozen=True)
class Learnt:
    records: list[Record]
    """A directory: the kept and the new categories, with the sampled documents as listings."""
    added: list[CategoryPath]
    """The new categories, each before its children."""


def learn_topics(
    material: Material, config: Config, registry: Registry, progress: Progress = quiet
) -> Learnt:
    settings, recipe = config.build.learn, Recipe.configured(config, registry)
    earlier = [Model(material.model, registry)] if material.model else []
    sample = draw_sample(material.documents, settings.sample, progress)
    hits = sample.hits
    progress(f"Learning from {len(hits):,} different documents of {sample.read:,}")
    _check_enough(len(hits), settings.count)
    with TemporaryDirectory(prefix="dcproxy-", ignore_cleanup_errors=True) as scratch:
        reading = Reading(Search("", hits), _reading_model(hits, Path(scratch, "reading"), recipe, registry))
        ranks = word_ranks(wording := reading.once(read_wording))
        points = document_points(reading, ranks)
        _check_enough(int(points.any(axis=1).sum()), settings.count)
        clustering = Clustering(points, progress)
        clusters = clustering.clusters(settings.count)

        progress("Looking for names")
        phrases, english = Phrases(wording, ranks), (wording.languages == LANGUAGES.index("en")).mean() > 0.5
        general = GeneralNames(hits, registry) if english and word_vectors() else None
        naming = Naming(reading, phrases, general)
        if not settings.count:
            clusters = refined(clusters, clustering, naming)
        if not (clusters := [each for each in clusters if naming.best(each).fit]):
            raise InputError("the documents share no words that could name a topic, only numbers or codes")

        kept = [*(record for model in earlier for record in records_of(model)), *material.kept]
        if material.kept:
            build_model(material.kept, Path(scratch, "kept"), recipe, registry)
            earlier.append(Model(Path(scratch, "kept"), registry))
        paths: dict[int, CategoryPath] = {}
        for model in earlier:
            progress(f"Sorting the documents into {model.manifest.categories:,} kept categories")
            clusters = list(_uncovered(clusters, Keeper(model, reading, naming, registry), paths))

        taken = {name for each in kept if isinstance(each, Category | Listing) for name in each.path}
        leaves = _leaves(clusters, points, paths)
        tops = Arranger(leaves, naming, phrases, points, taken).arrange() if leaves else []
        for _, topic in walk(tops):
            topic.words = phrases.typical_words(topic.members, _TYPICAL_WORDS)
    if settings.namer.url and tops:
        improve_names(tops, hits, taken, settings.namer, progress)

    added = [Category(path, "" if topic.children else ", ".join(topic.words)) for path, topic in walk(tops)]
    paths |= {each: path for path, topic in walk(tops) for each in topic.members.tolist()}
    listings = [
        Listing(path, hits[at].title, hits[at].snippet, hits[at].url) for at, path in sorted(paths.items())
    ]
    return Learnt([*sample.attribution, *kept, *added, *listings], [each.path for each in added])


def _check_enough(documents: int, count: int | None) -> None:
    if documents < (needed := max(FEWEST_DOCUMENTS, SMALLEST * (count or 0))):
        raise InputError(
            f"{f'{count:,} topics' if count else 'topics'} need at least {needed:,} different documents "
            f"that have words in common, and the sample has {documents:,}"
        )


def _reading_model(hits: Sequence[Hit], folder: Path, recipe: Recipe, registry: Registry) -> Model:
    """A model of one category, for its encoder, in the languages of the documents."""
    listings = [Listing(("All",), hit.title, hit.snippet) for hit in hits[: SAMPLE // 2]]
    build_model(listings, folder, replace(recipe, classifiers=()), registry)
    return Model(folder, registry)


def _uncovered(clusters: Sequence[Ids], keeper: Keeper, paths: dict[int, CategoryPath]) -> Iterator[Ids]:
    """The clusters that no kept category covers. The other clusters' documents are added to `paths`."""
    for cluster in clusters:
        if placed := keeper.place(cluster):
            paths.update(zip(cluster.tolist(), placed, strict=True))
        else:
            yield cluster


def _leaves(clusters: Sequence[Ids], points: Vectors, paths: dict[int, CategoryPath]) -> list[Topic]:
    """Each cluster goes under a kept top-level category that has children and is like it, if there is one."""
    sums: dict[CategoryPath, Vectors] = {}
    for document, path in paths.items():
        if len(path) > 1:
            sums[path[:1]] = sums.get(path[:1], 0) + points[document]
    centres = unit(np.array([points[each].sum(axis=0) for each in clusters]).reshape(-1, points.shape[1]))
    cosines = centres @ unit(np.array(list(sums.values())).reshape(-1, points.shape[1])).T
    near = cosines.max(axis=1, initial=0) >= _NEAR_A_BRANCH
    return [
        Topic(cluster, above=list(sums)[row.argmax()] if is_near else ())
        for cluster, row, is_near in zip(clusters, cosines, near, strict=True)
    ]
