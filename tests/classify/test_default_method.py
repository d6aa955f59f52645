"""The default method as a user meets it, through the engine."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from dcproxy.classify.engine import Engine
from dcproxy.config.method import MethodSettings
from dcproxy.config.registry import Registry
from dcproxy.contracts.answer import Hit, Search
from dcproxy.contracts.directory import Category, Listing
from dcproxy.errors import ConfigError
from tests.directories import CARS, CATS, CONSOLES, LANGUAGES, LISTINGS, SNAKES, make_model

REGISTRY = Registry()
CAT, CAR = "Wild jaguar cubs hunt their prey in the rainforest", "Used Jaguar sedan from a luxury car dealer"
GAME = "Cartridges and a controller for the Atari Jaguar console"
GIBBERISH = ["qzxv wkrrpt jjfk", "8f3a9c 77d1e0", "vvbnm plkjh", "", "the of and", "\0 \ufffd ---"]
SHOP = [
    ("Clothing", "Footwear"),
    ("Clothing", "Headwear"),
    ("Kitchen", "Cookware"),
    ("Kitchen", "Cutlery"),
    ("Electronics", "Cameras"),
    ("Electronics", "Telephones"),
]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return make_model(tmp_path_factory.mktemp("listed") / "model")


@pytest.fixture(scope="module")
def names(tmp_path_factory):
    return make_model(tmp_path_factory.mktemp("names") / "model", [Category(path) for path in SHOP])


def search(*titles, query="", **more):
    return Search(query, [Hit(str(number), title) for number, title in enumerate(titles)], **more)


def place(model, search, explain=False, **settings):
    return Engine(model, MethodSettings(**settings), REGISTRY).place(search, explain)


def paths(model, search, **settings):
    return [placement.path for placement in place(model, search, **settings)]


@pytest.mark.parametrize("query", ["jaguar", "", "unheardof", "python"])
def test_hits_bring_their_own_candidates_whatever_the_query(model, query):
    assert paths(model, search(CAT, CAR, GAME, query=query)) == [CATS, CARS, CONSOLES]


@pytest.mark.parametrize("classifier", ["linear", "naive-bayes", "discriminative-naive-bayes"])
@pytest.mark.parametrize("strategy", ["shortlist", "flat", "hierarchical", "ancestor-assistant"])
@pytest.mark.parametrize("preset", ["default", "paper"])
def test_any_strategy_and_classifier_work_over_either_preset(model, preset, strategy, classifier):
    settings = {"preset": preset, "strategy": strategy, "classifier": classifier}
    placed = place(model, search(CAT, CAR, GAME, "", query="jaguar"), explain=True, **settings)[:3]
    assert [each.path for each in placed] == [CATS, CARS, CONSOLES]
    assert {"sedan", "luxury", "car", "dealer"} & set(placed[1].words)


@pytest.mark.parametrize("query", ["jaguar", "footwear", ""])
@pytest.mark.parametrize("directory", ["model", "names"])
def test_gibberish_and_empty_hits_go_to_other(request, directory, query):
    model = request.getfixturevalue(directory)
    for titles in (GIBBERISH, *([each] for each in GIBBERISH), [CAT, "Leather boots", *GIBBERISH]):
        placed = place(model, search(*titles, query=query), explain=True)[-len(GIBBERISH) :]
        assert {(each.path, each.confidence, *each.words) for each in placed} == {((), 0)}


def test_gibberish_hits_do_not_lend_each_other_a_category(tmp_path):
    dice = random.Random(0)
    model = make_model(tmp_path / "model", [Category((name,)) for name in [*"BCDFGHJKLQVWXZ", "Jigsaws"]])
    titles = [" ".join("".join(dice.choices("bcdfghjklqvwxz", k=8)) for _ in range(9)) for _ in range(50)]
    assert set(paths(model, search(*titles))) == {()}


def test_no_hits_give_an_empty_answer(model):
    engine = Engine(model, MethodSettings(), REGISTRY)
    assert engine.classify(search(query="jaguar")).tree == []
    assert len(engine.candidates(search(query="jaguar"))) == 3


def test_a_hit_between_siblings_stops_at_their_parent(tmp_path):
    breeds = [("Pets", "Dogs", str(number)) for number in range(12)]
    listings = [Listing(path, "Puppy kennel breeder", f"litter{path[-1]}") for path in breeds]
    model = make_model(tmp_path / "model", [*listings, *LISTINGS])
    vague, exact = place(model, search("Puppy kennel breeder", "Puppy kennel breeder litter2"))
    assert (vague.path, exact.path) == (("Pets", "Dogs"), breeds[2])
    assert vague.confidence > 0.9


def test_a_stricter_threshold_never_gives_a_less_confident_place(model):
    hits = search(CAT, "prey", "python", "jaguar", "library of old games about snakes")
    for least in (0.3, 0.6, 0.9):
        assert all(each.confidence >= least for each in place(model, hits, min_confidence=least) if each.path)


def test_names_alone_place_hits_that_share_no_word_with_them(names):
    hits = search("Leather boots and shoes", "Frying pan and cooking pot", "Cordless phone")
    assert paths(names, hits) == [SHOP[0], SHOP[2], SHOP[5]]


def test_a_bare_name_never_gives_high_confidence(names):
    [placed] = place(names, search("Footwear"))
    assert placed.path == SHOP[0]
    assert 0.3 < placed.confidence < 0.5


def test_a_few_examples_add_to_a_taxonomy(tmp_path):
    examples = [Listing(SHOP[4], "Zorblax Q5 mirrorless"), Listing(SHOP[4], "Zorblax tripod")]
    model = make_model(tmp_path / "model", [*map(Category, SHOP), *examples])
    assert paths(model, search("Zorblax Q7", "Leather boots and shoes")) == [SHOP[4], SHOP[0]]


def test_a_hit_leans_on_its_sense_where_the_directory_has_no_listings(tmp_path):
    described = [Category(CATS, "cubs, prey, rainforest, predator"), Category(CARS, "sedan, dealer, engine")]
    model = make_model(tmp_path / "model", described)
    titles = [
        "Jaguar XK8 XJS sedan dealer",
        "Jaguar XK8 XJS engine",
        "Jaguar XK8 XJS",
        "Jaguar cubs and prey",
    ]
    assert paths(model, search(*titles, query="jaguar")) == [CARS, CARS, CARS, CATS]
    assert paths(model, search(*titles, query="jaguar"), support=False) == [CARS, CARS, (), CATS]


def test_a_window_that_a_directory_s_listings_cannot_tell_apart_leans_on_its_senses(tmp_path):
    towns = [Listing(("Towns", "*" * number), f"Town guide t{number}") for number in range(1, 15)]
    model = make_model(tmp_path / "model", [*towns, *LISTINGS])
    hits = search(*["Acme Zorblax town guide"] * 9, "Acme Zorblax", query="acme")
    assert paths(model, hits) == [("Towns",)] * 10
    assert paths(model, hits, support=False) == [("Towns",)] * 9 + [()]


def test_a_hit_that_the_directory_knows_stands_against_its_neighbours(model):
    titles = ["Acme python snake terrarium"] * 6 + ["Acme python programming tutorial"]
    assert paths(model, search(*titles, query="python")) == [SNAKES] * 6 + [LANGUAGES]


@pytest.mark.parametrize("count", [1, 3])
def test_a_tiny_directory(tmp_path, count):
    model = make_model(tmp_path / "model", LISTINGS[: 3 * count : 3])
    assert paths(model, search("A spotted big cat", "Mortgage rates")) == [CATS, ()]


def test_a_directory_without_a_single_word(tmp_path):
    model = make_model(tmp_path / "model", [Listing(("?",), "the"), Category(("!",))])
    assert paths(model, search(CAT, "", query="the")) == [(), ()]


def test_german_listings(tmp_path):
    bread, cars = ("Essen", "Bäckereien"), ("Verkehr", "Werkstätten")
    listings = [Listing(bread, "Frische Brote und Kuchen"), Listing(cars, "Die Reparaturen für Fahrzeuge")]
    model = make_model(tmp_path / "model", listings, language="german")
    hits = search("Das Brot der Bäckerei", "Reparatur für das Fahrzeug", "und die für")
    assert paths(model, hits) == [bread, cars, ()]


def test_words_of_the_url_count(model):
    [placed] = place(model, Search("", [Hit("1", url="https://x.test/retroConsole/game%20cartridge.html")]))
    assert placed.path == CONSOLES


def test_a_listed_url_takes_its_listing_s_category(model):
    hits = Search("", [Hit("1", CAT, url="http://www.example.org/jaguar-dealer/")])
    assert [(each.path, each.confidence) for each in place(model, hits)] == [(CARS, 1)]
    assert paths(model, hits, listed_urls=False) == [CATS]
    assert paths(model, hits, exclude=["Vehicles"]) == [CATS]


def test_explain_gives_the_hit_s_own_words_and_changes_nothing_else(model):
    hits = search("Saturday special: luxury sedan")
    [plain], [explained] = place(model, hits), place(model, hits, explain=True)
    assert plain.words is None
    assert set(explained.words[:2]) == {"luxury", "sedan"}
    assert "saturday" not in explained.words
    assert (explained.path, explained.confidence) == (plain.path, plain.confidence)


@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize(
    ("rules", "allowed"),
    [
        ({"include": ["animals"]}, [CATS, SNAKES]),
        ({"exclude": ["Animals", "Games > Video games"]}, [CARS, LANGUAGES]),
        ({"include": ["Animals", "Vehicles"], "exclude": ["Animals > Mammals"]}, [SNAKES, CARS]),
        ({"include": [list(CATS)], "exclude": ["Animals"]}, [CATS]),
    ],
)
def test_rules_keep_hits_out_of_subtrees(model, preset, rules, allowed):
    titles = {CATS: CAT, CARS: CAR, CONSOLES: GAME, SNAKES: "Pet snake", LANGUAGES: "Programming language"}
    found = paths(model, search(*titles.values(), query="jaguar python"), preset=preset, **rules)
    for own, path in zip(titles, found, strict=True):
        assert path == own if own in allowed else any(each[: len(path)] == path for each in allowed)


def test_rules_hold_for_categories_found_by_vector(names):
    assert paths(names, search("Leather boots and shoes"), exclude=["Clothing"]) == [()]


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"exclude": ["Animals > Mamals"]}, "method.exclude: .* no category 'Animals > Mamals'.*Mammals"),
        ({"include": ["Animals"], "exclude": ["Animals"]}, "leave no category"),
    ],
)
def test_a_rule_that_cannot_work_is_refused(model, rules, message):
    with pytest.raises(ConfigError, match=message):
        Engine(model, MethodSettings(**rules), REGISTRY)


def test_a_search_s_own_candidates_replace_the_method_s(model):
    assert paths(model, search(CAT, GAME, candidates=[SNAKES, CONSOLES])) == [SNAKES, CONSOLES]


def test_a_long_window_keeps_its_order(model):
    assert paths(model, search(*[CAT, CAR, GAME] * 150)) == [CATS, CARS, CONSOLES] * 150


@pytest.mark.parametrize("directory", ["model", "names"])
def test_equal_input_gives_an_equal_answer_in_any_order_and_thread(request, directory):
    model, dice = request.getfixturevalue(directory), random.Random(1)
    words = f"{CAT} {CAR} {GAME} boots hat pan knife camera phone ß 東京 x1".split()
    titles = [[" ".join(dice.choices(words, k=dice.randint(0, 9))) for _ in range(n)] for n in range(1, 40)]
    searches = [search(*each, query=dice.choice(words)) for each in titles]
    first, second = (Engine(type(model)(model.folder), MethodSettings(), REGISTRY) for _ in range(2))
    answers = [first.classify(each, True) for each in searches]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda each: second.classify(each, True), searches[::-1])) == answers[::-1]
    assert all(0 <= hit.confidence <= 1 for answer in answers for hit in answer.hits)
