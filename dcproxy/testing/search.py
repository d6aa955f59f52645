"""The contract of search sources, tried on one recorded exchange."""

from collections.abc import Sequence
from typing import ClassVar

import msgspec
from multidict import CIMultiDict

from dcproxy.contracts.search import DrillDown, Fields, Request, SearchRequest, SearchSource, Window
from dcproxy.testing.base import PluginContract

_ANSWER = b'{"model":"m","window":0,"tree":[],"other":{"count":0,"hits":[]},"hits":[]}'
_WINDOW = Window(100, Fields())


class SearchSourceContract(PluginContract):
    """Translates a search and its result, with no server."""

    search: ClassVar[Request]
    """A client's request for one search."""
    query: ClassVar[str]
    """The text that it searches for."""
    result: ClassVar[bytes]
    """The backend's response to it."""
    ids: ClassVar[Sequence[str | None]]
    """The ids of the hits in that response."""
    _hook = "dcproxy_search_sources"

    def test_it_reads_the_query_and_the_hits(self) -> None:
        search = self._read(self.search)
        assert search.query == self.query, f"the query reads {search.query!r}"
        found = [document.id for document in search.documents(self.result)]
        assert found == list(self.ids), f"the ids read {found}"

    def test_the_window_and_drill_down_requests_stay_on_the_backend(self) -> None:
        search = self._read(self.search)
        first = search.documents(self.result)[0]
        drill_down = DrillDown(_WINDOW, [first.key or first.id or "0"], [0])
        for request in (search.window_request(_WINDOW), search.drill_down_request(drill_down)):
            assert request.path.startswith("/"), "a request names a path, never a host"
        assert self._read(search.window_request(_WINDOW)).query == self.query, "the window has another query"

    def test_adding_the_answer_keeps_the_backends_bytes(self) -> None:
        edited = self._read(self.search).add_answer(self.result, _ANSWER)
        msgspec.json.decode(edited)
        assert _ANSWER in edited, "the answer is missing"
        remaining = iter(edited.replace(_ANSWER, b""))
        assert all(byte in remaining for byte in self.result), "add bytes rather than writing the JSON anew"

    def test_it_reads_its_own_plain_request(self) -> None:
        source = self._source()
        assert self._read(source.plain_request("jaguar", source.options.index or "pages")).query == "jaguar"

    def test_an_error_keeps_its_status_and_message(self) -> None:
        error = self._source().error(502, "the backend is away")
        assert error.status == 502, f"the status is {error.status}"
        assert b"the backend is away" in error.body, "the message is missing"

    def _source(self) -> SearchSource:
        return self._registry().searches.create(self._choice())

    def _read(self, request: Request) -> SearchRequest:
        source = self._source()
        assert source.recognises(request.method, request.path), f"{request.path} is not recognised"
        [search] = source.read(msgspec.structs.replace(request, headers=CIMultiDict(request.headers)))
        return search
