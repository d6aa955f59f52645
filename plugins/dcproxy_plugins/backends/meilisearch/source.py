"""Meilisearch as a search source of its own, which `dcproxy init` can recognise."""

from collections import Counter
from collections.abc import Callable, Collection
from typing import Any
from urllib.parse import quote, unquote

from dcproxy.contracts.search import Request, SearchRequest, Skip, TagFacet
from dcproxy.toolkit.searches import guess_fields
from dcproxy_plugins.backends.http.arguments import Arguments, read_body
from dcproxy_plugins.backends.http.options import HttpOptions
from dcproxy_plugins.backends.http.source import Http
from dcproxy_plugins.backends.meilisearch import tags
from dcproxy_plugins.backends.meilisearch.menu import MeilisearchMenu
from dcproxy_plugins.backends.meilisearch.search import FacetSearch, MeilisearchSearch
from dcproxy_plugins.backends.meilisearch.writes import MeilisearchWrites
from dcproxy_plugins.backends.probing import Fetch, largest_first, probe, without_empty

_FACET_SEARCH = "/facet-search"


class MeilisearchOptions(HttpOptions):
    preset: str | None = "meilisearch"
    """The description whose keys the others override."""


class Meilisearch(Http, MeilisearchMenu, MeilisearchWrites):
    """Meilisearch: `http` with that preset.

    The window keeps the caller's key or tenant token and filter, and leaves `personalize` out.
    """

    name = "meilisearch"
    options_model = MeilisearchOptions
    nonblocking = True
    repeatable = True
    syntax = "meilisearch"
    _search = MeilisearchSearch

    def recognises(self, method: str, path: str) -> bool:
        """A search among a facet's values may carry a chosen topic."""
        return super().recognises(method, path) or (method == "POST" and path.endswith(_FACET_SEARCH))

    def read(self, request: Request) -> list[SearchRequest]:
        if not request.path.endswith(_FACET_SEARCH):
            return super().read(request)
        arguments, index = Arguments(request, read_body(request) or {}), unquote(request.path.split("/")[-2])
        return [FacetSearch(self.options, None, arguments, arguments.get("q"), index)]

    def filtered(self, request: Request, facet_for: Callable[[SearchRequest], TagFacet | None]) -> Request:
        """A federated search, or one among a facet's values."""
        if not self.recognises(request.method, request.path):
            raise Skip("not-a-search")
        body = read_body(request) or {}
        searches = self._read_multi(request, body, None) if "queries" in body else self.read(request)
        if len(searches) != len(body.get("queries", searches)):
            raise Skip("unreadable")
        for search in searches:
            request = search.with_tags(request, facet) if (facet := facet_for(search)) else request
        return request

    async def most_values(
        self, fetch: Fetch, index: str, field: str, lacking: Callable[[Collection[str]], list[str]]
    ) -> int:
        return await tags.most_values(fetch, index, field, lacking)

    @classmethod
    async def detect(cls, fetch: Fetch) -> dict[str, Any] | None:
        if await probe(fetch, "/health", "status") != ["available"]:
            return None
        source, keys = cls(MeilisearchOptions()), await _primary_keys(fetch)
        if not (names := await source.indexes(fetch)):
            return {}
        ids = await _id_fields(fetch, {name: key for name in names if (key := keys.get(name))})
        response = {} if ids in ([], ["id"]) else {"id": ids if len(ids) > 1 else ids[0]}
        fields = await source.detect_fields(fetch, names[0])
        return without_empty({"index": names[0], "fields": fields, "response": response})

    async def indexes(self, fetch: Fetch) -> list[str]:
        """A key that may not read the statistics gets them in the order of the alphabet."""
        stats = await probe(fetch, "/stats", "indexes")
        sizes = {name: index["numberOfDocuments"] for indexes in stats for name, index in indexes.items()}
        return largest_first(await _primary_keys(fetch), sizes)

    async def detect_fields(self, fetch: Fetch, index: str) -> dict[str, Any] | None:
        documents = await _documents(fetch, index)
        return guess_fields(documents) if documents else None


async def _primary_keys(fetch: Fetch) -> dict[str, str | None]:
    indexes = await probe(fetch, "/indexes?limit=10000", "results")
    return {index["uid"]: index.get("primaryKey") for index in indexes}


async def _documents(fetch: Fetch, index: str) -> list[Any]:
    return await probe(fetch, f"/indexes/{quote(index)}/search", "hits")


async def _id_fields(fetch: Fetch, keys: dict[str, str]) -> list[str]:
    """All primary keys. A hit's id is the first that it has, so one that is also a foreign key goes last."""
    distinct, foreign = list(dict.fromkeys(keys.values())), Counter[str]()
    if len(distinct) > 1:
        for index, key in keys.items():
            foreign.update({field for each in await _documents(fetch, index) for field in each} - {key})
    return sorted(distinct, key=foreign.__getitem__)
