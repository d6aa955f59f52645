"""Stored tags: the JSON facet that counts them, the filter by them, and what a result says of them.

Both go into Solr's JSON request. An `fq` of our own would replace those among a handler's defaults.
"""

import re
from collections.abc import Mapping
from functools import reduce
from typing import Any

import msgspec
from msgspec import Raw, Struct

from dcproxy.contracts.search import Condition, Skip, TagCounts, TagFacet
from dcproxy.toolkit.searches import (
    array_of,
    items,
    read_json,
    replace,
    take_member,
    value_at,
    without_member,
)
from dcproxy_plugins.backends.lists import as_list
from dcproxy_plugins.backends.solr.query import quoted, terms_query

NAME = "dcproxy_tags"
ECHO = ("responseHeader", "params")
_OUR_ECHO = re.compile(rb'"json\.facet\.%b":\s*"(?:[^"\\]++|\\.)*+",\s*' % NAME.encode())
_USUAL_HEADER_BYTES = 4096
_Facets = dict[str, Raw]


class _Bucket(Struct, gc=False):
    val: str
    count: int


class _Terms(Struct):
    buckets: list[_Bucket] = []


class _Count(Struct):
    count: int = 0
    tags: _Terms = msgspec.field(default_factory=_Terms)


def json_request(facet: TagFacet, key: str) -> dict[str, Any]:
    """What is added to the caller's. `key` is the field of the ids."""
    only = {"filter": [{f"#{NAME}": _query(facet.only, facet.field, key)}]} if facet.only else {}
    if not facet.size:
        return only
    unfiltered = {"domain": {"excludeTags": NAME}} if facet.only else {}
    pinned = [hit for hits in facet.pinned for hit in hits]
    rest = f"{{!bool must=*:* must_not={quoted(terms_query(key, pinned))}}}" if pinned else "*:*"
    queries = {NAME: rest} | {f"{NAME}_{at}": terms_query(key, hits) for at, hits in enumerate(facet.pinned)}
    facets: dict[str, Any] = {
        name: {"type": "query", "q": each, **unfiltered} for name, each in queries.items()
    }
    facets[NAME]["facet"] = {"tags": {"type": "terms", "field": facet.field, "limit": -1, "sort": "index"}}
    return {"facet": facets, **only}


def take_counts(result: bytes, facet: TagFacet, has_facets: bool) -> tuple[bytes, TagCounts]:
    """The result without our facets, and their counts. Solr leaves facets out if nothing matches."""
    rest, facets = take_member(result, "facets")
    found = read_json(facets or b"{}", _Facets)
    if "count" not in found:  # The handler lacks the component.
        raise Skip("tags-refused")
    names = [NAME, *(f"{NAME}_{at}" for at in range(len(facet.pinned)))]
    counted, *pins = [read_json(bytes(found.get(name, b"{}")), _Count) for name in names]
    if has_facets or found.keys() - {"count", *names}:
        rest = replace(result, ("facets",), reduce(without_member, names, facets or b""))
    counts = {bucket.val: bucket.count for bucket in counted.tags.buckets}
    return rest, TagCounts(counts, counted.count, [], [each.count for each in pins])


def without_field(result: bytes, field: str) -> bytes:
    """The result without the tags that only the proxy asked for."""
    docs = items(value_at(result, ("response", "docs")) or b"[]")
    return replace(result, ("response", "docs"), array_of(without_member(each, field) for each in docs))


def without_echo(result: bytes, added: Mapping[str, str]) -> bytes:
    """Solr repeats the request's parameters in its header."""
    if added.keys() == {f"json.facet.{NAME}"} and (ours := _OUR_ECHO.search(result, 0, _USUAL_HEADER_BYTES)):
        return result[: ours.start()] + result[ours.end() :]  # The usual case, without parsing the result.
    if not (echo := value_at(result, ECHO) or b"").startswith(b"{"):
        return result
    for name, sent in added.items():
        given = read_json(value_at(echo, (name,)) or b"[]", object)
        others = [each for each in as_list(given) if each != sent and NAME not in str(each)]
        if others:
            echo = replace(echo, (name,), msgspec.json.encode(others if others[1:] else others[0]))
        else:
            echo = without_member(echo, name)
    return replace(result, ECHO, echo)


def _query(condition: Condition, field: str, key: str) -> Any:
    any_of = [_query(each, field, key) for each in condition.any_of]
    any_of += [terms_query(field, condition.tags)] if condition.tags else []
    any_of += [terms_query(key, condition.ids)] if condition.ids else []
    any_of += ["*:*"] if condition.everything else []
    if not any_of:
        return {"bool": {"must": "*:*", "must_not": "*:*"}}
    query = {"bool": {"should": any_of}} if any_of[1:] else any_of[0]
    if condition.unless is None:
        return query
    return {"bool": {"must": query, "must_not": _query(condition.unless, field, key)}}
