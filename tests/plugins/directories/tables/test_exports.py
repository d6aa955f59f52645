"""Shops' exports, and the ways in which one value holds several categories."""

import json
import random

import pytest

from dcproxy.contracts.directory import Listing
from dcproxy.errors import InputError
from tests.sources import leaves, paths, read, write

MAGENTO = "sku,attribute_set_code,categories,name\n"
WOO = "ID,Type,Name,Parent,Categories\n"
SHOPIFY = "Handle,Title,Product Category,Type,Google Shopping / Google Product Category\n"


@pytest.fixture
def table(tmp_path):
    return lambda text, name="a.csv", **options: read(write(tmp_path, name, text), options=options)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            MAGENTO + '1,Bag,"Shop,Shop/Bags,Shop/Bags/Totes,Shop/Sale",x',
            ["Shop > Bags > Totes", "Shop > Sale"],
        ),
        (
            MAGENTO + r'1,Bag,"Shop/Nuts, Bolts/3\/8 inch,Outlet/1,000 parts",x',
            ["Shop > Nuts, Bolts > 3/8 inch", "Outlet > 1,000 parts"],
        ),
        (MAGENTO + "1,Bag,Shop/Bags|Shop/Sale,x", ["Shop > Bags", "Shop > Sale"]),
        (MAGENTO + '1,Bag,"Food, Drink > Tea/Coffee",x', ["Food, Drink > Tea/Coffee"]),
        (WOO + r'1,simple,x,,"Tea\, Coffee > Cups &amp; Mugs, Sale"', ["Tea, Coffee > Cups & Mugs", "Sale"]),
        (WOO + '1,variable,x,,"TV/Video, Age > &gt; 5"\n2,variation,y,id:1,', ["TV/Video", "Age > > 5"]),
        ('ID,Typ,Name,Kategorien\n1,simple,x,"Tee, Neu"', ["Tee", "Neu"]),
        ('ID,Type,Name,Categories\n1,Book,x,"Food, Drink > Tea"', ["Food, Drink > Tea"]),
        ("ID;Name *;Categories (x,y,z...)\n1;x;Home/Lamps, Sale", ["Home > Lamps", "Sale"]),
        (SHOPIFY + "a,x,Home > Lamps,Light,\na,,,,", ["Home > Lamps"]),
        (SHOPIFY + "a,x,Uncategorized,Hats/Caps,166", ["Hats/Caps"]),
        ("id,title,google_product_category,product_type\n1,x,166,Hats > Caps", ["Hats > Caps"]),
        ('id,title,google_product_category,product_type\n1,x,"Food, Drink > Tea",', ["Food, Drink > Tea"]),
        ('category,name\n"A/B,C/D",x\nC/1\\/2,y', ["A > B", "C > D", "C > 1/2"]),
        ("category,name\nA/B|C/D,x\nC/E|A/B,y", ["A > B", "C > D", "C > E", "A > B"]),
        ("category,name\nA &gt; B &amp; C,x", ["A > B & C"]),
        (
            'lvl0,lvl1,name\nA,A > B,x\n"[""A"", ""C""]","[""A > B"", ""C > D""]",y',
            ["A > B", "A > B", "C > D"],
        ),
        (
            "Level 1,Level 2,Name\nHi-fi,Hi-fi/TV,x\n,Radios,y\nToys,Kites,z",
            ["Hi-fi > Hi-fi/TV", "Hi-fi > Radios", "Toys > Kites"],
        ),
    ],
)
def test_each_platform_is_read_by_its_own_rules(table, text, expected):
    assert paths(table(text)) == expected


@pytest.mark.parametrize("mark", [",", ";", "|", "\n"])
def test_an_unknown_export_with_lists_is_not_guessed_at(table, mark):
    text = "category,name\n" + "".join(
        f'"{cell}",x\n'.replace("+", mark) for cell in ["Tea+Sale", "Sale+Cups", "Cups+Tea"]
    )
    with pytest.raises(InputError, match="list_separator="):
        table(text)
    assert leaves(table(text, list_separator=repr(mark)[1:-1])) == ["Cups", "Sale", "Tea"]


def test_ids_in_place_of_names_are_refused(table):
    with pytest.raises(InputError, match="holds ids, such as '2,5'"):
        table("ID;Name *;Categories (x,y,z...)\n1;x;2,5")


@pytest.mark.parametrize("seed", range(5))
def test_every_way_to_export_a_shop_gives_the_same_listings(table, seed):
    draw = random.Random(seed)
    words = ["Pots", "Nuts, Bolts", "Cups & Mugs", "1/2 inch", "Toys"]
    shop = [
        sorted(
            {
                ("Shop", f"{draw.choice(words)} A", f"{draw.choice(words)} B")
                for _ in range(draw.randint(1, 3))
            }
        )
        for _ in range(20)
    ]
    expected = [Listing(path, "x") for item in shop for path in item]

    def cells(mark, separator, sign):
        return [
            mark.join(separator.join(name.replace(sign, f"\\{sign}") for name in path) for path in item)
            for item in shop
        ]

    assert table(MAGENTO + "".join(f'1,Bag,"{cell}",x\n' for cell in cells(",", "/", "/"))) == expected
    woo = "".join(f'1,simple,x,,"{cell}"\n' for cell in cells(", ", " > ", ","))
    assert table(WOO + woo.replace("&", "&amp;")) == expected
    for facets in (
        lambda item: {f"lvl{at}": [" > ".join(path[: at + 1]) for path in item] for at in range(3)},
        lambda item: [f"{at}|" + "|".join(path[: at + 1]) for path in item for at in range(3)],
        lambda item: [[{"name": name} for name in path] for path in item],
    ):
        items = [{"name": "x", "categories": facets(item)} for item in shop]
        assert table(json.dumps(items), "a.json") == expected
        assert table("\n".join(map(json.dumps, items)), "a.jsonl") == expected


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"category": ["0-A/", "1-A/B/"]}, "A > B"),
        ({"category": ["1/A", "2/A/B"]}, "A > B"),
        ({"category": "0-3 years"}, "0-3 years"),
        ({"category": ["Ages", ">5", "Toys"]}, "Ages > >5 > Toys"),
        ({"category": ["Arts/Crafts", "Paint/Ink", "Oil"]}, "Arts/Crafts > Paint/Ink > Oil"),
        ({"hierarchicalCategories": {"lvl0": "A", "lvl1": "A > B", "lvl2": None}}, "A > B"),
        ({"categories.lvl0": "A", "categories.lvl1": "A/B"}, "A > B"),
    ],
)
def test_facet_fields(table, fields, expected):
    assert paths(table(json.dumps([{"name": "x", **fields}]), "a.json")) == [expected]


def test_woocommerces_api_lists_categories_side_by_side(table):
    product = {
        "name": "x",
        "type": "simple",
        "categories": [{"id": 1, "name": "Tea"}, {"id": 2, "name": "Sale"}],
    }
    assert paths(table(json.dumps([product]), "a.json")) == ["Tea", "Sale"]


@pytest.mark.parametrize(
    ("root", "item"), [("rss", "item"), ('feed xmlns="http://www.w3.org/2005/Atom"', "entry")]
)
def test_a_feed_may_repeat_its_category(table, root, item):
    text = (
        f'<?xml version="1.0"?><{root} xmlns:g="http://base.google.com/ns/1.0"><title>Shop</title><{item}>'
        "<g:title>Mug</g:title><description><![CDATA[<p>Blue</p>]]></description><link href='u'/>"
        "<g:google_product_category>2169</g:google_product_category>"
        f"<g:product_type>Tea</g:product_type><g:product_type>Sale</g:product_type></{item}></{root.split()[0]}>"
    )
    assert table(text, "a.xml") == [Listing((name,), "Mug", "Blue", "u") for name in ("Tea", "Sale")]
    with pytest.raises(InputError, match=r"a\.xml: is not valid XML"):
        table(text[:-20], "a.xml")


@pytest.mark.parametrize(
    "header",
    [
        "Tipo,Nome,Breve descrizione,Categorie",
        "Rodzaj,Nazwa,Krótki opis,Kategorie",
        "Type,Naam,Korte beschrijving,Categorieën",
        "Typ,Namn,Kort beskrivning,Kategorier",
        "Typ,Name,Kurzbeschreibung,Kategorien",
        "Тип,Имя,Краткое описание,Категории",
    ],
)
def test_woocommerce_in_other_languages(tmp_path, header):
    records = read(write(tmp_path, "a.csv", f'{header}\nsimple,Wok,Steel,"Home > Pans, Sale"\n'))
    assert records == [Listing(path, "Wok", "Steel") for path in (("Home", "Pans"), ("Sale",))]


@pytest.mark.parametrize(
    "text",
    [
        "title,path,category\nWok,/p/wok.html,Home > Pans\nKite,/p/kite,Toys\n",
        "title,category,path\nWok,Pans,/Home/Pans\nKite,Toys,/Toys\n",
        "title,category,kategoria\nWok,Home > Pans,Dom > Patelnie\nKite,Toys,Zabawki\n",
        "title,categories\nWok,['Home' 'Pans']\nKite,['Toys']\n",
        "title,category,subcategory\nWok,Home,Pans\nKite,Toys,NULL\n",
        "title,category,subcategory\nWok,Home,Pans\nKite,Toys,#N/A\n",
    ],
)
def test_cells_as_other_programs_write_them(tmp_path, text):
    records = read(write(tmp_path, "a.csv", text))
    assert [(each.title, each.path) for each in records[:2]] == [
        ("Wok", ("Home", "Pans")),
        ("Kite", ("Toys",)),
    ]
