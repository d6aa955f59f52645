"""Reads and edits URL parameters and form bodies. Those that are not edited keep their bytes and order."""

from collections.abc import Callable, Mapping
from urllib.parse import quote, unquote, unquote_plus, urlencode

from dcproxy.errors import ConfigError


def parameter_pairs(query: str) -> list[tuple[str, str]]:
    """The decoded names and values, as `parse_qsl` gives them with blank values, but quicker."""
    parts = [pair.partition("=") for pair in query.replace("+", " ").split("&") if pair]
    if "%" not in query:
        return [(name, value) for name, _, value in parts]
    return [(unquote(name), unquote(value)) for name, _, value in parts]


def read_parameters(query: str) -> dict[str, str]:
    """The decoded parameters. Of a repeated one, the last."""
    return dict(parameter_pairs(query))


def drop_parameters(query: str, unwanted: Callable[[str], bool]) -> str:
    """`query` without the parameters whose decoded names are `unwanted`."""
    if not query:
        return query
    return "&".join(pair for pair in query.split("&") if not unwanted(unquote_plus(pair.partition("=")[0])))


def set_parameters(query: str, values: Mapping[str, str | int | None]) -> str:
    """`query` with these parameters at its end instead of any of the same names. None only removes."""
    kept = drop_parameters(query, values.__contains__)
    added = urlencode({name: value for name, value in values.items() if value is not None}, quote_via=quote)
    return f"{kept}&{added}" if kept and added else kept or added


def segment(text: str, safe: str = "") -> str:
    """The text as one segment of a path, which must not lead to another."""
    if text in (".", ".."):
        raise ConfigError(f"{text!r} cannot stand in the backend's path")
    return quote(text, safe=safe)
