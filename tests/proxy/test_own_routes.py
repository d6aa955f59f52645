import gzip
import json

import jsonschema
import pytest
from aiohttp import web

from dcproxy.contracts.directory import Translation
from tests.directories import LISTINGS, make_model
from tests.elastic import DOCUMENTS, JAGUAR, answer_of, serve_documents
from tests.proxies import hits_under
from tests.servers import free_port

SEARCH = {"query": "jaguar", "hits": [{"id": each["id"], "snippet": each["body"]} for each in DOCUMENTS[:9]]}


def closed(schema):
    """The schema with no room for fields that it does not describe."""
    if not isinstance(schema, dict):
        return schema
    return {
        **({"additionalProperties": False} if "properties" in schema else {}),
        **{key: closed(value) for key, value in schema.items()},
    }


@pytest.fixture
def described(proxy_with):
    """Starts a proxy whose every response is checked against its OpenAPI description."""

    def start(*arguments, **settings):
        proxy = proxy_with(*arguments, **settings)
        api, send = proxy.send("GET", "/_dcproxy/openapi.json").json, proxy.send

        def checked(method, route, body=None, headers=()):
            got = send(method, f"/_dcproxy/{route}", body, headers)
            responses = api["paths"][f"/_dcproxy/{route.partition('?')[0]}"][method.lower()]["responses"]
            content = (responses.get(str(got.status)) or responses["default"])["content"]
            schema = content[got.headers.get_content_type()]["schema"]
            jsonschema.validate(got.json, {**schema, "components": closed(api["components"])})
            return got

        proxy.ask = checked
        return proxy

    return start


def test_the_description_lists_exactly_the_routes(proxy_with):
    proxy = proxy_with(proxy={"page": False})
    paths = proxy.send("GET", "/_dcproxy/openapi.json").json["paths"]
    served = {(route.method, route.get_info().get("path")) for route in proxy.app.router.routes()}
    listed = {(method.upper(), path) for path, methods in paths.items() for method in methods}
    elsewhere = {("GET", "/_dcproxy/"), ("GET", "/_dcproxy/metrics")}
    assert {(method, path) for method, path in served if method not in ("HEAD", "*")} == listed - elsewhere


def test_health_ready_and_about(described):
    proxy = described(examples=["jaguar"], search={"name": "elasticsearch", "index": "docs"})
    about = proxy.ask("GET", "about").json
    assert (about["examples"], about["index"], about["categories"]) == (["jaguar"], "docs", 14)
    assert proxy.ask("GET", "ready").json == {"status": "ready", "model": about["model"]}
    proxy.proxy.ready = False
    assert (proxy.ask("GET", "ready").status, proxy.ask("GET", "health").status) == (503, 200)


def test_search_gives_the_window_as_text_with_the_proxied_answer(described):
    proxy = described(proxy={"facets": True})
    found = proxy.ask("GET", "search?q=jaguar&index=docs").json
    first = DOCUMENTS[0]
    assert found["hits"][0] == {
        "id": "0",
        "title": first["title"],
        "snippet": first["body"],
        "url": first["url"],
    }
    assert found["answer"] == answer_of(proxy.send("POST", "/docs/_search", JAGUAR).json)
    again = proxy.ask("GET", "search?q=jaguar&index=docs").json
    assert (found["cached"], again["cached"], again["answer"]) == (False, True, found["answer"])


def test_search_takes_options(described):
    proxy = described()
    explained = proxy.ask("GET", "search?q=jaguar&explain=true&window=9").json["answer"]["hits"]
    assert (len(explained), any(hit.get("words") for hit in explained)) == (9, True)
    paper = proxy.ask("GET", "search?q=jaguar&preset=paper").json["answer"]
    assert paper == described(method={"preset": "paper"}).ask("GET", "search?q=jaguar").json["answer"]


def test_search_shows_only_what_the_backend_shows_this_caller(described, elastic):
    async def guarded(request, seen):
        if seen.headers.get("Authorization") == "right":
            return await serve_documents(request, seen)
        return web.Response(status=401, headers={"WWW-Authenticate": 'Basic realm="a"'})

    elastic.handle, proxy = guarded, described()
    assert proxy.ask("GET", "search?q=jaguar", None, {"Authorization": "right"}).status == 200
    refused = proxy.ask("GET", "search?q=jaguar")
    assert (refused.status, refused.headers["WWW-Authenticate"]) == (401, 'Basic realm="a"')


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("", "as q"),
        ("q=" + "a" * 1001, "1000 characters"),
        ("q=a&window=1001", "at most 1000 hits"),
        ("q=a&preset=best", "default, paper"),
        ("q=a&explain=why", "true or false"),
        ("q=a&index=_bulk", "not the name of an index"),
        ("q=a&index=..", "not the name of an index"),
    ],
    ids=lambda value: value[:20],
)
def test_search_refuses_bad_input(described, elastic, query, words):
    got = described().ask("GET", f"search?{query}")
    assert (got.status, words in got.json["error"], elastic.seen) == (400, True, [])


def test_search_on_a_dead_backend(described):
    assert described(f"http://127.0.0.1:{free_port()}").ask("GET", "search?q=a").status == 502


def test_classify(described):
    proxy = described()
    answer = proxy.ask("POST", "classify", SEARCH).json
    assert {hit["path"][0] for hit in answer["hits"]} == {"Animals", "Vehicles", "Games"}
    packed = gzip.compress(b"\xef\xbb\xbf" + json.dumps(SEARCH).encode())
    assert proxy.ask("POST", "classify", packed, {"Content-Encoding": "gzip"}).json == answer
    assert proxy.ask("POST", "classify", {"query": "a", "hits": []}).json["tree"] == []


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        (b"", 400, "one search in JSON"),
        (b'{"query": "\xff", "hits": []}', 400, "one search in JSON"),
        ({"query": "a"}, 400, "hits"),
        (b"[" * 10_000, 400, "nested"),
        ({"hits": [{}] * 1001}, 400, "at most 1000"),
        (b" " * (2 << 20), 413, "limit"),
    ],
    ids=range(6),
)
def test_classify_refuses_bad_input(described, body, status, words):
    got = described().ask("POST", "classify", body)
    assert (got.status, words in got.json["error"]) == (status, True)


def test_the_prefix_never_reaches_the_backend(proxy_with, elastic):
    proxy = proxy_with(proxy={"page": False})
    assert [proxy.send("GET", f"/_dcproxy{rest}").status for rest in ("", "/", "/a/b")] == [404] * 3
    got = proxy.send("GET", "/_dcproxy/classify")
    assert (got.status, got.headers["Allow"], elastic.seen) == (405, "POST", [])


def test_search_drills_down(described):
    proxy = described()
    whole = proxy.ask("GET", "search?q=jaguar").json
    node = whole["answer"]["tree"][-1]
    part = proxy.ask("GET", f"search?q=jaguar&dc.category={node['id']}").json
    assert {hit["id"] for hit in part["hits"]} == set(hits_under(node))
    assert part["answer"] == whole["answer"]
    assert proxy.ask("GET", "search?q=jaguar&category=nowhere").status == 400


def test_another_preset_keeps_the_operators_rules(described):
    proxy = described(method={"exclude": ["Animals"]})
    answer = proxy.ask("POST", "classify?preset=paper", SEARCH).json
    assert {hit["path"][0] for hit in answer["hits"]} <= {"Vehicles", "Games"}


def test_search_spreads_its_hits_over_the_topics(described):
    proxy = described()
    found = proxy.ask("GET", "search?q=jaguar&index=docs&spread=4").json
    assert [hit["id"] for hit in found["hits"]] == ["0", "3", "6", "1"]
    assert found["answer"]["window"] == 100
    topic = found["answer"]["tree"][0]
    inside = proxy.ask("GET", f"search?q=jaguar&index=docs&spread=2&category={topic['id']}").json["hits"]
    assert [hit["id"] in hits_under(topic) for hit in inside] == [True, True]
    for count in ("0", "-1", "1.5", "many", "9" * 5000):
        refused = proxy.ask("GET", f"search?q=jaguar&index=docs&spread={count}")
        assert (refused.status, refused.json["error"]) == (400, "spread must be a whole number above 0")


def test_both_routes_label_in_a_language(described, tmp_path):
    model = make_model(tmp_path / "model", [*LISTINGS, Translation(("Animals",), "de", "Tiere")])
    proxy = described(model=model.folder)
    searched = proxy.ask("GET", "search?q=jaguar&index=docs&language=de").json["answer"]
    for answer in (searched, proxy.ask("POST", "classify?language=de", SEARCH).json):
        assert "Tiere > Mammals > Big cats" in [node["label"] for node in answer["tree"]]
