"""Names in several languages, from the files to an answer's labels."""

import json

import pytest
from click.testing import CliRunner

from dcproxy import build
from dcproxy.building.sources import read_sources
from dcproxy.classify.answer import assemble
from dcproxy.classify.translating import translate
from dcproxy.cli import main
from dcproxy.config.build import BuildSettings
from dcproxy.config.registry import Registry
from dcproxy.contracts.answer import Placement
from dcproxy.contracts.directory import Category, Translation
from dcproxy.model.model import Model
from dcproxy_plugins.directories.editions import language_in_name

ENGLISH = "1 - Garden\n2 - Garden > Spades\n3 - Garden > Tires\n4 - Kitchen\n5 - Kitchen > Kettles\n"
GERMAN = "1 - Garten\n2 - Garten > Spaten\n4 - Küche\n5 - Küche > Wasserkocher\n9 - Küche > Neu\n"
EDITIONS = {"t.en-US.txt": ENGLISH, "t.de-DE.txt": GERMAN, "t.en-GB.txt": ENGLISH.replace("Tires", "Tyres")}
SKOS = "@prefix s: <http://www.w3.org/2004/02/skos/core#> . @prefix : <http://t.example/> .\n"
TREE = ':a s:prefLabel "Garden"@en . :b s:prefLabel "Spades"@en; s:broader :a .\n'
LABELS = ':a s:prefLabel "Garten"@de . :b s:prefLabel "Spaten"@de .\n'
PATHS = [("Garden", "Spades"), ("Garden", "Tires"), ("Kitchen", "Kettles", "Steel")]


def written(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return [folder / name for name in files]


def labels(nodes):
    return [label for node in nodes for label in (node.label, *labels(node.children))]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("editions")
    build(*written(folder, EDITIONS), out=folder / "model")
    return Model(folder / "model")


@pytest.fixture
def answer():
    return assemble("m", [Placement(str(at), path, 1.0) for at, path in enumerate(PATHS)], 10)


@pytest.mark.parametrize("language", ["de", "de-DE", "DE_at"])
def test_labels_are_translated_and_a_missing_name_stays(model, answer, language):
    before = repr(answer)
    german = translate(answer, model, language)
    assert labels(german.tree) == ["Garten", "Spaten", "Tires", "Küche > Wasserkocher > Steel"]
    assert [(node.id, node.path) for node in german.tree] == [(node.id, node.path) for node in answer.tree]
    assert german.hits == answer.hits
    assert repr(answer) == before


@pytest.mark.parametrize("language", [None, "", "fr", "-", "<b>", "en", "en-US"])
def test_an_unknown_language_and_the_models_own_change_nothing(model, answer, language):
    assert translate(answer, model, language) == answer


def test_a_region_has_its_own_names(model, answer):
    assert "Tyres" in labels(translate(answer, model, "en-GB").tree)


def test_a_label_that_an_edit_replaced_stays(model, answer):
    answer.tree[0].label = "Outdoors"
    assert labels(translate(answer, model, "de").tree)[:2] == ["Outdoors", "Spaten"]


def test_a_translation_adds_no_category(model):
    assert model.manifest.categories == 5
    assert sum(model.manifest.skipped.values()) == 1


def test_classify_takes_a_language(model):
    search = json.dumps({"query": "steel", "hits": [{"id": "1", "title": "Kitchen kettles"}]})
    done = CliRunner().invoke(main, ["classify", "-", "--model", model.folder, "--language", "de"], search)
    node = json.loads(done.stdout)["tree"][0]
    assert (node["label"], node["path"]) == ("Küche > Wasserkocher", ["Kitchen", "Kettles"])


@pytest.mark.parametrize(
    "files",
    [
        {"t.ttl": SKOS + TREE + LABELS},
        {"t.ttl": SKOS + TREE, "labels.ttl": SKOS + LABELS},
        {"t.csv": "id,parent,name_en,name_de\n1,,Garden,Garten\n2,1,Spades,Spaten\n"},
        {
            "en/categories.txt": "gid://shopify/C/g : Garden\ngid://shopify/C/g-1 : Garden > Spades\n",
            "de/categories.txt": "gid://shopify/C/g : Garten\ngid://shopify/C/g-1 : Garten > Spaten\n",
        },
    ],
)
def test_each_format_gives_one_tree_and_its_translations(tmp_path, files):
    records = list(read_sources(written(tmp_path, files), Registry(), BuildSettings()))
    assert {each.path for each in records if isinstance(each, Category)} == {("Garden",), PATHS[0]}
    assert Translation(PATHS[0], "de", "Spaten") in records


def test_names_in_the_models_languages_are_typical_words(tmp_path):
    files = written(tmp_path, EDITIONS)
    both = BuildSettings(words={"language": "english,german"})
    assert Category(PATHS[0], "Spaten") in read_sources(files, Registry(), both)
    assert Category(PATHS[0], "Spaten") not in read_sources(files, Registry(), BuildSettings())


def test_a_translation_without_a_language_is_pointed_out(tmp_path):
    said = []
    files = written(tmp_path, {"one.txt": ENGLISH, "two.txt": GERMAN})
    list(read_sources(files, Registry(), BuildSettings(), progress=said.append))
    assert any("end its name with its language" in line for line in said)


@pytest.mark.parametrize(
    ("name", "tag"),
    [
        ("taxonomy-with-ids.de-DE.txt.gz", "de-de"),
        ("dist/pt-BR/categories.txt", "pt-br"),
        ("de/taxonomy_fr.txt", "fr"),
        ("data/taxonomy-with-ids.txt", ""),
    ],
)
def test_the_language_in_a_files_name(name, tag):
    assert language_in_name(name) == tag
