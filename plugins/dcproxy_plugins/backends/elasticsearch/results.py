"""Reads the result of one search, and narrows it to a drill-down's hits."""

from collections import defaultdict
from typing import Any, Self

import msgspec
from msgspec import Raw, Struct, field

from dcproxy.contracts.search import DrillDown, Skip
from dcproxy.toolkit.searches import array_of, items, read_json, replace, value_at

_HITS = ("hits", "hits")
_GROUP = "\0"
"""In the key of a collapsed hit, it stands before the value of the hit's group."""


class Hit(Struct, gc=False):
    index: str = field(default="", name="_index")
    id: str | None = field(default=None, name="_id")
    source: dict[str, Any] | None = field(default=None, name="_source")
    fields: dict[str, Any] = {}
    highlight: dict[str, Any] = {}

    @property
    def key(self) -> str:
        return f"{self.index}/{self.id}"


class _Total(Struct):
    value: int | None = None


class _Counted(Struct):
    total: _Total | int | None = None


class _Listed(_Counted):
    hits: list[Hit] = []


class _Shards(Struct):
    failed: int = 0
    failures: Raw = Raw()


class Outline(Struct):
    """What a result says about itself. Only the items of an `_msearch` have a status."""

    status: int | None = None
    error: Raw = Raw()
    hits: _Counted | None = None
    timed_out: bool | None = None
    shards: _Shards = field(default_factory=_Shards, name="_shards")

    def check(self) -> Self:
        """Skip if the result is an error."""
        if self.error or self.status not in (None, 200):
            raise Skip("backend-busy" if self.status == 429 else "backend-error")
        return self


class _Result(Outline):
    hits: _Listed | None = None


def read_hits(result: bytes) -> list[Hit]:
    listed = read_json(result, _Result).check().hits
    return listed.hits if listed else []


def read_total(result: bytes) -> int | None:
    total = (read_json(result, Outline).hits or _Counted()).total
    return total.value if isinstance(total, _Total) else None if total == -1 else total


def narrowed(whole: bytes, drill_down: DrillDown | None, page: slice) -> bytes:
    """A result that holds the whole window, cut down to a page of the chosen hits. None chooses all."""
    keys, ranks = (set(drill_down.keys), set(drill_down.ranks)) if drill_down else (set(), set())
    ids = {key.partition("/")[2] for key in keys}

    def is_chosen(rank: int, hit: Hit) -> bool:
        if drill_down is None or hit.id is None:
            return drill_down is None or rank in ranks
        return hit.key in keys if hit.index else hit.id in ids

    written = items(value_at(whole, _HITS) or b"[]")
    kept = [written[rank] for rank, hit in enumerate(read_hits(whole)) if is_chosen(rank, hit)]
    result = replace(whole, _HITS, array_of(kept[page]))
    total = value_at(result, ("hits", "total")) or b""
    counted = {"value": len(kept), "relation": "eq"} if total.startswith(b"{") else len(kept)
    result = replace(result, ("hits", "total"), msgspec.json.encode(counted))
    if value_at(result, ("hits", "max_score")) not in (None, b"null"):
        scores = [score for hit in kept if (score := value_at(hit, ("_score",)) or b"null") != b"null"]
        result = replace(result, ("hits", "max_score"), max(scores, key=float, default=b"null"))
    return result


def key_of(hit: Hit, collapsed_by: str | None) -> str:
    """What a drill-down finds the hit by: `index/id`, and a collapsed hit's group."""
    if not collapsed_by:
        return hit.key
    group = hit.fields.get(collapsed_by) or [None]
    return hit.key + _GROUP + msgspec.json.encode(group[0]).decode()


def without_groups(keys: list[str]) -> list[str]:
    return [key.partition(_GROUP)[0] for key in keys]


def filter_for(keys: list[str], collapsed_by: str | None) -> dict[str, Any]:
    """A filter for these hits or, where they are collapsed, for their groups."""
    any_of: list[Any] = []
    if collapsed_by and all(_GROUP in key for key in keys):
        groups = [msgspec.json.decode(key.partition(_GROUP)[2]) for key in keys]
        any_of.append({"terms": {collapsed_by: [each for each in groups if each is not None]}})
        if None in groups:
            any_of.append({"bool": {"must_not": {"exists": {"field": collapsed_by}}}})
    else:
        ids = defaultdict(list)
        for key in keys:
            index, _, name = key.partition("/")
            ids[index].append(name)
        for index, names in ids.items():
            any_of.append({"bool": {"filter": [{"term": {"_index": index}}, {"ids": {"values": names}}]}})
    return {"bool": {"should": any_of}} if any_of else {"match_none": {}}
