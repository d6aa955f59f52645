import random

import pytest

from dcproxy.contracts.directory import Category
from dcproxy.errors import InputError
from dcproxy.evaluation.power_law.ranking import rank
from tests.directories import make_model
from tests.evaluation.support import PATHS, listings

TRUTH = [each.path for each in listings(1500, seed=1)]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return make_model(tmp_path_factory.mktemp("law") / "model", listings(5000), train=False)


def test_the_more_a_classifier_favours_the_largest_class_the_lower_it_ranks(model):
    placed = {f"{n} wrong": [PATHS[0]] * n + TRUTH[n:] for n in (900, 0, 400)}
    ranking = rank(model, placed)
    standings = ranking.configurations
    assert [(each.rank, each.name) for each in standings] == [
        (1, "0 wrong"),
        (2, "400 wrong"),
        (3, "900 wrong"),
    ]
    assert standings[0].distance < 3 * standings[0].noise
    assert ranking.training[1].fit.exponent == pytest.approx(1, abs=0.05)
    assert [level.listings for level in ranking.training] == [5000, 5000]
    assert not ranking.warnings


def test_shuffled_labels_tie_with_the_truth(model):
    ranking = rank(model, {"true": TRUTH, "shuffled": random.Random(0).sample(TRUTH, len(TRUTH))})
    assert [each.rank for each in ranking.configurations] == [1, 1]
    assert "call it a tie" in ranking.warnings[0]


@pytest.mark.parametrize("documents", [300, 20_000])
def test_both_sides_of_a_level_are_equally_many(model, documents):
    paths = [each.path for each in listings(documents, seed=2)]
    level = rank(model, {"true": paths}).configurations[0].levels[1]
    assert sum(level.sizes) == sum(level.training_sizes) == min(documents, 5000)


def test_a_classifier_without_a_fit_is_not_ranked(model):
    ranking = rank(model, {"shallow": [(), *(path[:1] for path in TRUTH[1:])], "true": TRUTH})
    last = ranking.configurations[-1]
    assert (last.name, last.rank, last.distance, last.unplaced) == ("shallow", None, None, 1)
    assert "At level 2 it placed 0 documents" in ranking.warnings[0]


def test_too_few_documents_or_no_listings_are_refused(model, tmp_path):
    with pytest.raises(InputError, match=r"too little data.* 99 documents"):
        rank(model, {"true": TRUTH[:99]})
    with pytest.raises(InputError, match="the model has no listings"):
        rank(make_model(tmp_path / "model", map(Category, PATHS), train=False), {"true": TRUTH})
