"""The `solr` search source."""

import re
from collections import Counter
from collections.abc import Callable
from typing import Any
from urllib.parse import quote, unquote

import msgspec

from dcproxy.contracts.search import Request, Response, SearchRequest, SearchSource, Skip, TagFacet
from dcproxy.errors import ConfigError
from dcproxy.toolkit.searches import USUAL, guess_fields, segment, set_parameters, texts
from dcproxy_plugins.backends.probing import Fetch, largest_first, probe, without_empty
from dcproxy_plugins.backends.solr.parameters import Parameters
from dcproxy_plugins.backends.solr.search import SolrOptions, SolrSearch
from dcproxy_plugins.backends.solr.writes import SolrWrites

_DISMAX_SYNTAX = re.compile(r'["{}]|(?<!\S)[-+]+|\b(?:AND|OR|NOT)\b')


class Solr(SearchSource, SolrWrites):
    """Apache Solr, on one node or as SolrCloud.

    A search may be a GET, a form or JSON, on `/solr/NAME/` or a v2 path. Its words come from the standard,
    dismax and edismax syntax, local parameters, `$name` references, macros and the JSON query language.
    Negated clauses, filters, ranges and functions do not count.

    The window keeps the caller's filters, grouping and collapsing. It has its own `fl`, no facets,
    and highlights only if the hits have no other text. Of a grouped search it holds the hits of the first
    `group.field`, as far as `group.limit` shows them. `proxy.window_by` decides on the sort and on
    filters that a facet excludes.
    """

    name = "solr"
    options_model = SolrOptions
    options: SolrOptions
    nonblocking = True
    repeatable = True

    def __init__(self, options: SolrOptions) -> None:
        super().__init__(options)
        self._context = f"/{options.context.strip('/')}".rstrip("/")
        self._handlers = [quote(handler.strip("/")) for handler in options.handlers]
        self._endings = tuple(f"/{handler}{slash}" for handler in self._handlers for slash in ("", "/"))
        roots = rf"{re.escape(self._context)}|/solr|(?:/api|/v2|/solr/____v2)/(?:c|collections|cores)"
        self._path = re.compile(
            rf"(?:{roots})?(?:/([^/]+))?/(?:{'|'.join(map(re.escape, self._handlers))})/?"
        )

    def recognises(self, method: str, path: str) -> bool:
        return path.endswith(self._endings) and method in ("GET", "POST") and bool(self._path.fullmatch(path))

    def read(self, request: Request) -> list[SearchRequest]:
        parameters = Parameters(request)
        if parameters.text("wt").lower() not in ("", "json") or parameters.text("json.wrf"):
            raise Skip("format")
        if parameters.text("cursorMark"):
            raise Skip("cursor")
        return [self._search(request, parameters)]

    def filtered(self, request: Request, facet_for: Callable[[SearchRequest], TagFacet | None]) -> Request:
        """A search with a cursor, or in another format."""
        if not self.recognises(request.method, request.path):
            raise Skip("not-a-search")
        search = self._search(request, Parameters(request))
        return search.with_tags(request, facet) if (facet := facet_for(search)) else request

    def _search(self, request: Request, parameters: Parameters) -> SolrSearch:
        named = (path := self._path.fullmatch(request.path)) and path[1]
        return SolrSearch(parameters, unquote(named or self.options.index), self.options)

    def plain_request(self, query: str, index: str) -> Request:
        """Unlike edismax, dismax passes over the fields of `qf` that the schema lacks."""
        if not index:
            raise ConfigError("name the Solr collection or core to search, with search.index")
        fields = self.options.fields
        searched = (*(fields.title or USUAL.title), *(fields.snippet or USUAL.snippet), "_text_")
        words = _DISMAX_SYNTAX.sub(lambda sign: sign[0].lower() if sign[0].isalpha() else " ", query)
        configured = {
            name: value if value is None or isinstance(value, str) else str(value).lower()
            for name, value in self.options.parameters.items()
        }
        parameters = {"defType": "dismax", "qf": " ".join(searched), **configured, "q": words}
        if not query:
            parameters["q.alt"] = "*:*"
        path = f"{self._context}/{segment(index, safe=',')}/{self._handlers[0]}"
        return Request("GET", path, set_parameters("", parameters))

    def error(self, status: int, message: str) -> Response:
        error = {"responseHeader": {"status": status, "QTime": 0}, "error": {"msg": message, "code": status}}
        return Response(status, msgspec.json.encode(error))

    @classmethod
    async def detect(cls, fetch: Fetch) -> dict[str, Any] | None:
        for context in ("/solr", ""):
            if await probe(fetch, f"{context}/admin/cores?indexInfo=false&wt=json", "status"):
                largest = await cls(SolrOptions(context=context))._largest_collection(fetch)
                return largest if context else {"context": ""} | largest
        return None

    async def _largest_collection(self, fetch: Fetch) -> dict[str, Any]:
        for name in (names := await self.indexes(fetch)):
            if (fields := await self.detect_fields(fetch, name)) is not None:
                target = f"{self._context}/{quote(name)}/schema/uniquekey?wt=json"
                keys = await probe(fetch, target, "uniqueKey")
                return without_empty({"index": name, "id": keys[0] if keys else None, "fields": fields})
        return {"index": names[0]} if names else {}

    async def indexes(self, fetch: Fetch) -> list[str]:
        """In SolrCloud, a collection's size is that of its cores on the node that answers."""
        admin, sizes = f"{self._context}/admin", Counter[str]()
        for cores in await probe(fetch, f"{admin}/cores?wt=json", "status"):
            for name, core in cores.items():
                collection = core.get("cloud", {}).get("collection", name)
                sizes[collection] += core.get("index", {}).get("numDocs", 0)
        collections = await probe(fetch, f"{admin}/collections?action=LIST&wt=json", "collections")
        return largest_first((name for name in collections or sizes if not name.startswith(".")), sizes)

    async def detect_fields(self, fetch: Fetch, index: str) -> dict[str, Any] | None:
        target = f"{self._context}/{quote(index)}/select?q=*:*&fl=*&rows=20&wt=json"
        documents = await probe(fetch, target, "response.docs")
        return _text_fields(documents) if documents else None


def _text_fields(documents: list[Any]) -> dict[str, str]:
    """The usual fields, also under a dynamic field's suffix, as in `title_txt_en`; or else the wordiest."""
    present = sorted(
        {name for name, _ in texts(documents)}, key=lambda name: (name.endswith(("_s", "_str")), name)
    )
    fields = {}
    for role, usual in USUAL:
        if matches := [name for stem in usual for name in present if name.partition("_")[0] == stem]:
            fields[role] = matches[0]
    others = [
        {name: value for name, value in each.items() if name not in fields.values()} for each in documents
    ]
    missing = [role for role in ("snippet", "title") if role not in fields]
    return fields | dict(zip(missing, guess_fields(others).values(), strict=False))
