"""Requests per second through the proxy."""

import json
from functools import partial
from statistics import median
from urllib.parse import quote_plus

from msgspec.structs import replace

from benchmarks.speed.jvm import warm_up
from benchmarks.speed.load import CLASSIFIED, PASSED, Load, target
from benchmarks.speed.peers import Forwarder, nginx_to, replaying
from benchmarks.speed.report import Row
from benchmarks.speed.rounds import take_turns
from benchmarks.speed.searches import UNCACHED, opensearch_search, proxy_to, solr_search, window_requests
from benchmarks.speed.workspace import progress
from tests.servers import OpenSearch

ROUNDS = 5
SECONDS = 2
_WORDS_OF_1000_HITS = "a", "and", "for", "in", "of", "the", "to", "with"


def measure_search(workspace):
    """Solr clusters only the hits that it returns, so it is asked for 100, but for no more than their ids."""
    solr, queries = workspace.solr, workspace.queries
    searches = list(map(solr_search, queries))
    warm_up(
        solr, partial(Load(solr, searches + window_requests("solr", searches, 100), connections=2).run, 4)
    )
    model = workspace.model("web-directory")
    with proxy_to(solr, model, 1, UNCACHED) as one, proxy_to(solr, model, 2, UNCACHED) as two:
        loads = {"ours": Load(one, searches, **CLASSIFIED), "two workers": Load(two, searches, **CLASSIFIED)}
        for algorithm in ("Lingo", "STC"):
            more = {"rows": 100, "clustering.algorithm": algorithm}
            requests = [solr_search(query, "cluster", **more) for query in queries]
            loads[algorithm] = Load(solr, requests, text='"labels"')
            warm_up(solr, partial(Load(solr, requests, connections=2).run, 4))
        rates = _rates(loads, 4)
    yield Row("Uncached search, against Solr with Lingo", rates["ours"], rates["Lingo"], "/s")
    yield Row("Uncached search, against Solr with STC", rates["ours"], rates["STC"], "/s")
    measure = "Uncached search, two workers, against Solr with Lingo"
    yield Row(measure, rates["two workers"], rates["Lingo"], "/s", least=4)


def measure_forwarding(workspace):
    """The same responses each time: at a handler that the proxy takes for a search, and at another."""
    searches = list(map(solr_search, workspace.queries))
    others = [solr_search(query, "other") for query in workspace.queries]
    kept = {"windows": {"lifetime_seconds": 3600}}
    with (
        _recorded(workspace) as backend,
        proxy_to(backend, workspace.model("web-directory"), cache=kept) as proxy,
        Forwarder(backend) as bare,
        nginx_to(backend) as nginx,
    ):
        for search in searches:
            proxy.call("GET", target(search))
        load = partial(Load, connections=16)
        loads = {"bare": load(bare, others), "passed": load(proxy, others, **PASSED)}
        loads |= {"cached": load(proxy, searches, **CLASSIFIED, cached=True), "nginx": load(nginx, others)}
        rates = _rates(loads)
    yield Row(
        "Pass-through, against a bare aiohttp forwarder", rates["passed"], rates["bare"], "/s", least=0.9
    )
    yield Row("Pass-through, against nginx", rates["passed"], rates["nginx"], "/s")
    yield Row("Cached answer, against pass-through", rates["cached"], rates["passed"], "/s", least=0.6)


def measure_workers(workspace):
    searches, model = list(map(solr_search, workspace.queries)), workspace.model("web-directory")
    with (
        _recorded(workspace) as backend,
        proxy_to(backend, model, 1, UNCACHED) as one,
        proxy_to(backend, model, 2, UNCACHED) as two,
    ):
        rates = _rates({1: Load(one, searches, **CLASSIFIED), 2: Load(two, searches, **CLASSIFIED)}, 4)
    yield Row("Uncached search, two workers against one", rates[2], rates[1], "/s")


def measure_features(workspace):
    """The proxy's own CPU time for the menu and for a wide window, in front of OpenSearch."""
    searches, model = list(map(opensearch_search, workspace.queries)), workspace.model("web-directory")
    searches = [_with(each, query={"bool": {"must": json.loads(each.body)["query"]}}) for each in searches]
    levels = {f"dcproxy.lvl{at}": {"terms": {"field": f"dcproxy.lvl{at}"}} for at in range(3)}
    menus = [_with(each, aggs=levels) for each in searches]
    common = list(map(opensearch_search, _WORDS_OF_1000_HITS))
    with OpenSearch(heap="1g") as server:
        server.load("documents", workspace.documents)
        kept = {"windows": {"lifetime_seconds": 3600}}
        with (
            proxy_to(server, model, 1, kept, "opensearch") as proxy,
            proxy_to(server, model, 1, UNCACHED, "opensearch") as forgetful,
        ):
            chosen = [_with_largest_topic(proxy, each) for each in menus]
            cached = partial(Load, proxy, **CLASSIFIED, cached=True)
            uncached = partial(Load, forgetful, **CLASSIFIED, connections=1)
            loads = {"plain": cached(searches), "menu": cached(menus), "chosen": cached(chosen)}
            loads |= {
                size: uncached([replace(each, query=f"dc.window={size}") for each in common])
                for size in (100, 1000)
            }
            for search in searches:
                proxy.call("POST", search.path, json.loads(search.body))
            for load in loads.values():
                load.run(1)
            samples = take_turns({name: partial(load.cpu_ms, 1) for name, load in loads.items()}, ROUNDS)
    costs = {name: median(each) for name, each in samples.items()}
    for measure, ours, reference in (
        ("a cached search with the menu, against without", "menu", "plain"),
        ("a topic chosen in the menu, against none", "chosen", "menu"),
        ("an uncached window of 1,000, against 100", 1000, 100),
    ):
        yield Row(f"The proxy's CPU time for {measure}", costs[ours], costs[reference], "ms")


def _with(search, **members):
    return replace(search, body=json.dumps(json.loads(search.body) | members).encode())


def _with_largest_topic(proxy, search):
    """Both searches are sent, so that their windows are cached."""
    body = json.loads(search.body)
    largest = proxy.call("POST", search.path, body)["aggregations"]["dcproxy.lvl0"]["buckets"][0]["key"]
    query = {"bool": body["query"]["bool"] | {"filter": [{"term": {"dcproxy.lvl0": largest}}]}}
    proxy.call("POST", search.path, body | {"query": query})
    return _with(search, query=query)


def _recorded(workspace):
    """Solr's responses without Solr's time, which would hide the proxy's."""
    responses = {}
    for query, search in zip(workspace.queries, map(solr_search, workspace.queries), strict=True):
        for rows, request in ((10, search), (100, *window_requests("solr", [search], 100))):
            responses[quote_plus(query), rows] = workspace.solr.fetch("GET", target(request))[2].decode()
    return replaying(responses)


def _rates(loads, warm_up_seconds=1):
    for load in loads.values():
        load.run(warm_up_seconds)
    rates = take_turns({name: partial(load.rate, SECONDS) for name, load in loads.items()}, ROUNDS)
    for name, samples in rates.items():
        progress(f"{name}, per second by round: {' '.join(f'{rate:.0f}' for rate in samples)}")
    return {name: median(samples) for name, samples in rates.items()}
