import json
import sqlite3
from contextlib import closing

import pytest

from dcproxy.contracts.directory import (
    Attribution,
    Category,
    Document,
    Example,
    Listing,
    Skipped,
    Translation,
)
from dcproxy.crawl.store import FILE, reading, writing
from tests.crawl.sites import Site, article, crawl, dcproxy, texts

PAGES = {"/cat": article("The jaguar hunts prey."), "/car": article("The sedan has a strong engine.")}


@pytest.fixture
def site(started, tmp_path):
    site = started(Site(dict(PAGES)))
    crawl(tmp_path, [site.url + path for path in [*PAGES, "/missing"]])
    return site


@pytest.mark.usefixtures("site")
def test_a_model_learns_the_pages_words_and_keeps_listings_without_a_page(tmp_path):
    built = dcproxy("build", tmp_path / "store", "--out", tmp_path / "model")
    assert "3 listings" in built.stderr
    hits = [{"id": "1", "title": "sedan engine"}, {"id": "2", "title": "hunts prey"}]
    (tmp_path / "search").write_text(json.dumps({"query": "site", "hits": hits}))
    answer = json.loads(dcproxy("classify", "--model", tmp_path / "model", tmp_path / "search").stdout)
    assert [hit["path"] for hit in answer["hits"]] == [["Topics", "Topic 1"], ["Topics", "Topic 0"]]


def test_categories_and_the_attribution_pass_through(tmp_path):
    kept = [Attribution("Credit"), Category(("A",), "words"), Listing(("A",), "Title", "Blurb.", "page")]
    with writing(tmp_path) as store:
        store.replace_records([*kept, Skipped("broken")], str)
        store.fetched("page", "Long text")
    with reading(tmp_path) as store:
        assert list(store.records(4)) == [*kept[:2], Listing(("A",), "Title", "Blurb. Long", "page")]


@pytest.mark.parametrize("kind", [Listing, Example, Document])
def test_translated_names_and_each_kind_of_listing_pass_through(tmp_path, kind):
    kept = [kind(("Home",), "Title", url="page"), Translation(("Home",), "de", "Haus")]
    with writing(tmp_path) as store:
        store.replace_records(kept, str)
    with reading(tmp_path) as store:
        assert list(store.records(4)) == kept


def test_a_new_directory_replaces_the_listings_and_reuses_the_pages(tmp_path, site):
    site.asked.clear()
    site.pages["/new"] = article("New")
    crawl(tmp_path, [f"{site.url}/new", f"{site.url}/car"])
    assert site.paths == ["/robots.txt", "/new"]
    assert texts(tmp_path) == ["New", "The sedan has a strong engine."]


@pytest.mark.usefixtures("site")
@pytest.mark.parametrize(
    ("content", "message"), [('{"path": ["A"], "title": "T"}\n', "no listing has a URL"), ("", "is empty")]
)
def test_a_bad_source_leaves_the_store_whole(tmp_path, content, message):
    before = texts(tmp_path)
    (tmp_path / "bad.jsonl").write_text(content)
    assert message in dcproxy("crawl", tmp_path / "bad.jsonl", "--out", tmp_path / "store").stderr
    assert texts(tmp_path) == before


@pytest.mark.usefixtures("site")
def test_another_format_or_a_damaged_file_is_refused(tmp_path):
    with closing(sqlite3.connect(tmp_path / "store" / FILE)) as database:
        database.execute("PRAGMA user_version = 2")
    assert "has format 2" in crawl(tmp_path, []).stderr
    (tmp_path / "store" / FILE).write_text("something else, and long enough to be read")
    assert "store cannot be used" in dcproxy("build", tmp_path / "store", "--out", tmp_path / "model").stderr


def test_a_folder_with_other_files_is_not_taken_over(tmp_path, site):
    result = dcproxy("crawl", tmp_path / "listings.jsonl", "--out", tmp_path)
    assert "is not a crawl's store" in result.stderr
    assert dcproxy("crawl", "--out", tmp_path / "nothing").exit_code == 2
    assert dcproxy("crawl", tmp_path / "store", "--out", tmp_path / "store").exit_code == 2
