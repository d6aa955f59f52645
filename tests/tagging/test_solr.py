import pytest

from dcproxy.contracts.search import Request
from dcproxy_plugins.backends.solr.collection import Collection
from dcproxy_plugins.backends.solr.writes import SolrWrites
from tests.indexes import FIELD, product

PRODUCTS = [product(number) for number in range(10)]
UNSTORED = {"type": "text_general", "stored": False}
HIDDEN_DOC_VALUES = {"type": "string", "stored": False, "useDocValuesAsStored": False}


@pytest.fixture
def index(index_on):
    return index_on("solr")


def copying(source, dest):
    return {"add-copy-field": {"source": source, "dest": dest}}


def found(index, query):
    return index.server.call("GET", f"/solr/{index.name}/select?q={query}")["response"]["numFound"]


@pytest.mark.parametrize(
    ("name", "fields", "schema", "message"),
    [
        ("notes", [{"name": "notes", **UNSTORED}], None, "notes is not stored"),
        ("notes", [{"name": "notes", **HIDDEN_DOC_VALUES}], None, "notes is not stored"),
        ("a_secret", [], {"add-dynamic-field": {"name": "*_secret", **UNSTORED}}, "a_secret is not stored"),
        ("notes", [{"name": "notes", "type": "ignored"}], copying("notes", "_text_"), "field:_text_"),
        ("_text_", [], copying("title", "_text_"), "sent straight to it"),
        ("ignored_x", [], copying("ignored_*", "_text_"), "field:_text_"),
        ("title_str", [], copying("title", "title_str"), "title_str of 'p0' holds a value"),
        ("notes", [{"name": "notes", "type": "strings"}], copying("title", "notes"), "only what is copied"),
    ],
)
def test_a_field_that_an_update_would_lose_is_refused(index, name, fields, schema, message):
    index.create([PRODUCTS[0] | {name: "fragile"}], fields, schema)
    assert message in index.tag(exit_code=1)
    assert not index.tagged()


def test_the_refusal_is_right_and_may_be_overruled(index):
    index.create([PRODUCTS[0] | {"notes": "fragile"}], [{"name": "notes", **UNSTORED}])
    assert "add `field:notes` to tags.accept" in index.tag(exit_code=1)
    assert found(index, "notes:fragile") == 1
    index.settings["tags"]["accept"] = ["field:notes"]
    index.tag()
    assert found(index, "notes:fragile") == 0


def test_copies_doc_values_and_unused_fields_are_no_obstacle(index):
    rank = {"name": "rank", "type": "pint", "stored": False, "useDocValuesAsStored": True}
    documents = [each | {"rank": 7} for each in PRODUCTS]
    index.create(documents, [rank, {"name": "unused", **UNSTORED}], copying("*", "_text_"))
    index.settings["tags"]["accept"] = ["field:_text_"]
    output = index.tag(exit_code=1)
    assert f"copies {FIELD} into _text_" in output
    index.obey(output)
    index.tag()
    assert found(index, "_text_:zz*") == 0
    index.assert_whole_and_tagged(documents)
    assert found(index, "rank:7") == found(index, "_text_:blue") == 10


@pytest.mark.parametrize("key", ["parts", "_childDocuments_"])
def test_nested_documents_are_refused(index, key):
    anonymous = {"delete-field": {"name": "_nest_path_"}} if key == "_childDocuments_" else None
    index.create([*PRODUCTS[2:], PRODUCTS[0] | {key: [PRODUCTS[1]]}], schema=anonymous)
    assert "nested documents" in index.tag(exit_code=1)


def test_a_field_of_the_wrong_type_is_refused_and_a_fit_dynamic_one_used(index):
    index.create(PRODUCTS, [{"name": FIELD, "type": "text_general"}])
    assert "must be a multiValued, indexed string" in index.tag(exit_code=1)
    before, index.settings["tags"]["field"] = index.schema(), "topics_ss"
    assert "Tagged 10 documents" in index.tag()
    assert index.schema() == before


def test_odd_ids_survive_a_conflict(index, meanwhile):
    documents = [product(0) | {"id": name} for name in ("a,b", "c\\d", 'e "f" {g}', "日本", "<h> & i")]
    index.create(documents)
    meanwhile(lambda: [index.replace(each) for each in documents])
    assert "Tagged 5 documents\n" in index.tag()
    index.assert_whole_and_tagged(documents)


def test_slices_need_no_doc_values(index):
    key = {"name": "id", "type": "string", "docValues": False, "uninvertible": True, "required": True}
    index.create(PRODUCTS, schema={"replace-field": key})
    index.tag("--slice", "0/2")
    assert 0 < len(index.tagged()) < 10
    index.tag("--slice", "1/2")
    index.assert_whole_and_tagged(PRODUCTS)


@pytest.mark.parametrize(
    ("layout", "routes"),
    [
        ("router.name=implicit&shards=red,blue", ["&_route_=red", "&_route_=blue"]),
        ("router.name=implicit&shards=red,blue&router.field=side_s", ["", ""]),
        ("numShards=2&router.field=side_s", ["", ""]),
    ],
)
def test_every_router_and_an_alias_over_two_collections(index_on, meanwhile, layout, routes):
    one, other = index_on("solr_cloud"), index_on("solr_cloud")
    one.create([], layout=layout)
    other.create(PRODUCTS)
    halves = [
        [product(at + n) | {"side_s": side} for n in range(9)] for at, side in ((20, "red"), (40, "blue"))
    ]
    for route, half in zip(routes, halves, strict=True):
        one.server.call("POST", f"/solr/{one.name}/update?commit=true{route}", half)
    alias = f"action=CREATEALIAS&name={one.name}-all&collections={one.name},{other.name}"
    one.server.call("GET", f"/solr/admin/collections?{alias}")
    meanwhile(lambda: other.delete("p0"))
    assert "Tagged 27 documents; 1 were deleted meanwhile" in one.tag("--index", f"{one.name}-all")
    one.assert_whole_and_tagged([*halves[0], *halves[1]])
    other.assert_whole_and_tagged(PRODUCTS[1:])


def test_an_unstored_dynamic_field_is_found_on_any_shard(index_on):
    (index := index_on("solr_cloud")).create(
        [],
        schema={"add-dynamic-field": {"name": "*_secret", **UNSTORED}},
        layout="router.name=implicit&shards=a,b",
    )
    for shard in "ab":
        document = PRODUCTS[0] | {f"{shard}_secret": "fragile"}
        index.server.call("POST", f"/solr/{index.name}/update?commit=true&_route_={shard}", [document])
    for shard in "ab":
        index.settings["tags"]["accept"] = f"field:{shard}_secret"
        assert "_secret is not stored" in index.tag(exit_code=1)


def test_uncommitted_writes_stay_unseen(index):
    index.create(PRODUCTS[:9])
    by_hand = {"set-property": {"updateHandler.autoSoftCommit.maxTime": -1}}
    index.server.call("POST", f"/solr/{index.name}/config", by_hand)
    index.replace(PRODUCTS[8])
    assert "would publish the uncommitted writes" in index.tag(exit_code=1)
    index.documents()
    index.tag("--query", "id:none")
    index.replace(PRODUCTS[9])
    output = index.tag()
    assert found(index, "*:*") == 9
    index.obey(output)
    assert found(index, f"{FIELD}:*") == 9
    index.settings["tags"]["refresh"] = True
    index.tag()
    assert found(index, f"{FIELD}:*") == 10


def test_an_update_processor_that_would_change_documents_is_refused_and_rightly(index):
    index.create(PRODUCTS)
    free = {
        "name": "free",
        "class": "solr.DefaultValueUpdateProcessorFactory",
        "fieldName": "price",
        "value": 0,
    }
    handler = {"name": "/update", "class": "solr.UpdateRequestHandler", "defaults": {"processor": "free"}}
    index.server.call(
        "POST", f"/solr/{index.name}/config", {"add-updateprocessor": free, "add-requesthandler": handler}
    )
    assert "add `update-processors` to tags.accept" in index.tag(exit_code=1)
    index.settings["tags"]["accept"] = "update-processors"
    index.tag()
    assert found(index, "price:0") == 10


def test_a_core_that_guessed_its_schema_needs_no_option(index):
    index.server.load(
        index.name, [each | {"description": each["description"] + " é😀" * 200} for each in PRODUCTS]
    )
    assert "Tagged 10 documents" in index.tag()


def test_a_document_that_solr_refuses_stops_no_other(index):
    index.create(
        [*(each | {"sku": "a"} for each in PRODUCTS[:9]), PRODUCTS[9]], [{"name": "sku", "type": "string"}]
    )
    required = {"replace-field": {"name": "sku", "type": "string", "required": True}}
    index.server.call("POST", f"/solr/{index.name}/schema", required)
    assert "1 documents were not tagged, such as 'p9'" in index.tag(exit_code=1)
    assert len(index.tagged()) == 9


def configure(index, name, **settings):
    handler = {"name": name, "class": "solr.SearchHandler", **settings}
    index.server.call("POST", f"/solr/{index.name}/config", {"update-requesthandler": handler})


@pytest.mark.parametrize(
    "settings",
    [
        {"appends": {"fq": "id:p1"}},
        {"defaults": {"fq": "id:p1", "group": True, "group.field": "id"}},
        {"defaults": {"json": '{filter: "id:p1"}'}},
        {"invariants": {"defType": "edismax", "qf": "title"}},
    ],
)
def test_a_handlers_settings_hide_no_document(index, settings):
    index.create(PRODUCTS)
    configure(index, "/select", **settings)
    index.tag()
    configure(index, "/select")
    index.assert_whole_and_tagged(PRODUCTS)


def test_children_that_a_handler_hides_are_not_lost(index):
    index.create(
        [PRODUCTS[0] | {"_childDocuments_": [PRODUCTS[1]]}], schema={"delete-field": {"name": "_nest_path_"}}
    )
    configure(index, "/select", appends={"fq": "id:p0"})
    assert "nested documents" in index.tag(exit_code=1)
    configure(index, "/query", appends={"fq": "id:p0"})
    assert "may hide documents" in index.tag(exit_code=1)


@pytest.mark.parametrize("kind", ["ignored", "text_general"])
def test_a_schema_with_a_field_for_every_name_loses_nothing(index, kind):
    index.create(PRODUCTS, schema={"add-dynamic-field": {"name": "*", "type": kind}})
    before = list(index.documents().values())
    index.tag()
    index.assert_whole_and_tagged(before)


def test_text_that_is_only_copied_from_any_name_is_refused(index):
    schema = {"add-dynamic-field": {"name": "*", "type": "ignored"}, **copying("*", "_text_")}
    index.create([PRODUCTS[0] | {"notes": "fragile"}], schema=schema)
    assert "add `field:_text_` to tags.accept" in index.tag(exit_code=1)


def test_an_object_sent_to_json_docs_is_no_atomic_update():
    body = b'{"id": "1", "title": "Jaguar", "ops": {"add": 3}}'
    [document] = SolrWrites().read_write(Request("POST", "/solr/a/update/json/docs", "", body)).documents
    assert (document.partial, document.values["ops"]) == (False, {"add": 3})


def test_a_field_that_another_slice_added_is_waited_for(index, monkeypatch):
    call, stale = Collection.call, []

    def second_and_behind(self, method, path, *arguments, **content):
        if (method, path) == ("POST", "schema"):
            call(self, method, path, *arguments, **content)
            stale.append({"fields": []})
        return (
            stale.pop()
            if path == "schema/fields" and stale
            else call(self, method, path, *arguments, **content)
        )

    monkeypatch.setattr(Collection, "call", second_and_behind)
    index.create(PRODUCTS)
    index.tag()
    index.assert_whole_and_tagged(PRODUCTS)
