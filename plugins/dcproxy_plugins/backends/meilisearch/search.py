"""What a Meilisearch search adds to one of a described API: stored tags, and facets inside a topic."""

import re
from collections import Counter
from typing import Any

import msgspec

from dcproxy.contracts.search import Document, DrillDown, Request, TagCounts, TagFacet, TagSupport, Window
from dcproxy.toolkit.searches import add_member, members, read_json, replace, value_at, values_at
from dcproxy_plugins.backends.http.filters import both
from dcproxy_plugins.backends.http.search import HttpSearch, Way
from dcproxy_plugins.backends.meilisearch import tags

_MOST_VALUES = 100


class MeilisearchSearch(HttpSearch):
    counts_tags: TagSupport = "inside-filter"

    def drill_down_result(self, result: bytes, drill_down: DrillDown) -> bytes:
        """Only a filterable id lets Meilisearch count facets among the chosen hits. Else we count them."""
        narrowed = super().drill_down_result(result, drill_down)
        if self._paging.page == 0:  # Meilisearch gives no hits there, where other APIs give the first page.
            narrowed = replace(narrowed, ("hits",), b"[]")
        if not self._counted_here(self._ways(drill_down)[0], drill_down):
            return narrowed
        chosen = self._chosen(result, drill_down)
        for name, given in members(value_at(result, (tags.DISTRIBUTION,)) or b"{}").items():
            counts = _distribution(chosen, name, list(read_json(given, dict[str, int])))
            narrowed = replace(narrowed, (tags.DISTRIBUTION, name), msgspec.json.encode(counts))
        stats = {}
        for name in members(value_at(result, (tags.STATS,)) or b"{}"):
            values = [value for each in chosen for value in values_at(each.values, name)]
            if numbers := [float(value) for value in values if type(value) in (int, float)]:
                stats[name] = {"min": min(numbers), "max": max(numbers)}
        return replace(narrowed, (tags.STATS,), msgspec.json.encode(stats))

    def with_tags(self, request: Request, facet: TagFacet) -> Request:
        shape, asked = self._request, self._listed(self._request.facets)
        changes: dict[str, Any] = {}
        if facet.size and {"*", facet.field}.isdisjoint(asked):
            changes[shape.facets] = [*asked, facet.field]
        if facet.only:
            only = tags.filter_for(facet.only, facet.field)
            changes[shape.filter] = both("meilisearch", self._arguments.get(shape.filter), f"({only})")
        if facet.counts_alone:
            changes |= self._paging.of_drill_down(0) | {shape.sort: None}
        elif facet.size and self._hidden([facet.field]):
            changes |= self._selecting([*(self._selected() or ()), facet.field])
        if self.place:
            return self._arguments.edited_within(request, int(self.place[-1]), changes)
        return self._edited(changes)

    def read_tags(self, result: bytes, facet: TagFacet, unfiltered: bytes | None) -> tuple[bytes, TagCounts]:
        found = tags.read_counts(unfiltered or result, facet.field, self.documents(result))
        if unfiltered and not facet.narrows_facets:
            result = tags.with_facets_of(result, unfiltered)
        if {"*", facet.field}.isdisjoint(self._listed(self._request.facets)):
            has_facets = self._arguments.get(self._request.facets) is not None
            result = tags.without_facet(result, facet.field, has_facets)
        return tags.without_field(result, facet.field) if self._hidden([facet.field]) else result, found

    def _needed_to_narrow(self, way: Way, drill_down: DrillDown) -> list[str]:
        counted = [name.partition(".")[0] for name in self._counted_here(way, drill_down) if name != "*"]
        return [*super()._needed_to_narrow(way, drill_down), *counted]

    def _counted_here(self, way: Way, drill_down: DrillDown) -> list[str]:
        return self._listed(self._request.facets) if drill_down.narrows_facets and way != "filter" else []

    def _chosen(self, result: bytes, drill_down: DrillDown) -> list[Document]:
        keys = set(drill_down.keys)
        return [each for each in self.documents(result) if each.key in keys]


class FacetSearch(MeilisearchSearch):
    """A search among a facet's values. With a chosen topic, it is answered from that topic's hits."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.wants_hits, self.counts_tags = False, "filter-only"
        self._facet, self._typed = (
            str(self._arguments.get(name) or "") for name in ("facetName", "facetQuery")
        )

    def window_request(self, window: Window) -> Request:
        return self._as_search(self._needed(window), super().window_request(window))

    def drill_down_request(self, drill_down: DrillDown) -> Request:
        window = drill_down.window.as_asked()
        return self._as_search([*self._response.id, self._facet], super().window_request(window))

    def next_attempt(self, drill_down: DrillDown) -> None:
        return None

    def drill_down_result(self, result: bytes, drill_down: DrillDown) -> bytes:
        """A value matches if one of its words starts with what was typed."""
        start = re.compile(rf"(?<!\w){re.escape(self._typed.strip())}", re.IGNORECASE)
        counts = _distribution(self._chosen(result, drill_down), self._facet, [])
        hits = [{"value": value, "count": count} for value, count in counts.items() if start.search(value)]
        found = {"facetHits": hits[:_MOST_VALUES], "facetQuery": self._typed or None, "processingTimeMs": 0}
        return msgspec.json.encode(found)

    def add_answer(self, result: bytes, answer: bytes) -> bytes:
        return add_member(result, "dcproxy", answer)

    def _as_search(self, fields: list[str], request: Request) -> Request:
        body = msgspec.json.decode(request.body) | self._selecting(fields)
        body = {name: value for name, value in body.items() if "facet" not in name.lower()}
        path = request.path.rstrip("/").removesuffix("facet-search") + "search"
        return msgspec.structs.replace(request, path=path, body=msgspec.json.encode(body))


def _distribution(documents: list[Document], name: str, spellings: list[str]) -> dict[str, int]:
    """As Meilisearch counts: without regard to case, each document once, in the order of the alphabet."""
    spelled, counts = {each.strip().lower(): each for each in spellings}, Counter[str]()
    for document in documents:
        values = (each for each in values_at(document.values, name) if isinstance(each, str | int | float))
        texts = [each if isinstance(each, str) else str(each).lower().removesuffix(".0") for each in values]
        counts.update({spelled.setdefault(text.strip().lower(), text) for text in texts if text.strip()})
    return dict(sorted(counts.items(), key=lambda entry: entry[0].lower()))
