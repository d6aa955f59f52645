import json

import pytest

from dcproxy.contracts.directory import Listing
from dcproxy.errors import InputError
from tests.sources import only, paths, read, reasons, tar, write

ONE, TWO = "http://a.example/1", "http://a.example/2"
SKOS = f"""@prefix s: <http://www.w3.org/2004/02/skos/core#> .
<{ONE}> s:prefLabel "Plants" . <{TWO}> s:prefLabel "Ferns" ; s:broader <{ONE}> ."""
CORPORA = {
    "tsv": {"c.tsv": f"Fronds\t<{TWO}>\n"},
    "csv": {"c.csv": f"text,subject_uris\nFronds,{TWO}\n"},
    "jsonl": {"c.jsonl": json.dumps({"text": "Fronds", "subjects": [{"uri": TWO}]})},
    "json": {"c.json": json.dumps({"text": "Fronds", "subjects": [{"label": "Ferns"}]}, indent=1)},
    "texts": {"1.txt": "Fronds\n", "1.tsv": f"<{TWO}>\tFerns\n"},
    "keys": {"1.txt": "Fronds\n", "1.key": "ferns\n"},
}


def folder(root, files):
    for name, text in files.items():
        write(root, name, text)
    return root


def test_each_fasttext_label_is_a_category(tmp_path):
    records = read(
        write(tmp_path, "a.train", "__label__tea __label__cups How hot?\nLate __label__post\nNone\n")
    )
    assert only(Listing, records) == [
        Listing(("tea",), "", "How hot?"),
        Listing(("cups",), "", "How hot?"),
        Listing(("post",), "", "Late"),
    ]
    assert reasons(records) == ["lines without a label"]


@pytest.mark.parametrize("packed", [False, True])
def test_folders_are_categories_whatever_the_split(tmp_path, packed):
    files = {
        "news/train/sport/golf/1": "A long putt.\n\nIt dropped.",
        "news/test/sport/golf/2.txt": "Rain again",
        "news/train/food/3.html": "<p>Boil the rice.</p>",
        "news/train/food/photo.png": "",
    }
    records = read(write(tmp_path, "a.tgz", tar(files)) if packed else folder(tmp_path, files))
    assert set(only(Listing, records)) == {
        Listing(("sport", "golf"), "", "A long putt. It dropped."),
        Listing(("sport", "golf"), "", "Rain again"),
        Listing(("food",), "", "Boil the rice."),
    }
    assert reasons(records) == ["files that are not named as text"]


def test_lists_of_categories_in_folders_are_not_documents(tmp_path):
    files = {"a/home.txt": "Home > Pans\n", "b/toys.txt": "Toys\n  Kites\n"}
    assert paths(read(folder(tmp_path, files))) == ["Home > Pans", "Toys", "Toys > Kites"]


@pytest.mark.parametrize("corpus", CORPORA)
@pytest.mark.parametrize(
    ("name", "vocabulary", "path"),
    [
        ("v.ttl", SKOS, ("Plants", "Ferns")),
        ("v.tsv", f"<{ONE}>\tPlants\t1\n<{TWO}>\tFerns\t2\n", ("Ferns",)),
        ("v.csv", f"uri,notation,label_de,label_en\n{TWO},,Farne,Ferns\n", ("Ferns",)),
    ],
    ids=["skos", "tsv", "csv"],
)
def test_annifs_corpus_finds_its_vocabulary_in_any_order(tmp_path, corpus, name, vocabulary, path):
    documents, subjects = folder(tmp_path / "c", CORPORA[corpus]), write(tmp_path, name, vocabulary)
    for sources in ([documents, subjects], [subjects, documents], [tmp_path]):
        assert only(Listing, read(*sources)) == [Listing(path, "", "Fronds")]


def test_subjects_that_no_vocabulary_has(tmp_path):
    corpus = write(tmp_path, "c.tsv", f"Fronds\t<{TWO}> <{TWO}3>\n")
    assert reasons(read(write(tmp_path, "v.ttl", SKOS), corpus)) == [
        "listings whose subject no vocabulary has"
    ]
    with pytest.raises(InputError, match="add their vocabulary"):
        read(corpus)
    assert paths(read(folder(tmp_path / "c", CORPORA["texts"]))) == ["Ferns"]


def test_a_table_of_links_is_not_annifs(tmp_path):
    text = f"category\turl\nFerns\t{ONE}\nMoss\t{TWO}\n"
    assert read(write(tmp_path, "a.tsv", text))[0] == Listing(("Ferns",), url=ONE)
