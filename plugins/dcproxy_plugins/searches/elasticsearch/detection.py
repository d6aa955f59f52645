"""Recognises a running Elasticsearch or OpenSearch, and finds its largest index and the text in it."""

from typing import Any
from urllib.parse import quote

from dcproxy.wire.fields import guess_fields
from dcproxy_plugins.searches.probing import Fetch, probe

_SERVERS_OWN = (".", "top_queries-", "security-auditlog-")


async def detect_options(fetch: Fetch) -> dict[str, Any] | None:
    if not await probe(fetch, "/", "version.lucene_version"):
        return None
    names = await probe(fetch, "/_cat/indices?format=json&h=index&s=docs.count:desc", "index")
    index = next((name for name in names if not name.startswith(_SERVERS_OWN)), None)
    if index is None:
        return {}
    fields = guess_fields(await probe(fetch, f"/{quote(index)}/_search?size=20", "hits.hits._source"))
    return {"index": index, **({"fields": fields} if fields else {})}
