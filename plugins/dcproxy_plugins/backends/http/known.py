"""The presets as search sources of their own, which `dcproxy init` can recognise."""

from typing import Any

from dcproxy.toolkit.searches import USUAL
from dcproxy_plugins.backends.http.options import HttpOptions
from dcproxy_plugins.backends.http.source import Http
from dcproxy_plugins.backends.probing import Fetch, largest_first, probe, without_empty


class TypesenseOptions(HttpOptions):
    preset: str | None = "typesense"
    """The description whose keys the others override."""


class Typesense(Http):
    """Typesense: `http` with that preset.

    The key may travel in the header, the URL or a search of a multi-search. The window leaves
    `conversation` out and sets `enable_analytics=false`. One with `search_cutoff` is not cached.
    """

    name = "typesense"
    options_model = TypesenseOptions
    nonblocking = True
    repeatable = True

    @classmethod
    async def detect(cls, fetch: Fetch) -> dict[str, Any] | None:
        if await probe(fetch, "/health", "ok") != [True]:
            return None
        for name, searched in (await _searched_fields(fetch)).items():
            if searched:
                parameters = {"query_by": ",".join(searched)}
                return without_empty({"index": name, "parameters": parameters, "fields": _fields(searched)})
        return {}

    async def indexes(self, fetch: Fetch) -> list[str]:
        return list(await _searched_fields(fetch))

    async def detect_fields(self, fetch: Fetch, index: str) -> dict[str, Any] | None:
        searched = (await _searched_fields(fetch)).get(index)
        return _fields(searched) if searched else None


async def _searched_fields(fetch: Fetch) -> dict[str, list[str]]:
    """For each collection, largest first: its text fields with usual names, or else all its text fields."""
    searched, sizes = {}, {}
    for collection in await probe(fetch, "/collections"):
        indexed = [each for each in collection.get("fields", ()) if each.get("index", True)]
        names = [each["name"] for each in indexed if each["type"] in ("string", "string[]")]
        usual = [name for name in (*USUAL.title, *USUAL.snippet) if name in names]
        searched[collection["name"]] = usual or [name for name in names if "*" not in name]
        sizes[collection["name"]] = collection.get("num_documents", 0)
    return {name: searched[name] for name in largest_first(searched, sizes)}


def _fields(searched: list[str]) -> dict[str, Any]:
    return {} if searched[0] in (*USUAL.title, *USUAL.snippet) else {"snippet": searched}


class SearxngOptions(HttpOptions):
    preset: str | None = "searxng"
    """The description whose keys the others override."""


class Searxng(Http):
    """SearXNG: `http` with that preset.

    A hit's id is its `url`. `!engine`, `:language`, `site:`, `filetype:` and `-word` are not among the
    query's words. A result with `unresponsive_engines` is not cached.
    """

    name = "searxng"
    options_model = SearxngOptions
    nonblocking = True
    repeatable = True

    @classmethod
    async def detect(cls, fetch: Fetch) -> dict[str, Any] | None:
        return {} if await probe(fetch, "/config", "instance_name") else None
