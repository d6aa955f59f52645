"""One Solr search: its window, its hits and its drill-down."""

import json
import re
from typing import Any

import msgspec
from msgspec import Struct

from dcproxy.contracts.answer import Answer
from dcproxy.contracts.search import Document, DrillDown, Request, SearchRequest, Skip, Window
from dcproxy.toolkit.searches import add_member, wanted_paths
from dcproxy_plugins.searches.solr.clusters import clusters_of
from dcproxy_plugins.searches.solr.options import SolrOptions
from dcproxy_plugins.searches.solr.parameters import Parameters
from dcproxy_plugins.searches.solr.query import query_words

_COMPONENTS = ("facet", "hl", "stats", "mlt", "spellcheck", "expand", "clustering", "debug")
_LEAN = {
    **dict.fromkeys(_COMPONENTS, "false"),
    "start": "0",
    "wt": "json",
    "indent": "false",
    "omitHeader": "false",
    "echoParams": "none",
}
"""Spelled out, because a handler's defaults may say otherwise."""
_NOT_IN_WINDOW = re.compile(
    rf"(?:f\..+\.)?(?:{'|'.join(_COMPONENTS)})(?:\..*)?|{'|'.join(_LEAN)}|rows|fl|debugQuery|group\.offset|_"
)
_CHILDREN = re.compile(r"\[child\b[^\]]*\]")
_NO_ID = "\0"


class _List(Struct, rename="camel"):
    num_found: int = 0
    docs: list[dict[str, Any]] = []


class _Group(Struct):
    doclist: _List


class _Grouping(Struct):
    matches: int = 0
    groups: list[_Group] = []
    doclist: _List | None = None


class _Hits(Struct):
    response: _List | None = None
    grouped: dict[str, _Grouping] = {}


class _Header(Struct, rename="camel"):
    partial_results: bool | str = False
    segment_terminated_early: bool = False


class _Outline(Struct, rename="camel"):
    response_header: _Header | None = None
    clusters: msgspec.Raw = msgspec.Raw()


class SolrSearch(SearchRequest):
    def __init__(self, parameters: Parameters, index: str, options: SolrOptions) -> None:
        self._parameters = parameters
        self._options = options
        self.index = parameters.text("collection") or index
        self.query = query_words(parameters.get("q"), parameters.text("defType") or "lucene", parameters.get)

    def window_request(self, window: Window) -> Request:
        fields = [self._options.id, *wanted_paths(window.fields)]
        if nested := [name for path in fields if "." in path for name in path.split(".")]:
            fields += [*nested, *_CHILDREN.findall(self._field_list())]
        lean = {**_LEAN, "rows": str(window.size), "fl": ",".join(fields)}
        return self._parameters.edited(lean, lambda name: bool(_NOT_IN_WINDOW.fullmatch(name)))

    def covers(self, window: Window) -> bool:
        """Only what the request itself says counts: a handler's default `fl` may hide the text."""
        text = self._parameters.text
        if not (text("rows").isdecimal() and int(text("rows")) >= window.size and text("start") in ("", "0")):
            return False
        if text("group.offset") or text("omitHeader") not in ("", "false") or ":" in self._field_list():
            return False
        listed = set(re.split(r"[\s,]+", self._field_list()))
        return "*" in listed or listed >= {self._options.id, *wanted_paths(window.fields)}

    def documents(self, result: bytes) -> list[Document]:
        hits = msgspec.json.decode(result, type=_Hits)
        if grouping := next(iter(hits.grouped.values()), None):
            lists = [grouping.doclist] if grouping.doclist else [group.doclist for group in grouping.groups]
        elif hits.response:
            lists = [hits.response]
        else:
            raise Skip("backend-error")
        name = self._options.id
        return [
            Document(str(values[name]), values) if name in values else Document(None, values, _NO_ID)
            for each in lists
            for values in each.docs
        ]

    def cacheable(self, result: bytes) -> bool:
        if b'"partialResults"' not in result and b'"segmentTerminatedEarly"' not in result:
            return True
        header = msgspec.json.decode(result, type=_Outline).response_header or _Header()
        return not (header.partial_results or header.segment_terminated_early)

    def drill_down_request(self, drill_down: DrillDown) -> Request:
        """One more filter, so that Solr itself pages, counts, highlights and facets the chosen hits."""
        if _NO_ID in drill_down.keys:
            raise Skip("no-id")
        field, ids = _quoted(self._options.id), _quoted("\x1f".join(drill_down.keys))
        only = f'{{!terms cache=false f={field} separator="\\u001f" v={ids}}}'
        return self._parameters.edited({"fq": only}, "minExactCount".__eq__)

    def drill_down_result(self, result: bytes, drill_down: DrillDown) -> bytes:
        """A handler with an `fq` among its invariants ignores ours, and says nothing."""
        hits = msgspec.json.decode(result, type=_Hits)
        totals = [
            hits.response.num_found if hits.response else 0,
            *(each.matches for each in hits.grouped.values()),
        ]
        if max(totals) > len(drill_down.keys):
            raise Skip("filter-ignored")
        return result

    def add_answer(self, result: bytes, answer: bytes) -> bytes:
        if self._wants_clusters(result):
            clusters = clusters_of(msgspec.json.decode(answer, type=Answer))
            result = add_member(result, "clusters", msgspec.json.encode(clusters))
        return add_member(result, "dcproxy", answer)

    def _wants_clusters(self, result: bytes) -> bool:
        if not self._options.clusters or self._parameters.text("clustering").lower() in (
            "false",
            "off",
            "no",
        ):
            return False
        return not msgspec.json.decode(result, type=_Outline).clusters

    def _field_list(self) -> str:
        given = self._parameters.values("fl")
        return ",".join(",".join(map(str, each)) if isinstance(each, list) else str(each) for each in given)


def _quoted(text: str) -> str:
    """Local parameters share JSON's escapes. A bare `$` could start a macro."""
    return json.dumps(text).replace("$", "\\u0024")
