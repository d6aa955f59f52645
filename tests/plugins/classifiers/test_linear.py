"""Training, on a seeded directory whose categories overlap."""

import random
from statistics import fmean

import pytest

from dcproxy.classify.engine import Engine
from dcproxy.config.method import MethodSettings
from dcproxy.config.registry import Registry
from dcproxy.contracts.answer import Hit, Search
from dcproxy.contracts.directory import Listing
from dcproxy.errors import ModelError
from dcproxy_plugins.classifiers.linear import training
from tests.directories import make_model

PATHS = [(f"Area {area}", f"Topic {area}x{topic}") for area in range(5) for topic in range(6)]


def noisy_listings(count, seed):
    """A word is typical of the listing's topic or of its area, or else drawn from any category."""
    dice = random.Random(seed)

    def word(path):
        source = path if dice.random() < 0.45 else dice.choice(PATHS)
        return f"{dice.choice(source).split()[1]}w{dice.randrange(8)}"

    return [Listing(path, " ".join(word(path) for _ in range(6))) for path in dice.choices(PATHS, k=count)]


def place(model, titles):
    search = Search("", [Hit(str(number), title) for number, title in enumerate(titles)])
    return Engine(model, MethodSettings(), Registry()).place(search)


@pytest.mark.parametrize("trained_once_from", [3000, 3001], ids=["large", "small"])
def test_confidence_comes_true_on_new_hits(tmp_path, monkeypatch, trained_once_from):
    monkeypatch.setattr(training, "_TRAINED_ONCE", trained_once_from)
    model, unseen = make_model(tmp_path / "model", noisy_listings(3000, 1)), noisy_listings(2000, 2)
    placed = place(model, [each.title for each in unseen])
    pairs = zip(placed, unseen, strict=True)
    outcomes = sorted(
        (hit.confidence, own.path[: len(hit.path)] == hit.path) for hit, own in pairs if hit.path
    )
    thirds = [outcomes[part * len(outcomes) // 3 : (part + 1) * len(outcomes) // 3] for part in range(3)]
    said, proved = ([fmean(outcome[column] for outcome in third) for third in thirds] for column in (0, 1))
    assert said == pytest.approx(proved, abs=0.08)
    assert proved[0] < 0.6 < 0.85 < proved[2]


def test_training_learns_the_word_that_tells_look_alikes_apart(tmp_path):
    """By centroids, the words that both categories use would outvote it."""
    phones, cases = ("Phones",), ("Accessories",)
    listings = [Listing(phones, f"acme smartphone model{number % 3}") for number in range(150)]
    for number in range(150):
        listings.append(Listing(cases, f"acme smartphone model{number % 3} sleeve"))
        listings += [Listing(cases, f"cable adapter charger plug{number % 3}")] * 3
    model = make_model(tmp_path / "model", listings)
    placed = place(model, ["acme smartphone model1", "acme smartphone model1 sleeve"])
    assert [hit.path for hit in placed] == [phones, cases]


def test_equal_listings_give_an_equal_model(tmp_path):
    assert len({make_model(tmp_path / name, noisy_listings(300, 1)).hash for name in "ab"}) == 1


def test_an_untrained_model_says_how_to_train_it(tmp_path):
    with pytest.raises(ModelError, match="dcproxy build"):
        place(make_model(tmp_path / "model", train=False), ["cat"])
