"""Reads a Solr result, and narrows it to a drill-down's hits."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct

from dcproxy.contracts.answer import Answer, Node
from dcproxy.contracts.search import Place, Skip
from dcproxy.toolkit.searches import array_of, items, members, object_of, read_json, replace, value_at


class _List(Struct, rename="camel"):
    docs: list[dict[str, Any]] = []


class _Group(Struct):
    doclist: _List


class _Grouping(Struct):
    groups: list[_Group] = []
    doclist: _List | None = None


class _Header(Struct, rename="camel"):
    partial_results: bool | str = False
    segment_terminated_early: bool = False
    params: Any = None


class Result(Struct, rename="camel"):
    response_header: _Header = msgspec.field(default_factory=_Header)
    response: _List | None = None
    grouped: dict[str, _Grouping] = {}
    highlighting: Any = None

    @property
    def docs(self) -> list[dict[str, Any]]:
        """Of a grouped result, those of the first grouping."""
        if grouping := next(iter(self.grouped.values()), None):
            lists = [grouping.doclist] if grouping.doclist else [group.doclist for group in grouping.groups]
            return [values for each in lists for values in each.docs]
        if self.response is None:
            raise Skip("backend-error")
        return self.response.docs


class _Count(Struct, rename="camel"):
    num_found: int | None = None
    matches: int | None = None


class _Counts(Struct):
    response: _Count | None = None
    grouped: dict[str, _Count] = {}


def read_total(result: bytes) -> int | None:
    counts = read_json(result, _Counts)
    matches = (each.matches for each in counts.grouped.values())
    return counts.response.num_found if counts.response else next(matches, None)


class Outline(Struct, rename="camel"):
    """A result whose hits are not parsed."""

    response_header: _Header = msgspec.field(default_factory=_Header)
    response: msgspec.Raw = msgspec.Raw()
    grouped: msgspec.Raw = msgspec.Raw()
    error: msgspec.Raw = msgspec.Raw()
    clusters: msgspec.Raw = msgspec.Raw()


def narrowed(whole: bytes, chosen: dict[int, str], page: slice) -> bytes:
    """A result that holds the whole window, cut down to a page of the chosen hits: their ids by rank."""
    parsed = read_json(whole, Result)
    if not parsed.grouped:
        result, shown = _narrow_list(whole, ("response",), chosen, page)
    else:
        first, *others = parsed.grouped
        if parsed.grouped[first].doclist:
            result, shown = _narrow_list(whole, ("grouped", first, "doclist"), chosen, page)
        else:
            result, shown = _narrow_groups(whole, ("grouped", first), chosen, page)
        result = replace(result, ("grouped", first, "matches"), b"%d" % len(chosen))
        for name in others:
            for place in (("grouped", name, "groups"), ("grouped", name, "doclist", "docs")):
                result = replace(result, place, array_of(items(value_at(result, place) or b"[]")[page]))
    ids = {chosen[rank] for rank in shown}
    for section in (("highlighting",), ("moreLikeThis",), ("debug", "explain")):
        result = _keep_members(result, section, ids)
    return _narrow_expanded(result, parsed.docs, shown)


def _narrow_list(result: bytes, place: Place, chosen: dict[int, str], page: slice) -> tuple[bytes, list[int]]:
    """The result, and the ranks that it still shows."""
    docs, shown = items(value_at(result, (*place, "docs")) or b"[]"), sorted(chosen)[page]
    result = replace(result, (*place, "docs"), array_of(docs[rank] for rank in shown))
    for name, value in (("numFound", len(chosen)), ("numFoundExact", True), ("start", page.start)):
        result = replace(result, (*place, name), msgspec.json.encode(value))
    return result, shown


def _narrow_groups(
    result: bytes, place: Place, chosen: dict[int, str], page: slice
) -> tuple[bytes, list[int]]:
    """Each group keeps its own `numFound`."""
    kept = list(_groups_with(chosen, items(value_at(result, (*place, "groups")) or b"[]")))
    result = replace(result, (*place, "groups"), array_of(group for group, _ in kept[page]))
    result = replace(result, (*place, "ngroups"), b"%d" % len(kept))
    return result, [rank for _, ranks in kept[page] for rank in ranks]


def _groups_with(chosen: dict[int, str], groups: list[bytes]) -> Iterator[tuple[bytes, list[int]]]:
    first_rank = 0
    for group in groups:
        docs = dict(enumerate(items(value_at(group, ("doclist", "docs")) or b"[]"), first_rank))
        first_rank += len(docs)
        if ranks := [rank for rank in docs if rank in chosen]:
            yield replace(group, ("doclist", "docs"), array_of(docs[rank] for rank in ranks)), ranks


def _narrow_expanded(result: bytes, docs: list[dict[str, Any]], shown: list[int]) -> bytes:
    """`expanded` is keyed by the collapsed field. If the hits do not show that field, all groups stay."""
    if groups := members(value_at(result, ("expanded",)) or b"{}").keys():
        for name in dict.fromkeys(name for values in docs for name in values):
            if groups <= {str(values.get(name)) for values in docs}:
                return _keep_members(result, ("expanded",), {str(docs[rank].get(name)) for rank in shown})
    return result


def _keep_members(result: bytes, place: Place, names: set[str]) -> bytes:
    section = value_at(result, place) or b""
    if not section.startswith(b"{"):
        return result
    kept = {name: value for name, value in members(section).items() if name in names}
    return replace(result, place, object_of(kept))


def clusters_of(answer: Answer) -> list[dict[str, Any]]:
    """The answer as Solr's clustering component would give it.

    A cluster's `docs` include its subclusters', since many clients read only the top level.
    """
    clusters = [_cluster(node, len(answer.hits)) for node in answer.tree if node.count]
    if answer.other.hits:
        other = {"labels": ["Other topics"], "score": 0.0, "docs": answer.other.hits}
        clusters.append({"other-topics": True, **other})
    return clusters


def _cluster(node: Node, hits: int) -> dict[str, Any]:
    children = [_cluster(child, hits) for child in node.children if child.count]
    docs = [*node.hits, *(hit for child in children for hit in child["docs"])]
    cluster = {"labels": [node.label], "score": node.count / hits, "docs": docs}
    return {**cluster, "clusters": children} if children else cluster
