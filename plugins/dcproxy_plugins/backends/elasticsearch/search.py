"""One search, and the requests that the proxy makes of it."""

import re
import sys
from collections import Counter
from copy import copy
from typing import Any, Literal, Self

import msgspec
from msgspec import Raw

from dcproxy.contracts.search import (
    Document,
    DrillDown,
    Request,
    SearchOptions,
    SearchRequest,
    Skip,
    TagCounts,
    TagFacet,
    Window,
)
from dcproxy.toolkit.searches import (
    add_member,
    lucene_words,
    read_json,
    value_at,
    wanted_paths,
    with_highlights,
)
from dcproxy_plugins.backends.elasticsearch import tags
from dcproxy_plugins.backends.elasticsearch.aggregations import (
    add_as_aggregation,
    inside,
    showing_inside,
    taken_out,
    with_aggregations,
)
from dcproxy_plugins.backends.elasticsearch.envelope import Body, Envelope, raw_members
from dcproxy_plugins.backends.elasticsearch.query_text import query_text
from dcproxy_plugins.backends.elasticsearch.refinements import without_refinements
from dcproxy_plugins.backends.elasticsearch.results import (
    Outline,
    filter_for,
    key_of,
    narrowed,
    read_hits,
    read_total,
    without_groups,
)
from dcproxy_plugins.backends.elasticsearch.window import (
    KEPT,
    KEPT_EXTENSIONS,
    LEFT_OUT,
    LEFT_OUT_EXTENSIONS,
    SHAPES_FIELDS,
    SORTING,
    counts_up_to,
    size_limits,
    source_filters,
)
from dcproxy_plugins.backends.lists import as_list

_WINDOW_PARTS = ("timed_out", "_shards.failed", "hits.total", "hits.hits._index", "hits.hits._id")
_AFTER_THE_FILTER = frozenset(("rescore", "retriever", "rank", "collapse", "search_pipeline"))
"""These run after a post_filter, so adding one would change their scores or groups."""
_BY_SCORE = re.compile(r"(?!.*asc)\W*_score\b")
"""A first sort key, from the URL or as Python prints it, that keeps the order of relevance."""


class ElasticsearchOptions(SearchOptions):
    placement: Literal["aggregation", "top-level"] = "aggregation"
    """Where the answer goes: `aggregations.dcproxy.meta`, or a `dcproxy` key (unsafe for typed clients)."""
    text_from: Literal["_source", "fields", "stored_fields"] = "_source"
    """The part of a search that asks for the window's text. An index without `_source` needs another."""


class ElasticsearchSearch(SearchRequest):
    def __init__(self, envelope: Envelope, body: Body, options: ElasticsearchOptions) -> None:
        self._envelope, self._body, self._options = envelope, body, options
        self._given = body.keys() | envelope.parameters.keys()
        self._reads_highlights = False
        self.index, self.place = envelope.index, envelope.place
        self._from, self._size = self._number("from", 0), self._number("size", 10)
        self.wants_hits = self._size != 0
        order = envelope.parameters.get("sort") or self._value("sort")
        self._sorted = bool(order) and not _BY_SCORE.match(str(as_list(order)[0]))
        self.is_refined = bool(order) or "post_filter" in body
        self.page_end = sys.maxsize if "search_after" in body else self._from + self._size
        collapse = self._value("collapse")
        self._collapsed_by: str | None = collapse.get("field") if isinstance(collapse, dict) else None
        self._extensions = raw_members(body.get("ext"))
        self.has_effects = not self._extensions.keys() <= KEPT_EXTENSIONS
        self._may_widen = not self.has_effects and "search_after" not in self._given
        self.has_window = not (
            body.keys() - KEPT - LEFT_OUT or self._extensions.keys() - KEPT_EXTENSIONS - LEFT_OUT_EXTENSIONS
        )
        if envelope.request.body or envelope.header is None:
            self.counts_tags = "" if envelope.hides("aggregations") else "beside-filter"
        retriever = self._value("retriever")
        self._size_limits = list(size_limits(retriever, self._value("rank"), self._value("rescore")))
        if "q" in envelope.parameters:
            self.query = lucene_words(envelope.parameters["q"])
        else:
            nearest = [{"knn": each} for each in as_list(self._value("knn"))]
            parts = [{"standard": each} for each in as_list(self._value("sub_searches"))]
            self.query = query_text(self._value("query"), retriever, nearest, parts)

    def window_request(self, window: Window) -> Request:
        unwanted = SORTING if window.unsorted or window.ranked else frozenset()
        kept = KEPT - unwanted - ({"post_filter"} if window.ranked else set())
        body: dict[str, Any] = {key: value for key, value in self._body.items() if key in kept}
        if window.refinements:
            body = without_refinements(body, window.refinements)
        if "collapse" in body and isinstance(collapse := msgspec.json.decode(body["collapse"]), dict):
            body["collapse"] = {key: value for key, value in collapse.items() if key != "inner_hits"}
        if extensions := {name: value for name, value in self._extensions.items() if name in KEPT_EXTENSIONS}:
            body["ext"] = extensions
        counted = counts_up_to(self._envelope.parameters, self._value("track_total_hits"))
        body.update(size=self._allowed(window), track_total_hits=counted)
        parts, paths = list(_WINDOW_PARTS), wanted_paths(window.fields)
        if self._options.text_from == "_source":
            parts += source_filters(paths)
        else:
            body.update({"_source": True, self._options.text_from: paths})
        if self._options.text_from != "_source" or self._collapsed_by:
            parts.append("hits.hits.fields")
        if self._reads_highlights:
            body["highlight"] = self._body["highlight"]
            parts.append("hits.hits.highlight")
        return self._envelope.lean(body, LEFT_OUT | unwanted, parts)

    def with_highlights(self) -> Self | None:
        if "highlight" not in self._body:
            return None
        search = copy(self)
        search._reads_highlights = True
        return search

    def covers(self, window: Window) -> bool:
        whole = self._options.text_from == "_source" and self._given.isdisjoint(SHAPES_FIELDS)
        from_the_top = self._from == 0 and "search_after" not in self._given
        return whole and from_the_top and self._size >= self._allowed(window)

    def documents(self, result: bytes) -> list[Document]:
        hits = read_hits(result)
        shared = Counter([hit.id for hit in hits])
        documents = []
        for hit in hits:
            name = hit.key if hit.id is not None and shared[hit.id] > 1 else hit.id
            values = hit.source or hit.fields
            if self._reads_highlights:
                values = with_highlights(values, hit.highlight)
            documents.append(Document(name, values, key_of(hit, self._collapsed_by)))
        return documents

    def total(self, result: bytes) -> int | None:
        return read_total(result)

    def cacheable(self, result: bytes) -> bool:
        if "pit" in self._body or "search_after" in self._body:
            return False
        outline = read_json(result, Outline).check()
        is_result = outline.timed_out is not None or bool(outline.hits)
        return is_result and not outline.timed_out and not outline.shards.failed

    def drill_down_request(self, drill_down: DrillDown) -> Request:
        """A post_filter leaves scores, highlights and aggregations as they are, and the backend pages.

        Where it would not, the whole window is fetched as the caller wants its hits, and narrowed here.
        """
        envelope, body = self._envelope, dict[str, Any](self._body)
        only = filter_for(drill_down.keys, self._collapsed_by)
        if drill_down.narrows_facets and (aggregations := self._aggregations()):
            envelope = showing_inside(envelope)
            body = with_aggregations(body, inside(aggregations, only))
        if self._by_groups(drill_down) or not self._narrows(drill_down):
            body["post_filter"] = self._and_post_filter(only)
        if self._by_groups(drill_down) or self._narrows(drill_down):
            whole = {**body, "from": 0, "size": self._allowed(drill_down.window)}
            return envelope.like_callers(whole, ("from", "size"))
        return envelope.like_callers(body)

    def drill_down_result(self, result: bytes, drill_down: DrillDown) -> bytes:
        page = slice(self._from, self._from + self._size)
        if self._by_groups(drill_down):
            result = narrowed(result, None, page)
        elif self._narrows(drill_down):
            keys = without_groups(drill_down.keys)
            result = narrowed(result, msgspec.structs.replace(drill_down, keys=keys), page)
        return taken_out(result) if drill_down.narrows_facets else result

    def with_tags(self, request: Request, facet: TagFacet) -> Request:
        envelope, body = self._envelope.within(request), dict[str, Any](self._body)
        aggregations: dict[str, Any] = self._aggregations()
        if facet.only:
            only = tags.query_for(facet.only, facet.field)
            body["post_filter"] = self._and_post_filter(only)
            if facet.narrows_facets and aggregations and not facet.size:
                return self._filtered_in_query(envelope, only)
            if facet.narrows_facets and aggregations:
                envelope, aggregations = showing_inside(envelope), inside(aggregations, only)
        if not facet.size:
            return envelope.with_search(with_aggregations(body, aggregations))
        if self._hides_tags(facet):
            body["docvalue_fields"] = [*as_list(self._value("docvalue_fields")), facet.field]
        aggregations |= tags.aggregations_for(facet, self._body.get("post_filter"))
        return envelope.also_showing(tags.PARTS).with_search(with_aggregations(body, aggregations))

    def read_tags(self, result: bytes, facet: TagFacet, unfiltered: bytes | None) -> tuple[bytes, TagCounts]:
        # If the facet fails on one of several indices, the status is 200 and that index's hits are missing.
        outline = read_json(result, Outline)
        if reason := self.tag_fault(bytes(outline.error) + bytes(outline.shards.failures), facet):
            raise Skip(reason)
        outline.check()
        result, found = tags.take_counts(result)
        documents = self.documents(result)
        if self._hides_tags(facet):
            pairs = zip(documents, read_hits(result), strict=True)
            documents = [Document(each.id, hit.fields) for each, hit in pairs]
            result = tags.without_doc_values(result, facet.field)
        found.documents = documents
        return taken_out(result) if facet.narrows_facets else result, found

    def tag_fault(self, error: bytes, facet: TagFacet) -> str:
        if b"too_many_buckets" in error:
            return "facet-cut"
        return "tags-refused" if facet.field.encode() in error or tags.NAME.encode() in error else ""

    def _hides_tags(self, facet: TagFacet) -> bool:
        """Whether the hits need the field's doc values, which the caller has not asked for."""
        if "filter_path" in self._given or self._given.isdisjoint(SHAPES_FIELDS):
            return False
        names = ("fields", "docvalue_fields", "stored_fields")
        asked = str([self._envelope.parameters.get(name) or self._value(name) for name in names])
        return "*" not in asked and facet.field not in asked

    def add_answer(self, result: bytes, answer: bytes) -> bytes:
        outline, in_msearch = read_json(result, Outline).check(), self._envelope.header is not None
        # A lone search has its status in the HTTP response, and its `filter_path` may hide all the rest.
        if not (outline.status or outline.hits or (not in_msearch and "filter_path" in self._given)):
            raise Skip("backend-error")
        if self._options.placement == "top-level":
            return add_member(result, "dcproxy", answer)
        has_own = b'"aggregations"' in result and value_at(result, ("aggregations",)) is not None
        if has_own and any("dcproxy" in (self._value(key) or ()) for key in ("aggs", "aggregations")):
            raise Skip("name-taken")
        return add_as_aggregation(result, answer, self._envelope, has_own)

    def _filtered_in_query(self, envelope: Envelope, only: Any) -> Request:
        """For aggregations in a result that the proxy does not read, and so cannot take out of a filter."""
        if not self._given.isdisjoint(("q", "knn", "retriever", "sub_searches")):
            raise Skip("no-tags")
        return envelope.with_search({**self._body, "query": tags.within(self._body.get("query"), only)})

    def _and_post_filter(self, only: Any) -> dict[str, Any]:
        return {"bool": {"filter": [only, *filter(None, [self._body.get("post_filter")])]}}

    def _by_groups(self, drill_down: DrillDown) -> bool:
        """Whether to fetch whole groups: a sort or a post-filter may show other hits than the window's."""
        window = drill_down.window
        refined = (window.ranked and self.is_refined) or (window.unsorted and "sort" in self._given)
        return bool(self._collapsed_by) and refined and self._may_widen

    def _narrows(self, drill_down: DrillDown) -> bool:
        """Whether to fetch the whole window and narrow it here, because a post_filter would change it.

        That needs the hits' ids and the window's order. A search with effects is never widened.
        """
        if not self._may_widen or not self._envelope.shows("hits.hits._id"):
            return False
        if (drill_down.window.unsorted or drill_down.window.ranked) and self._sorted:
            return False
        query = self._value("query")
        is_hybrid = isinstance(query, dict) and "hybrid" in query
        return is_hybrid or not self._given.isdisjoint(_AFTER_THE_FILTER)

    def _aggregations(self) -> Body:
        return raw_members(self._body.get("aggs") or self._body.get("aggregations"))

    def _allowed(self, window: Window) -> int:
        return min([window.size, *self._size_limits])

    def _value(self, key: str) -> Any:
        raw: Raw | None = self._body.get(key)
        if raw is None:
            return None
        return msgspec.json.decode(self._envelope.template.filled(raw) if self._envelope.template else raw)

    def _number(self, name: str, default: int) -> int:
        """A URL parameter wins over the body."""
        value = self._envelope.parameters.get(name, self._value(name))
        return default if value is None else int(float(str(value)))
