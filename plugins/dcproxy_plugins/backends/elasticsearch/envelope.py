"""How searches travel: alone in a `_search`, or as pairs of lines in an `_msearch`."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any
from urllib.parse import unquote

import msgspec
from msgspec import Raw, Struct

from dcproxy.contracts.search import Place, Request, Skip
from dcproxy.toolkit.searches import drop_parameters, read_parameters, set_parameters
from dcproxy_plugins.backends.elasticsearch.template import Template
from dcproxy_plugins.backends.lists import as_list

Body = dict[str, Raw]
"""A search's body. Each value keeps its bytes, so numbers stay exact."""

_decode_body = msgspec.json.Decoder(Body).decode
_STRING_OR_COMMENT = re.compile(rb'("(?:[^"\\]++|\\.)*+"?)|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_IN_URL = ("source", "source_content_type")
_MAX_QUERY_STRING = 3500
"""The server allows 4 kB for the request line."""
MAX_SEARCHES = 100
"""How many searches of an `_msearch` are looked at."""


class Envelope(Struct, frozen=True):
    """All that surrounds a search's body."""

    request: Request
    parameters: dict[str, str]
    index: str
    header: bytes | None = None
    """The line before the body in an `_msearch`."""
    place: Place = ()
    template: Template | None = None

    def like_callers(self, body: Mapping[str, Any], unwanted: Collection[str] = ()) -> Request:
        """The caller's request with this one search as its body, less the `unwanted` URL parameters."""
        query = drop_parameters(self.request.query, lambda name: name in unwanted or name in _IN_URL)
        return self._request(self.request.method if self.request.body else "POST", query, body)

    def within(self, request: Request) -> "Envelope":
        """The envelope in a later version of its request."""
        if request is self.request:
            return self
        return msgspec.structs.replace(self, request=request, parameters=read_parameters(request.query))

    def with_search(self, body: Mapping[str, Any]) -> Request:
        """The whole request, with this body in the place of the search's own."""
        request = self.request
        if self.header is None:
            return self.like_callers(body) if request.body else self._in_url(request.query, body)
        lines = request.body.split(b"\n")
        at = 2 * int(self.place[1]) + 1 + _starts_empty(request.body)
        lines[at] = msgspec.json.encode(self.template.around(body) if self.template else body)
        return Request(request.method, request.path, request.query, b"\n".join(lines))

    def also_showing(self, paths: Sequence[str]) -> "Envelope":
        """The envelope with a `filter_path` that lets these dotted paths of a result through too."""
        if not (filters := self.included_paths()):
            return self
        prefix = "" if self.header is None else "responses."
        added = [prefix + path for path in paths if path not in filters]
        wider = {"filter_path": ",".join([self.parameters["filter_path"], *added])}
        request = msgspec.structs.replace(self.request, query=set_parameters(self.request.query, wider))
        return msgspec.structs.replace(self, request=request, parameters=self.parameters | wider)

    def included_paths(self) -> list[str]:
        """The patterns that the caller's `filter_path` asks for, as paths in one search's result."""
        prefix = "" if self.header is None else "responses."
        return [each.removeprefix(prefix) for each in _filter_path(self.parameters)[0]]

    def shows(self, path: str) -> bool:
        """Whether the caller's `filter_path` leaves the value at this dotted path in the search's result."""
        return _passes(self.parameters, path if self.header is None else f"responses.{path}")

    def hides(self, part: str) -> bool:
        """Whether the caller's `filter_path` may exclude something under this part of the result."""
        excluded = (each.removeprefix("responses.") for each in _filter_path(self.parameters)[1])
        return any(fnmatchcase(part, each.partition(".")[0]) for each in excluded)

    def lean(self, body: Mapping[str, Any], unwanted: Collection[str], parts: Sequence[str]) -> Request:
        """A request without the `unwanted` URL parameters, whose result has only these `parts`."""
        if self.header is not None:
            parts = [f"responses.{part}" for part in (*parts, "error", "status")]
        kept = drop_parameters(self.request.query, lambda name: name in unwanted or name in _IN_URL)
        query = f"{kept}{'&' if kept else ''}filter_path={','.join(parts)}"
        if self.request.body or "source" in self.parameters:
            return self._request(self.request.method if self.request.body else "POST", query, body)
        return self._in_url(query, body)

    def _in_url(self, query: str, body: Mapping[str, Any]) -> Request:
        """A caller who sends no body may stand behind a gateway that allows nothing else."""
        source = {"source": msgspec.json.encode(body).decode(), "source_content_type": "application/json"}
        if self.template or len(longer := set_parameters(query, source)) > _MAX_QUERY_STRING:
            return self._request("POST", drop_parameters(query, _IN_URL.__contains__), body)
        return Request(self.request.method, self.request.path, longer)

    def _request(self, method: str, query: str, body: Mapping[str, Any]) -> Request:
        content = msgspec.json.encode(self.template.around(body) if self.template else body)
        headers = json_label(self.request)
        if self.header is None:
            return Request(method, self.request.path, query, content, headers)
        lines = b"%b\n%b\n" % (self.header, content)
        return Request(method, self.request.path, query, lines, headers, ("responses", 0))


def json_label(request: Request) -> dict[str, str]:
    """The header for a body, if the caller sent none. If `Accept` is versioned, both must be."""
    accept = request.headers.get("Accept", "")
    label = accept if "compatible-with" in accept else "application/json"
    return {} if request.body else {"Content-Type": label}


def unwrap(request: Request, parameters: dict[str, str]) -> Iterator[tuple[Envelope, Body]]:
    """Each search of a request. That of a template is its source."""
    path = request.path.strip("/")
    for envelope, body in _searches(request, parameters, path.removesuffix("/template")):
        if path.endswith("/template"):
            template = Template(body)
            yield msgspec.structs.replace(envelope, template=template), template.body
        else:
            yield envelope, body


def _searches(request: Request, parameters: dict[str, str], path: str) -> Iterator[tuple[Envelope, Body]]:
    before, _, endpoint = path.rpartition("/")
    index = unquote(before.partition("/")[0])
    content = request.body or parameters.get("source", "").encode()
    if endpoint == "_search":
        yield Envelope(request, parameters, index), read_body(content)
        return
    # An item that the filter leaves empty vanishes, and the rest could not be matched to their searches.
    if not _passes(parameters, "responses.status"):
        raise Skip("filter-path")
    lines = content.split(b"\n", 2 * MAX_SEARCHES + 1)[:-1]
    if _starts_empty(content):
        del lines[0]
    for position, (header, body) in enumerate(zip(lines[::2], lines[1::2], strict=False)):
        header = header.strip() or b"{}"
        named = msgspec.json.decode(read_body(header).get("index", b"null"), type=str | list[str] | None)
        indices = ",".join(as_list(named)) or index
        yield Envelope(request, parameters, indices, header, ("responses", position)), read_body(body)


def _starts_empty(content: bytes) -> bool:
    """Before version 8, a first empty line of an `_msearch` is passed over."""
    return content.startswith(b"\n") and content.count(b"\n") % 2 == 1


def _filter_path(parameters: dict[str, str]) -> tuple[list[str], list[str]]:
    """The patterns that the request's `filter_path` includes, and those that it excludes."""
    filters = [each.strip() for each in parameters.get("filter_path", "").split(",") if each.strip()]
    return [each for each in filters if each[0] != "-"], [each[1:] for each in filters if each[0] == "-"]


def _passes(parameters: dict[str, str], path: str) -> bool:
    """Whether the value at a dotted path gets through the request's `filter_path`."""
    included, excluded = (
        [_leads_to(each.split("."), path.split(".")) for each in patterns]
        for patterns in _filter_path(parameters)
    )
    return (not included or any(included)) and not any(excluded)


def _leads_to(pattern: list[str], steps: list[str]) -> bool:
    """Whether a pattern matches the steps or their beginning. `**` stands for any number of steps."""
    reached = {0}
    for part in pattern:
        if part == "**":
            reached = set(range(min(reached), len(steps) + 1))
        elif not (reached := {at + 1 for at in reached if at < len(steps) and fnmatchcase(steps[at], part)}):
            return False
    return True


def read_body(content: bytes) -> Body:
    if not content.strip():
        return {}
    try:
        return _decode_body(content)
    except msgspec.DecodeError:
        return _decode_body(_STRING_OR_COMMENT.sub(rb"\1", content.removeprefix(b"\xef\xbb\xbf")))


def raw_members(part: Raw | None) -> Body:
    """The members of a part of a body, which may be absent or null."""
    return {} if part is None or bytes(part) == b"null" else _decode_body(part)
