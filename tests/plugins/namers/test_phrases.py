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
        found = Phrases(PhraseOptions(least_rating=0.5), model).names(
            Reading(Search(query, hits), model), places[:-1]
        )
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
    assert names("", narrow, wide) == [["Language teacher"] * 3, ["Teacher"] * 2]


def test_an_everyday_query_word_is_no_part_of_a_name(names):
    titles = [f"how is the weather going to be in {place}" for place in ("Rome", "Oslo", "Lima")]
    assert names("going", titles) == [["Weather"] * 3]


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
    assert found == ["James M. Cain"] * 3


@pytest.mark.parametrize("place", range(4))
@pytest.mark.parametrize(
    ("usual", "odd"), [("USS Hornet", "USS HORNET"), ("Buchführung", "Büchführung"), ("Wi-Fi", "Wi Fi")]
)
def test_a_name_has_its_commonest_spelling_wherever_the_odd_one_stands(names, usual, odd, place):
    words = enumerate(["tyres", "glue", "moss", "zinc"])
    titles = [f"{odd if number == place else usual}: {word}" for number, word in words]
    assert names("", titles) == [[usual] * 4]


def around(phrase, ends=("tyres", "glue", "moss", "zinc")):
    """Titles that share nothing but the phrase."""
    return [f"{phrase}: {word}" for word in ends]


@pytest.mark.parametrize(
    ("titles", "name"),
    [
        ([f"a {each} in New York" for each in ("flat", "job", "walk")], "New York"),
        ([f"{each} in Old Town San Diego" for each in ("Tacos", "Parking", "Ghosts")], "Old Town San Diego"),
        ([f"Diapers Size {each}" for each in (1, 2, 4, 5)], "Diapers"),
        ([f"glibc provides {each}" for each in ("malloc", "locales", "threads")], "Glibc"),
        ([*around("LOGIN")[:3], "moss after login"], "Login"),
        ([*around("MAGENTO")[:3], "moss after Magento"], "Magento"),
        (around("LONDON"), "London"),
        (
            [f"La {each} de la VERSION INFÉRIEURE" for each in ("ville", "cantine", "loi")],
            "Version inférieure",
        ),
        (around("star"), "Star"),
        *((around(word), word) for word in ("Studio", "Quota", "PuTTY")),
        ([f"{each} sold at Six Flags" for each in ("tyres", "glue", "moss")], "Six Flags"),
        (around("Choice AND Competition"), "Choice and competition"),
        (around("iPhone"), "iPhone"),
        (around("os.path"), "os.path"),
        (
            [
                *(f"Unter dem Kühlschrank steht Wasser und {each}" for each in ("Eis", "Öl")),
                "Der Kühlschrank",
            ],
            "Kühlschrank",
        ),
        ([f"Die {each} bei den Hunden" for each in ("Zucht", "Haltung", "Räude")], "Hund"),
        ([f"Kun hän on kirjastossa ja {each}" for each in ("lukee", "nukkuu", "laulaa")], "Kirjasto"),
        ([f"Он был в СССР и {each}" for each in ("читал", "спал", "пел")], "СССР"),
        ([f"Это уже наша больница, а не {each}" for each in ("дом", "парк", "цирк")], "Больница"),
        ([f"Kun hän ja Alonso {each}" for each in ("lukee", "nukkuu", "laulaa")], "Alonso"),
        ([f"L'école et la {each}" for each in ("ville", "cantine", "loi")], "École"),
    ],
)
def test_a_name_is_a_whole_noun_phrase_in_its_dictionary_form(names, titles, name):
    assert set(names("", titles, others=[])[0]) == {name}


@pytest.mark.parametrize(
    "titles",
    [
        [f"tyres in North {each}" for each in ["Korea"]] + ["glue of North Dakota", "North Carolina moss"],
        [f"Am Samstag ist der {each}" for each in ("Markt", "Zirkus", "Umzug")],
        [f"Kun hän voi hakea ja {each}" for each in ("lukee", "nukkuu", "laulaa")],
        [f"Kun hän on geneettinen ja {each}" for each in ("lukee", "nukkuu", "laulaa")],
        [f"Kun hän on Trentonin ja {each}" for each in ("lukee", "nukkuu", "laulaa")],
        [f"Kun hän on kilometrillä ja {each}" for each in ("lukee", "nukkuu", "laulaa")],
        [f"Он уже вскоре, но не {each}" for each in ("читал", "спал", "пел")],
        *map(
            around,
            [
                "DE44500105175407324931",
                "Acct 4481 2290 11",
                "sk9f8a7b6c5d4e3f",
                "ann@mailhost.org",
                "@acme_help",
                "12 Maple Road",
                "Tel 555-014-2299",
                "fuck",
                "jävla",
                "USD",
                "Studies",
                "ください",
                "파일이 있으므로",
                "a" * 40,
                "RT",
            ],
        ),
    ],
)
def test_fragments_and_private_or_rude_words_are_never_names(names, titles):
    assert set(names("", titles, others=[])[0]) <= {"", "Acct", "Tel"}


@pytest.mark.parametrize("query", ["choc", "choclate", "chocolates"])
def test_the_query_completed_or_respelt_is_no_name(names, query):
    assert names("", around("Chocolate")) == [["Chocolate"] * 4]
    assert names(query, around("Chocolate")) == [[""] * 4]


def test_the_query_in_another_case_is_no_name(names):
    titles = [f"Det är bilen och den är inte {each}" for each in ("röd", "snabb", "billig")]
    others = [f"Det är inte {each} och den är här" for each in ("blå", "stor", "lång", "tung", "kall")]
    assert names("", titles, others=others) == [["Bil"] * 3]
    assert names("bil", titles, others=others) == [[""] * 3]


def test_a_short_closing_line_names_nothing(names):
    def tickets(form):
        return [(f"Broken {each}", form.format(each)) for each in ("desk", "lamp", "door", "tap")]

    assert names("broken", tickets("My iPhone and the {}")) == [["iPhone"] * 4]
    assert names("broken", tickets("The {}. Sent from my iPhone")) == [[""] * 4]


def test_a_heading_or_a_signature_names_nothing_but_repeated_sentences_still_do(names):
    signature = "Mara Quill, Northwind Fittings, accepts no liability for what this message may hold."
    sentences = [
        "The {} stopped in the middle of the night again.",
        "Nobody in our office can get the {} to start.",
        "We would like to send the {} back to you now.",
    ]
    groups = [
        [("Helpdesk ticket", f"{each.format(thing)} {signature}") for each in sentences * 3]
        for thing in ("printer", "router")
    ]
    assert names("", *groups, others=[]) == [["Printer"] * 9, ["Router"] * 9]


def test_a_proper_name_takes_no_hit_that_lacks_it(names):
    cabs = [f"Call a Yellow Cab to the {each}" for each in ("airport", "station", "harbour", "hotel")]
    assert names("", [*cabs, "Pastrami at the corner deli"]) == [["Yellow Cab"] * 4 + [""]]


def test_the_wider_name_wins(names):
    titles = [f"winners of the Arnold Strongman Classic in {each}" for each in ("Ohio", "Spain", "Brazil")]
    titles += [f"{each} for a strongman" for each in ("Diet", "Stones", "Belts", "Yokes", "Logs")]
    assert names("", titles) == [["Strongman"] * 8]


def test_names_that_differ_in_a_number_stay_apart(names):
    groups = ([f"{each} on Ubuntu {version}" for each in ("tyres", "glue", "moss")] for version in (20, 22))
    assert [set(each) for each in names("", *groups)] == [{"Ubuntu 20"}, {"Ubuntu 22"}]
