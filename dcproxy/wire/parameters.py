"""Reads and edits URL parameters and form bodies. Those that are not edited keep their bytes and order."""

from collections.abc import Callable, Mapping
from urllib.parse import parse_qsl, quote, unquote_plus, urlencode


def read_parameters(query: str) -> dict[str, str]:
    """The decoded parameters. Of a repeated one, the last."""
    return dict(parse_qsl(query, keep_blank_values=True)) if query else {}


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
