"""Recognises a running Meilisearch or Typesense, and finds its indexes and the text in them."""

from collections import Counter
from typing import Any
from urllib.parse import quote

from dcproxy.toolkit.searches import USUAL, guess_fields
from dcproxy_plugins.searches.probing import Fetch, largest_first, probe, without_empty


async def detect_meilisearch(fetch: Fetch) -> dict[str, Any] | None:
    if await probe(fetch, "/health", "status") != ["available"]:
        return None
    keys = await _primary_keys(fetch)
    if not (names := await meilisearch_indexes(fetch)):
        return {}
    ids = await _id_fields(fetch, {name: key for name in names if (key := keys.get(name))})
    response = {} if ids in ([], ["id"]) else {"id": ids if len(ids) > 1 else ids[0]}
    fields = await meilisearch_fields(fetch, names[0])
    return without_empty({"index": names[0], "fields": fields, "response": response})


async def meilisearch_indexes(fetch: Fetch) -> list[str]:
    """A key that may not read the statistics gets them in the order of the alphabet."""
    stats = await probe(fetch, "/stats", "indexes")
    sizes = {name: index["numberOfDocuments"] for indexes in stats for name, index in indexes.items()}
    return largest_first(await _primary_keys(fetch), sizes)


async def meilisearch_fields(fetch: Fetch, index: str) -> dict[str, Any] | None:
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


async def detect_typesense(fetch: Fetch) -> dict[str, Any] | None:
    if await probe(fetch, "/health", "ok") != [True]:
        return None
    for name, searched in (await _searched_fields(fetch)).items():
        if searched:
            parameters = {"query_by": ",".join(searched)}
            return without_empty({"index": name, "parameters": parameters, "fields": _fields(searched)})
    return {}


async def typesense_collections(fetch: Fetch) -> list[str]:
    return list(await _searched_fields(fetch))


async def typesense_fields(fetch: Fetch, collection: str) -> dict[str, Any] | None:
    searched = (await _searched_fields(fetch)).get(collection)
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
