"""Names for given groups of model-written hits."""

import numpy as np
import pytest

from dcproxy.classify.reading import Reading
from dcproxy.contracts.answer import Hit, Search
from dcproxy.testing import NamerContract
from dcproxy_plugins.namers.phrases import PhraseOptions, Phrases
from tests.directories import make_model

OTHERS = ["Pension funds explained", "A walk in the Alps", "Baking rye bread", "Violin lessons"]


class TestContract(NamerContract):
    plugin = Phrases


@pytest.fixture(scope="module")
def names(tmp_path_factory):
    model = make_model(tmp_path_factory.mktemp("phrases") / "model", train=False)

    def names(query, *groups, others=OTHERS):
        """The name of each hit of each group. A hit is a title, or a title, a snippet and a URL."""
        texts = [*(each for group in groups for each in group), *others]
        hits = [Hit(str(n), *([each] if isinstance(each, str) else each)) for n, each in enumerate(texts)]
        places = np.split(np.arange(len(texts)), np.cumsum(list(map(len, groups))))
        found = Phrases(PhraseOptions(), model).names(Reading(Search(query, hits), model), places[:-1])
        assert not any(found[hit] for hit in places[-1])
        return [[found[hit] for hit in group] for group in places[:-1]]

    return names


@pytest.mark.parametrize(
    ("query", "titles", "name"),
    [
        (
            "eos",
            ["Canon EOS lenses", "CANON EOS: a test", "Flash for the Canon EOS", "Canon EOS 5D"],
            "Canon EOS",
        ),
        ("cain", ["Cain and Abel", "The tale of Cain and Abel", "Cain and Abel in art"], "Cain and Abel"),
        (
            "fahrenheit",
            ["Fahrenheit 451, a novel", "Fahrenheit 451 on film", "Fahrenheit 451"],
            "Fahrenheit 451",
        ),
        ("setup", ["Setup of Wi-Fi", "Wi-Fi: setup", "Slow Wi-Fi after setup"], "Wi-Fi"),
        (
            "sea",
            ["Welcome to Coral Sea", "Welcome to Coral Sea diving", "Welcome to Coral Sea!"],
            "Coral Sea",
        ),
        ("schule", ["Die Musik in der Schule", "Die Musik und die Kinder", "Musik für die Schule"], "Musik"),
        ("школа", ["Музыка в школе", "Музыка и дети", "Музыка для школы"], "Музыка"),
        ("研究", ["卫星导航的研究", "基于卫星导航的定位", "卫星导航与误差"], "卫星导航"),
        ("", ["지하철을 연장", "지하철을 타다", "지하철은 빠르다"], "지하철"),
        ("", ["한옥마을 지도", "한옥마을 숙소", "전주 한옥마을"], "한옥마을"),
        ("ไทย", ["อาหารทะเลของไทย", "ร้านอาหารทะเล", "ราคาอาหารทะเล"], "อาหารทะเล"),
    ],
)
def test_a_group_gets_its_whole_phrase_in_its_own_spelling(names, query, titles, name):
    assert names(query, titles, others=[]) == [[name] * len(titles)]


@pytest.mark.parametrize(
    "hits",
    [
        ["Locust", "The locust", "Locusts"],
        ["Locust: an introduction", "An introduction to zinc", "Introduction"],
        ["Locust home page", "Home page of Ann", "Home page"],
        ["Tyres | Acme Docs", "Glue | Acme Docs", "Moss | Acme Docs"],
        [(f"{word} on Vimeo", "", f"https://vimeo.com/{word}") for word in ("Tyres", "Glue", "Moss")],
        [
            (word, "Our shop stores cookies in your browser to remember your basket")
            for word in ("Tyres", "Glue", "Moss")
        ],
    ],
)
def test_the_query_vague_words_and_furniture_name_nothing(names, hits):
    assert names("locust", hits) == [[""] * 3]


def test_an_english_function_word_does_not_end_a_name_in_text_of_another_language(names):
    filler = ["et non est ut ad {} sed in eu", "{} ac et ex ab ut cum non", "de {} per sed et ad est"]
    hits = [
        (f"Kettle with {part}", text.format(word))
        for part, text, word in zip(
            ("Lid", "Spout", "Whistle"), filler, ("aqua", "ignis", "ferrum"), strict=True
        )
    ]
    assert names("", hits, others=[]) == [["Kettle"] * 3]


def test_a_word_inside_compounds_counts(names):
    titles = [
        "Das Recht der Stadt",
        "Recht und Ordnung",
        "Das Steuerrecht",
        "Zivilrecht für alle",
        "Das Arbeitsrecht",
    ]
    assert names("", titles, others=["Die Alpen und der See"]) == [["Recht"] * 5]


def test_a_phrase_that_few_hold_does_not_name_the_rest(names):
    [found] = names(
        "",
        [
            "Zebra finch song",
            "Zebra finch diet",
            *(f"{word} x" for word in ["tin", "oak", "gas", "ink", "wax", "fog"]),
        ],
    )
    assert set(found[2:]) == {""}


def test_a_mixed_group_splits_into_subtopics(names):
    titles = [f"Mortgage rates in {place}" for place in ("May", "Ohio", "Spain", "Japan")]
    titles += [f"Sourdough starter {word}" for word in ("care", "smell", "jar")]
    assert names("", titles) == [["Mortgage rates"] * 4 + ["Sourdough starter"] * 3]


def test_groups_that_mean_the_same_get_one_name(names):
    first, second = names(
        "", ["Sockets in C", "Sockets and ports", "Raw sockets"], ["Close a socket", "A socket hangs"]
    )
    assert set(first) == set(second) == {"Sockets"}


def test_a_narrower_name_is_not_given_to_a_wider_group(names):
    narrow, wide = (
        [f"{each} language teacher" for each in ("Sign", "Modern", "Old")],
        ["Art teacher", "Drama teacher"],
    )
    assert names("", narrow, wide) == [["language teacher"] * 3, ["teacher"] * 2]


def test_an_everyday_query_word_is_no_part_of_a_name(names):
    titles = [f"how is the weather going to be in {place}" for place in ("Rome", "Oslo", "Lima")]
    assert names("going", titles) == [["weather"] * 3]


@pytest.mark.parametrize(
    ("query", "titles"),
    [
        ("Windows 11", ["Windows 11 tyres", "Glue for Windows 11", "Windows 11 and moss"]),
        ("", ["Tyres, chapter 2", "Chapter 2: glue", "Chapter 2 on moss"]),
        ("", ["A room on April 10", "April 10 in Oslo", "A van for April 10"]),
        ("istanbul", ["İstanbul'un camileri", "İstanbul'un haritası", "İstanbul'un köprüleri"]),
        ("", ["Например, шины", "Клей, например", "Например, мох"]),
        ("owe", ["how much do i owe", "how much is a van", "too much of it"]),
        ("", ["Economic tyres", "Economic glue", "Economic moss", "Economic zinc"]),
        (
            "",
            [
                "Soziale Kosten und die Stadt",
                "Soziale Medien für das Kind",
                "Soziale Berufe",
                "Soziale Normen",
            ],
        ),
    ],
)
def test_forms_of_the_query_dates_and_lone_adjectives_name_nothing(names, query, titles):
    assert names(query, titles) == [[""] * len(titles)]


def test_a_noun_with_an_adjective_s_ending_still_names(names):
    titles = ["Music for tyres", "Glue and music", "Music of moss", "Music teachers"]
    assert names("", titles) == [["Music"] * 4]


def test_a_name_does_not_end_in_an_initial(names):
    [found] = names("cain", ["James M. Cain", "Novels of James M. Cain", "James M. Cain: a life"])
    assert found == ["James"] * 3


@pytest.mark.parametrize("place", range(4))
@pytest.mark.parametrize(
    ("usual", "odd"), [("USS Hornet", "USS HORNET"), ("Buchführung", "Büchführung"), ("Wi-Fi", "Wi Fi")]
)
def test_a_name_has_its_commonest_spelling_wherever_the_odd_one_stands(names, usual, odd, place):
    words = enumerate(["tyres", "glue", "moss", "zinc"])
    titles = [f"{odd if number == place else usual}: {word}" for number, word in words]
    assert names("", titles) == [[usual] * 4]
