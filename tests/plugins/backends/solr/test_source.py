"""Through the proxy to a real Solr."""

import itertools
import json
from urllib.parse import urlencode

import pysolr
import pytest

from dcproxy.contracts.search import Request, Response, Skip
from dcproxy_plugins.backends.solr.search import SolrOptions
from dcproxy_plugins.backends.solr.source import Solr, _text_fields
from tests.differential import compare
from tests.plugins.backends.samples import DOCUMENTS, ids, largest_node
from tests.proxies import RunningProxy, hits_under, nodes, send

SELECT = "/solr/a-pages/select"
FORM = {"Content-Type": "application/x-www-form-urlencoded"}
JSON = {"Content-Type": "application/json"}
PAGE = {"q": "description:page"}
ODD_IDS = ["a,b", 'say "hi"', "back\\slash", "${rows}", "{!x}", "é 🐆", "a b", "it's", "x" * 3000, "y" * 3000]
VOLATILE = rb'"QTime": ?\d+|name="QTime">\d+|QTime.'


@pytest.fixture(scope="module")
def server(solr):
    types = {"title": "text_general", "description": "text_general", "shelf": "string", "number": "pint"}
    fields = [{"name": name, "type": kind, "multiValued": name == "title"} for name, kind in types.items()]
    documents = [{**each, "title": [each["title"], "<b>more</b>"]} for each in DOCUMENTS]
    lean = {
        "name": "/lean",
        "class": "solr.SearchHandler",
        "defaults": {"fl": "id", "rows": 2, "df": "description"},
    }
    fixed = {"name": "/fixed", "class": "solr.SearchHandler", "invariants": {"fq": "*:*"}}
    solr.load("a-pages", documents, fields, {"add-requesthandler": [lean, fixed]})
    odd = [{"id": name, "title_t": "Jaguar", "body_txt_en": "big cat prey"} for name in ODD_IDS]
    solr.load("odd", odd)
    return solr


@pytest.fixture(scope="module")
def proxy(server, model):
    search = {"name": "solr", "index": "a-pages", "handlers": ["select", "query", "lean", "fixed"]}
    routes = [{"index": "odd", "fields": {"title": "title_t", "snippet": "body_txt_en"}}]
    with RunningProxy(server.url, model=model, search=search, routes=routes) as running:
        yield running


def get(parameters, path=SELECT):
    return "GET", f"{path}?{urlencode(parameters, doseq=True)}"


def forms(parameters):
    """One search in every way that Solr takes it."""
    encoded = urlencode(parameters, doseq=True)
    rest = {name: value for name, value in parameters.items() if name != "q"}
    lax = "{query:'" + parameters["q"].replace("'", "\\'") + "', /* lax */}"
    return [
        get(parameters),
        get(parameters, "/api/cores/a-pages/select"),
        ("POST", f"{SELECT}/", encoded.encode(), FORM),
        ("POST", "/solr/a-pages/query", {"query": parameters["q"], "params": rest}),
        ("POST", f"{SELECT}?{urlencode(rest, doseq=True)}", lax.encode(), JSON),
        get({**rest, "json": lax}),
        get({"json": json.dumps({"params": parameters})}),
    ]


SEARCHES = [
    PAGE,
    {**PAGE, "rows": 100, "fl": "*,score"},
    {**PAGE, "start": 7, "rows": 3, "sort": "number desc"},
    {**PAGE, "fq": ["shelf:(a b)", "number:[3 TO *]"]},
    {**PAGE, "fl": "number", "rows": 100},
    {**PAGE, "fl": "id", "hl": "true", "hl.fl": "description"},
    {**PAGE, "facet": "true", "facet.field": "shelf", "json.nl": "arrarr"},
    {**PAGE, "json.facet": "{shelves:{type:terms,field:shelf}}"},
    {**PAGE, "group": "true", "group.field": "shelf", "group.limit": 20},
    {**PAGE, "group": "true", "group.field": "shelf", "group.limit": 20, "group.format": "simple"},
    {**PAGE, "group": "true", "group.field": "shelf", "group.limit": 20, "group.main": "true"},
    {**PAGE, "fq": "{!collapse field=number}", "expand": "true"},
    {**PAGE, "omitHeader": "true", "indent": "false", "unknown": "é"},
    {"q": "page -cobra", "defType": "edismax", "qf": "title description"},
    {"q": "{!edismax qf=description v=$words}", "words": "page"},
]
PASSING = [
    *(
        ({**PAGE, "wt": wt, "omitHeader": "true"}, "format")
        for wt in ("xml", "csv", "javabin", "cbor", "smile")
    ),
    ({**PAGE, "json.wrf": "call"}, "format"),
    ({**PAGE, "cursorMark": "*", "sort": "id asc"}, "cursor"),
    ({**PAGE, "rows": 0}, "no-hits-wanted"),
    ({"q": "*:*"}, "no-query"),
    ({"q": "absent:page"}, "backend-error"),
    ({"q": "description:(page"}, "backend-error"),
    ({**PAGE, "sort": "nowhere"}, "backend-error"),
]
OTHERS = [
    ("GET", "/solr/absent/select?q=page"),
    ("GET", "/solr/a-pages/schema/fields"),
    ("GET", "/solr/a-pages/config/query"),
    ("GET", "/solr/a-pages/get?id=d1"),
    ("GET", "/solr/a-pages/select?q=%zz"),
    ("GET", "/solr/a-pages/select?q=description:page", None, {"Accept-Encoding": "gzip"}),
    ("HEAD", "/solr/a-pages/select?q=description:page"),
    ("POST", SELECT, b"{query:", JSON),
    ("POST", SELECT, b"[1]", JSON),
    ("POST", SELECT, {"query": "description:page", "unknown": 1}),
    ("POST", SELECT, {"query": "description:page", "params": 1}),
    ("POST", SELECT, b"q=page", {"Content-Type": "text/plain"}),
    ("POST", "/solr/a-pages/update", b"not json", JSON),
]


def same(server, proxy, request):
    return compare(server.url, proxy, *request, volatile=VOLATILE, volatile_headers=("ETag", "Last-Modified"))


@pytest.mark.parametrize("parameters", SEARCHES, ids=urlencode)
def test_a_search_gains_the_same_answer_in_every_form_and_nothing_else(server, proxy, parameters):
    responses = [same(server, proxy, request) for request in forms(parameters)]
    assert {response.state for response in responses} == {"classified"}
    answer = responses[0].json["dcproxy"]
    assert all(response.json["dcproxy"] == answer for response in responses)
    whole = {**parameters, "start": 0, "rows": 100, "fl": "id", "group.main": "true", "sort": ""}
    assert ids(answer["hits"]) == ids(send(server.url, *get(whole)).json["response"]["docs"])
    assert len(answer["tree"]) > 1


@pytest.mark.parametrize(("parameters", "reason"), PASSING, ids=str)
def test_what_cannot_be_classified_passes_through_with_a_reason(server, proxy, parameters, reason):
    assert {same(server, proxy, request).state for request in forms(parameters)} == {
        f"skipped; reason={reason}"
    }


@pytest.mark.parametrize("request_", OTHERS, ids=lambda request: str(request)[:70])
def test_other_requests_and_errors_are_unchanged(server, proxy, request_):
    assert not same(server, proxy, request_).state.startswith("failed")


@pytest.mark.parametrize(
    "request_",
    [
        (
            "POST",
            f"{SELECT}?q=title:python&rows=0",
            {"query": "title:jaguar", "limit": 2, "fields": ["number"]},
        ),
        ("POST", f"{SELECT}?q=title:jaguar", {"params": {"q": "title:python", "rows": 1, "fl": "id"}}),
        ("POST", f"{SELECT}?q=title:jaguar", b"q=title:python", FORM),
        ("POST", f"{SELECT}?json.query='title:jaguar'&json.limit=1&json.offset=1", {"query": "title:python"}),
        ("POST", SELECT, {"query": {"bool": {"must": "title:jaguar", "must_not": "title:python"}}}),
        ("POST", SELECT, {"query": {"param": "a"}, "queries": {"a": "title:jaguar"}}),
        ("POST", SELECT, b"{query:'title:jaguar'}", {**FORM, "User-Agent": "curl/8.5.0"}),
        ("GET", SELECT, {"query": "title:jaguar"}),
        ("POST", f"{SELECT}?q=title:jaguar&rows=100&fl=number&dc.window=99", {"params": {"fl": "*"}}),
    ],
    ids=str,
)
def test_of_rival_parameters_the_one_that_solr_uses_counts(proxy, request_):
    found = proxy.send(*request_).json
    assert proxy.outcomes[-1].query == "jaguar"
    assert len(found["dcproxy"]["hits"]) == found["response"]["numFound"] == 15


def test_all_pages_and_decorations_share_one_window(proxy):
    query = {"q": "description:see"}
    first = proxy.send(*get(query)).json["dcproxy"]
    for more in ({"start": 10, "rows": 5}, {"hl": "on", "f.title.hl.snippets": 2, "fl": "id", "_": 123}):
        assert proxy.send(*get(query | more)).json["dcproxy"] == first
        assert proxy.outcomes[-1].cached


def test_a_request_that_holds_the_window_needs_no_other(proxy):
    assert proxy.send(*get({"q": "description:cat", "rows": 100, "fl": "*"})).state == "classified"
    assert "window" not in proxy.outcomes[-1].timings


def test_a_handler_whose_defaults_hide_the_text(proxy):
    found = proxy.send(*get({"q": "page", "rows": 100}, "/solr/a-pages/lean")).json
    assert set(found["response"]["docs"][0]) == {"id"}
    assert len(found["dcproxy"]["tree"]) > 1


def test_drill_down_keeps_the_callers_fields_highlighting_order_and_paging(proxy):
    search = {
        **PAGE,
        "sort": "number desc",
        "fq": "number:[1 TO *]",
        "fl": "number",
        "hl": "on",
        "hl.fl": "description",
    }
    answer = proxy.send(*get(search)).json["dcproxy"]
    node, hits = largest_node(answer)
    expected = sorted((int(hit[1:]) for hit in hits), reverse=True)[2:5]
    for method, target, *rest in forms({**search, "start": 2, "rows": 3}):
        found = proxy.send(method, f"{target}{'&' if '?' in target else '?'}dc.category={node}", *rest).json
        assert found["response"]["numFound"] == len(hits)
        assert found["response"]["docs"] == [{"number": number} for number in expected]
        assert list(found["highlighting"]) == [f"d{number}" for number in expected]
        assert found["dcproxy"] == answer


def test_every_node_drills_down_to_its_count_also_when_grouped(proxy):
    search = {**PAGE, "group": "true", "group.field": "shelf", "group.limit": 50}
    for node in nodes(proxy.send(*get(search)).json["dcproxy"]["tree"]):
        grouped = proxy.send(*get({**search, "dc.category": node["id"]})).json["grouped"]["shelf"]
        assert grouped["matches"] == node["count"]
        assert {hit for group in grouped["groups"] for hit in ids(group["doclist"]["docs"])} == hits_under(
            node
        )


def test_drill_down_to_ids_of_any_text_and_length(proxy):
    search = {"q": "title_t:jaguar", "rows": 20}
    [node] = proxy.send(*get(search, "/solr/odd/select")).json["dcproxy"]["tree"]
    found = proxy.send(*get({**search, "dc.category": node["id"]}, "/solr/odd/select"))
    assert found.state == "classified"
    assert ids(found.json["response"]["docs"]) == ODD_IDS
    empty = proxy.send(*get({**search, "dc.category": "other"}, "/solr/odd/select"))
    assert empty.json["response"]["numFound"] == 0


def test_pysolr_writes_searches_drills_down_and_reads_errors(proxy):
    client = pysolr.Solr(f"{proxy.url}/solr/a-pages", always_commit=True)
    client.add([{"id": "new", "title": "Ocelot", "description": "A wild spotted cat"}])
    assert ids(client.search("title:ocelot").raw_response["dcproxy"]["hits"]) == ["new"]
    client.delete(id="new")
    long_search = {"fq": "-id:" + "x" * 2000, "rows": 50}
    node, hits = largest_node(client.search("description:page", **long_search).raw_response["dcproxy"])
    assert set(ids(client.search("description:page", **long_search, **{"dc.category": node}))) == hits
    with pytest.raises(pysolr.SolrError, match=r"HTTP 400.*has no node 'absent'"):
        client.search("description:page", **{"dc.category": "absent"})


def test_the_clusters_block(server, model):
    with RunningProxy(server.url, model=model, search={"name": "solr", "clusters": True}) as proxy:
        found = proxy.send(*get(PAGE)).json
        assert "clusters" not in proxy.send(*get({**PAGE, "clustering": "false"})).json
    tree = found["dcproxy"]["tree"]
    assert [(each["labels"], set(each["docs"])) for each in found["clusters"][: len(tree)]] == [
        ([node["label"]], hits_under(node)) for node in tree
    ]
    assert sorted(itertools.chain(*(each["docs"] for each in found["clusters"]))) == sorted(ids(DOCUMENTS))


def test_other_topics_and_solrs_own_clusters():
    [search] = Solr(SolrOptions(clusters=True)).read(Request("GET", SELECT, "q=x"))
    answer = json.dumps(
        {"model": "m", "window": 1, "tree": [], "other": {"count": 1, "hits": ["1"]}, "hits": []}
    )
    assert json.loads(search.add_answer(b'{"response":{}}', answer.encode()))["clusters"] == [
        {"other-topics": True, "labels": ["Other topics"], "score": 0.0, "docs": ["1"]}
    ]
    assert json.loads(search.add_answer(b'{"response":{},"clusters":[]}', answer.encode()))["clusters"] == []


def test_a_partial_window_is_not_cached():
    [search] = Solr(SolrOptions()).read(Request("GET", SELECT, "q=x"))
    assert search.cacheable(b'{"responseHeader":{"status":0}}')
    assert not search.cacheable(b'{"responseHeader":{"partialResults":true}}')


def test_without_the_id_field_hits_go_by_rank_and_drill_down_says_why(server, model):
    with RunningProxy(server.url, model=model, search={"name": "solr", "id": "key"}) as proxy:
        answer = proxy.send(*get(PAGE)).json["dcproxy"]
        assert ids(answer["hits"])[:2] == ["0", "1"]
        assert (
            proxy.send(*get({**PAGE, "dc.category": largest_node(answer)[0]})).state
            == "skipped; reason=no-id"
        )


@pytest.mark.parametrize(
    "text", ["cobra", '"cobra', "-cobra", "cobra AND", "{!func} cobra (", "x:y cobra ${a}"]
)
def test_the_own_search_route_takes_a_query_as_plain_words(proxy, text):
    found = proxy.send("GET", f"/_dcproxy/search?{urlencode({'q': text})}")
    assert found.status == 200
    assert [hit["title"] for hit in found.json["hits"][:3]] == ["Venomous snakes more"] * 3


def test_the_own_search_route_takes_parameters(server, model):
    search = {
        "name": "solr",
        "index": "a-pages",
        "handlers": "lean",
        "parameters": {"qf": None, "fq": "shelf:a"},
    }
    with RunningProxy(server.url, model=model, search=search) as proxy:
        assert ids(proxy.send("GET", "/_dcproxy/search?q=cubs+rainforest").json["hits"]) == [
            "d0",
            "d15",
            "d30",
        ]


def test_a_handlers_invariant_filter_does_not_replace_the_drill_downs(proxy):
    node, hits = largest_node(proxy.send(*get(PAGE, "/solr/a-pages/fixed")).json["dcproxy"])
    found = proxy.send(*get({**PAGE, "dc.category": node}, "/solr/a-pages/fixed")).json
    assert found["response"]["numFound"] == len(hits)


def test_text_in_child_documents(server, model):
    parent = {"id": "parent", "kind_s": "tree", "parts": [{"id": "child", "note_t": "Big cat prey and cubs"}]}
    server.call("POST", "/solr/odd/update?commit=true", [parent])
    with RunningProxy(
        server.url, model=model, search={"name": "solr", "fields": {"snippet": "parts.note_t"}}
    ) as proxy:
        found = proxy.send(*get({"q": "kind_s:tree", "fl": "id,[child]"}, "/solr/odd/select")).json
    assert found["dcproxy"]["hits"][0]["path"][0] == "Animals"


async def test_detection_finds_text_in_dynamic_fields(server):
    async def fetch(request):
        only_odd = "&core=odd" if request.path.endswith("/cores") else ""
        found = send(server.url, "GET", f"{request.path}?{request.query}{only_odd}")
        return Response(found.status, found.body)

    assert (await Solr.detect(fetch))["fields"] == {"title": "title_t", "snippet": "body_txt_en"}


@pytest.mark.parametrize("query", ["a&" * 5000 + "q=x", "json.fields=" + "a" * 70_000], ids=len)
def test_too_many_parameters_are_not_read(query):
    with pytest.raises(Skip, match="too-large"):
        Solr(SolrOptions()).read(Request("GET", SELECT, query))


def test_detection_guesses_the_field_that_has_no_usual_name():
    documents = [{"id": "1", "title_t": "Trade and growth", "precis": "How tariffs shape a small economy"}]
    assert _text_fields(documents) == {"title": "title_t", "snippet": "precis"}
