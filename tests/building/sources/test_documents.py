"""Every kind of source gives the same documents, and a taxonomy among them is told apart."""

import csv
import gzip
import io
import json

import pytest
from arro3.core import Array, DataType, Table
from arro3.io import write_parquet
from openpyxl import Workbook

from dcproxy.building.sources.documents import open_material
from dcproxy.config.build import BuildSettings
from dcproxy.contracts.directory import Listing
from dcproxy.errors import InputError
from tests.indexes import INDEXES
from tests.sources import REGISTRY, only, paths, read, tar, write
from tests.unlabelled import as_file, documents

DOCUMENTS = documents(each=5)
TEXTS = sorted((each["title"], each["description"]) for each in DOCUMENTS)


def material(*locations, **options):
    """The documents' texts in order, and the kept paths."""
    with open_material(list(map(str, locations)), [], REGISTRY, BuildSettings(), options=options) as found:
        return sorted((each.title, each.description) for each in only(Listing, found.documents)), paths(
            found.kept
        )


def table(header, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([*header, *(each.values() for each in DOCUMENTS)])
    return text.getvalue()


def renamed(*keys):
    return [dict(zip(keys, each.values(), strict=True)) for each in DOCUMENTS]


def lines(values):
    return "".join(json.dumps(each) + "\n" for each in values)


ITEMS = "".join(
    "<item><title>{title}</title><description>{description}</description></item>".format(**each)
    for each in DOCUMENTS
)
FILES = {
    "a.jsonl": lines(DOCUMENTS),
    "a.jsonl.gz": gzip.compress(lines(DOCUMENTS).encode()),
    "labelled.jsonl": lines(each | {"path": ["Old", "Shelf"]} for each in DOCUMENTS),
    "unusual.jsonl": lines(renamed("nr", "question", "answer")),
    "nested.jsonl": lines({"page": each} for each in renamed("nr", "question", "answer")),
    "a.json": json.dumps(DOCUMENTS, indent=2),
    "wrapped.json": json.dumps({"items": DOCUMENTS}),
    "by-id.json": json.dumps({each["id"]: each for each in DOCUMENTS}),
    "a.csv": table([["id", "title", "description"]]),
    "names.csv": table([["id", "name", "description"]]),
    "excel.csv": table([["Export of May"], [], ["Nr", "Frage", "Antwort"]], ";").encode("utf-8-sig"),
    "a.tsv": table([["ID", "Title", "Body"]], "\t").encode("utf-16"),
    "a.tgz": tar({"1.jsonl": lines(DOCUMENTS[:9]), "2.jsonl": lines(DOCUMENTS[9:])}),
    "a.rss": f"<rss><channel>{ITEMS}</channel></rss>",
}


@pytest.mark.parametrize("name", FILES)
def test_a_file(tmp_path, name):
    assert material(write(tmp_path, name, FILES[name])) == (TEXTS, [])


def test_a_workbook_and_parquet(tmp_path):
    book = Workbook()
    for row in [DOCUMENTS[0], *(each.values() for each in DOCUMENTS)]:
        book.active.append(list(row))
    book.save(tmp_path / "a.xlsx")
    columns = {key: Array([each[key] for each in DOCUMENTS], DataType.string()) for key in DOCUMENTS[0]}
    write_parquet(Table.from_pydict(columns), tmp_path / "a.parquet")
    assert material(tmp_path / "a.xlsx") == material(tmp_path / "a.parquet") == (TEXTS, [])


@pytest.mark.parametrize(("name", "start"), [("a.txt", ""), ("fasttext.txt", "__label__old ")])
def test_one_document_a_line(tmp_path, name, start):
    file = write(tmp_path, name, "".join(f"{start}{text}\n" for _, text in TEXTS))
    assert material(file) == (sorted(("", text) for _, text in TEXTS), [])


@pytest.mark.parametrize(
    ("suffix", "form"),
    [
        ("md", "# {}\n\n{}\n"),
        ("txt", "{}\n{}"),
        ("html", "<html><title>{}</title><body><p>{}</p></body></html>"),
    ],
)
def test_a_folder_of_texts(tmp_path, suffix, form):
    for number, texts in enumerate(TEXTS):
        write(tmp_path, f"{number}.{suffix}", form.format(*texts))
    found, kept = material(tmp_path)
    assert ([title for title, _ in found], kept) == ([title for title, _ in TEXTS], [])
    assert all(text in whole for (_, text), (_, whole) in zip(TEXTS, found, strict=True))


def test_options_name_the_fields_of_the_documents_only(tmp_path):
    taxonomy = write(tmp_path, "tree.csv", "path\nFood > Bread\nFood > Coffee\n")
    file = write(tmp_path, "a.csv", table([["title", "kopf", "rumpf"]]))
    found = material(taxonomy, file, title="kopf", description="rumpf")
    assert found == (TEXTS, ["Food > Bread", "Food > Coffee"])


@pytest.mark.parametrize(
    "content", ["Food > Bread\nFood > Coffee\n", "Bread\nCoffee\n", "Bread | loaf, rye\n"]
)
def test_a_taxonomy_is_kept(tmp_path, content):
    texts, kept = material(write(tmp_path, "tree.txt", content), as_file(tmp_path, DOCUMENTS))
    assert (texts, kept) == (TEXTS, [line.partition(" |")[0] for line in content.splitlines()])


def test_a_taxonomy_alone_is_refused(tmp_path):
    with pytest.raises(InputError, match="only categories"):
        material(write(tmp_path, "tree.txt", "Food > Bread\nFood > Coffee\n"))


@pytest.mark.parametrize("kind", INDEXES)
def test_an_index(request, tmp_path, kind):
    index = INDEXES[kind](server := request.getfixturevalue(kind), tmp_path, None)
    schema = {"fields": [{"name": "category", "type": "string"}]} if kind == "solr" else {}
    index.create([each | {"price": number} for number, each in enumerate(DOCUMENTS)], **schema)
    before, url = index.documents(), f"{kind}+{server.url}{'/solr' if kind == 'solr' else ''}/{index.name}"
    assert material(url, page_size=7) == (TEXTS, [])
    assert material(url, query=index.cheap)[0] == sorted(
        (each["title"], each["description"]) for each in DOCUMENTS[:10]
    )
    with pytest.raises(InputError, match="`dcproxy learn`"):
        read(url)
    assert index.documents() == before
    index.update("d0", {"category": "Food > Coffee"})
    index.documents()
    assert paths(read(url)) == ["Food > Coffee"]
