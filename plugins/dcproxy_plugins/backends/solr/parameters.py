"""A Solr request's parameters, which may stand in its URL, in a form and in JSON, all at once."""

import re
from collections.abc import Callable, Iterator, Mapping
from copy import copy
from functools import lru_cache
from itertools import chain
from typing import Any
from urllib.parse import quote, urlencode

import msgspec

from dcproxy.contracts.search import Request, Skip
from dcproxy.toolkit.searches import drop_parameters, parameter_pairs
from dcproxy_plugins.backends.lists import as_list
from dcproxy_plugins.backends.solr.lax_json import MAX_CHARACTERS, read_lax_json

_FORM = "application/x-www-form-urlencoded"
_AS_FORM, _AS_JSON = {"Content-Type": f"{_FORM}; charset=utf-8"}, {"Content-Type": "application/json"}
_JSON_KEY = {
    "q": "query",
    "rows": "limit",
    "start": "offset",
    "fl": "fields",
    "facet": "facet",
    "sort": "sort",
}
_ONE_MORE_FILTER = "json.filter."
"""Solr reads it as `json.filter`, but it replaces no default of a handler, and no invariant replaces it."""
_REFERENCE = re.compile(r"\$\{?([\w.-]+)")
_NAMES = r"""(\[[^\]]*\]|'[^']*'|"[^"]*"|[\w.:-]+(?:,[\w.-]+(?![\w.-]*['"]?:))*)"""
_EXCLUDED = re.compile(rf"""(?:[!\s]ex=|\bexcludeTags['"]?\s*:\s*){_NAMES}""")
_TAGGED = re.compile(rf"\s*\{{!(?:[^}}]*\s)?tag={_NAMES}")
_TAG_NAME = re.compile(r"""[^\s,'"\[\]]+""")
_MAX_PARAMETERS = 5000
_MAX_QUERY_STRING = 4000
"""Solr allows 8 kB for the URL and the headers together."""


class Parameters:
    """A ValueError if the request's body is neither a form nor a JSON object."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self._form, self._body = _read_body(request)
        self._given = _read_pairs(_joined(request.query, self._form))
        self._inline = [_read_object(text) for text in self._given.get("json", ())]
        self._objects = self._inline if self._body is None else [self._body, *self._inline]
        self._has_json = self._body is not None or any(name.startswith("json") for name in self._given)

    def values(self, name: str) -> Iterator[Any]:
        """Every value of a parameter. Where Solr uses only one, that is the first."""
        if key := _JSON_KEY.get(name):
            yield from map(read_lax_json, reversed(self._given.get(f"json.{key}", ())))
            yield from (each[key] for each in reversed(self._objects) if key in each)
        yield from self._given.get(name, ())
        for section in () if name in self._given else ("queries", "params"):
            for each in reversed(self._objects):
                if isinstance(named := each.get(section), dict) and name in named:
                    yield from named[name] if isinstance(named[name], list) else [named[name]]

    def post_filters(self) -> list[Any]:
        """The filters whose tags a facet of the request excludes. Other tags may mark access rules."""
        if not (self._has_json or "fq" in self._given):
            return []
        found = _EXCLUDED.findall(self._all_text())
        if not (excluded := {tag for match in found for tag in _TAG_NAME.findall(match)}):
            return []
        return [each for each in self.filters() if not excluded.isdisjoint(_tags(each))]

    def filters(self) -> list[Any]:
        filters = [*self._given.get("fq", ()), *map(read_lax_json, self._given.get("json.filter", ()))]
        for each in self._objects:
            filters += [*as_list(each.get("filter")), *as_list(each.get("params", {}).get("fq"))]
        return filters

    def without_filters(self, filters: list[Any]) -> "Parameters":
        if not filters:
            return self

        def kept(pair: str) -> bool:
            return not any(
                (name == "fq" and value in filters)
                or (name == "json.filter" and read_lax_json(value) in filters)
                for name, value in parameter_pairs(pair)
            )

        def others(holder: dict[str, Any], key: str) -> dict[str, Any]:
            rest = [each for each in as_list(holder.get(key)) if each not in filters]
            return {name: value for name, value in (holder | {key: rest}).items() if name != key or rest}

        other = copy(self)
        query, other._form = (
            "&".join(filter(kept, each.split("&"))) for each in (self._request.query, self._form)
        )
        other._request = msgspec.structs.replace(self._request, query=query)
        other._objects = [
            others(each, "filter") | {"params": others(each.get("params", {}), "fq")}
            for each in self._objects
        ]
        return other

    def referred_to(self) -> set[str]:
        """The names that stand after a `$` anywhere in the request."""
        return set(_REFERENCE.findall(self._all_text()))

    def _all_text(self) -> str:
        return " ".join([*chain.from_iterable(self._given.values()), str(self._body or "")])

    def get(self, name: str) -> Any:
        return next(self.values(name), None) if self._has_json else self._given.get(name, [None])[0]

    def text(self, name: str) -> str:
        value = self.get(name) if self._has_json or name in self._given else None
        return "" if value is None else str(value).strip()

    def with_json(self, added: dict[str, Any]) -> Request:
        """The request with more parts of a JSON request, which Solr merges into the caller's."""
        request, parameter = self._request, _encoded(tuple(self.json_parameters(added).items()))
        if not self._form and len(request.query) + len(parameter) <= _MAX_QUERY_STRING:
            return Request(request.method, request.path, _joined(request.query, parameter), request.body)
        if self._body is None:
            return Request(
                "POST", request.path, request.query, _joined(self._form, parameter).encode(), _AS_FORM
            )
        body = dict(self._body)
        for name, value in added.items():
            body[name] = body.get(name, {}) | value if name == "facet" else [*as_list(body.get(name)), *value]
        return Request(request.method, request.path, request.query, msgspec.json.encode(body), _AS_JSON)

    def json_parameters(self, added: dict[str, Any]) -> dict[str, str]:
        """Parameters for a JSON request's `facet`, `fields` and `filter`.

        A parameter replaces the handler's default of that name, which may filter for access rights. So a
        name that could be a default's is used only if the caller uses it too.
        """
        parts: dict[str, Any] = {"json": added}
        if not self._objects:
            parts = {f"json.facet.{name}": facet for name, facet in added.get("facet", {}).items()}
            parts |= {f"json.{key}": added[key] for key in ("fields", "filter") if key in added}
            if "json.fields" in parts and "json.fields" not in self._given:
                del parts["json.fields"]
                parts["fl"] = ",".join(added["fields"])
            if "json.filter" in parts:
                parts[_ONE_MORE_FILTER] = parts.pop("json.filter")
        return {
            name: part if name == "fl" else msgspec.json.encode(part).decode() for name, part in parts.items()
        }

    def echo(self) -> bytes:
        """The parameters as Solr repeats them in its header."""
        given = self._given | ({} if self._body is None else {"json": [self._request.body.decode()]})
        return msgspec.json.encode({name: each if each[1:] else each[0] for name, each in given.items()})

    def has_json_facets(self) -> bool:
        in_json = any("facet" in each for each in self._objects)
        return in_json or (self._has_json and any(name.startswith("json.facet") for name in self._given))

    def edited(self, added: Mapping[str, str], unwanted: Callable[[str], bool] = lambda _: False) -> Request:
        """The request without the unwanted parameters, wherever they stand, and with further ones.

        A further `fq` holds beside all others, the handler's included.
        """
        keys = {key for name, key in _JSON_KEY.items() if unwanted(name)}

        def dropped(name: str) -> bool:
            return name == "json" or unwanted(name) or (name[:5] == "json." and name.split(".")[1] in keys)

        request = self._request
        query, form = drop_parameters(request.query, dropped), drop_parameters(self._form, dropped)
        objects = [_without(each, keys, unwanted) for each in self._objects]
        if objects:
            objects[0], added = _with(objects[0], added), {}
        elif "fq" in added:
            only = {_ONE_MORE_FILTER: msgspec.json.encode([added["fq"]]).decode()}
            added = {name: value for name, value in added.items() if name != "fq"} | only
        inline = [("json", msgspec.json.encode(each)) for each in objects]
        if self._body is not None:
            query = _joined(query, urlencode(inline[1:], quote_via=quote))
            return Request(request.method, request.path, query, inline[0][1], _AS_JSON)
        form = _joined(form, urlencode(inline, quote_via=quote) if inline else _encoded(tuple(added.items())))
        if request.method == "GET" and len(query) + len(form) <= _MAX_QUERY_STRING:
            return Request("GET", request.path, _joined(query, form))
        return Request("POST", request.path, query, form.encode(), _AS_FORM)


@lru_cache(maxsize=16)
def _encoded(pairs: tuple[tuple[str, str], ...]) -> str:
    """Window requests add the same parameters every time."""
    return urlencode(pairs, quote_via=quote)


def _read_pairs(encoded: str) -> dict[str, list[str]]:
    if encoded.count("&") >= _MAX_PARAMETERS:
        raise Skip("too-large")
    given: dict[str, list[str]] = {}
    for name, value in parameter_pairs(encoded):
        given.setdefault(name, []).append(value)
    in_json = (text for name in given if name.startswith("json") for text in given[name])
    if len(encoded) > MAX_CHARACTERS and sum(map(len, in_json)) > MAX_CHARACTERS:
        raise Skip("too-large")
    return given


def _read_body(request: Request) -> tuple[str, dict[str, Any] | None]:
    """The form, or else the JSON. Solr takes curl's JSON even under the form's label that curl gives it."""
    if not (text := request.body.decode().removeprefix("\ufeff")).strip():
        return "", None
    label = request.headers.get("Content-Type", "").lower()
    from_curl = request.headers.get("User-Agent", "").startswith("curl/")
    if "json" in label or (from_curl and text.lstrip().startswith(("{", "/*", "//", "#"))):
        return "", _read_object(text)
    if not label.startswith(_FORM):
        raise ValueError("expected a form or JSON")
    return text if request.method == "POST" else "", None


def _read_object(text: str) -> dict[str, Any]:
    value = read_lax_json(text)
    if not (isinstance(value, dict) and isinstance(value.get("params", {}), dict)):
        raise ValueError("expected a JSON object")
    return value


def _without(given: dict[str, Any], keys: set[str], unwanted: Callable[[str], bool]) -> dict[str, Any]:
    kept = {key: value for key, value in given.items() if key not in keys and key != "params"}
    named = {name: value for name, value in given.get("params", {}).items() if not unwanted(name)}
    return {**kept, "params": named}


def _with(given: dict[str, Any], added: Mapping[str, str]) -> dict[str, Any]:
    """An `fq` in the URL would replace those in `params`, whereas `filter` adds to both."""
    named = {**given["params"], **{name: value for name, value in added.items() if name != "fq"}}
    if "fq" not in added:
        return {**given, "params": named}
    return {**given, "params": named, "filter": [*as_list(given.get("filter")), added["fq"]]}


def _tags(given: Any) -> list[str]:
    """The tags of a filter in local parameters or in the JSON query language."""
    if isinstance(given, dict):
        return [tag for name in given if name.startswith("#") for tag in _TAG_NAME.findall(name[1:])]
    return _TAG_NAME.findall(tagged[1]) if (tagged := _TAGGED.match(str(given))) else []


def _joined(first: str, second: str) -> str:
    return f"{first}&{second}" if first and second else first or second
