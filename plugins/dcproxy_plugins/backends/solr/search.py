"""One Solr search: its window, its hits and its drill-down."""

import re
from collections.abc import Callable
from copy import copy
from fnmatch import fnmatchcase
from typing import Any, Self
from urllib.parse import urlencode

import msgspec
from pydantic import Field

from dcproxy.contracts.answer import Answer
from dcproxy.contracts.search import (
    Document,
    DrillDown,
    FieldPaths,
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
    read_json,
    replace,
    value_at,
    wanted_paths,
    with_highlights,
    without_member,
)
from dcproxy_plugins.backends.lists import as_list
from dcproxy_plugins.backends.solr import tags
from dcproxy_plugins.backends.solr.parameters import Parameters
from dcproxy_plugins.backends.solr.query import is_filter_on, query_words, terms_query
from dcproxy_plugins.backends.solr.results import Outline, Result, clusters_of, narrowed, read_total

_COMPONENTS = ("facet", "hl", "stats", "mlt", "spellcheck", "expand", "clustering", "debug")
_LEAN = {
    **dict.fromkeys(_COMPONENTS, "false"),
    "start": "0",
    "wt": "json",
    "indent": "false",
    "omitHeader": "false",
    "echoParams": "all",
}
"""Spelled out, because a handler's defaults may say otherwise."""
_WITH_EFFECTS = ("ubi", "canCancel", "queryUUID", "suggest", "stream")
"""They log the search, register it, build an index or read a file."""
_NOT_IN_WINDOW = re.compile(
    rf"(?:f\..+\.)?(?:{'|'.join(_COMPONENTS + _WITH_EFFECTS)})(?:\..*)?|{'|'.join(_LEAN)}"
    r"|rows|fl|debugQuery|group\.offset|_"
)
_HIGHLIGHTING = re.compile(r"(?:f\..+\.)?hl(?:\..*)?")
_CHILDREN = re.compile(r"\[child\b[^\]]*\]")
_COLLAPSE = re.compile(r"\{![^}]{0,200}\bcollapse\b|'collapse':")
"""In local parameters, or in a filter of the JSON query language as Python prints it."""
_NO_ID = "\0"
_REGROUPED = "\1"
"""Starts the key of a hit that Solr reranked, collapsed or grouped, perhaps by a handler's defaults."""
_SORTS = ("sort", "group.sort")
_DEEP_ROWS = 1000
"""How far a sorted list is read to find the chosen hits, where a filter would change them."""
_DEFAULT_ROWS = "dcproxy.rows"
_ON, _OFF = ("true", "on", "yes"), ("false", "off", "no")


class SolrOptions(SearchOptions):
    id: str = Field("id", min_length=1)
    """The schema's uniqueKey."""
    handlers: FieldPaths = Field(("select", "query"), min_length=1)
    """The request handlers that search. The page, `dcproxy search` and `dcproxy check` use the first."""
    context: str = "/solr"
    """What stands between the upstream URL and a collection's name. Empty if that URL ends in `/solr`."""
    parameters: dict[str, str | int | float | bool | None] = Field(default_factory=dict)
    """Added to the searches of the page, `dcproxy search` and `dcproxy check`. A null removes one. Those
    use dismax over `fields` and `_text_`; `{defType: null, qf: null}` leaves that to the handler."""
    clusters: bool = False
    """Also add the `clusters` block that clients of Solr's clustering component read. Its `docs` cover the
    window and include those of nested clusters, and `score` is their share. It is left out for
    `clustering=false`, and when Solr has added its own."""


class SolrSearch(SearchRequest):
    counts_tags = "beside-filter"

    def __init__(self, parameters: Parameters, index: str, options: SolrOptions) -> None:
        self._parameters = parameters
        self._options = options
        self._reads_highlights = False
        self.wants_hits = parameters.text("rows") != "0"
        self._post_filters = parameters.post_filters()
        self._by_filter = False
        self._is_sorted = any(map(parameters.text, _SORTS))
        self.is_refined = bool(self._post_filters) or self._is_sorted
        start, rows = parameters.text("start") or "0", parameters.text("rows") or "10"
        self.page_end = int(start) + int(rows) if start.isdecimal() and rows.isdecimal() else 0
        lists = (",".join(map(str, as_list(each))) for each in parameters.values("fl"))
        self._field_list = ",".join(lists)
        self.index = parameters.text("collection") or index
        self.query = query_words(parameters.get("q"), parameters.text("defType") or "lucene", parameters.get)

    def window_request(self, window: Window) -> Request:
        fields = [self._options.id, *wanted_paths(window.fields)]
        if nested := [name for path in fields if "." in path for name in path.split(".")]:
            fields += [*nested, *_CHILDREN.findall(self._field_list)]
        lean = {**_LEAN, "rows": str(window.size), "fl": ",".join(fields)}
        if self._reads_highlights:
            del lean["hl"]
        # A handler's defaults may take the query from `spellcheck.q` too.
        needed = {"spellcheck.q", *self._parameters.referred_to()} - lean.keys()
        unsorted = window.unsorted or window.ranked

        def unwanted(name: str) -> bool:
            if name in needed or (self._reads_highlights and _HIGHLIGHTING.fullmatch(name)):
                return False
            return bool(_NOT_IN_WINDOW.fullmatch(name)) or (unsorted and name in _SORTS)

        left_out = self._post_filters if window.ranked else []
        if refining := window.refinements:
            left_out = left_out + [
                each for each in self._parameters.filters() if is_filter_on(each, refining)
            ]
        return self._parameters.without_filters(left_out).edited(lean, unwanted)

    def with_highlights(self) -> Self | None:
        if self._parameters.text("hl").lower() in _OFF:
            return None
        search = copy(self)
        search._reads_highlights = True
        return search

    def covers(self, window: Window) -> bool:
        """Only what the request itself says counts: a handler's default `fl` may hide the text."""
        text = self._parameters.text
        if not (text("rows").isdecimal() and int(text("rows")) >= window.size and text("start") in ("", "0")):
            return False
        if text("group.offset") or text("useParams") or text("omitHeader") not in ("", "false"):
            return False
        listed = set(re.split(r"[\s,]+", self._field_list))
        has_text = "*" in listed or listed >= {self._options.id, *wanted_paths(window.fields)}
        return has_text and ":" not in self._field_list  # An alias may give another field's text its name.

    def documents(self, result: bytes) -> list[Document]:
        parsed = read_json(result, Result)
        used = parsed.response_header.params
        mark = _REGROUPED if isinstance(used, dict) and _regroups(used.get) else ""
        highlights: Any = parsed.highlighting if self._reads_highlights else None
        docs, key = parsed.docs, self._options.id
        for values in docs if isinstance(highlights, dict) else ():
            if isinstance(found := highlights.get(str(values.get(key))), dict):
                values.update(with_highlights(values, found))
        return [
            Document(name := str(values[key]), values, mark + name)
            if key in values
            else Document(None, values, _NO_ID)
            for values in docs
        ]

    def total(self, result: bytes) -> int | None:
        return read_total(result)

    def cacheable(self, result: bytes) -> bool:
        if b'"partialResults"' not in result and b'"segmentTerminatedEarly"' not in result:
            return True
        header = read_json(result, Outline).response_header
        return not (header.partial_results or header.segment_terminated_early)

    def drill_down_request(self, drill_down: DrillDown) -> Request:
        """One more filter, so that Solr itself pages, counts, highlights and facets the chosen hits.

        A filter would change what is reranked, collapsed or grouped. There the whole window is fetched as
        the caller wants its hits, and narrowed here.
        """
        if _NO_ID in drill_down.keys:
            raise Skip("no-id")
        if self._narrows(drill_down):
            rows = max(drill_down.window.size, _DEEP_ROWS if self._reordered(drill_down) else 0)
            if not self._parameters.text("rows"):
                return self._asking_for_default_rows(rows)
            whole = {"start": "0", "rows": str(rows)}
            return self._parameters.edited(whole, whole.__contains__)
        ids = [key.removeprefix(_REGROUPED) for key in drill_down.keys]
        only = terms_query(self._options.id, ids, cached=False)
        return self._parameters.edited({"fq": only}, "minExactCount".__eq__)

    def next_attempt(self, drill_down: DrillDown) -> Self | None:
        """The filter after all, if the caller's sorted list does not show every chosen hit."""
        if not (self._narrows(drill_down) and self._reordered(drill_down)):
            return None
        search = copy(self)
        search._by_filter = True
        return search

    def drill_down_result(self, result: bytes, drill_down: DrillDown) -> bytes:
        if self._narrows(drill_down):
            start, rows = int(self._parameters.text("start") or 0), self._parameters.text("rows")
            if not rows:
                result, rows = self._take_default_rows(result)
            chosen = self._chosen(result, drill_down)
            if self._reordered(drill_down) and len(chosen) < len(drill_down.keys):
                raise Skip("not-found")
            return narrowed(result, chosen, slice(start, start + int(rows)))
        # A handler that does not read JSON requests ignores our filter, and says nothing.
        if (read_total(result) or 0) > len(drill_down.keys):
            raise Skip("filter-ignored")
        return result

    def with_tags(self, request: Request, facet: TagFacet) -> Request:
        return self._parameters.with_json(self._for_tags(facet))

    def _for_tags(self, facet: TagFacet) -> dict[str, Any]:
        added = tags.json_request(facet, self._options.id)
        return added | {"fields": [facet.field]} if facet.size and self._hides_tags(facet) else added

    def read_tags(self, result: bytes, facet: TagFacet, unfiltered: bytes | None) -> tuple[bytes, TagCounts]:
        result, found = tags.take_counts(result, facet, self._parameters.has_json_facets())
        found.documents = self.documents(result)
        result = tags.without_echo(result, self._parameters.json_parameters(self._for_tags(facet)))
        return tags.without_field(result, facet.field) if self._hides_tags(facet) else result, found

    def tag_fault(self, error: bytes, facet: TagFacet) -> str:
        """An error repeats the request's parameters too, so only its message counts."""
        return super().tag_fault(value_at(error, ("error", "msg")) or b"", facet)

    def _hides_tags(self, facet: TagFacet) -> bool:
        """Whether to add the field to the caller's `fl`. Only where it can be taken out again."""
        names = self._field_list.replace(",", " ").split()
        if not names or any(fnmatchcase(facet.field, name) for name in names):
            return False
        return not any(self._parameters.text(name).lower() in _ON for name in ("group", "expand", "mlt"))

    def add_answer(self, result: bytes, answer: bytes) -> bytes:
        outline = read_json(result, Outline)
        if outline.error or not (outline.response or outline.grouped):
            raise Skip("backend-error")
        wants_clusters = self._options.clusters and self._parameters.text("clustering").lower() not in _OFF
        if wants_clusters and not outline.clusters:
            clusters = clusters_of(msgspec.json.decode(answer, type=Answer))
            result = add_member(result, "clusters", msgspec.json.encode(clusters))
        return add_member(result, "dcproxy", answer)

    def _asking_for_default_rows(self, rows: int) -> Request:
        """Solr fills in `${rows}` from the handler's defaults before `json.limit` overrides that."""
        added = {"start": "0", "omitHeader": "false", "echoParams": "all"}
        request = self._parameters.edited(added, added.__contains__)
        query = urlencode({"json.limit": rows, _DEFAULT_ROWS: "${rows:10}"})
        return msgspec.structs.replace(request, query=f"{request.query}&{query}".lstrip("&"))

    def _take_default_rows(self, result: bytes) -> tuple[bytes, str]:
        """The result without the handler's parameters, which the caller did not ask to see, and its rows."""
        rows = str(read_json(value_at(result, (*tags.ECHO, _DEFAULT_ROWS)) or b"10", object))
        if self._parameters.text("omitHeader").lower() in _ON:
            result = without_member(result, tags.ECHO[0])
        result = replace(result, tags.ECHO, self._parameters.echo())
        return result, rows if rows.isdecimal() else "10"

    def _reordered(self, drill_down: DrillDown) -> bool:
        window = drill_down.window
        return (window.ranked and self.is_refined) or (window.unsorted and self._is_sorted)

    def _narrows(self, drill_down: DrillDown) -> bool:
        parameters = self._parameters
        if self._by_filter or drill_down.narrows_facets:
            return False
        is_marked = any(key.startswith(_REGROUPED) for key in drill_down.keys)
        expands = parameters.text("expand").lower() in _ON
        return is_marked or expands or _regroups(lambda name: list(parameters.values(name)))

    def _chosen(self, result: bytes, drill_down: DrillDown) -> dict[int, str]:
        """The chosen hits' ids by their rank in `result`. If the caller's `fl` hides the id, ranks decide."""
        chosen = [key.removeprefix(_REGROUPED) for key in drill_down.keys]
        by_rank = {} if self._reordered(drill_down) else dict(zip(drill_down.ranks, chosen, strict=True))
        docs, wanted = read_json(result, Result).docs, set(chosen)
        ids = (values.get(self._options.id, by_rank.get(rank)) for rank, values in enumerate(docs))
        return {rank: str(name) for rank, name in enumerate(ids) if name is not None and str(name) in wanted}


def _regroups(parameter: Callable[[str], Any]) -> bool:
    """Whether Solr reranks, collapses or groups. `parameter` gives one's value, or a list of its values."""
    groups = any(str(each).lower() in _ON for each in as_list(parameter("group")))
    return groups or bool(parameter("rq")) or bool(_COLLAPSE.search(str(parameter("fq"))))
