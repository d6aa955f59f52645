import pytest
from click.testing import CliRunner

from dcproxy.building.retraining import retrain
from dcproxy.building.teaching import Teaching
from dcproxy.cli import main
from dcproxy.config.root import Config
from dcproxy.contracts.directory import Category, Document, Listing
from dcproxy.errors import ModelError
from dcproxy.model.model import Model
from dcproxy.model.storage import SOURCES, restore_previous
from tests.directories import CARS, CATS, SNAKES, make_model
from tests.sources import REGISTRY, write
from tests.unlabelled import ENGLISH, documents, sorted_by

BEES = [each for each in documents(each=40) if "Beekeeping" in each["title"]]


@pytest.fixture
def folder(tmp_path):
    """A model that has bees among its documents, and no topic for them but Sourdough's `honey`."""
    written = [
        Category((name,), ", ".join(words.split()[:5] + ["honey", "hive"] * (name == "Sourdough")))
        for name, words in ENGLISH.items()
        if name != "Beekeeping"
    ]
    sample = [Document((), each["title"], each["description"]) for each in documents(each=40)]
    return make_model(tmp_path / "model", written + sample).folder


def bees_under(folder, path):
    return sorted_by(folder, *(f"{each['title']} {each['description']}" for each in BEES[5:])).count(path)


def test_five_examples_of_a_new_topic_draw_the_documents_like_them(folder):
    retrain(folder, Config(), REGISTRY, [Listing(("Z",), e["title"], e["description"]) for e in BEES[:5]])
    assert bees_under(folder, ("Z",)) == 35
    assert sorted_by(folder, "flour and yeast for a loaf") == [("Sourdough",)]


def test_a_taught_word_leaves_its_old_topic_and_spreads(folder):
    retrain(folder, Config(), REGISTRY, words={("Farm", "Z"): ["honey", "hive"]})
    assert bees_under(folder, ("Farm", "Z")) > 30


@pytest.mark.parametrize("comma", [", ", "、", "，", "، "])
def test_a_taught_word_leaves_a_list_with_any_comma(comma):
    teaching = Teaching(words=(Category(("Bees",), "honey"),))
    taught = teaching.applied_to([Category(("Bread",), comma.join(["loaf", "honey", "rye"]))])
    assert list(taught) == [Category(("Bread",), "loaf, rye"), Category(("Bees",), "honey")]


def test_a_retraining_replaces_the_last_one_and_can_be_taken_back(folder):
    untaught = Model(folder).hash
    retrain(folder, Config(), REGISTRY, dissolved=[("Sourdough",), ("Never there",)])
    assert Model(folder).tree.find(["Sourdough"]) is None
    assert retrain(folder, Config(), REGISTRY).hash == untaught
    restore_previous(folder)
    assert Teaching.of(Model(folder)).dissolved == (("Sourdough",), ("Never there",))


def test_an_example_replaces_the_listing_of_its_text(tmp_path):
    folder = make_model(tmp_path / "model").folder
    moved = Listing(SNAKES, "Jaguar dealer", "New and used luxury cars, sedan and coupe.")
    retrain(folder, Config(), REGISTRY, [moved])
    model = Model(folder)
    assert [model.sizes[model.tree.find(path)] for path in (CATS, SNAKES, CARS)] == [3, 4, 2]


def test_a_build_says_that_it_replaces_what_was_taught(tmp_path, folder):
    command = [
        "build",
        str(write(tmp_path, "mine.txt", "Food > Bread\nFood > Coffee\n")),
        "--out",
        str(folder),
    ]
    retrain(folder, Config(), REGISTRY, words={("Farm",): ["honey"]})
    assert ["was retrained" in CliRunner().invoke(main, command).stderr for _ in range(2)] == [True, False]


def test_lost_or_damaged_sources_are_named_and_the_model_stays(tmp_path):
    model = make_model(tmp_path / "model")
    model.file(SOURCES).write_bytes(model.file(SOURCES).read_bytes()[:-9])
    with pytest.raises(ModelError, match="damaged"):
        retrain(model.folder, Config(), REGISTRY)
    model.file(SOURCES).unlink()
    with pytest.raises(ModelError, match="does not keep its listings"):
        retrain(model.folder, Config(), REGISTRY)
    assert Model(model.folder).hash == model.hash
