"""What a directory holds in one branch must not change how another branch sorts its hits."""

import random
from statistics import fmean

import pytest

from dcproxy.building.sources import read_sources
from dcproxy.classify.engine import Engine
from dcproxy.config.method import MethodSettings
from dcproxy.config.registry import Registry
from dcproxy.config.root import Config
from dcproxy.contracts.answer import Hit, Search
from dcproxy.contracts.directory import Category, Listing
from dcproxy.evaluation.measures import adjusted_rand
from tests.directories import make_model

REGISTRY = Registry()
STARTER = [each for each in read_sources(["starter"], REGISTRY, Config().build) if isinstance(each, Category)]
SYLLABLES = ["ver", "ung", "keit", "schaft", "lich", "ge", "stand", "wirt", "recht", "bild", "lehr", "bau"]


def made_up(dice):
    return "".join(dice.choices(SYLLABLES, k=3))


def german_books(dice):
    subjects = {("Bücher", made_up(dice)): [made_up(dice) for _ in range(20)] for _ in range(50)}
    for path in dice.choices(list(subjects), k=3000):
        yield Listing(path, "Die {} und der {} für eine {}".format(*dice.choices(subjects[path], k=3)))


def bare_names(dice):
    return [Category(("Register", str(number % 30), f"{made_up(dice)} {number}")) for number in range(3000)]


def ambiguous_search(dice):
    """Four senses. A hit has the query, names that its sense shares, and words of two topics."""
    topics = [each.words.split(", ") for each in dice.sample(STARTER, 4)]
    query, senses = topics[0][0], dice.choices(range(4), k=60)

    def text(sense):
        names = [f"acme{sense}x{dice.randrange(3)}" for _ in range(2)]
        return " ".join(
            [
                query,
                *names,
                *dice.sample(topics[sense], 2),
                *dice.sample(dice.choice(STARTER).words.split(", "), 2),
            ]
        )

    return Search(query, [Hit(str(number), text(sense)) for number, sense in enumerate(senses)]), senses


def mean_ari(folder, records):
    engine, dice = Engine(make_model(folder, records), MethodSettings(), REGISTRY), random.Random(1)
    searches = [ambiguous_search(dice) for _ in range(40)]
    return fmean(
        adjusted_rand(senses, [hit.path for hit in engine.place(search)]) for search, senses in searches
    )


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    return mean_ari(tmp_path_factory.mktemp("starter") / "model", STARTER)


@pytest.mark.parametrize("branch", [german_books, bare_names])
def test_an_unrelated_branch_leaves_the_starters_groups_alone(tmp_path, alone, branch):
    assert alone > 0.5
    assert mean_ari(tmp_path / "model", [*STARTER, *branch(random.Random(0))]) == pytest.approx(
        alone, abs=0.02
    )
