"""InstantSearch's menu as Searchkit writes it: `terms` aggregations, and `term` filters in the query."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec

from dcproxy.contracts.menu import Counts, Level, MenuFacet, MenuSearch, MenuSource
from dcproxy.contracts.search import Place, Request
from dcproxy.toolkit.searches import (
    add_member,
    array_of,
    items,
    members,
    object_of,
    read_parameters,
    replace,
    take_member,
    value_at,
)
from dcproxy_plugins.backends.elasticsearch.envelope import read_body

_FILTERS: dict[str, Place] = {"query": ("bool", "filter"), "knn": ("filter",)}
_DEFAULT_BUCKETS = 10
_WITH_QUERY = re.compile(
    r"/_(?:count|\w+_by_query|reindex|alias(?:es)?|explain|validate|field_caps|terms_enum|rank_eval|mvt|graph"
    r"|\w*search|eql|sql|ppl|query)(?:/|$)"
)
_FIELD_IN_TEXT = re.compile(r'(?<=_exists_:)[\w.]++|(?<![\w.])[\w.]++(?=\\?"?\s*[:}])')
_QUERY_START = re.compile(rb"query|filter|source")
_WITH_FIELD_NAMES = ("exists", "multi_match", "query_string", "simple_query_string")


class ElasticsearchMenu(MenuSource):
    def takes_filter(self, method: str, path: str) -> bool:
        return bool(_WITH_QUERY.search(path))

    def take_menu(self, request: Request, level: Level) -> tuple[bytes, list[MenuSearch]]:
        endpoint, parameters = request.path.rstrip("/").rpartition("/")[2], read_parameters(request.query)
        body, searches = request.body, [MenuSearch()]
        # Searchkit sends no other endpoints, and none of these parameters.
        if parameters.keys().isdisjoint(("typed_keys", "filter_path", "scroll", "q")):
            with suppress(ValueError):
                if endpoint == "_msearch":
                    body, searches = _without_menus(body, level)
                elif endpoint in ("_search", "_count"):
                    search = MenuSearch()
                    body, searches = _without_menu(body, search, level), [search]
        # The backend would take the attribute for an empty field, and so find nothing, or exclude nothing.
        bodies = body.split(b"\n") if "/_msearch" in request.path else [body]
        left = [parameters, *(_parsed(each) for each in bodies if b"lvl" in each)]
        if any(level(name) is not None for name in _fields_in(left)):
            return body, [MenuSearch(has_stray_filter=True)]
        return body, searches

    def add_menu(self, result: bytes, counts: Counts, total: int | None) -> bytes:
        if b'"error"' in result and value_at(result, ("error",)):
            return result
        if total is not None:
            result = replace(result, ("hits", "total"), b'{"value":%d,"relation":"eq"}' % total)
        rest, aggregations = take_member(result, "aggregations")
        for name, values in counts.items():
            buckets = [{"key": key, "doc_count": count} for key, count in values.items()]
            aggregations = add_member(aggregations or b"{}", name, msgspec.json.encode({"buckets": buckets}))
        return add_member(rest, "aggregations", aggregations) if aggregations else result


def _without_menus(body: bytes, level: Level) -> tuple[bytes, list[MenuSearch]]:
    lines, searches = body.split(b"\n"), list[MenuSearch]()
    for at in range(1, len(lines), 2):
        searches.append(MenuSearch(("responses", len(searches))))
        lines[at] = _without_menu(lines[at], searches[-1], level)
    return b"\n".join(lines), searches


def _without_menu(body: bytes, search: MenuSearch, level: Level) -> bytes:
    """Moves the menu's aggregations and filters to `search`."""
    parts = members(body)
    search.wants_hits = parts.get("size") != b"0"
    for key in parts.keys() & ("aggs", "aggregations"):
        aggregations = members(parts[key])
        for name, aggregation in aggregations.items():
            match msgspec.json.decode(aggregation):
                case {"terms": {"field": field} as terms} if (depth := level(field)) is not None:
                    size = msgspec.convert(terms.get("size", _DEFAULT_BUCKETS), int, strict=False)
                    search.facets[name] = MenuFacet(depth, size)
        others = {name: each for name, each in aggregations.items() if name not in search.facets}
        search.has_other_facets |= bool(others)
        parts[key] = object_of(others)
    for key, place in _FILTERS.items():
        if b"lvl" in parts.get(key, b"") and (filters := value_at(parts[key], place) or b"").startswith(b"["):
            found = [(each, _entries(msgspec.json.decode(each), level)) for each in items(filters)]
            search.filters += [entries for _, entries in found if entries]
            parts[key] = replace(parts[key], place, array_of(each for each, entries in found if not entries))
    return object_of(parts) if search.facets or search.filters else body


def _parsed(body: bytes) -> Any:
    """The backend takes YAML, and JSON that we cannot parse. There, all after a query's start is text."""
    try:
        return msgspec.json.decode(msgspec.json.encode(read_body(body)))
    except ValueError:
        start = _QUERY_START.search(body)
        return start and {"source": body[start.start() :].decode(errors="replace")}


def _fields_in(value: Any, key: str = "", above: str = "") -> Iterator[str]:
    """Every name that a filter may take for a field's. `value` stands at `key`, and that under `above`."""
    if isinstance(value, list):
        for each in value:
            yield from _fields_in(each, key, above)
    elif isinstance(value, dict):
        yield from () if key in ("aggs", "aggregations") else value
        for name, inner in value.items():
            yield from _fields_in(inner, name, key)
    elif isinstance(value, str):
        if key in ("q", "source") or (above, key) == ("query_string", "query"):
            yield from _FIELD_IN_TEXT.findall(value)
        elif key == "df" or (above in _WITH_FIELD_NAMES and key != "query"):
            yield value.partition("^")[0]


def _entries(clause: Any, level: Level) -> list[str]:
    """The menu's entries that a clause allows. Empty if any part of it is about something else."""
    match clause:
        case {"term": dict(term)} if len(term) == 1:
            [(field, value)] = term.items()
            return [value] if isinstance(value, str) and level(field) is not None else []
        case {"bool": {"should": list(alternatives), **rest}} if not rest:
            found = [_entries(each, level) for each in alternatives]
            return [value for values in found for value in values] if all(found) else []
    return []
