"""Recognises a running Elasticsearch or OpenSearch, and finds its largest index and the text in it."""

from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import quote

import msgspec

from dcproxy.contracts.search import Request, Response
from dcproxy.wire.fields import guess_fields, values_at

Fetch = Callable[[Request], Awaitable[Response]]


async def detect_options(fetch: Fetch) -> dict[str, Any] | None:
    if not values_at(await _get(fetch, "/"), "version.lucene_version"):
        return None
    indices = await _get(fetch, "/_cat/indices", "format=json&h=index&s=docs.count:desc")
    own = [name for name in values_at(indices, "index") if not name.startswith((".", "top_queries-"))]
    if not own:
        return {}
    sample = await _get(fetch, f"/{quote(own[0])}/_search", "size=20")
    fields = guess_fields(values_at(sample, "hits.hits._source"))
    return {"index": own[0], **({"fields": fields} if fields else {})}


async def _get(fetch: Fetch, path: str, query: str = "") -> Any:
    response = await fetch(Request("GET", path, query))
    try:
        return msgspec.json.decode(response.body) if response.status == 200 else None
    except msgspec.DecodeError:
        return None
