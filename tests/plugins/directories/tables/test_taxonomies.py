"""Tables and lists in which each row is a category."""

import json
import random

import pytest

from dcproxy.contracts.directory import Category, Listing
from dcproxy.errors import InputError
from tests.sources import leaves, only, paths, read, reasons, write

TREE = ["Land > Crops > Rye", "Land > Woods", "Sea"]


@pytest.fixture
def table(tmp_path):
    return lambda text, name="a.csv", **options: read(write(tmp_path, name, text), options=options)


@pytest.mark.parametrize(
    "codes",
    [
        ("01", "01.1", "01.1.1", "01.2", "02"),
        ("A", "01", "01.1", "02", "B"),
        ("01", "01.1", "01.11", "01.2", "03"),
        ("31-33", "311", "3111", "331", "42"),
        ("1", "11", "111", "12", "2"),
        ("B01", "B01.100", "B01.100.200", "B01.650", "C02"),
        ("1.", "1.1.", "1.1.1.", "1.2.", "2."),
    ],
)
@pytest.mark.parametrize(
    ("name", "header", "line"),
    [
        ("a.csv", "Code;Description\n", "{0};{1}\n"),
        ("a.txt", "", "{1};{0}\n"),
        ("a.txt", "Our list\n", "{0} {1}\n"),
    ],
)
def test_a_code_shows_its_parent(table, codes, name, header, line):
    rows = zip(codes, ["Land", "Crops", "Rye", "Woods", "Sea"], strict=True)
    assert leaves(table(header + "".join(line.format(*row) for row in rows), name)) == TREE


def test_counting_past_nine_starts_no_level(table):
    text = "Code,Title\n1,Land\n" + "".join(f"1.{number},Crop {number}\n" for number in range(1, 13))
    assert "Land > Crop 12" in paths(table(text))


@pytest.mark.parametrize("share", [1, 0.9, 0.8, 0.5, 0.1])
@pytest.mark.parametrize("column", ["id", "code"])
def test_serial_numbers_are_no_hierarchy(table, share, column):
    numbers = random.Random(1).sample(range(1, 1000), int(999 * share))
    records = table(f"{column},category\n" + "".join(f"{number},Kind {number}\n" for number in numbers))
    assert {len(record.path) for record in records} == {1}


@pytest.mark.parametrize(
    "text",
    [
        "Level1/Code,Level2/Code,Level3/Code,Name (de),Name (en-GB)\n"
        "t:1,,,a,Land\n,t:7,,b,Crops\n,,t:3,c,Rye\n,t:4,,d,Woods\nt:5,,,e,Sea",
        "Activity,Group,Division,Section\nLand,,,A\nCrops,,01,A\nRye,01.1,01,A\nWoods,,02,A\nSea,,,B",
        "name,path\nRye,Land/Crops\nLand,\nCrops,Land\nWoods,Land\nSea,",
        "name,parent\nLand,\nCrops,Land\nRye,Land > Crops\nWoods,Land\nSea,",
        "entity_id,name,path\n2,Land,1/2\n3,Crops,1/2/3\n9,Rye,1/2/3/9\n23,Woods,1/2/23\n5,Sea,1/5",
        "id,parent_id,name\n3,2,Land\n4,3,Crops\n5,4,Rye\n6,3,Woods\n7,2,Sea",
        "id,parent_path,parent_id,name\n1,1/,,Land\n2,1/2/,1,Crops\n3,,2,Rye\n4,,1,Woods\n5,,,Sea",
        "id,parent_id,name\n3,3,Land\n4,3,Crops\n5,4,Rye\n6,3,Woods\n7,7,Sea",
        "id,code,parent,name\n1,L,,Land\n2,C,L,Crops\n3,R,C,Rye\n4,W,L,Woods\n5,S,,Sea",
        "Class ID,Preferred Label,Parents,Obsolete\n"
        "l,Land,,\nc,Crops,l,\nr,Rye,l|c,false\nw,Woods,l,\ns,Sea,,\no,Old,s,true",
    ],
)
def test_other_ways_to_show_a_parent(table, text):
    assert leaves(table(text)) == TREE


def test_a_root_without_a_row_is_implied(table):
    assert leaves(table("ID,Name *,Parent category\n3,Land,Home\n4,Crops,Land")) == ["Home > Land > Crops"]


def test_names_come_in_the_wanted_language_and_definitions_are_words(table):
    text = "Code,Name (en),Name (de),Definition (en),Definition (de)\n1,Land,Erde,Soil,Boden\n11,Rye,Roggen,,"
    records = table(text, labels="de")
    assert [each for each in records if isinstance(each, Category)] == [
        Category(("Erde",), "Boden"),
        Category(("Erde", "Roggen")),
    ]


def test_a_product_named_like_a_category_is_still_a_listing(table):
    assert (
        len(only(Listing, table("name,path\nTools,Garden\nRake,Garden/Tools\nWok,Home/Pans\nMug,Home/Cups")))
        == 4
    )


def test_a_child_may_have_its_parents_name(table):
    assert paths(table("name,path\nOre,Ore\nOre,Ore/Ore\nOre,Ore/Ore/Ore"))[-1] == "Ore > Ore > Ore"


def api(with_paths):
    names = {1: "Land", 2: "Crops", 3: "Rye", 4: None, 5: "Woods", 6: "Sea"}
    lineages = [(1,), (1, 2), (1, 2, 3), (1, 4), (1, 4, 5), (6,)]
    items = []
    for lineage in lineages:
        below = [{"id": other[-1], "name": names[other[-1]]} for other in lineages if other[:-1] == lineage]
        items.append({"id": lineage[-1], "name": names[lineage[-1]], "subCategories": below})
        if with_paths:
            items[-1]["path"] = [{"id": key, "name": names[key]} for key in lineage]
    return json.dumps(items)


@pytest.mark.parametrize("with_paths", [True, False])
def test_records_that_refer_to_each_other_and_one_without_a_name(tmp_path, with_paths):
    messages = []
    records = read(write(tmp_path, "a.json", api(with_paths)), messages=messages)
    assert leaves(records) == TREE
    assert len(only(Category, records)) == 5
    assert reasons(records) == ["categories without a name"]
    assert "a.json: item 4 (id 4): the category has no name" in messages[-1]


def test_an_object_may_be_keyed_by_code(table):
    codes = {"11": {"Title": "LandT"}, "111": {"Title": "CropsT"}, "1111": {"Title": "Rye"}}
    assert leaves(table(json.dumps(codes), "a.json")) == TREE[:1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Code,Title\n01,Land\n01.1,Crops\nsee above,Rye\n", r"a\.csv:4: 'see above' is no code"),
        ("Code,Title\nDE,Germany\nFR,France\n", "no `path` or `category`"),
        ("L1,L2,Name\n10,,Land\n10,11,Crops\n20,21,Fish\n", r"a\.csv:4: no row names the code '20'"),
    ],
)
def test_codes_that_make_no_tree_are_refused(table, text, message):
    with pytest.raises(InputError, match=message):
        table(text)


@pytest.mark.parametrize(
    "text",
    [
        "code,title\nI,Home\n01,Pans\n0101,Woks\nII,Toys\n02,Kites\nXVIII,Pets\n03,Cats\n",
        "code,title\nI,Home\nA00-A09,Pans\nA01,Woks\nII,Toys\nI10,Kites\nIII,Pets\nK20,Cats\n",
        "code,title\nI,Home\nI.1,Pans\nI.1.1,Woks\nII,Toys\nII.1,Kites\nIII,Pets\nIII.1,Cats\n",
        "section,hscode,description,parent\nI,01,Home,\nI,0101,Pans,01\nI,010121,Woks,0101\n"
        "I,02,Toys,\nI,0201,Kites,02\nII,06,Pets,\nII,0601,Cats,06\n",
    ],
)
def test_roman_sections_stand_side_by_side_and_name_nothing(tmp_path, text):
    assert leaves(read(write(tmp_path, "a.csv", text))) == [
        "Home > Pans > Woks",
        "Pets > Cats",
        "Toys > Kites",
    ]


def test_divisions_after_all_the_sections_are_not_given_to_the_last(tmp_path):
    with pytest.raises(InputError):
        read(write(tmp_path, "a.csv", "code,name\nA,Farms\nB,Mines\n01,Crops\n05,Coal\n01.1,Rice\n"))


def test_a_column_of_translations_is_not_reported_as_unused(tmp_path):
    messages = []
    read(
        write(tmp_path, "a.csv", "id,parent,name,name_de\n1,,Home,Heim\n2,1,Pans,Pfannen\n"),
        messages=messages,
    )
    assert not any("unused" in each for each in messages)
    assert messages[-1].endswith("translations from name_de")


@pytest.mark.parametrize(
    ("name", "text", "found"),
    [
        ("a.txt", "1 bedroom\n10 bedrooms\n2 bedrooms\n", ["1 bedroom", "10 bedrooms", "2 bedrooms"]),
        ("a.txt", "1 TB disks\n12 TB disks\n16 TB disks\n", ["1 TB disks", "12 TB disks", "16 TB disks"]),
        ("a.txt", "Sale\n  Hats\n  – 50 %\n", ["Sale > Hats", "Sale > – 50 %"]),
        ("a.txt", "C++ > std::map\nC++ > std::set\n", ["C++ > std::map", "C++ > std::set"]),
        ("a.csv", "code,category\n1,A\n2,B\n3,C\n4,D\n10,E\n12,F\n", list("ABCDEF")),
        ("a.csv", "category\nBonn – Rome\nOslo – Bern\n", ["Bonn – Rome", "Oslo – Bern"]),
        ("a.csv", "category,subcategory\nHome,Pans\nN/A,Gifts\n", ["Home > Pans", "N/A > Gifts"]),
        ("a.csv", "name,parent,country code\nWine,,FR\nRed,Wine,FR\n", ["Wine > Red"]),
        ("a.csv", "id,name,parent,taxonomy\n1,Wine,0,category\n2,Red,1,category\n", ["Wine > Red"]),
        ("a.csv", "id,name,parent\n1,Wine,#\n2,Red,1\n", ["Wine > Red"]),
    ],
)
def test_what_only_looks_like_a_code_or_a_mark_is_not_taken_for_one(tmp_path, name, text, found):
    assert leaves(read(write(tmp_path, name, text))) == found
