"""Topics named from the hits, through the engine. All hits are model-written."""

import json
import random
from importlib.resources import files

import pytest

from dcproxy.building.loading import open_model
from dcproxy.classify.engine import Engine
from dcproxy.config.method import MethodSettings
from dcproxy.config.registry import Registry
from dcproxy.contracts.answer import Hit, Search, node_id
from dcproxy.contracts.directory import Listing
from dcproxy.errors import InputError, PluginError
from dcproxy_plugins.groupers.average_link import AverageLink
from dcproxy_plugins.namers.phrases import Phrases
from tests.directories import CARS, CATS, LISTINGS, make_model

REGISTRY = Registry()
CAMERAS = [
    (
        f"Canon EOS {model} review",
        "A digital SLR camera with a fast autofocus, a sharp zoom lens and a large sensor.",
    )
    for model in ("5D", "R6", "90D")
] + [
    (
        "Lenses for the Canon EOS",
        "Telephoto and wide-angle lenses, flash and tripod for digital photographers.",
    ),
    (
        "Used Canon EOS bodies",
        "Second-hand SLR cameras: shutter count, megapixels, viewfinder and battery grip.",
    ),
    ("Which SLR body?", "A digital SLR camera with a zoom lens, a flash and a large sensor."),
]
MYTHS = [
    ("Eos, goddess of the dawn", "In Greek mythology the Titan goddess rises from the ocean before Helios."),
    ("Eos and Tithonus", "The Greek myth of a goddess who begged Zeus to make her mortal lover immortal."),
    ("The children of Eos", "The goddess bore the winds, say Hesiod and the Greek myths of gods and Titans."),
    ("Aurora and Eos", "The Roman goddess and her Greek twin in ancient mythology, among the Olympian gods."),
]
GERMAN = [
    *(
        f"Die Musik in der Schule: {each}"
        for each in ("Lieder", "die Noten", "ein Chor", "die Geige", "der Takt")
    ),
    *(
        f"Die Inklusion an der Schule und {each}"
        for each in ("die Eltern", "das Gesetz", "die Kosten", "der Alltag")
    ),
]
FINNISH = [f"Musiikki on koulussa ja se on {each}" for each in ("hauskaa", "vaikeaa", "kallista")]
GERMAN_GOODS = [
    "Vollmilch",
    "Frische Milch fettarm",
    "Joghurt Erdbeere",
    "Gouda Käse Scheiben",
    "Kaffee gemahlen",
    "Espresso Bohnen",
]
GROCERIES = [
    f"{brand} {item}"
    for brand in ("Organic", "Reduced fat", "Value")
    for item in ("shredded cheddar cheese", "whole milk, half gallon", "tortilla chips", "Greek yogurt")
]
MANUAL = [
    *(
        (f"Sockets: {each}", "Python module and function for the network, with code for the programmer.")
        for each in ("bind", "listen", "accept", "close")
    ),
    *(
        (f"Event loop: {each}", "The asyncio library of the Python programming language runs callbacks.")
        for each in ("timers", "tasks", "signals", "debugging")
    ),
    *(
        (f"Turtle graphics: {each}", "Draw with a turtle from a Python script.")
        for each in ("pen", "shapes", "colours")
    ),
]


@pytest.fixture(scope="module")
def starter():
    return open_model(None, REGISTRY)


def search(query, texts, **more):
    return Search(
        query,
        [Hit(str(n), *([each] if isinstance(each, str) else each)) for n, each in enumerate(texts)],
        **more,
    )


def answer(model, search, explain=False, **settings):
    return Engine(model, MethodSettings(**settings), REGISTRY).classify(search, explain)


def nodes(tree):
    for node in tree:
        yield node
        yield from nodes(node.children)


def test_a_phrase_stands_under_a_category_that_fits(starter):
    found = answer(starter, search("eos", CAMERAS + MYTHS))
    camera, myth = found.hits[0], found.hits[-1]
    assert (camera.path[0], camera.path[-1], camera.category) == ("Technology", "Canon EOS", camera.path[:-1])
    assert myth.category[0] == "Religion and myth"
    [node] = [each for each in nodes(found.tree) if each.path == camera.path]
    assert (node.source, node.id, node.count) == ("hits", node_id(camera.path), 5)
    assert found.hits[5].path == camera.category
    assert not found.calibrated


def test_each_setting_takes_names_from_its_own_source(starter):
    hits = search("eos", CAMERAS + MYTHS)
    assert all(hit.path == hit.category != () for hit in answer(starter, hits, topics="directory").hits)
    by_hits = answer(starter, hits, topics="hits").hits
    assert (by_hits[0].path, {hit.category for hit in by_hits}) == (("Canon EOS",), {()})


def test_a_user_s_model_and_the_paper_keep_to_the_directory(starter, tmp_path):
    own = make_model(tmp_path / "model")
    assert Engine(own, MethodSettings(), REGISTRY).method.topics == "directory"
    assert Engine(starter, MethodSettings(preset="paper"), REGISTRY).method.topics == "directory"


def test_the_dictionary_of_a_model_s_language_is_loaded_before_any_search(tmp_path, monkeypatch):
    model, loaded = make_model(tmp_path, language="french"), []
    monkeypatch.setattr("dcproxy.text.grammar._dictionary_form", lambda _, language: loaded.append(language))
    Engine(model, MethodSettings(topics="directory"), REGISTRY)
    assert loaded == []
    Engine(model, MethodSettings(topics="mixed"), REGISTRY)
    assert loaded == ["fr"]


def test_a_list_s_subject_decides_the_sense_of_a_word(starter):
    paths = {hit.path for hit in answer(starter, search("python", MANUAL)).hits}
    assert len(paths) == 3
    assert not any("Animals" in path for path in paths)
    assert any(path[-1] == "Turtle graphics" for path in paths)


@pytest.mark.parametrize("topics", ["mixed", "directory"])
def test_english_names_abstain_on_other_languages(starter, topics):
    assert {hit.category for hit in answer(starter, search("koulu", FINNISH), topics=topics).hits} == {()}


@pytest.mark.parametrize(
    ("section", "titles"),
    [
        ("de", GERMAN),
        ("de", [f"Bio {each}" for each in GERMAN_GOODS]),
        (
            "fr",
            [
                f"La {each} et le traitement du cancer"
                for each in ("chimiothérapie", "radiothérapie", "tumeur")
            ],
        ),
        ("zh", ["商业银行的信贷风险与利率", "货币政策和银行贷款的关系", "我国银行的存款与利率"]),
        ("groceries", GROCERIES),
        ("general", CAMERAS + MYTHS),
    ],
)
def test_a_list_gets_the_categories_of_its_language_or_subject(starter, section, titles):
    categories = [starter.tree.find(hit.category) for hit in answer(starter, search("", titles)).hits]
    assert starter.sections[section][categories].all()


def test_rules_and_candidates_reach_every_section(starter):
    hits = search("schule", GERMAN)
    first = answer(starter, hits).hits[0].category
    assert all(hit.category[:1] != first[:1] for hit in answer(starter, hits, exclude=[first[0]]).hits)
    assert answer(starter, search("schule", GERMAN[:5], candidates=[first])).hits[0].category == first


def test_every_line_of_the_starter_is_a_described_category_of_a_section(starter):
    assert sum(starter.sections.values())[1:].all()
    assert not starter.known_by.name.any()


def test_one_hit_s_odd_word_does_not_take_it_from_its_kind(starter):
    lines = (files("dcproxy") / "data" / "sample-pages.jsonl").read_text("utf-8").splitlines()
    pages = [page for page in map(json.loads, lines) if page["id"].startswith("jaguar")]
    found = answer(starter, search("jaguar", [(page["title"], page["description"]) for page in pages]))
    [cubs] = [hit for hit, page in zip(found.hits, pages, strict=True) if "Raising cubs" in page["title"]]
    assert cubs.path in {("Animals", "Mammals"), ("Animals", "Mammals", "Wild cats")}


def test_each_language_of_a_list_gets_its_topics(starter):
    found = answer(starter, search("schule eos", [*GERMAN, *CAMERAS, *MYTHS]))
    assert [hit.path[-1].split()[-1] for hit in found.hits[:9]] == ["Musik"] * 5 + ["Inklusion"] * 4
    assert found.hits[9].path[-1] == "Canon EOS"


@pytest.mark.parametrize("text", ["No comment", "Untitled", "Spring"])
def test_one_word_earns_no_category(starter, text):
    assert answer(starter, search("", [text])).hits[0].path == ()


def test_a_stray_hit_of_a_long_list_gets_no_category_of_its_own(starter):
    stray = "Kittens and cats: feeding a pet cat"
    assert answer(starter, search("", [stray])).hits[0].path
    assert answer(starter, search("eos", [*CAMERAS, *MYTHS, stray])).hits[-1].path == ()


def test_an_explanation_has_visible_words_and_says_who_followed(starter):
    hits = search("eos", CAMERAS + MYTHS)
    found = answer(starter, hits, explain=True).hits
    assert found[0].words[:2] == ["canon", "eos"]
    assert not any(hit.followed for hit in found[:5])
    [joined] = answer(
        starter, search("", ["FFmpeg on GitHub over a Wi-Fi router network"]), True, topics="directory"
    ).hits
    assert set() < set(joined.words) <= {"ffmpeg", "github", "wi-fi", "router", "network"}


def test_a_path_of_an_answer_serves_as_a_candidate(starter):
    first = answer(starter, search("eos", CAMERAS + MYTHS)).hits[0]
    again = answer(starter, search("eos", CAMERAS, candidates=[first.path, ("Sockets",)]))
    assert again.hits[0].category == first.category
    free = answer(starter, search("python", MANUAL))
    assert answer(starter, search("python", MANUAL, candidates=[("Sockets",)])).hits == free.hits
    with pytest.raises(InputError, match="not a category"):
        answer(starter, search("", CAMERAS, candidates=[("Nothing", "Canon EOS")]))


def test_a_phrase_never_brings_back_an_excluded_category(starter):
    hits = search("", [f"Music for {each}" for each in ("sleep", "weddings", "study")] + MYTHS)
    assert not any(hit.path[:1] == ("Music",) for hit in answer(starter, hits, exclude=["Music"]).hits)


def test_mixed_splits_a_crowd_of_a_user_s_model_and_leaves_the_rest(tmp_path):
    model = make_model(tmp_path / "model", [*LISTINGS, Listing(CARS, "Sedan lease", "Engine repair")])
    titles = [f"Luxury sedan dealer: {each} {n}" for each in ("winter tyres", "roof racks") for n in range(5)]
    hits = search("", [*titles, "Leopard cubs hunt prey", "Leopard cubs in the rainforest"])
    found = answer(model, hits, topics="mixed").hits
    assert (
        [hit.category for hit in found]
        == [hit.path for hit in answer(model, hits).hits]
        == [CARS] * 10 + [CATS] * 2
    )
    assert [hit.path[3:] for hit in found] == [("Winter tyres",)] * 5 + [("Roof racks",)] * 5 + [()] * 2


def test_a_long_window_is_grouped_as_a_whole(starter):
    found = answer(starter, search("python", MANUAL * 30))
    assert sum(node.count for node in found.tree) == 330
    assert all(len({hit.path for hit in found.hits[first::11]}) == 1 for first in range(11))


@pytest.mark.parametrize("seed", range(30))
def test_the_released_rules_hold_for_any_list(starter, seed):
    dice, topics = random.Random(seed), ["mixed", "hits"][seed % 2]
    words = " ".join([*GERMAN, *map(" ".join, CAMERAS + MANUAL), "卫星导航 อาหาร <b> \0 🐆 - |"]).split()
    texts = [
        [" ".join(dice.choices(words, k=dice.randrange(n))) for n in (5, 20)]
        for _ in range(dice.randrange(60))
    ]
    found = answer(starter, search(dice.choice(words), texts), True, topics=topics, max_groups=6)
    shown = {hit: node.path for node in nodes(found.tree) for hit in node.hits}
    assert len(shown) + found.other.count == len(texts)
    assert len(set(shown.values())) <= 6
    for hit in found.hits:
        assert hit.path[: len(shown.get(hit.id, ()))] == shown.get(hit.id, ())
        assert hit.category in (hit.path, hit.path[:-1])
        assert starter.tree.find(hit.category) is not None
        assert 0 <= hit.confidence <= 1
    for node in nodes(found.tree):
        held = " ".join(" ".join(" ".join(text) for text in texts).replace("\0", " ").split())
        assert node.source == "directory" or node.path[-1].lower()[:4] in held.lower()


@pytest.mark.parametrize(("plugin", "method"), [(AverageLink, "group"), (Phrases, "names")])
def test_a_plugin_that_breaks_its_contract_is_named(starter, monkeypatch, plugin, method):
    monkeypatch.setattr(plugin, method, lambda *_: [0.5])
    with pytest.raises(PluginError, match=plugin.name):
        answer(starter, search("eos", CAMERAS + MYTHS))


def test_a_document_s_category_does_not_depend_on_the_others(starter):
    engine, hits = Engine(starter, MethodSettings(), REGISTRY), search("", CAMERAS + MYTHS + MANUAL).hits
    assert engine.categorise(hits) == [engine.categorise([hit])[0] for hit in hits]


def test_one_shared_word_names_short_hits_and_brings_no_category_of_its_own():
    lines = {
        "voice": ["female voice", "the girl voice", "the male voice", "a deeper voice", "your old voice"],
        "insurance": ["insurance plans", "to a new insurance plan", "my insurance", "insurance firms"],
        "mode": ["to whisper mode", "off whisper mode", "over to whisper mode", "on whisper mode"],
    }
    hits = [Hit(f"{key}: {text}", f"switch {text}") for key, texts in lines.items() for text in texts]
    answer = Engine(open_model(None, REGISTRY), MethodSettings(), REGISTRY).classify(Search("switch", hits))
    [path] = {each.path for each in answer.hits if each.id.startswith("voice")}
    assert path[-1] in ("Voice", "Assistant settings")


def test_korean_hits_group_by_their_nouns_whatever_particles_follow(starter):
    titles = [
        f"부산{place} {noun}{particle} {word}"
        for noun, words in (
            ("해수욕장", ("개장", "파도", "모래", "안전")),
            ("영화제", ("개막", "배우", "수상", "예매")),
        )
        for place, particle, word in zip(
            ("의", "에서", "은", ""), ("은", "을", "", "에서"), words, strict=True
        )
    ]
    names = [hit.path[-1] for hit in answer(starter, search("부산", titles)).hits]
    assert ["해수욕장" in name for name in names] == [True] * 4 + [False] * 4
    assert all("영화제" in name for name in names[4:])


def test_a_query_with_senses_outside_a_subject_keeps_the_general_categories(starter):
    paths = [hit.path for hit in answer(starter, search("python", MANUAL + MYTHS + CAMERAS)).hits]
    assert {paths[len(MANUAL)][0], paths[-1][0]} == {"Religion and myth", "Technology"}


@pytest.mark.parametrize("typed", ["choc", "choclate"])
def test_a_query_typed_in_part_or_amiss_gets_the_tree_of_the_whole_word(starter, typed):
    goods = [
        "chip cookies",
        "sandwich cookies",
        "ice cream tub",
        "fudge ice cream",
        "cereal puffs",
        "cereal flakes",
    ]
    titles = [f"{brand} chocolate {each}" for brand in ("Organic", "Value") for each in goods]
    paths = [hit.path for hit in answer(starter, search(typed, titles)).hits]
    assert paths == [hit.path for hit in answer(starter, search("chocolate", titles)).hits]
    assert all(paths)


def test_no_hit_stops_at_a_heading_of_a_subject(starter):
    titles = [
        *("Git rebase conflict on a branch", "Undo a git commit", "Git merge of two branches"),
        *("MySQL join is slow", "MySQL index on a varchar column", "Back up a MySQL table"),
        *("Docker image will not build", "Docker container volumes"),
        *("React hooks and state", "React component props"),
        "Which programming language has the simplest syntax?",
        "Syntax of variables and functions in a programming language",
        *("A library of utility functions", "Helper library with utility functions", "Small utility library"),
    ]
    paths = [hit.path for hit in answer(starter, search("", titles)).hits]
    assert paths[3][0] == "Databases"
    assert not {("Programming languages",), ("Programming techniques and libraries",)} & set(paths)
