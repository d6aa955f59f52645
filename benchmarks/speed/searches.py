"""The searches that callers send, the proxy's window requests for them, and proxies to send them to."""

from urllib.parse import urlencode

import msgspec

from dcproxy.config.choice import Choice
from dcproxy.config.registry import Registry
from dcproxy.contracts.search import Request, Window
from tests.servers import Dcproxy

FIELDS = {"title": "title", "snippet": "description", "url": "url"}
UNCACHED = {tier: {"enabled": False} for tier in ("windows", "models", "rows")}


def solr_search(query, handler="select", **more):
    parameters = {"q": query, "defType": "dismax", "qf": "title description", "rows": 10, "indent": "false"}
    return Request("GET", f"/solr/documents/{handler}", urlencode(parameters | more))


def opensearch_search(query):
    body = {"query": {"multi_match": {"query": query, "fields": ["title", "description"]}}, "size": 10}
    headers = {"Content-Type": "application/json"}
    return Request("POST", "/documents/_search", "", msgspec.json.encode(body), headers)


def window_requests(source_name, requests, size):
    """What the search source of that name sends beside each of `requests`."""
    source = Registry().searches.create(Choice(name=source_name, fields=FIELDS))
    return [source.read(each)[0].window_request(Window(size, source.options.fields)) for each in requests]


def proxy_to(backend, model, workers=1, cache=None, source="solr"):
    """`dcproxy serve` before a server or its stand-in. Its long budget lets no search go unclassified."""
    settings = {
        "model": model.absolute(),
        "upstream": {"url": backend.url},
        "listen": {"workers": workers},
        "search": {"name": source, "fields": FIELDS},
        "proxy": {"budget_ms": 20_000},
        "cache": cache or {},
    }
    return Dcproxy(settings)
