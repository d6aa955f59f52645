"""The contract of search sources. A source translates; the proxy does the networking.

A *result* is the JSON that a backend gives for one search: a whole response body, or one item of a
multi-search's. `dcproxy.toolkit.searches` edits results and URLs without writing the backend's bytes anew.
"""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Collection, Mapping
from typing import Annotated, Any, ClassVar, Literal

import msgspec
from msgspec import Struct
from pydantic import BeforeValidator

from dcproxy.contracts.plugin import Options, Plugin

Place = tuple[str | int, ...]
"""The keys and positions that lead to a value in JSON."""

TagSupport = Literal["", "beside-filter", "inside-filter", "filter-only"]

FieldPaths = Annotated[
    tuple[str, ...], BeforeValidator(lambda given: (given,) if isinstance(given, str) else given)
]


class Fields(Options):
    """Where a hit's text is: dotted paths, which may cross arrays. The text of several paths is joined."""

    title: FieldPaths = ()
    """Unset: the first of `title` and `name` that has text."""
    snippet: FieldPaths = ()
    """Unset: the first of `description`, `body`, `content`, `text`, `summary`, `abstract`, `snippet`."""
    url: FieldPaths = ()
    """Unset: `url` or `link`."""
    category: FieldPaths = ()
    """A hit with a category here keeps it: `A > B`, a list of names, or a name that the model has once."""


class SearchOptions(Options):
    """The options that every search source has."""

    fields: Fields = Fields()
    """Where a hit's text is."""
    index: str = ""
    """The index or collection that the page, `dcproxy search` and `dcproxy check` search."""


class Request(Struct, frozen=True):
    """An HTTP request. `path` and `query` stay percent-encoded; `body` is decompressed."""

    method: str
    path: str
    query: str = ""
    body: bytes = b""
    headers: Mapping[str, str] = {}
    """A caller's are found in any letter case. Those of a source's request are sent over the caller's."""
    place: Place = ()
    """In a source's request: where the result stands in the response."""


class Response(Struct, frozen=True):
    """An HTTP response. `body` is decompressed."""

    status: int
    body: bytes
    content_type: str = "application/json"


class Window(Struct, frozen=True):
    """What the proxy wants of a search: its first `size` hits, with the text of `fields`."""

    size: int
    fields: Fields
    ranked: bool = False
    """Without the caller's sort and post-filters. Only on the operator's word: a filter may guard access."""
    unsorted: bool = False
    """Without the caller's sort. It is true whenever `ranked` is."""
    refinements: tuple[str, ...] = ()
    """Without the filters that name only these fields. Where there is none, the request must not change."""

    def as_asked(self) -> "Window":
        """The window that is the start of the caller's own hits."""
        return Window(self.size, self.fields)


class Document(Struct, frozen=True, gc=False):
    """One hit as the backend gave it. The proxy finds, cleans and shortens its text."""

    id: str | None
    """None: the hit's rank, from 0, stands for it."""
    values: Mapping[str, Any]
    key: str | None = None
    """What a drill-down needs to fetch this hit again. None: the id."""


class DrillDown(Struct, frozen=True):
    """The hits of the window that stand under the chosen topics, in its order. There may be none."""

    window: Window
    keys: list[str]
    ranks: list[int]
    narrows_facets: bool = False
    """The caller's own facets and aggregations shall count these hits alone."""


class Condition(Struct, frozen=True):
    """The documents that any of the first four members takes in, less those of `unless`."""

    tags: list[str] = []
    ids: list[str] = []
    any_of: list["Condition"] = []
    everything: bool = False
    unless: "Condition | None" = None


class TagFacet(Struct, frozen=True):
    """What the proxy wants of a search over stored tags: the count of each value of `field`."""

    field: str
    size: int
    """The field has at most this many different values. 0: count nothing, and only add the filter."""
    pinned: list[list[str]] = []
    """Lists of hits' ids. Each list's matches are counted together, and left out of all other counts."""
    only: Condition | None = None
    """A drill-down's filter. It narrows the hits, and not these counts."""
    narrows_facets: bool = False
    """The filter shall narrow the caller's own facets and aggregations too."""
    counts_alone: bool = False
    """No hits are needed."""


class TagCounts(Struct):
    """What a result says about a `TagFacet`."""

    counts: Mapping[str, int]
    total: int
    """The matches that were counted, untagged ones included."""
    documents: list[Document]
    """The caller's page. Each hit's values have the field, if the backend shows it."""
    pinned: list[int] = []
    may_be_cut: bool = False
    """The backend may have stopped counting without saying so. `SearchSource.most_values` then decides."""
    max_hits: int = 0
    """The most hits that the backend pages through, if the search has more matches than that."""


class Skip(Exception):
    """Raised by a source to leave a search as it is. The reason, such as `scroll`, goes into a header."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


class SearchRequest(ABC):
    """One search of a caller's request."""

    query: str = ""
    """The text searched for. Empty when there is none; the caller may still give `dc.query`."""
    index: str = ""
    """The index or collection, or several joined by commas. Routes match it."""
    place: Place = ()
    """Where this search's result stands in the response to the caller's request."""
    wants_hits: bool = True
    """False if the caller asks for counts alone. It then gets an answer only on request."""
    has_effects: bool = False
    """True if the request does more than search, such as ask a language model. It is then sent only once."""
    has_window: bool = True
    """False if no window request is known to be safe. The caller's own hits are then classified."""
    is_refined: bool = False
    """True if the caller sorts or post-filters, so that a window may not be the start of its hits."""
    page_end: int = 0
    """How many hits come before the caller's next page, if that is known."""
    counts_tags: TagSupport = ""
    """Whether `with_tags` works. `inside-filter`: the backend's filter narrows every facet, so a drill-down
    takes a second request, and no hits are pinned. `filter-only`: it can filter but not count."""

    @abstractmethod
    def window_request(self, window: Window) -> Request:
        """A lean request for the window alone, with all the filters and the order that `window` keeps.

        It keys the cache, so it must be the same for every page of one search. It must have no side effect.
        """

    def with_highlights(self) -> "SearchRequest | None":
        """The same search with a window that reads highlights too. It is tried if the hits have no text."""
        return None

    def covers(self, window: Window) -> bool:
        """Whether the caller's own result holds the whole window, which then needs no request."""
        return False

    @abstractmethod
    def documents(self, result: bytes) -> list[Document]:
        """The hits of the window's result, or of the caller's. `Skip("backend-error")` if it is an error."""

    def total(self, result: bytes) -> int | None:
        """The number of matches that a result gives."""
        return None

    def cacheable(self, result: bytes) -> bool:
        """Whether the window's result may be used again: not if it is partial, or belongs to a cursor."""
        return True

    @abstractmethod
    def drill_down_request(self, drill_down: DrillDown) -> Request:
        """A request for these hits, with the caller's fields, highlighting and order."""

    def next_attempt(self, drill_down: DrillDown) -> "SearchRequest | None":
        """The same search with another way to drill down. It is tried after a 400 or a `Skip`."""
        return None

    def drill_down_result(self, result: bytes, drill_down: DrillDown) -> bytes:
        """That request's result as the caller gets it: the caller's page of the hits, and their total."""
        return result

    def with_tags(self, request: Request, facet: TagFacet) -> Request:
        """`request` with the facet in this search. It is the caller's, but other searches may be edited."""
        raise NotImplementedError

    def read_tags(self, result: bytes, facet: TagFacet, unfiltered: bytes | None) -> tuple[bytes, TagCounts]:
        """The result without what `with_tags` asked for, and the counts. `unfiltered` is the second result.

        After `Skip("tags-refused")` or `Skip("facet-cut")`, the search is sent again without the facet.
        """
        raise NotImplementedError

    def tag_fault(self, error: bytes, facet: TagFacet) -> str:
        """One of those two reasons if the body of an error blames the facet, or else nothing."""
        return "tags-refused" if facet.field.encode() in error else ""

    @abstractmethod
    def add_answer(self, result: bytes, answer: bytes) -> bytes:
        """`result` with the answer's JSON added and its own bytes kept.

        `Skip` unless the result shows that the backend accepted the search: the answer may come from a cache.
        """


class SearchSource(Plugin, ABC):
    """Translates one kind of backend's requests and responses. Threads share one instance."""

    options_model: ClassVar[type[Options]] = SearchOptions
    options: SearchOptions

    is_usual: ClassVar[bool] = False
    """True for the one source that serves when the settings name none. Subclasses do not inherit it."""
    nonblocking: ClassVar[bool] = False
    """True promises that no method waits, which saves a thread's cost. Subclasses do not inherit it."""
    repeatable: ClassVar[bool] = False
    """True lets the searches of one request serve an equal one. Subclasses do not inherit it.

    It promises that they never change and depend on the request alone, which may lack its tracing headers.
    """

    @abstractmethod
    def recognises(self, method: str, path: str) -> bool:
        """Whether a request may be a search. All others stream through unread."""

    def moves_cursor(self, path: str) -> bool:
        """Whether a search at this path gives the next page each time, so that it must never be resent."""
        return False

    @abstractmethod
    def read(self, request: Request) -> list[SearchRequest]:
        """The searches that can be classified: one, or some of a multi-search's. `Skip` if there are none."""

    def filtered(self, request: Request, facet_for: Callable[[SearchRequest], TagFacet | None]) -> Request:
        """A request that gets no answer, such as a count or a scroll, with each search's filter by tags.

        Any request with a chosen topic may come here. `Skip` has it refused, as it must be if it writes.
        """
        raise Skip("no-tags")

    async def most_values(
        self,
        fetch: Callable[[Request], Awaitable[Response]],
        index: str,
        field: str,
        lacking: Callable[[Collection[str]], list[str]],
    ) -> int:
        """After `TagCounts.may_be_cut`: the number of values at which the backend stops counting a field.

        `lacking` gives those tags of the model that could be missing beside the given ones.
        """
        return 0

    @abstractmethod
    def plain_request(self, query: str, index: str) -> Request:
        """What a client would send to search for the words of `query`. ConfigError if it needs an index.

        `dcproxy check` passes an empty query to get any hits at all.
        """

    def with_credentials(self, request: Request, parameters: Mapping[str, str]) -> Request:
        """A plain request with those of the caller's URL parameters that the backend takes as credentials."""
        return request

    def error(self, status: int, message: str) -> Response:
        """An error of the proxy's, in the form that the backend's clients understand."""
        return Response(status, msgspec.json.encode({"message": message}))

    @classmethod
    async def detect(cls, fetch: Callable[[Request], Awaitable[Response]]) -> dict[str, Any] | None:
        """For `dcproxy init`: working options, `index` among them, if the server is of this kind."""
        return None

    async def indexes(self, fetch: Callable[[Request], Awaitable[Response]]) -> list[str]:
        """For the page, `dcproxy init` and `dcproxy check`: the server's indexes, largest first."""
        return []

    async def detect_fields(
        self, fetch: Callable[[Request], Awaitable[Response]], index: str
    ) -> dict[str, Any] | None:
        """For `dcproxy init`: the `fields` option that one of `indexes` needs. None if it cannot be told."""
        return None


class EmbeddedSource(SearchSource):
    """A search source that is its own backend, so there is no upstream."""

    @abstractmethod
    def respond(self, request: Request) -> Response:
        """Answer any request as a server would. It runs in a thread."""
