"""The menu's requests as the clients write them. page/test_instantsearch.py has the clients themselves."""

import gzip
import json

import pytest
from aiohttp import web

from dcproxy.contracts.directory import Listing
from tests.directories import LISTINGS, make_model
from tests.elastic import JAGUAR
from tests.proxies import RunningProxy

LEVELS = ["dcproxy.lvl0", "dcproxy.lvl1", "dcproxy.lvl2"]
ODD = ("-Odd: 1 > 2", 'A "quoted" back\\slash', "Größe, 日本語")
SPELLED = ("-Odd: 1 \N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK} 2", *ODD[1:])
POISON = {"title": "jaguar poison", "description": "arsenic cyanide"}
DOCUMENTS = [{"title": f"jaguar {each.title}", "description": each.description} for each in LISTINGS]
DOCUMENTS += [*[POISON] * 4, {"title": "Qwzx", "shelf": "jaguar"}]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    odd = [Listing(ODD, "poison", "arsenic cyanide")] * 3
    return make_model(tmp_path_factory.mktemp("menu") / "model", [*LISTINGS, *odd]).folder


@pytest.fixture(scope="module")
def server(meilisearch):
    documents = [{"id": number, "lvl0": "own", **each} for number, each in enumerate(DOCUMENTS)]
    meilisearch.load("menu", documents, {"filterableAttributes": ["lvl0"]})
    return meilisearch


@pytest.fixture
def proxy(started, server, model):
    return started(RunningProxy(server.url, model=model, search="meilisearch"))


def chosen(*path):
    """As instant-meilisearch writes a filter."""
    value = " > ".join(path).replace("\\", "\\\\").replace('"', '\\"')
    return f'"dcproxy.lvl{len(path) - 1}"="{value}"'


def search(proxy, *queries, options=""):
    usual = {"indexUid": "menu", "q": "jaguar", "facets": LEVELS}
    return proxy.send("POST", f"/multi-search?{options}", {"queries": [usual | each for each in queries]})


def test_any_name_can_be_shown_and_chosen(proxy):
    [whole] = search(proxy, {}).json["results"]
    assert whole["facetDistribution"]["dcproxy.lvl2"][" > ".join(SPELLED)] == 4
    for path in (SPELLED[:1], SPELLED, ("\\" + SPELLED[0], SPELLED[1])):
        [found] = search(proxy, {"filter": [[chosen(*path)]]}).json["results"]
        assert [hit["title"] for hit in found["hits"]] == [POISON["title"]] * 4


@pytest.mark.parametrize(
    ("filters", "counts"),
    [
        ([[chosen("Games"), chosen("Animals", "Reptiles")]], {"Games": 3, "Animals": 3}),
        ([chosen("Animals"), chosen("Animals", "Reptiles")], {"Animals": 3}),
        ([chosen("Animals"), chosen("Games")], {}),
        ([chosen("No such topic")], {"No such topic": 0}),
        ([chosen("Other")], {"Other": 1}),
        (chosen("Games"), {"Games": 3}),
        ([chosen("Games"), "lvl0 = own"], {"Games": 3}),
    ],
)
def test_filters_combine_as_the_backends_own_do(proxy, filters, counts):
    reply = search(proxy, {"filter": filters}, {"filter": filters, "limit": 0})
    for result in reply.json["results"]:
        assert result["facetDistribution"]["dcproxy.lvl0"] == counts
        assert result["estimatedTotalHits"] == sum(counts.values())
    assert [len(result["hits"]) for result in reply.json["results"]] == [sum(counts.values()), 0]


def test_each_search_of_a_request_keeps_its_own_topic(proxy):
    reply = search(proxy, {"filter": [chosen("Games")]}, {"facets": []}, {"filter": [chosen("Animals")]})
    assert [len(result["hits"]) for result in reply.json["results"]] == [3, len(DOCUMENTS), 6]
    assert proxy.outcomes[-1].topics == ["Games", "Animals"]


def test_a_lone_search_has_the_menu_too(proxy):
    body = {"q": "jaguar", "facets": LEVELS, "filter": [chosen("Games")]}
    result = proxy.send("POST", "/indexes/menu/search", body).json
    assert (len(result["hits"]), result["facetDistribution"]["dcproxy.lvl0"]) == (3, {"Games": 3})


def test_a_search_among_a_facets_values_counts_inside_the_chosen_topic(proxy):
    body = {"q": "jaguar", "facetName": "lvl0", "facetQuery": "ow", "filter": [chosen("Games")]}
    result = proxy.send("POST", "/indexes/menu/facet-search", body).json
    assert result["facetHits"] == [{"value": "own", "count": 3}]


def test_an_attribute_of_the_index_named_lvl0_stays_the_backends(proxy):
    [result] = search(proxy, {"facets": ["lvl0", "dcproxy.lvl0"]}).json["results"]
    assert result["facetDistribution"]["lvl0"] == {"own": len(DOCUMENTS)}
    assert result["facetDistribution"]["dcproxy.lvl0"]["Games"] == 3


@pytest.mark.parametrize(
    ("query", "options", "reason"),
    [
        ("", "", "no-query"),
        ("jaguar", "dc.enabled=false", "disabled"),
        ("jaguar", "dc.window=99999", "window"),
    ],
)
def test_without_an_answer_the_menu_is_empty_and_a_topic_is_refused(proxy, query, options, reason):
    reply = search(proxy, {"q": query}, options=options)
    assert reply.state.startswith(f"skipped; reason={reason}")
    [result] = reply.json["results"]
    assert (len(result["hits"]), any(result["facetDistribution"].values())) == (len(DOCUMENTS), False)
    reply = search(
        proxy, {"q": query, "filter": [chosen("Games")]}, {"q": query, "limit": 0}, options=options
    )
    assert (reply.status, reply.json["code"]) == (400, "dcproxy")
    assert reply.state.startswith(f"skipped; reason={reason}")


def test_the_preset_has_the_menu_too(started, server, model):
    proxy = started(RunningProxy(server.url, model=model, search={"name": "http", "preset": "meilisearch"}))
    [result] = search(proxy, {"filter": [chosen("Games")]}).json["results"]
    assert (len(result["hits"]), result["facetDistribution"]["dcproxy.lvl0"]) == (3, {"Games": 3})


def test_a_compressed_request_has_the_menu_too(proxy):
    body = gzip.compress(json.dumps({"q": "jaguar", "filter": [chosen("Games")]}).encode())
    headers = {"Content-Type": "application/json", "Content-Encoding": "gzip"}
    assert len(proxy.send("POST", "/indexes/menu/search", body, headers).json["hits"]) == 3


def test_too_many_topics_are_refused(proxy):
    reply = search(proxy, {"filter": [[chosen(str(number)) for number in range(101)]]})
    assert (reply.status, reply.state) == (400, "skipped; reason=bad-option")


def test_the_backends_error_reaches_the_caller(proxy):
    reply = search(proxy, {"filter": [chosen("Games")]}, {"limit": 0, "filter": "price > 1"})
    assert (reply.status, reply.json["code"]) == (400, "invalid_search_filter")


@pytest.mark.parametrize(
    "body",
    [
        json.dumps(JAGUAR | {"aggs": {"a": {"terms": {"field": "categories.lvl0"}}}}, indent=1),
        json.dumps({"query": {"match": {"title": "dcproxy.lvl0"}}}),
        '{"aggs": {"dcproxy.lvl0": ',
        '["dcproxy.lvl0"]',
        '{"aggs": ["dcproxy.lvl0"], "query": {"bool": {"filter": [7, {"term": {"stock": 1}}]}}}',
    ],
)
def test_a_request_without_the_menu_crosses_unchanged(proxy_with, elastic, body):
    reply = proxy_with().send("POST", "/docs/_search", body.encode(), {"Content-Type": "application/json"})
    assert reply.status == 200
    assert body.encode() in [seen.body for seen in elastic.seen]


def test_searchkit_gets_the_largest_topics_that_it_asks_for(proxy_with, elastic):
    aggregations = {"top": {"terms": {"field": "dcproxy.lvl0", "size": 2}}}
    reply = proxy_with().send("POST", "/docs/_search", JAGUAR | {"aggs": aggregations})
    buckets = reply.json["aggregations"]["top"]["buckets"]
    assert (len(buckets), buckets[0]) == (2, {"key": "Animals", "doc_count": 34})
    assert not any(b"lvl0" in seen.body for seen in elastic.seen)


def test_a_reply_that_is_not_json_is_passed_on(proxy_with, elastic):
    async def gateway_page(*_):
        return web.Response(text="<h1>Sign in</h1>", content_type="text/html")

    elastic.handle = gateway_page
    menu = JAGUAR | {"aggs": {"top": {"terms": {"field": "dcproxy.lvl0"}}}}
    games = {"bool": {"must": JAGUAR["query"], "filter": [{"term": {"dcproxy.lvl0": "Games"}}]}}
    lines = "".join(json.dumps(line) + "\n" for line in ({}, menu | {"query": games}, {}, menu | {"size": 0}))
    reply = proxy_with().send("POST", "/docs/_msearch", lines.encode(), {"Content-Type": "application/json"})
    assert (reply.status, reply.body) == (200, b"<h1>Sign in</h1>")


def test_a_query_that_unpacks_without_end_is_refused(proxy_with, elastic):
    headers = {"Content-Type": "application/json", "Content-Encoding": "gzip"}
    reply = proxy_with().send("POST", "/docs/_count", gzip.compress(b" " * (130 << 20), 1), headers)
    assert (reply.status, reply.state, elastic.seen) == (413, "skipped; reason=too-large", [])
