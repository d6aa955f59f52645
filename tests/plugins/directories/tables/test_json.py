import json

import pytest

from dcproxy.contracts.directory import Category, Listing
from dcproxy.errors import InputError
from tests.sources import paths, read, reasons, write

GOOD = '{"path": ["A/B", "x > y"], "title": "Cup", "description": "White", "url": "http://a.example/"}\n'
ITEMS = [{"Name": "Cup", "Category": "Home > Cups"}, {"Name": "Wok", "Category": "Home > Pans", "Price": 3}]


def test_a_line_is_a_listing_or_declares_a_category(tmp_path):
    text = (
        GOOD
        + '\n{"path": ["C  D"]}\n{"path": ["E"], "words": ["f", "g"], "title": NaN}\n{"path": [], "url": "u"}'
    )
    records = read(write(tmp_path, "a.jsonl", text))
    assert records[:3] == [
        Listing(("A/B", "x > y"), "Cup", "White", "http://a.example/"),
        Category(("C  D",)),
        Category(("E",), "f, g"),
    ]
    assert reasons(records) == ["listings without a category"]


def test_half_a_surrogate_pair_is_dropped(tmp_path):
    file = write(tmp_path, "a.jsonl", '{"path": ["A\\ud83d"], "title": "Cut \\ud83d"}')
    assert read(file) == [Listing(("A",), "Cut")]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"path": ["A"', "is not valid JSON"),
        ('{"title": "Cup"}', "no `path`"),
        ('{"path": 7}', "`path` must be a list of names"),
        ('{"path": ["A", null]}', "`path` must be a list of names"),
        ('["A"]', "must be an object"),
        ("[" * 100_000, "the JSON is nested too deeply"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_line_is_reported_with_its_file_and_number(tmp_path, line, message):
    with pytest.raises(InputError, match=rf"a\.jsonl:3: {message}"):
        read(write(tmp_path, "a.jsonl", f"{GOOD}\n{line}\n{GOOD}"))


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(ITEMS),
        json.dumps(ITEMS, indent=2),
        "\n".join(json.dumps(item) for item in ITEMS),
        "\n".join(json.dumps(item, indent=2) for item in ITEMS),
        json.dumps({"total": 2, "products": ITEMS}),
        json.dumps({"hits": {"total": {"value": 2}, "hits": [{"_source": item} for item in ITEMS]}}),
        json.dumps({f"sku{number}": item for number, item in enumerate(ITEMS)}),
        json.dumps([{"title": item["Name"], "category": {"name": item["Category"]}} for item in ITEMS]),
        json.dumps([{"title": item["Name"], "categories": [item["Category"]]} for item in ITEMS]),
    ],
)
@pytest.mark.parametrize("name", ["a.json", "export"])
def test_listings_as_programs_export_them(tmp_path, text, name):
    assert read(write(tmp_path, name, text)) == [
        Listing(("Home", "Cups"), "Cup"),
        Listing(("Home", "Pans"), "Wok"),
    ]


@pytest.mark.parametrize(
    "value",
    [
        ["A", "A > B", "A > B > C"],
        [["A"], ["A", "B"], ["A", "B", "C"]],
        {"A": {"B": ["C"]}},
        {"A": {"B": {"C": None}}},
        {"name": "A", "children": [{"name": "B", "children": ["C"]}]},
        {"name": "root", "children": [{"name": "A", "children": [{"label": "B", "subcategories": ["C"]}]}]},
        {"version": 1, "categories": [{"title": "A", "children": [{"title": "B", "children": ["C"]}]}]},
        [
            {"id": 1, "name": "A", "parent": None},
            {"id": 2, "name": "B", "parent": 1},
            {"id": 3, "name": "C", "parent": 2},
        ],
    ],
)
def test_taxonomies_as_programs_export_them(tmp_path, value):
    records = read(write(tmp_path, "a.json", json.dumps(value)))
    assert records == [Category(("A",)), Category(("A", "B")), Category(("A", "B", "C"))]


def test_an_item_may_have_several_paths(tmp_path):
    file = write(tmp_path, "a.json", json.dumps([{"title": "x", "categories": [["A", "B"], ["C"]]}]))
    assert paths(read(file)) == ["A > B", "C"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[\n{"path": "A"},\n{"path": "B"},\n]', r"a\.json:[34]: is not valid JSON"),
        ('{"old": [{"path": "A"}], "new": [{"path": "B"}]}', r"several lists \(old, new\)"),
        (
            '{"depths": ["1", "2"], "codes": {"1": [{"name": "A"}], "2": [{"name": "B"}]}}',
            r"several lists under numbers \(1, 2\)",
        ),
        ('{"error": "not found", "status": 404}', "is not a list of listings or a tree"),
        ('[{"name": "A", "children": [{"id": 1}]}]', "under A has no `name`"),
        ('{"a":' * 100 + "{}" + "}" * 100, "deep; the limit is 32"),
        ("[]", "is empty"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_not_a_directory_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(write(tmp_path, "a.json", text))
