"""Names and groups, on documents whose clusters are given."""

import random
from itertools import pairwise

import numpy as np
import pytest

from dcproxy.building.learning.arranging import Arranger
from dcproxy.building.learning.clusters import Clustering
from dcproxy.building.learning.general_names import GeneralNames
from dcproxy.building.learning.naming import LONGEST_NAME, Naming, meaning
from dcproxy.building.learning.phrases import Phrases
from dcproxy.building.learning.points import document_points
from dcproxy.building.learning.refining import refined
from dcproxy.building.learning.topics import Topic, walk
from dcproxy.building.learning.words import word_ranks
from dcproxy.classify.reading import Reading
from dcproxy.console.progress import quiet
from dcproxy.contracts.answer import Hit, Search
from dcproxy.text.wording import read_wording
from tests.directories import make_model
from tests.sources import REGISTRY
from tests.unlabelled import ENGLISH, documents

WORDS = " ".join(ENGLISH.values()).split()


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return make_model(tmp_path_factory.mktemp("model"), train=False)


class Sample:
    def __init__(self, model, clusters, general=False):
        hits = [Hit("", title) for cluster in clusters for title in cluster]
        self.clusters = np.split(np.arange(len(hits)), np.cumsum(list(map(len, clusters)))[:-1])
        reading = Reading(Search("", hits), model)
        ranks = word_ranks(wording := reading.once(read_wording))
        self.phrases, self.points = Phrases(wording, ranks), document_points(reading, ranks)
        self.naming = Naming(reading, self.phrases, GeneralNames(hits, REGISTRY) if general else None)

    def paths(self, taken=()):
        leaves = [Topic(each) for each in self.clusters]
        tops = Arranger(leaves, self.naming, self.phrases, self.points, taken).arrange()
        return [path for path, _ in walk(tops)]


def filled(*forms):
    return [form.format(word) for form in forms for word in WORDS[:: len(forms) * 4]]


def about(name, words):
    return [each["title"] for each in documents({name: words})]


@pytest.mark.parametrize(
    ("titles", "name"),
    [
        (filled("The credit score of a {}", "A {} and its credit score"), "Credit score"),
        (filled("An introduction to geology: {}"), "Geology"),
        (filled("A medical {} in the hospital"), "Hospital"),
        (filled("How to renew {} for a passport"), "Passport"),
        (filled("A {} for the city", "The {} of cities"), "Cities"),
        (filled("The {} of a violin", "A cello and its {}"), "Cello & Violin"),
        (filled("A {} for the iPhone"), "iPhone"),
        (about("C#", ENGLISH["Bicycles"]), "C#"),
        (filled("ctypes: a {}", "The {} of ctypes"), "ctypes"),
        (filled("Die digitale {} und das Archiv", "Ein Archiv für die digitale {}"), "Archiv"),
    ],
)
def test_a_name_is_a_whole_noun_phrase_that_covers_the_documents(model, titles, name):
    sample = Sample(model, [titles, filled("The {} of a dog"), filled("A {} for the cat")])
    assert sorted(sample.naming.best(sample.clusters[0]).parts) == name.split(" & ")


def test_names_that_differ_only_in_a_sign_are_distinct(model):
    sample = Sample(model, [about("C#", ENGLISH["Bicycles"]), about("C++", ENGLISH["Espresso"])])
    assert sorted(sample.paths()) == [("C#",), ("C++",)]


def test_related_topics_stand_under_a_general_name(model):
    sports = {
        "Tennis": "racket serve volley Wimbledon umpire tournament",
        "Golf": "putter fairway caddie birdie bunker tournament",
    }
    clusters = [about(*each) for each in (sports | ENGLISH).items()]
    assert {("Sports", "Tennis"), ("Sports", "Golf")} <= set(Sample(model, clusters, general=True).paths())


def test_a_cluster_that_no_name_covers_is_given_up(model):
    rare = [f"{letter}{word[::-1]}x" for letter in "bd" for word in WORDS]
    mixed = [f"The {first} of a {second}" for first, second in pairwise(rare)]
    sample = Sample(model, [*(about(*each) for each in ENGLISH.items()), mixed])
    found = refined(sample.clusters, Clustering(sample.points, quiet), sample.naming)
    assert [each.tolist() for each in found] == [each.tolist() for each in sample.clusters[:-1]]


@pytest.mark.parametrize("seed", range(8))
def test_any_clusters_get_short_distinct_names_in_at_most_three_levels(model, seed):
    draw = random.Random(seed)
    words = draw.sample(WORDS, draw.choice([2, 6, 40]))
    clusters = [
        [" and ".join(draw.choices(words, k=3)) for _ in range(draw.randint(3, 9))]
        for _ in range(draw.randint(1, 30))
    ]
    paths = Sample(model, clusters).paths(taken=words[:1])
    names = [path[-1] for path in paths]
    assert len(set(paths) - {path[:-1] for path in paths}) == len(clusters)
    assert len({meaning(name) for name in [*names, words[0]]}) == len(names) + 1
    assert max(map(len, paths)) <= 3
    assert all(0 < len(name) <= LONGEST_NAME for name in names)
