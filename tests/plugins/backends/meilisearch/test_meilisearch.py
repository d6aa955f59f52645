"""Through the proxy to a real Meilisearch."""

import gzip
import json
from urllib.parse import urlencode

import meilisearch
import pytest

from tests.differential import compare
from tests.plugins.backends.samples import DOCUMENTS, ids, init_and_check, largest_node
from tests.proxies import RunningProxy, send
from tests.servers import Dcproxy, Meilisearch

KEY = "a-master-key-for-these-tests"
AUTHORISED = {"Authorization": f"Bearer {KEY}"}
SEARCH = "/indexes/pages/search"


@pytest.fixture(scope="module")
def server():
    with Meilisearch(master_key=KEY) as running:
        running.load(
            "pages", DOCUMENTS, {"filterableAttributes": ["shelf"], "sortableAttributes": ["number"]}
        )
        yield running


@pytest.fixture(scope="module")
def proxy(server, model):
    with RunningProxy(server.url, model=model, search={"name": "meilisearch", "index": "pages"}) as running:
        yield running


@pytest.fixture
def client(proxy):
    return meilisearch.Client(proxy.url, KEY)


def forms(search):
    """One search in every way that Meilisearch takes it."""
    flat = {name: ",".join(value) if isinstance(value, list) else value for name, value in search.items()}
    packed = {
        **AUTHORISED,
        "Content-Type": "application/json",
        "Content-Encoding": "gzip",
        "Accept-Encoding": "gzip",
    }
    queries = [{"indexUid": "pages", "limit": 0}, {"indexUid": "pages", **search}]
    return [
        ("POST", SEARCH, search, AUTHORISED),
        ("GET", f"{SEARCH}?{urlencode(flat)}", None, AUTHORISED),
        ("POST", SEARCH, gzip.compress(json.dumps(search).encode()), packed),
        ("POST", "/multi-search", {"queries": queries}, AUTHORISED),
    ]


def last_result(response):
    return response.json.get("results", [response.json])[-1]


def same(server, proxy, request):
    response = compare(
        server.url,
        proxy,
        *request,
        volatile=rb'"processingTimeMs":\d+|"requestUid":"[^"]*"',
        volatile_headers=["Vary"],
    )
    assert not response.state.startswith("failed")
    return response


PAGINGS = [
    {},
    {"limit": 100},
    {"limit": 3, "offset": 5},
    {"page": 2},
    {"page": 1, "limit": 100},
    {"hitsPerPage": 4},
]
SEARCHES = [
    {"q": "page"},
    {"q": '"see page"', "filter": "shelf != a", "sort": ["number:desc"]},
    {"q": "page", "attributesToRetrieve": ["big"], "attributesToHighlight": ["title"], "facets": ["shelf"]},
    {"q": "jaguar", "attributesToCrop": ["description"], "cropLength": 2},
]


@pytest.mark.parametrize("search", SEARCHES, ids=str)
def test_a_search_gains_the_same_answer_in_every_form_and_page_and_nothing_else(server, proxy, search):
    requests = [request for paging in PAGINGS for request in forms(search | paging)]
    answers = [last_result(same(server, proxy, request))["dcproxy"] for request in requests]
    assert all(answer == answers[0] for answer in answers)
    by_relevance = search | {"limit": 100, "attributesToRetrieve": ["id"], "sort": None}
    whole = send(server.url, "POST", SEARCH, by_relevance, AUTHORISED)
    assert ids(answers[0]["hits"]) == ids(whole.json["hits"])
    assert len(answers[0]["tree"]) > 1


@pytest.mark.parametrize(
    ("search", "reasons"),
    [
        ({"q": ""}, {"no-query"}),
        ({"q": "page", "hitsPerPage": 0}, {"no-hits-wanted"}),
        ({"q": "page", "unknown": 1}, {"backend-error"}),
        ({"q": "page", "filter": "title = x"}, {"backend-error"}),
        ({"q": "page", "limit": "many"}, {"unreadable", "no-hits-wanted"}),
    ],
    ids=str,
)
def test_what_cannot_be_classified_passes_through_with_a_reason(server, proxy, search, reasons):
    states = {same(server, proxy, request).state for request in forms(search)}
    assert states == {f"skipped; reason={reason}" for reason in reasons}


@pytest.mark.parametrize(
    "request_",
    [
        ("POST", SEARCH, {"q": "page"}),
        ("POST", SEARCH, {"q": "page"}, {"Authorization": "Bearer wrong"}),
        ("POST", SEARCH, {"q": ["page"]}, AUTHORISED),
        ("POST", SEARCH, b"{", {**AUTHORISED, "Content-Type": "application/json"}),
        ("POST", SEARCH, b'{"q":"page"}', AUTHORISED),
        ("POST", "/indexes/absent/search", {"q": "page"}, AUTHORISED),
        ("POST", "/multi-search", {"queries": []}, AUTHORISED),
        ("POST", "/multi-search", {"queries": [1]}, AUTHORISED),
        ("POST", "/multi-search", {"queries": [{"indexUid": "absent", "q": "x"}]}, AUTHORISED),
        (
            "POST",
            "/multi-search",
            {"federation": {}, "queries": [{"indexUid": "pages", "q": "x"}]},
            AUTHORISED,
        ),
        ("GET", "/indexes/pages/documents/d1", None, AUTHORISED),
        ("GET", "/indexes/pages/settings", None, AUTHORISED),
        ("DELETE", SEARCH, None, AUTHORISED),
        ("GET", "/health"),
    ],
    ids=lambda request: str(request)[:70],
)
def test_other_requests_and_errors_are_unchanged(server, proxy, request_):
    assert same(server, proxy, request_).state.startswith("skipped")


@pytest.mark.parametrize("paging", [{"offset": 2, "limit": 2}, {"page": 2, "hitsPerPage": 2}], ids=str)
def test_drill_down_keeps_the_callers_fields_highlighting_order_and_paging(server, proxy, paging):
    search = {
        "q": "page",
        "sort": ["number:desc"],
        "attributesToRetrieve": ["big"],
        "attributesToHighlight": ["description"],
    }
    answer = proxy.send("POST", SEARCH, search, AUTHORISED).json["dcproxy"]
    node, hits = largest_node(answer)
    in_order = server.call("POST", SEARCH, {"q": "page", "sort": search["sort"], "limit": 100}, AUTHORISED)
    expected = [hit["big"] for hit in in_order["hits"] if hit["id"] in hits][2:4]
    totals = {"totalHits": len(hits), "totalPages": (len(hits) + 1) // 2}
    totals = totals if "page" in paging else {"estimatedTotalHits": len(hits)}
    for method, target, body, headers in forms(search | paging):
        found = last_result(proxy.send(method, target, body, {**headers, "X-Dcproxy-Category": node}))
        assert [hit["big"] for hit in found["hits"]] == expected
        assert set(found["hits"][0]) == {"big", "_formatted"}
        assert "<em>page</em>" in found["hits"][0]["_formatted"]["description"]
        assert found.items() >= {**paging, **totals, "dcproxy": answer}.items()


def test_the_client_writes_searches_and_reads_errors(proxy, client):
    task = client.index("written").add_documents([{"id": 7, "title": "Jaguar, a wild spotted cat"}])
    client.wait_for_task(task.task_uid, timeout_in_ms=60_000)
    assert ids(client.index("written").search("jaguar")["dcproxy"]["hits"]) == ["7"]
    queries = [{"indexUid": "written", "q": "jaguar"}, {"indexUid": "pages", "q": "cobra"}]
    found = proxy.send("POST", "/multi-search", {"queries": queries}, AUTHORISED).json
    assert [ids(result["dcproxy"]["hits"]) for result in found["results"]] == [["7"], ["d5", "d20", "d35"]]
    lost = meilisearch.Client(proxy.url, KEY, custom_headers={"X-Dcproxy-Category": "absent"})
    with pytest.raises(meilisearch.errors.MeilisearchApiError, match="has no node 'absent'"):
        lost.index("pages").search("page")


def test_a_tenant_token_limits_the_tree_even_after_another_caller_filled_the_cache(proxy, client):
    key = next(key for key in client.get_keys().results if key.actions == ["search"])
    token = client.generate_tenant_token(key.uid, {"pages": {"filter": "shelf = a"}}, api_key=key.key)
    allowed = {each["id"] for each in DOCUMENTS if each["shelf"] == "a"}
    assert len(client.index("pages").search("page")["dcproxy"]["hits"]) == len(DOCUMENTS)
    assert (
        set(ids(meilisearch.Client(proxy.url, token).index("pages").search("page")["dcproxy"]["hits"]))
        == allowed
    )
    own = proxy.send("GET", "/_dcproxy/search?q=page", headers={"Authorization": f"Bearer {token}"})
    assert set(ids(own.json["hits"])) == allowed
    assert proxy.send("GET", "/_dcproxy/search?q=page").status == 401


def test_init_and_check(server, model, tmp_path):
    search, report = init_and_check(server.url, tmp_path, model, "--header", f"Authorization: Bearer {KEY}")
    assert search == {"name": "meilisearch", "index": "pages"}
    assert "Jaguar facts" in report


def test_the_empty_page_zero_is_not_taken_for_the_window(proxy):
    found = proxy.send("POST", SEARCH, {"q": "cobra viper", "page": 0, "hitsPerPage": 100}, AUTHORISED).json
    assert (found["hits"], len(found["dcproxy"]["hits"])) == ([], 3)


@pytest.mark.parametrize(("paging", "pages"), [({"page": 0, "hitsPerPage": 200}, 1), ({"hitsPerPage": 0}, 0)])
def test_a_page_without_hits_has_none_in_a_drill_down(proxy, paging, pages):
    node = proxy.send("POST", SEARCH, {"q": "page"}, AUTHORISED).json["dcproxy"]["tree"][0]
    found = proxy.send("POST", f"{SEARCH}?dc.category={node['id']}", {"q": "page", **paging}, AUTHORISED).json
    assert (found["hits"], found["totalHits"], found["totalPages"]) == ([], node["count"], pages)


@pytest.mark.parametrize(
    ("name", "options"),
    [("meilisearch", {}), ("http", {"search": {"name": "http", "preset": "meilisearch"}})],
)
def test_serve_chooses_the_source_by_its_flag(server, model, started, name, options):
    settings = {"model": model, "proxy": {"budget_ms": 30_000}, **options}
    served = started(Dcproxy(settings, "--search", name, "--upstream", server.url))
    assert served.call("POST", SEARCH, {"q": "jaguar"}, AUTHORISED)["dcproxy"]["tree"]
