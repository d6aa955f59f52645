"""One search of a described API: its window, its hits and its drill-down."""

import re
from typing import Any

import msgspec

from dcproxy.contracts.search import Document, DrillDown, Place, Request, SearchRequest, Skip, Window
from dcproxy.toolkit.searches import add_member, read_json, value_at, wanted_paths
from dcproxy_plugins.searches.http.arguments import Arguments, place_of
from dcproxy_plugins.searches.http.drill_down import Narrowing
from dcproxy_plugins.searches.http.hits import read_documents
from dcproxy_plugins.searches.http.options import HttpOptions
from dcproxy_plugins.searches.http.paging import Paging

_MAX_QUERY_CHARACTERS = 5000


class HttpSearch(SearchRequest):
    """Skip if it cannot be classified."""

    def __init__(
        self,
        options: HttpOptions,
        known: frozenset[str] | None,
        arguments: Arguments,
        query: Any,
        index: Any,
        place: Place = (),
    ) -> None:
        self._request, self._response, self._arguments = options.request, options.response, arguments
        self._paging = Paging(arguments, options.request)
        if any(arguments.get(name) != value for name, value in self._request.require.items()):
            raise Skip("format")
        if any(arguments.get(name) for name in self._request.cursor):
            raise Skip("cursor")
        self.wants_hits = self._paging.size != 0
        self.has_window = known is None or arguments.names() <= known
        effects = (arguments.get(name) not in (None, False, "false") for name in self._request.effects)
        self.has_effects = not self.has_window or any(effects)
        self.query = _words(query, self._request.ignore) if isinstance(query, str) else ""
        self.index, self.place = index if isinstance(index, str) else "", place

    def window_request(self, window: Window) -> Request:
        shape = self._request
        changes = dict.fromkeys((*shape.drop, *shape.effects, shape.deselect)) | shape.in_window
        return self._edited(
            changes | self._paging.of_window(window.size) | self._selecting(self._needed(window))
        )

    def covers(self, window: Window) -> bool:
        if not self._paging.holds(window.size) or self._arguments.get(self._request.deselect):
            return False
        return not self._hidden(self._needed(window))

    def documents(self, result: bytes) -> list[Document]:
        return read_documents(result, self._response)

    def cacheable(self, result: bytes) -> bool:
        partial = value_at(result, place_of(self._response.partial)) if self._response.partial else None
        return not read_json(partial or b"null", object)

    def drill_down_request(self, drill_down: DrillDown) -> Request:
        changes = self._paging.of_drill_down(drill_down.window.size)
        if hidden := self._hidden(list(self._response.id)):
            changes |= self._selecting([*(self._selected() or ()), *hidden])
        return self._edited(changes)

    def drill_down_result(self, result: bytes, drill_down: DrillDown) -> bytes:
        narrowing = Narrowing(self._response, self._paging, self._hidden(list(self._response.id)))
        return narrowing.result(result, drill_down)

    def add_answer(self, result: bytes, answer: bytes) -> bytes:
        paths = filter(None, (self._response.hits, self._response.groups))
        if not any((value_at(result, place_of(path)) or b"").startswith(b"[") for path in paths):
            raise Skip("no-hits-array")
        return add_member(result, "dcproxy", answer)

    def _edited(self, changes: dict[str, Any]) -> Request:
        request = self._arguments.edited(changes)
        return msgspec.structs.replace(request, headers={**request.headers, **self._request.headers})

    def _needed(self, window: Window) -> list[str]:
        return list(dict.fromkeys((*self._response.id, *wanted_paths(window.fields))))

    def _selected(self) -> list[str] | None:
        """The fields that the caller asked for. None: all."""
        given = self._arguments.get(self._request.select)
        if isinstance(given, str) and given:
            given = given.split(",")
        names = [str(name).strip() for name in given] if isinstance(given, list) else ["*"]
        return None if "*" in names else names

    def _hidden(self, fields: list[str]) -> list[str]:
        selected = self._selected()
        return [] if selected is None else [field for field in fields if field not in selected]

    def _selecting(self, fields: list[str]) -> dict[str, Any]:
        return {self._request.select: fields if self._request.lists == "arrays" else ",".join(fields)}


def _words(query: str, ignored: str) -> str:
    query = query[:_MAX_QUERY_CHARACTERS]
    query = re.sub(ignored, " ", query) if ignored else query
    return " ".join(word for word in query.replace('"', " ").split() if word != "*")
