import pytest
from click.testing import CliRunner

from dcproxy.classify.engine import Engine
from dcproxy.cli import main
from dcproxy.config.method import MethodSettings
from dcproxy.contracts.answer import Hit
from dcproxy.model.model import Model
from tests.sources import REGISTRY, paths, read, write
from tests.unlabelled import CHINESE, ENGLISH, GERMAN, RUSSIAN, as_file, documents, learn, subjects


def categories(folder):
    tree = Model(folder).tree
    return {tree.path(each) for each in range(1, len(tree))}


def lowest(folder):
    found = categories(folder)
    return sorted(path[-1] for path in found - {path[:-1] for path in found})


def sorted_by(folder, *texts):
    engine = Engine(Model(folder, REGISTRY), MethodSettings(), REGISTRY)
    return engine.categorise([Hit("", text) for text in texts])


@pytest.fixture(scope="module")
def learnt(tmp_path_factory):
    folder = tmp_path_factory.mktemp("learnt")
    saving = "--save", folder / "topics.txt", "--save-listings", folder / "listings.jsonl"
    learn(as_file(folder, documents()), "--out", folder / "model", *saving)
    return folder


def test_each_subject_becomes_a_topic_of_its_name(learnt):
    assert lowest(learnt / "model") == sorted(ENGLISH)
    assert max(map(len, categories(learnt / "model"))) == 2
    found = sorted_by(learnt / "model", "a swarm left the hive", "flour and yeast for a loaf")
    assert [path[-1] for path in found] == ["Beekeeping", "Sourdough"]


@pytest.mark.parametrize("name", ["topics.txt", "listings.jsonl"])
def test_build_reads_back_what_was_saved(learnt, tmp_path, name):
    assert CliRunner().invoke(main, ["build", str(learnt / name), "--out", str(tmp_path)]).exit_code == 0
    assert categories(tmp_path) == categories(learnt / "model")
    assert sorted_by(tmp_path, "a swarm left the hive")[0][-1] == "Beekeeping"


def test_the_order_of_the_documents_and_their_copies_do_not_matter(learnt, tmp_path):
    learn(as_file(tmp_path, documents()[::-1] * 2), "--out", tmp_path / "model")
    assert Model(tmp_path / "model").hash == Model(learnt / "model").hash


@pytest.mark.parametrize(("language", "known"), [("de", GERMAN), ("ru", RUSSIAN), ("zh", CHINESE)])
def test_other_languages(tmp_path, language, known):
    learn(as_file(tmp_path, documents(known, language=language)), "--out", tmp_path / "model")
    assert lowest(tmp_path / "model") == sorted(known)


@pytest.mark.parametrize("count", [2, 9])
def test_the_count_is_obeyed_with_distinct_names(tmp_path, count):
    learn(as_file(tmp_path, documents()), "--count", count, "--out", tmp_path / "model")
    assert len(set(lowest(tmp_path / "model"))) == count


def test_an_earlier_model_keeps_its_paths_and_gains_only_the_new_subject(tmp_path):
    model, old = tmp_path / "model", subjects("Espresso", "Sourdough", "Telescopes", "Mortgages", "Bicycles")
    learn(as_file(tmp_path, documents(old, 20)), "--out", model)
    before, file = categories(model), as_file(tmp_path, documents())
    assert "Added 1 to the kept categories" in learn(file, model, "--out", model)
    after = categories(model)
    assert (before - after, [path[-1] for path in after - before]) == (set(), ["Beekeeping"])
    assert "Added 0" in learn(file, model, "--out", model)
    assert categories(model) == after


def test_a_new_subject_in_the_words_of_an_old_one_is_added(tmp_path):
    model, old = tmp_path / "model", subjects("Espresso", "Sourdough", "Bicycles")
    learn(as_file(tmp_path, documents(old)), "--out", model)
    new = {"Motorcycles": "saddle chain brake helmet throttle exhaust clutch piston"}
    learn(as_file(tmp_path, documents(old | new)), "--keep", model, "--out", model)
    assert lowest(model) == sorted(old | new)


@pytest.mark.parametrize("flag", [(), ("--keep",)])
def test_a_taxonomy_is_kept_and_filled_with_documents(tmp_path, flag):
    lines = "Food > Coffee | espresso, barista\nFood > Bread | sourdough, loaf\nSport > Sailing\n"
    taxonomy, model = write(tmp_path, "mine.txt", lines), tmp_path / "model"
    file = as_file(tmp_path, documents(subjects("Espresso", "Sourdough", "Mortgages")))
    learn(file, *flag, taxonomy, "--out", model, "--save", tmp_path / "all.txt")
    assert paths(read(tmp_path / "all.txt")) == [*paths(read(taxonomy)), "Mortgages"]
    assert sorted_by(model, "portafilter and crema") == [("Food", "Coffee")]


@pytest.mark.parametrize(
    ("made", "flags", "cause"),
    [
        (documents(each=1), (), "at least 10 different documents"),
        (documents()[:1] * 50, (), "the sample has 1"),
        (documents(), ("--count", 100), "100 topics need at least 300"),
        ([{"id": number, "price": 3} for number in range(20)], (), "no text among id, price"),
        ([{"title": f"{at % 7}00 {at % 5}11 {at}"} for at in range(60)], (), "only numbers or codes"),
        (documents(), ("--save", "documents.jsonl"), "is one of the sources"),
        (documents(), ("--save", "nowhere/topics.txt"), "its folder does not exist"),
        (documents(), ("--namer-url", "http://127.0.0.1:1/v1"), "both the namer's url and its model"),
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
