import random

import pytest

from dcproxy.classify.engine import Engine
from dcproxy.classify.live import LiveCategories
from dcproxy.config.method import MethodSettings
from dcproxy.config.registry import Registry
from dcproxy.contracts.answer import Hit, Placement, Search
from dcproxy.contracts.directory import Listing
from tests.directories import CARS, CATS, LISTINGS, SNAKES, make_model
from tests.proxy.live.directories import GUITARS, HITS, LIVE, RACING

SEARCH = Search("jaguar", HITS)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return make_model(tmp_path_factory.mktemp("live") / "model")


@pytest.fixture(params=["default", "paper"])
def engine(request, model):
    return lambda **method: Engine(model, MethodSettings(preset=request.param, **method), Registry())


def paths(answer):
    return [hit.path for hit in answer.hits]


def test_listings_train_the_categories_that_the_model_lacks(engine):
    answer = engine().classify(SEARCH, True, LIVE)
    assert paths(answer) == [GUITARS, RACING, CATS, CARS]
    assert {"guitar", "pickups"} <= set(answer.hits[0].words)
    assert GUITARS in [node.path for node in answer.tree]


def test_known_categories_join_the_candidates(engine):
    search = Search("jaguar", [Hit("1", "Cobra and viper", "Venomous snakes with fangs")])
    assert paths(engine().classify(search, False, [Listing(("ANIMALS", "reptiles", "snakes"))])) == [SNAKES]


def test_a_path_maps_onto_its_nearest_known_ancestor_in_the_models_spelling(model, engine):
    live = [Listing(("vehicles", "CARS", "Formula One"), LIVE[2].title, LIVE[2].description), LIVE[0]]
    assert LiveCategories(model, live, lambda path: True).candidates.tolist() == [model.tree.find(RACING[:2])]
    assert paths(engine().classify(SEARCH, False, live))[1] == RACING


@pytest.mark.parametrize(
    "listing",
    [
        Listing(GUITARS, "Jaguar", "Jaguar jaguars"),
        Listing(GUITARS, "Guitar dealer", "Strings and pickups, used"),
    ],
)
def test_the_query_or_a_stray_word_takes_no_hit_from_the_model(engine, listing):
    assert paths(engine().classify(SEARCH, False, [listing]))[2:] == [CATS, CARS]


def test_include_and_exclude_hold_for_live_categories(engine):
    found = paths(engine(include=["Vehicles", "Animals"]).classify(SEARCH, False, LIVE))
    assert found[0][:1] != ("Music",)
    assert found[1:] == [RACING, CATS, CARS]
    found = paths(engine(exclude=["Vehicles > Cars"]).classify(SEARCH, False, LIVE))
    assert found[0] == GUITARS
    assert not any(path[:2] == RACING[:2] for path in found)


def test_only_the_deepest_categories_become_candidates(model):
    live = [Listing(RACING), Listing(CARS), Listing(CATS[:1])]
    found = LiveCategories(model, live, lambda path: True).candidates
    assert set(map(model.tree.path, found.tolist())) == {CARS, CATS[:1]}


@pytest.mark.parametrize(("url", "path"), [("", GUITARS), (LISTINGS[0].url, CATS)])
def test_a_hit_that_the_model_lists_stays_in_its_category(model, url, path):
    search = Search("jaguar", [Hit("1", HITS[0].title, HITS[0].snippet, url)])
    live = LiveCategories(model, LIVE, lambda path: True)
    assert live.place(search, [Placement("1", CATS, 1)])[0].path == path


def test_a_searchs_own_candidates_replace_the_live_ones(engine):
    search = Search("jaguar", HITS, [CATS, CARS])
    assert engine().classify(search, False, LIVE) == engine().classify(search)


@pytest.mark.parametrize("seed", range(20))
def test_any_listings_leave_each_hit_once_in_a_category_of_either_directory(model, engine, seed):
    draw = random.Random(seed)
    words = " ".join(listing.description for listing in [*LISTINGS, *LIVE]).split()

    def text():
        return " ".join(draw.choices(words, k=draw.choice([0, 1, 12])))

    live = [
        Listing((*CATS[: draw.randrange(4)], draw.choice("+ab")), text()) for _ in range(draw.randint(1, 6))
    ]
    hits = [Hit(str(at), text()) for at in range(draw.randrange(12))]
    answer = engine().classify(Search(text(), hits), True, live)
    assert [hit.id for hit in answer.hits] == [hit.id for hit in hits]
    assert answer.other.count + sum(node.count for node in answer.tree) == len(hits)
    for hit in answer.hits:
        assert 0 <= hit.confidence <= 1
        assert model.tree.find(hit.path) is not None or hit.path in {listing.path for listing in live}
