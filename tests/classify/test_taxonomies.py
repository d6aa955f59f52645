"""The default method on directories that have little but names."""

import pytest

from dcproxy.classify.engine import Engine
from dcproxy.config.method import MethodSettings
from dcproxy.config.registry import Registry
from dcproxy.contracts.answer import Hit, Search
from dcproxy.contracts.directory import Category, Listing
from tests.directories import make_model

JACKETS = ("Apparel", "Outerwear", "Coats & Jackets")
RINGS = ("Apparel", "Jewelry", "Rings")
SHOP = [
    Category(path)
    for path in (
        JACKETS,
        ("Apparel", "Activewear", "Motorcycle Jackets"),
        ("Apparel", "Ceremonial", "Haori Jackets"),
        RINGS,
        ("Apparel", "Jewelry", "Jewelry Sets"),
        ("Home", "Kitchen", "Kettles"),
    )
]


def placed(folder, records, query, titles):
    engine = Engine(make_model(folder, records), MethodSettings(), Registry())
    return [hit.path for hit in engine.place(Search(query, [Hit(title, title) for title in titles]))]


@pytest.mark.parametrize(
    "examples", [[], [Listing(JACKETS, "Trail 2 rain shell", "Waterproof, with a hood")]]
)
def test_an_example_takes_nothing_from_its_categorys_name(tmp_path, examples):
    titles = ["Mens navy team jacket", "Womens wool coat and jacket", "Full zip fleece jacket"]
    assert placed(tmp_path / "model", SHOP + examples, "jacket", titles) == [JACKETS] * 3


def test_the_query_still_matches_a_name(tmp_path):
    titles = ["Diamond wedding ring", "Gold engagement ring", "Silver signet ring"]
    assert placed(tmp_path / "model", SHOP, "ring", titles) == [RINGS] * 3


def test_synonyms_do_not_drown_a_concepts_name(tmp_path):
    trading = ("Environment", "Emissions trading")
    records = [
        Category(trading, "Tradable permits, Pollution rights, Cap system, Certificate market"),
        Category(("Environment", "Sulphur emissions")),
        Category(("Economy", "Domestic trade")),
    ]
    assert placed(tmp_path / "model", records, "trade", ["Emissions trading"]) == [trading]
    assert placed(tmp_path / "model", records, "permits", ["Tradable permits"]) == [trading]


def test_a_word_that_only_qualifies_a_name_does_not_lead_there(tmp_path):
    trousers, shoes = ("Apparel", "Ceremonial", "Leather Breeches"), ("Apparel", "Shoes")
    records = [*SHOP, Category(trousers), Category(shoes)]
    titles = ["Black leather oxford", "Brown leather sandals", "Leather breeches"]
    found = placed(tmp_path / "model", records, "leather", titles)
    assert [path == trousers for path in found] == [False, False, True]
