"""A hierarchy is found by a table's values, or else named; it is never lost."""

import json
import random

import pytest
from openpyxl import Workbook
from openpyxl.styles import Alignment

from dcproxy.errors import InputError
from tests.sources import leaves, paths, read, write

TREE = ["Land > Crops > Rye", "Land > Woods", "Sea > Fish"]
NAMES = ["Land", "Crops", "Rye", "Woods", "Sea", "Fish"]
DEPTHS = [0, 1, 2, 1, 0, 1]


@pytest.fixture
def table(tmp_path):
    return lambda text, name="a.csv", **options: read(write(tmp_path, name, text), options=options)


def rows(header, *columns):
    """Each column is a list, or its cells with commas between."""
    cells = [each.split(",") if isinstance(each, str) else each for each in columns]
    return "\n".join([header, *(",".join(map(str, row)) for row in zip(*cells, strict=True))]) + "\n"


@pytest.mark.parametrize(
    "text",
    [
        rows("Key,Parent key,Code,Title", "1,2,3,4,5,6", ",1,2,1,,5", "A,9,8,7,B,6", NAMES),
        rows("CatID,CatLevel,CatName,CatParentID", "7,3,9,4,8,2", "1,2,3,2,1,2", NAMES, "7,7,3,7,8,8"),
        rows("Nummer,Gehört zu,Thema", "1,2,3,4,5,6", "0,1,2,1,0,5", NAMES),
        rows("uid,under,category", "k7,k3,k9,k4,k8,k2", "k7,k7,k3,k7,k8,k8", NAMES),
        rows("id,parent,name", "1,2,3,4,5,6", ",1.0,2.0,1.0,,5.0", NAMES),
        rows("Nummer,Oben,Thema", "1,2,3,4,5,6", ",1.0,2.0,1.0,,5.0", NAMES),
        rows("Key,Parent key,Title", "1.0,2.0,3.0,4.0,5.0,6.0", ",1,2,1,,5", NAMES),
        rows("01,Land", "011,0111,012,02,021", ["Crops", "Rye", "Woods", "Sea", "Fish"]),
        rows("Term,Belongs to", NAMES, ",Land,Crops,Land,,Sea"),
        rows("slug,name,parent", "l,c,r,w,s,f", NAMES, ",l,c,l,,s"),
        rows("id,name,parent_id:id,parent name", "1,2,3,4,5,6", NAMES, ",1,2,1,,5", ",Land,Crops,Land,,Sea"),
        rows("Gliederung,Thema,Seiten", "A,A.1,A.1.1,A.2,B,B.1", NAMES, "9,4,2,5,7,7"),
        rows("id,name", "10,1010,101010,1020,15,1510", NAMES),
        rows("code,title", "10000000,10100000,10101500,10110000,11000000,11100000", NAMES),
        rows("code,title", "A,10000000,10100000,11000000,B,20000000", NAMES),
        rows("CODE,EN", "30000000-9,30100000-0,30110000-3,30200000-1,31000000-6,31100000-7", NAMES),
        rows("Code,Name", "1000,1100,1110,1200,2000,2100", NAMES),
        rows("id,parent_id,category,title", "1,2,3,4,5,6", ",1,2,1,,5", NAMES, [f"Buy {n}" for n in NAMES]),
        rows("Tree depth,Name", DEPTHS, NAMES),
        "# Exported in May\n# By the shop\n" + rows("Level,Name", DEPTHS, NAMES),
        "```csv\n" + rows("Level,Name", DEPTHS, NAMES) + "```\n",
        rows("Category,Items", ["  " * d + n for d, n in zip(DEPTHS, NAMES, strict=True)], "9,4,2,5,7,7"),
        rows("id,name", "1,2,3,4,5,6", ["\xa0\xa0" * d + n for d, n in zip(DEPTHS, NAMES, strict=True)]),
        rows("category", ["— " * d + n for d, n in zip(DEPTHS, NAMES, strict=True)]),
        rows("Category,,", ["," * d + n for d, n in zip(DEPTHS, NAMES, strict=True)]),
        rows("Land,,", ["," * d + n + "," * (2 - d) for d, n in zip(DEPTHS[1:], NAMES[1:], strict=True)]),
    ],
)
def test_the_values_show_the_hierarchy(table, text):
    assert leaves(table(text)) == TREE


@pytest.mark.parametrize("seed", range(20))
def test_any_tree_is_read_whatever_its_columns_are_called_and_its_rows_order(table, seed):
    dice = random.Random(seed)
    ids, found, lines = dice.sample(range(1000, 99999), 40), [], []
    for at, key in enumerate(ids):
        up = dice.randrange(at) if at > 2 else None
        found.append(f"Kind {at}" if up is None else f"{found[up]} > Kind {at}")
        lines.append(
            {"a": dice.randrange(9), "b": (up is not None and ids[up]) or "", "c": key, "d": f"Kind {at}"}
        )
    dice.shuffle(lines)
    text = rows("Rang,Oben,Schlüssel,Wort", *zip(*(line.values() for line in lines), strict=True))
    assert sorted(paths(table(text))) == sorted(paths(table(json.dumps(lines), "a.json"))) == sorted(found)


def test_naming_the_column_of_names_keeps_the_hierarchy(table):
    text = rows("Key,Up,Alpha,Beta", "11,12,13,14,15,16", ",11,12,11,,15", NAMES, [n.upper() for n in NAMES])
    with pytest.raises(InputError, match=r"'Up' shows a hierarchy.*'Alpha' or 'Beta'.*--option path=NAME"):
        table(text)
    assert leaves(table(text, path="Alpha")) == TREE
    assert paths(table(text, path="Alpha", parent="none")) == NAMES


@pytest.mark.parametrize(
    ("text", "column", "found"),
    [
        (rows("id,category,up", "1,2,3,4,5,6", NAMES, "1,1,2,1,5,5"), "up", TREE),
        (rows("category,tier no", NAMES, DEPTHS), "tier no", TREE),
        (rows("Marks,category", ["- " * depth for depth in DEPTHS], NAMES), "Marks", TREE),
        (
            rows("category", [" " * min(d, 1) + n for d, n in zip(DEPTHS, NAMES, strict=True)]),
            "category",
            None,
        ),
        ("category,Broader term\nRye,Crops\nOats,Crops\n", "Broader term", ["Crops > Oats", "Crops > Rye"]),
        ("id,category\n10,Land\n1010,Rye\n15,Sea\n1510,Fish\n", "id", ["Land > Rye", "Sea > Fish"]),
    ],
)
def test_a_doubtful_sign_stops_the_build_until_an_option_decides(table, text, column, found):
    with pytest.raises(InputError, match=rf"would be flat, but '{column}'.*'parent={column}'.*parent=none"):
        table(text)
    assert all(" > " not in path for path in paths(table(text, parent="none")))
    nested = leaves(table(text, parent=column))
    assert nested == found if found else "Land > Crops" in nested


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (rows("category,level", sorted(NAMES), "2,2,1,3,1,2"), "'level' numbers levels"),
        (rows("category,level", NAMES, "1,2,?,2,1,2"), "'level' numbers levels"),
        (rows("key,category,up", "11,12,13,14,15,16", NAMES, ",11,12,#REF!,,15"), "'up' may hold their"),
        (rows("code,category", "10000000,10001681,10101500,10000321,70000000,70010100", NAMES), "padded"),
        (rows("key,category,parent key", "1,2,3,4,5,6", NAMES, ",1,2,1,,9"), "no row has the parent '9'"),
    ],
)
def test_signs_that_make_no_tree_are_named(table, text, message):
    with pytest.raises(InputError, match=message):
        table(text)


@pytest.mark.parametrize(
    "other", ["1,1,1,1,1,1", "0,1,1,0,1,1", "3,1,2,6,4,5", "0,1,2,3,4,5", "5,3,2,9,40,0", "Sea,,,,Land,"]
)
def test_flags_ranks_counts_and_cross_references_are_no_parents(table, other):
    assert paths(table(rows("id,category,other", "1,2,3,4,5,6", NAMES, other))) == NAMES


def test_the_parents_of_listings_categories_are_not_passed_over(table):
    text = rows("title,category,parent", "a,b,c,d", "Rye,Rye,Cod,Cod", "Crops,Crops,Fish,Fish")
    with pytest.raises(InputError, match=r"--option 'path=\[parent, category\]'"):
        table(text)
    assert leaves(table(text, path=["parent", "category"])) == ["Crops > Rye", "Fish > Cod"]
    variants = rows("title,category,parent", "a,b,c,d", "Rye,Rye,Cod,Cod", ",a,,c")
    assert leaves(table(variants)) == leaves(table(text, parent="none")) == ["Cod", "Rye"]


def test_a_table_without_a_header_loses_no_first_row(table):
    with pytest.raises(InputError, match="without a header"):
        table(rows("land,,Land", "crops,rye,sea", "land,crops,", "Crops,Rye,Sea"))


def test_names_without_a_code_stand_under_the_last_code(table):
    text = "Our scheme\nA. Land\nA.1 Crops\nRye\n3D mazes\nA.2 Woods\nB. Sea\nB.1 Fish\n- TV fish\n"
    found = ["Land > Crops > 3D mazes", "Land > Crops > Rye", "Land > Woods", "Sea > Fish > TV fish"]
    assert leaves(table(text, "a.txt")) == found
    assert leaves(table("A. land\nA.1 crops\nrye\nA.2 woods\n", "a.txt")) == [
        "land > crops > rye",
        "land > woods",
    ]


def test_serial_codes_stand_under_the_padded_code_above_them(table):
    codes = ["50000000", "50100000", "50100100", "10005917", "10000200", "50100200", "10006001"]
    names = ["Food", "Fruit", "Berries", "Currants", "Sloes", "Citrus", "Limes"]
    text = "".join(f"{code}\t{name}\n" for code, name in zip(codes, names, strict=True))
    assert leaves(table(text, "a.tsv")) == [
        f"Food > Fruit > {each}" for each in ("Berries > Currants", "Berries > Sloes", "Citrus > Limes")
    ]


def test_padded_codes_of_two_levels_are_read_in_pairs(table):
    text = rows("code,title", "10000000,10100000,10110000", ["Land", "Crops", "Woods"])
    assert leaves(table(text)) == ["Land > Crops", "Land > Woods"]


def test_counting_past_nine_starts_no_level_in_padded_codes(table):
    codes = [10000000, 10100000, 10101500, *range(10101501, 10101560)]
    found = leaves(table(rows("code,title", codes, [f"Kind {code}" for code in codes])))
    assert found == [f"Kind 10000000 > Kind 10100000 > Kind 10101500 > Kind {code}" for code in codes[3:]]


def test_an_outline_whose_marks_repeat_is_refused(table):
    with pytest.raises(InputError, match=r"start with a code.*indent the lines"):
        table("I. Land\nA. Crops\nB. Woods\nII. Sea\nA. Fish\nB. Weed\n", "a.txt")


def test_a_workbooks_indents_are_levels_and_its_notes_no_outline(tmp_path):
    book = Workbook()
    book.active.append(["Nr", "Name"])
    for at, (name, depth) in enumerate(zip(NAMES, DEPTHS, strict=True)):
        book.active.append([at, name])
        book.active.cell(at + 2, 2).alignment = Alignment(indent=depth)
    for title, notes in {
        "Query": [["SELECT a\nWHERE b > 1"]],
        "Notes": [["Notes"], [None, "Ask first"]],
    }.items():
        sheet = book.create_sheet(title)
        for note in notes:
            sheet.append(note)
    book.save(tmp_path / "a.xlsx")
    assert leaves(read(tmp_path / "a.xlsx")) == TREE


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("category,title\n", "it has a header and no rows"),
        ("Nummer,Thema\n", "it has a header and no rows"),
        ("Key,Parent key,Title\n1,,\n2,1,\n", "no row has a value in 'Title'"),
        ("id,parent,name\n1,,\n2,1,\n", "no row has a value in 'name'"),
        ("category,title\n,Wok\n,Mug\n", "no row has a value in 'category'"),
    ],
)
def test_what_a_table_lacks_is_named_and_stops_only_a_build_without_others(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(write(tmp_path, "a.csv", text))
    write(tmp_path, "b.csv", "category\nToys\n")
    assert paths(read(tmp_path, messages=(messages := []))) == ["Toys"]
    assert message in messages[-1]
