"""Writes filters in the languages of Meilisearch and Typesense."""

import re
from collections.abc import Collection
from itertools import accumulate
from typing import Any

import msgspec

from dcproxy.contracts.search import Skip

_QUOTED = r"""  "(?:[^"\\]|\\.)*+" | '(?:[^'\\]|\\.)*+'  """
_TOKENS = {
    "meilisearch": re.compile(rf"""{_QUOTED} | [\w.-]++ | \S""", re.VERBOSE),
    "typesense": re.compile(r"`[^`]*+` | && | \|\| | [\w.-]++ | \S", re.VERBOSE),
}
_JOINTS = {"meilisearch": ("AND", "OR"), "typesense": ("&&", "||")}


def one_of(syntax: str, field: str, values: list[str]) -> str:
    """A filter for the documents that have any of these values."""
    if syntax == "meilisearch":
        return f"{field} IN {msgspec.json.encode(values).decode()}"
    if any("`" in value for value in values):
        raise Skip("no-id")
    return f"{field}:=[{','.join(f'`{value}`' for value in values or ['dcproxy-none'])}]"


def both(syntax: str, callers: Any, added: str) -> Any:
    """Meilisearch's filter may also be an array of conditions that must all hold."""
    if not callers or (isinstance(callers, str) and callers.isspace()):
        return added
    if syntax == "meilisearch" and isinstance(callers, str) and callers.lstrip().startswith("["):
        return msgspec.json.encode([*msgspec.json.decode(callers), added]).decode()
    if isinstance(callers, list):
        return [*callers, added]
    if _closes_too_many(syntax, str(callers)):  # In brackets, `a) OR (b` would let hits past `added`.
        raise Skip("unreadable")
    return f"({callers}) {'AND' if syntax == 'meilisearch' else '&&'} ({added})"


def _closes_too_many(syntax: str, text: str) -> bool:
    """Whether a filter closes a bracket that it has not opened."""
    steps = ((token == "(") - (token == ")") for token in _TOKENS[syntax].findall(text))
    return any(depth < 0 for depth in accumulate(steps))


def without_fields(syntax: str, given: Any, fields: Collection[str]) -> Any:
    """A filter without those of its conditions that must all hold and that name only these fields."""
    if syntax == "meilisearch" and isinstance(given, str) and given.lstrip().startswith("["):
        conditions = msgspec.json.decode(given)
        kept = without_fields(syntax, conditions, fields)
        return given if kept == conditions else kept and msgspec.json.encode(kept).decode()
    if isinstance(given, list):  # An inner list means any of its conditions.
        joined = (" OR ".join(map(str, each)) if isinstance(each, list) else each for each in given)
        pairs = (
            (each, without_fields(syntax, text, fields)) for each, text in zip(given, joined, strict=True)
        )
        return [each if isinstance(each, list) else rest for each, rest in pairs if rest] or (given and None)
    if not isinstance(given, str):
        return given
    parts = _conjuncts(syntax, given)
    rest = [text for text, named in parts if not (named and named <= set(fields))]
    return given if len(rest) == len(parts) else f" {_JOINTS[syntax][0]} ".join(rest) or None


def fields_in(syntax: str, text: str) -> set[str]:
    return {name for _, named in _conjuncts(syntax, text) for name in named}


def _conjuncts(syntax: str, text: str) -> list[tuple[str, set[str]]]:
    """The parts between the outermost ANDs, and the fields that each names. An outermost OR joins all."""
    (both_hold, either_holds), parts = _JOINTS[syntax], list[tuple[str, set[str]]]()
    named, start, depth, field_is_next, has_or = set[str](), 0, 0, True, False
    for match in _TOKENS[syntax].finditer(text):
        token = match[0]
        depth += (token in ("(", "[")) - (token in (")", "]"))
        has_or |= token == either_holds and not depth
        if token == both_hold and not depth:
            parts.append((text[start : match.start()].strip(), named))
            named, start = set(), match.end()
        if token in (both_hold, either_holds):
            field_is_next = True
        elif field_is_next and token not in ("(", "NOT"):
            named.add(token.strip("\"'"))
            field_is_next = False
    parts.append((text[start:].strip(), named))
    return [(text, set().union(*(named for _, named in parts)))] if has_or else parts
