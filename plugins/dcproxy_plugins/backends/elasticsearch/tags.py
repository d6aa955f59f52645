"""Stored tags: the aggregation that counts them, the filter by them, and what a result says of them."""

from functools import reduce
from typing import Any

import msgspec
from msgspec import Raw, Struct

from dcproxy.contracts.search import Condition, Request, Skip, TagCounts, TagFacet
from dcproxy.toolkit.searches import (
    array_of,
    drop_parameters,
    items,
    read_json,
    read_parameters,
    replace,
    take_member,
    value_at,
    without_member,
)
from dcproxy_plugins.backends.elasticsearch.envelope import json_label, read_body

NAME = "dcproxy_tags"
_PINS = "dcproxy_pins"
PARTS = [f"aggregations.*{NAME}", f"aggregations.*{_PINS}", "_shards.failures"]
"""What a `filter_path` must let through."""
_HITS = ("hits", "hits")
_IN_QUERY_STRING = {"q": "query", "df": "default_field"} | {
    name: name for name in ("analyzer", "analyze_wildcard", "default_operator", "lenient")
}
"""URL parameters, and their names in a `query_string` query."""


class _Bucket(Struct, gc=False):
    doc_count: int
    key: str = ""


class _Buckets(Struct):
    buckets: list[_Bucket]
    sum_other_doc_count: int = 0


class _Counted(Struct):
    """`typed_keys` puts an aggregation's type before its name."""

    doc_count: int
    tags: _Buckets | None = None
    typed_tags: _Buckets | None = msgspec.field(default=None, name="sterms#tags")


def query_for(condition: Condition, field: str) -> dict[str, Any]:
    any_of: list[Any] = [query_for(each, field) for each in condition.any_of]
    any_of += [{"terms": {field: condition.tags}}] if condition.tags else []
    any_of += [{"ids": {"values": condition.ids}}] if condition.ids else []
    any_of += [{"match_all": {}}] if condition.everything else []
    query = {"bool": {"should": any_of}} if len(any_of) > 1 else any_of[0] if any_of else {"match_none": {}}
    if condition.unless is None:
        return query
    return {"bool": {"filter": query, "must_not": query_for(condition.unless, field)}}


def within(query: Any, only: Any) -> dict[str, Any]:
    """The caller's query with a filter that leaves its scores as they are."""
    return {"bool": {"must": query or {"match_all": {}}, "filter": only}}


def count_request(request: Request, facet: TagFacet) -> Request:
    """A `_count` with the filter. It takes its query from the URL or from a body, but not from both."""
    assert facet.only
    parameters = read_parameters(request.query)
    body = read_body(request.body or parameters.get("source", "").encode())
    query: Any = body.get("query")
    if "q" in parameters:
        if body:
            raise Skip("unreadable")
        given = {name: parameters[short] for short, name in _IN_QUERY_STRING.items() if short in parameters}
        query = {"query_string": {name: value or "true" for name, value in given.items()}}
    rest = drop_parameters(request.query, lambda name: name in _IN_QUERY_STRING or name.startswith("source"))
    content = msgspec.json.encode({**body, "query": within(query, query_for(facet.only, facet.field))})
    return Request("POST", request.path, rest, content, json_label(request))


def aggregations_for(facet: TagFacet, post_filter: Raw | None) -> dict[str, Any]:
    """They stand inside the caller's post-filter, so that a topic's count is its drill-down's total."""
    shown: Any = post_filter or {"match_all": {}}
    terms = {"tags": {"terms": {"field": facet.field, "size": facet.size}}}
    if not facet.pinned:
        return {NAME: {"filter": shown, "aggs": terms}}
    pinned = {"ids": {"values": [hit for hits in facet.pinned for hit in hits]}}
    groups = [{"bool": {"filter": [shown, {"ids": {"values": hits}}]}} for hits in facet.pinned]
    return {
        NAME: {"filter": {"bool": {"filter": shown, "must_not": pinned}}, "aggs": terms},
        _PINS: {"filters": {"filters": groups}},
    }


def take_counts(result: bytes) -> tuple[bytes, TagCounts]:
    """The result without our aggregations, and their counts."""
    rest, aggregations = take_member(result, "aggregations")
    found = read_json(aggregations or b"{}", dict[str, Raw])
    ours = {name.rpartition("#")[2]: name for name in found if name.endswith((NAME, _PINS))}
    if NAME not in ours:  # No shard was searched, or a search pipeline dropped it.
        raise Skip("no-facet")
    counted = read_json(bytes(found[ours[NAME]]), _Counted)
    terms = counted.tags or counted.typed_tags or _Buckets([])
    if terms.sum_other_doc_count:
        raise Skip("facet-cut")
    pins = read_json(bytes(found[ours[_PINS]]), _Buckets).buckets if _PINS in ours else []
    if len(found) > len(ours):
        rest = replace(result, ("aggregations",), reduce(without_member, ours.values(), aggregations or b""))
    counts = {bucket.key: bucket.doc_count for bucket in terms.buckets}
    return rest, TagCounts(counts, counted.doc_count, [], [bucket.doc_count for bucket in pins])


def without_doc_values(result: bytes, field: str) -> bytes:
    """The result without the tags that only the proxy asked for."""

    def as_asked(hit: bytes) -> bytes:
        hit = without_member(hit, field, ("fields",))
        emptied = (value_at(hit, ("fields",)) or b"").split() in ([b"{}"], [b"{", b"}"])
        return without_member(hit, "fields") if emptied else hit

    return replace(result, _HITS, array_of(map(as_asked, items(value_at(result, _HITS) or b"[]"))))
