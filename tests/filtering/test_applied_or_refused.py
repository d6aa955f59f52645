"""A chosen topic is applied, or the request is refused. On the real servers."""

import gzip
import json
from urllib.parse import urlencode

import pytest

from dcproxy.contracts.answer import node_id
from tests.directories import CATS
from tests.elastic import serve_documents
from tests.filtering.shops import PRODUCTS, SHOPS, Asked
from tests.indexes import FIELD
from tests.proxies import MockBackend

TOPIC = node_id(CATS)
ITEM = {"query": {"match": {"description": "item"}}}
FORM = {"Content-Type": "application/x-www-form-urlencoded"}
SELECT = "/solr/INDEX/select?q=description:item&rows=300"


def es_hits(reply):
    return len(reply.json["hits"]["hits"])


def solr_hits(reply):
    return len(reply.json["response"]["docs"])


def meili_hits(reply):
    return len(reply.json["hits"])


WITHOUT_AN_ANSWER = [
    ("opensearch", "POST", "/INDEX/_count?", ITEM, lambda reply: reply.json["count"]),
    ("opensearch", "GET", "/INDEX/_count?", None, lambda reply: reply.json["count"]),
    ("opensearch", "GET", "/INDEX/_count?q=item&df=description&lenient", None, lambda r: r.json["count"]),
    ("opensearch", "POST", "/INDEX/_search?scroll=1m&size=300", ITEM, es_hits),
    ("opensearch", "GET", "/INDEX/_search?scroll=1m&size=300&q=description:item", None, es_hits),
    ("opensearch", "POST", "/INDEX/_search?format=yaml&size=300", ITEM, lambda r: r.body.count(b"_index:")),
    ("opensearch", "POST", "/INDEX/_search?size=300", {}, es_hits),
    ("opensearch", "POST", "/INDEX/_search?size=300&dc.enabled=false", ITEM, es_hits),
    ("solr", "GET", f"{SELECT}&cursorMark=*&sort=id+asc", None, solr_hits),
    ("solr", "GET", f"{SELECT}&wt=csv&fl=id", None, lambda reply: len(reply.body.split()) - 1),
    ("solr", "GET", f"{SELECT}&wt=xml", None, lambda reply: reply.body.count(b"<doc>")),
    ("solr", "GET", "/solr/INDEX/select?q=*:*&rows=300", None, solr_hits),
    ("meilisearch", "POST", "/indexes/INDEX/search?", {"limit": 300}, meili_hits),
    ("meilisearch", "GET", "/indexes/INDEX/search?q=item&limit=300&dc.enabled=false", None, meili_hits),
    (
        "meilisearch",
        "POST",
        "/indexes/INDEX/facet-search?",
        {"facetName": "colour"},
        lambda reply: sum(each["count"] for each in reply.json["facetHits"]),
    ),
]


def in_topic(shop):
    return sum(TOPIC in each.get(FIELD, ()) for each in shop.documents().values())


def error_of(kind, reply):
    """The message, from where the backend's own errors have it."""
    return reply.json["message"] if kind == "meilisearch" else str(reply.json["error"])


@pytest.mark.parametrize("case", WITHOUT_AN_ANSWER, ids=lambda case: f"{case[0]}-{case[2]}")
def test_tags_filter_a_request_that_no_window_can(shop_on, proxy_for, case):
    kind, method, target, body, count = case
    shop = shop_on(kind)
    target = f"{target.replace('INDEX', shop.name)}&dc.category={TOPIC}"
    assert (
        0 < count(proxy_for(shop, tags={"field": FIELD}).send(method, target, body)) == in_topic(shop) < 240
    )
    refused = proxy_for(shop).send(method, target, body)
    assert (refused.status, "cannot be applied" in error_of(kind, refused)) == (400, True)


@pytest.mark.parametrize("tags", [None, {"field": FIELD}], ids=["window", "tags"])
@pytest.mark.parametrize(
    ("kind", "method", "target", "body", "headers"),
    [
        ("opensearch", "POST", f"/INDEX/_delete_by_query?refresh&dc.category={TOPIC}", ITEM, {}),
        ("opensearch", "POST", "/INDEX/_delete_by_query?refresh&dc.category=", ITEM, {}),
        ("opensearch", "POST", "/INDEX/_delete_by_query?refresh&dc.category=unknown", ITEM, {}),
        ("opensearch", "POST", "/INDEX/_update_by_query", ITEM, {"X-Dcproxy-Category": TOPIC}),
        ("opensearch", "POST", "/INDEX/_delete_by_query?q=item", f"dc.category={TOPIC}".encode(), FORM),
        ("opensearch", "DELETE", f"/INDEX?dc.category={TOPIC}", None, {}),
        ("opensearch", "POST", f"/_search/scroll?dc.category={TOPIC}", {"scroll_id": "x"}, {}),
        (
            "solr",
            "POST",
            f"/solr/INDEX/update?commit=true&dc.category={TOPIC}",
            {"delete": {"query": "*:*"}},
            {},
        ),
        ("solr", "POST", "/solr/INDEX/update", f"commit=true&dc.category={TOPIC}".encode(), FORM),
        ("meilisearch", "DELETE", f"/indexes/INDEX/documents?dc.category={TOPIC}", None, {}),
        ("meilisearch", "GET", f"/indexes/INDEX/documents?dc.category={TOPIC}", None, {}),
    ],
)
def test_no_other_request_passes_with_a_topic(shop_on, proxy_for, tags, kind, method, target, body, headers):
    shop = shop_on(kind)
    reply = proxy_for(shop, tags=tags).send(method, target.replace("INDEX", shop.name), body, headers)
    assert (reply.status, "dcproxy: " in error_of(kind, reply)) == (400, True)
    assert len(shop.documents()) == len(PRODUCTS)


@pytest.mark.parametrize("tags", [None, {"field": FIELD}], ids=["window", "tags"])
@pytest.mark.parametrize(
    ("section", "name", "value"),
    [
        ("invariants", "fq", "shelf:b"),
        ("defaults", "fq", "shelf:b"),
        ("defaults", "json.filter", '"shelf:b"'),
        ("invariants", "json.filter", '{"bool": {"must": "shelf:b"}}'),
        ("defaults", "json", '{"filter": "shelf:b"}'),
    ],
)
def test_a_topic_holds_beside_a_solr_handlers_own_filter(shop_on, proxy_for, tags, section, name, value):
    shop, handler = shop_on("solr"), f"{section}-{name}-{bool(tags)}".replace(".", "-")
    definition = {"name": f"/{handler}", "class": "solr.SearchHandler", section: {name: value}}
    shop.server.call("POST", f"/solr/{shop.name}/config", {"add-requesthandler": definition})
    proxy = proxy_for(shop, tags=tags, search={"name": "solr", "handlers": [handler]})
    target = f"/solr/{shop.name}/{handler}?q=description:item&rows=300"
    answer = proxy.send("GET", target).json["dcproxy"]
    for node in answer["tree"]:
        found = proxy.send("GET", f"{target}&dc.category={node['id']}").json
        assert found["dcproxy"]["scope"] == answer["scope"] == ("all" if tags else "window")
        assert [hit["shelf"] for hit in found["response"]["docs"]] == ["b"] * node["count"]


@pytest.mark.parametrize("kind", ["opensearch", "meilisearch"])
@pytest.mark.parametrize(
    "searches", [[Asked(), Asked("")], [Asked(size=1)] * 11, [Asked(), *[Asked(size=0)] * 100, Asked()]]
)
def test_a_multi_search_is_refused_unless_every_list_of_hits_is_filtered(shop_on, proxy_for, kind, searches):
    shop = shop_on(kind)
    target, body, headers, _ = shop.several(searches)
    assert proxy_for(shop).send("POST", f"{target}?dc.category={TOPIC}", body, headers).status == 400


def test_a_topic_is_refused_where_topics_are_switched_off(shop, proxy_for):
    proxy = proxy_for(shop, tags={"field": FIELD}, routes=[{"index": shop.name, "classify": "never"}])
    reply = shop.send(proxy, Asked(), TOPIC)
    assert (reply.status, reply.state) == (400, "skipped; reason=disabled")


def test_the_menu_without_a_query_needs_tags(shop_on, proxy_for):
    shop = shop_on("opensearch")
    body = {"query": {"bool": {"filter": [{"term": {"dcproxy.lvl2": " > ".join(CATS)}}]}}}
    target = f"/{shop.name}/_search?size=300"
    assert es_hits(proxy_for(shop, tags={"field": FIELD}).send("POST", target, body)) == in_topic(shop)
    assert proxy_for(shop).send("POST", target, body).status == 400


def test_a_tree_holds_no_document_that_a_post_filter_hides(shop, proxy_for):
    answer = shop.search(proxy_for(shop), Asked(colour="red", sort="desc", start=10), explain="true").answer
    assert {PRODUCTS[hit["id"]]["colour"] for hit in answer["hits"]} == {"red"}
    assert answer["total"] == shop.directly(Asked(colour="red")).total


@pytest.mark.parametrize("kind", SHOPS)
@pytest.mark.parametrize("refinements", [[], ["colour"]])
def test_a_revoked_document_leaves_a_cached_tree_at_once(
    request, model, tmp_path, proxy_for, kind, refinements
):
    shop = SHOPS[kind](request.getfixturevalue(kind), tmp_path, model)
    shop.stock(list(PRODUCTS.values()))
    proxy = proxy_for(shop, proxy={"refinements": refinements})
    asked = Asked("jaguar", shelf="a", colour="red")
    answer = shop.search(proxy, asked).answer
    for topics in ([], [TOPIC]):
        revoked = next(hit["id"] for hit in answer["hits"] if hit["path"] == list(CATS))
        shop.replace(PRODUCTS[revoked] | {"shelf": "b"})
        shop.documents()
        answer = shop.search(proxy, asked, *topics).answer
        assert f'"{revoked}"' not in json.dumps(answer)
        assert "dc-cache" in shop.send(proxy, asked).headers["Server-Timing"]


@pytest.mark.parametrize("first", [True, False])
def test_a_form_that_is_too_long_to_be_read_is_refused_with_a_topic(shop_on, proxy_for, first):
    shop = shop_on("solr")
    proxy = proxy_for(shop, proxy={"limits": {"request_bytes": 1000}})
    search = f"q=description:item&unused={'x' * 300_000}"
    form = "&".join([f"dc.category={TOPIC}", search][:: 1 if first else -1])
    assert proxy.send("POST", f"/solr/{shop.name}/select", form.encode(), FORM).status == 400
    assert proxy.send("POST", f"/solr/{shop.name}/select", search.encode(), FORM).status == 200


def test_hits_without_ids_are_not_found_by_old_ranks(meilisearch, model, tmp_path, proxy_for):
    shop = SHOPS["meilisearch"](meilisearch, tmp_path, model)
    shop.stock(list(PRODUCTS.values()))
    proxy, asked = (
        proxy_for(shop, search={"name": "meilisearch", "response": {"id": []}}),
        Asked("jaguar", size=300),
    )
    before = shop.search(proxy, asked, TOPIC).ids
    shop.replace(PRODUCTS[before[0]] | {"title": "Gone", "description": "Gone"})
    shop.documents()
    assert shop.search(proxy, asked, TOPIC).ids == before[1:]


@pytest.mark.parametrize("name", ["dc.category", "unused"])
def test_a_topic_that_solr_would_take_for_an_unknown_parameter_is_refused(shop_on, proxy_for, name):
    shop = shop_on("solr")
    proxy, status = proxy_for(shop), 400 if name == "dc.category" else 200
    fields = {"q": "description:item", name: TOPIC}
    parts = [f'--b\r\nContent-Disposition: form-data; name="{n}"\r\n\r\n{v}\r\n' for n, v in fields.items()]
    multipart = "".join([*parts, "--b--\r\n"]).encode(), {"Content-Type": "multipart/form-data; boundary=b"}
    select, lax = f"/solr/{shop.name}/select", f"{{q:'description:item', '{name}':'{TOPIC}'}}"
    as_json, as_form = ({"Content-Type": f"application/{each}"} for each in ("json", "x-www-form-urlencoded"))
    bodies = [multipart, ({"params": fields},)]
    bodies += [(text.encode(), as_json) for text in (f"{{params:{lax}}}", f'{{"params":{lax}}}')]
    for parameter in ({"json": json.dumps({"params": fields})}, {"json.params": lax}):
        assert proxy.send("GET", f"{select}?{urlencode(parameter)}").status == status
        bodies.append((urlencode(parameter).encode(), as_form))
    for body in bodies:
        assert proxy.send("POST", select, *body).status == status
    assert proxy.send("POST", select, {"query": 'description:"{dc.category: item}"'}).status == 200


IN_MENU = {"term": {"dcproxy.lvl0": CATS[0]}}


@pytest.mark.parametrize(
    ("parameters", "search"),
    [
        ("", {"query": {"bool": {"must": ITEM["query"], "must_not": IN_MENU}}}),
        ("", ITEM | {"post_filter": IN_MENU}),
        ("", {"query": {"bool": {"filter": [{"term": {"dcproxy.lvl0": 1}}]}}}),
        (
            "",
            {"query": {"bool": {"must": ITEM["query"], "filter": [{"terms": {"dcproxy.lvl0": [CATS[0]]}}]}}},
        ),
        ("?typed_keys", {"query": {"bool": {"must": ITEM["query"], "filter": [IN_MENU]}}}),
    ],
)
def test_a_filter_on_the_menu_that_cannot_be_applied_is_refused(shop_on, proxy_for, parameters, search):
    shop = shop_on("opensearch")
    proxy, target = proxy_for(shop), f"/{shop.name}/_search{parameters}"
    reply = proxy.send("POST", target, search)
    assert (reply.status, "use dc.category" in error_of("opensearch", reply)) == (400, True)
    as_words = {"query": {"match": {"title": json.dumps(IN_MENU)}}}
    assert proxy.send("POST", target, as_words).status == 200


BUT_THE_TOPIC = {"query": {"bool": {"must": ITEM["query"], "must_not": IN_MENU}}}
ONLY_THE_TOPIC = {"query": {"bool": {"filter": [{"term": {"dcproxy.lvl2": " > ".join(CATS)}}]}}}
PADDED = b" " * 200_000 + json.dumps(BUT_THE_TOPIC).encode()
JSON, GZIP = {"Content-Type": "application/json"}, {"Content-Encoding": "gzip"}


@pytest.mark.parametrize("tags", [None, {"field": FIELD}], ids=["window", "tags"])
@pytest.mark.parametrize(
    ("target", "body", "headers"),
    [
        ("/INDEX/_delete_by_query?refresh", BUT_THE_TOPIC, {}),
        ("/INDEX/_delete_by_query?refresh", ONLY_THE_TOPIC, {}),
        ("/INDEX/_delete_by_query?refresh&q=NOT+dcproxy.lvl0:Animals", None, {}),
        ("/INDEX/_delete_by_query?refresh&q=NOT+Animals&df=dcproxy.lvl0", None, {}),
        (
            "/INDEX/_delete_by_query",
            {"query": {"bool": {"must_not": {"exists": {"field": "dcproxy.lvl0"}}}}},
            {},
        ),
        ("/INDEX/_delete_by_query", {"query": {"query_string": {"query": "-dcproxy.lvl0:Animals"}}}, {}),
        ("/INDEX/_delete_by_query", b"/* All but one. */" + PADDED.strip(), JSON),
        ("/INDEX/_delete_by_query", gzip.compress(PADDED.strip()), JSON | GZIP),
        ("/INDEX/_delete_by_query", PADDED, JSON),
        ("/INDEX/_delete_by_query", gzip.compress(PADDED), JSON | GZIP),
        ("/INDEX/_delete_by_query", BUT_THE_TOPIC, {"Authorization": "AWS4-HMAC-SHA256 x"}),
        (
            "/INDEX/_delete_by_query",
            b"query: {bool: {must_not: {term: {dcproxy.lvl0: Animals}}}}",
            {"Content-Type": "application/yaml"},
        ),
        ("/INDEX/_delete_by_query", PADDED.strip().replace(b'"item"', b"1e999"), JSON),
        ("/INDEX/_delete_by_query", PADDED.strip().replace(b"item", b"\\ud800 item"), JSON),
        ("/INDEX/_update_by_query", BUT_THE_TOPIC, {}),
        ("/INDEX/_count", BUT_THE_TOPIC, {}),
        ("/_reindex", {"source": {"index": "a", **BUT_THE_TOPIC}, "dest": {"index": "b"}}, {}),
        ("/_aliases", {"actions": [{"add": {"index": "a", "alias": "b", "filter": IN_MENU}}]}, {}),
        ("/INDEX/_search", PADDED, JSON),
        ("/INDEX/_search", ONLY_THE_TOPIC, {"Authorization": "AWS4-HMAC-SHA256 x"}),
        ("/INDEX/_search", ITEM | {"aggs": {"cats": {"filter": IN_MENU}}}, {}),
        ("/INDEX/_search/template", {"source": json.dumps(BUT_THE_TOPIC)}, {}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_no_request_passes_with_a_filter_on_the_menu(shop_on, proxy_for, tags, target, body, headers):
    shop = shop_on("opensearch")
    proxy = proxy_for(shop, tags=tags, proxy={"limits": {"request_bytes": 1000}})
    reply = proxy.send("POST", target.replace("INDEX", shop.name), body, headers)
    assert (reply.status, "dcproxy: " in error_of("opensearch", reply)) == (400, True)
    assert len(shop.documents()) == len(PRODUCTS)


def test_tags_apply_the_menus_own_filter_to_a_count(shop_on, proxy_for):
    shop = shop_on("opensearch")
    count = "POST", f"/{shop.name}/_count", ONLY_THE_TOPIC
    assert proxy_for(shop, tags={"field": FIELD}).send(*count).json["count"] == in_topic(shop)
    assert proxy_for(shop).send(*count).status == 400


def test_other_filters_and_documents_that_quote_the_menu_pass(shop_on, proxy_for, started):
    backend = started(MockBackend(serve_documents))
    proxy = proxy_for(shop_on("opensearch"), backend.url, proxy={"limits": {"request_bytes": 1000}})
    words = json.dumps({"query": {"match": {"title": "dcproxy.lvl0", "categories.lvl0": "a"}}}).encode()
    requests = [
        ("/a/_doc/1", PADDED.strip(), {}),
        ("/a/_delete_by_query", words, {}),
        ("/a/_count", b" " * 200_000 + words.replace(b"dcproxy.", b""), {}),
        ("/a/_count", gzip.compress(b" " * 200_000 + json.dumps(ITEM).encode()), GZIP),
    ]
    for target, body, headers in requests:
        assert proxy.send("POST", target, body, JSON | headers).state == "skipped; reason=not-a-search"
    assert [seen.body for seen in backend.seen] == [body for _, body, _ in requests]


@pytest.mark.parametrize(
    ("method", "target", "body"),
    [
        ("POST", "/documents/delete", {"filter": 'NOT "dcproxy.lvl0" = "Animals"'}),
        ("POST", "/documents/delete", {"filter": [['"dcproxy.lvl0"="Animals"']]}),
        ("POST", "/documents/fetch", {"filter": "shelf = a AND dcproxy.lvl0 != Animals"}),
        ("GET", "/documents?filter=dcproxy.lvl0+EXISTS", None),
        ("GET", "/search?q=item&filter=dcproxy.lvl0+!%3D+Animals", None),
    ],
)
def test_meilisearch_gets_no_filter_on_the_menu(shop_on, proxy_for, method, target, body):
    shop = shop_on("meilisearch")
    reply = proxy_for(shop).send(method, f"/indexes/{shop.name}{target}", body)
    assert (reply.status, "use dc.category" in error_of("meilisearch", reply)) == (400, True)
