"""The presets as search sources of their own, which `dcproxy init` can recognise."""

from typing import Any
from urllib.parse import quote

from dcproxy.toolkit.searches import USUAL, guess_fields
from dcproxy_plugins.searches.http.options import HttpOptions
from dcproxy_plugins.searches.http.source import Http
from dcproxy_plugins.searches.probing import Fetch, probe


class MeilisearchOptions(HttpOptions):
    preset: str | None = "meilisearch"
    """The description whose keys the others override."""


class Meilisearch(Http):
    """Meilisearch: `http` with that preset."""

    name = "meilisearch"
    options_model = MeilisearchOptions
    nonblocking = True
    repeatable = True

    @classmethod
    async def detect(cls, fetch: Fetch) -> dict[str, Any] | None:
        if await probe(fetch, "/health", "status") != ["available"]:
            return None
        for index in await probe(fetch, "/indexes", "results"):
            if key := index.get("primaryKey"):
                hits = await probe(fetch, f"/indexes/{quote(index['uid'])}/search", "hits")
                found = {"fields": guess_fields(hits), "response": {} if key == "id" else {"id": key}}
                return {"index": index["uid"]} | {option: value for option, value in found.items() if value}
        return {}


class TypesenseOptions(HttpOptions):
    preset: str | None = "typesense"
    """The description whose keys the others override."""


class Typesense(Http):
    """Typesense: `http` with that preset."""

    name = "typesense"
    options_model = TypesenseOptions
    nonblocking = True
    repeatable = True

    @classmethod
    async def detect(cls, fetch: Fetch) -> dict[str, Any] | None:
        if await probe(fetch, "/health", "ok") != [True]:
            return None
        for collection in await probe(fetch, "/collections"):
            indexed = [each for each in collection.get("fields", ()) if each.get("index", True)]
            names = [each["name"] for each in indexed if each["type"] in ("string", "string[]")]
            usual = [name for name in (*USUAL.title, *USUAL.snippet) if name in names]
            if searched := usual or [name for name in names if "*" not in name]:
                found = {"index": collection["name"], "parameters": {"query_by": ",".join(searched)}}
                return found if usual else found | {"fields": {"snippet": searched}}
        return {}


class SearxngOptions(HttpOptions):
    preset: str | None = "searxng"
    """The description whose keys the others override."""


class Searxng(Http):
    """SearXNG: `http` with that preset."""

    name = "searxng"
    options_model = SearxngOptions
    nonblocking = True
    repeatable = True

    @classmethod
    async def detect(cls, fetch: Fetch) -> dict[str, Any] | None:
        return {} if await probe(fetch, "/config", "instance_name") else None
