"""The elasticsearch search source."""

import re
from collections.abc import Callable
from typing import Any
from urllib.parse import quote, unquote

import msgspec

from dcproxy.contracts.search import Request, Response, SearchRequest, SearchSource, Skip, TagFacet
from dcproxy.errors import ConfigError
from dcproxy.toolkit.searches import USUAL, guess_fields, read_parameters
from dcproxy_plugins.backends.elasticsearch.envelope import MAX_SEARCHES, Envelope, unwrap
from dcproxy_plugins.backends.elasticsearch.menu import ElasticsearchMenu
from dcproxy_plugins.backends.elasticsearch.search import ElasticsearchOptions, ElasticsearchSearch
from dcproxy_plugins.backends.elasticsearch.tags import count_request
from dcproxy_plugins.backends.elasticsearch.writes import ElasticsearchWrites
from dcproxy_plugins.backends.probing import Fetch, probe, without_empty

_SEARCH = re.compile(
    r"(?:/(?:_all|[^/_][^/]*)(?:/[^/_][^/]*)?)?/_m?search(?:/template|/scroll(?:/[^/]*)?)?/?"
)
_COUNT = re.compile(r"(?:/(_all|[^/_][^/]*))?/_count/?")
_NOT_JSON = re.compile(r"cbor|smile|yaml", re.IGNORECASE)
_SERVERS_OWN = (".", "top_queries-", "security-auditlog-")
_ERROR_TYPES = {400: "illegal_argument_exception", 504: "timeout_exception"}


class Elasticsearch(SearchSource, ElasticsearchMenu, ElasticsearchWrites):
    """Elasticsearch and OpenSearch: `_search` and `_msearch`.

    A search may come by GET or POST, with a body, `?q=` or `?source=`, with comments, compressed, or as an
    inline template with plain `"{{variables}}"`. Its words come from the `match` family, `multi_match`,
    `combined_fields`, `query_string`, `simple_query_string`, `fuzzy`, `prefix`, `intervals`,
    `more_like_this` and the text of semantic and neural queries, inside any compound query or retriever.
    Negated clauses never count, and filters only when nothing else has text.

    The window keeps the caller's query, filters, rescoring, `collapse`, search pipeline and URL
    parameters; `proxy.window_by` decides on the sort and `post_filter`. It has no aggregations or
    `ext.generative_qa_parameters`, and has highlights only if the hits have no other text.

    The answer's aggregation has the window's size as its `doc_count`. In an `_msearch` without `typed_keys`
    it also has an empty `buckets`, which Searchkit reads from every aggregation.
    """

    name = "elasticsearch"
    options_model = ElasticsearchOptions
    options: ElasticsearchOptions
    is_usual = True
    nonblocking = True
    repeatable = True

    def recognises(self, method: str, path: str) -> bool:
        return "search" in path and method in ("GET", "POST") and bool(_SEARCH.fullmatch(path))

    def moves_cursor(self, path: str) -> bool:
        return "/_search/scroll" in path

    def read(self, request: Request) -> list[SearchRequest]:
        parameters = read_parameters(request.query)
        if "scroll" in parameters or self.moves_cursor(request.path):
            raise Skip("scroll")
        formats = request.headers.get("Content-Type"), request.headers.get("Accept"), parameters.get("format")
        if _NOT_JSON.search(" ".join(filter(None, formats))):
            raise Skip("format")
        searches: list[SearchRequest] = [
            ElasticsearchSearch(envelope, body, self.options)
            for envelope, body in unwrap(request, parameters)
        ]
        if not searches:
            raise Skip("unreadable")
        return searches

    def filtered(self, request: Request, facet_for: Callable[[SearchRequest], TagFacet | None]) -> Request:
        """A `_count`, the first request of a scroll, or a search in another format."""
        parameters, counts = read_parameters(request.query), _COUNT.fullmatch(request.path)
        if counts and request.method in ("GET", "POST"):
            envelope = Envelope(request, {}, unquote(counts[1] or ""))
            facet = facet_for(ElasticsearchSearch(envelope, {}, self.options))
            return count_request(request, facet) if facet else request
        if not self.recognises(request.method, request.path) or self.moves_cursor(request.path):
            raise Skip("not-a-search")
        searches = [ElasticsearchSearch(*each, self.options) for each in unwrap(request, parameters)]
        if not 0 < len(searches) < MAX_SEARCHES or (searches[0].place and not request.body):
            raise Skip("unreadable")
        for search in searches:
            request = search.with_tags(request, facet) if (facet := facet_for(search)) else request
        return request

    def plain_request(self, query: str, index: str) -> Request:
        path = f"/{quote(index, safe=',*:')}/_search" if index else "/_search"
        if not _SEARCH.fullmatch(path) or index in (".", ".."):
            raise ConfigError(f"{index[:100]!r} is not the name of an index")
        title, snippet = self.options.fields.title, self.options.fields.snippet
        fields = [*(title or USUAL.title), *(snippet or USUAL.snippet)] if title or snippet else []
        match = {"query": query, "lenient": True, **({"fields": fields} if fields else {})}
        body = msgspec.json.encode({"query": {"multi_match": match} if query else {"match_all": {}}})
        return Request("POST", path, body=body, headers={"Content-Type": "application/json"})

    def error(self, status: int, message: str) -> Response:
        cause = {"type": _ERROR_TYPES.get(status, "proxy_exception"), "reason": message}
        return Response(
            status, msgspec.json.encode({"error": {"root_cause": [cause], **cause}, "status": status})
        )

    @classmethod
    async def detect(cls, fetch: Fetch) -> dict[str, Any] | None:
        if not await probe(fetch, "/", "version.lucene_version"):
            return None
        source = cls(ElasticsearchOptions())
        if not (names := await source.indexes(fetch)):
            return {}
        return without_empty({"index": names[0], "fields": await source.detect_fields(fetch, names[0])})

    async def indexes(self, fetch: Fetch) -> list[str]:
        names = await probe(fetch, "/_cat/indices?format=json&h=index&s=docs.count:desc,index", "index")
        return [name for name in names if not name.startswith(_SERVERS_OWN)]

    async def detect_fields(self, fetch: Fetch, index: str) -> dict[str, Any] | None:
        documents = await probe(fetch, f"/{quote(index)}/_search?size=20", "hits.hits._source")
        return guess_fields(documents) if documents else None


class OpenSearch(Elasticsearch):
    """Another name for `elasticsearch`."""

    name = "opensearch"
    nonblocking = True
    repeatable = True
