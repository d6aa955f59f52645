import random

import pytest
from click.testing import CliRunner

from dcproxy.building.learning.report import read_report
from dcproxy.building.retraining import retrain
from dcproxy.building.starter import read_lines, starter_files
from dcproxy.cli import main
from dcproxy.config.root import Config
from dcproxy.contracts.directory import Listing
from dcproxy.model.model import Model
from tests.sources import REGISTRY, paths, read, write
from tests.unlabelled import (
    ENGLISH,
    GERMAN,
    GROCERIES,
    RUSSIAN,
    as_file,
    categories,
    documents,
    learn,
    lowest,
    sorted_by,
    subjects,
    texts,
)

# No built-in directory knows these, so they are named by their phrases.
MODULES = {
    "Zorblat": "quenk flimber wostle grindal pexor nuvish tarbo skellit",
    "Frobnik": "dwarble yintle mosk plenth ruvald kibbet snorle vasp",
    "Quuxer": "harnick bloost cremble jovax tweld umbrit ganth lorp",
}


@pytest.fixture(scope="module")
def learnt(tmp_path_factory):
    """A grocer who also has documents on three things that no directory knows."""
    folder = tmp_path_factory.mktemp("learnt")
    saving = "--save", folder / "topics.txt", "--save-listings", folder / "listings.jsonl"
    learn(as_file(folder, grocer() + documents(MODULES, 12)), "--out", folder / "model", *saving)
    return folder


def grocer(each=30):
    """No title holds the name of its aisle."""
    made = documents(GROCERIES, each)
    return [entry | {"title": entry["title"].partition(" and the ")[2]} for entry in made]


def test_the_directory_names_what_it_covers_and_phrases_name_the_rest(learnt):
    found = sorted_by(learnt / "model", "mild cheddar and gouda", "a salmon fillet", "flimber for a wostle")
    assert (found[0], found[2]) == (("Dairy and eggs", "Cheese"), ("Zorblat",))
    assert "fish" in found[1][-1].lower()
    assert set(MODULES) < set(lowest(learnt / "model"))


def test_unused_leaves_and_other_directories_stay_out(learnt):
    assert len(lowest(learnt / "model")) <= len(MODULES) + 2 * len(GROCERIES)
    assert sorted_by(learnt / "model", "Parliament debates the budget", "baby wipes") == [(), ()]


@pytest.mark.parametrize("name", ["topics.txt", "listings.jsonl"])
def test_build_reads_back_what_was_saved(learnt, tmp_path, name):
    assert CliRunner().invoke(main, ["build", str(learnt / name), "--out", str(tmp_path)]).exit_code == 0
    assert categories(tmp_path) == categories(learnt / "model")
    assert sorted_by(tmp_path, "flimber for a wostle") == [("Zorblat",)]


def test_the_order_of_the_documents_and_their_copies_do_not_matter(learnt, tmp_path):
    learn(as_file(tmp_path, (grocer() + documents(MODULES, 12))[::-1] * 2), "--out", tmp_path / "model")
    assert Model(tmp_path / "model").hash == Model(learnt / "model").hash


def test_a_few_documents_that_fill_no_leaf_take_their_branch(tmp_path):
    leaves = [each for each in read_lines(starter_files()["groceries"]) if each.path[:-1] == ("Snacks",)]
    snacks = [{"title": word} for leaf in leaves for word in leaf.words.split(", ")[:2]]
    learn(as_file(tmp_path, grocer(12) + snacks), "--out", tmp_path / "model")
    assert [path for path in categories(tmp_path / "model") if path[0] == "Snacks"] == [("Snacks",)]


def test_a_language_with_a_directory_gets_its_names(tmp_path):
    german = {
        "Käse": "Gouda Emmentaler Camembert Mozzarella Frischkäse Parmesan Feta Brie",
        "Integral": "Analysis Integralrechnung Grenzwert Ableitung Funktionalanalysis",
    }
    learn(as_file(tmp_path, documents(german, language="de")), "--out", tmp_path / "model")
    found = sorted_by(tmp_path / "model", "Gouda und Brie", "Der Grenzwert der Ableitung")
    assert [path[0] for path in found] == ["Lebensmittel", "Mathematik"]


def test_a_language_without_one_gets_phrases(tmp_path):
    learn(as_file(tmp_path, documents(RUSSIAN, language="ru")), "--out", tmp_path / "model")
    assert categories(tmp_path / "model") == {(name,) for name in RUSSIAN}


@pytest.mark.parametrize("form", ["{} und {} zur {} der {}", "Zur {} und {} auf der {} mit {}"])
def test_the_function_words_of_titles_in_another_language_name_no_topic(tmp_path, form):
    draw, words = random.Random(0), " ".join(GERMAN.values()).split()
    text = "This is the {} of a {}, and it has been in the {} for all of those who were with them."
    fillers = " ".join(ENGLISH.values()).split()
    translated = [
        {"title": form.format(*draw.sample(words, 4)), "description": text.format(*draw.sample(fillers, 3))}
        for _ in range(40)
    ]
    learn(as_file(tmp_path, documents(MODULES) + translated), "--out", tmp_path / "model")
    names = set(lowest(tmp_path / "model"))
    edges = {name.lower().split()[end] for name in names for end in (0, -1)}
    assert set(MODULES) <= names
    assert edges & {"und", "zur", "der", "auf", "mit"} == set()


def test_a_directory_that_shares_only_ambiguous_words_is_not_used(tmp_path):
    borrowed = {
        name: f"{words} {more}"
        for (name, words), more in zip(MODULES.items(), ["logging", "string", "cookies"], strict=True)
    }
    learn(as_file(tmp_path, documents(borrowed)), "--out", tmp_path / "model")
    assert categories(tmp_path / "model") == {(name,) for name in MODULES}


@pytest.mark.parametrize("person", ["Maria Kowalczyk", "Mr Okonkwo", "anna@example.org"])
def test_no_topic_is_named_after_a_person(tmp_path, person):
    known = {person: MODULES["Zorblat"]} | {name: MODULES[name] for name in ("Frobnik", "Quuxer")}
    learn(as_file(tmp_path, documents(known)), "--out", tmp_path / "model")
    names = " ".join(lowest(tmp_path / "model")).lower()
    assert "frobnik" in names
    assert not any(word in names for word in ("maria", "kowalczyk", "okonkwo", "anna", "example"))


def test_the_count_is_a_limit(tmp_path):
    learn(as_file(tmp_path, grocer()), "--count", 2, "--out", tmp_path / "model")
    assert len(lowest(tmp_path / "model")) == 2


def test_a_count_that_is_not_reached_changes_nothing(learnt, tmp_path):
    learn(as_file(tmp_path, grocer() + documents(MODULES, 12)), "--count", 300, "--out", tmp_path / "model")
    assert lowest(tmp_path / "model") == lowest(learnt / "model")


def test_learning_again_keeps_the_topics_and_adds_only_the_new_subject(tmp_path):
    model, old = tmp_path / "model", {name: MODULES[name] for name in ("Frobnik", "Quuxer")}
    learn(as_file(tmp_path, documents(old)), "--out", model)
    file = as_file(tmp_path, documents(old) + documents({"Zorblat": MODULES["Zorblat"]}))
    assert "0 topics added" in learn(file, "--out", model, "--no-new")
    assert CliRunner().invoke(main, ["restore", str(model)]).exit_code == 0
    said = learn(file, "--out", model)
    assert ("1 topics added, 0 removed" in said, "+ Zorblat" in said) == (True, True)
    file = as_file(tmp_path, documents({name: MODULES[name] for name in ("Frobnik", "Zorblat")}))
    learn(file, "--out", model)
    assert lowest(model) == sorted(MODULES)
    assert "- Quuxer" in learn(file, "--out", model, "--fresh")


@pytest.mark.parametrize("seed", range(2))
def test_after_a_small_change_the_other_documents_keep_their_topics(tmp_path, seed):
    """Each document mixes two aisles, so many lie near a border."""
    dice, words, model = (
        random.Random(seed),
        [each.split() for each in GROCERIES.values()],
        tmp_path / "model",
    )
    made = [
        {
            "title": " ".join(
                word for own in dice.sample(words, 2) for word in dice.sample(own, dice.randint(1, 3))
            )
        }
        for _ in range(1320)
    ]
    learn(as_file(tmp_path, made[:1200]), "--out", model)
    first, paths_before, before = (
        Model(model).hash,
        categories(model),
        sorted_by(model, *texts(made[120:1200])),
    )
    learn(as_file(tmp_path, made[12:1212]), "--out", model)
    assert Model(model).hash == first
    learn(as_file(tmp_path, made[120:]), "--out", model)
    assert (Model(model).hash != first, categories(model)) == (True, paths_before)
    after = sorted_by(model, *texts(made[120:1200]))
    assert sum(was != now for was, now in zip(before, after, strict=True)) < 0.08 * len(after)


def test_learning_again_keeps_the_encoder_and_language_unless_others_are_given(tmp_path):
    model, file = tmp_path / "model", as_file(tmp_path, documents(MODULES, 12))

    def recipe_after(*flags):
        learn(file, "--out", model, *flags)
        return Model(model).manifest.encoder["name"], Model(model).word_settings.language

    assert recipe_after("--encoder", "terms", "--language", "german") == ("terms", "german")
    assert recipe_after() == ("terms", "german")
    assert recipe_after("--encoder", "static") == ("static", "german")
    assert recipe_after("--language", "auto") == ("static", "english")


def test_learning_again_keeps_what_an_editor_taught(tmp_path):
    model, made = tmp_path / "model", documents(MODULES)
    learn(file := as_file(tmp_path, made), "--out", model)
    taught = [Listing(("Mine",), each["title"], each["description"]) for each in made[:5]]
    retrain(model, Config(), REGISTRY, taught, dissolved=[("Quuxer",)])
    learn(file, "--out", model)
    assert lowest(model) == ["Frobnik", "Mine", "Zorblat"]
    assert sorted_by(model, *texts(made[:5])) == [("Mine",)] * 5


@pytest.mark.parametrize("flag", [(), ("--keep",)])
def test_a_taxonomy_is_kept_and_filled_with_documents(tmp_path, flag):
    lines = "Food > Coffee | espresso, barista\nFood > Bread | sourdough, loaf\nSport > Sailing\n"
    taxonomy, model = write(tmp_path, "mine.txt", lines), tmp_path / "model"
    file = as_file(tmp_path, documents(subjects("Espresso", "Sourdough") | {"Zorblat": MODULES["Zorblat"]}))
    learn(file, *flag, taxonomy, "--out", model, "--save", tmp_path / "all.txt")
    assert paths(read(tmp_path / "all.txt")) == [*paths(read(taxonomy)), "Zorblat"]
    assert sorted_by(model, "portafilter and crema") == [("Food", "Coffee")]


def test_the_report_names_what_no_topic_covers(tmp_path):
    lines = "Coffee | espresso, barista, crema, roast\nBread | sourdough, loaf, flour, yeast\n"
    file = as_file(tmp_path, documents(subjects("Espresso", "Sourdough", "Telescopes")))
    said = learn(file, "--keep", write(tmp_path, "mine.txt", lines), "--no-new", "--out", tmp_path / "model")
    assert "Coverage: 67% of 75" in said
    [group] = read_report(tmp_path / "model").uncovered
    assert (group.size, group.words[0], group.samples[0].split()[0]) == (25, "Telescopes", "Telescopes")


@pytest.mark.parametrize(
    ("made", "flags", "cause"),
    [
        (documents(each=1), (), "at least 10 different documents"),
        (documents()[:1] * 50, (), "the sample has 1 of 50; the rest repeat"),
        ([{"id": number, "price": 3} for number in range(20)], (), "no text among id, price"),
        ([{"title": f"{at % 7}00 {at % 5}11 {at}"} for at in range(60)], (), "no phrase names a group"),
        (documents(), ("--no-new",), "leaves no topics"),
        (documents(), ("--save", "documents.jsonl"), "is one of the sources"),
        (documents(), ("--save", "nowhere/topics.txt"), "its folder does not exist"),
        (documents(), ("--teacher", "http://127.0.0.1:1/v1"), "--teacher-model"),
        (documents(), ("--namer-url", "http://127.0.0.1:1/v1", "--namer-model", "m"), "to --teacher and"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(tmp_path, monkeypatch, made, flags, cause):
    monkeypatch.chdir(tmp_path)
    file = as_file(tmp_path, made)
    content = file.read_bytes()
    result = CliRunner().invoke(main, ["learn", str(file), "--out", "model", *map(str, flags)])
    assert result.exit_code
    assert cause in result.stderr
    assert (list(tmp_path.iterdir()), file.read_bytes()) == ([file], content)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", '{"title": "Steel wok", "text": "For frying"}\n' * 3),
        ("a.json", '[{"title": "Steel wok", "text": "For frying"}, {"title": "Kite", "text": "It flies"}]'),
        ("a.csv", "title,text\nSteel wok,For frying\nKite,It flies\n"),
        ("a.txt", "".join(f"{each['title']}. {each['description']}\n" for each in documents())),
    ],
)
def test_build_points_to_learn_when_there_are_no_categories(tmp_path, name, content):
    result = CliRunner().invoke(main, ["build", str(write(tmp_path, name, content)), "--print", "lines"])
    assert result.exit_code
    assert "`dcproxy learn`" in result.stderr
