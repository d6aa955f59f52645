"""Aggregations: the answer as one, for typed clients' sake, and the caller's inside a topic's filter."""

import re
from collections.abc import Mapping
from typing import Any

from msgspec import Raw

from dcproxy.toolkit.searches import add_member, members, object_of, replace, value_at
from dcproxy_plugins.backends.elasticsearch.envelope import Envelope

INSIDE = "dcproxy_topic"
_AGGREGATIONS = ("aggregations",)
_TAKEN = ("doc_count", "meta")
"""A filter aggregation has such members of its own, so the caller's get a longer name inside it."""
_LONGER = re.compile(rf"{INSIDE}(?=(?:{'|'.join(_TAKEN)})$)")
_WINDOW = re.compile(rb'"window":(\d+)')


def with_aggregations(body: Mapping[str, Any], aggregations: Mapping[str, Any]) -> dict[str, Any]:
    kept = {key: value for key, value in body.items() if key not in ("aggs", "aggregations")}
    return {**kept, "aggs": aggregations} if aggregations else kept


def inside(aggregations: Mapping[str, Raw], only: Any) -> dict[str, Any]:
    """A `global` aggregation counts the whole index, and may not stand inside another."""
    outer = {name: each for name, each in aggregations.items() if value_at(bytes(each), ("global",))}
    inner = {
        INSIDE + name if name in _TAKEN else name: each
        for name, each in aggregations.items()
        if name not in outer
    }
    return {**outer, INSIDE: {"filter": only, "aggs": inner}} if inner else outer


def showing_inside(envelope: Envelope) -> Envelope:
    """What the caller's `filter_path` asks of its aggregations is asked of them inside the filter too."""
    asked = [path.split(".", 1) for path in envelope.included_paths() if "." in path]
    return envelope.also_showing(
        [f"aggregations.*{INSIDE}.{rest}" for first, rest in asked if first in ("aggregations", "*")]
    )


def taken_out(result: bytes) -> bytes:
    """The result with the aggregations where the caller expects them."""
    if INSIDE.encode() not in result:
        return result
    found = members(value_at(result, _AGGREGATIONS) or b"{}")
    for name in found.keys() & {INSIDE, f"filter#{INSIDE}"}:
        inner = members(found.pop(name)).items()
        found |= {_LONGER.sub("", key): value for key, value in inner if key not in _TAKEN}
    return replace(result, _AGGREGATIONS, object_of(found))


def add_as_aggregation(result: bytes, answer: bytes, envelope: Envelope, has_aggregations: bool) -> bytes:
    typed = envelope.parameters.get("typed_keys", "false") != "false"
    name = b"filter#dcproxy" if typed else b"dcproxy"
    aggregation = _aggregation(answer, with_buckets=envelope.header is not None and not typed)
    if has_aggregations:
        return add_member(result, name.decode(), aggregation, ("aggregations",))
    return add_member(result, "aggregations", b'{"%b":%b}' % (name, aggregation))


def _aggregation(answer: bytes, with_buckets: bool) -> bytes:
    """A filter aggregation that counts the window, whose size stands near the answer's start.

    Searchkit, which sends an untyped `_msearch`, reads `buckets` from every aggregation. A typed client would
    take that key for an inner aggregation.
    """
    window = _WINDOW.search(answer)
    buckets = b',"buckets":[]' if with_buckets else b""
    return b'{"meta":%b,"doc_count":%b%b}' % (answer, window[1] if window else b"0", buckets)
