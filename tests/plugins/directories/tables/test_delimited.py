import csv
import io
import random

import pytest

from dcproxy.contracts.directory import Attribution, Category, Listing
from dcproxy.errors import InputError
from tests.sources import only, paths, read, reasons, write

LISTINGS = [Listing(("Home", "Cafés"), "Cup", "Small, white"), Listing(("Home", "Pans"), "Wok", "Steel")]


@pytest.fixture
def table(tmp_path):
    return lambda text, name="a.csv", **options: read(write(tmp_path, name, text), options=options)


@pytest.mark.parametrize(
    "text",
    [
        'path,title,description\nHome > Cafés,Cup,"Small, white"\nHome > Pans,Wok,Steel',
        "\ufeffKategorie;Titel;Beschreibung\r\nHome/Cafés;Cup;Small, white\r\nHome/Pans;Wok;Steel\r\n;;\r\n",
        "Categories\n\nCategory:\tall\nBODY\tProduct Name\tCategory\nSmall, white\tCup\tHome|Cafés\n\t\t\n"
        "Steel\tWok\tHome|Pans\n",
        "sep=|\nname|summary|breadcrumb\nCup|Small, white|Home » Cafés\nWok|Steel|Home->Pans\n".replace(
            "->", " -> "
        ),
        'Level 2, Level 1, Title, Text\nCafés, Home, Cup, "Small, white" \nPans, , Wok, Steel\n',
        "Category;Sub-category;Title;Body (HTML)\nHome;Cafés;Cup;<p>Small, white</p>\nhome;Pans;Wok;Steel\n",
        ";path;title;text\n0;['Home', 'Cafés'];Cup;Small, white\n1;['Home', 'Pans'];Wok;Steel\n",
        "path;title;text\nHome > Cafés;Cup;Small, white\npath;title;text\nHome / Pans;Wok;Steel\n",
        "path;title;text\n\\Home\\Cafés;Cup;Small, white\n# A comment\n\\Home\\Pans\\;Wok;Steel\n",
    ],
)
@pytest.mark.parametrize("name", ["a.csv", "export.txt"])
def test_tables_as_people_save_them(table, text, name):
    assert table(text, name) == LISTINGS


@pytest.mark.parametrize("delimiter", ",;\t|")
def test_any_text_survives_quoting(table, delimiter):
    draw = random.Random(3)
    titles = ["a" + "".join(draw.choices('ab ,;\t|"\né', k=8)) + "z" for _ in range(100)]
    titles = [title for title in titles if " \n" not in title]  # Spaces at the end of a line are dropped.
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(
        [("title", "path"), *((title, "A > B") for title in titles)]
    )
    assert table(text.getvalue()) == [Listing(("A", "B"), title) for title in titles]


def test_a_quotation_mark_is_text_in_a_tsv_without_quoting(table):
    records = table('path\ttitle\nA\t"Big" kite\nA\t"Open\nA\t5" reel\n', "a.tsv")
    assert [listing.title for listing in records] == ['"Big" kite', '"Open', '5" reel']


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "category\nFood, Drink > Tea\nFood, Drink > TV/Video\n",
            ["Food, Drink > Tea", "Food, Drink > TV/Video"],
        ),
        ("A > B\nA > C\n", ["A > B", "A > C"]),
        ("path\nA\nB\nC\nA/D\nB/E\n", ["A", "B", "C", "A > D", "B > E"]),
        (
            'categories,title\n"A > B, C > D",x\nC > E,y\n"A > F, G > H",z\n',
            ["A > B", "C > D", "C > E", "A > F, G > H"],
        ),
        ("id,parent_id,name\n3,2,C\n1,NULL,A\n2,1,B\n", ["A > B > C", "A", "A > B"]),
        ("Category,Parent category\nA,\nB,a\nC,B\n", ["A", "A > B", "A > B > C"]),
        ("Category,Parent category\nB,A\nC,B\nD,A\n", ["A > B", "A > B > C", "A > D"]),
        ("Parent category,Category\nA,C\nB,C\n", ["A > C", "B > C"]),
        ("Parent category,Category,Title\nA,B,x\n,C,y\n", ["A > B", "C"]),
        ("Department,Category,Subcategory,Name\nA,B,C,x\n", ["A > B > C"]),
        ("Segment,Family,Class,Brick,Name\nA,B,C,D,x\n", ["A > B > C > D"]),
        ("category_1,category_10,category_2\nA,C,B\n", ["A > B > C"]),
        ("L1,L2,L3\nA,,\n,B,\n,,C\n,D,\n", ["A", "A > B", "A > B > C", "A > D"]),
        ("text,label\nhello,Greetings\n", ["Greetings"]),
    ],
)
def test_shapes_of_path(table, text, expected):
    assert paths(table(text)) == expected


def test_a_name_that_repeats_the_path_makes_a_category_not_a_listing(table):
    assert table("name,path,keywords\nPans,Home > Pans,wok\n") == [Category(("Home", "Pans"), "wok")]
    assert only(Listing, table("name,path\nA,A\nB,A > B\nC.,A > C\n")) == []


def test_rows_without_a_category_and_totals_are_counted(table):
    records = table("category,title,price\nTotal,,\nToys,Kite,3\n,Cup,4\nTotal,,7\n")
    assert paths(records) == ["Total", "Toys"]
    assert reasons(records) == ["listings without a category", "rows of totals"]


def test_options_name_columns_separators_and_a_missing_header(table):
    assert table("Gruppe,Art,Ware\nA,B,Cup\n", path=["gruppe", "Art"], title="Ware") == [
        Listing(("A", "B"), "Cup")
    ]
    assert table("Cup,A.B\n", header=["title", "path"], separator=".") == [Listing(("A", "B"), "Cup")]
    assert paths(table("category\nTV/Video\nToys\nBooks\n", separator="none"))[0] == "TV/Video"
    assert paths(table("path\nTop/Rock_Bands/A/Ants\n", odp_paths="true")) == ["Rock Bands > Ants"]


def test_the_user_is_told_which_columns_are_read(tmp_path):
    messages = []
    read(write(tmp_path, "a.csv", "Category,Name,Blurb\nA,x,y\n"), messages=messages)
    assert messages[-1].endswith("a.csv: path from Category; title from Name; unused: Blurb")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Gruppe,Ware\nA,Cup\n", "no column is called path.* in 'Gruppe, Ware'.*--option path=NAME"),
        ("google_product_category,product_type\nA,B\n", "could each be the category"),
        ("category,title,category\nA,x,B\n", "two columns are called 'category'"),
        ("category\nTV/Video\nToys\nBooks\n", "is 'TV/Video' a path or one name"),
        ("path,title\nA,x\nA,small, white\n", r"a\.csv:3: 3 cells under a header of 2"),
        ('path,title\nA,"open\nA,x\n', r"a\.csv:2: a quotation mark is not closed"),
        ("l1,l2,l3\nA,,C\n", r"a\.csv:2: 'l2' is blank above 'C'"),
        ("id,parent,name\n1,2,A\n2,1,B\n", "cycle: A > B > A"),
        ("id,parent,name\n1,7,A\n2,,B\n", r"a\.csv:2: no row has the parent '7'"),
        ("id,parent,name\n1,,A\n1,,B\n", r"a\.csv:3: another row has the id '1'"),
        ("name,parent\nC,A\nC,B\nD,C\n", r"a\.csv:4: several rows are called 'C'"),
        ("path,title\n", "is empty"),
    ],
)
def test_what_is_ambiguous_or_broken_is_named(table, text, message):
    with pytest.raises(InputError, match=message):
        table(text)


def test_iab_tiers_give_categories_and_a_credit(table):
    records = table(
        "Relational ID System\t\t\tTiered Categories\t\tExtension\r\n"
        "Unique ID\tParent\tName\tTier 1\tTier 2\t\r\n1\t\tPets\tPets\t\t\r\n"
        "2\t1\tNewts \tPets\tNewts\tX\r\n",
        "a.tsv",
    )
    assert records[1:] == [Category(("Pets",)), Category(("Pets", "Newts"))]
    assert "IAB" in only(Attribution, records)[0].text
