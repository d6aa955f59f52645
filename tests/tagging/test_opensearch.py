import pytest

from tests.indexes import FIELD, ids_for, product

PRODUCTS = [product(number) for number in range(10)]


@pytest.fixture
def index(index_on):
    return index_on("opensearch")


@pytest.mark.parametrize(
    ("mappings", "message"),
    [
        ({"_source": {"enabled": False}}, "keeps no _source"),
        ({"_source": {"excludes": ["colours"]}}, "add `partial-source` to tags.accept"),
        ({"_source": {"includes": ["id", "title"]}}, "leaves fields out of _source"),
        ({"properties": {FIELD: {"type": "text"}}}, "need an indexed keyword"),
        ({"properties": {FIELD: {"type": "keyword", "doc_values": False}}}, "need an indexed keyword"),
    ],
)
def test_an_unfit_mapping_is_refused(index, mappings, message):
    index.create(PRODUCTS, mappings, shards=1)
    before = index.schema()
    assert message in index.tag(exit_code=1)
    assert index.schema() == before


def test_external_versions_are_refused_unless_accepted(index):
    index.create([])
    index.server.call("PUT", f"/{index.name}/_doc/p0?version=7&version_type=external", PRODUCTS[0])
    assert "add `external-versions` to tags.accept" in index.tag(exit_code=1)
    index.settings["tags"]["accept"] = "external-versions"
    index.tag()
    index.assert_whole_and_tagged(PRODUCTS[:1])


def test_an_alias_over_indices_with_routing_and_equal_ids(index_on, meanwhile):
    one, other = index_on("opensearch"), index_on("opensearch")
    alias = f"{one.name}-all"
    for seed, each in enumerate((one, other)):
        each.create([], {"_routing": {"required": True}})
        each.server.call("PUT", f"/{each.name}/_alias/{alias}")
        each.server.call("PUT", f"/{each.name}/_doc/p0?routing=shop", product(0, seed))
    meanwhile(lambda: one.server.call("PUT", f"/{one.name}/_doc/p0?routing=shop", product(0, 5)))
    one.tag("--index", alias)
    one.assert_whole_and_tagged([product(0, 5)])
    other.assert_whole_and_tagged([product(0, 1)])


@pytest.mark.parametrize("setting", ["default_pipeline", "final_pipeline"])
def test_ingest_pipelines_do_not_run_again(index, setting):
    index.create(PRODUCTS)
    pipeline = {"processors": [{"set": {"field": "price", "value": -1}}]}
    index.server.call("PUT", f"/_ingest/pipeline/{index.name}", pipeline)
    index.server.call("PUT", f"/{index.name}/_settings", {setting: index.name})
    index.tag()
    index.assert_whole_and_tagged(PRODUCTS)


def test_a_route_says_where_the_text_is(index):
    marked_up = {"id": "a", "about": [{"html": f"<p>{PRODUCTS[0]['description']}</p><script>snake</script>"}]}
    index.create([marked_up])
    index.settings["routes"] = [{"index": "tagged-*", "fields": {"snippet": "about.html"}}]
    index.tag()
    assert index.documents()["a"][FIELD][:-1] == ids_for(PRODUCTS[0])


def test_refused_documents_are_counted_and_fail_the_run(index):
    index.create(PRODUCTS, {"properties": {FIELD: {"type": "keyword"}}})
    index.server.call("PUT", f"/{index.name}/_settings", {"blocks.write": True})
    output = index.tag(exit_code=1)
    assert "10 documents were not tagged" in output
    assert "blocked" in output


def test_a_decimal_that_is_indexed_as_text_is_refused_and_rightly(index):
    index.create([], {"properties": {"part": {"properties": {"version": {"type": "keyword"}}}}})
    document = b'{"title": "Jaguar", "part": {"version": 1.10}}\n'
    index.server.call("POST", f"/{index.name}/_bulk?refresh", b'{"index": {}}\n' + document)
    assert "in the text field part.version" in index.tag(exit_code=1)
    index.settings["tags"]["accept"] = "decimals-as-text"
    index.tag()
    assert index.server.call("GET", f"/{index.name}/_count?q=part.version:1.10")["count"] == 0


@pytest.mark.parametrize(("field", "matches"), [(FIELD, 10), (f"_{FIELD}", 0)])
def test_a_search_of_all_fields_finds_the_tags_unless_they_have_an_underscore(index, field, matches):
    index.create(PRODUCTS)
    index.settings["tags"]["field"] = field
    assert ("will also search the tags" in index.tag()) == bool(matches)
    assert index.server.call("GET", f"/{index.name}/_count?q=zz*")["count"] == matches
    assert index.server.call("GET", f"/{index.name}/_count?q={field}:zz*")["count"] == 10


def test_a_decimal_inside_a_flat_object_is_refused_too(index):
    index.create(
        [PRODUCTS[0] | {"more": {"version": 1.5}}], {"properties": {"more": {"type": "flat_object"}}}
    )
    index.documents()
    assert "in the text field more" in index.tag(exit_code=1)


def test_a_default_search_pipeline_hides_no_document(index):
    index.create(PRODUCTS)
    pipeline = {"request_processors": [{"filter_query": {"query": {"ids": {"values": ["p1"]}}}}]}
    index.server.call("PUT", f"/_search/pipeline/{index.name}", pipeline)
    index.server.call("PUT", f"/{index.name}/_settings", {"search.default_pipeline": index.name})
    assert "Tagged 10 documents" in index.tag()
