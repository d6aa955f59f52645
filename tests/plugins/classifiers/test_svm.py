from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.svm import LinearSVC

from dcproxy.classify.engine import Engine
from dcproxy.config.method import MethodSettings
from dcproxy.config.registry import Registry
from dcproxy.contracts.answer import Hit, Search
from dcproxy.contracts.directory import Category, Listing
from tests.directories import CARS, CATS, CONSOLES, LISTINGS, SNAKES, make_model

TEXTS = {
    CATS: "A wild cat of the rainforest and its cubs",
    SNAKES: "Feeding a constrictor snake",
    CARS: "A used luxury sedan",
    CONSOLES: "A cartridge for the game console",
}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return make_model(tmp_path_factory.mktemp("svm") / "model", train=False)


def place(model, texts, candidates, strategy="flat", **options):
    method = MethodSettings(preset="paper", strategy=strategy, classifier={"name": "svm", **options})
    hits = [Hit(str(number), text) for number, text in enumerate(texts)]
    return Engine(model, method, Registry()).place(Search("", hits, list(candidates)))


@pytest.mark.parametrize("strategy", ["flat", "hierarchical", "ancestor-assistant"])
@pytest.mark.parametrize("count", [1, 2, 4])
def test_each_hit_goes_to_its_class(model, strategy, count):
    paths = list(TEXTS)[:count]
    assert [each.path for each in place(model, map(TEXTS.get, paths), paths, strategy)] == paths


def test_it_is_scikit_learns_svm_on_the_candidates_listings(model):
    features = TfidfTransformer(sublinear_tf=True).fit_transform(model.listing_words)
    paths = sorted(TEXTS)
    rows = [row for row, each in enumerate(LISTINGS) if each.path in paths]
    svm = LinearSVC(C=0.5).fit(features[rows], [paths.index(LISTINGS[row].path) for row in rows])
    odds = np.exp(5 * svm.decision_function(features))
    placed = place(model, [f"{each.title} {each.description}" for each in LISTINGS], paths, cost=0.5)
    assert [each.confidence for each in placed] == pytest.approx(odds.max(1) / odds.sum(1), abs=0.03)


def test_a_directory_of_names_and_words_trains_on_those(tmp_path):
    records = [Category(CATS, "cat, rainforest"), Category(CARS, "sedan, coupe"), Category(("The",))]
    placed = place(make_model(tmp_path / "m", records, train=False), TEXTS.values(), [CATS, CARS, ("The",)])
    assert (placed[0].path, placed[2].path) == (CATS, CARS)


def test_listings_and_hits_without_words(tmp_path):
    model = make_model(tmp_path / "m", [Listing(CATS), Listing(CARS)], train=False)
    assert [each.confidence for each in place(model, ["", "cats"], [CATS, CARS])] == [0.5, 0.5]


def test_max_examples_limits_what_a_class_learns(model):
    learnt, unseen = (place(model, ["tiger jungle"], TEXTS, max_examples=n)[0] for n in (3, 1))
    assert learnt.path == CATS
    assert unseen.confidence < 0.4 < learnt.confidence


def test_threads_get_equal_answers(model):
    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(lambda _: place(model, TEXTS.values(), TEXTS), range(8))
    assert others == [first] * 7
