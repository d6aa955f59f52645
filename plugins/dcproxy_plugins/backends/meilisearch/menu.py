"""InstantSearch's menu as instant-meilisearch writes it: names in `facets`, `"name"="value"` in `filter`."""

import re

import msgspec

from dcproxy.contracts.menu import Counts, Level, MenuFacet, MenuSearch, MenuSource
from dcproxy.contracts.search import Request
from dcproxy.toolkit.searches import (
    add_member,
    array_of,
    items,
    members,
    object_of,
    read_parameters,
    replace,
    take_member,
    texts,
)
from dcproxy_plugins.backends.http.filters import fields_in

_EQUALS = re.compile(r'\s*("?)(?P<name>[\w.]+)\1\s*=\s*"(?P<value>(?:[^"\\]|\\.)*+)"\s*', re.DOTALL)
_ESCAPE = re.compile(r'\\(["\\])')
_WITH_FILTER = {
    "GET": ("/documents", "/similar"),
    "POST": ("/documents/delete", "/documents/edit", "/documents/fetch", "/similar"),
}
_DISTRIBUTION = "facetDistribution"
_FIRST_LOOKS = [{"indexUid", "facets", *paging} for paging in (("limit", "offset"), ("page", "hitsPerPage"))]
"""The keys of the first search, by which the client learns the values that `keepZeroFacets` keeps."""


class MeilisearchMenu(MenuSource):
    def takes_filter(self, method: str, path: str) -> bool:
        return path.rstrip("/").endswith(_WITH_FILTER.get(method, ()))

    def take_menu(self, request: Request, level: Level) -> tuple[bytes, list[MenuSearch]]:
        path, body, searches = request.path.rstrip("/"), request.body, [MenuSearch()]
        if path == "/multi-search" and (parts := members(body)).keys() == {"queries"}:  # Not a federated one.
            bodies = items(parts["queries"])
            searches = [MenuSearch(("results", at)) for at in range(len(bodies))]
            edited = (_without_menu(*pair, level) for pair in zip(bodies, searches, strict=True))
            body = b'{"queries":%b}' % array_of(edited)
        elif body and path.endswith(("/search", "/facet-search")):
            body = _without_menu(body, searches[0], level)
        # Where a pattern makes every attribute filterable, the backend would take ours for an empty one.
        left = texts([read_parameters(request.query), msgspec.json.decode(body) if b"lvl" in body else None])
        filters = (text for place, text in left if place in ("filter", "queries.filter"))
        if any(level(name) is not None for text in filters for name in fields_in("meilisearch", text)):
            return body, [MenuSearch(has_stray_filter=True)]
        return body, searches

    def add_menu(self, result: bytes, counts: Counts, total: int | None) -> bytes:
        for name in ("estimatedTotalHits", "totalHits") if total is not None else ():
            result = replace(result, (name,), str(total).encode())
        rest, facets = take_member(result, _DISTRIBUTION)
        for name, values in counts.items():
            facets = add_member(facets or b"{}", name, msgspec.json.encode(values))
        return add_member(rest, _DISTRIBUTION, facets) if facets else result


def _without_menu(body: bytes, search: MenuSearch, level: Level) -> bytes:
    """Moves the menu's facets and filters to `search`. An inner list of filters means any of them."""
    parts = members(body)
    search.wants_hits = parts.get("hitsPerPage", parts.get("limit")) != b"0"
    search.needs_values = parts.keys() in _FIRST_LOOKS
    names = msgspec.json.decode(parts.pop("facets", b"null"), type=list[str] | None) or []
    search.facets = {name: MenuFacet(depth) for name in names if (depth := level(name)) is not None}
    if others := [name for name in names if name not in search.facets]:
        search.has_other_facets, parts["facets"] = True, msgspec.json.encode(others)
    given = msgspec.json.decode(parts.pop("filter", b"null"), type=list[str | list[str]] | str | None)
    kept = []
    for each in [given] if isinstance(given, str) else given or []:
        matches = [_EQUALS.fullmatch(one) for one in ([each] if isinstance(each, str) else each)]
        ours = [match for match in matches if match and level(match["name"]) is not None]
        if ours and len(ours) == len(matches):
            search.filters.append([_ESCAPE.sub(r"\1", match["value"]) for match in ours])
        else:
            kept.append(each)
    if kept:
        parts["filter"] = msgspec.json.encode(kept)
    return object_of(parts) if search.facets or search.filters else body
