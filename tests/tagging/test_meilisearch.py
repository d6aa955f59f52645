import pytest

from dcproxy_plugins.backends.meilisearch.tag_writer import MeilisearchWriter
from tests.indexes import FIELD, MeilisearchIndex, product
from tests.servers import Meilisearch

PRODUCTS = [product(number) for number in range(10)]
HUSK = {"id": "gone", FIELD: ["0123456789ab", "zz0123456789ab"]}


@pytest.fixture
def index(index_on):
    return index_on("meilisearch")


def test_searched_tags_are_refused_with_a_command_that_cures_it(index):
    index.create(PRODUCTS, searchableAttributes=["*"])
    before, output = index.schema(), index.tag(exit_code=1)
    assert index.schema() == before
    index.obey(output)
    index.update("p0", {"price": 1})  # It waits for the change.
    index.tag()
    assert index.schema()["searchableAttributes"] == list(PRODUCTS[0])
    index.server._finish("DELETE", f"/indexes/{index.name}/settings/searchable-attributes", None)
    assert f"also look at {FIELD}" in index.check(exit_code=1)
    index.server._finish("DELETE", f"/indexes/{index.name}", None)  # It would fail a later `check`.


@pytest.mark.parametrize(("most", "raised"), [(5, 100), (70, 70)])
def test_the_facet_gets_room_for_every_topic_and_other_settings_stay(index, most, raised):
    index.create(PRODUCTS, faceting={"maxValuesPerFacet": most})
    before = index.schema()
    index.tag()
    faceting = before["faceting"] | {"maxValuesPerFacet": raised}
    assert index.schema() == before | {"filterableAttributes": [FIELD, "price"], "faceting": faceting}


def test_a_quiet_index_is_not_read_back(index, monkeypatch):
    index.create(documents := [product(number) for number in range(100)])
    index.tag()
    index.settings["method"] = {"min_confidence": 0.01}
    monkeypatch.delattr(MeilisearchWriter, "_latest")
    assert "Tagged 100 documents" in index.tag()
    index.assert_whole_and_tagged(documents)


def test_a_husk_of_a_killed_run_is_deleted_and_a_bare_document_kept(index):
    index.create([*PRODUCTS, HUSK, {"id": "bare"}])
    index.tag("--dry-run")
    assert "gone" in index.documents()
    index.tag()
    index.tag()
    assert index.documents().keys() - {each["id"] for each in PRODUCTS} == {"bare"}


@pytest.mark.parametrize("step", ["marking", "deleting"])
@pytest.mark.parametrize("how", ["replace", "update"])
def test_a_husk_that_the_application_fills_meanwhile_is_spared(index, monkeypatch, step, how):
    """The application writes just before the husk is marked, or just before it is deleted."""
    index.create([HUSK], filterableAttributes=[FIELD, "id", "price", "_geo"])
    index.settings["search"]["fields"] = {"title": "title"}
    revived, waiting = product(0) | {"id": "gone"}, [True]
    create = MeilisearchWriter.__init__

    def watching(writer, options, server, target):
        def call(method, path, **content):
            if waiting and (
                "json" in content and method == "PUT" if step == "marking" else path.endswith("/delete")
            ):
                waiting.pop()
                index.replace(revived) if how == "replace" else index.update("gone", revived)
            return server(method, path, **content)

        create(writer, options, call, target)

    monkeypatch.setattr(MeilisearchWriter, "__init__", watching)
    index.tag()
    index.tag()
    assert not waiting
    assert index.documents()["gone"].items() > revived.items()


def test_deletions_behind_the_reader_make_it_skip_nothing(index, meanwhile):
    documents = [product(number) for number in range(300)]
    index.create(documents)
    index.tag()
    reworded = [product(number, 1) for number in range(300)]
    index.server._finish("PUT", f"/indexes/{index.name}/documents", reworded)
    first = list(index.documents())[:45]
    meanwhile(lambda: index.server._finish("POST", f"/indexes/{index.name}/documents/delete-batch", first))
    index.tag()
    index.assert_whole_and_tagged([each for each in reworded if each["id"] not in first])


def test_a_numeric_key_of_another_name_and_credentials(started, tmp_path, model):
    server = started(Meilisearch(master_key="a-key-for-this-test"))
    index = MeilisearchIndex(server, tmp_path, model)
    server._finish("POST", f"/indexes/{index.name}/documents?primaryKey=sku", [PRODUCTS[0] | {"sku": 7}])
    server._finish("PUT", f"/indexes/{index.name}/settings/searchable-attributes", ["title"])
    assert "give credentials with --header" in index.tag(exit_code=1)
    actions = ["documents.*", "indexes.get", "tasks.get", "settings.*"]
    rights = {"actions": actions, "indexes": [index.name], "expiresAt": None}
    index.tag(
        "--header", f"Authorization: Bearer {server.call('POST', '/keys', rights, server.headers)['key']}"
    )
    stored = server.call("GET", f"/indexes/{index.name}/documents/7", headers=server.headers)
    assert stored.pop(FIELD)
    assert stored == PRODUCTS[0] | {"sku": 7}


def test_the_summary_shows_the_topics_as_edited(index_on, tmp_path):
    index, edits = index_on("meilisearch"), tmp_path / "edits.yaml"
    index.create([product(number) for number in range(50)])
    index.settings["edits"] = str(edits)
    edits.write_text("dissolve: [Games")
    assert "edits.yaml:1" in index.tag(exit_code=2)
    edits.write_text("{rename: {Animals: Wildlife}, merge: {Games: Computing}, hide: [Vehicles]}")
    rows = [line.split(maxsplit=1) for line in index.tag().partition("Tagged 50 documents\n")[2].splitlines()]
    assert {name for _, name in rows} == {"Wildlife", "Computing", "(no category)"}
    assert sum(int(count) for count, _ in rows) == 50


def test_the_http_source_with_the_preset_is_tagged_too(index_on):
    index = index_on("meilisearch")
    index.create(PRODUCTS)
    index.settings["search"] |= {"name": "http", "preset": "Meilisearch"}
    assert "Tagged 10 documents" in index.tag()


def test_a_slice_writes_whole_batches_and_a_busy_index_is_read_back_by_pages(index, monkeypatch):
    index.create(documents := [product(number) for number in range(400)])
    write, sizes = MeilisearchWriter.write, []

    def write_beside_another(writer, tagged):
        sizes.append(len(tagged))
        index.update("p0", {"price": 0.25})
        return write(writer, tagged)

    monkeypatch.setattr(MeilisearchWriter, "write", write_beside_another)
    monkeypatch.setattr("dcproxy_plugins.backends.meilisearch.tag_writer._MOST_READ_SINGLY", 0)
    monkeypatch.delattr(MeilisearchWriter, "_one")
    index.tag("--slice", "0/4")
    assert min(sizes[:-1]) > 30
    index.settings["tags"]["batch_size"] = None
    index.tag()
    assert sizes[-1] == 400 - sum(sizes[:-1])
    index.assert_whole_and_tagged(documents)
