import gc
import json
import tracemalloc
from urllib.parse import quote

import pytest
from multidict import CIMultiDict

from dcproxy.config.registry import Registry
from dcproxy.config.root import Config
from dcproxy.hookspecs import hookimpl
from dcproxy.proxy import engines
from dcproxy.proxy.http.backend import Message
from dcproxy.proxy.options import check_options
from dcproxy.proxy.search import plan_memo, read
from dcproxy.proxy.search.planning import plan_searches
from dcproxy.proxy.state import Proxy
from dcproxy_plugins.backends.elasticsearch.source import Elasticsearch
from tests.directories import LISTINGS, make_model
from tests.elastic import JAGUAR, answer_of, is_window, result, serve_documents

SEARCH = ("POST", "/docs/_search", JAGUAR)
PARTIAL = json.dumps({**result(100), "timed_out": True})


@pytest.fixture
def planned(monkeypatch):
    """The requests that were read rather than recalled."""
    messages = []

    def plan(proxy, message, *options):
        messages.append(message)
        return plan_searches(proxy, message, *options)

    monkeypatch.setattr(read, "plan_searches", plan)
    return messages


def test_a_repeated_request_is_read_once_and_answered_alike(proxy_with, planned):
    proxy = proxy_with()
    bodies = {proxy.send(*SEARCH, {"X-Request-Id": str(number)}).body for number in range(3)}
    assert (len(planned), len(bodies)) == (1, 1)


@pytest.mark.parametrize("credential_headers", [None, ["X-User"]])
@pytest.mark.parametrize(
    ("target", "body", "headers"),
    [
        ("/docs/_search", JAGUAR, {"Authorization": "Basic eDp5"}),
        ("/docs/_search", JAGUAR, {"X-User": "2"}),
        ("/docs/_search", JAGUAR, {"Cookie": "user=2"}),
        ("/docs/_search", JAGUAR, {"Host": "tenant.test"}),
        ("/docs/_search", JAGUAR, {"Accept": "application/json; compatible-with=8"}),
        ("/docs/_search", JAGUAR, {"X-Dcproxy-Window": "50"}),
        ("/docs/_search", {**JAGUAR, "post_filter": {"term": {"kind": "Games"}}}, {}),
        ("/docs/_search?routing=a", JAGUAR, {}),
        ("/docs/_search?dc.query=cat", JAGUAR, {}),
        ("/other/_search", JAGUAR, {}),
    ],
)
def test_a_request_that_differs_is_read_anew(proxy_with, planned, credential_headers, target, body, headers):
    proxy = proxy_with(proxy={"credential_headers": credential_headers})
    proxy.send(*SEARCH)
    proxy.send("POST", target, body, headers)
    assert len(planned) == 2


def test_a_tracing_header_that_is_named_a_credential_keeps_callers_apart(proxy_with, elastic):
    proxy = proxy_with(proxy={"credential_headers": ["X-Real-IP"]})
    for address in "abab":
        proxy.send(*SEARCH, {"X-Real-IP": address})
    assert [seen.headers["X-Real-IP"] for seen in elastic.seen if is_window(seen)] == ["a", "b"]


def test_a_recalled_plan_is_sent_with_its_own_callers_headers(proxy_with, elastic, planned):
    async def partial_windows(request, seen):
        response = await serve_documents(request, seen)
        if is_window(seen):
            response.text = PARTIAL
        return response

    proxy, elastic.handle = proxy_with(), partial_windows
    callers = [("ann", "1"), ("bob", "2"), ("ann", "3"), ("bob", "4")]
    for user, trace in callers:
        assert proxy.send(*SEARCH, {"Authorization": user, "traceparent": trace}).state == "classified"
    windows = [seen.headers for seen in elastic.seen if is_window(seen)]
    assert [(headers["Authorization"], headers["traceparent"]) for headers in windows] == callers
    assert ["traceparent" in message.headers for message in planned] == [False, False]


def test_each_caller_gets_the_answer_over_its_own_hits(proxy_with, elastic):
    async def by_user(request, seen):
        response = await serve_documents(request, seen)
        response.text = json.dumps(result(int(seen.headers["Authorization"])))
        return response

    proxy, elastic.handle = proxy_with(), by_user
    answers = [answer_of(proxy.send(*SEARCH, {"Authorization": user}).json) for user in "373773"]
    assert "".join(str(len(answer["hits"])) for answer in answers) == "373773"


def test_a_new_model_is_used_at_once(proxy_with, tmp_path):
    make_model(tmp_path / "model")
    proxy = proxy_with(model=tmp_path / "model")
    before = answer_of(proxy.send(*SEARCH).json)["model"]
    make_model(tmp_path / "model", LISTINGS[1:])
    proxy.proxy.engines.reload()
    assert answer_of(proxy.send(*SEARCH).json)["model"] != before


def test_nothing_is_remembered_without_a_window_cache(proxy_with, planned):
    proxy = proxy_with(cache={"windows": {"enabled": False}})
    proxy.send(*SEARCH)
    proxy.send(*SEARCH)
    assert len(planned) == 2


def test_a_subclass_does_not_inherit_the_promise(proxy_with):
    class Signing(Elasticsearch):
        name = "signing"

    module = type("Offer", (), {"dcproxy_search_sources": hookimpl(lambda self: [Signing])})()
    proxy = proxy_with(plugins=[module], search="signing").proxy
    assert plan_memo.key_of(proxy, Message("GET", "/_search", "q=a", CIMultiDict())) is None


NESTED = json.dumps([json.loads("[" * 20 + "]" * 20)] * 60, separators=(",", ":"))
PARAMETERS = "q=a&" + "&".join(f"{number:x}" for number in range(300))
MANY_KEYS = json.dumps({f"{number:x}": 0 for number in range(600)} | JAGUAR, separators=(",", ":"))


@pytest.mark.parametrize(
    ("search", "path", "query", "body"),
    [
        ("elasticsearch", "/docs/_search", "", json.dumps(JAGUAR)),
        ("elasticsearch", "/docs/_search", "", MANY_KEYS),
        ("elasticsearch", "/docs/_search", PARAMETERS, ""),
        ("elasticsearch", f"/{'d' * 3000}/_msearch", "", f"{{}}\n{json.dumps(JAGUAR)}\n" * 10),
        ("solr", "/solr/docs/select", "", f'{{"query":"a","filter":{NESTED}}}'),
        ("solr", "/solr/docs/select", f"q={quote('🐆')}{'a' * 3000}", ""),
        ("meilisearch", "/indexes/docs/search", "", f'{{"q":"a","filter":{NESTED}}}'),
        ("typesense", "/multi_search", PARAMETERS, json.dumps({"searches": [{"collection": "c"}] * 10})),
    ],
    ids=[
        "plain",
        "keys",
        "parameters",
        "multi-search",
        "solr-nested",
        "wide-text",
        "http-nested",
        "http-multi",
    ],
)
def test_the_memory_held_stays_within_the_bound(monkeypatch, jaguar_model, search, path, query, body):
    monkeypatch.setattr(engines, "PLAN_BYTES", 1_000_000)
    registry, options = Registry(), check_options({})
    settings = {"search": search, "model": jaguar_model, "upstream": {"url": "http://127.0.0.1:1"}}
    proxy = Proxy(Config.model_validate(settings, context={"registry": registry}), registry)

    def remember(number):
        headers = CIMultiDict({"Content-Type": "application/json", "X-User": str(number)})
        headers["Referer"] = "r" * 60_000 + str(number)
        message = Message("POST" if body else "GET", path, query, headers, body.encode())
        key, untraced = plan_memo.key_of(proxy, message, options), plan_memo.untraced(proxy, message)
        plan_memo.keep(proxy, key, untraced, plan_searches(proxy, untraced, options, {}))
        assert plan_memo.recall(proxy, key)

    remember(0)
    tracemalloc.start()
    try:
        for number in range(1, 40 if len(path + query + body) > 1000 else 600):
            remember(number)
        gc.collect()
        assert tracemalloc.get_traced_memory()[0] < 1_000_000
    finally:
        tracemalloc.stop()
