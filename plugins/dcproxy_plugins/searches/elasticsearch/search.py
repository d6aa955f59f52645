"""One search: its window, its drill-down, and the place of its answer."""

import re
from collections import Counter, defaultdict
from typing import Any, Literal

import msgspec
from msgspec import Raw, Struct, field

from dcproxy.contracts.search import Document, DrillDown, Request, SearchOptions, SearchRequest, Skip, Window
from dcproxy.toolkit.searches import add_member, lucene_words, value_at, wanted_paths
from dcproxy_plugins.searches.elasticsearch.envelope import Body, Envelope
from dcproxy_plugins.searches.elasticsearch.query_text import query_text

_SHAPES_FIELDS = frozenset(
    (
        *("_source", "_source_include", "_source_includes", "_source_exclude", "_source_excludes"),
        *("stored_fields", "script_fields", "filter_path"),
    )
)
"""With any of these, the caller's hits may lack the text or the ids."""
_NOT_IN_WINDOW = _SHAPES_FIELDS | {
    *("from", "size", "search_after", "fields", "docvalue_fields", "highlight", "aggs", "aggregations"),
    *("suggest", "suggest_field", "suggest_mode", "suggest_size", "suggest_text", "explain", "profile"),
    *("version", "seq_no_primary_term", "track_total_hits", "rest_total_hits_as_int", "typed_keys", "pretty"),
}
"""Body keys and URL parameters that change neither which hits come first nor their order."""
_WINDOW_PARTS = (
    *("timed_out", "_shards.failed", "hits.hits._index", "hits.hits._id"),
    *("hits.hits._source", "hits.hits.fields"),
)
_WINDOW = re.compile(rb'"window":(\d+)')
_ERROR = re.compile(rb'\s*\{\s*"error"\s*:')


class ElasticsearchOptions(SearchOptions):
    placement: Literal["aggregation", "top-level"] = "aggregation"
    """Where the answer goes: `aggregations.dcproxy.meta`, or a `dcproxy` key (unsafe for typed clients)."""
    text_from: Literal["_source", "fields", "stored_fields"] = "_source"
    """The part of a search that asks for the window's text. An index without `_source` needs another."""


class _Hit(Struct, gc=False):
    index: str = field(default="", name="_index")
    id: str | None = field(default=None, name="_id")
    source: dict[str, Any] | None = field(default=None, name="_source")
    fields: dict[str, Any] = {}


class _Hits(Struct):
    hits: list[_Hit] = []


class _Result(Struct):
    hits: _Hits = field(default_factory=_Hits)


class _Shards(Struct):
    failed: int = 0


class _Completeness(Struct):
    timed_out: bool = False
    shards: _Shards = field(default_factory=_Shards, name="_shards")


class ElasticsearchSearch(SearchRequest):
    def __init__(self, envelope: Envelope, body: Body, options: ElasticsearchOptions) -> None:
        self._envelope, self._body, self._options = envelope, body, options
        self.index, self.place = envelope.index, envelope.place
        self._from, self._size = self._number("from", 0), self._number("size", 10)
        if self._size == 0:
            raise Skip("no-hits-wanted")
        if "q" in envelope.parameters:
            self.query = lucene_words(envelope.parameters["q"])
        else:
            knn = self._value("knn")
            nearest = [{"knn": each} for each in (knn if isinstance(knn, list) else [knn])] if knn else None
            self.query = query_text(self._value("query"), self._value("retriever"), nearest)

    def window_request(self, window: Window) -> Request:
        body: dict[str, Any] = {key: value for key, value in self._body.items() if key not in _NOT_IN_WINDOW}
        if "collapse" in body and isinstance(collapse := msgspec.json.decode(body["collapse"]), dict):
            body["collapse"] = {key: value for key, value in collapse.items() if key != "inner_hits"}
        body.update(size=window.size, track_total_hits=False, _source=False)
        body[self._options.text_from] = wanted_paths(window.fields)
        return self._envelope.lean(body, _NOT_IN_WINDOW, _WINDOW_PARTS)

    def covers(self, window: Window) -> bool:
        given = self._body.keys() | self._envelope.parameters.keys()
        whole = self._options.text_from == "_source" and given.isdisjoint(_SHAPES_FIELDS)
        return whole and self._from == 0 and self._size >= window.size and "search_after" not in given

    def documents(self, result: bytes) -> list[Document]:
        _refuse_error(result)
        hits = msgspec.json.decode(result, type=_Result).hits.hits
        shared = Counter(hit.id for hit in hits)
        documents = []
        for hit in hits:
            key = f"{hit.index}/{hit.id}"
            name = key if hit.id is not None and shared[hit.id] > 1 else hit.id
            documents.append(Document(name, hit.source or hit.fields, key))
        return documents

    def cacheable(self, result: bytes) -> bool:
        if "pit" in self._body or "search_after" in self._body:
            return False
        completeness = msgspec.json.decode(result, type=_Completeness)
        return not completeness.timed_out and not completeness.shards.failed

    def drill_down_request(self, drill_down: DrillDown) -> Request:
        """A post_filter leaves scores, highlights and aggregations as they are, and the backend pages."""
        ids = defaultdict(list)
        for key in drill_down.keys:
            index, _, name = key.partition("/")
            ids[index].append(name)
        per_index = [
            {"bool": {"filter": [{"term": {"_index": index}}, {"ids": {"values": names}}]}}
            for index, names in ids.items()
        ]
        filters: list[Any] = [{"bool": {"should": per_index}} if per_index else {"match_none": {}}]
        if "post_filter" in self._body:
            filters.append(self._body["post_filter"])
        return self._envelope.like_callers({**self._body, "post_filter": {"bool": {"filter": filters}}})

    def add_answer(self, result: bytes, answer: bytes) -> bytes:
        _refuse_error(result)
        if self._options.placement == "top-level":
            return add_member(result, "dcproxy", answer)
        typed = self._envelope.parameters.get("typed_keys", "false") != "false"
        name = b"filter#dcproxy" if typed else b"dcproxy"
        if b'"aggregations"' not in result or value_at(result, ("aggregations",)) is None:
            return add_member(result, "aggregations", b'{"%b":%b}' % (name, _aggregation(answer)))
        if any("dcproxy" in (self._value(key) or ()) for key in ("aggs", "aggregations")):
            raise Skip("name-taken")
        return add_member(result, name.decode(), _aggregation(answer), ("aggregations",))

    def _value(self, key: str) -> Any:
        raw: Raw | None = self._body.get(key)
        if raw is None:
            return None
        return msgspec.json.decode(self._envelope.template.filled(raw) if self._envelope.template else raw)

    def _number(self, name: str, default: int) -> int:
        """A URL parameter wins over the body."""
        value = self._envelope.parameters.get(name, self._value(name))
        return default if value is None else int(float(str(value)))


def _aggregation(answer: bytes) -> bytes:
    """A filter aggregation that counts the window, whose size stands near the answer's start."""
    window = _WINDOW.search(answer)
    return b'{"meta":%b,"doc_count":%b}' % (answer, window[1] if window else b"0")


def _refuse_error(result: bytes) -> None:
    if _ERROR.match(result):
        raise Skip("backend-error")
